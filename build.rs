//! Embeds `rewrites/` and `proofs/`, lists the rules' keys for the optimizer's index, and links the
//! Z3 that `scripts/get-z3` fetched, if it did.

// Most of the shared code is of no use here.
#![allow(dead_code, unused_imports)]

#[path = "src/ir/mod.rs"]
mod ir;
#[path = "src/optimize"]
mod optimize {
    pub mod effect_pattern;
    pub mod key;
    pub mod pattern;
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
    embed_rules(&root, &variable("OUT_DIR"));
    if env::var_os("CARGO_FEATURE_Z3").is_some() {
        link_fetched_z3(&root);
    }
}

/// Writes `builtin.rs`, a Rust array with the name, the bytes and the ledger page of each rule
/// file, and `builtin.keys`. Both come from one reading, so that they agree if a file changes meanwhile.
fn embed_rules(root: &Path, out: &Path) {
    let write =
        |name: &str, bytes: &[u8]| fs::write(out.join(name), bytes).expect("OUT_DIR is writable");
    let included = |name: String, bytes: &[u8]| {
        write(&name, bytes);
        format!("include_bytes!(concat!(env!(\"OUT_DIR\"), \"/{name}\"))")
    };
    let rewrites = root.join("rewrites");
    let mut files = walk::files_below(&rewrites).unwrap_or_default();
    files.retain(|path| path.extension().is_some_and(|extension| extension == "opt"));
    let (mut array, mut words) = (String::from("&[\n"), Vec::new());
    for (number, path) in files.iter().enumerate() {
        let place = path.strip_prefix(&rewrites).expect("it was found there");
        let name = format!("rewrites/{}", place.display()).replace('\\', "/");
        let text = fs::read_to_string(path).unwrap_or_else(|why| panic!("{name}: {why}"));
        let page =
            fs::read(root.join("proofs").join(place).with_extension("json")).unwrap_or_default();
        words.extend(listed_keys(number, &text.replace("\r\n", "\n")));
        let text = included(format!("{number}.opt"), text.as_bytes());
        array += &format!("({name:?}, {text}, {}),\n", included(format!("{number}.json"), &page));
    }
    write("builtin.rs", (array + "]").as_bytes());
    write("builtin.keys", &Vec::from_iter(words.into_iter().flat_map(u32::to_le_bytes)));
}

/// What `optimize/library.rs` reads. A rule that is wrong on purpose or cannot be run is left out.
fn listed_keys(file: usize, text: &str) -> Vec<u32> {
    let mut words = Vec::new();
    for (position, instances) in syntax::RuleTexts::new(text).all().enumerate() {
        let listed = instances.iter().map(|(instance, rule)| {
            let keys = keys(rule, &Pattern::new(rule).ok().filter(|_| !rule.expects_refutation)?);
            let head = [file, position, *instance, keys.len()].map(|number| number as u32);
            Some(Vec::from_iter(head.into_iter().chain(keys.iter().map(|key| key.0))))
        });
        words.extend(listed.collect::<Option<Vec<_>>>().unwrap_or_default().concat());
    }
    words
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
