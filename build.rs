//! Embeds `rewrites/` and `proofs/`, lists the rules' keys for the optimizer's index, and links the
//! Z3 that `scripts/get-z3` fetched, if it did.

// Most of the shared code is of no use here.
#![allow(dead_code, unused_imports)]

#[path = "src/ir/mod.rs"]
mod ir;
#[path = "src/optimize"]
mod optimize {
    pub mod key;
    pub mod pattern;
    pub mod sequence;
}
#[path = "src/rule/mod.rs"]
mod rule;
#[path = "src/syntax/mod.rs"]
mod syntax;
#[path = "src/files/walk.rs"]
mod walk;

use std::path::{Path, PathBuf};
use std::{env, fs};

use optimize::key::keys;
use optimize::pattern::Pattern;

fn main() {
    let variable = |name| PathBuf::from(env::var_os(name).expect("Cargo sets it"));
    let root = variable("CARGO_MANIFEST_DIR");
    println!("cargo::rerun-if-changed=rewrites");
    println!("cargo::rerun-if-changed=proofs");
    let mut files = walk::files_below(&root.join("rewrites")).unwrap_or_default();
    files.retain(|path| path.extension().is_some_and(|extension| extension == "opt"));
    let write = |name, bytes| {
        fs::write(variable("OUT_DIR").join(name), bytes).expect("OUT_DIR is writable")
    };
    write("builtin.rs", embedded_files(&root, &files).into_bytes());
    write("builtin.keys", listed_keys(&files));
    if env::var_os("CARGO_FEATURE_Z3").is_some() {
        link_fetched_z3(&root);
    }
}

/// A Rust array with the name, the bytes and the ledger page of each rule file.
fn embedded_files(root: &Path, files: &[PathBuf]) -> String {
    let rewrites = root.join("rewrites");
    let mut array = String::from("&[\n");
    for path in files {
        let place = path.strip_prefix(&rewrites).expect("it was found there");
        let name = format!("rewrites/{}", place.display()).replace('\\', "/");
        let page = Path::new("proofs").join(place).with_extension("json");
        let page = if root.join(&page).is_file() { included(&page) } else { "&[]".into() };
        array += &format!("({name:?}, {}, {page}),\n", included(Path::new(&name)));
    }
    array + "]"
}

/// What `optimize/library.rs` reads. A rule that is wrong on purpose or cannot be run is left out.
fn listed_keys(files: &[PathBuf]) -> Vec<u8> {
    let mut words = Vec::new();
    for (file, path) in files.iter().enumerate() {
        let text =
            fs::read_to_string(path).unwrap_or_else(|why| panic!("{}: {why}", path.display()));
        for (position, instances) in
            syntax::RuleTexts::new(&text.replace("\r\n", "\n")).all().enumerate()
        {
            let listed = instances.iter().map(|(instance, rule)| {
                let keys =
                    keys(rule, &Pattern::new(rule).ok().filter(|_| !rule.expects_refutation)?);
                let head = [file, position, *instance, keys.len()].map(|number| number as u32);
                Some(Vec::from_iter(head.into_iter().chain(keys.iter().map(|key| key.0))))
            });
            words.extend(listed.collect::<Option<Vec<_>>>().unwrap_or_default().concat());
        }
    }
    words.into_iter().flat_map(u32::to_le_bytes).collect()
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
