//! Answers the questions of a rule's precondition and constants about one match.

use smallvec::SmallVec;

use super::inversion::is_free_to_invert;
use super::lanes::{has_poison_lane, is_number, number_in_lane};
use super::matcher::{Instance, MAX_USERS, Match};
use super::outcome::Miss;
use super::pattern::same_operation;
use super::target::Target;
use crate::analysis::{Analysis, Classes, FactMemo, Facts, IntFacts, Reading, ValueId};
use crate::ir::{
    AddressSpace, Bits, CastOp, Constant, Diagnostic, Flags, IntOp, IntPredicate, Intrinsic, Op,
    Type,
};
use crate::rule::{ConstFunction, NodeId, NodeKind, Test};
use crate::semantics::precondition::{Argument, Bindings, Conditions, Truth};
use crate::semantics::{Encoded, Unmodelled};
use crate::term::{Term, Terms, Width};

/// How far the facts of a matched instruction are followed through the template.
const MAX_DEPTH: u32 = 6;

pub struct Answers<'a> {
    pub matched: &'a Match<'a>,
    pub instance: &'a Instance,
    pub analysis: Analysis<'a>,
    pub memo: &'a FactMemo,
    pub target: &'a Target<'a>,
    pub terms: &'a mut Terms,
    /// The lane whose constants the questions are about.
    pub lane: usize,
    /// The flags that were tested or carried over, and found, which are thus part of the match.
    pub tested_flags: SmallVec<[(NodeId, Flags); 2]>,
}

impl<'a> Answers<'a> {
    fn conditions(&mut self) -> Conditions<'_, Answers<'a>> {
        Conditions { rule: self.matched.rule, typing: &self.instance.typing, bindings: self }
    }

    /// The value of a constant node in each lane, or just once if all lanes are alike.
    pub fn numbers(&mut self, node: NodeId) -> Result<SmallVec<[Bits; 1]>, Miss> {
        let lanes = self.matched.uneven_lane_count().unwrap_or(1);
        let in_lane = |lane| {
            self.lane = lane;
            self.number(node)
        };
        let mut all: SmallVec<[Bits; 1]> = (0..lanes).map(in_lane).collect::<Result<_, _>>()?;
        if all.iter().all(|number| *number == all[0]) {
            all.truncate(1);
        }
        Ok(all)
    }

    fn number(&mut self, node: NodeId) -> Result<Bits, Miss> {
        let value =
            self.conditions().constant(node).ok().filter(|value| value.defined == Term::TRUE);
        let bits = value.and_then(|value| self.terms.as_bits(value.bits).cloned());
        bits.ok_or(Miss::UndefinedConstant(self.matched.rule[node].span))
    }

    /// Checks the numbers that the source spells out, and then the precondition, in every lane.
    pub fn check(&mut self) -> Result<(), Miss> {
        let uneven = self.matched.uneven_lane_count();
        (0..uneven.unwrap_or(1)).try_for_each(|lane| {
            self.lane = lane;
            self.check_lane(uneven.is_some())
        })
    }

    fn check_lane(&mut self, is_uneven: bool) -> Result<(), Miss> {
        let (matched, rule, graph) = (self.matched, self.matched.rule, self.matched.graph);
        for (position, (node, value)) in matched.pairs().enumerate() {
            // The matcher has compared what is plain.
            let is_open = match &rule[node].kind {
                NodeKind::Symbol | NodeKind::Zero => is_uneven,
                NodeKind::Integer { value: literal, .. } => {
                    is_uneven
                        || literal.bits() > 64
                        || !matches!(graph[value].ty.scalar(), Type::Int(_))
                }
                other => is_number(other),
            };
            if is_open
                && let Some(found) = number_in_lane(graph, value, self.lane)
                && *found != self.number(node)?
            {
                return Err(Miss::Shape(position, rule[node].span));
            }
        }
        let Some(precondition) = &rule.precondition else { return Ok(()) };
        for clause in precondition.clauses() {
            if !self.conditions().predicate(clause).is_ok_and(|truth| truth.holds == Term::TRUE) {
                return Err(Miss::Precondition(clause.span));
            }
        }
        Ok(())
    }

    /// The facts of a node as the template has it: a matched instruction lacks its other flags.
    fn facts(&self, node: NodeId, depth: u32) -> Facts {
        let (rule, graph) = (self.matched.rule, self.matched.graph);
        let Some(bound) = self.matched.bound(node) else { return Facts::Unknown };
        match &rule[rule.unaliased(node)].kind {
            _ if depth > MAX_DEPTH => Facts::unknown(&graph[bound.value].ty),
            // The numbers that are taken for its poison lanes need not be among the others.
            kind if is_number(kind) && has_poison_lane(graph, bound.value) => {
                Facts::unknown(&graph[bound.value].ty)
            }
            NodeKind::Instruction(phi) if rule.entries(rule.unaliased(node)).is_some() => {
                self.facts(phi.operands[1], depth + 1).join(self.facts(phi.operands[2], depth + 1))
            }
            NodeKind::Splat(lane) => self.facts(*lane, depth + 1),
            NodeKind::Instruction(template) => {
                self.analysis.operation(bound.value, template.flags, &mut |position| {
                    let swapped = bound.reading == Reading::Swapped && position < 2;
                    self.facts(template.operands[position ^ usize::from(swapped)], depth + 1)
                })
            }
            _ => self.memo.facts(&self.analysis, bound.value),
        }
    }

    fn argument_facts(&self, argument: &Argument) -> Facts {
        match argument.constant.and_then(|term| self.terms.as_bits(term)) {
            Some(bits) => {
                let ty = self.instance.typing.resolve(&self.matched.rule[argument.node].ty);
                Facts::of(&ty, &Constant::Bits(bits.clone()))
            }
            None => self.facts(argument.node, 0),
        }
    }

    /// Absent if an argument is a value that the match does not give.
    fn answer(&mut self, test: Test, arguments: &[Argument]) -> Option<bool> {
        use Test::*;
        let (first, last) = (arguments.first()?, arguments.last()?);
        let (graph, analysis) = (self.matched.graph, self.analysis);
        let (a, b) = (self.matched.value(first.node), self.matched.value(last.node));
        if a.is_none() && first.constant.is_none() || b.is_none() && last.constant.is_none() {
            return None;
        }
        let constant = first.constant.is_some() || a.is_some_and(|a| graph[a].constant().is_some());
        let one = |holds: fn(IntFacts) -> bool| self.argument_facts(first).int().is_some_and(holds);
        let two = || self.argument_facts(first).int().zip(self.argument_facts(last).int());
        let bits = |argument| self.argument_facts(argument).bits();
        let has_sign = |negative| {
            bits(first).is_some_and(|a| if negative { a.one } else { a.zero }.is_negative())
        };
        let fits = |op, signed| two().is_some_and(|(a, b)| a.never_overflows(op, signed, &b));
        let never = |classes| matches!(self.argument_facts(first), Facts::Float(may_be) if !may_be.intersects(classes));
        let number = |argument: &Argument| self.terms.as_bits(argument.constant?)?.to_u64();
        let never_together = |first_is: bool, last_is: bool| {
            let never = |facts: IntFacts, truth| if truth { facts.zero } else { facts.one } == 1;
            two().is_some_and(|(a, b)| never(a, first_is) || never(b, last_is))
                || a.zip(b).is_some_and(|(a, b)| analysis.contradict((a, first_is), (b, last_is)))
        };
        Some(match test {
            IsKnownNonEqual => {
                two().is_some_and(|(a, b)| a.compare(IntPredicate::Ne, &b) == Some(true))
                    || a.zip(b).is_some_and(|(a, b)| analysis.are_different(a, b))
            }
            IsInRange => {
                let bounds = number(&arguments[1]).zip(number(last));
                let known = self.argument_facts(first).int().zip(bounds);
                known.is_some_and(|(facts, (start, end))| facts.is_in_range(start, end))
            }
            Implies => never_together(true, false),
            NeverBoth => never_together(true, true),
            AlwaysEither => never_together(false, false),
            IsKnownFpClass => match self.argument_facts(first) {
                Facts::Float(may_be) => may_be.are_within(number(last)?),
                _ => false,
            },
            IsPowerOf2 => one(|a| a.single_bit && a.is_nonzero()),
            IsPowerOf2OrZero => one(|a| a.single_bit),
            IsKnownNonZero => match self.argument_facts(first) {
                Facts::Int(a) => a.is_nonzero(),
                Facts::Wide(a) => !a.one.is_zero(),
                facts => facts == Facts::NonNull,
            },
            IsKnownNonNegative => has_sign(false),
            IsKnownNegative => has_sign(true),
            MaskedValueIsZero | HaveNoCommonBitsSet => {
                bits(first).zip(bits(last)).is_some_and(|(a, b)| a.zero.or(&b.zero).is_ones())
                    || a.zip(b).is_some_and(|(a, b)| analysis.are_complementary(a, b))
            }
            NoSignedAddOverflow => fits(IntOp::Add, true),
            NoUnsignedAddOverflow => fits(IntOp::Add, false),
            NoSignedSubOverflow => fits(IntOp::Sub, true),
            NoUnsignedSubOverflow => {
                let found = a.zip(b).and_then(|(a, b)| analysis.decide(IntPredicate::Uge, a, b));
                fits(IntOp::Sub, false) || found == Some(true)
            }
            NoSignedMulOverflow => fits(IntOp::Mul, true),
            NoUnsignedMulOverflow => fits(IntOp::Mul, false),
            NoSignedShlOverflow => fits(IntOp::Shl, true),
            NoUnsignedShlOverflow => fits(IntOp::Shl, false),
            IsGuaranteedNotToBeUndef => analysis.is_never_undef(a?),
            IsGuaranteedNotToBePoison => analysis.is_never_poison(a?),
            IsGuaranteedNotToBeUndefOrPoison => analysis.is_well_defined(a?),
            ImpliesPoison => analysis.implies_poison(a?, b?),
            CannotBeNegativeZero => never(Classes::NEGATIVE_ZERO),
            IsKnownNeverNan => never(Classes::NAN),
            IsKnownNeverInfinity => never(Classes::INFINITY),
            SignBitMustBeZero => never(Classes::SIGN_SET) || has_sign(false),
            // No analysis finds these of a value that is not constant.
            IsSignBit | IsShiftedMask | IsMask | FpSame | FpIdentical | FpInteger => false,
            HasNsw | HasNuw | IsExact | HasNoNan | HasNoInf | HasNsz | IsDisjoint | HasNneg
            | HasSameSign | IsInBounds | HasNusw | HasReassoc | HasArcp | HasContract | HasAfn => {
                return Some(self.has_flag(first.node, test.flag()?));
            }
            HasOneUse => constant || graph[a?].users.len() == 1,
            IsConstant => constant,
            IsFreeToInvert => first.constant.is_some() || is_free_to_invert(graph, a?),
            Dominates => constant || graph.dominates(a?, b?),
            FeedsGatherOrScatter => self.feeds(a?, &[CastOp::Bitcast], |op, position| {
                matches!(
                    (op, position),
                    (Op::Intrinsic(Intrinsic::MaskedGather), 0)
                        | (Op::Intrinsic(Intrinsic::MaskedScatter), 1)
                )
            }),
            FeedsAddress => self.feeds(a?, &[CastOp::ZExt, CastOp::SExt], |op, position| {
                matches!(op, Op::Gep(_)) && position > 0
            }),
        })
    }

    fn has_flag(&mut self, node: NodeId, flag: Flags) -> bool {
        let (rule, graph) = (self.matched.rule, self.matched.graph);
        let found = matches!(&rule[node].kind, NodeKind::Instruction(template) if template.op.allowed_flags().contains(flag))
            && self.matched.value(node).is_some_and(|value| graph[value].flags.contains(flag));
        if found {
            self.tested_flags.push((node, flag));
        }
        found
    }

    /// The flags that a target instruction gets from the matched ones.
    pub fn carried_flags(&mut self, node: NodeId) -> Flags {
        let (matched, rule) = (self.matched, self.matched.rule);
        let has = |from| matched.value(from).map_or(Flags::empty(), |id| matched.graph[id].flags);
        let mut all = Flags::empty();
        for carry in rule.carries.iter().filter(|carry| carry.to == node) {
            let flags = rule.carried(carry, &self.instance.typing, has);
            self.tested_flags.extend(carry.from.iter().map(|&from| (from, flags)));
            all |= flags;
        }
        all
    }

    /// Whether every use, looking through the casts `through`, is one that `wanted` accepts.
    fn feeds(&self, value: ValueId, through: &[CastOp], wanted: fn(&Op, u32) -> bool) -> bool {
        let graph = self.matched.graph;
        let (mut pending, mut seen) = (vec![value], 0);
        while let Some(value) = pending.pop() {
            for used in &graph[value].users {
                seen += 1;
                match graph[used.user].op() {
                    _ if seen > MAX_USERS => return false,
                    Some(Op::Cast(cast)) if through.contains(cast) => pending.push(used.user),
                    Some(op) if wanted(op, used.position) => {}
                    _ => return false,
                }
            }
        }
        seen > 0
    }

    fn unknown(&self, node: NodeId) -> Unmodelled {
        let span = self.matched.rule[node].span;
        Unmodelled::Unsupported(Diagnostic::new(span, "the match does not give this"))
    }
}

impl Bindings for Answers<'_> {
    fn terms(&mut self) -> &mut Terms {
        self.terms
    }

    fn index_width(&self, space: AddressSpace) -> u32 {
        self.matched.graph.module.layout.index_width(space)
    }

    fn symbol(&mut self, node: NodeId) -> Encoded<Term> {
        let bits =
            self.matched.symbol_in_lane(node, self.lane).ok_or_else(|| self.unknown(node))?;
        Ok(self.terms.constant(bits.clone()))
    }

    fn size_of(&mut self, ty: &Type, width: Width) -> Encoded<Term> {
        let size = self.matched.graph.module.layout.alloc_size(ty);
        let size = size.ok_or_else(|| self.unknown(self.matched.rule.source.root))?;
        Ok(self.terms.int(width, size.into()))
    }

    fn analyse(&mut self, test: Test, arguments: &[Argument]) -> Encoded<Truth> {
        self.answer(test, arguments)
            .map(Truth::known)
            .ok_or_else(|| self.unknown(arguments[0].node))
    }

    fn is_operation(&mut self, node: NodeId, operations: &[Op]) -> Truth {
        let real = self.matched.value(node).and_then(|value| self.matched.graph[value].op());
        Truth::known(real.is_some_and(|real| operations.iter().any(|op| same_operation(op, real))))
    }

    fn measure(&mut self, function: ConstFunction, argument: NodeId) -> Encoded<Option<Term>> {
        let ty = self.instance.real_type(&self.matched.rule[argument].ty, false);
        if function == ConstFunction::MaxLanes {
            let lanes = ty.lanes().and_then(|lanes| self.target.max_lanes(lanes));
            return Ok(lanes.map(|lanes| self.terms.constant(Bits::new(64, lanes))));
        }
        // Of a constant the answer must be exact, for the lane at hand.
        let answer = if self.matched.rule.is_constant(argument) {
            let number = self.number(argument).ok().map(Constant::Bits);
            let facts = number.map(|number| Facts::of(&ty, &number));
            facts.filter(|it| it.bits().is_some()).and_then(|it| measured(function, &it))
        } else {
            measured(function, &self.facts(argument, 0))
        };
        Ok(answer.map(|bits| self.terms.constant(bits)))
    }
}

/// At any width that holds the answer.
fn measured(function: ConstFunction, facts: &Facts) -> Option<Bits> {
    use ConstFunction::*;
    let bound = |signed, end: fn((i128, i128)) -> i128| {
        facts.int().map(|facts| Bits::from_i128(64, end(facts.bounds(signed))))
    };
    match (function, facts.bits()) {
        (ComputeKnownZeroBits, Some(known)) => Some(known.zero),
        (ComputeKnownOneBits, Some(known)) => Some(known.one),
        (ComputeUnsignedMin, known) => bound(false, |it| it.0).or(Some(known?.one)),
        (ComputeUnsignedMax, known) => bound(false, |it| it.1).or(Some(known?.zero.not())),
        (ComputeSignedMin, _) => bound(true, |it| it.0),
        (ComputeSignedMax, _) => bound(true, |it| it.1),
        (ComputeNumSignBits, Some(known)) => {
            Some(Bits::new(64, facts.int().map_or(known.sign_bits(), |it| it.sign_bits()).into()))
        }
        _ => Some(Bits::new(64, (function == ComputeNumSignBits).into())),
    }
}
