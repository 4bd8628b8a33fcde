//! Makes the library that a job runs.

use std::path::Path;
use std::sync::Arc;

use super::Settings;
use crate::api::proofs::Proofs;
use crate::api::rules::{RuleSet, Selection};
use crate::api::{Failure, Host, Result};
use crate::files::SourceFile;
use crate::ir::Diagnostic;
use crate::optimize::Library;
use crate::rule::RuleError;
use crate::verify::Options;

pub struct Loaded {
    pub library: Library,
    /// Why each rule that cannot be run is left out.
    pub skipped: Vec<(Arc<SourceFile>, Diagnostic)>,
}

pub fn load(settings: &Settings, host: Host) -> Result<Loaded> {
    if settings.rules.is_empty() {
        return Ok(Loaded { library: Library::builtin(), skipped: Vec::new() });
    }
    let mut loaded = given(&RuleSet::read(settings.rules), settings.proofs, host)?;
    loaded.library.has_mechanisms = settings.mechanisms;
    Ok(loaded)
}

pub(super) fn given(set: &RuleSet, ledger: Option<&Path>, host: Host) -> Result<Loaded> {
    if let Some(problem) = set.problems.first() {
        return Err(problem.message.clone().into());
    }
    let rules = Selection::default().of(set)?;
    let options = Options::default();
    let proofs = ledger.map(|folder| Proofs::recorded(folder, set, &options, host)).transpose()?;
    let (mut library, mut malformed, mut skipped) = (Library::default(), Vec::new(), Vec::new());
    for rule in rules.into_iter().filter(|rule| !rule.parsed.expects_refutation) {
        let source = &rule.file.source;
        let proof = proofs.as_ref().and_then(|proofs| proofs.proof(&rule));
        let obstacle = match rule.parsed.instances.clone() {
            Ok(instances) => library.add(source, instances, proof).err(),
            Err(RuleError::Unsupported(reason)) => Some(reason),
            Err(RuleError::Malformed(error)) => {
                malformed.push((source.clone(), error));
                None
            }
        };
        if let Some(Diagnostic { span, message }) = obstacle {
            let warning = Diagnostic::new(span, format!("this rule is not run: {message}"));
            skipped.push((source.clone(), warning));
        }
    }
    if malformed.is_empty() {
        Ok(Loaded { library, skipped })
    } else {
        Err(Failure::Malformed(malformed))
    }
}
