; Functions in which rules of rewrites/library/cast/conditions.opt fire, each named for its rule.

define i32 @sext-of-test-of-sign-mask(i8 %x, i8 %y) {
  %a = ashr i8 %x, 7
  %b = ashr i8 %y, 7
  call void @use(i8 %a)
  call void @use(i8 %b)
  %m = or i8 %a, %b
  %c = icmp ne i8 %m, 0
  %r = sext i1 %c to i32
  ret i32 %r
}

define i8 @zext-of-difference-in-one-bit(i8 %x, i8 %y) {
  %a = lshr i8 %x, 7
  %b = and i8 %y, 1
  %c = icmp ne i8 %a, %b
  %r = zext i1 %c to i8
  ret i8 %r
}

declare void @use(i8)
