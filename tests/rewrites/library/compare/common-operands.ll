; Functions in which the rules of rewrites/library/compare/common-operands.opt fire that need more than their own source.

define i1 @compare-not-with-invertible(i8 %x, i8 %y) {
  %a = xor i8 %x, -1
  %b = sub i8 9, %y
  %r = icmp slt i8 %a, %b
  ret i1 %r
}

define i1 @compare-sum-of-not-with-invertible(i8 %x, i8 %y) {
  %n = xor i8 %x, -1
  %a = add i8 %n, %y
  %r = icmp sgt i8 %a, 9
  ret i1 %r
}

define i1 @compare-logic-of-not-with-constant(i8 %x, i8 %y) {
  %n = xor i8 %x, -1
  %b = sub i8 9, %y
  %a = or i8 %n, %b
  %r = icmp ult i8 %a, 37
  ret i1 %r
}

define i1 @undo-operation-on-other-side(i8 %x, i8 %y, i8 %w) {
  %a = sub i8 %x, %y
  %z = sub i8 %w, %y
  %s = add i8 %z, 3
  %r = icmp eq i8 %a, %s
  ret i1 %r
}

define i1 @isolate-constant-of-equality(i8 %x, i8 %y) {
  %s = xor i8 %x, %y
  %a = xor i8 %s, 9
  %r = icmp eq i8 %a, %y
  ret i1 %r
}
