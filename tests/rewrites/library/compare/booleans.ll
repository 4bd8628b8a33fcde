; Functions in which the rules of rewrites/library/compare/booleans.opt fire that need more than their own source.

define i1 @compare-bools-as-logic(i1 %a, i1 %b) {
  %n = xor i1 %a, true
  %r = icmp ult i1 %n, %b
  ret i1 %r
}

define i1 @compare-extended-bool-by-cases(i1 %c, i8 range(i8 2, 0) %x, i8 %y) {
  %a = sext i1 %c to i8
  %h = lshr i8 %y, 1
  %r = icmp ugt i8 %a, %h
  ret i1 %r
}
