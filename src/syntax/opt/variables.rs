//! The header `For:`: variables, and the items that they stand for in each instance of a rule.

use std::borrow::Cow;

use super::classes::classes_named;
use super::expression::function_named;
use super::flags::flags_named;
use super::instruction::{logical, operation};
use super::outline::{Header, Line, LineKind, Outline};
use super::parser::RuleParser;
use crate::ir::{Comparer, Diagnostic, PredicateForm, Span};
use crate::rule::{Assignment, NodeId, Test};
use crate::syntax::cursor::{Cursor, Parsed, Parser, Token};
use crate::syntax::grammar::at_builtin_type;
use crate::syntax::lexer::{Dialect, TokenKind};

const MAX_INSTANCES: usize = 1024;
const MAX_VARIABLES: usize = 32;

const CONSTANT_WORDS: [&str; 8] =
    ["true", "false", "null", "zeroinitializer", "undef", "poison", "nan", "inf"];
/// The other words that the parser looks for where a variable may stand.
const KEYWORDS: [&str; 18] = [
    "in",
    "to",
    "ret",
    "icmp",
    "fcmp",
    "call",
    "tail",
    "musttail",
    "notail",
    "load",
    "store",
    "phi",
    "getelementptr",
    "extractvalue",
    "insertvalue",
    "flags",
    "splat",
    "sizeof",
];

/// A variable, and what it stands for in one instance.
#[derive(Clone)]
pub struct Binding<'a> {
    name: &'a str,
    pub item: Cow<'a, str>,
    span: Span,
    /// Every item of the variable is a predicate.
    pub is_predicate: bool,
    /// Absent while the variable may be a predicate of either instruction.
    pub comparer: Option<Comparer>,
}

/// The bindings of each instance. The last header varies fastest.
pub fn instances<'a>(text: &'a str, outline: &Outline) -> Parsed<Vec<Vec<Binding<'a>>>> {
    let mut instances: Vec<Vec<Binding>> = vec![Vec::new()];
    for line in outline.lines.iter().filter(|line| line.kind == LineKind::Header(Header::For)) {
        let rows = HeaderParser::new(text, line).rows(&instances[0])?;
        if instances.len() * rows.len() > MAX_INSTANCES {
            let message = format!("a rule has at most {MAX_INSTANCES} instances");
            return Err(Diagnostic::new(line.span, message));
        }
        let extended =
            instances.iter().flat_map(|known| rows.iter().map(|row| [&known[..], row].concat()));
        instances = extended.collect();
    }
    Ok(instances)
}

pub fn assignment(bindings: &[Binding]) -> Assignment {
    let pair = |binding: &Binding| {
        (binding.name.to_string(), binding.item.split_whitespace().collect::<Vec<_>>().join(" "))
    };
    Assignment(bindings.iter().map(pair).collect())
}

pub fn is_predicate(word: &str) -> bool {
    [Comparer::ICmp, Comparer::FCmp].iter().any(|comparer| comparer.predicate(word).is_some())
}

/// The instruction, if only one has a predicate of this name.
pub fn sole_comparer(word: &str) -> Option<Comparer> {
    match (Comparer::ICmp.predicate(word), Comparer::FCmp.predicate(word)) {
        (Some(_), None) => Some(Comparer::ICmp),
        (None, Some(_)) => Some(Comparer::FCmp),
        _ => None,
    }
}

/// Whether an item is an opcode or flags, which `==` compares by name.
pub fn is_opcode_or_flags(item: &str) -> bool {
    operation(item).is_some() || logical(item).is_some() || flags_named(item).is_some()
}

/// Whether an item is put in as a word, and is not a constant.
fn is_name(item: &str) -> bool {
    let is_callable = function_named(item).is_some() || item.parse::<Test>().is_ok();
    !CONSTANT_WORDS.contains(&item)
        && (is_predicate(item) || is_opcode_or_flags(item) || is_callable)
}

struct HeaderParser<'a>(Cursor<'a>);

impl<'a> Parser<'a> for HeaderParser<'a> {
    fn cursor(&mut self) -> &mut Cursor<'a> {
        &mut self.0
    }
}

impl<'a> HeaderParser<'a> {
    fn new(text: &'a str, line: &Line) -> HeaderParser<'a> {
        let rest = &text[line.span.end as usize..];
        let end = line.span.end as usize + rest.find('\n').map_or(rest.len(), |at| at + 1);
        HeaderParser(Cursor::starting_at(&text[..end], Dialect::Rule, line.body.start))
    }

    fn at_line_end(&self) -> bool {
        matches!(self.0.kind(), TokenKind::Newline | TokenKind::End)
    }

    /// `p in eq, ne` or `(op, dual) in (and, or), (or, and)`.
    fn rows(&mut self, earlier: &[Binding]) -> Parsed<Vec<Vec<Binding<'a>>>> {
        let is_paired = self.0.eat('(');
        let mut names = vec![self.name()?];
        while is_paired && self.0.eat(',') {
            names.push(self.name()?);
        }
        if is_paired {
            self.0.expect(')')?;
        }
        check_names(&names, earlier)?;
        self.0.expect_word("in")?;
        let mut rows = Vec::new();
        while rows.is_empty() || rows.len() <= MAX_INSTANCES && self.0.eat(',') {
            let start = self.0.peek();
            if is_paired {
                rows.push(self.paired_row(&names)?);
            } else if let Some(comparer) = self.0.eat_keyword::<Comparer>() {
                let spelled = comparer.predicates().into_iter().map(|it| it.to_string().into());
                rows.extend(spelled.map(|item| vec![bind(&names[0], (item, start.span))]));
            } else {
                rows.push(vec![bind(&names[0], self.item()?)]);
            }
        }
        if rows.len() <= MAX_INSTANCES && !self.at_line_end() {
            return Err(self.0.expected("`,` or the end of the line"));
        }
        (0..names.len()).for_each(|column| classify(&mut rows, column));
        Ok(rows)
    }

    fn name(&mut self) -> Parsed<Token<'a>> {
        let is_type = at_builtin_type(&self.0);
        let name = self.0.expect_kind(TokenKind::Word, "a variable")?;
        let word = name.text;
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_';
        let is_taken = is_type
            || is_predicate(word)
            || is_opcode_or_flags(word)
            || word.parse::<PredicateForm>().is_ok()
            || KEYWORDS.iter().chain(&CONSTANT_WORDS).any(|&keyword| keyword == word);
        let fault = match word.chars().all(is_plain) {
            false => "is not in lower case",
            true if is_taken => "already has a meaning",
            true => return Ok(name),
        };
        Err(Diagnostic::new(name.span, format!("`{word}` cannot be a variable: it {fault}")))
    }

    fn paired_row(&mut self, names: &[Token<'a>]) -> Parsed<Vec<Binding<'a>>> {
        let start = self.0.offset();
        self.0.expect('(')?;
        let items = self.list(')', Self::item)?;
        if items.len() != names.len() {
            let message = format!("this needs {} items, one for each variable", names.len());
            return Err(Diagnostic::new(self.0.span_from(start), message));
        }
        Ok(names.iter().zip(items).map(|(name, item)| bind(name, item)).collect())
    }

    /// The text up to a comma or a closing parenthesis. A constant is parsed where it is used.
    fn item(&mut self) -> Parsed<(Cow<'a, str>, Span)> {
        let first = self.0.peek();
        let mut depth = 0u32;
        while !(self.at_line_end() || depth == 0 && (self.0.at(',') || self.0.at(')'))) {
            depth = depth + u32::from(self.0.at('(')) - u32::from(self.0.at(')'));
            self.0.advance();
        }
        let span = self.0.span_from(first.span.start);
        let item = self.0.text(span);
        if item.is_empty() {
            return Err(self.0.expected("an item"));
        }
        let is_lone_word = first.kind == TokenKind::Word && first.span == span;
        let is_known = is_name(item)
            || CONSTANT_WORDS.contains(&item)
            || item.starts_with('C')
            || classes_named(item).is_some();
        if is_lone_word && !is_known {
            let message = format!("`{item}` is not a predicate, an opcode, a flag or a constant");
            return Err(Diagnostic::new(span, message));
        }
        Ok((item.into(), span))
    }
}

fn check_names(names: &[Token], earlier: &[Binding]) -> Parsed<()> {
    for (position, name) in names.iter().enumerate() {
        let before = earlier.iter().map(|it| it.name);
        let mut before = before.chain(names[..position].iter().map(|it| it.text));
        let message = if earlier.len() + position >= MAX_VARIABLES {
            format!("a rule has at most {MAX_VARIABLES} variables")
        } else if before.any(|other| other == name.text) {
            format!("`{}` is defined twice", name.text)
        } else {
            continue;
        };
        return Err(Diagnostic::new(name.span, message));
    }
    Ok(())
}

fn bind<'a>(name: &Token<'a>, (item, span): (Cow<'a, str>, Span)) -> Binding<'a> {
    Binding { name: name.text, item, span, is_predicate: false, comparer: None }
}

/// `ult` is told by the company it keeps, and `true` and `false` alone are constants.
fn classify(rows: &mut [Vec<Binding>], column: usize) {
    let items = || rows.iter().map(|row| &*row[column].item);
    let are_predicates = items().all(is_predicate) && items().any(is_name);
    let comparer = items().find_map(sole_comparer);
    for row in rows {
        (row[column].is_predicate, row[column].comparer) = (are_predicates, comparer);
    }
}

impl<'a> RuleParser<'a> {
    pub fn binding(&self, word: &str) -> Option<&Binding<'a>> {
        self.bindings.iter().find(|binding| binding.name == word)
    }

    /// The item that a variable stands for, or else the word itself.
    pub fn resolve(&self, word: &'a str) -> Cow<'a, str> {
        self.binding(word).map_or(word.into(), |binding| binding.item.clone())
    }

    /// Notes which instruction a variable is a predicate of, unless that is known.
    pub fn settle_comparer(&mut self, word: &str, comparer: Comparer) {
        for binding in self.bindings.iter_mut().filter(|binding| binding.name == word) {
            binding.comparer.get_or_insert(comparer);
        }
    }

    /// The constant that the variable in `token` stands for, if it is a variable.
    pub fn constant_item(&mut self, token: Token<'a>) -> Parsed<Option<NodeId>> {
        let Some(binding) = self.binding(token.text) else { return Ok(None) };
        if is_name(&binding.item) || binding.is_predicate {
            return Err(Diagnostic::new(token.span, format!("`{}` is not a value", token.text)));
        }
        let inside = self.cursor_over(binding.span);
        // An item sees no variable, so it cannot lead back to itself.
        let bindings = std::mem::take(&mut self.bindings);
        let outside = std::mem::replace(&mut self.cursor, inside);
        let value = self.operand().and_then(|value| match self.at_line_end() {
            true => Ok(Some(value)),
            false => Err(self.cursor.expected("the end of the item")),
        });
        (self.cursor, self.bindings) = (outside, bindings);
        value
    }

    /// The answer of `op == and` or `wrap != nsw`, if such a test starts here.
    pub fn name_test(&mut self) -> Parsed<Option<bool>> {
        let (before, first) = (self.cursor.clone(), self.cursor.advance());
        let left = self.resolve(first.text);
        let Some(equal) = self.eat_equality().filter(|_| is_opcode_or_flags(&left)) else {
            self.cursor = before;
            return Ok(None);
        };
        let right = self.resolve(self.cursor.peek().text);
        if !is_opcode_or_flags(&right) {
            return Err(self.cursor.expected("an opcode or a flag"));
        }
        self.cursor.advance();
        let meaning = |item: &str| (operation(item), logical(item), flags_named(item));
        Ok(Some((meaning(&left) == meaning(&right)) == equal))
    }

    /// True for `==`, and false for `!=`.
    pub fn eat_equality(&mut self) -> Option<bool> {
        [("==", true), ("!=", false)]
            .into_iter()
            .find_map(|(operator, equal)| self.cursor.eat_text(operator).then_some(equal))
    }
}
