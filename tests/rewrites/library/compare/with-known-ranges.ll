; Functions in which the rules of rewrites/library/compare/with-known-ranges.opt fire that need more than their own source.

define i1 @only-zero-is-below-bound(i8 %x, i8 %y) {
  %s = shl i8 %x, 3
  %a = mul i8 %s, %y
  %r = icmp ult i8 %a, 5
  ret i1 %r
}
