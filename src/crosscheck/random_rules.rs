//! Random rules whose two sides agree on plain inputs at two bits. What decides them is undef,
//! poison, undefined behaviour, `freeze`, or a greater width.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use strum::IntoEnumIterator;

use super::reference::Step;
use super::signatures::spell;
use super::tools::{Tally, effort, seed};
use super::values::combinations;
use super::verdicts::{CONFIRMED, check, options, parse};
use crate::ir::{CastOp, Flags, IntOp, IntPredicate, Intrinsic, Op, Type};
use crate::verify::{Verdict, verify_rule};

const POOLS: usize = 20;
const NODES_PER_POOL: usize = 400;
const RULES_PER_POOL: usize = 40;
const MAX_INSTRUCTIONS: usize = 4;
const AGREED: &str = "verdicts that the instances give too";

/// The types by name, each with the width at which the two sides must agree.
const TYPES: [(&str, u32); 3] = [("i1", 1), ("Ty", 2), ("Wide", 4)];
/// Words of which a variable may stand for any.
const ALIKE: [&[&str]; 4] = [
    &["add", "sub", "mul", "shl"],
    &["and", "xor", "urem", "srem"],
    &["udiv", "sdiv", "lshr", "ashr"],
    &["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"],
];
const ANALYSES: [&str; 11] = [
    "isGuaranteedNotToBeUndef(#)",
    "isGuaranteedNotToBePoison(#)",
    "isKnownNonZero(#)",
    "isKnownNonNegative(#)",
    "isPowerOf2OrZero(#)",
    "!isKnownNegative(#)",
    "computeKnownOneBits(#) != 0",
    "isKnownNonEqual(#, -1)",
    "isInRange(#, rangeStart(sle, 0), 1)",
    "computeUnsignedMax(#) u< 2",
    "computeSignedMin(#) >= 0",
];

struct Node {
    /// `%v7`, or a leaf as it is written.
    name: String,
    /// An index into [`TYPES`].
    ty: usize,
    operation: Option<(Op, Flags, Vec<usize>)>,
    /// The instructions that it needs, itself included.
    cone: BTreeSet<usize>,
    /// Its value on each plain input, flags aside, and zero where it has none.
    table: Vec<u64>,
}

/// Many small expressions that share their parts.
struct Pool(Vec<Node>);

impl Pool {
    fn new(rng: &mut Rng) -> Pool {
        let inputs = combinations(&vec![vec![0, 1, 2, 3]; 3], usize::MAX).unwrap();
        let leaf = |name: &str, ty, value: &dyn Fn(&Vec<u64>) -> u64| {
            let table = inputs.iter().map(value).collect();
            Node { name: name.into(), ty, operation: None, cone: BTreeSet::new(), table }
        };
        let mut nodes = Vec::new();
        for (column, name) in [(0, "%x"), (0, "%x"), (0, "%x"), (1, "%y"), (1, "%y"), (2, "C")] {
            nodes.push(leaf(name, 1, &|row| row[column]));
        }
        for (name, value) in [("0", 0), ("1", 1), ("-1", 3), ("2", 2), ("undef", 0), ("poison", 0)]
        {
            nodes.push(leaf(name, 1, &|_| value));
        }
        nodes.extend([leaf("true", 0, &|_| 1), leaf("false", 0, &|_| 0), leaf("1", 2, &|_| 1)]);
        let (leaves, mut pool) = (nodes.len(), Pool(nodes));
        while pool.0.len() < NODES_PER_POOL {
            pool.grow(leaves, rng);
        }
        pool
    }

    fn grow(&mut self, leaves: usize, rng: &mut Rng) {
        use Intrinsic::*;
        let ty = [0, 1, 1, 1, 1, 2][rng.usize(..6)];
        let other = (ty + rng.usize(1..3)) % 3;
        let (op, types) = match rng.u32(..16) {
            0 | 1 => (Op::Freeze, vec![ty]),
            2 | 3 => (Op::Select, vec![0, ty, ty]),
            4 | 5 if other > ty => (Op::Cast(CastOp::Trunc), vec![other]),
            4 => (Op::Cast(CastOp::ZExt), vec![other]),
            5 => (Op::Cast(CastOp::SExt), vec![other]),
            6..=11 if ty == 0 => {
                (Op::ICmp(rng.choice(IntPredicate::iter()).unwrap()), vec![other; 2])
            }
            6 | 7 => {
                let binary = [UMin, UMax, SMin, SMax, UAddSat, USubSat, SAddSat, SSubSat];
                (Op::Intrinsic(rng.choice(binary).unwrap()), vec![ty; 2])
            }
            _ => (Op::Int(rng.choice(IntOp::iter()).unwrap()), vec![ty; 2]),
        };
        let operand = |&ty: &usize| {
            let among = if rng.bool() { leaves } else { self.0.len() };
            rng.choice((0..among).filter(|&index| self.0[index].ty == ty).collect::<Vec<_>>())
                .unwrap()
        };
        let operands: Vec<usize> = types.iter().map(operand).collect();
        let id = self.0.len();
        let needed = operands.iter().flat_map(|&operand| &self.0[operand].cone);
        let cone: BTreeSet<usize> = needed.copied().chain([id]).collect();
        if cone.len() > MAX_INSTRUCTIONS {
            return;
        }
        let int = |ty: usize| Type::Int(TYPES[ty].1);
        let types: Vec<Type> = types.into_iter().map(int).collect();
        let step =
            Step { op: &op, flags: Flags::empty(), operands: &types, result: &int(ty), member: 0 };
        let table = (0..self.0[0].table.len()).map(|row| {
            let lanes: Vec<_> =
                operands.iter().map(|&operand| Some(self.0[operand].table[row])).collect();
            step.apply(&lanes).ok().and_then(|results| results[0]).unwrap_or(0)
        });
        let table = table.collect();
        let flags =
            (op.allowed_flags() - Flags::FAST).iter().filter(|_| rng.u32(..5) == 0).collect();
        self.0.push(Node {
            name: format!("%v{id}"),
            ty,
            operation: Some((op, flags, operands)),
            cone,
            table,
        });
    }

    /// `lanes` makes each type a vector.
    fn line(&self, node: &Node, name: &str, lanes: Option<&str>) -> String {
        let ty = |node: &Node| match lanes {
            Some(lanes) => format!("<{lanes} x {}>", TYPES[node.ty].0),
            None => TYPES[node.ty].0.to_string(),
        };
        let Some((op, flags, operands)) = &node.operation else {
            return format!("{name} = {}\n", node.name);
        };
        let operands: Vec<_> =
            operands.iter().map(|&id| (ty(&self.0[id]), self.0[id].name.clone())).collect();
        let right = spell(op, *flags, &operands, &ty(node));
        format!("{name} = {right}\n")
    }

    /// The target reuses what the source has of its instructions.
    fn rule(&self, source: usize, target: usize, lanes: Option<&str>) -> String {
        let line = |&id: &usize| self.line(&self.0[id], &self.0[id].name, lanes);
        let (old, new) = (&self.0[source], &self.0[target]);
        let before: String = old.cone.iter().filter(|&&id| id != source).map(line).collect();
        let after: String = new.cone.difference(&old.cone).map(line).collect();
        format!("{before}{}=>\n{after}%r = {}\n", self.line(old, "%r", lanes), new.name)
    }

    /// Groups of nodes that agree on plain inputs.
    fn classes(&self) -> Vec<Vec<usize>> {
        let mut classes: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (id, node) in self.0.iter().enumerate() {
            classes.entry((node.ty, &node.table)).or_default().push(id);
        }
        classes.into_values().filter(|class| class.len() > 1).collect()
    }

    /// A source and a target that agree on plain inputs.
    fn pair(&self, classes: &[Vec<usize>], rng: &mut Rng) -> Option<[usize; 2]> {
        let class = rng.choice(classes)?;
        let [source, target] = [0, 1].map(|_| *rng.choice(class).unwrap());
        let is_rule = !self.0[source].cone.is_empty() && !self.0[target].cone.contains(&source);
        is_rule.then_some([source, target])
    }

    fn precondition(&self, source: usize, rng: &mut Rng) -> String {
        let instructions =
            self.0[source].cone.iter().filter_map(|&id| self.0[id].operation.as_ref());
        let names = instructions.flat_map(|(.., operands)| operands).map(|&id| &self.0[id].name);
        let values: Vec<&String> = names.filter(|name| name.starts_with('%')).collect();
        match rng.choice(values).filter(|_| rng.u32(..3) == 0) {
            Some(name) => format!("Pre: {}\n", rng.choice(ANALYSES).unwrap().replace('#', name)),
            None => String::new(),
        }
    }
}

#[test]
fn random_rules_get_the_right_verdict() {
    let (mut tally, mut rng) = (Tally::new("random rules"), Rng::with_seed(seed()));
    for _ in 0..POOLS * effort() {
        let pool = Pool::new(&mut rng);
        let classes = pool.classes();
        for _ in 0..RULES_PER_POOL {
            let Some([source, target]) = pool.pair(&classes, &mut rng) else { continue };
            let precondition = pool.precondition(source, &mut rng);
            let text_at = |lanes| precondition.clone() + &pool.rule(source, target, lanes);
            let text = text_at(None);
            let Some(verdict) = check(&text, &mut rng, &mut tally) else {
                tally.count("malformed");
                continue;
            };

            // Lanes are independent, so the verdict is the same for vectors.
            let text = text_at(rng.choice(["2", "N", "vscale x 2"]));
            let Some(lifted) = parse(&text).map(|rule| verify_rule(&rule, &options()).verdict)
            else {
                continue;
            };
            match (verdict, lifted) {
                (Verdict::Proved, Verdict::Refuted) | (Verdict::Refuted, Verdict::Proved) => {
                    tally.fail(&text, format!("is {lifted}, but {verdict} for scalars"));
                }
                _ if verdict == lifted => tally.count("verdicts repeated on vectors"),
                _ => {}
            }
        }
    }
    tally.finish(&[CONFIRMED[0], CONFIRMED[1], "verdicts repeated on vectors"]);
}

#[test]
fn random_rules_that_carry_flags_get_the_right_verdict() {
    let (mut tally, mut rng) = (Tally::new("rules that carry flags"), Rng::with_seed(seed()));
    for _ in 0..POOLS * effort() {
        let pool = Pool::new(&mut rng);
        let classes = pool.classes();
        for _ in 0..RULES_PER_POOL {
            let Some([source, target]) = pool.pair(&classes, &mut rng) else { continue };
            let mut text = pool.rule(source, target, None);
            let name = |&id: &usize| if id == source { "%r" } else { &pool.0[id].name };
            let names: Vec<&str> = pool.0[source].cone.iter().map(name).collect();
            for &id in pool.0[target].cone.difference(&pool.0[source].cone) {
                let Some((Op::Int(op), ..)) = &pool.0[id].operation else { continue };
                let from = [0, 1].map(|_| *rng.choice(&names).unwrap()).join(", ");
                let head = format!("{} = {op} ", pool.0[id].name);
                text = text.replace(&head, &format!("{head}flags({from}) "));
            }
            if parse(&text).is_some_and(|rule| !rule.carries.is_empty()) {
                check(&text, &mut rng, &mut tally);
            }
        }
    }
    tally.finish(&CONFIRMED);
}

/// Each side is one entry of a `phi`, and the two list their labels in opposite orders.
#[test]
fn a_random_rule_is_as_right_on_an_edge_of_a_phi() {
    let (mut tally, mut rng) = (Tally::new("rules over a phi"), Rng::with_seed(seed()));
    for _ in 0..POOLS * effort() {
        let pool = Pool::new(&mut rng);
        let classes = pool.classes();
        for _ in 0..RULES_PER_POOL / 4 {
            let Some([source, target]) = pool.pair(&classes, &mut rng) else { continue };
            let plain = pool.rule(source, target, None);
            let Some((before, after)) = plain.split_once("=>\n") else { continue };
            let [before, after] = [(before, "%old ="), (after, "%new =")]
                .map(|(side, name)| side.replace("%r =", name));
            let text = format!(
                "{before}%r = phi [%old, %left], [%z, %right]\n=>\n\
                 {after}%r = phi [%z, %right], [%new, %left]\n"
            );
            if let Some(verdict) = check(&text, &mut rng, &mut tally) {
                compare_with_instances(&text, verdict, [plain], &mut tally);
            }
        }
    }
    tally.finish(&[CONFIRMED[0], CONFIRMED[1], AGREED]);
}

/// At two lanes there are 25 masks, and each is spelled out.
#[test]
fn a_random_rule_with_a_variable_mask_is_as_right_as_its_instances() {
    let (mut tally, mut rng) = (Tally::new("rules with masks"), Rng::with_seed(seed()));
    let lanes = vec![vec!["i32 0", "i32 1", "i32 2", "i32 3", "i32 poison"]; 2];
    let masks = combinations(&lanes, usize::MAX).unwrap();
    for _ in 0..POOLS * effort() {
        let op = rng.choice(IntOp::iter()).unwrap();
        let constant = rng.choice(["1", "-1", "<i2 1, i2 -1>"]).unwrap();
        let [old, new] = rng.choice([["poison"; 2], ["%y", "%m"], ["poison", "%m"]]).unwrap();
        let mapped = if new == "%m" {
            format!("%m = {op} <2 x i2> %y, {constant}\n")
        } else {
            String::new()
        };
        let text = format!(
            "%u = freeze <2 x i2> %y\n%a = shufflevector <2 x i2> %x, {old}, <2 x i32> %mask\n\
             %r = {op} %a, {constant}\n=>\n%n = {op} %x, {constant}\n\
             {mapped}%r = shufflevector %n, {new}, <2 x i32> %mask\n"
        );
        let verdict = verify_rule(&parse(&text).unwrap(), &options()).verdict;
        let with = |mask: &Vec<&str>| text.replace("%mask", &format!("<{}>", mask.join(", ")));
        compare_with_instances(&text, verdict, masks.iter().map(with), &mut tally);
    }
    tally.finish(&[AGREED]);
}

/// A rule is right if and only if all the rules that it stands for are.
fn compare_with_instances(
    text: &str,
    verdict: Verdict,
    instances: impl IntoIterator<Item = String>,
    tally: &mut Tally,
) {
    let decide = |text: String| verify_rule(&parse(&text).unwrap(), &options()).verdict;
    let alone: Vec<Verdict> = instances.into_iter().map(decide).collect();
    match verdict {
        Verdict::Proved if alone.contains(&Verdict::Refuted) => {
            tally.fail(text, format!("is proved, but its instances are {alone:?}"));
        }
        Verdict::Refuted if alone.iter().all(|&it| it == Verdict::Proved) => {
            tally.fail(text, "is refuted, but its instances are proved".to_string());
        }
        _ if alone.contains(&verdict) => tally.count(AGREED),
        _ => {}
    }
}

/// The instances are also spelled out here, by replacing text, so that the parser is checked too.
#[test]
fn a_random_rule_with_a_variable_is_as_right_as_its_instances() {
    let (mut tally, mut rng) = (Tally::new("rules with variables"), Rng::with_seed(seed()));
    for _ in 0..POOLS * effort() {
        let pool = Pool::new(&mut rng);
        let classes = pool.classes();
        for _ in 0..RULES_PER_POOL / 4 {
            let Some([source, target]) = pool.pair(&classes, &mut rng) else { continue };
            let text = pool.rule(source, target, None);
            let family = |word| Some((word, *ALIKE.iter().find(|it| it.contains(&word))?));
            let words: Vec<_> = text.split(' ').filter_map(family).collect();
            let Some((word, family)) = rng.choice(words) else { continue };
            let with = |item: &str| text.replace(&format!(" {word} "), &format!(" {item} "));
            let items = [word, *rng.choice(family).unwrap()];
            let general = format!("For: op in {}\n{}", items.join(", "), with("op"));
            let Some(verdict) = check(&general, &mut rng, &mut tally) else { continue };
            compare_with_instances(&general, verdict, items.map(with), &mut tally);
        }
    }
    tally.finish(&[CONFIRMED[0], CONFIRMED[1], AGREED]);
}
