//! What a rule must satisfy besides the unification of its types.

use rustc_hash::FxHashSet;

use super::infer::Checked;
use super::lanes::mask_of;
use super::{NodeId, NodeKind, Predicate, PredicateKind, Rule, Template, Test};
use crate::ir::{Diagnostic, Immediate, Intrinsic, Lanes, Op, Span, Type};

/// How deeply a constant may nest, counting through the names that it uses.
const MAX_CONSTANT_DEPTH: u32 = 200;
/// How many nodes a constant may have when it is written out without those names.
const MAX_CONSTANT_SIZE: u32 = 100_000;

fn error(span: Span, message: impl Into<String>) -> Checked {
    Err(Diagnostic::new(span, message))
}

impl Rule {
    /// The value of a literal that fits in a `u32`.
    pub(super) fn small_literal(&self, id: NodeId) -> Option<u32> {
        match &self[id].kind {
            NodeKind::Integer { value, .. } => u32::try_from(value).ok(),
            _ => None,
        }
    }

    /// Whether the node is a symbolic constant, or an expression of constants.
    pub(super) fn is_computed_number(&self, id: NodeId) -> bool {
        match &self[id].kind {
            NodeKind::Copy(inner) => self.is_computed_number(*inner),
            kind => matches!(kind, NodeKind::Symbol | NodeKind::Function(..)),
        }
    }
}

pub fn before_typing(rule: &Rule) -> Checked {
    constant_sizes(rule)?;
    mask_variables(rule)?;
    let in_source = rule.reached_from(rule.source.values());
    for id in rule.node_ids() {
        let NodeKind::Function(function, operands) = &rule[id].kind else { continue };
        let span = rule[id].span;
        if function.analyses_value() {
            if in_source[id.index()] {
                return error(span, format!("`{function}` cannot be used in the source"));
            }
            if !operands.iter().all(|&id| in_source[id.index()] || is_one_number(rule, id)) {
                return error(span, format!("`{function}` needs a constant or a source value"));
            }
        } else if !function.measures_type() {
            numbers(rule, operands, span)?;
        }
    }
    rule.precondition.iter().flat_map(Predicate::atoms).try_for_each(|atom| predicate(rule, atom))
}

/// A mask has other lanes in the proof than in the program, so nothing else may see it.
fn mask_variables(rule: &Rule) -> Checked {
    let masks = rule.nodes.iter().filter_map(|node| mask_of(&node.kind));
    let masks: FxHashSet<NodeId> =
        masks.filter(|&id| matches!(rule[id].kind, NodeKind::Input)).collect();
    let operands = rule.nodes.iter().map(|node| {
        let all = node.kind.operands();
        (node.span, &all[..all.len() - usize::from(mask_of(&node.kind).is_some())])
    });
    let atoms = rule.precondition.iter().flat_map(Predicate::atoms);
    let tested = atoms.filter_map(|atom| match &atom.kind {
        PredicateKind::Test(_, arguments) => Some((atom.span, &arguments[..])),
        _ => None,
    });
    let roots = [rule.source.root, rule.target.root];
    for (span, values) in operands.chain(tested).chain([(rule.span, &roots[..])]) {
        if let Some(&mask) = values.iter().find(|id| masks.contains(id)) {
            return error(
                span,
                format!("{} is a mask, and can be nothing else", rule.mention(mask)),
            );
        }
    }
    Ok(())
}

/// Later phases walk constants recursively.
fn constant_sizes(rule: &Rule) -> Checked {
    let mut measures: Vec<(u32, u32)> = Vec::new();
    for node in &rule.nodes {
        let (mut depth, mut size) = (1, 1u32);
        if !matches!(node.kind, NodeKind::Instruction(_)) {
            for operand in node.kind.operands() {
                let (operand_depth, operand_size) = measures[operand.index()];
                (depth, size) = (depth.max(operand_depth + 1), size.saturating_add(operand_size));
            }
        }
        if depth > MAX_CONSTANT_DEPTH {
            return error(node.span, format!("this nests more than {MAX_CONSTANT_DEPTH} deep"));
        }
        if size > MAX_CONSTANT_SIZE {
            return error(node.span, format!("this has more than {MAX_CONSTANT_SIZE} parts"));
        }
        measures.push((depth, size));
    }
    Ok(())
}

/// Whether the node is a constant with one number in all its lanes.
fn is_one_number(rule: &Rule, id: NodeId) -> bool {
    match &rule[id].kind {
        NodeKind::Copy(operand) | NodeKind::Splat(operand) => is_one_number(rule, *operand),
        NodeKind::Members(_) => false,
        _ => rule.is_constant(id),
    }
}

fn numbers(rule: &Rule, operands: &[NodeId], span: Span) -> Checked {
    match operands.iter().find(|&&id| !is_one_number(rule, id)) {
        Some(&id) if rule.is_constant(id) => {
            error(span, "a constant expression cannot use a vector, array or struct literal")
        }
        Some(&id) => error(span, format!("{} must be a constant here", rule.mention(id))),
        None => Ok(()),
    }
}

fn predicate(rule: &Rule, atom: &Predicate) -> Checked {
    use Test::*;
    match &atom.kind {
        PredicateKind::Compare(_, left, right) | PredicateKind::CompareFloats(_, left, right) => {
            numbers(rule, &[*left, *right], atom.span)
        }
        PredicateKind::Test(
            IsSignBit | IsShiftedMask | IsMask | FpSame | FpIdentical | FpInteger,
            arguments,
        ) => numbers(rule, arguments, atom.span),
        PredicateKind::Test(test, arguments) => {
            if matches!(test, MaskedValueIsZero | IsInRange) {
                numbers(rule, &arguments[1..], atom.span)?;
            }
            let is_mask = |mask| mask <= Immediate::ALL_FLOAT_CLASSES;
            let are_classes =
                |id| rule.is_computed_number(id) || rule.small_literal(id).is_some_and(is_mask);
            if *test == IsKnownFpClass && !are_classes(arguments[1]) {
                return error(
                    atom.span,
                    format!("`{test}` needs classes, such as `fcNan | fcInf`"),
                );
            }
            // An instruction may be poison at one read and not at another, which this cannot say.
            if *test == ImpliesPoison
                && !arguments.iter().all(|&id| matches!(rule[id].kind, NodeKind::Input))
            {
                return error(atom.span, format!("`{test}` needs two inputs"));
            }
            if arguments.iter().any(|&id| rule[id].name.is_none() && !is_one_number(rule, id)) {
                return error(atom.span, format!("`{test}` needs a constant or a source value"));
            }
            let Some(flag) = test.flag() else { return Ok(()) };
            match &rule[arguments[0]].kind {
                NodeKind::Instruction(template) if template.op.allowed_flags().contains(flag) => {
                    Ok(())
                }
                _ => {
                    error(atom.span, format!("`{test}` needs an instruction that can be `{flag}`"))
                }
            }
        }
        _ => Ok(()),
    }
}

pub fn after_typing(rule: &Rule) -> Checked {
    if rule.lanes.is_any() && !rule.is_lane_wise() {
        return error(rule.span, "`Lanes:` needs a rule about scalars that works lane by lane");
    }
    for node in &rule.nodes {
        let NodeKind::Instruction(Template { op, operands, .. }) = &node.kind else { continue };
        let fault = match (op, &operands[..]) {
            _ if node.ty == Type::Void && node.name.is_some() => {
                Some("this instruction gives no value, so it cannot have a name".to_string())
            }
            (Op::ShuffleVector, &[vector, _, mask]) => shuffle_mask(rule, vector, mask),
            (Op::Gep(element), [_, _, inner @ ..]) => inner_indices(rule, element, inner),
            (Op::Intrinsic(intrinsic), operands) => {
                subvector_position(rule, *intrinsic, operands, &node.ty)
            }
            _ => None,
        };
        if let Some(message) = fault {
            return error(node.span, message);
        }
    }
    Ok(())
}

fn shuffle_mask(rule: &Rule, vector: NodeId, mask: NodeId) -> Option<String> {
    let unknown = |id: NodeId| matches!(rule[id].kind, NodeKind::Undef | NodeKind::Poison);
    let same_kind = match (rule[vector].ty.lanes()?, rule[mask].ty.lanes()?, &rule[mask].kind) {
        (Lanes::Fixed(count), _, NodeKind::Members(lanes)) => {
            let limit = 2 * u64::from(count);
            let in_range = |id| rule.small_literal(id).is_some_and(|lane| u64::from(lane) < limit);
            let fault = !lanes.iter().all(|&lane| unknown(lane) || in_range(lane));
            return fault.then(|| format!("a lane of this mask must be a literal below {limit}"));
        }
        (lanes, mask_lanes, NodeKind::Input) => {
            let is_scalable = [lanes, mask_lanes].iter().any(|it| matches!(it, Lanes::Scalable(_)));
            return is_scalable.then(|| "the mask of scalable vectors cannot be a variable".into());
        }
        (Lanes::Fixed(_), Lanes::Fixed(_), _) | (Lanes::Scalable(_), Lanes::Scalable(_), _) => true,
        (lanes, mask_lanes, _) => lanes == mask_lanes,
    };
    if !same_kind {
        let is_open = |id: NodeId| matches!(rule[id].ty.lanes(), Some(Lanes::Var(_)));
        return Some(String::from(match is_open(vector) || is_open(mask) {
            true => "where a number of lanes is open, the operands and the mask must share it",
            false => "the operands and the mask must all be fixed or all be scalable",
        }));
    }
    let literal = unknown(mask) || matches!(rule[mask].kind, NodeKind::Zero);
    (!literal).then(|| {
        "a mask must be an input, a vector literal, `zeroinitializer` or `poison`".to_string()
    })
}

/// The indices after the first go into the element.
fn inner_indices(rule: &Rule, mut ty: &Type, indices: &[NodeId]) -> Option<String> {
    for &index in indices {
        let field = rule.small_literal(index).filter(|_| rule[index].ty == Type::Int(32));
        ty = match ty {
            Type::Array(_, element) | Type::Vector(_, element) => element,
            Type::Struct { .. } => match field.and_then(|field| ty.member(field.into())) {
                Some(field) => field,
                None => return Some("a struct's index must be an `i32` literal in range".into()),
            },
            _ => return Some("this has more indices than its type has levels".into()),
        };
    }
    None
}

fn subvector_position(
    rule: &Rule,
    intrinsic: Intrinsic,
    operands: &[NodeId],
    result: &Type,
) -> Option<String> {
    let (&index, count) = (operands.last()?, operands.len());
    let Immediate::Position { part, whole } = intrinsic.immediate(count - 1, count)? else {
        return None;
    };
    let types: Vec<&Type> = operands.iter().map(|&operand| &rule[operand].ty).collect();
    let overloads = intrinsic.signature().overloads_of(&types, result)?;
    subvector(&overloads[part], &overloads[whole], rule.small_literal(index))
}

fn subvector(part: &Type, whole: &Type, index: Option<u32>) -> Option<String> {
    use Lanes::*;
    let index = u64::from(index?);
    let (length, limit) = match (part.lanes()?, whole.lanes()?) {
        (Fixed(part), Fixed(whole)) | (Scalable(part), Scalable(whole)) => (part, whole.into()),
        (Fixed(part), Scalable(_)) => (part, u64::MAX),
        (Scalable(_), Fixed(_)) => return Some("a fixed vector has no scalable part".into()),
        _ => return Some("write the number of lanes of both vectors".into()),
    };
    let length = u64::from(length);
    (index % length != 0 || index + length > limit)
        .then(|| format!("the index must be a multiple of {length} inside the vector"))
}
