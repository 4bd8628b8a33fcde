//! Makes the library that a job runs.

use std::path::Path;

use super::Settings;
use crate::api::proofs::Proofs;
use crate::api::rules::RuleSet;
use crate::api::{Failure, Host, Result};
use crate::ir::Diagnostic;
use crate::optimize::Library;
use crate::rule::RuleError;
use crate::verify::Options;

pub fn library(settings: &Settings, host: Host) -> Result<Library> {
    if settings.rules.is_empty() {
        return Ok(Library::builtin());
    }
    let mut library = given(&RuleSet::read(settings.rules), settings.proofs, host)?;
    library.has_mechanisms = settings.mechanisms;
    Ok(library)
}

fn given(set: &RuleSet, ledger: Option<&Path>, host: Host) -> Result<Library> {
    if let Some(problem) = set.problems.first() {
        return Err(problem.message.clone().into());
    }
    if set.files.iter().all(|file| file.rules.is_empty()) {
        return Err("no rule found in the paths of --rules".into());
    }
    let options = Options::default();
    let proofs = ledger.map(|folder| recorded(folder, set, &options, host)).transpose()?;
    let (mut library, mut malformed) = (Library::default(), Vec::new());
    let rules = set.files.iter().flat_map(|file| file.selected());
    for rule in rules.filter(|rule| !rule.parsed.expects_refutation) {
        let source = &rule.file.source;
        let proof = proofs.as_ref().and_then(|proofs| proofs.proof(&rule));
        let skipped = match rule.parsed.instances.clone() {
            Ok(instances) => library.add(source, instances, proof).err(),
            Err(RuleError::Unsupported(reason)) => Some(reason),
            Err(RuleError::Malformed(error)) => {
                malformed.push((source.clone(), error));
                None
            }
        };
        if let Some(Diagnostic { span, message }) = skipped {
            let warning = Diagnostic::new(span, format!("this rule is not run: {message}"));
            host.warning_at(source, &warning);
        }
    }
    if malformed.is_empty() { Ok(library) } else { Err(Failure::Malformed(malformed)) }
}

fn recorded<'a>(
    folder: &Path,
    set: &'a RuleSet,
    options: &'a Options,
    host: Host<'a>,
) -> Result<Proofs<'a>> {
    if !folder.is_dir() {
        return Err(
            format!("cannot read proofs from {}: it is not a folder", folder.display()).into()
        );
    }
    let mut proofs = Proofs::new(folder, set, options, host)?;
    proofs.load(&[])?;
    Ok(proofs)
}
