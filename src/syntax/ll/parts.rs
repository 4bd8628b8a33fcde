//! Reads a large module in parts, which may be done in parallel. Each part starts with a `define`.

use std::ops::Range;

use super::{ModuleParser, parse_module};
use crate::ir::{Diagnostic, Module, ModuleText};
use crate::syntax::lexer::TokenKind;

/// A part pays for itself from about this size on.
const PART_BYTES: u32 = 1 << 17;
/// Each part reads anew the types, attribute groups and metadata that it mentions.
const MAX_PARTS: u32 = 32;

/// What one part came to. Absent if anything in it is wrong.
pub struct Part<'a>(Option<ModuleParser<'a>>);

/// Gives what [`parse_module`] gives. `map` calls its second argument on each range, and keeps the order.
pub fn parse_module_in_parts<'a>(
    source: &'a str,
    map: impl FnOnce(&[Range<u32>], &(dyn Fn(&Range<u32>) -> Part<'a> + Sync)) -> Vec<Part<'a>>,
) -> Result<Module, Diagnostic> {
    let in_parts = || {
        let mut whole =
            ModuleParser::new(source).ok().filter(|_| source.len() > 2 * PART_BYTES as usize)?;
        let ranges = ranges(&whole.index.definitions, source.len() as u32);
        whole.read_until(ranges.first()?.start)?;
        let read = |range: &Range<u32>| {
            let mut part = whole.sibling();
            part.cursor.seek(range.start);
            Part(part.read_until(range.end).map(|()| part))
        };
        for part in map(&ranges, &read) {
            whole.absorb(part.0?)?;
        }
        whole.finish().ok().filter(|module| module.malformed.is_empty())
    };
    // Which error comes first is for the parser of the whole to say.
    in_parts().map_or_else(|| parse_module(source), Ok)
}

fn ranges(definitions: &[u32], end: u32) -> Vec<Range<u32>> {
    let (least, mut starts) = (PART_BYTES.max(end / MAX_PARTS), definitions.to_vec());
    starts.dedup_by(|next, kept| *next - *kept < least);
    let ends = starts.iter().skip(1).copied().chain([end]);
    starts.iter().zip(ends).map(|(&start, end)| start..end).collect()
}

impl<'a> ModuleParser<'a> {
    /// Absent unless an entity ends just there.
    fn read_until(&mut self, end: u32) -> Option<()> {
        while self.cursor.kind() != TokenKind::End && self.cursor.offset() < end {
            self.entity().ok()?;
        }
        (self.cursor.offset() == end).then_some(())
    }

    /// A parser that knows the target, and nothing else that this one has read.
    fn sibling(&self) -> ModuleParser<'a> {
        let mut part = ModuleParser::with_index(self.cursor.clone(), self.index.clone());
        part.module.layout.clone_from(&self.module.layout);
        part.module.triple.clone_from(&self.module.triple);
        part.module.states_layout = self.module.states_layout;
        part
    }

    /// Absent if the part names another target, or defines a name again.
    fn absorb(&mut self, part: ModuleParser<'a>) -> Option<()> {
        let Module {
            layout,
            states_layout,
            triple,
            globals,
            functions,
            malformed,
            types_in_text,
            assembly,
            text,
            ..
        } = part.module;
        let is_same_target = (layout, triple, states_layout)
            == (self.module.layout.clone(), self.module.triple.clone(), self.module.states_layout);
        (is_same_target
            && !globals.keys().chain(functions.keys()).any(|name| self.is_defined(name)))
        .then_some(())?;
        let module = &mut self.module;
        module.globals.extend(globals);
        module.functions.extend(functions);
        module.malformed.extend(malformed);
        module.assembly.extend(assembly);
        for (name, mention) in types_in_text {
            module.types_in_text.entry(name).or_insert(mention);
        }
        let ModuleText { typed_pointers, producer, block_addresses, use_lists, incomplete_nodes } =
            text;
        module.text.typed_pointers |= typed_pointers;
        module.text.producer = producer.or(module.text.producer);
        module.text.block_addresses.extend(block_addresses);
        module.text.use_lists.extend(use_lists);
        module.text.incomplete_nodes.extend(incomplete_nodes);
        self.forward_globals.extend(part.forward_globals);
        self.not_mentions.extend(part.not_mentions);
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Functions that call the next one, with what a part must get from outside it or hand back.
    fn module(last: &str) -> String {
        let function = |n: u32| {
            format!(
                "define i8 @f{n}(ptr %p) #0 {{\n  %q = getelementptr %T, ptr %p, i64 1\n  br label %1\n1:\n\
                 store ptr blockaddress(@f{n}, %1), ptr @g\n  %r = call i8 @f{}(ptr %q), !range !0\n  ret i8 %r\n}}\n",
                n + 1
            )
        };
        let head =
            "target datalayout = \"E-p:32:32\"\n%T = type { i8, ptr }\n@g = global ptr null\n";
        let tail = "attributes #0 = { nounwind }\n!0 = !{i8 0, i8 4}\n!llvm.ident = !{!1}\n!1 = !{!\"clang version 17.0.1\"}\n";
        [head.into(), (0..3000).map(function).collect::<String>(), last.into(), tail.into()]
            .concat()
    }

    #[test]
    fn the_parts_come_to_what_the_whole_does() {
        let declared = "declare i8 @f3000(ptr)\n";
        let endings = [
            "",
            "@f1 = global i8 0\n",
            "target datalayout = \"e\"\n",
            "define void @h() {\n  ret i8 0\n}\n",
            "junk\n",
        ];
        for text in endings
            .map(|ending| module(&format!("{declared}{ending}")))
            .into_iter()
            .chain([module("")])
        {
            let in_parts = parse_module_in_parts(&text, |ranges, read| {
                assert!(ranges.len() > 2);
                ranges.iter().map(read).collect()
            });
            assert!(format!("{in_parts:?}") == format!("{:?}", parse_module(&text)));
        }
    }
}
