//! Writes that leave a file either as it was or whole.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use super::describe;

/// Starts the name of a file that is still being written.
pub const PARTIAL_PREFIX: &str = ".alive-rs-partial-";

/// Replaces the file at `path`, keeping its permissions and any symbolic link that leads to it.
pub fn write_atomically(path: &Path, contents: &[u8]) -> Result<(), String> {
    replace(path, contents)
        .map_err(|error| format!("cannot write {}: {}", path.display(), describe(&error)))
}

/// Creates a folder and those above it.
pub fn create_folder(path: &Path) -> Result<(), String> {
    fs::create_dir_all(path)
        .map_err(|error| format!("cannot create {}: {}", path.display(), describe(&error)))
}

fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        // A device or a pipe, such as /dev/stdout, must not be replaced by a file.
        return fs::write(path, contents);
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    let create = |name: &Path| fs::File::create_new(name);
    let mut partial = tempfile::Builder::new().prefix(PARTIAL_PREFIX).make_in(folder, create)?;
    let file = partial.as_file_mut();
    if let Some(metadata) = existing {
        file.set_permissions(metadata.permissions())?;
    }
    file.write_all(contents)?;
    file.sync_all()?;
    partial.persist(&path).map(drop).map_err(|failure| failure.error)
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn links_and_permissions_survive() {
        let folder = tempfile::tempdir().unwrap();
        let (file, link) = (folder.path().join("file"), folder.path().join("link"));
        fs::write(&file, "old").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&file, &link).unwrap();
        write_atomically(&link, b"new").unwrap();
        assert_eq!(fs::read_to_string(&file).unwrap(), "new");
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
        assert!(link.is_symlink());
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}
