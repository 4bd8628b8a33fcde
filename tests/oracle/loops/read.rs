//! Reads a body from LLVM text. It drops the flags and attributes that the oracle lacks, and gives
//! up on an instruction that it lacks.

use super::sketch::int;
use crate::oracle::attribute::Attribute;
use crate::oracle::program::*;

/// The words that say nothing of an operand.
const FLAGS: [&str; 12] = [
    "nuw", "nsw", "nusw", "inbounds", "exact", "disjoint", "nneg", "samesign", "tail", "noundef",
    "nonnull", "label",
];

struct Reader<'a> {
    module: &'a Module,
    /// The position of a name is its number.
    names: Vec<&'a str>,
    labels: Vec<&'a str>,
}

/// The body of the function with this name, which has the signature and callees of `module`.
pub fn read_body(text: &str, name: &str, module: &Module) -> Option<Body> {
    let mut lines =
        text.lines().skip_while(|line| !(line.starts_with("define") && line.contains(name)));
    let parameters = words(lines.next()?).into_iter().filter_map(|word| word.strip_prefix('%'));
    let mut reader = Reader { module, names: parameters.collect(), labels: Vec::new() };
    let lines =
        Vec::from_iter(lines.take_while(|line| *line != "}").filter(|line| !line.is_empty()));
    // The block that returns goes last.
    let mut blocks = Vec::from_iter(lines.chunk_by(|_, next| next.starts_with(' ')));
    blocks.sort_by_key(|block| block[block.len() - 1].starts_with("  ret"));
    let lines = blocks.concat();
    let (last, lines) = lines.split_last()?;
    let mut steps = Vec::new();
    for line in lines {
        let assignment = line.strip_prefix("  %").and_then(|line| line.split_once(" = "));
        let (result, instruction) = assignment.unwrap_or((line, line));
        let (ty, op) = match line.starts_with(' ') {
            true => reader.instruction(instruction, text)?,
            false => (None, Op::Label(number(&mut reader.labels, line.split_once(':')?.0))),
        };
        steps.push(Step { name: number(&mut reader.names, result), ty, op });
    }
    let returned = match words(last)[..] {
        ["ret", "void"] => None,
        ["ret", ty, value] => Some(reader.operand(ty, value)?),
        _ => return None,
    };
    Some(Body { steps, returned })
}

fn words(text: &str) -> Vec<&str> {
    let words = text.split([' ', ',', '(', ')', '[', ']']);
    words.filter(|word| !word.is_empty() && !FLAGS.contains(word)).collect()
}

fn number<'a>(known: &mut Vec<&'a str>, name: &'a str) -> usize {
    known.iter().position(|other| *other == name).unwrap_or_else(|| {
        known.push(name);
        known.len() - 1
    })
}

fn read_type(word: &str) -> Option<Type> {
    if word == "ptr" {
        return Some(Type::Pointer);
    }
    word.strip_prefix('i')?.parse().ok().filter(|bits| *bits <= 64).map(Type::Int)
}

/// The number in a word like `@global3_0`.
fn index(word: &str, stem: &str) -> Option<usize> {
    word.strip_prefix(stem)?.split_once('_')?.0.parse().ok()
}

/// The option that prints as this word.
fn named<T: Copy + std::fmt::Debug>(options: &[T], word: &str) -> Option<T> {
    options.iter().copied().find(|option| format!("{option:?}").eq_ignore_ascii_case(word))
}

impl<'a> Reader<'a> {
    fn operand(&mut self, ty: &str, word: &'a str) -> Option<Operand> {
        let ty = read_type(ty)?;
        Some(match word {
            "poison" => Operand::Poison(ty),
            "null" => Operand::Null,
            "true" | "false" => int(ty, (word == "true").into()),
            _ if word.starts_with('%') => Operand::Local(ty, number(&mut self.names, &word[1..])),
            _ if word.starts_with('@') => Operand::Global(index(word, "@global")?),
            _ => int(ty, word.parse().ok()?),
        })
    }

    fn label(&mut self, word: &'a str) -> Label {
        number(&mut self.labels, &word[1..])
    }

    fn instruction(&mut self, line: &'a str, file: &str) -> Option<(Option<Type>, Op)> {
        use {Arithmetic::*, Predicate::*};
        let (line, node) = line.split_once(", !llvm.loop ").unwrap_or((line, ""));
        let has = |flag| line.split(' ').any(|word| word == flag);
        let words = words(line.split([';', '!', '#']).next()?);
        let mut arithmetic = |kind, ty, a, b| {
            let kinds =
                [Add, Sub, And, Xor, Udiv, Urem, Mul, Or, Shl, Lshr, Umin, Umax, Smin, Smax];
            let (kind, nuw, nsw) = (named(&kinds, kind)?, has("nuw"), has("nsw"));
            let (left, right) = (self.operand(ty, a)?, self.operand(ty, b)?);
            Some((read_type(ty), Op::Arithmetic { kind, nuw, nsw, left, right }))
        };
        let (ty, op) = match words[..] {
            ["call", ty, name, _, a, _, b] if name.starts_with("@llvm.") => {
                return arithmetic(name.split('.').nth(1)?, ty, a, b);
            }
            ["call", _, "@llvm.assume", ty, fact] => ("", Op::Assume(self.operand(ty, fact)?)),
            ["call", _, "@llvm.sideeffect"] => ("", Op::SideEffect),
            ["call", ty, name, ref arguments @ ..] => (ty, self.call(name, arguments)?),
            ["br", ..] | ["unreachable"] => {
                let (condition, to) = match words[1..] {
                    ["i1", condition, ref to @ ..] => (Some(self.operand("i1", condition)?), to),
                    ref to => (None, to),
                };
                let to = to.iter().map(|word| self.label(word)).collect();
                ("", Op::Branch { condition, to, must_progress: must_progress(file, node) })
            }
            ["phi", ty, ref incoming @ ..] => {
                let entry = |e: &[&'a str]| Some((self.operand(ty, e[0])?, self.label(e[1])));
                (ty, Op::Merge(incoming.chunks(2).map(entry).collect::<Option<_>>()?))
            }
            ["icmp", test, ty, a, b] => {
                let predicate = named(&[Eq, Ne, Ult, Ule, Slt, Sle], &test.replace('g', "l"))?;
                let (a, b) = if test.contains('g') { (b, a) } else { (a, b) };
                ("i1", Op::Compare(predicate, self.operand(ty, a)?, self.operand(ty, b)?))
            }
            ["select", _, c, ty, a, _, b] => {
                (ty, Op::Select(self.operand("i1", c)?, self.operand(ty, a)?, self.operand(ty, b)?))
            }
            ["freeze", ty, a] if ty != "ptr" => (ty, Op::Freeze(self.operand(ty, a)?)),
            ["zext" | "trunc", from, a, "to", ty] => (ty, Op::Cast(self.operand(from, a)?)),
            ["sext", from, a, "to", ty] => (ty, Op::SignExtend(self.operand(from, a)?)),
            ["getelementptr", "i8", "ptr", base, ty, bytes] => {
                let (base, bytes) = (self.operand("ptr", base)?, self.operand(ty, bytes)?);
                ("ptr", Op::Offset { inbounds: has("inbounds"), base, bytes })
            }
            ["alloca", size, "x", "i8", "align", align] => {
                ("ptr", Op::Alloca { size: size.parse().ok()?, align: align.parse().ok()? })
            }
            ["load", ty, "ptr", from, "align", align] => {
                let (from, align) = (self.operand("ptr", from)?, align.parse().ok()?);
                (ty, Op::Load { from, align, metadata: Vec::new() })
            }
            ["store", ty, value, "ptr", to, "align", align] => {
                let (value, to) = (self.operand(ty, value)?, self.operand("ptr", to)?);
                ("", Op::Store { value, to, align: align.parse().ok()? })
            }
            [kind, ty, a, b] => return arithmetic(kind, ty, a, b),
            _ => return None,
        };
        Some((if matches!(ty, "" | "void") { None } else { Some(read_type(ty)?) }, op))
    }

    fn call(&mut self, name: &str, words: &[&'a str]) -> Option<Op> {
        let callee = index(name, "@callee")?;
        let mut attributes = self.module.callees[callee].signature.attributes.clone();
        attributes.lists().for_each(|list| list.retain(|a| *a == Attribute::ByVal));
        let arguments = words.chunks(2).map(|pair| self.operand(pair[0], pair.get(1)?));
        Some(Op::Call {
            callee,
            arguments: arguments.collect::<Option<_>>()?,
            attributes,
            tail: false,
        })
    }
}

/// Whether the metadata node with this name lists `llvm.loop.mustprogress`.
fn must_progress(file: &str, node: &str) -> bool {
    let definition = |node: &str| {
        file.lines()
            .find_map(|line| line.strip_prefix(node)?.strip_prefix(" = "))
            .unwrap_or_default()
    };
    let mut properties = definition(node).split([' ', ',', '{', '}']);
    properties.any(|property| definition(property).contains("llvm.loop.mustprogress"))
}
