; Rules of rewrites/library/pointer/integer.opt for which the lint makes no example of its own.

define i1 @address-is-zero(ptr %base) {
  %a = ptrtoint ptr %base to i64
  %r = icmp ne i64 %a, 0
  ret i1 %r
}

define i64 @ptrtoaddr-of-inttoptr(i64 %i) {
  %a = inttoptr i64 %i to ptr
  %r = ptrtoaddr ptr %a to i64
  ret i64 %r
}

define i64 @truncated-wide-address(ptr %base) {
  %a = ptrtoint ptr %base to i96
  %r = trunc i96 %a to i64
  ret i64 %r
}

define i64 @address-of-step(i64 %i, i64 %j) {
  %a = inttoptr i64 %i to ptr
  %b = getelementptr i8, ptr %a, i64 %j
  %r = ptrtoint ptr %b to i64
  ret i64 %r
}

define i16 @narrow-address-of-step(i64 %i) {
  %a = getelementptr i8, ptr null, i64 %i
  %r = ptrtoint ptr %a to i16
  ret i16 %r
}

define i64 @address-of-select(i64 %i, i1 %c) {
  %a = inttoptr i64 %i to ptr
  %b = select i1 %c, ptr %a, ptr null
  %r = ptrtoint ptr %b to i64
  ret i64 %r
}

define i64 @address-of-ptrmask(ptr %base, i64 %i) {
  %a = call ptr @llvm.ptrmask.p0.i64(ptr %base, i64 %i)
  %r = ptrtoint ptr %a to i64
  ret i64 %r
}

define i64 @distance-from-step(ptr %base, i64 %i, i64 %j) {
  %f = getelementptr i8, ptr %base, i64 %i
  %g = getelementptr i16, ptr %f, i64 %j
  %a = ptrtoint ptr %g to i64
  %b = ptrtoint ptr %base to i64
  %r = sub i64 %a, %b
  ret i64 %r
}

define i64 @distance-to-step(ptr %base, i64 %i) {
  %g = getelementptr i16, ptr %base, i64 %i
  %a = ptrtoint ptr %base to i64
  %b = ptrtoint ptr %g to i64
  %r = sub i64 %a, %b
  ret i64 %r
}

define i16 @narrow-distance(ptr %base, i64 %i) {
  %g = getelementptr i8, ptr %base, i64 %i
  %a = ptrtoint ptr %g to i16
  %b = ptrtoint ptr %base to i16
  %r = sub i16 %a, %b
  ret i16 %r
}

declare ptr @llvm.ptrmask.p0.i64(ptr, i64)
