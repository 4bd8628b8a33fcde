//! The programs that the oracle understands. A body has at most one `If`, or else labelled blocks.

use super::attribute::{Attribute, Attributes};
use super::graph::Graph;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Int(u8),
    Pointer,
}

pub const I1: Type = Type::Int(1);
pub const I8: Type = Type::Int(8);
pub const I64: Type = Type::Int(64);

impl Type {
    pub fn size(self) -> u8 {
        match self {
            Type::Int(bits) => bits.div_ceil(8),
            Type::Pointer => 8,
        }
    }

    /// The value with all bits set.
    pub fn mask(self) -> u64 {
        match self {
            Type::Int(bits) => u64::MAX >> (64 - bits),
            Type::Pointer => u64::MAX,
        }
    }

    pub fn signed(self, bits: u64) -> i64 {
        let unused = self.mask().leading_zeros();
        (bits << unused) as i64 >> unused
    }
}

/// The number of a parameter or of a step's result. The parameters come first.
pub type Name = usize;
/// The number of a basic block. The entry has 0.
pub type Label = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Local(Type, Name),
    Int(Type, u64),
    Poison(Type),
    Null,
    Global(usize),
}

impl Operand {
    pub fn ty(self) -> Type {
        match self {
            Operand::Local(ty, _) | Operand::Int(ty, _) | Operand::Poison(ty) => ty,
            Operand::Null | Operand::Global(_) => Type::Pointer,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Add,
    Sub,
    And,
    Xor,
    Udiv,
    Urem,
    Mul,
    Or,
    Shl,
    Lshr,
    Umin,
    Umax,
    Smin,
    Smax,
}

impl Arithmetic {
    pub fn may_wrap(self) -> bool {
        matches!(self, Arithmetic::Add | Arithmetic::Sub | Arithmetic::Mul | Arithmetic::Shl)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Predicate {
    Eq,
    Ne,
    Ult,
    Ule,
    Slt,
    Sle,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Arithmetic {
        kind: Arithmetic,
        nuw: bool,
        nsw: bool,
        left: Operand,
        right: Operand,
    },
    Compare(Predicate, Operand, Operand),
    Select(Operand, Operand, Operand),
    Freeze(Operand),
    /// `zext`, `trunc` or `ptrtoint`, to the type of the step.
    Cast(Operand),
    SignExtend(Operand),
    /// `getelementptr i8`.
    Offset {
        inbounds: bool,
        base: Operand,
        bytes: Operand,
    },
    Alloca {
        size: u8,
        align: u8,
    },
    LifetimeStart(Operand),
    LifetimeEnd(Operand),
    Malloc(u8),
    Free(Operand),
    ErrnoLocation,
    /// The attributes stand for `!noundef`, `!nonnull` and `!range`.
    Load {
        from: Operand,
        align: u8,
        metadata: Vec<Attribute>,
    },
    Store {
        value: Operand,
        to: Operand,
        align: u8,
    },
    Memcpy {
        to: Operand,
        from: Operand,
        size: u8,
    },
    Memset {
        to: Operand,
        value: Operand,
        size: u8,
    },
    Assume(Operand),
    SideEffect,
    Call {
        callee: usize,
        arguments: Vec<Operand>,
        attributes: Attributes,
        tail: bool,
    },
    /// The steps up to `Else` run if the operand is true, and those from there to `Join` if not.
    If(Operand),
    Else,
    Join,
    Phi(Operand, Operand),
    Label(Label),
    /// `br`, or with nowhere to go, `unreachable`. The last block has the `ret` in its place.
    Branch {
        condition: Option<Operand>,
        to: Vec<Label>,
        /// It is the latch of a loop with `llvm.loop.mustprogress`.
        must_progress: bool,
    },
    /// The `phi` of a labelled block.
    Merge(Vec<(Operand, Label)>),
}

impl Op {
    pub fn operands_mut(&mut self) -> Vec<&mut Operand> {
        match self {
            Op::Arithmetic { left: a, right: b, .. }
            | Op::Compare(_, a, b)
            | Op::Offset { base: a, bytes: b, .. }
            | Op::Store { value: a, to: b, .. }
            | Op::Memcpy { to: a, from: b, .. }
            | Op::Memset { to: a, value: b, .. }
            | Op::Phi(a, b) => vec![a, b],
            Op::Select(a, b, c) => vec![a, b, c],
            Op::Freeze(a)
            | Op::Cast(a)
            | Op::SignExtend(a)
            | Op::LifetimeStart(a)
            | Op::LifetimeEnd(a)
            | Op::Free(a)
            | Op::Load { from: a, .. }
            | Op::Assume(a)
            | Op::If(a) => vec![a],
            Op::Call { arguments, .. } => arguments.iter_mut().collect(),
            Op::Alloca { .. } | Op::Malloc(_) | Op::ErrnoLocation | Op::SideEffect => vec![],
            Op::Else | Op::Join | Op::Label(_) => vec![],
            Op::Branch { condition, .. } => condition.iter_mut().collect(),
            Op::Merge(incoming) => incoming.iter_mut().map(|(value, _)| value).collect(),
        }
    }

    pub fn operands(&self) -> Vec<Operand> {
        self.clone().operands_mut().into_iter().map(|operand| *operand).collect()
    }

    pub fn is_control(&self) -> bool {
        matches!(self, Op::If(_) | Op::Else | Op::Join | Op::Label(_) | Op::Branch { .. })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    pub name: Name,
    pub ty: Option<Type>,
    pub op: Op,
}

impl Step {
    pub fn result(&self) -> Option<Operand> {
        self.ty.map(|ty| Operand::Local(ty, self.name))
    }
}

/// Whether one of the steps is an `alloca` with this result.
pub fn is_slot(steps: &[Step], operand: Operand) -> bool {
    steps.iter().any(|step| step.result() == Some(operand) && matches!(step.op, Op::Alloca { .. }))
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Body {
    pub steps: Vec<Step>,
    pub returned: Option<Operand>,
}

impl Body {
    pub fn has_labels(&self) -> bool {
        self.steps.first().is_some_and(|step| step.op == Op::Label(0))
    }

    /// The operands of the steps from this one on, and of the `ret`.
    pub fn operands_from(&mut self, step: usize) -> impl Iterator<Item = &mut Operand> {
        let steps = self.steps[step..].iter_mut().flat_map(|step| step.op.operands_mut());
        steps.chain(&mut self.returned)
    }

    pub fn mentions(&self, operand: Operand) -> bool {
        self.returned == Some(operand)
            || self.steps.iter().any(|step| step.op.operands().contains(&operand))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub parameters: Vec<Type>,
    pub result: Option<Type>,
    pub attributes: Attributes,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Definition {
    Elsewhere,
    Here(Body),
    /// Of the callee with this number.
    Alias(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Callee {
    pub signature: Signature,
    pub definition: Definition,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GlobalKind {
    Declared,
    Weak,
    Variable,
    Constant,
    /// A variable that is only ever loaded, so that it keeps its initializer.
    Internal,
}

impl GlobalKind {
    pub fn may_be_defined_elsewhere(self) -> bool {
        matches!(self, GlobalKind::Declared | GlobalKind::Weak)
    }

    pub fn keeps_initializer(self) -> bool {
        matches!(self, GlobalKind::Constant | GlobalKind::Internal)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Global {
    pub kind: GlobalKind,
    /// It is an integer of this many bytes.
    pub size: u8,
    pub align: u8,
    pub initializer: u64,
}

/// The function under test, with all that it can name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Module {
    pub globals: Vec<Global>,
    pub callees: Vec<Callee>,
    pub signature: Signature,
    pub body: Body,
}

#[derive(Clone, Debug)]
pub struct Pair {
    pub source: Module,
    pub target: Module,
    /// How one was made from the other.
    pub changes: Vec<String>,
}

impl Pair {
    pub fn needs_two_modules(&self) -> bool {
        self.source.globals != self.target.globals || self.source.callees != self.target.callees
    }
}

impl Module {
    pub fn unused_name(&self) -> Name {
        let after_steps = self.body.steps.iter().map(|step| step.name + 1).max();
        after_steps.unwrap_or(0).max(self.signature.parameters.len())
    }

    /// The parameters and results that dominate the step at this position.
    pub fn values_before(&self, position: usize) -> Vec<Operand> {
        let parameters = self.signature.parameters.iter().enumerate();
        let mut values: Vec<Operand> = parameters.map(|(i, ty)| Operand::Local(*ty, i)).collect();
        if self.body.has_labels() {
            values.extend(Graph::new(&self.body).results_before(position));
            return values;
        }
        let mut before_branch = 0;
        for step in &self.body.steps[..position] {
            match step.op {
                Op::If(_) => before_branch = values.len(),
                Op::Else | Op::Join => values.truncate(before_branch),
                _ => values.extend(step.result()),
            }
        }
        values
    }

    /// Whether LLVM and the oracle accept it, given that each operand has the right type.
    pub fn is_valid(&self) -> bool {
        let steps = &self.body.steps;
        let graph = self.body.has_labels().then(|| Graph::new(&self.body));
        let visible = |operand: Operand, position: usize| match operand {
            Operand::Local(..) => self.values_before(position).contains(&operand),
            Operand::Global(index) => self.globals[index].kind != GlobalKind::Internal,
            _ => true,
        };
        let position_of = |op: Op| steps.iter().position(|step| step.op == op);
        let valid_step = |(position, step): (usize, &Step)| match &step.op {
            Op::Load { from: Operand::Global(_), .. } => true,
            Op::Phi(then, otherwise) => {
                position_of(Op::Join).is_some_and(|join| join + 1 == position)
                    && position_of(Op::Else).is_some_and(|end| visible(*then, end))
                    && visible(*otherwise, position - 1)
            }
            Op::Merge(incoming) => incoming.iter().all(|(value, from)| {
                graph.as_ref().is_some_and(|graph| visible(*value, graph.end(*from)))
            }),
            // A frozen offset is defined only in a block larger than any in the oracle's worlds.
            Op::Offset { bytes: Operand::Local(_, name), .. }
                if *name >= self.signature.parameters.len() && graph.is_none() =>
            {
                false
            }
            Op::LifetimeStart(slot) | Op::LifetimeEnd(slot) if !is_slot(steps, *slot) => false,
            Op::Call { callee, attributes, .. }
                if !attributes.are_compatible()
                    || !attributes.may_accompany(&self.callees[*callee].signature.attributes) =>
            {
                false
            }
            op => op.operands().into_iter().all(|operand| visible(operand, position)),
        };
        graph.as_ref().map_or(position_of(Op::Label(0)).is_none(), Graph::is_well_formed)
            && steps.iter().enumerate().all(valid_step)
            && self.body.returned.is_none_or(|operand| visible(operand, steps.len()))
            && self.signature.attributes.are_compatible()
            && self.callees.iter().all(|callee| callee.signature.attributes.are_compatible())
    }
}
