//! What a match of the source binds, and whether that is enough to build the target.

use rustc_hash::FxHashSet;

use super::{Node, NodeKind, Rule, Template, TypeClass};
use crate::ir::{Diagnostic, Lanes, Op, Type, TypeVar};

impl Rule {
    /// For each node, whether a match pairs it with a value. The inside of a constant expression
    /// is computed, not matched.
    pub(super) fn matched_nodes(&self) -> Vec<bool> {
        self.reached_through(self.source.values(), |kind| !matches!(kind, NodeKind::Function(..)))
    }

    fn matched_variables(&self) -> FxHashSet<Variable> {
        let mut bound = FxHashSet::default();
        for (node, _) in self.nodes.iter().zip(self.matched_nodes()).filter(|(_, matched)| *matched)
        {
            let sized = matches!(node.kind, NodeKind::SizeOf(_));
            bound.extend(types_of(node).take(if sized { 1 } else { 2 }).flat_map(variables));
        }
        bound
    }

    /// The type variables that a match assigns.
    pub(super) fn matched_types(&self) -> Vec<TypeVar> {
        let of_type = |variable| match variable {
            Variable::Type(var) => Some(TypeVar(var)),
            Variable::Lanes(_) => None,
        };
        self.matched_variables().into_iter().filter_map(of_type).collect()
    }

    /// Why this rule can be proved but not run, if that is so.
    pub fn obstacle(&self) -> Option<Diagnostic> {
        let root = &self[self.source.root];
        if !matches!(root.kind, NodeKind::Instruction(_) | NodeKind::Splat(_)) {
            return Some(Diagnostic::new(root.span, "the source's result is not an instruction"));
        }
        let reads_values = |kind: &NodeKind| {
            !matches!(kind, NodeKind::Function(function, _)
                if function.measures_type() || function.analyses_value())
        };
        if self.reached_through(self.target.values(), reads_values)[self.source.root.index()] {
            return Some(Diagnostic::new(root.span, "the target uses the value that it replaces"));
        }

        let (matched, bound) = (self.matched_nodes(), self.matched_variables());
        self.node_ids().find_map(|id| {
            let node = &self[id];
            let is_computed = |variable: &Variable| match variable {
                Variable::Type(var) => {
                    self.types.variables[*var as usize].class == TypeClass::Widest
                        || self.types.is_derived(TypeVar(*var))
                }
                Variable::Lanes(_) => false,
            };
            let mut variables = types_of(node).flat_map(variables);
            let unbound = if matches!(node.kind, NodeKind::Input | NodeKind::Symbol)
                && !matched[id.index()]
            {
                self.mention(id)
            } else if variables
                .any(|variable| !bound.contains(&variable) && !is_computed(&variable))
            {
                format!("the type of {}", self.mention(id))
            } else {
                return None;
            };
            Some(Diagnostic::new(node.span, format!("matching the source does not give {unbound}")))
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variable {
    Type(u32),
    Lanes(u32),
}

/// The node's own type, and then the one that it is about.
fn types_of(node: &Node) -> impl Iterator<Item = &Type> {
    let argument = match &node.kind {
        NodeKind::SizeOf(ty) | NodeKind::Instruction(Template { op: Op::Gep(ty), .. }) => Some(ty),
        _ => None,
    };
    std::iter::once(&node.ty).chain(argument)
}

fn variables(ty: &Type) -> Vec<Variable> {
    match ty {
        Type::Var(var) => vec![Variable::Type(var.0)],
        Type::Vector(Lanes::Var(var), element) => {
            [vec![Variable::Lanes(var.0)], variables(element)].concat()
        }
        Type::Vector(_, element) | Type::Array(_, element) => variables(element),
        Type::Struct { fields, .. } => fields.iter().flat_map(variables).collect(),
        _ => Vec::new(),
    }
}
