; Functions in which the rules of rewrites/library/select/shared-operations.opt fire that need more than their own source.

define i8 @select-of-signed-divisions-sharing-divisor(i1 noundef %c, i8 %x, i8 %y, i8 %z) {
  %a = sdiv i8 %x, %z
  %b = sdiv i8 %y, %z
  %r = select i1 %c, i8 %a, i8 %b
  ret i8 %r
}

define i8 @select-of-divisions-sharing-dividend(i1 noundef %c, i8 %x, i8 %y, i8 %z) {
  %a = udiv i8 %z, %x
  %b = udiv i8 %z, %y
  %r = select i1 %c, i8 %a, i8 %b
  ret i8 %r
}

define i8 @select-of-sum-and-difference(i1 %c, i8 %x, i8 %y, i8 %w) {
  %z = mul i8 %w, 5
  %a = add i8 %x, %y
  %b = sub i8 %x, %z
  %r = select i1 %c, i8 %a, i8 %b
  ret i8 %r
}

define i8 @select-of-optional-constant-operation(i8 %x) {
  %c = icmp slt i8 %x, 0
  %a = add i8 %x, -1
  %r = select i1 %c, i8 %a, i8 %x
  ret i8 %r
}
