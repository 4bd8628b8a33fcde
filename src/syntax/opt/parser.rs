//! One rule: its headers, its two sides, and the names in scope.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::expression::is_symbol;
use super::outline::{Header, Line, LineKind, Outline};
use super::phi::Edges;
use super::variables::{Binding, assignment};
use crate::ir::{Diagnostic, Flags, Intrinsic, LaneVar, Lanes, Op, Span, Type, TypeVar};
use crate::rule::{
    Annotation, Carry, Draft, LaneFreedom, Node, NodeId, NodeKind, Predicate, PredicateKind, Rule,
    RuleError, Side, TypeSystem, Written,
};
use crate::syntax::attribute::AttributeGrammar;
use crate::syntax::cursor::{Cursor, Parsed, Parser, Token};
use crate::syntax::grammar::Grammar;
use crate::syntax::lexer::{Dialect, TokenKind};

const MAX_LINES: usize = 1000;
/// Instructions, operands and the parts of constant expressions.
const MAX_NODES: usize = 20_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Source,
    Target,
    Precondition,
}

pub struct RuleParser<'a> {
    text: &'a str,
    pub cursor: Cursor<'a>,
    pub part: Part,
    pub nodes: Vec<Node>,
    /// What the source calls with `tail`.
    pub tail_calls: Vec<Op>,
    /// The variables of `For:` in this instance.
    pub bindings: Vec<Binding<'a>>,
    /// The `i1` literals that are answers of tests of predicates.
    pub answers: FxHashMap<NodeId, bool>,
    /// The literals that were written as float classes.
    pub class_masks: FxHashMap<NodeId, u32>,
    /// The error that is on its way up only says that this instance is outside the rule.
    pub is_outside: bool,
    pub carries: Vec<Carry>,
    /// Those of the instruction that is being read.
    pub pending_carries: Vec<(Flags, Vec<NodeId>)>,
    pub edges: Option<Edges<'a>>,
    annotations: Vec<Annotation>,
    /// What `%x` and `C1` mean at this point.
    scope: FxHashMap<String, NodeId>,
    /// What they meant at the end of the source.
    source_scope: FxHashMap<String, NodeId>,
    /// And at the end of the target, once that has been read.
    target_scope: FxHashMap<String, NodeId>,
    type_names: IndexSet<String>,
    lane_names: IndexSet<String>,
    /// The error that is on its way up is about something that is not modelled.
    unsupported: bool,
}

impl<'a> Parser<'a> for RuleParser<'a> {
    fn cursor(&mut self) -> &mut Cursor<'a> {
        &mut self.cursor
    }
}

impl<'a> Grammar<'a> for RuleParser<'a> {
    fn named_type(&mut self, name: Token<'a>) -> Parsed<Type> {
        if name.kind == TokenKind::Local {
            return Err(self.unsupported(name.span, "a named struct type"));
        }
        if !is_variable_name(name.text) {
            return Err(Diagnostic::new(name.span, format!("`{}` is not a type", name.text)));
        }
        Ok(Type::Var(TypeVar(self.type_names.insert_full(name.text.into()).0 as u32)))
    }

    fn named_lanes(&mut self, name: Token<'a>) -> Parsed<Lanes> {
        if !is_variable_name(name.text) {
            let message = format!("`{}` is not a number of lanes", name.text);
            return Err(Diagnostic::new(name.span, message));
        }
        Ok(Lanes::Var(LaneVar(self.lane_names.insert_full(name.text.into()).0 as u32)))
    }
}

impl<'a> AttributeGrammar<'a> for RuleParser<'a> {}

/// Whether a word can name a type or a number of lanes.
pub fn is_variable_name(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_uppercase()) && !is_symbol(word)
}

/// The statements of a side, and the operand of its `ret`.
#[derive(Default)]
struct Body {
    statements: Vec<NodeId>,
    returned: Option<NodeId>,
}

impl<'a> RuleParser<'a> {
    fn new(text: &'a str, bindings: Vec<Binding<'a>>) -> RuleParser<'a> {
        RuleParser {
            text,
            cursor: Cursor::new("", Dialect::Rule),
            part: Part::Source,
            nodes: Vec::new(),
            tail_calls: Vec::new(),
            bindings,
            answers: FxHashMap::default(),
            class_masks: FxHashMap::default(),
            is_outside: false,
            carries: Vec::new(),
            pending_carries: Vec::new(),
            edges: None,
            annotations: Vec::new(),
            scope: FxHashMap::default(),
            source_scope: FxHashMap::default(),
            target_scope: FxHashMap::default(),
            type_names: IndexSet::new(),
            lane_names: IndexSet::new(),
            unsupported: false,
        }
    }

    /// One instance of a rule, unless it is outside the rule.
    pub fn parse(
        text: &'a str,
        outline: &Outline,
        bindings: Vec<Binding<'a>>,
    ) -> Result<Option<Rule>, RuleError> {
        let mut parser = RuleParser::new(text, bindings);
        let rule = match parser.rule(outline) {
            Ok(rule) => rule,
            Err(_) if parser.has_variables() && parser.is_excluded(outline) => return Ok(None),
            Err(diagnostic) => {
                let kind =
                    if parser.unsupported { RuleError::Unsupported } else { RuleError::Malformed };
                return Err(kind(diagnostic).in_instance(&assignment(&parser.bindings)));
            }
        };
        let never_holds = rule.precondition.as_ref().is_some_and(|it| !it.may_be(true));
        if parser.has_variables() && never_holds {
            return Ok(None);
        }
        let draft = Draft {
            rule,
            annotations: parser.annotations,
            type_names: parser.type_names.into_iter().collect(),
            lane_names: parser.lane_names.into_iter().collect(),
        };
        let malformed = |why| RuleError::Malformed(why).in_instance(&assignment(&parser.bindings));
        let mut rule = draft.finish().map_err(malformed)?;
        if outline.header_text(Header::Lanes, text).is_none() && rule.is_lane_wise() {
            rule.lanes = outline.default_lanes;
        }
        Ok(Some(rule))
    }

    /// An instance that is outside the rule need not be well formed, so its precondition is read
    /// alone, as a source is: every name in it is taken to exist.
    fn is_excluded(&self, outline: &Outline) -> bool {
        let mut parser = RuleParser::new(self.text, self.bindings.clone());
        let mut lines = outline.lines.iter().filter(|it| it.kind == LineKind::Header(Header::Pre));
        self.is_outside
            || lines.any(|line| match parser.whole_line(line, Self::predicate) {
                Ok(predicate) => !predicate.may_be(true),
                Err(_) => parser.is_outside,
            })
    }

    fn rule(&mut self, outline: &Outline) -> Parsed<Rule> {
        let lines = &outline.lines[..];
        if let Some(line) = lines.get(MAX_LINES) {
            return Err(Diagnostic::new(
                line.span,
                format!("a rule has at most {MAX_LINES} lines"),
            ));
        }
        let is_header = |line: &&Line| !matches!(line.kind, LineKind::Statement | LineKind::Arrow);
        let (headers, lines) = lines.split_at(lines.iter().take_while(is_header).count());
        check_headers(headers, self.text)?;
        let Some(position) = lines.iter().position(|line| line.kind == LineKind::Arrow) else {
            self.body(lines)?;
            let first = outline.lines.first().map_or(outline.span, |line| line.span);
            let is_stray =
                lines.is_empty() && outline.header_text(Header::Name, self.text).is_none();
            let message = if is_stray {
                "a header must come before its rule"
            } else {
                "this rule has no `=>`"
            };
            return Err(Diagnostic::new(first, message));
        };
        let arrow = lines[position].span;

        let source = self.body(&lines[..position])?;
        let source = self.source_side(source, arrow)?;
        self.source_scope = self.scope.clone();
        self.part = Part::Target;
        let target = self.body(&lines[position + 1..])?;
        let target = self.target_side(target, source.root, arrow)?;

        // The precondition sees the source's values, and the constants that the target defines.
        let mut source_scope = std::mem::take(&mut self.source_scope);
        source_scope.extend(self.scope.extract_if(|name, _| is_symbol(name)));
        self.target_scope = std::mem::replace(&mut self.scope, source_scope);
        self.part = Part::Precondition;
        let mut rule = Rule {
            name: outline.header_text(Header::Name, self.text).map(String::from),
            expects_refutation: false,
            assignment: assignment(&self.bindings),
            requires: None,
            lanes: LaneFreedom::default(),
            only_if_smaller: false,
            precondition: None,
            nodes: Vec::new(),
            source,
            target,
            carries: std::mem::take(&mut self.carries),
            edge: self.edges.map(|edges| edges.selector),
            types: TypeSystem::default(),
            span: outline.span,
        };
        headers.iter().try_for_each(|line| self.header(line, &mut rule))?;
        rule.nodes = std::mem::take(&mut self.nodes);
        Ok(rule)
    }

    fn header(&mut self, line: &Line, rule: &mut Rule) -> Parsed<()> {
        let body = &self.text[line.body.range()];
        match line.kind {
            LineKind::Header(Header::Expect) => {
                if !matches!(body, "refuted" | "proved") {
                    return Err(Diagnostic::new(line.span, "`Expect:` is `refuted` or `proved`"));
                }
                rule.expects_refutation = body == "refuted";
            }
            LineKind::Header(Header::Widths) => {
                let widths = body.parse().map_err(|text: String| Diagnostic::new(line.span, text));
                rule.types.widths = Some(widths?);
            }
            LineKind::Header(Header::Lanes) => {
                rule.lanes = body.parse().map_err(|why: &str| Diagnostic::new(line.span, why))?;
            }
            LineKind::Header(Header::When) => {
                if body != "smaller" {
                    return Err(Diagnostic::new(line.span, "`When:` can only be `smaller`"));
                }
                rule.only_if_smaller = true;
            }
            LineKind::Header(Header::Requires) => {
                rule.requires = Some(self.whole_line(line, Self::requirement)?);
            }
            LineKind::Header(Header::Pre) => {
                let next = self.whole_line(line, Self::predicate)?;
                rule.precondition = Some(match rule.precondition.take() {
                    Some(earlier) => conjunction(earlier, next),
                    None => next,
                });
            }
            _ => {}
        }
        Ok(())
    }

    fn whole_line<T>(
        &mut self,
        line: &Line,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        let rest = &self.text[line.span.end as usize..];
        let end = line.span.end as usize + rest.find('\n').map_or(rest.len(), |at| at + 1);
        self.cursor = self.cursor_over(Span { end: end as u32, ..line.body });
        let parsed = parse(self)?;
        if !self.at_line_end() {
            return Err(self.cursor.expected("the end of the line"));
        }
        Ok(parsed)
    }

    /// A cursor that sees nothing after `span`.
    pub fn cursor_over(&self, span: Span) -> Cursor<'a> {
        let mut cursor = Cursor::new(&self.text[..span.end as usize], Dialect::Rule);
        cursor.seek(span.start);
        cursor
    }

    pub fn at_line_end(&self) -> bool {
        matches!(self.cursor.kind(), TokenKind::Newline | TokenKind::End)
    }

    fn body(&mut self, lines: &[Line]) -> Parsed<Body> {
        let mut body = Body::default();
        for line in lines {
            if line.kind == LineKind::Arrow {
                let message = "a rule has one `=>`; start the next with `Name:` or a blank line";
                return Err(Diagnostic::new(line.span, message));
            }
            if self.text[line.span.range()].ends_with(':') {
                return Err(self.unsupported(line.span, "control flow in a rule"));
            }
            if body.returned.is_some() {
                return Err(Diagnostic::new(line.span, "nothing can follow `ret`"));
            }
            self.whole_line(line, |parser| parser.statement(line.span, &mut body))?;
        }
        Ok(body)
    }

    fn statement(&mut self, span: Span, body: &mut Body) -> Parsed<()> {
        if self.cursor.eat_word("ret") {
            body.returned = Some(self.operand()?);
            return Ok(());
        }
        if matches!(self.cursor.word(), Some("define" | "declare" | "target" | "source_filename")) {
            let message = "this is LLVM IR, which `tv` checks and `convert` turns into rules";
            return Err(self.cursor.error(message));
        }
        let first = self.cursor.peek();
        let is_constant = self.cursor.word().is_some_and(is_symbol);
        let name = (is_constant || first.kind == TokenKind::Local).then(|| spelling(first));
        if name.is_some() {
            self.cursor.advance();
            self.cursor.expect('=')?;
        }
        let id = match &name {
            Some(name) if is_constant => return self.define_constant(name, first.span),
            Some(_) => self.value_definition()?,
            None => self.effect()?,
        };
        let node = &mut self.nodes[id.index()];
        (node.name, node.span) = (name.clone(), span);
        if let Some(name) = name
            && let Some(earlier) = self.scope.insert(name.clone(), id)
        {
            let fault = match self.nodes[earlier.index()].kind {
                _ if body.statements.contains(&earlier) => Some("is defined twice"),
                NodeKind::Input => Some("is already used as an input"),
                _ => None,
            };
            if let Some(fault) = fault {
                return Err(Diagnostic::new(first.span, format!("`{name}` {fault}")));
            }
        }
        body.statements.push(id);
        Ok(())
    }

    /// Alive-NJ's `C3 = C1 + C2`, which names an expression.
    fn define_constant(&mut self, name: &str, span: Span) -> Parsed<()> {
        if self.part != Part::Target {
            return Err(Diagnostic::new(span, "only the target can define a constant"));
        }
        let value = self.operand()?;
        if matches!(self.nodes[value.index()].name.as_deref(), Some(name) if !is_symbol(name)) {
            return Err(Diagnostic::new(span, format!("`{name}` must be a constant expression")));
        }
        match self.scope.insert(name.into(), value) {
            Some(_) => Err(Diagnostic::new(span, format!("`{name}` is defined twice"))),
            None => Ok(()),
        }
    }

    fn source_side(&self, body: Body, arrow: Span) -> Parsed<Side> {
        let mut backwards = body.statements.iter().rev().copied();
        let last =
            backwards.find(|&id| !self.is_assumption(id)).or(body.statements.last().copied());
        let root = body.returned.or(last);
        let root = root.ok_or_else(|| Diagnostic::new(arrow, "this rule has no source"))?;
        Ok(Side { statements: body.statements, root })
    }

    fn target_side(&self, body: Body, source_root: NodeId, arrow: Span) -> Parsed<Side> {
        let name = &self.nodes[source_root.index()].name;
        let mut backwards = body.statements.iter().rev().copied();
        let namesake = backwards.find(|id| self.nodes[id.index()].name == *name);
        let Some(root) = body.returned.or(namesake) else {
            let message = match name {
                _ if body.statements.is_empty() => "this rule has no target".to_string(),
                Some(name) => format!("the target does not define `{name}`, the source's result"),
                None => "the source's result has no name, so the target must end as it does".into(),
            };
            return Err(Diagnostic::new(arrow, message));
        };
        Ok(Side { statements: body.statements, root })
    }

    fn is_assumption(&self, id: NodeId) -> bool {
        matches!(&self.nodes[id.index()].kind,
            NodeKind::Instruction(template) if template.op == Op::Intrinsic(Intrinsic::Assume))
    }

    pub fn has_variables(&self) -> bool {
        !self.bindings.is_empty()
    }

    /// What the name in `token` meant in the source, whatever the target has made of it since.
    pub fn source_value(&self, token: Token<'a>) -> Option<NodeId> {
        self.source_scope.get(&spelling(token)).copied()
    }

    /// Reads `%name)`, if only the target has that name. A precondition may ask for its width.
    pub fn lone_target_value(&mut self) -> Option<NodeId> {
        let (token, next) = (self.cursor.peek(), self.cursor.peek_second());
        let is_lone = token.kind == TokenKind::Local && next.kind == TokenKind::Punct(')');
        let name = is_lone.then(|| spelling(token)).filter(|it| !self.scope.contains_key(it))?;
        let id = *self.target_scope.get(&name)?;
        self.cursor.advance();
        self.cursor.advance();
        Some(id)
    }

    /// The value of the name in `token`. A first mention makes an input or a symbolic constant.
    pub fn named_value(&mut self, token: Token<'a>) -> Parsed<NodeId> {
        let name = spelling(token);
        if let Some(&id) = self.scope.get(&name) {
            return Ok(id);
        }
        let kind = match (token.kind, self.part) {
            (TokenKind::Local, Part::Source | Part::Target) => NodeKind::Input,
            (_, Part::Source) => NodeKind::Symbol,
            _ if self.target_scope.contains_key(&name) => {
                let message =
                    format!("`{name}` is not in the source, so only its `width` is known");
                return Err(Diagnostic::new(token.span, message));
            }
            _ => {
                return Err(Diagnostic::new(token.span, format!("`{name}` is not in the source")));
            }
        };
        let id = self.add(kind, token.span.start)?;
        self.nodes[id.index()].name = Some(name.clone());
        self.scope.insert(name, id);
        Ok(id)
    }

    /// A node for the text from `start` to here.
    pub fn add(&mut self, kind: NodeKind, start: u32) -> Parsed<NodeId> {
        let span = self.cursor.span_from(start);
        if self.nodes.len() >= MAX_NODES {
            return Err(Diagnostic::new(span, format!("a rule has at most {MAX_NODES} values")));
        }
        self.nodes.push(Node { kind, name: None, ty: Type::Void, span });
        Ok(NodeId(self.nodes.len() as u32 - 1))
    }

    /// Notes what the text from `start` to here says of a node's type.
    pub fn annotate(&mut self, node: NodeId, written: Written, start: u32) {
        self.annotations.push(Annotation { node, written, span: self.cursor.span_from(start) });
    }

    pub fn unsupported(&mut self, span: Span, construct: &str) -> Diagnostic {
        self.unsupported = true;
        Diagnostic::new(span, format!("{construct} is not supported"))
    }
}

fn spelling(token: Token<'_>) -> String {
    let sigil = if token.kind == TokenKind::Local { "%" } else { "" };
    format!("{sigil}{}", token.name())
}

fn check_headers(headers: &[Line], text: &str) -> Parsed<()> {
    for (position, line) in headers.iter().enumerate() {
        let repeated = headers[..position].iter().any(|earlier| earlier.kind == line.kind);
        let message = match line.kind {
            LineKind::Header(Header::Pre | Header::For | Header::Feature) => continue,
            LineKind::Header(Header::DefaultLanes) => {
                "`DefaultLanes:` takes the words of `Lanes:`, and stands between blank lines".into()
            }
            LineKind::Header(header) if repeated => format!("this rule has a second `{header}:`"),
            LineKind::Header(_) => continue,
            _ => format!(
                "`{}:` is not one of `Name:`, `Origin:`, `Expect:`, `Requires:`, `Widths:`, `Lanes:`, `When:`, `For:` and `Pre:`",
                text[line.span.range()].split(':').next().unwrap_or_default()
            ),
        };
        return Err(Diagnostic::new(line.span, message));
    }
    Ok(())
}

fn conjunction(first: Predicate, second: Predicate) -> Predicate {
    let span = first.span.to(second.span);
    let clauses = |predicate: Predicate| match predicate.kind {
        PredicateKind::All(clauses) => clauses,
        _ => vec![predicate],
    };
    let clauses = [first, second].into_iter().flat_map(clauses).collect();
    Predicate { kind: PredicateKind::All(clauses), span }
}
