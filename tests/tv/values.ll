; Attributes, branches, float modes and scalable vectors.

; expect: proved
define i8 @src_branch_on_poison(i1 %c) {
  br i1 %c, label %a, label %b
a:
  %f = freeze i1 %c
  %r = zext i1 %f to i8
  ret i8 %r
b:
  ret i8 0
}
define i8 @tgt_branch_on_poison(i1 %c) {
  %r = zext i1 %c to i8
  ret i8 %r
}

; expect: refuted undefined-behaviour
define i8 @src_select_to_branch(i1 %c) {
  %r = select i1 %c, i8 1, i8 2
  ret i8 %r
}
define i8 @tgt_select_to_branch(i1 %c) {
  br i1 %c, label %a, label %b
a:
  ret i8 1
b:
  ret i8 2
}

; expect: proved
define i1 @src_switch(i8 %x) {
  switch i8 %x, label %no [ i8 4, label %yes i8 5, label %yes ]
yes:
  ret i1 true
no:
  ret i1 false
}
define i1 @tgt_switch(i8 %x) {
  %h = lshr i8 %x, 1
  %r = icmp eq i8 %h, 2
  ret i1 %r
}

; expect: proved
define i1 @src_wrapping_range(i8 range(i8 -2, 3) %x) {
  %r = icmp slt i8 %x, 3
  ret i1 %r
}
define i1 @tgt_wrapping_range(i8 range(i8 -2, 3) %x) {
  ret i1 true
}

; expect: refuted undefined-behaviour
define i8 @src_new_noundef(i8 %x) {
  ret i8 %x
}
define noundef i8 @tgt_new_noundef(i8 %x) {
  ret i8 %x
}

; expect: proved
define i1 @src_float_class(float nofpclass(nan) %x) {
  %r = fcmp ord float %x, 0.0
  ret i1 %r
}
define i1 @tgt_float_class(float nofpclass(nan) %x) {
  ret i1 true
}

; expect: refuted undefined-behaviour
define i8 @src_new_memory_effects(ptr %p) {
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_new_memory_effects(ptr %p) memory(none) {
  %v = load i8, ptr %p
  ret i8 %v
}

; expect: proved
define i1 @src_flushed_input() "denormal-fp-math"="preserve-sign,preserve-sign" {
  %r = fcmp oeq float 0x36A0000000000000, 0.0
  ret i1 %r
}
define i1 @tgt_flushed_input() "denormal-fp-math"="preserve-sign,preserve-sign" {
  ret i1 true
}

; expect: unsupported denormal
define i1 @src_dynamic_denormals(float %x) "denormal-fp-math"="dynamic" {
  %r = fcmp oeq float %x, 0.0
  ret i1 %r
}
define i1 @tgt_dynamic_denormals(float %x) "denormal-fp-math"="dynamic" {
  %r = fcmp oeq float %x, -0.0
  ret i1 %r
}

; expect: proved
define float @src_permitted_mismatch(float %x) {
  %r = fdiv arcp float %x, 3.0
  ret float %r
}
define float @tgt_permitted_mismatch(float %x) {
  %r = fmul arcp float %x, 0x3FD5555560000000
  ret float %r
}

; expect: unsupported reassoc
define float @src_unearned_permission(float %x) {
  %r = fadd float %x, 3.0
  ret float %r
}
define float @tgt_unearned_permission(float %x) {
  %r = fadd reassoc float %x, 3.0
  ret float %r
}

; expect: proved
define <vscale x 2 x i8> @src_every_vscale(<vscale x 2 x i8> %v) {
  %r = mul <vscale x 2 x i8> %v, splat (i8 4)
  ret <vscale x 2 x i8> %r
}
define <vscale x 2 x i8> @tgt_every_vscale(<vscale x 2 x i8> %v) {
  %r = shl <vscale x 2 x i8> %v, splat (i8 2)
  ret <vscale x 2 x i8> %r
}

; expect: proved
define <vscale x 2 x i8> @src_across_lanes_in_range(<vscale x 2 x i8> %v) vscale_range(1, 4) {
  %m = call <vscale x 2 x i8> @llvm.vector.reverse.nxv2i8(<vscale x 2 x i8> %v)
  %w = call <vscale x 2 x i8> @llvm.vector.reverse.nxv2i8(<vscale x 2 x i8> %m)
  ret <vscale x 2 x i8> %w
}
define <vscale x 2 x i8> @tgt_across_lanes_in_range(<vscale x 2 x i8> %v) vscale_range(1, 4) {
  ret <vscale x 2 x i8> %v
}

; expect: proved
define <vscale x 2 x i8> @src_across_lanes(<vscale x 2 x i8> %v) {
  %m = call <vscale x 2 x i8> @llvm.vector.reverse.nxv2i8(<vscale x 2 x i8> %v)
  %w = call <vscale x 2 x i8> @llvm.vector.reverse.nxv2i8(<vscale x 2 x i8> %m)
  ret <vscale x 2 x i8> %w
}
define <vscale x 2 x i8> @tgt_across_lanes(<vscale x 2 x i8> %v) {
  ret <vscale x 2 x i8> %v
}

; expect: refuted value
define i64 @src_vscale_is_not_one() vscale_range(1, 2) {
  %r = call i64 @llvm.vscale.i64()
  ret i64 %r
}
define i64 @tgt_vscale_is_not_one() vscale_range(1, 2) {
  ret i64 1
}

; expect: proved
define void @src_scalable_store(ptr %p, <vscale x 2 x i8> %v) {
  %w = add <vscale x 2 x i8> %v, zeroinitializer
  store <vscale x 2 x i8> %w, ptr %p
  br label %end
end:
  ret void
}
define void @tgt_scalable_store(ptr %p, <vscale x 2 x i8> %v) {
  store <vscale x 2 x i8> %v, ptr %p
  ret void
}

; expect: refuted memory
define void @src_scalable_store_differs(ptr %p) {
  store <vscale x 2 x i8> zeroinitializer, ptr %p, align 1
  ret void
}
define void @tgt_scalable_store_differs(ptr %p) {
  store <2 x i8> zeroinitializer, ptr %p, align 1
  ret void
}

; expect: proved
define <4 x i32> @src_x86_shift(<4 x i32> %v) {
  %r = call <4 x i32> @llvm.x86.sse2.psrai.d(<4 x i32> %v, i32 40)
  ret <4 x i32> %r
}
define <4 x i32> @tgt_x86_shift(<4 x i32> %v) {
  %r = ashr <4 x i32> %v, splat (i32 31)
  ret <4 x i32> %r
}

; expect: unsupported signature
define i8 @src_other_parameters(i8 %x) {
  ret i8 0
}
define i8 @tgt_other_parameters(i16 %x) {
  ret i8 0
}

declare <4 x i32> @llvm.x86.sse2.psrai.d(<4 x i32>, i32)
