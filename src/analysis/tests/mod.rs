//! Checks the analyses against the semantics.

mod demand;
mod float;
mod integer;

use crate::ir::{Bits, Constant, DataLayout, Flags, Op, Span, Type};
use crate::semantics::{InputModel, LaneModel, Machine, Operation};
use crate::term::{Sort, Term, Terms};

/// An operation at some types.
#[derive(Clone, Debug)]
struct Case {
    op: Op,
    flags: Flags,
    operands: Vec<Type>,
    result: Type,
}

#[derive(Clone, Debug, PartialEq)]
enum Behaviour {
    Undefined,
    Poison,
    Value(Bits),
}

impl Case {
    /// The operation once with each combination of those `flags` that it allows.
    fn with_flags(op: Op, flags: Flags, operands: &[&Type], result: &Type) -> Vec<Case> {
        let allowed = op.allowed_flags() & flags;
        let combinations = (0..=allowed.bits()).map(Flags::from_bits_retain);
        let operands: Vec<Type> = operands.iter().copied().cloned().collect();
        let case = |flags| Case {
            op: op.clone(),
            flags,
            operands: operands.clone(),
            result: result.clone(),
        };
        combinations.filter(|&flags| allowed.contains(flags)).map(case).collect()
    }

    /// What the semantics gives, with each choice that it leaves open all zeros or all ones.
    fn run(&self, inputs: &[Bits]) -> Vec<Behaviour> {
        let (layout, lanes) = (DataLayout::default(), LaneModel::Symbolic);
        let mut machine = Machine::new(Terms::default(), layout, InputModel::DEFINED, lanes);
        let constant = |(ty, bits): (&Type, &Bits)| {
            machine.constant(ty, &Constant::Bits(bits.clone())).unwrap()
        };
        let operands: Vec<_> = self.operands.iter().zip(inputs).map(constant).collect();
        let (op, flags, ty) = (&self.op, self.flags, &self.result);
        let operation = Operation { op, flags, ty, call: None, span: Span::default() };
        let result = machine.execute(&operation, &operands).unwrap().scalars[0];
        if !machine.run().undefined.is_empty() {
            return vec![Behaviour::Undefined];
        }
        let choices = machine.variables_in(&[result.bits, result.poison]);
        let terms = &mut machine.terms;
        let behaviour = |picks: usize| {
            let pick = |(position, &(choice, _)): (usize, &(Term, _))| {
                let ones = picks >> position & 1 == 1;
                let is_bool = terms.sort(choice) == Sort::Bool;
                (
                    choice,
                    if is_bool {
                        terms.bool(ones)
                    } else {
                        terms.int_like(choice, -i128::from(ones))
                    },
                )
            };
            let picked = choices.iter().enumerate().map(pick).collect();
            match terms.substitute(&[result.bits, result.poison], &picked)[..] {
                [_, Term::TRUE] => Behaviour::Poison,
                [bits, Term::FALSE] => Behaviour::Value(terms.as_bits(bits).unwrap().clone()),
                _ => panic!("{self:?} does not fold on {inputs:?}"),
            }
        };
        (0..1 << choices.len()).map(behaviour).collect()
    }
}

/// Every way to take one item from each list.
fn product<T: Clone>(lists: &[Vec<T>]) -> Vec<Vec<T>> {
    lists.iter().fold(vec![Vec::new()], |rows, list| {
        let extend = |row: &Vec<T>| {
            list.iter()
                .map(|item| [&row[..], std::slice::from_ref(item)].concat())
                .collect::<Vec<_>>()
        };
        rows.iter().flat_map(extend).collect()
    })
}
