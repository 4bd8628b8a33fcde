; Volatile and atomic accesses.

; expect: proved
define i32 @src_store_is_split_beside_a_volatile_load(ptr %p, ptr %q, i32 noundef %x) {
  %r = load volatile i32, ptr %p
  store i16 257, ptr %q, align 1
  ret i32 %r
}
define i32 @tgt_store_is_split_beside_a_volatile_load(ptr %p, ptr %q, i32 noundef %x) {
  %r = load volatile i32, ptr %p
  store i8 1, ptr %q
  %n = getelementptr i8, ptr %q, i64 1
  store i8 1, ptr %n
  ret i32 %r
}

; expect: proved
define i32 @src_store_is_split_beside_a_atomic_sum(ptr %p, ptr %q, i32 noundef %x) {
  %r = atomicrmw add ptr %p, i32 %x seq_cst
  store i16 257, ptr %q, align 1
  ret i32 %r
}
define i32 @tgt_store_is_split_beside_a_atomic_sum(ptr %p, ptr %q, i32 noundef %x) {
  %r = atomicrmw add ptr %p, i32 %x seq_cst
  store i8 1, ptr %q
  %n = getelementptr i8, ptr %q, i64 1
  store i8 1, ptr %n
  ret i32 %r
}

; expect: refuted effects
define i32 @src_volatile_loads_are_merged(ptr %p, ptr %q, i32 noundef %x) {
  %r = load volatile i32, ptr %p
  %s = load volatile i32, ptr %p
  ret i32 %s
}
define i32 @tgt_volatile_loads_are_merged(ptr %p, ptr %q, i32 noundef %x) {
  %r = load volatile i32, ptr %p
  ret i32 %r
}

; expect: refuted effects
define i32 @src_volatile_stores_are_swapped(ptr %p, ptr %q, i32 noundef %x) {
  store volatile i32 1, ptr %p
  store volatile i32 1, ptr %q
  ret i32 0
}
define i32 @tgt_volatile_stores_are_swapped(ptr %p, ptr %q, i32 noundef %x) {
  store volatile i32 1, ptr %q
  store volatile i32 1, ptr %p
  ret i32 0
}

; expect: refuted effects
define i32 @src_volatile_load_is_narrowed(ptr %p, ptr %q, i32 noundef %x) {
  %r = load volatile i32, ptr %p
  ret i32 0
}
define i32 @tgt_volatile_load_is_narrowed(ptr %p, ptr %q, i32 noundef %x) {
  %r = load volatile i8, ptr %p
  ret i32 0
}

; expect: unsupported volatile
define i32 @src_volatile_load_is_foreseen(ptr %p, ptr %q, i32 noundef %x) {
  store i32 1, ptr %p
  %r = load volatile i32, ptr %p
  ret i32 %r
}
define i32 @tgt_volatile_load_is_foreseen(ptr %p, ptr %q, i32 noundef %x) {
  store i32 1, ptr %p
  %r = load volatile i32, ptr %p
  ret i32 1
}

; expect: refuted value
define i32 @src_result_of_an_update_is_misused(ptr %p, ptr %q, i32 noundef %x) {
  %r = atomicrmw umax ptr %p, i32 %x monotonic
  %s = sdiv i32 %r, 2
  ret i32 %s
}
define i32 @tgt_result_of_an_update_is_misused(ptr %p, ptr %q, i32 noundef %x) {
  %r = atomicrmw umax ptr %p, i32 %x monotonic
  %s = ashr i32 %r, 1
  ret i32 %s
}

; expect: refuted memory
define i32 @src_update_changes(ptr %p, ptr %q, i32 noundef %x) {
  %r = atomicrmw umax ptr %p, i32 %x monotonic
  ret i32 %r
}
define i32 @tgt_update_changes(ptr %p, ptr %q, i32 noundef %x) {
  %r = atomicrmw max ptr %p, i32 %x monotonic
  ret i32 %r
}

; expect: refuted value
define i32 @src_exchange_is_taken_to_succeed(ptr %p, ptr %q, i32 noundef %x) {
  %b = cmpxchg ptr %p, i32 %x, i32 1 seq_cst seq_cst
  %r = extractvalue { i32, i1 } %b, 0
  ret i32 %r
}
define i32 @tgt_exchange_is_taken_to_succeed(ptr %p, ptr %q, i32 noundef %x) {
  %b = cmpxchg ptr %p, i32 %x, i32 1 seq_cst seq_cst
  %r = extractvalue { i32, i1 } %b, 0
  ret i32 %x
}

; expect: refuted effects
define i32 @src_ordering_is_weakened(ptr %p, ptr %q, i32 noundef %x) {
  store atomic i32 1, ptr %p release, align 4
  ret i32 0
}
define i32 @tgt_ordering_is_weakened(ptr %p, ptr %q, i32 noundef %x) {
  store atomic i32 1, ptr %p monotonic, align 4
  ret i32 0
}

; expect: unsupported fence
define i32 @src_load_passes_a_fence(ptr %p, ptr %q, i32 noundef %x) {
  fence acquire
  %r = load i32, ptr %p
  ret i32 %r
}
define i32 @tgt_load_passes_a_fence(ptr %p, ptr %q, i32 noundef %x) {
  %r = load i32, ptr %p
  fence acquire
  ret i32 %r
}

; expect: unsupported
define i32 @src_undef_is_found_atomically() nosync {
  %s = alloca i32
  %v = load atomic i32, ptr %s monotonic, align 4
  %r = mul i32 %v, 2
  ret i32 %r
}
define i32 @tgt_undef_is_found_atomically() nosync {
  %s = alloca i32
  %v = load atomic i32, ptr %s monotonic, align 4
  %r = add i32 %v, %v
  ret i32 %r
}

; expect: unsupported cmpxchg
define i1 @src_flag_from_the_old_value(ptr %p) {
  %r = cmpxchg ptr %p, i32 0, i32 1 monotonic monotonic
  %b = extractvalue { i32, i1 } %r, 1
  ret i1 %b
}
define i1 @tgt_flag_from_the_old_value(ptr %p) {
  %r = cmpxchg ptr %p, i32 0, i32 1 monotonic monotonic
  %old = extractvalue { i32, i1 } %r, 0
  %b = icmp eq i32 %old, 0
  ret i1 %b
}
