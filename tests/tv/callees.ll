; What a callee does is held against the promises of the call and of the caller.

@slot = global ptr null

declare void @anything()
declare void @take(ptr)
declare void @peek_at(ptr readonly captures(none)) memory(argmem: read) nounwind willreturn
declare void @fill(ptr captures(none)) memory(argmem: write) nofree nounwind willreturn
declare void @set_up(ptr captures(none) initializes((2, 4))) nounwind
declare void @by_value(ptr byval(i16) align 2)
declare void @set_errno() memory(errnomem: write) nounwind willreturn
declare void @note(ptr readonly captures(address, read_provenance))
declare ptr @pass_on(ptr) memory(none) nounwind willreturn
declare i8 @read_byte(ptr captures(none)) memory(argmem: read) nounwind willreturn
declare i8 @mirror(i8) nounwind willreturn
declare i32 @vote(i32) convergent nounwind willreturn memory(none)
declare float @approximate(float) memory(none) nounwind willreturn
declare noalias ptr @pool(i64)
declare ptr @malloc(i64)
declare ptr @calloc(i64, i64)
declare void @free(ptr)

; expect: refuted undefined-behaviour
define void @src_readonly_given_to_writer(ptr %p) {
  call void @fill(ptr %p)
  ret void
}
define void @tgt_readonly_given_to_writer(ptr readonly %p) {
  call void @fill(ptr %p)
  ret void
}

; expect: proved
define void @src_readonly_given_to_reader(ptr %p) {
  call void @peek_at(ptr %p)
  ret void
}
define void @tgt_readonly_given_to_reader(ptr readonly captures(none) %p) memory(argmem: read) {
  call void @peek_at(ptr %p)
  ret void
}

; expect: proved
define void @src_call_inherits_readonly(ptr readonly %p) {
  call void @take(ptr %p)
  ret void
}
define void @tgt_call_inherits_readonly(ptr readonly %p) {
  call void @take(ptr readonly %p)
  ret void
}

; A later call may drop the copy, so the function's promise does not hold of each call.
; expect: unsupported captur
define void @src_call_does_not_inherit_captures(ptr captures(none) %p) {
  call void @take(ptr %p)
  call void @anything()
  ret void
}
define void @tgt_call_does_not_inherit_captures(ptr captures(none) %p) {
  call void @take(ptr captures(none) %p)
  call void @anything()
  ret void
}

; expect: refuted undefined-behaviour
define void @src_write_through_result(ptr %p) {
  %r = call ptr @pass_on(ptr %p)
  store i8 1, ptr %r
  ret void
}
define void @tgt_write_through_result(ptr readonly %p) {
  %r = call ptr @pass_on(ptr %p)
  store i8 1, ptr %r
  ret void
}

; expect: unsupported
define void @src_stored_in_place_of_poison(ptr captures(none) %p) {
  call void @take(ptr %p)
  store ptr poison, ptr @slot
  ret void
}
define void @tgt_stored_in_place_of_poison(ptr captures(none) %p) {
  call void @take(ptr %p)
  store ptr %p, ptr @slot
  ret void
}

; expect: refuted memory
define void @src_slot_ends_before_writer() {
  %a = alloca i16
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @fill(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  ret void
}
define void @tgt_slot_ends_before_writer() {
  %a = alloca i16
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @fill(ptr %a)
  ret void
}

; expect: refuted
define i1 @src_writer_leaves_a_byte() {
  %a = alloca i16, align 2
  store i16 3, ptr %a, align 2
  call void @fill(ptr %a)
  %v = load i16, ptr %a, align 2
  %c = icmp eq i16 %v, 0
  ret i1 %c
}
define i1 @tgt_writer_leaves_a_byte() {
  %a = alloca i16, align 2
  store i16 768, ptr %a, align 2
  call void @fill(ptr %a)
  %v = load i16, ptr %a, align 2
  %c = icmp eq i16 %v, 0
  ret i1 %c
}

; expect: proved
define void @src_store_into_initialized_range(ptr %p) {
  %a = alloca i32
  %high = getelementptr i8, ptr %a, i64 2
  store i16 9, ptr %high
  call void @set_up(ptr %a)
  ret void
}
define void @tgt_store_into_initialized_range(ptr %p) {
  %a = alloca i32
  call void @set_up(ptr %a)
  ret void
}

; expect: refuted memory
define void @src_store_beside_initialized_range() {
  %a = alloca i32
  store i16 9, ptr %a
  call void @set_up(ptr %a)
  ret void
}
define void @tgt_store_beside_initialized_range() {
  %a = alloca i32
  call void @set_up(ptr %a)
  ret void
}

; expect: unsupported initializes
define void @src_initializes_half(ptr %p) {
  store i8 0, ptr %p
  ret void
}
define void @tgt_initializes_half(ptr initializes((0, 2)) %p) {
  store i8 0, ptr %p
  ret void
}

; expect: proved
define void @src_copy_from_another_slot(i16 noundef %x) {
  %a = alloca i16, align 2
  store i16 %x, ptr %a
  call void @by_value(ptr byval(i16) align 2 %a)
  ret void
}
define void @tgt_copy_from_another_slot(i16 noundef %x) {
  %wide = alloca i32, align 2
  %a = getelementptr i8, ptr %wide, i64 2
  store i16 %x, ptr %a
  call void @by_value(ptr byval(i16) align 2 %a)
  ret void
}

; expect: refuted value
define i16 @src_small_place_may_be_errno(ptr %p) {
  store i16 1, ptr %p
  call void @set_errno()
  %v = load i16, ptr %p
  %f = freeze i16 %v
  ret i16 %f
}
define i16 @tgt_small_place_may_be_errno(ptr %p) {
  store i16 1, ptr %p
  call void @set_errno()
  ret i16 1
}

; expect: refuted memory
define void @src_kept_for_reading() {
  %a = alloca i8
  call void @note(ptr %a)
  store i8 4, ptr %a
  call void @anything()
  ret void
}
define void @tgt_kept_for_reading() {
  %a = alloca i8
  call void @note(ptr %a)
  call void @anything()
  ret void
}

; expect: unsupported
define i8 @src_frozen_undef_foresees() {
  %x = freeze i8 undef
  %r = call i8 @mirror(i8 %x)
  %same = icmp eq i8 %r, %x
  call void @llvm.assume(i1 %same)
  ret i8 0
}
define i8 @tgt_frozen_undef_foresees() {
  ret i8 1
}

; expect: unsupported alloca
define i8 @src_one_read_of_uninitialized() {
  %a = alloca i8
  %r = call noundef i8 @read_byte(ptr %a)
  ret i8 0
}
define i8 @tgt_one_read_of_uninitialized() {
  %a = alloca i8
  store i8 1, ptr %a
  %r = call noundef i8 @read_byte(ptr %a)
  store i8 2, ptr %a
  %s = call noundef i8 @read_byte(ptr %a)
  %d = sub i8 %r, %s
  ret i8 %d
}

; expect: unsupported convergent
define i32 @src_convergent_sunk(i1 noundef %c) convergent {
  %v = call i32 @vote(i32 1)
  br i1 %c, label %yes, label %no
yes:
  ret i32 %v
no:
  ret i32 0
}
define i32 @tgt_convergent_sunk(i1 noundef %c) convergent {
  br i1 %c, label %yes, label %no
yes:
  %v = call i32 @vote(i32 1)
  ret i32 %v
no:
  %w = call i32 @vote(i32 1)
  ret i32 0
}

; expect: unsupported nsz
define i1 @src_call_gains_nsz(float noundef %x) {
  %r = call float @approximate(float %x)
  %c = fcmp ogt float %r, 1.0
  ret i1 %c
}
define i1 @tgt_call_gains_nsz(float noundef %x) {
  %r = call nsz float @approximate(float %x)
  %c = fcmp ogt float %r, 1.0
  ret i1 %c
}

; expect: refuted effects
define void @src_side_effect_dropped() {
  call void @llvm.sideeffect()
  ret void
}
define void @tgt_side_effect_dropped() {
  ret void
}

; expect: unsupported alive together
define void @src_callees_see_one_address() {
  %a = call ptr @malloc(i64 4)
  call void @note(ptr %a) memory(inaccessiblemem: readwrite) nofree
  %b = call ptr @malloc(i64 4)
  call void @free(ptr %a)
  call void @note(ptr %b) memory(inaccessiblemem: readwrite) nofree
  ret void
}
define void @tgt_callees_see_one_address() {
  %a = call ptr @malloc(i64 4)
  call void @note(ptr %a) memory(inaccessiblemem: readwrite) nofree
  call void @free(ptr %a)
  %b = call ptr @malloc(i64 4)
  call void @note(ptr %b) memory(inaccessiblemem: readwrite) nofree
  ret void
}

; expect: refuted value
define i8 @src_header_before_allocation() {
  %p = call ptr @pool(i64 8)
  %header = getelementptr inbounds i8, ptr %p, i64 -1
  %v = load i8, ptr %header
  ret i8 0
}
define i8 @tgt_header_before_allocation() {
  %p = call ptr @pool(i64 8)
  ret i8 1
}

; expect: refuted value
define i1 @src_nothing_of_a_huge_size() {
  %p = call ptr @calloc(i64 0, i64 -1)
  %c = icmp eq ptr %p, null
  call void @free(ptr %p)
  %not = xor i1 %c, true
  call void @llvm.assume(i1 %not)
  ret i1 false
}
define i1 @tgt_nothing_of_a_huge_size() {
  ret i1 true
}

; expect: proved
define i8 @src_dead_slot_is_poison() {
  ret i8 poison
}
define i8 @tgt_dead_slot_is_poison() {
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  store i8 1, ptr %a
  call void @llvm.lifetime.end.p0(ptr %a)
  %v = load i8, ptr %a
  ret i8 %v
}

; expect: refuted value
define i8 @src_copy_of_dead_slot_is_defined() {
  %a = alloca i8
  %b = alloca i8
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 1, i1 false)
  call void @llvm.lifetime.start.p0(ptr %a)
  ret i8 0
}
define i8 @tgt_copy_of_dead_slot_is_defined() {
  ret i8 1
}

; expect: unsupported no-nans-fp-math
define i32 @src_new_float_under_fast_math(i32 noundef %x) "no-nans-fp-math"="true" {
  %r = xor i32 %x, -2147483648
  ret i32 %r
}
define i32 @tgt_new_float_under_fast_math(i32 noundef %x) "no-nans-fp-math"="true" {
  %f = bitcast i32 %x to float
  %n = fneg float %f
  %r = bitcast float %n to i32
  ret i32 %r
}

; A tail call that touches the slot is undefined in the source as well.
; expect: proved
define void @src_tail_call_gains_readnone() {
  %a = alloca i8
  tail call void @take(ptr %a)
  ret void
}
define void @tgt_tail_call_gains_readnone() {
  %a = alloca i8
  tail call void @take(ptr readnone %a)
  ret void
}

; A callee that frees the block makes the source's store undefined.
; expect: proved
define void @src_block_outlives_call(ptr %p) {
  call void @take(ptr %p) nounwind willreturn
  store i8 0, ptr %p
  ret void
}
define void @tgt_block_outlives_call(ptr %p) {
  call void @take(ptr nofree %p) nounwind willreturn
  store i8 0, ptr %p
  ret void
}

; expect: unsupported
define void @src_assembly_with_side_effects() {
  call void asm sideeffect "", ""() memory(none) nounwind willreturn
  ret void
}
define void @tgt_assembly_with_side_effects() {
  ret void
}
