//! Writes as few types as say which of the example's types are free, and which are the same.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::sketch::{Form, Id, Sketch, Value};
use crate::ir::{Op, Type, TypeVar};
use crate::rule::{Rule, Typing};

/// Which types of the example may be others in the rule.
#[derive(Clone, Copy, Default)]
pub struct Freedom {
    pub integers: bool,
    pub booleans: bool,
    pub floats: bool,
}

impl Freedom {
    fn frees(self, ty: &Type) -> bool {
        match ty {
            Type::Int(1) => self.booleans,
            Type::Int(_) => self.integers,
            Type::Float(_) => self.floats,
            _ => false,
        }
    }
}

impl Sketch {
    /// The optimizer applies a rule about scalars to vectors, if it works lane by lane.
    pub fn scalarize(&mut self) {
        let (all, lanes) = (self.all(), self[self.source].ty.lanes());
        let fits = |&id: &Id| match &self[id].form {
            Form::Literal if self[id].ty.lanes().is_none() => true,
            Form::Literal => matches!(&*self[id].text, "undef" | "poison"),
            Form::Instruction(op) if !op.behaviour().lane_wise => false,
            _ => self[id].ty.lanes() == lanes,
        };
        if all.iter().all(fits) {
            all.into_iter().for_each(|id| self[id].ty = self[id].ty.scalar().clone());
        }
    }

    /// Values that have the same type in the example have it in the rule.
    pub fn typed(&self, freedom: Freedom) -> Sketch {
        let (all, matched, mut typed) = (self.all(), self.matched(), self.clone());
        // The values beside which a type can be written.
        let is_holder = |&id: &Id| {
            matches!(self[id].op(), None | Some(Op::Cast(_) | Op::Intrinsic(_)))
                && (self[id].op().is_some() || id != self.target)
        };
        let holders = Vec::from_iter(all.iter().copied().filter(is_holder));
        let is_vector = |id: Id| self[id].ty.lanes().is_some();

        // Inference tells which values are tied already, once each has a name.
        let mut probe = self.clone();
        probe.clauses.clear();
        probe.tests.clear();
        for &id in &all {
            let is_free_constant = matches!(self[id].form, Form::Number(_))
                || matches!(&*self[id].text, "undef" | "poison");
            if is_free_constant
                || id == self.target
                    && id != self.source
                    && self[id].op().is_some()
                    && !matched.contains(&id)
            {
                probe[id].text = if is_free_constant {
                    format!("%number.{id}")
                } else {
                    self[self.source].text.clone()
                };
            }
            probe[id].annotation = match (self[id].ty.lanes(), self[id].ty.scalar()) {
                (Some(lanes), lane)
                    if probe[id].op().is_some() || probe[id].text.starts_with('%') =>
                {
                    let lane = if matches!(lane, Type::Ptr(_)) {
                        lane.to_string()
                    } else {
                        format!("Lane{id}")
                    };
                    format!("<{lanes} x {lane}>")
                }
                (None, _) if is_spelled_out(&self[id]) => self[id].ty.to_string(),
                _ => String::new(),
            };
            typed[id].annotation.clear();
        }
        let Some(rule) = probe.rule() else { return typed };
        let variable = |id: Id| variable_of(&rule, &probe[id].text);

        // For each type of the example, the first holder of each variable that stands for it.
        let mut groups = IndexMap::<&Type, IndexMap<TypeVar, Id>>::new();
        let mut by_preference = holders.clone();
        by_preference.sort_by_key(|&id| (self[id].is_constant(), !matched.contains(&id)));
        for id in by_preference {
            if let Some(var) = variable(id) {
                groups.entry(self[id].ty.scalar()).or_default().entry(var).or_insert(id);
            }
        }
        let in_source = BTreeSet::from_iter(matched.iter().filter_map(|&id| variable(id)));
        let mut spelled = IndexMap::<&Type, String>::new();
        for (&ty, members) in &groups {
            // No match could tell a type that only the target has.
            let is_free = freedom.frees(ty) && members.keys().any(|var| in_source.contains(var));
            let has_vectors = holders.iter().any(|&id| is_vector(id) && self[id].ty.scalar() == ty);
            if !is_free {
                spelled.insert(ty, ty.to_string());
            } else if members.len() > 1 || has_vectors {
                let number = spelled.values().filter(|it| it.starts_with("Ty")).count();
                spelled.insert(
                    ty,
                    if number == 0 { "Ty".into() } else { format!("Ty{}", number + 1) },
                );
            }
        }
        for &id in &holders {
            let (ty, lane) = (&self[id].ty, self[id].ty.scalar());
            let is_first = groups.get(lane).is_some_and(|it| it.values().any(|&first| first == id));
            let is_needed = is_first || !self[id].is_constant() || self[id].form == Form::Literal;
            let name = spelled.get(lane).filter(|_| variable(id).is_some());
            typed[id].annotation = match (ty.lanes(), name) {
                (Some(lanes), Some(name)) if is_needed => format!("<{lanes} x {name}>"),
                (Some(_), None) if is_needed && !self[id].text.starts_with('<') => ty.to_string(),
                (None, _) if is_spelled_out(&self[id]) => ty.to_string(),
                (None, Some(name)) if is_first => name.clone(),
                // A rule takes a literal index to be an `i64`.
                (None, _)
                    if self[id].form == Form::Literal && self[id].text.parse::<u64>().is_ok() =>
                {
                    ty.to_string()
                }
                _ => String::new(),
            };
        }
        for &id in &all {
            if let (Form::Number(bits), Type::Int(1)) = (&self[id].form, self[id].ty.scalar()) {
                let is_free = freedom.booleans && variable(id).is_some();
                let words = if is_free { ["0", "-1"] } else { ["false", "true"] };
                typed[id].text = words[usize::from(!bits.is_zero())].into();
            }
        }
        typed
    }

    /// The typing at which `rule`, which is this sketch's, speaks of the example.
    pub fn own_typing(&self, rule: &Rule) -> Option<Typing> {
        let (mut given, mut widths) = (Typing::default(), vec![]);
        for id in self.all() {
            let ty = self[id].ty.scalar();
            given.types.extend(variable_of(rule, &self[id].text).map(|var| (var, ty.clone())));
            widths.extend(if let Type::Int(width) = ty { Some(*width) } else { None });
        }
        rule.types.choose(&given, &widths)
    }
}

/// The type of the value with this name, or of its lanes, if that is free.
pub fn variable_of(rule: &Rule, name: &str) -> Option<TypeVar> {
    match rule.nodes.iter().find(|node| node.name.as_deref() == Some(name))?.ty.scalar() {
        Type::Var(var) => Some(*var),
        _ => None,
    }
}

/// No inference finds these types.
fn is_spelled_out(value: &Value) -> bool {
    let is_aggregate = matches!(value.ty, Type::Struct { .. } | Type::Array(..));
    matches!(value.ty, Type::Ptr(_)) || is_aggregate && value.op().is_none()
}
