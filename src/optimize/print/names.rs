//! The names of values in the output. Numbers run without gaps, as LLVM before 18 demands.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Graph, Kind, ValueId};
use crate::ir::Type;
use crate::syntax::ll::number_in;

#[derive(Default)]
pub struct Names {
    /// The new number for each old one.
    pub numbers: FxHashMap<u32, u32>,
    new: FxHashMap<ValueId, String>,
    /// The names in the function that have a dot, once a fresh one has been needed.
    taken: Option<FxHashSet<Arc<str>>>,
    /// For each stem, the last suffix that was tried.
    suffixes: FxHashMap<String, u32>,
    next_number: u32,
}

impl Names {
    pub fn new(graph: &Graph) -> Names {
        let (mut names, function) = (Names::default(), graph.function);
        function.parameters.iter().for_each(|parameter| names.keep(&parameter.name));
        for (block, instructions) in function.blocks.iter().zip(&graph.blocks) {
            names.keep(&block.name);
            for &id in
                instructions.iter().filter(|&&id| !graph[id].erased && graph[id].ty != Type::Void)
            {
                let origin = graph[id].origin;
                let Some(name) = &function.instruction(origin).name else {
                    if graph.original(id).is_none() {
                        let new = names.fresh(graph, "new");
                        names.new.insert(id, new);
                    }
                    continue;
                };
                let new = match number_in(name) {
                    _ if graph.original(id).is_some() => {
                        names.keep(name);
                        continue;
                    }
                    Some(_) => names.number().to_string(),
                    None if graph.current(origin.into()) == id => name.to_string(),
                    None => names.fresh(graph, name),
                };
                names.new.insert(id, new);
            }
        }
        names
    }

    fn number(&mut self) -> u32 {
        self.next_number += 1;
        self.next_number - 1
    }

    fn keep(&mut self, name: &str) {
        if let Some(old) = number_in(name) {
            let new = self.number();
            self.numbers.insert(old, new);
        }
    }

    /// A name like `stem` that nothing else has.
    pub fn fresh(&mut self, graph: &Graph, stem: &str) -> String {
        let taken = self.taken.get_or_insert_with(|| {
            let function = graph.function;
            let values = function.instructions.iter().filter_map(|own| own.name.as_ref());
            let parameters = function.parameters.iter().map(|parameter| &parameter.name);
            let blocks = function.blocks.iter().map(|block| &block.name);
            values
                .chain(parameters)
                .chain(blocks)
                .filter(|name| name.contains('.'))
                .cloned()
                .collect()
        });
        let suffix = self.suffixes.entry(stem.to_string()).or_default();
        loop {
            *suffix += 1;
            let name = match stem.strip_suffix('"') {
                Some(open) => format!("{open}.{suffix}\""),
                None => format!("{stem}.{suffix}"),
            };
            if !taken.contains(name.as_str()) {
                return name;
            }
        }
    }

    /// A parameter or an instruction, with its `%`.
    pub fn of(&self, graph: &Graph, id: ValueId) -> String {
        let name = match (&graph[id].kind, graph.original(id)) {
            (Kind::Parameter(position), _) => &*graph.function.parameters[*position as usize].name,
            (_, Some(written)) => written.name.as_deref().unwrap_or_default(),
            _ => return format!("%{}", self.new[&id]),
        };
        self.renumbered(name)
    }

    /// A value or a block of the text, with its `%`.
    pub fn renumbered(&self, name: &str) -> String {
        match number_in(name) {
            Some(old) => format!("%{}", self.numbers[&old]),
            None => format!("%{name}"),
        }
    }
}
