//! What LLVM's C++ calls operations, predicates and flags.

use super::cases::{Cell, Column, Form, Varying};
use super::code::{Expr, call, word};
use crate::ir::{CastOp, Comparison, Flags, FloatOp, History, IntOp, Intrinsic, Op};

/// The name of an opcode in `Instruction`. Most matchers and builders are named after it.
pub fn opcode(op: &Op) -> Option<&'static str> {
    Some(match op {
        Op::Int(IntOp::Add) => "Add",
        Op::Int(IntOp::Sub) => "Sub",
        Op::Int(IntOp::Mul) => "Mul",
        Op::Int(IntOp::UDiv) => "UDiv",
        Op::Int(IntOp::SDiv) => "SDiv",
        Op::Int(IntOp::URem) => "URem",
        Op::Int(IntOp::SRem) => "SRem",
        Op::Int(IntOp::Shl) => "Shl",
        Op::Int(IntOp::LShr) => "LShr",
        Op::Int(IntOp::AShr) => "AShr",
        Op::Int(IntOp::And) => "And",
        Op::Int(IntOp::Or) => "Or",
        Op::Int(IntOp::Xor) => "Xor",
        Op::Float(FloatOp::FAdd) => "FAdd",
        Op::Float(FloatOp::FSub) => "FSub",
        Op::Float(FloatOp::FMul) => "FMul",
        Op::Float(FloatOp::FDiv) => "FDiv",
        Op::Float(FloatOp::FRem) => "FRem",
        Op::FNeg => "FNeg",
        Op::Cast(CastOp::Trunc) => "Trunc",
        Op::Cast(CastOp::ZExt) => "ZExt",
        Op::Cast(CastOp::SExt) => "SExt",
        Op::Cast(CastOp::FpTrunc) => "FPTrunc",
        Op::Cast(CastOp::FpExt) => "FPExt",
        Op::Cast(CastOp::FpToUi) => "FPToUI",
        Op::Cast(CastOp::FpToSi) => "FPToSI",
        Op::Cast(CastOp::UiToFp) => "UIToFP",
        Op::Cast(CastOp::SiToFp) => "SIToFP",
        Op::Cast(CastOp::PtrToInt) => "PtrToInt",
        Op::Cast(CastOp::PtrToAddr) => "PtrToAddr",
        Op::Cast(CastOp::IntToPtr) => "IntToPtr",
        Op::Cast(CastOp::Bitcast) => "BitCast",
        Op::Cast(CastOp::AddrSpaceCast) => "AddrSpaceCast",
        Op::ICmp(_) => "ICmp",
        Op::FCmp(_) => "FCmp",
        Op::Select => "Select",
        Op::Freeze => "Freeze",
        Op::ExtractElement => "ExtractElement",
        Op::InsertElement => "InsertElement",
        Op::ShuffleVector => "ShuffleVector",
        Op::ExtractValue(_) => "ExtractValue",
        Op::InsertValue(_) => "InsertValue",
        Op::Gep(_) => "GetElementPtr",
        Op::Load(_) => "Load",
        Op::Phi => "PHI",
        Op::Intrinsic(intrinsic) if intrinsic.row().history != History::RulesOnly => "Call",
        _ => return None,
    })
}

/// The opcodes of the instructions that an operation of a rule matches.
pub fn opcodes(op: &Op) -> Vec<&'static str> {
    match op {
        Op::Cast(CastOp::ZExtOrTrunc) => vec!["ZExt", "Trunc"],
        Op::Cast(CastOp::SExtOrTrunc) => vec!["SExt", "Trunc"],
        _ => Vec::from_iter(opcode(op)),
    }
}

pub fn intrinsic_id(intrinsic: Intrinsic) -> String {
    format!("Intrinsic::{}", intrinsic.to_string().replace('.', "_"))
}

/// A binary operator, a cast or an intrinsic, which may differ from one instance to the next.
pub fn operation(op: &Op, special: Form, general: &'static str) -> Varying {
    let of_opcode = || format!("Instruction::{}", opcode(op).unwrap_or_default());
    let (column, constant) = match op {
        Op::Intrinsic(intrinsic) => (Column::Intrinsic, intrinsic_id(*intrinsic)),
        Op::Cast(_) => (Column::Cast, of_opcode()),
        _ => (Column::Opcode, of_opcode()),
    };
    let cell = Cell { constant, in_rule: op.row().name.into(), special };
    Varying { column, general: Form::ValueFirst(general), cell: Some(cell) }
}

pub fn comparison(predicate: Comparison, special: Form, general: Form) -> Varying {
    let class = match predicate {
        Comparison::Int(_) => "ICmpInst::ICMP",
        Comparison::Float(_) => "FCmpInst::FCMP",
    };
    let in_rule = predicate.to_string();
    let constant = format!("{class}_{}", in_rule.to_uppercase());
    Varying { column: Column::Predicate, general, cell: Some(Cell { constant, in_rule, special }) }
}

pub fn predicate(predicate: Comparison) -> Expr {
    comparison(predicate, Form::ValueAlone, Form::ValueAlone).of([])
}

/// How one flag is read and set.
pub struct FlagNames {
    /// The class that has it, unless `Instruction` does.
    class: Option<&'static str>,
    getter: &'static str,
    /// In `Instruction`, or for a `getelementptr` the flag's name in `GEPNoWrapFlags`.
    setter: &'static str,
    /// For a variable, and in the names of matchers.
    pub short: &'static str,
}

pub fn flag_names(op: &Op, flag: Flags) -> FlagNames {
    const GEP: Option<&str> = Some("GetElementPtrInst");
    let (class, getter, setter, short) = match flag {
        Flags::INBOUNDS => (GEP, "isInBounds", "inBounds", "InBounds"),
        Flags::NUSW => (GEP, "hasNoUnsignedSignedWrap", "noUnsignedSignedWrap", "NUSW"),
        Flags::NUW if matches!(op, Op::Gep(_)) => {
            (GEP, "hasNoUnsignedWrap", "noUnsignedWrap", "NUW")
        }
        Flags::NUW => (None, "hasNoUnsignedWrap", "setHasNoUnsignedWrap", "NUW"),
        Flags::NSW => (None, "hasNoSignedWrap", "setHasNoSignedWrap", "NSW"),
        Flags::EXACT => (None, "isExact", "setIsExact", "Exact"),
        Flags::DISJOINT => {
            (Some("PossiblyDisjointInst"), "isDisjoint", "setIsDisjoint", "Disjoint")
        }
        Flags::NNEG => (None, "hasNonNeg", "setNonNeg", "NNeg"),
        Flags::SAMESIGN => (Some("ICmpInst"), "hasSameSign", "setSameSign", "SameSign"),
        Flags::REASSOC => (None, "hasAllowReassoc", "setHasAllowReassoc", "Reassoc"),
        Flags::NNAN => (None, "hasNoNaNs", "setHasNoNaNs", "NoNaNs"),
        Flags::NINF => (None, "hasNoInfs", "setHasNoInfs", "NoInfs"),
        Flags::NSZ => (None, "hasNoSignedZeros", "setHasNoSignedZeros", "NSZ"),
        Flags::ARCP => (None, "hasAllowReciprocal", "setHasAllowReciprocal", "Reciprocal"),
        Flags::CONTRACT => (None, "hasAllowContract", "setHasAllowContract", "Contract"),
        _ => (None, "hasApproxFunc", "setHasApproxFunc", "Approx"),
    };
    FlagNames { class, getter, setter, short }
}

impl FlagNames {
    fn owner(&self, instruction: Expr) -> Expr {
        match self.class {
            Some(class) => call(format!("cast<{class}>"), [instruction]),
            None => instruction,
        }
    }

    pub fn read(&self, instruction: Expr) -> Expr {
        self.owner(instruction).arrow(self.getter, [])
    }

    /// Gives the flag to an instruction that lacks it, if the condition holds.
    pub fn set(&self, instruction: Expr, condition: Expr) -> Expr {
        let owner = self.owner(instruction);
        if self.setter.starts_with("set") {
            return owner.arrow(self.setter, [condition]);
        }
        let flags =
            owner.clone().arrow("getNoWrapFlags", []).binary("|", self.in_address(condition));
        owner.arrow("setNoWrapFlags", [flags])
    }

    /// As `GEPNoWrapFlags`.
    pub fn in_address(&self, condition: Expr) -> Expr {
        let named = |name| call(format!("GEPNoWrapFlags::{name}"), []);
        condition.choose(named(self.setter), named("none"))
    }

    /// The setter of a fast-math flag in `FastMathFlags`.
    pub fn in_fast_math(&self) -> String {
        self.setter.replace("Has", "")
    }
}

pub fn root() -> Expr {
    word("I").prefixed("&")
}

/// A `bool` argument, with the name of its parameter if it is a literal.
pub fn argument(parameter: &str, value: Expr) -> Expr {
    match [true, false].into_iter().find(|&truth| value.is(truth)) {
        Some(truth) => word(format!("/*{parameter}=*/{truth}")),
        None => value,
    }
}
