//! How a call passes its values, on which it must agree with its callee and with the other side.

use rustc_hash::FxHashSet;

use crate::ir::{Attr, Attribute, Function, Holder, SignatureAttributes, Type};

/// The types of a call, and those of its attributes that no prover lets differ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Signature {
    pub result: Type,
    pub arguments: Vec<Type>,
    conventions: FxHashSet<(Holder, Attribute)>,
}

fn conventions(signature: &SignatureAttributes) -> impl Iterator<Item = (Holder, Attribute)> {
    signature.lists().flat_map(|(holder, list)| {
        let fixed = list.roles(holder.on_call()).filter(|(_, role)| role.must_agree());
        fixed.map(move |(attribute, _)| (holder, attribute.clone()))
    })
}

impl Signature {
    pub fn new(result: Type, arguments: Vec<Type>, call: &SignatureAttributes) -> Signature {
        Signature { result, arguments, conventions: conventions(call).collect() }
    }

    pub fn has_types_of(&self, other: &Signature) -> bool {
        (&self.result, &self.arguments) == (&other.result, &other.arguments)
    }

    /// Whether the types and the calling convention are the callee's. If not, the call is
    /// undefined, and the callee's attributes say nothing of it.
    pub fn has_type_of(&self, callee: &Function) -> bool {
        let fixed = if callee.variadic { callee.parameters.len() } else { usize::MAX };
        let is_convention = |it: &&Attribute| it.kind == Attr::CallingConvention;
        let given = self.conventions.iter().map(|(_, attribute)| attribute).find(is_convention);
        self.result == callee.result
            && self.arguments.iter().take(fixed).eq(callee.parameters.iter().map(|it| &it.ty))
            && given == callee.attributes.function.0.iter().find(is_convention)
    }

    /// "ABI attributes must be specified both at the function declaration and call-site, otherwise
    /// the behavior may be undefined" (Language Reference, Parameter Attributes).
    pub fn repeats_conventions_of(&self, callee: &Function) -> bool {
        let mut wanted = conventions(&callee.attributes);
        wanted.all(|it| !matches!(it.0, Holder::Parameter(_)) || self.conventions.contains(&it))
    }

    /// Adds what the callee says of its parameters and its result, which LLVM applies to the call.
    pub fn with_conventions_of(mut self, callee: &Function) -> Signature {
        let of_values = conventions(&callee.attributes).filter(|it| it.0 != Holder::Function);
        self.conventions.extend(of_values);
        self
    }
}
