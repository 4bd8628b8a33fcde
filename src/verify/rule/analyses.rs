//! What the prover may assume of an analysis: any answer that is sound.

use super::Encoder;
use crate::ir::{AddressSpace, Op, Type};
use crate::rule::{ConstFunction, NodeId, NodeKind, Test};
use crate::semantics::precondition::{Argument, Bindings, Truth, fact, is_sound_measure};
use crate::semantics::{Core, Encoded, Machine, Memory, Scalar, Value};
use crate::term::{Sort, Term, Terms, Width};

/// An answer that says nothing about the values.
const EITHER: Truth = Truth { holds: Term::TRUE, fails: Term::TRUE };

impl Encoder<'_> {
    /// A read of the node's value that nothing else shares.
    fn probe(&mut self, node: NodeId) -> Encoded<Value> {
        let value = self.value(node)?;
        self.machine.renew(&value, &value.reads)
    }

    /// That `holds` is true in each lane, at every read.
    fn everywhere(
        &mut self,
        operands: &[Value],
        mut holds: impl FnMut(&mut Core, &mut Memory, &[Scalar]) -> Term,
    ) -> Encoded<Term> {
        let shape = operands
            .iter()
            .max_by_key(|operand| operand.scalars.len())
            .map_or(&Type::Void, |widest| &widest.ty);
        let reads: Vec<Term> = operands.iter().flat_map(|operand| operand.reads.clone()).collect();
        let Machine { core, memory, .. } = &mut self.machine;
        let lanes = core.lanewise(shape, operands, |core, lane| {
            let holds = holds(core, memory, lane);
            Ok(core.at_every_read(holds, &reads))
        })?;
        Ok(self.machine.terms.all(lanes))
    }

    /// That `fact` is true of the bits in each lane where no operand is poison.
    fn unless_poison(
        &mut self,
        operands: &[Value],
        mut fact: impl FnMut(&mut Terms, &[Term]) -> Term,
    ) -> Encoded<Term> {
        self.everywhere(operands, |core, _, lane| {
            let bits: Vec<Term> = lane.iter().map(|scalar| scalar.bits).collect();
            let fact = fact(&mut core.terms, &bits);
            core.terms.any(lane.iter().map(|scalar| scalar.poison).chain([fact]))
        })
    }

    fn is_never_undef(&mut self, node: NodeId) -> Encoded<Term> {
        let reads = [self.probe(node)?, self.probe(node)?];
        self.unless_poison(&reads, |terms, bits| terms.eq(bits[0], bits[1]))
    }

    fn is_never_poison(&mut self, node: NodeId) -> Encoded<Term> {
        let read = self.probe(node)?;
        self.everywhere(&[read], |core, _, lane| core.terms.not(lane[0].poison))
    }

    fn is_never_null(&mut self, space: AddressSpace, node: NodeId) -> Encoded<Term> {
        let read = self.probe(node)?;
        self.everywhere(&[read], |core, memory, lane| {
            let pointer = core.unpack(space, lane[0].bits);
            let is_null = memory.is_null(core, pointer);
            core.terms.implies(is_null, lane[0].poison)
        })
    }

    fn bit_fact(&mut self, test: Test, arguments: &[Argument]) -> Encoded<Term> {
        let ty = self.ty(arguments[0].node).scalar().clone();
        if let Type::Ptr(space) = ty {
            return match test {
                Test::IsKnownNonZero => self.is_never_null(space, arguments[0].node),
                _ => Err(self.machine.unsupported(format!("`{test}` of a pointer"))),
            };
        }
        let mut operands = Vec::new();
        for argument in arguments {
            operands.push(match argument.constant {
                Some(bits) => Value::new(ty.clone(), vec![Scalar::defined(bits)]),
                None => self.probe(argument.node)?,
            });
        }
        self.unless_poison(&operands, |terms, bits| {
            fact(terms, test, &ty, bits).unwrap_or(Term::TRUE)
        })
    }

    /// A new variable for the answer of an analysis, with what makes it sound.
    fn sound_answer(&mut self, function: ConstFunction, argument: NodeId) -> Encoded<(Term, Term)> {
        let ty = self.ty(argument);
        if function == ConstFunction::MaxLanes {
            let lanes =
                ty.lanes().ok_or_else(|| self.machine.unsupported("`maxLanes` of a scalar"))?;
            let count = self.machine.lane_count(lanes);
            let sort = self.machine.terms.sort(count);
            let bound = self.machine.terms.var("maxLanes", sort);
            return Ok((bound, self.machine.terms.ule(count, bound)));
        }
        let width = self.machine.scalar_width(ty.scalar())?;
        let answer = self.machine.terms.var(function.to_string(), Sort::Bits(width));
        let read = self.probe(argument)?;
        let mut sound = self.unless_poison(&[read], |terms, bits| {
            is_sound_measure(terms, function, bits[0], answer)
        })?;
        if function == ConstFunction::ComputeNumSignBits {
            let terms = &mut self.machine.terms;
            let most = terms.width_of(width, width);
            let bounds = [terms.ne_int(answer, 0), terms.ule(answer, most), sound];
            sound = terms.all(bounds);
        }
        Ok((answer, sound))
    }
}

impl Bindings for Encoder<'_> {
    fn terms(&mut self) -> &mut Terms {
        &mut self.machine.terms
    }

    fn index_width(&self, space: AddressSpace) -> u32 {
        self.machine.layout.index_width(space)
    }

    fn symbol(&mut self, node: NodeId) -> Encoded<Term> {
        Ok(self.value(node)?.scalars[0].bits)
    }

    fn size_of(&mut self, ty: &Type, width: Width) -> Encoded<Term> {
        self.machine.size_of(ty, width)
    }

    fn analyse(&mut self, test: Test, arguments: &[Argument]) -> Encoded<Truth> {
        let node = arguments[0].node;
        if let Some(flag) = test.flag() {
            return Ok(match &self.rule[node].kind {
                NodeKind::Instruction(_) => {
                    Truth::known(self.setting.has_flag(self.rule, node, flag))
                }
                _ => EITHER,
            });
        }
        let holds = match test {
            _ if test.is_about_profit() => Term::TRUE,
            Test::IsGuaranteedNotToBeUndef => self.is_never_undef(node)?,
            Test::IsGuaranteedNotToBePoison => self.is_never_poison(node)?,
            Test::IsGuaranteedNotToBeUndefOrPoison => {
                let both = [self.is_never_undef(node)?, self.is_never_poison(node)?];
                self.machine.terms.all(both)
            }
            Test::ImpliesPoison => {
                let reads = [self.probe(node)?, self.probe(arguments[1].node)?];
                self.everywhere(&reads, |core, _, lane| {
                    core.terms.implies(lane[0].poison, lane[1].poison)
                })?
            }
            _ => self.bit_fact(test, arguments)?,
        };
        Ok(Truth { holds, ..EITHER })
    }

    fn is_operation(&mut self, _: NodeId, _: &[Op]) -> Truth {
        EITHER
    }

    fn measure(&mut self, function: ConstFunction, argument: NodeId) -> Encoded<Option<Term>> {
        if let Some(&answer) = self.measures.get(&(function, argument)) {
            return Ok(Some(answer));
        }
        let (answer, sound) = self.sound_answer(function, argument)?;
        self.machine.assumptions.push(sound);
        self.measures.insert((function, argument), answer);
        Ok(Some(answer))
    }
}
