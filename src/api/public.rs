//! The library's public interface: text in, results out.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::rules::{RuleFile, RuleSet, Selected};
use super::verify::Repairs;
use super::{Failure, Host, MAX_TIMEOUT, input, on_large_stack, opt, tv};
use crate::files::SourceFile;
use crate::report::{self, Detail, Entry, Format, Report, Status, Subject};
use crate::semantics::Definition;
use crate::solve::Limit;
use crate::syntax::parse_module;
use crate::verify::{Options, Unroll, Verdict};

/// What to prove, and for how long. The default is that of the command line.
#[derive(Clone, Debug, Default)]
pub struct Settings(Options);

/// The result for one rule or one pair of functions. It displays as the command line's report.
#[derive(Clone, Debug)]
pub struct Checked(Entry);

/// Input that cannot be used at all.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

impl Settings {
    /// The time for each rule or pair.
    pub fn timeout(self, time: Duration) -> Settings {
        Settings(Options { limit: Limit::Time(time.min(MAX_TIMEOUT)), ..self.0 })
    }

    /// The widths to prove rules for, as in `1-8,16,32,64`.
    pub fn widths(self, list: &str) -> Result<Settings, Error> {
        Ok(Settings(Options { widths: Some(list.parse().map_err(Error)?), ..self.0 }))
    }

    /// Whether inputs may be undef.
    pub fn undef_inputs(self, undef_inputs: bool) -> Settings {
        Settings(Options { undef_inputs, ..self.0 })
    }

    /// Whether inputs may be poison.
    pub fn poison_inputs(self, poison_inputs: bool) -> Settings {
        Settings(Options { poison_inputs, ..self.0 })
    }
}

impl Checked {
    /// The name of the rule or function.
    pub fn name(&self) -> &str {
        &self.0.subject.name
    }

    /// The line on which it starts, from 1.
    pub fn line(&self) -> usize {
        self.0.subject.line()
    }

    /// What was found.
    pub fn verdict(&self) -> Verdict {
        self.0.outcome.verdict
    }

    /// Whether it is proved, or refuted as its `Expect:` says.
    pub fn is_as_expected(&self) -> bool {
        self.0.status() == Status::Passed
    }

    /// The widths that were proved: `all`, `fixed`, or a list.
    pub fn widths(&self) -> Option<String> {
        self.0.outcome.coverage.as_ref().map(ToString::to_string)
    }

    /// The cause of any verdict but proved and refuted.
    pub fn reason(&self) -> Option<&str> {
        self.0.reason().map(|(_, reason)| reason.message.as_str())
    }

    /// The inputs and constants of the counterexample, as in `("%x", "i4 -8")`.
    pub fn counterexample(&self) -> Option<Vec<(String, String)>> {
        let inputs = &self.0.outcome.counterexample.as_ref()?.inputs;
        Some(inputs.iter().map(|(name, value)| (name.clone(), value.to_string())).collect())
    }
}

impl fmt::Display for Checked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let report = Report { entries: std::slice::from_ref(&self.0), problems: &[] };
        let text = report::render(report, Format::Text, Detail::default());
        anstream::adapter::strip_str(&text).fmt(f)
    }
}

impl Error {
    fn of(failure: Failure) -> Error {
        Error(match failure {
            Failure::Message(message) => message,
            Failure::Malformed(errors) => {
                let located = errors.iter().map(|(file, error)| {
                    format!("line {}: {}", file.line(error.span), error.message)
                });
                located.collect::<Vec<_>>().join("\n")
            }
        })
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// Reads `text` as pasted input, and works on it where deep recursion has room.
fn with_text<T: Send>(
    text: &str,
    work: impl FnOnce(SourceFile) -> super::Result<T> + Send,
) -> Result<T, Error> {
    on_large_stack(|| work(input::given("<text>", text)?)).map_err(Error::of)
}

/// Proves each rule in `rules`, on all cores. A malformed rule gets [`Verdict::Error`].
///
/// ```
/// use alive_rs::{Settings, Verdict};
///
/// let rules = "
/// Name: double
/// %r = add %x, %x
///   =>
/// %r = shl %x, 1
/// ";
/// let results = alive_rs::verify(rules, &Settings::default())?;
/// assert_eq!(results[0].verdict(), Verdict::Refuted);
/// assert!(results[0].counterexample().unwrap()[0].1.starts_with("i1 "));
///
/// let results = alive_rs::verify(rules, &Settings::default().widths("2-8")?)?;
/// assert_eq!(results[0].widths().as_deref(), Some("2-8"));
/// # Ok::<(), alive_rs::Error>(())
/// ```
pub fn verify(rules: &str, settings: &Settings) -> Result<Vec<Checked>, Error> {
    with_text(rules, |file| {
        let mut set = RuleSet::default();
        set.files.push(RuleFile::parse(file, PathBuf::new()));
        let rules: Vec<Selected> = set.files[0].selected().collect();
        if rules.is_empty() {
            return Err("no rule found".into());
        }
        let settings =
            super::verify::Settings { options: &settings.0, ledger: None, repairs: Repairs::None };
        let verified = super::verify::run(&set, &rules, &settings, Host::QUIET)?;
        Ok(verified.entries.into_iter().map(Checked).collect())
    })
}

/// Checks that the function named `target` refines the one named `source`, in textual LLVM IR.
///
/// ```
/// use alive_rs::{Settings, Verdict};
///
/// let module = "
/// define i8 @before(i8 %x) {
///   %r = sdiv i8 %x, 2
///   ret i8 %r
/// }
/// define i8 @after(i8 %x) {
///   %r = ashr i8 %x, 1
///   ret i8 %r
/// }
/// ";
/// let result = alive_rs::validate(module, "before", "after", &Settings::default())?;
/// assert_eq!(result.verdict(), Verdict::Refuted);
/// println!("{result}");
/// # Ok::<(), alive_rs::Error>(())
/// ```
pub fn validate(
    module: &str,
    source: &str,
    target: &str,
    settings: &Settings,
) -> Result<Checked, Error> {
    with_text(module, |file| {
        let file = Arc::new(file);
        let module = &parse_module(file.text()).map_err(|error| Failure::at(&file, error))?;
        let definition = |name: &str| match module.functions.get(name) {
            Some(function) if !function.is_declaration() => Ok(Definition { module, function }),
            _ => Err(format!("`@{name}` is not defined")),
        };
        let pair = [definition(source)?, definition(target)?];
        let subject = Subject::new(source, &file, pair[0].function.span);
        let options = Options { excused: Some([].into()), ..settings.0.clone() };
        Ok(Checked(tv::check_pair(pair, subject, &options, Unroll::default())))
    })
}

/// Applies the built-in rules to a module of textual LLVM IR.
///
/// ```
/// let module = "
/// define i32 @f(i32 %x) {
///   %not = xor i32 %x, -1
///   %same = xor i32 %not, -1
///   ret i32 %same
/// }
/// ";
/// assert_eq!(alive_rs::optimize(module)?, "\ndefine i32 @f(i32 %x) {\n  ret i32 %x\n}\n");
/// # Ok::<(), alive_rs::Error>(())
/// ```
pub fn optimize(module: &str) -> Result<String, Error> {
    with_text(module, |file| {
        opt::Job::new(&opt::Settings::default(), Host::QUIET)?.optimize(&Arc::new(file))
    })
}
