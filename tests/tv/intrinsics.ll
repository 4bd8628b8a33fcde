; What both provers must know of intrinsics.

; One product cannot be rounded down for one use and up for another.
; expect: refuted
define void @src_fixed_product_is_rounded_once() {
  %p = call i16 @llvm.umul.fix.sat.i16(i16 5, i16 1, i32 2)
  %up = add i16 %p, 100
  %down = add i16 %p, 200
  call void @observe(i16 %up)
  call void @observe(i16 %down)
  ret void
}
define void @tgt_fixed_product_is_rounded_once() {
  call void @observe(i16 102)
  call void @observe(i16 201)
  ret void
}

; A product that does not fit is undefined behaviour, used or not.
; expect: refuted
define void @src_fixed_product_traps(i16 noundef %x) {
  call void @observe(i16 %x)
  ret void
}
define void @tgt_fixed_product_traps(i16 noundef %x) {
  %p = call i16 @llvm.umul.fix.i16(i16 %x, i16 4, i32 0)
  call void @observe(i16 %x)
  ret void
}

; expect: refuted
define <2 x half> @src_reverse_gains_nnan(<2 x half> %v) {
  %r = call <2 x half> @llvm.vector.reverse.v2f16(<2 x half> %v)
  ret <2 x half> %r
}
define <2 x half> @tgt_reverse_gains_nnan(<2 x half> %v) {
  %r = call nnan <2 x half> @llvm.vector.reverse.v2f16(<2 x half> %v)
  ret <2 x half> %r
}

; expect: refuted
define <2 x half> @src_masked_load_gains_ninf(ptr %p, <2 x i1> noundef %m) {
  %r = call <2 x half> @llvm.masked.load.v2f16.p0(ptr align 2 %p, <2 x i1> %m, <2 x half> zeroinitializer)
  ret <2 x half> %r
}
define <2 x half> @tgt_masked_load_gains_ninf(ptr %p, <2 x i1> noundef %m) {
  %r = call ninf <2 x half> @llvm.masked.load.v2f16.p0(ptr align 2 %p, <2 x i1> %m, <2 x half> zeroinitializer)
  ret <2 x half> %r
}

; expect: proved
define half @src_ldexp_is_a_product(half noundef %x) {
  %r = call half @llvm.ldexp.f16.i32(half %x, i32 -3)
  ret half %r
}
define half @tgt_ldexp_is_a_product(half noundef %x) {
  %r = fmul half %x, 0.125
  ret half %r
}

; The first step may overflow.
; expect: refuted
define half @src_ldexp_does_not_cancel(half noundef %x) {
  %up = call nnan half @llvm.ldexp.f16.i32(half %x, i32 4)
  %r = call half @llvm.ldexp.f16.i32(half %up, i32 -4)
  ret half %r
}
define half @tgt_ldexp_does_not_cancel(half noundef %x) {
  ret half %x
}

declare void @observe(i16)
