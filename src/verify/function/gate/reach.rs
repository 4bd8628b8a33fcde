//! The globals and functions that a pair can reach, and what it does with each.

use std::sync::Arc;

use indexmap::IndexMap;

use crate::ir::{
    Attr, Attributes, CallSite, Callee, Effect, Function, Instruction, Mention, Module, Op, Span,
};
use crate::semantics::{Definition, Side};

const STRICT: [Attr; 4] =
    [Attr::NoUndef, Attr::Dereferenceable, Attr::DereferenceableOrNull, Attr::Writable];

/// How often the two functions name something, and what for.
#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    mentions: usize,
    calls: usize,
    invokes: usize,
    accesses: usize,
    /// An initializer, an alias or the like that the pair reaches has its address.
    is_in_data: bool,
    pub is_reached_by_target: bool,
    /// A call of it requires an argument to be defined, or its memory to be there.
    pub has_strict_arguments: bool,
    /// A call of it makes more bytes `writable` than the function itself does.
    pub has_writable_arguments: bool,
}

impl Usage {
    /// What a call demands of its arguments, and nothing else.
    fn demanded_by(call: &CallSite, callee: Option<&Function>) -> Usage {
        let arguments = &call.attributes.parameters;
        let is_writable = |(index, list): (usize, &Attributes)| {
            let size = |list: &Attributes| list.number(Attr::Dereferenceable);
            match callee.map(|it| it.attributes.parameter(index)) {
                Some(own) if own.has(Attr::Writable) => size(list) > size(own),
                _ => list.has(Attr::Writable),
            }
        };
        Usage {
            has_strict_arguments: arguments.iter().any(|it| it.has_any(&STRICT)),
            has_writable_arguments: arguments.iter().enumerate().any(is_writable),
            ..Usage::default()
        }
    }

    fn add_demands(&mut self, other: Usage) {
        self.has_strict_arguments |= other.has_strict_arguments;
        self.has_writable_arguments |= other.has_writable_arguments;
    }

    /// Whether it is nothing but the callee of `call` instructions.
    pub fn is_only_called(self) -> bool {
        !self.is_in_data && self.mentions == self.calls
    }

    /// Whether the address may go anywhere but into accesses and calls.
    pub fn may_show_address(self) -> bool {
        self.is_in_data || self.mentions != self.calls + self.invokes + self.accesses
    }
}

#[derive(Default)]
pub(super) struct Reach<'a>(IndexMap<&'a str, Usage>);

impl<'a> Reach<'a> {
    pub fn of(sides: [Definition<'a>; 2], followed: [&[&'a Function]; 2]) -> Reach<'a> {
        let mut reach = Reach::default();
        for (definition, side) in sides.into_iter().zip([Side::Source, Side::Target]) {
            let mut own = Reach::default();
            let functions = followed[side as usize].iter().copied().chain([definition.function]);
            let bodies = functions.map(|function| Definition { function, ..definition });
            bodies.clone().for_each(|body| own.add_body(body));
            own.add_data(definition.module);
            bodies.for_each(|body| own.add_calls(body));
            for (name, usage) in own.0 {
                let both = reach.usage(name);
                both.mentions += usage.mentions;
                both.calls += usage.calls;
                both.invokes += usage.invokes;
                both.accesses += usage.accesses;
                both.is_in_data |= usage.is_in_data;
                both.add_demands(usage);
                both.is_reached_by_target |= side == Side::Target;
            }
        }
        reach
    }

    pub fn names(self) -> impl Iterator<Item = (&'a str, Usage)> {
        self.0.into_iter()
    }

    fn usage(&mut self, name: &'a str) -> &mut Usage {
        self.0.entry(name).or_default()
    }

    fn add_body(&mut self, Definition { module, function }: Definition<'a>) {
        for mention in module.mentions_in(function.span) {
            self.usage(&mention.name).mentions += 1;
        }
        for instruction in &function.instructions {
            let Some(name) = callee(module, instruction) else { continue };
            let usage = self.usage(name);
            match instruction.op {
                Op::Opaque(_) => usage.invokes += 1,
                _ => usage.calls += 1,
            }
        }
        let is_address = |instruction: &Instruction, position| {
            matches!(instruction.op.effect(), Effect::Access { reads, writes }
                if [reads, writes].contains(&Some(position)))
                || position == 0 && matches!(instruction.op, Op::Update(..))
        };
        for name in function.globals_used_only_as(is_address) {
            self.usage(name).accesses += 1;
        }
    }

    /// Notes what each call demands. One through a pointer or an alias counts for each function
    /// whose address the pair reaches.
    fn add_calls(&mut self, Definition { module, function }: Definition<'a>) {
        let mut indirect = Usage::default();
        for instruction in &function.instructions {
            let Some(call) = &instruction.call else { continue };
            let named = callee(module, instruction).and_then(|name| module.functions.get(name));
            match named {
                Some(it) => self.usage(&it.name).add_demands(Usage::demanded_by(call, named)),
                None if matches!(instruction.op, Op::Call(_) | Op::Opaque(_)) => {
                    indirect.add_demands(Usage::demanded_by(call, None));
                }
                None => {}
            }
        }
        let taken = self.0.values_mut().filter(|usage| usage.may_show_address());
        taken.for_each(|usage| usage.add_demands(indirect));
    }

    /// The body of a callee is left to its own pair.
    fn add_data(&mut self, module: &'a Module) {
        let mut next = 0;
        while let Some((&name, _)) = self.0.get_index(next) {
            let data = match (module.globals.get(name), module.functions.get(name)) {
                (Some(global), _) => global.span,
                (_, Some(function)) if function.has_data() => {
                    let body = function.instructions.first().map(|first| first.span.start);
                    Span { end: body.unwrap_or(function.span.end), ..function.span }
                }
                _ => Span::default(),
            };
            for mention in module.mentions_in(data) {
                self.usage(&mention.name).is_in_data = true;
            }
            next += 1;
        }
    }
}

/// What a `call` or an `invoke` calls by name.
pub fn callee<'a>(module: &'a Module, instruction: &'a Instruction) -> Option<&'a Arc<str>> {
    match &instruction.op {
        Op::Call(Callee::Named(name)) => Some(name),
        Op::Opaque(_) if instruction.call.is_some() => {
            let is_in_operand = |mention: &Mention| {
                let start = mention.span.range().start;
                instruction.operands.iter().any(|operand| operand.span.range().contains(&start))
            };
            // Only attached metadata can name something else outside the operands, and comes last.
            let first = module.mentions_in(instruction.span).first();
            first.filter(|mention| !is_in_operand(mention)).map(|mention| &mention.name)
        }
        _ => None,
    }
}
