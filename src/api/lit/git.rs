//! Asks git what the files were where the present branch left a revision.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::api::input;
use crate::files::{SourceFile, describe, text_of};

pub struct History {
    /// Git runs here, and the paths that it is given and gives are below it.
    folder: PathBuf,
    /// The merge base. What the revision has gained since is no change of this branch.
    base: String,
    unchanged: HashSet<PathBuf>,
}

impl History {
    /// For a file, or for all that is in a folder.
    pub fn new(path: &Path, revision: &str) -> Result<History, String> {
        let (folder, part) = match (path.is_dir(), path.parent(), path.file_name()) {
            (false, Some(parent), Some(name)) => (parent, name),
            _ => (path, OsStr::new(".")),
        };
        let mut history =
            History { folder: folder.into(), base: String::new(), unchanged: HashSet::new() };
        let line = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).trim().to_string();
        history.git(["rev-parse", "--git-dir"]).map_err(|why| {
            format!("--since needs a git repository around {}: {why}", path.display())
        })?;
        let commit = format!("{revision}^{{commit}}");
        let commit = (history.git(["rev-parse", "--verify", "--end-of-options", &commit]))
            .map_err(|_| format!("--since: git knows no revision `{revision}`"))?;
        let base = history.git(["merge-base", &line(commit), "HEAD"]).map_err(|_| {
            format!("--since: `{revision}` and HEAD have no common ancestor; is the clone shallow?")
        })?;
        history.base = line(base);

        let list = |words: &[&str]| -> Result<HashSet<PathBuf>, String> {
            let listed = history.git(words.iter().map(OsStr::new).chain(["--".as_ref(), part]))?;
            let names = String::from_utf8_lossy(&listed).into_owned();
            Ok(names.split_terminator('\0').map(|name| folder.join(name)).collect())
        };
        let tracked = list(&["ls-files", "-z"])?;
        let changed =
            list(&["diff", "--name-only", "--no-renames", "--relative", "-z", &history.base])?;
        history.unchanged = &tracked - &changed;
        Ok(history)
    }

    /// Of a link, git knows only where it points.
    pub fn is_unchanged(&self, file: &Path) -> bool {
        self.unchanged.contains(file) && !file.is_symlink()
    }

    /// Absent if the file is new.
    pub fn old_text(&self, file: &Path) -> Option<SourceFile> {
        let name = file.strip_prefix(&self.folder).ok()?.to_str()?.replace('\\', "/");
        let bytes = self.git(["cat-file", "blob", &format!("{}:./{name}", self.base)]).ok()?;
        input::given(&name, &text_of(&name, &bytes).ok()?).ok()
    }

    fn git(&self, words: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<Vec<u8>, String> {
        let mut command = Command::new("git");
        command.arg("-C").arg(&self.folder).arg("--literal-pathspecs").args(words);
        let ended = command.stdin(Stdio::null()).output();
        let ended = ended.map_err(|error| format!("cannot run `git`: {}", describe(&error)))?;
        match ended.status.success() {
            true => Ok(ended.stdout),
            false => Err(String::from_utf8_lossy(&ended.stderr).trim().to_string()),
        }
    }
}
