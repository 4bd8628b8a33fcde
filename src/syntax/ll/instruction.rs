//! Instructions other than calls.

use std::sync::Arc;

use super::{ModuleParser, typing};
use crate::ir::{
    Access, Diagnostic, Flags, FloatPredicate, History, Instruction, IntPredicate, Intrinsic, Op,
    Span, Type, Update,
};
use crate::syntax::cursor::{Cursor, Parsed, Parser};
use crate::syntax::grammar::{Grammar, address_space, alignment, flags};
use crate::syntax::lexer::TokenKind;

/// Reads the opcode, flags and predicate of an operation that a constant expression may have too.
/// The indices of `extractvalue` and the type of `getelementptr` are left to fill in.
pub fn value_operation(cursor: &mut Cursor<'_>) -> Parsed<Option<(Op, Flags)>> {
    let Some(word) = cursor.word() else { return Ok(None) };
    let mut op = match word {
        "icmp" => Op::ICmp(IntPredicate::Eq),
        "fcmp" => Op::FCmp(FloatPredicate::False),
        "extractvalue" => Op::ExtractValue(Arc::new([])),
        "insertvalue" => Op::InsertValue(Arc::new([])),
        "getelementptr" => Op::Gep(Type::Void),
        _ => match Op::from_opcode(word) {
            Some(op) if op.row().history != History::RulesOnly => op,
            _ => return Ok(None),
        },
    };
    cursor.advance();
    let flags = flags(cursor, op.allowed_flags())?;
    match &mut op {
        Op::ICmp(predicate) => {
            *predicate = cursor.eat_keyword().ok_or_else(|| cursor.expected("a predicate"))?;
        }
        Op::FCmp(predicate) => {
            *predicate = cursor.eat_keyword().ok_or_else(|| cursor.expected("a predicate"))?;
        }
        _ => {}
    }
    Ok(Some((op, flags)))
}

impl ModuleParser<'_> {
    /// An instruction without its name, which started at `start`.
    pub(super) fn instruction(&mut self, start: u32) -> Parsed<Instruction> {
        let mut inst = Instruction {
            name: None,
            op: Op::Unreachable,
            flags: Flags::empty(),
            ty: Type::Void,
            operands: Vec::new(),
            blocks: Vec::new(),
            call: None,
            metadata: Vec::new(),
            fingerprint: 0,
            span: Span::default(),
        };
        let opcode = self.cursor.offset();
        match value_operation(&mut self.cursor)? {
            Some((op, flags)) => {
                (inst.op, inst.flags) = (op, flags);
                self.value_operands(&mut inst)?;
            }
            None => self.other_instruction(&mut inst)?,
        }
        inst.operands.shrink_to_fit();
        let span = self.cursor.span_from(start);
        typing::complete(&mut inst).map_err(|message| Diagnostic::new(span, message))?;
        if let Op::Opaque(_)
        | Op::Update(..)
        | Op::Load(Access { atomic: true, .. })
        | Op::Store(Access { atomic: true, .. }) = inst.op
        {
            inst.fingerprint = self.instruction_fingerprint(opcode, &inst)?;
        }
        inst.metadata = self.attachments(&inst.op)?;
        inst.span = self.cursor.span_from(start);
        Ok(inst)
    }

    /// Reads a comma, unless metadata follows it.
    fn eat_comma(&mut self) -> bool {
        self.cursor.at(',')
            && self.cursor.peek_second().kind != TokenKind::Metadata
            && self.cursor.eat(',')
    }

    fn operands(&mut self, inst: &mut Instruction, count: usize) -> Parsed<()> {
        inst.operands.reserve_exact(count);
        for position in 0..count {
            if position > 0 {
                self.cursor.expect(',')?;
            }
            inst.operands.push(self.typed_operand()?);
        }
        Ok(())
    }

    fn indices(&mut self) -> Parsed<Arc<[u32]>> {
        self.cursor.expect(',')?;
        let mut indices = vec![self.cursor.number()?];
        while self.eat_comma() {
            indices.push(self.cursor.number()?);
        }
        Ok(indices.into())
    }

    fn value_operands(&mut self, inst: &mut Instruction) -> Parsed<()> {
        match inst.op {
            Op::Int(_) | Op::Float(_) | Op::ICmp(_) | Op::FCmp(_) => {
                let left = self.typed_operand()?;
                self.cursor.expect(',')?;
                let right = self.operand(left.ty.clone(), left.type_span)?;
                inst.operands = vec![left, right];
            }
            Op::Cast(_) => {
                self.operands(inst, 1)?;
                self.cursor.expect_word("to")?;
                inst.ty = self.ty()?;
            }
            Op::ExtractValue(_) => {
                self.operands(inst, 1)?;
                inst.op = Op::ExtractValue(self.indices()?);
            }
            Op::InsertValue(_) => {
                self.operands(inst, 2)?;
                inst.op = Op::InsertValue(self.indices()?);
            }
            Op::Gep(_) => {
                inst.op = Op::Gep(self.pointee_type("getelementptr")?);
                while self.eat_comma() {
                    inst.operands.push(self.typed_operand()?);
                }
            }
            Op::FNeg | Op::Freeze => self.operands(inst, 1)?,
            Op::ExtractElement => self.operands(inst, 2)?,
            _ => self.operands(inst, 3)?,
        }
        Ok(())
    }

    fn other_instruction(&mut self, inst: &mut Instruction) -> Parsed<()> {
        let before = self.cursor.clone();
        let opcode = self.cursor.expect_kind(TokenKind::Word, "an instruction")?.text;
        match opcode {
            "unreachable" => {}
            "ret" => {
                inst.op = Op::Ret;
                let start = self.cursor.offset();
                let ty = self.ty()?;
                if ty != Type::Void {
                    inst.operands.push(self.operand(ty, self.cursor.span_from(start))?);
                }
            }
            "br" => {
                inst.op = Op::Br;
                if !self.cursor.at_word("label") {
                    self.operands(inst, 1)?;
                    self.cursor.expect(',')?;
                    inst.blocks.push(self.label()?);
                    self.cursor.expect(',')?;
                }
                inst.blocks.push(self.label()?);
            }
            "switch" => self.switch(inst)?,
            "phi" => self.phi(inst)?,
            "alloca" => self.alloca(inst)?,
            "load" | "store" => self.access(opcode, inst)?,
            "atomicrmw" | "cmpxchg" => self.update(opcode, inst)?,
            "tail" | "musttail" | "notail" | "call" | "invoke" | "callbr" => {
                self.call(opcode, inst)?;
            }
            _ if self.opaque(opcode, inst)? => inst.op = Op::Opaque(self.intern(opcode)),
            _ => return Err(before.expected("an instruction")),
        }
        Ok(())
    }

    fn switch(&mut self, inst: &mut Instruction) -> Parsed<()> {
        inst.op = Op::Switch;
        self.operands(inst, 1)?;
        self.cursor.expect(',')?;
        inst.blocks.push(self.label()?);
        self.cursor.expect('[')?;
        while !self.cursor.eat(']') {
            inst.operands.push(self.typed_constant()?);
            self.cursor.expect(',')?;
            inst.blocks.push(self.label()?);
        }
        Ok(())
    }

    fn phi(&mut self, inst: &mut Instruction) -> Parsed<()> {
        inst.op = Op::Phi;
        inst.flags = flags(&mut self.cursor, Flags::FAST)?;
        let (ty, type_span) = self.value_type()?;
        // A phi in a block without predecessors has no entries.
        let mut more = self.cursor.at('[');
        while more {
            self.cursor.expect('[')?;
            inst.operands.push(self.operand(ty.clone(), type_span)?);
            self.cursor.expect(',')?;
            inst.blocks.push(self.block_name()?);
            self.cursor.expect(']')?;
            more = self.eat_comma();
        }
        inst.ty = ty;
        Ok(())
    }

    fn alloca(&mut self, inst: &mut Instruction) -> Parsed<()> {
        let special = self.cursor.word().filter(|word| matches!(*word, "inalloca" | "swifterror"));
        if special.is_some() {
            self.cursor.advance();
        }
        let allocated = self.value_type()?.0;
        let mut align = None;
        inst.ty = Type::PTR;
        while self.eat_comma() {
            if self.cursor.eat_word("align") {
                align = Some(alignment(&mut self.cursor)?);
            } else if let Some(space) = address_space(&mut self.cursor)? {
                inst.ty = Type::Ptr(space);
            } else {
                inst.operands.push(self.typed_operand()?);
            }
        }
        inst.op = match special {
            Some(word) => Op::Opaque(format!("alloca {word}").into()),
            None => Op::Alloca { allocated, align },
        };
        Ok(())
    }

    fn access(&mut self, opcode: &str, inst: &mut Instruction) -> Parsed<()> {
        let atomic = self.cursor.eat_word("atomic");
        let volatile = self.cursor.eat_word("volatile");
        let load = opcode == "load";
        if load {
            inst.ty = self.pointee_type(opcode)?;
            self.cursor.expect(',')?;
        }
        self.operands(inst, if load { 1 } else { 2 })?;
        if atomic {
            self.ordering()?;
        }
        let access = Access { align: self.optional_alignment()?, volatile, atomic };
        inst.op = if load { Op::Load(access) } else { Op::Store(access) };
        Ok(())
    }

    fn update(&mut self, opcode: &str, inst: &mut Instruction) -> Parsed<()> {
        let compares = opcode == "cmpxchg";
        let is_weak = compares && self.cursor.eat_word("weak");
        let volatile = self.cursor.eat_word("volatile");
        let update = match compares {
            true if is_weak => Update::WeakCompare,
            true => Update::Compare,
            false => match self.cursor.expect_kind(TokenKind::Word, "an operation")?.text {
                "xchg" => Update::Exchange,
                "max" => Update::Extreme(Intrinsic::SMax),
                "min" => Update::Extreme(Intrinsic::SMin),
                "umax" => Update::Extreme(Intrinsic::UMax),
                "umin" => Update::Extreme(Intrinsic::UMin),
                word => word.parse().map_or(Update::Other, Update::Int),
            },
        };
        self.operands(inst, if compares { 3 } else { 2 })?;
        self.ordering()?;
        inst.ty = inst.operands[1].ty.clone();
        if compares {
            self.ordering()?;
            inst.ty = Type::structure([inst.ty.clone(), Type::BOOL]);
        }
        let align = self.optional_alignment()?;
        inst.op = Op::Update(update, Access { align, volatile, atomic: true });
        Ok(())
    }

    fn optional_alignment(&mut self) -> Parsed<Option<u64>> {
        if !self.eat_comma() {
            return Ok(None);
        }
        self.cursor.expect_word("align")?;
        alignment(&mut self.cursor).map(Some)
    }

    fn ordering(&mut self) -> Parsed<()> {
        const ORDERINGS: [&str; 6] =
            ["unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"];
        if self.cursor.eat_word("syncscope") {
            self.cursor.skip_group()?;
        }
        if ORDERINGS.iter().any(|word| self.cursor.eat_word(word)) {
            return Ok(());
        }
        Err(self.cursor.expected("an ordering such as `seq_cst`"))
    }

    /// Reads the operands, labels and type of an instruction that is not modelled, if it is one.
    fn opaque(&mut self, opcode: &str, inst: &mut Instruction) -> Parsed<bool> {
        match opcode {
            "fence" => self.ordering()?,
            "resume" => self.operands(inst, 1)?,
            "va_arg" => {
                self.operands(inst, 1)?;
                self.cursor.expect(',')?;
                inst.ty = self.value_type()?.0;
            }
            "indirectbr" => {
                self.operands(inst, 1)?;
                self.cursor.expect(',')?;
                self.labels(inst)?;
            }
            "landingpad" => {
                inst.ty = self.value_type()?.0;
                self.cursor.eat_word("cleanup");
                while self.cursor.eat_word("catch") || self.cursor.eat_word("filter") {
                    inst.operands.push(self.typed_operand()?);
                }
            }
            "catchswitch" | "catchpad" | "cleanuppad" | "catchret" | "cleanupret" => {
                self.funclet(opcode, inst)?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub(super) fn labels(&mut self, inst: &mut Instruction) -> Parsed<()> {
        self.cursor.expect('[')?;
        inst.blocks.extend(self.list(']', Self::label)?);
        Ok(())
    }

    /// The instructions of Windows exception handling.
    fn funclet(&mut self, opcode: &str, inst: &mut Instruction) -> Parsed<()> {
        let token = Type::Other("token".into());
        let returns = opcode.ends_with("ret");
        self.cursor.expect_word(if returns { "from" } else { "within" })?;
        inst.operands.push(self.operand(token.clone(), Span::default())?);
        if !returns {
            inst.ty = token;
        }
        match opcode {
            "catchret" => {
                self.cursor.expect_word("to")?;
                inst.blocks.push(self.label()?);
            }
            "catchpad" | "cleanuppad" => {
                self.cursor.expect('[')?;
                inst.operands.extend(self.list(']', Self::typed_operand)?);
            }
            _ => {
                if !returns {
                    self.labels(inst)?;
                }
                self.cursor.expect_word("unwind")?;
                if self.cursor.eat_word("to") {
                    self.cursor.expect_word("caller")?;
                } else {
                    inst.blocks.push(self.label()?);
                }
            }
        }
        Ok(())
    }
}
