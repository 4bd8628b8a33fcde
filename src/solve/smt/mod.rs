//! Z3, for what our own methods leave. It is given SMT-LIB text and runs in another process.

mod float;
mod print;
pub(super) mod worker;

use std::time::Duration;

use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use self::print::Problem;
pub use self::print::smt_script;
use super::{Budget, Search, Stop};
use crate::ir::Bits;
use crate::term::{Term, Terms, WidthAssignment};

/// How many units of Z3's resource counter make a step.
const UNITS_PER_STEP: u64 = 4;
/// What starting a query costs.
const STARTING_STEPS: usize = 10_000;
/// Under a limit of steps, Z3 is stopped by the clock only if it stops counting.
const PATIENCE: u32 = 50;

/// The version of the linked library, such as `4.8.12`.
pub fn z3_version() -> String {
    let [mut major, mut minor, mut build, mut revision] = [0; 4];
    // SAFETY: it only writes the four numbers.
    unsafe { z3_sys::Z3_get_version(&mut major, &mut minor, &mut build, &mut revision) };
    format!("{major}.{minor}.{build}")
}

/// Decides a formula of fixed widths, which must hold for all values of `choices`.
pub fn decide(terms: &Terms, formula: Term, choices: &[Term], budget: &Budget) -> Search {
    let problem = Problem::new(terms, formula, choices, true);
    let check = match problem.logic.as_str() {
        "QF_BV" => "(check-sat-using qfbv)",
        "QF_UFBV" => "(check-sat-using qfufbv)",
        _ => "(check-sat)",
    };
    let names: Vec<String> = problem.unknowns.iter().map(|(_, name)| name.clone()).collect();
    let Some(values) = ask(&problem.text, check, &names, budget)? else { return Ok(None) };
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
    check: &str,
    names: &[String],
    budget: &Budget,
) -> Result<Option<Vec<BigInt>>, Stop> {
    budget.spend(STARTING_STEPS + problem.len() / 20)?;
    let steps = budget.steps_left();
    let units = steps.map_or(0, |steps| steps.saturating_mul(UNITS_PER_STEP).min(u32::MAX.into()));
    let backstop = Duration::from_micros(steps.unwrap_or(u64::MAX).min(1 << 36)) * PATIENCE;
    let time = budget.time_left().unwrap_or(backstop + Duration::from_secs(10));
    let mut script =
        format!("{problem}(set-option :rlimit {units})\n{check}\n(set-option :rlimit 0)\n");
    script += "(get-info :rlimit)\n(get-info :reason-unknown)\n(echo \"values\")\n";
    if !names.is_empty() {
        script += &format!("(get-value ({}))\n", names.join(" "));
    }
    let reply = worker::run(&script, time)?;
    let (head, values) = reply.split_once("values").unwrap_or((&reply, ""));
    let used =
        words(head).skip_while(|&word| word != ":rlimit").nth(1).and_then(|n| n.parse().ok());
    let used: u64 = used.unwrap_or(units);
    let left = budget.spend(used.div_ceil(UNITS_PER_STEP) as usize);
    // An error in the problem comes before the verdict, and voids it.
    match words(head).next() {
        Some("unsat") => Ok(None),
        Some("sat") => {
            let values: Vec<BigInt> = read_values(values);
            if values.len() == names.len() { Ok(Some(values)) } else { Err(failure(&reply)) }
        }
        _ => Err(left.err().unwrap_or_else(|| failure(head))),
    }
}

fn failure(reply: &str) -> Stop {
    let reason = reply.split('"').nth(1).filter(|reason| !reason.is_empty()).unwrap_or("no reason");
    Stop::Failed(format!("Z3 gave up ({})", reason.chars().take(200).collect::<String>()))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || c == '(' || c == ')').filter(|word| !word.is_empty())
}

/// The Booleans, bit-vectors and integers in a reply to `get-value`.
fn read_values(reply: &str) -> Vec<BigInt> {
    let value = |word: &str| match word.split_at_checked(2) {
        _ if word == "true" || word == "false" => Some(u8::from(word == "true").into()),
        Some(("#b", digits)) => BigInt::parse_bytes(digits.as_bytes(), 2),
        Some(("#x", digits)) => BigInt::parse_bytes(digits.as_bytes(), 16),
        _ => word.parse().ok(),
    };
    words(&reply.replace("(- ", "(-")).filter_map(value).collect()
}
