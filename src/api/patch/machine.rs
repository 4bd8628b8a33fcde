//! What a test must say of its machine for a rule to fire.

use crate::rule::{ConstFunction, NodeKind, Requirement, Rule};

/// The architectures and features that a requirement asks for, and does not rule out.
fn wanted(requirement: &Requirement) -> Vec<&Requirement> {
    match requirement {
        Requirement::Not(_) => Vec::new(),
        Requirement::All(parts) | Requirement::Any(parts) => {
            parts.iter().flat_map(wanted).collect()
        }
        _ => vec![requirement],
    }
}

/// The `target triple` line for the first architecture that a rule asks for, or nothing.
pub fn triple<'a>(rules: impl Iterator<Item = &'a Rule>) -> String {
    let mut wanted = rules.flat_map(|rule| &rule.requires).flat_map(wanted);
    let architecture = wanted.find_map(|requirement| match requirement {
        Requirement::Architecture(name) => Some(match name.as_str() {
            "x86" => "x86_64",
            "amdgpu" => "amdgcn",
            "riscv" => "riscv64",
            "wasm" => "wasm64",
            "nvptx" => "nvptx64",
            other => other,
        }),
        _ => None,
    });
    architecture.map(|name| format!("target triple = \"{name}\"\n")).unwrap_or_default()
}

/// The attributes of a function, with a space before each.
pub fn attributes(rule: &Rule) -> String {
    let features =
        rule.requires.iter().flat_map(wanted).filter_map(|requirement| match requirement {
            Requirement::Feature(name) => Some(format!("+{name}")),
            _ => None,
        });
    let features = Vec::from_iter(features).join(",");
    let counts_lanes = rule
        .nodes
        .iter()
        .any(|it| matches!(it.kind, NodeKind::Function(ConstFunction::MaxLanes, _)));
    let range = counts_lanes.then(|| " vscale_range(1,16)".to_string());
    let features = (!features.is_empty()).then(|| format!(" \"target-features\"=\"{features}\""));
    range.into_iter().chain(features).collect()
}
