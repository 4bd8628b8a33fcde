; For each rule of rewrites/library/shift.opt, a function in which it fires.

define i32 @shl-by-zero(i32 %x) {
  %r = shl i32 %x, 0
  ret i32 %r
}

define i32 @lshr-by-zero(i32 %x) {
  %r = lshr i32 %x, 0
  ret i32 %r
}

define i32 @ashr-by-zero(i32 %x) {
  %r = ashr i32 %x, 0
  ret i32 %r
}

define i32 @shl-of-zero(i32 %n) {
  %r = shl i32 0, %n
  ret i32 %r
}

define i32 @lshr-of-zero(i32 %n) {
  %r = lshr i32 0, %n
  ret i32 %r
}

define i32 @ashr-of-zero(i32 %n) {
  %r = ashr i32 0, %n
  ret i32 %r
}

define i32 @ashr-of-all-ones(i32 %n) {
  %r = ashr i32 -1, %n
  ret i32 %r
}

define i32 @lshr-drops-every-bit(i32 %x.in) {
  %x = shl i32 %x.in, 8
  %r = lshr i32 %x, -256
  ret i32 %r
}

define i8 @shl-drops-every-bit(i8 %x.in) {
  %x = lshr i8 %x.in, 4
  %r = shl i8 %x, 16
  ret i8 %r
}

define i8 @ashr-of-non-negative-exact(i8 %x.in, i8 %n) {
  %x = and i8 %x.in, 15
  %r = ashr exact i8 %x, %n
  ret i8 %r
}

define i32 @ashr-of-non-negative(i32 %x.in, i32 %n) {
  %x = and i32 %x.in, 15
  %r = ashr i32 %x, %n
  ret i32 %r
}

define i32 @shl-of-shl-nuw(i32 %x) {
  %a = shl nuw i32 %x, 3
  %r = shl nuw i32 %a, 5
  ret i32 %r
}

define i32 @shl-of-shl(i32 %x) {
  %a = shl i32 %x, 3
  %r = shl i32 %a, 5
  ret i32 %r
}

define i32 @lshr-of-lshr(i32 %x) {
  %a = lshr i32 %x, 3
  %r = lshr i32 %a, 5
  ret i32 %r
}

define i32 @ashr-of-ashr(i32 %x) {
  %a = ashr i32 %x, 3
  %r = ashr i32 %a, 5
  ret i32 %r
}

define i32 @lshr-undoes-shl(i32 %x, i32 %n) {
  %a = shl nuw i32 %x, %n
  %r = lshr i32 %a, %n
  ret i32 %r
}

define i32 @ashr-undoes-shl(i32 %x, i32 %n) {
  %a = shl nsw i32 %x, %n
  %r = ashr i32 %a, %n
  ret i32 %r
}

define i32 @shl-undoes-lshr(i32 %x, i32 %n) {
  %a = lshr exact i32 %x, %n
  %r = shl i32 %a, %n
  ret i32 %r
}

define i32 @shl-undoes-ashr(i32 %x, i32 %n) {
  %a = ashr exact i32 %x, %n
  %r = shl i32 %a, %n
  ret i32 %r
}

define i32 @shl-then-lshr(i32 %x) {
  %a = shl i32 %x, 3
  %r = lshr i32 %a, 3
  ret i32 %r
}

define i32 @lshr-then-shl(i32 %x) {
  %a = lshr i32 %x, 3
  %r = shl i32 %a, 3
  ret i32 %r
}

define i32 @ashr-then-shl(i32 %x) {
  %a = ashr i32 %x, 3
  %r = shl i32 %a, 3
  ret i32 %r
}

define i32 @shl-of-mul(i32 %x) {
  %a = mul i32 %x, 3
  %r = shl i32 %a, 5
  ret i32 %r
}

define i32 @lshr-drops-mask(i32 %x) {
  %a = and i32 %x, -3
  %r = lshr i32 %a, 12
  ret i32 %r
}

define i32 @shl-drops-mask(i32 %x) {
  %a = and i32 %x, 2147483647
  %r = shl i32 %a, 24
  ret i32 %r
}

define i32 @lshr-drops-or(i32 %x, i32 %y.in) {
  %y = and i32 %y.in, 240
  %a = or i32 %x, %y
  %r = lshr i32 %a, 15
  ret i32 %r
}

define i16 @shifts-to-sext(i8 %x) {
  %w = zext i8 %x to i16
  %a = shl i16 %w, 8
  %r = ashr i16 %a, 8
  ret i16 %r
}

define i32 @shifts-to-funnel(i32 %x, i32 %y) {
  %a = shl i32 %x, 31
  %b = lshr i32 %y, 1
  %r = or i32 %a, %b
  ret i32 %r
}

define i32 @fshl-by-zero(i32 %x, i32 %y) {
  %r = call i32 @llvm.fshl.i32(i32 %x, i32 %y, i32 0)
  ret i32 %r
}

define i32 @fshr-by-zero(i32 %x, i32 %y) {
  %r = call i32 @llvm.fshr.i32(i32 %x, i32 %y, i32 0)
  ret i32 %r
}

define i32 @bswap-of-bswap(i32 %x) {
  %a = call i32 @llvm.bswap.i32(i32 %x)
  %r = call i32 @llvm.bswap.i32(i32 %a)
  ret i32 %r
}

define i32 @bitreverse-of-bitreverse(i32 %x) {
  %a = call i32 @llvm.bitreverse.i32(i32 %x)
  %r = call i32 @llvm.bitreverse.i32(i32 %a)
  ret i32 %r
}

declare i32 @llvm.bitreverse.i32(i32)
declare i32 @llvm.bswap.i32(i32)
declare i32 @llvm.fshl.i32(i32, i32, i32)
declare i32 @llvm.fshr.i32(i32, i32, i32)
