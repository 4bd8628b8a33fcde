; Functions in which rules of rewrites/library/bitwise/extended-signs.opt fire, each named for its rule.

define i8 @logic-of-sign-and-bool(i8 %x) {
  %s = lshr i8 %x, 7
  %c = icmp sgt i8 %x, 40
  %b = zext i1 %c to i8
  %r = or i8 %s, %b
  ret i8 %r
}
