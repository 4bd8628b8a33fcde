; Functions in which rules of rewrites/library/arithmetic/min-max.opt fire, each named for its rule.

define i8 @sub-extreme-from-own-not(i8 %x, i8 %y) {
  %n = xor i8 %x, -1
  %k = sub i8 9, %y
  %m = call i8 @llvm.smax.i8(i8 %n, i8 %k)
  %r = sub i8 %n, %m
  ret i8 %r
}

define i8 @sub-own-not-from-extreme(i8 %x, i8 %y) {
  %n = xor i8 %x, -1
  %k = sub i8 9, %y
  %m = call i8 @llvm.smax.i8(i8 %n, i8 %k)
  %r = sub i8 %m, %n
  ret i8 %r
}

declare i8 @llvm.smax.i8(i8, i8)
