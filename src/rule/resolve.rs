//! Turns what inference found into the types of the nodes and the rule's [`TypeSystem`].

use num_bigint::{BigInt, Sign};
use rustc_hash::{FxHashMap, FxHashSet};

use super::infer::{Checked, Inferred, Relation};
use super::unify::{Element, ElementId, Kinds, Shape, ShapeId, Ty};
use super::{
    ConstFunction, Constraint, NodeId, NodeKind, Rule, Template, TypeClass, TypeSystem,
    TypeVariable, Typing,
};
use crate::ir::{Diagnostic, FloatKind, LaneVar, Lanes, MAX_WIDTH, Op, Type, TypeVar};

pub fn assign_types(rule: &mut Rule, found: Inferred) -> Checked {
    let mut resolver = Resolver::new(rule, &found);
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
    let widest = resolver.widest.map(Type::Var);
    rule.types = TypeSystem { widths: rule.types.widths.take(), ..resolver.system };

    let mut constraints = Constraints { rule, widest, narrower: Vec::new() };
    for &(id, relation) in &found.relations {
        constraints.relation(id, relation)?;
    }
    constraints.rule.node_ids().try_for_each(|id| constraints.literal(id))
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

/// Adds the constraints on variables to a typed rule, and checks those on known types.
struct Constraints<'a> {
    rule: &'a mut Rule,
    widest: Option<Type>,
    /// The pairs of `Narrower`, to find a type that would be narrower than itself.
    narrower: Vec<(Type, Type)>,
}

impl Constraints<'_> {
    fn error(&self, id: NodeId, message: String) -> Checked {
        Err(Diagnostic::new(self.rule[id].span, message))
    }

    /// Whether the constraint can hold.
    fn add(&mut self, constraint: Constraint) -> bool {
        use Constraint::*;
        let is_open = |ty: &Type| {
            matches!(ty.scalar(), Type::Var(_)) || matches!(ty.lanes(), Some(Lanes::Var(_)))
        };
        let open = match &constraint {
            Narrower(a, b) | SameSize(a, b) => is_open(a) || is_open(b),
            AtLeast(ty, _) | MultipleOf(ty, _) => is_open(ty),
        };
        if !open {
            return constraint.holds(&Typing::default());
        }
        let constraints = &mut self.rule.types.constraints;
        for known in constraints.iter_mut() {
            match (known, &constraint) {
                (AtLeast(ty, least), AtLeast(same, bits)) if ty == same => {
                    *least = (*least).max(*bits);
                    return true;
                }
                (known, _) if *known == constraint => return true,
                _ => {}
            }
        }
        constraints.push(constraint);
        true
    }

    fn relation(&mut self, id: NodeId, relation: Relation) -> Checked {
        let ty = self.rule[id].ty.clone();
        let operand =
            self.rule[id].kind.operands().first().map_or(&ty, |&first| &self.rule[first].ty);
        let operand = operand.clone();
        let (scalar, from) = (ty.scalar().clone(), operand.scalar().clone());
        let (holds, message) = match relation {
            Relation::Widens | Relation::Narrows => {
                return self.resize(id, from, scalar, matches!(relation, Relation::Widens));
            }
            Relation::KeepsSize => (
                operand == ty || self.add(Constraint::SameSize(operand.clone(), ty.clone())),
                format!("{operand} and {ty} differ in size"),
            ),
            Relation::AtLeast(bits) => (
                bits < 2 || self.add(Constraint::AtLeast(scalar, bits)),
                format!("this needs at least {bits} bits, and has the type {ty}"),
            ),
            Relation::MultipleOf(bits) => (
                self.add(Constraint::MultipleOf(scalar, bits)),
                format!("this needs a multiple of {bits} bits, and has the type {ty}"),
            ),
        };
        if holds { Ok(()) } else { self.error(id, message) }
    }

    fn resize(&mut self, id: NodeId, from: Type, to: Type, widens: bool) -> Checked {
        let is_widest = |ty: &Type| self.widest.as_ref() == Some(ty);
        let (from_widest, to_widest) = (is_widest(&from), is_widest(&to));
        if let NodeKind::Function(function, _) = &mut self.rule.nodes[id.index()].kind {
            // A cast to or from the widest type may leave the width as it is.
            match *function {
                _ if widens && to_widest || !widens && from_widest => return Ok(()),
                ConstFunction::ZExt if from_widest => {
                    *function = ConstFunction::ZExtOrTrunc;
                    return Ok(());
                }
                _ if from_widest || to_widest => {
                    let side = if to_widest { "result" } else { "argument" };
                    let message = format!("nothing fixes the type of the {side} of `{function}`");
                    return self.error(id, message);
                }
                _ => {}
            }
        }
        let (narrow, wide) =
            if widens { (from.clone(), to.clone()) } else { (to.clone(), from.clone()) };
        let verb = if widens { "widen" } else { "narrow" };
        let open = matches!(from, Type::Var(_)) || matches!(to, Type::Var(_));
        if open && self.is_at_most(&wide, &narrow) {
            return self.error(id, format!("this cast must {verb}, but no types allow that"));
        }
        self.narrower.push((narrow.clone(), wide.clone()));
        if self.add(Constraint::Narrower(narrow, wide)) {
            return Ok(());
        }
        self.error(id, format!("this cast must {verb}, but goes from {from} to {to}"))
    }

    /// Whether the casts so far make `low` at most as wide as `high`.
    fn is_at_most(&self, low: &Type, high: &Type) -> bool {
        let mut above = vec![low];
        let mut next = 0;
        while let Some(&ty) = above.get(next) {
            for (narrow, wide) in &self.narrower {
                if narrow == ty && !above.contains(&wide) {
                    above.push(wide);
                }
            }
            next += 1;
        }
        above.contains(&high) || *low == Type::BOOL
    }

    fn literal(&mut self, id: NodeId) -> Checked {
        let NodeKind::Integer { value, hexadecimal } = &self.rule[id].kind else { return Ok(()) };
        let (value, hexadecimal) = (value.clone(), *hexadecimal);
        let ty = self.rule[id].ty.scalar().clone();
        let bits = match value.sign() {
            Sign::Minus => (!&value).bits() + 1,
            _ => value.bits(),
        };
        let class = match ty {
            Type::Var(var) => Some(self.rule.types.variables[var.0 as usize].class),
            _ => None,
        };
        match (&ty, class) {
            _ if bits > u64::from(MAX_WIDTH) => {
                return self.error(id, format!("this literal has more than {MAX_WIDTH} bits"));
            }
            (Type::Float(kind), _) if hexadecimal && bits > u64::from(kind.width()) => {
                return self.double_encoding(id, &value, *kind);
            }
            (_, Some(TypeClass::Float | TypeClass::IntegerOrFloat)) if hexadecimal => {
                return self.error(id, "write the type of this hexadecimal literal".to_string());
            }
            (Type::Float(_), _) | (_, Some(TypeClass::Float)) => {}
            (_, Some(TypeClass::Widest)) => {
                let widest = &mut self.rule.types.widest_fixed;
                *widest = (*widest).max(bits as u32);
            }
            _ if bits < 2 || self.add(Constraint::AtLeast(ty.clone(), bits as u32)) => {}
            _ => return self.error(id, format!("{value} does not fit in {ty}")),
        }
        Ok(())
    }

    /// LLVM writes a float of any type as the 16 digits of the `double` that has its value.
    fn double_encoding(&mut self, id: NodeId, value: &BigInt, kind: FloatKind) -> Checked {
        let Ok(encoding) = u64::try_from(value) else {
            return self.error(id, format!("this literal does not fit in {kind}"));
        };
        let number = f64::from_bits(encoding);
        let dropped = 52 - kind.fraction_bits();
        if encoding.trailing_zeros() < dropped {
            return self.error(id, format!("this literal does not fit in {kind}"));
        }
        self.rule.nodes[id.index()].kind = if number.is_nan() {
            // Dropping the top of the exponent, which is all ones, keeps the sign and the payload.
            let magnitude = encoding >> dropped & ((1 << (kind.width() - 1)) - 1);
            let value = (encoding >> 63 << (kind.width() - 1) | magnitude).into();
            NodeKind::Integer { value, hexadecimal: true }
        } else {
            NodeKind::Float(number)
        };
        Ok(())
    }
}
