//! The text of a new instruction.

use super::Printer;
use crate::analysis::ValueId;
use crate::ir::{Access, Metadata, Op, Type};
use crate::syntax::ll::spelling::head;

impl Printer<'_> {
    /// A value without its type.
    pub(super) fn operand(&self, id: ValueId) -> String {
        let value = &self.graph[id];
        let Some(constant) = value.constant() else { return self.names.of(self.graph, id) };
        let written = value.written.map(|(_, span)| self.graph.source[span.range()].to_string());
        let spelled = || self.spelling.constant(&value.ty, constant);
        let text = match value.ty.scalar() {
            Type::Int(_) | Type::Float(_) => spelled().or(written),
            _ => written.or_else(spelled),
        };
        text.expect("a constant expression comes from the text")
    }

    /// Appends the instruction to `lines`, after any casts that its operands need.
    pub(super) fn write(&mut self, id: ValueId, lines: &mut Vec<String>) {
        let (graph, value) = (self.graph, &self.graph[id]);
        let Some(op) = value.op() else { return };
        let (element, types, result) = self.types(id);
        let operands = value.operands.iter().zip(&types);
        let plain: Vec<String> =
            operands.map(|(&operand, ty)| self.operand_as(operand, ty, None, lines)).collect();
        let typed: Vec<String> =
            types.iter().zip(&plain).map(|(ty, text)| format!("{ty} {text}")).collect();
        let list = typed.join(", ");
        let rest = match op {
            Op::Int(_) | Op::Float(_) | Op::ICmp(_) | Op::FCmp(_) => {
                format!("{}, {}", typed[0], plain[1])
            }
            Op::Phi => {
                let entry = |(text, &block)| {
                    format!(
                        "[ {text}, {} ]",
                        self.names.renumbered(&graph.function.block(block).name)
                    )
                };
                let entries = Vec::from_iter(plain.iter().zip(graph.entry_blocks(id)).map(entry));
                format!("{result} {}", entries.join(", "))
            }
            Op::Load(access) => format!("{result}, {list}{}", alignment(access)),
            Op::Store(access) => list + &alignment(access),
            Op::Cast(_) => format!("{list} to {result}"),
            Op::Gep(_) => format!("{element}, {list}"),
            Op::ExtractValue(path) | Op::InsertValue(path) => {
                path.iter().fold(list, |text, index| format!("{text}, {index}"))
            }
            Op::Intrinsic(intrinsic) => {
                let arguments: Vec<&Type> =
                    value.operands.iter().map(|&operand| &graph[operand].ty).collect();
                let name = self.spelling.intrinsic(*intrinsic, &arguments, &value.ty);
                let declaration = format!("declare {result} @{name}({})", types.join(", "));
                let call = format!("{result} @{name}({list})");
                self.declarations.insert(name, declaration);
                call
            }
            _ => list,
        };
        let metadata = &graph.function.instruction(value.origin).metadata;
        let location = metadata.iter().find(|attachment| attachment.kind == Metadata::Debug);
        let location = location.map_or("", |attachment| &graph.source[attachment.span.range()]);
        let name = (value.ty != Type::Void).then(|| format!("{} = ", self.names.of(graph, id)));
        lines.push(format!(
            "{}{} {rest}{location}",
            name.unwrap_or_default(),
            head(op, value.flags)
        ));
    }
}

fn alignment(access: &Access) -> String {
    access.align.map(|bytes| format!(", align {bytes}")).unwrap_or_default()
}
