//! How values are laid out as scalars, and how scalar meaning is lifted to vectors.
//!
//! A vector of unknown length is held as two lanes: lane 0, which splats are built from, and a lane
//! with a symbolic index, which stands for every other.

use smallvec::SmallVec;

use super::moved_lanes::MovedLanes;
use super::{Core, Encoded, Scalar, Unmodelled, Value};
use crate::ir::{Lanes, Type};
use crate::term::{Sort, Term, Width};

/// The most lanes and members that one value may have.
const MAX_SCALARS: u64 = 1 << 16;

pub(super) const INDEX_WIDTH: Width = Width::Fixed(64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LaneModel {
    /// Every `vscale`, and every value of a lane variable, at once. Not every operation can be
    /// encoded, and it sees too few lanes to refute with.
    Symbolic,
    /// This `vscale`. Lane variables must have been replaced.
    VScale(u32),
}

#[derive(Clone, Copy, Debug)]
struct SymbolicLanes {
    lanes: Lanes,
    count: Term,
    index: Term,
}

#[derive(Debug)]
pub(super) struct LaneState {
    model: LaneModel,
    vscale: Option<Term>,
    symbolic: Vec<SymbolicLanes>,
    /// Whether the scalar being computed is in a symbolic lane.
    pub(super) in_symbolic_lane: bool,
    pub(super) moved: MovedLanes,
}

impl LaneState {
    pub(super) fn new(model: LaneModel) -> LaneState {
        LaneState {
            model,
            vscale: None,
            symbolic: Vec::new(),
            in_symbolic_lane: false,
            moved: MovedLanes::default(),
        }
    }
}

/// One scalar of a value.
#[derive(Clone, Debug)]
pub struct Slot {
    pub ty: Type,
    pub in_symbolic_lane: bool,
}

impl Core {
    /// `vscale` as an `i64`. Like the bounds of `vscale_range`, it fits in 32 bits.
    pub fn vscale(&mut self) -> Term {
        if let Some(vscale) = self.lanes.vscale {
            return vscale;
        }
        let vscale = match self.lanes.model {
            LaneModel::VScale(vscale) => self.terms.int(INDEX_WIDTH, vscale.into()),
            LaneModel::Symbolic => {
                let narrow = self.terms.var("vscale", Sort::bits(32));
                let positive = self.terms.ne_int(narrow, 0);
                self.assumptions.push(positive);
                self.terms.resize(crate::term::Signedness::Unsigned, narrow, INDEX_WIDTH)
            }
        };
        *self.lanes.vscale.insert(vscale)
    }

    /// Whether some vector or `vscale` has been encoded for every length at once.
    pub fn has_symbolic_length(&self) -> bool {
        self.lanes.model == LaneModel::Symbolic
            && (self.lanes.vscale.is_some() || !self.lanes.symbolic.is_empty())
    }

    /// The number of lanes, if it is a number.
    pub fn known_lane_count(&self, lanes: Lanes) -> Option<u64> {
        match (lanes, self.lanes.model) {
            (Lanes::Fixed(count), _) => Some(count.into()),
            (Lanes::Scalable(count), LaneModel::VScale(vscale)) => {
                Some(u64::from(count) * u64::from(vscale))
            }
            _ => None,
        }
    }

    /// For an operation that needs every lane of `ty`.
    pub fn require_all_lanes(&self, ty: &Type) -> Encoded<()> {
        let is_symbolic =
            |ty: &Type| ty.lanes().is_some_and(|lanes| self.known_lane_count(lanes).is_none());
        if ty.contains(&is_symbolic) { Err(Unmodelled::NeedsLaneCount) } else { Ok(()) }
    }

    fn symbolic_lanes(&mut self, lanes: Lanes) -> SymbolicLanes {
        if let Some(found) = self.lanes.symbolic.iter().find(|found| found.lanes == lanes) {
            return *found;
        }
        let count = match lanes {
            Lanes::Scalable(factor) => {
                let (vscale, factor) = (self.vscale(), self.terms.int(INDEX_WIDTH, factor.into()));
                self.terms.mul(vscale, factor)
            }
            _ => self.terms.var("lanes", Sort::Bits(INDEX_WIDTH)),
        };
        let index = self.terms.var("lane", Sort::Bits(INDEX_WIDTH));
        let exists = self.terms.ult(index, count);
        self.assumptions.push(exists);
        let created = SymbolicLanes { lanes, count, index };
        self.lanes.symbolic.push(created);
        created
    }

    pub(super) fn is_lane_index(&self, term: Term) -> bool {
        self.lanes.symbolic.iter().any(|it| it.index == term)
    }

    /// What the numbers of lanes and the indices of the symbolic ones are made of.
    pub(super) fn counts_and_indices(&self) -> Vec<Term> {
        let own = self.lanes.symbolic.iter().flat_map(|it| [it.count, it.index]);
        self.terms.cone(&Vec::from_iter(own.chain(self.lanes.vscale)))
    }

    /// The number of lanes as an `i64`.
    pub fn lane_count(&mut self, lanes: Lanes) -> Term {
        match self.known_lane_count(lanes) {
            Some(count) => self.terms.int(INDEX_WIDTH, count.into()),
            None => self.symbolic_lanes(lanes).count,
        }
    }

    /// The index of each lane that is held, as an `i64`.
    pub fn lane_indices(&mut self, lanes: Lanes) -> Vec<Term> {
        match self.known_lane_count(lanes) {
            Some(count) => {
                (0..count).map(|lane| self.terms.int(INDEX_WIDTH, lane.into())).collect()
            }
            None => vec![self.terms.int(INDEX_WIDTH, 0), self.symbolic_lanes(lanes).index],
        }
    }

    /// How many scalars a value of this type is held as.
    pub fn scalar_count(&self, ty: &Type) -> Encoded<usize> {
        let count = self.unlimited_scalar_count(ty);
        if count > MAX_SCALARS {
            return Err(self.unsupported(format!("a value of more than {MAX_SCALARS} elements")));
        }
        Ok(count as usize)
    }

    fn unlimited_scalar_count(&self, ty: &Type) -> u64 {
        match ty {
            Type::Void => 0,
            Type::Vector(lanes, _) => self.known_lane_count(*lanes).unwrap_or(2),
            Type::Array(length, element) => {
                length.saturating_mul(self.unlimited_scalar_count(element))
            }
            Type::Struct { fields, .. } => fields
                .iter()
                .fold(0, |sum, field| sum.saturating_add(self.unlimited_scalar_count(field))),
            _ => 1,
        }
    }

    /// The scalars of a value of this type, in order.
    pub fn slots(&self, ty: &Type) -> Encoded<Vec<Slot>> {
        let count = self.scalar_count(ty)?;
        let slot = |ty: &Type, in_symbolic_lane| Slot { ty: ty.clone(), in_symbolic_lane };
        Ok(match ty {
            _ if count == 0 => Vec::new(),
            Type::Vector(lanes, element) => match self.known_lane_count(*lanes) {
                Some(_) => vec![slot(element, false); count],
                None => vec![slot(element, false), slot(element, true)],
            },
            Type::Array(_, element) => {
                self.slots(element)?.into_iter().cycle().take(count).collect()
            }
            Type::Struct { fields, .. } => {
                fields.iter().map(|field| self.slots(field)).collect::<Encoded<Vec<_>>>()?.concat()
            }
            scalar => vec![slot(scalar, false)],
        })
    }

    /// Computes something for each scalar of a value of type `ty`.
    pub fn each_slot<T>(
        &mut self,
        ty: &Type,
        mut compute: impl FnMut(&mut Core, usize, &Type) -> Encoded<T>,
    ) -> Encoded<Vec<T>> {
        let outer = self.lanes.in_symbolic_lane;
        let slots = self.slots(ty)?;
        if let Some(lanes) = ty.lanes().filter(|&lanes| self.known_lane_count(lanes).is_none()) {
            self.symbolic_lanes(lanes);
        }
        let results = slots.iter().enumerate().map(|(position, slot)| {
            self.lanes.in_symbolic_lane = slot.in_symbolic_lane;
            self.check_allowance()?;
            compute(self, position, &slot.ty)
        });
        let results = results.collect();
        self.lanes.in_symbolic_lane = outer;
        results
    }

    /// The lanes of a vector of type `ty` that are held, each from its index.
    pub(super) fn each_index(
        &mut self,
        ty: &Type,
        lane: impl Fn(&mut Core, Term) -> Encoded<Scalar>,
    ) -> Encoded<Vec<Scalar>> {
        self.scalar_count(ty)?;
        let lanes = ty.lanes().ok_or_else(|| self.unsupported(format!("`{ty}` as a vector")))?;
        let indices = self.lane_indices(lanes);
        self.each_slot(ty, |core, position, _| lane(core, indices[position]))
    }

    /// Applies a scalar meaning to each lane of the shape `ty`. A scalar operand goes to every lane.
    pub fn lanewise<T>(
        &mut self,
        ty: &Type,
        operands: &[Value],
        mut meaning: impl FnMut(&mut Core, &[Scalar]) -> Encoded<T>,
    ) -> Encoded<Vec<T>> {
        self.each_slot(ty, |core, position, _| {
            let lane_of = |operand: &Value| match operand.scalars.as_slice() {
                [scalar] => *scalar,
                lanes => lanes[position],
            };
            let lane: SmallVec<[Scalar; 3]> = operands.iter().map(lane_of).collect();
            meaning(core, &lane)
        })
    }
}
