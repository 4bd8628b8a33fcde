//! Where the memory of the two sides may differ: only in cells that one of them has written.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Scope;
use super::cell::{Cell, Form, PARTIAL_BYTE};
use super::log::{Change, Content, Place, Reader, Store, Write};
use crate::ir::{Bits, Type};
use crate::semantics::pointer::{BLOCK_BITS, Pointer};
use crate::semantics::{Aspect, Difference, Encoded, Machine, Scalar, Side, Value};
use crate::term::{Sort, Term};

/// A longer copy or fill is compared at one cell that the solver picks.
const MAX_LISTED_CELLS: u64 = 32;
/// Stored data is compared, and shown, in words of up to this many bytes.
const WORD_BYTES: u64 = 8;
const HIDDEN_CONTENTS: &str = "provenance or poison in a part of what is loaded is not modelled";
const SIDES: [Side; 2] = [Side::Source, Side::Target];

/// Cells that are compared together.
#[derive(Clone, Copy)]
struct Stretch {
    condition: Term,
    place: Place,
    count: u64,
    form: Form,
    /// The side that wrote them.
    writer: Side,
}

impl Machine {
    /// Compares the blocks in `scope` at a moment of each side, where `guard` holds.
    pub(in crate::semantics) fn compare_memory(
        &mut self,
        guard: Term,
        moments: [usize; 2],
        scope: &Scope,
        differences: &mut Vec<Difference>,
    ) -> Encoded<()> {
        let [source, target] = SIDES.map(|side| &self.frame_of(side).log[..moments[side as usize]]);
        let shared = source.iter().zip(target).take_while(|(a, b)| a == b).count();
        let own =
            |side, log: &[_]| Vec::from_iter(log[shared..].iter().map(|it| (side, Rc::clone(it))));
        let writes: Vec<(Side, Rc<Write>)> =
            [own(Side::Source, source), own(Side::Target, target)].concat();
        let mut seen = FxHashSet::default();
        for (writer, write) in writes {
            let pointer = match &write.change {
                Change::Store(store) => store.to,
                Change::Life { pointer, .. } => *pointer,
                Change::Havoc(_) => continue,
            };
            let is_visible = self.is_in_scope(scope, pointer.block);
            let given = self.terms.all([guard, write.guard, is_visible]);
            if given == Term::FALSE {
                continue;
            }
            let [dead_in_source, dead_in_target] = SIDES.map(|side| {
                self.as_side(side, |machine| {
                    machine.is_dead(pointer, moments[side as usize], given)
                })
            });
            let given = self.terms.and_not(given, dead_in_source);
            let Change::Store(store) = &write.change else {
                let condition = self.terms.and(given, dead_in_target);
                differences.push(Difference::Fact { condition, aspect: Aspect::Lifetime(pointer) });
                continue;
            };
            for mut stretch in self.stretches(store, writer, moments[0]) {
                stretch.condition = self.terms.and(given, stretch.condition);
                let at = self.advance(stretch.place.start, stretch.place.distance);
                if seen.insert((
                    stretch.condition,
                    at.block,
                    at.offset,
                    stretch.count,
                    stretch.form,
                )) {
                    self.compare_stretch(stretch, moments, differences)?;
                }
            }
        }
        Ok(())
    }

    /// A block in `scope` that only the source has freed by the end. No program can tell, so that
    /// makes no counterexample, but it is no optimization either.
    pub(in crate::semantics) fn compare_leaks(
        &mut self,
        guard: Term,
        scope: &Scope,
        differences: &mut Vec<Difference>,
    ) {
        for write in self.frame_of(Side::Source).log.clone() {
            let Change::Life { pointer, alive: false } = write.change else { continue };
            let parts = [guard, write.guard, self.is_in_scope(scope, pointer.block)];
            let is_freed = self.terms.all(parts);
            let is_dead = self.as_side(Side::Target, |machine| {
                machine.is_dead(pointer, machine.moment(), is_freed)
            });
            let condition = self.terms.and_not(is_freed, is_dead);
            self.doubt(condition, "a block that only the source frees is not modelled");
            differences.push(Difference::Fact { condition, aspect: Aspect::Lifetime(pointer) });
        }
    }

    fn stretches(&mut self, store: &Store, writer: Side, source_moment: usize) -> Vec<Stretch> {
        let cell_bytes = self.memory.grain.cell_bytes;
        let cell = |index: u64, form| Stretch {
            condition: Term::TRUE,
            place: Place {
                start: store.to,
                alignment: store.alignment,
                distance: index * cell_bytes,
            },
            count: 1,
            form,
            writer,
        };
        if let Content::Pieces { pieces, .. } = &store.content {
            let mut stretches: Vec<Stretch> = Vec::new();
            for (piece, index) in pieces.iter().zip(0..) {
                match (piece.form, stretches.last_mut()) {
                    (Form::Pointer(_, 1..), Some(last)) => last.count += 1,
                    (Form::Pointer(..), _) => stretches.push(cell(index, piece.form)),
                    (_, Some(last))
                        if last.form == Form::Data && last.count * cell_bytes < WORD_BYTES =>
                    {
                        last.count += 1;
                    }
                    _ => stretches.push(cell(index, Form::Data)),
                }
            }
            for (piece, index) in pieces.iter().zip(0..) {
                if let Form::Partial(_) = piece.form {
                    let condition = self.switch("parts-are-loaded");
                    self.doubt(condition, PARTIAL_BYTE);
                    stretches.push(Stretch { condition, ..cell(index, piece.form) });
                }
            }
            return stretches;
        }
        let size = self.terms.as_bits(store.size).and_then(Bits::to_u64);
        if let Some(size) = size.filter(|size| size / cell_bytes <= MAX_LISTED_CELLS) {
            return (0..size.div_ceil(cell_bytes)).map(|index| cell(index, Form::Data)).collect();
        }
        let index = self.witness(self.terms.sort(store.size), source_moment);
        let stride = self.terms.int_like(index, cell_bytes.into());
        let distance = self.terms.mul(index, stride);
        let start = Pointer { offset: self.terms.add(store.to.offset, distance), ..store.to };
        let place = Place { start, alignment: 1, distance: 0 };
        vec![Stretch {
            condition: self.terms.ult(distance, store.size),
            place,
            ..cell(0, Form::Data)
        }]
    }

    /// A part of the place of a cell that the solver picks. One that is the same whatever the source chooses
    /// makes a counterexample, but a proof must let it depend on the choices.
    fn witness(&mut self, sort: Sort, source_moment: usize) -> Term {
        let mut index = self.terms.var("cell", sort);
        let mut roots = Vec::new();
        for write in &self.frame_of(Side::Source).log[..source_moment] {
            roots.push(write.guard);
            let Change::Store(Store { to, size, content, .. }) = &write.change else { continue };
            roots.extend([to.block, to.offset, *size]);
            let pieces = match content {
                Content::Pieces { pieces, .. } => pieces,
                Content::Fill { piece, .. } => std::slice::from_ref(piece),
                Content::Copy(from) => {
                    roots.extend([from.block, from.offset]);
                    continue;
                }
                Content::Uninitialized => continue,
            };
            roots.extend(pieces.iter().flat_map(|piece| piece.poison.iter().chain([&piece.bits])));
        }
        let choices: Vec<Term> = self.variables_in(&roots).iter().map(|(term, _)| *term).collect();
        if !choices.is_empty() {
            let (symbol, depends) = (self.terms.symbol("cell"), self.switch("cell-depends"));
            let dependent = self.terms.apply(symbol, &choices, sort);
            index = self.terms.ite(depends, dependent, index);
            self.doubt(depends, "much memory beside the source's choices is not modelled");
        }
        index
    }

    fn compare_stretch(
        &mut self,
        stretch: Stretch,
        moments: [usize; 2],
        differences: &mut Vec<Difference>,
    ) -> Encoded<()> {
        let [source, target] = SIDES.map(|side| {
            self.as_side(side, |machine| machine.read_stretch(stretch, moments[side as usize]))
        });
        let ((source, source_reads), (target, target_reads)) = (source?, target?);
        if source == target {
            return Ok(());
        }
        let at = self.advance(stretch.place.start, stretch.place.distance);
        let mut guard = stretch.condition;
        let mut poisons = source.iter().flat_map(|cell| &cell.poison);
        let mut whole = poisons.all(|&poison| poison == source[0].poison[0]);
        if let Form::Pointer(..) = stretch.form {
            // Where the source holds no pointer, its data must be there.
            let is_data = self.terms.any(source.iter().map(|cell| cell.mark));
            let condition = self.terms.and(guard, is_data);
            if condition != Term::FALSE {
                let as_data = Stretch { condition, form: Form::Data, ..stretch };
                self.compare_stretch(as_data, moments, differences)?;
            }
            guard = self.terms.and_not(guard, is_data);
            let is_one = |cells: &[Cell]| cells.iter().all(|cell| cell.bits == cells[0].bits);
            whole &= is_one(&source) && is_one(&target);
        }
        let is_lost = self.loses_provenance(&source, &target, stretch.form);
        let source = self.as_value(&source, source_reads, stretch.form, whole);
        let target = self.as_value(&target, target_reads, stretch.form, whole);
        differences.push(Difference::Values { guard, source, target, aspect: Aspect::Memory(at) });
        let condition = self.terms.and(guard, is_lost);
        if condition != Term::FALSE && !self.memory.grain.moves_pointers {
            let hidden = self.hidden_contents();
            self.doubt(hidden, HIDDEN_CONTENTS);
        }
        differences.push(Difference::Fact { condition, aspect: Aspect::Provenance(at) });
        Ok(())
    }

    fn loses_provenance(&mut self, source: &[Cell], target: &[Cell], form: Form) -> Term {
        let mut losses = Term::FALSE;
        for (old, new) in source.iter().zip(target) {
            let is_lost = match form {
                Form::Pointer(..) => new.mark,
                _ => {
                    let had_one = self.terms.ne_int(old.mark, 0);
                    let differs = self.terms.ne(old.mark, new.mark);
                    self.terms.and(had_one, differs)
                }
            };
            let is_poison = self.any_poison(std::slice::from_ref(old));
            let matters = self.terms.and_not(is_lost, is_poison);
            losses = self.terms.or(losses, matters);
        }
        losses
    }

    fn read_stretch(&mut self, stretch: Stretch, moment: usize) -> Encoded<(Vec<Cell>, Vec<Term>)> {
        let mut reader = Reader::new(&self.terms, stretch.condition);
        // To load a pointer and store it back is to lose whatever else was there.
        if let (Side::Source, Side::Target, Form::Pointer(..)) =
            (self.side, stretch.writer, stretch.form)
        {
            reader.is_no_pointer = self.hidden_contents();
            self.doubt(reader.is_no_pointer, HIDDEN_CONTENTS);
        }
        let mut cells = Vec::new();
        for index in 0..stretch.count {
            let distance = stretch.place.distance + index * self.memory.grain.cell_bytes;
            let form = match stretch.form {
                Form::Pointer(space, _) => Form::Pointer(space, index),
                data => data,
            };
            cells.push(self.look_up(
                &mut reader,
                moment,
                Place { distance, ..stretch.place },
                form,
            )?);
        }
        Ok((cells, reader.into_reads()))
    }

    /// Cells as a value to compare: one scalar if the source's are poison as a `whole`, and else one
    /// for each unit of poison.
    fn as_value(&mut self, cells: &[Cell], reads: Vec<Term>, form: Form, whole: bool) -> Value {
        let mut scalars = Vec::new();
        let element = match form {
            Form::Pointer(space, _) => {
                for group in cells.chunks(if whole { cells.len() } else { 1 }) {
                    scalars.push(Scalar { bits: group[0].bits, poison: self.any_poison(group) });
                }
                Type::Ptr(space)
            }
            _ if whole => {
                let fields = self.by_significance(cells.iter().map(|cell| cell.bits).collect());
                scalars.push(Scalar { bits: self.join(&fields), poison: self.any_poison(cells) });
                Type::Int(self.cell_bits() * cells.len() as u32)
            }
            _ => {
                let unit = self.cell_bits() / cells[0].poison.len() as u32;
                for cell in cells {
                    for (&poison, index) in cell.poison.iter().zip(0..) {
                        let bits = self.terms.extract(cell.bits, index * unit, unit);
                        scalars.push(Scalar { bits, poison });
                    }
                }
                Type::Int(unit)
            }
        };
        let ty = match scalars.len() {
            1 => element,
            count => Type::Array(count as u64, element.into()),
        };
        Value::with_reads(ty, scalars, reads)
    }

    /// Whether the blocks in `scope` at the second moment refine those at the first, judged at one
    /// cell that the solver picks. So it may only stand where the solver wants it to be false.
    pub(in crate::semantics) fn memory_refines(
        &mut self,
        moments: [(Side, usize); 2],
        scope: &Scope,
    ) -> Encoded<Term> {
        let [old, new] = moments.map(|(side, moment)| &self.frame_of(side).log[..moment]);
        if old == new || *scope == Scope::default() {
            return Ok(Term::TRUE);
        }
        let space = *self.memory.space.get_or_insert_default();
        let null = self.block_pointer(space, 0);
        let of_source = moments.iter().filter(|(side, _)| *side == Side::Source);
        let latest = of_source.map(|&(_, moment)| moment).max().unwrap_or(0);
        let block = self.witness(Sort::bits(BLOCK_BITS), latest);
        let offset = self.witness(self.terms.sort(null.offset), latest);
        let place = Place { start: Pointer { block, offset, ..null }, alignment: 1, distance: 0 };
        let [old, new] = moments.map(|(side, moment)| {
            self.as_side(side, |machine| {
                let mut reader = Reader::new(&machine.terms, Term::TRUE);
                machine.look_up(&mut reader, moment, place, Form::Data)
            })
        });
        let (old, new) = (old?, new?);
        let mut same = vec![self.terms.eq(old.bits, new.bits), self.terms.eq(old.mark, new.mark)];
        same.extend(new.poison.iter().map(|&poison| self.terms.not(poison)));
        let (same, is_poison) = (self.terms.all(same), self.terms.all(old.poison.iter().copied()));
        let refines = if old == new { Term::TRUE } else { self.terms.or(is_poison, same) };
        let [was_dead, is_dead] = moments.map(|(side, moment)| {
            self.as_side(side, |machine| machine.is_dead(place.start, moment, Term::TRUE))
        });
        let has_died = self.terms.and_not(is_dead, was_dead);
        let refines = self.terms.and_not(refines, has_died);
        let is_visible = self.is_in_scope(scope, block);
        let is_misaligned = self.as_side(Side::Target, |machine| {
            machine.is_misaligned(place.start, machine.memory.grain.cell_bytes)
        });
        let is_a_cell = self.terms.and_not(is_visible, is_misaligned);
        Ok(self.terms.implies(is_a_cell, refines))
    }
}
