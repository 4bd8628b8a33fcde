//! Partly known types, and their unification.
//!
//! A type is a shape (scalar, or a number of lanes) and an element. The two are unified apart, so
//! that `icmp` or `zext` can share one and not the other. Arrays and structs are scalar elements.

use crate::ir::{ElementClass, Lanes, Type};

bitflags::bitflags! {
    /// What an open element may still become.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Kinds: u8 {
        const INTEGER = 1;
        const FLOAT = 1 << 1;
        const POINTER = 1 << 2;
        const AGGREGATE = 1 << 3;
        const VOID = 1 << 4;
    }
}

impl Kinds {
    pub const NUMBER: Kinds = Kinds::INTEGER.union(Kinds::FLOAT);
    pub const LANE: Kinds = Kinds::NUMBER.union(Kinds::POINTER);
    pub const VALUE: Kinds = Kinds::LANE.union(Kinds::AGGREGATE);
}

impl From<ElementClass> for Kinds {
    fn from(class: ElementClass) -> Kinds {
        match class {
            ElementClass::Integer => Kinds::INTEGER,
            ElementClass::Float => Kinds::FLOAT,
            ElementClass::Pointer => Kinds::POINTER,
            ElementClass::Any | ElementClass::AsFirst => Kinds::LANE,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ShapeId(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ElementId(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ty {
    pub shape: ShapeId,
    pub element: ElementId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Open,
    Scalar,
    /// A vector whose lanes are not known.
    Vector,
    Lanes(Lanes),
}

impl Shape {
    pub fn is_vector(self) -> bool {
        matches!(self, Shape::Vector | Shape::Lanes(_))
    }
}

#[derive(Clone, Debug)]
pub enum Element {
    Open(Kinds),
    /// Void, an integer, a float or a pointer.
    Known(Type),
    Array(u64, Ty),
    Struct {
        packed: bool,
        fields: Vec<Ty>,
    },
}

impl Element {
    pub fn kinds(&self) -> Kinds {
        match self {
            Element::Open(kinds) => *kinds,
            Element::Known(Type::Int(_)) => Kinds::INTEGER,
            Element::Known(Type::Float(_)) => Kinds::FLOAT,
            Element::Known(Type::Ptr(_)) => Kinds::POINTER,
            Element::Known(_) => Kinds::VOID,
            Element::Array(..) | Element::Struct { .. } => Kinds::AGGREGATE,
        }
    }
}

/// Disjoint sets, each with a value.
struct Classes<T> {
    parents: Vec<usize>,
    values: Vec<T>,
}

impl<T> Default for Classes<T> {
    fn default() -> Self {
        Classes { parents: Vec::new(), values: Vec::new() }
    }
}

impl<T> Classes<T> {
    fn add(&mut self, value: T) -> usize {
        self.parents.push(self.values.len());
        self.values.push(value);
        self.values.len() - 1
    }

    fn find(&self, mut member: usize) -> usize {
        while self.parents[member] != member {
            member = self.parents[member];
        }
        member
    }

    fn value(&self, member: usize) -> &T {
        &self.values[self.find(member)]
    }

    /// The older set stays the root: new types join old ones, so paths stay short.
    fn join(&mut self, a: usize, b: usize, value: T) {
        let (a, b) = (self.find(a), self.find(b));
        self.parents[a.max(b)] = a.min(b);
        self.values[a.min(b)] = value;
    }
}

#[derive(Default)]
pub struct Unifier {
    shapes: Classes<Shape>,
    elements: Classes<Element>,
}

impl Unifier {
    pub fn new_shape(&mut self, shape: Shape) -> ShapeId {
        ShapeId(self.shapes.add(shape))
    }

    pub fn new_element(&mut self, element: Element) -> ElementId {
        ElementId(self.elements.add(element))
    }

    pub fn fresh(&mut self, shape: Shape, element: Element) -> Ty {
        Ty { shape: self.new_shape(shape), element: self.new_element(element) }
    }

    pub fn shape(&self, ty: Ty) -> Shape {
        *self.shapes.value(ty.shape.0)
    }

    pub fn element(&self, ty: Ty) -> &Element {
        self.elements.value(ty.element.0)
    }

    /// The same for all shapes that were unified.
    pub fn shape_class(&self, shape: ShapeId) -> ShapeId {
        ShapeId(self.shapes.find(shape.0))
    }

    /// The same for all elements that were unified.
    pub fn element_class(&self, element: ElementId) -> ElementId {
        ElementId(self.elements.find(element.0))
    }

    /// Makes the two types equal, or says that they cannot be.
    ///
    /// The variables inside an array or a struct never stand for one, so no type can contain itself.
    #[must_use]
    pub fn unify(&mut self, a: Ty, b: Ty) -> bool {
        let shape = match (self.shape(a), self.shape(b)) {
            (Shape::Open, shape) | (shape, Shape::Open) => shape,
            (Shape::Vector, shape) | (shape, Shape::Vector) if shape.is_vector() => shape,
            (first, second) if first == second => first,
            _ => return false,
        };
        let Some(element) = self.common_element(a, b) else { return false };
        self.shapes.join(a.shape.0, b.shape.0, shape);
        self.elements.join(a.element.0, b.element.0, element);
        true
    }

    fn common_element(&mut self, a: Ty, b: Ty) -> Option<Element> {
        use Element::*;
        let (first, second) = (self.element(a).clone(), self.element(b).clone());
        let kinds = first.kinds() & second.kinds();
        let equal = match (&first, &second) {
            _ if kinds.is_empty() => false,
            (Open(_), Open(_)) => return Some(Open(kinds)),
            (Open(_), _) => return Some(second),
            (_, Open(_)) => true,
            (Known(a), Known(b)) => a == b,
            (Array(m, a), Array(n, b)) => m == n && self.unify(*a, *b),
            (Struct { packed: p, fields: a }, Struct { packed: q, fields: b }) => {
                p == q && a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| self.unify(a, b))
            }
            _ => false,
        };
        equal.then_some(first)
    }

    /// What is known of a type, for a message: `i8`, `a float`, `a vector of integers`.
    pub fn describe(&self, ty: Ty) -> String {
        let shape = self.shape(ty);
        let Element::Open(kinds) = self.element(ty) else {
            return match shape {
                Shape::Vector => format!("a vector of {}", self.spell_element(ty)),
                _ => self.spell(ty),
            };
        };
        let (one, many) = match *kinds - Kinds::AGGREGATE - Kinds::VOID {
            Kinds::INTEGER => ("an integer", " of integers"),
            Kinds::FLOAT => ("a float", " of floats"),
            Kinds::POINTER => ("a pointer", " of pointers"),
            Kinds::NUMBER => ("an integer or a float", ""),
            Kinds::LANE if shape == Shape::Scalar => ("a scalar", ""),
            Kinds::LANE if !kinds.contains(Kinds::AGGREGATE) => ("a scalar or a vector", ""),
            Kinds::LANE => ("a value", ""),
            _ => ("an integer or a pointer", ""),
        };
        match shape {
            Shape::Open | Shape::Scalar => one.to_string(),
            Shape::Vector => format!("a vector{many}"),
            Shape::Lanes(lanes) => format!("a {lanes}-lane vector{many}"),
        }
    }

    fn spell(&self, ty: Ty) -> String {
        match self.shape(ty) {
            Shape::Open | Shape::Scalar => self.spell_element(ty),
            Shape::Vector => format!("<_ x {}>", self.spell_element(ty)),
            Shape::Lanes(lanes) => format!("<{lanes} x {}>", self.spell_element(ty)),
        }
    }

    fn spell_element(&self, ty: Ty) -> String {
        match self.element(ty) {
            Element::Open(_) => "_".to_string(),
            Element::Known(known) => known.to_string(),
            Element::Array(length, member) => format!("[{length} x {}]", self.spell(*member)),
            Element::Struct { packed, fields } => {
                let fields: Vec<String> = fields.iter().map(|&field| self.spell(field)).collect();
                let (open, close) = if *packed { ("<{", "}>") } else { ("{", "}") };
                format!("{open} {} {close}", fields.join(", "))
            }
        }
    }
}
