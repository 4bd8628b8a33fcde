//! Names in LLVM's style.

use rustc_hash::FxHashSet;

/// What a fold's code names itself, and a variable must not hide.
const RESERVED: &str = "I Q Builder Cases Value Type Instruction Intrinsic Constant ConstantInt \
    ConstantFP ConstantVector ConstantStruct ConstantRange PoisonValue UndefValue KnownBits \
    APInt APIntOps APFloat CmpInst ICmpInst FCmpInst GEPOperator GetElementPtrInst GEPNoWrapFlags \
    PossiblyDisjointInst FastMathFlags FPClassTest OverflowResult ElementCount VectorType \
    FixedVectorType ScalableVectorType ArrayType StructType ArrayRef SavedFlags Triple \
    MaskedValueIsZero ComputeNumSignBits TypeSize";

#[derive(Default)]
pub struct Names(FxHashSet<String>);

impl Names {
    /// The first of these that is free, or else the last with a number.
    pub fn fresh(&mut self, wishes: &[&str]) -> String {
        let last = camel_case(wishes.last().unwrap_or(&""));
        let numbered = (2..).map(|number| format!("{last}{number}"));
        let mut candidates = wishes.iter().map(|wish| camel_case(wish)).chain(numbered);
        let is_reserved = |name: &str| RESERVED.split_whitespace().any(|it| it == name);
        let found = candidates.find(|name| !is_reserved(name) && self.0.insert(name.clone()));
        found.expect("the numbers do not run out")
    }
}

/// `xor-offset` is `XorOffset`.
pub fn camel_case(text: &str) -> String {
    let mut name = String::new();
    for part in text.split(|character: char| !character.is_ascii_alphanumeric()) {
        let (first, rest) = part.split_at(part.len().min(1));
        name += &(first.to_uppercase() + rest);
    }
    // A long word in capitals may be a macro.
    let is_loud = name.matches(char::is_uppercase).count() > 2 && name == name.to_uppercase();
    if is_loud && text.starts_with('%') {
        name[1..].make_ascii_lowercase();
    }
    if name.starts_with(char::is_alphabetic) { name } else { format!("V{name}") }
}
