//! The RUN lines of a test, as far as they send the test through `opt` to FileCheck.

use std::collections::HashMap;

use super::tokens::lines;
use crate::ir::{DataLayout, Diagnostic, Span};

/// Programs that pass a module on as it is.
const CONVERTERS: [&str; 3] = ["llvm-as", "llvm-dis", "cat"];
/// The options that are read here, whose value may be the next word.
const WITH_VALUE: [&str; 13] = [
    "check-prefix",
    "check-prefixes",
    "data-layout",
    "denormal-fp-math",
    "denormal-fp-math-f32",
    "implicit-check-not",
    "input-file",
    "mattr",
    "mcpu",
    "mtriple",
    "o",
    "p",
    "passes",
];

/// One call of FileCheck on what `opt` makes of the test.
#[derive(Clone, Debug, Default)]
pub struct Run {
    pub span: Span,
    pub prefixes: Vec<String>,
    /// The variables of `-DNAME=VALUE`.
    pub variables: Vec<(String, String)>,
    /// Those of each `opt` in the pipeline, without their dashes, and their values.
    pub options: Vec<(String, String)>,
}

/// What a pipe or a file holds: the test after `opt` with these options, or why it is something else.
type Stream = Result<Option<Vec<(String, String)>>, String>;

#[derive(Default)]
struct Command {
    program: String,
    options: Vec<(String, String)>,
    files: Vec<String>,
    input: Option<String>,
    output: Option<String>,
}

impl Run {
    /// What FileCheck does when it is told nothing, for checks that were pasted without a RUN line.
    pub fn plain() -> Run {
        Run { prefixes: vec!["CHECK".into()], ..Run::default() }
    }

    /// The last value of an option of `opt`.
    pub fn option(&self, name: &str) -> Option<&str> {
        self.options.iter().rfind(|(it, _)| it == name).map(|(_, value)| value.as_str())
    }

    pub fn names_processor(&self) -> bool {
        self.option("mattr").or(self.option("mcpu")).is_some()
    }

    /// The lines that, at the end of a module, have the effect of `-mtriple` and `-data-layout`.
    pub fn target_lines(&self) -> String {
        let line = |(option, word)| Some(format!("\ntarget {word} = {:?}", self.option(option)?));
        [("data-layout", "datalayout"), ("mtriple", "triple")]
            .into_iter()
            .filter_map(line)
            .collect()
    }
}

/// Each call of FileCheck, or why its checks are not about `opt`'s output for this file.
pub fn runs(text: &str) -> Vec<Result<Run, Diagnostic>> {
    let mut runs = Vec::new();
    let mut files = HashMap::from([("%s".to_string(), Ok(None))]);
    for (script, span) in scripts(text) {
        let refusal = |why| Diagnostic::new(span, format!("this RUN line is not read: {why}"));
        // In the shell's grammar these need no space around them.
        let Some(words) = shlex::split(&script.replace('|', " | ")) else {
            runs.push(Err(refusal("it has an unmatched quotation mark".to_string())));
            continue;
        };
        for pipeline in words.split(|word| matches!(word.as_str(), "&&" | ";" | "%{" | "%}")) {
            let mut piped: Stream = Err("it does not read this file".into());
            for command in pipeline.split(|word| word == "|").map(Command::new) {
                let read = command.source().map_or(piped, |name| {
                    let unknown = || Err(format!("it reads `{name}`, and not this file"));
                    files.get(name).cloned().unwrap_or_else(unknown)
                });
                if command.program == "FileCheck" {
                    runs.push(command.run(read.clone(), span).map_err(refusal));
                }
                piped = command.apply(read);
                if let Some(name) = command.output.filter(|name| name != "-") {
                    let rest = Err("the IR goes to a file, and not to FileCheck".into());
                    files.insert(name, std::mem::replace(&mut piped, rest));
                }
            }
        }
    }
    runs
}

/// The text of each RUN line with those that continue it, and its first line.
fn scripts(text: &str) -> Vec<(String, Span)> {
    let mut scripts: Vec<(String, Span)> = Vec::new();
    for (line, span) in lines(text) {
        let Some((_, script)) = line.split_once("RUN:") else { continue };
        match scripts.last_mut() {
            Some((before, _)) if before.ends_with('\\') => {
                before.pop();
                *before += script.trim_end();
            }
            _ => scripts.push((script.trim_end().into(), span)),
        }
    }
    scripts
}

impl Command {
    fn new(words: &[String]) -> Command {
        let mut command = Command::default();
        let mut words = words.iter().cloned();
        while let Some(word) = words.next() {
            let mut rest_or_next = |rest: &str| match rest {
                "" => words.next(),
                _ => Some(rest.to_string()),
            };
            if let Some(rest) = word.strip_prefix('<') {
                command.input = rest_or_next(rest);
            } else if let Some(rest) = word.strip_prefix('>') {
                command.output = rest_or_next(rest);
            } else if let Some(rest) = word.strip_prefix("2>") {
                rest_or_next(rest);
            } else if let Some(option) = word.strip_prefix('-').filter(|it| !it.is_empty()) {
                let option = option.trim_start_matches('-');
                let (name, value) = match option.split_once('=') {
                    Some((name, value)) => (name, Some(value.to_string())),
                    None if WITH_VALUE.contains(&option) => (option, words.next()),
                    None => (option, None),
                };
                match name {
                    "o" => command.output = value,
                    "input-file" => command.input = value,
                    _ => command.options.push((name.into(), value.unwrap_or_default())),
                }
            } else if command.program.is_empty() {
                command.program = word;
            } else if word != "-" {
                command.files.push(word);
            }
        }
        command
    }

    /// The file that it reads in place of a pipe.
    fn source(&self) -> Option<&String> {
        // Any other word is the value of some option, or for FileCheck the file with the checks.
        let is_file = |word: &&String| self.program != "FileCheck" && word.starts_with('%');
        let file = self.files.iter().filter(is_file).min_by_key(|&file| file != "%s");
        self.input.as_ref().or(file)
    }

    fn apply(&self, read: Stream) -> Stream {
        let is_silent =
            |(name, _): &(String, String)| name == "disable-output" || name == "analyze";
        match self.program.as_str() {
            "opt" if self.options.iter().any(is_silent) => Err("`opt` prints no IR here".into()),
            "opt" => Ok(Some([read?.unwrap_or_default(), self.options.clone()].concat())),
            program if CONVERTERS.contains(&program) => read,
            program => Err(format!("it runs `{program}`, and only `opt` is understood")),
        }
    }

    fn run(&self, read: Stream, span: Span) -> Result<Run, String> {
        let options = read?.ok_or("it does not run `opt`")?;
        if !self.files.iter().any(|file| file == "%s") {
            return Err("its checks are in another file".into());
        }
        let mut run = Run { span, options, ..Run::default() };
        for (name, value) in &self.options {
            if name == "check-prefix" || name == "check-prefixes" {
                run.prefixes.extend(value.split(',').filter(|it| !it.is_empty()).map(String::from));
            } else if let Some(variable) = name.strip_prefix('D') {
                run.variables.push((variable.into(), value.clone()));
            }
        }
        if run.prefixes.is_empty() {
            run.prefixes = Run::plain().prefixes;
        }
        if let Some((name, _)) = run.options.iter().find(|it| it.0.starts_with("denormal-fp-math"))
        {
            return Err(format!("`-{name}` changes what the input means"));
        }
        if let Some(layout) = run.option("data-layout") {
            layout.parse::<DataLayout>().map_err(|why| format!("in its data layout, {why}"))?;
        }
        Ok(run)
    }
}
