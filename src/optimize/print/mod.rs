//! Writes the result as edits of the input, so that what did not change is copied byte for byte.

mod instruction;
mod names;
mod pointers;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::outcome::Optimized;
use crate::analysis::{Graph, ValueId};
use crate::ir::{Instruction, Metadata, Module, Op, Span};
use crate::syntax::ll::spelling::{Spelling, head, head_span};
use names::Names;
use pointers::Pointers;

/// The changes to the text of one function.
pub struct Rewritten {
    /// One that starts inside another is void.
    edits: Vec<(Span, String)>,
    /// The new number of each numbered value and block.
    numbers: FxHashMap<u32, u32>,
    /// The intrinsics that it now calls, by name.
    declarations: BTreeMap<String, String>,
}

struct Printer<'a> {
    graph: &'a Graph<'a>,
    spelling: Spelling,
    names: Names,
    pointers: Pointers,
    edits: Vec<(Span, String)>,
    declarations: BTreeMap<String, String>,
}

pub fn module(source: &str, module: &Module, results: &[Optimized]) -> String {
    let changed = || results.iter().filter_map(|result| result.rewritten.as_ref());
    let mut others = Vec::new();
    for address in &module.text.block_addresses {
        let result = module.functions.get_index_of(&address.function).map(|index| &results[index]);
        let number =
            result.and_then(|result| result.rewritten.as_ref()?.numbers.get(&address.number));
        others.extend(number.map(|number| (address.span, number.to_string())));
    }
    if changed().next().is_some() {
        others.extend(module.text.use_lists.iter().map(|&span| removal(source, span)));
    }
    let mut edits: Vec<_> = changed().flat_map(|function| &function.edits).chain(&others).collect();
    edits.sort_by_key(|(span, _)| (span.start, span.end != span.start, !span.end));

    let (mut text, mut copied) = (String::with_capacity(source.len()), 0);
    for (span, replacement) in edits {
        if let Some(between) = source.get(copied..span.start as usize) {
            text.extend([between, replacement]);
            copied = span.end as usize;
        }
    }
    text.push_str(&source[copied..]);
    let declarations: BTreeMap<_, _> =
        changed().flat_map(|function| &function.declarations).collect();
    for (name, declaration) in declarations {
        if !module.functions.contains_key(name.as_str()) {
            text.extend(["\n", declaration, "\n"]);
        }
    }
    text
}

pub fn function(graph: &Graph, spelling: Spelling) -> Rewritten {
    let (names, pointers) = (Names::new(graph), Pointers::new(graph, spelling));
    let mut printer = Printer {
        graph,
        spelling,
        names,
        pointers,
        edits: Vec::new(),
        declarations: BTreeMap::new(),
    };
    // Definitions come before uses in this order, as the spelling of typed pointers needs.
    let all = (0..graph.blocks.len() as u32).map(crate::ir::BlockId);
    let unreachable = all.filter(|&block| !graph.dominators.is_reachable(block));
    let blocks: Vec<_> = graph.dominators.preorder().iter().copied().chain(unreachable).collect();
    for &block in &blocks {
        let mut new = graph.blocks[block.0 as usize].iter().copied();
        let mut new =
            new.by_ref().filter(|&id| !graph[id].erased && graph.original(id).is_none()).peekable();
        for &origin in &graph.function.block(block).instructions {
            let mut lines = Vec::new();
            while let Some(id) = new.next_if(|&id| graph[id].origin == origin) {
                printer.write(id, &mut lines);
            }
            printer.place(origin.into(), graph.function.instruction(origin).span, &lines);
        }
    }
    for (instruction, id) in graph.function.instructions.iter().zip((0..).map(crate::ir::InstId)) {
        if !graph[id.into()].erased {
            printer.update(id.into(), instruction);
        }
    }
    printer.update_mentions();
    Rewritten {
        edits: printer.edits,
        numbers: printer.names.numbers,
        declarations: printer.declarations,
    }
}

impl Printer<'_> {
    /// Puts new lines before an instruction of the text, or in its place if it is erased.
    fn place(&mut self, id: ValueId, span: Span, lines: &[String]) {
        match (self.graph[id].erased, lines) {
            (true, []) => self.edits.push(removal(self.graph.source, span)),
            (true, _) => self.edits.push((span, lines.join(&self.separator(span)))),
            (false, _) => self.insert(span, lines),
        }
    }

    fn insert(&mut self, before: Span, lines: &[String]) {
        for line in lines {
            self.edits.push((
                Span { end: before.start, ..before },
                format!("{line}{}", self.separator(before)),
            ));
        }
    }

    /// A line end, and the indentation of the instruction at `span`.
    fn separator(&self, span: Span) -> String {
        let before = &self.graph.source[..span.start as usize];
        let indentation = &before[before.trim_end_matches([' ', '\t']).len()..];
        format!("\n{indentation}")
    }

    /// Edits the parts of a remaining instruction that changed.
    fn update(&mut self, id: ValueId, written: &Instruction) {
        let (graph, value) = (self.graph, &self.graph[id]);
        let op = value.op().unwrap_or(&written.op);
        let new_head = *op != written.op || value.flags != written.flags.with_implied();
        let stripped = value.pure && !value.annotated && written.is_annotated();
        if matches!(op, Op::Intrinsic(_)) && (new_head || stripped) {
            let mut lines = Vec::new();
            self.write(id, &mut lines);
            return self.edits.push((written.span, lines.join(&self.separator(written.span))));
        }
        if new_head {
            self.edits
                .extend(head_span(graph.source, written).map(|span| (span, head(op, value.flags))));
        }
        for attachment in written
            .metadata
            .iter()
            .filter(|attachment| stripped && attachment.kind != Metadata::Debug)
        {
            self.edits.push((attachment.span, String::new()));
        }
        for (position, (operand, &now)) in written.operands.iter().zip(&value.operands).enumerate()
        {
            if graph.is_operand(operand, now) {
                continue;
            }
            // A cast for a phi goes at the end of the block that the entry comes from.
            let entry = written.blocks.get(position).filter(|_| *op == Op::Phi);
            let last = entry.and_then(|&block| graph.function.block(block).instructions.last());
            let place = last.map_or(written.span, |&last| graph.function.instruction(last).span);
            let mut casts = Vec::new();
            let text = self.operand_as(
                now,
                &graph.source[operand.type_span.range()],
                Some(place),
                &mut casts,
            );
            self.insert(place, &casts);
            self.edits.push((operand.span, text));
        }
    }

    /// Brings debug records and the numbers of values up to date.
    fn update_mentions(&mut self) {
        let (graph, text) = (self.graph, &self.graph.function.text);
        for mention in &text.debug_mentions {
            let Some(old) = graph.local(&mention.value).filter(|&old| graph[old].erased) else {
                continue;
            };
            let now = graph.current(old);
            let usable =
                !graph[now].erased && self.fits(now, &graph.source[mention.type_span.range()]);
            self.edits
                .push((mention.span, if usable { self.operand(now) } else { "poison".into() }));
        }
        for &(span, old) in &text.numbers {
            let new = self.names.numbers.get(&old).filter(|&&new| new != old);
            self.edits.extend(new.map(|new| (span, new.to_string())));
        }
        self.edits.extend(text.use_lists.iter().map(|&span| removal(graph.source, span)));
    }
}

/// The edit that removes `span`, and its line if nothing else is on it.
fn removal(source: &str, span: Span) -> (Span, String) {
    let before = source[..span.start as usize].trim_end_matches([' ', '\t']);
    let after = source[span.end as usize..].trim_start_matches([' ', '\t', '\r']);
    match after.strip_prefix('\n') {
        Some(rest) if before.ends_with('\n') => {
            (Span::new(before.len()..source.len() - rest.len()), String::new())
        }
        _ => (span, String::new()),
    }
}
