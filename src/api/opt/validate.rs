//! Reads the optimizer's output back, and checks that each changed function refines its input.

use std::sync::Arc;

use super::Output;
use crate::api::tv::check_pair;
use crate::api::{Host, Result};
use crate::files::SourceFile;
use crate::ir::Function;
use crate::report::{Entry, Subject};
use crate::semantics::Definition;
use crate::syntax::parse_module;
use crate::verify::{Options, Unroll};

impl Output {
    /// A result for each function that differs from that in `input`, which was optimized.
    pub fn validate(
        &self,
        input: &Arc<SourceFile>,
        options: &Options,
        host: Host,
    ) -> Result<Vec<Entry>> {
        let output = Arc::new(SourceFile::new("<output>", &*self.text));
        let after = parse_module(output.text()).map_err(|error| {
            host.error_at(&output, &error);
            "internal error, please report it: the output is malformed, and was not written"
        })?;
        let changed = |old: &Function| {
            let new = after.functions.get(&old.name)?;
            (input.slice(old.span) != output.slice(new.span)).then_some(new)
        };
        let pairs: Vec<_> =
            self.before.functions.values().filter_map(|old| Some((old, changed(old)?))).collect();
        let subject = |(old, _): &(&Function, &Function)| Subject {
            target_file: output.clone(),
            ..Subject::new(&*old.name, input, old.span)
        };
        Ok(host.check_all(&pairs, subject, |&(old, new), subject| {
            let source = Definition { module: &self.before, function: old };
            let target = Definition { module: &after, function: new };
            check_pair([source, target], subject, options, Unroll::default())
        }))
    }
}
