//! Pages on disk, safe against interruption and against other runs.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::{Fault, Page};
use crate::files::{
    PARTIAL_PREFIX, create_folder, describe, files_below, read_file, write_atomically,
};

#[derive(Clone, Debug)]
pub struct Ledger {
    folder: PathBuf,
}

/// The sole right to change a ledger. The system ends it with the process, so it is never stale.
pub struct Writer<'a> {
    ledger: &'a Ledger,
    _lock: File,
}

impl Ledger {
    pub fn at(folder: &Path) -> Ledger {
        Ledger { folder: folder.to_path_buf() }
    }

    /// The page for the rule file at `place`, a path below the folder of rules.
    pub fn path(&self, place: &Path) -> PathBuf {
        self.folder.join(place).with_extension("json")
    }

    pub fn read(&self, place: &Path) -> Result<Page, Fault> {
        read_page(&self.path(place))
    }

    /// The paths of the pages for the rule files below `place`.
    pub fn pages_below(&self, place: &Path) -> Vec<PathBuf> {
        let mut paths = files_below(&self.folder.join(place)).unwrap_or_default();
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
        paths
    }

    /// Waits until no other run is writing.
    pub fn lock(&self) -> Result<Writer<'_>, String> {
        create_folder(&self.folder)?;
        let locked = |file: File| file.lock().map(|()| file);
        // Locking the folder itself leaves nothing in it, but NFS and Windows need a file.
        let lock = File::open(&self.folder)
            .and_then(locked)
            .or_else(|_| File::create(self.folder.join(".lock")).and_then(locked));
        let folder = self.folder.display();
        let lock = lock.map_err(|error| format!("cannot lock {folder}: {}", describe(&error)))?;
        Ok(Writer { ledger: self, _lock: lock })
    }
}

pub fn read_page(path: &Path) -> Result<Page, Fault> {
    match read_file(path) {
        Ok(bytes) => Page::parse(&bytes),
        Err(error) if error.kind() == ErrorKind::NotFound => Err(Fault::Missing),
        Err(error) => Err(Fault::Unreadable(describe(&error))),
    }
}

impl Writer<'_> {
    /// Leaves an unchanged page untouched, so that a build that embeds it is not redone.
    pub fn write(&self, place: &Path, page: &Page) -> Result<(), String> {
        if self.ledger.read(place).is_ok_and(|old| old.records() == page.records()) {
            return Ok(());
        }
        let path = self.ledger.path(place);
        let folder = path.parent().unwrap_or(&self.ledger.folder);
        create_folder(folder)?;
        // Under the lock, a partial file can only be what a killed run left.
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with(PARTIAL_PREFIX) {
                self.remove(&entry.path())?;
            }
        }
        write_atomically(&path, page.text().as_bytes())
    }

    pub fn remove(&self, path: &Path) -> Result<(), String> {
        fs::remove_file(path)
            .map_err(|error| format!("cannot remove {}: {}", path.display(), describe(&error)))
    }
}
