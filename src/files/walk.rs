//! Lists the files in a folder. The build script shares this file, so it uses only `std`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// The files in `folder` and below it, sorted by path, without hidden files and folders.
/// Links are followed, and a folder that is reached twice is listed once. Pipes, sockets, devices
/// and links to nothing are skipped: reading one could take for ever.
pub fn files_below(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let (mut files, mut seen) = (Vec::new(), HashSet::new());
    let mut pending = vec![folder.to_path_buf()];
    while let Some(folder) = pending.pop() {
        if !seen.insert(fs::canonicalize(&folder)?) {
            continue;
        }
        let mut entries = fs::read_dir(&folder)?.collect::<io::Result<Vec<_>>>()?;
        entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.file_name()));
        for path in entries.iter().map(fs::DirEntry::path) {
            match path.metadata() {
                Ok(kind) if kind.is_dir() => pending.push(path),
                Ok(kind) if !kind.is_file() => {}
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                // Whoever reads a file that cannot be looked at will say why.
                _ => files.push(path),
            }
        }
    }
    files.sort();
    Ok(files)
}
