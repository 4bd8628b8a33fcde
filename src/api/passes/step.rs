//! One change of a function, and which verdicts on it say something of its pass.

use super::fragment::Fragment;
use super::history::Snapshot;
use super::promise::{changes_on_purpose, may_rely_on_callers};
use crate::ir::{CastOp, Diagnostic, Function, Op, Type};
use crate::report::Entry;
use crate::syntax::dump::Unit;
use crate::verify::{Outcome, Verdict};

/// Stands for the pass where the dump names none that could have made a change.
const UNNAMED: &str = "an unnamed pass";

#[derive(Clone)]
pub struct Step {
    /// One, unless the dump shows nothing between several.
    pub passes: Vec<String>,
    bars_proof: Option<String>,
    bars_refutation: Option<String>,
    /// Why a side may look malformed although it is not.
    excuses_error: Option<String>,
}

type Side<'a> = (&'a Snapshot, &'a Function);

fn left_out(what: &str) -> String {
    format!("the dump leaves out {what}; rerun with -print-module-scope")
}

/// The globals and functions that a side names, without intrinsics, which need no declaration.
fn names((snapshot, function): Side<'_>) -> impl Iterator<Item = &str> {
    let mentions = snapshot.input.module.mentions_in(function.span).iter();
    mentions.map(|it| &*it.name).filter(|name| !name.starts_with("llvm."))
}

fn has_type(function: &Function, test: impl Fn(&Type) -> bool) -> bool {
    let operands = function.instructions.iter().flat_map(|it| &it.operands).map(|it| &it.ty);
    let mut types = operands.chain(function.instructions.iter().map(|it| &it.ty));
    types.any(|ty| ty.contains(&test))
}

/// What is missing of a function that was printed alone, and could turn either verdict around.
fn essential_gap((snapshot, function): Side, fragment: &Fragment) -> Option<&'static str> {
    let needs_layout = has_type(function, |ty| matches!(ty, Type::Ptr(_)))
        || function.instructions.iter().any(|it| it.op == Op::Cast(CastOp::Bitcast));
    if fragment.lost_in_calls {
        Some("the attributes or metadata of a call")
    } else if !snapshot.has_module && needs_layout {
        Some("the data layout")
    } else if fragment.strings.is_none() && has_type(function, |ty| matches!(ty, Type::Float(_))) {
        Some("the attributes that say how floats behave")
    } else {
        None
    }
}

impl Step {
    /// The change between two sides, which `suspects` made.
    pub(super) fn new(suspects: &[(&str, &Unit)], sides: [Side; 2]) -> Step {
        let suspects = if suspects.is_empty() { &[(UNNAMED, &Unit::Wider)] } else { suspects };
        let passes = suspects.iter().map(|(pass, _)| *pass);
        let passes = indexmap::IndexSet::<&str>::from_iter(passes).into_iter().map(String::from);
        let mut step = Step {
            passes: passes.collect(),
            bars_proof: None,
            bars_refutation: None,
            excuses_error: None,
        };
        let is_local = sides[0].1.attributes.function.has_local_linkage();
        step.bars_refutation = suspects.iter().find_map(|&(pass, unit)| {
            if changes_on_purpose(pass) {
                return Some(format!("{pass} need not keep what a function does"));
            }
            // The provers allow for what a pass knows of callees and globals, but see no caller.
            (is_local && *unit == Unit::Wider && may_rely_on_callers(pass))
                .then(|| format!("{pass} may rely on the callers of this internal function"))
        });
        step.allow_for_fragments(sides);
        step
    }

    fn allow_for_fragments(&mut self, sides @ [source, target]: [Side; 2]) {
        let fragments = sides.map(|(snapshot, function)| snapshot.fragments.get(&*function.name));
        if fragments.iter().all(Option::is_none) {
            return;
        }
        const SYMBOLS: &str = "the globals and functions that this one names";
        let mut gaps = sides.into_iter().zip(fragments);
        let essential = gaps.find_map(|(side, fragment)| essential_gap(side, fragment?));
        // Metadata only restricts. Without it a source is harder to refine, and a target safer.
        let [of_source, of_target] = fragments
            .map(|it| it.filter(|it| it.lost_metadata).map(|_| "the contents of metadata"));
        // What was true of a symbol stays true, but a pass may have learned or aligned it since.
        let is_new = |name: &str| names(source).all(|old| old != name);
        let new_symbol = names(target).any(is_new).then_some(SYMBOLS);
        let any_symbol = names(source).chain(names(target)).next().map(|_| SYMBOLS);
        self.bars_proof = essential.or(of_target).or(new_symbol).map(left_out);
        let bars_refutation = essential.or(of_source).or(any_symbol).map(left_out);
        self.bars_refutation = self.bars_refutation.take().or(bars_refutation);
        self.excuses_error = Some(left_out("a type, global or function that this one names"));
    }

    pub fn label(&self) -> String {
        self.passes.join(" + ")
    }

    pub fn can_prove(&self) -> bool {
        self.bars_proof.is_none()
    }

    /// For the pair with its sides exchanged.
    pub fn reversed(&self) -> Step {
        let bar = self.bars_proof.clone().or(self.bars_refutation.clone());
        Step { bars_proof: bar.clone(), bars_refutation: bar, ..self.clone() }
    }

    /// The entry, without a verdict that the step cannot bear out.
    pub fn judge(&self, mut entry: Entry) -> Entry {
        let at_function = |message| Diagnostic::new(entry.subject.span, message);
        let doubt = match entry.outcome.verdict {
            Verdict::Proved | Verdict::Bounded => self.bars_proof.clone(),
            Verdict::Refuted => {
                self.bars_refutation.as_ref().map(|it| format!("the sides differ, but {it}"))
            }
            Verdict::Error => self.excuses_error.clone(),
            // The gate may have met a declaration that is out of date.
            Verdict::Unsupported => self.bars_proof.clone(),
            Verdict::Unknown | Verdict::Vacuous => None,
        };
        if let Some(doubt) = doubt {
            let outcome = Outcome::because(Verdict::Unsupported, at_function(doubt));
            return Entry::new(entry.subject, outcome);
        }
        if entry.outcome.verdict == Verdict::Refuted && self.passes.len() > 1 {
            let advice = "the dump shows nothing between these passes; to tell them apart, rerun \
                with -print-changed -print-before-changed -print-module-scope";
            entry.outcome.warnings.push(at_function(advice.into()));
        }
        entry
    }
}
