; Functions in which the rules of condition/range-or.opt that need more than their own source fire, each named for its rule.

define i1 @outer-range-with-block(i8 %x) {
  %u = and i8 %x, -8
  %p = icmp eq i8 %u, 16
  %q = icmp ult i8 %x, 50
  %r = or i1 %p, %q
  ret i1 %r
}
