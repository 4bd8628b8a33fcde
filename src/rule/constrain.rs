//! Adds the constraints on variables to a typed rule, and checks those on known types.

use num_bigint::{BigInt, Sign};

use super::infer::{Checked, Relation};
use super::{ConstFunction, Constraint, NodeId, NodeKind, Rule, TypeClass, Typing};
use crate::ir::{Diagnostic, FloatKind, Lanes, MAX_WIDTH, Type, TypeVar};

pub fn constrain(rule: &mut Rule, relations: &[(NodeId, Relation)]) -> Checked {
    let widest = rule.types.variables.iter().position(|it| it.class == TypeClass::Widest);
    let widest = widest.map(|position| Type::Var(TypeVar(position as u32)));
    let mut constraints = Constraints { rule, widest, narrower: Vec::new() };
    for &(id, relation) in relations {
        constraints.relation(id, relation)?;
    }
    constraints.rule.node_ids().try_for_each(|id| constraints.literal(id))
}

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
        let Some(bits) = u64::try_from(value).ok().and_then(|double| kind.narrow(double)) else {
            return self.error(id, format!("this literal does not fit in {kind}"));
        };
        let value = bits.unsigned().into();
        self.rule.nodes[id.index()].kind = NodeKind::Integer { value, hexadecimal: true };
        Ok(())
    }
}
