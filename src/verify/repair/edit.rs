//! Changes to the text of a rule. Whatever else its author wrote stays as it is.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::ir::{Flags, Span};
use crate::rule::{NodeId, NodeKind, Predicate, PredicateKind, Rule};
use crate::syntax::outline::{self, Header, Line, LineKind};
use crate::syntax::parse_rules;

/// A rule, and the text that its spans point into.
#[derive(Clone, Debug)]
pub struct Written {
    pub text: String,
    pub rule: Rule,
    /// The text with spaces in place of its comments and continuations.
    code: String,
    lines: Vec<Line>,
}

/// A part of the text, and what replaces it.
type Splice = (Range<usize>, String);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Edit {
    AddFlag(NodeId, Flags),
    DropFlag(NodeId, Flags),
    /// The target reads this source value through a `freeze`.
    Freeze(NodeId),
    AddClause(String),
    /// By its position among [`Written::clauses`].
    DropClause(usize),
    Widths(&'static str),
}

impl Written {
    /// Absent unless `text` is one well-formed rule.
    pub fn parse(text: String) -> Option<Written> {
        let [parsed] = <[_; 1]>::try_from(parse_rules(&text)).ok()?;
        let (code, mut outlines) = outline::split(&text);
        Some(Written { rule: parsed.single().ok()?, lines: outlines.pop()?.lines, text, code })
    }

    /// The code in `span`, on one line.
    fn words(&self, span: Span) -> String {
        self.code[span.range()].split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// The parts of the precondition that `&&` joins.
    pub fn clauses(&self) -> &[Predicate] {
        match &self.rule.precondition {
            Some(Predicate { kind: PredicateKind::All(parts), .. }) => parts,
            other => other.as_slice(),
        }
    }

    pub fn name(&self, node: NodeId) -> String {
        self.rule[node].name.clone().unwrap_or_else(|| self.words(self.rule[node].span))
    }

    /// The edit as an instruction to the rule's author.
    pub fn describe(&self, edit: &Edit) -> String {
        let side =
            |node| if self.rule.source.statements.contains(node) { "source" } else { "target" };
        match edit {
            Edit::AddFlag(node, flag) => {
                let verb = if side(node) == "source" { "require" } else { "put" };
                format!("{verb} `{flag}` on {} in the {}", self.name(*node), side(node))
            }
            Edit::DropFlag(node, flag) => {
                format!("drop `{flag}` from {} in the {}", self.name(*node), side(node))
            }
            Edit::Freeze(node) => format!("freeze {} in the target", self.name(*node)),
            Edit::AddClause(clause) => format!("add the precondition `{clause}`"),
            Edit::DropClause(position) => {
                format!("drop the precondition `{}`", self.words(self.clauses()[*position].span))
            }
            Edit::Widths(widths) => format!("add `Widths: {widths}`"),
        }
    }

    /// The rule with these edits, and without `Expect:`.
    pub fn edited(&self, edits: &[Edit]) -> Option<Written> {
        let mut splices = self.header_splices(edits)?;
        for edit in edits {
            if let Edit::Freeze(node) = edit {
                splices.extend(self.freeze_splices(&self.name(*node))?);
            }
        }
        splices.extend(self.flag_splices(edits));
        splices.sort_by_key(|(range, _)| (range.start, range.end));
        let (mut text, mut copied) = (String::new(), 0);
        for (range, replacement) in splices {
            text.extend([self.text.get(copied..range.start)?, &replacement]);
            copied = range.end;
        }
        text += &self.text[copied..];
        Written::parse(format!("{}\n", text.trim_end()))
    }

    /// The lines that `span` touches, with their comments and their ends.
    fn whole_lines(&self, span: Span) -> Range<usize> {
        let (before, after) = (&self.text[..span.start as usize], &self.text[span.end as usize..]);
        let rest = after.find('\n').map_or(after.len(), |at| at + 1);
        before.rfind('\n').map_or(0, |at| at + 1)..span.end as usize + rest
    }

    /// A changed precondition takes the place of the first `Pre:`, and of all the others.
    fn header_splices(&self, edits: &[Edit]) -> Option<Vec<Splice>> {
        let new = self.new_precondition(edits);
        let mut unplaced = new.clone().filter(|new| !new.is_empty());
        let mut splices = Vec::new();
        for line in &self.lines {
            let removal = (self.whole_lines(line.span), String::new());
            splices.push(match line.kind {
                LineKind::Header(Header::Expect) => removal,
                LineKind::Header(Header::Pre) if new.is_some() => {
                    unplaced.take().map_or(removal, |new| (line.body.range(), new))
                }
                _ => continue,
            });
        }
        let mut added = String::from_iter(unplaced.map(|new| format!("Pre: {new}\n")));
        for edit in edits {
            if let Edit::Widths(widths) = edit {
                added += &format!("Widths: {widths}\n");
            }
        }
        let source = self.lines.iter().find(|line| line.kind == LineKind::Statement)?;
        let start = self.whole_lines(source.span).start;
        splices.push((start..start, added));
        Some(splices)
    }

    fn flag_splices(&self, edits: &[Edit]) -> Vec<Splice> {
        let mut changed: BTreeMap<NodeId, Flags> = BTreeMap::new();
        for edit in edits {
            if let Edit::AddFlag(node, flag) | Edit::DropFlag(node, flag) = edit
                && let NodeKind::Instruction(template) = &self.rule[*node].kind
            {
                let flags = changed.entry(*node).or_insert(template.flags);
                flags.set(*flag, matches!(edit, Edit::AddFlag(..)));
            }
        }
        let splice = |(node, flags): (NodeId, Flags)| {
            let text = if flags.is_empty() { String::new() } else { format!(" {flags}") };
            (self.flags_range(node), text)
        };
        changed.into_iter().map(splice).collect()
    }

    /// From the end of a statement's opcode to the end of its flags.
    fn flags_range(&self, node: NodeId) -> Range<usize> {
        let (statement, name) = (self.rule[node].span.range(), &self.rule[node].name);
        let equals = name.as_ref().and_then(|_| self.code[statement.clone()].find('='));
        let next_word = |from: usize| {
            let rest = self.code[from..statement.end].trim_start();
            let word =
                rest.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or(rest);
            (word, statement.end - rest.len() + word.len())
        };
        let (opcode, start) = next_word(statement.start + equals.map_or(0, |at| at + 1));
        let start = if opcode.ends_with("tail") { next_word(start).1 } else { start };
        let mut end = start;
        while let (word, after) = next_word(end)
            && Flags::from_keyword(word).is_some()
        {
            end = after;
        }
        start..end
    }

    /// Freezes `name` first thing in the target, and uses that until the target defines it anew.
    fn freeze_splices(&self, name: &str) -> Option<Vec<Splice>> {
        let mut names = (1..).map(|count| format!("{name}{}", ".fr".repeat(count)));
        let frozen = names.find(|new| !self.code.contains(new))?;
        let target = self.lines.split(|line| line.kind == LineKind::Arrow).nth(1)?;
        let first = target.first()?.span;
        let start = first.start as usize;
        let margin = self.code[self.whole_lines(first).start..start].replace("=>", "  ");
        let mut splices = vec![(start..start, format!("{frozen} = freeze {name}\n{margin}"))];
        let continues_name = |c: char| c.is_alphanumeric() || "_.$".contains(c);
        for line in target {
            let (code, mut is_redefined) = (&self.code[line.span.range()], false);
            for (offset, _) in code.match_indices(name) {
                let start = line.span.start as usize + offset;
                match offset {
                    _ if code[offset + name.len()..].starts_with(continues_name) => {}
                    0 => is_redefined = true,
                    _ => splices.push((start..start + name.len(), frozen.clone())),
                }
            }
            if is_redefined {
                break;
            }
        }
        Some(splices)
    }

    /// Absent if no edit changes it; empty if nothing is left.
    fn new_precondition(&self, edits: &[Edit]) -> Option<String> {
        edits.iter().find(|edit| matches!(edit, Edit::AddClause(_) | Edit::DropClause(_)))?;
        let kept = self.clauses().iter().enumerate();
        let kept = kept.filter(|(position, _)| !edits.contains(&Edit::DropClause(*position)));
        let mut clauses: Vec<String> = kept.map(|(_, clause)| self.words(clause.span)).collect();
        clauses.extend(edits.iter().filter_map(|edit| match edit {
            Edit::AddClause(clause) => Some(clause.clone()),
            _ => None,
        }));
        let grouped = |clause: &String| match clauses.len() > 1 && has_open_alternative(clause) {
            true => format!("({clause})"),
            false => clause.clone(),
        };
        Some(clauses.iter().map(grouped).collect::<Vec<_>>().join(" && "))
    }
}

/// Whether an `||` stands outside every parenthesis.
fn has_open_alternative(clause: &str) -> bool {
    let is_outside = |before: &str| before.matches('(').count() == before.matches(')').count();
    clause.match_indices("||").any(|(offset, _)| is_outside(&clause[..offset]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(text: &str, edits: impl Fn(&Rule) -> Vec<Edit>) -> String {
        let written = Written::parse(text.into()).unwrap();
        written.edited(&edits(&written.rule)).unwrap().text
    }

    #[test]
    fn a_clause_joins_an_alternative_in_parentheses() {
        let text = "Expect: refuted\nPre: C == 0 || C == 1 ; why\n%r = add %x, C\n=>\n%r = %x";
        assert_eq!(
            edited(text, |_| vec![Edit::AddClause("C != 1".into())]),
            "Pre: (C == 0 || C == 1) && C != 1 ; why\n%r = add %x, C\n=>\n%r = %x\n"
        );
        assert_eq!(edited(text, |_| vec![Edit::DropClause(0)]), "%r = add %x, C\n=>\n%r = %x\n");
    }

    #[test]
    fn flags_are_replaced_after_the_opcode() {
        let text = "Name: a\n%r = add nsw %x, %x\n=>\n%r = shl nuw %x, 1";
        let edits = |rule: &Rule| {
            vec![
                Edit::AddFlag(rule.source.root, Flags::NUW),
                Edit::DropFlag(rule.target.root, Flags::NUW),
                Edit::Widths("8"),
            ]
        };
        assert_eq!(
            edited(text, edits),
            "Name: a\nWidths: 8\n%r = add nuw nsw %x, %x\n=>\n%r = shl %x, 1\n"
        );
    }

    #[test]
    fn a_freeze_renames_whole_names_until_they_are_redefined() {
        let text = "%a = or %a1, 1\n%r = add %a, 0\n=> ; %a\n  %a = and %a, %a1\n  %r = or %a, 0";
        assert_eq!(
            edited(text, |rule| vec![Edit::Freeze(rule.source.statements[0])]),
            "%a = or %a1, 1\n%r = add %a, 0\n=> ; %a\n  \
             %a.fr = freeze %a\n  %a = and %a.fr, %a1\n  %r = or %a, 0\n"
        );
    }

    #[test]
    fn the_headers_between_two_preconditions_stay() {
        let text =
            "Pre: C != 1 && ; why\n C != 2\nRequires: x86\nAssume: C != 3\n%r = C\n=>\n%r = 0";
        assert_eq!(
            edited(text, |_| vec![Edit::DropClause(1)]),
            "Pre: C != 1 && C != 3\nRequires: x86\n%r = C\n=>\n%r = 0\n"
        );
        let all = edited(text, |_| (0..3).map(Edit::DropClause).collect());
        assert_eq!(all, "Requires: x86\n%r = C\n=>\n%r = 0\n");
    }

    #[test]
    fn flags_are_found_however_a_line_is_spaced() {
        let text = "%r =fneg \\ ; a=b\n nnan %x\n=> %r= tail call nsz @llvm.fabs(%x)";
        let edits = |rule: &Rule| {
            vec![
                Edit::DropFlag(rule.source.root, Flags::NNAN),
                Edit::AddFlag(rule.target.root, Flags::NINF),
            ]
        };
        assert_eq!(edited(text, edits), "%r =fneg %x\n=> %r= tail call ninf nsz @llvm.fabs(%x)\n");
    }
}
