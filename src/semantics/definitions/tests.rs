use super::*;
use crate::ir::Attr;

#[test]
fn each_shipped_file_is_well_formed() {
    for (_, name, text) in SHIPPED {
        let fault = Definitions::default().add(name, text).err();
        assert_eq!(fault.map(|it| (it.message, &text[it.span.range()])), None, "in {name}");
    }
}

#[test]
fn an_intrinsic_is_pure_only_if_llvm_declares_it_so() {
    let has = |name, kind| pure_declaration(name).map(|it| it.attributes.function.has(kind));
    assert_eq!(has("llvm.lround.i64.f32", Attr::Speculatable), Some(true));
    assert_eq!(has("llvm.aarch64.neon.tbl1.v8i8", Attr::Speculatable), Some(false));
    assert_eq!(has("llvm.aarch64.neon.tbl1.v8i8", Attr::WillReturn), Some(true));
    for name in ["llvm.x86.rdtsc", "llvm.amdgcn.readfirstlane.i32", "llvm.lround.fast", "lround"] {
        assert_eq!(has(name, Attr::NoUnwind), None, "{name}");
    }
}
