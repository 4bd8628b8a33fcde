; Functions in which the rules of condition/masks.opt that need more than their own source fire, each named for its rule.

define i1 @both-bits-are-set(i8 %x, i8 %y, i8 %z) {
  %m = shl nuw i8 2, %y
  %n = lshr exact i8 64, %z
  %u = and i8 %x, %m
  %p = icmp ne i8 %u, 0
  %v = and i8 %x, %n
  %q = icmp ne i8 %v, 0
  %r = and i1 %p, %q
  ret i1 %r
}
