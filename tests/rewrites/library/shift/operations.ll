; Functions in which rules of rewrites/library/shift/operations.opt fire that need more than their own source.

define i16 @shift-into-logic(i16 %x, i16 %y) {
  %a = lshr i16 %x, 3
  %b = lshr i16 %y, 5
  %o = xor i16 %a, %b
  %r = lshr i16 %o, 2
  ret i16 %r
}

define i16 @shl-into-sum(i16 %x, i16 %y) {
  %a = mul i16 %x, 3
  %b = mul i16 %y, 5
  %s = add i16 %a, %b
  %r = shl i16 %s, 2
  ret i16 %r
}
