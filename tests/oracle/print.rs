//! Programs as LLVM text. The globals of pair number N end in `_N`, so that pairs can share a file.

use super::attribute::{Attribute, Attributes};
use super::graph::MOST_STEPS;
use super::program::*;

/// What the steps call besides their module's callees. A file declares those that it uses.
const LIBRARY: [(&str, &str); 3] = [
    ("@malloc(", "declare ptr @malloc(i64)\n"),
    ("@free(", "declare void @free(ptr)\n"),
    ("@__errno_location(", "declare ptr @__errno_location() memory(none) nounwind willreturn\n"),
];

/// One file with `@src_N` and `@tgt_N`, or if any pair needs it, two files with `@f_N`.
pub fn files(pairs: &[Pair]) -> Vec<String> {
    let two_modules = pairs.iter().any(Pair::needs_two_modules);
    let mut files = vec![String::new(); 1 + usize::from(two_modules)];
    for (number, Pair { source, target, .. }) in pairs.iter().enumerate() {
        let source = Printer { module: source, number, side: 0 };
        let target = Printer { module: target, number, side: 1 };
        files[0] += &source.surroundings();
        if two_modules {
            files[0] += &source.function("f");
            files[1] += &(target.surroundings() + &target.function("f"));
        } else {
            files[0] += &(source.function("src") + &target.function("tgt"));
        }
    }
    let used = |(call, _): &&(&str, &str)| files.iter().any(|file| file.contains(call));
    let library: String = LIBRARY.iter().filter(used).map(|(_, line)| *line).collect();
    files.iter().map(|file| format!("{library}{file}")).collect()
}

struct Printer<'a> {
    module: &'a Module,
    number: usize,
    /// 0 for the source and 1 for the target.
    side: usize,
}

fn type_name(ty: Option<Type>) -> String {
    match ty {
        None => "void".into(),
        Some(Type::Pointer) => "ptr".into(),
        Some(Type::Int(bits)) => format!("i{bits}"),
    }
}

fn each_after_space(attributes: &[Attribute]) -> String {
    attributes.iter().map(|attribute| format!(" {attribute}")).collect()
}

/// What a declaration, a definition and a call have in common, after their keyword.
fn heading(
    result: Option<Type>,
    name: &str,
    parameters: impl Iterator<Item = (Type, String)>,
    attributes: &Attributes,
) -> String {
    let parameter = |((ty, name), list): ((Type, String), &Vec<Attribute>)| {
        format!("{}{} {name}", type_name(Some(ty)), each_after_space(list))
    };
    let parameters: Vec<String> = parameters.zip(&attributes.parameters).map(parameter).collect();
    let (before, after) =
        (each_after_space(&attributes.result), each_after_space(&attributes.function));
    format!("{before} {} {name}({}){after}", type_name(result), parameters.join(", "))
}

fn prototype(signature: &Signature, name: &str) -> String {
    let parameters = signature.parameters.iter().enumerate().map(|(i, ty)| (*ty, format!("%v{i}")));
    heading(signature.result, name, parameters, &signature.attributes)
}

impl Printer<'_> {
    fn callee(&self, index: usize) -> String {
        format!("@callee{index}_{}", self.number)
    }

    fn surroundings(&self) -> String {
        let mut text = String::new();
        for (index, global) in self.module.globals.iter().enumerate() {
            let (ty, value) = (format!("i{}", 8 * global.size), global.initializer);
            let definition = match global.kind {
                GlobalKind::Declared => format!("external global {ty}"),
                GlobalKind::Weak => format!("weak global {ty} {value}"),
                GlobalKind::Variable => format!("global {ty} {value}"),
                GlobalKind::Constant => format!("constant {ty} {value}"),
                GlobalKind::Internal => format!("internal global {ty} {value}"),
            };
            let name = self.bare(Operand::Global(index));
            text += &format!("{name} = {definition}, align {}\n", global.align);
        }
        for (index, Callee { signature, definition }) in self.module.callees.iter().enumerate() {
            let name = self.callee(index);
            text += &match definition {
                Definition::Elsewhere => format!("declare{}\n", prototype(signature, &name)),
                Definition::Here(body) => self.definition(signature, &name, body),
                Definition::Alias(aliasee) => {
                    let types = signature.parameters.iter().map(|ty| type_name(Some(*ty)));
                    let types = types.collect::<Vec<_>>().join(", ");
                    let result = type_name(signature.result);
                    format!("{name} = alias {result} ({types}), ptr {}\n", self.callee(*aliasee))
                }
            };
        }
        text
    }

    fn function(&self, stem: &str) -> String {
        let name = format!("@{stem}_{}", self.number);
        self.definition(&self.module.signature, &name, &self.module.body)
    }

    fn definition(&self, signature: &Signature, name: &str, body: &Body) -> String {
        let mut text = format!("define{} {{\n", prototype(signature, name));
        let mut nodes = String::new();
        for (position, step) in body.steps.iter().enumerate() {
            let result = step.result().map(|result| self.bare(result) + " = ");
            let indent = if matches!(step.op, Op::Label(_)) { "" } else { "  " };
            text += &format!("{indent}{}{}", result.unwrap_or_default(), self.instruction(step));
            if let Op::Branch { must_progress: true, .. } = step.op {
                let node = 2 * ((2 * self.number + self.side) * MOST_STEPS + position);
                text += &format!(", !llvm.loop !{node}");
                nodes += &format!("!{node} = distinct !{{!{node}, !{}}}\n", node + 1);
                nodes += &format!("!{} = !{{!\"llvm.loop.mustprogress\"}}\n", node + 1);
            }
            text += "\n";
        }
        let returned = body.returned.map_or("void".into(), |operand| self.typed(operand));
        text + &format!("  ret {returned}\n}}\n{nodes}")
    }

    fn bare(&self, operand: Operand) -> String {
        match operand {
            Operand::Local(_, name) => format!("%v{name}"),
            Operand::Int(I1, value) => (value == 1).to_string(),
            Operand::Int(_, value) => (value as i64).to_string(),
            Operand::Poison(_) => "poison".into(),
            Operand::Null => "null".into(),
            Operand::Global(index) => format!("@global{index}_{}", self.number),
        }
    }

    fn typed(&self, operand: Operand) -> String {
        format!("{} {}", type_name(Some(operand.ty())), self.bare(operand))
    }

    fn instruction(&self, step: &Step) -> String {
        use Arithmetic::{Smax, Smin, Umax, Umin};
        let bare = |operand: &Operand| self.bare(*operand);
        let typed = |operand: &Operand| self.typed(*operand);
        let flag = |set: &bool, text: &'static str| if *set { text } else { "" };
        let keyword = |word: &dyn std::fmt::Debug| format!("{word:?}").to_lowercase();
        let ty = type_name(step.ty);
        match &step.op {
            Op::Arithmetic { kind: kind @ (Umin | Umax | Smin | Smax), left, right, .. } => {
                format!("call {ty} @llvm.{}.{ty}({}, {})", keyword(kind), typed(left), typed(right))
            }
            Op::Arithmetic { kind, nuw, nsw, left, right } => {
                let (nuw, nsw) = (flag(nuw, " nuw"), flag(nsw, " nsw"));
                format!("{}{nuw}{nsw} {}, {}", keyword(kind), typed(left), bare(right))
            }
            Op::Compare(test, a, b) => format!("icmp {} {}, {}", keyword(test), typed(a), bare(b)),
            Op::Select(c, a, b) => format!("select {}, {}, {}", typed(c), typed(a), typed(b)),
            Op::Freeze(value) => format!("freeze {}", typed(value)),
            Op::Cast(value) => {
                let opcode = match (value.ty(), step.ty) {
                    (Type::Int(from), Some(Type::Int(to))) if from < to => "zext",
                    (Type::Int(_), _) => "trunc",
                    (Type::Pointer, _) => "ptrtoint",
                };
                format!("{opcode} {} to {ty}", typed(value))
            }
            Op::SignExtend(value) => format!("sext {} to {ty}", typed(value)),
            Op::Offset { inbounds, base, bytes } => {
                let inbounds = flag(inbounds, " inbounds");
                format!("getelementptr{inbounds} i8, {}, {}", typed(base), typed(bytes))
            }
            Op::Alloca { size, align } => format!("alloca [{size} x i8], align {align}"),
            Op::LifetimeStart(slot) => {
                format!("call void @llvm.lifetime.start.p0({})", typed(slot))
            }
            Op::LifetimeEnd(slot) => format!("call void @llvm.lifetime.end.p0({})", typed(slot)),
            Op::Malloc(size) => format!("call ptr @malloc(i64 {size})"),
            Op::Free(pointer) => format!("call void @free({})", typed(pointer)),
            Op::ErrnoLocation => "call ptr @__errno_location()".into(),
            Op::Load { from, align, metadata } => {
                let node = |attribute: &Attribute| match *attribute {
                    Attribute::Range(low, high) => format!(", !range !{{i8 {low}, i8 {high}}}"),
                    plain => format!(", !{plain} !{{}}"),
                };
                let metadata: String = metadata.iter().map(node).collect();
                format!("load {ty}, {}, align {align}{metadata}", typed(from))
            }
            Op::Store { value, to, align } => {
                format!("store {}, {}, align {align}", typed(value), typed(to))
            }
            Op::Memcpy { to, from, size } => {
                let (to, from) = (typed(to), typed(from));
                format!("call void @llvm.memcpy.p0.p0.i64({to}, {from}, i64 {size}, i1 false)")
            }
            Op::Memset { to, value, size } => {
                let (to, value) = (typed(to), typed(value));
                format!("call void @llvm.memset.p0.i64({to}, {value}, i64 {size}, i1 false)")
            }
            Op::Assume(fact) => format!("call void @llvm.assume({})", typed(fact)),
            Op::SideEffect => "call void @llvm.sideeffect()".into(),
            Op::Call { callee, arguments, attributes, tail } => {
                let arguments = arguments.iter().map(|argument| (argument.ty(), bare(argument)));
                let call = heading(step.ty, &self.callee(*callee), arguments, attributes);
                format!("{}call{call}", flag(tail, "tail "))
            }
            Op::If(condition) => {
                format!("br {}, label %then, label %else\nthen:", typed(condition))
            }
            Op::Else => "br label %join\nelse:".into(),
            Op::Join => "br label %join\njoin:".into(),
            Op::Phi(a, b) => format!("phi {ty} [ {}, %then ], [ {}, %else ]", bare(a), bare(b)),
            Op::Label(label) => format!("b{label}:"),
            Op::Branch { to, .. } if to.is_empty() => "unreachable".into(),
            Op::Branch { condition, to, .. } => {
                let labels = to.iter().map(|label| format!("label %b{label}"));
                let operands: Vec<String> = condition.iter().map(typed).chain(labels).collect();
                format!("br {}", operands.join(", "))
            }
            Op::Merge(incoming) => {
                let entry = |(value, from): &(_, _)| format!("[ {}, %b{from} ]", bare(value));
                format!("phi {ty} {}", incoming.iter().map(entry).collect::<Vec<_>>().join(", "))
            }
        }
    }
}
