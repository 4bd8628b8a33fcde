//! Which value, block, type or global a capture stands for.
//!
//! A capture that the checks also define may have any name. Any other stands for something that is
//! written elsewhere, such as a parameter. Only the name of its variable tells which, since
//! `update_test_checks.py` makes that of the name in the IR.

use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};

use super::pattern::Checks;
use super::tokens::{rewrite, tokens};
use crate::ir::{Diagnostic, Function, Module, Parameter, Span, Type};
use crate::syntax::cursor::Token;
use crate::syntax::lexer::TokenKind;
use crate::syntax::ll::number_in;

/// A line of IR, and the check that it comes from.
pub type Written = (String, Span);

/// What the names of a function's captures rest on.
#[derive(Default)]
pub struct Naming {
    /// The parameters and blocks that were found by the names of variables.
    pub found: Vec<String>,
    /// A capture that was taken for the one of several candidates that was left over.
    pub left_over: Option<Diagnostic>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Parameter,
    Value,
    Block,
}

/// The first mention of a name.
#[derive(Clone, Copy)]
struct Mention {
    span: Span,
    is_block: bool,
    /// If an integer type is written before it.
    width: Option<u32>,
}

/// A stand-in whose variable is made of no name, with that variable.
type Unexplained<'a> = (String, &'a str, Mention);

impl Mention {
    fn may_be(self, parameter: &Parameter) -> bool {
        self.width.is_none_or(|width| parameter.ty == Type::Int(width))
    }
}

/// The local names in the lines of one function.
struct Locals<'a> {
    checks: &'a Checks<'a>,
    source: &'a Function,
    defined: IndexMap<String, Role>,
    mentioned: IndexMap<String, Mention>,
    /// For each stand-in that is not defined, the defined name or the type that it is.
    meanings: HashMap<String, String>,
}

/// The variable that `update_test_checks.py` makes of a name; a number follows `numbered`.
fn variable_for(name: &str, numbered: &str) -> String {
    match number_in(name) {
        Some(_) => format!("{numbered}{name}"),
        None => name.replace(['.', '-'], "_").to_uppercase(),
    }
}

fn is_variable_for_local(variable: &str, name: &str) -> bool {
    let variable = variable.to_uppercase();
    // The script writes `%.` as `%dot`.
    let dotted = name.strip_prefix('.').map(|rest| format!("dot{rest}"));
    let mut spellings = [Some(name), dotted.as_deref()].into_iter().flatten();
    spellings.any(|name| variable_for(name, "TMP") == variable)
}

/// The name of a global. A capture that nothing explains gets one that is declared nowhere.
pub fn global_name(written: &str, checks: &Checks, input: &Module) -> String {
    let Some(variable) = checks.variable(written) else { return written.into() };
    let only = |names: &mut dyn Iterator<Item = String>| {
        let names = names.filter(|name| variable_for(name, "GLOB") == variable);
        let mut names: IndexSet<String> = names.collect();
        names.pop().filter(|_| names.is_empty())
    };
    let mut declared = input.globals.keys().chain(input.functions.keys()).map(|it| it.to_string());
    // A new global may be captured where it is defined, and named where it is used.
    let used = checks.lines.iter().filter(|line| line.text.contains('@'));
    let used = used.flat_map(|line| tokens(&line.text)).filter(|it| it.kind == TokenKind::Global);
    (only(&mut declared).or_else(|| only(&mut used.map(|token| token.name().into()))))
        .unwrap_or_else(|| format!("\"[[{variable}]]\""))
}

/// The named type that a capture outside a function stands for.
pub fn type_name(written: &str, checks: &Checks, types: &[String]) -> Option<String> {
    let variable = checks.variable(written)?;
    let mut types = types.iter().filter(|name| is_variable_for_local(variable, name));
    types.next().filter(|_| types.next().is_none()).cloned()
}

/// Replaces the stand-ins for locals. The first line is the header.
pub fn name_locals(
    lines: &mut Vec<Written>,
    checks: &Checks,
    source: &Function,
    types: &[String],
) -> Result<Naming, Diagnostic> {
    let mut locals = Locals::new(lines, checks, source);
    let mut naming = Naming::default();
    let mut unexplained = Vec::new();
    for (name, &mention) in &locals.mentioned {
        let Some(variable) = checks.variable(name) else { continue };
        if locals.defined.contains_key(name) {
            continue;
        }
        match locals.candidates(variable, mention, types).as_slice() {
            [] => unexplained.push((name.clone(), variable, mention)),
            [only] => _ = locals.meanings.insert(name.clone(), only.to_string()),
            [first, second, ..] => {
                let message = format!("`[[{variable}]]` may be `%{first}` or `%{second}`");
                return Err(Diagnostic::new(mention.span, message));
            }
        }
    }
    let is_local = |name: &&String| locals.defined.contains_key(*name);
    naming.found = locals.meanings.values().filter(is_local).cloned().collect();

    // An entry block without a label is mentioned only by phis.
    let has_entry_label = lines.get(1).is_some_and(|(text, _)| label(&tokens(text)).is_some());
    let is_block = |(_, _, mention): &(_, _, Mention)| mention.is_block;
    if !has_entry_label && let Some(position) = unexplained.iter().position(is_block) {
        let (name, variable, mention) = unexplained.remove(position);
        if unexplained.iter().any(is_block) || !is_only_in_phis(&name, lines) {
            unexplained.insert(position, (name, variable, mention));
        } else {
            lines.insert(1, (format!("{name}:"), lines[0].1));
            locals.defined.insert(name, Role::Block);
        }
    }
    for (name, variable, mention) in &unexplained {
        let Some(left) = locals.left_over(variable, *mention, &unexplained) else {
            let what = if mention.is_block { "block" } else { "value" };
            let message = format!("the checks do not say which {what} `[[{variable}]]` is");
            return Err(Diagnostic::new(mention.span, message));
        };
        if mention.is_block || source.parameters.iter().filter(|it| mention.may_be(it)).count() > 1
        {
            let message = format!("`[[{variable}]]` is taken for `%{left}`, which nothing else is");
            naming.left_over = Some(Diagnostic::new(mention.span, message));
        }
        locals.meanings.insert(name.clone(), left);
    }
    locals.rename(lines);
    Ok(naming)
}

fn label<'a>(tokens: &[Token<'a>]) -> Option<Token<'a>> {
    tokens.first().copied().filter(|token| token.kind == TokenKind::Label)
}

pub fn is_label(text: &str) -> bool {
    matches!(tokens(text)[..], [only] if only.kind == TokenKind::Label)
}

fn is_phi(tokens: &[Token]) -> bool {
    tokens.get(2).is_some_and(|token| token.text == "phi")
}

fn is_only_in_phis(name: &str, lines: &[Written]) -> bool {
    let has_name = |tokens: &Vec<Token>| tokens.iter().any(|token| token.name() == name);
    lines.iter().map(|(text, _)| tokens(text)).filter(has_name).all(|tokens| is_phi(&tokens))
}

impl<'a> Locals<'a> {
    fn new(lines: &[Written], checks: &'a Checks<'a>, source: &'a Function) -> Locals<'a> {
        let mut defined: IndexMap<String, Role> = IndexMap::new();
        let mut mentioned = IndexMap::new();
        for (index, (text, span)) in lines.iter().enumerate() {
            let tokens = tokens(text);
            defined.extend(label(&tokens).map(|label| (label.name().into(), Role::Block)));
            for (at, token) in tokens.iter().enumerate() {
                if token.kind != TokenKind::Local {
                    continue;
                }
                let text = |at: usize| tokens.get(at).map_or("", |token| token.text);
                let (before, after) = (text(at.wrapping_sub(1)), text(at + 1));
                // Without a type before it, a name in the header is a type.
                let ends_parameter = matches!(after, "," | ")") && !matches!(before, "," | "(");
                if index == 0 && ends_parameter {
                    defined.insert(token.name().into(), Role::Parameter);
                } else if at == 0 && after == "=" {
                    defined.insert(token.name().into(), Role::Value);
                } else {
                    let is_block = before == "label"
                        || is_phi(&tokens) && (before, after) == (",", "]")
                        || text(at.wrapping_sub(4)) == "blockaddress";
                    // Before a callee stands the type of its result.
                    let digits = before.strip_prefix('i').filter(|_| after != "(");
                    let width = digits.and_then(|digits| digits.parse().ok());
                    let mention = Mention { span: *span, is_block, width };
                    mentioned.entry(token.name().into()).or_insert(mention);
                }
            }
        }
        // The input's header need not write the numbers of its parameters.
        if !defined.iter().any(|it| *it.1 == Role::Parameter && checks.variable(it.0).is_some()) {
            let numbered = source.parameters.iter().filter(|it| number_in(&it.name).is_some());
            defined.extend(numbered.map(|it| (it.name.to_string(), Role::Parameter)));
        }
        Locals { checks, source, defined, mentioned, meanings: HashMap::new() }
    }

    /// The names of which the script would make this variable.
    fn candidates<'s>(&'s self, variable: &str, at: Mention, types: &'s [String]) -> Vec<&'s str> {
        let fits = |name: &str| match self.checks.variable(name) {
            // A label `.next:` is captured as `_NEXT`, and its uses as `DOTNEXT`.
            Some(other) => {
                at.is_block
                    && other.strip_prefix('_').is_some_and(|it| variable == format!("DOT{it}"))
            }
            None => is_variable_for_local(variable, name),
        };
        let locals = self.defined.iter().filter(|(name, role)| self.suits(name, **role, at));
        let names = locals.map(|(name, _)| name).chain(types.iter().filter(|_| !at.is_block));
        let names: IndexSet<&str> = names.map(String::as_str).filter(|name| fits(name)).collect();
        names.into_iter().collect()
    }

    /// Whether a defined name has the role and the type that a mention needs.
    fn suits(&self, name: &str, role: Role, at: Mention) -> bool {
        let parameter = self.source.parameters.iter().find(|it| *it.name == *name);
        (role == Role::Block) == at.is_block
            && (role != Role::Parameter || parameter.is_none_or(|it| at.may_be(it)))
    }

    /// The parameter or block that nothing else mentions, if this is the one capture that lacks a
    /// meaning: of all, or of those whose names differ only in a final number. The script keeps
    /// the names of variables when it updates a test, so they may be out of date.
    fn left_over(
        &self,
        variable: &str,
        at: Mention,
        unexplained: &[Unexplained],
    ) -> Option<String> {
        let is_redefined = |name: &String| self.checks.variable(name) == Some(variable);
        if variable.is_empty() || self.defined.keys().any(is_redefined) {
            return None;
        }
        let is_free = |&(name, &role): &(&String, &Role)| {
            role != Role::Value
                && self.suits(name, role, at)
                && self.checks.variable(name).is_none()
                && !self.mentioned.contains_key(name)
                && !self.meanings.values().any(|meaning| meaning == name)
        };
        let only_among = |is_akin: &dyn Fn(&str) -> bool| {
            let rivals =
                unexplained.iter().filter(|it| it.2.is_block == at.is_block && is_akin(it.1));
            let free = self.defined.iter().filter(is_free).map(|(name, _)| name);
            let mut free = free.filter(|name| is_akin(&variable_for(name, "TMP")));
            free.next().filter(|_| free.next().is_none() && rivals.count() == 1).cloned()
        };
        let stem = |name: &str| name.trim_end_matches(|c: char| c.is_ascii_digit()).to_string();
        only_among(&|_| true).or_else(|| only_among(&|other| stem(other) == stem(variable)))
    }

    /// Gives each defined capture a name that a reader of a counterexample knows.
    fn rename(&self, lines: &mut [Written]) {
        let source = self.source;
        let parameters = source.parameters.iter().map(|it| &it.name);
        let values = source.instructions.iter().filter_map(|it| it.name.as_ref());
        let known = parameters.chain(values).chain(source.blocks.iter().map(|it| &it.name));
        let is_plain = |name: &str| number_in(name).is_none() && !name.starts_with('"');
        let known: HashMap<String, &str> =
            known.filter(|it| is_plain(it)).map(|it| (variable_for(it, ""), &**it)).collect();
        let mut taken: HashSet<String> =
            self.defined.keys().chain(self.mentioned.keys()).cloned().collect();
        let mut names = HashMap::new();
        for stand_in in self.defined.keys() {
            let Some(variable) = self.checks.variable(stand_in) else { continue };
            let stem = match known.get(variable) {
                Some(name) => name.to_string(),
                None if variable.starts_with(|c: char| c.is_ascii_alphabetic()) => {
                    variable.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_")
                }
                None => "unnamed".into(),
            };
            let (mut name, mut copy) = (stem.clone(), 1);
            while !taken.insert(name.clone()) {
                copy += 1;
                name = format!("{stem}.{copy}");
            }
            names.insert(stand_in.as_str(), name);
        }
        for (text, _) in lines {
            *text = rewrite(text, |token| {
                let written = token.name();
                let meant = self.meanings.get(&*written).map_or(&*written, String::as_str);
                let name = names.get(meant).map_or(meant, String::as_str);
                match token.kind {
                    TokenKind::Local => Some(format!("%{name}")),
                    TokenKind::Label => Some(format!("{name}:")),
                    _ => None,
                }
            });
        }
    }
}
