//! The code of one instance of a rule.
//!
//! It runs in this order: the match, the types, the other conditions, and only then any change.
//! It is written in another, with the match last, since that binds only what the rest asks for.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Scope;
use super::code::{Expr, Statement, word};
use super::names::{Names, camel_case};
use super::order::Order;
use super::source::{Mention, Refusable, Source};
use super::spell;
use super::types::Witnesses;
use crate::rule::{NodeId, NodeKind, Rule};

/// How many parts the constant expressions may have, once each mention is written out.
const MAX_PARTS: u32 = 5000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Value,
    Instruction,
    Integer,
    Float,
    Mask,
    /// A `Value *` that a loop declares.
    OfLoop,
}

pub struct Writer<'a> {
    pub source: &'a Source<'a>,
    pub rule: &'a Rule,
    pub scope: &'a Scope,
    pub names: Names,
    /// The variable that the match gives each node, if the node has one.
    pub bound: FxHashMap<NodeId, String>,
    /// What the matchers bind, by name.
    pub variables: IndexMap<String, Class>,
    /// The nodes that were asked about, but for their types.
    pub examined: FxHashSet<NodeId>,
    pub witnesses: Witnesses,
    /// The matchers of the source's numbers, and by their users those of the masks.
    pub number_matchers: FxHashMap<Mention, Expr>,
    pub mask_matchers: FxHashMap<NodeId, Expr>,
    /// The instructions whose matchers ask for one use.
    pub used_once: FxHashSet<NodeId>,
    /// What must hold before the constant expressions written last may be evaluated.
    pub defined: Vec<Expr>,
    pub type_checks: Vec<Statement>,
    pub body: Vec<Statement>,
    declared: FxHashMap<Expr, String>,
    parts: u32,
}

pub fn write(rule: &Rule, scope: &Scope) -> Refusable<(Vec<Statement>, Names)> {
    let source = Source::new(rule, scope.takes_floats_and_pointers)?;
    let mut writer = Writer::new(&source, scope);
    writer.check_types()?;
    writer.check_written_flags();
    writer.ask_about_poison()?;
    let hidden = writer.hide_flags_from_analyses();
    writer.check_source_constants()?;
    writer.check_precondition()?;
    writer.check_target_constants()?;
    writer.restore_flags(hidden);
    writer.check_choices()?;
    let order = Order::new(&source, &writer.examined);
    writer.build_target()?;
    let matching = writer.match_source(&order)?;
    let parts = [writer.declarations(), matching, writer.type_checks, writer.body];
    Ok((without_unused(parts.concat()), writer.names))
}

/// A value may be declared for an expression that then turns out to be needless.
fn without_unused(statements: Vec<Statement>) -> Vec<Statement> {
    let (mut kept, mut mentioned) = (Vec::new(), FxHashSet::default());
    for mut statement in statements.into_iter().rev() {
        if let Statement::Declare(declaration, Some(_)) = &statement
            && declaration.rsplit([' ', '*', '&']).next().is_some_and(|it| !mentioned.contains(it))
        {
            continue;
        }
        statement.visit(&mut |expr| {
            if let Expr::Word(text) = expr {
                mentioned.extend(text.split('.').next().map(String::from));
            }
        });
        kept.push(statement);
    }
    kept.reverse();
    kept
}

impl<'a> Writer<'a> {
    fn new(source: &'a Source<'a>, scope: &'a Scope) -> Writer<'a> {
        let mut writer = Writer {
            source,
            rule: source.rule,
            scope,
            names: Names::default(),
            bound: FxHashMap::default(),
            variables: IndexMap::new(),
            examined: FxHashSet::default(),
            witnesses: Witnesses::default(),
            number_matchers: FxHashMap::default(),
            mask_matchers: FxHashMap::default(),
            used_once: FxHashSet::default(),
            defined: Vec::new(),
            type_checks: Vec::new(),
            body: Vec::new(),
            declared: FxHashMap::default(),
            parts: 0,
        };
        // A constant keeps its name if a value has the same.
        for node in source.rule.node_ids() {
            if let NodeKind::Symbol = source.rule[node].kind {
                writer.bind(node, writer.number_class(node));
            }
        }
        writer
    }

    pub fn number_class(&self, node: NodeId) -> Class {
        if self.source.is_float(node) { Class::Float } else { Class::Integer }
    }

    /// The node's name in the rule, in LLVM's style.
    pub fn label(&self, node: NodeId) -> String {
        camel_case(self.rule[node].name.as_deref().unwrap_or("v"))
    }

    /// Has the match put the node in a variable.
    pub fn bind(&mut self, node: NodeId, class: Class) -> Expr {
        if node == self.source.root {
            return spell::root();
        }
        if !self.bound.contains_key(&node) {
            let own = self.label(node);
            let other = match self.source.op(node).and_then(spell::opcode) {
                Some(opcode) => opcode.to_string(),
                None => format!("{own}Val"),
            };
            self.bound.insert(node, self.names.fresh(&[&own, &other]));
        }
        let name = &self.bound[&node];
        let known = self.variables.entry(name.clone()).or_insert(class);
        if class == Class::Instruction {
            *known = class;
        }
        word(name)
    }

    /// A further variable for a matcher to bind.
    pub fn variable(&mut self, wish: &str, class: Class) -> Expr {
        let name = self.names.fresh(&[wish]);
        self.variables.insert(name.clone(), class);
        word(name)
    }

    /// A matched value, as a `Value *`.
    pub fn value(&mut self, node: NodeId) -> Refusable<Expr> {
        let node = self.rule.unaliased(node);
        if !self.source.is_matched(node) {
            return self.source.refuse(node, "the match does not give this");
        }
        self.examined.insert(node);
        Ok(self.bind(node, Class::Value))
    }

    /// A matched instruction, as an `Instruction *`.
    pub fn instruction(&mut self, node: NodeId) -> Expr {
        self.examined.insert(node);
        self.bind(node, Class::Instruction)
    }

    pub fn count_part(&mut self, node: NodeId) -> Refusable<()> {
        self.parts += 1;
        if self.parts > MAX_PARTS { self.source.refuse(node, "it is too large") } else { Ok(()) }
    }

    pub fn require(&mut self, condition: Expr) {
        add_requirement(&mut self.body, condition);
    }

    pub fn require_of_types(&mut self, condition: Expr) {
        add_requirement(&mut self.type_checks, condition);
    }

    /// Requires that the constants which were written since the last time have values.
    pub fn require_defined(&mut self) {
        std::mem::take(&mut self.defined).into_iter().for_each(|it| self.require(it));
    }

    /// A variable with this value, which is declared at its first mention.
    pub fn declare(&mut self, ty: &str, wish: &str, value: Expr) -> Expr {
        let (name, declaration) = self.declaration(ty, wish, value);
        self.body.extend(declaration);
        name
    }

    /// The same for what depends on types alone.
    pub fn declare_early(&mut self, ty: &str, wish: &str, value: Expr) -> Expr {
        let (name, declaration) = self.declaration(ty, wish, value);
        self.type_checks.extend(declaration);
        name
    }

    fn declaration(&mut self, ty: &str, wish: &str, value: Expr) -> (Expr, Option<Statement>) {
        if let Some(name) = self.declared.get(&value) {
            return (word(name), None);
        }
        let name = self.names.fresh(&[wish]);
        self.declared.insert(value.clone(), name.clone());
        (word(&name), Some(Statement::Declare(format!("{ty}{name}"), Some(value))))
    }

    fn declarations(&self) -> Vec<Statement> {
        let classes = [
            (Class::Value, "Value", "*"),
            (Class::Instruction, "Instruction", "*"),
            (Class::Integer, "const APInt", "*"),
            (Class::Float, "const APFloat", "*"),
            (Class::Mask, "ArrayRef<int>", ""),
        ];
        let declare = |(class, ty, star)| {
            let names = self.variables.iter().filter(|(_, own)| **own == class);
            let mut names = Vec::from_iter(names.map(|(name, _)| format!("{star}{name}")));
            names.sort();
            let declaration = format!("{ty} {}", names.join(", "));
            (!names.is_empty()).then_some(Statement::Declare(declaration, None))
        };
        classes.into_iter().filter_map(declare).collect()
    }
}

fn add_requirement(statements: &mut Vec<Statement>, condition: Expr) {
    let statement = Statement::Require(condition);
    if statement != Statement::Require(word(true)) && !statements.contains(&statement) {
        statements.push(statement);
    }
}
