; Functions in which the rules of rewrites/library/compare/casts.opt fire that need more than their own source.

define i1 @compare-trunc-as-mask(i32 %x) {
  %a = lshr i32 %x, 8
  %t = trunc i32 %a to i8
  %r = icmp eq i8 %t, 0
  ret i1 %r
}
