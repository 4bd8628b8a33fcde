//! Finds how to run one pass of a pipeline by itself. A dump gives the name of its class, and
//! `-passes` wants another, with parameters and inside adaptors. Only `opt` knows which.

use std::cmp::Reverse;

use indexmap::IndexSet;
use web_time::Instant;

use super::Pipeline;
use super::promise::folded;

/// The words that say on what kind of unit the passes inside them run.
const ADAPTORS: [&str; 4] = ["cgscc", "function", "loop", "loop-mssa"];

impl Pipeline<'_> {
    /// Each pass of this pipeline that is of one of these classes, as a pipeline of its own.
    /// `module` is one on which it has something to run.
    pub(in crate::api) fn parts_named(
        self,
        classes: &[String],
        module: &str,
        deadline: Instant,
    ) -> impl Iterator<Item = String> {
        let whole = Pipeline { passes: &self.never_aborting(), ..self };
        let printed = whole.capture("", &["-print-pipeline-passes"], Some(deadline));
        let printed = printed.map(|[output, _]| String::from_utf8_lossy(&output).into_owned());
        let mut parts = parts(printed.as_deref().unwrap_or(whole.passes));
        // Most classes are named after their passes, so few runs are needed.
        parts.sort_by_key(|(name, _)| Reverse(classes.iter().map(|it| likeness(it, name)).max()));
        parts.into_iter().map(|(_, part)| part).filter(move |passes| {
            let logged = Pipeline { passes, ..self }.capture(
                module,
                &["-debug-pass-manager"],
                Some(deadline),
            );
            logged.is_ok_and(|[_, log]| {
                let log = String::from_utf8_lossy(&log);
                classes.iter().any(|class| log.contains(&format!("Running pass: {class} on ")))
            })
        })
    }
}

fn likeness(class: &str, name: &str) -> usize {
    folded(class).bytes().zip(folded(name).bytes()).take_while(|(a, b)| a == b).count()
}

/// The name of each distinct pass, and its text inside its adaptors.
fn parts(pipeline: &str) -> Vec<(String, String)> {
    let (mut parts, mut open) = (IndexSet::new(), Vec::new());
    for piece in pipeline.trim().split_inclusive([',', '(', ')']) {
        let word = piece.trim_end_matches([',', '(', ')']);
        let name = word.split('<').next().unwrap_or(word);
        if piece.ends_with('(') {
            open.push(name);
        } else if !word.is_empty() {
            let adaptors = open.iter().rev().filter(|name| ADAPTORS.contains(name));
            let text = adaptors.fold(word.to_string(), |inner, name| format!("{name}({inner})"));
            parts.insert((name.to_string(), text));
        }
        if piece.ends_with(')') {
            open.pop();
        }
    }
    parts.into_iter().collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_pass_keeps_its_parameters_and_its_adaptors() {
        let parts = super::parts("cgscc(devirt<4>(inline,function<a>(loop(licm<b;c>)))),dce,dce\n");
        let texts: Vec<&str> = parts.iter().map(|(_, text)| &**text).collect();
        assert_eq!(texts, ["cgscc(inline)", "cgscc(function(loop(licm<b;c>)))", "dce"]);
    }
}
