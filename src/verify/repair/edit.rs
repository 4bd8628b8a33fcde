//! Changes to the text of a rule. Whatever else its author wrote stays as it is.

use std::collections::BTreeMap;

use crate::ir::{Flags, Span};
use crate::rule::{NodeId, NodeKind, Predicate, PredicateKind, Rule};
use crate::syntax::parse_rules;

/// A rule, and the text that its spans point into.
#[derive(Clone, Debug)]
pub struct Written {
    pub text: String,
    pub rule: Rule,
}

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
        Some(Written { rule: parsed.rule.ok()?, text })
    }

    pub fn slice(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or("")
    }

    /// The parts of the precondition that `&&` joins.
    pub fn clauses(&self) -> &[Predicate] {
        match &self.rule.precondition {
            Some(Predicate { kind: PredicateKind::All(parts), .. }) => parts,
            other => other.as_slice(),
        }
    }

    pub fn name(&self, node: NodeId) -> &str {
        self.rule[node].name.as_deref().unwrap_or_else(|| self.slice(self.rule[node].span))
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
                let words = self.slice(self.clauses()[*position].span).split_whitespace();
                format!("drop the precondition `{}`", words.collect::<Vec<_>>().join(" "))
            }
            Edit::Widths(widths) => format!("add `Widths: {widths}`"),
        }
    }

    /// The rule with these edits, and without `Expect:`.
    pub fn edited(&self, edits: &[Edit]) -> Option<Written> {
        let mut text = self.text.clone();
        let mut headers = String::new();
        let mut splices = self.flag_splices(edits);
        match (self.new_precondition(edits), &self.rule.precondition) {
            (Some(new), Some(old)) => splices.push((old.span, new)),
            (Some(new), None) => headers += &format!("Pre: {new}\n"),
            (None, _) => {}
        }
        splices.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
        for (span, replacement) in splices {
            text.replace_range(span.range(), &replacement);
        }
        for edit in edits {
            match edit {
                Edit::Freeze(node) => text = freeze(&text, self.name(*node))?,
                Edit::Widths(widths) => headers += &format!("Widths: {widths}\n"),
                _ => {}
            }
        }
        Written::parse(with_headers(&text, &headers))
    }

    fn flag_splices(&self, edits: &[Edit]) -> Vec<(Span, String)> {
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
            let span = self.rule[node].span;
            (span, with_flags(self.slice(span), flags))
        };
        changed.into_iter().map(splice).collect()
    }

    /// Absent if no edit changes it; empty if nothing is left.
    fn new_precondition(&self, edits: &[Edit]) -> Option<String> {
        let kept = self.clauses().iter().enumerate();
        let kept = kept.filter(|(position, _)| !edits.contains(&Edit::DropClause(*position)));
        let mut clauses: Vec<&str> = kept.map(|(_, clause)| self.slice(clause.span)).collect();
        let unchanged = clauses.len() == self.clauses().len();
        clauses.extend(edits.iter().filter_map(|edit| match edit {
            Edit::AddClause(clause) => Some(clause.as_str()),
            _ => None,
        }));
        if unchanged && clauses.len() == self.clauses().len() {
            return None;
        }
        let grouped = |clause: &&str| match clauses.len() > 1 && has_open_alternative(clause) {
            true => format!("({clause})"),
            false => clause.to_string(),
        };
        Some(clauses.iter().map(grouped).collect::<Vec<_>>().join(" && "))
    }
}

/// Whether an `||` stands outside every parenthesis.
fn has_open_alternative(clause: &str) -> bool {
    let is_outside = |before: &str| before.matches('(').count() == before.matches(')').count();
    clause.match_indices("||").any(|(offset, _)| is_outside(&clause[..offset]))
}

/// The statement with exactly these flags after its opcode.
fn with_flags(statement: &str, flags: Flags) -> String {
    let mut words: Vec<&str> = statement.split_whitespace().collect();
    let after_name = words.iter().position(|word| word.ends_with('=')).map_or(0, |at| at + 1);
    let opcode = words.iter().position(|&word| word == "call").unwrap_or(after_name);
    let start = words.len().min(opcode + 1);
    let old = words[start..].iter().take_while(|word| Flags::from_keyword(word).is_some()).count();
    let flags = flags.to_string();
    words.splice(start..start + old, flags.split_whitespace());
    words.join(" ")
}

/// Freezes `name` first thing in the target, and uses that until the target defines the name anew.
fn freeze(text: &str, name: &str) -> Option<String> {
    let frozen =
        (1..).map(|n| format!("{name}{}", ".fr".repeat(n))).find(|new| !text.contains(new))?;
    let arrow = text.lines().position(|line| line.trim_start().starts_with("=>"))?;
    let mut lines: Vec<String> = text.lines().map(String::from).collect();
    let (indent, rest) =
        lines[arrow].split_once("=>").map(|(a, b)| (a.to_string(), b.to_string()))?;
    let mut target = lines.split_off(arrow + 1);
    target.splice(0..0, Some(rest.trim().to_string()).filter(|rest| !rest.is_empty()));
    for line in &mut target {
        let defined = line.find('=').map_or(0, |at| at + 1);
        let (head, tail) = line.split_at(defined);
        let is_redefined = head.trim_end_matches('=').trim() == name;
        *line = format!("{head}{}", rename(tail, name, &frozen));
        if is_redefined {
            break;
        }
    }
    lines[arrow] = format!("{indent}=>");
    let first = target.first()?;
    let margin = &first[..first.len() - first.trim_start().len()];
    lines.push(format!("{margin}{frozen} = freeze {name}"));
    lines.append(&mut target);
    Some(lines.join("\n"))
}

fn rename(text: &str, old: &str, new: &str) -> String {
    let continues_name = |c: char| c.is_alphanumeric() || "_.$".contains(c);
    let mut pieces = text.split(old);
    let first = pieces.next().unwrap_or_default().to_string();
    pieces.fold(first, |done, piece| {
        done + if piece.starts_with(continues_name) { old } else { new } + piece
    })
}

/// Puts `headers` before the source, and drops `Expect:` and an empty `Pre:`.
fn with_headers(text: &str, headers: &str) -> String {
    let mut pending = Some(headers);
    let mut result = String::new();
    let mut continued = false;
    for line in text.lines() {
        let code = line.split(';').next().unwrap_or_default().trim();
        if code.starts_with("Expect:") || code == "Pre:" {
            continue;
        }
        let key = code.split_once(':').map(|(key, _)| key);
        let is_header = key.is_some_and(|key| key.chars().all(|c| c.is_ascii_alphabetic()));
        if !is_header && !continued && !code.is_empty() {
            result.extend(pending.take());
        }
        continued = ["&&", "||", "\\"].iter().any(|end| code.ends_with(end));
        result.extend([line, "\n"]);
    }
    result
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
        let text = "%a = or %a1, 1\n%r = add %a, 0\n  =>\n%a = and %a, %a1\n%r = or %a, 0";
        assert_eq!(
            freeze(text, "%a").unwrap(),
            "%a = or %a1, 1\n%r = add %a, 0\n  =>\n\
             %a.fr = freeze %a\n%a = and %a.fr, %a1\n%r = or %a, 0"
        );
    }
}
