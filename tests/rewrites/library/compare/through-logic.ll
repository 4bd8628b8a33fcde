; Functions in which the rules of rewrites/library/compare/through-logic.opt fire that need more than their own source.

define i1 @or-is-zero-by-parts(i8 %x, i8 %y, i8 %z, i8 %w) {
  %a = xor i8 %x, %y
  %b = sub i8 %z, %w
  %o = or i8 %a, %b
  %r = icmp eq i8 %o, 0
  ret i1 %r
}
