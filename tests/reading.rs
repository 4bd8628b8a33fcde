//! A module means to us what it means to LLVM, which prints it back in full.

use std::process::Command;

use crate::support::{Scratch, alive_with_input, llvm_tool, run};

const TRIPLES: &str = "\
    x86_64-unknown-linux-gnu x86_64-pc-linux-gnux32 x86_64-pc-windows-msvc amd64-unknown-freebsd \
    i686-pc-linux-gnu i386-apple-darwin i686-pc-windows-msvc i686-pc-windows-gnu i686-pc-win32 \
    i586-intel-elfiamcu aarch64 aarch64_be-unknown-linux-gnu aarch64-unknown-linux-gnu_ilp32 \
    arm64-apple-ios arm64_32-apple-watchos aarch64-pc-windows-msvc arm-unknown-linux-gnueabihf \
    armebv7-none-eabi armv7eb thumbv7-apple-ios thumbv7m-apple-darwin armv7k-apple-watchos \
    armv7-unknown-netbsd armv7-unknown-netbsd-eabi riscv32 riscv64 riscv64be loongarch32 loongarch64 \
    powerpc powerpcle ppc64 powerpc64le-unknown-linux-gnu powerpc64-ibm-aix powerpc-ibm-aix mips \
    mipsel mips64el mipsisa32r6 mips64-unknown-linux-gnuabin32 s390x s390x-ibm-zos sparc sparcel \
    sparcv9 wasm32-unknown-wasi wasm32-unknown-emscripten wasm64 nvptx nvptx64 amdgcn r600 spirv \
    spirv32 spir64 bpf bpfeb arc avr csky dxil hexagon lanai m68k msp430 ve xcore xtensa";

#[test]
fn a_triple_alone_gives_the_layout_that_opt_gives() {
    let Some(opt) = llvm_tool("opt") else { return };
    let scratch = Scratch::new();
    let differs = |triple: &&str| {
        let module = format!("target triple = \"{triple}\"\ndefine i8 @f() {{\n  ret i8 0\n}}\n");
        let printed = run(Command::new(&opt).arg("-S"), &module).expect_status(0).stdout;
        scratch.write("before.ll", module);
        scratch.write("after.ll", printed);
        // Modules with different layouts are unsupported.
        scratch.alive(&["tv", "before.ll", "after.ll"]).status != 0
    };
    assert_eq!(TRIPLES.split(' ').filter(differs).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_stated_layout_overrides_the_triple() {
    let status = |layout: &str| {
        let module = format!(
            "{layout} target triple = \"powerpc64\"
             define i16 @src() {{
               %r = bitcast <2 x i8> <i8 1, i8 0> to i16
               ret i16 %r
             }}
             define i16 @tgt() {{ ret i16 1 }}"
        );
        alive_with_input(&["tv", "-"], module).status
    };
    assert_eq!(["", "target datalayout = \"e\""].map(status), [1, 0]);
}
