//! Linear arithmetic on integers, in this process. Most problems are decided here in less time than
//! Z3 takes to start on one, and a browser has no Z3.
//!
//! The SAT solver chooses which comparisons hold, and the simplex method finds a point for them or
//! a contradiction among them. A point may still be no solution: then the problem gets a comparison
//! or a lemma that is true of all integers and excludes it.

mod form;
mod problem;
mod read;
mod simplex;
mod theory;

use num_bigint::BigInt;
use rustc_hash::FxHashMap;

pub use self::form::Affine;
use self::form::Form;
pub use self::problem::Problem;
use self::read::Value;
use self::theory::Comparisons;
use crate::solve::sat::{Clauses, GATES_PER_STEP, Solution, Wire};
use crate::solve::{Budget, Stop};

/// How often the range of an unknown is split. That need not end by itself.
const MAX_BRANCHES: usize = 60;
/// The price of reading a problem.
const BYTES_PER_STEP: usize = 30;

/// The values of the constants `wanted` in a solution of `text`, or none if it has no solution.
/// Stops as out of steps at a number beyond 128 bits, or at a product of unknowns.
pub fn solve(text: &str, wanted: &[String], budget: &Budget) -> Result<Option<Vec<BigInt>>, Stop> {
    budget.spend(text.len() / BYTES_PER_STEP)?;
    let (mut problem, constants) = read::read(text).ok_or(Stop::Steps)?;
    let Some((solution, point)) = search(&mut problem, budget)? else { return Ok(None) };
    let value = |name: &String| match constants.get(name.as_str())? {
        Value::Truth(wire) => Some(u8::from(solution.value(*wire)).into()),
        Value::Number(number) => number.at(&point).map(BigInt::from),
    };
    wanted.iter().map(value).collect::<Option<_>>().map(Some).ok_or(Stop::Steps)
}

/// The values of the wires and of the unknowns in a solution, if there is one.
pub fn search(
    problem: &mut Problem,
    budget: &Budget,
) -> Result<Option<(Solution, Vec<i128>)>, Stop> {
    let mut clauses = Clauses::new(problem.circuit.gates.len(), budget);
    let (mut theory, mut branched) = (Comparisons::new(budget), Vec::new());
    loop {
        hand_over(problem, &mut clauses, &mut theory)?;
        let Some(solution) = clauses.solve(&mut theory)? else { return Ok(None) };
        budget.spend(problem.circuit.gates.len() / GATES_PER_STEP)?;
        if theory.has_given_up || branched.len() == MAX_BRANCHES {
            return Err(Stop::Steps);
        }
        let (point, is_whole): (Vec<i128>, Vec<bool>) =
            theory.simplex.point.iter().map(|value| value.floor()).unzip();
        if let Some(unknown) = is_whole.iter().position(|is_whole| !is_whole) {
            branch(problem, &point, unknown, branched.last().copied()).ok_or(Stop::Steps)?;
            branched.push(unknown);
        } else if !add_congruences(problem, &solution, &point).ok_or(Stop::Steps)? {
            return Ok(Some((solution, point)));
        }
    }
}

/// Adds comparisons that exclude the point whether they hold or not. `point` is rounded down, and
/// `unknown` was not whole.
///
/// Two quotients of one number can slide along together for ever, each whole in turn. So the sum and
/// the difference with the `previous` unknown that was not whole are split too.
fn branch(
    problem: &mut Problem,
    point: &[i128],
    unknown: usize,
    previous: Option<usize>,
) -> Option<()> {
    let value = |unknown| Affine { form: Form::unit(unknown), offset: 0 };
    let mut sums = vec![value(unknown)];
    if let Some(other) = previous.filter(|&it| it != unknown) {
        sums.extend(
            [1, -1].into_iter().filter_map(|sign| value(unknown).plus(sign, &value(other))),
        );
    }
    sums.iter().try_for_each(|sum| problem.at_most(sum, &Affine::number(sum.at(point)?)).map(drop))
}

/// Gives the solvers what is new in the problem.
fn hand_over(
    problem: &mut Problem,
    clauses: &mut Clauses,
    theory: &mut Comparisons,
) -> Result<(), Stop> {
    clauses.define(&problem.circuit, &vec![true; problem.circuit.gates.len()])?;
    for form in problem.forms.keys().skip(theory.simplex.form_count()) {
        theory.simplex.add_form(form);
    }
    for comparison in problem.comparisons.drain(..) {
        theory.add(clauses.literal(comparison.wire), comparison);
    }
    problem.clauses.drain(..).for_each(|clause| clauses.require(&clause));
    Ok(())
}

/// Where a function has two results for one argument, requires them to agree if the arguments do.
/// Tells whether there was such a place.
fn add_congruences(problem: &mut Problem, solution: &Solution, point: &[i128]) -> Option<bool> {
    let mut clashes: Vec<[(Affine, Wire); 2]> = Vec::new();
    for results in &problem.functions {
        let mut first_at = FxHashMap::default();
        for (argument, &result) in results {
            let (other, theirs) =
                *first_at.entry(argument.at(point)?).or_insert((argument, result));
            if solution.value(result) != solution.value(theirs) {
                clashes.push([(argument.clone(), result), (other.clone(), theirs)]);
            }
        }
    }
    for [(a, of_a), (b, of_b)] in &clashes {
        let same = problem.equal(a, b)?;
        problem.clauses.extend([vec![!same, !*of_a, *of_b], vec![!same, *of_a, !*of_b]]);
    }
    Some(!clashes.is_empty())
}
