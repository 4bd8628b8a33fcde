; Functions in which rules of rewrites/library/arithmetic/quotient-and-remainder.opt fire, each named for its rule.

define i32 @add-remainder-to-scaled-quotient(i32 noundef %x) {
  %q = udiv i32 %x, 10
  %m = shl i32 %q, 4
  %l = urem i32 %x, 10
  %r = add i32 %m, %l
  ret i32 %r
}

define i32 @add-scaled-remainder-to-scaled-quotient(i32 noundef %x) {
  %q = udiv i32 %x, 10
  %m = mul i32 %q, 30
  %l = urem i32 %x, 10
  %k = mul i32 %l, 3
  %r = add i32 %m, %k
  ret i32 %r
}
