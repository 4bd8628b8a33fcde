//! What the integration tests share: the binary, scratch folders and LLVM's tools.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub use crate::tools::{llvm_tool, required_in_ci};

pub const BINARY: &str = env!("CARGO_BIN_EXE_alive-rs");
/// A process that computes for this long is taken to hang.
const CPU_SECONDS: u32 = 120;

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The files with this extension in a folder of the repository and below it, sorted.
pub fn case_files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let mut files = files_below(&repository(folder));
    files.retain(|path| path.extension() == Some(OsStr::new(extension)));
    assert!(!files.is_empty(), "no .{extension} file in {folder}");
    files
}

pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let below = |path: PathBuf| if path.is_dir() { files_below(&path) } else { vec![path] };
    let mut files: Vec<PathBuf> = paths.flat_map(below).collect();
    files.sort();
    files
}

/// How a program ended.
#[derive(Debug)]
pub struct Run {
    /// -1 if a signal ended it.
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    #[track_caller]
    pub fn expect_status(self, status: i32) -> Run {
        assert_eq!(self.status, status, "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// The `results` of a JSON report.
    #[track_caller]
    pub fn results(&self) -> Vec<Value> {
        match serde_json::from_str::<Value>(&self.stdout) {
            Ok(report) => report["results"].as_array().unwrap().clone(),
            Err(error) => panic!("not JSON: {error}\n{}\n{}", self.stdout, self.stderr),
        }
    }

    /// One field of each result of a JSON report; empty where it is absent.
    #[track_caller]
    pub fn column(&self, field: &str) -> Vec<String> {
        let text = |result: &Value| result[field].as_str().unwrap_or_default().to_string();
        self.results().iter().map(text).collect()
    }
}

/// Runs any program to its end.
pub fn run(command: &mut Command, input: impl AsRef<[u8]>) -> Run {
    let command = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
    let output = std::thread::scope(|scope| {
        // The program need not read all of its input.
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    });
    Run {
        status: output.status.code().unwrap_or(-1),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

/// The binary, to be run in the repository's root.
pub fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new(BINARY);
    command.args(arguments).current_dir(repository(""));
    command.env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR").env_remove("COLUMNS");
    command
}

pub fn alive(arguments: &[&str]) -> Run {
    alive_with_input(arguments, "")
}

pub fn alive_with_input(arguments: &[&str], input: impl AsRef<[u8]>) -> Run {
    run(&mut command(arguments), input)
}

/// A folder that is removed at the end of the test.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Scratch {
        Scratch(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().to_string()
    }

    /// Writes a file, and the folders above it, and gives its path.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> String {
        let path = self.path(name);
        fs::create_dir_all(Path::new(&path).parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Runs the binary in this folder.
    pub fn alive(&self, arguments: &[&str]) -> Run {
        run(command(arguments).current_dir(self.0.path()), "")
    }
}

/// Runs the binary in the scratch folder, with a cap on its time and memory.
pub fn capped(scratch: &Scratch, arguments: &[&str]) -> Run {
    let script = format!("ulimit -t {CPU_SECONDS}; ulimit -v {}; exec \"$@\"", 4 << 20);
    let mut command = Command::new("sh");
    command.args(["-c", &script, "sh", BINARY]).args(arguments).current_dir(scratch.path(""));
    run(command.env("RUST_BACKTRACE", "0"), "")
}

/// What went wrong, if anything did.
pub fn crash(run: &Run) -> Option<String> {
    let mut lines = run.stderr.lines().chain(run.stdout.lines());
    let sign = lines.find(|line| line.contains("panicked at") || line.contains("internal error"));
    let place = sign.map(|line| line.rsplit(" at ").next().unwrap_or(line).to_string());
    place.or((!(0..=3).contains(&run.status)).then(|| format!("exit status {}", run.status)))
}
