//! The keys under which the index lists a rule: its source in preorder, as far as that is cheap to
//! tell apart. The build script shares this file, to list the built-in rules ahead of time.

use num_traits::ToPrimitive;

use super::pattern::{Pattern, Place};
use crate::ir::{Callee, CastOp, Op, Type, TypeVar};
use crate::rule::{NodeKind, Rule, TypeClass};

/// How many instructions of a source are told apart. Each may double the paths of a look-up.
const MAX_INSTRUCTIONS: usize = 7;

/// What one value must be. The highest byte is the kind, and keys of one kind sort together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(pub u32);

impl Key {
    pub const ANYTHING: Key = Key(0);
    // What its type must be. All but the last speak of a scalar, or of the lanes of a vector.
    pub const INTEGER: Key = Key(1);
    pub const BOOLEAN: Key = Key(2);
    pub const FLOAT: Key = Key(3);
    pub const POINTER: Key = Key(4);
    pub const VECTOR: Key = Key(5);
    /// `undef` or `poison`.
    pub const UNDEFINED: Key = Key(6);
    pub const NUMBER: Key = Key(1 << 24);
    pub const FIRST_LITERAL: Key = Key(2 << 24);
    pub const FIRST_REPEAT: Key = Key(3 << 24);
    pub const FIRST_OPERATION: Key = Key(4 << 24);

    fn of_type(rule: &Rule, ty: &Type) -> Key {
        let class = |var: &TypeVar| rule.types.variables[var.0 as usize].class;
        match ty {
            Type::Vector(..) => Key::VECTOR,
            Type::Int(1) => Key::BOOLEAN,
            Type::Int(_) => Key::INTEGER,
            Type::Float(_) => Key::FLOAT,
            Type::Ptr(_) => Key::POINTER,
            Type::Var(var) if class(var) == TypeClass::Integer => Key::INTEGER,
            Type::Var(var) if class(var) == TypeClass::Float => Key::FLOAT,
            Type::Var(var) if class(var) == TypeClass::Pointer => Key::POINTER,
            _ => Key::ANYTHING,
        }
    }

    /// By its low bits, which are the same at every type that is wide enough.
    fn literal(value: i128) -> Key {
        Key(Key::FIRST_LITERAL.0 | u32::from(value as u8))
    }

    /// The value that was read at this position again.
    fn repeat(position: usize) -> Key {
        Key(Key::FIRST_REPEAT.0 | position as u32)
    }

    /// The low bits of a literal, or the position of a repeat.
    pub fn detail(self) -> u32 {
        self.0 & 0xff_ffff
    }

    /// The same on every machine. Operations may share a key, if they have as many operands.
    pub fn operation(op: &Op, operands: usize) -> Key {
        let (name, variant) = match op {
            Op::ICmp(predicate) => ("icmp", *predicate as u32),
            Op::FCmp(predicate) => ("fcmp", *predicate as u32),
            Op::Call(Callee::Named(name)) => (&**name, 0),
            other => (other.row().name, 0),
        };
        let hash = name
            .bytes()
            .fold(variant, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
        Key(Key::FIRST_OPERATION.0
            | (operands.min(255) as u32) << 16
            | (hash ^ hash >> 16) & 0xffff)
    }
}

pub fn keys(rule: &Rule, pattern: &Pattern) -> Vec<Key> {
    // For each step, whether its operands have keys.
    let mut entered = vec![false; pattern.steps.len()];
    let (mut keys, mut nodes, mut instructions) = (Vec::new(), Vec::new(), 0);
    for (position, step) in pattern.steps.iter().enumerate() {
        match step.place {
            Place::Root => {}
            Place::Operand { step, .. } if entered[step] => {}
            _ => continue,
        }
        let earlier = nodes.iter().position(|&node| node == step.node);
        keys.push(match (&rule[step.node].kind, earlier) {
            (NodeKind::Input | NodeKind::Instruction(_), Some(earlier)) => Key::repeat(earlier),
            _ if rule.entries(step.node).is_some() => Key::operation(&Op::Phi, 0),
            (NodeKind::Instruction(template), _)
                if pattern.step_of(step.node) == Some(position)
                    && instructions < MAX_INSTRUCTIONS
                    && template.operands.len() < 255
                    && !matches!(
                        template.op,
                        Op::Cast(CastOp::ZExtOrTrunc | CastOp::SExtOrTrunc)
                    ) =>
            {
                (entered[position], instructions) = (true, instructions + 1);
                Key::operation(&template.op, template.operands.len())
            }
            (NodeKind::Integer { value, .. }, _) => {
                value.to_i128().map_or(Key::NUMBER, Key::literal)
            }
            (NodeKind::Symbol | NodeKind::Float(_) | NodeKind::Function(..), _) => Key::NUMBER,
            (NodeKind::Undef | NodeKind::Poison, _) => Key::UNDEFINED,
            _ => Key::of_type(rule, &rule[step.node].ty),
        });
        nodes.push(step.node);
    }
    keys
}
