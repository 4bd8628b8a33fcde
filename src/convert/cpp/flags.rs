//! Keeps a fold within its template, where the matched instructions have more than the rule says.

use super::code::{Expr, Statement, all, any, call, word};
use super::patterns::matched_flag;
use super::source::Refusable;
use super::spell::{flag_names, root};
use super::writer::Writer;
use crate::ir::{CastOp, Flags, FloatKind, Op, Type};
use crate::rule::{Carry, NodeId, TypeClass, Typing};

/// The flags of an instruction, some of which the match decides.
#[derive(Default)]
pub struct FlagSet {
    /// Each flag, and when the instruction has it.
    pub each: Vec<(Flags, Expr)>,
    /// Variables that hold `FastMathFlags`.
    pub fast: Vec<Expr>,
}

impl FlagSet {
    fn add(&mut self, flag: Flags, condition: Expr) {
        match self.each.iter_mut().find(|(own, _)| *own == flag) {
            Some((_, known)) => *known = any([known.clone(), condition]),
            None => self.each.push((flag, condition)),
        }
    }

    pub fn condition(&self, flag: Flags) -> Expr {
        any(self.each.iter().filter(|(own, _)| *own == flag).map(|(_, it)| it.clone()))
    }

    pub fn is_empty(&self) -> bool {
        self.each.is_empty() && self.fast.is_empty()
    }
}

impl Writer<'_> {
    /// Enough of the types to tell which instructions can have fast-math flags.
    fn float_typing(&self) -> Typing {
        let floats = self.variables_of_types().filter_map(|(ty, class)| match (ty, class) {
            (Type::Var(var), TypeClass::Float) => Some((var, Type::Float(FloatKind::Float))),
            _ => None,
        });
        Typing { types: floats.collect(), ..Typing::default() }
    }

    fn own_flags(&self, node: NodeId) -> Flags {
        self.rule[node].kind.template().map_or(Flags::empty(), |template| template.flags)
    }

    fn may_have_fast_math(&self, node: NodeId) -> bool {
        self.source.op(node).is_some_and(|op| {
            op.allowed_flags().contains(Flags::FAST)
                && (matches!(op, Op::FCmp(_)) || self.source.may_be_float(node))
        })
    }

    fn read_flag(&mut self, node: NodeId, flag: Flags) -> Expr {
        let is_possible = self.rule.possible_flags(node, &self.float_typing()).contains(flag);
        match self.source.op(node).filter(|_| is_possible && self.source.is_matched(node)) {
            Some(op) => flag_names(op, flag).read(self.instruction(node)),
            None => word(false),
        }
    }

    pub fn has_flag(&mut self, node: NodeId, flag: Flags) -> Expr {
        if self.rule.written_flags(node).contains(flag) {
            word(true)
        } else {
            self.read_flag(node, flag)
        }
    }

    /// Those that no matcher asks for.
    pub fn check_written_flags(&mut self) {
        for node in self.source.instructions() {
            let matched = self.rule[node].kind.template().map_or(Flags::empty(), matched_flag);
            for flag in (self.own_flags(node) - matched).iter() {
                let has_it = self.read_flag(node, flag);
                self.require(has_it);
            }
        }
    }

    /// Reads a condition now, for use after the instructions have changed.
    fn remember(&mut self, wish: &str, condition: Expr) -> Expr {
        if matches!(condition, Expr::Word(_)) {
            condition
        } else {
            self.declare("bool ", wish, condition)
        }
    }

    fn add_carried(&mut self, set: &mut FlagSet, carry: &Carry) {
        let mut flags = self.rule.carried(carry, &self.float_typing(), |_| Flags::all());
        if flags.contains(Flags::FAST) {
            flags -= Flags::FAST;
            let each =
                carry.from.iter().map(|&from| self.instruction(from).arrow("getFastMathFlags", []));
            let common = each.reduce(|a, b| a.binary("&", b));
            set.fast.extend(common.map(|common| self.declare("FastMathFlags ", "FMF", common)));
        }
        for flag in flags.iter() {
            let have_it =
                all(Vec::from_iter(carry.from.iter().map(|&from| self.has_flag(from, flag))));
            let name = self.source.op(carry.to).map_or("", |op| flag_names(op, flag).short);
            set.add(flag, self.remember(name, have_it));
        }
    }

    fn with_own_flags(&self, node: NodeId) -> FlagSet {
        FlagSet {
            each: self.own_flags(node).iter().map(|flag| (flag, word(true))).collect(),
            fast: Vec::new(),
        }
    }

    /// What an instruction of the target gets.
    pub fn new_flags(&mut self, node: NodeId) -> FlagSet {
        let mut set = self.with_own_flags(node);
        for carry in self.rule.carries.iter().filter(|carry| carry.to == node) {
            self.add_carried(&mut set, carry);
        }
        set
    }

    /// What the proof lets a matched instruction have, before anything is carried over.
    fn proved_flags(&mut self, node: NodeId) -> FlagSet {
        let mut set = self.with_own_flags(node);
        for (_, flag) in self.rule.tested_flags().filter(|(tested, _)| *tested == node) {
            let (has_it, short) = (
                self.has_flag(node, flag),
                self.source.op(node).map(|op| flag_names(op, flag).short),
            );
            let wish = format!("{} {}", self.label(node), short.unwrap_or_default());
            set.add(flag, self.remember(&wish, has_it));
        }
        set
    }

    /// Whether the instruction can have more than the rule gives it.
    fn may_have_more(&self, node: NodeId) -> bool {
        match self.source.op(node) {
            Some(Op::Intrinsic(_) | Op::Cast(CastOp::ZExtOrTrunc | CastOp::SExtOrTrunc)) => true,
            Some(op) => {
                let flags = op.allowed_flags() - Flags::FAST - self.rule.written_flags(node);
                !flags.is_empty() || self.may_have_fast_math(node)
            }
            None => false,
        }
    }

    fn keep_only(&mut self, node: NodeId, kept: FlagSet) {
        let (Some(op), instruction) = (self.source.op(node), self.instruction(node)) else {
            return;
        };
        self.body.push(Statement::Do(
            match matches!(op, Op::Intrinsic(_)) || self.may_have_fast_math(node) {
                true => call("dropAllAnnotations", [instruction.clone()]),
                false => instruction.clone().arrow("dropPoisonGeneratingFlags", []),
            },
        ));
        let each = kept.each.into_iter().filter(|(_, condition)| !condition.is(false));
        let each =
            each.map(|(flag, condition)| flag_names(op, flag).set(instruction.clone(), condition));
        let fast = kept
            .fast
            .into_iter()
            .map(|flags| instruction.clone().arrow("setFastMathFlags", [flags]));
        self.body.extend(each.chain(fast).map(Statement::Do));
    }

    fn hidden(&self) -> Vec<NodeId> {
        let mut analysed = self.source.instructions_below(self.rule.analysed());
        analysed.retain(|&node| self.may_have_more(node));
        analysed
    }

    /// Whether a flag that the analyses do not see is still in the function after the fold.
    pub fn may_keep_hidden_flag(&self) -> bool {
        let reused = self.reused();
        let is_carried = |node| self.rule.carries.iter().any(|carry| carry.from.contains(node));
        self.hidden().iter().any(|node| !reused.contains(node) || is_carried(node))
    }

    /// Gives the variables that put the flags back, which they also do if the fold gives up.
    pub fn hide_flags_from_analyses(&mut self) -> Vec<Expr> {
        let analysed = self.hidden();
        let kept = Vec::from_iter(analysed.iter().map(|&node| self.proved_flags(node)));
        if !analysed.is_empty() {
            self.body.push(Statement::Comment(
                "No analysis may rely on a flag that the rule does not have.",
            ));
        }
        let hide = |(node, kept)| {
            let name = self.names.fresh(&[&format!("Saved {}", self.label(node))]);
            let declaration = format!("SavedFlags {name}({})", self.instruction(node));
            self.body.push(Statement::Declare(declaration, None));
            self.keep_only(node, kept);
            word(name)
        };
        analysed.into_iter().zip(kept).map(hide).collect()
    }

    pub fn restore_flags(&mut self, hidden: Vec<Expr>) {
        self.body
            .extend(hidden.into_iter().rev().map(|saved| Statement::Do(saved.dot("restore", []))));
    }

    fn reused(&self) -> Vec<NodeId> {
        self.source.instructions_below([self.rule.target.root])
    }

    /// What the target reuses loses whatever might make it poison where the template is not.
    pub fn trim_reused(&mut self, new: &[NodeId]) {
        let mut trimmed = Vec::new();
        for node in
            self.reused().into_iter().filter(|&node| self.may_have_more(node)).collect::<Vec<_>>()
        {
            let mut kept = self.proved_flags(node);
            let carries = self.rule.carries.iter();
            for carry in
                carries.filter(|carry| carry.from.contains(&node) && new.contains(&carry.to))
            {
                self.add_carried(&mut kept, carry);
            }
            trimmed.push((node, kept));
        }
        if !trimmed.is_empty() {
            self.body.push(Statement::Comment(
                "What is reused may keep only the flags that the rule gives it.",
            ));
        }
        trimmed.into_iter().for_each(|(node, kept)| self.keep_only(node, kept));
    }

    /// A proof lets the source make its choices, such as which NaN, to suit the target. That is
    /// right only if nothing else sees them, and if they are made anew each time that the root runs.
    pub fn check_choices(&mut self) -> Refusable<()> {
        let (source, reused) = (self.source, self.reused());
        let mut chosen = vec![word(false); self.rule.nodes.len()];
        for node in source.instructions().into_iter().filter(|node| !reused.contains(node)) {
            let is_splat = source.op(node).is_none();
            if node == source.root && !is_splat {
                continue;
            }
            let own = match source.op(node) {
                Some(op) if op.chooses(self.own_flags(node)) => word(true),
                _ if self.may_have_fast_math(node) => {
                    call("hasLooseFlags", [self.instruction(node)])
                }
                _ => word(false),
            };
            let below = source.operands(node).into_iter().map(|it| chosen[it.node.index()].clone());
            let chooses = any(below.chain([own]));
            if chooses.is(false) {
                continue;
            }
            // Between a splat and its lane stands an `insertelement`, and a context may be any other match.
            let is_private = match is_splat || !source.contexts.is_empty() {
                true if chooses.is(true) => {
                    return source.refuse(node, "other code could see its choice");
                }
                true => word(false),
                false => {
                    let uses = word(format!("/*Uses=*/{}", source.count(node)));
                    call("isUsedOnlyFor", [self.instruction(node), uses, root()])
                }
            };
            self.require(any([chooses.clone().negated(), is_private]));
            chosen[node.index()] = chooses;
        }
        Ok(())
    }
}
