//! Follows each lane back through inserts, extracts and shuffles, and takes it from where it began.
//!
//! No value is read more often than before, since each read of an `undef` may differ.

use super::Builder;
use super::lanes::{constant_lane, index, lane_count, picks};
use crate::analysis::{Graph, ValueId};
use crate::ir::{Bits, Constant, Flags, Lanes, Op, Type};

/// How many instructions one lane is followed through.
const MAX_STEPS: usize = 80;
/// Tried in turn: through all shuffles, through two, one or none.
const SHUFFLE_LIMITS: [usize; 4] = [8, 2, 1, 0];

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Poison,
    Number(ValueId),
    Scalar(ValueId),
    Lane(ValueId, usize),
}

/// Where a lane comes from, as far as that many shuffles lead.
fn trace(graph: &Graph, vector: ValueId, lane: usize, mut shuffles: usize) -> Source {
    let mut source = Source::Lane(vector, lane);
    for _ in 0..MAX_STEPS {
        let is_shuffle =
            matches!(source, Source::Lane(id, _) if graph[id].op() == Some(&Op::ShuffleVector));
        let (Some(left), Some(next)) =
            (shuffles.checked_sub(is_shuffle.into()), step(graph, source))
        else {
            break;
        };
        (shuffles, source) = (left, next);
    }
    source
}

fn step(graph: &Graph, source: Source) -> Option<Source> {
    let (Source::Lane(id, _) | Source::Scalar(id)) = source else { return None };
    let value = &graph[id];
    Some(match (source, value.op().filter(|_| value.pure), &value.operands[..]) {
        _ if value.constant() == Some(&Constant::Poison) => Source::Poison,
        _ if value.bits().is_some() => Source::Number(id),
        (Source::Scalar(_), Some(Op::ExtractElement), &[vector, at]) => {
            Source::Lane(vector, index(graph, at, lane_count(graph, vector)?)?)
        }
        (Source::Lane(_, lane), Some(Op::InsertElement), &[vector, scalar, at]) => {
            let is_inserted = index(graph, at, lane_count(graph, id)?)? == lane;
            if is_inserted { Source::Scalar(scalar) } else { Source::Lane(vector, lane) }
        }
        (Source::Lane(_, lane), Some(Op::ShuffleVector), operands) => match picks(graph, id)?[lane]
        {
            Some((side, lane)) => Source::Lane(operands[side], lane),
            None => Source::Poison,
        },
        // An undef lane stays part of its vector, which is read once.
        (Source::Lane(_, lane), None, _) => {
            let scalar = constant_lane(graph, id, lane)?;
            let is_plain =
                matches!(graph[scalar].constant()?, Constant::Bits(_) | Constant::Poison);
            is_plain.then_some(Source::Scalar(scalar))?
        }
        _ => return None,
    })
}

impl Builder<'_, '_> {
    /// Replaces the root, if that leaves fewer instructions or takes a lane from further back.
    pub(super) fn join_shuffles(&mut self) -> bool {
        match lane_count(self.graph, self.root) {
            Some(count) => SHUFFLE_LIMITS.into_iter().any(|limit| self.rebuild(count, limit)),
            None => {
                let scalar = self.extract_from_source();
                scalar.inspect(|&scalar| self.graph.replace(self.root, scalar)).is_some()
            }
        }
    }

    fn extract_from_source(&mut self) -> Option<ValueId> {
        let first @ Source::Lane(vector, lane) = step(self.graph, Source::Scalar(self.root))?
        else {
            return None;
        };
        let (source, ty) =
            (trace(self.graph, vector, lane, MAX_STEPS), self.graph[self.root].ty.clone());
        Some(match source {
            _ if source == first => return None,
            Source::Poison => self.graph.constant(&ty, &Constant::Poison),
            Source::Number(scalar) | Source::Scalar(scalar) => scalar,
            Source::Lane(vector, lane) => {
                let at = self.lane_number(64, lane);
                self.add(Op::ExtractElement, Flags::empty(), ty, &[vector, at])
            }
        })
    }

    fn lane_number(&mut self, width: u32, lane: usize) -> ValueId {
        self.graph.constant(&Type::Int(width), &Constant::Bits(Bits::new(width, lane as u64)))
    }

    /// Tells if the new code was smaller, and is kept.
    fn rebuild(&mut self, count: usize, shuffles: usize) -> bool {
        let sources: Vec<Source> =
            (0..count).map(|lane| trace(self.graph, self.root, lane, shuffles)).collect();
        let start = self.graph.checkpoint();
        if let Some(new) = self.assemble(&sources) {
            self.graph.replace(self.root, new);
        }
        let is_smaller = self.graph.size < start.size;
        if is_smaller {
            self.graph.commit(start);
        } else {
            self.graph.roll_back(start);
            self.made.clear();
        }
        is_smaller
    }

    /// At most one shuffle, and then an insert for each scalar.
    fn assemble(&mut self, sources: &[Source]) -> Option<ValueId> {
        let (mut vectors, mut scalars) = (Vec::new(), Vec::new());
        for (lane, source) in sources.iter().enumerate() {
            match *source {
                Source::Lane(vector, _) if vector == self.root => return None,
                Source::Lane(vector, _) if !vectors.contains(&vector) => vectors.push(vector),
                Source::Scalar(scalar) => scalars.push((lane, scalar)),
                _ => {}
            }
        }
        let ty = self.graph[self.root].ty.clone();
        let is_repeated = |&(lane, scalar): &(usize, ValueId)| {
            scalars.iter().any(|other| other.0 != lane && other.1 == scalar)
        };
        if let Some(&(_, scalar)) = scalars.iter().find(|it| is_repeated(it)) {
            return self.spread(scalar, sources).filter(|_| vectors.is_empty());
        }
        let mut result = self.gather(&vectors, sources)?;
        for (lane, scalar) in scalars {
            let at = self.lane_number(64, lane);
            result = self.add(Op::InsertElement, Flags::empty(), ty.clone(), &[result, scalar, at]);
        }
        Some(result)
    }

    /// One scalar in every lane that is not poison.
    fn spread(&mut self, scalar: ValueId, sources: &[Source]) -> Option<ValueId> {
        let pick = |source: &Source| match *source {
            Source::Poison => Some(None),
            other => (other == Source::Scalar(scalar)).then_some(Some(0)),
        };
        let mask: Vec<Option<usize>> = sources.iter().map(pick).collect::<Option<_>>()?;
        let ty = self.graph[self.root].ty.clone();
        let (poison, first) =
            (self.graph.constant(&ty, &Constant::Poison), self.lane_number(64, 0));
        let inserted = self.add(Op::InsertElement, Flags::empty(), ty, &[poison, scalar, first]);
        Some(self.shuffle([inserted, poison], &mask))
    }

    /// A vector with the lanes and the numbers among the sources, each in its place.
    fn gather(&mut self, vectors: &[ValueId], sources: &[Source]) -> Option<ValueId> {
        let ty = self.graph[*vectors.first().unwrap_or(&self.root)].ty.clone();
        let count = lane_count(self.graph, *vectors.first().unwrap_or(&self.root))?;
        let mut numbers = vec![Constant::Poison; count];
        let mut mask = Vec::new();
        for (lane, source) in sources.iter().enumerate() {
            mask.push(match *source {
                Source::Lane(vector, at) => Some(at + count * usize::from(vector != vectors[0])),
                Source::Number(number) => {
                    let number = self.graph[number].constant()?;
                    // Its own lane if that is free, so that the shuffle only selects.
                    let mut places = std::iter::once(lane).filter(|&at| at < count).chain(0..count);
                    let at =
                        places.find(|&at| [number, &Constant::Poison].contains(&&numbers[at]))?;
                    numbers[at] = number.clone();
                    Some(at + count)
                }
                Source::Poison | Source::Scalar(_) => None,
            });
        }
        let numbers = self.graph.constant(&ty, &Constant::Aggregate(numbers.into()));
        let has_numbers = self.graph[numbers].constant() != Some(&Constant::Poison);
        let is_in_place = count == mask.len()
            && mask.iter().enumerate().all(|(lane, pick)| pick.is_none_or(|at| at == lane));
        match *vectors {
            [] => Some(numbers),
            [only] if is_in_place => Some(only),
            [only] => Some(self.shuffle([only, numbers], &mask)),
            [a, b] if !has_numbers && self.graph[b].ty == ty => Some(self.shuffle([a, b], &mask)),
            _ => None,
        }
    }

    fn shuffle(&mut self, [a, b]: [ValueId; 2], mask: &[Option<usize>]) -> ValueId {
        let lane = |pick: &Option<usize>| {
            pick.map_or(Constant::Poison, |at| Constant::Bits(Bits::new(32, at as u64)))
        };
        let mask_type = Type::vector(Lanes::Fixed(mask.len() as u32), Type::Int(32));
        let mask =
            self.graph.constant(&mask_type, &Constant::Aggregate(mask.iter().map(lane).collect()));
        self.add(Op::ShuffleVector, Flags::empty(), self.graph[self.root].ty.clone(), &[a, b, mask])
    }
}
