; For each rule of rewrites/library/multiply.opt, a function in which it fires.

define i32 @mul-zero(i32 %x) {
  %r = mul i32 %x, 0
  ret i32 %r
}

define i32 @mul-one(i32 %x) {
  %r = mul i32 %x, 1
  ret i32 %r
}

define i32 @mul-minus-one(i32 %x) {
  %r = mul i32 %x, -1
  ret i32 %r
}

define i1 @mul-bools(i1 %x, i1 %y) {
  %r = mul i1 %x, %y
  ret i1 %r
}

define i32 @mul-constants(i32 %x) {
  %a = mul i32 %x, 3
  %r = mul i32 %a, 5
  ret i32 %r
}

define i32 @mul-shl-by-constant(i32 %x) {
  %a = shl i32 %x, 3
  %r = mul i32 %a, 5
  ret i32 %r
}

define i32 @mul-negation-by-constant(i32 %x) {
  %n = sub i32 0, %x
  %r = mul i32 %n, 3
  ret i32 %r
}

define i32 @mul-negations(i32 %x, i32 %y) {
  %m = sub i32 0, %x
  %n = sub i32 0, %y
  %r = mul i32 %m, %n
  ret i32 %r
}

define i32 @mul-zext-bool(i1 %c, i32 %x) {
  %a = zext i1 %c to i32
  %r = mul i32 %a, %x
  ret i32 %r
}

define i8 @mul-power-of-two-nuw(i8 %x) {
  %r = mul nuw i8 %x, 2
  ret i8 %r
}

define i32 @mul-power-of-two-nsw(i32 %x) {
  %r = mul nsw i32 %x, 8
  ret i32 %r
}

define i32 @mul-power-of-two(i32 %x) {
  %r = mul i32 %x, 16
  ret i32 %r
}

define i32 @mul-by-shifted-one(i32 %n, i32 %x) {
  %a = shl i32 1, %n
  %r = mul i32 %x, %a
  ret i32 %r
}

define i32 @add-to-own-multiple(i32 %x) {
  %a = mul i32 %x, 3
  %r = add i32 %a, %x
  ret i32 %r
}

define i32 @add-multiples(i32 %x, i32 %y, i32 %z) {
  %a = mul i32 %x, %y
  %b = mul i32 %x, %z
  %r = add i32 %a, %b
  ret i32 %r
}

define i32 @udiv-one(i32 %x) {
  %r = udiv i32 %x, 1
  ret i32 %r
}

define i32 @sdiv-one(i32 %x) {
  %r = sdiv i32 %x, 1
  ret i32 %r
}

define i32 @urem-one(i32 %x) {
  %r = urem i32 %x, 1
  ret i32 %r
}

define i32 @srem-one(i32 %x) {
  %r = srem i32 %x, 1
  ret i32 %r
}

define i32 @sdiv-minus-one(i32 %x) {
  %r = sdiv i32 %x, -1
  ret i32 %r
}

define i32 @udiv-power-of-two-exact(i32 %x) {
  %r = udiv exact i32 %x, 2
  ret i32 %r
}

define i32 @udiv-power-of-two(i32 %x) {
  %r = udiv i32 %x, -2147483648
  ret i32 %r
}

define i8 @urem-power-of-two(i8 %x) {
  %r = urem i8 %x, 2
  ret i8 %r
}

define i32 @sdiv-power-of-two-exact(i32 %x) {
  %r = sdiv exact i32 %x, 16
  ret i32 %r
}

define i32 @udiv-by-shifted-one(i32 %n, i32 %x) {
  %a = shl i32 1, %n
  %r = udiv i32 %x, %a
  ret i32 %r
}

define i32 @udiv-of-smaller(i32 %x.in) {
  %x = and i32 %x.in, 15
  %r = udiv i32 %x, 240
  ret i32 %r
}

define i32 @urem-of-smaller(i32 %x.in) {
  %x = and i32 %x.in, 15
  %r = urem i32 %x, 31
  ret i32 %r
}

define i32 @sdiv-of-non-negatives(i32 %x.in, i32 %y.in) {
  %x = lshr i32 %x.in, 4
  %y = and i32 %y.in, 240
  %r = sdiv i32 %x, %y
  ret i32 %r
}

define i32 @srem-of-non-negatives(i32 %x.in, i32 %y.in) {
  %x = lshr i32 %x.in, 4
  %y = and i32 %y.in, 15
  %r = srem i32 %x, %y
  ret i32 %r
}

define i32 @mul-undoes-exact-udiv(i32 %x) {
  %a = udiv exact i32 %x, 3
  %r = mul i32 %a, 3
  ret i32 %r
}

define i32 @mul-undoes-exact-sdiv(i32 %x) {
  %a = sdiv exact i32 %x, 3
  %r = mul i32 %a, 3
  ret i32 %r
}

define i32 @udiv-undoes-mul(i32 %x) {
  %a = mul nuw i32 %x, 3
  %r = udiv i32 %a, 3
  ret i32 %r
}
