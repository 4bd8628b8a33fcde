; Functions in which rules of rewrites/library/bitwise/basic.opt fire, each named for its rule.

define i8 @and-with-covering-value(i8 %x, i8 %y) {
  %a = or i8 %x, 15
  %b = lshr i8 %y, 4
  %r = and i8 %a, %b
  ret i8 %r
}

define i8 @or-with-covered-value(i8 %x, i8 %y) {
  %a = or i8 %x, 15
  %b = lshr i8 %y, 4
  %r = or i8 %a, %b
  ret i8 %r
}
