//! A proof at fixed types can be read as a general rule in several ways. The prover picks one.

use std::path::Path;

use super::agreement::{Disagreement, disagreement};
use super::to_rule::{Converter, is_assumption, own_typing};
use crate::ir::{Attr, Attribute, Diagnostic, Function, Holder, Place, Role, Span};
use crate::rule::Rule;
use crate::semantics::Definition;
use crate::solve::Limit;
use crate::syntax::parse_rules;
use crate::verify::{Options, Verdict, verify_rule};

/// Enough to find a counterexample, and the same on every machine.
const SEARCH: Limit = Limit::Steps(300_000);
pub const MAX_INSTRUCTIONS: usize = 500;

pub type Converted<T> = Result<T, Diagnostic>;

/// From the most useful to the most faithful.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    /// A literal is the same number at every width.
    Literal,
    /// At i8, 7 is the top bit's position and -128 the least number.
    Relative,
    /// Parameters stay values, and assumptions stay instructions.
    Verbatim,
}

pub fn no_form(span: Span, what: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(span, format!("{what} cannot be written in a rule"))
}

/// `fold` for `@src_fold` or `@fold`, and the file's stem for `@src`.
pub fn name_of_rule(file: &str, function: &str) -> String {
    let own = function.strip_prefix("src").unwrap_or(function).trim_start_matches(['_', '.']);
    let stem = Path::new(file).file_stem().unwrap_or_default().to_string_lossy();
    let name = if own.is_empty() { stem.trim_matches(['<', '>']) } else { own };
    // A quoted name may hold what would end the line.
    name.replace(|c: char| c.is_control() || c == ';' || c == '\\', "_")
}

/// Of the readings that agree with the pair at its own types, the text of the first that is not
/// refuted at others, or else of the first.
pub fn rule_from_pair(name: &str, pair: [Definition; 2]) -> Converted<String> {
    let [source, target] = pair.map(|side| side.function);
    check(source, target)?;
    let options = Options { limit: SEARCH, ..Options::default() };
    let (mut tried, mut refuted, mut fault) = (Vec::new(), None, String::new());
    for reading in [Reading::Literal, Reading::Relative, Reading::Verbatim] {
        let text = Converter::new(source, target, reading).rule(name, target)?;
        if tried.contains(&text) {
            continue;
        }
        tried.push(text.clone());
        match faithful_rule(&text, pair) {
            Ok(rule) if verify_rule(&rule, &options).verdict != Verdict::Refuted => {
                return Ok(text);
            }
            Ok(_) => refuted = refuted.or(Some(text)),
            Err(reason) => fault = reason,
        }
    }
    refuted.ok_or_else(|| Diagnostic::new(source.span, fault))
}

/// The rule in `text`, unless it is right where the pair is wrong or wrong where that is right.
fn faithful_rule(text: &str, pair: [Definition; 2]) -> Result<Rule, String> {
    let [source, target] = pair.map(|side| side.function);
    let rule = (parse_rules(text).remove(0).single())
        .map_err(|error| format!("this pair is no rule: {}", error.diagnostic().message))?;
    let Some(typing) = own_typing(&rule, source, target) else {
        return Err("this pair is no rule at its own types".into());
    };
    match disagreement((&rule, &typing), &[pair], true) {
        Some(Disagreement::OnlyPairIsWrong) => {
            Err("this pair is wrong in a way that a rule cannot show".into())
        }
        // A rule's inputs may be partly undef. To be wrong for those alone is worth knowing.
        Some(_) if disagreement((&rule, &typing), &[pair], false).is_some() => {
            let is_kept = |(holder, it): &(Holder, &Attribute)| {
                *holder != Holder::Result && it.kind == Attr::NoUndef
            };
            Err(match promises(source).find(|promise| !is_kept(promise)) {
                Some((_, dropped)) => {
                    format!("the attribute `{}` cannot be written in a rule", dropped.name)
                }
                None => "this pair is right for a reason that a rule cannot state".into(),
            })
        }
        _ => Ok(rule),
    }
}

/// What is promised of the result and of the parameters.
fn promises(function: &Function) -> impl Iterator<Item = (Holder, &Attribute)> {
    let lists = function.attributes.lists().filter(|(holder, _)| *holder != Holder::Function);
    lists.flat_map(|(holder, list)| {
        let roles = list.roles(holder.on_definition());
        let promises = roles.filter(|(_, role)| !matches!(role, Role::Inert | Role::Abi));
        promises.map(move |(attribute, _)| (holder, attribute))
    })
}

/// An attribute of the function that changes what its instructions mean.
fn mode(function: &Function) -> Option<&Attribute> {
    let mut roles = function.attributes.function.roles(Place::Function);
    let found = roles.find(|(attribute, role)| match attribute.kind {
        // It bears only on calls, which a rule cannot have.
        Attr::Convergent => false,
        Attr::VScaleRange => true,
        _ => matches!(role, Role::Mode | Role::Unmodelled),
    });
    found.map(|(attribute, _)| attribute)
}

fn check(source: &Function, target: &Function) -> Converted<()> {
    let types =
        [source, target].map(|side| side.parameters.iter().map(|it| &it.ty).chain([&side.result]));
    let [source_types, target_types] = types;
    if source_types.ne(target_types) {
        return Err(Diagnostic::new(target.span, "the two functions have different signatures"));
    }
    for function in [source, target] {
        let what = match (mode(function), function.blocks.len(), function.instructions.len()) {
            (Some(attribute), ..) => format!("the attribute `{}`", attribute.name),
            (_, 2.., _) => "a function with more than one block".to_string(),
            (_, _, MAX_INSTRUCTIONS..) => {
                format!("a function of {MAX_INSTRUCTIONS} instructions or more")
            }
            _ => continue,
        };
        return Err(no_form(function.span, what));
    }
    // Dropping what only the target promises would turn a wrong pair into a right rule.
    if let Some((_, extra)) = promises(target).find(|&it| promises(source).all(|other| other != it))
    {
        return Err(no_form(target.span, format!("`{}` on the target alone", extra.name)));
    }
    // The prover gives no verdict on such a pair, so it could not tell an unfaithful rule.
    let mut changes = source.attributes.changes_to(&target.attributes, Holder::on_definition);
    if let Some((_, change)) =
        changes.find(|(_, it)| !matches!(it.role, Role::Checked | Role::Mode))
    {
        return Err(no_form(target.span, format!("a change of `{}`", change.attribute.name)));
    }
    let assumptions =
        |side: &Function| side.instructions.iter().filter(|it| is_assumption(it)).count();
    if assumptions(target) > assumptions(source) {
        return Err(no_form(target.span, "an assumption of the target alone"));
    }
    Ok(())
}
