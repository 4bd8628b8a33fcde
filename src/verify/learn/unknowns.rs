//! Finds a target's constants as expressions of the source's.
//!
//! In the rule each such unknown is an input that only the target has. For many values of the
//! source's constants, the values of the unknowns that make the rule right are found by trial. The
//! expressions that are chosen give the anchor's values, and a right one most often.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;
use web_time::Instant;

use super::columns::{Anchor, Columns, Kind, Point};
use super::expressions::{Expression, Expressions, Form, Id};
use super::runner::Trial;
use super::sampler::{Find, Sampler};
use super::words::signed;
use crate::rule::{NodeId, NodeKind, Rule};

const EXPRESSIONS: usize = 3000;
const CANDIDATES: usize = 1500;
/// How many of the candidates suggest values to try.
const SUGGESTING: usize = 60;
/// How many values are tried for each unknown, by the number of unknowns.
const VALUES: [usize; 5] = [32, 12, 5, 3, 2];
/// These two are shared among the typings.
const RUNS: usize = 700_000;
const SOLVED: usize = 300;
const BEAM: usize = 6;
/// By what share one more unit of text must raise the number of right values.
const PRICE: f64 = 0.06;
/// The cost of a number that stays as it is.
const LITERAL_COST: u32 = 14;
/// The same where there is no symbol, so that a long expression can only be a riddle for it.
const PLAIN_LITERAL_COST: u32 = 8;

/// Constants of the source, and each row of values of the unknowns that is right for them.
struct Solved {
    point: Point,
    rows: Vec<Vec<u64>>,
}

/// Expressions for the first few unknowns.
#[derive(Clone)]
struct Choice {
    expressions: Vec<Id>,
    cost: u32,
    /// The positions of each example, and of each of its rows, that they agree with.
    agreeing: Vec<(usize, usize)>,
}

/// Rows with an expression for each of the inputs named `unknowns`, the likeliest first, each with
/// how much there is to read.
pub fn express_unknowns(
    rule: &Rule,
    unknowns: &[String],
    anchor: &Anchor,
    deadline: Instant,
) -> Option<Vec<(Vec<String>, u32)>> {
    let find = |name| rule.node_ids().find(|&id| rule[id].name.as_ref() == Some(name));
    let unknowns: Vec<NodeId> = unknowns.iter().map(find).collect::<Option<_>>()?;
    let mut columns =
        Columns::of(rule, &|id| rule[id].name.clone().unwrap_or_default(), Some(anchor));
    columns.columns.retain(|column| matches!(rule[column.node].kind, NodeKind::Symbol));
    let types = Vec::from_iter(unknowns.iter().map(|&id| columns.position(rule[id].ty.scalar())));
    let mut sampler = Sampler::new(rule, &columns, &anchor.typing, Some(anchor))?;
    let (is_right, origin) = (sampler.judge() == Trial::Right, sampler.point());
    let mut pool = Expressions::new(columns, Some(&origin), EXPRESSIONS);

    let mut candidates = Vec::new();
    for (&unknown, ty) in unknowns.iter().zip(types) {
        let value = anchor.value(rule, unknown)?;
        let mut found = pool.matching(ty, value, CANDIDATES);
        let cost = if pool.columns.columns.is_empty() { PLAIN_LITERAL_COST } else { LITERAL_COST };
        let literal = Expression {
            form: Form::Literal(signed(value, origin.widths[ty])),
            ty,
            cost,
            columns: 0,
            kind: Kind::Pattern,
            is_typed: false,
            divides: false,
        };
        let place = found.partition_point(|&id| pool.all[id].cost <= cost);
        found.insert(place.min(SUGGESTING - 1), pool.add(literal));
        candidates.push(found);
    }
    // Where the source is never defined, trials tell nothing, and the shortest will do.
    let mut solved = Vec::new();
    for typing in pool.columns.typings.iter().filter(|_| is_right) {
        if let Some(sampler) = Sampler::new(rule, &pool.columns, typing, Some(anchor)) {
            solved.extend(solve(sampler, &pool, (&unknowns, &candidates), deadline));
        }
    }
    let at_anchor = unknowns.iter().filter_map(|&id| anchor.value(rule, id));
    solved.push(Solved { point: origin, rows: vec![at_anchor.collect()] });
    let spelled = |choice: Choice| {
        (choice.expressions.iter().map(|&id| pool.spell(id)).collect(), choice.cost)
    };
    Some(choose(&pool, &candidates, &solved).into_iter().map(spelled).collect())
}

fn solve(
    mut sampler: Sampler,
    pool: &Expressions,
    (unknowns, candidates): (&[NodeId], &[Vec<Id>]),
    deadline: Instant,
) -> Vec<Solved> {
    let leaves = &sampler.runner.leaves;
    let position = |&node: &NodeId| leaves.iter().position(|leaf| leaf.node == node);
    let Some(positions) = unknowns.iter().map(position).collect::<Option<Vec<_>>>() else {
        return Vec::new();
    };
    let most = VALUES.get(unknowns.len().saturating_sub(1)).copied().unwrap_or(1);
    let (mut solved, typings) = (Vec::new(), pool.columns.typings.len());
    sampler.explore(RUNS / typings, deadline, |sampler| {
        sampler.run();
        let point = sampler.point();
        let values = candidates.iter().zip(&positions).map(|(candidates, &position)| {
            let all = 1u64.checked_shl(sampler.runner.leaves[position].width).unwrap_or(u64::MAX);
            if all <= most as u64 {
                return Vec::from_iter(0..all);
            }
            let mut suggested =
                candidates.iter().take(SUGGESTING).map(|&id| pool.value(id, &point));
            let mut distinct = IndexSet::<u64, rustc_hash::FxBuildHasher>::default();
            while let Some(value) = suggested.next().filter(|_| distinct.len() < most) {
                distinct.insert(value);
            }
            Vec::from_iter(distinct)
        });
        let (values, mut rows) = (Vec::from_iter(values), Vec::new());
        for mut index in 0..values.iter().map(Vec::len).product() {
            for (values, &position) in values.iter().zip(&positions) {
                sampler.leaves[position] = values[index % values.len()];
                index /= values.len();
            }
            match sampler.judge() {
                Trial::Outside => return Find::Nothing,
                Trial::Right => rows.push(positions.iter().map(|&at| sampler.leaves[at]).collect()),
                Trial::Wrong => {}
            }
        }
        if rows.is_empty() {
            return Find::Nothing;
        }
        solved.push(Solved { point, rows });
        if solved.len() < SOLVED / typings { Find::Promising } else { Find::Enough }
    });
    solved
}

/// A beam search, one unknown at a time.
fn choose(pool: &Expressions, candidates: &[Vec<Id>], solved: &[Solved]) -> Vec<Choice> {
    let points = Vec::from_iter(solved.iter().map(|it| it.point.clone()));
    let values = pool.values(candidates.iter().flatten().copied(), &points);
    let rows = solved.iter().enumerate();
    let agreeing = rows.flat_map(|(at, it)| (0..it.rows.len()).map(move |row| (at, row)));
    let mut beam = vec![Choice { expressions: Vec::new(), cost: 0, agreeing: agreeing.collect() }];
    for (unknown, candidates) in candidates.iter().enumerate() {
        let (mut open, mut seen) = (Vec::new(), FxHashSet::default());
        for (choice, &id) in candidates.iter().flat_map(|id| beam.iter().map(move |it| (it, id))) {
            let agrees =
                |&(at, row): &(usize, usize)| solved[at].rows[row][unknown] == values[id][at];
            let agreeing = Vec::from_iter(choice.agreeing.iter().copied().filter(agrees));
            // A right value counts for little where many others are right too.
            let examples = agreeing.chunk_by(|a, b| a.0 == b.0);
            let weight: f64 =
                examples.map(|it| (solved[it[0].0].rows.len() as f64).powf(-0.5)).sum();
            let cost = choice.cost + pool.all[id].cost;
            if seen.insert(agreeing.clone()) {
                let expressions = [&choice.expressions[..], &[id]].concat();
                let worth = weight.ln() - PRICE * f64::from(cost);
                open.push((worth, Choice { expressions, cost, agreeing }));
            }
        }
        open.sort_by(|a, b| b.0.total_cmp(&a.0));
        beam = open.into_iter().take(BEAM).map(|(_, choice)| choice).collect();
    }
    beam
}
