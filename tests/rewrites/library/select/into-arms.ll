; Functions in which the rules of rewrites/library/select/into-arms.opt fire that need more than their own source.

define i1 @compare-constant-arm(i1 %c, i8 %x) {
  %a = add i8 %x, 3
  %s = select i1 %c, i8 7, i8 %a
  %r = icmp eq i8 %s, 7
  ret i1 %r
}

define i8 @operate-on-parallel-selects(i1 %c, i8 %x, i8 %y) {
  %a = select i1 %c, i8 %x, i8 0
  %b = select i1 %c, i8 0, i8 %y
  %r = add i8 %a, %b
  ret i8 %r
}

define i1 @compare-parallel-selects(i1 %c, i8 %x, i8 %y, i8 %z) {
  %a = select i1 %c, i8 %x, i8 %y
  %b = select i1 %c, i8 %x, i8 %z
  %r = icmp ult i8 %a, %b
  ret i1 %r
}

define i8 @operation-into-right-arms(i1 %c, i8 %z, i8 %y) {
  %a = add i8 %z, %y
  %s = select i1 %c, i8 %a, i8 0
  %r = sub i8 %z, %s
  ret i8 %r
}

define i8 @unsigned-division-into-arms(i1 %c, i8 %z) {
  %s = select i1 %c, i8 %z, i8 0
  %r = udiv i8 %s, %z
  ret i8 %r
}

define i8 @signed-division-into-arms(i1 %c, i8 %x) {
  %m = mul nsw i8 %x, 3
  %s = select i1 %c, i8 %m, i8 12
  %r = sdiv i8 %s, 3
  ret i8 %r
}

define i1 @comparison-into-arms(i1 %c, i8 %z) {
  %s = select i1 %c, i8 %z, i8 0
  %r = icmp ugt i8 %s, %z
  ret i1 %r
}

define i16 @bit-function-into-arms(i1 %c, i16 %x) {
  %b = call i16 @llvm.bswap.i16(i16 %x)
  %s = select i1 %c, i16 %b, i16 1
  %r = call i16 @llvm.bswap.i16(i16 %s)
  ret i16 %r
}

define i8 @abs-or-zero-count-into-arms(i1 %c) {
  %s = select i1 %c, i8 -4, i8 33
  %r = call i8 @llvm.abs.i8(i8 %s, i1 false)
  ret i8 %r
}

declare i16 @llvm.bswap.i16(i16)
declare i8 @llvm.abs.i8(i8, i1)
