//! Reads the optimizer's output back, and checks that each changed function refines its input.

use std::sync::Arc;

use crate::api::tv::check_pair;
use crate::api::{Failure, Host, Result};
use crate::files::SourceFile;
use crate::ir::Function;
use crate::report::{Entry, Subject};
use crate::semantics::Definition;
use crate::syntax::parse_module;
use crate::verify::{Options, Unroll};

/// A result for each function of `output` that differs from that in `input`, which was optimized.
pub fn validate(
    input: &Arc<SourceFile>,
    output: &str,
    options: &Options,
    host: Host,
) -> Result<Vec<Entry>> {
    let before = parse_module(input.text()).map_err(|error| Failure::at(input, error))?;
    let output = Arc::new(SourceFile::new("<output>", output));
    let after = parse_module(output.text()).map_err(|error| {
        host.error_at(&output, &error);
        "internal error, please report it: the output is malformed, and was not written"
    })?;
    let changed = |old: &Function| {
        let new = after.functions.get(&old.name)?;
        (input.slice(old.span) != output.slice(new.span)).then_some(new)
    };
    let pairs: Vec<_> =
        before.functions.values().filter_map(|old| Some((old, changed(old)?))).collect();
    let subject = |(old, _): &(&Function, &Function)| Subject {
        target_file: output.clone(),
        ..Subject::new(&*old.name, input, old.span)
    };
    Ok(host.check_all(&pairs, subject, |&(old, new), subject| {
        let source = Definition { module: &before, function: old };
        let target = Definition { module: &after, function: new };
        check_pair([source, target], subject, options, Unroll::default())
    }))
}
