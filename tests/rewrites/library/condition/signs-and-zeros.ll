; Functions in which the rules of condition/signs-and-zeros.opt that need more than their own source fire, each named for its rule.

define i1 @bits-differ(i8 %x, i8 %y) {
  %u = and i8 %x, 4
  %p = icmp eq i8 %u, 0
  %v = and i8 %y, 4
  %q = icmp ne i8 %v, 0
  %r = xor i1 %p, %q
  ret i1 %r
}
