; Loads, stores, allocations and globals.
@table = constant [4 x i16] [i16 10, i16 20, i16 30, i16 40]
@counter = global i32 7
@replaceable = weak constant i32 7

; expect: proved
define i32 @src_forward(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @tgt_forward(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  ret i32 %x
}

; expect: refuted value
define i32 @src_may_alias(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @tgt_may_alias(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  ret i32 1
}

; expect: proved
define i32 @src_noalias(ptr noalias %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @tgt_noalias(ptr noalias %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  ret i32 1
}

; expect: refuted undefined-behaviour
define void @src_new_noalias(ptr %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret void
}
define void @tgt_new_noalias(ptr noalias %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret void
}

; expect: refuted memory
define void @src_swapped_stores(ptr %p, ptr %q) {
  store i16 1, ptr %p
  store i16 2, ptr %q
  ret void
}
define void @tgt_swapped_stores(ptr %p, ptr %q) {
  store i16 2, ptr %q
  store i16 1, ptr %p
  ret void
}

; expect: refuted value
define i32 @src_partial_overlap(ptr %p, ptr %q) {
  store i32 0, ptr %p
  store i8 1, ptr %q
  %v = load i32, ptr %p
  %r = lshr i32 %v, 8
  ret i32 %r
}
define i32 @tgt_partial_overlap(ptr %p, ptr %q) {
  store i32 0, ptr %p
  store i8 1, ptr %q
  ret i32 0
}

; expect: proved
define void @src_merged_stores(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 1
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret void
}
define void @tgt_merged_stores(ptr %p) {
  store i16 513, ptr %p, align 1
  ret void
}

; expect: refuted poison
define i8 @src_widened_load(ptr dereferenceable(2) %p) {
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_widened_load(ptr dereferenceable(2) %p) {
  %w = load i16, ptr %p, align 1
  %v = trunc i16 %w to i8
  ret i8 %v
}

; expect: refuted undefined-behaviour
define i32 @src_raised_alignment(ptr %p) {
  %v = load i32, ptr %p, align 2
  ret i32 %v
}
define i32 @tgt_raised_alignment(ptr %p) {
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

; expect: refuted undefined-behaviour
define void @src_speculated_store(ptr %p) {
  %v = load i8, ptr %p
  ret void
}
define void @tgt_speculated_store(ptr %p) {
  %v = load i8, ptr %p
  store i8 %v, ptr %p
  ret void
}

; expect: proved
define i32 @src_promoted(i1 %c, i32 %x) {
  %slot = alloca i32
  store i32 0, ptr %slot
  br i1 %c, label %set, label %done
set:
  store i32 %x, ptr %slot
  br label %done
done:
  %v = load i32, ptr %slot
  ret i32 %v
}
define i32 @tgt_promoted(i1 %c, i32 %x) {
  %v = select i1 %c, i32 %x, i32 0
  ret i32 %v
}

; expect: proved
define i32 @src_uninitialized_is_undef() {
  %slot = alloca i32
  %v = load i32, ptr %slot
  ret i32 %v
}
define i32 @tgt_uninitialized_is_undef() {
  ret i32 5
}

; expect: refuted poison
define i32 @src_uninitialized_is_not_poison() {
  %slot = alloca i32
  %v = load i32, ptr %slot
  ret i32 %v
}
define i32 @tgt_uninitialized_is_not_poison() {
  ret i32 poison
}

; expect: refuted value
define i8 @src_stored_undef_stays_undef(i8 %x) {
  %r = shl i8 %x, 1
  ret i8 %r
}
define i8 @tgt_stored_undef_stays_undef(i8 %x) {
  %slot = alloca i8
  store i8 %x, ptr %slot
  %a = load i8, ptr %slot
  %b = load i8, ptr %slot
  %r = add i8 %a, %b
  ret i8 %r
}

; expect: refuted undefined-behaviour
define void @src_use_after_lifetime() {
  ret void
}
define void @tgt_use_after_lifetime() {
  %slot = alloca i8
  call void @llvm.lifetime.start.p0(ptr %slot)
  call void @llvm.lifetime.end.p0(ptr %slot)
  store i8 0, ptr %slot
  ret void
}

; expect: proved
define i16 @src_constant_table(i64 noundef %i) {
  %p = getelementptr inbounds i16, ptr @table, i64 %i
  %v = load i16, ptr %p
  ret i16 %v
}
define i16 @tgt_constant_table(i64 noundef %i) {
  %t = trunc i64 %i to i16
  %n = add i16 %t, 1
  %v = mul i16 %n, 10
  ret i16 %v
}

; expect: refuted
define i32 @src_variable_global() {
  %v = load i32, ptr @counter
  %f = freeze i32 %v
  ret i32 %f
}
define i32 @tgt_variable_global() {
  ret i32 7
}

; expect: refuted value
define i32 @src_weak_constant() {
  %v = load i32, ptr @replaceable
  ret i32 %v
}
define i32 @tgt_weak_constant() {
  ret i32 7
}

; expect: proved
define i8 @src_long_fill(ptr %p, i64 noundef %n) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 %n, i1 false)
  call void @llvm.memset.p0.i64(ptr %p, i8 2, i64 %n, i1 false)
  ret i8 0
}
define i8 @tgt_long_fill(ptr %p, i64 noundef %n) {
  call void @llvm.memset.p0.i64(ptr %p, i8 2, i64 %n, i1 false)
  ret i8 0
}

; expect: refuted memory
define void @src_short_fill(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 1000, i1 false)
  ret void
}
define void @tgt_short_fill(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 999, i1 false)
  ret void
}

; expect: refuted undefined-behaviour
define void @src_move_to_copy(ptr %p, ptr %q) {
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 false)
  ret void
}
define void @tgt_move_to_copy(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 false)
  ret void
}

; expect: proved
define ptr @src_copied_pointer(ptr %p) {
  %a = alloca ptr
  %b = alloca ptr
  store ptr %p, ptr %a
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 8, i1 false)
  %q = load ptr, ptr %b
  ret ptr %q
}
define ptr @tgt_copied_pointer(ptr %p) {
  ret ptr %p
}

; expect: refuted memory
define void @src_choice_of_store(ptr %p, ptr %q) {
  %c = freeze i1 poison
  %r = select i1 %c, ptr %p, ptr %q
  store i8 0, ptr %r
  ret void
}
define void @tgt_choice_of_store(ptr %p, ptr %q) {
  ret void
}

; expect: proved
define i1 @src_poison_lane_of_bits(i1 %x) {
  ret i1 %x
}
define i1 @tgt_poison_lane_of_bits(i1 %x) {
  %slot = alloca i8
  %v = insertelement <8 x i1> poison, i1 %x, i32 3
  store <8 x i1> %v, ptr %slot
  %w = load <8 x i1>, ptr %slot
  %r = extractelement <8 x i1> %w, i32 3
  ret i1 %r
}

; expect: proved
define i32 @src_masked_off_lane(ptr %p) {
  %v = load i32, ptr %p, align 4
  ret i32 %v
}
define i32 @tgt_masked_off_lane(ptr %p) {
  %w = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr align 4 %p, <2 x i1> <i1 true, i1 false>, <2 x i32> poison)
  %v = extractelement <2 x i32> %w, i32 0
  ret i32 %v
}

; expect: refuted memory
define void @src_scatter_order(<2 x ptr> %p) {
  call void @llvm.masked.scatter.v2i8.v2p0(<2 x i8> <i8 1, i8 2>, <2 x ptr> %p, i32 1, <2 x i1> splat (i1 true))
  ret void
}
define void @tgt_scatter_order(<2 x ptr> %p) {
  %q = shufflevector <2 x ptr> %p, <2 x ptr> poison, <2 x i32> <i32 1, i32 0>
  call void @llvm.masked.scatter.v2i8.v2p0(<2 x i8> <i8 2, i8 1>, <2 x ptr> %q, i32 1, <2 x i1> splat (i1 true))
  ret void
}

; expect: refuted effects
define void @src_dropped_volatile(ptr %p) {
  %v = load volatile i8, ptr %p
  ret void
}
define void @tgt_dropped_volatile(ptr %p) {
  ret void
}

; expect: unsupported alias.scope
define i8 @src_new_alias_metadata(ptr %p) {
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_new_alias_metadata(ptr %p) {
  %v = load i8, ptr %p, !alias.scope !0
  ret i8 %v
}

; expect: unsupported !invented
define i8 @src_unknown_metadata(ptr %p) {
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_unknown_metadata(ptr %p) {
  %v = load i8, ptr %p, !invented !{}
  ret i8 %v
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
