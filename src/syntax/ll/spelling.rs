//! How a given version of LLVM spells types, constants and intrinsics, and what it lacks.

use super::instruction::value_operation;
use super::typing;
use crate::ir::{
    Attr, Constant, Flags, History, Instruction, Intrinsic, Lanes, Metadata, Module, Op, Operand,
    Span, Type, Version,
};
use crate::syntax::cursor::Cursor;
use crate::syntax::lexer::{Dialect, TokenKind};

const NEWEST: Version = 22;
/// The last version whose default was typed pointers.
const TYPED: Version = 14;

#[derive(Clone, Copy, Debug)]
pub struct Spelling {
    pub typed_pointers: bool,
    version: Version,
}

impl Spelling {
    /// A module that does not show its age is taken to be for the newest LLVM.
    pub fn of(module: &Module) -> Spelling {
        let typed_pointers = module.text.typed_pointers;
        let old_steps =
            module.functions.keys().any(|name| name.starts_with("llvm.experimental.stepvector"));
        let version = match module.text.producer {
            _ if typed_pointers => TYPED,
            Some(version) => version,
            None if old_steps => 19,
            None => NEWEST,
        };
        Spelling { typed_pointers, version }
    }

    /// The flags that this version accepts on an operation.
    pub fn flags(self, op: &Op) -> Flags {
        op.flags_in(self.version)
    }

    pub fn has(self, op: &Op) -> bool {
        // With typed pointers its name would have to say what the pointer points to.
        let is_unspellable = self.typed_pointers && *op == Op::Intrinsic(Intrinsic::PtrMask);
        op.row().history.includes(self.version) && !is_unspellable
    }

    /// With typed pointers, a pointer is taken to point to bytes.
    pub fn ty(self, ty: &Type) -> String {
        let text = ty.to_string();
        if !self.typed_pointers {
            return text;
        }
        let mut typed = String::new();
        let mut rest = text.as_str();
        while let Some((before, after)) = rest.split_once("ptr") {
            let space = after.strip_prefix(" addrspace").and_then(|_| after.find(')'));
            let (space, after) = after.split_at(space.map_or(0, |close| close + 1));
            typed += &format!("{before}i8{space}*");
            rest = after;
        }
        typed + rest
    }

    /// A constant without its type. Absent for one that only its own text can spell.
    pub fn constant(self, ty: &Type, constant: &Constant) -> Option<String> {
        let typed =
            |ty: &Type, member| Some(format!("{} {}", self.ty(ty), self.constant(ty, member)?));
        Some(match (constant, ty) {
            (Constant::Undef, _) => "undef".into(),
            (Constant::Poison, _) => "poison".into(),
            (Constant::Zero, Type::Ptr(_)) => "null".into(),
            (Constant::Zero, _) => "zeroinitializer".into(),
            (Constant::Bits(bits), Type::Float(kind)) => kind.literal(bits),
            (Constant::Bits(bits), Type::Int(1)) => (!bits.is_zero()).to_string(),
            (Constant::Bits(bits), _) => bits.signed().to_string(),
            (Constant::Splat(lane), _) if matches!(&**lane, Constant::Bits(b) if b.is_zero()) => {
                "zeroinitializer".into()
            }
            (Constant::Splat(lane), _) => self.splat(ty, &typed(ty.scalar(), lane)?),
            (Constant::Aggregate(members), _) => {
                let members = members
                    .iter()
                    .zip(0..)
                    .map(|(member, index)| typed(ty.member(index).unwrap_or(ty.scalar()), member));
                let members = members.collect::<Option<Vec<_>>>()?.join(", ");
                match ty {
                    Type::Vector(..) => format!("<{members}>"),
                    Type::Array(..) => format!("[{members}]"),
                    Type::Struct { packed: true, .. } => format!("<{{ {members} }}>"),
                    _ => format!("{{ {members} }}"),
                }
            }
            (Constant::Global(name), _) => format!("@{name}"),
            (Constant::Other(text), _) => text.to_string(),
            (Constant::Expression(_), _) => return None,
        })
    }

    fn splat(self, ty: &Type, lane: &str) -> String {
        match ty.lanes() {
            _ if self.version >= 18 => format!("splat ({lane})"),
            Some(Lanes::Fixed(count)) => format!("<{}>", vec![lane; count as usize].join(", ")),
            _ => {
                let (vector, mask) = (self.ty(ty), ty.with_scalar(Type::Int(32)));
                let first = format!("insertelement ({vector} poison, {lane}, i32 0)");
                format!("shufflevector ({vector} {first}, {vector} poison, {mask} zeroinitializer)")
            }
        }
    }

    /// The name of an intrinsic at these types, without the `@`.
    pub fn intrinsic(self, intrinsic: Intrinsic, arguments: &[&Type], result: &Type) -> String {
        let prefix = match intrinsic.row().history {
            History::ExperimentalUntil(stable) if self.version < stable => "experimental.",
            _ => "",
        };
        let overloads = intrinsic.signature().overloads_of(arguments, result);
        let suffixes: String =
            overloads.iter().flatten().map(|ty| format!(".{}", mangle(ty))).collect();
        format!("llvm.{prefix}{intrinsic}{suffixes}")
    }
}

fn mangle(ty: &Type) -> String {
    match ty {
        Type::Vector(Lanes::Scalable(count), lane) => format!("nxv{count}{}", mangle(lane)),
        Type::Vector(count, lane) => format!("v{count}{}", mangle(lane)),
        Type::Float(crate::ir::FloatKind::BFloat) => "bf16".into(),
        Type::Float(kind) => format!("f{}", kind.width()),
        Type::Ptr(space) => format!("p{}", space.0),
        other => other.to_string(),
    }
}

/// The opcode, the flags and the predicate of an operation. That of an intrinsic is `call`.
pub fn head(op: &Op, flags: Flags) -> String {
    let opcode = if let Op::Intrinsic(_) = op { "call" } else { op.row().name };
    let predicate = match op {
        Op::ICmp(predicate) => Some(predicate.to_string()),
        Op::FCmp(predicate) => Some(predicate.to_string()),
        _ => None,
    };
    [Some(opcode.to_owned()), flag_words(flags), predicate]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" ")
}

/// Absent if there are none.
pub fn flag_words(flags: Flags) -> Option<String> {
    let flags = if flags.contains(Flags::INBOUNDS) { flags - Flags::NUSW } else { flags };
    (!flags.is_empty()).then(|| flags.to_string())
}

/// At the opcode of an instruction.
fn past_name<'a>(source: &'a str, instruction: &Instruction) -> Cursor<'a> {
    let mut cursor = Cursor::starting_at(source, Dialect::Module, instruction.span.start);
    if cursor.eat_kind(TokenKind::Local).is_some() {
        cursor.advance();
    }
    cursor
}

/// From the end of an instruction's opcode to the end of its flags.
pub fn flags_span(source: &str, instruction: &Instruction) -> Span {
    let mut cursor = past_name(source, instruction);
    let mut opcode = cursor.advance();
    if opcode.text.ends_with("tail") {
        opcode = cursor.advance();
    }
    while cursor.word().and_then(Flags::from_keyword).is_some() {
        cursor.advance();
    }
    cursor.span_from(opcode.span.end)
}

/// The attributes within `span` that promise something of a value, such as `range(i8 0, 4)`.
pub fn promise_spans(source: &str, span: Span) -> Vec<Span> {
    let mut cursor = Cursor::starting_at(source, Dialect::Module, span.start);
    let mut spans = Vec::new();
    while cursor.kind() != TokenKind::End && cursor.offset() < span.end {
        let kind = cursor.word().and_then(|word| word.parse::<Metadata>().ok());
        let start = cursor.advance().span.start;
        // Without its `align`, an access would have that of its type.
        if kind.and_then(Metadata::as_attribute).is_some_and(|it| it != Attr::Align)
            && (!cursor.at('(') || cursor.skip_group().is_ok())
        {
            spans.push(cursor.span_from(start));
        }
    }
    spans
}

/// Where the [`head`] of an instruction is written.
pub fn head_span(source: &str, instruction: &Instruction) -> Option<Span> {
    let mut cursor = past_name(source, instruction);
    let start = cursor.offset();
    value_operation(&mut cursor).ok()??;
    Some(cursor.span_from(start))
}

/// Whether LLVM accepts this operation on these operands, with a result of type `ty`.
pub fn is_well_typed(op: &Op, flags: Flags, operands: &[Operand], ty: &Type) -> bool {
    typing::result_type(op, flags, operands, ty).is_ok_and(|result| result == *ty)
}
