; Promises that only the target makes, and choices that the source must not abuse.
@far = external addrspace(1) global i8
@one = unnamed_addr constant i8 1
@also_one = unnamed_addr constant i8 1

; expect: unsupported noalias
define void @src_noalias_at_call(ptr %p) {
  call void @use(ptr %p)
  ret void
}
define void @tgt_noalias_at_call(ptr %p) {
  call void @use(ptr noalias %p)
  ret void
}

; expect: unsupported dead_on_return
define void @src_dead_on_return_at_call(ptr %p) {
  call void @use(ptr %p)
  ret void
}
define void @tgt_dead_on_return_at_call(ptr %p) {
  call void @use(ptr dead_on_return %p)
  ret void
}

; expect: refuted undefined-behaviour
define void @src_partial_capture(ptr %p) {
  call void @use(ptr %p)
  ret void
}
define void @tgt_partial_capture(ptr %p) {
  call void @use(ptr captures(address, read_provenance) %p)
  ret void
}

; expect: unsupported zeroext
define i8 @src_extension(i8 %x) {
  ret i8 %x
}
define i8 @tgt_extension(i8 zeroext %x) {
  ret i8 %x
}

; expect: refuted
define i8 @src_allocation_may_succeed() {
  %p = call ptr @malloc(i64 1)
  store i8 1, ptr %p
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_allocation_may_succeed() {
  ret i8 2
}

; expect: unsupported frozen
define i8 @src_frozen_argument() {
  %u = freeze i8 undef
  %r = call i8 @compute(i8 %u)
  ret i8 %r
}
define i8 @tgt_frozen_argument() {
  %r = call i8 @compute(i8 undef)
  ret i8 %r
}

; expect: unsupported address 0
define i1 @src_object_at_zero() {
  %c = icmp eq ptr addrspace(1) @far, null
  ret i1 %c
}
define i1 @tgt_object_at_zero() {
  ret i1 false
}

; expect: unsupported unnamed_addr
define i1 @src_merged_constants() {
  %c = icmp eq ptr @one, @also_one
  ret i1 %c
}
define i1 @tgt_merged_constants() {
  ret i1 false
}

declare void @use(ptr)
declare ptr @malloc(i64)
declare i8 @compute(i8) memory(none) willreturn nounwind
