; Functions in which rules of rewrites/library/arithmetic/powers-of-two.opt fire, each named for its rule.

define i8 @mul-by-computed-power-of-two(i8 %x, i8 %n) {
  %p = shl nuw i8 1, %n
  %m = call i8 @llvm.umin.i8(i8 %p, i8 16)
  %r = mul i8 %x, %m
  ret i8 %r
}

define i8 @udiv-by-computed-power-of-two(i1 %c, i8 %x, i8 %n) {
  %p = shl i8 1, %n
  %s = select i1 %c, i8 %p, i8 8
  %r = udiv i8 %x, %s
  ret i8 %r
}

define i8 @urem-by-computed-power-of-two(i8 %x, i8 %n) {
  %p = shl i8 1, %n
  %m = add i8 %p, -1
  %a = and i8 %x, %m
  %r = urem i8 %a, %p
  ret i8 %r
}

define i8 @logarithm-of-shl(i8 %n) {
  %p = shl i8 1, %n
  %q = shl i8 %p, %n
  %r = call i8 @llvm.cttz.i8(i8 %q, i1 true)
  ret i8 %r
}

define i8 @logarithm-of-lshr(i8 %n, i8 %k) {
  %p = shl i8 1, %n
  %q = lshr i8 %p, %k
  %r = call i8 @llvm.cttz.i8(i8 %q, i1 true)
  ret i8 %r
}

define i8 @logarithm-of-cast(i32 %n) {
  %p = shl i32 1, %n
  %t = trunc i32 %p to i8
  %r = call i8 @llvm.cttz.i8(i8 %t, i1 true)
  ret i8 %r
}

define i8 @logarithm-of-select(i1 %c, i8 %n) {
  %p = shl i8 1, %n
  %s = select i1 %c, i8 %p, i8 8
  %r = call i8 @llvm.cttz.i8(i8 %s, i1 true)
  ret i8 %r
}

define i8 @logarithm-of-extreme(i8 %n) {
  %p = shl nuw i8 1, %n
  %m = call i8 @llvm.umax.i8(i8 %p, i8 4)
  %r = call i8 @llvm.cttz.i8(i8 %m, i1 true)
  ret i8 %r
}

declare i8 @llvm.cttz.i8(i8, i1)
declare i8 @llvm.umax.i8(i8, i8)
declare i8 @llvm.umin.i8(i8, i8)
