//! The tests that LLVM's InstCombine Contributor Guide asks of a fold.

use super::search::{Search, with_clause};
use super::{Proved, machine};
use crate::api::examples::Run;
use crate::api::{Host, parallel};
use crate::convert::{Example, LitTest, TestFunction, Variation};
use crate::ir::{Diagnostic, Op};
use crate::optimize::Library;
use crate::report::Status;
use crate::rule::{NodeId, NodeKind, Predicate, Rule};

/// How many instances of a rule with `For:` get a test. The first gets all kinds.
const MAX_INSTANCES: usize = 16;
const MAX_NAME_WORDS: usize = 12;

/// The checks show what these rules do together.
pub fn write(rules: &[&Proved], host: Host) -> (String, Status) {
    let (mut library, mut numbered) = (Library::default(), Vec::new());
    for &proved in rules {
        let (file, position) = (&proved.selected.file.source, library.ids().count());
        if library.add(file, proved.instances.to_vec(), Some(proved.proof())).is_ok() {
            numbered.extend(library.ids().nth(position).map(|id| (proved, id)));
        }
    }
    let triple = machine::triple(rules.iter().flat_map(|proved| proved.instances));
    let suites = parallel::map(&numbered, host.jobs, |&(proved, id)| {
        let attributes = &machine::attributes(&library[id].rule);
        let search = Search { proved, library: &library, id, triple: &triple, attributes };
        let mut suite = Suite { search: &search, functions: Vec::new(), gaps: Vec::new() };
        suite.fill();
        (suite.functions, suite.gaps)
    });
    let (mut functions, mut status) = (Vec::new(), Status::Passed);
    for ((proved, _), (own, gaps)) in numbered.iter().zip(suites) {
        gaps.into_iter().for_each(|gap| proved.warn(gap, "lacks a test", host));
        status = status.max(if own.is_empty() { Status::Undecided } else { Status::Passed });
        functions.extend(own);
    }
    if functions.is_empty() {
        return (String::new(), status);
    }
    let test = LitTest::new(triple, functions);
    (test.with_checks(&Run::of(&library, &test.input(), None).text), status)
}

/// `C1 & C2 == 0` is `c1_and_c2_eq_0`.
fn snake_case(text: &str) -> String {
    const SPELLED: &str = "&& and,|| or,u<= ule,u>= uge,u>> lshr,u< ult,u> ugt,<< shl,>> ashr,<= le,\
        >= ge,== eq,!= ne,< lt,> gt,& and,| or,^ xor,+ plus,* times,/u udiv,/ div,~ not,! not";
    let mut spaced = String::new();
    for (before, character) in [' '].into_iter().chain(text.chars()).zip(text.chars()) {
        spaced.extend((before.is_lowercase() && character.is_uppercase()).then_some(' '));
        spaced.push(character.to_ascii_lowercase());
    }
    let spaced = spaced.replace(" - ", " minus ").replace(" -", " minus ");
    // Before a name, `%` is no operator.
    let spaced = spaced.replace(" %u ", " urem ").replace(" % ", " rem ");
    let pairs = SPELLED.split(',').filter_map(|pair| pair.split_once(' '));
    let spelled = pairs.fold(spaced, |text, (sign, word)| text.replace(sign, &format!(" {word} ")));
    let words =
        spelled.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    Vec::from_iter(words.take(MAX_NAME_WORDS)).join("_")
}

/// The tests of one rule.
struct Suite<'a> {
    search: &'a Search<'a>,
    functions: Vec<TestFunction>,
    gaps: Vec<Diagnostic>,
}

impl Suite<'_> {
    /// Leaves out a function that is there already.
    fn add(&mut self, suffix: &str, comment: Option<String>, example: &Example) {
        let Ok(function) = example.function() else { return };
        if self.functions.iter().all(|other| other.function != function) {
            let words = [
                "fold".to_string(),
                snake_case(&self.search.proved.selected.name()),
                snake_case(suffix),
            ];
            let is_named = words[1].starts_with(char::is_alphabetic);
            let name = words[usize::from(is_named)..].join("_").trim_end_matches('_').to_string();
            self.functions.push(TestFunction {
                name,
                comment,
                attributes: self.search.attributes.into(),
                function,
            });
        }
    }

    fn fill(&mut self) {
        let (search, proved) = (self.search, self.search.proved);
        // They are spread over the rule, as the last variable changes fastest.
        let instances =
            proved.instances.iter().step_by(proved.instances.len().div_ceil(MAX_INSTANCES).max(1));
        let folds = Vec::from_iter(instances.filter_map(|rule| Some((rule, search.firing(rule)?))));
        let Some((rule, fold)) = folds.first() else {
            let own = machine::triple(proved.instances.iter());
            let message = match own.is_empty() || own == search.triple {
                true => "no function was found in which it fires",
                false => "a test has one triple, and an earlier rule needs another; use --filter",
            };
            return self.gaps.push(Diagnostic::new(proved.selected.parsed.span, message));
        };
        for (rule, fold) in &folds {
            let items = Vec::from_iter(rule.assignment.0.iter().map(|(_, item)| item.as_str()));
            self.add(&items.join(" "), None, fold);
        }
        // A test of a clause comes before another that has the same function.
        let first_negative = self.functions.len();
        self.add_clauses(&folds);
        self.add_mismatches(rule, fold);
        let negatives = self.functions.len() - first_negative;
        self.add_variations(rule, fold);
        self.functions[first_negative..].rotate_left(negatives);
    }

    fn add_variations(&mut self, rule: &Rule, fold: &Example) {
        let instructions = instructions(rule);
        let is_value = |node: &NodeId| !rule.is_constant(*node);
        let commutes = |node: &&NodeId| {
            let operands = rule[**node].kind.operands();
            rule[**node].kind.template().and_then(|it| it.op.swapped()).is_some()
                && operands[..2].iter().all(is_value)
        };
        let commutative = Vec::from_iter(instructions.iter().filter(commutes).copied());
        for &node in &commutative {
            self.add_varied(
                &format!("commuted {}", label(rule, node)),
                &fold.varied(Variation::Commuted(vec![node])),
            );
        }
        self.add_varied("all commuted", &fold.varied(Variation::Commuted(commutative)));
        for &node in instructions.iter().filter(|&&node| node != rule.source.root) {
            let mut example = fold.clone();
            example.other_uses.push(node);
            self.add_varied(&format!("multiuse {}", label(rule, node)), &example);
        }
        if rule.is_lane_wise() {
            self.add_varied("splat", &fold.varied(Variation::Vector));
            self.add_varied("poison lane", &fold.varied(Variation::PoisonLanes));
        }
        self.add_varied("flags", &fold.varied(Variation::MoreFlags));
        if let Some((width, example)) = self.search.firing_at_odd_width(rule) {
            self.add_varied(&format!("i{width}"), &example);
        }
    }

    fn add_varied(&mut self, suffix: &str, example: &Example) {
        let comment = (!self.search.fires(example)).then(|| "The rule does not apply here.".into());
        self.add(suffix, comment, example);
    }

    fn add_negative(&mut self, name: &str, reason: String, example: &Example) {
        let reason =
            Vec::from_iter(reason.split_whitespace().filter(|word| *word != "\\")).join(" ");
        self.add(&format!("negative {name}"), Some(format!("Negative test: {reason}.")), example);
    }

    /// A clause may hold of itself in one instance, and matter in another.
    fn add_clauses(&mut self, folds: &[(&Rule, Example)]) {
        let file = &self.search.proved.selected.file.source;
        let clauses = |rule: &Rule| {
            Vec::from_iter(rule.precondition.iter().flat_map(Predicate::clauses).cloned())
        };
        let mut written = Vec::from_iter(folds.iter().flat_map(|(rule, _)| clauses(rule)));
        written.retain(|clause| clause.may_be(false));
        let spans: indexmap::IndexSet<_> =
            written.iter().map(|clause| (clause.span.start, clause.span.end)).collect();
        for clause in spans
            .iter()
            .filter_map(|&span| written.iter().find(|it| (it.span.start, it.span.end) == span))
        {
            let text = Vec::from_iter(
                file.slice(clause.span).lines().flat_map(|line| line.split(';').take(1)),
            )
            .join(" ");
            let is_shown = folds.iter().any(|(rule, fold)| {
                let Some(position) = clauses(rule).iter().position(|it| it.span == clause.span)
                else {
                    return false;
                };
                let negated = with_clause(rule, position, true);
                let found = self.search.stopped_by(rule, position, fold, &negated);
                found
                    .inspect(|it| self.add_negative(&text, format!("`{text}` does not hold"), it))
                    .is_some()
            });
            if !is_shown {
                self.gaps.push(Diagnostic::new(
                    clause.span,
                    "no function was found in which only this clause fails",
                ));
            }
        }
    }

    /// What the source itself asks: its flags, and that a value is the same at each mention.
    fn add_mismatches(&mut self, rule: &Rule, fold: &Example) {
        let mut mismatches = Vec::new();
        for node in instructions(rule) {
            for flag in rule[node].kind.template().iter().flat_map(|template| template.flags.iter())
            {
                let (label, variation) = (label(rule, node), Variation::WithoutFlag(node, flag));
                mismatches.push((
                    format!("no {flag} {label}"),
                    format!("{label} is not `{flag}`"),
                    variation,
                ));
            }
        }
        for node in rule.node_ids().filter(|&node| matches!(rule[node].kind, NodeKind::Input)) {
            let label = label(rule, node);
            let reason = format!("{label} is not the same at each mention");
            mismatches.extend(
                (!rule.is_mask_variable(node))
                    .then(|| (format!("other {label}"), reason, Variation::Split(node))),
            );
        }
        for (name, reason, variation) in mismatches {
            let example = fold.varied(variation);
            if !self.search.fires(&example) {
                self.add_negative(&name, reason, &example);
            }
        }
    }
}

fn instructions(rule: &Rule) -> Vec<NodeId> {
    let is_instruction =
        |node: &NodeId| rule[*node].kind.template().is_some_and(|it| it.op != Op::Phi);
    rule.source.statements.iter().copied().filter(is_instruction).collect()
}

fn label(rule: &Rule, node: NodeId) -> &str {
    rule[node].name.as_deref().unwrap_or_default()
}
