; Functions in which rules of rewrites/library/shift/basic.opt fire that need more than their own source.

define i8 @exact-shift-of-odd(i8 %x, i8 %n) {
  %odd = or i8 %x, 1
  %r = lshr exact i8 %odd, %n
  ret i8 %r
}
