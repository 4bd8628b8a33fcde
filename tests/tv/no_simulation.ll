; No target here refines its source. An unknown intrinsic leaves a simulation as the only way to a verdict.
@g = global i32 0, align 4
@h = global i32 0, align 4
@k = constant [2 x i32] [i32 1, i32 2]
@w = extern_weak global i32
declare void @llvm.unknown.step()
declare void @f()
declare void @use(i32)
declare void @usep(ptr)
declare void @free(ptr)
declare i32 @get()
declare void @keep() nofree
declare void @arg(ptr) nofree memory(argmem: readwrite)
declare i32 @pure(i32, i32) nounwind willreturn memory(none)
declare i32 @rd(ptr) nounwind willreturn memory(read)
declare i32 @spin(ptr) nounwind memory(read)
declare i32 @pers(...)
declare ptr @llvm.stacksave.p0() nocallback nofree nosync nounwind willreturn
declare void @llvm.stackrestore.p0(ptr) nocallback nofree nosync nounwind willreturn

; expect: unsupported
define void @src_mustprogress_on_one_of_two_latches(i1 %d) {
  call void @llvm.unknown.step()
  br label %h
h:
  br i1 %d, label %h, label %x
x:
  br i1 false, label %h, label %y
y:
  ret void
}
define void @tgt_mustprogress_on_one_of_two_latches(i1 %d) {
  call void @llvm.unknown.step()
  br label %h
h:
  br i1 %d, label %h, label %x, !llvm.loop !7
x:
  br i1 false, label %h, label %y
y:
  ret void
}

; expect: unsupported
define i8 @src_branch_to_switch_partly_undef(i1 %x) {
  call void @llvm.unknown.step()
  %s = zext i1 %x to i8
  %c = icmp eq i8 %s, 5
  br i1 %c, label %b, label %a
a:
  ret i8 0
b:
  ret i8 1
}
define i8 @tgt_branch_to_switch_partly_undef(i1 %x) {
  call void @llvm.unknown.step()
  %s = zext i1 %x to i8
  switch i8 %s, label %a [i8 5, label %b]
a:
  ret i8 0
b:
  ret i8 1
}

; expect: unsupported
define void @src_switch_on_partly_undef(i8 %x) {
  call void @llvm.unknown.step()
  ret void
}
define void @tgt_switch_on_partly_undef(i8 %x) {
  call void @llvm.unknown.step()
  %s = and i8 undef, 1
  switch i8 %s, label %a [i8 5, label %b]
a:
  ret void
b:
  ret void
}

; expect: unsupported
define i8 @src_choice_read_back_through_memory(ptr %p) {
  call void @llvm.unknown.step()
  %f = freeze i8 poison
  %x = zext i8 %f to i16
  store i16 %x, ptr %p
  %w = load i8, ptr %p, !noundef !9
  store i16 256, ptr %p
  %r = sub i8 %w, %f
  ret i8 %r
}
define i8 @tgt_choice_read_back_through_memory(ptr %p) {
  call void @llvm.unknown.step()
  store i16 256, ptr %p
  ret i8 1
}

; expect: unsupported
define i32 @src_choice_through_dropped_call() {
  call void @llvm.unknown.step()
  %f = freeze i32 poison
  %w = call i32 @pure(i32 %f, i32 undef)
  %z = freeze i32 %w
  %r = sub i32 %z, %f
  ret i32 %r
}
define i32 @tgt_choice_through_dropped_call() {
  call void @llvm.unknown.step()
  ret i32 1
}

; expect: unsupported
define i8 @src_idle_store_excuses_later_store_back(ptr %p) {
  call void @llvm.unknown.step()
  %q = getelementptr i8, ptr %p, i64 1
  %v = load i32, ptr %p
  store i32 %v, ptr %p
  store i8 poison, ptr %q
  %u = load i32, ptr %p
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_idle_store_excuses_later_store_back(ptr %p) {
  call void @llvm.unknown.step()
  %q = getelementptr i8, ptr %p, i64 1
  store i8 poison, ptr %q
  %u = load i32, ptr %p
  store i32 %u, ptr %p
  %r = load i8, ptr %p
  ret i8 %r
}

; expect: unsupported
define void @src_idle_store_clobbers_padding(ptr %p) {
  call void @llvm.unknown.step()
  %q = getelementptr i8, ptr %p, i64 1
  %v = load {i8, i32}, ptr %p
  store {i8, i32} %v, ptr %p
  store i8 7, ptr %q
  %u = load {i8, i32}, ptr %p
  ret void
}
define void @tgt_idle_store_clobbers_padding(ptr %p) {
  call void @llvm.unknown.step()
  %q = getelementptr i8, ptr %p, i64 1
  store i8 7, ptr %q
  %u = load {i8, i32}, ptr %p
  store {i8, i32} %u, ptr %p
  ret void
}

; expect: unsupported
define void @src_merge_adds_store_back(ptr noalias %p, i1 %c, i32 noundef %x) {
  call void @llvm.unknown.step()
  store i32 0, ptr %p
  %q = getelementptr i8, ptr %p, i64 1
  store i8 poison, ptr %q
  %v = load i32, ptr %p
  br i1 %c, label %a, label %b
a:
  store i32 1, ptr %p
  br label %b
b:
  store i32 0, ptr @g
  ret void
}
define void @tgt_merge_adds_store_back(ptr noalias %p, i1 %c, i32 noundef %x) {
  call void @llvm.unknown.step()
  store i32 0, ptr %p
  %q = getelementptr i8, ptr %p, i64 1
  store i8 poison, ptr %q
  %v = load i32, ptr %p
  %s = select i1 %c, i32 1, i32 %v
  store i32 0, ptr @g
  store i32 %s, ptr %p
  ret void
}

; expect: unsupported
define i8 @src_loop_store_back_spreads_poison(ptr %p, i32 %x) {
  call void @llvm.unknown.step()
  store i32 0, ptr %p
  %q = getelementptr i8, ptr %p, i64 1
  store i8 poison, ptr %q
  %v = load i32, ptr %p
  br label %l
l:
  %i = phi i32 [0, %0], [%n, %b]
  %e = icmp eq i32 %i, %x
  br i1 %e, label %o, label %b
b:
  store i32 %i, ptr %p
  %n = add i32 %i, 1
  br label %l
o:
  call void @llvm.unknown.step()
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_loop_store_back_spreads_poison(ptr %p, i32 %x) {
  call void @llvm.unknown.step()
  store i32 0, ptr %p
  %q = getelementptr i8, ptr %p, i64 1
  store i8 poison, ptr %q
  %v = load i32, ptr %p
  br label %l
l:
  %i = phi i32 [0, %0], [%n, %b]
  %s = phi i32 [%v, %0], [%i, %b]
  %e = icmp eq i32 %i, %x
  br i1 %e, label %o, label %b
b:
  %n = add i32 %i, 1
  br label %l
o:
  store i32 %s, ptr %p
  call void @llvm.unknown.step()
  %r = load i8, ptr %p
  ret i8 %r
}

; expect: unsupported
define void @src_reloaded_value_stored_over_padding(ptr %p) {
  call void @llvm.unknown.step()
  %q = getelementptr i8, ptr %p, i64 1
  store {i8, i16} {i8 1, i16 2}, ptr %p
  store i8 7, ptr %q
  %u = load {i8, i16}, ptr %p, !noundef !9
  %a = extractvalue {i8, i16} %u, 0
  %b = extractvalue {i8, i16} %u, 1
  %c = icmp eq i8 %a, 1
  %d = icmp eq i16 %b, 2
  call void @llvm.assume(i1 %c)
  call void @llvm.assume(i1 %d)
  ret void
}
define void @tgt_reloaded_value_stored_over_padding(ptr %p) {
  call void @llvm.unknown.step()
  %q = getelementptr i8, ptr %p, i64 1
  store i8 7, ptr %q
  store {i8, i16} {i8 1, i16 2}, ptr %p
  ret void
}

; expect: unsupported
define ptr @src_dereferenceable_of_nonnull(ptr %p, ptr noundef nonnull %q) {
  call void @llvm.unknown.step()
  %v = load ptr, ptr %p, !dereferenceable !10
  store ptr %q, ptr %p
  ret ptr %q
}
define ptr @tgt_dereferenceable_of_nonnull(ptr %p, ptr noundef nonnull %q) {
  call void @llvm.unknown.step()
  store ptr %q, ptr %p
  %v = load ptr, ptr %p, !dereferenceable !10
  ret ptr %v
}

; expect: unsupported
define ptr @src_dereferenceable_of_freed(ptr %p, ptr dereferenceable(4) %q) {
  call void @llvm.unknown.step()
  call void @free(ptr %q)
  %v = load ptr, ptr %p, !dereferenceable !10
  store ptr %q, ptr %p
  ret ptr %q
}
define ptr @tgt_dereferenceable_of_freed(ptr %p, ptr dereferenceable(4) %q) {
  call void @llvm.unknown.step()
  call void @free(ptr %q)
  store ptr %q, ptr %p
  %v = load ptr, ptr %p, !dereferenceable !10
  ret ptr %v
}

; expect: unsupported
define i32 @src_sink_load_past_stackrestore(i32 %n) {
  call void @llvm.unknown.step()
  %s = call ptr @llvm.stacksave.p0()
  %a = alloca i32, i32 %n
  store i32 1, ptr %a
  %v = load i32, ptr %a
  call void @llvm.stackrestore.p0(ptr %s)
  ret i32 0
}
define i32 @tgt_sink_load_past_stackrestore(i32 %n) {
  call void @llvm.unknown.step()
  %s = call ptr @llvm.stacksave.p0()
  %a = alloca i32, i32 %n
  store i32 1, ptr %a
  call void @llvm.stackrestore.p0(ptr %s)
  %v = load i32, ptr %a
  ret i32 0
}

; expect: unsupported
define i32 @src_late_alloca_dead_by_untaken_marker() {
  call void @llvm.unknown.step()
  call void @f()
  %a = alloca i32
  store i32 1, ptr %a
  %v = load i32, ptr %a
  ret i32 %v
}
define i32 @tgt_late_alloca_dead_by_untaken_marker() {
  call void @llvm.unknown.step()
  call void @f()
  %a = alloca i32
  br i1 false, label %x, label %y
x:
  call void @llvm.lifetime.start.p0(ptr %a)
  br label %y
y:
  store i32 1, ptr %a
  %v = load i32, ptr %a
  ret i32 %v
}

; expect: unsupported
define void @src_mustprogress_inside_irreducible(i1 %c, i1 %d, i1 %e) {
  call void @llvm.unknown.step()
  br i1 %c, label %b, label %h
h:
  br i1 %d, label %h, label %b
b:
  br i1 %e, label %h, label %x
x:
  ret void
}
define void @tgt_mustprogress_inside_irreducible(i1 %c, i1 %d, i1 %e) {
  call void @llvm.unknown.step()
  br i1 %c, label %b, label %h
h:
  br i1 %d, label %h, label %b, !llvm.loop !7
b:
  br i1 %e, label %h, label %x
x:
  ret void
}

; expect: unsupported
define void @src_swap_aliasing_stores(ptr %p, ptr %q, i32 %x, i1 %c) {
  call void @llvm.unknown.step()
  store i32 1, ptr %p
  store i32 2, ptr %q
  ret void
}
define void @tgt_swap_aliasing_stores(ptr %p, ptr %q, i32 %x, i1 %c) {
  call void @llvm.unknown.step()
  store i32 2, ptr %q
  store i32 1, ptr %p
  ret void
}

; expect: unsupported
define void @src_sink_store_past_call(ptr %p, ptr %q, i32 %x, i1 %c) {
  call void @llvm.unknown.step()
  store i32 1, ptr %p
  call void @f()
  ret void
}
define void @tgt_sink_store_past_call(ptr %p, ptr %q, i32 %x, i1 %c) {
  call void @llvm.unknown.step()
  call void @f()
  store i32 1, ptr %p
  ret void
}

; expect: unsupported
define i32 @src_dead_store_read_by_call(ptr %p, ptr %q, i32 %x, i1 %c) {
  call void @llvm.unknown.step()
  store i32 1, ptr %p
  %r = call i32 @rd(ptr %q)
  store i32 2, ptr %p
  ret i32 %r
}
define i32 @tgt_dead_store_read_by_call(ptr %p, ptr %q, i32 %x, i1 %c) {
  call void @llvm.unknown.step()
  %r = call i32 @rd(ptr %q)
  store i32 2, ptr %p
  ret i32 %r
}

; expect: unsupported
define i32 @src_sink_reading_call(ptr %p, ptr %q, i32 %x, i1 %c) {
  call void @llvm.unknown.step()
  %r = call i32 @rd(ptr %q)
  store i32 2, ptr %p
  ret i32 %r
}
define i32 @tgt_sink_reading_call(ptr %p, ptr %q, i32 %x, i1 %c) {
  call void @llvm.unknown.step()
  store i32 2, ptr %p
  %r = call i32 @rd(ptr %q)
  ret i32 %r
}

; expect: unsupported
define void @src_drop_spinning_call(ptr %p, ptr %q, i32 %x, i1 %c) {
  call void @llvm.unknown.step()
  %r = call i32 @spin(ptr %q)
  ret void
}
define void @tgt_drop_spinning_call(ptr %p, ptr %q, i32 %x, i1 %c) {
  call void @llvm.unknown.step()
  ret void
}

; expect: unsupported
define void @src_load_after_free(ptr %p, ptr %q, i32 %x, i1 %c) {
  call void @llvm.unknown.step()
  %v = load i32, ptr %p
  call void @f()
  ret void
}
define void @tgt_load_after_free(ptr %p, ptr %q, i32 %x, i1 %c) {
  call void @llvm.unknown.step()
  call void @f()
  %v = load i32, ptr %p
  ret void
}

; expect: unsupported
define void @src_hoist_division_over_call(ptr %p, ptr %q, i32 %x, i1 %c) {
  call void @llvm.unknown.step()
  call void @keep()
  %v = udiv i32 1, %x
  ret void
}
define void @tgt_hoist_division_over_call(ptr %p, ptr %q, i32 %x, i1 %c) {
  call void @llvm.unknown.step()
  %v = udiv i32 1, %x
  call void @keep()
  ret void
}

; expect: unsupported
define void @src_speculate_store(ptr %p, ptr %q, i32 %x, i1 %c) {
  call void @llvm.unknown.step()
  %v = load i32, ptr %p
  br i1 %c, label %a, label %b
a:
  store i32 1, ptr %p
  br label %b
b:
  ret void
}
define void @tgt_speculate_store(ptr %p, ptr %q, i32 %x, i1 %c) {
  call void @llvm.unknown.step()
  %v = load i32, ptr %p
  %s = select i1 %c, i32 1, i32 %v
  store i32 %s, ptr %p
  ret void
}

; expect: unsupported
define i32 @src_wrapping_narrow_index(ptr %p, ptr %q, i32 %x, i1 %c) {
  call void @llvm.unknown.step()
  %y = add i32 %x, 1
  %a = getelementptr i8, ptr %p, i32 %y
  %v = load i32, ptr %a, align 1
  ret i32 %v
}
define i32 @tgt_wrapping_narrow_index(ptr %p, ptr %q, i32 %x, i1 %c) {
  call void @llvm.unknown.step()
  %b = getelementptr i8, ptr %p, i32 %x
  %a = getelementptr i8, ptr %b, i32 1
  %v = load i32, ptr %a, align 1
  ret i32 %v
}

; expect: unsupported
define void @src_memset_too_short(ptr %p, ptr %q, i32 %x, i1 %c) {
  call void @llvm.unknown.step()
  store i32 1, ptr %p
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 3, i1 false)
  ret void
}
define void @tgt_memset_too_short(ptr %p, ptr %q, i32 %x, i1 %c) {
  call void @llvm.unknown.step()
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 3, i1 false)
  ret void
}

; expect: unsupported
define void @src_chooses_freeze_twice(ptr %p, ptr %q, i32 %x, i1 %c) {
  call void @llvm.unknown.step()
  %f = freeze i32 poison
  call void @use(i32 %f)
  call void @use(i32 %f)
  ret void
}
define void @tgt_chooses_freeze_twice(ptr %p, ptr %q, i32 %x, i1 %c) {
  call void @llvm.unknown.step()
  call void @use(i32 1)
  call void @use(i32 2)
  ret void
}

; expect: unsupported
define void @src_sinks_freeze_into_loop(ptr %p, ptr %q, i32 %x, i1 %c) {
  call void @llvm.unknown.step()
  %f = freeze i32 %x
  br label %l
l:
  call void @use(i32 %f)
  br label %l
}
define void @tgt_sinks_freeze_into_loop(ptr %p, ptr %q, i32 %x, i1 %c) {
  call void @llvm.unknown.step()
  br label %l
l:
  %f = freeze i32 %x
  call void @use(i32 %f)
  br label %l
}

; expect: unsupported
define void @src_duplicates_nan(float %x, ptr %p) {
  call void @llvm.unknown.step()
  %a = fadd float %x, %x
  store volatile float %a, ptr %p
  store volatile float %a, ptr %p
  ret void
}
define void @tgt_duplicates_nan(float %x, ptr %p) {
  call void @llvm.unknown.step()
  %a = fadd float %x, %x
  %b = fadd float %x, %x
  store volatile float %a, ptr %p
  store volatile float %b, ptr %p
  ret void
}

; expect: unsupported
define i8 @src_undef_set_is_no_cube() {
  call void @llvm.unknown.step()
  %s = select i1 undef, i8 1, i8 2
  ret i8 %s
}
define i8 @tgt_undef_set_is_no_cube() {
  call void @llvm.unknown.step()
  %s = select i1 undef, i8 1, i8 2
  %r = and i8 %s, %s
  ret i8 %r
}

; expect: unsupported
define void @src_noundef_debt_paid_by_own_branch(ptr %p) {
  call void @llvm.unknown.step()
  %v = load i1, ptr %p
  ret void
}
define void @tgt_noundef_debt_paid_by_own_branch(ptr %p) {
  call void @llvm.unknown.step()
  %v = load i1, ptr %p, !noundef !9
  br i1 %v, label %a, label %b
a:
  ret void
b:
  ret void
}

; expect: unsupported
define i32 @src_private_slot_restarted(ptr %p, ptr %q, i32 %x, i1 %c) {
  call void @llvm.unknown.step()
  ret i32 %x
}
define i32 @tgt_private_slot_restarted(ptr %p, ptr %q, i32 %x, i1 %c) {
  call void @llvm.unknown.step()
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 %x, ptr %a
  call void @llvm.lifetime.start.p0(ptr %a)
  %v = load i32, ptr %a
  ret i32 %v
}

; expect: unsupported
define void @src_two_slots_become_one(ptr %p, ptr %q, i32 %x, i1 %c) {
  call void @llvm.unknown.step()
  %a = alloca i32
  %b = alloca i32
  call void @usep(ptr %a)
  call void @usep(ptr %b)
  ret void
}
define void @tgt_two_slots_become_one(ptr %p, ptr %q, i32 %x, i1 %c) {
  call void @llvm.unknown.step()
  %a = alloca i32
  call void @usep(ptr %a)
  call void @usep(ptr %a)
  ret void
}

; expect: unsupported
define i32 @src_fact_leaks_across_merge(ptr %p, ptr %q, i32 %x, i1 %c) {
  call void @llvm.unknown.step()
  br i1 %c, label %a, label %b
a:
  %d = udiv i32 1, %x
  br label %b
b:
  ret i32 0
}
define i32 @tgt_fact_leaks_across_merge(ptr %p, ptr %q, i32 %x, i1 %c) {
  call void @llvm.unknown.step()
  %d = udiv i32 1, %x
  ret i32 0
}

; expect: unsupported
define void @src_keeps_only_last_of_moving_stores(ptr %p, ptr %q, i32 %x, i1 %c) {
  call void @llvm.unknown.step()
  br label %l
l:
  %i = phi i32 [0, %0], [%n, %l]
  %a = getelementptr i32, ptr %p, i32 %i
  store i32 %i, ptr %a
  %n = add i32 %i, 1
  %e = icmp eq i32 %n, %x
  br i1 %e, label %o, label %l
o:
  ret void
}
define void @tgt_keeps_only_last_of_moving_stores(ptr %p, ptr %q, i32 %x, i1 %c) {
  call void @llvm.unknown.step()
  br label %l
l:
  %i = phi i32 [0, %0], [%n, %l]
  %a = getelementptr i32, ptr %p, i32 %i
  %n = add i32 %i, 1
  %e = icmp eq i32 %n, %x
  br i1 %e, label %o, label %l
o:
  store i32 %i, ptr %a
  ret void
}

; expect: unsupported
define void @src_differs_in_iteration_1000(ptr %p, ptr %q, i32 %x, i1 %c) {
  call void @llvm.unknown.step()
  br label %l
l:
  %i = phi i32 [0, %0], [%n, %l]
  call void @use(i32 %i)
  %n = add i32 %i, 1
  %e = icmp eq i32 %n, %x
  br i1 %e, label %o, label %l
o:
  ret void
}
define void @tgt_differs_in_iteration_1000(ptr %p, ptr %q, i32 %x, i1 %c) {
  call void @llvm.unknown.step()
  br label %l
l:
  %i = phi i32 [0, %0], [%n, %l]
  %k = icmp eq i32 %i, 1000
  %j = select i1 %k, i32 0, i32 %i
  call void @use(i32 %j)
  %n = add i32 %i, 1
  %e = icmp eq i32 %n, %x
  br i1 %e, label %o, label %l
o:
  ret void
}

; expect: unsupported
define void @src_gains_mustprogress(i1 %d) {
  call void @llvm.unknown.step()
  br label %h
h:
  br i1 %d, label %h, label %x
x:
  ret void
}
define void @tgt_gains_mustprogress(i1 %d) {
  call void @llvm.unknown.step()
  br label %h
h:
  br i1 %d, label %h, label %x, !llvm.loop !7
x:
  ret void
}

; expect: unsupported
define void @src_drops_endless_loop(i1 %d) {
  call void @llvm.unknown.step()
  br label %h
h:
  br i1 %d, label %h, label %x
x:
  ret void
}
define void @tgt_drops_endless_loop(i1 %d) {
  call void @llvm.unknown.step()
  ret void
}

; expect: unsupported
define i32 @src_invoke_gains_nounwind(ptr %p) nounwind personality ptr @pers {
  call void @llvm.unknown.step()
  invoke void @f() to label %a unwind label %b
a:
  ret i32 0
b:
  %l = landingpad {ptr, i32} cleanup
  ret i32 1
}
define i32 @tgt_invoke_gains_nounwind(ptr %p) nounwind personality ptr @pers {
  call void @llvm.unknown.step()
  invoke void @f() nounwind to label %a unwind label %b
a:
  ret i32 0
b:
  %l = landingpad {ptr, i32} cleanup
  ret i32 1
}

; expect: unsupported
define void @src_equal_pointer_other_provenance(ptr %p, ptr %q) {
  call void @llvm.unknown.step()
  %c = icmp eq ptr %p, %q
  call void @llvm.assume(i1 %c)
  store i8 0, ptr %p
  ret void
}
define void @tgt_equal_pointer_other_provenance(ptr %p, ptr %q) {
  call void @llvm.unknown.step()
  store i8 0, ptr %q
  ret void
}

; expect: unsupported
define ptr @src_gep_out_and_back(ptr %p) {
  call void @llvm.unknown.step()
  %q = getelementptr inbounds i8, ptr %p, i64 4
  ret ptr %q
}
define ptr @tgt_gep_out_and_back(ptr %p) {
  call void @llvm.unknown.step()
  %q = getelementptr inbounds [8 x i8], ptr %p, i64 1, i64 -4
  ret ptr %q
}

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}
!6 = !{!1, !1, i64 0}
!7 = distinct !{!7, !8}
!8 = !{!"llvm.loop.mustprogress"}
!9 = !{}
!10 = !{i64 4}
!11 = !{float 1.0}
!12 = distinct !{!12, !13}
!13 = !{!"llvm.loop.unroll.followup_all", !8}
!14 = !{i32 0, i32 2}
!20 = distinct !{!"r"}
!21 = distinct !{!"r"}
!22 = !{!"a", !20, i64 0}
!23 = !{!"b", !21, i64 0}
!24 = !{!22, !22, i64 0}
!25 = !{!23, !23, i64 0}
