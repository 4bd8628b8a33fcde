//! Metadata that keeps accesses apart: `!tbaa`, and `!alias.scope` with `!noalias`.
//!
//! If two accesses that it keeps apart overlap, and one of them writes, the behaviour is undefined.
//! It also speaks of accesses outside the function, so the target may say no more than the source.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::Memory;
use super::access::{Access, Manner};
use crate::ir::{Attachment, Constant, Contents, Metadata};
use crate::semantics::promise::Promise;
use crate::semantics::{Core, Side};
use crate::term::Term;

/// Such metadata of one access.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Aliasing(Vec<Piece>);

#[derive(Clone, Debug, PartialEq)]
struct Piece {
    kind: Metadata,
    fingerprint: u64,
    contents: Contents,
}

impl Aliasing {
    pub fn of(metadata: &[Attachment]) -> Aliasing {
        let piece = |it: &Attachment| Piece {
            kind: it.kind,
            fingerprint: it.fingerprint,
            contents: it.contents.clone(),
        };
        Aliasing(metadata.iter().filter(|it| Manner::covers(it)).map(piece).collect())
    }
}

/// When two accesses share a byte. One of no bytes shares none.
fn share_a_byte(core: &mut Core, old: &Access, new: &Access) -> Term {
    let [first, second] = [old, new].map(|it| core.terms.ne_int(it.bytes, 0));
    let overlap = old.overlaps(core, new);
    core.terms.all([overlap, first, second])
}

/// Holds a piece of one access against a piece of another. `overlap` says when the two overlap.
fn check_pieces(core: &mut Core, [(a, of_a), (b, of_b)]: [(&Access, &Piece); 2], overlap: Term) {
    use Metadata::*;
    match ((of_a.kind, &of_a.contents), (of_b.kind, &of_b.contents)) {
        ((Tbaa, Contents::Type(x)), (Tbaa, Contents::Type(y))) => {
            if !x.may_alias(y) {
                core.undefined_if(overlap, "`!tbaa` says that this access overlaps no earlier one");
            }
        }
        ((Tbaa | TbaaStruct, _), (Tbaa | TbaaStruct, _)) if of_a != of_b => {
            core.approximate_if(overlap, "this form of `!tbaa` is not modelled");
        }
        ((NoAlias, _), (AliasScope, _)) => check_pieces(core, [(b, of_b), (a, of_a)], overlap),
        ((AliasScope, inside), (NoAlias, apart)) => {
            let is_excluded = match (inside, apart) {
                (Contents::Scopes(x), Contents::Scopes(y)) if !x.are_excluded_by(y) => return,
                // Both accesses of one `memmove` have its lists, which say nothing of the two.
                (Contents::Scopes(_), Contents::Scopes(_)) if a.aliasing != b.aliasing => {
                    let is_same_scope = core.terms.eq(a.generation, b.generation);
                    core.terms.and(overlap, is_same_scope)
                }
                _ => Term::FALSE,
            };
            core.undefined_if(
                is_excluded,
                "`!noalias` says that this access overlaps no earlier one",
            );
            let (is_open, subject) = (
                core.terms.and_not(overlap, is_excluded),
                [b.pointer.block, a.generation, b.generation],
            );
            core.promise(
                is_open,
                Promise::ScopesOverlap(of_a.fingerprint, of_b.fingerprint),
                &subject,
            );
        }
        _ => {}
    }
}

/// Notes what a piece says of the accesses that are not the function's own.
fn promise(core: &mut Core, access: &Access, piece: &Piece) {
    let (&Piece { kind, fingerprint, .. }, writes) = (piece, access.mode.writes());
    let mut subject = vec![access.pointer.block, access.pointer.offset, access.bytes];
    let mut promises = vec![Promise::Aliasing { kind, fingerprint, writes }];
    match (&piece.contents, core.side) {
        // An access of a type is also one of the type's ancestors, and a write conflicts with all
        // that a read does.
        (Contents::Type(tag), Side::Source) => {
            let weaker = |&ty| [false, writes].map(|writes| Promise::Typed { ty, writes });
            promises.extend(tag.ancestry.iter().flat_map(weaker));
            promises.dedup();
        }
        (Contents::Type(tag), Side::Target) if !tag.is_constant => {
            promises = vec![Promise::Typed { ty: tag.ancestry[0], writes }];
        }
        _ if matches!(kind, Metadata::AliasScope | Metadata::NoAlias) => {
            subject.push(access.generation);
        }
        _ => {}
    }
    promises.into_iter().for_each(|it| core.promise_without_doubt(Term::TRUE, it, &subject));
}

impl Memory {
    /// `llvm.experimental.noalias.scope.decl`: from its second execution on, the same metadata
    /// stands for a new scope.
    pub(in crate::semantics) fn declare_alias_scope(&mut self, core: &mut Core, scope: &Constant) {
        let (reached, count) = (core.run().reached, self.alias_generation(core));
        let frame = self.frame_mut(core);
        let declared = frame.alias_scopes.entry(scope.clone()).or_insert(Term::FALSE);
        // Each scope adds a number of its own, so that the sum tells how often each was declared.
        let step =
            core.number(u64::BITS, BuildHasherDefault::<DefaultHasher>::default().hash_one(scope));
        let is_anew = core.terms.and(*declared, reached);
        *declared = core.terms.or(*declared, reached);
        let next = core.terms.add(count, step);
        frame.redeclarations = Some(core.terms.ite(is_anew, next, count));
    }

    /// What tells apart the scopes that one piece of metadata stands for.
    pub(in crate::semantics) fn alias_generation(&self, core: &mut Core) -> Term {
        self.frame(core).redeclarations.unwrap_or_else(|| core.number(u64::BITS, 0))
    }

    pub(super) fn check_aliasing_metadata(&self, core: &mut Core, new: &Access) {
        if new.aliasing.0.is_empty() {
            return;
        }
        new.aliasing.0.iter().for_each(|piece| promise(core, new, piece));
        for old in self.rivals(core.side, new).filter(|old| !old.aliasing.0.is_empty()) {
            let overlap = share_a_byte(core, old, new);
            for (of_old, of_new) in
                old.aliasing.0.iter().flat_map(|a| new.aliasing.0.iter().map(move |b| (a, b)))
            {
                check_pieces(core, [(old, of_old), (new, of_new)], overlap);
            }
        }
    }
}
