//! Runs LLVM's `opt`, and tells which functions it has changed.

use std::ffi::OsStr;
use std::io::{ErrorKind, Write};
use std::process::{Command, Stdio};

use crate::api::Result;
use crate::files::{SourceFile, describe};
use crate::ir::{Function, Instruction};

/// The programs that `--passes` looks for.
const OPT_PROGRAMS: [&str; 2] = ["opt-22", "opt"];

/// What LLVM's `opt` makes of a module.
pub(super) fn run_opt(
    program: Option<&OsStr>,
    passes: &str,
    file: &SourceFile,
) -> Result<SourceFile> {
    let start = |program: &OsStr| {
        let mut command = Command::new(program);
        command.args(["-S", &format!("-passes={passes}"), "-o", "-", "-"]);
        let child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        (program.display().to_string(), child)
    };
    let (name, child) = match start(program.unwrap_or(OPT_PROGRAMS[0].as_ref())) {
        (_, Err(error)) if program.is_none() && error.kind() == ErrorKind::NotFound => {
            start(OPT_PROGRAMS[1].as_ref())
        }
        started => started,
    };
    let cannot_run =
        |error| format!("cannot run `{name}`: {}; name LLVM's opt with --opt", describe(&error));
    let mut child = child.map_err(cannot_run)?;
    let stdin = child.stdin.take();
    let ended = std::thread::scope(|scope| {
        // If it stops reading, its status and its message say why.
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(file.text().as_bytes())));
        child.wait_with_output()
    });
    let ended = ended.map_err(cannot_run)?;
    if !ended.status.success() {
        let message = String::from_utf8_lossy(&ended.stderr);
        // On its own, the pass aborts on most real code, to help those who write its tests.
        let lenient: String = (passes.split_inclusive([',', '(', ')']))
            .map(|part| match part.trim_end_matches([',', ')']) {
                "instcombine" => part.replace("instcombine", "instcombine<no-verify-fixpoint>"),
                _ => part.into(),
            })
            .collect();
        if message.contains("no-verify-fixpoint") && lenient != passes {
            return run_opt(program, &lenient, file);
        }
        return Err(format!(
            "`{name} -passes={passes}` failed ({}):\n{}",
            ended.status,
            message.trim_end()
        )
        .into());
    }
    Ok(SourceFile::decode(format!("{} after {passes}", file.name()), &ended.stdout)?)
}

/// Whether two functions differ at most in their names and in where they stand in a text.
pub(super) fn is_same(a: &Function, b: &Function) -> bool {
    let same_instruction = |(a, b): (&Instruction, &Instruction)| {
        let operands = |it: &Instruction| {
            it.operands.iter().map(|it| (it.ty.clone(), it.value.clone())).collect::<Vec<_>>()
        };
        let metadata = |it: &Instruction| {
            it.metadata.iter().map(|it| (it.name.clone(), it.fingerprint)).collect::<Vec<_>>()
        };
        (&a.op, a.flags, &a.ty, &a.blocks, &a.call, a.fingerprint)
            == (&b.op, b.flags, &b.ty, &b.blocks, &b.call, b.fingerprint)
            && operands(a) == operands(b)
            && metadata(a) == metadata(b)
    };
    (&a.attributes, &a.result, a.instructions.len())
        == (&b.attributes, &b.result, b.instructions.len())
        && a.parameters.iter().map(|it| &it.ty).eq(b.parameters.iter().map(|it| &it.ty))
        && a.instructions.iter().zip(&b.instructions).all(same_instruction)
}
