//! A rule in the making: the values of both sides as one graph, with the types of the example.

use crate::ir::{Bits, Flags, Op, Type};
use crate::rule::Test;

/// A position in [`Sketch::values`].
pub type Id = usize;

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    Input,
    /// An integer, a float or a splat of one. It has one user, so each can be read in its own way.
    Number(Bits),
    /// A constant that stays what it is: `undef`, a mask, the flag of `ctlz`.
    Literal,
    Instruction(Op),
}

#[derive(Clone, Debug)]
pub struct Value {
    pub form: Form,
    pub flags: Flags,
    pub operands: Vec<Id>,
    /// Its type in the example.
    pub ty: Type,
    /// A name with its `%`, or what is written for a constant.
    pub text: String,
    /// The example's source computes it.
    pub is_original: bool,
    /// The example uses it outside the fold.
    pub has_other_uses: bool,
    /// It is one lane of a constant whose lanes differ, so only a symbol can match it.
    pub differs_by_lane: bool,
    /// The type to write beside it, if any.
    pub annotation: String,
    /// What is written in place of its opcode or its predicate.
    pub word: Option<String>,
    /// Flags that it takes from the source, as in `nuw(%a, %b)`.
    pub carried: Vec<String>,
}

/// What a test is given.
#[derive(Clone, Copy, Debug)]
pub enum Argument {
    Value(Id),
    /// Of a number.
    Complement(Id),
    Width(Id),
    Zero,
}

impl Argument {
    fn value(self) -> Option<Id> {
        match self {
            Argument::Value(id) | Argument::Complement(id) | Argument::Width(id) => Some(id),
            Argument::Zero => None,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Sketch {
    pub name: String,
    /// Those that neither root leads to are left over from earlier steps.
    pub values: Vec<Value>,
    pub source: Id,
    pub target: Id,
    /// `Lanes:`, `For:` and `Widths:` lines.
    pub headers: Vec<String>,
    /// The clauses about constants and widths.
    pub clauses: Vec<String>,
    /// The clauses about other values, which follow them.
    pub tests: Vec<(Test, Vec<Argument>)>,
}

impl Value {
    pub fn new(form: Form, ty: Type, text: String) -> Value {
        Value {
            form,
            flags: Flags::empty(),
            operands: Vec::new(),
            ty,
            text,
            is_original: false,
            has_other_uses: false,
            differs_by_lane: false,
            annotation: String::new(),
            word: None,
            carried: Vec::new(),
        }
    }

    pub fn op(&self) -> Option<&Op> {
        match &self.form {
            Form::Instruction(op) => Some(op),
            _ => None,
        }
    }

    pub fn is_constant(&self) -> bool {
        matches!(self.form, Form::Number(_) | Form::Literal)
    }

    /// The bits of an integer that is no `i1`.
    pub fn integer(&self) -> Option<&Bits> {
        match (&self.form, self.ty.scalar()) {
            (Form::Number(bits), Type::Int(2..)) => Some(bits),
            _ => None,
        }
    }
}

impl std::ops::Index<Id> for Sketch {
    type Output = Value;

    fn index(&self, id: Id) -> &Value {
        &self.values[id]
    }
}

impl std::ops::IndexMut<Id> for Sketch {
    fn index_mut(&mut self, id: Id) -> &mut Value {
        &mut self.values[id]
    }
}

impl Sketch {
    pub fn add(&mut self, value: Value) -> Id {
        self.values.push(value);
        self.values.len() - 1
    }

    /// All that `roots` are made of, operands first.
    pub fn below(&self, roots: impl IntoIterator<Item = Id>) -> Vec<Id> {
        fn visit(sketch: &Sketch, id: Id, seen: &mut [bool], order: &mut Vec<Id>) {
            if !std::mem::replace(&mut seen[id], true) {
                sketch[id].operands.iter().for_each(|&it| visit(sketch, it, seen, order));
                order.push(id);
            }
        }
        let (mut seen, mut order) = (vec![false; self.values.len()], Vec::new());
        roots.into_iter().for_each(|root| visit(self, root, &mut seen, &mut order));
        order
    }

    /// What a match must find: the root last, and before it the context that only the target uses.
    pub fn matched(&self) -> Vec<Id> {
        let is_context = |&id: &Id| self[id].is_original && id < self.source;
        let context = self.below([self.target]).into_iter().filter(is_context);
        let operands = self[self.source].operands.iter().copied();
        self.below(operands.chain(context).chain([self.source]))
    }

    /// What only the target has.
    pub fn built(&self) -> Vec<Id> {
        let (matched, mut all) = (self.matched(), self.below([self.target]));
        all.retain(|id| !matched.contains(id));
        all
    }

    pub fn all(&self) -> Vec<Id> {
        [self.matched(), self.built()].concat()
    }

    pub fn instructions(&self, mut ids: Vec<Id>) -> Vec<Id> {
        ids.retain(|&id| self[id].op().is_some());
        ids
    }

    pub fn is_shrinking(&self) -> bool {
        self.instructions(self.built()).len() < self.instructions(self.below([self.source])).len()
    }

    /// Whether a match of the root gives all that the target and the tests need.
    pub fn is_closed(&self) -> bool {
        let (given, needed) = (self.below([self.source]), self.below([self.target]));
        let mut tested = self.tests.iter().flat_map(|it| &it.1).filter_map(|it| it.value());
        self[self.source].op().is_some()
            && !needed.contains(&self.source)
            && needed.iter().all(|id| self[*id].form != Form::Input || given.contains(id))
            && tested.all(|id| given.contains(&id))
    }

    pub fn are_same(&self, a: Id, b: Id) -> bool {
        let parts = |id: Id| (&self[id].form, &self[id].ty, &self[id].text);
        a == b || self[a].is_constant() && parts(a) == parts(b)
    }

    /// The operands of `new`, in each order in which it does the operation of `old`.
    pub fn aligned_operands(&self, old: Id, new: Id) -> Vec<Vec<Id>> {
        let (Some(wanted), Some(op)) = (self[old].op(), self[new].op()) else { return Vec::new() };
        let mut operands = self[new].operands.clone();
        if self[old].ty != self[new].ty || self[old].operands.len() != operands.len() {
            return Vec::new();
        }
        let mut orders = Vec::from_iter((op == wanted).then(|| operands.clone()));
        if op.swapped().as_ref() == Some(wanted) {
            operands.swap(0, 1);
            orders.push(operands);
        }
        orders
    }

    /// Makes `users` use `new` in place of `old`.
    pub fn redirect(&mut self, users: &[Id], old: Id, new: Id) {
        for &user in users {
            self[user].operands.iter_mut().filter(|it| **it == old).for_each(|it| *it = new);
        }
        if self.target == old {
            self.target = new;
        }
    }

    /// Lets the target reuse each instruction that it would compute again, given
    /// their flags.
    pub fn share(&mut self, fits: impl Fn(Flags, Flags) -> bool) {
        let mut known = Vec::from_iter((0..self.values.len()).filter(|&id| self[id].is_original));
        let built = self.instructions(self.built());
        for &new in built.iter() {
            let is_twin = |&&old: &&Id| {
                let is_alike = |operands: &Vec<Id>| {
                    self[old].operands.iter().zip(operands).all(|(&a, &b)| self.are_same(a, b))
                };
                fits(self[old].flags, self[new].flags)
                    && self.aligned_operands(old, new).iter().any(is_alike)
            };
            match known.iter().find(is_twin) {
                Some(&old) => self.redirect(&built, new, old),
                None if self[new].op() != Some(&Op::Freeze) => known.push(new),
                None => {}
            }
        }
    }

    pub fn edited(&self, edit: impl FnOnce(&mut Sketch)) -> Sketch {
        let mut copy = self.clone();
        edit(&mut copy);
        copy
    }
}
