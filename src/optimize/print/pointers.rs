//! How types are spelled where that says more than a [`Type`]: the names of structs, and what typed
//! pointers point to. A typed pointer that is used at another type gets a `bitcast`.

use rustc_hash::FxHashMap;

use super::Printer;
use crate::analysis::{Graph, ValueId};
use crate::ir::{Constant, Op, Span, Type};
use crate::syntax::ll::spelling::{Spelling, head_span};

#[derive(Default)]
pub struct Pointers {
    /// How the function spells the types that `getelementptr` steps over.
    elements: FxHashMap<Type, String>,
    /// The types of the new instructions.
    new: FxHashMap<ValueId, String>,
    /// The casts made so far, by the value, its type and the instruction that they precede.
    casts: FxHashMap<(ValueId, String, Span), String>,
}

impl Pointers {
    pub fn new(graph: &Graph, spelling: Spelling) -> Pointers {
        let mut pointers = Pointers::default();
        for written in &graph.function.instructions {
            let Op::Gep(element) = &written.op else { continue };
            let named =
                matches!(element, Type::Struct { .. } | Type::Array(..)) || spelling.typed_pointers;
            if named
                && !pointers.elements.contains_key(element)
                && let Some(head) = head_span(graph.source, written)
            {
                let between =
                    &graph.source[head.end as usize..written.operands[0].type_span.start as usize];
                // A comment in between would swallow what follows it.
                if let Some(text) =
                    between.trim().strip_suffix(',').filter(|text| !text.contains('\n'))
                {
                    pointers.elements.insert(element.clone(), text.trim().to_string());
                }
            }
        }
        pointers
    }
}

impl Printer<'_> {
    fn is_typed_pointer(&self, id: ValueId) -> bool {
        self.spelling.typed_pointers && matches!(self.graph[id].ty.scalar(), Type::Ptr(_))
    }

    fn type_of(&self, id: ValueId) -> String {
        let value = &self.graph[id];
        match (self.pointers.new.get(&id), value.written) {
            (Some(new), _) => new.clone(),
            (_, Some((ty, _))) if self.is_typed_pointer(id) && !ty.range().is_empty() => {
                self.graph.source[ty.range()].to_string()
            }
            _ => self.spelling.ty(&value.ty),
        }
    }

    /// Whether the value can stand where the type `wanted` is written. A callee has none written.
    pub(super) fn fits(&self, id: ValueId, wanted: &str) -> bool {
        let any_type = matches!(
            self.graph[id].constant(),
            Some(Constant::Zero | Constant::Undef | Constant::Poison)
        );
        !self.is_typed_pointer(id) || any_type || wanted.is_empty() || self.type_of(id) == wanted
    }

    /// The value at the type `wanted`. A cast is appended to `lines`, unless the instruction at
    /// `place` already has it: two entries of a phi for one block must be one value.
    pub(super) fn operand_as(
        &mut self,
        id: ValueId,
        wanted: &str,
        place: Option<Span>,
        lines: &mut Vec<String>,
    ) -> String {
        if self.fits(id, wanted) {
            return self.operand(id);
        }
        let key = place.map(|place| (id, wanted.to_string(), place));
        if let Some(name) = key.as_ref().and_then(|key| self.pointers.casts.get(key)) {
            return name.clone();
        }
        let name = format!("%{}", self.names.fresh(self.graph, "cast"));
        lines.push(format!(
            "{name} = bitcast {} {} to {wanted}",
            self.type_of(id),
            self.operand(id)
        ));
        self.pointers.casts.extend(key.map(|key| (key, name.clone())));
        name
    }

    /// The types to write in an instruction: what it steps over, its operands' and its own.
    pub(super) fn types(&mut self, id: ValueId) -> (String, Vec<String>, String) {
        let (graph, value, spelling) = (self.graph, &self.graph[id], self.spelling);
        let mut operands: Vec<String> =
            value.operands.iter().map(|&o| spelling.ty(&graph[o].ty)).collect();
        let mut result = spelling.ty(&value.ty);
        let Some(Op::Gep(element)) = value.op() else {
            // Every other instruction works on pointers to bytes.
            return (String::new(), operands, result);
        };
        // Further indices lead to members, whose names are not known here.
        let named = self
            .pointers
            .elements
            .get(element)
            .filter(|_| !spelling.typed_pointers || operands.len() <= 2);
        let text = named.cloned().unwrap_or_else(|| spelling.ty(element));
        if spelling.typed_pointers {
            let reached = value.operands.iter().skip(2).fold(element, |ty, &index| {
                let field = graph.number(index).and_then(|bits| bits.to_u64());
                match ty {
                    Type::Array(_, inner) | Type::Vector(_, inner) => inner,
                    _ => field.and_then(|field| ty.member(field)).unwrap_or(ty),
                }
            });
            let pointee = if operands.len() <= 2 { text.clone() } else { spelling.ty(reached) };
            operands[0] = operands[0].replacen("i8", &text, 1);
            result = result.replacen("i8", &pointee, 1);
            self.pointers.new.insert(id, result.clone());
        }
        (text, operands, result)
    }
}
