; A promise that both sides make must still hold of the target, and what follows from the source's
; promises refutes nothing. A name is the library's only with its prototype.

!0 = !{}
; expect: unsupported
define i8 @src_invariant_broken(ptr %p) {
  %v = load i8, ptr %p, !invariant.load !0, !noundef !0
  store i8 %v, ptr %p
  ret i8 %v
}
define i8 @tgt_invariant_broken(ptr %p) {
  %v = load i8, ptr %p, !invariant.load !0, !noundef !0
  %w = add i8 %v, 1
  store i8 %w, ptr %p
  store i8 %v, ptr %p
  ret i8 %v
}

; expect: unsupported
define i8 @src_invariant_group_broken(ptr %p) {
  store i8 1, ptr %p
  %a = load i8, ptr %p
  store i8 2, ptr %p
  %b = load i8, ptr %p, !invariant.group !0
  ret i8 %b
}
define i8 @tgt_invariant_group_broken(ptr %p) {
  store i8 1, ptr %p
  %a = load i8, ptr %p, !invariant.group !0
  store i8 2, ptr %p
  %b = load i8, ptr %p, !invariant.group !0
  ret i8 %b
}

; expect: unsupported
define i64 @src_capture_ptrtoint_poison(ptr captures(none) %p) {
  %i = ptrtoint ptr %p to i64
  ret i64 poison
}
define i64 @tgt_capture_ptrtoint_poison(ptr captures(none) %p) {
  %i = ptrtoint ptr %p to i64
  ret i64 %i
}

; expect: unsupported
define i64 @src_capture_lock_poison(ptr captures(none) %p) {
  %i = ptrtoint ptr %p to i64
  %j = add i64 %i, poison
  ret i64 %j
}
define i64 @tgt_capture_lock_poison(ptr captures(none) %p) {
  %i = ptrtoint ptr %p to i64
  %j = add i64 %i, poison
  ret i64 %i
}

@g = global i64 0

; expect: unsupported
define void @src_capture_store_left(ptr captures(none) %p) {
  store ptr %p, ptr @g
  store ptr poison, ptr @g
  ret void
}
define void @tgt_capture_store_left(ptr captures(none) %p) {
  store ptr %p, ptr @g
  ret void
}

declare ptr @malloc(i64)
declare void @free(ptr)

; expect: unsupported
define noalias ptr @src_noalias_result_escapes() {
  %p = call ptr @malloc(i64 1)
  store ptr poison, ptr @g
  ret ptr %p
}
define noalias ptr @tgt_noalias_result_escapes() {
  %p = call ptr @malloc(i64 1)
  store ptr %p, ptr @g
  ret ptr %p
}

; expect: unsupported
define i1 @src_capture_nonnull_arm(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 -4096
  %c = icmp eq ptr %q, null
  ret i1 %c
}
define i1 @tgt_capture_nonnull_arm(ptr captures(address_is_null) %p) {
  %q = getelementptr i8, ptr %p, i64 -4096
  %c = icmp eq ptr %q, null
  ret i1 %c
}

declare i1 @n.capture_callee_offset(ptr captures(address_is_null)) memory(none) nounwind willreturn
; expect: refuted undefined-behaviour
define i1 @src_capture_callee_offset(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 -4096
  %c = call i1 @n.capture_callee_offset(ptr %q)
  ret i1 %c
}
define i1 @tgt_capture_callee_offset(ptr captures(address_is_null) %p) {
  %q = getelementptr i8, ptr %p, i64 -4096
  %c = call i1 @n.capture_callee_offset(ptr %q)
  ret i1 %c
}

declare void @u(ptr)
declare void @v()

; expect: unsupported
define void @src_nofree_param_escaped(ptr %p) {
  store ptr %p, ptr @g
  call void @v()
  ret void
}
define void @tgt_nofree_param_escaped(ptr nofree %p) {
  store ptr %p, ptr @g
  call void @v()
  ret void
}

declare void @m({ptr})
; expect: unsupported
define void @src_nofree_param_member(ptr %p) {
  %s = insertvalue {ptr} poison, ptr %p, 0
  call void @m({ptr} %s)
  ret void
}
define void @tgt_nofree_param_member(ptr nofree %p) {
  %s = insertvalue {ptr} poison, ptr %p, 0
  call void @m({ptr} %s)
  ret void
}

; expect: proved
define void @src_nofree_fn_param(ptr %p) nofree {
  call void @u(ptr %p)
  ret void
}
define void @tgt_nofree_fn_param(ptr nofree %p) nofree {
  call void @u(ptr %p)
  ret void
}

@fp = external global ptr
define void @h.norecurse_nocallback_defined() nocallback { %f = load ptr, ptr @fp
 call void %f()
 ret void }
; expect: unsupported
define void @src_norecurse_nocallback_defined() {
  call void @h.norecurse_nocallback_defined()
  ret void
}
define void @tgt_norecurse_nocallback_defined() norecurse {
  call void @h.norecurse_nocallback_defined()
  ret void
}

declare float @floor(float)
; expect: unsupported
define float @src_lib_wrong_type(float %x) {
  %r = call float @floor(float %x)
  ret float %r
}
define float @tgt_lib_wrong_type(float %x) {
  %r = call float @llvm.floor.f32(float %x)
  ret float %r
}

declare double @fabsf(double)
; expect: unsupported
define double @src_lib_introduced_wrong(double %x) {
  %r = call double @llvm.fabs.f64(double %x)
  ret double %r
}
define double @tgt_lib_introduced_wrong(double %x) {
  %r = call double @fabsf(double %x)
  ret double %r
}

declare i64 @abs(i64)
; expect: unsupported
define i64 @src_lib_abs64(i64 %x) {
  %r = call i64 @llvm.abs.i64(i64 %x, i1 true)
  ret i64 %r
}
define i64 @tgt_lib_abs64(i64 %x) {
  %r = call i64 @abs(i64 %x)
  ret i64 %r
}

declare ptr @memset(ptr, i32, i8)
; expect: unsupported
define void @src_lib_memcpy_i8len(ptr %p) {
  call void @llvm.memset.p0.i8(ptr %p, i8 0, i8 2, i1 false)
  ret void
}
define void @tgt_lib_memcpy_i8len(ptr %p) {
  call ptr @memset(ptr %p, i32 0, i8 2)
  ret void
}

declare void @strchr(ptr)
; expect: unsupported
define void @src_lock_puts_type(ptr %p) {
  call void @strchr(ptr %p)
  ret void
}
define void @tgt_lock_puts_type(ptr %p) {
  call void @strchr(ptr nonnull %p)
  ret void
}

declare noalias ptr @n.noalias_vs_hidden()
@h.noalias_vs_hidden = hidden global i32 0
; expect: unsupported
define i1 @src_noalias_vs_hidden() {
  %p = call ptr @n.noalias_vs_hidden()
  %c = icmp eq ptr %p, @h.noalias_vs_hidden
  ret i1 %c
}
define i1 @tgt_noalias_vs_hidden() {
  %p = call ptr @n.noalias_vs_hidden()
  ret i1 false
}

declare noalias ptr @n.noalias_vs_byval()

; expect: unsupported
define i1 @src_noalias_vs_byval(ptr byval(i32) %b) {
  %p = call ptr @n.noalias_vs_byval()
  %c = icmp eq ptr %p, %b
  ret i1 %c
}
define i1 @tgt_noalias_vs_byval(ptr byval(i32) %b) {
  %p = call ptr @n.noalias_vs_byval()
  ret i1 false
}

declare void @u.keeps(ptr) nofree
; expect: unsupported
define void @src_nofree_realloc_other(ptr %p) {
  call void @u.keeps(ptr %p)
  call void @v()
  ret void
}
define void @tgt_nofree_realloc_other(ptr nofree %p) {
  call void @u.keeps(ptr %p)
  call void @v()
  ret void
}

; expect: proved
define void @src_nofree_argument(ptr %p) nofree {
  call void @u(ptr %p)
  ret void
}
define void @tgt_nofree_argument(ptr %p) nofree {
  call void @u(ptr nofree %p)
  ret void
}

declare void @w() memory(read)
; expect: proved
define void @src_site_nosync_from_none() {
  call void @w() memory(none)
  ret void
}
define void @tgt_site_nosync_from_none() nosync {
  call void @w() memory(none)
  ret void
}
