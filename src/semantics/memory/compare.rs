//! Where the memory of the two sides may differ: only in cells that one of them has written.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::Memory;
use super::cell::{Cell, Form, PARTIAL_BYTE, Piece, any_poison, by_significance};
use super::log::{Change, Content, Store, Write};
use super::look_up::{Place, Reader, hidden_contents};
use super::scope::Scope;
use crate::ir::{Bits, Type};
use crate::semantics::pointer::BLOCK_BITS;
use crate::semantics::{Aspect, Core, Difference, Encoded, Pointer, Scalar, Side, Value};
use crate::term::{Sort, Term};

/// A longer copy or fill is compared at one cell that the solver picks.
const MAX_LISTED_CELLS: u64 = 32;
/// Stored data is compared, and shown, in words of up to this many bytes.
const WORD_BYTES: u64 = 8;
const HIDDEN_CONTENTS: &str = "provenance or poison in a part of what is loaded is not modelled";
/// Other code that looks at memory, at a moment of each side, where `guard` holds.
#[derive(Clone, Copy)]
pub struct Observer<'a> {
    pub guard: Term,
    pub moments: [usize; 2],
    /// The blocks whose contents it can tell.
    pub readable: &'a Scope,
    /// The blocks that it needs to be alive.
    pub accessible: &'a Scope,
    /// The blocks that it can write. Absent if it is the caller, and not a callee.
    pub writable: Option<&'a Scope>,
    /// Whether it matters which parameter a pointer is based on: while the function runs, or if
    /// the target calls its result `noalias`.
    pub sees_tags: bool,
}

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

fn loses_provenance(core: &mut Core, source: &[Cell], target: &[Cell], form: Form) -> Term {
    let mut losses = Term::FALSE;
    for (old, new) in source.iter().zip(target) {
        let is_lost = match form {
            Form::Pointer(..) => new.mark,
            _ => {
                let had_one = core.terms.ne_int(old.mark, 0);
                let differs = core.terms.ne(old.mark, new.mark);
                core.terms.and(had_one, differs)
            }
        };
        let is_poison = any_poison(core, std::slice::from_ref(old));
        let matters = core.terms.and_not(is_lost, is_poison);
        losses = core.terms.or(losses, matters);
    }
    losses
}

/// The values that one write is compared by get one read of their own. With the read that the store
/// made, a cell that two writes cover would have to match two reads of the target at once.
fn read_anew(core: &mut Core, differences: &mut [Difference]) -> Encoded<()> {
    let sources = differences.iter_mut().filter_map(|difference| match difference {
        Difference::Values { source, .. } if !source.reads.is_empty() => Some(source),
        _ => None,
    });
    let sources = Vec::from_iter(sources);
    let scalars = sources.iter().flat_map(|it| it.scalars.iter().copied()).collect();
    let reads: IndexSet<Term> = sources.iter().flat_map(|it| it.reads.iter().copied()).collect();
    let all = Value::with_reads(Type::Void, scalars, reads.into_iter().collect());
    let renewed = core.renew(&all, &all.reads)?;
    let mut scalars = renewed.scalars.iter().copied();
    for source in sources {
        let own = scalars.by_ref().take(source.scalars.len()).collect();
        *source = Value::with_reads(source.ty.clone(), own, renewed.reads.clone());
    }
    Ok(())
}

impl Memory {
    /// Where the target's pointer is based on another parameter than the source's, so that the
    /// function's promises may cover what other code does with one and not with the other.
    pub(in crate::semantics) fn compare_tags(
        &self,
        core: &mut Core,
        guard: Term,
        [source, target]: [&Value; 2],
    ) -> Encoded<Difference> {
        let mut differs = Term::FALSE;
        if !self.contract(Side::Target).parameters.is_empty() {
            let (olds, news) = (core.pointers_in(source)?, core.pointers_in(target)?);
            for ((old, scalar), (new, _)) in olds.into_iter().zip(news) {
                let parts = [
                    guard,
                    core.is_same_block(old.block, new.block),
                    core.terms.ne(old.tag, new.tag),
                ];
                let is_swapped = core.terms.all(parts);
                let matters = core.terms.and_not(is_swapped, scalar.poison);
                differs = core.terms.or(differs, matters);
            }
        }
        let reason =
            "a pointer that is based on another parameter than the source's is not modelled";
        Ok(Difference::doubtful(core, differs, reason))
    }

    pub(in crate::semantics) fn compare_memory(
        &mut self,
        core: &mut Core,
        observer: Observer,
        differences: &mut Vec<Difference>,
    ) -> Encoded<()> {
        let Observer { guard, moments, .. } = observer;
        let [source, target] =
            Side::BOTH.map(|side| &self.frame_of(side).log[..moments[side as usize]]);
        let shared = source.iter().zip(target).take_while(|(a, b)| a == b).count();
        let own =
            |side, log: &[_]| Vec::from_iter(log[shared..].iter().map(|it| (side, Rc::clone(it))));
        let writes: Vec<(Side, Rc<Write>)> =
            [own(Side::Source, source), own(Side::Target, target)].concat();
        let mut seen = FxHashSet::default();
        for (writer, write) in writes {
            let (pointer, scope) = match &write.change {
                Change::Store(store) => (store.to, observer.readable),
                Change::Life { pointer, .. } => (*pointer, observer.accessible),
                Change::Havoc(_) => continue,
            };
            let is_visible = scope.contains(core, pointer.block);
            let given = core.terms.all([guard, write.guard, is_visible]);
            if given == Term::FALSE {
                continue;
            }
            let [dead_in_source, dead_in_target] = Side::BOTH.map(|side| {
                core.as_side(side, |core| {
                    self.is_dead(core, pointer.block, moments[side as usize], given)
                })
            });
            let Change::Store(store) = &write.change else {
                let deaths = [dead_in_source, dead_in_target].map(|it| core.terms.and(given, it));
                self.compare_life(core, (pointer, deaths), observer, differences);
                continue;
            };
            let given = core.terms.and_not(given, dead_in_source);
            if observer.sees_tags && matches!(store.content, Content::Copy(_)) {
                differences.push(self.doubt_copied_tags(core, given));
            }
            let first = differences.len();
            for mut stretch in self.stretches(core, store, writer, moments[0]) {
                stretch.condition = core.terms.and(given, stretch.condition);
                let at = core.advance(stretch.place.start, stretch.place.distance);
                if seen.insert((
                    stretch.condition,
                    at.block,
                    at.offset,
                    stretch.count,
                    stretch.form,
                )) {
                    self.compare_stretch(core, stretch, observer, differences)?;
                }
            }
            core.as_side(Side::Source, |core| read_anew(core, &mut differences[first..]))?;
        }
        Ok(())
    }

    /// `deaths` say when the observer finds the pointer's block dead on each side.
    fn compare_life(
        &mut self,
        core: &mut Core,
        (pointer, deaths): (Pointer, [Term; 2]),
        observer: Observer,
        differences: &mut Vec<Difference>,
    ) {
        let [only_source, only_target] =
            [0, 1].map(|it| core.terms.and_not(deaths[it], deaths[1 - it]));
        differences
            .push(Difference::Fact { condition: only_target, aspect: Aspect::Lifetime(pointer) });
        let Some(writable) = observer.writable else { return };
        // A dead slot can still be read, as poison, which may be all that it held.
        let (size, is_written) =
            (self.block_size(core, pointer), writable.contains(core, pointer.block));
        let has_bytes = core.terms.ne_int(size, 0);
        let is_needed = core.terms.and(has_bytes, is_written);
        let parts = [only_target, self.is_on_stack(core, pointer.block), core.terms.not(is_needed)];
        let may_not_matter = core.terms.all(parts);
        core.doubt(may_not_matter, "what a callee reads of a dead slot is not modelled");
        // The response is the same, though the source's callee could not touch the block.
        let reason = "a block that is dead only for the source's callee is not modelled";
        match core.promises_fresh_result {
            true => differences.push(Difference::doubtful(core, only_source, reason)),
            false => core.doubt(only_source, reason),
        }
    }

    /// A copy is compared as data, which does not show the parameter that a pointer is based on.
    fn doubt_copied_tags(&self, core: &mut Core, guard: Term) -> Difference {
        let mut links = Vec::new();
        if !self.contract(Side::Target).parameters.is_empty() {
            for side in Side::BOTH {
                links.extend(core.as_side(side, |core| self.stored_pointers(core)));
            }
        }
        let has_tags = links.iter().any(|link| !core.terms.is_int(link.pointer.tag, 0));
        let reason = "a copy of a parameter that has been stored is not modelled";
        Difference::doubtful(core, if has_tags { guard } else { Term::FALSE }, reason)
    }

    /// A block in `scope` that only the source has freed by the end. No program can tell, so that
    /// makes no counterexample, but it is no optimization either.
    pub(in crate::semantics) fn compare_leaks(
        &mut self,
        core: &mut Core,
        guard: Term,
        scope: &Scope,
        differences: &mut Vec<Difference>,
    ) {
        for write in self.frame_of(Side::Source).log.clone() {
            let Change::Life { pointer, alive: false } = write.change else { continue };
            let parts = [guard, write.guard, scope.contains(core, pointer.block)];
            let is_freed = core.terms.all(parts);
            let is_dead = core.as_side(Side::Target, |core| {
                self.is_dead(core, pointer.block, self.moment(core.side), is_freed)
            });
            let condition = core.terms.and_not(is_freed, is_dead);
            core.doubt(condition, "a block that only the source frees is not modelled");
            differences.push(Difference::Fact { condition, aspect: Aspect::Lifetime(pointer) });
        }
    }

    fn stretches(
        &mut self,
        core: &mut Core,
        store: &Store,
        writer: Side,
        source_moment: usize,
    ) -> Vec<Stretch> {
        let cell_bytes = self.grain.cell_bytes;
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
                    let condition = core.switch("parts-are-loaded");
                    core.doubt(condition, PARTIAL_BYTE);
                    stretches.push(Stretch { condition, ..cell(index, piece.form) });
                }
            }
            return stretches;
        }
        let size = core.terms.as_bits(store.size).and_then(Bits::to_u64);
        if let Some(size) = size.filter(|size| size / cell_bytes <= MAX_LISTED_CELLS) {
            return (0..size.div_ceil(cell_bytes)).map(|index| cell(index, Form::Data)).collect();
        }
        let index = self.witness(core, core.terms.sort(store.size), source_moment);
        let stride = core.terms.int_like(index, cell_bytes.into());
        let distance = core.terms.mul(index, stride);
        let start = Pointer { offset: core.terms.add(store.to.offset, distance), ..store.to };
        let place = Place { start, alignment: 1, distance: 0 };
        vec![Stretch {
            condition: core.terms.ult(distance, store.size),
            place,
            ..cell(0, Form::Data)
        }]
    }

    /// A part of the place of a cell that the solver picks. One that is the same whatever the source chooses
    /// makes a counterexample, but a proof must let it depend on the choices.
    fn witness(&mut self, core: &mut Core, sort: Sort, source_moment: usize) -> Term {
        let mut index = core.terms.var("cell", sort);
        let choices = self.source_choices(core, source_moment);
        if !choices.is_empty() {
            let (symbol, depends) = (core.terms.symbol("cell"), core.switch("cell-depends"));
            let dependent = core.terms.apply(symbol, &choices, sort);
            index = core.terms.ite(depends, dependent, index);
            core.doubt(depends, "much memory beside the source's choices is not modelled");
        }
        index
    }

    fn compare_stretch(
        &mut self,
        core: &mut Core,
        stretch: Stretch,
        observer: Observer,
        differences: &mut Vec<Difference>,
    ) -> Encoded<()> {
        let [source, target] = Side::BOTH.map(|side| {
            core.as_side(side, |core| {
                self.read_stretch(core, stretch, observer.moments[side as usize])
            })
        });
        let ((source, source_reads), (target, target_reads)) = (source?, target?);
        if source == target {
            return Ok(());
        }
        let at = core.advance(stretch.place.start, stretch.place.distance);
        let mut guard = stretch.condition;
        let mut poisons = source.iter().flat_map(|cell| &cell.poison);
        let mut whole = poisons.all(|&poison| poison == source[0].poison[0]);
        if let Form::Pointer(..) = stretch.form {
            // Where the source holds no pointer, its data must be there.
            let is_data = core.terms.any(source.iter().map(|cell| cell.mark));
            let condition = core.terms.and(guard, is_data);
            if condition != Term::FALSE {
                let as_data = Stretch { condition, form: Form::Data, ..stretch };
                self.compare_stretch(core, as_data, observer, differences)?;
            }
            guard = core.terms.and_not(guard, is_data);
            let is_one = |cells: &[Cell]| cells.iter().all(|cell| cell.bits == cells[0].bits);
            whole &= is_one(&source) && is_one(&target);
        }
        let is_lost = loses_provenance(core, &source, &target, stretch.form);
        let source = self.as_value(core, &source, source_reads, stretch.form, whole);
        let target = self.as_value(core, &target, target_reads, stretch.form, whole);
        if observer.sees_tags {
            differences.push(self.compare_tags(core, guard, [&source, &target])?);
        }
        differences.push(Difference::Values { guard, source, target, aspect: Aspect::Memory(at) });
        let condition = core.terms.and(guard, is_lost);
        if condition != Term::FALSE && !self.grain.moves_pointers {
            let hidden = hidden_contents(core);
            core.doubt(hidden, HIDDEN_CONTENTS);
        }
        differences.push(Difference::Fact { condition, aspect: Aspect::Provenance(at) });
        Ok(())
    }

    fn read_stretch(
        &mut self,
        core: &mut Core,
        stretch: Stretch,
        moment: usize,
    ) -> Encoded<(Vec<Cell>, Vec<Term>)> {
        let mut reader = Reader::new(&core.terms, stretch.condition);
        // To load a pointer and store it back is to lose whatever else was there.
        if let (Side::Source, Side::Target, Form::Pointer(..)) =
            (core.side, stretch.writer, stretch.form)
        {
            reader.is_no_pointer = hidden_contents(core);
            core.doubt(reader.is_no_pointer, HIDDEN_CONTENTS);
        }
        let mut cells = Vec::new();
        for index in 0..stretch.count {
            let distance = stretch.place.distance + index * self.grain.cell_bytes;
            let form = match stretch.form {
                Form::Pointer(space, _) => Form::Pointer(space, index),
                data => data,
            };
            cells.push(self.look_up(
                core,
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
    fn as_value(
        &mut self,
        core: &mut Core,
        cells: &[Cell],
        reads: Vec<Term>,
        form: Form,
        whole: bool,
    ) -> Value {
        let mut scalars = Vec::new();
        let element = match form {
            Form::Pointer(space, _) => {
                for group in cells.chunks(if whole { cells.len() } else { 1 }) {
                    scalars.push(Scalar { bits: group[0].bits, poison: any_poison(core, group) });
                }
                Type::Ptr(space)
            }
            _ if whole => {
                let fields = by_significance(core, cells.iter().map(|cell| cell.bits).collect());
                scalars.push(Scalar { bits: core.join(&fields), poison: any_poison(core, cells) });
                Type::Int(self.grain.cell_bits() * cells.len() as u32)
            }
            _ => {
                let unit = self.grain.cell_bits() / cells[0].poison.len() as u32;
                for cell in cells {
                    for (&poison, index) in cell.poison.iter().zip(0..) {
                        let bits = core.terms.extract(cell.bits, index * unit, unit);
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
        core: &mut Core,
        moments: [(Side, usize); 2],
        scope: &Scope,
    ) -> Encoded<Term> {
        let [old, new] = moments.map(|(side, moment)| &self.frame_of(side).log[..moment]);
        if old == new || scope.is_empty() {
            return Ok(Term::TRUE);
        }
        let space = *self.space.get_or_insert_default();
        let null = core.block_pointer(space, 0);
        let of_source = moments.iter().filter(|(side, _)| *side == Side::Source);
        let latest = of_source.map(|&(_, moment)| moment).max().unwrap_or(0);
        let block = self.witness(core, Sort::bits(BLOCK_BITS), latest);
        let offset = self.witness(core, core.terms.sort(null.offset), latest);
        let place = Place { start: Pointer { block, offset, ..null }, alignment: 1, distance: 0 };
        // Uninitialized memory matches only itself. As a choice of the source it could match two
        // different memories of the target, and so make them seem alike.
        let bits = core.terms.var("uninitialized", Sort::bits(self.grain.cell_bits()));
        let mut cells_with = |core: &mut Core, bits| {
            let blank =
                Piece { bits, poison: self.grain.whole_cell(Term::FALSE), form: Form::Data };
            let [old, new] = moments.map(|(side, moment)| {
                core.as_side(side, |core| {
                    let mut reader = Reader::new(&core.terms, Term::TRUE);
                    reader.blank = Some((blank.clone(), Vec::new()));
                    self.look_up(core, &mut reader, moment, place, Form::Data)
                })
            });
            Encoded::Ok((old?, new?))
        };
        let (old, new) = cells_with(core, bits)?;
        // A value that the source chooses can match these bits, but not their opposite too.
        let opposite = core.terms.not(bits);
        let (other_old, other_new) = cells_with(core, opposite)?;
        let is_lost = loses_provenance(
            core,
            std::slice::from_ref(&old),
            std::slice::from_ref(&new),
            Form::Data,
        );
        if is_lost != Term::FALSE && !self.grain.moves_pointers {
            let hidden = hidden_contents(core);
            core.doubt(hidden, HIDDEN_CONTENTS);
        }
        let mut same = vec![core.terms.eq(old.bits, new.bits), core.terms.not(is_lost)];
        same.push(core.terms.eq(other_old.bits, other_new.bits));
        same.extend(new.poison.iter().map(|&poison| core.terms.not(poison)));
        let (same, is_poison) = (core.terms.all(same), core.terms.all(old.poison.iter().copied()));
        let refines = if old == new { Term::TRUE } else { core.terms.or(is_poison, same) };
        let [was_dead, is_dead] = moments.map(|(side, moment)| {
            core.as_side(side, |core| self.is_dead(core, block, moment, Term::TRUE))
        });
        let refines = core.terms.and_not(refines, is_dead);
        let refines = core.terms.or(was_dead, refines);
        let is_visible = scope.contains(core, block);
        let is_misaligned = core.as_side(Side::Target, |core| {
            self.is_misaligned(core, place.start, self.grain.cell_bytes)
        });
        let is_a_cell = core.terms.and_not(is_visible, is_misaligned);
        Ok(core.terms.implies(is_a_cell, refines))
    }
}
