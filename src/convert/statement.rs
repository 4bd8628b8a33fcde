//! The text of an instruction, which rules and functions share.

use std::collections::HashSet;

use crate::ir::{
    Access, Attr, Attribute, AttributeArgument, CallSite, Callee, Flags, Intrinsic, Op,
};
use crate::syntax::ll::spelling::head;

/// An instruction whose parts are already text. In a rule a type may be empty.
pub struct Statement<'a> {
    pub op: &'a Op,
    pub flags: Flags,
    pub ty: String,
    /// The type and the value of each.
    pub operands: Vec<(String, String)>,
    pub call: Option<&'a CallSite>,
}

/// The parts that are not empty, with spaces between them.
pub fn words<const N: usize>(parts: [&str; N]) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

impl Statement<'_> {
    /// Absent for what only a function with control flow or a stack can hold.
    pub fn text(&self, intrinsic_name: impl FnOnce(Intrinsic) -> String) -> Option<String> {
        let Statement { op, flags, ty, operands, .. } = self;
        let typed = |(ty, value): &(String, String)| words([ty, value]);
        let all = operands.iter().map(typed).collect::<Vec<_>>().join(", ");
        let head = head(op, *flags);
        Some(match (op, &operands[..]) {
            (Op::Int(_) | Op::Float(_) | Op::ICmp(_) | Op::FCmp(_), [first, (_, second)]) => {
                format!("{head} {}, {second}", typed(first))
            }
            (Op::Cast(_), _) if !ty.is_empty() => format!("{head} {all} to {ty}"),
            (Op::Cast(_) | Op::FNeg | Op::Select | Op::Freeze, _)
            | (Op::ExtractElement | Op::InsertElement | Op::ShuffleVector, _) => {
                format!("{head} {all}")
            }
            (Op::ExtractValue(path) | Op::InsertValue(path), _) => {
                path.iter().fold(format!("{head} {all}"), |text, index| format!("{text}, {index}"))
            }
            (Op::Gep(element), _) => format!("{head} {element}, {all}"),
            (Op::Load(access), _) => accessing("load", *access, &format!("{ty}, {all}"))?,
            (Op::Store(access), _) => accessing("store", *access, &all)?,
            (Op::Intrinsic(intrinsic), _) => self.call(&head, &intrinsic_name(*intrinsic)),
            (Op::Call(Callee::Named(name)), _) => self.call(&head, name),
            _ => return None,
        })
    }

    fn call(&self, head: &str, callee: &str) -> String {
        let plain = CallSite::default();
        let call = self.call.unwrap_or(&plain);
        let attributes = &call.attributes;
        let arguments = self.operands.iter().enumerate().map(|(position, (ty, value))| {
            words([
                ty,
                &spelled(attributes.parameters.get(position).into_iter().flat_map(|it| &it.0)),
                value,
            ])
        });
        let callee = format!("@{callee}({})", arguments.collect::<Vec<_>>().join(", "));
        // A marker is kept among the attributes, and is only a hint.
        let trailing = attributes.function.0.iter().filter(|attribute| {
            attribute.kind.syntax() != crate::ir::Syntax::Special || attribute.kind == Attr::Unknown
        });
        let result = spelled(&attributes.result.0);
        words([head, &convention(call), &result, &self.ty, &callee, &spelled(trailing)])
    }
}

fn accessing(opcode: &str, access: Access, operands: &str) -> Option<String> {
    let volatile = if access.volatile { " volatile" } else { "" };
    let align = access.align.map(|align| format!(", align {align}")).unwrap_or_default();
    access.atomic.is_none().then(|| format!("{opcode}{volatile} {operands}{align}"))
}

/// The calling convention, which the callee's declaration must repeat.
pub fn convention(call: &CallSite) -> String {
    spelled(call.attributes.function.0.iter().filter(|it| it.kind == Attr::CallingConvention))
}

fn spelled<'a>(attributes: impl IntoIterator<Item = &'a Attribute>) -> String {
    let texts = attributes.into_iter().map(|attribute| {
        let name = &*attribute.name;
        match &attribute.argument {
            AttributeArgument::None => name.to_string(),
            AttributeArgument::Integers(numbers) => {
                let numbers = numbers.iter().map(u64::to_string).collect::<Vec<_>>().join(", ");
                if matches!(attribute.kind, Attr::Align | Attr::CallingConvention) {
                    format!("{name} {numbers}")
                } else {
                    format!("{name}({numbers})")
                }
            }
            AttributeArgument::Type(ty) => format!("{name}({ty})"),
            AttributeArgument::Range(low, high) => {
                format!("{name}(i{} {}, {})", low.width(), low.signed(), high.signed())
            }
            AttributeArgument::Text(text) => format!("{name}({text})"),
            AttributeArgument::String(value) => format!("\"{name}\"=\"{value}\""),
        }
    });
    texts.collect::<Vec<_>>().join(" ")
}

/// Hands out names that need no quotes, and no two alike.
#[derive(Clone, Default)]
pub struct Names(HashSet<String>);

impl Names {
    pub fn has(&self, name: &str) -> bool {
        self.0.contains(name)
    }

    /// `wish`, without any `%`, or something like it.
    pub fn fresh(&mut self, wish: &str) -> String {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '.';
        let stem = wish.trim_start_matches('%').replace(|c| !is_plain(c), "_");
        // LLVM wants numbered values in order.
        let prefix = if stem.starts_with(|c: char| !c.is_ascii_digit()) { "" } else { "v" };
        let (mut name, mut copy) = (format!("{prefix}{stem}"), 0);
        while !self.0.insert(name.clone()) {
            copy += 1;
            name = format!("{prefix}{stem}.{copy}");
        }
        name
    }
}
