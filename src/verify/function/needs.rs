//! Sorts a refutation by what every counterexample needs, and excuses the kinds that the user names.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use strum::IntoEnumIterator;

use super::Validation;
use super::edit::Editor;
use crate::ir::{
    Access, Attr, Attribute, AttributeArgument, Attributes, Bits, CallSite, Constant, Function,
    InstId, Instruction, Intrinsic, Op, Operand, Type, ValueRef,
};
use crate::semantics::{Definition, ERRNO_FACT, Need, float_value};
use crate::solve::Budget;
use crate::verify::{Concrete, Options, Outcome, Verdict};

/// The part of the remaining budget for each question that the verdict does not depend on.
const SORTING_SHARE: f64 = 0.25;

/// The target with a copy in place of each load of an integer that only the next instruction uses, to
/// store it. Absent if it has none.
fn with_exact_copies(Definition { module, function }: Definition) -> Option<Function> {
    let mut uses = FxHashMap::<_, usize>::default();
    let operands = function.instructions.iter().flat_map(|it| &it.operands);
    operands.for_each(|it| *uses.entry(&it.value).or_default() += 1);
    let copy = |id: InstId, next: InstId| {
        let (load, store, loaded) =
            (function.instruction(id), function.instruction(next), ValueRef::Instruction(id));
        let (&Op::Load(from), &Op::Store(to), &Type::Int(width)) = (&load.op, &store.op, &load.ty)
        else {
            return None;
        };
        let tags = |it: &Instruction| {
            Vec::from_iter(
                it.metadata.iter().filter(|it| !it.is_inert()).map(|it| (it.kind, it.fingerprint)),
            )
        };
        let is_copy = store.operands[0].value == loaded
            && uses[&loaded] == 1
            && width.is_multiple_of(8)
            && tags(load) == tags(store)
            && [from, to].iter().all(|it| !it.volatile && !it.atomic);
        let aligned = |access: Access| {
            let bytes = access.align.or(module.layout.abi_alignment(&load.ty)).unwrap_or(1);
            Attributes(vec![Attribute::new(Attr::Align, AttributeArgument::Integers(vec![bytes]))])
        };
        let number = |width, value| {
            let value = ValueRef::Constant(Constant::Bits(Bits::new(width, value)));
            Operand { ty: Type::Int(width), value, ..store.operands[0].clone() }
        };
        let operands = vec![
            store.operands[1].clone(),
            load.operands[0].clone(),
            number(64, (width / 8).into()),
            number(1, 0),
        ];
        let mut call = CallSite::default();
        call.attributes.parameters =
            vec![aligned(to), aligned(from), Attributes::default(), Attributes::default()];
        let op = Op::Intrinsic(Intrinsic::Memmove);
        is_copy.then(|| Instruction { op, operands, call: Some(Box::new(call)), ..store.clone() })
    };
    let pairs = function.blocks.iter().flat_map(|block| block.instructions.windows(2));
    let copies =
        FxHashMap::from_iter(pairs.filter_map(|it| Some((it[0], (it[1], copy(it[0], it[1])?)))));
    (!copies.is_empty()).then(|| {
        let mut editor = Editor::new(function.clone());
        editor.expand(|editor, id| {
            if let Some((store, copy)) = copies.get(&id) {
                editor[*store] = copy.clone();
                editor.remove();
            }
        });
        editor.finish()
    })
}

/// Whether a refutation has something of this kind.
fn touches(need: Need, refuted: &Outcome, has_copies: bool) -> bool {
    let examples = || refuted.counterexample.iter();
    let mut inputs = examples().flat_map(|it| &it.inputs).map(|(_, it)| &it.value);
    let steps = examples().flat_map(|it| it.source.iter().chain(&it.target));
    let results = steps.filter_map(|it| it.value.as_ref()).map(|it| &it.value);
    let is_nan = |it: &Concrete| matches!(it, Concrete::Float(kind, bits) if float_value(*kind, bits).is_nan());
    match need {
        Need::UndefInput => inputs.any(|it| it.is_undef()),
        Need::NanBits => inputs.chain(results).any(|it| it.contains(&is_nan)),
        Need::CopiedBytes => has_copies,
        Need::Errno => refuted.assumptions.facts.contains(ERRNO_FACT),
    }
}

/// `decide` validates a pair under some options.
pub(super) fn sorted(
    [source, target]: [Definition; 2],
    options: &Options,
    budget: &Budget,
    decide: impl Fn([Definition; 2], &Options, &Budget) -> Validation,
) -> Validation {
    let mut shown = decide([source, target], options, budget);
    let Some(excused) =
        options.excused.as_ref().filter(|_| shown.outcome.verdict == Verdict::Refuted)
    else {
        return shown;
    };
    let copying = with_exact_copies(target);
    let without = |waived: &BTreeSet<Need>, share| {
        let undef_inputs = options.undef_inputs && !waived.contains(&Need::UndefInput);
        let lenient = Options { undef_inputs, waived: waived.clone(), ..options.clone() };
        let function = copying.as_ref().filter(|_| waived.contains(&Need::CopiedBytes));
        let target = Definition { function: function.unwrap_or(target.function), ..target };
        decide([source, target], &lenient, &budget.share(share))
    };
    let (mut waived, mut latest) = (BTreeSet::new(), shown.outcome.clone());
    let needs = loop {
        let open = Need::iter()
            .filter(|it| !waived.contains(it) && touches(*it, &latest, copying.is_some()));
        let Some(need) = open.min_by_key(|it| !excused.contains(it)) else {
            break Some(BTreeSet::new());
        };
        waived.insert(need);
        let is_excused = waived.is_subset(excused);
        let mut found = without(&waived, if is_excused { 1.0 } else { SORTING_SHARE });
        match found.outcome.verdict {
            Verdict::Refuted => latest = found.outcome.clone(),
            _ if is_excused => {
                let waivers =
                    waived.iter().map(|it| format!("{}, as --excuse {it} says", it.waiver()));
                found.outcome.assumptions.facts.extend(waivers);
                return found;
            }
            Verdict::Proved => {
                for earlier in waived.clone().into_iter().filter(|&it| it != need) {
                    let fewer = &waived - &BTreeSet::from([earlier]);
                    if without(&fewer, SORTING_SHARE).outcome.verdict == Verdict::Proved {
                        waived = fewer;
                    }
                }
                break Some(waived);
            }
            _ => break None,
        }
        // The other waivers change what instructions mean, so their counterexamples are not shown.
        if waived.iter().all(|&it| it == Need::UndefInput) {
            shown = found;
        }
    };
    if let Some(example) = &mut shown.outcome.counterexample {
        example.needs = needs;
    }
    shown
}
