//! Writes proved rules as C++ for LLVM 22: functions for InstCombine, or a whole pass plugin.
//!
//! `writer` makes the statements of one instance, `cases` joins the instances of a rule, and `layout`
//! breaks the lines. `support.cpp` has what `PatternMatch` and `ValueTracking` lack, and `pass.cpp`
//! the plugin's pass.

mod analyses;
mod cases;
mod code;
mod conditions;
mod constants;
mod file;
mod flags;
mod floats;
mod guards;
mod implied;
mod integers;
mod layout;
mod names;
mod order;
mod patterns;
mod source;
mod spell;
mod target;
mod types;
mod writer;

use indexmap::IndexSet;

pub use file::{functions, plugin};

use crate::ir::{Diagnostic, WidthSet};
use crate::rule::Rule;
use cases::Case;
use source::Refusable;

/// What a rule's proof covers.
pub struct Scope {
    /// Of the free integer widths. Absent if they have no bound.
    pub widths: Option<WidthSet>,
    pub index_widths: Option<WidthSet>,
    /// For the type that nothing constrains, beside integers. A pointer has 64 bits.
    pub takes_floats_and_pointers: bool,
}

/// A rule with its code.
pub struct Fold<'a> {
    name: String,
    text: &'a str,
    cases: Vec<Case<'a>>,
    /// Those that the root may have.
    opcodes: IndexSet<&'static str>,
    is_trial: bool,
}

impl<'a> Fold<'a> {
    /// The instances must be proved within their `scope`, and be such as the optimizer can run. Fails with
    /// the reason why one has no C++ form.
    pub fn new(
        name: String,
        text: &'a str,
        instances: &'a [Rule],
        scope: impl Fn(&Rule) -> Scope,
    ) -> Refusable<Fold<'a>> {
        let write = |rule: &'a Rule| match writer::write(rule, &scope(rule)) {
            Ok((body, names)) => Ok((rule, body, names)),
            Err(why) => Err(Diagnostic::new(why.span, rule.assignment.qualify(&why.message))),
        };
        let cases = cases::join(instances.iter().map(write).collect::<Refusable<_>>()?);
        let opcodes =
            instances.iter().flat_map(|rule| match rule[rule.source.root].kind.template() {
                Some(root) => spell::opcodes(&root.op),
                None => vec!["ShuffleVector"],
            });
        let is_trial = instances.iter().any(|rule| rule.only_if_smaller);
        Ok(Fold { name, text, cases, opcodes: opcodes.collect(), is_trial })
    }
}
