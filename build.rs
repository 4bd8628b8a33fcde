//! Embeds `rewrites/` and `proofs/`, and links the Z3 that `scripts/get-z3` fetched, if it did.

#[path = "src/files/walk.rs"]
mod walk;

use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() {
    let variable = |name| PathBuf::from(env::var_os(name).expect("Cargo sets it"));
    let root = variable("CARGO_MANIFEST_DIR");
    fs::write(variable("OUT_DIR").join("builtin.rs"), embedded_files(&root))
        .expect("OUT_DIR is writable");
    if env::var_os("CARGO_FEATURE_Z3").is_some() {
        link_fetched_z3(&root);
    }
}

/// A Rust array with the name, the bytes and the ledger page of each rule file.
fn embedded_files(root: &Path) -> String {
    println!("cargo::rerun-if-changed=rewrites");
    println!("cargo::rerun-if-changed=proofs");
    let rewrites = root.join("rewrites");
    let mut array = String::from("&[\n");
    for path in walk::files_below(&rewrites).unwrap_or_default() {
        if path.extension().is_none_or(|extension| extension != "opt") {
            continue;
        }
        let place = path.strip_prefix(&rewrites).expect("it was found there");
        let name = format!("rewrites/{}", place.display()).replace('\\', "/");
        let page = Path::new("proofs").join(place).with_extension("json");
        let page = if root.join(&page).is_file() { included(&page) } else { "&[]".into() };
        array += &format!("({name:?}, {}, {page}),\n", included(Path::new(&name)));
    }
    array + "]"
}

/// Cargo reuses this script's output for a copy of the crate, so it names no folder of this one.
fn included(path: &Path) -> String {
    format!("include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {path:?}))")
}

/// The binary must also find, when it runs, a library that is not in the system's folders.
fn link_fetched_z3(root: &Path) {
    println!("cargo::rerun-if-env-changed=Z3_LIBRARY_PATH_OVERRIDE");
    println!("cargo::rerun-if-changed=scripts/get-z3");
    let named = env::var_os("Z3_LIBRARY_PATH_OVERRIDE").map(PathBuf::from);
    let folder = named.unwrap_or_else(|| root.join(".z3"));
    if folder.is_dir() {
        println!("cargo::rustc-link-search=native={}", folder.display());
        if env::var_os("CARGO_CFG_UNIX").is_some() {
            println!("cargo::rustc-link-arg=-Wl,-rpath,{}", folder.display());
        }
    }
}
