//! Turns what inference found into the types of the nodes and the rule's [`TypeSystem`].

use rustc_hash::{FxHashMap, FxHashSet};

use super::infer::Inferred;
use super::unify::{Element, ElementId, Kinds, Shape, ShapeId, Ty};
use super::{NodeKind, Rule, Template, TypeClass, TypeSystem, TypeVariable};
use crate::ir::{FloatKind, LaneVar, Lanes, Op, Type, TypeVar};

pub fn assign_types(rule: &mut Rule, found: &Inferred) {
    let mut resolver = Resolver::new(rule, found);
    // Named values come first, so that a variable is called after one of them.
    let (named, unnamed): (Vec<_>, Vec<_>) =
        rule.node_ids().partition(|&id| rule[id].name.is_some());
    for id in named.into_iter().chain(unnamed) {
        let node = &mut rule.nodes[id.index()];
        node.ty = resolver.ty(found.types[id.index()], node.name.as_deref());
    }
    for node in &mut rule.nodes {
        if let NodeKind::SizeOf(ty) | NodeKind::Instruction(Template { op: Op::Gep(ty), .. }) =
            &mut node.kind
        {
            *ty = resolver.written(ty);
        }
    }
    rule.types = TypeSystem { widths: rule.types.widths.take(), ..resolver.system };
}

struct Resolver<'a> {
    found: &'a Inferred,
    /// The open elements that are free, not [`TypeClass::Widest`].
    free: FxHashSet<ElementId>,
    variables: FxHashMap<ElementId, TypeVar>,
    lane_variables: FxHashMap<ShapeId, LaneVar>,
    widest: Option<TypeVar>,
    system: TypeSystem,
}

impl<'a> Resolver<'a> {
    fn new(rule: &Rule, found: &'a Inferred) -> Resolver<'a> {
        let mut resolver = Resolver {
            found,
            free: FxHashSet::default(),
            variables: FxHashMap::default(),
            lane_variables: FxHashMap::default(),
            widest: None,
            system: TypeSystem { widest_fixed: 64, ..TypeSystem::default() },
        };
        let matched = rule.matched_nodes();
        for id in rule.node_ids() {
            let kind = &rule[id].kind;
            if matched[id.index()] || matches!(kind, NodeKind::Symbol) || !rule.is_constant(id) {
                resolver.mark_free(found.types[id.index()]);
            }
            // The widest type would not be narrower than the result of an extension.
            if let NodeKind::Instruction(Template { op: Op::Cast(_), operands, .. }) = kind {
                operands
                    .iter()
                    .for_each(|operand| resolver.mark_free(found.types[operand.index()]));
            }
        }
        found.named_types.iter().for_each(|&(_, ty)| resolver.mark_free(ty));
        resolver
    }

    fn mark_free(&mut self, ty: Ty) {
        let found = self.found;
        if self.free.insert(found.unifier.element_class(ty.element)) {
            match found.unifier.element(ty) {
                Element::Array(_, member) => self.mark_free(*member),
                Element::Struct { fields, .. } => fields.iter().for_each(|&f| self.mark_free(f)),
                _ => {}
            }
        }
    }

    /// `value` is the name of the value that has the type.
    fn ty(&mut self, ty: Ty, value: Option<&str>) -> Type {
        let unifier = &self.found.unifier;
        let element = match unifier.element(ty) {
            Element::Open(kinds) => self.open(unifier.element_class(ty.element), *kinds, value),
            Element::Known(known) => {
                if let Type::Int(width) = *known {
                    self.system.widest_fixed = self.system.widest_fixed.max(width);
                }
                known.clone()
            }
            Element::Array(length, member) => Type::Array(*length, self.ty(*member, value).into()),
            Element::Struct { packed, fields } => Type::Struct {
                packed: *packed,
                fields: fields.iter().map(|&field| self.ty(field, value)).collect(),
            },
        };
        match self.lanes(ty) {
            Some(lanes) => Type::vector(lanes, element),
            None => element,
        }
    }

    fn lanes(&mut self, ty: Ty) -> Option<Lanes> {
        let unifier = &self.found.unifier;
        let class = unifier.shape_class(ty.shape);
        match unifier.shape(ty) {
            Shape::Open | Shape::Scalar => None,
            Shape::Lanes(lanes) => Some(lanes),
            Shape::Vector => {
                Some(Lanes::Var(*self.lane_variables.entry(class).or_insert_with(|| {
                    let names = &mut self.system.lane_variables;
                    let mut written = self.found.named_lanes.iter();
                    let written = written.find(|(_, shape)| unifier.shape_class(*shape) == class);
                    let number = names.len();
                    names.push(
                        written.map_or_else(|| format!("N{number}"), |(name, _)| name.clone()),
                    );
                    LaneVar(number as u32)
                })))
            }
        }
    }

    fn open(&mut self, element: ElementId, kinds: Kinds, value: Option<&str>) -> Type {
        if self.free.contains(&element) {
            let class = match kinds {
                _ if kinds.contains(Kinds::LANE) => TypeClass::Any,
                Kinds::NUMBER => TypeClass::IntegerOrFloat,
                Kinds::FLOAT => TypeClass::Float,
                Kinds::POINTER => TypeClass::Pointer,
                _ => TypeClass::Integer,
            };
            return self.variable(element, class, value);
        }
        match kinds {
            Kinds::FLOAT => Type::Float(FloatKind::Double),
            Kinds::POINTER => Type::PTR,
            _ => {
                let var = match self.widest {
                    Some(var) => var,
                    None => self.declare("widest".to_string(), TypeClass::Widest),
                };
                Type::Var(*self.widest.insert(var))
            }
        }
    }

    fn variable(&mut self, element: ElementId, class: TypeClass, value: Option<&str>) -> Type {
        if let Some(&var) = self.variables.get(&element) {
            return Type::Var(var);
        }
        let mut written = self.found.named_types.iter();
        let written =
            written.find(|(_, ty)| self.found.unifier.element_class(ty.element) == element);
        let name = written.map(|(name, _)| name.as_str()).or(value);
        let name = name.map_or_else(|| format!("Ty{}", self.system.variables.len()), String::from);
        let var = self.declare(name, class);
        self.variables.insert(element, var);
        Type::Var(var)
    }

    fn declare(&mut self, name: String, class: TypeClass) -> TypeVar {
        self.system.variables.push(TypeVariable { name, class });
        TypeVar(self.system.variables.len() as u32 - 1)
    }

    /// The type of a `getelementptr` or a `sizeof`. A variable that no value has is only a size.
    fn written(&mut self, ty: &Type) -> Type {
        let found = self.found;
        match ty {
            Type::Var(var) => {
                let named = found.named_types[var.0 as usize].1;
                let element = found.unifier.element_class(named.element);
                match found.unifier.element(named) {
                    Element::Open(_) => self.variable(element, TypeClass::Sized, None),
                    _ => self.ty(named, None),
                }
            }
            Type::Vector(lanes, element) => {
                let lanes = match *lanes {
                    Lanes::Var(var) => {
                        let shape = found.named_lanes[var.0 as usize].1;
                        self.lanes(Ty { shape, ..found.types[0] }).unwrap_or(*lanes)
                    }
                    known => known,
                };
                Type::vector(lanes, self.written(element))
            }
            Type::Array(length, member) => Type::Array(*length, self.written(member).into()),
            Type::Struct { packed, fields } => Type::Struct {
                packed: *packed,
                fields: fields.iter().map(|field| self.written(field)).collect(),
            },
            known => known.clone(),
        }
    }
}
