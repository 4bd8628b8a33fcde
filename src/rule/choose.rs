//! Picks one typing of a rule, for when any will do.

use super::{Rule, Template, TypeClass, TypeSystem, Typing};
use crate::ir::{CastOp, FloatKind, Intrinsic, LaneVar, Lanes, Op, Type, TypeVar};

const MAX_TRIES: usize = 100_000;
const FLOATS: [FloatKind; 4] =
    [FloatKind::Float, FloatKind::Double, FloatKind::Half, FloatKind::BFloat];

impl Rule {
    /// LLVM takes an address, and a mask for one, only at the width of an index. This is the usual one.
    pub fn address_types(&self) -> Typing {
        let addresses = self.node_ids().filter_map(|node| match self[node].kind.template()? {
            Template { op: Op::Cast(CastOp::PtrToAddr), .. } => Some(node),
            Template { op: Op::Intrinsic(Intrinsic::PtrMask), operands, .. } => Some(operands[1]),
            _ => None,
        });
        let types = addresses.filter_map(|node| match self[node].ty.scalar() {
            Type::Var(var) => Some((*var, Type::Int(64))),
            _ => None,
        });
        Typing { types: types.collect(), ..Typing::default() }
    }
}

impl TypeSystem {
    /// An admitted typing that extends `given`, and goes no further down `widths` than it must.
    pub fn choose(&self, given: &Typing, widths: &[u32]) -> Option<Typing> {
        let mut typing = given.clone();
        for var in (0..self.lane_variables.len() as u32).map(LaneVar) {
            typing.lanes.entry(var).or_insert(Lanes::Fixed(2));
        }
        let integers = || widths.iter().map(|&width| Type::Int(width));
        let floats = || FLOATS.into_iter().map(Type::Float);
        let open = (0..).map(TypeVar).zip(&self.variables);
        let choices: Vec<(TypeVar, Vec<Type>)> = open
            .filter(|(var, _)| !given.types.contains_key(var) && !self.is_derived(*var))
            .map(|(var, variable)| {
                let types = match variable.class {
                    TypeClass::Integer | TypeClass::Any => integers().collect(),
                    TypeClass::Float => floats().collect(),
                    TypeClass::IntegerOrFloat => integers().chain(floats()).collect(),
                    TypeClass::Pointer => vec![Type::PTR],
                    TypeClass::Sized | TypeClass::Widest => vec![Type::Int(32)],
                };
                (var, types)
            })
            .collect();

        let mut tries = 0..MAX_TRIES;
        let deepest = choices.iter().map(|(_, types)| types.len()).max().unwrap_or(1);
        for depth in 1..=deepest {
            let radix = |types: &[Type]| types.len().min(depth);
            let count =
                choices.iter().fold(1, |n: usize, (_, types)| n.saturating_mul(radix(types)));
            for mut index in 0..count {
                tries.next()?;
                typing.types.clone_from(&given.types);
                for (var, types) in choices.iter().rev() {
                    typing.types.insert(*var, types[index % radix(types)].clone());
                    index /= radix(types);
                }
                self.complete(&mut typing);
                if self.admits(&typing) {
                    return Some(typing);
                }
            }
        }
        None
    }

    /// The same, with `width` where it can be, then its multiples, its fractions and its neighbours.
    pub fn choose_near(&self, given: &Typing, width: u32) -> Option<Typing> {
        let related = [1, 2, 4, 8].map(|factor| width.saturating_mul(factor));
        let others = [width / 2, width / 4, width + 1, 8, 16, 32, 64, 128, 1];
        let listed = self.widths.iter().flat_map(|widths| widths.iter().take(4));
        let widths: indexmap::IndexSet<u32> =
            related.into_iter().chain(others).chain(listed).filter(|&width| width > 0).collect();
        self.choose(given, &Vec::from_iter(widths))
    }
}
