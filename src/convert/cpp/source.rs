//! A rule's source as the C++ sees it: what is matched, and where each value is mentioned.

use crate::ir::{Diagnostic, Intrinsic, Op, Slot, Type};
use crate::rule::{NodeId, NodeKind, Rule, TypeClass};

/// Why a rule has no C++ form.
pub type Refusable<T> = Result<T, Diagnostic>;

/// One place at which the source has a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Mention {
    pub node: NodeId,
    /// Its user and its position there. The root and the contexts have none.
    pub operand_of: Option<(NodeId, usize)>,
}

pub struct Source<'a> {
    pub rule: &'a Rule,
    pub root: NodeId,
    /// The instructions that nothing in the source uses, but for the root.
    pub contexts: Vec<NodeId>,
    /// Users come before their operands, which are listed once.
    pub mentions: Vec<Mention>,
    /// The rule is about scalars, and holds for each lane of vectors alike.
    pub is_lifted: bool,
    /// A value that nothing constrains may be a float or a pointer.
    pub takes_any_scalar: bool,
}

impl<'a> Source<'a> {
    pub fn new(rule: &'a Rule, takes_any_scalar: bool) -> Refusable<Source<'a>> {
        let root = rule.unaliased(rule.source.root);
        let is_lifted = rule.is_lane_wise();
        let mut source = Source {
            rule,
            root,
            contexts: Vec::new(),
            mentions: Vec::new(),
            is_lifted,
            takes_any_scalar,
        };
        rule.node_ids().try_for_each(|node| source.check(node))?;
        source.add(Mention { node: root, operand_of: None });
        for &node in rule.source.statements.iter().rev() {
            if rule[node].kind.is_code() && !rule.is_constant(node) && !source.is_matched(node) {
                source.contexts.push(node);
                source.add(Mention { node, operand_of: None });
            }
        }
        Ok(source)
    }

    pub fn refuse<T>(&self, node: NodeId, cause: impl Into<String>) -> Refusable<T> {
        Err(Diagnostic::new(self.rule[node].span, cause))
    }

    fn check(&self, node: NodeId) -> Refusable<()> {
        let Some(template) = self.rule[node].kind.template() else { return Ok(()) };
        match &template.op {
            _ if self.rule.entries(node).is_some() => {
                self.refuse(node, "a `phi` needs code in other blocks")
            }
            op if !op.is_pure() => {
                self.refuse(node, "memory accesses and calls need a search of their own")
            }
            op if super::spell::opcodes(op).is_empty() => {
                self.refuse(node, format!("LLVM has no `{}`", op.row().name))
            }
            _ => Ok(()),
        }
    }

    fn add(&mut self, mention: Mention) {
        let is_new = !self.is_matched(mention.node);
        self.mentions.push(mention);
        if is_new {
            self.operands(mention.node).into_iter().for_each(|operand| self.add(operand));
        }
    }

    pub fn is_matched(&self, node: NodeId) -> bool {
        self.count(node) > 0
    }

    pub fn count(&self, node: NodeId) -> usize {
        self.mentions.iter().filter(|mention| mention.node == node).count()
    }

    /// The operands that are values. A mask is none in LLVM.
    pub fn operands(&self, user: NodeId) -> Vec<Mention> {
        let operands = match self.op(user) {
            _ if self.is_number(user) => &[],
            Some(Op::ShuffleVector) => &self.rule[user].kind.operands()[..2],
            _ => self.rule[user].kind.matched_operands(),
        };
        let mention = |(position, &node)| Mention {
            node: self.rule.unaliased(node),
            operand_of: Some((user, position)),
        };
        operands.iter().enumerate().map(mention).collect()
    }

    pub fn op(&self, node: NodeId) -> Option<&'a Op> {
        self.rule[node].kind.template().map(|template| &template.op)
    }

    /// Whether the node is one integer or float, which a vector has in every lane.
    pub fn is_number(&self, node: NodeId) -> bool {
        let has_no_number = match self.rule[node].ty.scalar() {
            Type::Int(_) | Type::Float(_) => false,
            ty => matches!(self.class(ty), None | Some(TypeClass::Pointer)),
        };
        self.rule.is_constant(node)
            && !has_no_number
            && !matches!(self.rule[self.rule.unaliased(node)].kind, NodeKind::Members(_))
    }

    /// Whether LLVM has a constant there. InstCombine moves it to the right where it can.
    pub fn is_constant(&self, node: NodeId) -> bool {
        let kind = &self.rule[node].kind;
        self.rule.is_constant(node)
            || matches!(kind, NodeKind::Undef | NodeKind::Poison | NodeKind::Members(_))
    }

    pub fn is_immediate(&self, mention: Mention) -> bool {
        mention.operand_of.is_some_and(|(user, at)| self.rule[user].kind.is_immediate(at))
    }

    /// Whether the node is the value and the flag of arithmetic with overflow.
    pub fn is_checked_arithmetic(&self, node: NodeId) -> bool {
        let gives_flag =
            |it: &Intrinsic| matches!(it.signature().result, Slot::Pair(_, Slot::MaskOf(_)));
        matches!(self.op(node), Some(Op::Intrinsic(intrinsic)) if gives_flag(intrinsic))
    }

    pub fn steps_over_bytes(&self, node: NodeId) -> bool {
        self.op(node) == Some(&Op::Gep(Type::Int(8))) && self.rule[node].kind.operands().len() == 2
    }

    pub fn class(&self, ty: &Type) -> Option<TypeClass> {
        match ty {
            Type::Var(var) => Some(self.rule.types.variables[var.0 as usize].class),
            _ => None,
        }
    }

    pub fn is_float(&self, node: NodeId) -> bool {
        let ty = self.rule[node].ty.scalar();
        matches!(ty, Type::Float(_)) || self.class(ty) == Some(TypeClass::Float)
    }

    pub fn may_be_float(&self, node: NodeId) -> bool {
        match self.class(self.rule[node].ty.scalar()) {
            Some(TypeClass::IntegerOrFloat) => true,
            Some(TypeClass::Any) => self.takes_any_scalar,
            _ => self.is_float(node),
        }
    }

    /// The nodes that a match pairs with instructions, users last.
    pub fn instructions(&self) -> Vec<NodeId> {
        let is_instruction = |&node: &NodeId| {
            self.is_matched(node) && self.rule[node].kind.is_code() && !self.is_number(node)
        };
        self.rule.node_ids().filter(is_instruction).collect()
    }

    /// The matched instructions that these nodes are made from.
    pub fn instructions_below(&self, nodes: impl IntoIterator<Item = NodeId>) -> Vec<NodeId> {
        let reached =
            self.rule.reached_through(nodes, |kind| !matches!(kind, NodeKind::Function(..)));
        self.instructions().into_iter().filter(|node| reached[node.index()]).collect()
    }
}
