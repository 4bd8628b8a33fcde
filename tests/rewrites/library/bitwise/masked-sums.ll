; Functions in which rules of rewrites/library/bitwise/masked-sums.opt fire, each named for its rule.

define i8 @lowest-bit-of-power-of-two(i8 %x) {
  %p = lshr i8 64, %x
  %n = sub i8 0, %p
  %r = and i8 %n, %p
  ret i8 %r
}

define i8 @not-of-or-with-negation(i8 %x, i8 %y) {
  %n = sub i8 0, %x
  %k = add i8 %y, 5
  %o = or i8 %n, %k
  %r = xor i8 %o, -1
  ret i8 %r
}
