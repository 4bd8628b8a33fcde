; For each rule of rewrites/library/add.opt, a function in which it fires.

define i32 @add-zero(i32 %x) {
  %r = add i32 %x, 0
  ret i32 %r
}

define i32 @sub-zero(i32 %x) {
  %r = sub i32 %x, 0
  ret i32 %r
}

define i32 @sub-self(i32 %x) {
  %r = sub i32 %x, %x
  ret i32 %r
}

define i1 @add-bools(i1 %x, i1 %y) {
  %r = add i1 %x, %y
  ret i1 %r
}

define i1 @sub-bools(i1 %x, i1 %y) {
  %r = sub i1 %x, %y
  ret i1 %r
}

define i32 @sub-constant-nsw(i32 %x) {
  %r = sub nsw i32 %x, 3
  ret i32 %r
}

define i32 @sub-constant(i32 %x) {
  %r = sub i32 %x, 3
  ret i32 %r
}

define i32 @add-self-nsw(i32 %x) {
  %r = add nsw i32 %x, %x
  ret i32 %r
}

define i32 @add-self(i32 %x) {
  %r = add i32 %x, %x
  ret i32 %r
}

define i32 @add-constants-nuw-nsw(i32 %x) {
  %a = add nuw nsw i32 %x, 3
  %r = add nuw nsw i32 %a, 5
  ret i32 %r
}

define i32 @add-constants-nsw(i32 %x) {
  %a = add nsw i32 %x, 3
  %r = add nsw i32 %a, 5
  ret i32 %r
}

define i32 @add-constants-nuw(i32 %x) {
  %a = add nuw i32 %x, 3
  %r = add nuw i32 %a, 5
  ret i32 %r
}

define i32 @add-constants(i32 %x) {
  %a = add i32 %x, 3
  %r = add i32 %a, 5
  ret i32 %r
}

define i32 @add-constant-to-disjoint-or(i32 %x) {
  %a = or disjoint i32 %x, 3
  %r = add i32 %a, 5
  ret i32 %r
}

define i32 @add-constant-to-sub(i32 %x) {
  %a = sub i32 3, %x
  %r = add i32 %a, 5
  ret i32 %r
}

define i32 @add-constant-to-not(i32 %x) {
  %a = xor i32 %x, -1
  %r = add i32 %a, 3
  ret i32 %r
}

define i32 @sub-add-from-constant(i32 %x) {
  %a = add i32 %x, 3
  %r = sub i32 5, %a
  ret i32 %r
}

define i32 @sub-sub-from-constant(i32 %x) {
  %a = sub i32 3, %x
  %r = sub i32 5, %a
  ret i32 %r
}

define i32 @sub-not-from-constant(i32 %x) {
  %a = xor i32 %x, -1
  %r = sub i32 3, %a
  ret i32 %r
}

define i32 @sub-from-all-ones(i32 %x) {
  %r = sub i32 -1, %x
  ret i32 %r
}

define i32 @add-not-of-self(i32 %x) {
  %a = xor i32 %x, -1
  %r = add i32 %a, %x
  ret i32 %r
}

define i32 @add-undoes-sub(i32 %x, i32 %y) {
  %a = sub i32 %x, %y
  %r = add i32 %a, %y
  ret i32 %r
}

define i32 @sub-undoes-add(i32 %x, i32 %y) {
  %a = add i32 %x, %y
  %r = sub i32 %a, %y
  ret i32 %r
}

define i32 @sub-undoes-sub(i32 %x, i32 %y) {
  %a = sub i32 %x, %y
  %r = sub i32 %x, %a
  ret i32 %r
}

define i32 @add-negation-nsw(i32 %y, i32 %x) {
  %n = sub nsw i32 0, %y
  %r = add nsw i32 %x, %n
  ret i32 %r
}

define i32 @add-negation(i32 %y, i32 %x) {
  %n = sub i32 0, %y
  %r = add i32 %x, %n
  ret i32 %r
}

define i32 @sub-negation(i32 %y, i32 %x) {
  %n = sub i32 0, %y
  %r = sub i32 %x, %n
  ret i32 %r
}

define i32 @negate-sub-nsw(i32 %x, i32 %y) {
  %a = sub nsw i32 %x, %y
  %r = sub nsw i32 0, %a
  ret i32 %r
}

define i32 @negate-sub(i32 %x, i32 %y) {
  %a = sub i32 %x, %y
  %r = sub i32 0, %a
  ret i32 %r
}

define i32 @sub-own-sum(i32 %x, i32 %y) {
  %a = add i32 %x, %y
  %r = sub i32 %x, %a
  ret i32 %r
}

define i32 @sub-own-minuend(i32 %x, i32 %y) {
  %a = sub i32 %x, %y
  %r = sub i32 %a, %x
  ret i32 %r
}

define i32 @sub-sums-with-common-term(i32 %x, i32 %y, i32 %z) {
  %a = add i32 %x, %y
  %b = add i32 %x, %z
  %r = sub i32 %a, %b
  ret i32 %r
}

define i32 @sub-differences-with-common-subtrahend(i32 %x, i32 %z, i32 %y) {
  %a = sub i32 %x, %z
  %b = sub i32 %y, %z
  %r = sub i32 %a, %b
  ret i32 %r
}

define i32 @sub-differences-with-common-minuend(i32 %z, i32 %x, i32 %y) {
  %a = sub i32 %z, %x
  %b = sub i32 %z, %y
  %r = sub i32 %a, %b
  ret i32 %r
}

define i32 @add-chained-differences(i32 %x, i32 %y, i32 %z) {
  %a = sub i32 %x, %y
  %b = sub i32 %y, %z
  %r = add i32 %a, %b
  ret i32 %r
}

define i32 @sub-nots(i32 %x, i32 %y) {
  %a = xor i32 %x, -1
  %b = xor i32 %y, -1
  %r = sub i32 %a, %b
  ret i32 %r
}

define i32 @add-and-to-or(i32 %x, i32 %y) {
  %a = and i32 %x, %y
  %b = or i32 %x, %y
  %r = add i32 %a, %b
  ret i32 %r
}

define i32 @add-and-to-xor(i32 %x, i32 %y) {
  %a = and i32 %x, %y
  %b = xor i32 %x, %y
  %r = add i32 %a, %b
  ret i32 %r
}

define i32 @sub-and-from-or(i32 %x, i32 %y) {
  %a = or i32 %x, %y
  %b = and i32 %x, %y
  %r = sub i32 %a, %b
  ret i32 %r
}

define i32 @sub-own-bits(i32 %x) {
  %a = and i32 %x, 3
  %r = sub i32 %x, %a
  ret i32 %r
}

define i32 @negate-zext-bool(i1 %c) {
  %a = zext i1 %c to i32
  %r = sub i32 0, %a
  ret i32 %r
}

define i32 @negate-sext-bool(i1 %c) {
  %a = sext i1 %c to i32
  %r = sub i32 0, %a
  ret i32 %r
}

define i32 @add-constant-to-zext-bool(i1 %c) {
  %a = zext i1 %c to i32
  %r = add i32 %a, 3
  ret i32 %r
}

define i32 @add-constant-to-sext-bool(i1 %c) {
  %a = sext i1 %c to i32
  %r = add i32 %a, 3
  ret i32 %r
}
