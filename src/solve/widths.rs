//! The order of the methods for a query with free widths: samples at narrow widths, a proof for
//! every width, and then ever wider sets of widths.

use std::collections::BTreeMap;

use super::choices::{self, Instances};
use super::lemmas::is_product;
use super::masked::Masked;
use super::normalise::Case;
use super::sampling::{enumerate, sample};
use super::space::DEFAULT_BOUND;
use super::{
    Budget, Coverage, Decision, Method, Query, Stop, WidthAnswer, WidthSpace, fixed, general,
    passes,
};
use crate::ir::{MAX_WIDTH, WidthSet};
use crate::term::{Model, Term, Terms, WidthAssignment};

/// Where the proof stops at 64, a counterexample is still looked for at these.
const WIDE: [u32; 3] = [65, 128, 256];
/// The bounds of the masked queries. The narrow ones are cheap, and tell what was proved if a
/// later one runs out of time.
const BOUNDS: [u32; 4] = [8, 16, 32, DEFAULT_BOUND];
/// With at most this many assignments, a query for each is quicker than a masked one.
const FEW_ASSIGNMENTS: usize = 16;
/// With at most this many, they are quicker than a proof for every width too.
const VERY_FEW_ASSIGNMENTS: usize = 4;
/// How many assignments are looked at to find admissible ones for a search that may be given up.
const MAX_SCANNED: usize = 4_096;

pub fn decide(
    terms: &mut Terms,
    query: &Query,
    space: &WidthSpace,
    budget: &Budget,
) -> WidthAnswer {
    let mut search =
        Search { space, required: space.required(), proved_up_to: 0, is_general: false, seed: 0 };
    match search.run(terms, query, budget) {
        Ok((Some(model), method)) => {
            let (model, method) =
                search.narrower(terms, query, &model, budget).unwrap_or((model, method));
            WidthAnswer::Sat(model, method)
        }
        Ok((None, method)) if space.variables.is_empty() => {
            WidthAnswer::Unsat(Coverage::Fixed, method)
        }
        Ok((None, method)) if search.is_general && space.listed.is_none() => {
            WidthAnswer::Unsat(Coverage::All, method)
        }
        Ok((None, method)) => WidthAnswer::Unsat(Coverage::Widths(search.required), method),
        Err(stop) => {
            WidthAnswer::Unknown(stop, search.up_to(search.proved_up_to).into_iter().collect())
        }
    }
}

struct Search<'a> {
    space: &'a WidthSpace,
    required: WidthSet,
    /// There is no model whose widths are all required and at most this.
    proved_up_to: u32,
    is_general: bool,
    seed: u64,
}

impl Search<'_> {
    fn run(&mut self, terms: &mut Terms, query: &Query, budget: &Budget) -> Decision {
        if self.space.variables.is_empty() {
            return self.each_assignment(terms, query, budget);
        }
        let mut instances = Instances::new(terms, query);
        while !instances.is_exhausted(terms) {
            self.seed += 1;
            let (model, method) = self.without_choices(terms, instances.conjunction, budget)?;
            let Some(model) = model else { return Ok((None, method)) };
            if !self.covers(terms, &model.widths) {
                return Err(Stop::Failed("its model has widths that are not admissible".into()));
            }
            if let Some(model) = instances.examine(terms, model, budget)? {
                return Ok((Some(model), method));
            }
        }
        self.each_assignment(terms, query, budget)
    }

    fn up_to(&self, bound: u32) -> Vec<u32> {
        self.required.iter().take_while(|&width| width <= bound).collect()
    }

    fn covers(&self, terms: &Terms, widths: &WidthAssignment) -> bool {
        let is_listed =
            |list: &WidthSet| self.space.variables.iter().all(|var| list.contains(widths[var]));
        self.space.listed.as_ref().is_none_or(is_listed) && self.space.admits(terms, widths)
    }

    /// The first admissible assignments of these widths.
    fn some_assignments(
        &self,
        terms: &Terms,
        widths: Vec<u32>,
        count: usize,
    ) -> Vec<WidthAssignment> {
        let scanned = self.space.tuples(widths).take(MAX_SCANNED);
        scanned.filter(|widths| self.covers(terms, widths)).take(count).collect()
    }

    /// Whether a proof for every width would cost more than it can save.
    fn lists_very_few(&self, terms: &Terms) -> bool {
        let is_short = |list: &WidthSet| list.iter().nth(VERY_FEW_ASSIGNMENTS).is_none();
        self.space.listed.as_ref().is_some_and(is_short)
            && self
                .some_assignments(terms, self.required.iter().collect(), VERY_FEW_ASSIGNMENTS + 1)
                .len()
                <= VERY_FEW_ASSIGNMENTS
    }

    /// Assigns the widths that a model leaves open, as it does those that its formula lacks.
    fn filled_in(&self, widths: &WidthAssignment) -> WidthAssignment {
        let least = self.required.iter().next().unwrap_or(1);
        self.space.assignment(
            self.space.variables.iter().map(|var| widths.get(var).copied().unwrap_or(least)),
        )
    }

    fn without_choices(&mut self, terms: &mut Terms, formula: Term, budget: &Budget) -> Decision {
        let mut sampled =
            self.some_assignments(terms, self.up_to(DEFAULT_BOUND), 4 * self.space.variables.len());
        sampled.extend(self.some_assignments(terms, vec![4, 8, 16], 2));
        if let Some(model) =
            self.sample(terms, formula, sampled, passes::FIRST_WIDTH_SAMPLES, budget)?
        {
            return Ok((Some(model), Method::Sampling));
        }
        if self.lists_very_few(terms) {
            return self.bounded(terms, formula, &[Case::new(formula)], budget);
        }
        let constrained = self.space.constrain(terms, formula);
        let progress = general::prove(terms, constrained, budget)?;
        self.is_general = progress.open.is_empty();
        if self.is_general {
            return Ok((None, progress.method));
        }
        let mut suspects: Vec<WidthAssignment> =
            progress.suspects.iter().map(|widths| self.filled_in(widths)).collect();
        suspects.retain(|widths| self.covers(terms, widths));
        suspects.sort_by_key(|widths| (self.space.level(widths), widths.clone()));
        suspects.dedup();
        if let Some((model, _)) =
            self.first_model(terms, &plain(formula), suspects, passes::SUSPECTED_WIDTHS, budget)
        {
            return Ok((Some(model), Method::Automaton));
        }
        let sampled = self.some_assignments(terms, vec![3, 5, 6, 8, 16, 32, 64], 24);
        if let Some(model) =
            self.sample(terms, formula, sampled, passes::FURTHER_WIDTH_SAMPLES, budget)?
        {
            return Ok((Some(model), Method::Sampling));
        }
        let bounded = self.bounded(terms, formula, &progress.open, budget);
        if !matches!(bounded, Ok((None, _))) || self.space.listed.is_some() {
            return bounded;
        }
        let mut wide = self.some_assignments(terms, [&[8, DEFAULT_BOUND][..], &WIDE].concat(), 40);
        wide.retain(|widths| self.space.level(widths) > DEFAULT_BOUND);
        match self.first_model(terms, &plain(formula), wide, passes::WIDER_MODEL, budget) {
            Some((model, method)) => Ok((Some(model), method)),
            None => bounded,
        }
    }

    fn sample(
        &self,
        terms: &Terms,
        formula: Term,
        assignments: Vec<WidthAssignment>,
        steps: usize,
        budget: &Budget,
    ) -> Result<Option<Model>, Stop> {
        for widths in assignments {
            let found = match enumerate(terms, formula, &widths, steps, budget) {
                Some(found) => found?,
                None => sample(terms, formula, &widths, self.seed, steps, budget)?,
            };
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// A search that may be given up, in which the assignments share `steps`.
    fn first_model(
        &self,
        terms: &mut Terms,
        query: &Query,
        assignments: Vec<WidthAssignment>,
        steps: u64,
        budget: &Budget,
    ) -> Option<(Model, Method)> {
        let effort = budget.share(0.5).capped(steps);
        let count = assignments.len();
        assignments.into_iter().enumerate().find_map(|(index, widths)| {
            effort.check().ok()?;
            let fixed = query.instantiate(terms, &widths);
            let share = effort.capped(2 * effort.steps_left()? / (count - index + 1) as u64);
            let (model, method) = choices::decide(terms, &fixed, &share).ok()?;
            Some((Model { widths, ..model? }, method))
        })
    }

    /// A model at narrower widths than this one, if one is found quickly.
    fn narrower(
        &self,
        terms: &mut Terms,
        query: &Query,
        model: &Model,
        budget: &Budget,
    ) -> Option<(Model, Method)> {
        let mut assignments =
            self.some_assignments(terms, self.up_to(self.space.level(&model.widths) - 1), 64);
        assignments.retain(|widths| {
            self.space.level(widths) > self.proved_up_to && *widths != model.widths
        });
        self.first_model(terms, query, assignments, passes::NARROWER_MODEL, budget)
    }

    /// Covers the required widths. `cases` together have the models of `formula`.
    fn bounded(
        &mut self,
        terms: &mut Terms,
        formula: Term,
        cases: &[Case],
        budget: &Budget,
    ) -> Decision {
        let mut dearest = Method::Normalisation;
        // Masks hide polynomials from normalisation, so products are better off with a query for each width.
        let has_product = |case: &Case| {
            terms.cone(&[case.formula]).into_iter().any(|term| is_product(terms.op(term)))
        };
        let few =
            if cases.iter().any(has_product) { DEFAULT_BOUND as usize } else { FEW_ASSIGNMENTS };
        let tuples =
            self.up_to(DEFAULT_BOUND).len().saturating_pow(self.space.variables.len() as u32);
        let is_many = tuples > MAX_SCANNED
            || self.some_assignments(terms, self.up_to(DEFAULT_BOUND), few + 1).len() > few;
        'masked: for bound in BOUNDS.into_iter().filter(|_| is_many) {
            let widths: WidthSet = self.up_to(bound).into_iter().collect();
            if widths.iter().all(|width| width <= self.proved_up_to) {
                continue;
            }
            let mut allowed: BTreeMap<_, _> =
                self.space.variables.iter().map(|&var| (var, widths.clone())).collect();
            allowed.extend(self.space.widest.map(|(var, least)| {
                (var, WidthSet::from_ranges([least.max(1)..=least.max(bound)]))
            }));
            for case in cases {
                let Some(masked) = Masked::new(terms, case.formula, &allowed) else {
                    break 'masked;
                };
                if let (Some(model), _) = fixed::decide(terms, masked.formula, self.seed, budget)? {
                    let model = masked.unmask(terms, model);
                    let model = Model { widths: self.filled_in(&model.widths), ..model };
                    return Ok((Some(case.complete(terms, model)), Method::Masked));
                }
            }
            (self.proved_up_to, dearest) = (bound, Method::Masked);
        }
        let (model, method) = self.each_assignment(terms, &plain(formula), budget)?;
        Ok((model, method.max(dearest)))
    }

    /// One query for each assignment that is not yet covered.
    fn each_assignment(&mut self, terms: &mut Terms, query: &Query, budget: &Budget) -> Decision {
        let mut dearest = Method::Normalisation;
        let (space, widths) = (self.space, self.up_to(MAX_WIDTH));
        if widths.last().is_some_and(|&last| last <= self.proved_up_to) {
            return Ok((None, dearest));
        }
        for widths in space.tuples(widths) {
            let level = space.level(&widths);
            self.proved_up_to = self.proved_up_to.max(level - 1);
            budget.spend(1)?;
            if level <= self.proved_up_to || !space.admits(terms, &widths) {
                continue;
            }
            let fixed = query.instantiate(terms, &widths);
            match choices::decide(terms, &fixed, budget)? {
                (None, method) => dearest = dearest.max(method),
                (Some(model), method) => return Ok((Some(Model { widths, ..model }), method)),
            }
        }
        Ok((None, dearest))
    }
}

fn plain(formula: Term) -> Query {
    Query { formula, choices: Vec::new() }
}
