//! Queries of fixed widths in standard SMT-LIB.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::float;
use crate::ir::Bits;
use crate::solve::Query;
use crate::term::{Arithmetic, Signedness, Sort, Symbol, Term, TermOp, Terms};

/// A script that is unsatisfiable exactly if the query is. No width may be free.
pub fn smt_script(terms: &Terms, query: &Query) -> String {
    let choices: Vec<Term> = query.choices.iter().map(|choice| choice.var).collect();
    let problem = Problem::new(terms, query.formula, &choices, false);
    format!("(set-logic {})\n{}(check-sat)\n", problem.logic, problem.text)
}

/// The declarations and the assertion of a query.
pub struct Problem {
    pub logic: String,
    pub text: String,
    /// Each variable and application that no choice bears on, with a constant that has its value.
    pub unknowns: Vec<(Term, String)>,
}

pub fn literal(bits: &Bits) -> String {
    format!("(_ bv{} {})", bits.unsigned(), bits.width())
}

pub fn number(width: u32, value: u64) -> String {
    literal(&Bits::new(width, value))
}

pub struct Printer<'a> {
    pub terms: &'a Terms,
}

impl Problem {
    /// With `for_z3`, the script may use what only Z3 reads.
    pub fn new(terms: &Terms, formula: Term, choices: &[Term], for_z3: bool) -> Problem {
        let printer = Printer { terms };
        let mut chosen: FxHashSet<Term> = choices.iter().copied().collect();
        let (mut text, mut lets, mut depth) = (String::new(), String::new(), 0);
        let (mut bound, mut unknowns, mut functions) = (Vec::new(), Vec::new(), BTreeSet::new());
        // What ties a helper constant to its term; those that a choice bears on are premises.
        let (mut definitions, mut premises) = (Vec::new(), Vec::new());
        let mut has_floats = false;
        for term in terms.cone(&[formula]) {
            let node = terms.node(term);
            if node.args.iter().any(|arg| chosen.contains(arg)) {
                chosen.insert(term);
            }
            let (name, sort, is_chosen) =
                (printer.name(term), printer.sort(term), chosen.contains(&term));
            let mut declare = |name: &str| match is_chosen {
                true => bound.push(format!("({name} {sort})")),
                false => text += &format!("(declare-const {name} {sort})\n"),
            };
            let mut value = printer.expression(term);
            match node.op {
                TermOp::Bool(_) | TermOp::Const(_) => continue,
                TermOp::Var(_) => {
                    declare(&name);
                    unknowns.extend((!is_chosen).then_some((term, name)));
                    continue;
                }
                TermOp::Apply(function) => {
                    if for_z3 && !is_chosen {
                        let constant = format!("value{}", term.index());
                        declare(&constant);
                        definitions.push(format!("(= {constant} {name})"));
                        unknowns.push((term, constant));
                    }
                    if functions.insert(function) {
                        let sorts: Vec<String> =
                            node.args.iter().map(|&a| printer.sort(a)).collect();
                        let function = printer.symbol(function);
                        text += &format!("(declare-fun {function} ({}) {sort})\n", sorts.join(" "));
                    }
                }
                TermOp::Float(op, kind) => {
                    has_floats = true;
                    // SMT-LIB has no function from a float to its bits.
                    if let Some(kind) = float::rounded_kind(op, kind) {
                        let float = format!("f{}", term.index());
                        let mut bits = format!("(fp.to_ieee_bv {float})");
                        if !for_z3 {
                            bits = format!("bits{}", term.index());
                            declare(&bits);
                            let tie = format!("(= {} {float})", float::decode(kind, &bits));
                            if is_chosen { premises.push(tie) } else { definitions.push(tie) }
                        }
                        lets += &format!("(let (({float} {value}))\n");
                        depth += 1;
                        value = float::encode(kind, &float, &bits);
                    }
                }
                _ => {}
            }
            lets += &format!("(let (({name} {value}))\n");
            depth += 1;
        }
        let root = printer.name(formula);
        let mut body = match premises.is_empty() {
            true => root,
            false => format!("(=> {} {root})", premises.join(" ")),
        };
        if !definitions.is_empty() {
            body = format!("(and {} {body})", definitions.join(" "));
        }
        body = format!("{lets}{body}{}", ")".repeat(depth));
        if !bound.is_empty() {
            body = format!("(forall ({})\n{body})", bound.join(" "));
        }
        text += &format!("(assert {body})\n");
        let logic = match (bound.is_empty(), functions.is_empty(), has_floats) {
            (true, true, false) => "QF_BV",
            (true, false, false) => "QF_UFBV",
            (true, true, true) => "QF_BVFP",
            (false, true, false) => "BV",
            (false, false, false) => "UFBV",
            _ => "ALL",
        };
        Problem { logic: logic.into(), text, unknowns }
    }
}

impl Printer<'_> {
    pub fn width(&self, term: Term) -> u32 {
        self.terms.fixed_width(term).unwrap_or(1)
    }

    fn sort(&self, term: Term) -> String {
        match self.terms.sort(term) {
            Sort::Bool => "Bool".into(),
            Sort::Bits(_) => format!("(_ BitVec {})", self.width(term)),
        }
    }

    fn symbol(&self, symbol: Symbol) -> String {
        let plain = |c: char| if c.is_ascii_alphanumeric() || "%.".contains(c) { c } else { '_' };
        let name: String = self.terms.symbol_name(symbol).chars().take(40).map(plain).collect();
        format!("v{}_{name}", symbol.0)
    }

    pub fn name(&self, term: Term) -> String {
        match self.terms.op(term) {
            TermOp::Bool(value) => value.to_string(),
            TermOp::Const(bits) => literal(bits),
            TermOp::Var(symbol) => self.symbol(*symbol),
            _ => format!("t{}", term.index()),
        }
    }

    fn expression(&self, term: Term) -> String {
        use Signedness::*;
        use TermOp::*;
        let node = self.terms.node(term);
        let args: Vec<String> = node.args.iter().map(|&arg| self.name(arg)).collect();
        let (a, width) = (args.first().map_or("", String::as_str), self.width(term));
        let own = node.args.first().map_or(0, |&arg| self.width(arg));
        let logic =
            |name: &str| if node.sort == Sort::Bool { name.into() } else { format!("bv{name}") };
        let slice = |low: u32, width: u32| format!("((_ extract {} {low}) {a})", low + width - 1);
        // The number of `positions` that come before the first set bit.
        let zeros = |positions: &mut dyn Iterator<Item = u32>| {
            let test =
                |(count, at)| format!("(ite (= {} #b1) {} ", slice(at, 1), number(width, count));
            let tests: String = (0..).zip(positions).map(test).collect();
            format!("{tests}{}{}", number(width, own.into()), ")".repeat(own as usize))
        };
        let function: String = match node.op {
            Apply(symbol) if args.is_empty() => return self.symbol(symbol),
            Apply(symbol) => self.symbol(symbol),
            Not => logic("not"),
            And => logic("and"),
            Or => logic("or"),
            Xor => logic("xor"),
            Ite => "ite".into(),
            Eq => "=".into(),
            Less(Unsigned) => "bvult".into(),
            Less(Signed) => "bvslt".into(),
            Add | Sub | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr => {
                format!("bv{:?}", node.op).to_lowercase()
            }
            Concat => "concat".into(),
            Extract(low) => return slice(low, width),
            Resize(signedness) => return resize(signedness, a, own, width),
            Overflows(op, signedness) => {
                let wide = if op == Arithmetic::Mul { 2 * own } else { own + 1 };
                let extend = |text: &str| resize(signedness, text, own, wide);
                let op = format!("bv{op:?}").to_lowercase();
                let wrapped = extend(&format!("({op} {a} {})", args[1]));
                return format!("(distinct {wrapped} ({op} {} {}))", extend(a), extend(&args[1]));
            }
            CountOnes => {
                let bits = own.ilog2() + 1;
                let ones = (0..own).map(|at| resize(Unsigned, &slice(at, 1), 1, bits));
                return resize(Unsigned, &nest("bvadd", ones.collect()), bits, width);
            }
            LeadingZeros => return zeros(&mut (0..own).rev()),
            TrailingZeros => return zeros(&mut (0..own)),
            Reverse(group) if own < group => return number(width, 0),
            Reverse(group) => {
                let groups = (0..own / group).map(|index| slice(index * group, group));
                return resize(
                    Unsigned,
                    &nest("concat", groups.collect()),
                    own - own % group,
                    width,
                );
            }
            Float(op, kind) => return float::expression(op, kind, &args, width),
            Bool(_) | Const(_) | Var(_) => return self.name(term),
            // No solver accepts this, so a free width cannot pass for a fixed one.
            Literal(_) | SignedMin | WidthOf(_) | WidthLess(..) | WidthMultiple(..) => {
                return "free-width".into();
            }
        };
        format!("({function} {})", args.join(" "))
    }
}

pub fn resize(signedness: Signedness, text: &str, from: u32, to: u32) -> String {
    match signedness {
        _ if from == to => text.into(),
        _ if from > to => format!("((_ extract {} 0) {text})", to - 1),
        Signedness::Unsigned => format!("((_ zero_extend {}) {text})", to - from),
        Signedness::Signed => format!("((_ sign_extend {}) {text})", to - from),
    }
}

/// A balanced tree of an associative function.
fn nest(function: &str, mut parts: Vec<String>) -> String {
    while parts.len() > 1 {
        let join = |pair: &[String]| match pair {
            [a, b] => format!("({function} {a} {b})"),
            _ => pair.concat(),
        };
        parts = parts.chunks(2).map(join).collect();
    }
    parts.concat()
}
