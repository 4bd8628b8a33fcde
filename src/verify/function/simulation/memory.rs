//! What is known of the memory that both sides share.
//!
//! Its contents are never encoded. A load gives an unknown value, which is remembered until something
//! may overwrite it. The target may access a place as the source has, and must repeat each store of
//! the source that is not overwritten before anything can look.

use std::rc::Rc;

use super::access;
use super::address::{Address, Object};
use super::compare::Effort;
use super::constants::part_of;
use super::facts::{Assertion, Claim};
use super::graph::{Node, Operands, Shape, Traits};
use super::state::{Debt, Knowledge, Point, State};
use super::target::{Stall, Urge};
use super::values::Computed;
use super::{Attempt, Simulation, Stuck};
use crate::ir::{Attr, Attributes, DataLayout, Instruction, Op, Type};
use crate::semantics::Side;

const MAX_CELLS: usize = 128;
/// How many cells the solver may compare with a pointer of the target.
const MAX_COMPARED: usize = 6;

/// What the target has not done to a cell, and the source has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lag {
    None,
    /// A store of what was there already. The target may leave it out.
    IdleStore,
    Store,
}

/// A place that has been accessed, and not freed since.
#[derive(Clone)]
pub struct Cell<'a> {
    pub address: Rc<Address>,
    pub ty: &'a Type,
    pub bytes: u64,
    /// A pointer to it that is neither undef nor poison, if there are any accesses.
    pub pointer: Node,
    /// What the source finds there. So does the target, unless it lags by a store.
    pub value: Option<Node>,
    /// The source's bytes are just what a store of the value leaves. After a load they need not be:
    /// it hides padding and provenance, and spreads poison.
    pub is_stored: bool,
    /// The source's.
    pub accesses: Vec<&'a Instruction>,
    /// The access whose `!tbaa` says which stores leave it alone.
    pub latest: Option<&'a Instruction>,
    pub lag: Lag,
}

/// The result of a call of the source that has no other effect.
pub struct Answer<'a> {
    pub call: &'a Instruction,
    pub arguments: Operands,
    pub value: Node,
    pub reads_memory: bool,
}

/// Which accesses of the source show that one of the target is defined.
#[derive(Clone, Copy)]
pub struct Excuses<'a> {
    layout: &'a DataLayout,
    /// Not so if the function promises not to read something.
    stores_cover_loads: bool,
}

impl Excuses<'_> {
    fn covers(self, made: &Instruction, access: &Instruction) -> bool {
        let is_of_kind = match (&made.op, &access.op) {
            (Op::Store(_), Op::Load(_)) => self.stores_cover_loads,
            (made, access) => std::mem::discriminant(made) == std::mem::discriminant(access),
        };
        is_of_kind && access::access_covers(made, access, self.layout)
    }
}

impl<'a> Cell<'a> {
    pub fn is_at_place_of(&self, other: &Cell) -> bool {
        self.address == other.address && self.ty == other.ty
    }

    pub fn allows(&self, access: &Instruction, excuses: Excuses) -> bool {
        self.accesses.iter().any(|made| excuses.covers(made, access))
    }

    /// This cell, with only those accesses that the other has had too.
    pub fn common_with(&self, other: &Cell<'a>, excuses: Excuses) -> Cell<'a> {
        let mut accesses = self.accesses.clone();
        accesses.retain(|it| other.allows(it, excuses));
        for &access in &other.accesses {
            let is_new = !accesses.iter().any(|it| excuses.covers(it, access));
            accesses.extend((is_new && self.allows(access, excuses)).then_some(access));
        }
        let has_same_type = |own: &&Instruction| {
            other.latest.is_some_and(|it| access::type_tag(it) == access::type_tag(own))
        };
        let lag = if self.lag.max(other.lag) == Lag::Store { Lag::Store } else { Lag::None };
        let (latest, is_stored) =
            (self.latest.filter(has_same_type), self.is_stored && other.is_stored);
        Cell { accesses, latest, lag, is_stored, ..self.clone() }
    }
}

impl<'a> Simulation<'a> {
    /// A cell of which nothing is known but that this instruction accesses it.
    fn cell(&mut self, access: &'a Instruction, pointer: Node) -> Attempt<Cell<'a>> {
        let ty = access::accessed_type(access);
        Ok(Cell {
            address: self.address(pointer),
            ty,
            bytes: self.layout().store_size(ty).ok_or(Stuck("an access has no size"))?,
            pointer,
            value: None,
            is_stored: false,
            accesses: Vec::new(),
            latest: Some(access),
            lag: Lag::None,
        })
    }

    /// Whether it would be undefined behaviour for the two to overlap, or they cannot.
    pub(super) fn are_apart(&self, a: &Cell, b: &Cell) -> bool {
        let lies_past = |a: &Cell, b: &Cell| {
            !a.accesses.is_empty() && self.lies_past(a.pointer, (&b.address, b.bytes))
        };
        self.addresses.are_apart((&a.address, Some(a.bytes)), (&b.address, Some(b.bytes)))
            || a.address.base == b.address.base && (lies_past(a, b) || lies_past(b, a))
            || a.latest.zip(b.latest).is_some_and(|(a, b)| access::have_unrelated_types(a, b))
    }

    /// Whether two cells hold one value, and are aligned so that they overlap wholly or not at all.
    fn hold_the_same(&self, a: &Cell, b: &Cell) -> bool {
        let is_aligned = |cell: &Cell| {
            let mut alignments =
                cell.accesses.iter().map(|it| access::alignment(it, self.layout()));
            alignments.any(|it| it >= Some(cell.bytes))
        };
        (a.value, a.ty) == (b.value, b.ty) && is_aligned(a) && is_aligned(b)
    }

    fn overlaps_lagging_store(&self, state: &State, cell: &Cell) -> bool {
        let mut lagging = state.cells.iter().filter(|it| it.lag == Lag::Store);
        lagging.any(|other| !other.is_at_place_of(cell) && !self.are_apart(other, cell))
    }

    /// Takes a cell out of the state, with this access of the source added.
    fn access_in_source(
        &mut self,
        state: &mut State<'a>,
        access: &'a Instruction,
        pointer: Node,
    ) -> Attempt<Cell<'a>> {
        let mut cell = self.cell(access, pointer)?;
        self.learn(&mut state.known, Claim::that(pointer, Assertion::InBounds(cell.bytes)));
        if let Some(index) = state.cells.iter().position(|it| it.is_at_place_of(&cell)) {
            let known = Rc::unwrap_or_clone(state.cells.remove(index));
            cell = Cell { pointer, latest: Some(access), ..known };
        }
        if !cell.allows(access, self.excuses()) {
            cell.accesses.push(access);
        }
        Ok(cell)
    }

    pub(super) fn excuses(&self) -> Excuses<'a> {
        Excuses { layout: self.layout(), stores_cover_loads: !self.restrictions.limits_accesses }
    }

    fn remember(&self, state: &mut State<'a>, cell: Cell<'a>) {
        if state.cells.len() >= MAX_CELLS
            && let Some(oldest) = state.cells.iter().position(|it| it.lag != Lag::Store)
        {
            state.cells.remove(oldest);
        }
        state.cells.push(cell.into());
    }

    /// What a cell holds if it is a part of a constant.
    fn fixed_contents(&mut self, cell: &Cell) -> Option<Node> {
        let Object::Global(index) = self.addresses.object(cell.address.base)? else { return None };
        let global = &self.program(Side::Source).module.globals[index];
        let whole = (&global.ty, global.fixed_contents()?);
        let part = part_of(whole, (cell.ty, cell.address.constant_offset()?), self.layout())?;
        Some(self.constant(cell.ty, &part))
    }

    pub(super) fn load_in_source(
        &mut self,
        state: &mut State<'a>,
        load: &'a Instruction,
    ) -> Attempt<Computed> {
        let pointer = self.operand(Side::Source, &state.values, &load.operands[0])?;
        let mut cell = self.access_in_source(state, load, pointer)?;
        cell.is_stored &= cell.value.is_some();
        cell.value = cell.value.or_else(|| self.fixed_contents(&cell));
        // What it finds may come of a choice that the source alone has stored.
        let mut lags = state.cells.iter().map(|it| it.lag).chain([cell.lag]);
        if cell.value.is_none() && lags.any(|lag| lag == Lag::Store) {
            state.known.open_choices.clear();
        }
        let is_shared = cell.value.is_some()
            || cell.lag == Lag::Store
            || !self.overlaps_lagging_store(state, &cell);
        let value = cell.value.unwrap_or_else(|| self.unknown(&load.ty, Attributes::default()));
        cell.value = is_shared.then_some(value);
        self.remember(state, cell);
        Ok(self.constrained(value, Attributes::default(), Some(load)))
    }

    /// The cell that a pointer of the target points to, if it is defined and the source has made
    /// such an access there.
    fn find_cell(
        &mut self,
        state: &mut State<'a>,
        (access, pointer): (&'a Instruction, Node),
        effort: Option<Effort>,
        is_wanted: impl Fn(&Cell) -> bool,
    ) -> Option<usize> {
        let (address, ty) = (self.address(pointer), access::accessed_type(access));
        let fitting = state.cells.iter().enumerate().rev().filter(|(_, cell)| {
            cell.ty == ty && is_wanted(cell) && cell.allows(access, self.excuses())
        });
        if let Some((index, cell)) = fitting.clone().find(|(_, cell)| cell.address == address) {
            let old = cell.pointer;
            let effort = effort.and(Some(Effort::Full));
            return self.is_defined_like(&mut state.known, [old, pointer], effort).then_some(index);
        }
        let is_computed = |base| !matches!(self.graph.shape(base), Shape::Unknown(_));
        let related = fitting.filter(|(_, cell)| match cell.address.base == address.base {
            true => cell.address.distance_to(&address).is_none(),
            false => is_computed(cell.address.base) || is_computed(address.base),
        });
        let related = Vec::from_iter(related.take(MAX_COMPARED).map(|(at, it)| (at, it.pointer)));
        let effort = if effort? == Effort::Full || related.len() == 1 {
            Effort::Fair
        } else {
            Effort::Glance
        };
        let is_same = |&(_, old): &(usize, Node)| {
            self.refines_if_defined(&mut state.known, [old, pointer], effort)
        };
        related.into_iter().find(is_same).map(|(index, _)| index)
    }

    /// Whether a pointer is defined, given that another with the same address is.
    pub(super) fn is_defined_like(
        &mut self,
        known: &mut Knowledge,
        [old, new]: [Node; 2],
        effort: Option<Effort>,
    ) -> bool {
        let claim = Claim::that(new, Assertion::Defined);
        old == new
            || self.is_evident(known.path, claim).is_some()
            || effort.is_some_and(|effort| {
                self.refines_if_defined(known, [old, new], effort)
                    || self.holds(known, claim, Effort::Fair)
            })
    }

    /// Whether a load is of a part of an object that is sure to be there, and promises nothing.
    fn is_harmless(&mut self, state: &mut State, load: &'a Instruction, pointer: Node) -> bool {
        let Ok(Cell { address, bytes, .. }) = self.cell(load, pointer) else { return false };
        let (Shape::Unknown(promises), Some(offset)) =
            (self.graph.shape(address.base), address.constant_offset())
        else {
            return false;
        };
        let is_lasting = match self.addresses.object(address.base) {
            Some(Object::Slot) => true,
            Some(Object::Global(_)) => !self.restrictions.limits_accesses,
            _ => false,
        };
        let alignment = access::alignment(load, self.layout()).unwrap_or(u64::MAX);
        is_lasting
            && !load.metadata.iter().any(access::is_promise_about_access)
            && offset.checked_add(bytes) <= promises.number(Attr::Dereferenceable)
            && offset.checked_add(bytes).is_some()
            && Some(alignment) <= promises.number(Attr::Align)
            && offset.is_multiple_of(alignment)
            && self.holds(&mut state.known, Claim::that(pointer, Assertion::Defined), Effort::Fair)
    }

    pub(super) fn may_load(
        &mut self,
        state: &mut State<'a>,
        load: &'a Instruction,
        pointer: Node,
        effort: Option<Effort>,
    ) -> bool {
        self.find_cell(state, (load, pointer), effort, |_| true).is_some()
    }

    /// Absent if the target must wait.
    pub(super) fn load_in_target(
        &mut self,
        state: &mut State<'a>,
        load: &'a Instruction,
        urge: Urge,
    ) -> Attempt<Option<Computed>> {
        let pointer = self.operand(Side::Target, &state.values, &load.operands[0])?;
        let found = self.find_cell(state, (load, pointer), urge.on_risks, |_| true);
        if urge.on_risks.is_none() && found.is_none_or(|at| state.cells[at].value.is_none()) {
            return Ok(None);
        }
        let new = self.cell(load, pointer)?;
        let index = found.or_else(|| state.cells.iter().position(|it| it.is_at_place_of(&new)));
        let cell = index.map_or(&new, |index| &state.cells[index]);
        let known = cell.value.or_else(|| self.fixed_contents(cell));
        let is_lagging = cell.lag == Lag::Store;
        if is_lagging || known.is_none() && self.overlaps_lagging_store(state, cell) {
            return Ok(None);
        }
        if found.is_none() && !self.is_harmless(state, load, pointer) {
            if !urge.is_forced {
                return Ok(None);
            }
            state.debts.push(Debt::Load(load, pointer));
        }
        let value = known.unwrap_or_else(|| self.unknown(&load.ty, Attributes::default()));
        match index {
            Some(index) if known.is_none() => {
                let cell = Rc::make_mut(&mut state.cells[index]);
                (cell.value, cell.is_stored) = (Some(value), false);
            }
            Some(_) => {}
            None => self.remember(state, Cell { value: Some(value), ..new }),
        }
        Ok(Some(self.constrained(value, Attributes::default(), Some(load))))
    }

    /// The target first does what it has to do before its own store, if it has one.
    pub(super) fn store_in_source(
        &mut self,
        mut state: State<'a>,
        at: Point,
    ) -> Attempt<Vec<State<'a>>> {
        let (_, store) = self.program(Side::Source).next(at);
        if !matches!(self.advance(&mut state, Urge::TO_A_STORE)?, Stall::Store | Stall::Event)
            && let Ok(mut forced) = self.force(state.clone(), at)
            && forced.iter_mut().all(|it| self.store(it, store).is_ok_and(|is_matched| is_matched))
        {
            return Ok(forced);
        }
        self.store(&mut state, store)?;
        Ok(vec![state])
    }

    /// Whether the target has made the same store.
    fn store(&mut self, state: &mut State<'a>, store: &'a Instruction) -> Attempt<bool> {
        let operands = self.operands(Side::Source, &state.values, store)?;
        let (value, pointer) = (operands[0], operands[1]);
        if self.graph.traits(value).contains(Traits::PRIVATE) {
            return Err(Stuck("an `alloca` escapes"));
        }
        let before = self.access_in_source(state, store, pointer)?;
        let known =
            before.value.filter(|_| before.lag != Lag::Store && !self.restrictions.needs_stores);
        let idle = Cell { lag: Lag::IdleStore, ..before.clone() };
        let cell = match known == Some(value) {
            true => idle.clone(),
            false => Cell { value: Some(value), is_stored: true, lag: Lag::Store, ..before },
        };
        if cell.lag == Lag::Store {
            self.overwrite(state, &cell);
        }
        self.remember(state, cell);
        self.pay_evident_debts(state);
        self.advance(state, Urge::BEFORE_A_JOIN)?;
        let is_left = |it: &Rc<Cell>| it.lag != Lag::None && it.is_at_place_of(&idle);
        let Some(index) = state.cells.iter().position(is_left) else { return Ok(true) };
        if state.cells[index].value == Some(value)
            && known
                .is_some_and(|known| self.refines(&mut state.known, [value, known], Effort::Glance))
        {
            state.cells[index] = idle.into();
        }
        Ok(false)
    }

    /// Forgets what a store to this cell, which is not in the state, may change.
    fn overwrite(&mut self, state: &mut State<'a>, written: &Cell) {
        state.answers.retain(|it| !it.reads_memory);
        state.cells.retain(|it| {
            let distance = written.address.distance_to(&it.address);
            let is_covered =
                distance.is_some_and(|at| at.saturating_add(it.bytes) <= written.bytes);
            !(is_covered && it.lag == Lag::Store)
        });
        for index in 0..state.cells.len() {
            let cell = state.cells[index].clone();
            if cell.value.is_some()
                && !self.are_apart(&cell, written)
                && !self.hold_the_same(&cell, written)
            {
                let cell = Rc::make_mut(&mut state.cells[index]);
                cell.value = None;
                cell.lag = if cell.lag == Lag::Store { Lag::Store } else { Lag::None };
            }
        }
    }

    /// Whether the source has made this store.
    pub(super) fn store_in_target(
        &mut self,
        state: &mut State<'a>,
        store: &'a Instruction,
        urge: Urge,
    ) -> Attempt<bool> {
        let operands = self.operands(Side::Target, &state.values, store)?;
        let (new, pointer) = (operands[0], operands[1]);
        let is_wanted =
            |cell: &Cell| cell.lag == Lag::IdleStore || cell.lag == Lag::Store && cell.is_stored;
        let Some(index) = self.find_cell(state, (store, pointer), urge.on_risks, is_wanted) else {
            return Ok(false);
        };
        let mut refines = |old| {
            old == new
                || urge.on_risks.is_some()
                    && self.refines(&mut state.known, [old, new], Effort::Full)
        };
        if !state.cells[index].value.is_some_and(&mut refines) {
            return Ok(false);
        }
        let cell = Rc::unwrap_or_clone(state.cells.remove(index));
        // To store back what was loaded spreads poison, and loses provenance.
        if cell.lag == Lag::IdleStore {
            self.overwrite(state, &cell);
        }
        state.cells.push(Cell { value: Some(new), lag: Lag::None, is_stored: true, ..cell }.into());
        Ok(true)
    }
}
