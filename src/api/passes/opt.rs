//! Runs LLVM's `opt`.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek, Write};
use std::process::{Child, ChildStderr, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use web_time::Instant;

use crate::files::{SourceFile, describe};
use crate::term::is_interrupted;

type Result<T> = std::result::Result<T, String>;

/// The programs that `--passes` looks for.
const OPT_PROGRAMS: [&str; 2] = ["opt-22", "opt"];
/// On its own, the pass aborts on most real code, to help those who write its tests.
const LENIENT_INSTCOMBINE: &str = "instcombine<no-verify-fixpoint>";
/// The second option shows what a pass left behind that deleted its loop, and so got no print.
const DUMP_OPTIONS: [&str; 3] = ["-print-changed", "-print-before-changed", "-print-module-scope"];
/// How far `opt` may run ahead of the checks.
const LINES_AHEAD: usize = 1 << 16;
const POLL: Duration = Duration::from_millis(1);

/// Passes, and how to run them.
#[derive(Clone, Copy)]
pub struct Pipeline<'a> {
    pub passes: &'a str,
    pub program: Option<&'a OsStr>,
    /// Further arguments of `opt`.
    pub arguments: &'a [OsString],
}

/// A run of `opt`, which ends when this is dropped. It reads and writes files, so it never waits
/// for us but where its standard error is a pipe.
pub(super) struct Running {
    child: Child,
    output: File,
    /// Its command line, for messages.
    command: String,
}

impl Pipeline<'_> {
    /// What the passes make of a module.
    pub(in crate::api) fn run(
        self,
        file: &SourceFile,
        deadline: Option<Instant>,
    ) -> Result<SourceFile> {
        let output = match self.capture(file.text(), &[], deadline) {
            Err(message)
                if message.contains("no-verify-fixpoint") && self.lenient() != self.passes =>
            {
                Pipeline { passes: &self.lenient(), ..self }.capture(file.text(), &[], deadline)
            }
            captured => captured,
        };
        let [output, _] = output?;
        SourceFile::decode(format!("{} after {}", file.name(), self.passes), &output)
    }

    /// Starts a run that prints each change, and gives the lines of its dump as they come. If
    /// `functions` names any, the changes of others may be left out.
    pub(super) fn dump(
        self,
        module: &str,
        functions: &[&str],
    ) -> Result<(Running, impl Iterator<Item = String> + Send + use<>)> {
        let filter = format!("-filter-print-funcs={}", functions.join(","));
        // `opt` knows no name for a numbered function.
        let is_plain = |name: &&str| name.parse::<u32>().is_err() && !name.contains(['"', '\\']);
        let can_filter = !functions.is_empty() && functions.iter().all(is_plain);
        let options: Vec<&str> =
            DUMP_OPTIONS.into_iter().chain(can_filter.then_some(&*filter)).collect();
        let passes = &self.never_aborting();
        let mut running =
            Pipeline { passes, ..self }.start(module, &options, || Ok(Stdio::piped()))?;
        let lines = lines_of(running.child.stderr.take())?;
        Ok((running, lines))
    }

    /// The passes for a run that cannot be repeated. Older versions lack the option.
    pub(in crate::api) fn never_aborting(self) -> String {
        let probe = Pipeline { passes: LENIENT_INSTCOMBINE, arguments: &[], ..self };
        let lenient = self.lenient();
        match lenient != self.passes && probe.capture("", &[], None).is_ok() {
            true => lenient,
            false => self.passes.into(),
        }
    }

    fn lenient(self) -> String {
        let lenient = |part: &str| match part.trim_end_matches([',', ')']) {
            "instcombine" => part.replace("instcombine", LENIENT_INSTCOMBINE),
            _ => part.into(),
        };
        self.passes.split_inclusive([',', '(', ')']).map(lenient).collect()
    }

    /// The standard output and the standard error of a run that succeeds.
    pub(super) fn capture(
        self,
        module: &str,
        options: &[&str],
        deadline: Option<Instant>,
    ) -> Result<[Vec<u8>; 2]> {
        let mut log = file_with("")?;
        let mut running = self.start(module, options, || log.try_clone().map(Stdio::from))?;
        let status = running.wait(deadline)?;
        let log = contents(&mut log)?;
        Ok([running.output(status, &String::from_utf8_lossy(&log))?, log])
    }

    fn start(
        self,
        module: &str,
        options: &[&str],
        log: impl Fn() -> io::Result<Stdio>,
    ) -> Result<Running> {
        let (input, output) = (file_with(module)?, file_with("")?);
        let passes = format!("-passes={}", self.passes);
        let spawn = |program: &OsStr| {
            let mut command = Command::new(program);
            command.args(["-S", &passes, "-o", "-", "-"]).args(options).args(self.arguments);
            command.stdin(input.try_clone()?).stdout(output.try_clone()?).stderr(log()?).spawn()
        };
        let mut program = self.program.unwrap_or(OPT_PROGRAMS[0].as_ref());
        let mut child = spawn(program);
        if self.program.is_none()
            && child.as_ref().is_err_and(|it| it.kind() == ErrorKind::NotFound)
        {
            program = OPT_PROGRAMS[1].as_ref();
            child = spawn(program);
        }
        let name = program.display();
        let child = child.map_err(|error| {
            format!("cannot run `{name}`: {}; name LLVM's opt with --opt", describe(&error))
        })?;
        Ok(Running { child, output, command: format!("{name} {passes}") })
    }
}

impl Running {
    /// The module that it wrote. `log` says why, if it failed.
    pub fn finish(mut self, log: &str) -> Result<String> {
        let status = self.wait(None)?;
        Ok(String::from_utf8_lossy(&self.output(status, log)?).into_owned())
    }

    fn wait(&mut self, deadline: Option<Instant>) -> Result<ExitStatus> {
        while !is_interrupted() && deadline.is_none_or(|end| Instant::now() < end) {
            match self.child.try_wait() {
                Ok(Some(status)) => return Ok(status),
                Ok(None) => std::thread::sleep(POLL),
                Err(error) => return Err(format!("lost `{}`: {}", self.command, describe(&error))),
            }
        }
        Err(format!("`{}` was stopped", self.command))
    }

    fn output(&mut self, status: ExitStatus, log: &str) -> Result<Vec<u8>> {
        match status.success() {
            true => contents(&mut self.output),
            false => Err(format!("`{}` failed ({status}):\n{}", self.command, log.trim_end())),
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// A pipe has no timeout, so a thread of its own waits on it, and an interrupt ends the lines.
fn lines_of(pipe: Option<ChildStderr>) -> Result<impl Iterator<Item = String> + Send + use<>> {
    let (sender, receiver) = mpsc::sync_channel(LINES_AHEAD);
    let reading = std::thread::Builder::new().spawn(move || {
        let mut lines = BufReader::new(pipe?).split(b'\n').map_while(io::Result::ok);
        lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).into_owned())).ok()
    });
    reading.map_err(|error| format!("cannot start a thread: {error}"))?;
    Ok(std::iter::from_fn(move || {
        loop {
            match receiver.recv_timeout(POLL * 100) {
                Err(RecvTimeoutError::Timeout) if !is_interrupted() => {}
                line => return line.ok(),
            }
        }
    }))
}

/// A file without a name, to be read from its start.
fn file_with(text: &str) -> Result<File> {
    let filled = tempfile::tempfile().and_then(|mut file| {
        file.write_all(text.as_bytes())?;
        file.rewind().map(|()| file)
    });
    filled.map_err(|error| format!("cannot make a temporary file for `opt`: {}", describe(&error)))
}

fn contents(file: &mut File) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = file.rewind().and_then(|()| file.read_to_end(&mut bytes));
    read.map_err(|error| format!("cannot read what `opt` wrote: {}", describe(&error)))?;
    Ok(bytes)
}
