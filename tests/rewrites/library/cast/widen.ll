; Functions in which rules of rewrites/library/cast/widen.opt fire, each named for its rule.

define i32 @zext-of-masked-trunc-to-other-width(i64 %x) {
  %s = and i64 %x, 4095
  %t = trunc i64 %s to i8
  %m = and i8 %t, 60
  %r = zext i8 %m to i32
  ret i32 %r
}

define i32 @widen-sub-of-trunc(i32 %x) {
  %t = trunc i32 %x to i8
  %d = sub i8 40, %t
  %r = zext i8 %d to i32
  ret i32 %r
}

define i32 @widen-logic(i32 %x) {
  %a = trunc nsw i32 %x to i8
  %k = xor i8 %a, 5
  %r = sext i8 %k to i32
  ret i32 %r
}

define i32 @widen-arithmetic(i32 %x) {
  %t = trunc i32 %x to i8
  %k = xor i8 %t, 5
  %a = add i8 %k, 9
  %r = zext i8 %a to i32
  ret i32 %r
}

define i32 @widen-shl(i32 %x) {
  %t = trunc i32 %x to i8
  %s = shl i8 %t, 3
  %r = zext i8 %s to i32
  ret i32 %r
}

define i32 @widen-select(i1 %c, i32 %x) {
  %t = trunc nsw i32 %x to i8
  %s = select i1 %c, i8 %t, i8 -7
  %r = sext i8 %s to i32
  ret i32 %r
}

define i32 @widen-exact-arithmetic(i32 %x) {
  %t = trunc nsw i32 %x to i8
  %a = add nsw i8 %t, 9
  %r = sext i8 %a to i32
  ret i32 %r
}

define i32 @widen-non-negative-result(i8 %x) {
  %e = sext i8 %x to i16
  %a = add nsw i16 %e, 300
  %r = zext i16 %a to i32
  ret i32 %r
}
