; Rules of rewrites/library/pointer/address.opt for which the lint makes no example of its own.

define ptr @gep-offsets(ptr %base) {
  %a = getelementptr i8, ptr %base, i64 70
  %r = getelementptr i8, ptr %a, i64 -9
  ret ptr %r
}

define ptr @narrow-addend-joins-earlier-offset(ptr %base, i32 %n) {
  %a = getelementptr i8, ptr %base, i64 -6
  %k = add nsw i32 %n, 3
  %r = getelementptr i16, ptr %a, i32 %k
  ret ptr %r
}

define ptr @gep-indices-added(ptr %base, i64 %i, i64 %j) {
  %a = getelementptr i16, ptr %base, i64 %i
  %k = sub i64 %j, %i
  %r = getelementptr i16, ptr %a, i64 %k
  ret ptr %r
}

define ptr @gep-of-divided-index(i64 %i, ptr %base) {
  %k = sdiv exact i64 %i, 6
  %r = getelementptr [3 x i16], ptr %base, i64 %k
  ret ptr %r
}

define ptr @ptrmask-of-all-bits(ptr %base) {
  %r = call ptr @llvm.ptrmask.p0.i64(ptr %base, i64 -1)
  ret ptr %r
}

define ptr @ptrmask-by-own-address(ptr %base) {
  %a = ptrtoint ptr %base to i64
  %r = call ptr @llvm.ptrmask.p0.i64(ptr %base, i64 %a)
  ret ptr %r
}

define ptr @ptrmask-twice(ptr %base) {
  %a = call ptr @llvm.ptrmask.p0.i64(ptr %base, i64 -32)
  %r = call ptr @llvm.ptrmask.p0.i64(ptr %a, i64 65535)
  ret ptr %r
}

declare ptr @llvm.ptrmask.p0.i64(ptr, i64)
