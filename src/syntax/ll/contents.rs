//! What the nodes of `!tbaa`, of alias scopes and of `!llvm.loop` say. A node in any other form
//! stays opaque.

use super::ModuleParser;
use crate::ir::{Contents, Metadata, Scopes, Span, TypeTag};
use crate::syntax::cursor::Parser;
use crate::syntax::lexer::TokenKind;

const MAX_ANCESTORS: usize = 64;
/// How the properties of a loop begin that only steer passes, or record what they have done.
const HINTS: [&str; 7] = [
    "llvm.loop.disable_nonforced",
    "llvm.loop.estimated_trip_count",
    "llvm.loop.isvectorized",
    "llvm.loop.licm_versioning.disable",
    "llvm.loop.peeled.count",
    "llvm.loop.unroll.",
    "llvm.loop.unswitch.",
];

/// A follow-up lists properties for the loops that a pass will make.
fn is_hint(name: &str) -> bool {
    HINTS.iter().any(|start| name.starts_with(start)) && !name.contains("followup")
}

enum Member<'a> {
    Node(Span),
    Text(&'a str),
    Number(u64),
}

impl<'a> ModuleParser<'a> {
    pub(super) fn contents(&mut self, kind: Metadata, node: Span) -> Contents {
        let read = match kind {
            Metadata::Tbaa => Self::type_tag,
            Metadata::AliasScope | Metadata::NoAlias => Self::scopes,
            Metadata::Loop => Self::loop_properties,
            _ => return Contents::Opaque,
        };
        let key = (kind, self.cursor.text(node));
        if let Some(known) = self.node_contents.get(&key) {
            return known.clone();
        }
        let contents = read(self, node);
        self.node_contents.entry(key).or_insert(contents.unwrap_or_default()).clone()
    }

    /// Debug information has none.
    fn members(&mut self, node: Span) -> Option<Vec<Member<'a>>> {
        let start = self.index.nodes.get(self.cursor.text(node)).copied().unwrap_or(node.start);
        let members = self.at(start, |parser| {
            parser.cursor.eat_word("distinct");
            if parser.cursor.peek().text.starts_with("!DI") {
                return Ok(Vec::new());
            }
            parser.cursor.expect('!')?;
            parser.cursor.expect('{')?;
            parser.list('}', |parser| {
                let start = parser.cursor.offset();
                if parser.cursor.kind() != TokenKind::Metadata && !parser.cursor.at('!') {
                    parser.value_type()?;
                    return parser.cursor.number().map(Member::Number);
                }
                parser.skip_metadata()?;
                let span = parser.cursor.span_from(start);
                let text = parser.cursor.text(span).strip_prefix("!\"");
                Ok(text.map_or(Member::Node(span), |it| Member::Text(it.trim_end_matches('"'))))
            })
        });
        members.ok()
    }

    fn type_tag(&mut self, node: Span) -> Option<Contents> {
        use Member::*;
        let (mut ty, mut offset, is_constant) = match self.members(node)?[..] {
            [Node(base), Node(_), Number(offset)] => (base, offset, false),
            [Node(base), Node(_), Number(offset), Number(flag)] => (base, offset, flag != 0),
            _ => return None,
        };
        let mut ancestry = Vec::new();
        while ancestry.len() < MAX_ANCESTORS {
            ancestry.push((self.fingerprint(ty, &|_| false).ok()?, offset));
            let members = self.members(ty)?;
            let [Text(_), fields @ ..] = &members[..] else { return None };
            let mut parent = None;
            for field in fields.chunks(2) {
                match *field {
                    [Node(_), Number(start)] if start > offset => {}
                    [Node(ty), Number(start)] => parent = Some((ty, offset - start)),
                    [Node(ty)] if fields.len() == 1 => parent = Some((ty, offset)),
                    _ => return None,
                }
            }
            if fields.is_empty() {
                let tag = TypeTag { ancestry: ancestry.into(), is_constant };
                return (offset == 0).then_some(Contents::Type(tag));
            }
            (ty, offset) = parent?;
        }
        None
    }

    fn scopes(&mut self, node: Span) -> Option<Contents> {
        let scopes = self.members(node)?.into_iter().map(|member| {
            let Member::Node(scope) = member else { return None };
            let [_, Member::Node(domain), ..] = self.members(scope)?[..] else { return None };
            self.members(domain).filter(|members| !members.is_empty())?;
            let [domain, scope] = [domain, scope].map(|it| self.fingerprint(it, &|_| false).ok());
            domain.zip(scope)
        });
        Some(Contents::Scopes(Scopes(scopes.collect::<Option<_>>()?)))
    }

    fn loop_properties(&mut self, node: Span) -> Option<Contents> {
        let (mut must_progress, mut says_more) = (false, false);
        for member in self.members(node)? {
            let Member::Node(property) = member else { return None };
            if self.cursor.text(property) == self.cursor.text(node) {
                continue;
            }
            match self.members(property).as_deref() {
                Some([]) => {}
                Some([Member::Text("llvm.loop.mustprogress")]) => must_progress = true,
                Some([Member::Text(name), ..]) if is_hint(name) => {}
                _ => says_more = true,
            }
        }
        Some(Contents::Loop { must_progress, says_more })
    }
}
