//! A rule after parsing and type inference.

use std::ops::Index;

use num_bigint::BigInt;

use super::{Assignment, Carry, ConstFunction, LaneFreedom, Predicate, TypeSystem};
use crate::ir::{CallSite, Flags, Op, Span, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub u32);

impl NodeId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A value of a rule: in the source, the target or the precondition.
#[derive(Clone, Debug)]
pub struct Node {
    pub kind: NodeKind,
    /// `%x` or `C1`.
    pub name: Option<String>,
    /// Its variables are those of the rule's [`TypeSystem`].
    pub ty: Type,
    /// A whole instruction, or the first mention of anything else.
    pub span: Span,
}

/// Anything but an input, an instruction, `undef` and `poison` may stand in a constant expression.
/// A literal or a symbolic constant of vector type is a splat.
#[derive(Clone, Debug)]
pub enum NodeKind {
    Input,
    /// A symbolic constant such as `C1`.
    Symbol,
    /// `true` and `false` too. At a float type a decimal literal is a number, and Alive2's
    /// hexadecimal one is the encoding.
    Integer {
        value: BigInt,
        hexadecimal: bool,
    },
    /// A float literal, `nan` or `inf`, rounded to the type that it takes.
    Float(f64),
    /// `zeroinitializer` or `null`.
    Zero,
    Undef,
    Poison,
    /// The lanes of a vector literal, or the members of an array or struct literal.
    Members(Vec<NodeId>),
    /// Every lane is this scalar: `splat (i64 C)`, `splat (i64 %x)`, or the instructions that spell it.
    Splat(NodeId),
    Function(ConstFunction, Vec<NodeId>),
    /// `sizeof(Ty)`: the bytes between two such elements in memory.
    SizeOf(Type),
    /// `%r = %x` or `%r = C + 1`.
    Copy(NodeId),
    Instruction(Template),
}

#[derive(Clone, Debug)]
pub struct Template {
    pub op: Op,
    pub flags: Flags,
    pub operands: Vec<NodeId>,
    pub call: Option<Box<CallSite>>,
}

/// A condition of `Requires:` on the target machine. It gives the prover nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Requirement {
    /// An architecture, as the triple names it, or a family such as `x86`.
    Architecture(String),
    /// An entry of `"target-features"`, without its `+`.
    Feature(String),
    Not(Box<Requirement>),
    All(Vec<Requirement>),
    Any(Vec<Requirement>),
}

/// One side of a rule.
#[derive(Clone, Debug)]
pub struct Side {
    /// The nodes that its lines define, in order.
    pub statements: Vec<NodeId>,
    /// The result: the operand of `ret`, else the last source value or the target's value of that name.
    pub root: NodeId,
}

impl Side {
    /// Its statements, and then its root.
    pub fn values(&self) -> impl Iterator<Item = NodeId> + '_ {
        self.statements.iter().copied().chain([self.root])
    }
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub name: Option<String>,
    /// `Expect: refuted`.
    pub expects_refutation: bool,
    pub assignment: Assignment,
    pub requires: Option<Requirement>,
    pub lanes: LaneFreedom,
    /// `When: smaller`. It gives the prover nothing.
    pub only_if_smaller: bool,
    pub precondition: Option<Predicate>,
    /// Operands precede their users. The target may use any source node.
    pub nodes: Vec<Node>,
    pub source: Side,
    pub target: Side,
    pub carries: Vec<Carry>,
    /// The symbolic constant on which each `phi` selects.
    pub edge: Option<NodeId>,
    pub types: TypeSystem,
    pub span: Span,
}

impl Index<NodeId> for Rule {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }
}

impl NodeKind {
    pub fn operands(&self) -> &[NodeId] {
        match self {
            NodeKind::Members(operands) | NodeKind::Function(_, operands) => operands,
            NodeKind::Instruction(template) => &template.operands,
            NodeKind::Splat(operand) | NodeKind::Copy(operand) => std::slice::from_ref(operand),
            _ => &[],
        }
    }

    /// The inside of a constant expression is computed, not matched.
    pub fn matched_operands(&self) -> &[NodeId] {
        if matches!(self, NodeKind::Function(..)) { &[] } else { self.operands() }
    }

    /// Whether instructions compute the node.
    pub fn is_code(&self) -> bool {
        matches!(self, NodeKind::Instruction(_) | NodeKind::Splat(_))
    }

    pub fn template(&self) -> Option<&Template> {
        if let NodeKind::Instruction(template) = self { Some(template) } else { None }
    }

    /// Whether the operand at this position must be a literal.
    pub fn is_immediate(&self, position: usize) -> bool {
        matches!(self.template(), Some(Template { op: Op::Intrinsic(intrinsic), operands, .. })
            if intrinsic.immediate(position, operands.len()).is_some())
    }

    pub(super) fn operands_mut(&mut self) -> &mut [NodeId] {
        match self {
            NodeKind::Members(operands) | NodeKind::Function(_, operands) => operands,
            NodeKind::Instruction(template) => &mut template.operands,
            NodeKind::Splat(operand) | NodeKind::Copy(operand) => std::slice::from_mut(operand),
            _ => &mut [],
        }
    }
}

impl Rule {
    pub fn node_ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (0..self.nodes.len() as u32).map(NodeId)
    }

    /// What `%a = %b` stands for.
    pub fn unaliased(&self, mut node: NodeId) -> NodeId {
        while let NodeKind::Copy(inner) = self[node].kind {
            node = inner;
        }
        node
    }

    /// For each node, whether it is one of `roots` or an operand of one, however indirectly.
    pub fn reached_from(&self, roots: impl IntoIterator<Item = NodeId>) -> Vec<bool> {
        self.reached_through(roots, |_| true)
    }

    /// The same, looking only at the operands of the nodes that `enter` accepts.
    pub fn reached_through(
        &self,
        roots: impl IntoIterator<Item = NodeId>,
        enter: impl Fn(&NodeKind) -> bool,
    ) -> Vec<bool> {
        let mut reached = vec![false; self.nodes.len()];
        roots.into_iter().for_each(|root| reached[root.index()] = true);
        for id in self.node_ids().rev() {
            if reached[id.index()] && enter(&self[id].kind) {
                self[id].kind.operands().iter().for_each(|operand| reached[operand.index()] = true);
            }
        }
        reached
    }

    /// How a message names a node.
    pub(super) fn mention(&self, id: NodeId) -> String {
        match (&self[id].name, &self[id].kind) {
            (Some(name), _) => format!("`{name}`"),
            (None, NodeKind::Integer { value, hexadecimal: false }) => format!("`{value}`"),
            (None, NodeKind::Float(value)) => format!("`{value:?}`"),
            (None, _) => "this value".to_string(),
        }
    }

    /// Whether the node is one value that is known when the rule fires, and never undef or poison.
    pub fn is_constant(&self, id: NodeId) -> bool {
        match &self[id].kind {
            NodeKind::Input | NodeKind::Instruction(_) | NodeKind::Undef | NodeKind::Poison => {
                false
            }
            // A function that measures an input, such as `width(%x)`, still gives a constant.
            NodeKind::Function(..) => true,
            other => other.operands().iter().all(|&operand| self.is_constant(operand)),
        }
    }
}
