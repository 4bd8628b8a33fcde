//! The fast-math flags that permit a rewrite and say nothing about a value.

use super::{Core, Side};
use crate::ir::{Diagnostic, Flags, Span};
use crate::term::Term;

/// The flags `reassoc`, `arcp`, `contract` and `afn` of one float operation.
#[derive(Clone, Debug)]
pub(super) struct Permission {
    /// What it computes, whichever reads it gets.
    number: Term,
    flags: Flags,
    /// Whether it rounds, so that leaving a permission off it means something.
    is_arithmetic: bool,
    span: Span,
}

impl Core {
    pub(super) fn note_permissions(&mut self, flags: Flags, number: Term, is_arithmetic: bool) {
        let (flags, span) = (flags & Flags::PERMISSIONS, self.span);
        if is_arithmetic || !flags.is_empty() {
            self.run().permissions.push(Permission { number, flags, is_arithmetic, span });
        }
        if self.side == Side::Source && !flags.is_empty() {
            self.approximate_if(
                Term::TRUE,
                format!("a rewrite that relies on `{flags}` is not modelled"),
            );
        }
    }

    /// When the result of arithmetic with these flags is to count as poison. That is only in a
    /// variant of the model, one for each permission, that makes no counterexample. There poison
    /// marks what depends on the permission, so that a value of the target can depend on it only
    /// where the source's does.
    pub(super) fn is_traced(&mut self, flags: Flags) -> Term {
        let traced =
            if self.traces_permissions { flags & Flags::PERMISSIONS } else { Flags::empty() };
        let mut any = Term::FALSE;
        for flag in traced.iter() {
            let switch = self.switch(&format!("{flag}-is-traced"));
            if self.traced.insert(switch) {
                let reason =
                    format!("a value that only the target computes under `{flag}` is not modelled");
                self.doubt(switch, &reason);
            }
            any = self.terms.or(any, switch);
        }
        any
    }

    /// A marked value is no real poison, so a branch on it must not excuse all that follows. It
    /// excuses only that the target branches on one too.
    pub fn end_tracing(&mut self) {
        if self.traced.is_empty() {
            return;
        }
        let off = self.traced.drain(..).map(|switch| (switch, Term::FALSE)).collect();
        let conditions =
            Vec::from_iter(self.run_of(Side::Source).undefined.iter().map(|it| it.condition));
        let (marked, real) =
            (self.terms.any(conditions.clone()), self.terms.substitute(&conditions, &off));
        self.as_side(Side::Source, |core| {
            core.run()
                .undefined
                .iter_mut()
                .zip(real)
                .for_each(|(check, real)| check.condition = real);
        });
        self.as_side(Side::Target, |core| {
            let mut checks = std::mem::take(&mut core.run().undefined);
            for check in &mut checks {
                let real = core.terms.substitute(&[check.condition], &off)[0];
                if real != check.condition {
                    check.condition = core.terms.ite(marked, real, check.condition);
                }
            }
            core.run().undefined = checks;
        });
    }

    /// A permission of the target that the source does not give. The source gives one if all its
    /// arithmetic has it, or the operation that computes the same number.
    pub fn unearned_permission(&mut self) -> Option<Diagnostic> {
        let mut target = self.run_of(Side::Target).permissions.clone();
        target.retain(|permission| !permission.flags.is_empty());
        if target.is_empty() {
            return None;
        }
        let mut source = self.run_of(Side::Source).permissions.clone();
        for permission in source.iter_mut().chain(&mut target) {
            permission.number = self.without_choices(permission.number);
        }
        let has_arithmetic = source.iter().any(|permission| permission.is_arithmetic);
        target.iter().find_map(|wanted| {
            let common = |counts: &dyn Fn(&Permission) -> bool| {
                let flags = source.iter().filter(|given| counts(given)).map(|given| given.flags);
                flags.reduce(Flags::intersection).unwrap_or_default()
            };
            let given =
                common(&|given| given.is_arithmetic == (has_arithmetic || wanted.is_arithmetic))
                    | common(&|given| {
                        given.is_arithmetic == wanted.is_arithmetic && given.number == wanted.number
                    });
            let missing = wanted.flags - given;
            let message = format!(
                "the target has `{missing}` where the source does not, which is not modelled"
            );
            (!missing.is_empty()).then(|| Diagnostic::new(wanted.span, message))
        })
    }

    pub(super) fn without_choices(&mut self, term: Term) -> Term {
        let variables: Vec<Term> =
            self.variables_in(&[term]).iter().map(|(term, _)| *term).collect();
        self.usual_read(&[term], &variables)[0]
    }
}
