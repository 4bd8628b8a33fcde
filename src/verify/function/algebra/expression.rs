//! The arithmetic that computes one value, as a graph whose nodes have numbers.

use indexmap::IndexMap;

use super::side::{Number, Numbers, Side};
use crate::ir::{Constant, Function, Instruction, Operand, Type, ValueRef};
use crate::semantics::float_value;

const MAX_NODES: usize = 96;

pub struct Node<'a> {
    pub operand: Operand,
    /// Absent if the algebra cannot look into the value.
    pub instruction: Option<&'a Instruction>,
    pub arguments: Vec<Number>,
}

pub struct Expression<'a> {
    pub function: &'a Function,
    /// Arguments precede their users, so the last is the root.
    pub nodes: IndexMap<Number, Node<'a>>,
}

impl<'a> Expression<'a> {
    pub fn of(side: &Side<'a>, root: &Operand, numbers: &mut Numbers) -> Option<Expression<'a>> {
        let mut expression = Expression { function: side.function, nodes: IndexMap::new() };
        expression.add(side, root, numbers, 0)?;
        Some(expression)
    }

    fn add(
        &mut self,
        side: &Side<'a>,
        operand: &Operand,
        numbers: &mut Numbers,
        depth: usize,
    ) -> Option<Number> {
        let number = side.number(operand, numbers)?;
        if !self.nodes.contains_key(&number) {
            if self.nodes.len() + depth > MAX_NODES {
                return None;
            }
            let instruction = side.arithmetic(operand);
            let arguments = instruction.iter().flat_map(|it| &it.operands);
            let arguments = arguments
                .map(|it| self.add(side, it, numbers, depth + 1))
                .collect::<Option<_>>()?;
            self.nodes.insert(number, Node { operand: operand.clone(), instruction, arguments });
        }
        Some(number)
    }

    pub fn root_number(&self) -> Number {
        self.nodes.last().map_or(0, |(&number, _)| number)
    }
}

impl Node<'_> {
    pub fn constant(&self) -> Option<&Constant> {
        match &self.operand.value {
            ValueRef::Constant(constant) => Some(constant),
            _ => None,
        }
    }

    /// A finite constant, in one lane. An integer counts as signed.
    pub fn literal(&self, lane: usize) -> Option<f64> {
        let scalar = match self.constant()? {
            Constant::Splat(element) => element,
            Constant::Aggregate(lanes) => lanes.get(lane)?,
            scalar => scalar,
        };
        let number = match (scalar, self.operand.ty.scalar()) {
            (Constant::Zero, _) => 0.0,
            (Constant::Bits(bits), &Type::Float(kind)) => float_value(kind, bits),
            (Constant::Bits(bits), _) => i32::try_from(bits.to_i128()?).ok()?.into(),
            _ => return None,
        };
        number.is_finite().then_some(number)
    }
}
