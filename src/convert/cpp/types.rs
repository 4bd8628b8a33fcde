//! The types and widths of a match, as C++ expressions.

use rustc_hash::FxHashMap;

use super::code::{Expr, call, word};
use super::source::{Mention, Refusable};
use super::writer::{Class, Writer};
use crate::ir::{FloatKind, Lanes, Type, TypeVar};
use crate::rule::{Arithmetic, NodeId, TypeClass, WidthFormula};

/// Whether a value is a vector, and of how many lanes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shape {
    Scalar,
    /// That of all values of a rule that holds lane by lane: a scalar, or any vector.
    Lifted,
    Vector(Lanes),
}

/// Where the C++ finds out what the rule's variables are.
#[derive(Default)]
pub struct Witnesses {
    /// The mentions whose types are checked, the handiest first.
    pub values: Vec<Mention>,
    /// The `getelementptr` that steps over each type.
    pub steps: FxHashMap<TypeVar, NodeId>,
}

pub fn float_name(kind: FloatKind) -> &'static str {
    match kind {
        FloatKind::Half => "Half",
        FloatKind::BFloat => "BFloat",
        FloatKind::Float => "Float",
        FloatKind::Double => "Double",
        FloatKind::Extended => "X86_FP80",
        FloatKind::Quad => "FP128",
    }
}

pub fn index_width(space: u32) -> Expr {
    word("Q.DL").dot("getIndexSizeInBits", [word(space)])
}

fn from_builder(name: &str, arguments: impl Into<Vec<Expr>>) -> Expr {
    call(format!("Builder.get{name}Ty"), arguments)
}

impl Writer<'_> {
    pub fn shape(&self, ty: &Type) -> Shape {
        match ty.lanes() {
            Some(lanes) => Shape::Vector(lanes),
            None if self.source.is_lifted => Shape::Lifted,
            None => Shape::Scalar,
        }
    }

    /// The `Type *` of a matched value.
    pub fn type_at(&mut self, mention: Mention) -> Expr {
        let value = match mention.operand_of {
            Some((user, position)) if self.source.is_constant(mention.node) => {
                self.bind(user, Class::Instruction).arrow("getOperand", [word(position)])
            }
            _ => self.bind(mention.node, Class::Value),
        };
        value.arrow("getType", [])
    }

    pub fn witness(&self, fits: impl Fn(&Type) -> bool) -> Option<Mention> {
        self.witnesses.values.iter().copied().find(|it| fits(&self.rule[it.node].ty))
    }

    fn unknown<T>(&self) -> Refusable<T> {
        self.source.refuse(self.source.root, "the match does not give all of its types")
    }

    /// The `Type *` of a value that has this type in the rule.
    pub fn real_type(&mut self, ty: &Type) -> Refusable<Expr> {
        if self.rule[self.source.root].ty == *ty {
            return Ok(super::spell::root().arrow("getType", []));
        }
        if let Some(witness) = self.witness(|other| other == ty) {
            return Ok(self.type_at(witness));
        }
        match (ty, self.shape(ty)) {
            (Type::Struct { packed: false, fields }, _) if !fields.is_empty() => {
                let fields = fields.iter().map(|field| self.real_type(field));
                Ok(call("StructType::get", fields.collect::<Refusable<Vec<_>>>()?))
            }
            (_, shape @ (Shape::Lifted | Shape::Vector(Lanes::Var(_)))) => {
                let alike = self.witness(|other| self.shape(other) == shape);
                let Some(alike) = alike else { return self.unknown() };
                Ok(self.type_at(alike).arrow("getWithNewType", [self.plain_type(ty.scalar())?]))
            }
            _ => self.plain_type(ty),
        }
    }

    /// The same for a type that does not become a vector with the rest.
    pub fn plain_type(&mut self, ty: &Type) -> Refusable<Expr> {
        let sequence = |writer: &mut Self, class: &str, element, length: u64| {
            Ok(call(format!("{class}Type::get"), [writer.plain_type(element)?, word(length)]))
        };
        Ok(match ty {
            Type::Int(width @ (1 | 8 | 16 | 32 | 64)) => from_builder(&format!("Int{width}"), []),
            Type::Int(width) => from_builder("IntN", [word(width)]),
            Type::Float(kind) => from_builder(float_name(*kind), []),
            Type::Ptr(space) => from_builder("Ptr", [word(space.0)]),
            Type::Vector(Lanes::Fixed(count), lane) => {
                sequence(self, "FixedVector", lane, (*count).into())?
            }
            Type::Vector(Lanes::Scalable(count), lane) => {
                sequence(self, "ScalableVector", lane, (*count).into())?
            }
            Type::Array(length, element) => sequence(self, "Array", element, *length)?,
            Type::Var(var) => {
                match (self.witnesses.steps.get(var), self.witness(|it| it.scalar() == ty)) {
                    (Some(&step), _) => self.stepped_type(step),
                    (_, Some(witness)) => self.type_at(witness).arrow("getScalarType", []),
                    _ => from_builder("IntN", [self.width(ty)?]),
                }
            }
            _ => return self.source.refuse(self.source.root, format!("it has the type `{ty}`")),
        })
    }

    pub fn stepped_type(&mut self, step: NodeId) -> Expr {
        let step = call("cast<GetElementPtrInst>", [self.bind(step, Class::Instruction)]);
        step.arrow("getSourceElementType", [])
    }

    /// The bits of a scalar type as an `unsigned`. For a pointer they are those of an index.
    pub fn width(&mut self, ty: &Type) -> Refusable<Expr> {
        let var = match *ty {
            Type::Int(width) => return Ok(word(width)),
            Type::Float(kind) => return Ok(word(kind.width())),
            Type::Ptr(space) => return Ok(index_width(space.0)),
            Type::Var(var) => var,
            _ => return self.unknown(),
        };
        let variable = &self.rule.types.variables[var.0 as usize];
        let (wish, value) = match (variable.class, self.rule.types.formula(var)) {
            (TypeClass::Pointer, _) => return Ok(index_width(0)),
            (TypeClass::Widest, _) => ("WideWidth".into(), self.widest()?),
            (_, Some(formula)) => {
                let width = self.derived_width(formula)?;
                (format!("{} Width", variable.name), call("static_cast<unsigned>", [width]))
            }
            _ => {
                let Some(witness) = self.witness(|other| other.scalar() == ty) else {
                    return self.unknown();
                };
                let is_only =
                    self.free_integers().len() == 1 && !self.source.is_float(witness.node);
                let owner = if is_only { "Bit" } else { &variable.name };
                (format!("{owner} Width"), self.type_at(witness).arrow("getScalarSizeInBits", []))
            }
        };
        Ok(self.declare_early("unsigned ", &wish, value))
    }

    pub fn variables_of_types(&self) -> impl Iterator<Item = (Type, TypeClass)> + use<> {
        let classes = Vec::from_iter(self.rule.types.variables.iter().map(|it| it.class));
        (0..).map(|var| Type::Var(TypeVar(var))).zip(classes)
    }

    fn free_integers(&self) -> Vec<Type> {
        use TypeClass::{Any, Integer, IntegerOrFloat};
        let variables = self.variables_of_types();
        variables
            .filter(|it| matches!(it.1, Integer | IntegerOrFloat | Any))
            .map(|it| it.0)
            .collect()
    }

    fn widest(&mut self) -> Refusable<Expr> {
        let mut widths = vec![word(format!("{}u", self.rule.types.widest_fixed))];
        for ty in self.free_integers() {
            widths.push(self.width(&ty)?);
        }
        Ok(match widths.len() {
            1 => widths.remove(0),
            2 => call("std::max", widths),
            _ => call("std::max", [Expr::Braces(widths)]),
        })
    }

    /// An `int64_t`, which may be no width at all.
    pub fn derived_width(&mut self, formula: &WidthFormula) -> Refusable<Expr> {
        let (arithmetic, [a, b]) = match formula {
            WidthFormula::Of(ty) => return Ok(call("int64_t", [self.width(ty)?])),
            WidthFormula::Literal(value) => return Ok(word(value)),
            WidthFormula::Binary(arithmetic, both) => (arithmetic, &**both),
        };
        let (a, b) = (self.derived_width(a)?, self.derived_width(b)?);
        Ok(match arithmetic {
            Arithmetic::Add => a.binary("+", b),
            Arithmetic::Subtract => a.binary("-", b),
            Arithmetic::Multiply => a.binary("*", b),
            Arithmetic::Divide => {
                let is_literal = matches!(&b, Expr::Word(text) if text != "0");
                self.require_of_types(if is_literal {
                    word(true)
                } else {
                    b.clone().binary("!=", word(0))
                });
                a.binary("/", b)
            }
            Arithmetic::Max => call("std::max<int64_t>", [a, b]),
            Arithmetic::Min => call("std::min<int64_t>", [a, b]),
        })
    }

    /// The `fltSemantics` of a float type.
    pub fn float_format(&mut self, node: NodeId) -> Refusable<Expr> {
        let format = self.plain_type(self.rule[node].ty.scalar())?.arrow("getFltSemantics", []);
        Ok(self.declare_early("const fltSemantics &", "Sem", format))
    }
}
