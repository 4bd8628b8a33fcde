; Functions in which the rules of rewrites/library/compare/common-factors.opt fire that need more than their own source.

define i1 @products-with-common-odd-factor(i8 %x, i8 %y, i8 %w) {
  %z = or i8 %w, 1
  %a = mul i8 %x, %z
  %b = mul i8 %y, %z
  %r = icmp eq i8 %a, %b
  ret i1 %r
}

define i1 @equal-products-of-different-factors(i8 range(i8 0, 4) %x, i8 range(i8 4, 8) %y, i8 %z) {
  %a = mul nsw i8 %x, %z
  %b = mul nsw i8 %y, %z
  %r = icmp eq i8 %a, %b
  ret i1 %r
}
