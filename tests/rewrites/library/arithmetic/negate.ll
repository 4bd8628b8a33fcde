; Functions in which rules of rewrites/library/arithmetic/negate.opt fire, each named for its rule.

define i8 @sink-negation-into-sum(i8 %x, i8 %y, i8 %z) {
  %d = sub i8 %x, %y
  %a = add i8 %d, %z
  %r = sub i8 0, %a
  ret i8 %r
}

define i8 @sink-negation-into-product(i8 %x, i8 %y, i8 %z) {
  %d = sub i8 %x, %y
  %a = mul i8 %d, %z
  %r = sub i8 0, %a
  ret i8 %r
}

define i8 @sink-negation-into-select(i1 %c, i8 %x, i8 %y, i8 %z) {
  %d = sub i8 %x, %y
  %m = mul i8 %z, 7
  %s = select i1 %c, i8 %d, i8 %m
  %r = sub i8 0, %s
  ret i8 %r
}

define i8 @sink-negation-into-trunc(i32 %x, i32 %y) {
  %d = sub i32 %x, %y
  %t = trunc i32 %d to i8
  %r = sub i8 0, %t
  ret i8 %r
}

define i8 @sink-negation-into-freeze(i8 %x, i8 %y) {
  %d = sub i8 %x, %y
  %f = freeze i8 %d
  %r = sub i8 0, %f
  ret i8 %r
}

define i8 @sink-negation-into-phi(i1 %c, i8 %x, i8 %y) {
  br i1 %c, label %left, label %right
left:
  %d = sub i8 %x, %y
  br label %join
right:
  %m = mul i8 %x, 7
  br label %join
join:
  %p = phi i8 [ %d, %left ], [ %m, %right ]
  %r = sub i8 0, %p
  ret i8 %r
}

define i8 @sub-choice-of-negations(i1 %c, i8 %x, i8 %y) {
  %n = sub i8 0, %y
  %s = select i1 %c, i8 %n, i8 7
  %r = sub i8 %x, %s
  ret i8 %r
}

define <2 x i8> @sub-insertion-of-negations(<2 x i8> %x, i8 %y, i32 %i) {
  %n = sub i8 0, %y
  %e = insertelement <2 x i8> <i8 3, i8 4>, i8 %n, i32 %i
  %r = sub <2 x i8> %x, %e
  ret <2 x i8> %r
}

define i8 @sub-phi-of-negations(i1 %c, i8 %x, i8 %y) {
  br i1 %c, label %left, label %right
left:
  %n = sub i8 0, %y
  br label %join
right:
  br label %join
join:
  %p = phi i8 [ %n, %left ], [ 7, %right ]
  %r = sub i8 %x, %p
  ret i8 %r
}

define i8 @reverse-subtracted-difference(i8 %x, i8 %y) {
  %m = mul i8 %x, 5
  %d = sub i8 %y, %m
  %r = sub i8 %x, %d
  ret i8 %r
}

define i8 @gather-subtrahends(i8 %x, i8 %y, i8 %z) {
  %a = and i8 %y, %z
  %b = xor i8 %y, %z
  %d = sub i8 %x, %a
  %r = sub i8 %d, %b
  ret i8 %r
}

define i8 @sub-invertibles(i8 %x, i8 %y) {
  %a = add i8 %x, -1
  %b = xor i8 %y, 12
  %r = sub i8 %a, %b
  ret i8 %r
}

define i8 @sub-invertible-from-constant(i8 %x, i8 %y) {
  %m = xor i8 %x, -1
  %k = sub i8 5, %y
  %s = call i8 @llvm.smax.i8(i8 %m, i8 %k)
  %r = sub i8 9, %s
  ret i8 %r
}

define i8 @add-invertibles(i1 %c, i1 %d, i8 %x, i8 %y) {
  %m = xor i8 %x, -1
  %n = xor i8 %y, -1
  %a = select i1 %c, i8 %m, i8 7
  %b = select i1 %d, i8 %n, i8 9
  %r = add i8 %a, %b
  ret i8 %r
}

define i8 @decrement-difference(i8 %x, i8 %y) {
  %k = xor i8 %y, 12
  %d = sub i8 %x, %k
  %r = add i8 %d, -1
  ret i8 %r
}

declare i8 @llvm.smax.i8(i8, i8)

define i8 @sink-negation-into-xor(i16 %x) {
  %t = trunc i16 %x to i8
  %a = xor i8 %t, 127
  %r = sub i8 0, %a
  ret i8 %r
}
