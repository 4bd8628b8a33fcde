//! The data layout that LLVM's tools give a module that has only a target triple.

use crate::ir::DataLayout;

/// The address spaces of `__ptr32` and `__ptr64`.
const MIXED_POINTERS: &str = "p270:32:32-p271:32:32-p272:64:64";

/// The parts of `architecture-vendor-system-environment` that bear on a layout.
struct Triple<'a> {
    architecture: &'a str,
    system: &'a str,
    environment: &'a str,
}

/// Absent for an architecture that LLVM does not know, where it keeps the default layout.
pub fn layout(triple: &str) -> Option<DataLayout> {
    let mut parts = triple.splitn(4, '-');
    let [architecture, _, system, environment] = [(); 4].map(|()| parts.next().unwrap_or_default());
    let triple = Triple { architecture, system, environment };
    let order = if triple.is_big_endian() { "E" } else { "e" };
    format!("{order}-{}", triple.sizes()?).parse().ok()
}

impl Triple<'_> {
    fn is(&self, families: &[&str]) -> bool {
        families.iter().any(|family| self.architecture.starts_with(family))
    }

    fn runs(&self, systems: &[&str]) -> bool {
        systems.iter().any(|system| self.system.starts_with(system))
    }

    fn is_apple(&self) -> bool {
        self.runs(&["darwin", "macos", "ios", "tvos", "watchos", "xros", "visionos", "driverkit"])
    }

    fn is_windows(&self) -> bool {
        self.runs(&["windows", "win32"])
    }

    fn is_big_endian(&self) -> bool {
        let ends = |suffixes: [&str; 2]| suffixes.iter().any(|it| self.architecture.ends_with(it));
        let families = ["mips", "powerpc", "ppc", "sparc", "s390x", "systemz", "lanai", "m68k"];
        ends(["eb", "be"])
            || self.is(&["armeb", "thumbeb"])
            || self.is(&families) && !ends(["el", "le"])
    }

    /// The specifications of pointers and alignments.
    fn sizes(&self) -> Option<String> {
        const WORDS: &str = "i64:64-i128:128";
        const GPU: &str = "i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-\
            v1024:1024";
        let pointer = |is_narrow: bool| if is_narrow { "p:32:32" } else { "p:64:64" };
        let by_name = pointer(!self.architecture.contains("64"));
        let uses = |abi: &str| self.environment.ends_with(abi);
        Some(match self.architecture {
            "x86_64" | "x86_64h" | "amd64" => {
                format!("{}-{MIXED_POINTERS}-{WORDS}-f80:128", pointer(uses("x32")))
            }
            "i386" | "i486" | "i586" | "i686" | "i786" | "i886" | "i986" => {
                format!("p:32:32-{MIXED_POINTERS}-{}", self.x86_alignments())
            }
            _ if self.is(&["aarch64", "arm64"]) => {
                let narrow = pointer(self.architecture.ends_with("_32") || uses("ilp32"));
                let packs_globals = self.is_apple() || self.is_windows();
                let small = if packs_globals { "" } else { "-i8:8:32-i16:16:32" };
                format!("Fn32-{narrow}-{MIXED_POINTERS}-{WORDS}{small}")
            }
            _ if self.is(&["arm", "thumb", "xscale"]) => {
                format!("p:32:32-a:0:32-{}", self.arm_alignments())
            }
            _ if self.is(&["mips"]) => {
                let is_n32 = self.is(&["mipsn32"]) || uses("abin32");
                let words =
                    if is_n32 || self.architecture.contains("64") { WORDS } else { "i64:64" };
                format!("{}-i8:8:32-i16:16:32-{words}", if is_n32 { "p:32:32" } else { by_name })
            }
            _ if self.is(&["powerpc", "ppc"]) => {
                let doubles = if self.runs(&["aix"]) { "-f64:32:64" } else { "" };
                match (self.architecture.contains("64"), self.runs(&["aix", "linux"])) {
                    (true, true) => format!("{WORDS}-v256:256-v512:512{doubles}"),
                    (true, false) => WORDS.into(),
                    (false, _) => format!("p:32:32-i64:64{doubles}"),
                }
            }
            "s390x" | "systemz" => {
                let short = if self.runs(&["zos"]) { "-p1:32:32" } else { "" };
                format!("i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16{short}")
            }
            "wasm32" | "wasm64" => {
                let quads = if self.runs(&["emscripten"]) { "-f128:64" } else { "" };
                format!("{by_name}-p10:8:8-p20:8:8-{WORDS}{quads}-ni:1:10:20")
            }
            "amdgcn" => format!(
                "p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-\
                 p8:128:128:128:48-p9:192:256:256:32-{GPU}-v2048:2048-A5-G1-ni:7:8:9"
            ),
            "r600" => format!("p:32:32-{GPU}-v2048:2048-A5-G1"),
            "spirv" => format!("{GPU}-G10"),
            _ if self.is(&["spir"]) => format!("{by_name}-{GPU}-G1"),
            "nvptx" => format!("p:32:32-p6:32:32-p7:32:32-{WORDS}-i256:256-v16:16-v32:32"),
            "nvptx64" => format!("p6:32:32-{WORDS}-i256:256-v16:16-v32:32"),
            "sparc" | "sparcel" => format!("p:32:32-{WORDS}-f128:64"),
            _ if self.is(&["riscv64", "loongarch64", "sparcv9", "sparc64", "bpf"]) => WORDS.into(),
            _ if self.is(&["riscv32", "loongarch32"]) => "p:32:32-i64:64".into(),
            other => embedded_sizes(other)?.into(),
        })
    }

    fn x86_alignments(&self) -> &'static str {
        let is_msvc = self.environment.is_empty() || self.environment.starts_with("msvc");
        match self.is_windows() {
            true if is_msvc => "i64:64-i128:128-f80:128-a:0:32",
            true => "i64:64-i128:128-f80:32-a:0:32",
            false if self.runs(&["elfiamcu"]) => "i64:32-f64:32-f128:32-a:0:32",
            false if self.is_apple() => "i128:128-f64:32:64-f80:128",
            false => "i128:128-f64:32:64-f80:32",
        }
    }

    fn arm_alignments(&self) -> &'static str {
        let is_microcontroller = self.architecture.trim_end_matches(".main").ends_with('m');
        let is_old_system = self.is_apple() && !is_microcontroller || self.runs(&["netbsd"]);
        if self.architecture.ends_with("v7k") && self.is_apple() {
            "i64:64"
        } else if is_old_system && !self.environment.contains("eabi") {
            "f64:32:64-v64:32:64-v128:32:128"
        } else {
            "i64:64-v128:64:128"
        }
    }
}

/// The architectures that have one layout on every system.
fn embedded_sizes(architecture: &str) -> Option<&'static str> {
    Some(match architecture {
        "arc" => "p:32:32-i1:8:32-i8:8:32-i16:16:32-i64:32-f64:32-a:0:32",
        "avr" => "P1-p:16:8-i16:8-i32:8-i64:8-f32:8-f64:8-a:8",
        "csky" => "p:32:32-i64:32-f64:32-v64:32-v128:32-a:0:32",
        "dxil" => "p:32:32-i1:32-i64:64-v48:16-v96:32-v192:64",
        "hexagon" => "p:32:32-a:0-i1:8-i64:64-v32:32-v512:512-v1024:1024-v2048:2048",
        "lanai" => "p:32:32-i64:64-a:0:32",
        "m68k" => "p:32:16:32-i32:16:32-a:0:16",
        "msp430" => "p:16:16-i32:16-i64:16-f32:16-f64:16-a:8",
        "ve" => "i64:64-v128:64-v256:64-v512:64-v1024:64-v2048:64-v4096:64-v8192:64-v16384:64",
        "xcore" => "p:32:32-i1:8:32-i8:8:32-i16:16:32-i64:32-f64:32-a:0:32",
        "xtensa" => "p:32:32-i8:8:32-i16:16:32-i64:64",
        _ => return None,
    })
}
