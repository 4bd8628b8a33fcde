//! Evaluation as a method: samples can find a model, and enumeration can also show there is none.

mod tape;
mod values;

use rustc_hash::FxHashMap;

use self::tape::{LANES, Tape, Word, from_word};
use self::values::{Values, mix};
use super::{Budget, Search, Stop};
use crate::ir::Bits;
use crate::term::{Model, Sort, Term, TermOp, Terms, WidthAssignment};

/// The steps that the general evaluator takes for a cone.
pub fn evaluation_cost(terms: &Terms, cone: &[Term], widths: &WidthAssignment) -> usize {
    let words = |&term: &Term| terms.width(term).under(widths) as usize / 64 + 1;
    cone.iter().map(words).sum::<usize>() / 8 + 1
}

/// Tries samples for about `steps` steps. Other seeds give other samples.
pub fn sample(
    terms: &Terms,
    formula: Term,
    widths: &WidthAssignment,
    seed: u64,
    steps: usize,
    budget: &Budget,
) -> Result<Option<Model>, Stop> {
    let cone = terms.cone(&[formula]);
    let values = Values::new(terms, &cone, widths);
    let pick = |sample: usize, term: Term, key: u64| {
        let width = terms.width(term).under(widths);
        values.pick(seed << 32 | sample as u64, key, width, terms.sort(term) == Sort::Bool)
    };
    let symbol = |term: Term| match terms.op(term) {
        TermOp::Var(symbol) | TermOp::Apply(symbol) => symbol.0.into(),
        _ => 0,
    };
    let Some(mut tape) = Tape::compile(terms, &cone, widths) else {
        let cost = 2 * evaluation_cost(terms, &cone, widths);
        for sample in 0..(steps / cost).max(2) {
            budget.spend(cost)?;
            let model = terms.model_from(formula, widths, |term| {
                from_word(terms.width(term).under(widths), pick(sample, term, term.index() as u64))
            });
            if terms.holds(formula, &model) {
                return Ok(Some(model));
            }
        }
        return Ok(None);
    };
    let cost = tape.cost + cone.iter().filter(|&&term| terms.op(term).is_unknown()).count();
    for run in 0..(steps / cost).max(1) {
        budget.spend(cost)?;
        let found = tape.run(|term, args, out| {
            for (lane, word) in out.iter_mut().enumerate() {
                let hash = |key, word: Word| mix(mix(key, word as u64), (word >> 64) as u64);
                let key = args.iter().fold(symbol(term), |key, row| hash(key, row[lane]));
                *word = pick(run * LANES + lane, term, key);
            }
        });
        if let Some(lane) = found {
            return Ok(Some(terms.model_from(formula, widths, |term| tape.value(term, lane))));
        }
    }
    Ok(None)
}

/// Tries every input, if that takes at most `steps` steps.
pub fn enumerate(
    terms: &Terms,
    formula: Term,
    widths: &WidthAssignment,
    steps: usize,
    budget: &Budget,
) -> Option<Search> {
    let cone = terms.cone(&[formula]);
    let mut offsets = FxHashMap::default();
    let mut bits = 0;
    for &term in &cone {
        match terms.op(term) {
            TermOp::Var(_) if bits < 40 => {
                offsets.insert(term, bits);
                bits += terms.width(term).under(widths);
            }
            op if op.is_unknown() => return None,
            _ => {}
        }
    }
    let runs = 1usize.checked_shl(bits)?.div_ceil(LANES);
    let mut tape = (runs <= steps).then(|| Tape::compile(terms, &cone, widths))??;
    if runs.saturating_mul(tape.cost) > steps {
        return None;
    }
    for run in 0..runs {
        if let Err(stop) = budget.spend(tape.cost) {
            return Some(Err(stop));
        }
        let found = tape.run(|term, _, out| {
            let offset = offsets[&term];
            for (lane, word) in out.iter_mut().enumerate() {
                *word = ((run * LANES + lane) >> offset) as Word;
            }
        });
        if let Some(lane) = found {
            let model = terms.model_from(formula, widths, |term| tape.value(term, lane));
            return Some(Ok(Some(model)));
        }
    }
    Some(Ok(None))
}

/// A model of the same formula with plainer values: flags off, numbers near zero.
pub fn shrink(terms: &Terms, formula: Term, mut model: Model, budget: &Budget) -> Model {
    let cone = terms.cone(&[formula]);
    let cost = evaluation_cost(terms, &cone, &model.widths);
    let mut variables: Vec<_> = cone
        .iter()
        .filter_map(|&term| match terms.op(term) {
            &TermOp::Var(symbol) => Some((terms.sort(term) != Sort::Bool, symbol)),
            _ => None,
        })
        .collect();
    variables.sort_unstable();
    for (_, symbol) in variables {
        let Some(found) = model.variables.get(&symbol).cloned() else { continue };
        let plain = [0, 1, -1, 2, 3, 4].map(|value| Bits::from_i128(found.width(), value));
        for value in plain.into_iter().take_while(|value| *value != found) {
            if budget.spend(cost).is_err() {
                return model;
            }
            model.variables.insert(symbol, value);
            if terms.holds(formula, &model) {
                break;
            }
            model.variables.insert(symbol, found.clone());
        }
    }
    model
}
