; Functions in which rules of rewrites/library/bitwise/identities-of-three.opt fire, each named for its rule.

define i8 @and-of-xor-and-and(i8 %x, i8 %y, i8 %z) {
  %k = add i8 %y, 5
  %a = and i8 %x, %z
  %b = xor i8 %x, %k
  %r = and i8 %a, %b
  ret i8 %r
}

define i8 @xor-of-xor-and-or(i8 %x, i8 %y, i8 %z) {
  %k = add i8 %x, 5
  %a = xor i8 %k, %y
  %b = or i8 %k, %z
  %r = xor i8 %a, %b
  ret i8 %r
}

define i8 @xor-of-xor-and-and(i8 %x, i8 %y, i8 %z) {
  %k = add i8 %z, 5
  %a = xor i8 %x, %y
  %b = and i8 %x, %k
  %r = xor i8 %a, %b
  ret i8 %r
}

define i8 @xor-of-ors(i8 %x, i8 %y, i8 %z) {
  %k = add i8 %x, 5
  %a = or i8 %k, %y
  %b = or i8 %k, %z
  %r = xor i8 %a, %b
  ret i8 %r
}

define i8 @term-beside-inverted-xor(i8 noundef %x, i8 noundef %y, i8 %z) {
  %a = or i8 %x, %y
  %na = xor i8 %a, -1
  %d = and i8 %na, %z
  %e = xor i8 %x, %y
  %b = or i8 %e, %z
  %nb = xor i8 %b, -1
  %r = or i8 %d, %nb
  ret i8 %r
}
