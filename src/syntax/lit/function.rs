//! Writes the function that a section of checks spells, or says why it spells none.

use super::annotations::{self, Definitions};
use super::directive::Kind;
use super::header;
use super::names::{Written, global_name, is_label, name_locals};
use super::outline::Section;
use super::pattern::{Checks, Line};
use super::tokens::{is_closed, rewrite, tokens};
use crate::ir::{Attributes, Diagnostic, Function, Module, Span};
use crate::syntax::lexer::TokenKind;
use crate::syntax::parse_module;

/// What the checks of a function leave open.
#[derive(Clone, Debug, Default)]
pub struct Unshown {
    /// What was left out or taken from the input, and could make the output wrong. It is a phrase.
    pub parts: Vec<Diagnostic>,
    /// The function has an attribute group whose contents are not shown.
    pub has_own_group: bool,
    /// The calls that may have such a group.
    pub calls: Vec<Span>,
    /// The parameters that were found by the names of variables.
    pub named_parameters: Vec<String>,
    /// A reading of a name that is too uncertain for a refutation.
    pub doubt: Option<Diagnostic>,
}

/// What all the functions of a run are written with.
pub struct Context<'a> {
    pub text: &'a str,
    pub input: &'a Module,
    pub checks: &'a Checks<'a>,
    pub definitions: Definitions<'a>,
    /// The input's named types.
    pub types: &'a [String],
    /// The script was told to leave out the groups at the ends of lines.
    pub scrubs_attributes: bool,
}

#[derive(Default)]
pub struct Draft<'a> {
    pub lines: Vec<Written>,
    /// The groups and nodes that it mentions.
    pub definitions: Vec<&'a Line<'a>>,
    /// The checks of the globals that it mentions.
    pub shown_globals: Vec<&'a Line<'a>>,
    pub unshown: Unshown,
    /// Those of `Function Attrs:`, which lists all but the quoted ones, unless a group is shown.
    pub listed_attributes: Option<Attributes>,
}

impl<'a> Context<'a> {
    pub fn function(&self, section: &Section, source: &Function) -> Result<Draft<'a>, Diagnostic> {
        require_whole(section, source)?;
        let mut draft = Draft::default();
        self.header(section, source, &mut draft)?;
        for line in section.body.iter().filter(|line| !is_debug_record(line)) {
            self.instruction(line, &mut draft)?;
        }
        let naming = name_locals(&mut draft.lines, self.checks, source, self.types)?;
        draft.unshown.named_parameters = naming.parameters;
        draft.unshown.parts.extend(naming.left_over.clone());
        draft.unshown.doubt = naming.left_over.or(draft.unshown.doubt);
        let last = section.body.last().unwrap_or(&section.header[0]);
        draft.lines.push(("}".into(), last.span()));
        Ok(draft)
    }

    /// Replaces the stand-ins for globals.
    pub fn name_globals(&self, text: &str) -> String {
        rewrite(text, |token| {
            let name = || format!("@{}", global_name(&token.name(), self.checks, self.input));
            (token.kind == TokenKind::Global).then(name)
        })
    }

    fn header(
        &self,
        section: &Section,
        source: &Function,
        draft: &mut Draft<'a>,
    ) -> Result<(), Diagnostic> {
        let span = section.header[0].span();
        let shown =
            annotations::resolve(&self.name_globals(&header::shown(section)), &self.definitions);
        let header = header::complete(&shown.text, section, self.text, source)?;
        if !is_closed(&format!("{} }}", header.text)) {
            return Err(Diagnostic::new(span, "the checks do not spell the function's header"));
        }
        draft.unshown.has_own_group = shown.lost_group;
        if shown.lost_group || !header.has_own_tail {
            draft.listed_attributes = section.attributes.map(listed_attributes).transpose()?;
        }
        draft.left_out(&shown.lost_metadata, span);
        draft.definitions.extend(shown.definitions);
        draft.lines.push((header.text, span));
        Ok(())
    }

    fn instruction(&self, line: &Line, draft: &mut Draft<'a>) -> Result<(), Diagnostic> {
        let span = line.span();
        if let Some(vagueness) = &line.vagueness {
            return Err(vagueness.clone());
        }
        if !is_closed(&line.text) {
            return Err(Diagnostic::new(span, "this check is only a part of an instruction"));
        }
        let mut shown = annotations::resolve(&self.name_globals(&line.text), &self.definitions);
        if shown.lacks_operand {
            let message = "the checks do not show the metadata that this instruction takes";
            return Err(Diagnostic::new(span, message));
        }
        if shown.lost_group || self.scrubs_attributes && shown.text.contains("call ") {
            draft.unshown.calls.push(span);
            draft.unshown.parts.push(Diagnostic::new(span, "a call's attributes are not shown"));
        }
        if let Some(aligned) = with_least_alignment(&shown.text) {
            shown.text = aligned;
            draft.unshown.parts.push(Diagnostic::new(span, "an alignment is not shown"));
        }
        draft.left_out(&shown.lost_metadata, span);
        draft.definitions.extend(shown.definitions);
        draft.lines.push((shown.text, span));
        Ok(())
    }
}

impl Draft<'_> {
    fn left_out(&mut self, kinds: &[String], span: Span) {
        let part = |kind| Diagnostic::new(span, format!("the contents of `{kind}` are not shown"));
        self.unshown.parts.extend(kinds.iter().map(part));
    }
}

/// Each line must follow the one before. Only a label may come later: the script skips the empty
/// line before it. If whole blocks are skipped there, the parser misses them, or they cannot run.
fn require_whole(section: &Section, source: &Function) -> Result<(), Diagnostic> {
    let entry = source.blocks.first().map(|block| format!("{}:", block.name));
    for (index, line) in section.body.iter().enumerate() {
        let starts_block =
            is_label(&line.text) && (index > 0 || Some(&line.text) == entry.as_ref());
        let message = match line.kind() {
            Kind::Next => continue,
            Kind::Later | Kind::Label if starts_block => continue,
            Kind::Later | Kind::Label => "the checks may skip lines before this one",
            Kind::Same => "the checks may skip a part of this line",
            Kind::Loose => "this check does not say where its line stands",
        };
        return Err(Diagnostic::new(line.span(), message));
    }
    match section.body.is_empty() {
        true => Err(Diagnostic::new(section.header[0].span(), "the checks show no body")),
        false => Ok(()),
    }
}

/// They have no meaning, and their metadata is rarely shown.
fn is_debug_record(line: &Line) -> bool {
    let call = line.text.trim_start_matches("tail ");
    line.text.starts_with("#dbg_") || call.starts_with("call void @llvm.dbg.")
}

/// `opt` prints the alignment of every access, so a line without one is cut short. The type's own
/// alignment could promise more than the output does.
fn with_least_alignment(text: &str) -> Option<String> {
    let tokens = tokens(text);
    let word = |at: usize| tokens.get(at).map_or("", |token| token.text);
    let is_access = word(0) == "store" || (word(1), word(2)) == ("=", "load");
    if !is_access || tokens.iter().any(|token| token.text == "align") {
        return None;
    }
    let attachment = tokens.windows(2).find(|pair| pair[1].kind == TokenKind::Metadata);
    let (access, rest) =
        text.split_at(attachment.map_or(text.len(), |it| it[0].span.start as usize));
    Some(format!("{access}, align 1{rest}"))
}

fn listed_attributes(line: &Line) -> Result<Attributes, Diagnostic> {
    let list = line.directive.pattern.split_once("Function Attrs:").map_or("", |(_, list)| list);
    let module = parse_module(&format!("declare void @f() #0\nattributes #0 = {{ {list} }}"));
    let function = module.ok().and_then(|mut module| module.functions.swap_remove("f"));
    let unreadable = || Diagnostic::new(line.span(), "the checks do not spell these attributes");
    function.map(|it| it.attributes.function).ok_or_else(unreadable)
}
