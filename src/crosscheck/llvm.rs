//! Asks LLVM for the results of many cases at once: its constant folder, and code that `lli` runs.

use std::fmt::Write as _;
use std::io::{Seek, Write as _};
use std::path::Path;
use std::process::Command;

use num_bigint::BigUint;

use super::signatures::{OPERAND_NAMES, Signature};
use crate::ir::{Bits, Constant, Lanes, Op, Type, ValueRef};
use crate::syntax::parse_module;

/// The scalars of some values, in order. Poison is absent.
pub type Scalars = Vec<Option<Bits>>;

/// The bytes in which a scalar travels to and from `lli`.
const SLOT: usize = 16;

/// A signature, and the operands to try it on.
#[derive(Clone)]
pub struct Batch {
    pub signature: Signature,
    pub operands: Vec<Type>,
    pub result: Type,
    pub cases: Vec<Scalars>,
}

fn members(ty: &Type) -> Vec<&Type> {
    match ty {
        Type::Vector(Lanes::Fixed(count), element) => vec![element; *count as usize],
        _ => (0..).map_while(|index| ty.member(index)).collect(),
    }
}

pub fn scalar_types(ty: &Type) -> Vec<&Type> {
    let members = members(ty);
    if members.is_empty() { vec![ty] } else { members.into_iter().flat_map(scalar_types).collect() }
}

fn bit_width(scalar: &Type) -> u32 {
    match scalar {
        Type::Int(width) => *width,
        Type::Float(kind) => kind.width(),
        other => panic!("{other} is no scalar"),
    }
}

fn literal<'a>(ty: &Type, scalars: &mut impl Iterator<Item = &'a Option<Bits>>) -> String {
    let members = members(ty).into_iter().map(|ty| format!("{ty} {}", literal(ty, scalars)));
    let members = members.collect::<Vec<_>>().join(", ");
    match ty {
        Type::Vector(..) => format!("<{members}>"),
        Type::Array(..) => format!("[{members}]"),
        Type::Struct { .. } => format!("{{ {members} }}"),
        _ => match (ty, scalars.next().unwrap()) {
            (_, None) => "poison".into(),
            (Type::Int(_), Some(bits)) => bits.signed().to_string(),
            (_, Some(bits)) => format!("bitcast (i{} {} to {ty})", bits.width(), bits.signed()),
        },
    }
}

impl Batch {
    /// The code, with the operands of a case in it.
    pub fn spell(&self, case: &Scalars) -> String {
        let mut scalars = case.iter();
        let operands = self.operands.iter().zip(OPERAND_NAMES);
        operands.fold(self.signature.body.clone(), |body, (ty, name)| {
            body.replace(name, &literal(ty, &mut scalars))
        })
    }
}

/// Absent unless every scalar is a number or poison.
fn flatten(ty: &Type, constant: &Constant) -> Option<Scalars> {
    let types = scalar_types(ty).into_iter();
    Some(match constant {
        Constant::Bits(bits) => types.map(|_| Some(bits.clone())).collect(),
        Constant::Zero => types.map(|ty| Some(Bits::zero(bit_width(ty)))).collect(),
        Constant::Poison => types.map(|_| None).collect(),
        Constant::Splat(element) => flatten(ty, element)?,
        Constant::Aggregate(parts) => {
            let parts =
                members(ty).into_iter().zip(parts.iter()).map(|(ty, part)| flatten(ty, part));
            parts.collect::<Option<Vec<_>>>()?.concat()
        }
        _ => return None,
    })
}

fn output(command: &mut Command, input: &[u8]) -> Vec<u8> {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input).and_then(|()| file.rewind()).unwrap();
    let output = command.stdin(file).output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// What each case folds to, if it does.
pub fn fold(opt: &Path, batches: &[Batch]) -> Vec<Vec<Option<Scalars>>> {
    let mut module = String::new();
    for (index, batch) in batches.iter().enumerate() {
        writeln!(module, "define void @f{index}(ptr %out) {{").unwrap();
        for (number, case) in batch.cases.iter().enumerate() {
            let code = format!("{}\nstore {} %r, ptr ", batch.spell(case), batch.result);
            writeln!(module, "{}%out", code.replace('%', &format!("%v{number}"))).unwrap();
        }
        module += "ret void\n}\n";
    }
    let folded = output(Command::new(opt).args(["-passes=instsimplify", "-S"]), module.as_bytes());
    let folded = parse_module(str::from_utf8(&folded).unwrap()).unwrap();
    let results = (0..batches.len()).map(|index| {
        let instructions = &folded.functions[format!("f{index}").as_str()].instructions;
        let stores =
            instructions.iter().filter(|instruction| matches!(instruction.op, Op::Store(_)));
        let stored = stores.map(|store| match &store.operands[0].value {
            ValueRef::Constant(constant) => flatten(&store.operands[0].ty, constant),
            _ => None,
        });
        stored.collect()
    });
    results.collect()
}

/// Reads a function's number from standard input and calls it, until the input ends.
const DRIVER: &str = "
@slot = global i128 0
@stdin = external global ptr
@stdout = external global ptr
declare i64 @fread(ptr, i64, i64, ptr)
declare i64 @fwrite(ptr, i64, i64, ptr)
define i1 @get() {
  %file = load ptr, ptr @stdin
  %count = call i64 @fread(ptr @slot, i64 16, i64 1, ptr %file)
  %more = trunc i64 %count to i1
  ret i1 %more
}
define void @put() {
  %file = load ptr, ptr @stdout
  call i64 @fwrite(ptr @slot, i64 16, i64 1, ptr %file)
  ret void
}
define i32 @main() {
  br label %next
next:
  %more = call i1 @get()
  br i1 %more, label %run, label %done
run:
  %index = load i64, ptr @slot
  %entry = getelementptr ptr, ptr @table, i64 %index
  %function = load ptr, ptr %entry
  call void %function()
  br label %next
done:
  ret i32 0
}
";

/// Code that reads a value into `name`.
fn read_value(code: &mut String, ty: &Type, name: &str) {
    let mut whole = "poison".to_string();
    for (index, member) in members(ty).into_iter().enumerate() {
        let part = format!("{name}.{index}");
        read_value(code, member, &part);
        let (opcode, i32) = if ty.lanes().is_some() { ("element", "i32") } else { ("value", "") };
        *code +=
            &format!("{part}.in = insert{opcode} {ty} {whole}, {member} {part}, {i32} {index}\n");
        whole = format!("{part}.in");
    }
    *code += &match members(ty).is_empty() {
        true => format!("call i1 @get()\n{name} = load {ty}, ptr @slot\n"),
        false => format!("{name} = select i1 true, {ty} {whole}, {ty} {whole}\n"),
    };
}

fn write_value(code: &mut String, ty: &Type, name: &str) {
    for (index, member) in members(ty).into_iter().enumerate() {
        let (opcode, i32) = if ty.lanes().is_some() { ("element", "i32") } else { ("value", "") };
        *code += &format!("{name}.{index} = extract{opcode} {ty} {name}, {i32} {index}\n");
        write_value(code, member, &format!("{name}.{index}"));
    }
    if members(ty).is_empty() {
        *code += &format!("store {ty} {name}, ptr @slot\ncall void @put()\n");
    }
}

/// What compiled code gives in each case. No case may have poison or undefined behaviour.
pub fn execute(lli: &Path, batches: &[Batch]) -> Vec<Vec<Scalars>> {
    let (mut module, mut input) = (DRIVER.to_string(), Vec::new());
    for (index, batch) in batches.iter().enumerate() {
        writeln!(module, "define void @f{index}() {{").unwrap();
        for (ty, name) in batch.operands.iter().zip(OPERAND_NAMES) {
            read_value(&mut module, ty, name);
        }
        writeln!(module, "{}", batch.signature.body).unwrap();
        write_value(&mut module, &batch.result, "%r");
        module += "ret void\n}\n";
        for case in &batch.cases {
            let numbers =
                case.iter().flatten().map(|bits| u128::try_from(bits.unsigned()).unwrap());
            input.extend([index as u128].into_iter().chain(numbers).flat_map(u128::to_le_bytes));
        }
    }
    let table: Vec<String> = (0..batches.len()).map(|index| format!("ptr @f{index}")).collect();
    writeln!(module, "@table = constant [{} x ptr] [{}]", table.len(), table.join(", ")).unwrap();
    let mut program = tempfile::NamedTempFile::new().unwrap();
    program.write_all(module.as_bytes()).unwrap();
    // The baseline processor, so that every machine runs the same code.
    let options = ["-O0", "-mcpu=generic"];
    let bytes = output(Command::new(lli).args(options).arg(program.path()), &input);
    let mut slots = bytes.chunks_exact(SLOT).map(BigUint::from_bytes_le);
    let mut result = |ty: &Type| -> Scalars {
        let scalars = scalar_types(ty).into_iter();
        scalars.map(|ty| Some(Bits::from_unsigned(bit_width(ty), slots.next().unwrap()))).collect()
    };
    batches
        .iter()
        .map(|batch| batch.cases.iter().map(|_| result(&batch.result)).collect())
        .collect()
}
