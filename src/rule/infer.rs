//! Type inference: gathers what each node and predicate demands, and unifies.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::unify::{Element, Kinds, Shape, ShapeId, Ty, Unifier};
use super::{
    ConstFunction, Draft, NodeId, NodeKind, Predicate, PredicateKind, Rule, Test, WidthOperand,
    Written,
};
use crate::ir::{Comparison, Diagnostic, Flags, IntOp, Lanes, Op, Span, Type};

pub type Checked<T = ()> = Result<T, Diagnostic>;

/// A demand on widths, which unification cannot express.
#[derive(Clone, Copy)]
pub enum Relation {
    /// The node is a cast that makes its operand wider.
    Widens,
    Narrows,
    /// The node is a cast between types of one size.
    KeepsSize,
    AtLeast(u32),
    MultipleOf(u32),
}

/// What inference found.
pub struct Inferred {
    pub unifier: Unifier,
    /// One for each node.
    pub types: Vec<Ty>,
    /// The written variables, with their names.
    pub named_types: Vec<(String, Ty)>,
    pub named_lanes: Vec<(String, ShapeId)>,
    pub relations: Vec<(NodeId, Relation)>,
}

pub struct Inference<'a> {
    pub rule: &'a Rule,
    pub found: Inferred,
    /// The instruction or predicate whose demands are being gathered.
    pub span: Span,
    /// The nodes whose demands depend on what is known of their operands.
    pub postponed: Vec<NodeId>,
    /// The types that these elements take if nothing else fixes them, and no variable names them.
    pub defaults: Vec<(Ty, Type)>,
    /// The first call of each function, which gives its signature.
    pub callees: FxHashMap<Arc<str>, NodeId>,
}

impl<'a> Inference<'a> {
    pub fn run(draft: &'a Draft) -> Checked<Inferred> {
        let rule = &draft.rule;
        let mut unifier = Unifier::default();
        let variable = |unifier: &mut Unifier, name: &String| {
            (name.clone(), unifier.fresh(Shape::Scalar, Element::Open(Kinds::LANE)))
        };
        let named_types = draft.type_names.iter().map(|n| variable(&mut unifier, n)).collect();
        let lanes = |name: &String| (name.clone(), unifier.new_shape(Shape::Vector));
        let named_lanes = draft.lane_names.iter().map(lanes).collect();
        let open = |_| unifier.fresh(Shape::Open, Element::Open(Kinds::all()));
        let types = rule.node_ids().map(open).collect();
        let mut inference = Inference {
            rule,
            found: Inferred { unifier, types, named_types, named_lanes, relations: Vec::new() },
            span: rule.span,
            postponed: Vec::new(),
            defaults: Vec::new(),
            callees: FxHashMap::default(),
        };
        inference.gather(draft)?;
        inference.settle()?;
        Ok(inference.found)
    }

    fn gather(&mut self, draft: &Draft) -> Checked {
        for annotation in &draft.annotations {
            self.span = annotation.span;
            let written = self.written(&annotation.written);
            self.expect(annotation.node, written)?;
        }
        for id in self.rule.node_ids() {
            self.span = self.rule[id].span;
            self.node(id)?;
        }
        let (source, target) = (self.rule.source.root, self.rule.target.root);
        if !self.found.unifier.unify(self.ty(source), self.ty(target)) {
            let describe = |id| self.found.unifier.describe(self.ty(id));
            let (source_type, target_type) = (describe(source), describe(target));
            let message = format!("the source gives {source_type}, but the target {target_type}");
            return Err(Diagnostic::new(self.rule[target].span, message));
        }
        for atom in self.rule.precondition.iter().flat_map(Predicate::atoms) {
            self.span = atom.span;
            self.predicate(&atom.kind)?;
        }
        Ok(())
    }

    /// Meets the postponed demands. Only when none can go on does the first choose what is open.
    fn settle(&mut self) -> Checked {
        let mut stuck = false;
        while !self.postponed.is_empty() {
            let waiting = std::mem::take(&mut self.postponed);
            for (position, &id) in waiting.iter().enumerate() {
                self.span = self.rule[id].span;
                if !self.resume(id, stuck && position == 0)? {
                    self.postponed.push(id);
                }
            }
            stuck = self.postponed.len() == waiting.len();
        }
        for (ty, default) in std::mem::take(&mut self.defaults) {
            let class = |ty: Ty| self.found.unifier.element_class(ty.element);
            if self.found.named_types.iter().any(|&(_, named)| class(named) == class(ty)) {
                continue;
            }
            let default = self.written(&Written::Element(default));
            // An element that is already known keeps its type.
            let _ = self.found.unifier.unify(ty, default);
        }
        Ok(())
    }

    pub fn ty(&self, id: NodeId) -> Ty {
        self.found.types[id.index()]
    }

    pub fn shape(&self, id: NodeId) -> Shape {
        self.found.unifier.shape(self.ty(id))
    }

    pub fn error<T>(&self, message: impl Into<String>) -> Checked<T> {
        Err(Diagnostic::new(self.span, message))
    }

    pub fn expect(&mut self, id: NodeId, wanted: Ty) -> Checked {
        if self.found.unifier.unify(self.ty(id), wanted) {
            return Ok(());
        }
        let describe = |ty| self.found.unifier.describe(ty);
        let (actual, wanted) = (describe(self.ty(id)), describe(wanted));
        self.error(format!("{} is {actual}, but must be {wanted} here", self.rule.mention(id)))
    }

    /// Demands a shape and some kinds of element.
    pub fn require(&mut self, id: NodeId, shape: Shape, kinds: Kinds) -> Checked {
        let wanted = self.found.unifier.fresh(shape, Element::Open(kinds));
        self.expect(id, wanted)
    }

    /// Demands one type, of these kinds, for all the nodes.
    pub fn alike(&mut self, ids: &[NodeId], kinds: Kinds) -> Checked {
        let common = self.found.unifier.fresh(Shape::Open, Element::Open(kinds));
        ids.iter().try_for_each(|&id| self.expect(id, common))
    }

    pub fn exactly(&mut self, id: NodeId, ty: &Type) -> Checked {
        let wanted = self.import(ty);
        self.expect(id, wanted)
    }

    /// Demands the shape of `model`, with another element.
    pub fn shaped_like(&mut self, id: NodeId, model: NodeId, element: Element) -> Checked {
        let element = self.found.unifier.new_element(element);
        self.expect(id, Ty { shape: self.ty(model).shape, element })
    }

    /// Demands that `vector` is a vector, and `lane` its element.
    pub fn lane_of(&mut self, lane: NodeId, vector: NodeId, kinds: Kinds) -> Checked {
        self.require(vector, Shape::Vector, kinds)?;
        let shape = self.found.unifier.new_shape(Shape::Scalar);
        self.expect(lane, Ty { shape, element: self.ty(vector).element })
    }

    /// Demands a lane-wise conversion.
    pub fn converts(&mut self, operand: NodeId, from: Kinds, id: NodeId, to: Kinds) -> Checked {
        self.require(operand, Shape::Open, from)?;
        self.shaped_like(id, operand, Element::Open(to))
    }

    pub fn relate(&mut self, id: NodeId, relation: Relation) {
        self.found.relations.push((id, relation));
    }

    pub fn written(&mut self, written: &Written) -> Ty {
        match written {
            Written::Type(ty) => self.import(ty),
            Written::Element(ty) => {
                Ty { shape: self.found.unifier.new_shape(Shape::Open), ..self.import(ty) }
            }
            Written::Lanes(lanes) => Ty {
                shape: self.import_lanes(*lanes),
                element: self.found.unifier.new_element(Element::Open(Kinds::LANE)),
            },
            Written::Float => self.found.unifier.fresh(Shape::Open, Element::Open(Kinds::FLOAT)),
            Written::Pointer => {
                self.found.unifier.fresh(Shape::Open, Element::Open(Kinds::POINTER))
            }
        }
    }

    pub fn import(&mut self, ty: &Type) -> Ty {
        let element = match ty {
            Type::Var(var) => return self.found.named_types[var.0 as usize].1,
            Type::Vector(lanes, element) => {
                return Ty { shape: self.import_lanes(*lanes), ..self.import(element) };
            }
            Type::Array(length, member) => Element::Array(*length, self.import(member)),
            Type::Struct { packed, fields } => Element::Struct {
                packed: *packed,
                fields: fields.iter().map(|field| self.import(field)).collect(),
            },
            known => Element::Known(known.clone()),
        };
        self.found.unifier.fresh(Shape::Scalar, element)
    }

    fn import_lanes(&mut self, lanes: Lanes) -> ShapeId {
        match lanes {
            Lanes::Var(var) => self.found.named_lanes[var.0 as usize].1,
            known => self.found.unifier.new_shape(Shape::Lanes(known)),
        }
    }

    fn node(&mut self, id: NodeId) -> Checked {
        let rule = self.rule;
        for &operand in rule[id].kind.operands() {
            self.require(operand, Shape::Open, Kinds::VALUE)?;
        }
        match &rule[id].kind {
            NodeKind::Input | NodeKind::Zero | NodeKind::Undef | NodeKind::Poison => {
                self.require(id, Shape::Open, Kinds::VALUE)
            }
            NodeKind::Symbol | NodeKind::Integer { .. } => {
                self.require(id, Shape::Open, Kinds::NUMBER)
            }
            NodeKind::Float(_) => self.require(id, Shape::Open, Kinds::FLOAT),
            NodeKind::SizeOf(_) => self.require(id, Shape::Open, Kinds::INTEGER),
            NodeKind::Members(_) => {
                self.postponed.push(id);
                Ok(())
            }
            NodeKind::Splat(scalar) => self.lane_of(*scalar, id, Kinds::LANE),
            NodeKind::Copy(operand) => self.expect(*operand, self.ty(id)),
            NodeKind::Function(function, operands) => self.function(id, *function, operands),
            NodeKind::Instruction(template) => self.instruction(id, template),
        }
    }

    fn function(&mut self, id: NodeId, function: ConstFunction, operands: &[NodeId]) -> Checked {
        use {ConstFunction::*, IntOp::*};
        const INTEGER: Kinds = Kinds::INTEGER;
        const FLOAT: Kinds = Kinds::FLOAT;
        let all = [operands, &[id]].concat();
        let first = all[0];
        match function {
            ZExt | SExt | FpExt => self.relate(id, Relation::Widens),
            Trunc | FpTrunc => self.relate(id, Relation::Narrows),
            _ => {}
        }
        let (shape, kinds) = match function {
            Binary(Add | Sub | Mul | SDiv | SRem) | Negate | Abs => {
                return self.alike(&all, Kinds::NUMBER);
            }
            Compare(predicate) => {
                let is_float = matches!(predicate, Comparison::Float(_));
                self.alike(operands, if is_float { FLOAT } else { Kinds::NUMBER })?;
                let result = self.written(&Written::Element(Type::BOOL));
                return self.expect(id, result);
            }
            Binary(_) | Complement | SMax | SMin | UMax | UMin => return self.alike(&all, INTEGER),
            ComputeKnownZeroBits | ComputeKnownOneBits | RangeStart(_) | RangeEnd(_) => {
                return self.alike(&all, INTEGER);
            }
            ComputeUnsignedMin | ComputeUnsignedMax | ComputeSignedMin | ComputeSignedMax => {
                return self.alike(&all, INTEGER);
            }
            ZExt | SExt | Trunc | ZExtOrTrunc => return self.converts(first, INTEGER, id, INTEGER),
            FpExt | FpTrunc => return self.converts(first, FLOAT, id, FLOAT),
            FpToSi | FpToUi => return self.converts(first, FLOAT, id, INTEGER),
            SiToFp | UiToFp => return self.converts(first, INTEGER, id, FLOAT),
            Log2 | CountLeadingZeros | CountTrailingZeros | PopCount | ComputeNumSignBits => {
                (Shape::Open, INTEGER)
            }
            Width => (Shape::Open, Kinds::LANE),
            FpMantissaWidth => (Shape::Open, FLOAT),
            MaxLanes => {
                let result = self.written(&Written::Element(Type::Int(64)));
                self.expect(id, result)?;
                (Shape::Vector, Kinds::LANE)
            }
        };
        self.require(first, shape, kinds)?;
        self.require(id, Shape::Open, INTEGER)
    }

    fn predicate(&mut self, predicate: &PredicateKind) -> Checked {
        match predicate {
            PredicateKind::Compare(_, left, right) => self.alike(&[*left, *right], Kinds::NUMBER),
            PredicateKind::CompareFloats(_, left, right) => {
                self.alike(&[*left, *right], Kinds::FLOAT)
            }
            PredicateKind::CompareWidths(_, left, right) => {
                [left, right].into_iter().try_for_each(|operand| match operand {
                    WidthOperand::Of(id) => self.require(*id, Shape::Open, Kinds::LANE),
                    WidthOperand::Literal(_) => Ok(()),
                })
            }
            PredicateKind::Test(test, arguments) => self.test(*test, arguments),
            _ => Ok(()),
        }
    }

    fn test(&mut self, test: Test, arguments: &[NodeId]) -> Checked {
        use Test::*;
        let kinds = match test {
            FpSame | FpIdentical | FpInteger | CannotBeNegativeZero | IsKnownNeverNan => {
                Kinds::FLOAT
            }
            IsKnownNeverInfinity | SignBitMustBeZero => Kinds::FLOAT,
            _ if test.flag().is_some() => match &self.rule[arguments[0]].kind {
                NodeKind::Instruction(template)
                    if test.flag().is_some_and(|flag| Flags::FAST.contains(flag))
                        && !matches!(template.op, Op::FCmp(_)) =>
                {
                    Kinds::FLOAT
                }
                _ => return Ok(()),
            },
            IsKnownFpClass => {
                self.exactly(arguments[1], &Type::Int(32))?;
                return self.require(arguments[0], Shape::Open, Kinds::FLOAT);
            }
            Implies | NeverBoth | AlwaysEither => {
                let condition = self.written(&Written::Element(Type::BOOL));
                return arguments.iter().try_for_each(|&id| self.expect(id, condition));
            }
            IsKnownNonZero => Kinds::INTEGER | Kinds::POINTER,
            FeedsGatherOrScatter => {
                return self.require(arguments[0], Shape::Vector, Kinds::POINTER);
            }
            IsGuaranteedNotToBeUndef
            | IsGuaranteedNotToBePoison
            | IsGuaranteedNotToBeUndefOrPoison
            | HasOneUse
            | IsConstant
            | Dominates => return Ok(()),
            _ => Kinds::INTEGER,
        };
        self.alike(arguments, kinds)
    }
}
