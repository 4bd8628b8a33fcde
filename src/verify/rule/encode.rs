//! Runs both sides of a rule on the machine.

use rustc_hash::FxHashMap;

use super::Setting;
use crate::ir::{Op, Span, Type};
use crate::rule::{ConstFunction, NodeId, NodeKind, Predicate, PredicateKind, Rule, Template};
use crate::semantics::precondition::Conditions;
use crate::semantics::{
    Difference, Encoded, InputModel, Machine, Operation, Side, UndefModel, Value,
};
use crate::solve::Budget;
use crate::term::{Simplification, Term, Terms};
use crate::verify::reads::{OperandRead, Provider, read_operands};
use crate::verify::{Executed, Obligations, Options, Refinement};

/// A top-level clause of the precondition.
pub(super) struct EncodedClause {
    pub span: Span,
    pub holds: Term,
    /// The operands that are worth showing.
    pub parts: Vec<(Span, Value)>,
}

/// What a counterexample shows of a rule.
#[derive(Default)]
pub(super) struct Trace {
    pub clauses: Vec<EncodedClause>,
    pub source: Vec<Executed>,
    pub target: Vec<Executed>,
    pub results: Option<(Value, Value)>,
    pub differences: Vec<Difference>,
    /// The size of each element type that is a variable, by name.
    pub sizes: Vec<(String, Term)>,
}

pub struct Encoder<'a> {
    pub(super) rule: &'a Rule,
    pub(super) setting: &'a Setting,
    pub machine: Machine,
    values: Vec<Option<Value>>,
    /// The reads of each instruction that has run and is not yet in the trace.
    reads: FxHashMap<NodeId, Vec<OperandRead>>,
    pub(super) measures: FxHashMap<(ConstFunction, NodeId), Term>,
}

/// For each node, whether the target uses it.
fn used_by_target(rule: &Rule) -> Vec<bool> {
    let mut used = vec![false; rule.nodes.len()];
    for node in rule.target.statements.iter().chain([&rule.target.root]) {
        used[node.0 as usize] = true;
    }
    for node in rule.node_ids().rev() {
        if used[node.0 as usize] {
            rule[node].kind.operands().iter().for_each(|operand| used[operand.0 as usize] = true);
        }
    }
    used
}

fn provider(rule: &Rule, operand: NodeId) -> Option<Provider> {
    let name = rule[operand].name.as_deref().map(|it| it.strip_prefix('%').unwrap_or(it).into());
    match rule[operand].kind {
        NodeKind::Input => name.map(Provider::Input),
        NodeKind::Undef | NodeKind::Members(_) if name.is_none() => Some(Provider::Constant),
        _ => name.map(Provider::Instruction),
    }
}

impl<'a> Encoder<'a> {
    pub fn new(
        rule: &'a Rule,
        setting: &'a Setting,
        options: &Options,
        simplification: Simplification,
    ) -> Encoder<'a> {
        let undef = if options.undef_inputs { UndefModel::Partial } else { UndefModel::Never };
        let inputs = InputModel { undef, poison: options.poison_inputs };
        let mut machine =
            Machine::new(Terms::new(simplification), setting.layout.clone(), inputs, setting.lanes);
        machine.calls.library.definitions = options.definitions.clone();
        Encoder {
            rule,
            setting,
            machine,
            values: vec![None; rule.nodes.len()],
            reads: FxHashMap::default(),
            measures: FxHashMap::default(),
        }
    }

    pub fn conditions(&mut self) -> Conditions<'_, Encoder<'a>> {
        Conditions { rule: self.rule, typing: &self.setting.typing, bindings: self }
    }

    pub(super) fn encode(
        mut self,
        options: &Options,
        budget: &Budget,
    ) -> Encoded<(Refinement, Trace)> {
        self.machine.terms.limit(budget.allowance());
        self.machine.traces_permissions = true;
        let (obligations, trace) = self.run()?;
        let space =
            self.setting.width_space(self.rule, &mut self.machine.terms, options.widths.as_ref());
        let refinement = Refinement::new(self.machine, obligations, Some(space));
        refinement.machine.check_allowance()?;
        Ok((refinement, trace))
    }

    /// Runs both sides, after which [`Encoder::value`] knows every node.
    pub fn obligations(&mut self) -> Encoded<Obligations> {
        Ok(self.run()?.0)
    }

    fn run(&mut self) -> Encoded<(Obligations, Trace)> {
        let rule = self.rule;
        let mut trace = Trace::default();
        for node in rule
            .node_ids()
            .filter(|&node| matches!(rule[node].kind, NodeKind::Input | NodeKind::Symbol))
        {
            self.declare(node)?;
        }
        let reused = used_by_target(rule);
        let is_program = rule.nodes.iter().any(|node| matches!(&node.kind, NodeKind::Instruction(template) if template.op.touches_memory()));
        for &node in &rule.source.statements {
            let before = self.machine.terms.node_count();
            let mut value = self.value(node)?;
            if reused[node.0 as usize] && !is_program && self.machine.has_chosen_since(before) {
                value = self.share(node)?;
            }
            trace.source.push(self.executed(node, &value));
        }
        let source = self.value(rule.source.root)?;
        if let Some(precondition) = &rule.precondition {
            trace.clauses = self.assume(precondition)?;
        }

        self.machine.side = Side::Target;
        // With effects the target is a program of its own, which repeats what it uses of the source.
        for &node in rule.source.statements.iter().filter(|_| is_program) {
            self.values[node.0 as usize] = None;
            if reused[node.0 as usize] {
                let value = self.value(node)?;
                trace.target.push(self.executed(node, &value));
            }
        }
        for &node in &rule.target.statements {
            let value = self.value(node)?;
            trace.target.push(self.executed(node, &value));
        }
        let target = self.value(rule.target.root)?;

        let mut obligations = Obligations::default();
        trace.differences = obligations.compare_effects(&mut self.machine)?;
        trace.results =
            Some(obligations.compare(&mut self.machine, Term::TRUE, (&source, &target), None)?);
        trace.sizes = self.element_sizes()?;
        Ok((obligations, trace))
    }

    fn executed(&mut self, node: NodeId, value: &Value) -> Executed {
        self.machine.span = self.rule[node].span;
        Executed::last(&mut self.machine, value, self.reads.remove(&node).unwrap_or_default())
    }

    /// An instruction that the target reuses stays in the program, with whatever it chose. So the
    /// choice is not the source's to make: the rule must hold for each.
    fn share(&mut self, node: NodeId) -> Encoded<Value> {
        self.values[node.0 as usize] = None;
        self.machine.side = Side::Target;
        let run = self.machine.run().clone();
        let value = self.value(node);
        *self.machine.run() = run;
        self.machine.side = Side::Source;
        value
    }

    pub(super) fn ty(&self, node: NodeId) -> Type {
        self.setting.typing.resolve(&self.rule[node].ty)
    }

    fn declare(&mut self, node: NodeId) -> Encoded<()> {
        let (name, ty) = (self.rule[node].name.as_deref().unwrap_or_default(), self.ty(node));
        self.machine.span = self.rule[node].span;
        let value = match self.rule[node].kind {
            NodeKind::Input if self.rule.is_mask_variable(node) => {
                self.machine.input_with(name, &ty, InputModel::DEFINED)?
            }
            NodeKind::Input => self.machine.input(name, &ty)?,
            _ => {
                let element = self.machine.input_with(name, ty.scalar(), InputModel::DEFINED)?;
                match ty.lanes() {
                    Some(_) => self.machine.splat(&ty, &element)?,
                    None => element,
                }
            }
        };
        self.values[node.0 as usize] = Some(value);
        Ok(())
    }

    /// The node's value, which the executing side computes if nobody has yet.
    pub fn value(&mut self, node: NodeId) -> Encoded<Value> {
        if let Some(value) = &self.values[node.0 as usize] {
            return Ok(value.clone());
        }
        let (kind, ty) = (&self.rule[node].kind, self.ty(node));
        let mut operands: Vec<Value> = match kind {
            NodeKind::Function(..) => Vec::new(),
            _ => kind
                .operands()
                .iter()
                .map(|&operand| self.value(operand))
                .collect::<Encoded<_>>()?,
        };
        self.machine.span = self.rule[node].span;
        let value = match kind {
            NodeKind::Instruction(template) => {
                let provider = |at: usize| provider(self.rule, template.operands[at]);
                self.reads.insert(node, read_operands(&mut self.machine, &mut operands, provider)?);
                self.execute(node, template, &operands)?
            }
            NodeKind::Zero => self.machine.zero(&ty)?,
            NodeKind::Undef => self.machine.undef(&ty)?,
            NodeKind::Poison => self.machine.poison(&ty)?,
            NodeKind::Members(_) => self.machine.assemble(&ty, &operands)?,
            NodeKind::Splat(_) => self.machine.splat(&ty, &operands[0])?,
            NodeKind::Copy(_) => operands[0].clone(),
            _ => {
                let constant = self.conditions().constant(node)?;
                self.machine.assumptions.push(constant.defined);
                self.machine.broadcast(&ty, constant.bits)?
            }
        };
        self.values[node.0 as usize] = Some(value.clone());
        Ok(value)
    }

    fn execute(&mut self, node: NodeId, template: &Template, operands: &[Value]) -> Encoded<Value> {
        let op = match &template.op {
            Op::Gep(element) => Op::Gep(self.setting.typing.resolve(element)),
            Op::Alloca { allocated, align } => {
                Op::Alloca { allocated: self.setting.typing.resolve(allocated), align: *align }
            }
            other => other.clone(),
        };
        let operation = Operation {
            op: &op,
            flags: template.flags | self.setting.flags_of(node),
            ty: &self.ty(node),
            call: template.call.as_deref(),
            span: self.rule[node].span,
        };
        self.machine.execute(&operation, operands)
    }

    fn assume(&mut self, precondition: &Predicate) -> Encoded<Vec<EncodedClause>> {
        let encode = |clause: &Predicate| {
            let holds = self.conditions().predicate(clause)?.holds;
            self.machine.assumptions.push(holds);
            Ok(EncodedClause { span: clause.span, holds, parts: self.parts(clause)? })
        };
        precondition.clauses().iter().map(encode).collect()
    }

    /// The operands of a clause that are computed, and so are shown nowhere else.
    fn parts(&mut self, clause: &Predicate) -> Encoded<Vec<(Span, Value)>> {
        let nodes = match &clause.kind {
            PredicateKind::Not(inner) => return self.parts(inner),
            PredicateKind::Compare(_, a, b) | PredicateKind::CompareFloats(_, a, b) => vec![*a, *b],
            PredicateKind::Test(_, arguments) => arguments.clone(),
            _ => Vec::new(),
        };
        let mut parts = Vec::new();
        for node in
            nodes.into_iter().filter(|&node| matches!(self.rule[node].kind, NodeKind::Function(..)))
        {
            let (bits, ty) = (self.conditions().constant(node)?.bits, self.ty(node));
            parts.push((self.rule[node].span, self.machine.broadcast(ty.scalar(), bits)?));
        }
        Ok(parts)
    }

    fn element_sizes(&mut self) -> Encoded<Vec<(String, Term)>> {
        let mut sizes = Vec::new();
        for (var, class) in super::setting::classes(self.rule) {
            if class == crate::rule::TypeClass::Sized
                && !self.setting.typing.types.contains_key(&var)
            {
                let name = format!("sizeof({})", self.rule.types.variables[var.0 as usize].name);
                sizes.push((
                    name,
                    self.machine.size_of(&Type::Var(var), crate::term::Width::Fixed(64))?,
                ));
            }
        }
        Ok(sizes)
    }
}
