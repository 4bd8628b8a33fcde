; What a simulation may use. An unknown intrinsic leaves no other way to a proof.
@sink = global i32 0
declare void @llvm.unknown.step()
declare void @llvm.unknown.show.i32(i32)
declare void @llvm.unknown.show.i64(i64)
declare void @use(ptr)
declare void @use_too(ptr)
declare i32 @personality(...)
declare ptr @find()
declare i64 @strlen(ptr)

; expect: proved
define void @src_counter_is_not_negative(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %w = sext i32 %i to i64
  call void @llvm.unknown.show.i64(i64 %w)
  %j = add nsw i32 %i, 1
  %c = icmp ne i32 %j, %n
  br i1 %c, label %loop, label %exit
exit:
  ret void
}
define void @tgt_counter_is_not_negative(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %w = zext nneg i32 %i to i64
  call void @llvm.unknown.show.i64(i64 %w)
  %j = add nsw i32 %i, 1
  %c = icmp ne i32 %j, %n
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

; expect: unsupported
define void @src_only_the_target_counts_up(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %w = sext i32 %i to i64
  call void @llvm.unknown.show.i64(i64 %w)
  %j = add i32 %i, 1
  %c = icmp ne i32 %j, %n
  br i1 %c, label %loop, label %exit
exit:
  ret void
}
define void @tgt_only_the_target_counts_up(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %w = zext i32 %i to i64
  call void @llvm.unknown.show.i64(i64 %w)
  %j = add nsw i32 %i, 1
  %c = icmp ne i32 %j, %n
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

; expect: proved
define void @src_null_is_replaced() {
entry:
  call void @llvm.unknown.step()
  %p = call ptr @find()
  %c = icmp eq ptr %p, null
  br i1 %c, label %absent, label %join
absent:
  br label %join
join:
  %q = phi ptr [ %p, %entry ], [ @sink, %absent ]
  call void @use(ptr %q)
  ret void
}
define void @tgt_null_is_replaced() {
entry:
  call void @llvm.unknown.step()
  %p = call ptr @find()
  %c = icmp eq ptr %p, null
  br i1 %c, label %absent, label %join
absent:
  br label %join
join:
  %q = phi ptr [ %p, %entry ], [ @sink, %absent ]
  call void @use(ptr nonnull %q)
  ret void
}

; expect: unsupported
define void @src_null_is_kept() {
entry:
  call void @llvm.unknown.step()
  %p = call ptr @find()
  %c = icmp ne ptr %p, null
  br i1 %c, label %absent, label %join
absent:
  br label %join
join:
  %q = phi ptr [ %p, %entry ], [ @sink, %absent ]
  call void @use(ptr %q)
  ret void
}
define void @tgt_null_is_kept() {
entry:
  call void @llvm.unknown.step()
  %p = call ptr @find()
  %c = icmp ne ptr %p, null
  br i1 %c, label %absent, label %join
absent:
  br label %join
join:
  %q = phi ptr [ %p, %entry ], [ @sink, %absent ]
  call void @use(ptr nonnull %q)
  ret void
}

; expect: proved
define void @src_narrower_switch(i8 %x) {
entry:
  %w = zext i8 %x to i32
  switch i32 %w, label %exit [ i32 200, label %hit ]
hit:
  call void @llvm.unknown.step()
  br label %exit
exit:
  ret void
}
define void @tgt_narrower_switch(i8 %x) {
entry:
  switch i8 %x, label %exit [ i8 -56, label %hit ]
hit:
  call void @llvm.unknown.step()
  br label %exit
exit:
  ret void
}

; expect: unsupported
define void @src_switch_loses_bits(i32 %w) {
entry:
  switch i32 %w, label %exit [ i32 200, label %hit ]
hit:
  call void @llvm.unknown.step()
  br label %exit
exit:
  ret void
}
define void @tgt_switch_loses_bits(i32 %w) {
entry:
  %x = trunc i32 %w to i8
  switch i8 %x, label %exit [ i8 -56, label %hit ]
hit:
  call void @llvm.unknown.step()
  br label %exit
exit:
  ret void
}

; expect: proved
define void @src_load_past_another_field(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %g = getelementptr { i32, i8 }, ptr %p, i64 0, i32 1
  store i8 0, ptr %g
  %v = load i32, ptr %p
  call void @llvm.unknown.show.i32(i32 %v)
  ret void
}
define void @tgt_load_past_another_field(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %g = getelementptr { i32, i8 }, ptr %p, i64 0, i32 1
  store i8 0, ptr %g
  call void @llvm.unknown.show.i32(i32 %x)
  ret void
}

; expect: unsupported
define void @src_load_past_its_last_byte(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %g = getelementptr [4 x i8], ptr %p, i64 1, i8 -1
  store i8 0, ptr %g
  %v = load i32, ptr %p
  call void @llvm.unknown.show.i32(i32 %v)
  ret void
}
define void @tgt_load_past_its_last_byte(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %g = getelementptr [4 x i8], ptr %p, i64 1, i8 -1
  store i8 0, ptr %g
  call void @llvm.unknown.show.i32(i32 %x)
  ret void
}

; expect: proved
define void @src_load_past_the_stack(ptr %p, i32 %x) {
  %a = alloca i32
  store i32 %x, ptr %p
  store i32 0, ptr %a
  %v = load i32, ptr %p
  call void @llvm.unknown.show.i32(i32 %v)
  ret void
}
define void @tgt_load_past_the_stack(ptr %p, i32 %x) {
  %a = alloca i32
  store i32 %x, ptr %p
  store i32 0, ptr %a
  call void @llvm.unknown.show.i32(i32 %x)
  ret void
}

; expect: unsupported
define void @src_load_past_a_found_pointer(i32 %x) {
  %a = alloca i32
  call void @use(ptr %a)
  %p = call ptr @find()
  store i32 %x, ptr %p
  store i32 0, ptr %a
  %v = load i32, ptr %p
  call void @llvm.unknown.show.i32(i32 %v)
  ret void
}
define void @tgt_load_past_a_found_pointer(i32 %x) {
  %a = alloca i32
  call void @use(ptr %a)
  %p = call ptr @find()
  store i32 %x, ptr %p
  store i32 0, ptr %a
  call void @llvm.unknown.show.i32(i32 %x)
  ret void
}

; expect: proved
define void @src_accessed_arguments(ptr %p, ptr %q, ptr %r) {
  call void @llvm.unknown.step()
  store i8 0, ptr %r
  call void @use(ptr %r)
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 false)
  call i64 @strlen(ptr %q)
  ret void
}
define void @tgt_accessed_arguments(ptr %p, ptr %q, ptr %r) {
  call void @llvm.unknown.step()
  store i8 0, ptr %r
  call void @use(ptr nonnull %r)
  call void @llvm.memset.p0.i64(ptr noundef nonnull dereferenceable(4) %p, i8 0, i64 4, i1 false)
  call i64 @strlen(ptr noundef nonnull dereferenceable(1) %q)
  ret void
}

; expect: unsupported
define void @src_more_than_is_filled(ptr %p) {
  call void @llvm.unknown.step()
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 false)
  ret void
}
define void @tgt_more_than_is_filled(ptr %p) {
  call void @llvm.unknown.step()
  call void @llvm.memset.p0.i64(ptr dereferenceable(5) %p, i8 0, i64 4, i1 false)
  ret void
}

; expect: unsupported
define void @src_nothing_is_filled(ptr %p) {
  call void @llvm.unknown.step()
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 0, i1 false)
  ret void
}
define void @tgt_nothing_is_filled(ptr %p) {
  call void @llvm.unknown.step()
  call void @llvm.memset.p0.i64(ptr nonnull %p, i8 0, i64 0, i1 false)
  ret void
}

; expect: unsupported
define void @src_accessed_too_late(ptr %p) {
  call void @llvm.unknown.step()
  call void @use(ptr %p)
  store i8 0, ptr %p
  ret void
}
define void @tgt_accessed_too_late(ptr %p) {
  call void @llvm.unknown.step()
  call void @use(ptr nonnull %p)
  store i8 0, ptr %p
  ret void
}

; expect: unsupported indirectbr
define i8 @src_addressed_blocks_change_places(ptr %to) {
entry:
  indirectbr ptr %to, [ label %a, label %b ]
a:
  ret i8 1
b:
  ret i8 2
}
define i8 @tgt_addressed_blocks_change_places(ptr %to) {
entry:
  indirectbr ptr %to, [ label %b, label %a ]
b:
  ret i8 1
a:
  ret i8 2
}

; expect: proved
define i1 @src_narrower_phi(i1 %c, i1 %b) {
entry:
  call void @llvm.unknown.step()
  %w = zext i1 %b to i8
  br i1 %c, label %other, label %join
other:
  br label %join
join:
  %p = phi i8 [ %w, %entry ], [ 0, %other ]
  %r = icmp ne i8 %p, 0
  ret i1 %r
}
define i1 @tgt_narrower_phi(i1 %c, i1 %b) {
entry:
  call void @llvm.unknown.step()
  br i1 %c, label %other, label %join
other:
  br label %join
join:
  %p = phi i1 [ %b, %entry ], [ false, %other ]
  ret i1 %p
}

; expect: unsupported
define i1 @src_phi_loses_bits(i1 %c, i1 %b) {
entry:
  call void @llvm.unknown.step()
  %w = zext i1 %b to i8
  br i1 %c, label %other, label %join
other:
  br label %join
join:
  %p = phi i8 [ %w, %entry ], [ 2, %other ]
  %r = icmp ne i8 %p, 0
  ret i1 %r
}
define i1 @tgt_phi_loses_bits(i1 %c, i1 %b) {
entry:
  call void @llvm.unknown.step()
  br i1 %c, label %other, label %join
other:
  br label %join
join:
  %p = phi i1 [ %b, %entry ], [ false, %other ]
  ret i1 %p
}

; expect: proved
define i8 @src_wider_phi(i1 %c, i1 %b) {
entry:
  call void @llvm.unknown.step()
  br i1 %c, label %other, label %join
other:
  br label %join
join:
  %p = phi i1 [ %b, %entry ], [ true, %other ]
  %r = zext i1 %p to i8
  ret i8 %r
}
define i8 @tgt_wider_phi(i1 %c, i1 %b) {
entry:
  call void @llvm.unknown.step()
  %w = zext i1 %b to i8
  br i1 %c, label %other, label %join
other:
  br label %join
join:
  %p = phi i8 [ %w, %entry ], [ 1, %other ]
  ret i8 %p
}

; expect: unsupported
define i8 @src_phi_gains_bits(i1 %c, i1 %b) {
entry:
  call void @llvm.unknown.step()
  br i1 %c, label %other, label %join
other:
  br label %join
join:
  %p = phi i1 [ %b, %entry ], [ true, %other ]
  %r = zext i1 %p to i8
  ret i8 %r
}
define i8 @tgt_phi_gains_bits(i1 %c, i1 %b) {
entry:
  call void @llvm.unknown.step()
  %w = zext i1 %b to i8
  br i1 %c, label %other, label %join
other:
  br label %join
join:
  %p = phi i8 [ %w, %entry ], [ 3, %other ]
  ret i8 %p
}

; expect: proved
define void @src_constant_address_gains_a_flag() {
  store volatile i8 0, ptr getelementptr inbounds (i8, ptr @sink, i64 1)
  ret void
}
define void @tgt_constant_address_gains_a_flag() {
  store volatile i8 0, ptr getelementptr inbounds nuw (i8, ptr @sink, i64 1)
  ret void
}

; expect: refuted effects
define void @src_constant_address_changes() {
  store volatile i8 0, ptr getelementptr inbounds (i8, ptr @sink, i64 1)
  ret void
}
define void @tgt_constant_address_changes() {
  store volatile i8 0, ptr getelementptr inbounds (i8, ptr @sink, i64 2)
  ret void
}

; expect: proved
define void @src_invoke_gains_nonnull(ptr nonnull %p) nounwind personality ptr @personality {
  invoke void @use(ptr %p) to label %done unwind label %pad
pad:
  %caught = landingpad i32 cleanup
  br label %done
done:
  ret void
}
define void @tgt_invoke_gains_nonnull(ptr nonnull %p) nounwind personality ptr @personality {
  invoke void @use(ptr nonnull %p) to label %done unwind label %pad
pad:
  %caught = landingpad i32 cleanup
  br label %done
done:
  ret void
}

; expect: refuted undefined-behaviour
define void @src_invoke_gains_nounwind(ptr nonnull %p) nounwind personality ptr @personality {
  invoke void @use(ptr %p) to label %done unwind label %pad
pad:
  %caught = landingpad i32 cleanup
  br label %done
done:
  ret void
}
define void @tgt_invoke_gains_nounwind(ptr nonnull %p) nounwind personality ptr @personality {
  invoke void @use(ptr %p) nounwind to label %done unwind label %pad
pad:
  %caught = landingpad i32 cleanup
  br label %done
done:
  ret void
}

; expect: refuted effects
define void @src_invoke_changes_callee(ptr nonnull %p) nounwind personality ptr @personality {
  invoke void @use(ptr %p) to label %done unwind label %pad
pad:
  %caught = landingpad i32 cleanup
  br label %done
done:
  ret void
}
define void @tgt_invoke_changes_callee(ptr nonnull %p) nounwind personality ptr @personality {
  invoke void @use_too(ptr %p) to label %done unwind label %pad
pad:
  %caught = landingpad i32 cleanup
  br label %done
done:
  ret void
}

; expect: refuted effects
define void @src_invoke_changes_constant(ptr nonnull %p) nounwind personality ptr @personality {
  invoke void @use(ptr @sink) to label %done unwind label %pad
pad:
  %caught = landingpad i32 cleanup
  br label %done
done:
  ret void
}
define void @tgt_invoke_changes_constant(ptr nonnull %p) nounwind personality ptr @personality {
  invoke void @use(ptr null) to label %done unwind label %pad
pad:
  %caught = landingpad i32 cleanup
  br label %done
done:
  ret void
}

; A promise that the target keeps is about where a pointer comes from, not about its value.

; expect: unsupported
define void @src_hidden_pointer_for_poison(ptr captures(none) %p) {
  call void @llvm.unknown.step()
  store ptr poison, ptr @sink
  ret void
}
define void @tgt_hidden_pointer_for_poison(ptr captures(none) %p) {
  call void @llvm.unknown.step()
  store ptr %p, ptr @sink
  ret void
}

; expect: proved
define void @src_plain_pointer_for_poison(ptr captures(none) %p, ptr %q) {
  call void @llvm.unknown.step()
  store ptr poison, ptr @sink
  ret void
}
define void @tgt_plain_pointer_for_poison(ptr captures(none) %p, ptr %q) {
  call void @llvm.unknown.step()
  store ptr %q, ptr @sink
  ret void
}

; expect: unsupported
define i1 @src_hidden_address_for_undef(ptr noundef captures(none) %p) {
  call void @llvm.unknown.step()
  ret i1 undef
}
define i1 @tgt_hidden_address_for_undef(ptr noundef captures(none) %p) {
  call void @llvm.unknown.step()
  %c = icmp eq ptr %p, null
  ret i1 %c
}

; expect: unsupported
define ptr @src_reloaded_pointer_for_poison(ptr captures(none) %p) {
  call void @llvm.unknown.step()
  %a = alloca ptr
  store ptr %p, ptr %a
  %v = load ptr, ptr %a
  ret ptr poison
}
define ptr @tgt_reloaded_pointer_for_poison(ptr captures(none) %p) {
  call void @llvm.unknown.step()
  %a = alloca ptr
  store ptr %p, ptr %a
  %v = load ptr, ptr %a
  ret ptr %v
}

; expect: unsupported
define void @src_read_only_pointer_for_an_equal_one(ptr readonly dereferenceable(1) %p, ptr dereferenceable(1) %q) {
  call void @llvm.unknown.step()
  %c = icmp eq ptr %p, %q
  call void @llvm.assume(i1 %c)
  call void @use(ptr %q)
  ret void
}
define void @tgt_read_only_pointer_for_an_equal_one(ptr readonly dereferenceable(1) %p, ptr dereferenceable(1) %q) {
  call void @llvm.unknown.step()
  %c = icmp eq ptr %p, %q
  call void @llvm.assume(i1 %c)
  call void @use(ptr %p)
  ret void
}

; expect: proved
define void @src_other_offset_from_a_restricted_pointer(ptr noalias captures(none) %p) {
  call void @llvm.unknown.step()
  %q = getelementptr i32, ptr %p, i64 1
  store i8 0, ptr %q
  ret void
}
define void @tgt_other_offset_from_a_restricted_pointer(ptr noalias captures(none) %p) {
  call void @llvm.unknown.step()
  %q = getelementptr i8, ptr %p, i64 4
  store i8 0, ptr %q
  ret void
}

; expect: unsupported
define noalias ptr @src_old_pointer_as_a_new_result(ptr %p) {
  call void @llvm.unknown.step()
  ret ptr poison
}
define noalias ptr @tgt_old_pointer_as_a_new_result(ptr %p) {
  call void @llvm.unknown.step()
  ret ptr %p
}

; expect: unsupported
define i8 @src_frozen_for_the_returned_parameter(i8 returned %x) {
  call void @llvm.unknown.step()
  ret i8 %x
}
define i8 @tgt_frozen_for_the_returned_parameter(i8 returned %x) {
  call void @llvm.unknown.step()
  %f = freeze i8 %x
  ret i8 %f
}

declare void @spin() mustprogress memory(none) nounwind

; expect: unsupported
define void @src_call_that_may_not_return_is_dropped() {
  call void @llvm.unknown.step()
  call void @spin()
  ret void
}
define void @tgt_call_that_may_not_return_is_dropped() {
  call void @llvm.unknown.step()
  ret void
}

; expect: unsupported
define void @src_side_effect_is_dropped() {
  call void @llvm.unknown.step()
  call void @llvm.sideeffect() memory(none) nounwind willreturn
  ret void
}
define void @tgt_side_effect_is_dropped() {
  call void @llvm.unknown.step()
  ret void
}

; expect: unsupported
define void @src_assembly_that_unwinds_gains_nounwind() {
  call void @llvm.unknown.step()
  call void asm unwind "", ""()
  ret void
}
define void @tgt_assembly_that_unwinds_gains_nounwind() {
  call void @llvm.unknown.step()
  call void asm unwind "", ""() nounwind
  ret void
}

declare void @tell(i1)

; expect: proved
define void @src_only_looks_like_a_remainder(i32 noundef %n) {
entry:
  %r = and i32 %n, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %e = icmp eq i32 %r, %next
  call void @tell(i1 %e)
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
define void @tgt_only_looks_like_a_remainder(i32 noundef %n) {
entry:
  %r = and i32 %n, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %e = icmp eq i32 %next, %r
  call void @tell(i1 %e)
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
