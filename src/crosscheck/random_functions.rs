//! Runs the optimizer on random functions, and the brute force on what goes in and comes out.
//!
//! Plain random code matches few rules. So a function is made of the sources of shipped rules, with
//! what a proof does not speak of: further flags, further users, shared and analysable operands.
//! The pairs, and mutants of them, then serve to check the verdicts of `tv`.

use std::collections::BTreeSet;

use fastrand::Rng;
use num_traits::ToPrimitive;

use super::brute_force::member_types;
use super::mutation::{mutants, shipped_rules};
use super::reference::{Int, encode};
use super::signatures::spell;
use super::tools::{Tally, seed};
use super::values::interesting;
use super::verdicts::{CONFIRMED, Inputs, check_outcome, instances, options, parse, shuffled};
use crate::ir::{CastOp, Flags, FloatKind, IntOp, IntPredicate, Intrinsic, Op, Type, TypeVar};
use crate::optimize::{Cause, Library, Optimizer};
use crate::rule::{NodeId, NodeKind, Rule, TypeClass, Typing};
use crate::semantics::Definition;
use crate::syntax::{parse_module, parse_module_recovering};
use crate::verify::{Outcome, Unroll, Verdict, verify_functions};

const INSTANCES_PER_RULE: usize = 3;
const FUNCTIONS_PER_RULE: usize = 2;
/// One changed function in this many also goes to `tv`.
const VALIDATED: usize = 3;
const WIDTHS: [u32; 4] = [2, 3, 4, 5];

#[derive(Clone)]
struct Value {
    ty: Type,
    name: String,
}

struct Builder<'a> {
    rng: &'a mut Rng,
    parameters: Vec<Value>,
    instructions: Vec<Value>,
    body: String,
}

impl Builder<'_> {
    fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }

    fn add(&mut self, op: Op, flags: Flags, operands: &[Value], ty: &Type) -> Value {
        let takes_floats = matches!(operands[operands.len() - 1].ty, Type::Float(_));
        let is_float = matches!(ty, Type::Float(_)) || takes_floats && matches!(op, Op::FCmp(_));
        let unfit = if is_float { Flags::PERMISSIONS } else { Flags::FAST };
        let further: Flags =
            (op.allowed_flags() - unfit).iter().filter(|_| self.one_in(5)).collect();
        let operands: Vec<_> =
            operands.iter().map(|it| (it.ty.to_string(), it.name.clone())).collect();
        let code = spell(&op, flags | further, &operands, &ty.to_string());
        let value = Value { ty: ty.clone(), name: format!("%v{}", self.instructions.len()) };
        self.body += &format!("{} = {code}\n", value.name);
        self.instructions.push(value.clone());
        value
    }

    fn number(ty: &Type, bits: u64) -> Value {
        let name = match *ty {
            Type::Int(width) => Int { width, bits }.value(true).to_string(),
            _ => format!("0x{bits:016X}"),
        };
        Value { ty: ty.clone(), name }
    }

    fn constant(&mut self, ty: &Type) -> Value {
        let values = interesting(ty, self.rng);
        Builder::number(ty, self.rng.choice(values).unwrap().to_u64().unwrap())
    }

    fn input(&mut self, ty: &Type) -> Value {
        let old = self.parameters.iter().chain(&self.instructions).filter(|value| value.ty == *ty);
        let old = self.rng.choice(old.cloned().collect::<Vec<_>>());
        let is_integer = matches!(ty, Type::Int(_));
        match (self.rng.u32(..24), old) {
            (0..6, Some(old)) => old,
            (6, _) => Value {
                ty: ty.clone(),
                name: if self.rng.bool() { "undef" } else { "poison" }.into(),
            },
            (7..9, _) if is_integer => {
                let operand = self.input(ty);
                self.add(Op::Freeze, Flags::empty(), &[operand], ty)
            }
            (9..14, _) if is_integer => {
                use IntOp::*;
                let op =
                    self.rng.choice([And, And, Or, LShr, AShr, Shl, URem, Add, Mul, Xor]).unwrap();
                let operands = [self.input(ty), self.constant(ty)];
                self.add(Op::Int(op), Flags::empty(), &operands, ty)
            }
            (14, _) if is_integer => {
                use IntPredicate::*;
                let order = self.rng.choice([Ne, Ult, Ugt, Slt, Sgt]).unwrap();
                let operands = [self.input(ty), self.constant(ty)];
                let holds = self.add(Op::ICmp(order), Flags::empty(), &operands, &Type::BOOL);
                self.body += &format!("call void @llvm.{}(i1 {})\n", Intrinsic::Assume, holds.name);
                operands[0].clone()
            }
            _ => {
                let name = format!("%p{}", self.parameters.len());
                self.parameters.push(Value { ty: ty.clone(), name });
                self.parameters[self.parameters.len() - 1].clone()
            }
        }
    }

    /// Adds the source of a rule, if the brute force can run it, and gives its root.
    fn source(&mut self, rule: &Rule) -> Option<Value> {
        // At `double` a hexadecimal literal means the same in a rule as in a function.
        let variables = (0..).map(TypeVar).zip(&rule.types.variables);
        let floats = variables.filter(|(_, variable)| variable.class == TypeClass::Float);
        let types = floats.map(|(var, _)| (var, Type::Float(FloatKind::Double))).collect();
        let widths = [shuffled(&WIDTHS, self.rng), vec![8, 16]].concat();
        let typing = rule.types.choose(&Typing { types, ..Typing::default() }, &widths)?;
        let is_unfit = |ty: &Type| {
            member_types(ty).is_err()
                || matches!(ty, Type::Float(kind) if *kind != FloatKind::Double)
        };
        let matched = rule.reached_from(rule.source.values());
        let nodes = || rule.node_ids().filter(|node| matched[node.index()]);
        if nodes().any(|node| is_unfit(&typing.resolve(&rule[node].ty))) {
            return None;
        }
        let mut values: Vec<Option<Value>> = vec![None; rule.nodes.len()];
        nodes().try_for_each(|node| {
            let ty = &typing.resolve(&rule[node].ty);
            let word = |name: &str| Value { ty: ty.clone(), name: name.into() };
            values[node.index()] = Some(match (&rule[node].kind, ty) {
                (NodeKind::Input, _) => self.input(ty),
                (NodeKind::Undef, _) => word("undef"),
                (NodeKind::Poison, _) => word("poison"),
                (NodeKind::Float(value), _) => {
                    Builder::number(ty, encode(FloatKind::Double, *value))
                }
                (NodeKind::Integer { value, .. }, &Type::Int(width)) => {
                    Builder::number(ty, Int::wrap(width, value.to_i128()?).bits)
                }
                (NodeKind::Instruction(template), _) => {
                    let operands =
                        template.operands.iter().map(|node| values[node.index()].clone());
                    let operands: Vec<Value> = operands.collect::<Option<_>>()?;
                    let is_llvm =
                        !matches!(template.op, Op::Cast(CastOp::ZExtOrTrunc | CastOp::SExtOrTrunc));
                    let is_computed =
                        |mask: &NodeId| !matches!(rule[*mask].kind, NodeKind::Integer { .. });
                    let is_class_test = template.op == Op::Intrinsic(Intrinsic::IsFpClass);
                    (!is_class_test || !template.operands.last().is_some_and(is_computed))
                        .then_some(())?;
                    (is_llvm && template.op.is_pure() && !operands.is_empty()).then_some(())?;
                    self.add(template.op.clone(), template.flags, &operands, ty)
                }
                (_, Type::Int(_) | Type::Float(_)) => self.constant(ty),
                _ => return None,
            });
            Some(())
        })?;
        values[rule.source.root.index()].take()
    }

    /// A function that returns `roots` and some other values.
    fn finish(mut self, mut roots: Vec<Value>) -> String {
        let others = self.instructions.clone().into_iter();
        roots.extend(others.filter(|_| self.one_in(6)));
        roots.retain(|value| !matches!(value.ty, Type::Struct { .. }));
        let ty = Type::structure(roots.iter().map(|value| value.ty.clone()));
        let mut result = Value { ty: ty.clone(), name: "poison".into() };
        for (root, index) in roots.into_iter().zip(0..) {
            result =
                self.add(Op::InsertValue([index].into()), Flags::empty(), &[result, root], &ty);
        }
        let parameters = self.parameters.iter().map(|it| format!("{} {}", it.ty, it.name));
        let parameters = parameters.collect::<Vec<_>>().join(", ");
        format!("define {ty} @f({parameters}) {{\n{}ret {ty} {}\n}}\n", self.body, result.name)
    }
}

fn random_function(rule: &Rule, rules: &[Rule], rng: &mut Rng) -> Option<String> {
    let earlier = rng.choice(rules).filter(|_| rng.u32(..3) == 0);
    let mut builder =
        Builder { rng, parameters: Vec::new(), instructions: Vec::new(), body: String::new() };
    let earlier = earlier.and_then(|earlier| builder.source(earlier));
    let root = builder.source(rule)?;
    Some(builder.finish(earlier.into_iter().chain([root]).collect()))
}

/// The first line of the function, and its instructions.
fn split(module: &str) -> (&str, &str) {
    let (header, rest) = module[module.find("define").unwrap()..].split_once('\n').unwrap();
    (header, &rest[..rest.find("\n}").unwrap()])
}

/// Checks the verdict of `tv` on a rule whose sides are the bodies of two functions.
fn validate(header: &str, text: &str, rng: &mut Rng, tally: &mut Tally) -> Option<Verdict> {
    let (source, target) = text.split_once("\n=>\n")?;
    let [source, target] =
        [source, target].map(|body| parse_module(&format!("{header}\n{body}\n}}")));
    let modules = [source.ok()?, target.ok()?];
    let [source, target] =
        modules.each_ref().map(|module| Definition { module, function: &module.functions["f"] });
    let outcome = verify_functions(source, target, &options(), Unroll::default()).outcome;
    Some(check_outcome((text, &parse(text)?), outcome, Inputs::Parameters, rng, tally))
}

#[test]
fn optimized_functions_refine_their_originals() {
    let (mut tally, mut validated) =
        (Tally::new("optimized functions"), Tally::new("function pairs"));
    let mut rng = Rng::with_seed(seed());
    let some_instances = |text: &String| rng.choose_multiple(instances(text), INSTANCES_PER_RULE);
    let rules: Vec<Rule> = shipped_rules().iter().flat_map(some_instances).collect();
    let (library, mut fired) = (Library::builtin(), BTreeSet::new());
    for rule in rules.iter().cycle().take(rules.len() * FUNCTIONS_PER_RULE) {
        let Some(before) = random_function(rule, &rules, &mut rng) else { continue };
        let module = parse_module_recovering(&before).unwrap();
        assert!(module.malformed.is_empty(), "{before}{:?}", module.malformed);
        let optimizer = Optimizer::new(&library, &before, &module);
        let optimized = optimizer.function(&module.functions["f"]);
        for (_, cause) in &optimized.changes {
            if matches!(cause, Cause::Rule(rule) if fired.insert(*rule)) {
                tally.count("rules fired");
            }
        }
        let after = optimizer.print(&[optimized]);
        if after == before {
            continue;
        }
        let (header, source) = split(&before);
        let text = format!("{source}\n=>\n{}", split(&after).1);
        let Some(pair) = parse(&text) else {
            tally.count("not expressible as rules");
            continue;
        };
        let claim = Outcome::new(Verdict::Proved);
        check_outcome((&text, &pair), claim, Inputs::AnySet, &mut rng, &mut tally);
        if rng.usize(..VALIDATED) == 0 {
            let mut all = Vec::from_iter(mutants(&text, &pair));
            rng.shuffle(&mut all);
            all.iter().find_map(|mutant| validate(header, mutant, &mut rng, &mut validated));
        }
    }
    tally.finish(&[CONFIRMED[0], "rules fired"]);
    validated.finish(&CONFIRMED);
}
