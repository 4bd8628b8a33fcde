//! Runs the passes for a formula with fixed widths and no choices.

use std::cell::{Cell, OnceCell};

use super::equality::by_equalities;
use super::floats::Magnitudes;
use super::integers::Products;
use super::lemmas::{Detail, abstracted, is_product, with_powers_of_two};
use super::normalise::{Case, by_shift_amount, lift_selections, peel_differences, shift_amount};
use super::passes::{self, FixedPass, Scaled};
use super::sampling::{enumerate, sample};
use super::sat::{bit_blast, by_diagram};
use super::{Attempt, Budget, Decision, Method, Search, Stop, floats, integers, smt};
use crate::term::{Model, Term, TermOp, Terms, WidthAssignment};

const NO_WIDTHS: &WidthAssignment = &WidthAssignment::new();

/// Returns from the function if the attempt decides the formula.
macro_rules! attempt {
    ($attempt:expr) => {
        if let Some(decision) = $attempt? {
            return Ok(decision.into());
        }
    };
}

/// Whether the term's circuit is one that SAT solvers do badly on.
fn is_nonlinear(terms: &Terms, term: Term) -> bool {
    let node = terms.node(term);
    is_product(&node.op) && terms.fixed_width(node.args[0]).is_none_or(|width| width > 4)
}

pub fn decide(terms: &mut Terms, formula: Term, seed: u64, budget: &Budget) -> Decision {
    attempt!(run(passes::AS_GIVEN, terms, formula, seed, budget));
    let whole = Case::new(formula).normalised(terms, budget)?;
    if whole.formula == Term::FALSE {
        return Ok((None, Method::Normalisation));
    }
    let findings = budget.memo().about(terms, whole.formula, &[]);
    findings.or_decide(|| decide_normalised(terms, formula, whole, seed, budget))
}

fn decide_normalised(
    terms: &mut Terms,
    formula: Term,
    mut whole: Case,
    seed: u64,
    budget: &Budget,
) -> Decision {
    if terms
        .cone(&[whole.formula])
        .into_iter()
        .any(|term| matches!(terms.op(term), TermOp::Float(..)))
    {
        // The samples know the special values of a float only while it is one.
        attempt!(run(passes::BEFORE_ABSTRACT_FLOATS, terms, formula, seed, budget));
        let weaker = floats::lower(terms, whole.formula, Magnitudes::Abstract, budget)?;
        let weaker = lift_selections(terms, weaker);
        match run(passes::ABSTRACT_FLOATS, terms, weaker, seed, budget)? {
            Some((None, _)) => return Ok((None, Method::Lemmas)),
            Some((Some(model), _)) if terms.holds(whole.formula, &model) => {
                return Ok((Some(whole.complete(terms, model)), Method::Lemmas));
            }
            _ => {}
        }
        attempt!(run(passes::BEFORE_EXACT_FLOATS, terms, formula, seed, budget));
        whole.formula = floats::lower(terms, whole.formula, Magnitudes::Exact, budget)?;
        whole = whole.normalised(terms, budget)?;
    }
    let completed = |terms: &Terms, case: &Case, (model, method): (Option<Model>, Method)| {
        (model.map(|model| case.complete(terms, model)), method)
    };
    if let Some(decision) = run(passes::WHOLE, terms, whole.formula, seed, budget)? {
        return Ok(completed(terms, &whole, decision));
    }
    let mut dearest = Method::Normalisation;
    let mut open = whole.goals(terms, budget)?;
    // All goals get each stage before any gets the next, as one model settles them all.
    for stage in passes::GOAL_STAGES {
        let mut still_open = Vec::new();
        for goal in open {
            match run(stage, terms, goal.formula, seed, budget)? {
                Some((None, method)) => dearest = dearest.max(method),
                Some(decision) => return Ok(completed(terms, &goal, decision)),
                None => still_open.push(goal),
            }
        }
        open = still_open;
    }
    if !open.is_empty() {
        return Err(Stop::Failed("no method decides this query".into()));
    }
    Ok((None, dearest))
}

fn named(method: Method, search: Search, budget: &Budget) -> Attempt {
    Ok(budget.optional(search)?.map(|found| (found, method)))
}

fn enumerated(terms: &Terms, formula: Term, steps: usize, budget: &Budget) -> Attempt {
    let found = enumerate(terms, formula, NO_WIDTHS, steps, budget).transpose()?;
    Ok(found.map(|found| (found, Method::Enumeration)))
}

fn sampled(terms: &Terms, formula: Term, seed: u64, steps: usize, budget: &Budget) -> Attempt {
    let found = sample(terms, formula, NO_WIDTHS, seed << 20 ^ steps as u64, steps, budget)?;
    Ok(found.map(|model| (Some(model), Method::Sampling)))
}

fn blasted(terms: &mut Terms, formula: Term, steps: u64, budget: &Budget) -> Attempt {
    named(Method::BitBlasting, bit_blast(terms, formula, &budget.capped(steps)), budget)
}

/// Bit-blasts with lemmas in place of products and quotients.
fn by_lemmas(terms: &mut Terms, formula: Term, steps: u64, budget: &Budget) -> Attempt {
    if !terms.cone(&[formula]).into_iter().any(|term| is_nonlinear(terms, term)) {
        return Ok(None);
    }
    let explained = with_powers_of_two(terms, formula);
    let weaker = abstracted(terms, explained, Detail::Full, is_nonlinear);
    Ok(match blasted(terms, weaker, steps, budget)? {
        Some((None, _)) => Some((None, Method::Lemmas)),
        Some((Some(model), _)) if terms.holds(formula, &model) => {
            Some((Some(model), Method::Lemmas))
        }
        _ => None,
    })
}

fn by_integers(
    terms: &mut Terms,
    formula: Term,
    products: Products,
    steps: u64,
    budget: &Budget,
) -> Attempt {
    let found = integers::decide(terms, formula, products, &budget.share(0.5).capped(steps));
    named(Method::Integers, found, budget)
}

/// Bit-blasts for each value of up to `count` shift amounts, where a shift is only wiring.
fn each_shift_amount(terms: &mut Terms, formula: Term, count: u32, budget: &Budget) -> Search {
    let cases = by_shift_amount(terms, formula).ok_or(Stop::Steps)?;
    for case in cases {
        let case = case.normalised(terms, budget)?;
        let found = match budget.optional(bit_blast(
            terms,
            case.formula,
            &budget.capped(if count > 1 {
                passes::OUTER_SHIFT_CASE
            } else {
                passes::INNER_SHIFT_CASE
            }),
        ))? {
            Some(found) => found,
            None if count > 1 => each_shift_amount(terms, case.formula, count - 1, budget)?,
            None => return Err(Stop::Steps),
        };
        if let Some(model) = found {
            return Ok(Some(case.complete(terms, model)));
        }
    }
    Ok(None)
}

/// Tries the passes in turn, until one decides the formula.
fn run(
    passes: &[FixedPass],
    terms: &mut Terms,
    formula: Term,
    seed: u64,
    budget: &Budget,
) -> Attempt {
    let (shape, has_weak_solution) = Default::default();
    let goal = Goal { formula, seed, stage: passes, budget, shape, has_weak_solution };
    // Looking a formula up costs as much as the cheapest passes do.
    let mut findings = None;
    for &pass in passes {
        if pass.is_dear() {
            let known = findings.get_or_insert_with(|| budget.memo().about(terms, formula, &[]));
            attempt!(Ok::<_, Stop>(known.proof.get().map(|method| (None, method))));
            if known.failures.borrow().contains(&pass) {
                continue;
            }
        }
        match (goal.attempt(terms, pass)?, &findings) {
            (Some((None, method)), Some(known)) => {
                known.proof.set(Some(method));
                return Ok(Some((None, method)));
            }
            (Some(decision), _) => return Ok(Some(decision)),
            (None, Some(known)) => known.failures.borrow_mut().push(pass),
            (None, None) => {}
        }
    }
    Ok(None)
}

/// A formula during one list of passes.
struct Goal<'a> {
    formula: Term,
    seed: u64,
    stage: &'a [FixedPass],
    budget: &'a Budget,
    shape: OnceCell<Shape>,
    /// An abstraction has a solution, so one by equalities, which says less, will have one too.
    has_weak_solution: Cell<bool>,
}

#[derive(Clone, Copy)]
struct Shape {
    size: usize,
    is_linear: bool,
    /// By an amount that is not constant.
    has_shift: bool,
}

impl Goal<'_> {
    fn shape(&self, terms: &Terms) -> Shape {
        *self.shape.get_or_init(|| {
            let cone = terms.cone(&[self.formula]);
            let is_linear = !cone.iter().any(|&term| is_nonlinear(terms, term));
            let has_shift = cone.iter().any(|&term| shift_amount(terms, term).is_some());
            Shape { size: cone.len(), is_linear, has_shift }
        })
    }

    fn steps(&self, terms: &Terms, steps: Scaled) -> u64 {
        steps.for_size(|| self.shape(terms).size)
    }

    fn attempt(&self, terms: &mut Terms, pass: FixedPass) -> Attempt {
        let Goal { formula, seed, budget, .. } = *self;
        // For the passes that can only show that there is no model.
        let proof = |is_found: bool, method| Ok(is_found.then_some((None, method)));
        match pass {
            FixedPass::Constant => {
                let truth = terms.as_bool(formula);
                Ok(truth.map(|holds| (holds.then(Model::default), Method::Normalisation)))
            }
            FixedPass::Sampling(steps) => sampled(terms, formula, seed, steps, budget),
            FixedPass::Enumeration(steps) => enumerated(terms, formula, steps, budget),
            FixedPass::Equalities { above_terms, .. }
                if self.has_weak_solution.get() || self.shape(terms).size <= above_terms =>
            {
                Ok(None)
            }
            FixedPass::Equalities { steps, .. } => {
                let (steps, weaker) = (self.steps(terms, steps), by_equalities(terms, formula));
                let found = blasted(terms, weaker, steps, budget)?;
                proof(matches!(found, Some((None, _))), Method::Equalities)
            }
            FixedPass::Lemmas(steps) => by_lemmas(terms, formula, self.steps(terms, steps), budget),
            FixedPass::Circuit { linear, nonlinear } => {
                let steps = if self.shape(terms).is_linear { linear } else { nonlinear };
                blasted(terms, formula, self.steps(terms, steps), budget)
            }
            FixedPass::Mixed(steps) => {
                let effort = budget.capped(self.steps(terms, steps));
                let is_ruled_out =
                    budget.optional(integers::rules_out_mixed(terms, formula, &effort))?;
                self.has_weak_solution.set(is_ruled_out == Some(false));
                proof(is_ruled_out == Some(true), Method::Integers)
            }
            FixedPass::Diagram { linear, nonlinear } => {
                let Shape { size, is_linear, has_shift } = self.shape(terms);
                let effort = budget.capped(if is_linear { linear } else { nonlinear });
                if has_shift || size > passes::MAX_DIAGRAM_TERMS {
                    return Ok(None);
                }
                named(Method::BitBlasting, by_diagram(terms, formula, &effort), budget)
            }
            FixedPass::IfOnlyShifts(passes) => match self.shape(terms) {
                Shape { is_linear: true, has_shift: true, .. } => {
                    run(passes, terms, formula, seed, budget)
                }
                _ => Ok(None),
            },
            FixedPass::Reseeded(passes) => run(passes, terms, formula, seed + 1, budget),
            FixedPass::Splitting(order, steps) => {
                let effort = budget.capped(steps);
                let method = Cell::new(Method::Normalisation);
                let closes = |terms: &mut Terms, case| {
                    let found = by_lemmas(terms, case, passes::SPLIT_CASE, &effort)?;
                    let Some((None, used)) = found else { return Ok(false) };
                    method.set(used);
                    Ok(true)
                };
                let falls = Case::new(formula).falls_to_splitting(terms, order, &effort, closes);
                proof(budget.optional(falls)? == Some(true), method.get())
            }
            FixedPass::Peeling => match peel_differences(terms, formula) {
                peeled if peeled == formula => Ok(None),
                peeled => {
                    let found = run(self.stage, terms, peeled, seed, budget)?;
                    Ok(found.filter(|(model, _)| model.is_none()))
                }
            },
            FixedPass::Positions(steps) => {
                let effort = budget.share(0.5).capped(steps);
                let is_ruled_out = integers::rules_out_by_positions(terms, formula, &effort);
                proof(budget.optional(is_ruled_out)? == Some(true), Method::Positions)
            }
            FixedPass::Integers(products, steps) => {
                by_integers(terms, formula, products, steps, budget)
            }
            FixedPass::LiftedCircuit(steps) => {
                let lifted = lift_selections(terms, formula);
                blasted(terms, lifted, steps, budget)
            }
            FixedPass::ShiftCases(steps) => {
                let found = each_shift_amount(terms, formula, 2, &budget.capped(steps));
                named(Method::BitBlasting, found, budget)
            }
            FixedPass::Z3 => {
                Ok(Some((smt::decide(terms, formula, &[], budget)?, Method::BitBlasting)))
            }
        }
    }
}
