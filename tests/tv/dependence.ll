; What a value or a call depends on, where that is easy to lose sight of.

; The source allows an approximation only of a value that it does not return.
; expect: unsupported
define float @src_permission_twin(float noundef %x, float noundef %y) {
  %a = fdiv afn float %x, %y
  %b = fdiv float %x, %y
  ret float %b
}
define float @tgt_permission_twin(float noundef %x, float noundef %y) {
  %a = fdiv afn float %x, %y
  ret float %a
}

; expect: proved
define float @src_permission_kept(float noundef %x, float noundef %y) {
  %a = fmul reassoc float %x, %y
  ret float %a
}
define float @tgt_permission_kept(float noundef %x, float noundef %y) {
  %a = fmul reassoc float %y, %x
  ret float %a
}

; expect: unsupported
define float @src_fpmath_gained_by_twin(float %x, float %y) {
  %a = fdiv float %x, %y, !fpmath !0
  %b = fdiv float %x, %y
  call void @other()
  ret float %b
}
define float @tgt_fpmath_gained_by_twin(float %x, float %y) {
  %a = fdiv float %x, %y, !fpmath !0
  %b = fdiv float %x, %y, !fpmath !0
  call void @other()
  ret float %b
}

; expect: proved
define i8 @src_progress_without_calls(i8 %x) {
  ret i8 %x
}
define i8 @tgt_progress_without_calls(i8 %x) mustprogress {
  ret i8 %x
}

; The callee may call back, and if it has `mustprogress` too, the cycle may not go on for ever.
; expect: unsupported mustprogress
define void @src_progress_through_callee() {
  call void @quiet()
  ret void
}
define void @tgt_progress_through_callee() mustprogress {
  call void @quiet()
  ret void
}

; A marker that is never reached still makes its slot dead from the start.
; expect: unsupported unreachable
define i8 @src_unreached_marker() {
  %s = alloca i8
  store i8 1, ptr %s
  call void @take(ptr %s)
  %v = load i8, ptr %s
  ret i8 %v
}
define i8 @tgt_unreached_marker() {
  %s = alloca i8
  store i8 1, ptr %s
  call void @take(ptr %s)
  %v = load i8, ptr %s
  ret i8 %v
never:
  call void @llvm.lifetime.start.p0(ptr %s)
  ret i8 0
}

; expect: unsupported
define i1 @src_alias_may_be_poison(i1 %c) {
  call void @other()
  %p = freeze ptr @alias
  %r = icmp eq ptr %p, %p
  ret i1 %r
}
define i1 @tgt_alias_may_be_poison(i1 %c) {
  call void @other()
  %r = icmp eq ptr @alias, @alias
  ret i1 %r
}

; Beside `writable`, `dereferenceable` is a store, and the memory may be constant.
; expect: unsupported writable
define void @src_writable_gains_size(ptr %p) {
  %v = load i8, ptr %p
  call void @take(ptr writable %p)
  ret void
}
define void @tgt_writable_gains_size(ptr %p) {
  %v = load i8, ptr %p
  call void @take(ptr writable dereferenceable(1) %p)
  ret void
}

; The declaration's `range` makes poison, which the new `noundef` does not allow.
; expect: refuted
define void @src_noundef_beside_declared_range(i8 noundef %x) {
  call void @small(i8 %x)
  ret void
}
define void @tgt_noundef_beside_declared_range(i8 noundef %x) {
  call void @small(i8 noundef %x)
  ret void
}

; Only the target lets the address decide what it returns.
; expect: unsupported captures
define i1 @src_address_twin(ptr captures(none) %p, ptr %q) {
  %unused = ptrtoint ptr %p to i64
  ret i1 poison
}
define i1 @tgt_address_twin(ptr captures(none) %p, ptr %q) {
  %a = ptrtoint ptr %p to i64
  %r = trunc i64 %a to i1
  ret i1 %r
}

; The source takes its copy back before it returns.
; expect: unsupported captures
define void @src_copy_left_behind(ptr captures(none) %p) {
  store ptr %p, ptr @slot
  store ptr poison, ptr @slot
  ret void
}
define void @tgt_copy_left_behind(ptr captures(none) %p) {
  store ptr %p, ptr @slot
  ret void
}

; expect: unsupported byval
define i8 @src_copy_read_under_memory_none(ptr byval(i8) %p) {
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_copy_read_under_memory_none(ptr byval(i8) %p) memory(none) {
  %v = load i8, ptr %p
  ret i8 %v
}

; The integer may be the address of `%p`, and the pointer made of it is then based on `%p`.
; expect: unsupported inttoptr
define void @src_write_through_integer(ptr %p) {
  %a = ptrtoint ptr %p to i64
  %q = inttoptr i64 %a to ptr
  store i8 0, ptr %q
  ret void
}
define void @tgt_write_through_integer(ptr readonly %p) {
  %a = ptrtoint ptr %p to i64
  %q = inttoptr i64 %a to ptr
  store i8 0, ptr %q
  ret void
}

; Uninitialized bytes are undef whether they are loaded and stored, or copied.
; expect: proved
define void @src_copy_of_uninitialized(ptr %p) {
  %s = alloca i16
  %v = load i16, ptr %s
  store i16 %v, ptr %p, align 1
  ret void
}
define void @tgt_copy_of_uninitialized(ptr %p) {
  %s = alloca i16
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %s, i64 2, i1 false)
  ret void
}

; A callee that cannot count its calls returns the second time if it did the first.
; expect: unsupported
define void @src_second_call_returns(ptr %p) {
  call void @fill(ptr %p) willreturn
  call void @fill(ptr %p)
  ret void
}
define void @tgt_second_call_returns(ptr %p) {
  call void @fill(ptr %p) willreturn
  call void @fill(ptr %p) willreturn
  ret void
}

; That a marked value is passed as `noundef` excuses nothing.
; expect: unsupported
define float @src_permission_beside_noundef(float noundef %x, float noundef %y) {
  %a = fdiv arcp float %x, %y
  call void @usef(float noundef %a)
  %c = fcmp oeq float %y, 3.0
  call void @llvm.assume(i1 %c)
  %b = fdiv float %x, 3.0
  ret float %b
}
define float @tgt_permission_beside_noundef(float noundef %x, float noundef %y) {
  %a = fdiv arcp float %x, %y
  call void @usef(float noundef %a)
  ret float %a
}

; `contract` is no excuse for `arcp`.
; expect: unsupported
define float @src_another_permission(float noundef %x, float noundef %y) {
  %a = fdiv arcp float %x, %y
  %c = fcmp oeq float %y, 3.0
  call void @llvm.assume(i1 %c)
  %b = fdiv contract float %x, 3.0
  ret float %b
}
define float @tgt_another_permission(float noundef %x, float noundef %y) {
  %a = fdiv arcp float %x, %y
  ret float %a
}

; Without `align`, the load has the alignment of its type.
; expect: unsupported
define <4 x i32> @src_intrinsic_loses_align(ptr %p) {
  %v = call <4 x i32> @llvm.vp.load.v4i32.p0(ptr align 1 %p, <4 x i1> splat (i1 true), i32 4)
  ret <4 x i32> %v
}
define <4 x i32> @tgt_intrinsic_loses_align(ptr %p) {
  %v = call <4 x i32> @llvm.vp.load.v4i32.p0(ptr %p, <4 x i1> splat (i1 true), i32 4)
  ret <4 x i32> %v
}

; The store that `writable` implies is erased by `dead_on_return`.
; expect: unsupported writable
define i32 @src_longer_store_back() {
  %a = alloca i32
  store i32 1, ptr %a
  call void @take(ptr writable dead_on_return %a)
  %v = load i32, ptr %a
  ret i32 %v
}
define i32 @tgt_longer_store_back() {
  %a = alloca i32
  store i32 1, ptr %a
  call void @take(ptr writable dead_on_return dereferenceable(4) %a)
  %v = load i32, ptr %a
  ret i32 %v
}

; expect: unsupported intrinsic
define i8 @src_intrinsic_by_other_convention(i8 %x, i8 %y) {
  %r = call i8 @llvm.smax.i8(i8 %x, i8 %y)
  ret i8 %r
}
define i8 @tgt_intrinsic_by_other_convention(i8 %x, i8 %y) {
  %r = call fastcc i8 @llvm.smax.i8(i8 %x, i8 %y)
  ret i8 %r
}

; The pointer may lead to the function itself, on which `nocallback` has no effect.
; expect: refuted
define void @src_indirect_nocallback(ptr %p, i1 %c) {
  br i1 %c, label %t, label %e
t:
  call void %p(ptr %p, i1 false) nocallback
  br label %e
e:
  ret void
}
define void @tgt_indirect_nocallback(ptr %p, i1 %c) norecurse {
  br i1 %c, label %t, label %e
t:
  call void %p(ptr %p, i1 false) nocallback
  br label %e
e:
  ret void
}

; expect: refuted undefined-behaviour
define void @src_access_apart_from_itself(ptr %p) {
  store i8 1, ptr %p, !alias.scope !3, !noalias !3
  ret void
}
define void @tgt_access_apart_from_itself(ptr %p) {
  store i8 1, ptr %p, !alias.scope !3, !noalias !3
  store i8 1, ptr %p, !alias.scope !3, !noalias !3
  ret void
}

; Each read of the parameter may differ, so `returned` cannot be held against either side.
; expect: unsupported returned
define i8 @src_returned_undef(ptr %p, i8 returned %x) {
  store i8 %x, ptr %p
  ret i8 %x
}
define i8 @tgt_returned_undef(ptr %p, i8 returned %x) {
  store i8 %x, ptr %p
  %v = load i8, ptr %p
  ret i8 %v
}

; If the callee writes through its argument, the source writes to a dead slot.
; expect: unsupported dead slot
define void @src_dead_slot_for_tail_call() {
  %s = alloca i8
  tail call void @take(ptr %s)
  call void @llvm.lifetime.start.p0(ptr %s)
  ret void
}
define void @tgt_dead_slot_for_tail_call() {
  %s = alloca i8
  call void @llvm.lifetime.start.p0(ptr %s)
  tail call void @take(ptr %s)
  ret void
}

@slot = global ptr null
@byte = global i8 0
@alias = alias i8, getelementptr inbounds (i8, ptr @byte, i64 5)

declare void @other()
declare void @usef(float)
declare void @quiet() mustprogress memory(none) nounwind
declare void @take(ptr)
declare void @small(i8 range(i8 0, 4))
declare void @fill(ptr captures(none)) memory(argmem: write) nounwind

!0 = !{float 2.5}
!1 = distinct !{!1}
!2 = distinct !{!2, !1}
!3 = !{!2}
