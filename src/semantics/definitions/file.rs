//! One file of definitions. It is read once for each choice of its type variables.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::check::{check_function, only_computes};
use super::pure::TOTAL;
use super::{Body, CallTypes};
use crate::ir::{AddressSpace, Diagnostic, FloatKind, Function, Lanes, Module, Span, Type};
use crate::syntax::parse_module_recovering;

const VARIABLES: [&str; 2] = ["%T", "%U"];
/// It binds `%T` and the lanes.
const VECTOR: &str = "%T.vector";
/// A function with variables is well formed if it is for some choice among these.
const PROBES: [Type; 6] = [
    Type::Int(32),
    Type::Float(FloatKind::Float),
    Type::Int(64),
    Type::Int(16),
    Type::Int(8),
    Type::Float(FloatKind::Double),
];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Binding {
    variables: [Option<Type>; VARIABLES.len()],
    /// Those of `%T.vector`, and of the other vector types.
    lanes: Option<Lanes>,
    size_width: u32,
}

#[derive(Debug)]
pub(super) struct File {
    name: Arc<str>,
    text: String,
    /// With the variables as opaque types, which is enough for the signatures.
    outline: Module,
    instances: Mutex<FxHashMap<Binding, Option<Arc<Module>>>>,
}

impl Binding {
    const NONE: Binding = Binding { variables: [None, None], lanes: None, size_width: 64 };

    /// The types come after the text, so that no span moves.
    fn read(&self, text: &str) -> Result<Module, Diagnostic> {
        let mut whole = format!("{text}\n%size_t = type i{}\n", self.size_width);
        for (name, ty) in VARIABLES.iter().zip(&self.variables) {
            let own = ty.as_ref().map_or("opaque".into(), Type::to_string);
            let wide = match ty {
                Some(Type::Int(width)) if *width <= u32::from(u16::MAX) => {
                    format!("i{}", 2 * width)
                }
                _ => "opaque".into(),
            };
            whole += &format!("{name} = type {own}\n{name}.wide = type {wide}\n");
        }
        let elements = [1, 32, 64].map(|width| (format!("i{width}"), Some(Type::Int(width))));
        for (name, element) in elements.into_iter().chain([("T".into(), self.variables[0].clone())])
        {
            let vector =
                self.lanes.zip(element).map(|(lanes, it)| Type::vector(lanes, it).to_string());
            whole += &format!("%{name}.vector = type {}\n", vector.as_deref().unwrap_or("opaque"));
        }
        let within_text = |mut error: Diagnostic| {
            let end = text.len() as u32;
            error.span = Span { start: error.span.start.min(end), end: error.span.end.min(end) };
            error
        };
        parse_module_recovering(&whole).map_err(within_text)
    }

    /// Gives each variable in the signature the element of the call's type in that place.
    fn of_call(function: &Function, types: CallTypes) -> Binding {
        let size_width = types.layout.index_width(AddressSpace(0));
        let mut binding = Binding { size_width, ..Binding::NONE };
        let given = [types.result].into_iter().chain(types.arguments.iter().copied());
        for (own, given) in signature(function).zip(given) {
            let is_number = matches!(given.scalar(), Type::Int(_) | Type::Float(_));
            if let Some(position) = variable(own).filter(|_| is_number) {
                binding.variables[position].get_or_insert_with(|| given.scalar().clone());
            }
            if matches!(own, Type::Other(name) if &**name == VECTOR) {
                binding.lanes =
                    binding.lanes.or(given.lanes().filter(|it| !matches!(it, Lanes::Var(_))));
            }
        }
        binding
    }
}

fn signature(function: &Function) -> impl Iterator<Item = &Type> {
    [&function.result].into_iter().chain(function.parameters.iter().map(|it| &it.ty))
}

fn variable(ty: &Type) -> Option<usize> {
    let Type::Other(own) = ty else { return None };
    if &**own == VECTOR { Some(0) } else { VARIABLES.iter().position(|name| **own == **name) }
}

impl File {
    pub fn new(name: &str, text: &str) -> Result<File, Diagnostic> {
        let outline = Binding::NONE.read(text)?;
        Ok(File { name: name.into(), text: text.into(), outline, instances: Mutex::default() })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The first fault of a function that no call could use.
    pub fn check(&self) -> Result<(), Diagnostic> {
        let mut names = self.outline.functions.keys();
        if !names.any(|name| self.defines(name)) {
            return Err(Diagnostic::new(Span::default(), "this file defines no function"));
        }
        let mut faults = FxHashMap::default();
        let choices = || [None].into_iter().chain(PROBES.map(Some));
        for variables in choices().flat_map(|second| choices().map(move |it| [it, second.clone()]))
        {
            let are_bound = variables.each_ref().map(Option::is_some);
            let module = Binding { variables, lanes: Some(Lanes::Scalable(4)), ..Binding::NONE }
                .read(&self.text)?;
            for (name, function) in &module.functions {
                // A call binds the variables of the signature, and no others.
                let is_in_signature = |position| {
                    signature(&self.outline.functions[name])
                        .any(|it| variable(it) == Some(position))
                };
                if self.defines(name) && are_bound != [0, 1].map(is_in_signature)
                    || !self.defines(name) && are_bound != [true; 2]
                {
                    continue;
                }
                let fault = module.malformed.get(name).cloned();
                let fault = fault.or_else(|| check_function(&module, function).err());
                let first = faults.entry(name.clone()).or_insert_with(|| fault.clone());
                first.take_if(|_| fault.is_none());
            }
            if faults.len() == module.functions.len() && faults.values().all(Option::is_none) {
                break;
            }
        }
        faults.into_values().flatten().min_by_key(|it| it.span).map_or(Ok(()), Err)
    }

    /// A function with local linkage only serves the others.
    pub fn defines(&self, name: &str) -> bool {
        self.outline.functions.get(name).is_some_and(|function| {
            (!function.is_declaration() || self.outline.malformed.contains_key(name))
                && !function.attributes.function.has_local_linkage()
        })
    }

    pub fn body(&self, name: &str, types: CallTypes) -> Option<Body> {
        let outline = self.outline.functions.get(name).filter(|_| self.defines(name))?;
        let module = self.instance(Binding::of_call(outline, types))?;
        let index = module.functions.get_index_of(name)?;
        let body = Body { module, index, origin: self.name.clone() };
        (!body.function().is_declaration() && body.fits(types.result, types.arguments))
            .then_some(body)
    }

    /// A function that is malformed at these types is left out.
    fn instance(&self, binding: Binding) -> Option<Arc<Module>> {
        let read = |binding: &Binding| {
            let mut module = binding.read(&self.text).ok()?;
            module.functions.retain(|name, _| !module.malformed.contains_key(name));
            let plain = module.functions.values().map(|it| only_computes(&module, it));
            for (is_plain, function) in
                Vec::from_iter(plain).into_iter().zip(module.functions.values_mut())
            {
                function.attributes.function.0.extend(TOTAL.0.iter().filter(|_| is_plain).cloned());
            }
            Some(Arc::new(module))
        };
        let mut instances = self.instances.lock().unwrap_or_else(PoisonError::into_inner);
        instances.entry(binding).or_insert_with_key(read).clone()
    }
}
