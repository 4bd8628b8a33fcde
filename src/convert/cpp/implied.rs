//! What LLVM's verifier implies about the types of a match, so that the C++ need not check it.
//!
//! Whatever is left out here only costs a needless check.

use super::source::{Mention, Source};
use crate::ir::{ElementClass, Op, ShapeClass, Slot};
use crate::rule::{NodeId, NodeKind};

/// A type is an element and a shape, each of which is known by itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Aspect {
    Element,
    Shape,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fact {
    Integer,
    Bool,
    Float,
    Pointer,
    Scalar,
    Vector,
}

impl Fact {
    fn aspect(self) -> Aspect {
        if matches!(self, Fact::Scalar | Fact::Vector) { Aspect::Shape } else { Aspect::Element }
    }

    fn of(class: ElementClass) -> Option<Fact> {
        match class {
            ElementClass::Integer => Some(Fact::Integer),
            ElementClass::Float => Some(Fact::Float),
            ElementClass::Pointer => Some(Fact::Pointer),
            ElementClass::Any | ElementClass::AsFirst => None,
        }
    }
}

/// Arithmetic with overflow counts as having the type of its value.
pub struct Implied<'a> {
    source: &'a Source<'a>,
    /// For each aspect and mention, a label that those with the same aspect share.
    labels: [Vec<usize>; 2],
    facts: Vec<(Mention, Fact)>,
}

impl<'a> Implied<'a> {
    pub fn new(source: &'a Source<'a>) -> Implied<'a> {
        let labels = [(); 2].map(|()| (0..source.mentions.len()).collect());
        let mut implied = Implied { source, labels, facts: Vec::new() };
        for &mention in &source.mentions {
            let first = source.mentions.iter().find(|other| other.node == mention.node);
            match first {
                // Its matcher takes nothing else.
                _ if source.is_number(mention.node) => {
                    let fact =
                        if source.is_float(mention.node) { Fact::Float } else { Fact::Integer };
                    implied.learn(mention, fact);
                }
                Some(&first) if first != mention && !source.is_constant(mention.node) => {
                    implied.same(&[first, mention]);
                }
                _ => implied.add_operation(mention),
            }
        }
        implied
    }

    fn label(&self, aspect: Aspect, mention: Mention) -> Option<usize> {
        let position = self.source.mentions.iter().position(|&other| other == mention)?;
        Some(self.labels[aspect as usize][position])
    }

    pub fn agree(&self, aspect: Aspect, a: Mention, b: Mention) -> bool {
        self.label(aspect, a) == self.label(aspect, b)
    }

    pub fn knows(&self, mention: Mention, fact: Fact) -> bool {
        let implies = |known| known == fact || (known, fact) == (Fact::Bool, Fact::Integer);
        self.facts
            .iter()
            .any(|&(it, known)| implies(known) && self.agree(fact.aspect(), it, mention))
    }

    pub fn learn(&mut self, mention: Mention, fact: Fact) {
        self.facts.push((mention, fact));
    }

    pub fn join(&mut self, aspect: Aspect, a: Mention, b: Mention) {
        let (Some(kept), Some(old)) = (self.label(aspect, a), self.label(aspect, b)) else {
            return;
        };
        let labels = self.labels[aspect as usize].iter_mut();
        labels.filter(|label| **label == old).for_each(|label| *label = kept);
    }

    fn same(&mut self, mentions: &[Mention]) {
        for pair in mentions.windows(2) {
            self.join(Aspect::Element, pair[0], pair[1]);
            self.join(Aspect::Shape, pair[0], pair[1]);
        }
    }

    fn lane_of(&mut self, lane: Mention, vector: Mention) {
        self.join(Aspect::Element, lane, vector);
        self.learn(lane, Fact::Scalar);
        self.learn(vector, Fact::Vector);
    }

    fn mask_of(&mut self, mask: Mention, value: Mention) {
        self.join(Aspect::Shape, mask, value);
        self.learn(mask, Fact::Bool);
    }

    fn add_operation(&mut self, result: Mention) {
        let operands = self.source.operands(result.node);
        let everything = [&[result], &operands[..]].concat();
        let Some(op) = self.source.op(result.node) else {
            if let NodeKind::Splat(_) | NodeKind::Members(_) = self.source.rule[result.node].kind {
                operands.iter().for_each(|&lane| self.lane_of(lane, result));
            }
            return;
        };
        match (op, &operands[..]) {
            (Op::Int(_) | Op::Float(_) | Op::FNeg, _) => {
                self.same(&everything);
                self.learn(result, if let Op::Int(_) = op { Fact::Integer } else { Fact::Float });
            }
            (Op::ICmp(_) | Op::FCmp(_), &[left, _]) => {
                self.same(&operands);
                self.mask_of(result, left);
                self.facts.extend(matches!(op, Op::FCmp(_)).then_some((left, Fact::Float)));
            }
            (Op::Select, &[condition, then, otherwise]) => {
                self.same(&[result, then, otherwise]);
                self.learn(condition, Fact::Bool);
            }
            (Op::Freeze, _) => self.same(&everything),
            (Op::Cast(cast), &[operand]) => {
                let Some(conversion) = cast.conversion() else { return };
                self.join(Aspect::Shape, result, operand);
                for (mention, class) in [(operand, conversion.from), (result, conversion.to)] {
                    self.facts.extend(Fact::of(class).map(|fact| (mention, fact)));
                }
            }
            (Op::ExtractElement | Op::InsertElement, &[vector, .., index]) => {
                let is_insertion = *op == Op::InsertElement;
                self.lane_of(if is_insertion { operands[1] } else { result }, vector);
                self.same(if is_insertion { &everything[..2] } else { &[] });
                self.facts.extend([(index, Fact::Integer), (index, Fact::Scalar)]);
            }
            (Op::ShuffleVector, &[first, _]) => {
                self.same(&operands);
                self.join(Aspect::Element, result, first);
                self.facts.extend([(result, Fact::Vector), (first, Fact::Vector)]);
            }
            (Op::ExtractValue(path), &[pair]) if **path == [0] => self.same(&[result, pair]),
            (Op::ExtractValue(_), &[pair]) => self.mask_of(result, pair),
            (Op::Gep(_), [base, indices @ ..]) => {
                self.join(Aspect::Element, result, *base);
                self.learn(result, Fact::Pointer);
                self.facts.extend(indices.iter().map(|&index| (index, Fact::Integer)));
            }
            (Op::Intrinsic(_), _) => self.add_call(result.node, &everything),
            _ => {}
        }
    }

    /// `values` are the result and the arguments.
    fn add_call(&mut self, node: NodeId, values: &[Mention]) {
        let Some(Op::Intrinsic(intrinsic)) = self.source.op(node) else { return };
        let signature = intrinsic.signature();
        let result =
            if let Slot::Pair(value, _) = signature.result { *value } else { signature.result };
        let parameters = signature.parameters_for(values.len() - 1).unwrap_or_default();
        let slots =
            Vec::from_iter([result].into_iter().chain(parameters).zip(values.iter().copied()));
        let first_of =
            |overload| slots.iter().find(|it| it.0 == Slot::Overloaded(overload)).map(|it| it.1);
        for &(slot, value) in &slots {
            let (Slot::Overloaded(position) | Slot::LaneOf(position) | Slot::MaskOf(position)) =
                slot
            else {
                continue;
            };
            let (Some(first), overload) = (first_of(position), signature.overloads[position])
            else {
                continue;
            };
            match slot {
                Slot::LaneOf(_) => self.lane_of(value, first),
                Slot::MaskOf(_) => self.mask_of(value, first),
                _ => self.same(&[first, value]),
            }
            self.facts.extend(Fact::of(overload.element).map(|fact| (first, fact)));
            match (overload.shape, first_of(0)) {
                (ShapeClass::Scalar, _) => self.learn(first, Fact::Scalar),
                (ShapeClass::Vector, _) => self.learn(first, Fact::Vector),
                (ShapeClass::AsFirst, Some(other)) => self.join(Aspect::Shape, first, other),
                _ => {}
            }
        }
    }
}
