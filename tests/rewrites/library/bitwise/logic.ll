; For each rule of rewrites/library/logic.opt, a function in which it fires.

define i32 @and-zero(i32 %x) {
  %r = and i32 %x, 0
  ret i32 %r
}

define i32 @and-all-ones(i32 %x) {
  %r = and i32 %x, -1
  ret i32 %r
}

define i32 @and-self(i32 %x) {
  %r = and i32 %x, %x
  ret i32 %r
}

define i32 @or-zero(i32 %x) {
  %r = or i32 %x, 0
  ret i32 %r
}

define i32 @or-all-ones(i32 %x) {
  %r = or i32 %x, -1
  ret i32 %r
}

define i32 @or-self(i32 %x) {
  %r = or i32 %x, %x
  ret i32 %r
}

define i32 @xor-zero(i32 %x) {
  %r = xor i32 %x, 0
  ret i32 %r
}

define i32 @xor-self(i32 %x) {
  %r = xor i32 %x, %x
  ret i32 %r
}

define i32 @mask-keeps-every-bit(i32 %x.in) {
  %x = and i32 %x.in, 15
  %r = and i32 %x, 31
  ret i32 %r
}

define i32 @mask-keeps-known-bits(i32 %x.in) {
  %x = and i32 %x.in, -256
  %r = and i32 %x, 31
  ret i32 %r
}

define i32 @or-sets-no-new-bit(i32 %x.in) {
  %x = or i32 %x.in, 12
  %r = or i32 %x, 4
  ret i32 %r
}

define i32 @or-covers-every-bit(i32 %x.in) {
  %x = and i32 %x.in, 15
  %r = or i32 %x, 255
  ret i32 %r
}

define i32 @and-constants(i32 %x) {
  %a = and i32 %x, 3
  %r = and i32 %a, 5
  ret i32 %r
}

define i32 @or-constants-disjoint(i32 %x) {
  %a = or disjoint i32 %x, 3
  %r = or disjoint i32 %a, 5
  ret i32 %r
}

define i32 @or-constants(i32 %x) {
  %a = or i32 %x, 3
  %r = or i32 %a, 5
  ret i32 %r
}

define i32 @xor-constants(i32 %x) {
  %a = xor i32 %x, 3
  %r = xor i32 %a, 5
  ret i32 %r
}

define i32 @mask-drops-or(i32 %x, i32 %y.in) {
  %y = and i32 %y.in, -256
  %a = or i32 %x, %y
  %r = and i32 %a, 2
  ret i32 %r
}

define i32 @mask-drops-xor(i32 %x, i32 %y.in) {
  %y = shl i32 %y.in, 8
  %a = xor i32 %x, %y
  %r = and i32 %a, 7
  ret i32 %r
}

define i32 @mask-drops-add(i32 %x) {
  %a = add i32 %x, 16
  %r = and i32 %a, 3
  ret i32 %r
}

define i32 @or-drops-mask(i32 %x) {
  %a = and i32 %x, -8
  %r = or i32 %a, 7
  ret i32 %r
}

define i32 @and-not-of-self(i32 %x) {
  %n = xor i32 %x, -1
  %r = and i32 %n, %x
  ret i32 %r
}

define i32 @or-not-of-self(i32 %x) {
  %n = xor i32 %x, -1
  %r = or i32 %n, %x
  ret i32 %r
}

define i32 @xor-undoes-xor(i32 %x, i32 %y) {
  %a = xor i32 %x, %y
  %r = xor i32 %a, %y
  ret i32 %r
}

define i32 @and-absorbs-or(i32 %x, i32 %y) {
  %a = or i32 %x, %y
  %r = and i32 %a, %x
  ret i32 %r
}

define i32 @or-absorbs-and(i32 %x, i32 %y) {
  %a = and i32 %x, %y
  %r = or i32 %a, %x
  ret i32 %r
}

define i32 @and-again(i32 %x, i32 %y) {
  %a = and i32 %x, %y
  %r = and i32 %a, %x
  ret i32 %r
}

define i32 @or-again(i32 %x, i32 %y) {
  %a = or i32 %x, %y
  %r = or i32 %a, %x
  ret i32 %r
}

define i32 @or-of-xor-and-operand(i32 %x, i32 %y) {
  %a = xor i32 %x, %y
  %r = or i32 %a, %x
  ret i32 %r
}

define i32 @and-of-or-with-not(i32 %x, i32 %y) {
  %n = xor i32 %x, -1
  %a = or i32 %n, %y
  %r = and i32 %a, %x
  ret i32 %r
}

define i32 @or-of-and-with-not(i32 %x, i32 %y) {
  %n = xor i32 %x, -1
  %a = and i32 %n, %y
  %r = or i32 %a, %x
  ret i32 %r
}

define i32 @and-of-nots(i32 %x, i32 %y) {
  %a = xor i32 %x, -1
  %b = xor i32 %y, -1
  %r = and i32 %a, %b
  ret i32 %r
}

define i32 @or-of-nots(i32 %x, i32 %y) {
  %a = xor i32 %x, -1
  %b = xor i32 %y, -1
  %r = or i32 %a, %b
  ret i32 %r
}

define i32 @xors-with-common-operand(i32 %x, i32 %y, i32 %z) {
  %a = xor i32 %x, %y
  %b = xor i32 %x, %z
  %r = xor i32 %a, %b
  ret i32 %r
}

define i32 @or-of-and-and-xor(i32 %x, i32 %y) {
  %a = and i32 %x, %y
  %b = xor i32 %x, %y
  %r = or i32 %a, %b
  ret i32 %r
}

define i32 @xor-of-and-and-xor(i32 %x, i32 %y) {
  %a = and i32 %x, %y
  %b = xor i32 %x, %y
  %r = xor i32 %a, %b
  ret i32 %r
}

define i32 @or-but-not-and(i32 %x, i32 %y) {
  %o = or i32 %x, %y
  %a = and i32 %x, %y
  %n = xor i32 %a, -1
  %r = and i32 %o, %n
  ret i32 %r
}

define i32 @one-without-the-other(i32 %x, i32 %y) {
  %m = xor i32 %x, -1
  %n = xor i32 %y, -1
  %a = and i32 %x, %n
  %b = and i32 %m, %y
  %r = or i32 %a, %b
  ret i32 %r
}

define i32 @factor-and-from-or(i32 %x, i32 %y, i32 %z) {
  %a = and i32 %x, %y
  %b = and i32 %x, %z
  %r = or i32 %a, %b
  ret i32 %r
}

define i32 @factor-and-from-xor(i32 %x, i32 %y, i32 %z) {
  %a = and i32 %x, %y
  %b = and i32 %x, %z
  %r = xor i32 %a, %b
  ret i32 %r
}

define i32 @factor-or-from-and(i32 %x, i32 %y, i32 %z) {
  %a = or i32 %x, %y
  %b = or i32 %x, %z
  %r = and i32 %a, %b
  ret i32 %r
}

define i32 @not-of-add-constant(i32 %x) {
  %a = add i32 %x, 3
  %r = xor i32 %a, -1
  ret i32 %r
}

define i32 @not-of-sub-from-constant(i32 %x) {
  %a = sub i32 3, %x
  %r = xor i32 %a, -1
  ret i32 %r
}
