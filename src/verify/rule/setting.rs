//! The cases that a rule is proved in: all that is not left to the solver as a free width.

use crate::ir::{DataLayout, Flags, FloatKind, LaneVar, Lanes, Type, TypeVar, WidthSet};
use crate::rule::{Constraint, NodeId, Rule, TypeClass, Typing};
use crate::semantics::LaneModel;
use crate::semantics::precondition::compare_widths;
use crate::solve::WidthSpace;
use crate::term::{Term, Terms, Width, WidthAssignment};

/// A rule with pointers is proved for these. The optimizer proves any other on demand.
pub(super) const INDEX_WIDTHS: [u32; 2] = [64, 32];

/// The most cases of one rule, before its integer widths.
pub(super) const MAX_SETTINGS: usize = 4096;

#[derive(Clone, Debug)]
pub struct Setting {
    /// The integer variables that it leaves out are free widths.
    pub typing: Typing,
    pub layout: DataLayout,
    pub lanes: LaneModel,
    /// The flags beyond the written ones: those that the matched instructions have, of the ones
    /// that matter, and those that the target then carries over.
    pub flags: Vec<(NodeId, Flags)>,
}

pub(super) fn has_pointers(rule: &Rule) -> bool {
    let is_pointer = |ty: &Type| matches!(ty, Type::Ptr(_));
    rule.nodes.iter().any(|node| node.ty.contains(&is_pointer))
        || classes(rule).any(|(_, class)| class == TypeClass::Pointer)
}

pub(super) fn classes(rule: &Rule) -> impl Iterator<Item = (TypeVar, TypeClass)> + '_ {
    (0..).map(TypeVar).zip(rule.types.variables.iter().map(|variable| variable.class))
}

/// Each setting once for each option. More than [`MAX_SETTINGS`] are cut off just past that.
fn vary<T: Clone>(
    settings: Vec<Setting>,
    options: &[T],
    apply: impl Fn(&mut Setting, T),
) -> Vec<Setting> {
    let varied = settings.iter().flat_map(|setting| {
        options.iter().map(|option| {
            let mut varied = setting.clone();
            apply(&mut varied, option.clone());
            varied
        })
    });
    varied.take(MAX_SETTINGS + 1).collect()
}

impl Setting {
    pub fn new(typing: Typing, layout: DataLayout) -> Setting {
        Setting { typing, layout, lanes: LaneModel::Symbolic, flags: Vec::new() }
    }

    /// The settings that together make up the rule.
    pub fn all(rule: &Rule) -> Vec<Setting> {
        let mut settings = vec![Setting::new(Typing::default(), DataLayout::default())];
        let floats = FloatKind::ALL.map(|kind| Some(Type::Float(kind)));
        for (var, class) in classes(rule) {
            let types = match class {
                TypeClass::Float => floats.to_vec(),
                TypeClass::IntegerOrFloat => [None].into_iter().chain(floats.clone()).collect(),
                TypeClass::Pointer => vec![Some(Type::PTR)],
                _ => continue,
            };
            settings = vary(settings, &types, |setting, ty| {
                setting.typing.types.extend(Some(var).zip(ty))
            });
        }
        if has_pointers(rule) {
            let layouts = INDEX_WIDTHS.map(DataLayout::with_pointer_width);
            settings = vary(settings, &layouts, |setting, layout| setting.layout = layout);
        }
        Setting::with_tested_flags(settings, rule)
    }

    /// Each setting with and without each flag that the precondition asks about, or that the
    /// target carries over.
    pub fn with_tested_flags(settings: Vec<Setting>, rule: &Rule) -> Vec<Setting> {
        let varied = settings.iter().flat_map(|setting| {
            let cases = super::flags::cases(rule, &setting.typing, MAX_SETTINGS);
            cases.into_iter().map(|flags| Setting { flags, ..setting.clone() })
        });
        varied.take(MAX_SETTINGS + 1).collect()
    }

    /// Whether the instruction has the flag, by the rule's text or by this setting.
    pub fn has_flag(&self, rule: &Rule, node: NodeId, flag: Flags) -> bool {
        (rule.written_flags(node) | self.flags_of(node)).contains(flag)
    }

    pub fn flags_of(&self, node: NodeId) -> Flags {
        self.flags.iter().filter(|(flagged, _)| *flagged == node).map(|(_, flag)| *flag).collect()
    }

    pub fn at_widths(&self, widths: &WidthAssignment) -> Setting {
        let mut fixed = self.clone();
        fixed.typing.types.extend(widths.iter().map(|(&var, &width)| (var, Type::Int(width))));
        fixed
    }

    /// With this `vscale`, and this many lanes for each lane variable.
    pub fn at_length(&self, rule: &Rule, length: u32) -> Setting {
        let mut fixed = self.clone();
        fixed.lanes = LaneModel::VScale(length);
        for var in (0..rule.types.lane_variables.len() as u32).map(LaneVar) {
            fixed.typing.lanes.entry(var).or_insert(Lanes::Fixed(length));
        }
        fixed
    }

    /// The free widths, and the constraints on them.
    pub fn width_space(
        &self,
        rule: &Rule,
        terms: &mut Terms,
        listed: Option<&WidthSet>,
    ) -> WidthSpace {
        self.space_without(|_| false, rule, terms, listed)
    }

    /// The same without the widths that follow from others, so that the list does not bound those.
    pub fn independent_width_space(
        &self,
        rule: &Rule,
        terms: &mut Terms,
        listed: Option<&WidthSet>,
    ) -> WidthSpace {
        self.space_without(|var| rule.types.is_computed(var), rule, terms, listed)
    }

    fn space_without(
        &self,
        is_left_out: impl Fn(TypeVar) -> bool,
        rule: &Rule,
        terms: &mut Terms,
        listed: Option<&WidthSet>,
    ) -> WidthSpace {
        let mut space = WidthSpace {
            variables: Vec::new(),
            widest: None,
            admissible: Term::TRUE,
            listed: listed.cloned(),
        };
        let mut conditions = Vec::new();
        for (var, class) in classes(rule).filter(|(var, _)| !self.typing.types.contains_key(var)) {
            match class {
                _ if is_left_out(var) => {}
                TypeClass::Sized => {}
                TypeClass::Widest => space.widest = Some((var, rule.types.widest_fixed)),
                _ => space.variables.push(var),
            }
        }
        if let Some(allowed) = &rule.types.widths {
            conditions.extend(
                space.variables.iter().map(|&var| is_among(terms, Width::Free(var), allowed)),
            );
            let is_listed = |width: &u32| listed.is_none_or(|listed| listed.contains(*width));
            space.listed = Some(allowed.iter().filter(is_listed).collect());
        }
        let constraints = rule.types.constraints.iter().filter(|it| !it.mentions(&is_left_out));
        conditions.extend(constraints.map(|constraint| self.condition(terms, constraint)));
        space.admissible = terms.all(conditions);
        space
    }

    /// A condition that the constraint implies. It is exact, but for a `bitcast` between shapes,
    /// which is only ever encoded at fixed types.
    fn condition(&self, terms: &mut Terms, constraint: &Constraint) -> Term {
        let resolve = |ty| self.typing.resolve(ty);
        let width = |ty| match resolve(ty).scalar() {
            Type::Int(width) => Width::Fixed(*width),
            Type::Float(kind) => Width::Fixed(kind.width()),
            Type::Var(var) => Width::Free(*var),
            _ => Width::Fixed(0),
        };
        let is_open = |ty| {
            resolve(ty).contains(&|ty| {
                matches!(ty, Type::Var(_)) || matches!(ty.lanes(), Some(Lanes::Var(_)))
            })
        };
        match constraint {
            Constraint::Narrower(narrow, wide) => terms.width_less(width(narrow), width(wide)),
            Constraint::MultipleOf(ty, unit) => terms.width_multiple(width(ty), *unit),
            Constraint::AtLeast(ty, least) if is_open(ty) => {
                terms.width_less(Width::Fixed(least.saturating_sub(1)), width(ty))
            }
            Constraint::SameSize(from, to) if is_open(from) || is_open(to) => {
                if resolve(from).lanes() != resolve(to).lanes() {
                    return Term::TRUE;
                }
                compare_widths(terms, crate::ir::IntPredicate::Eq, width(from), width(to))
            }
            closed => terms.bool(closed.holds(&self.typing)),
        }
    }
}

fn is_among(terms: &mut Terms, width: Width, allowed: &WidthSet) -> Term {
    let mut within = Vec::new();
    for range in allowed.ranges() {
        let below = terms.width_less(width, Width::Fixed(*range.start()));
        let above = terms.width_less(Width::Fixed(*range.end()), width);
        let outside = terms.or(below, above);
        within.push(terms.not(outside));
    }
    terms.any(within)
}
