//! The log of writes, and what a read finds in it.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Scope;
use super::block::Object;
use super::cell::{Cell, Form, PARTIAL_BYTE, Piece, Poison};
use crate::ir::Bits;
use crate::semantics::call::{Conduct, POSITION_BITS};
use crate::semantics::pointer::{BLOCK_BITS, Pointer};
use crate::semantics::{Encoded, Machine, Origin, Side};
use crate::term::Signedness::Unsigned;
use crate::term::{Sort, Term, TermOp, Terms, Width};

/// The most writes and pieces that one instruction or comparison may look through.
const MAX_STEPS: usize = 200_000;
/// A pointer to an unknown block finds the contents of a constant only up to this many cells.
const MAX_ALIASED_CELLS: usize = 32;

/// `reads` are the variables in it that stand for undef.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Content {
    Pieces {
        pieces: Rc<[Piece]>,
        reads: Vec<Term>,
    },
    Fill {
        piece: Piece,
        reads: Vec<Term>,
    },
    /// What was at this place before the write.
    Copy(Pointer),
    Uninitialized,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Store {
    pub to: Pointer,
    pub size: Term,
    pub alignment: u64,
    pub content: Content,
}

/// What a call may have done to memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Havoc {
    /// The number of the call among all that have effects, from 1.
    pub position: Term,
    pub read: Scope,
    pub written: Scope,
    pub freed: Scope,
    /// The local blocks that it may leave pointers to.
    pub known: Scope,
    /// Whether what it writes is known to include undef.
    pub leaves_undef: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Change {
    Store(Store),
    Life { pointer: Pointer, alive: bool },
    Havoc(Havoc),
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Write {
    pub guard: Term,
    pub change: Change,
}

/// A cell, as a distance from a pointer of known alignment.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub start: Pointer,
    pub alignment: u64,
    pub distance: u64,
}

/// The state of the reads for one instruction or comparison.
pub(super) struct Reader {
    /// The conditions that hold wherever the result is used, and what follows for guards.
    truths: FxHashSet<Term>,
    guards: FxHashMap<Term, Term>,
    /// The variables of undef that were met.
    reads: FxHashSet<Term>,
    /// What uninitialized memory holds in the next cell; if absent, an undef of its own.
    pub blank: Option<(Piece, Vec<Term>)>,
    /// When memory from outside, read as a pointer, holds something else.
    pub is_no_pointer: Term,
    steps: usize,
}

impl Reader {
    pub fn new(terms: &Terms, given: Term) -> Reader {
        let (mut truths, mut pending) = (FxHashSet::default(), vec![given]);
        while let Some(truth) = pending.pop() {
            if truths.insert(truth) {
                pending.extend(terms.operands::<2>(truth, TermOp::And).into_iter().flatten());
            }
        }
        let (guards, reads) = Default::default();
        Reader { truths, guards, reads, blank: None, is_no_pointer: Term::FALSE, steps: 0 }
    }

    /// What is left of a guard, given the truths.
    fn residue(&mut self, terms: &mut Terms, guard: Term) -> Term {
        if guard == Term::TRUE || self.truths.contains(&guard) {
            return Term::TRUE;
        }
        if let Some(&known) = self.guards.get(&guard) {
            return known;
        }
        let residue = match terms.operands::<2>(guard, TermOp::And) {
            _ if self.truths.contains(&terms.not(guard)) => Term::FALSE,
            Some(parts) => {
                let [a, b] = parts.map(|part| self.residue(terms, part));
                terms.and(a, b)
            }
            None => guard,
        };
        self.guards.insert(guard, residue);
        residue
    }

    pub fn into_reads(self) -> Vec<Term> {
        let mut reads: Vec<Term> = self.reads.into_iter().collect();
        reads.sort_unstable();
        reads
    }
}

impl Machine {
    pub(super) fn record(&mut self, condition: Term, change: Change) {
        let reached = self.run().reached;
        let guard = self.terms.and(reached, condition);
        if guard != Term::FALSE {
            self.frame().log.push(Rc::new(Write { guard, change }));
        }
    }

    pub(in crate::semantics) fn record_havoc(&mut self, havoc: Havoc) {
        if havoc.written != Scope::default() || havoc.freed != Scope::default() {
            self.record(Term::TRUE, Change::Havoc(havoc));
        }
    }

    /// Whether the pointer's block is dead at a moment of the executing side, where `given` holds.
    pub(super) fn is_dead(&mut self, pointer: Pointer, moment: usize, given: Term) -> Term {
        let mut reader = Reader::new(&self.terms, given);
        let mut is_dead = self.is_dead_at_entry(pointer);
        for index in 0..moment {
            let write = self.frame().log[index].clone();
            let (hit, becomes_dead) = match &write.change {
                Change::Store(_) => continue,
                Change::Life { pointer: changed, alive } => {
                    (self.is_same_block(pointer.block, changed.block), !alive)
                }
                Change::Havoc(havoc) => {
                    let causes = [
                        self.is_in_scope(&havoc.freed, pointer.block),
                        self.is_on_heap(pointer),
                        self.unknown("freed", &[havoc.position, pointer.block], Sort::Bool),
                    ];
                    let is_freed = self.terms.all(causes);
                    (self.unless_spared(is_freed, pointer), true)
                }
            };
            let guard = reader.residue(&mut self.terms, write.guard);
            let (happens, state) = (self.terms.and(guard, hit), self.terms.bool(becomes_dead));
            is_dead = self.terms.ite(happens, state, is_dead);
        }
        is_dead
    }

    /// When a callee that might free the block does. A source that is `nofree` lets it free only what
    /// is newer than the source, and LLVM's passes take `dereferenceable` to hold for good.
    fn unless_spared(&mut self, is_freed: Term, pointer: Pointer) -> Term {
        if is_freed == Term::FALSE {
            return is_freed;
        }
        let is_promised = self.is_in_scope(&self.memory.dereferenceable.clone(), pointer.block);
        let is_doubtful = self.terms.and(is_freed, is_promised);
        self.doubt(
            is_doubtful,
            "whether a callee may free what is `dereferenceable` is not modelled",
        );
        if self.frame_of(Side::Source).contract.conduct.contains(Conduct::FREE) {
            return is_freed;
        }
        let is_older = self.is_in_scope(&self.memory.arguments.clone(), pointer.block);
        let is_freed = self.terms.and_not(is_freed, is_older);
        self.doubt(is_freed, "which blocks a `nofree` function may free is not modelled");
        is_freed
    }

    /// What a cell holds at a moment of the executing side.
    pub(super) fn look_up(
        &mut self,
        reader: &mut Reader,
        moment: usize,
        place: Place,
        form: Form,
    ) -> Encoded<Cell> {
        let at = self.advance(place.start, place.distance);
        // The latest write comes first.
        let mut cases: Vec<(Term, Cell)> = Vec::new();
        let mut passed_a_call = false;
        for index in (0..moment).rev() {
            reader.steps += 1;
            if reader.steps > MAX_STEPS {
                return Err(self.too_large("too many writes may reach this read"));
            }
            let write = self.frame().log[index].clone();
            let guard = reader.residue(&mut self.terms, write.guard);
            match &write.change {
                _ if guard == Term::FALSE => {}
                Change::Life { .. } => {}
                Change::Store(store) => {
                    let same_block = self.is_same_block(at.block, store.to.block);
                    let guard = self.terms.and(guard, same_block);
                    if guard != Term::FALSE {
                        for (hit, cell) in self.look_in(reader, index, store, place, form)? {
                            cases.push((self.terms.and(guard, hit), cell));
                        }
                    }
                }
                Change::Havoc(havoc) => {
                    let hit = self.is_overwritten(havoc, at);
                    if hit != Term::FALSE {
                        let cell = self.unknown_cell(reader, Some(havoc), at, form);
                        cases.push((self.terms.and(guard, hit), cell));
                        passed_a_call = true;
                    }
                }
            }
            if cases.last().is_some_and(|(condition, _)| *condition == Term::TRUE) {
                break;
            }
        }
        let oldest = match cases.pop_if(|(condition, _)| *condition == Term::TRUE) {
            Some((_, cell)) => cell,
            None => self.initial_cell(reader, place, form)?,
        };
        let cell = self.first_that_holds(&cases, oldest);
        let is_read_only = if passed_a_call { self.is_read_only(at) } else { Term::FALSE };
        if is_read_only == Term::FALSE {
            return Ok(cell);
        }
        let initial = self.initial_cell(reader, place, form)?;
        Ok(self.choose_cell(is_read_only, &initial, &cell))
    }

    fn first_that_holds(&mut self, cases: &[(Term, Cell)], otherwise: Cell) -> Cell {
        let cases = cases.iter().rev();
        cases.fold(otherwise, |older, (condition, cell)| self.choose_cell(*condition, cell, &older))
    }

    /// A call that can read a cell can write back what it read, so it may as well write. Any other
    /// chooses whether to.
    fn is_overwritten(&mut self, havoc: &Havoc, at: Pointer) -> Term {
        let may_write = self.is_in_scope(&havoc.written, at.block);
        if havoc.read == havoc.written || may_write == Term::FALSE {
            return may_write;
        }
        let may_read = self.is_in_scope(&havoc.read, at.block);
        let chooses = self.unknown("writes", &[havoc.position, at.block, at.offset], Sort::Bool);
        let writes = self.terms.or(may_read, chooses);
        self.terms.and(may_write, writes)
    }

    /// What a store to the same block may have put in the cell, and under which conditions.
    fn look_in(
        &mut self,
        reader: &mut Reader,
        moment: usize,
        store: &Store,
        place: Place,
        form: Form,
    ) -> Encoded<Vec<(Term, Cell)>> {
        let gap = self.terms.sub(place.start.offset, store.to.offset);
        let distance = self.terms.int_like(gap, place.distance.into());
        let inner = self.terms.add(gap, distance);
        let alignment = place.alignment.min(store.alignment);
        if let Content::Pieces { pieces, reads } = &store.content {
            let cell_bytes = self.memory.grain.cell_bytes;
            let known = self.terms.as_bits(inner).map(|bits| bits.to_u64().unwrap_or(u64::MAX));
            // Both addresses are multiples of this, so most pieces cannot be the one.
            let step = alignment.max(cell_bytes);
            let first = known.unwrap_or(place.distance % step) / cell_bytes;
            let candidates = (first..pieces.len() as u64).step_by((step / cell_bytes) as usize);
            let mut found = Vec::new();
            for index in candidates.take(if known.is_some() { 1 } else { usize::MAX }) {
                let wanted = i128::from(index * cell_bytes) - i128::from(place.distance);
                let hit = self.terms.eq_int(gap, wanted);
                found.push((hit, self.view(&pieces[index as usize], form)));
            }
            reader.steps += found.len();
            reader.reads.extend(reads.iter().filter(|_| !found.is_empty()));
            return Ok(found);
        }
        let hit = self.terms.ult(inner, store.size);
        let cell = match &store.content {
            _ if hit == Term::FALSE => return Ok(Vec::new()),
            Content::Fill { piece, reads } => {
                reader.reads.extend(reads);
                self.view(piece, if let Form::Partial(_) = form { Form::Data } else { form })
            }
            Content::Copy(from) => {
                let start = Pointer { offset: self.terms.add(from.offset, gap), ..*from };
                self.look_up(reader, moment, Place { start, alignment, ..place }, form)?
            }
            _ => self.blank_cell(reader, form),
        };
        Ok(vec![(hit, cell)])
    }

    fn blank_cell(&mut self, reader: &mut Reader, form: Form) -> Cell {
        let (piece, reads) = reader.blank.clone().unwrap_or_else(|| {
            let width = match form {
                Form::Pointer(space, _) => self.pointer_bits(space),
                _ => self.cell_bits(),
            };
            let bits = self.choice(Origin::Undef, Sort::bits(width));
            (Piece { bits, poison: self.whole_cell(Term::FALSE), form }, vec![bits])
        });
        reader.reads.extend(reads);
        self.view(&piece, form)
    }

    /// Whether the program computes the pointer from the object, and does not merely receive it.
    fn names_object(&self, block: Term, object: &Object) -> bool {
        let number = Bits::new(BLOCK_BITS, object.number.into());
        let (mut seen, mut pending) = (FxHashSet::default(), vec![block]);
        while let Some(term) = pending.pop() {
            match self.terms.operands(term, TermOp::Ite) {
                Some([_, a, b]) if seen.insert(term) => pending.extend([a, b]),
                _ if self.terms.as_bits(term) == Some(&number) => return true,
                _ => {}
            }
        }
        false
    }

    fn initial_cell(&mut self, reader: &mut Reader, place: Place, form: Form) -> Encoded<Cell> {
        let at = self.advance(place.start, place.distance);
        let (mut cases, mut is_blank) = (Vec::new(), Term::FALSE);
        for (is_it, object) in self.objects_of(at) {
            if object.storage.is_own() {
                is_blank = self.terms.or(is_blank, is_it);
            }
            let Some(initializer) = object.initializer.get() else { continue };
            let is_affordable = |content: &&Content| match content {
                Content::Pieces { pieces, .. } if pieces.len() > MAX_ALIASED_CELLS => {
                    self.names_object(at.block, &object)
                }
                _ => true,
            };
            let Some(content) = initializer.as_ref().filter(is_affordable).cloned() else {
                self.doubt(is_it, &format!("the contents of `{}` are not modelled", object.name));
                continue;
            };
            let to = self.block_pointer(at.space, object.number);
            let store = Store { to, size: object.size, alignment: object.alignment, content };
            for (hit, cell) in self.look_in(reader, 0, &store, place, form)? {
                cases.push((self.terms.and(is_it, hit), cell));
            }
        }
        if is_blank != Term::FALSE {
            cases.push((is_blank, self.blank_cell(reader, form)));
        }
        let unknown = self.unknown_cell(reader, None, at, form);
        Ok(self.first_that_holds(&cases, unknown))
    }

    /// What the outside world has put in a cell: at entry, or in this call. What
    /// it holds as data and as a pointer are unrelated functions.
    fn unknown_cell(
        &mut self,
        reader: &mut Reader,
        call: Option<&Havoc>,
        at: Pointer,
        form: Form,
    ) -> Cell {
        let (entry, nothing) = (self.number(POSITION_BITS, 0), Scope::default());
        let (position, known) = call.map_or((entry, &nothing), |call| (call.position, &call.known));
        let place = [position, at.block, at.offset];
        let units = 0..self.whole_cell(Term::FALSE).len();
        let poison = units.map(|unit| self.unknown(&format!("poison{unit}"), &place, Sort::Bool));
        let mut poison: Poison = poison.collect();
        if let Form::Partial(width) = form {
            let differs = self.unknown(&format!("other-type{width}"), &place, Sort::Bool);
            self.doubt(differs, PARTIAL_BYTE);
            poison.iter_mut().for_each(|poison| *poison = self.terms.or(*poison, differs));
        }
        if let Form::Pointer(space, index) = form {
            let back = index * self.memory.grain.cell_bytes;
            let back = self.terms.int_like(at.offset, back.into());
            let start = [position, at.block, self.terms.sub(at.offset, back)];
            let sort = Sort::bits(self.pointer_bits(space));
            let any = self.unknown(&format!("pointer.{}", space.0), &start, sort);
            let bits = self.pointer_from_outside(space, any, known);
            return Cell { bits, poison, mark: reader.is_no_pointer };
        }
        let may_be_undef =
            self.memory.outside_may_be_undef || call.is_some_and(|call| call.leaves_undef);
        let reads = may_be_undef.then_some(&mut reader.reads);
        let bits = self.outside_bits("data", &place, self.cell_bits(), reads);
        let mark = self.unknown("provenance", &place, Sort::bits(BLOCK_BITS - 1));
        let mut mark = self.terms.resize(Unsigned, mark, Width::Fixed(BLOCK_BITS));
        if !self.memory.grain.moves_pointers {
            let (possible, none) = (self.hidden_contents(), self.number(BLOCK_BITS, 0));
            mark = self.terms.ite(possible, mark, none);
        }
        Cell { bits, poison, mark }
    }

    /// Whether memory may hold what a load of data loses, such as provenance or poison in a part of
    /// a cell, although neither function shows it. That stops a proof but makes no counterexample.
    pub(super) fn hidden_contents(&mut self) -> Term {
        self.switch("hidden-contents")
    }
}
