//! Functions and intrinsics whose meaning is a body in LLVM IR: those of `definitions/`, and those
//! that the user gives. `unfold.rs` runs the bodies.

mod check;
mod file;
mod pure;
#[cfg(test)]
mod tests;

use std::sync::{Arc, LazyLock};

use crate::ir::{DataLayout, Diagnostic, Function, Module, Type, intrinsic_stems};
use file::File;
pub(super) use pure::pure_declaration;

/// The start of the names that each file defines, its name and its text. The first match counts.
const SHIPPED: [(&str, &str, &str); 6] = [
    ("llvm.aarch64.", "aarch64.ll", include_str!("../../../definitions/aarch64.ll")),
    ("llvm.amdgcn.", "amdgpu.ll", include_str!("../../../definitions/amdgpu.ll")),
    ("llvm.riscv.", "riscv.ll", include_str!("../../../definitions/riscv.ll")),
    ("llvm.x86.", "x86.ll", include_str!("../../../definitions/x86.ll")),
    ("llvm.", "generic.ll", include_str!("../../../definitions/generic.ll")),
    ("", "libc.ll", include_str!("../../../definitions/libc.ll")),
];

/// The user's files. Those that are shipped are always there.
#[derive(Clone, Debug, Default)]
pub struct Definitions(Vec<Arc<File>>);

/// What a body may call to learn of the call that it stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Primitive {
    /// `@lane()`: the index of the lane, in a body that runs for each.
    Lane,
    /// `@lanes()`: how many there are.
    Lanes,
    /// `@argument.SUFFIX(i32 n)`: the nth variable argument.
    Argument,
    /// `@unmodelled()`: no verdict may depend on this path.
    Unmodelled,
    /// `@inexact()`: no counterexample may take this path.
    Inexact,
    /// `@apart(ptr a, n, ptr b, m)`: it is undefined behaviour if these stretches of bytes overlap.
    Apart,
    /// `@remaining(ptr p)`: how many bytes of its object lie from `p` on, as a `%size_t`.
    Remaining,
}

impl Primitive {
    pub fn named(name: &str) -> Option<Primitive> {
        match name {
            "lane" => Some(Primitive::Lane),
            "lanes" => Some(Primitive::Lanes),
            "inexact" => Some(Primitive::Inexact),
            "apart" => Some(Primitive::Apart),
            "remaining" => Some(Primitive::Remaining),
            "unmodelled" => Some(Primitive::Unmodelled),
            _ => name.starts_with("argument.").then_some(Primitive::Argument),
        }
    }
}

/// A function of a file of definitions, with its type variables replaced.
#[derive(Clone, Debug)]
pub(super) struct Body {
    module: Arc<Module>,
    index: usize,
    /// The name of its file.
    pub origin: Arc<str>,
}

impl Body {
    pub fn function(&self) -> &Function {
        &self.module.functions[self.index]
    }

    /// The function of the same file that has this name.
    pub fn neighbour(&self, name: &str) -> Option<Body> {
        Some(Body { index: self.module.functions.get_index_of(name)?, ..self.clone() })
    }

    /// A name that no function of a module, of another file or at other types has.
    pub fn unique_name(&self) -> String {
        format!("{} in {:p}", self.function().name, self.module)
    }

    /// Whether two calls with the same arguments may give different results.
    pub fn may_choose(&self) -> bool {
        check::may_choose(&self.module, self.function())
    }

    /// Whether a call with these types is one of this function, or of it for each lane.
    pub fn fits(&self, result: &Type, arguments: &[&Type]) -> bool {
        let function = self.function();
        let is_lifted = function.result != *result;
        let fits = |own: &Type, given: &Type| match is_lifted {
            true => own == given.scalar() && [None, result.lanes()].contains(&given.lanes()),
            false => own == given,
        };
        let count = function.parameters.len();
        fits(&function.result, result)
            && (arguments.len() == count || function.variadic && arguments.len() > count)
            && function.parameters.iter().zip(arguments).all(|(own, given)| fits(&own.ty, given))
            && (!is_lifted || check::is_lane_wise(&self.module, function))
    }
}

fn shipped_file(name: &str) -> &'static File {
    static FILES: [LazyLock<File>; SHIPPED.len()] = {
        fn read<const INDEX: usize>() -> File {
            let (_, name, text) = SHIPPED[INDEX];
            File::new(&format!("definitions/{name}"), text).expect("the tests read each file")
        }
        [
            LazyLock::new(read::<0>),
            LazyLock::new(read::<1>),
            LazyLock::new(read::<2>),
            LazyLock::new(read::<3>),
            LazyLock::new(read::<4>),
            LazyLock::new(read::<5>),
        ]
    };
    &FILES[SHIPPED.iter().take_while(|(start, ..)| !name.starts_with(start)).count()]
}

/// The types of a call.
#[derive(Clone, Copy)]
pub(super) struct CallTypes<'a> {
    pub result: &'a Type,
    pub arguments: &'a [&'a Type],
    pub layout: &'a DataLayout,
}

impl Definitions {
    /// A later file hides what an earlier one defines.
    pub fn add(&mut self, name: &str, text: &str) -> Result<(), Diagnostic> {
        let file = File::new(name, text)?;
        file.check()?;
        self.0.insert(0, Arc::new(file));
        Ok(())
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|file| file.text())
    }

    /// Whether some call of this name has a body.
    pub fn may_define(&self, name: &str) -> bool {
        self.gives(name) || stems(name).any(|stem| shipped_file(name).defines(stem))
    }

    /// The same in the user's files alone.
    pub(super) fn gives(&self, name: &str) -> bool {
        self.0.iter().any(|file| stems(name).any(|stem| file.defines(stem)))
    }

    pub(super) fn given(&self, name: &str, types: CallTypes) -> Option<Body> {
        self.0.iter().find_map(|file| stems(name).find_map(|stem| file.body(stem, types)))
    }

    pub(super) fn shipped(name: &str, types: CallTypes) -> Option<Body> {
        stems(name).find_map(|stem| shipped_file(name).body(stem, types))
    }
}

/// Only the name of an intrinsic ends in types.
fn stems(name: &str) -> impl Iterator<Item = &str> {
    intrinsic_stems(name).take(if name.starts_with("llvm.") { usize::MAX } else { 1 })
}
