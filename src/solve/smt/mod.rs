//! Formulas as SMT-LIB, for Z3 to decide what our own methods leave.

mod float;
mod print;

use std::time::Duration;

use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use self::print::Problem;
pub use self::print::smt_script;
use super::z3::{self, Finding, Request};
use super::{Budget, Search, Stop};
use crate::ir::Bits;
use crate::term::{Term, Terms, WidthAssignment};

/// How many units of Z3's resource counter make a step.
const UNITS_PER_STEP: u64 = 4;
/// What starting a query costs.
const STARTING_STEPS: usize = 10_000;
/// Under a limit of steps, Z3 is stopped by the clock only if it stops counting.
const PATIENCE: u32 = 50;

/// Decides a formula of fixed widths, which must hold for all values of `choices`.
pub fn decide(terms: &Terms, formula: Term, choices: &[Term], budget: &Budget) -> Search {
    let problem = Problem::new(terms, formula, choices, true);
    let tactics: &[&str] = match problem.logic.as_str() {
        "QF_BV" => &["qfbv"],
        "QF_UFBV" => &["qfufbv"],
        _ => &[],
    };
    let names: Vec<String> = problem.unknowns.iter().map(|(_, name)| name.clone()).collect();
    let Some(values) = ask(&problem.text, tactics, &names, budget)? else { return Ok(None) };
    let values: FxHashMap<Term, BigInt> =
        problem.unknowns.iter().map(|(term, _)| *term).zip(values).collect();
    let widths = WidthAssignment::new();
    Ok(Some(terms.model_from(formula, &widths, |term| {
        Bits::from_signed(
            terms.width(term).under(&widths),
            values.get(&term).unwrap_or(&BigInt::ZERO),
        )
    })))
}

/// The values of the constants `names` in a model of `problem`, or none if it has no model.
pub fn ask(
    problem: &str,
    tactics: &[&str],
    names: &[String],
    budget: &Budget,
) -> Result<Option<Vec<BigInt>>, Stop> {
    if !z3::IS_LINKED {
        return Err(Stop::NoZ3);
    }
    if budget.steps_left().is_some_and(|left| left <= STARTING_STEPS as u64) {
        return Err(Stop::Steps);
    }
    budget.spend(STARTING_STEPS + problem.len() / 20)?;
    let steps = budget.steps_left();
    let backstop = Duration::from_micros(steps.unwrap_or(u64::MAX).min(1 << 36)) * PATIENCE;
    let time = budget.time_left().unwrap_or(backstop + Duration::from_secs(10));
    let request = Request {
        problem: problem.into(),
        tactics: tactics.iter().map(|&tactic| tactic.into()).collect(),
        wanted: names.to_vec(),
        units: steps.map(|it| it.saturating_mul(UNITS_PER_STEP).try_into().unwrap_or(u32::MAX)),
        megabytes: z3::MEMORY_MEGABYTES,
    };
    let reply = z3::check(request, time)?;
    let left = budget.spend(reply.units.div_ceil(UNITS_PER_STEP) as usize);
    match reply.finding {
        Finding::NoModel => Ok(None),
        Finding::Model(values) => {
            let values: Option<Vec<BigInt>> = values.iter().map(|it| read_value(it)).collect();
            let values = values.filter(|values| values.len() == names.len());
            values.map(Some).ok_or_else(|| Stop::Failed("Z3's model cannot be read".into()))
        }
        Finding::OutOfMemory => Err(Stop::Memory),
        Finding::GaveUp(reason) => left.and(Err(Stop::Failed(format!("Z3 gave up ({reason})")))),
    }
}

/// A Boolean, a bit-vector or an integer in SMT-LIB.
fn read_value(text: &str) -> Option<BigInt> {
    match text.split_at_checked(2) {
        _ if text == "true" || text == "false" => Some(u8::from(text == "true").into()),
        Some(("#b", digits)) => BigInt::parse_bytes(digits.as_bytes(), 2),
        Some(("#x", digits)) => BigInt::parse_bytes(digits.as_bytes(), 16),
        Some(("(-", rest)) => Some(-rest.strip_suffix(')')?.trim().parse::<BigInt>().ok()?),
        _ => text.parse().ok(),
    }
}
