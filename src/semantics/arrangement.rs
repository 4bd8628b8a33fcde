//! The intrinsics that splice, interleave or transpose lanes, and the product of matrices. Their
//! types differ in length, which a rule cannot say, so they are calls and not operations.

use super::{Core, Encoded, Operation, Scalar, Value};
use crate::ir::{Flags, FloatOp, IntOp, Lanes, Op, Type, intrinsic_stems};
use crate::term::{Term, term};

const PRODUCT_FACT: &str =
    "`llvm.matrix.multiply` rounds each product, and adds them from first to last";

#[derive(Clone, Copy)]
pub(super) enum Arrangement {
    SpliceLeft,
    SpliceRight,
    /// Up to LLVM 21: to the left by an amount that is not negative, and else to the right.
    Splice,
    Interleave(u32),
    Deinterleave(u32),
    Transpose,
    Multiply,
}

impl Arrangement {
    pub fn named(name: &str) -> Option<Arrangement> {
        intrinsic_stems(name).find_map(|stem| {
            let stem = stem.strip_prefix("llvm.")?;
            let ways =
                |start| stem.strip_prefix(start)?.parse().ok().filter(|it| (2..=8).contains(it));
            match stem {
                "vector.splice.left" => Some(Arrangement::SpliceLeft),
                "vector.splice.right" => Some(Arrangement::SpliceRight),
                "vector.splice" | "experimental.vector.splice" => Some(Arrangement::Splice),
                "experimental.vector.interleave2" => Some(Arrangement::Interleave(2)),
                "experimental.vector.deinterleave2" => Some(Arrangement::Deinterleave(2)),
                "matrix.transpose" => Some(Arrangement::Transpose),
                "matrix.multiply" => Some(Arrangement::Multiply),
                _ => (ways("vector.interleave").map(Arrangement::Interleave))
                    .or(ways("vector.deinterleave").map(Arrangement::Deinterleave)),
            }
        })
    }
}

/// The vector type with this many times the lanes.
fn repeated(ty: &Type, times: u32) -> Option<Type> {
    let lanes = match ty.lanes()? {
        Lanes::Fixed(count) => Lanes::Fixed(count.checked_mul(times)?),
        Lanes::Scalable(count) => Lanes::Scalable(count.checked_mul(times)?),
        Lanes::Var(_) => return None,
    };
    Some(Type::vector(lanes, ty.scalar().clone()))
}

/// Whether this is the type of a matrix of these elements, rows and columns.
fn is_matrix(ty: &Type, element: &Type, rows: i128, columns: i128) -> bool {
    let count = u32::try_from(rows * columns).ok().filter(|_| rows > 0);
    count.is_some_and(|count| *ty == Type::vector(Lanes::Fixed(count), element.clone()))
}

impl Core {
    /// The result for arguments that have been read, unless the call is malformed.
    pub(super) fn arrange(
        &mut self,
        arrangement: Arrangement,
        call: &Operation,
        arguments: &[Value],
    ) -> Encoded<Option<Value>> {
        use Arrangement::*;
        let (ty, node_count) = (call.ty, self.terms.node_count());
        let count = arguments.iter().take_while(|it| it.ty.lanes().is_some()).count();
        let (vectors, numbers) = arguments.split_at(count);
        let literal = |it: &Value| {
            let is_literal = it.ty == Type::Int(32) && it.scalars[0].poison == Term::FALSE;
            self.terms.as_int(is_literal.then(|| it.scalars[0].bits)?)
        };
        let Some(numbers) = numbers.iter().map(literal).collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        let scalars = match (arrangement, vectors, &numbers[..]) {
            (SpliceLeft | SpliceRight | Splice, [a, b], &[amount]) if [&a.ty, &b.ty] == [ty; 2] => {
                let Some(lanes) = ty.lanes() else { return Ok(None) };
                let (goes_left, places) = match arrangement {
                    Splice => (amount >= 0, amount.abs()),
                    _ => (matches!(arrangement, SpliceLeft), i128::from(amount as u32)),
                };
                self.splice([a, b], lanes, goes_left, places)?
            }
            (Interleave(ways), [first, ..], [])
                if vectors.len() == ways as usize
                    && vectors.iter().all(|it| it.ty == first.ty)
                    && repeated(&first.ty, ways).as_ref() == Some(ty) =>
            {
                self.each_index(ty, |core, index| {
                    let ways = core.terms.int_like(index, ways.into());
                    let (lane, turn) = (core.terms.udiv(index, ways), core.terms.urem(index, ways));
                    let mut element = core.lane_at(first, lane)?;
                    for (own, vector) in (1..).zip(&vectors[1..]) {
                        let (is_its_turn, other) =
                            (core.terms.eq_int(turn, own), core.lane_at(vector, lane)?);
                        element = Scalar::select(&mut core.terms, is_its_turn, other, element);
                    }
                    Ok(element)
                })?
            }
            (Deinterleave(ways), [whole], []) => {
                let part = ty.member(0).filter(|&part| {
                    repeated(part, ways).as_ref() == Some(&whole.ty)
                        && *ty == Type::structure(vec![part.clone(); ways as usize])
                });
                let Some(part) = part else { return Ok(None) };
                let parts = (0..ways).map(|turn| {
                    self.each_index(part, |core, index| {
                        let [ways, turn] =
                            [ways, turn].map(|it| core.terms.int_like(index, it.into()));
                        let lane = term!(core.terms, (add (mul index ways) turn));
                        core.lane_at(whole, lane)
                    })
                });
                parts.collect::<Encoded<Vec<_>>>()?.concat()
            }
            // A matrix is held column by column.
            (Transpose, [matrix], &[rows, columns])
                if matrix.ty == *ty && is_matrix(ty, ty.scalar(), rows, columns) =>
            {
                let places = (0..rows).flat_map(|row| (0..columns).map(move |it| it * rows + row));
                places.map(|place| matrix.scalars[place as usize]).collect()
            }
            (Multiply, [a, b], &[rows, inner, columns])
                if is_matrix(&a.ty, ty.scalar(), rows, inner)
                    && is_matrix(&b.ty, ty.scalar(), inner, columns)
                    && is_matrix(ty, ty.scalar(), rows, columns) =>
            {
                self.scalar_count(ty)?;
                self.multiply([a, b], call, [rows, inner, columns].map(|it| it as usize))?
            }
            _ => return Ok(None),
        };
        Ok(Some(self.with_moved_reads(Value::derived(ty.clone(), scalars, arguments), node_count)))
    }

    /// As many lanes of both vectors, end to end, as each has.
    fn splice(
        &mut self,
        [a, b]: [&Value; 2],
        lanes: Lanes,
        goes_left: bool,
        places: i128,
    ) -> Encoded<Vec<Scalar>> {
        let count = self.lane_count(lanes);
        let places = self.terms.int_like(count, places);
        let is_too_far = self.terms.ult(count, places);
        self.approximate_if(
            is_too_far,
            "a splice by more than the vector's length is not modelled",
        );
        let start = if goes_left { places } else { self.terms.sub(count, places) };
        self.each_index(&a.ty, |core, index| {
            let lane = core.terms.add(start, index);
            let (is_in_first, later) = (core.terms.ult(lane, count), core.terms.sub(lane, count));
            let (first, second) = (core.lane_at(a, lane)?, core.lane_at(b, later)?);
            let element = Scalar::select(&mut core.terms, is_in_first, first, second);
            Ok(Scalar::computed(&mut core.terms, element.bits, &[element], &[is_too_far]))
        })
    }

    fn multiply(
        &mut self,
        [a, b]: [&Value; 2],
        call: &Operation,
        [rows, inner, columns]: [usize; 3],
    ) -> Encoded<Vec<Scalar>> {
        let element = call.ty.scalar();
        let [times, plus] = if let Type::Int(_) = element {
            [IntOp::Mul, IntOp::Add].map(Op::Int)
        } else {
            self.facts.insert(PRODUCT_FACT.into());
            [FloatOp::FMul, FloatOp::FAdd].map(Op::Float)
        };
        // The other flags speak of the call's arguments and result alone.
        let flags = call.flags & Flags::PERMISSIONS;
        let mut apply = |op, operands: [Scalar; 2]| {
            let operands = operands.map(|it| Value::new(element.clone(), vec![it]));
            let operation = Operation { op, flags, ty: element, call: None, span: call.span };
            Encoded::Ok(self.compute(&operation, &operands)?.scalars[0])
        };
        let mut product = Vec::new();
        for (column, row) in (0..columns).flat_map(|column| (0..rows).map(move |row| (column, row)))
        {
            let factors = |step| [a.scalars[step * rows + row], b.scalars[column * inner + step]];
            let mut sum = apply(&times, factors(0))?;
            for step in 1..inner {
                let next = apply(&times, factors(step))?;
                sum = apply(&plus, [sum, next])?;
            }
            product.push(sum);
        }
        Ok(product)
    }
}
