//! The values and widths of a rule that a guess can mention, and the typings to run it at.

use fastrand::Rng;
use indexmap::IndexSet;

use super::words::signed;
use crate::ir::{CastOp, Comparison, Flags, IntOp, Op, PredicateTest, Type, TypeVar};
use crate::rule::{ConstFunction, NodeId, NodeKind, Rule, Template, TypeClass, Typing};

const MAX_CONSTANT_COLUMNS: usize = 8;
const MAX_VALUE_COLUMNS: usize = 8;
/// The number of tests grows with the cube of this.
const MAX_FREE_WIDTHS: usize = 4;
/// Narrow enough for rare relations among constants to turn up, and unlike each other.
const WIDTHS: [u32; 3] = [4, 5, 8];
/// How many typings are drawn, in all, where a rule has several free widths.
const MIXED_TYPINGS: usize = 10;

/// One use of a rule that is known to be right, and that a guess must allow.
pub struct Anchor {
    pub typing: Typing,
    /// The symbolic constants, and the unknowns of the target, by name.
    pub values: Vec<(String, u64)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A number of bits, such as the amount of a shift.
    Count,
    /// One that may be a count, and may be a pattern.
    Small,
    Pattern,
}

/// An integer value of the rule that a precondition can mention.
pub struct Column {
    pub node: NodeId,
    pub text: String,
    pub is_constant: bool,
    pub kind: Kind,
    /// The number of its operators.
    pub size: u32,
    /// Its position in [`Columns::types`].
    pub ty: usize,
}

impl Column {
    pub fn is_symbol(&self) -> bool {
        self.is_constant && self.size == 0
    }
}

#[derive(Default)]
pub struct Columns {
    pub columns: Vec<Column>,
    pub types: Vec<Type>,
    /// The types whose width is free, each with the name of a value that has it.
    pub free_widths: Vec<(usize, String)>,
    pub typings: Vec<Typing>,
    /// Whether some instruction reads a number as signed.
    pub has_signs: bool,
    /// Whether some instruction multiplies or divides, or shifts as if it did.
    pub scales: bool,
    /// The pairs of types of which the first is narrower in all the typings.
    narrower: Vec<(Type, Type)>,
}

/// One example: a width for each type and a value for each column.
#[derive(Clone)]
pub struct Point {
    pub widths: Vec<u32>,
    pub values: Vec<u64>,
}

impl Anchor {
    pub(super) fn value(&self, rule: &Rule, node: NodeId) -> Option<u64> {
        let name = rule[node].name.as_ref()?;
        self.values.iter().find(|(known, _)| known == name).map(|&(_, value)| value)
    }

    fn is_small(&self, rule: &Rule, node: NodeId) -> Option<bool> {
        let width = |id: NodeId| match self.typing.resolve(rule[id].ty.scalar()) {
            Type::Int(width) => Some(width),
            _ => None,
        };
        let value = signed(self.value(rule, node)?, width(node)?.min(64));
        let widest = rule.source.values().chain(source_values(rule)).filter_map(width).max()?;
        Some(value.unsigned_abs() <= u64::from(widest))
    }
}

impl Columns {
    /// `name` gives the text of a node.
    pub fn of(rule: &Rule, name: &dyn Fn(NodeId) -> String, anchor: Option<&Anchor>) -> Columns {
        let integers = || rule.node_ids().filter(|&id| is_integer(rule, id));
        let symbols = integers().filter(|&id| matches!(rule[id].kind, NodeKind::Symbol));
        // The expressions that the author wrote are the likeliest parts of what is missing.
        let (mut mentions_symbol, mut sizes): (Vec<bool>, Vec<u32>) = Default::default();
        for node in &rule.nodes {
            let operands = || node.kind.operands().iter().map(|id| id.index());
            let inherits = operands().any(|id| mentions_symbol[id]);
            mentions_symbol.push(inherits || matches!(node.kind, NodeKind::Symbol));
            let size = operands().fold(1, |size: u32, id| size.saturating_add(sizes[id]));
            sizes.push(if matches!(node.kind, NodeKind::Function(..)) { size } else { 0 });
        }
        let expressions = integers().rev().filter(|&id| {
            matches!(rule[id].kind, NodeKind::Function(..)) && mentions_symbol[id.index()]
        });
        // An analysis that knows a condition's value would leave nothing to rewrite.
        let is_number = |&id: &NodeId| is_integer(rule, id) && *rule[id].ty.scalar() != Type::BOOL;
        let values = source_values(rule).into_iter().filter(is_number);

        let has_signs = rule.nodes.iter().any(|node| reads_sign(&node.kind));
        let scales = rule.nodes.iter().any(|node| is_scaling(&node.kind));
        let mut all =
            Columns { typings: typings(rule, anchor), has_signs, scales, ..Columns::default() };
        let constants = symbols.chain(expressions).take(MAX_CONSTANT_COLUMNS);
        for node in constants.chain(values.take(MAX_VALUE_COLUMNS)) {
            let (text, ty) = (name(node), all.position(rule[node].ty.scalar()));
            let kind = kind_of(rule, node, anchor);
            let (is_constant, size) = (rule.is_constant(node), sizes[node.index()].min(8));
            if all.columns.iter().all(|column| column.text != text) {
                all.columns.push(Column { node, text, is_constant, kind, size, ty });
            }
        }
        for witness in width_witnesses(rule).into_iter().take(MAX_FREE_WIDTHS) {
            let ty = all.position(rule[witness].ty.scalar());
            all.free_widths.push((ty, name(witness)));
        }
        all
    }

    pub fn position(&mut self, ty: &Type) -> usize {
        self.types.iter().position(|known| known == ty).unwrap_or_else(|| {
            for other in &self.types {
                for [a, b] in [[ty, other], [other, ty]] {
                    let is_narrower = |typing: &Typing| typing.resolve(a) < typing.resolve(b);
                    if self.typings.iter().all(is_narrower) {
                        self.narrower.push((a.clone(), b.clone()));
                    }
                }
            }
            self.types.push(ty.clone());
            self.types.len() - 1
        })
    }

    /// The width of each type, unless one does not fit a word.
    pub fn widths(&self, typing: &Typing) -> Option<Vec<u32>> {
        let width = |ty| match typing.resolve(ty) {
            Type::Int(width @ ..=64) => Some(width),
            _ => None,
        };
        self.types.iter().map(width).collect()
    }

    pub fn is_narrower(&self, narrow: usize, wide: usize) -> bool {
        self.narrower.iter().any(|(a, b)| (a, b) == (&self.types[narrow], &self.types[wide]))
    }
}

fn reads_sign(kind: &NodeKind) -> bool {
    let NodeKind::Instruction(Template { op, flags, .. }) = kind else { return false };
    match *op {
        Op::ICmp(predicate) => Comparison::Int(predicate).passes(PredicateTest::IsSigned),
        Op::Int(IntOp::SDiv | IntOp::SRem | IntOp::AShr) | Op::Cast(CastOp::SExt) => true,
        // It only steers the choice of words, so a wrong yes costs little.
        Op::Intrinsic(_) => true,
        _ => flags.contains(Flags::NSW),
    }
}

fn kind_of(rule: &Rule, node: NodeId, anchor: Option<&Anchor>) -> Kind {
    use ConstFunction::*;
    match &rule[node].kind {
        NodeKind::Function(Log2 | CountLeadingZeros | CountTrailingZeros | PopCount | Width, _) => {
            Kind::Count
        }
        NodeKind::Function(
            Binary(IntOp::Add | IntOp::Sub) | ZExt | SExt | Trunc | ZExtOrTrunc,
            operands,
        ) => {
            let kinds = Vec::from_iter(operands.iter().map(|&it| kind_of(rule, it, anchor)));
            [Kind::Pattern, Kind::Count]
                .into_iter()
                .find(|it| kinds.contains(it))
                .unwrap_or(Kind::Small)
        }
        NodeKind::Function(..) => Kind::Pattern,
        _ if anchor.and_then(|anchor| anchor.is_small(rule, node)) == Some(false) => Kind::Pattern,
        _ => Kind::Small,
    }
}

fn typings(rule: &Rule, anchor: Option<&Anchor>) -> Vec<Typing> {
    let variables = (0..).map(TypeVar).zip(&rule.types.variables);
    let is_integer = |class| matches!(class, TypeClass::Integer | TypeClass::Any);
    let free: Vec<TypeVar> =
        variables.filter(|(_, it)| is_integer(it.class)).map(|(var, _)| var).collect();
    let at = |width: &mut dyn FnMut(TypeVar) -> Option<u32>| {
        let mut given = Typing::default();
        given.types.extend(free.iter().filter_map(|&var| Some((var, Type::Int(width(var)?)))));
        rule.types.choose(&given, &[8])
    };
    let mut found = IndexSet::new();
    if let Some(anchor) = anchor.filter(|_| free.len() > 1) {
        // The anchor's own proportions may be the only ones at which the rule holds.
        let own = |var| match anchor.typing.types.get(&var) {
            Some(&Type::Int(width)) => Some(width),
            _ => None,
        };
        let least = free.iter().filter_map(|&var| own(var)).min().unwrap_or(1);
        for unit in [3, 4, 2] {
            let scaled = |var| Some((own(var)? * unit / least).min(64));
            found.extend(at(&mut { scaled }));
        }
    }
    found.extend(WIDTHS.iter().filter_map(|&it| rule.types.choose_near(&Typing::default(), it)));
    let mut random = Rng::with_seed(1);
    for attempt in 0..if free.len() > 1 { 400 } else { 0 } {
        if found.len() < MIXED_TYPINGS {
            found.extend(at(&mut |_| Some(random.u32(3..=7 + attempt / 40))));
        }
    }
    Vec::from_iter(found)
}

pub fn type_class(rule: &Rule, node: NodeId) -> Option<TypeClass> {
    match rule[node].ty.scalar() {
        Type::Int(_) => Some(TypeClass::Integer),
        Type::Float(_) => Some(TypeClass::Float),
        Type::Var(var) => rule.types.variables.get(var.0 as usize).map(|variable| variable.class),
        _ => None,
    }
}

pub fn is_integer(rule: &Rule, node: NodeId) -> bool {
    use TypeClass::*;
    matches!(type_class(rule, node), Some(Integer | Any | Widest))
}

/// The source's inputs and instructions other than its root; first those that the target reads.
pub fn source_values(rule: &Rule) -> Vec<NodeId> {
    let in_source = rule.reached_from(rule.source.values());
    let is_value = |&id: &NodeId| match rule[id].kind {
        NodeKind::Input => in_source[id.index()],
        NodeKind::Instruction(_) => rule.source.statements.contains(&id) && id != rule.source.root,
        _ => false,
    };
    let mut values: Vec<NodeId> = rule.node_ids().filter(is_value).collect();
    values.retain(|&id| rule[id].name.is_some());
    values.sort_by_key(|&id| !target_reads(rule, id));
    values
}

pub fn target_reads(rule: &Rule, value: NodeId) -> bool {
    let reads = |&statement: &NodeId| rule[statement].kind.operands().contains(&value);
    rule.target.root == value || rule.target.statements.iter().any(reads)
}

/// A named value for each free integer width.
pub fn width_witnesses(rule: &Rule) -> Vec<NodeId> {
    let mut witnesses: Vec<NodeId> = Vec::new();
    let symbols = rule.node_ids().filter(|&id| matches!(rule[id].kind, NodeKind::Symbol));
    let mut values = source_values(rule);
    values.sort_by_key(|&id| !matches!(rule[id].kind, NodeKind::Input));
    for id in values.into_iter().chain(symbols).chain([rule.source.root]) {
        let ty = rule[id].ty.scalar();
        let is_new = witnesses.iter().all(|&other| rule[other].ty.scalar() != ty);
        if is_new && matches!(ty, Type::Var(_)) && is_integer(rule, id) && rule[id].name.is_some() {
            witnesses.push(id);
        }
    }
    witnesses
}

fn is_scaling(kind: &NodeKind) -> bool {
    use IntOp::*;
    match kind {
        NodeKind::Instruction(Template { op: Op::Int(op), .. })
        | NodeKind::Function(ConstFunction::Binary(op), _) => {
            !matches!(op, Add | Sub | And | Or | Xor)
        }
        NodeKind::Instruction(Template { op, .. }) => matches!(op, Op::Intrinsic(_) | Op::Gep(_)),
        _ => false,
    }
}
