//! The target as calls of `IRBuilder`.

use num_bigint::BigInt;
use num_traits::ToPrimitive;
use rustc_hash::FxHashMap;

use super::analyses::in_context;
use super::cases::{Form, Varying};
use super::code::{Expr, Statement, all, any, call, word};
use super::flags::FlagSet;
use super::source::Refusable;
use super::spell::{self, argument, flag_names};
use super::writer::{Class, Writer};
use crate::ir::{
    CastOp, Comparison, Flags, Immediate, IntOp, IntPredicate, Intrinsic, Lanes, Op, Slot,
};
use crate::rule::{NodeId, NodeKind};

type Built = FxHashMap<NodeId, Expr>;

fn create(name: &str, arguments: impl Into<Vec<Expr>>) -> Expr {
    call(format!("Builder.Create{name}"), arguments)
}

impl Writer<'_> {
    /// The instructions to make, each after its operands.
    fn new_instructions(&self, node: NodeId, found: &mut Vec<NodeId>) {
        let node = self.rule.unaliased(node);
        let is_new = !self.source.is_matched(node) && !self.source.is_constant(node);
        if is_new && self.rule[node].kind.is_code() && !found.contains(&node) {
            self.rule[node].kind.operands().iter().for_each(|&it| self.new_instructions(it, found));
            found.push(node);
        }
    }

    pub fn build_target(&mut self) -> Refusable<()> {
        let (result, mut new) = (self.rule.unaliased(self.rule.target.root), Vec::new());
        self.new_instructions(result, &mut new);
        new.iter().try_for_each(|&node| self.check_immediates(node))?;
        let mut flags = Vec::from_iter(new.iter().map(|&node| self.new_flags(node)));
        if let Some(conditions) = self.sameness(result, self.source.root)? {
            let (op, own) = (self.source.op(result), flags.last());
            // Without a change, InstCombine would come back to it for ever.
            let gains = own
                .iter()
                .flat_map(|own| &own.each)
                .map(|(flag, condition)| (*flag, condition.clone()));
            let gains = Vec::from_iter(gains).into_iter().map(|(flag, condition)| {
                all([condition, self.has_flag(self.source.root, flag).negated()])
            });
            let gains = any(Vec::from_iter(gains));
            let is_always_same = conditions.is_empty();
            if is_always_same && gains.is(false) {
                return self.source.refuse(result, "the target adds nothing to the source");
            }
            self.require(any([all(conditions).negated(), gains]));
            if let Some(op) =
                op.filter(|op| is_always_same && !op.allowed_flags().contains(Flags::FAST))
            {
                self.add_to_root(op, flags.pop().unwrap_or_default(), &new);
                return Ok(());
            }
        }
        self.body.push(Statement::Blank);
        self.trim_reused(&new);
        let mut built = Built::default();
        for (&node, flags) in new.iter().zip(flags) {
            let same_sign = flags.condition(Flags::SAMESIGN);
            let made = self.make(node, &flags, &built)?;
            if node == result && same_sign.is(false) {
                self.body.push(Statement::Return(made));
                return Ok(());
            }
            let label = self.label(node);
            let name = word(self.names.fresh(&[&label, &format!("New {label}")]));
            self.body.push(Statement::Declare(format!("Value *{name}"), Some(made)));
            if !same_sign.is(false) {
                let set = flag_names(&Op::ICmp(IntPredicate::Eq), Flags::SAMESIGN)
                    .set(name.clone(), same_sign);
                self.body.push(Statement::If(
                    call("isa<ICmpInst>", [name.clone()]),
                    vec![Statement::Do(set)],
                ));
            }
            built.insert(node, name);
        }
        let result = self.operand(result, &built)?;
        self.body.push(Statement::Return(result));
        Ok(())
    }

    /// The root keeps its own flags, or two rules that each find one would undo each other.
    fn add_to_root(&mut self, op: &Op, flags: FlagSet, new: &[NodeId]) {
        self.body.push(Statement::Blank);
        self.trim_reused(new);
        let copy = self.declare(
            "Instruction *",
            "Copy",
            call("Builder.Insert", [word("I").dot("clone", [])]),
        );
        for (flag, condition) in flags.each {
            let set = Statement::Do(flag_names(op, flag).set(copy.clone(), word(true)));
            self.body.push(if condition.is(true) {
                set
            } else {
                Statement::If(condition, vec![set])
            });
        }
        self.body.push(Statement::Return(copy));
    }

    /// If a value of the target can be just what a value of the source is: when it is.
    fn sameness(&mut self, new: NodeId, old: NodeId) -> Refusable<Option<Vec<Expr>>> {
        self.count_part(new)?;
        let (rule, source) = (self.rule, self.source);
        let (new, old) = (rule.unaliased(new), rule.unaliased(old));
        let is_leaf =
            |node: NodeId| source.is_constant(node) || matches!(rule[node].kind, NodeKind::Input);
        let are_literals = self.literal(new).zip(self.literal(old));
        match (rule[new].kind.template(), rule[old].kind.template()) {
            _ if new == old => Ok(Some(Vec::new())),
            _ if rule[new].ty != rule[old].ty
                || rule.is_mask_variable(new)
                || rule.is_mask_variable(old) =>
            {
                Ok(None)
            }
            _ if are_literals.is_some() => {
                Ok(are_literals.filter(|(a, b)| a == b).map(|_| Vec::new()))
            }
            (Some(made), Some(found))
                if !source.is_matched(new) && made.operands.len() == found.operands.len() =>
            {
                let mut operands = found.operands.clone();
                for op in [Some(found.op.clone()), found.op.swapped()].into_iter().flatten() {
                    let pairs = made.operands.iter().zip(&operands).filter(|_| made.op == op);
                    let each = pairs
                        .map(|(&new, &old)| self.sameness(new, old))
                        .collect::<Refusable<Option<Vec<_>>>>()?;
                    let gains_flags = old != source.root && !found.flags.contains(made.flags);
                    if let Some(each) = each.filter(|_| made.op == op && !gains_flags) {
                        return Ok(Some(each.concat()));
                    }
                    if operands.len() > 1 {
                        operands.swap(0, 1);
                    }
                }
                Ok(None)
            }
            _ if source.is_number(new) && source.is_number(old) => {
                let (first, second) =
                    if self.literal(new).is_some() { (old, new) } else { (new, old) };
                let first =
                    if source.is_float(first) { self.float(first)? } else { self.integer(first)? };
                Ok(Some(vec![self.is_number(first, second)?]))
            }
            _ if is_leaf(new) && is_leaf(old) => {
                Ok(Some(vec![self.existing(new)?.equals(self.existing(old)?)]))
            }
            _ => Ok(None),
        }
    }

    /// LLVM's verifier has demands on some operands that the proof does not.
    fn check_immediates(&mut self, node: NodeId) -> Refusable<()> {
        let Some(Op::Intrinsic(intrinsic)) = self.source.op(node) else { return Ok(()) };
        let operands = self.rule[node].kind.operands();
        for (position, &operand) in operands.iter().enumerate() {
            match (intrinsic.immediate(position, operands.len()), self.literal(operand)) {
                (None | Some(Immediate::Flag), _)
                | (Some(Immediate::FloatClasses | Immediate::Scale { .. }), Some(_)) => {}
                (Some(Immediate::FloatClasses), None) => {
                    let is_valid =
                        self.integer(operand)?.dot("ule", [word("unsigned(fcAllFlags)")]);
                    self.require(is_valid);
                }
                _ => {
                    return self
                        .source
                        .refuse(operand, "LLVM may reject this operand at other types");
                }
            }
        }
        Ok(())
    }

    fn operand(&mut self, node: NodeId, built: &Built) -> Refusable<Expr> {
        match built.get(&self.rule.unaliased(node)) {
            Some(name) => Ok(name.clone()),
            None => self.existing(node),
        }
    }

    fn make(&mut self, node: NodeId, flags: &FlagSet, built: &Built) -> Refusable<Expr> {
        let (kind, ty) = (&self.rule[node].kind, &self.rule[node].ty);
        let mut operands = Vec::new();
        for mention in self.source.operands(node) {
            let written = mention.operand_of.map_or(mention.node, |(_, at)| kind.operands()[at]);
            operands.push(match self.source.is_immediate(mention) {
                true => self.immediate(written)?,
                false => self.operand(written, built)?,
            });
        }
        let Some(op) = self.source.op(node) else {
            let lanes =
                call("cast<VectorType>", [self.real_type(ty)?]).arrow("getElementCount", []);
            return Ok(create("VectorSplat", [lanes, operands.remove(0)]));
        };
        let opcode = spell::opcode(op).unwrap_or_default();
        let has_fast_math =
            !flags.fast.is_empty() || flags.each.iter().any(|it| Flags::FAST.contains(it.0));
        let fast_math = Vec::from_iter(has_fast_math.then(|| self.fast_math(op, flags)));
        let suffix = if has_fast_math { "FMF" } else { "" };
        let special = Form::Function(format!("Builder.Create{opcode}{suffix}"));
        if let Op::Cast(_) = op {
            operands.push(self.real_type(ty)?);
        }
        let with_flags = |operands: Vec<Expr>, parameters: &[(&str, Flags)]| {
            let values =
                parameters.iter().map(|(name, flag)| argument(name, flags.condition(*flag)));
            create(opcode, Vec::from_iter(operands.into_iter().chain([word("\"\"")]).chain(values)))
        };
        Ok(match op {
            Op::Int(_) if flags.is_empty() => {
                spell::operation(op, special, "Builder.CreateBinOp").of(operands)
            }
            Op::Int(IntOp::Or) => with_flags(operands, &[("IsDisjoint", Flags::DISJOINT)]),
            Op::Int(IntOp::Add | IntOp::Sub | IntOp::Mul | IntOp::Shl) => {
                with_flags(operands, &[("HasNUW", Flags::NUW), ("HasNSW", Flags::NSW)])
            }
            Op::Int(_) => with_flags(operands, &[("isExact", Flags::EXACT)]),
            Op::Float(_) => {
                let general =
                    if has_fast_math { "Builder.CreateBinOpFMF" } else { "Builder.CreateBinOp" };
                spell::operation(op, special, general).of([operands, fast_math].concat())
            }
            Op::Cast(cast @ (CastOp::ZExtOrTrunc | CastOp::SExtOrTrunc)) => {
                create(&cast.to_string(), operands)
            }
            Op::Cast(CastOp::PtrToAddr) => {
                create("Cast", [vec![word("Instruction::PtrToAddr")], operands].concat())
            }
            Op::Cast(_) if flags.is_empty() => {
                spell::operation(op, special, "Builder.CreateCast").of(operands)
            }
            Op::Cast(CastOp::Trunc) => {
                with_flags(operands, &[("IsNUW", Flags::NUW), ("IsNSW", Flags::NSW)])
            }
            Op::Cast(CastOp::ZExt | CastOp::UiToFp) => {
                with_flags(operands, &[("IsNonNeg", Flags::NNEG)])
            }
            Op::ICmp(order) => {
                let special = Form::Function(format!(
                    "Builder.CreateICmp{}",
                    order.to_string().to_uppercase()
                ));
                spell::comparison(
                    Comparison::Int(*order),
                    special,
                    Form::ValueFirst("Builder.CreateICmp"),
                )
                .of(operands)
            }
            Op::FCmp(order) => {
                let predicate = vec![spell::predicate(Comparison::Float(*order))];
                create(&format!("FCmp{suffix}"), [predicate, operands, fast_math].concat())
            }
            Op::Freeze => in_context("isGuaranteedNotToBeUndefOrPoison", &operands)
                .choose(operands[0].clone(), create("Freeze", operands)),
            Op::Intrinsic(intrinsic) => self.make_call(node, *intrinsic, operands, fast_math)?,
            Op::ShuffleVector => create(opcode, [operands, vec![self.new_mask(node)?]].concat()),
            Op::ExtractValue(path) | Op::InsertValue(path) => {
                operands.push(Expr::Braces(path.iter().map(word).collect()));
                create(opcode, operands)
            }
            Op::Gep(element) => {
                let each = flags
                    .each
                    .iter()
                    .map(|(flag, it)| flag_names(op, *flag).in_address(it.clone()));
                let no_wrap = each
                    .reduce(|a, b| a.binary("|", b))
                    .map_or(Vec::new(), |it| vec![word("\"\""), it]);
                if self.source.steps_over_bytes(node) {
                    return Ok(create("PtrAdd", [operands, no_wrap].concat()));
                }
                let (base, indices) = (operands.remove(0), Expr::Braces(operands));
                create("GEP", [vec![self.plain_type(element)?, base, indices], no_wrap].concat())
            }
            _ => create(&format!("{opcode}{suffix}"), [operands, fast_math].concat()),
        })
    }

    fn fast_math(&mut self, op: &Op, flags: &FlagSet) -> Expr {
        let carried = flags.fast.iter().cloned().reduce(|a, b| a.binary("|", b));
        if let Some(carried) = carried.clone().filter(|_| flags.each.is_empty()) {
            return carried;
        }
        let name = word(self.names.fresh(&["FMF", "NewFMF"]));
        self.body.push(Statement::Declare(format!("FastMathFlags {name}"), carried));
        for (flag, condition) in &flags.each {
            let set = Statement::Do(name.clone().dot(&flag_names(op, *flag).in_fast_math(), []));
            self.body.push(if condition.is(true) {
                set
            } else {
                Statement::If(condition.clone(), vec![set])
            });
        }
        name
    }

    fn make_call(
        &mut self,
        node: NodeId,
        intrinsic: Intrinsic,
        operands: Vec<Expr>,
        fast_math: Vec<Expr>,
    ) -> Refusable<Expr> {
        let signature = intrinsic.signature();
        let is_simple = signature.overloads.len() == 1
            && signature.parameters.first() == Some(&Slot::Overloaded(0));
        let id = spell::operation(&Op::Intrinsic(intrinsic), Form::ValueAlone, "");
        let id = Varying { general: Form::ValueAlone, ..id }.of([]);
        Ok(match operands.len() {
            1 if is_simple => create("UnaryIntrinsic", [vec![id], operands, fast_math].concat()),
            2 if is_simple && signature.result == Slot::Overloaded(0) => {
                create("BinaryIntrinsic", [vec![id], operands, fast_math].concat())
            }
            _ => {
                let head = vec![self.real_type(&self.rule[node].ty)?, id, Expr::Braces(operands)];
                create("Intrinsic", [head, fast_math].concat())
            }
        })
    }

    fn new_mask(&mut self, shuffle: NodeId) -> Refusable<Expr> {
        let rule = self.rule;
        let mask = rule.unaliased(rule[shuffle].kind.operands()[2]);
        if self.literal(mask) == Some(BigInt::ZERO) {
            return self.constant(mask);
        }
        if !rule.is_mask_variable(mask) {
            return self.mask_literal(shuffle);
        }
        // Its lanes are in range only for vectors of the length that it came with.
        let lanes = |node: NodeId| rule[rule[node].kind.operands()[0]].ty.lanes();
        let fits = |node: NodeId| {
            rule[node].kind.operands().get(2) == Some(&mask) && lanes(node) == lanes(shuffle)
        };
        match self.source.instructions().into_iter().any(fits) {
            true => Ok(self.bind(mask, Class::Mask)),
            false => self.source.refuse(shuffle, "the mask may not fit these vectors"),
        }
    }

    /// An `ArrayRef<int>`.
    pub fn mask_literal(&mut self, shuffle: NodeId) -> Refusable<Expr> {
        let (rule, operands) = (self.rule, self.rule[shuffle].kind.operands());
        let lane = |&member: &NodeId| match (&rule[member].kind, rule[operands[0]].ty.lanes()?) {
            (NodeKind::Poison, _) => Some(word("PoisonMaskElem")),
            (_, Lanes::Fixed(count)) => {
                self.literal(member)?.to_u32().filter(|index| index / 2 < count).map(word)
            }
            _ => None,
        };
        let lanes = match &rule[rule.unaliased(operands[2])].kind {
            NodeKind::Members(members) => members.iter().map(lane).collect::<Option<Vec<_>>>(),
            _ => None,
        };
        match lanes {
            Some(lanes) => Ok(call("ArrayRef<int>", [Expr::Braces(lanes)])),
            None => self.source.refuse(operands[2], "this mask is not a list of lanes that exist"),
        }
    }
}
