; Functions in which rules of rewrites/library/shift/sign.opt fire that need more than their own source.

define i16 @mask-reads-sign-from-shl(i4 %x) {
  %small = sext i4 %x to i16
  %a = shl i16 %small, 2
  %r = and i16 %a, -4096
  ret i16 %r
}
