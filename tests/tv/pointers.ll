; Provenance, addresses and the flags of getelementptr.
target datalayout = "p:16:16"

; expect: refuted value
define ptr @src_equal_addresses(ptr noundef %p, ptr noundef %q) {
  %same = icmp eq ptr %p, %q
  %r = select i1 %same, ptr %p, ptr %q
  ret ptr %r
}
define ptr @tgt_equal_addresses(ptr noundef %p, ptr noundef %q) {
  ret ptr %q
}

; expect: proved
define ptr @src_null_has_no_provenance(ptr noundef %p) {
  %z = icmp eq ptr %p, null
  %r = select i1 %z, ptr null, ptr %p
  ret ptr %r
}
define ptr @tgt_null_has_no_provenance(ptr noundef %p) {
  ret ptr %p
}

; expect: refuted value
define ptr @src_round_trip(ptr noundef %p) {
  %a = ptrtoint ptr %p to i16
  %q = inttoptr i16 %a to ptr
  ret ptr %q
}
define ptr @tgt_round_trip(ptr noundef %p) {
  ret ptr %p
}

; expect: proved
define i16 @src_difference(ptr noundef %p, i16 %i) {
  %q = getelementptr i32, ptr %p, i16 %i
  %a = ptrtoint ptr %q to i16
  %b = ptrtoint ptr %p to i16
  %d = sub i16 %a, %b
  ret i16 %d
}
define i16 @tgt_difference(ptr noundef %p, i16 %i) {
  %d = shl i16 %i, 2
  ret i16 %d
}

; expect: proved
define i1 @src_order_in_bounds(ptr noundef %p, i16 noundef %i) {
  %q = getelementptr inbounds i8, ptr %p, i16 %i
  %r = icmp ult ptr %q, %p
  ret i1 %r
}
define i1 @tgt_order_in_bounds(ptr noundef %p, i16 noundef %i) {
  %r = icmp slt i16 %i, 0
  ret i1 %r
}

; expect: refuted value
define i1 @src_order_may_wrap(ptr noundef %p, i16 noundef %i) {
  %q = getelementptr i8, ptr %p, i16 %i
  %r = icmp ult ptr %q, %p
  ret i1 %r
}
define i1 @tgt_order_may_wrap(ptr noundef %p, i16 noundef %i) {
  %r = icmp slt i16 %i, 0
  ret i1 %r
}

; expect: proved
define ptr @src_forward_step_gains_nuw(ptr %p) {
  %q = getelementptr inbounds i8, ptr %p, i16 4
  ret ptr %q
}
define ptr @tgt_forward_step_gains_nuw(ptr %p) {
  %q = getelementptr inbounds nuw i8, ptr %p, i16 4
  ret ptr %q
}

; expect: refuted poison
define ptr @src_any_step_gains_nuw(ptr %p, i16 %i) {
  %q = getelementptr inbounds i8, ptr %p, i16 %i
  ret ptr %q
}
define ptr @tgt_any_step_gains_nuw(ptr %p, i16 %i) {
  %q = getelementptr inbounds nuw i8, ptr %p, i16 %i
  ret ptr %q
}

; expect: refuted poison
define ptr @src_nusw_is_not_inbounds(ptr %p) {
  %q = getelementptr nusw i8, ptr %p, i16 1
  ret ptr %q
}
define ptr @tgt_nusw_is_not_inbounds(ptr %p) {
  %q = getelementptr inbounds i8, ptr %p, i16 1
  ret ptr %q
}

; expect: proved
define ptr @src_field(ptr %p) {
  %q = getelementptr {i8, i32}, ptr %p, i16 1, i32 1
  ret ptr %q
}
define ptr @tgt_field(ptr %p) {
  %q = getelementptr i8, ptr %p, i16 12
  ret ptr %q
}

; expect: proved
define ptr @src_mask_of_aligned(ptr align 8 %p) {
  %q = call ptr @llvm.ptrmask.p0.i16(ptr %p, i16 -8)
  ret ptr %q
}
define ptr @tgt_mask_of_aligned(ptr align 8 %p) {
  ret ptr %p
}

; expect: unsupported address
define i16 @src_target_places_its_alloca() {
  ret i16 0
}
define i16 @tgt_target_places_its_alloca() {
  %slot = alloca i8, align 2
  %a = ptrtoint ptr %slot to i16
  %low = and i16 %a, 3
  ret i16 %low
}

; expect: unsupported address
define i16 @src_source_places_its_alloca() {
  %slot = alloca i8, align 1
  %a = ptrtoint ptr %slot to i16
  %low = and i16 %a, 1
  ret i16 %low
}
define i16 @tgt_source_places_its_alloca() {
  ret i16 0
}
