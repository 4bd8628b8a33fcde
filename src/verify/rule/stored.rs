//! A rule's counterexample as it is shown and stored, and the replay of a stored one.

use super::encode::Trace;
use super::setting::{classes, has_pointers};
use super::{Encoder, Setting};
use crate::ir::{AddressSpace, DataLayout, Flags, LaneVar, Lanes, MAX_WIDTH, Type};
use crate::rule::{NodeId, Rule, TypeClass, Typing};
use crate::semantics::LaneModel;
use crate::solve::{Budget, WidthAnswer};
use crate::term::{Simplification, Term};
use crate::verify::function::explain_effects;
use crate::verify::notation::parse_scalars;
use crate::verify::{Clause, Concrete, Counterexample, Options, Refinement, Witness};

const FLAGS_OF: &str = "flags of ";
const VSCALE: &str = "vscale";
const INDEX_WIDTH: &str = "index width";

pub(super) fn counterexample(
    rule: &Rule,
    setting: &Setting,
    witness: &Witness,
    trace: &Trace,
) -> Counterexample {
    let mut found = witness.counterexample((&trace.source, &trace.target), trace.results.as_ref());
    explain_effects(witness, &trace.differences, &mut found);
    found.setting.extend(rule.assignment.0.iter().cloned());
    found.setting.extend(shown_flags(rule, setting));
    for (var, class) in classes(rule) {
        let ty = witness.fixed_type(&setting.typing.resolve(&Type::Var(var)));
        if !matches!(ty, Type::Var(_)) && !matches!(class, TypeClass::Widest | TypeClass::Pointer) {
            found.setting.push((rule.types.variables[var.0 as usize].name.clone(), ty.to_string()));
        }
    }
    for (var, lanes) in &setting.typing.lanes {
        found.setting.push((rule.types.lane_variables[var.0 as usize].clone(), lanes.to_string()));
    }
    let is_scalable = |ty: &Type| matches!(ty.lanes(), Some(Lanes::Scalable(_)));
    let uses_vscale = rule.types.lane_variables.is_empty()
        || rule.nodes.iter().any(|node| node.ty.contains(&is_scalable));
    if let (LaneModel::VScale(vscale), true) = (setting.lanes, uses_vscale) {
        found.setting.push((VSCALE.into(), vscale.to_string()));
    }
    if has_pointers(rule) {
        let width = setting.layout.index_width(AddressSpace::default());
        found.setting.push((INDEX_WIDTH.into(), width.to_string()));
    }
    let sizes = trace
        .sizes
        .iter()
        .map(|(name, size)| (name.clone(), witness.bits(*size).unsigned().to_string()));
    found.setting.extend(sizes);
    let clauses = trace.clauses.iter().map(|clause| Clause {
        span: clause.span,
        holds: witness.holds(clause.holds),
        parts: clause.parts.iter().map(|(span, value)| (*span, witness.value(value))).collect(),
    });
    found.precondition = clauses.collect();
    found
}

fn shown_flags(rule: &Rule, setting: &Setting) -> Vec<(String, String)> {
    let shown = |&(node, flags): &(NodeId, Flags)| {
        let age = if rule.source.statements.contains(&node) { "" } else { "the new " };
        let name = rule[node].name.as_deref().unwrap_or_default();
        (format!("{FLAGS_OF}{age}{name}"), flags.to_string())
    };
    setting.flags.iter().map(shown).collect()
}

/// Whether the types and inputs of a stored counterexample still refute this instance.
pub fn replay_rule(
    rule: &Rule,
    options: &Options,
    setting: &[(String, String)],
    inputs: &[(String, String)],
) -> bool {
    let is_stored = |pair| setting.contains(pair);
    let fixed = stored_setting(rule, setting).filter(|_| rule.assignment.0.iter().all(is_stored));
    let Some(fixed) = fixed else { return false };
    let budget = Budget::new(options.limit);
    let refutes = |fixed: &Setting| {
        let (mut refinement, trace) = Encoder::new(rule, fixed, options, Simplification::Local)
            .encode(options, &budget)
            .ok()?;
        let mut conditions =
            vec![refinement.exactly_violated(), given_inputs(&mut refinement, inputs)?];
        for (name, size) in &trace.sizes {
            conditions
                .push(refinement.machine.terms.eq_int(*size, lookup(setting, name)?.parse().ok()?));
        }
        let formula = refinement.machine.terms.all(conditions);
        Some(matches!(refinement.ask(formula, &budget), WidthAnswer::Sat(..)))
    };
    Setting::with_tested_flags(vec![fixed], rule).iter().any(|fixed| refutes(fixed) == Some(true))
}

impl Counterexample {
    /// Whether this was found with just the flags of `setting`.
    pub(crate) fn has_flags_of(&self, rule: &Rule, setting: &Setting) -> bool {
        let own = self.setting.iter().filter(|(name, _)| name.starts_with(FLAGS_OF));
        own.eq(&shown_flags(rule, setting))
    }

    /// The types at which this refutes `rule`. An element type is an array of its size.
    pub(crate) fn typing(&self, rule: &Rule) -> Option<Typing> {
        let mut typing = stored_setting(rule, &self.setting)?.typing;
        for (var, _) in classes(rule).filter(|&(_, class)| class == TypeClass::Sized) {
            let name = format!("sizeof({})", rule.types.variables[var.0 as usize].name);
            let size = lookup(&self.setting, &name)?.parse().ok()?;
            typing.types.insert(var, Type::Array(size, Type::Int(8).into()));
        }
        Some(typing)
    }
}

fn lookup<'a>(pairs: &'a [(String, String)], name: &str) -> Option<&'a str> {
    pairs.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
}

fn stored_setting(rule: &Rule, stored: &[(String, String)]) -> Option<Setting> {
    let number = |text: &str| text.parse().ok().filter(|number| (1..=MAX_WIDTH).contains(number));
    let mut typing = Typing::default();
    for (var, class) in classes(rule) {
        let ty = match class {
            TypeClass::Widest => continue,
            TypeClass::Pointer => Type::PTR,
            TypeClass::Sized => Type::Int(8),
            _ => match lookup(stored, &rule.types.variables[var.0 as usize].name)? {
                text if text.starts_with('i') => Type::Int(number(&text[1..])?),
                text => Type::Float(text.parse().ok()?),
            },
        };
        typing.types.insert(var, ty);
    }
    for (name, var) in rule.types.lane_variables.iter().zip(0..) {
        typing.lanes.insert(LaneVar(var), Lanes::Fixed(number(lookup(stored, name)?)?));
    }
    rule.types.complete(&mut typing);
    if !rule.types.admits(&typing) {
        return None;
    }
    // An element type is stored by its size alone, so it stays a variable.
    typing.types.retain(|var, _| rule.types.variables[var.0 as usize].class != TypeClass::Sized);
    let or_default = |name, default| lookup(stored, name).map_or(Some(default), number);
    let layout = DataLayout::with_pointer_width(or_default(INDEX_WIDTH, 64)?.min(64));
    Some(Setting {
        lanes: LaneModel::VScale(or_default(VSCALE, 1)?),
        ..Setting::new(typing, layout)
    })
}

/// That each input has its stored value.
fn given_inputs(refinement: &mut Refinement, stored: &[(String, String)]) -> Option<Term> {
    let mut conditions = Vec::new();
    for (index, input) in refinement.machine.inputs.clone().into_iter().enumerate() {
        let slots = refinement.machine.slots(&input.ty).ok()?;
        let types: Vec<Type> = slots.into_iter().map(|slot| slot.ty).collect();
        let values = parse_scalars(lookup(stored, &input.name)?, &input.ty, &types)?;
        for (position, value) in values.into_iter().enumerate() {
            let poison = input.scalars[position].poison;
            let values = match value {
                Concrete::Poison => {
                    conditions.push(poison);
                    continue;
                }
                Concrete::OneOf(values) => values,
                value => vec![value],
            };
            conditions.push(refinement.machine.terms.not(poison));
            for variable in refinement.values_of(index, position) {
                let is_it = values
                    .iter()
                    .map(|value| has_value(refinement, variable, &types[position], value));
                let is_it: Vec<Term> = is_it.collect::<Option<_>>()?;
                conditions.push(refinement.machine.terms.any(is_it));
            }
        }
    }
    (stored.len() == refinement.machine.inputs.len())
        .then(|| refinement.machine.terms.all(conditions))
}

fn has_value(
    refinement: &mut Refinement,
    variable: Term,
    ty: &Type,
    value: &Concrete,
) -> Option<Term> {
    let terms = &mut refinement.machine.core.terms;
    let (actual, bits) = match (value, ty) {
        (Concrete::Int(bits) | Concrete::Float(_, bits), _) => (variable, bits.clone()),
        // Which block a pointer is in only tells it from other pointers.
        (Concrete::Pointer { offset, .. }, Type::Ptr(space)) => {
            let width = refinement.machine.core.layout.pointer_width(*space);
            (terms.extract(variable, 0, width), offset.sign_resize(width))
        }
        _ => return None,
    };
    let stored = terms.constant(bits);
    Some(terms.eq(actual, stored))
}
