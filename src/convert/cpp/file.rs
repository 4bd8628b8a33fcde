//! Puts folds together in one file, with the support that they need.

use std::fmt::Write;

use super::Fold;
use super::cases::Case;
use super::code::{Expr, Statement, call, word};
use super::layout::{comment, function, table_row};
use super::names::Names;

const SUPPORT: &str = include_str!("support.cpp");
const PASS: &str = include_str!("pass.cpp");
/// Stands in `support.cpp` before each part, with the name that the part defines.
const PART_MARK: &str = "// part: ";
/// Stands in `pass.cpp` for the table of folds.
const TABLE_MARK: &str = "    // The folds.\n";
const PARAMETERS: [&str; 3] =
    ["Instruction &I", "IRBuilderBase &Builder", "const SimplifyQuery &Q"];

const ABOUT_FUNCTIONS: &str = "Written by alive-rs from proved rules, for LLVM 22.

Each fold gives the value that replaces I, or null. Builder must insert before I, and Q must have I \
as its context, and a dominator tree. In a visit method of InstCombine:

  if (Value *V = fold(I, Builder, SQ.getWithInstruction(&I)))
    return replaceInstUsesWith(I, V);";

const ABOUT_PLUGIN: &str = "Written by alive-rs from proved rules: a pass plugin for LLVM 22.

  clang++ -shared -fPIC $(llvm-config --cxxflags) rules.cpp -o rules.so
  opt -load-pass-plugin=./rules.so -passes=alive-rules -S input.ll
  clang -O2 -fpass-plugin=./rules.so input.c";

const ABOUT_LANES: &str =
    "The rule also holds for constants whose lanes differ. This takes splats.";

const ABOUT_TRIAL: &str = "This pays only if other folds then make the code smaller. The caller must \
see to that, or it may undo other folds for ever.";

/// Functions for InstCombine.
pub fn functions(folds: &[Fold]) -> String {
    let (code, _) = definitions(folds);
    with_support(ABOUT_FUNCTIONS, "", &code)
}

/// The same functions, and the pass `alive-rules` that runs them.
pub fn plugin(folds: &[Fold]) -> String {
    let (code, names) = definitions(folds);
    let mut table = String::new();
    for (fold, name) in folds.iter().zip(names) {
        let quoted = String::from_iter(fold.name.bytes().map(|byte| match byte {
            b' '..=b'~' if !b"\"\\?".contains(&byte) => char::from(byte).to_string(),
            _ => format!("\\{byte:03o}"),
        }));
        for opcode in &fold.opcodes {
            let row = [
                format!("Instruction::{opcode}"),
                name.clone(),
                fold.is_trial.to_string(),
                format!("\"{quoted}\""),
            ];
            table += &table_row(&Expr::Braces(row.map(word).into()));
        }
    }
    let (includes, pass) = split_includes(PASS);
    with_support(ABOUT_PLUGIN, includes, &format!("{code}\n{}", pass.replace(TABLE_MARK, &table)))
}

/// The `#include` lines that follow a file's first comment, and what comes after them.
fn split_includes(file: &str) -> (&str, &str) {
    let start = file.find("#include").unwrap_or_default();
    file[start..].split_once("\n\n").unwrap_or_default()
}

fn with_support(about: &str, more_includes: &str, code: &str) -> String {
    let (includes, support) = split_includes(SUPPORT);
    let mut parts = support.split(PART_MARK);
    let preamble = parts.next().unwrap_or_default();
    // A part uses only those before it.
    let mut needed = String::new();
    for (name, part) in
        Vec::from_iter(parts).into_iter().rev().filter_map(|part| part.split_once('\n'))
    {
        if mentions(code, name) || mentions(&needed, name) {
            needed.insert_str(0, &format!("{}\n\n", part.trim_end()));
        }
    }
    let mut includes =
        Vec::from_iter(includes.lines().chain(more_includes.lines()).map(String::from));
    includes.retain(|line| line.starts_with("#include \"llvm/"));
    for (prefix, target) in [("amdgcn", "AMDGPU"), ("x86", "X86")] {
        if code.contains(&format!("Intrinsic::{prefix}_")) {
            includes.push(format!("#include \"llvm/IR/Intrinsics{target}.h\""));
        }
    }
    includes.sort();
    includes.dedup();
    let about = String::from_iter(about.lines().map(|line| comment("// ", line)));
    format!("{about}\n{}\n\n{preamble}{needed}{code}", includes.join("\n"))
}

fn mentions(code: &str, name: &str) -> bool {
    let is_in_name = |character: char| character.is_alphanumeric() || character == '_';
    code.match_indices(name).any(|(at, _)| {
        !code[..at].ends_with(is_in_name) && !code[at + name.len()..].starts_with(is_in_name)
    })
}

/// Also gives the name of each fold's function.
fn definitions(folds: &[Fold]) -> (String, Vec<String>) {
    let (mut taken, mut names, mut texts) = (Names::default(), Vec::new(), Vec::new());
    let mut fresh = |wish: &str| taken.fresh(&[&format!("fold {wish}")]).replacen('F', "f", 1);
    for fold in folds {
        let name = fresh(&fold.name);
        let mut body = Vec::new();
        for (case, number) in fold.cases.iter().zip(1..) {
            if fold.cases.len() == 1 {
                body.clone_from(&case.body);
                break;
            }
            let own = fresh(&format!("{} case {number}", &name["fold".len()..]));
            texts.push(about_case(case, &name) + &function(&own, &PARAMETERS, &case.body));
            let result = call(own, ["I", "Builder", "Q"].map(word));
            body.push(match number == fold.cases.len() {
                true => Statement::Return(result),
                false => Statement::If(
                    word("Value *V").binary("=", result),
                    vec![Statement::Return(word("V"))],
                ),
            });
        }
        let lines = logical_lines(fold.text);
        let mut about = String::from_iter(lines.iter().map(|line| comment("/// ", line)));
        if fold.cases.iter().any(|case| case.instances[0].lanes.differ) {
            let _ = write!(about, "///\n{}", comment("/// ", ABOUT_LANES));
        }
        if fold.is_trial {
            let _ = write!(about, "///\n{}", comment("/// ", ABOUT_TRIAL));
        }
        texts.push(about + &function(&name, &PARAMETERS, &body));
        names.push(name);
    }
    (texts.join("\n"), names)
}

/// A comment cannot hold the backslash that continues a line of a rule.
fn logical_lines(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for line in text.lines() {
        match lines.last_mut().filter(|last| last.ends_with('\\') && !last.contains(';')) {
            Some(last) => last.replace_range(last.len() - 1.., line.trim()),
            None => lines.push(line.trim_end().into()),
        }
    }
    lines
}

/// Names the variables of `For:` that all instances of the case agree on.
fn about_case(case: &Case, fold: &str) -> String {
    let is_shared = |pair: &&(String, String)| {
        case.instances.iter().all(|rule| rule.assignment.0.contains(pair))
    };
    let shared = case.instances[0].assignment.0.iter().filter(is_shared);
    let shared = Vec::from_iter(shared.map(|(name, item)| format!("{name} = {item}"))).join(", ");
    let colon = if shared.is_empty() { "" } else { ": " };
    comment("/// ", &format!("A case of {fold}{colon}{shared}."))
}
