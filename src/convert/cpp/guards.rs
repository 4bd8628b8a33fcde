//! Keeps a fold to the types, widths and machines that its proof covers.

use super::code::{Expr, all, any, call, word};
use super::implied::{Aspect, Fact, Implied};
use super::source::{Mention, Refusable};
use super::types::{Shape, float_name, index_width};
use super::writer::Writer;
use crate::ir::{CastOp, DataLayout, Intrinsic, Lanes, MAX_WIDTH, Op, Type, WidthSet};
use crate::rule::{Constraint, NodeId, NodeKind, Requirement, TypeClass};

fn is_within(width: &Expr, set: &WidthSet) -> Expr {
    any(set.ranges().iter().map(|range| {
        let compare = |operator, bound: &u32| width.clone().binary(operator, word(bound));
        match (range.start(), range.end()) {
            (least, most) if least == most => compare("==", least),
            (1, most) => compare("<=", most),
            (least, most) => all([compare(">=", least), compare("<=", most)]),
        }
    }))
}

fn has_variable(ty: &Type) -> bool {
    ty.contains(&|part| matches!(part, Type::Var(_) | Type::Vector(Lanes::Var(_), _)))
}

fn meets(requirement: &Requirement) -> Expr {
    let quoted = |text: &str| word(format!("\"{}\"", text.escape_default()));
    match requirement {
        Requirement::Architecture(name) => {
            let tests: &[&str] = match name.as_str() {
                "x86" => &["isX86"],
                "aarch64" => &["isAArch64"],
                "arm" => &["isARM", "isThumb"],
                "amdgpu" => &["isAMDGPU"],
                "riscv" => &["isRISCV"],
                "wasm" => &["isWasm"],
                "nvptx" => &["isNVPTX"],
                "powerpc" => &["isPPC"],
                "mips" => &["isMIPS"],
                _ => &[],
            };
            let triple = word("I.getModule()").arrow("getTargetTriple", []);
            match tests {
                [] => triple.dot("getArchName", []).equals(quoted(name)),
                _ => any(tests.iter().map(|test| triple.clone().dot(test, []))),
            }
        }
        Requirement::Feature(name) => call("hasTargetFeature", [word("I"), quoted(name)]),
        Requirement::Not(inner) => meets(inner).negated(),
        Requirement::All(parts) => all(parts.iter().map(meets)),
        Requirement::Any(parts) => any(parts.iter().map(meets)),
    }
}

impl Writer<'_> {
    pub fn check_types(&mut self) -> Refusable<()> {
        self.require_of_types(all(self.rule.requires.iter().map(meets)));
        self.check_values()?;
        self.check_steps()?;
        self.check_widths()?;
        self.rule.types.constraints.iter().try_for_each(|it| self.check_constraint(it))?;
        self.check_environment()
    }

    /// Each value must have the type that the rule gives it.
    fn check_values(&mut self) -> Refusable<()> {
        let source = self.source;
        let mut implied = Implied::new(source);
        let mut mentions = source.mentions.clone();
        mentions.retain(|it| !source.is_immediate(*it) && !source.is_checked_arithmetic(it.node));
        mentions.sort_by_key(|it| match source.rule[it.node].kind {
            _ if it.node == source.root => 0,
            NodeKind::Input => 1,
            _ => 2 + u8::from(source.is_constant(it.node)),
        });
        for mention in mentions {
            let ty = &source.rule[mention.node].ty;
            if matches!(ty, Type::Struct { .. } | Type::Array(..)) {
                return source.refuse(mention.node, "it matches a struct or an array");
            }
            let checked = &self.witnesses.values;
            let [has_element, has_shape] = [Aspect::Element, Aspect::Shape]
                .map(|aspect| checked.iter().any(|&it| implied.agree(aspect, it, mention)));
            if let Some(twin) =
                self.witness(|it| it == ty).filter(|_| !has_element && has_variable(ty))
            {
                let same = self.type_at(mention).equals(self.type_at(twin));
                self.require_of_types(same);
                implied.join(Aspect::Element, twin, mention);
                implied.join(Aspect::Shape, twin, mention);
            } else {
                if !has_element {
                    self.check_element(mention, &mut implied)?;
                }
                if !has_shape {
                    self.check_shape(mention, &mut implied);
                }
            }
            // A lane of a literal is no operand of an instruction.
            let is_operand = mention.operand_of.is_none_or(|(user, _)| source.op(user).is_some());
            if is_operand || !source.is_constant(mention.node) {
                self.witnesses.values.push(mention);
            }
        }
        Ok(())
    }

    fn check_element(&mut self, mention: Mention, implied: &mut Implied) -> Refusable<()> {
        let element = self.rule[mention.node].ty.scalar();
        let scalar =
            |writer: &mut Self, mention| writer.type_at(mention).arrow("getScalarType", []);
        if let (Type::Var(_), Some(twin)) = (element, self.witness(|it| it.scalar() == element)) {
            let same = scalar(self, mention).equals(scalar(self, twin));
            self.require_of_types(same);
            implied.join(Aspect::Element, twin, mention);
            return Ok(());
        }
        let unless_known = |writer: &mut Self, fact, test: &str, arguments: &[Expr]| {
            if implied.knows(mention, fact) {
                word(true)
            } else {
                writer.type_at(mention).arrow(test, arguments)
            }
        };
        let integer =
            |writer: &mut Self| unless_known(writer, Fact::Integer, "isIntOrIntVectorTy", &[]);
        // The proofs are of half, bfloat, float and double.
        let float = |writer: &mut Self| {
            let is_narrow =
                writer.type_at(mention).arrow("getScalarSizeInBits", []).binary("<=", word(64));
            all([unless_known(writer, Fact::Float, "isFPOrFPVectorTy", &[]), is_narrow])
        };
        let pointer = |writer: &mut Self, space: u32| {
            let is_there =
                writer.type_at(mention).arrow("getPointerAddressSpace", []).equals(word(space));
            all([unless_known(writer, Fact::Pointer, "isPtrOrPtrVectorTy", &[]), is_there])
        };
        let condition = match (element, self.source.class(element)) {
            (Type::Int(1), _) => unless_known(self, Fact::Bool, "isIntOrIntVectorTy", &[word(1)]),
            (Type::Int(width), _) => {
                self.type_at(mention).arrow("isIntOrIntVectorTy", [word(width)])
            }
            (Type::Float(kind), _) => {
                scalar(self, mention).arrow(&format!("is{}Ty", float_name(*kind)), [])
            }
            (Type::Ptr(space), _) => pointer(self, space.0),
            (_, Some(TypeClass::Pointer)) => pointer(self, 0),
            (_, Some(TypeClass::Float)) => float(self),
            (_, Some(TypeClass::IntegerOrFloat)) if !self.has_number_of(element) => {
                any([integer(self), float(self)])
            }
            (_, Some(TypeClass::Any)) if self.source.takes_any_scalar => any([
                integer(self),
                call("isPlainFloatOrPointer", [self.type_at(mention), word("I")]),
            ]),
            (_, Some(class)) if class != TypeClass::Sized => integer(self),
            _ => {
                return self
                    .source
                    .refuse(mention.node, format!("it matches the type `{element}`"));
            }
        };
        self.require_of_types(condition);
        Ok(())
    }

    /// The C++ takes such a number for an integer.
    fn has_number_of(&self, element: &Type) -> bool {
        let has_type = |node: NodeId| self.rule[node].ty.scalar() == element;
        self.rule.node_ids().any(|node| self.source.is_number(node) && has_type(node))
    }

    fn check_shape(&mut self, mention: Mention, implied: &mut Implied) {
        let shape = self.shape(&self.rule[mention.node].ty);
        let is_vector = |writer: &mut Self, wanted: bool| {
            if implied.knows(mention, if wanted { Fact::Vector } else { Fact::Scalar }) {
                return word(true);
            }
            let test = writer.type_at(mention).arrow("isVectorTy", []);
            if wanted { test } else { test.negated() }
        };
        let counted = |writer: &mut Self, getter: &str, count: u32| {
            let is_vector = is_vector(writer, true);
            let lanes =
                call("cast<VectorType>", [writer.type_at(mention)]).arrow("getElementCount", []);
            all([is_vector, lanes.equals(call(format!("ElementCount::{getter}"), [word(count)]))])
        };
        let condition = match (shape, self.witness(|other| self.shape(other) == shape)) {
            (Shape::Scalar, _) => is_vector(self, false),
            (Shape::Vector(Lanes::Fixed(count)), _) => counted(self, "getFixed", count),
            (Shape::Vector(Lanes::Scalable(count)), _) => counted(self, "getScalable", count),
            (Shape::Lifted, None) => word(true),
            (_, None) => is_vector(self, true),
            (_, Some(twin)) => {
                implied.join(Aspect::Shape, twin, mention);
                call("haveSameLanes", [self.type_at(mention), self.type_at(twin)])
            }
        };
        self.require_of_types(condition);
    }

    /// The types that addresses step over, and those whose sizes are taken.
    fn check_steps(&mut self) -> Refusable<()> {
        for node in self.rule.node_ids() {
            let element = match (&self.rule[node].kind, self.source.op(node)) {
                (NodeKind::SizeOf(element), _) | (_, Some(Op::Gep(element))) => element,
                _ => continue,
            };
            let is_step = self.source.op(node).is_some() && self.source.is_matched(node);
            let is_sized = self.source.class(element) == Some(TypeClass::Sized);
            if let (&Type::Var(var), true) = (element, is_sized && is_step)
                && *self.witnesses.steps.entry(var).or_insert(node) == node
            {
                let is_scalable = self.stepped_type(node).arrow("isScalableTy", []);
                self.require_of_types(is_scalable.negated());
            } else if is_step && !self.source.steps_over_bytes(node) {
                let same = self.stepped_type(node).equals(self.plain_type(element)?);
                self.require_of_types(same);
            }
            if !is_sized && *element != Type::Int(8) {
                let size =
                    DataLayout::default().alloc_size(element).filter(|_| !has_variable(element));
                let Some(size) =
                    size.filter(|_| !element.contains(&|it| matches!(it, Type::Ptr(_))))
                else {
                    return self.source.refuse(node, "its proof is for one layout of this type");
                };
                let real = word("Q.DL").dot("getTypeAllocSize", [self.plain_type(element)?]);
                self.require_of_types(real.equals(call("TypeSize::getFixed", [word(size)])));
            }
        }
        Ok(())
    }

    fn check_widths(&mut self) -> Refusable<()> {
        for (ty, class) in self.variables_of_types() {
            let Type::Var(var) = ty else { continue };
            let witness = self.witness(|other| *other.scalar() == ty);
            if let Some(formula) = self.rule.types.formula(var) {
                let width = self.derived_width(formula)?;
                let is_positive = width.clone().binary(">", word(0));
                self.require_of_types(all([is_positive, width.binary("<=", word(MAX_WIDTH))]));
            } else if let (TypeClass::Widest, Some(witness)) = (class, witness) {
                let own = self.type_at(witness).arrow("getScalarSizeInBits", []);
                let same = own.equals(self.width(&ty)?);
                self.require_of_types(same);
            } else if let (
                TypeClass::Integer | TypeClass::IntegerOrFloat | TypeClass::Any,
                Some(witness),
            ) = (class, witness)
                && let Some(widths) = self.scope.widths.as_ref().or(self.rule.types.widths.as_ref())
            {
                let has_no_width = match self.source.may_be_float(witness.node) {
                    true => self.type_at(witness).arrow("isIntOrIntVectorTy", []).negated(),
                    false => word(false),
                };
                let is_covered = is_within(&self.width(&ty)?, widths);
                self.require_of_types(any([has_no_width, is_covered]));
            }
        }
        Ok(())
    }

    /// Whether the source has a cast of this kind between the two types.
    fn has_cast(
        &self,
        is_meant: impl Fn(CastOp) -> bool,
        a: &Type,
        b: &Type,
        part: fn(&Type) -> &Type,
    ) -> bool {
        self.source.instructions().into_iter().any(|node| {
            let ends = [node, self.rule[node].kind.operands().first().copied().unwrap_or(node)];
            let ends = ends.map(|end| part(&self.rule[end].ty));
            matches!(self.source.op(node), Some(&Op::Cast(cast)) if is_meant(cast))
                && (ends == [a, b] || ends == [b, a])
        })
    }

    fn check_constraint(&mut self, constraint: &Constraint) -> Refusable<()> {
        let changes_width = |cast: CastOp| cast.conversion().is_some_and(|it| it.width.is_some());
        let condition = match constraint {
            Constraint::Narrower(a, b) | Constraint::SameSize(a, b)
                if !has_variable(a) && !has_variable(b) =>
            {
                return Ok(());
            }
            Constraint::Narrower(a, b) if !self.has_cast(changes_width, a, b, Type::scalar) => {
                self.width(a)?.binary("<", self.width(b)?)
            }
            Constraint::SameSize(a, b)
                if !self.has_cast(|it| it == CastOp::Bitcast, a, b, |it| it) =>
            {
                let [a, b] = [self.real_type(a)?, self.real_type(b)?]
                    .map(|it| it.arrow("getPrimitiveSizeInBits", []));
                a.equals(b)
            }
            Constraint::AtLeast(ty, least)
                if *least == self.least_width(ty) && *least > self.given_width(ty) =>
            {
                self.width(ty)?.binary(">=", word(least))
            }
            Constraint::MultipleOf(ty @ Type::Var(_), unit) => {
                self.width(ty)?.binary("%", word(unit)).equals(word(0))
            }
            _ => return Ok(()),
        };
        self.require_of_types(condition);
        Ok(())
    }

    /// How wide the type is whatever the match is. Any literal fits a float.
    fn given_width(&self, ty: &Type) -> u32 {
        match (ty, self.source.class(ty)) {
            (Type::Int(width), _) => *width,
            (_, Some(TypeClass::Widest)) => self.rule.types.widest_fixed,
            (Type::Float(_), _) | (_, Some(TypeClass::Float)) => u32::MAX,
            _ => 1,
        }
    }

    /// How wide an integer type is once the checks have passed.
    pub fn least_width(&self, ty: &Type) -> u32 {
        let bounds = self.rule.types.constraints.iter().filter_map(|constraint| match constraint {
            Constraint::AtLeast(own, least) if own == ty => Some(*least),
            _ => None,
        });
        bounds.fold(self.given_width(ty), u32::max)
    }

    /// What the proof takes for granted about floats, pointers and the order of bytes.
    fn check_environment(&mut self) -> Refusable<()> {
        let (source, rule) = (self.source, self.rule);
        for node in rule.node_ids() {
            let element = rule[node].ty.scalar();
            if source.may_be_float(node) && source.class(element) != Some(TypeClass::Any) {
                self.require_of_types(call("hasDefaultFPEnvironment", [word("I")]));
            }
            let space = match (element, source.class(element)) {
                (Type::Ptr(space), _) => Some(space.0),
                (_, class) => (class == Some(TypeClass::Pointer)).then_some(0),
            };
            if let Some(space) = space {
                let Some(widths) = &self.scope.index_widths else {
                    return source.refuse(node, "its proof names no width of pointers");
                };
                let space = word(format!("/*AddrSpace=*/{space}"));
                self.require_of_types(call("hasPlainPointers", [word("I"), space]));
                self.require_of_types(is_within(&index_width(0), widths));
            }
            let operands = rule[node].kind.operands();
            let address = match source.op(node) {
                Some(Op::Cast(CastOp::Bitcast)) if !source.is_lifted => {
                    self.require_of_types(word("Q.DL").dot("isLittleEndian", []));
                    continue;
                }
                Some(Op::Cast(CastOp::PtrToAddr)) => node,
                Some(Op::Intrinsic(Intrinsic::PtrMask)) => operands[1],
                _ => continue,
            };
            // LLVM takes an address, and a mask for one, only at the width of an index.
            if !source.is_matched(node) {
                let fits = self.width(rule[address].ty.scalar())?.equals(index_width(0));
                self.require_of_types(fits);
            }
        }
        Ok(())
    }
}
