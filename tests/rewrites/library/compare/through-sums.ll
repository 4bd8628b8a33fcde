; Functions in which the rules of rewrites/library/compare/through-sums.opt fire that need more than their own source.

define i1 @sum-is-zero-by-negating-term(i8 %x, i1 %c) {
  %y = select i1 %c, i8 3, i8 9
  %e = sext i1 %c to i8
  %a = add i8 %x, %y
  %r = icmp eq i8 %a, 0
  ret i1 %r
}

define i1 @decrement-of-nonzero-against-bound(i8 range(i8 1, 0) %x) {
  %a = add i8 %x, -1
  %r = icmp ugt i8 %a, 20
  ret i1 %r
}
