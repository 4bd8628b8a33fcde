; A promise that spoils a result is not excused by a twin, and other cases at the edge of a promise.

; expect: unsupported
define float @src_fpmath_twin(float %x, float %y) {
  store i8 0, ptr @B
  store i8 1, ptr @B
  %a = fdiv float %x, %y, !fpmath !1
  %b = fdiv float %x, %y
  ret float %b
}
define float @tgt_fpmath_twin(float %x, float %y) {
  store i8 1, ptr @B
  %a = fdiv float %x, %y, !fpmath !1
  ret float %a
}

; expect: unsupported
define i8 @src_writeonly_twin(ptr writeonly %p, ptr %q) {
  %c = icmp eq ptr %p, %q
  call void @llvm.assume(i1 %c)
  %a = load i8, ptr %p
  %b = load i8, ptr %q
  ret i8 %b
}
define i8 @tgt_writeonly_twin(ptr writeonly %p, ptr %q) {
  %a = load i8, ptr %p
  ret i8 %a
}

; expect: unsupported
define i8 @src_initializes_twin(ptr initializes((0,1)) %p, ptr %q) {
  %c = icmp eq ptr %p, %q
  call void @llvm.assume(i1 %c)
  %a = load i8, ptr %p
  %b = load i8, ptr %q
  store i8 0, ptr %p
  ret i8 %b
}
define i8 @tgt_initializes_twin(ptr initializes((0,1)) %p, ptr %q) {
  %a = load i8, ptr %p
  store i8 0, ptr %p
  ret i8 %a
}

; expect: unsupported
define void @src_dead_on_return_twin(ptr %p) {
  call void @llvm.memset.p0.i64(ptr dead_on_return %p, i8 1, i64 4, i1 false)
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 4, i1 false)
  ret void
}
define void @tgt_dead_on_return_twin(ptr %p) {
  call void @llvm.memset.p0.i64(ptr dead_on_return %p, i8 1, i64 4, i1 false)
  ret void
}

; expect: unsupported
define float @src_afn_call_twin(float noundef %x) {
  %a = call afn float @pf(float %x)
  %b = call float @pf(float %x)
  ret float %b
}
define float @tgt_afn_call_twin(float noundef %x) {
  %a = call afn float @pf(float %x)
  ret float %a
}

; expect: unsupported
define float @src_afn_twin(float %x) {
  %a = call afn float @llvm.sqrt.f32(float %x)
  %b = call float @llvm.sqrt.f32(float %x)
  ret float %b
}
define float @tgt_afn_twin(float %x) {
  %a = call afn float @llvm.sqrt.f32(float %x)
  ret float %a
}

; expect: unsupported
define i8 @src_writeonly_call_twin(ptr noundef %p) {
  %a = call i8 @ra(ptr writeonly %p)
  %b = call i8 @ra(ptr %p)
  ret i8 %b
}
define i8 @tgt_writeonly_call_twin(ptr noundef %p) {
  %a = call i8 @ra(ptr writeonly %p)
  ret i8 %a
}

; expect: unsupported
define i8 @src_unused_call_gains_writeonly(ptr noundef %p) {
  %a = call i8 @ra(ptr %p)
  ret i8 0
}
define i8 @tgt_unused_call_gains_writeonly(ptr noundef %p) {
  %a = call i8 @ra(ptr writeonly %p)
  ret i8 0
}

; expect: unsupported
define void @src_address_in_place_of_nan_sign(ptr noundef captures(none) %p, ptr noundef %q) {
  %c = icmp eq ptr %p, %q
  %z = fdiv float 0.0, 0.0
  %i = bitcast float %z to i32
  %k = icmp slt i32 %i, 0
  br i1 %k, label %y, label %n
y:
  store i8 1, ptr @B
  ret void
n:
  ret void
}
define void @tgt_address_in_place_of_nan_sign(ptr noundef captures(none) %p, ptr noundef %q) {
  %k = icmp eq ptr %p, %q
  br i1 %k, label %y, label %n
y:
  store i8 1, ptr @B
  ret void
n:
  ret void
}

; expect: unsupported
define void @src_captured_copy_stays(ptr captures(address) %p, ptr %q) {
  %c = icmp eq ptr %p, %q
  call void @llvm.assume(i1 %c)
  %u = load i8, ptr %p
  %v = load i8, ptr %q
  store ptr %p, ptr @G
  store ptr %q, ptr @G
  ret void
}
define void @tgt_captured_copy_stays(ptr captures(address) %p, ptr %q) {
  store ptr %p, ptr @G
  ret void
}

; expect: refuted
define i8 @src_dead_slot_is_copied() {
  %a = alloca i64
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @bv(ptr byval(i64) %a)
  ret i8 0
}
define i8 @tgt_dead_slot_is_copied() {
  ret i8 1
}

; expect: refuted
define void @src_slot_dies_before_its_copy() {
  %a = alloca i64
  call void @llvm.lifetime.start.p0(ptr %a)
  store i64 1, ptr %a
  call void @bv(ptr byval(i64) %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  ret void
}
define void @tgt_slot_dies_before_its_copy() {
  %a = alloca i64
  call void @llvm.lifetime.start.p0(ptr %a)
  store i64 1, ptr %a
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @bv(ptr byval(i64) %a)
  ret void
}

; expect: proved
define void @src_dead_slot_is_dereferenceable(ptr %p) {
  %a = alloca i64
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %a, i64 8, i1 false)
  call void @llvm.lifetime.start.p0(ptr %a)
  store i8 0, ptr @B
  store i8 0, ptr @B
  ret void
}
define void @tgt_dead_slot_is_dereferenceable(ptr %p) {
  %a = alloca i64
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr dereferenceable(8) %a, i64 8, i1 false)
  call void @llvm.lifetime.start.p0(ptr %a)
  store i8 0, ptr @B
  ret void
}

; expect: unsupported dead slot
define void @src_dead_slot_gains_readnone() {
  %a = alloca i64
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @g(ptr %a)
  ret void
}
define void @tgt_dead_slot_gains_readnone() {
  %a = alloca i64
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @g(ptr readnone %a)
  ret void
}

; expect: unsupported
define i8 @src_reader_past_convergent() {
  %a = call i8 @rd()
  %c = call i8 @cv()
  %b = call i8 @rd()
  ret i8 %b
}
define i8 @tgt_reader_past_convergent() {
  %a = call i8 @rd()
  %c = call i8 @cv()
  ret i8 %a
}

; expect: proved
define void @src_sret_drops_align(ptr sret(i32) align 1 %p) {
  store i32 0, ptr %p, align 1
  store i32 1, ptr %p, align 1
  ret void
}
define void @tgt_sret_drops_align(ptr sret(i32) %p) {
  store i32 1, ptr %p, align 1
  ret void
}

@B = global i8 0
@G = global ptr null
declare float @pf(float) memory(none) nounwind willreturn
declare i8 @ra(ptr captures(none)) memory(argmem: read) nounwind willreturn
declare void @bv(ptr byval(i64))
declare void @g(ptr)
declare i8 @rd() memory(read) nounwind willreturn
declare i8 @cv() convergent memory(none) nounwind willreturn
!1 = !{float 2.5}
