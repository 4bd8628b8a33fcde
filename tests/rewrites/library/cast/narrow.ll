; Functions in which rules of rewrites/library/cast/narrow.opt fire, each named for its rule.

define i8 @narrow-operation(i8 %x, i8 %y) {
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %m = mul i32 %a, 5
  %s = shl i32 %b, 2
  %d = sub i32 %m, %s
  %r = trunc i32 %d to i8
  ret i8 %r
}

define i8 @narrow-product(i8 %x, i8 %y) {
  %a = zext i8 %x to i32
  %b = sext i8 %y to i32
  %m = mul i32 %a, %b
  %r = trunc i32 %m to i8
  ret i8 %r
}

define i8 @narrow-select(i1 %c, i8 %x, i8 %y) {
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %m = mul i32 %a, 5
  %s = select i1 %c, i32 %m, i32 %b
  %r = trunc i32 %s to i8
  ret i8 %r
}

define i8 @narrow-shl(i8 %x, i8 %n) {
  %a = zext i8 %x to i32
  %k = and i8 %n, 7
  %w = zext i8 %k to i32
  %s = shl i32 %a, %w
  %r = trunc i32 %s to i8
  ret i8 %r
}

define i16 @narrow-lshr-by-constant(i8 %x, i8 %y) {
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %m = add i32 %a, %b
  %s = lshr i32 %m, 1
  %r = trunc i32 %s to i16
  ret i16 %r
}

define i16 @narrow-lshr-of-sign-bits(i8 %x) {
  %a = sext i8 %x to i32
  %m = mul i32 %a, 5
  %s = lshr i32 %m, 3
  %r = trunc i32 %s to i16
  ret i16 %r
}

define i8 @narrow-lshr(i8 %x, i8 %n) {
  %a = zext i8 %x to i32
  %k = and i8 %n, 7
  %w = zext i8 %k to i32
  %s = lshr i32 %a, %w
  %r = trunc i32 %s to i8
  ret i8 %r
}

define i8 @narrow-ashr(i8 %x, i8 %n) {
  %a = sext i8 %x to i32
  %k = and i8 %n, 7
  %w = zext i8 %k to i32
  %s = ashr i32 %a, %w
  %r = trunc i32 %s to i8
  ret i8 %r
}

define i32 @narrow-variable-ashr-of-sext(i16 %x, i8 %n) {
  %a = sext i16 %x to i128
  %k = lshr i8 %n, 4
  %w = zext i8 %k to i128
  %s = ashr i128 %a, %w
  %r = trunc i128 %s to i32
  ret i32 %r
}
