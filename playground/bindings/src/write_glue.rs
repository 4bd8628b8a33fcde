//! `write-glue MODULE FOLDER` writes the module with the JavaScript that calls it.
//!
//! wasm-bindgen's own program does the same, but would have to be installed at the very version
//! that `Cargo.lock` names.

use std::error::Error;
use std::path::PathBuf;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [module, folder] = &paths[..] else { return Err("usage: write-glue MODULE FOLDER".into()) };
    let mut glue = Bindgen::new();
    glue.input_path(module).web(true)?.typescript(true).omit_default_module_path(true);
    glue.remove_name_section(true).remove_producers_section(true);
    Ok(glue.generate(folder)?)
}
