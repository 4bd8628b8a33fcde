; Calls of unknown functions and of the C library.

; expect: refuted effects
define void @src_order() {
  call void @first()
  call void @second()
  ret void
}
define void @tgt_order() {
  call void @second()
  call void @first()
  ret void
}

; expect: refuted effects
define void @src_dropped() {
  call void @first()
  ret void
}
define void @tgt_dropped() {
  ret void
}

; expect: proved
define void @src_hoisted_from_both_arms(i1 %c) {
  br i1 %c, label %a, label %b
a:
  call void @take(i8 1)
  ret void
b:
  call void @take(i8 2)
  ret void
}
define void @tgt_hoisted_from_both_arms(i1 %c) {
  %x = select i1 %c, i8 1, i8 2
  call void @take(i8 %x)
  ret void
}

; expect: refuted effects
define void @src_argument(i8 %x) {
  %y = add i8 %x, 1
  call void @take(i8 %y)
  ret void
}
define void @tgt_argument(i8 %x) {
  %y = add nsw i8 %x, 1
  call void @take(i8 %y)
  ret void
}

; expect: refuted memory
define void @src_store_sinks(ptr %p) {
  store i8 1, ptr %p
  call void @first()
  store i8 2, ptr %p
  ret void
}
define void @tgt_store_sinks(ptr %p) {
  %v = load i8, ptr %p
  call void @first()
  store i8 2, ptr %p
  ret void
}

; expect: refuted undefined-behaviour
define i8 @src_division_hoisted(i8 noundef %x) {
  call void @first()
  %q = udiv i8 9, %x
  ret i8 %q
}
define i8 @tgt_division_hoisted(i8 noundef %x) {
  %q = udiv i8 9, %x
  call void @first()
  ret i8 %q
}

; expect: proved
define i8 @src_division_hoisted_over_returning(i8 noundef %x) {
  call void @returns()
  %q = udiv i8 9, %x
  ret i8 %q
}
define i8 @tgt_division_hoisted_over_returning(i8 noundef %x) {
  %q = udiv i8 9, %x
  call void @returns()
  ret i8 %q
}

; expect: proved
define i8 @src_private_slot() {
  %slot = alloca i8
  store i8 1, ptr %slot
  call void @first()
  %v = load i8, ptr %slot
  ret i8 %v
}
define i8 @tgt_private_slot() {
  call void @first()
  ret i8 1
}

; expect: refuted value
define i8 @src_callee_writes_slot() {
  %slot = alloca i8
  store i8 1, ptr %slot
  call void @use(ptr %slot)
  %v = load i8, ptr %slot
  ret i8 %v
}
define i8 @tgt_callee_writes_slot() {
  %slot = alloca i8
  store i8 1, ptr %slot
  call void @use(ptr %slot)
  ret i8 1
}

; expect: refuted memory
define void @src_callee_reads_slot() {
  %slot = alloca i8
  store i8 1, ptr %slot
  call void @use(ptr %slot)
  ret void
}
define void @tgt_callee_reads_slot() {
  %slot = alloca i8
  store i8 2, ptr %slot
  call void @use(ptr %slot)
  ret void
}

; expect: proved
define i8 @src_slot_not_kept() {
  %slot = alloca i8
  call void @use(ptr captures(none) %slot)
  store i8 1, ptr %slot
  call void @first()
  %v = load i8, ptr %slot
  ret i8 %v
}
define i8 @tgt_slot_not_kept() {
  %slot = alloca i8
  call void @use(ptr captures(none) %slot)
  call void @first()
  ret i8 1
}

; expect: refuted
define i8 @src_slot_kept() {
  %slot = alloca i8
  call void @use(ptr %slot)
  store i8 1, ptr %slot
  call void @first()
  %v = load i8, ptr %slot
  ret i8 %v
}
define i8 @tgt_slot_kept() {
  %slot = alloca i8
  call void @use(ptr %slot)
  store i8 1, ptr %slot
  call void @first()
  ret i8 1
}

; expect: refuted undefined-behaviour
define void @src_new_tail_call() {
  %slot = alloca i8
  call void @use(ptr %slot)
  ret void
}
define void @tgt_new_tail_call() {
  %slot = alloca i8
  tail call void @use(ptr %slot)
  ret void
}

; expect: refuted undefined-behaviour
define void @src_new_promise(ptr %p) {
  call void @use(ptr %p)
  ret void
}
define void @tgt_new_promise(ptr %p) {
  call void @use(ptr readonly %p)
  ret void
}

; expect: proved
define i8 @src_merged_reads(ptr noundef %p) {
  %a = call i8 @peek(ptr %p)
  %b = call i8 @peek(ptr %p)
  %d = sub i8 %a, %b
  ret i8 %d
}
define i8 @tgt_merged_reads(ptr noundef %p) {
  ret i8 0
}

; expect: refuted
define i8 @src_reads_around_store(ptr noundef %p) {
  %a = call i8 @peek(ptr %p)
  store i8 0, ptr %p
  %b = call i8 @peek(ptr %p)
  ret i8 %b
}
define i8 @tgt_reads_around_store(ptr noundef %p) {
  %a = call i8 @peek(ptr %p)
  store i8 0, ptr %p
  ret i8 %a
}

; expect: unsupported poison
define i8 @src_call_on_poison_may_freeze() {
  %a = call i8 @compute(i8 3)
  %b = call i8 @compute(i8 4)
  %c = icmp ne i8 %a, %b
  call void @llvm.assume(i1 %c)
  %r = call noundef i8 @compute(i8 poison)
  ret i8 0
}
define i8 @tgt_call_on_poison_may_freeze() {
  %a = call i8 @compute(i8 3)
  %b = call i8 @compute(i8 4)
  %r = call i8 @compute(i8 poison)
  ret i8 1
}

; expect: proved
define i8 @src_call_on_poison_is_refined() {
  %r = call i8 @compute(i8 poison)
  ret i8 %r
}
define i8 @tgt_call_on_poison_is_refined() {
  %r = call i8 @compute(i8 3)
  ret i8 %r
}

; expect: proved
define void @src_inherits_nounwind(i1 %c) nounwind {
  call void @first()
  br label %end
end:
  ret void
}
define void @tgt_inherits_nounwind(i1 %c) nounwind {
  call void @first() nounwind
  ret void
}

; expect: refuted undefined-behaviour
define void @src_gains_nounwind() {
  call void @first()
  ret void
}
define void @tgt_gains_nounwind() {
  call void @first() nounwind
  ret void
}

; expect: refuted effects
define void @src_gains_nonnull(ptr %p) {
  call void @use(ptr %p)
  ret void
}
define void @tgt_gains_nonnull(ptr %p) {
  call void @use(ptr nonnull %p)
  ret void
}

; expect: refuted undefined-behaviour
define void @src_speculated_read(ptr %p) {
  ret void
}
define void @tgt_speculated_read(ptr %p) {
  %a = call i8 @peek(ptr %p)
  ret void
}

; expect: refuted
define i8 @src_no_foresight() {
  %x = freeze i8 poison
  %r = call noundef i8 @answer(i8 %x)
  %c = icmp ne i8 %r, %x
  call void @llvm.assume(i1 %c)
  ret i8 0
}
define i8 @tgt_no_foresight() {
  %r = call noundef i8 @answer(i8 5)
  ret i8 1
}

; expect: proved
define void @src_devirtualized(ptr noundef %f) {
  call void %f()
  ret void
}
define void @tgt_devirtualized(ptr noundef %f) {
  %c = icmp eq ptr %f, @first
  br i1 %c, label %a, label %b
a:
  call void @first()
  ret void
b:
  call void %f()
  ret void
}

; expect: proved
define i8 @src_heap_to_value() {
  %p = call ptr @malloc(i64 1)
  store i8 3, ptr %p
  %v = load i8, ptr %p
  call void @free(ptr %p)
  ret i8 %v
}
define i8 @tgt_heap_to_value() {
  ret i8 3
}

; expect: refuted memory
define ptr @src_returned_heap() {
  %p = call ptr @calloc(i64 1, i64 4)
  ret ptr %p
}
define ptr @tgt_returned_heap() {
  %p = call ptr @malloc(i64 4)
  ret ptr %p
}

; expect: refuted undefined-behaviour
define void @src_freed_twice(ptr %p) {
  call void @free(ptr %p)
  ret void
}
define void @tgt_freed_twice(ptr %p) {
  call void @free(ptr %p)
  call void @free(ptr %p)
  ret void
}

; expect: unsupported @remove
define void @src_library(ptr %p) {
  %n = call i32 @remove(ptr %p)
  ret void
}
define void @tgt_library(ptr %p) {
  %n = call i32 @unlink(ptr %p)
  ret void
}

; expect: unsupported llvm.arithmetic.fence
define float @src_unknown_intrinsic(float %x) {
  %r = call float @llvm.arithmetic.fence.f32(float %x)
  ret float %r
}
define float @tgt_unknown_intrinsic(float %x) {
  ret float %x
}

; expect: unsupported speculatable
define void @src_speculatable_has_no_effect(i8 %x) {
  %unused = call i8 @harmless(i8 %x)
  ret void
}
define void @tgt_speculatable_has_no_effect(i8 %x) {
  ret void
}

declare i8 @harmless(i8) speculatable
declare void @first()
declare void @second()
declare void @returns() willreturn nounwind
declare void @take(i8)
declare void @use(ptr)
declare i8 @answer(i8)
declare i8 @peek(ptr) memory(argmem: read) willreturn nounwind
declare i8 @compute(i8) memory(none) willreturn nounwind
declare ptr @malloc(i64)
declare ptr @calloc(i64, i64)
declare void @free(ptr)
declare i32 @puts(ptr)
declare i32 @putchar(i32)

declare i32 @remove(ptr)
declare i32 @unlink(ptr)
