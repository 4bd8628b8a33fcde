; For each rule of rewrites/library/cast.opt, a function in which it fires.

define i32 @freeze-of-defined(i32 noundef %x) {
  %r = freeze i32 %x
  ret i32 %r
}

define i64 @zext-of-zext(i16 %x) {
  %a = zext i16 %x to i32
  %r = zext i32 %a to i64
  ret i64 %r
}

define i64 @sext-of-sext(i16 %x) {
  %a = sext i16 %x to i32
  %r = sext i32 %a to i64
  ret i64 %r
}

define i64 @sext-of-zext(i16 %x) {
  %a = zext i16 %x to i32
  %r = sext i32 %a to i64
  ret i64 %r
}

define i16 @trunc-of-trunc(i64 %x) {
  %a = trunc i64 %x to i32
  %r = trunc i32 %a to i16
  ret i16 %r
}

define i32 @trunc-of-zext(i32 %x) {
  %a = zext i32 %x to i64
  %r = trunc i64 %a to i32
  ret i32 %r
}

define i32 @trunc-of-sext(i32 %x) {
  %a = sext i32 %x to i64
  %r = trunc i64 %a to i32
  ret i32 %r
}

define i64 @zext-of-lossless-trunc(i64 %x) {
  %a = trunc nuw i64 %x to i32
  %r = zext i32 %a to i64
  ret i64 %r
}

define i64 @sext-of-lossless-trunc(i64 %x) {
  %a = trunc nsw i64 %x to i32
  %r = sext i32 %a to i64
  ret i64 %r
}

define i64 @zext-of-trunc(i64 %x) {
  %a = trunc i64 %x to i32
  %r = zext i32 %a to i64
  ret i64 %r
}

define i64 @sext-of-trunc-of-sign-bits(i64 %x.in) {
  %x = and i64 %x.in, 15
  %a = trunc i64 %x to i32
  %r = sext i32 %a to i64
  ret i64 %r
}

define i64 @sext-of-non-negative(i32 %x.in) {
  %x = and i32 %x.in, 15
  %r = sext i32 %x to i64
  ret i64 %r
}

define i32 @trunc-of-wide-mask(i64 %x) {
  %a = and i64 %x, 9223372036854775807
  %r = trunc i64 %a to i32
  ret i32 %r
}

define i8 @trunc-of-or-of-high-bits(i16 %x, i16 %y.in) {
  %y = and i16 %y.in, -256
  %a = or i16 %x, %y
  %r = trunc i16 %a to i8
  ret i8 %r
}

define i8 @trunc-of-high-bits(i16 %x.in) {
  %x = and i16 %x.in, -256
  %r = trunc i16 %x to i8
  ret i8 %r
}

define i32 @narrow-add-constant(i32 %x) {
  %w = zext i32 %x to i64
  %a = add i64 %w, 3
  %r = trunc i64 %a to i32
  ret i32 %r
}

define i32 @narrow-or-constant(i32 %x) {
  %w = zext i32 %x to i64
  %a = or i64 %w, 3
  %r = trunc i64 %a to i32
  ret i32 %r
}

define i32 @narrow-xor-constant(i32 %x) {
  %w = zext i32 %x to i64
  %a = xor i64 %w, 3
  %r = trunc i64 %a to i32
  ret i32 %r
}

define i32 @narrow-add(i32 %x, i64 %y) {
  %w = zext i32 %x to i64
  %a = add i64 %w, %y
  %r = trunc i64 %a to i32
  ret i32 %r
}

define i32 @narrow-sub(i32 %x, i64 %y) {
  %w = zext i32 %x to i64
  %a = sub i64 %w, %y
  %r = trunc i64 %a to i32
  ret i32 %r
}

define i32 @narrow-and(i32 %x, i64 %y) {
  %w = zext i32 %x to i64
  %a = and i64 %w, %y
  %r = trunc i64 %a to i32
  ret i32 %r
}

define i32 @narrow-or(i32 %x, i64 %y) {
  %w = zext i32 %x to i64
  %a = or i64 %w, %y
  %r = trunc i64 %a to i32
  ret i32 %r
}

define i32 @narrow-xor(i32 %x, i64 %y) {
  %w = zext i32 %x to i64
  %a = xor i64 %w, %y
  %r = trunc i64 %a to i32
  ret i32 %r
}

define i32 @narrow-lshr(i32 %x) {
  %w = zext i32 %x to i64
  %a = lshr i64 %w, 3
  %r = trunc i64 %a to i32
  ret i32 %r
}

define i64 @mask-before-zext(i32 %x) {
  %w = zext i32 %x to i64
  %r = and i64 %w, 3
  ret i64 %r
}

define i64 @zext-of-masked-trunc(i64 %x) {
  %t = trunc i64 %x to i32
  %a = and i32 %t, 3
  %r = zext i32 %a to i64
  ret i64 %r
}

define i64 @and-of-zexts(i32 %x, i32 %y) {
  %a = zext i32 %x to i64
  %b = zext i32 %y to i64
  %r = and i64 %a, %b
  ret i64 %r
}

define i64 @or-of-zexts(i32 %x, i32 %y) {
  %a = zext i32 %x to i64
  %b = zext i32 %y to i64
  %r = or i64 %a, %b
  ret i64 %r
}

define i64 @xor-of-zexts(i32 %x, i32 %y) {
  %a = zext i32 %x to i64
  %b = zext i32 %y to i64
  %r = xor i64 %a, %b
  ret i64 %r
}
