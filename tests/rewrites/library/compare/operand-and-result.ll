; Functions in which the rules of rewrites/library/compare/operand-and-result.opt fire that need more than their own source.

define i1 @flipped-bits-never-tie(i8 %x, i8 range(i8 1, 0) %y) {
  %a = xor i8 %x, %y
  %r = icmp uge i8 %a, %x
  ret i1 %r
}
