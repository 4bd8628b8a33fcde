; Functions in which the rules of condition/equal-values.opt that need more than their own source fire, each named for its rule.

define i1 @equal-to-different-values(i8 %x, i8 %y, i8 %z) {
  %u = or i8 %y, 1
  %v = shl i8 %z, 1
  %p = icmp eq i8 %x, %u
  %q = icmp eq i8 %x, %v
  %r = and i1 %p, %q
  ret i1 %r
}

define i1 @equal-to-one-so-not-the-other(i8 %x, i8 %y, i8 %z) {
  %u = or i8 %y, 1
  %v = shl i8 %z, 1
  %p = icmp eq i8 %x, %u
  %q = icmp ne i8 %x, %v
  %r = and i1 %p, %q
  ret i1 %r
}
