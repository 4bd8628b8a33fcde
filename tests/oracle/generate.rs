//! Small random programs. Each draws on a few sorts of step, so that those meet each other often.

use fastrand::Rng;

use super::attribute::*;
use super::program::*;
use super::world::{one_in, pick};

/// A program with this many steps gets no more.
const LONGEST: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Load,
    Store,
    Call,
    Alloca,
    Lifetime,
    Malloc,
    Free,
    Memcpy,
    Memset,
    Offset,
    ComparePointers,
    Compare,
    Assume,
    Arithmetic,
    Select,
    Freeze,
    PointerToInt,
    Errno,
    SideEffect,
    Repeat,
}

/// Each sort, the percentage of programs that may use it, and its weight in those.
const SORTS: [(Sort, u32, usize); 20] = [
    (Sort::Load, 75, 4),
    (Sort::Store, 75, 4),
    (Sort::Call, 70, 6),
    (Sort::Alloca, 35, 2),
    (Sort::Lifetime, 15, 5),
    (Sort::Malloc, 12, 3),
    (Sort::Free, 20, 3),
    (Sort::Memcpy, 20, 3),
    (Sort::Memset, 12, 2),
    (Sort::Offset, 30, 2),
    (Sort::ComparePointers, 20, 3),
    (Sort::Compare, 12, 2),
    (Sort::Assume, 12, 3),
    (Sort::Arithmetic, 15, 2),
    (Sort::Select, 10, 2),
    (Sort::Freeze, 12, 3),
    (Sort::PointerToInt, 8, 2),
    (Sort::Errno, 3, 2),
    (Sort::SideEffect, 2, 2),
    (Sort::Repeat, 30, 2),
];

/// Half of the programs keep to one of these, where steps that bear on each other are dense.
/// Half of those keep to its order too, in which things are made before they are used.
const THEMES: [&[Sort]; 8] = {
    use Sort::*;
    [
        &[Store, Load, Call, Call, Free, Free],
        &[Offset, Memset, Store, Load, Load, Free],
        &[Malloc, Malloc, Store, Free, Free, ComparePointers, ComparePointers],
        &[Alloca, Lifetime, Lifetime, Lifetime, Lifetime, ComparePointers, ComparePointers],
        &[Alloca, Store, Store, Memcpy, Call, Call, Load, Load, Compare],
        &[Freeze, Store, Store, Call, Call, Assume, Assume, Compare],
        &[Offset, ComparePointers, Assume, Call, Call, Call, Store, Store],
        &[Errno, Store, Store, Call, Call, Load],
    ]
};

pub struct Generator {
    pub rng: Rng,
    /// The current program's sorts of step, and the types that it loads and stores.
    pub sorts: Vec<Sort>,
    pub types: [Type; 2],
    in_order: bool,
    /// Its callees mostly write nothing.
    pub calm: bool,
}

impl Generator {
    pub fn new(seed: u64) -> Generator {
        Generator {
            rng: Rng::with_seed(seed),
            sorts: Vec::new(),
            types: [I8; 2],
            in_order: false,
            calm: false,
        }
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        pick(&mut self.rng, options)
    }

    pub fn one_in(&mut self, times: u32) -> bool {
        one_in(&mut self.rng, times)
    }

    /// A module that may not be valid.
    pub fn module(&mut self) -> Module {
        self.sorts = vec![Sort::Load, Sort::Store];
        for (sort, percentage, weight) in SORTS {
            if self.rng.u32(..100) < percentage {
                self.sorts.extend(vec![sort; weight]);
            }
        }
        let themed = self.one_in(2);
        if themed {
            self.sorts = self.pick(&THEMES).to_vec();
        }
        self.in_order = themed && self.one_in(2);
        self.calm = self.sorts.contains(&Sort::Freeze) || self.one_in(5);
        let types =
            [I8, I8, I8, I8, Type::Int(16), Type::Int(32), I64, Type::Pointer, Type::Pointer];
        self.types = [self.pick(&types), self.pick(&types)];
        if self.sorts.contains(&Sort::Freeze) {
            self.types[0] = I8;
        }
        let branches = self.one_in(10);
        let allocates = self.sorts.contains(&Sort::Lifetime) || self.sorts.contains(&Sort::Malloc);
        let pointers = if allocates { [0, 0, 0, 0, 1, 2] } else { [1, 1, 1, 2, 2, 2] };
        let mut parameters = vec![Type::Pointer; self.pick(&pointers)];
        parameters.extend(self.one_in(3).then_some(I8));
        parameters.extend((branches || self.sorts.contains(&Sort::Select)).then_some(I1));
        let attributes = Attributes::none(parameters.len());
        let mut module = Module {
            globals: (0..self.pick(&[0, 0, 0, 0, 1, 1, 2])).map(|_| self.global()).collect(),
            callees: if self.sorts.contains(&Sort::Call) { self.callees() } else { Vec::new() },
            signature: Signature { parameters, result: None, attributes },
            body: Body::default(),
        };
        self.write_body(&mut module, branches);
        let mut signature = module.signature.clone();
        for _ in 0..self.pick(&[0, 0, 0, 1, 1, 2, 3]) {
            self.add_attribute(&mut signature);
        }
        if signature.parameters.first() == Some(&Type::Pointer) && self.one_in(25) {
            signature.attributes.parameters[0] = vec![Attribute::ByVal];
        }
        Module { signature, ..module }
    }

    fn write_body(&mut self, module: &mut Module, branches: bool) {
        for sort in [Sort::Alloca, Sort::Lifetime, Sort::Malloc, Sort::Freeze] {
            if self.sorts.contains(&sort) {
                self.append(module, if sort == Sort::Lifetime { Sort::Alloca } else { sort });
            }
        }
        let echoes =
            [Sort::Freeze, Sort::Call, Sort::Assume].iter().all(|s| self.sorts.contains(s))
                && self.one_in(3)
                && self.append_echo(module).is_some();
        let length = self.pick(if echoes { &[1, 2] } else { &[2, 3, 3, 4, 4, 5, 6] });
        let mut plan: Vec<usize> =
            (0..length).map(|_| self.rng.usize(..self.sorts.len())).collect();
        if self.in_order {
            plan.sort();
        }
        let branch_at = branches.then(|| self.rng.usize(..length.min(4)));
        for (position, index) in plan.into_iter().enumerate() {
            if branch_at == Some(position) {
                self.append_branch(module);
            } else if module.body.steps.len() < LONGEST {
                self.append(module, self.sorts[index]);
            }
        }
        let parameters = module.signature.parameters.len();
        let values = module.values_before(module.body.steps.len());
        let results = &values[parameters..];
        module.body.returned = match self.rng.u32(..10) {
            0 => self.rng.choice(&values).copied(),
            1 => Some(self.operand(module, module.body.steps.len(), I8)),
            2 => None,
            _ => {
                results.iter().rev().find(|result| !is_slot(&module.body.steps, **result)).copied()
            }
        };
        module.signature.result = module.body.returned.map(Operand::ty);
        self.prune(&mut module.body);
    }

    /// Removes most of the steps whose result nothing uses.
    fn prune(&mut self, body: &mut Body) {
        for position in (0..body.steps.len()).rev() {
            let step = &body.steps[position];
            let unused = step.result().is_some_and(|result| !body.mentions(result));
            if unused && !matches!(step.op, Op::Call { .. }) && !self.one_in(6) {
                body.steps.remove(position);
            }
        }
    }

    /// An `assume` comes with something to assume, and a slot often with a lifetime and contents.
    fn append(&mut self, module: &mut Module, sort: Sort) {
        if sort == Sort::Assume && module.body.steps.last().is_none_or(|s| s.ty != Some(I1)) {
            self.append(module, Sort::Compare);
        }
        let Some(step) = self.step(module, module.body.steps.len(), sort) else { return };
        let block = step.result();
        module.body.steps.push(step);
        if let Some(to) = block.filter(|block| is_slot(&module.body.steps, *block)) {
            if self.sorts.contains(&Sort::Lifetime) && self.one_in(2) {
                push(module, None, Op::LifetimeStart(to));
            }
            if self.sorts.contains(&Sort::Load) && !self.one_in(3) {
                let value = self.operand(module, module.body.steps.len(), self.types[0]);
                push(module, None, Op::Store { value, to, align: 1 });
            }
        }
    }

    /// Shows a chosen byte to a callee, and assumes that the answer is that byte. Independent steps
    /// almost never line up so, and it tells whether the choice is made before the answer.
    fn append_echo(&mut self, module: &mut Module) -> Option<()> {
        let at = module.body.steps.len();
        let mut call = self.call(module, at).filter(|call| call.ty == Some(I8))?;
        let freeze = module.body.steps.last_mut().filter(|s| matches!(s.op, Op::Freeze(_)))?;
        freeze.op = Op::Freeze(Operand::Poison(I8));
        let (chosen, answer) = (freeze.result()?, call.result()?);
        let shown = call.op.operands_mut().pop()?;
        let store = Op::Store { value: chosen, to: *shown, align: 1 };
        let in_memory = shown.ty() == Type::Pointer;
        if !in_memory {
            *shown = chosen;
        }
        module.body.steps.push(call);
        if in_memory {
            let name = module.unused_name();
            module.body.steps.insert(at, Step { name, ty: None, op: store });
        }
        push(module, Some(I1), Op::Compare(Predicate::Eq, answer, chosen));
        self.append(module, Sort::Assume);
        Some(())
    }

    fn append_branch(&mut self, module: &mut Module) {
        let condition = self.operand(module, module.body.steps.len(), I1);
        push(module, None, Op::If(condition));
        let ty = self.types[0];
        let [then, otherwise] = [Op::Else, Op::Join].map(|end| {
            for _ in 0..self.pick(&[0, 1, 1, 2]) {
                let sort = pick(&mut self.rng, &self.sorts);
                self.append(module, sort);
            }
            let incoming = self.operand(module, module.body.steps.len(), ty);
            push(module, None, end);
            incoming
        });
        if self.one_in(2) {
            push(module, Some(ty), Op::Phi(then, otherwise));
        }
    }

    pub fn global(&mut self) -> Global {
        use GlobalKind::*;
        let kind = self
            .pick(&[Declared, Declared, Variable, Variable, Weak, Constant, Constant, Internal]);
        let size = self.pick(&[4, 8]).max(self.types[0].size());
        Global {
            kind,
            size,
            align: self.pick(&[size, size, 1]),
            initializer: self.pick(&[0, 1, 2, 258]),
        }
    }

    pub fn callees(&mut self) -> Vec<Callee> {
        if !self.one_in(25) {
            return (0..self.pick(&[1, 1, 2])).map(|_| self.declaration()).collect();
        }
        let attributes = Attributes::none(1);
        let signature = Signature { parameters: vec![Type::Pointer], result: Some(I8), attributes };
        let mut definitions = vec![Definition::Here(self.helper(&signature))];
        if self.one_in(2) {
            definitions.extend([Definition::Here(self.helper(&signature)), Definition::Alias(0)]);
        }
        let callee = |definition| Callee { signature: signature.clone(), definition };
        definitions.into_iter().map(callee).collect()
    }

    fn helper(&mut self, signature: &Signature) -> Body {
        let (signature, body) = (signature.clone(), Body::default());
        let mut module = Module { globals: Vec::new(), callees: Vec::new(), signature, body };
        for _ in 0..self.rng.u32(..3) {
            let sort = self.pick(&[Sort::Load, Sort::Store]);
            self.append(&mut module, sort);
        }
        let returned = Some(self.operand(&module, module.body.steps.len(), I8));
        Body { returned, ..module.body }
    }

    fn declaration(&mut self) -> Callee {
        let mut parameters = vec![Type::Pointer; self.pick(&[0, 1, 1, 1, 1, 2])];
        let chooses = self.sorts.contains(&Sort::Freeze);
        parameters.extend(self.one_in(if chooses { 2 } else { 5 }).then_some(I8));
        let result = self.pick(&[None, None, Some(I8), Some(Type::Pointer)]);
        let result = if chooses && !self.one_in(4) { Some(I8) } else { result };
        let mut attributes = Attributes::none(parameters.len());
        if self.calm || !self.one_in(4) {
            attributes.function.push(Attribute::Memory(self.effects()));
        }
        let tame = !self.one_in(if self.calm { 2 } else { 3 });
        for attribute in [Attribute::NoUnwind, Attribute::WillReturn, Attribute::NoFree] {
            if self.one_in(6) != tame {
                attributes.function.push(attribute);
            }
        }
        for (ty, list) in parameters.iter().zip(&mut attributes.parameters) {
            if *ty == Type::Pointer && self.one_in(3) {
                let captures = Attribute::Captures(Captures::Nothing);
                list.push(self.pick(&[captures, captures, captures, Attribute::ByVal]));
            }
        }
        let mut signature = Signature { parameters, result, attributes };
        for _ in 0..self.pick(&[0, 0, 1, 1, 2]) {
            self.add_attribute(&mut signature);
        }
        let attributes = &mut signature.attributes;
        let allocates = Effects::of(&attributes.function).inaccessible == Rights::ALL
            && attributes.parameters.iter().all(|list| !list.contains(&Attribute::Returned));
        if result == Some(Type::Pointer) && allocates && self.one_in(3) {
            attributes.result.push(Attribute::NoAlias);
        }
        Callee { signature, definition: Definition::Elsewhere }
    }

    fn effects(&mut self) -> Effects {
        let rights = self.pick(&[Rights::READ, Rights::WRITE, Rights::WRITE, Rights::ALL]);
        let [none, read, all] = [Rights::NONE, Rights::READ, Rights::ALL].map(Effects::everywhere);
        match self.rng.u32(..16) {
            _ if self.sorts.contains(&Sort::Errno) && self.one_in(2) => self.pick(&[
                Effects { errno: Rights::WRITE, ..none },
                Effects { errno: Rights::NONE, ..all },
            ]),
            _ if self.calm && !self.one_in(3) => self.pick(&[none, read, read]),
            0..2 => none,
            2..4 => read,
            4 => Effects::everywhere(Rights::WRITE),
            5..10 => Effects { arguments: rights, ..none },
            10 => Effects { inaccessible: rights, ..none },
            11 => Effects { arguments: rights, inaccessible: Rights::ALL, ..none },
            12 => Effects { errno: Rights::WRITE, ..none },
            13 => Effects { arguments: Rights::ALL, ..read },
            14 => Effects { arguments: self.pick(&[Rights::NONE, Rights::READ]), ..all },
            _ => Effects { errno: Rights::NONE, ..all },
        }
    }

    /// An attribute that any value of this type can have.
    pub fn value_attribute(&mut self, ty: Type) -> Attribute {
        use Attribute::*;
        let size = self.pick(&[1, 2, 4, 4, 8]);
        match ty {
            Type::Pointer => self.pick(&[
                NoUndef,
                NonNull,
                Align(size.max(2)),
                Dereferenceable(size),
                Dereferenceable(size),
                DereferenceableOrNull(size),
            ]),
            I8 => self.pick(&[NoUndef, NoUndef, Range(0, 2), Range(1, 0), Range(0, 128)]),
            Type::Int(_) => NoUndef,
        }
    }

    fn pointer_attribute(&mut self) -> Attribute {
        use {self::Captures as C, Attribute::*};
        let captures = [
            C::Nothing,
            C::Nothing,
            C::Nullness,
            C::Address,
            C::AddressAndReading,
            C::ThroughResult,
        ];
        let accesses_implicitly = [Sort::Free, Sort::Errno].iter().any(|s| self.sorts.contains(s));
        match self.rng.u32(..16) {
            _ if accesses_implicitly && self.one_in(2) => NoAlias,
            _ if self.sorts.contains(&Sort::Call) && self.one_in(4) => {
                Captures(self.pick(&captures))
            }
            0..5 => Captures(self.pick(&captures)),
            5 => Initializes(self.pick(&[1, self.types[0].size(), 4])),
            6..9 => NoAlias,
            9..13 => self.pick(&[ReadOnly, ReadOnly, WriteOnly, WriteOnly, ReadNone]),
            _ => self.pick(&[NoFree, Writable, Writable, DeadOnReturn, DeadOnReturn, DeadOnUnwind]),
        }
    }

    /// Adds an attribute anywhere, unless it does not go with those that are there.
    pub fn add_attribute(&mut self, signature: &mut Signature) -> Option<Attribute> {
        use Attribute::*;
        let mut attributes = signature.attributes.clone();
        let index = self.rng.usize(..signature.parameters.len().max(1));
        let (list, attribute) =
            match (self.rng.u32(..20), signature.parameters.get(index), signature.result) {
                (0..9, Some(Type::Pointer), _) => {
                    (&mut attributes.parameters[index], self.pointer_attribute())
                }
                (9..11, Some(ty), _) => {
                    (&mut attributes.parameters[index], self.value_attribute(*ty))
                }
                (11..13, Some(ty), Some(result)) if *ty == result => {
                    (&mut attributes.parameters[index], Returned)
                }
                (13..15, _, Some(ty)) => (&mut attributes.result, self.value_attribute(ty)),
                _ if self.one_in(2) => (&mut attributes.function, Memory(self.effects())),
                _ if self.one_in(12) => (&mut attributes.function, NoReturn),
                _ => (&mut attributes.function, self.pick(&[NoFree, NoUnwind, WillReturn])),
            };
        list.push(attribute);
        let sized = list.iter().any(|other| matches!(other, Dereferenceable(_)));
        if attribute == Writable && !sized {
            list.push(Dereferenceable(self.pick(&[1, 4, 8])));
        }
        attributes.are_compatible().then(|| {
            signature.attributes = attributes;
            attribute
        })
    }

    /// A value of this type for the step at this position, most often a recent one.
    pub fn operand(&mut self, module: &Module, position: usize, ty: Type) -> Operand {
        let mut options = module.values_before(position);
        options.splice(0..0, (0..module.globals.len()).map(Operand::Global));
        options.retain(|option| option.ty() == ty);
        let constant_odds = if ty == Type::Pointer {
            30
        } else if ty == I1 {
            10
        } else {
            4
        };
        if options.is_empty() || self.one_in(constant_odds) {
            return match ty {
                _ if self.one_in(20) => Operand::Poison(ty),
                Type::Pointer => Operand::Null,
                _ => Operand::Int(ty, self.pick(&[0, 0, 1, 1, 2, 256, 257, u64::MAX]) & ty.mask()),
            };
        }
        if self.one_in(if ty == Type::Pointer { 6 } else { 2 }) {
            options[options.len() - 1]
        } else {
            self.pick(&options)
        }
    }

    /// A pointer that is worth accessing.
    pub fn address(&mut self, module: &Module, position: usize) -> Option<Operand> {
        let pointer = self.operand(module, position, Type::Pointer);
        matches!(pointer, Operand::Local(..) | Operand::Global(_)).then_some(pointer)
    }

    pub fn any_step(&mut self, module: &Module, position: usize) -> Option<Step> {
        let sort = pick(&mut self.rng, &self.sorts);
        self.step(module, position, sort)
    }

    fn step(&mut self, module: &Module, at: usize, sort: Sort) -> Option<Step> {
        let earlier = &module.body.steps[..at];
        let ty = self.pick(&[self.types[0], self.types[0], self.types[1]]);
        let align = self.pick(&[1, ty.size()]);
        let size = self.pick(&[ty.size(), 4, 8]);
        let predicate = self.pick(&[Predicate::Eq, Predicate::Eq, Predicate::Ne, Predicate::Ult]);
        let computed =
            |ty: Type| earlier.iter().rev().filter_map(Step::result).find(|r| r.ty() == ty);
        let (result, op) = match sort {
            Sort::Load => {
                (Some(ty), Op::Load { from: self.address(module, at)?, align, metadata: vec![] })
            }
            Sort::Store => (
                None,
                Op::Store {
                    value: self.operand(module, at, ty),
                    to: self.address(module, at)?,
                    align,
                },
            ),
            Sort::Call => return self.call(module, at),
            Sort::Alloca => {
                let slots = earlier.iter().filter(|step| matches!(step.op, Op::Alloca { .. }));
                (slots.count() < 2).then_some(())?;
                let size = size.max(self.types[0].size()).max(self.types[1].size());
                (Some(Type::Pointer), Op::Alloca { size, align: self.pick(&[size, size, 8, 1]) })
            }
            Sort::Lifetime => {
                let slots = earlier.iter().filter(|step| matches!(step.op, Op::Alloca { .. }));
                let slot = self.rng.choice(slots.collect::<Vec<_>>())?.result()?;
                let started = earlier.iter().any(|step| step.op == Op::LifetimeStart(slot));
                let ends = started != self.one_in(5);
                (None, if ends { Op::LifetimeEnd(slot) } else { Op::LifetimeStart(slot) })
            }
            Sort::Malloc => (Some(Type::Pointer), Op::Malloc(self.pick(&[size, 8]))),
            Sort::Free => {
                let pointer = self.address(module, at)?;
                let hopeless = matches!(pointer, Operand::Global(_)) || is_slot(earlier, pointer);
                (None, (!hopeless).then_some(Op::Free(pointer))?)
            }
            Sort::Memcpy => {
                let (to, from) = (self.address(module, at)?, self.address(module, at)?);
                (None, (to != from).then_some(Op::Memcpy { to, from, size })?)
            }
            Sort::Memset => (
                None,
                Op::Memset {
                    to: self.address(module, at)?,
                    value: self.operand(module, at, I8),
                    size,
                },
            ),
            Sort::Offset => {
                let bytes = match self.one_in(6) {
                    true => self.operand(module, at, I8),
                    false => Operand::Int(I64, self.pick(&[1, 1, 2, 4, 4, 8, u64::MAX])),
                };
                let (inbounds, base) = (self.one_in(2), self.address(module, at)?);
                (Some(Type::Pointer), Op::Offset { inbounds, base, bytes })
            }
            Sort::ComparePointers => {
                let a = self.address(module, at)?;
                let b = if self.one_in(5) { Operand::Null } else { self.address(module, at)? };
                (Some(I1), (a != b).then_some(Op::Compare(predicate, a, b))?)
            }
            Sort::Assume => (None, Op::Assume(computed(I1)?)),
            Sort::Compare => {
                let a = computed(ty).or(computed(I8))?;
                let b = (0..3).map(|_| self.operand(module, at, a.ty())).find(|b| *b != a)?;
                (Some(I1), Op::Compare(predicate, a, b))
            }
            Sort::Arithmetic => {
                use Arithmetic::*;
                let left = computed(ty).filter(|_| ty != Type::Pointer).or(computed(I8))?;
                let kinds = if left.ty() == I8 { 5 } else { 4 };
                let kind = self.pick(&[Add, Sub, And, Xor, Udiv][..kinds]);
                let nuw = matches!(kind, Add | Sub) && self.one_in(3);
                let right = self.operand(module, at, left.ty());
                (Some(left.ty()), Op::Arithmetic { kind, nuw, nsw: false, left, right })
            }
            Sort::Select => {
                let ty = self.pick(&[ty, Type::Pointer]);
                let [condition, a, b] = [I1, ty, ty].map(|ty| self.operand(module, at, ty));
                (Some(ty), Op::Select(condition, a, b))
            }
            Sort::Freeze => {
                let value = self.operand(module, at, I8);
                let is_constant = matches!(value, Operand::Int(..));
                (Some(I8), Op::Freeze(if is_constant { Operand::Poison(I8) } else { value }))
            }
            Sort::PointerToInt => {
                (Some(self.pick(&[I64, I8])), Op::Cast(self.address(module, at)?))
            }
            Sort::Errno => (Some(Type::Pointer), Op::ErrnoLocation),
            Sort::SideEffect => (None, Op::SideEffect),
            Sort::Repeat => {
                let step = self.rng.choice(earlier).filter(|step| !step.op.is_control())?;
                (step.ty, step.op.clone())
            }
        };
        Some(Step { name: module.unused_name(), ty: result, op })
    }

    fn call(&mut self, module: &Module, at: usize) -> Option<Step> {
        let callee = self.rng.choice(0..module.callees.len())?;
        let mut site = module.callees[callee].signature.clone();
        // An ABI attribute must be on both the declaration and the call.
        site.attributes.lists().for_each(|list| list.retain(|a| *a == Attribute::ByVal));
        if self.one_in(5) {
            self.add_attribute(&mut site);
        }
        let mut arguments = Vec::new();
        for ty in site.parameters {
            let pointer = ty == Type::Pointer && !self.one_in(30);
            arguments.push(if pointer {
                self.address(module, at)?
            } else {
                self.operand(module, at, ty)
            });
        }
        let op = Op::Call { callee, arguments, attributes: site.attributes, tail: self.one_in(15) };
        Some(Step { name: module.unused_name(), ty: site.result, op })
    }
}

fn push(module: &mut Module, ty: Option<Type>, op: Op) {
    let name = module.unused_name();
    module.body.steps.push(Step { name, ty, op });
}
