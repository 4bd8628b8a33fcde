; Functions in which rules of rewrites/library/arithmetic/multiply.opt fire, each named for its rule.

define i8 @mul-negation-by-negatable(i8 %x, i8 %y, i8 %z) {
  %n = sub i8 0, %x
  call void @use(i8 %n)
  %k = sub i8 0, %y
  %s = shl i8 %k, %z
  %r = mul i8 %n, %s
  ret i8 %r
}

declare void @use(i8)
