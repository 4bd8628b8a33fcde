; Functions in which rules of rewrites/library/arithmetic/divide.opt fire, each named for its rule.

define i32 @sdiv-non-negative-by-negated-power-of-two(i8 %x) {
  %w = zext i8 %x to i32
  %m = shl i32 %w, 3
  %r = sdiv i32 %m, -8
  ret i32 %r
}

define i8 @udiv-by-large-divisor(i8 %x) {
  %a = add i8 %x, 5
  %b = xor i8 %a, 9
  %r = udiv i8 %b, -1
  ret i8 %r
}

define i8 @sdiv-by-sign-bit(i8 %x) {
  %a = add i8 %x, 5
  %b = xor i8 %a, 9
  %r = sdiv i8 %b, -128
  ret i8 %r
}

define i8 @udiv-of-one(i8 %x) {
  %d = shl i8 %x, 1
  %r = udiv i8 1, %d
  ret i8 %r
}

define i8 @urem-of-one(i8 %x) {
  %a = add i8 %x, 5
  %b = xor i8 %a, 9
  %r = urem i8 1, %b
  ret i8 %r
}
