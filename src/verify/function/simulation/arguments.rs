//! Attributes of arguments that only the target's call has, but that the source implies.

use super::graph::Node;
use super::{Simulation, shape};
use crate::ir::{Attr, Attribute, AttributeArgument, Callee, Instruction, Intrinsic, Op, Type};
use crate::semantics::has_library_prototype;

/// Functions of the C library, with the arguments that are strings whatever the others are.
const STRINGS: [(&str, &[usize]); 12] = [
    ("fprintf", &[1]),
    ("printf", &[0]),
    ("puts", &[0]),
    ("sprintf", &[0, 1]),
    ("stpcpy", &[0, 1]),
    ("strcat", &[0, 1]),
    ("strchr", &[0]),
    ("strcmp", &[0, 1]),
    ("strcpy", &[0, 1]),
    ("strlen", &[0]),
    ("strrchr", &[0]),
    ("strstr", &[0, 1]),
];

impl Simulation<'_> {
    /// How many bytes the source's call is sure to need at an argument. The target's `arguments` are
    /// to refine its own, so they may give a length.
    fn bytes_needed(&self, old: &Instruction, arguments: &[Node], index: usize) -> Option<u64> {
        use Intrinsic::*;
        let source = self.pair.sides[0];
        let length = |position: usize| self.graph.bits(*arguments.get(position)?)?.to_u64();
        let name = match &old.op {
            Op::Intrinsic(Memcpy | Memmove | Memset) => {
                return length(2).filter(|_| shape::is_quiet(old));
            }
            Op::Call(Callee::Named(name)) => &**name,
            _ => return None,
        };
        let callee = source.module.functions.get(name).filter(|it| it.is_declaration())?;
        let lists =
            [&old.call.as_ref()?.attributes, &callee.attributes, &source.function.attributes];
        let forbids = [Attr::NoBuiltin, Attr::NoBuiltins, Attr::NoNamedBuiltin];
        let types = old.operands.iter().map(|operand| &operand.ty);
        if lists.iter().any(|list| list.function.has_any(&forbids))
            || !has_library_prototype(name, &old.ty, types, &source.module.layout)
        {
            return None;
        }
        match (name, index) {
            ("memcmp" | "bcmp", 0 | 1) => length(2),
            ("snprintf", 0) => length(1).map(|length| length.min(1)),
            _ => STRINGS.iter().any(|it| it.0 == name && it.1.contains(&index)).then_some(1),
        }
    }

    /// The source's call with those attributes of the target's that follow from what the callee does.
    /// Absent if there are none.
    pub(super) fn with_implied(
        &self,
        [old, new]: [&Instruction; 2],
        arguments: &[Node],
    ) -> Option<Instruction> {
        let (given, wanted) = (old.call.as_ref()?, new.call.as_ref()?);
        if given == wanted || old.op != new.op {
            return None;
        }

        let callee = match &old.op {
            Op::Call(Callee::Named(name)) => self.pair.sides[0].module.functions.get(name),
            _ => None,
        };
        let mut call = given.clone();
        let lists = call.attributes.parameters.iter_mut().zip(&wanted.attributes.parameters);
        for (index, ((list, wanted), _)) in
            lists.zip(&old.operands).enumerate().filter(|(_, (_, it))| it.ty == Type::PTR)
        {
            let bytes = self.bytes_needed(old, arguments, index).unwrap_or(0);
            let is_implied = |attribute: &&Attribute| match (attribute.kind, &attribute.argument) {
                (Attr::NoUndef, _) => bytes > 0,
                (Attr::NonNull, _) => bytes > 0 && !self.is_null_valid(),
                (Attr::Dereferenceable, AttributeArgument::Integers(stated)) => {
                    // Beside `writable` it would be a store.
                    let declared = callee.map(|it| it.attributes.parameter(index));
                    let mut lists = [&*list, wanted].into_iter().chain(declared);
                    let is_writable = lists.any(|it| it.has(Attr::Writable));
                    bytes > 0 && stated.iter().all(|&it| it <= bytes) && !is_writable
                }
                _ => false,
            };
            let implied = Vec::from_iter(wanted.0.iter().filter(is_implied).cloned());
            list.0.extend(implied);
        }
        (call != *given).then(|| Instruction { call: Some(call), ..old.clone() })
    }
}
