//! Instructions, as `.ll` writes them but with types optional, and as Alive2's dialect does.

use num_bigint::BigInt;

use super::parser::{Part, RuleParser};
use super::variables::is_predicate;
use crate::ir::{
    Access, CallSite, Callee, Comparer, Diagnostic, Flags, Immediate, IntOp, Intrinsic, Lanes, Op,
    Type,
};
use crate::rule::{NodeId, NodeKind, Template, Written};
use crate::syntax::attribute::AttributeGrammar;
use crate::syntax::cursor::{Parsed, Parser, Token};
use crate::syntax::grammar::alignment;
use crate::syntax::lexer::TokenKind;

/// The operation that an opcode names, where nothing else is needed to know it.
pub fn operation(opcode: &str) -> Option<Op> {
    let intrinsic = || Intrinsic::from_function_name(opcode).or_else(|| intrinsic_opcode(opcode));
    Op::from_opcode(opcode).or_else(|| intrinsic().map(Op::Intrinsic))
}

/// `logical_and` and `logical_or` are the selects that do this to values that are not poison.
pub fn logical(opcode: &str) -> Option<IntOp> {
    match opcode {
        "logical_and" => Some(IntOp::And),
        "logical_or" => Some(IntOp::Or),
        _ => None,
    }
}

/// Alive2 writes intrinsics as instructions: `umax`, `sadd_sat`, `smul_overflow`, `reduce_or`.
fn intrinsic_opcode(opcode: &str) -> Option<Intrinsic> {
    let name = match opcode {
        "fmaximum" | "fminimum" | "fmaximumnum" | "fminimumnum" => opcode[1..].to_string(),
        "reduce_fmax" | "reduce_fmin" => opcode.to_string(),
        _ => opcode.replace("_overflow", "_with_overflow").replace("reduce_", "vector_reduce_"),
    };
    // `log2` is a function of constants, and `exp` may be a rule's variable.
    Intrinsic::from_name(&name.replace('_', "."))
        .filter(|it| !matches!(it, Intrinsic::X86(_) | Intrinsic::Elementary(_)))
}

/// What is not modelled about an opcode of LLVM or Alive, if that is why it is unknown.
fn unmodelled(opcode: &str) -> Option<String> {
    Some(match opcode {
        "br" | "switch" | "indirectbr" | "invoke" | "callbr" | "resume" | "landingpad" => {
            "control flow in a rule".to_string()
        }
        "alloca" | "skip" | "fence" | "atomicrmw" | "cmpxchg" | "va_arg" => {
            format!("`{opcode}` in a rule")
        }
        _ => return None,
    })
}

fn plain(op: Op, flags: Flags, operands: Vec<NodeId>) -> Template {
    Template { op, flags, operands, call: None }
}

/// An instruction, and the type that is written for its result.
type Typed = (Template, Option<Type>);

impl<'a> RuleParser<'a> {
    /// What follows `%name =`.
    pub fn value_definition(&mut self) -> Parsed<NodeId> {
        let start = self.cursor.offset();
        if let Some(id) = self.instruction(true)? {
            return Ok(id);
        }
        let first = self.cursor.peek();
        if first.kind == TokenKind::Word
            && first.text.starts_with(|c: char| c.is_ascii_lowercase())
            && !self.at_type()
            && matches!(self.cursor.peek_second().kind, TokenKind::Word | TokenKind::Local)
        {
            return Err(self.cursor.error(format!("`{}` is not an instruction", first.text)));
        }
        let first_new = self.nodes.len();
        let value = self.operand()?;
        match self.nodes[value.index()].kind {
            NodeKind::Splat(_) if value.index() >= first_new => Ok(value),
            _ => self.add(NodeKind::Copy(value), start),
        }
    }

    /// A statement without a name.
    pub fn effect(&mut self) -> Parsed<NodeId> {
        let start = self.cursor.offset();
        let condition = if self.cursor.eat_word("assume") {
            self.operand()?
        } else if self.cursor.eat_word("unreachable") {
            self.integer(BigInt::ZERO, start)?
        } else if self.cursor.eat_word("nothing") {
            self.integer(1.into(), start)?
        } else {
            let opcode = self.cursor.word().unwrap_or_default();
            let is_effect = super::outline::STORE_OR_CALL.contains(&opcode);
            let expected =
                self.cursor.expected("`%name =`, `store`, `call`, `assume`, `nothing` or `ret`");
            return match self.instruction(false)? {
                Some(id) if is_effect => Ok(id),
                _ => Err(expected),
            };
        };
        let assume = plain(Op::Intrinsic(Intrinsic::Assume), Flags::empty(), vec![condition]);
        self.add(NodeKind::Instruction(assume), start)
    }

    /// An instruction, unless something else starts here.
    fn instruction(&mut self, named: bool) -> Parsed<Option<NodeId>> {
        let before = self.cursor.clone();
        let Some(word) = self.cursor.word() else { return Ok(None) };
        let (word, opcode) = (&*self.resolve(word), self.cursor.advance());
        // `zext(C)` is a constant expression, and `zext (C + 1)` an instruction.
        let applied = self.cursor.at('(') && self.cursor.offset() == opcode.span.end;
        let (template, result) = match (word, operation(word).filter(|_| !applied)) {
            ("icmp", _) => self.comparison(opcode, Flags::SAMESIGN, Comparer::ICmp)?,
            ("fcmp", _) => self.comparison(opcode, Flags::FAST, Comparer::FCmp)?,
            ("extractvalue", _) => self.aggregate_access(1, Op::ExtractValue)?,
            ("insertvalue", _) => self.aggregate_access(2, Op::InsertValue)?,
            ("getelementptr", _) => self.getelementptr(opcode)?,
            ("phi", _) => {
                let (operands, ty) = self.phi(opcode)?;
                (plain(Op::Select, Flags::empty(), operands), ty)
            }
            ("load", _) => self.load(opcode)?,
            ("store", _) => self.store()?,
            ("call", _) => self.call(named)?,
            ("tail" | "musttail" | "notail", _) => self.marked_call(opcode, named)?,
            (_, Some(op)) => self.simple(op)?,
            _ if !applied && logical(word).is_some() => self.logical(word)?,
            (_, None) => match unmodelled(word) {
                Some(construct) => return Err(self.unsupported(opcode.span, &construct)),
                None => {
                    self.cursor = before;
                    return Ok(None);
                }
            },
        };
        if self.cursor.at(',') && self.cursor.peek_second().kind == TokenKind::Metadata {
            return Err(self.unsupported(self.cursor.peek_second().span, "metadata in a rule"));
        }
        let id = self.add(NodeKind::Instruction(template), opcode.span.start)?;
        self.attach_carries(id);
        if let Some(ty) = result {
            self.annotate(id, Written::Type(ty), opcode.span.start);
        }
        Ok(Some(id))
    }

    fn operands(&mut self, count: usize) -> Parsed<Vec<NodeId>> {
        let mut operands = vec![self.operand()?];
        while operands.len() < count {
            self.cursor.expect(',')?;
            operands.push(self.operand()?);
        }
        Ok(operands)
    }

    /// Reads a comma, unless metadata follows it.
    pub fn another(&mut self) -> bool {
        self.cursor.peek_second().kind != TokenKind::Metadata && self.cursor.eat(',')
    }

    fn simple(&mut self, op: Op) -> Parsed<Typed> {
        let flags = self.flags(op.allowed_flags())?;
        let operands = match op {
            Op::Intrinsic(intrinsic) => return self.intrinsic_instruction(intrinsic, flags),
            Op::ShuffleVector => self.shuffle_operands()?,
            Op::FNeg | Op::Freeze | Op::Cast(_) => self.operands(1)?,
            Op::Select => [vec![self.condition()?], self.operands(2)?].concat(),
            Op::InsertElement => self.operands(3)?,
            _ => self.operands(2)?,
        };
        let converts = matches!(op, Op::Cast(_)) && self.cursor.eat_word("to");
        let result = if converts { Some(self.required_type()?) } else { None };
        Ok((plain(op, flags, operands), result))
    }

    fn logical(&mut self, opcode: &str) -> Parsed<Typed> {
        let start = self.cursor.offset();
        let flags = self.flags(Flags::empty())?;
        let mut operands = self.operands(2)?;
        let is_or = logical(opcode) == Some(IntOp::Or);
        let constant = self.boolean(is_or, start)?;
        operands.insert(if is_or { 1 } else { 2 }, constant);
        Ok((plain(Op::Select, flags, operands), None))
    }

    /// The condition of a `select`, and its comma. Alive2 lets any integer type precede a comparison.
    fn condition(&mut self) -> Parsed<NodeId> {
        let start = self.cursor.offset();
        let ty = self.optional_type()?;
        let condition = self.expression()?;
        let compares = matches!(
            &self.nodes[condition.index()].kind,
            NodeKind::Instruction(Template { op: Op::ICmp(_) | Op::FCmp(_), .. })
        );
        match ty {
            Some(Type::Int(2..)) if compares => {}
            Some(ty) => self.annotate(condition, Written::Type(ty), start),
            None => {}
        }
        self.cursor.expect(',').map(|()| condition)
    }

    fn intrinsic_instruction(&mut self, intrinsic: Intrinsic, flags: Flags) -> Parsed<Typed> {
        use Intrinsic::*;
        // In `scmp i2 i8 %x, %y` the first type is that of the result.
        let result = if matches!(intrinsic, SCmp | UCmp) { self.optional_type()? } else { None };
        let mut operands = Vec::new();
        while operands.is_empty() && !self.at_line_end() || self.another() {
            if operands.len() == 1 && intrinsic.immediate(1, 2) == Some(Immediate::Flag) {
                // Alive2 takes this flag at any type.
                self.optional_type()?;
            }
            operands.push(self.operand()?);
        }
        Ok((plain(Op::Intrinsic(intrinsic), flags, operands), result))
    }

    /// The mask is a vector, or Alive2's bare list, in which a lane out of range is poison.
    fn shuffle_operands(&mut self) -> Parsed<Vec<NodeId>> {
        let start = self.cursor.offset();
        let ty = self.optional_type()?;
        let limit = match ty.as_ref().and_then(Type::lanes) {
            Some(Lanes::Fixed(count)) => 2 * u64::from(count),
            _ => u64::MAX,
        };
        let first = self.value_of_type(ty, start)?;
        self.cursor.expect(',')?;
        let second = self.operand()?;
        self.cursor.expect(',')?;
        if !(self.cursor.at('-') || self.cursor.kind() == TokenKind::Integer) {
            return Ok(vec![first, second, self.operand()?]);
        }
        let start = self.cursor.offset();
        let mut lanes = Vec::new();
        while lanes.is_empty() || self.another() {
            let start = self.cursor.offset();
            lanes.push(match (self.cursor.eat('-'), self.cursor.number::<u64>()?) {
                (false, lane) if lane < limit => self.integer(lane.into(), start)?,
                _ => self.add(NodeKind::Poison, start)?,
            });
        }
        Ok(vec![first, second, self.vector(lanes, start)?])
    }

    fn comparison(
        &mut self,
        opcode: Token<'a>,
        allowed: Flags,
        comparer: Comparer,
    ) -> Parsed<Typed> {
        let flags = self.flags(allowed)?;
        let word = self.cursor.word().unwrap_or_default();
        let is_variable = self.binding(word).is_some();
        let is_computed = self.at_predicate() && !is_predicate(word);
        if !(is_variable || is_computed || comparer.predicate(word).is_some()) {
            return Err(if word.starts_with(char::is_lowercase) && !self.at_type() {
                self.cursor.expected("a predicate")
            } else {
                self.unsupported(opcode.span, "a comparison that leaves its predicate open")
            });
        }
        let op = self.predicate_of(comparer)?.op();
        Ok((plain(op, flags, self.operands(2)?), None))
    }

    fn aggregate_access(
        &mut self,
        count: usize,
        op: fn(std::sync::Arc<[u32]>) -> Op,
    ) -> Parsed<Typed> {
        let operands = self.operands(count)?;
        self.cursor.expect(',')?;
        let mut path = vec![self.cursor.number()?];
        while self.another() {
            path.push(self.cursor.number()?);
        }
        Ok((plain(op(path.into()), Flags::empty(), operands), None))
    }

    /// The type and the comma that start a `load` or a `getelementptr`. Alive has neither.
    fn accessed_type(
        &mut self,
        opcode: Token<'a>,
        parse: fn(&mut Self) -> Parsed<Type>,
    ) -> Parsed<Type> {
        if self.cursor.kind() != TokenKind::Local {
            let ty = parse(self)?;
            if self.cursor.eat(',') {
                return Ok(ty);
            }
        }
        let construct = format!("Alive's `{}` without a type and a comma first", opcode.text);
        Err(self.unsupported(opcode.span, &construct))
    }

    fn getelementptr(&mut self, opcode: Token<'a>) -> Parsed<Typed> {
        let flags = self.flags(Op::Gep(Type::Void).allowed_flags())?;
        let element = self.accessed_type(opcode, Self::sized_type)?;
        let mut operands = vec![self.operand()?];
        while self.another() {
            operands.push(self.operand()?);
        }
        Ok((plain(Op::Gep(element), flags, operands), None))
    }

    fn load(&mut self, opcode: Token<'a>) -> Parsed<Typed> {
        let volatile = self.volatile()?;
        let ty = self.accessed_type(opcode, Self::required_type)?;
        let operands = self.operands(1)?;
        Ok((plain(Op::Load(self.access(volatile)?), Flags::empty(), operands), Some(ty)))
    }

    fn store(&mut self) -> Parsed<Typed> {
        let volatile = self.volatile()?;
        let operands = self.operands(2)?;
        Ok((plain(Op::Store(self.access(volatile)?), Flags::empty(), operands), None))
    }

    fn volatile(&mut self) -> Parsed<bool> {
        if self.cursor.at_word("atomic") {
            return Err(self.unsupported(self.cursor.peek().span, "an atomic access"));
        }
        Ok(self.cursor.eat_word("volatile"))
    }

    fn access(&mut self, volatile: bool) -> Parsed<Access> {
        let mut access = Access { volatile, ..Access::default() };
        if self.another() {
            self.cursor.expect_word("align")?;
            access.align = Some(alignment(&mut self.cursor)?);
        }
        Ok(access)
    }

    /// The marker is dropped. But `tail` promises that the callee leaves the caller's stack alone,
    /// which a rule cannot see, so the target may only repeat it.
    fn marked_call(&mut self, marker: Token<'a>, named: bool) -> Parsed<Typed> {
        self.cursor.expect_word("call")?;
        let call = self.call(named)?;
        let op = &call.0.op;
        let is_harmless = !op.touches_memory();
        if marker.text == "notail" || is_harmless || self.tail_calls.contains(op) {
            return Ok(call);
        }
        if self.part == Part::Target {
            let construct = format!("a `{}` call that the source lacks", marker.text);
            return Err(self.unsupported(marker.span, &construct));
        }
        self.tail_calls.push(op.clone());
        Ok(call)
    }

    fn call(&mut self, named: bool) -> Parsed<Typed> {
        let flags = self.flags(Flags::FAST)?;
        let mut attributes = self.leading_attributes()?;
        let written = self.optional_type()?;
        if self.cursor.at('(') {
            return Err(self.unsupported(self.cursor.peek().span, "a variadic call"));
        }
        if self.cursor.kind() == TokenKind::Local || self.cursor.at_word("asm") {
            return Err(self.unsupported(self.cursor.peek().span, "a call of anything but `@name`"));
        }
        let callee =
            self.cursor.expect_kind(TokenKind::Global, "a function such as `@llvm.umax`")?;
        let name = callee.name();
        let variable = self.binding(name.strip_prefix("llvm.").unwrap_or(&name));
        let op = match Intrinsic::from_function_name(&name) {
            _ if variable.is_some() => variable
                .and_then(|variable| operation(&variable.item))
                .filter(|op| matches!(op, Op::Intrinsic(_)))
                .ok_or_else(|| {
                    Diagnostic::new(callee.span, format!("`@{name}` is not an intrinsic"))
                })?,
            Some(intrinsic) => Op::Intrinsic(intrinsic),
            None => Op::Call(Callee::Named(name.into())),
        };
        self.cursor.expect('(')?;
        let operands = self.list(')', |parser| {
            let start = parser.cursor.offset();
            let ty = parser.optional_type()?;
            attributes.parameters.push(parser.attributes()?);
            parser.value_of_type(ty, start)
        })?;
        attributes.function.0.extend(self.attributes()?.0);
        if self.cursor.at('[') {
            return Err(self.unsupported(self.cursor.peek().span, "an operand bundle in a rule"));
        }
        if !named && written.as_ref().is_some_and(|ty| *ty != Type::Void) {
            return Err(Diagnostic::new(callee.span, "a call that gives a value needs a name"));
        }
        // `call @llvm.umax(%x, %y)` and Alive2's `umax %x, %y` are the same template.
        let call = Some(Box::new(CallSite { attributes, bundles: Vec::new() }))
            .filter(|call| !(matches!(op, Op::Intrinsic(_)) && call.is_plain()));
        Ok((Template { op, flags, operands, call }, written.or((!named).then_some(Type::Void))))
    }
}
