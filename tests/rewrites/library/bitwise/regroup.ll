; Functions in which rules of rewrites/library/bitwise/regroup.opt fire, each named for its rule.

define i8 @xor-with-operand-of-inner-term(i8 %x, i8 %y, i8 %v) {
  %k = add i8 %y, 5
  %a = and i8 %x, %k
  %b = xor i8 %a, %v
  %r = xor i8 %b, %x
  ret i8 %r
}
