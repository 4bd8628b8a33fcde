; Functions in which the rules of condition/overflow.opt that need more than their own source fire, each named for its rule.

define i1 @sum-with-nonzero-wraps-past-zero(i8 %x, i8 %y) {
  %n = or i8 %y, 16
  %s = add i8 %x, %n
  call void @use8(i8 %s)
  %p = icmp ne i8 %s, 0
  %q = icmp ult i8 %s, %x
  %r = and i1 %p, %q
  ret i1 %r
}

define i1 @nonzero-sum-wraps-past-zero(i8 %x, i8 %y) {
  %n = or i8 %y, 16
  %s = add i8 %x, %n
  call void @use8(i8 %s)
  %p = icmp ne i8 %s, 0
  %q = icmp ult i8 %s, %n
  %r = and i1 %p, %q
  ret i1 %r
}

declare void @use8(i8)
