; Functions in which the rules of rewrites/library/compare/through-shifts.opt fire that need more than their own source.

define i1 @moving-field-is-zero(i8 %x, i8 %n) {
  %k = shl i8 5, %n
  call void @use.i8(i8 %k)
  %s = lshr i8 %x, %n
  %a = and i8 %s, 5
  %r = icmp eq i8 %a, 0
  ret i1 %r
}

declare void @use.i8(i8)
