; Attributes that only the target has, on the function, on a call and on a call that is modelled.
declare void @use(ptr)
declare void @effect()
declare void @print(...)
declare ptr @make()
declare i8 @peek(ptr) memory(argmem: read) nounwind willreturn
declare void @copy_and_use(ptr byval(i8), ptr)
declare nofpclass(nan) float @never_nan(float)
declare ptr @malloc(i64)
declare void @free(ptr)
declare ptr @memcpy(ptr, ptr, i64)
declare i32 @memcmp(ptr, ptr, i64)
declare i64 @strlen(ptr)
declare i32 @puts(ptr)
!0 = distinct !{}

; expect: refuted memory
define void @src_dead_on_return_with_callee(ptr %p) {
  call void @use(ptr captures(none) %p)
  ret void
}
define void @tgt_dead_on_return_with_callee(ptr dead_on_return %p) {
  call void @use(ptr captures(none) %p)
  ret void
}

; expect: unsupported parameter
define void @src_dead_on_return_through_integer(ptr %p) {
  %i = ptrtoint ptr %p to i64
  %q = inttoptr i64 %i to ptr
  store i8 1, ptr %q
  ret void
}
define void @tgt_dead_on_return_through_integer(ptr dead_on_return %p) {
  %i = ptrtoint ptr %p to i64
  %q = inttoptr i64 %i to ptr
  store i8 1, ptr %q
  ret void
}

; expect: refuted memory
define void @src_writable_and_dead(ptr dead_on_return sret(i8) %p) {
  ret void
}
define void @tgt_writable_and_dead(ptr writable dead_on_return sret(i8) %p) {
  ret void
}

; expect: unsupported parameter
define void @src_noalias_through_integer(ptr %p, ptr %r) {
  %i = ptrtoint ptr %p to i64
  %q = inttoptr i64 %i to ptr
  store i8 1, ptr %q
  store i8 2, ptr %r
  ret void
}
define void @tgt_noalias_through_integer(ptr noalias %p, ptr %r) {
  %i = ptrtoint ptr %p to i64
  %q = inttoptr i64 %i to ptr
  store i8 1, ptr %q
  store i8 2, ptr %r
  ret void
}

; expect: unsupported parameter
define void @src_no_argument_memory_through_integer(ptr %p) {
  %i = ptrtoint ptr %p to i64
  %q = inttoptr i64 %i to ptr
  store i8 1, ptr %q
  ret void
}
define void @tgt_no_argument_memory_through_integer(ptr %p) memory(readwrite, argmem: none) {
  %i = ptrtoint ptr %p to i64
  %q = inttoptr i64 %i to ptr
  store i8 1, ptr %q
  ret void
}

; expect: unsupported
define void @src_second_noalias(ptr noalias %p, ptr %q) {
  store i8 1, ptr %q
  call void @effect()
  ret void
}
define void @tgt_second_noalias(ptr noalias %p, ptr noalias %q) {
  store i8 1, ptr %q
  call void @effect()
  ret void
}

; expect: unsupported noalias
define void @src_noalias_at_second_call(ptr %p) {
  call void @use(ptr noalias %p)
  call void @use(ptr %p)
  ret void
}
define void @tgt_noalias_at_second_call(ptr %p) {
  call void @use(ptr noalias %p)
  call void @use(ptr noalias %p)
  ret void
}

; expect: refuted undefined-behaviour
define void @src_writable_at_call(ptr dereferenceable(1) %p) {
  call void @use(ptr dereferenceable(1) %p)
  ret void
}
define void @tgt_writable_at_call(ptr dereferenceable(1) %p) {
  call void @use(ptr writable dereferenceable(1) %p)
  ret void
}

; expect: unsupported allockind
define ptr @src_allockind_at_call() {
  %p = call ptr @make()
  ret ptr %p
}
define ptr @tgt_allockind_at_call() {
  %p = call ptr @make() allockind("alloc,uninitialized")
  ret ptr %p
}

; expect: unsupported mustprogress
define void @src_mustprogress_at_call() {
  call void @effect()
  ret void
}
define void @tgt_mustprogress_at_call() {
  call void @effect() mustprogress
  ret void
}

; expect: unsupported allocsize
define ptr @src_own_allocsize(ptr %p, i64 %n) {
  ret ptr %p
}
define ptr @tgt_own_allocsize(ptr %p, i64 %n) allocsize(1) {
  ret ptr %p
}

; expect: unsupported convention
define i8 @src_own_convention(i8 %x) {
  ret i8 %x
}
define fastcc i8 @tgt_own_convention(i8 %x) {
  ret i8 %x
}

; expect: unsupported inreg
define i8 @src_own_register(i8 inreg %x) {
  ret i8 %x
}
define i8 @tgt_own_register(i8 %x) {
  ret i8 %x
}

; expect: unsupported @effect
define void @src_convention_at_call() {
  call void @effect()
  ret void
}
define void @tgt_convention_at_call() {
  call spir_func void @effect()
  ret void
}

; expect: unsupported @malloc
define ptr @src_convention_at_library_call() {
  %p = call ptr @malloc(i64 1)
  ret ptr %p
}
define ptr @tgt_convention_at_library_call() {
  %p = call fastcc ptr @malloc(i64 1)
  ret ptr %p
}

; expect: unsupported captures
define i1 @src_null_test_captures(ptr %p) {
  %c = icmp eq ptr %p, null
  ret i1 %c
}
define i1 @tgt_null_test_captures(ptr captures(none) %p) {
  %c = icmp eq ptr %p, null
  ret i1 %c
}

; expect: unsupported readonly
define void @src_read_only_destination(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 false)
  ret void
}
define void @tgt_read_only_destination(ptr %p) {
  call void @llvm.memset.p0.i64(ptr readonly %p, i8 0, i64 4, i1 false)
  ret void
}

; expect: proved
define void @src_usual_attributes_of_copy(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 false)
  ret void
}
define void @tgt_usual_attributes_of_copy(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr writeonly captures(none) %p, ptr readonly captures(none) %q, i64 4, i1 false)
  ret void
}

; expect: unsupported noalias
define void @src_noalias_move(ptr %p, ptr %q) {
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 false)
  ret void
}
define void @tgt_noalias_move(ptr %p, ptr %q) {
  call void @llvm.memmove.p0.p0.i64(ptr noalias %p, ptr %q, i64 4, i1 false)
  ret void
}

; expect: unsupported returned
define i8 @src_returned_by_intrinsic(i8 %x, i8 %y) {
  %r = call i8 @llvm.umax.i8(i8 %x, i8 %y)
  ret i8 %r
}
define i8 @tgt_returned_by_intrinsic(i8 %x, i8 %y) {
  %r = call i8 @llvm.umax.i8(i8 returned %x, i8 %y)
  ret i8 %r
}

; expect: unsupported memcpy
define ptr @src_uncaptured_result(ptr %p, ptr %q) {
  %r = call ptr @memcpy(ptr %p, ptr %q, i64 4)
  ret ptr %r
}
define ptr @tgt_uncaptured_result(ptr %p, ptr %q) {
  %r = call ptr @memcpy(ptr captures(none) %p, ptr %q, i64 4)
  ret ptr %r
}

; expect: unsupported
define i64 @src_unread_string(ptr %p) {
  %r = call i64 @strlen(ptr %p)
  ret i64 %r
}
define i64 @tgt_unread_string(ptr %p) {
  %r = call i64 @strlen(ptr readnone %p)
  ret i64 %r
}

; expect: unsupported free
define void @src_free_that_does_not(ptr %p) {
  call void @free(ptr %p)
  ret void
}
define void @tgt_free_that_does_not(ptr %p) {
  call void @free(ptr %p) nofree
  ret void
}

; expect: refuted undefined-behaviour
define void @src_free_without_effects(ptr %p) {
  call void @free(ptr %p)
  ret void
}
define void @tgt_free_without_effects(ptr %p) memory(inaccessiblemem: readwrite) {
  call void @free(ptr %p)
  ret void
}

; expect: unsupported malloc
define ptr @src_allocation_without_effects() {
  %p = call ptr @malloc(i64 1)
  ret ptr %p
}
define ptr @tgt_allocation_without_effects() {
  %p = call ptr @malloc(i64 1) memory(none)
  ret ptr %p
}

; expect: unsupported perror
define void @src_loses_nobuiltin(ptr %p) {
  call void @perror(ptr %p) nobuiltin
  ret void
}
define void @tgt_loses_nobuiltin(ptr %p) {
  call void @perror(ptr %p)
  ret void
}

; expect: unsupported alloca
define i8 @src_tail_reads_stack() {
  %a = alloca i8
  store i8 1, ptr %a
  %r = call i8 @peek(ptr %a)
  ret i8 %r
}
define i8 @tgt_tail_reads_stack() {
  %a = alloca i8
  store i8 1, ptr %a
  %r = tail call i8 @peek(ptr %a)
  ret i8 %r
}

; expect: refuted
define i64 @src_tail_library_call() {
  %a = alloca i8
  store i8 0, ptr %a
  %r = call i64 @strlen(ptr %a)
  ret i64 %r
}
define i64 @tgt_tail_library_call() {
  %a = alloca i8
  store i8 0, ptr %a
  %r = tail call i64 @strlen(ptr %a)
  ret i64 %r
}

; expect: refuted
define <2 x i8> @src_tail_masked_load() {
  %a = alloca i16
  store i16 0, ptr %a
  %r = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr %a, <2 x i1> splat (i1 true), <2 x i8> poison)
  ret <2 x i8> %r
}
define <2 x i8> @tgt_tail_masked_load() {
  %a = alloca i16
  store i16 0, ptr %a
  %r = tail call <2 x i8> @llvm.masked.load.v2i8.p0(ptr %a, <2 x i1> splat (i1 true), <2 x i8> poison)
  ret <2 x i8> %r
}

; expect: refuted undefined-behaviour
define void @src_tail_beside_copy(ptr %p) {
  %a = alloca i8
  call void @copy_and_use(ptr byval(i8) %p, ptr %a)
  ret void
}
define void @tgt_tail_beside_copy(ptr %p) {
  %a = alloca i8
  tail call void @copy_and_use(ptr byval(i8) %p, ptr %a)
  ret void
}

; expect: proved
define void @src_tail_with_copy(ptr %p) {
  %a = alloca i8
  store i8 1, ptr %a
  call void @copy_and_use(ptr byval(i8) %a, ptr %p)
  ret void
}
define void @tgt_tail_with_copy(ptr %p) {
  %a = alloca i8
  store i8 1, ptr %a
  tail call void @copy_and_use(ptr byval(i8) %a, ptr %p)
  ret void
}

; expect: refuted poison
define float @src_nnan_argument(float %x) {
  %r = call float @never_nan(float %x)
  ret float %r
}
define float @tgt_nnan_argument(float %x) {
  %r = call nnan float @never_nan(float %x)
  ret float %r
}

; expect: unsupported afn
define float @src_approximate_call(float %x) {
  %r = call float @never_nan(float %x)
  ret float %r
}
define float @tgt_approximate_call(float %x) {
  %r = call afn float @never_nan(float %x)
  ret float %r
}

; expect: error vscale_range
define i8 @src_impossible_vscale() vscale_range(4, 2) {
  %v = call i32 @llvm.vscale.i32()
  %p = getelementptr <vscale x 1 x i8>, ptr null, i32 1
  %s = add <vscale x 1 x i8> zeroinitializer, zeroinitializer
  ret i8 0
}
define i8 @tgt_impossible_vscale() vscale_range(4, 2) {
  %v = call i32 @llvm.vscale.i32()
  %p = getelementptr <vscale x 1 x i8>, ptr null, i32 1
  %s = add <vscale x 1 x i8> zeroinitializer, zeroinitializer
  ret i8 1
}

; expect: refuted undefined-behaviour
define void @src_trap_returns() {
  call void @llvm.trap()
  unreachable
}
define void @tgt_trap_returns() {
  call void @llvm.trap() willreturn
  unreachable
}

; expect: refuted undefined-behaviour
define void @src_nothing_never_returns() {
  call void @llvm.donothing()
  ret void
}
define void @tgt_nothing_never_returns() {
  call void @llvm.donothing() noreturn
  ret void
}

; expect: unsupported passes its values
define void @src_variable_arguments(double %x) {
  call void (...) @print(double %x)
  ret void
}
define void @tgt_variable_arguments(double %x) {
  call void @print(double %x)
  ret void
}

; expect: refuted memory
define void @src_dead_after_scalable_store(ptr %p) {
  store <vscale x 1 x i8> zeroinitializer, ptr %p
  ret void
}
define void @tgt_dead_after_scalable_store(ptr dead_on_return %p) {
  store <vscale x 1 x i8> zeroinitializer, ptr %p
  ret void
}

; expect: unsupported llvm.access.group
define void @src_joins_an_access_group(ptr %p) {
  store i8 0, ptr %p
  ret void
}
define void @tgt_joins_an_access_group(ptr %p) {
  store i8 0, ptr %p, !llvm.access.group !0
  ret void
}

declare void @perror(ptr)
