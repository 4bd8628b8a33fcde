; Functions in which rules of rewrites/library/bitwise/extended-booleans.opt fire, each named for its rule.

define i8 @join-complementary-choices(i8 noundef %a, i8 %x, i8 %y) {
  %c = icmp ult i8 %a, 10
  %d = icmp ugt i8 %a, 9
  %s = select i1 %c, i8 %x, i8 0
  %t = select i1 %d, i8 %y, i8 0
  %r = or i8 %s, %t
  ret i8 %r
}

define <2 x i8> @merge-of-whole-lanes(<2 x i8> %x, <2 x i8> %y) {
  %a = and <2 x i8> %x, <i8 -1, i8 0>
  %b = and <2 x i8> %y, <i8 0, i8 -1>
  %r = or <2 x i8> %a, %b
  ret <2 x i8> %r
}
