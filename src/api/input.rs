//! From bytes to the text that the parsers read, step by step. No step moves a line.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;

use super::Failure;
use super::convert::is_module;
use crate::files::{
    SourceFile, Unframed, code_in_alive2_output, code_in_markdown, read_text, text_of,
    without_colours,
};
use crate::ir::{CastOp, Diagnostic, Function, Instruction, Module, Op, Operand, Type, ValueRef};
use crate::semantics::Definitions;
use crate::syntax::ll::entity::first_fraction;
use crate::syntax::{parse_module, with_plain_spaces};

/// A longer list of nodes is cut short.
const MAX_LISTED: usize = 5;

/// A file, or standard input for `-`. It may hold what a person pasted.
pub fn read_named(path: &Path) -> Result<SourceFile, String> {
    let (name, text) = read_text(path)?;
    from_pasted(name, text)
}

/// The files that `--define` names.
pub fn read_definitions(paths: &[PathBuf]) -> super::Result<Definitions> {
    let mut definitions = Definitions::default();
    for path in paths {
        let file = Arc::new(read_named(path)?);
        definitions.add(file.name(), file.text()).map_err(|error| Failure::at(&file, error))?;
    }
    Ok(definitions)
}

/// Text that a host program was given.
pub fn given(name: &str, text: &str) -> Result<SourceFile, String> {
    from_pasted(name.into(), text_of(name, text.as_bytes())?)
}

fn from_pasted(name: String, mut text: String) -> Result<SourceFile, String> {
    for step in [without_colours, with_plain_spaces] {
        if let Cow::Owned(plain) = step(&text) {
            text = plain;
        }
    }
    text = code_in_markdown(&text).unwrap_or(text);
    let Some(Unframed { code, is_printed }) = code_in_alive2_output(&text) else {
        return Ok(SourceFile::new(name, text));
    };
    let file = SourceFile::new(name, code);
    match is_printed.then(|| fault_of_print(&file)).flatten() {
        Some(fault) => Err(format!(
            "cannot read {}: it is Alive2's printed output, in a notation of its own (line {}: {}); \
             give the input that Alive2 was run on",
            file.name(),
            file.line(fault.span),
            fault.message
        )),
        None => Ok(file),
    }
}

/// The width of a pointer and the order of a vector's lanes are both in the data layout. A constant
/// expression may depend on either.
fn depends_on_layout(instruction: &Instruction) -> bool {
    let is_bitcast = instruction.op == Op::Cast(CastOp::Bitcast);
    let matters =
        |ty: &Type| matches!(ty.scalar(), Type::Ptr(_)) || is_bitcast && ty.lanes().is_some();
    let mut types = instruction.operands.iter().map(|it| &it.ty).chain([&instruction.ty]);
    let is_expression =
        |it: &Operand| matches!(&it.value, ValueRef::Constant(it) if !it.is_literal());
    types.any(|ty| ty.contains(&matters)) || instruction.operands.iter().any(is_expression)
}

/// Where what Alive2 printed is not LLVM IR, or may not be what it read.
fn fault_of_print(file: &SourceFile) -> Option<Diagnostic> {
    let rounded = || {
        let span = first_fraction(file.text())?;
        Some(Diagnostic::new(span, format!("`{}` may have been rounded", file.slice(span))))
    };
    let needs_layout = |module: Module| {
        let mut instructions = module.functions.values().flat_map(|it| &it.instructions);
        let found = instructions.find(|it| !module.states_layout && depends_on_layout(it))?;
        Some(Diagnostic::new(found.span, "this depends on the data layout, which is not printed"))
    };
    let of_module = || parse_module(file.text()).map_or_else(Some, needs_layout);
    rounded().or_else(|| is_module(file).then(of_module)?)
}

/// What to tell the user of the metadata that these functions mention and their modules lack.
pub(super) fn missing_metadata<'a>(
    functions: impl IntoIterator<Item = (&'a Module, &'a Function)>,
) -> Option<String> {
    let mut nodes = IndexSet::new();
    for (module, function) in functions {
        let all = &module.text.incomplete_nodes;
        let later = &all[all.partition_point(|it| it.span.start < function.span.start)..];
        let own = later.iter().take_while(|it| it.span.start < function.span.end);
        nodes.extend(own.map(|it| &it.name));
    }
    let mut listed = Vec::from_iter(nodes.iter().take(MAX_LISTED).map(|it| format!("`{it}`")));
    listed.extend((nodes.len() > MAX_LISTED).then(|| "...".into()));
    (!nodes.is_empty()).then(|| {
        format!("metadata is not defined in full, and is taken as unknown: {}", listed.join(", "))
    })
}
