; Functions in which the rules of rewrites/library/compare/through-products.opt fire that need more than their own source.

define i1 @product-with-nonzero-factor-is-zero(i8 %x, i8 range(i8 1, 0) %y) {
  %a = mul nuw i8 %x, %y
  %r = icmp eq i8 %a, 0
  ret i1 %r
}
