//! Frees the constants of a sketch: for each reading of the source's, finds the target's and a
//! precondition.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};

use super::Strength;
use super::judge::{Judge, is_plausible};
use super::readings::{Reading, Readings, is_symbol, is_unit};
use super::sketch::{Id, Sketch};
use crate::ir::Bits;
use crate::rule::{NodeId, Rule};
use crate::verify::learn::{
    Anchor, LearnedClause, Lesson, NAME_COST, Shape, Vocabulary, express_unknowns,
};
use crate::verify::{Counterexample, Outcome, Verdict};

/// How many preconditions are tried for one target, and how many targets for one reading.
const ROUNDS: usize = 10;
const TARGETS: usize = 3;
/// In bytes.
const SHORT_PRECONDITION: usize = 36;
/// How many excluded constants are put to the prover, to see whether a precondition is the weakest.
const EXCLUDED: usize = 3;
/// The part of the remaining time that one reading may take.
const READING_SHARE: f64 = 0.35;
/// The part for trying each reading once. The rest is for those that ran out of time.
const FIRST_PASS: f64 = 0.65;
const WITHOUT_FLAGS: f64 = 0.7;

// In the units of the learner's costs, where `C1 & C2 == 0` is 5.
/// What a constant that can vary is worth.
const FREE_SYMBOL: i32 = 9;
/// The cost of a number that stays, other than 0, 1 and -1.
const LITERAL: i32 = 24;
/// The cost of a 2 that stays. It is often the point of a fold.
const TWO: i32 = 8;
/// The cost of a symbol that the precondition leaves few values.
const NARROW_SYMBOL: i32 = 6;
/// The cost of flags that the example does not need.
const FLAGS: i32 = 4;

/// A sketch that is right at narrow widths.
pub struct Guess {
    pub sketch: Sketch,
    pub strength: Strength,
    score: i32,
}

/// What trials say of a sketch.
enum Trial {
    SeemsRight,
    Wrong(Box<Counterexample>),
    /// It is vacuous or malformed, or there was no time.
    Useless,
}

impl Guess {
    /// Whether the numbers that it keeps and its precondition outweigh the constants that it frees.
    fn is_poor(&self) -> bool {
        self.score < 0
    }
}

/// The guesses for a sketch whose types are free, the best first. `flagged` is the same sketch with
/// flags that may take the place of a number or a precondition.
pub fn guesses(sketch: &Sketch, flagged: Option<&Sketch>, judge: Judge) -> Vec<Guess> {
    let share = if flagged.is_some() { WITHOUT_FLAGS } else { 1.0 };
    let mut guesses = guesses_by_reading(sketch, judge.share(share));
    let is_plain = |it: &Guess| !it.is_poor() && it.sketch.clauses.is_empty();
    let best = guesses.iter().min_by_key(|it| Reverse(it.score));
    if let Some(flagged) = flagged.filter(|_| !best.is_some_and(is_plain)) {
        let others = guesses_by_reading(flagged, judge).into_iter();
        guesses.extend(others.map(|it| Guess { score: it.score - FLAGS, ..it }));
    }
    guesses.sort_by_key(|it| Reverse(it.score));
    guesses
}

fn guesses_by_reading(sketch: &Sketch, whole: Judge) -> Vec<Guess> {
    let (readings, judge) = (Readings::of(sketch), whole.share(FIRST_PASS));
    let mut interrupted = Vec::new();
    let mut found = IndexMap::<Reading, Option<Guess>>::new();
    let best = |found: &IndexMap<Reading, Option<Guess>>| {
        let scored = found.iter().filter_map(|(reading, it)| Some((reading, it.as_ref()?.score)));
        scored.min_by_key(|it| Reverse(it.1)).map(|it| it.0.clone())
    };
    let mut attempt = |found: &mut IndexMap<_, _>, reading: Reading| {
        let guess = || {
            let judge = judge.share(READING_SHARE);
            let guess = guess(sketch, &readings, &reading, judge);
            interrupted
                .extend((guess.is_none() && judge.is_out_of_time()).then(|| reading.clone()));
            guess
        };
        found.entry(reading.clone()).or_insert_with(guess).as_ref().map(|it: &Guess| it.score)
    };
    let [plain, symbolic] = readings.first();
    plain.into_iter().any(|reading| attempt(&mut found, reading).is_some());
    symbolic.into_iter().any(|reading| {
        let has_symbol = reading.iter().any(|it| is_symbol(it));
        has_symbol && attempt(&mut found, reading).is_some_and(|score| score > 0)
    });
    for at in (0..readings.numbers.len()).take_while(|_| !judge.is_out_of_time()) {
        for reading in best(&found).iter().flat_map(|best| readings.freer(best, at)) {
            attempt(&mut found, reading);
        }
    }
    let mut guesses = Vec::from_iter(found.into_values().flatten());
    if guesses.iter().all(Guess::is_poor) {
        guesses.extend(interrupted.iter().find_map(|it| guess(sketch, &readings, it, whole)));
    }
    guesses
}

fn cost_of(literal: &Bits) -> i32 {
    match literal.to_u64() {
        _ if is_unit(literal) => 0,
        Some(2) => TWO,
        _ => LITERAL,
    }
}

fn guess(example: &Sketch, readings: &Readings, reading: &Reading, judge: Judge) -> Option<Guess> {
    if judge.is_out_of_time() {
        return None;
    }
    let (mut sketch, mut values, mut literals) = (example.clone(), Vec::new(), 0);
    for (&(id, bits), text) in readings.numbers.iter().zip(reading) {
        literals += if *text == sketch[id].text { cost_of(bits) } else { 0 };
        sketch[id].text = text.clone();
        if is_symbol(text) {
            values.push((text.clone(), bits.to_u64()?));
        }
    }
    let mut best: Option<Guess> = None;
    for (sketch, cost) in targets(&sketch, &values, judge) {
        // A short precondition shows that the target's expressions are the right ones.
        if best.as_ref().is_some_and(|it| it.sketch.clauses.concat().len() < SHORT_PRECONDITION) {
            break;
        }
        if let Some(guess) = with_precondition(sketch, &values, judge) {
            let score = guess.score - cost - literals;
            best = best.filter(|it| it.score >= score).or(Some(Guess { score, ..guess }));
        }
    }
    best
}

/// The sketch with expressions for the integers of its target, each with their cost. `values` are
/// those of the symbols in the example.
fn targets(sketch: &Sketch, values: &[(String, u64)], judge: Judge) -> Vec<(Sketch, i32)> {
    let numbers =
        Vec::from_iter(sketch.built().into_iter().filter(|&id| sketch[id].integer().is_some()));
    let literals: i32 = numbers.iter().filter_map(|&id| sketch[id].integer()).map(cost_of).sum();
    let literal = (sketch.clone(), literals);
    if numbers.is_empty() || literals == 0 && values.is_empty() {
        return vec![literal];
    }
    let names = Vec::from_iter(numbers.iter().map(|id| format!("%unknown.{id}")));
    let with = |texts: &[String]| {
        sketch.edited(|it| {
            numbers.iter().zip(texts).for_each(|(&id, text)| it[id].text = text.clone())
        })
    };
    let expressed = || {
        let open = with(&names);
        let rule = open.rule()?;
        let value =
            |(&id, name): (&Id, &String)| Some((name.clone(), sketch[id].integer()?.to_u64()?));
        let unknowns: Vec<_> = numbers.iter().zip(&names).map(value).collect::<Option<_>>()?;
        let anchor =
            Anchor { typing: open.own_typing(&rule)?, values: [values, &unknowns].concat() };
        express_unknowns(&rule, &names, &anchor, judge.share(0.5).deadline)
    };
    let rows = expressed().unwrap_or_default().into_iter().take(TARGETS);
    // A plain name or number is the least that a constant can cost.
    let least = NAME_COST as i32 * numbers.len() as i32;
    let found = rows.map(|(texts, cost)| (with(&texts), cost as i32 - least));
    found.chain(values.is_empty().then_some(literal)).collect()
}

fn trial(sketch: &Sketch, judge: Judge) -> Trial {
    // A precondition that only fits narrow widths shows at the second look.
    for look in [Judge::try_narrow, Judge::glance] {
        match look(judge, sketch) {
            Outcome { counterexample: Some(found), .. } => return Trial::Wrong(Box::new(found)),
            outcome if is_plausible(&outcome) && !judge.is_out_of_time() => {}
            _ => return Trial::Useless,
        }
    }
    Trial::SeemsRight
}

fn with_precondition(sketch: Sketch, values: &[(String, u64)], judge: Judge) -> Option<Guess> {
    let symbols = BTreeSet::from_iter(values.iter().map(|it| &it.0));
    let wrong = match trial(&sketch, judge) {
        Trial::Wrong(wrong) => wrong,
        Trial::Useless => return None,
        Trial::SeemsRight => {
            let score = FREE_SYMBOL * symbols.len() as i32;
            return Some(Guess { sketch, strength: Strength::NotLearned, score });
        }
    };
    let rule = sketch.rule()?;
    let anchor = Anchor { typing: sketch.own_typing(&rule)?, values: values.to_vec() };
    let text = sketch.text();
    let name = |id: NodeId| spelled(&rule, &text, id);
    let mut lesson = Lesson::new(
        (&rule, &name),
        (Vocabulary::Constants, Some(&anchor)),
        &wrong,
        judge.deadline,
    )?;
    for _ in 0..ROUNDS {
        let formula = lesson.propose(Shape::Conjunction, judge.deadline)?;
        let clauses = lesson.clauses(&formula);
        let guarded =
            sketch.edited(|it| it.clauses = clauses.iter().map(|it| it.text.clone()).collect());
        match trial(&guarded, judge) {
            Trial::Wrong(wrong) => lesson.reject(&formula, &wrong),
            Trial::Useless => lesson.ban(&formula),
            Trial::SeemsRight => {
                let strength = strength(&sketch, lesson.excluded(&formula), judge);
                let (sketch, defined) = with_definitions(guarded, &clauses);
                let varying = lesson.varying(&formula);
                let worth = |symbol: &&String| match varying.contains(symbol) {
                    _ if defined.contains(*symbol) => 0,
                    true => FREE_SYMBOL,
                    false => -NARROW_SYMBOL,
                };
                let score = symbols.iter().map(worth).sum::<i32>() - formula.cost as i32;
                return Some(Guess { sketch, strength, score });
            }
        }
    }
    None
}

/// `excluded` has the equations of each example that seems right, and is outside the precondition.
fn strength(
    sketch: &Sketch,
    excluded: impl Iterator<Item = Vec<String>>,
    judge: Judge,
) -> Strength {
    let mut strength = Strength::Weakest;
    for (count, clauses) in excluded.enumerate() {
        if count == EXCLUDED || clauses.is_empty() {
            return Strength::Unknown;
        }
        match judge.try_narrow(&sketch.edited(|it| it.clauses = clauses.clone())).verdict {
            Verdict::Proved => return Strength::Stronger(clauses.join(" && ")),
            Verdict::Refuted => {}
            _ => strength = Strength::Unknown,
        }
    }
    strength
}

fn spelled(rule: &Rule, text: &str, id: NodeId) -> String {
    rule[id].name.clone().unwrap_or_else(|| text[rule[id].span.range()].to_string())
}

/// Writes a symbol that an equation makes a plain number or another symbol as that. Also gives all
/// the symbols that equations define.
fn with_definitions(mut sketch: Sketch, clauses: &[LearnedClause]) -> (Sketch, IndexSet<String>) {
    let mut defined = IndexSet::new();
    for (position, clause) in clauses.iter().enumerate().rev() {
        let Some((symbol, value)) = clause.definitions.first() else { continue };
        let is_atom = is_symbol(value) || value.parse::<i64>().is_ok();
        if is_atom && defined.is_empty() {
            sketch.clauses.remove(position);
            sketch.respell(|word| (word == symbol).then(|| value.clone()));
        }
        defined.insert(symbol.clone());
    }
    (sketch, defined)
}
