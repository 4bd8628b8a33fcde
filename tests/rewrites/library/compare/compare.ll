; For each rule of rewrites/library/compare.opt, a function in which it fires.

define i1 @eq-self(i32 %x) {
  %r = icmp eq i32 %x, %x
  ret i1 %r
}

define i1 @ne-self(i32 %x) {
  %r = icmp ne i32 %x, %x
  ret i1 %r
}

define i1 @ult-self(i32 %x) {
  %r = icmp ult i32 %x, %x
  ret i1 %r
}

define i1 @ule-self(i32 %x) {
  %r = icmp ule i32 %x, %x
  ret i1 %r
}

define i1 @slt-self(i32 %x) {
  %r = icmp slt i32 %x, %x
  ret i1 %r
}

define i1 @sle-self(i32 %x) {
  %r = icmp sle i32 %x, %x
  ret i1 %r
}

define i1 @ult-always(i32 %x.in) {
  %x = and i32 %x.in, 15
  %r = icmp ult i32 %x, 24
  ret i1 %r
}

define i1 @ult-never(i32 %x.in) {
  %x = or i32 %x.in, 255
  %r = icmp ult i32 %x, 16
  ret i1 %r
}

define i1 @ugt-always(i32 %x.in) {
  %x = or i32 %x.in, -16
  %r = icmp ugt i32 %x, 16
  ret i1 %r
}

define i1 @ugt-never(i8 %x.in) {
  %x = shl i8 %x.in, 4
  %r = icmp ugt i8 %x, -3
  ret i1 %r
}

define i1 @ule-always(i32 %x.in) {
  %x = and i32 %x.in, 15
  %r = icmp ule i32 %x, 255
  ret i1 %r
}

define i1 @uge-always(i32 %x.in) {
  %x = or i32 %x.in, 12
  %r = icmp uge i32 %x, 3
  ret i1 %r
}

define i1 @eq-never(i32 %x.in) {
  %x = and i32 %x.in, -256
  %r = icmp eq i32 %x, 3
  ret i1 %r
}

define i1 @ne-always(i32 %x.in) {
  %x = shl i32 %x.in, 8
  %r = icmp ne i32 %x, 24
  ret i1 %r
}

define i1 @nonzero-eq-zero(i32 range(i32 1, 100) %x) {
  %r = icmp eq i32 %x, 0
  ret i1 %r
}

define i1 @nonzero-ne-zero(i32 range(i32 1, 100) %x) {
  %r = icmp ne i32 %x, 0
  ret i1 %r
}

define i1 @slt-never(i8 %x.in) {
  %x = lshr i8 %x.in, 4
  %r = icmp slt i8 %x, -8
  ret i1 %r
}

define i1 @sgt-always(i32 %x.in) {
  %x = and i32 %x.in, 15
  %r = icmp sgt i32 %x, -8
  ret i1 %r
}

define i1 @sgt-never(i32 %x) {
  %r = icmp sgt i32 %x, 2147483647
  ret i1 %r
}

define i1 @sle-always(i32 %x) {
  %r = icmp sle i32 %x, 2147483647
  ret i1 %r
}

define i1 @sge-always(i32 %x) {
  %r = icmp sge i32 %x, -2147483648
  ret i1 %r
}

define i1 @eq-known-false(i32 range(i32 0, 10) %x, i32 range(i32 20, 30) %y) {
  %r = icmp eq i32 %x, %y
  ret i1 %r
}

define i1 @ne-known-true(i32 range(i32 0, 10) %x, i32 range(i32 20, 30) %y) {
  %r = icmp ne i32 %x, %y
  ret i1 %r
}

define i1 @ult-known-true(i32 range(i32 0, 10) %x, i32 range(i32 20, 30) %y) {
  %r = icmp ult i32 %x, %y
  ret i1 %r
}

define i1 @ult-known-false(i32 range(i32 20, 30) %x, i32 range(i32 0, 10) %y) {
  %r = icmp ult i32 %x, %y
  ret i1 %r
}

define i1 @ule-known-true(i32 range(i32 0, 10) %x, i32 range(i32 20, 30) %y) {
  %r = icmp ule i32 %x, %y
  ret i1 %r
}

define i1 @ule-known-false(i32 range(i32 20, 30) %x, i32 range(i32 0, 10) %y) {
  %r = icmp ule i32 %x, %y
  ret i1 %r
}

define i1 @slt-known-true(i32 range(i32 0, 10) %x, i32 range(i32 20, 30) %y) {
  %r = icmp slt i32 %x, %y
  ret i1 %r
}

define i1 @slt-known-false(i32 range(i32 20, 30) %x, i32 range(i32 0, 10) %y) {
  %r = icmp slt i32 %x, %y
  ret i1 %r
}

define i1 @sle-known-true(i32 range(i32 0, 10) %x, i32 range(i32 20, 30) %y) {
  %r = icmp sle i32 %x, %y
  ret i1 %r
}

define i1 @sle-known-false(i32 range(i32 20, 30) %x, i32 range(i32 0, 10) %y) {
  %r = icmp sle i32 %x, %y
  ret i1 %r
}

define i1 @ule-to-ult(i32 %x) {
  %r = icmp ule i32 %x, 3
  ret i1 %r
}

define i1 @uge-to-ugt(i32 %x) {
  %r = icmp uge i32 %x, 3
  ret i1 %r
}

define i1 @sle-to-slt(i32 %x) {
  %r = icmp sle i32 %x, 3
  ret i1 %r
}

define i1 @sge-to-sgt(i32 %x) {
  %r = icmp sge i32 %x, 3
  ret i1 %r
}

define i1 @ult-one(i32 %x) {
  %r = icmp ult i32 %x, 1
  ret i1 %r
}

define i1 @ugt-zero(i32 %x) {
  %r = icmp ugt i32 %x, 0
  ret i1 %r
}

define i1 @ult-sign-bit(i32 %x) {
  %r = icmp ult i32 %x, -2147483648
  ret i1 %r
}

define i1 @ugt-signed-max(i32 %x) {
  %r = icmp ugt i32 %x, 2147483647
  ret i1 %r
}

define i1 @slt-of-non-negatives(i8 %x.in, i8 %y.in) {
  %x = and i8 %x.in, 15
  %y = and i8 %y.in, 15
  %r = icmp slt i8 %x, %y
  ret i1 %r
}

define i1 @sle-of-non-negatives(i32 %x.in, i32 %y.in) {
  %x = and i32 %x.in, 15
  %y = and i32 %y.in, 15
  %r = icmp sle i32 %x, %y
  ret i1 %r
}

define i1 @bool-eq-true(i1 %c) {
  %r = icmp eq i1 %c, true
  ret i1 %r
}

define i1 @bool-ne-false(i1 %c) {
  %r = icmp ne i1 %c, false
  ret i1 %r
}

define i1 @bool-eq-false(i1 %c) {
  %r = icmp eq i1 %c, false
  ret i1 %r
}

define i1 @bool-ne-true(i1 %c) {
  %r = icmp ne i1 %c, true
  ret i1 %r
}

define i1 @not-eq(i32 %x, i32 %y) {
  %c = icmp eq i32 %x, %y
  %r = xor i1 %c, true
  ret i1 %r
}

define i1 @not-ne(i32 %x, i32 %y) {
  %c = icmp ne i32 %x, %y
  %r = xor i1 %c, true
  ret i1 %r
}

define i1 @not-ult(i32 %x, i32 %y) {
  %c = icmp ult i32 %x, %y
  %r = xor i1 %c, true
  ret i1 %r
}

define i1 @not-ule(i32 %x, i32 %y) {
  %c = icmp ule i32 %x, %y
  %r = xor i1 %c, true
  ret i1 %r
}

define i1 @not-slt(i32 %x, i32 %y) {
  %c = icmp slt i32 %x, %y
  %r = xor i1 %c, true
  ret i1 %r
}

define i1 @not-sle(i32 %x, i32 %y) {
  %c = icmp sle i32 %x, %y
  %r = xor i1 %c, true
  ret i1 %r
}

define i1 @zext-eq-constant(i32 %x) {
  %w = zext i32 %x to i64
  %r = icmp eq i64 %w, 3
  ret i1 %r
}

define i1 @zext-ne-constant(i32 %x) {
  %w = zext i32 %x to i64
  %r = icmp ne i64 %w, 3
  ret i1 %r
}

define i1 @zext-ult-constant(i32 %x) {
  %w = zext i32 %x to i64
  %r = icmp ult i64 %w, 3
  ret i1 %r
}

define i1 @zext-ugt-constant(i32 %x) {
  %w = zext i32 %x to i64
  %r = icmp ugt i64 %w, 3
  ret i1 %r
}

define i1 @sext-eq-constant(i32 %x) {
  %w = sext i32 %x to i64
  %r = icmp eq i64 %w, 3
  ret i1 %r
}

define i1 @sext-ne-constant(i32 %x) {
  %w = sext i32 %x to i64
  %r = icmp ne i64 %w, 3
  ret i1 %r
}

define i1 @sext-slt-constant(i32 %x) {
  %w = sext i32 %x to i64
  %r = icmp slt i64 %w, 3
  ret i1 %r
}

define i1 @sext-sgt-constant(i32 %x) {
  %w = sext i32 %x to i64
  %r = icmp sgt i64 %w, 3
  ret i1 %r
}

define i1 @zexts-eq(i32 %x, i32 %y) {
  %a = zext i32 %x to i64
  %b = zext i32 %y to i64
  %r = icmp eq i64 %a, %b
  ret i1 %r
}

define i1 @zexts-ne(i32 %x, i32 %y) {
  %a = zext i32 %x to i64
  %b = zext i32 %y to i64
  %r = icmp ne i64 %a, %b
  ret i1 %r
}

define i1 @zexts-ult(i32 %x, i32 %y) {
  %a = zext i32 %x to i64
  %b = zext i32 %y to i64
  %r = icmp ult i64 %a, %b
  ret i1 %r
}

define i1 @zexts-ule(i32 %x, i32 %y) {
  %a = zext i32 %x to i64
  %b = zext i32 %y to i64
  %r = icmp ule i64 %a, %b
  ret i1 %r
}

define i1 @sexts-eq(i32 %x, i32 %y) {
  %a = sext i32 %x to i64
  %b = sext i32 %y to i64
  %r = icmp eq i64 %a, %b
  ret i1 %r
}

define i1 @sexts-ne(i32 %x, i32 %y) {
  %a = sext i32 %x to i64
  %b = sext i32 %y to i64
  %r = icmp ne i64 %a, %b
  ret i1 %r
}

define i1 @sexts-slt(i32 %x, i32 %y) {
  %a = sext i32 %x to i64
  %b = sext i32 %y to i64
  %r = icmp slt i64 %a, %b
  ret i1 %r
}

define i1 @sexts-sle(i32 %x, i32 %y) {
  %a = sext i32 %x to i64
  %b = sext i32 %y to i64
  %r = icmp sle i64 %a, %b
  ret i1 %r
}

define i1 @add-eq-constant(i32 %x) {
  %a = add i32 %x, 3
  %r = icmp eq i32 %a, 5
  ret i1 %r
}

define i1 @xor-eq-constant(i32 %x) {
  %a = xor i32 %x, 3
  %r = icmp eq i32 %a, 5
  ret i1 %r
}

define i1 @sub-eq-zero(i32 %x, i32 %y) {
  %a = sub i32 %x, %y
  %r = icmp eq i32 %a, 0
  ret i1 %r
}

define i1 @xor-eq-zero(i32 %x, i32 %y) {
  %a = xor i32 %x, %y
  %r = icmp eq i32 %a, 0
  ret i1 %r
}

define i1 @sum-eq-own-term(i32 %x, i32 %y) {
  %a = add i32 %x, %y
  %r = icmp eq i32 %a, %x
  ret i1 %r
}

define i1 @sums-with-common-term-eq(i32 %x, i32 %y, i32 %z) {
  %a = add i32 %x, %y
  %b = add i32 %x, %z
  %r = icmp eq i32 %a, %b
  ret i1 %r
}

define i1 @exact-lshr-eq-zero(i32 %x, i32 %n) {
  %a = lshr exact i32 %x, %n
  %r = icmp eq i32 %a, 0
  ret i1 %r
}

define i1 @shl-nuw-eq-zero(i32 %x, i32 %n) {
  %a = shl nuw i32 %x, %n
  %r = icmp eq i32 %a, 0
  ret i1 %r
}

define i1 @add-ne-constant(i32 %x) {
  %a = add i32 %x, 3
  %r = icmp ne i32 %a, 5
  ret i1 %r
}

define i1 @xor-ne-constant(i32 %x) {
  %a = xor i32 %x, 3
  %r = icmp ne i32 %a, 5
  ret i1 %r
}

define i1 @sub-ne-zero(i32 %x, i32 %y) {
  %a = sub i32 %x, %y
  %r = icmp ne i32 %a, 0
  ret i1 %r
}

define i1 @xor-ne-zero(i32 %x, i32 %y) {
  %a = xor i32 %x, %y
  %r = icmp ne i32 %a, 0
  ret i1 %r
}

define i1 @sum-ne-own-term(i32 %x, i32 %y) {
  %a = add i32 %x, %y
  %r = icmp ne i32 %a, %x
  ret i1 %r
}

define i1 @sums-with-common-term-ne(i32 %x, i32 %y, i32 %z) {
  %a = add i32 %x, %y
  %b = add i32 %x, %z
  %r = icmp ne i32 %a, %b
  ret i1 %r
}

define i1 @exact-lshr-ne-zero(i32 %x, i32 %n) {
  %a = lshr exact i32 %x, %n
  %r = icmp ne i32 %a, 0
  ret i1 %r
}

define i1 @shl-nuw-ne-zero(i32 %x, i32 %n) {
  %a = shl nuw i32 %x, %n
  %r = icmp ne i32 %a, 0
  ret i1 %r
}

define i1 @low-bit-is-set(i32 %x) {
  %a = and i32 %x, 1
  %r = icmp ne i32 %a, 0
  ret i1 %r
}

define i1 @low-bit-is-one(i32 %x) {
  %a = and i32 %x, 1
  %r = icmp eq i32 %a, 1
  ret i1 %r
}

define i1 @sign-bit-is-set(i32 %x) {
  %a = and i32 %x, -2147483648
  %r = icmp ne i32 %a, 0
  ret i1 %r
}

define i1 @sign-bit-is-clear(i32 %x) {
  %a = and i32 %x, -2147483648
  %r = icmp eq i32 %a, 0
  ret i1 %r
}

define i1 @high-bits-are-clear(i8 %x) {
  %a = and i8 %x, -16
  %r = icmp eq i8 %a, 0
  ret i1 %r
}

define i1 @lshr-eq-zero(i32 %x) {
  %a = lshr i32 %x, 3
  %r = icmp eq i32 %a, 0
  ret i1 %r
}

define i1 @lshr-ne-zero(i32 %x) {
  %a = lshr i32 %x, 3
  %r = icmp ne i32 %a, 0
  ret i1 %r
}

define i1 @add-nsw-slt-constant(i32 %x) {
  %a = add nsw i32 %x, 3
  %r = icmp slt i32 %a, 5
  ret i1 %r
}

define i1 @add-nsw-sgt-constant(i32 %x) {
  %a = add nsw i32 %x, 3
  %r = icmp sgt i32 %a, 5
  ret i1 %r
}

define i1 @add-nuw-ult-constant(i32 %x) {
  %a = add nuw i32 %x, 3
  %r = icmp ult i32 %a, 5
  ret i1 %r
}

define i1 @add-nuw-ugt-constant(i32 %x) {
  %a = add nuw i32 %x, 3
  %r = icmp ugt i32 %a, 5
  ret i1 %r
}

define i1 @add-nuw-ult-own-term(i32 %x, i32 %y) {
  %a = add nuw i32 %x, %y
  %r = icmp ult i32 %a, %x
  ret i1 %r
}

define i1 @increment-wraps(i32 %x) {
  %a = add i32 %x, 1
  %r = icmp ult i32 %a, %x
  ret i1 %r
}

define i1 @add-constant-wraps(i32 %x) {
  %a = add i32 %x, 3
  %r = icmp ult i32 %a, %x
  ret i1 %r
}

define i1 @increment-sle(i32 %x, i32 %y) {
  %a = add nsw i32 %x, 1
  %r = icmp sle i32 %a, %y
  ret i1 %r
}

define i1 @decrement-slt(i32 %x, i32 %y) {
  %a = add nsw i32 %x, -1
  %r = icmp slt i32 %a, %y
  ret i1 %r
}

define i1 @sub-nsw-is-negative(i32 %x, i32 %y) {
  %a = sub nsw i32 %x, %y
  %r = icmp slt i32 %a, 0
  ret i1 %r
}

define i1 @sub-nsw-is-positive(i32 %x, i32 %y) {
  %a = sub nsw i32 %x, %y
  %r = icmp sgt i32 %a, 0
  ret i1 %r
}

define i1 @within-signed-range(i32 %x) {
  %a = icmp sgt i32 %x, 3
  %b = icmp slt i32 %x, 5
  %r = and i1 %a, %b
  ret i1 %r
}

define i1 @within-unsigned-range(i32 %x) {
  %a = icmp ugt i32 %x, 3
  %b = icmp ult i32 %x, 5
  %r = and i1 %a, %b
  ret i1 %r
}

define i1 @both-are-zero(i32 %x, i32 %y) {
  %a = icmp eq i32 %x, 0
  %b = icmp eq i32 %y, 0
  %r = and i1 %a, %b
  ret i1 %r
}

define i1 @either-is-nonzero(i32 %x, i32 %y) {
  %a = icmp ne i32 %x, 0
  %b = icmp ne i32 %y, 0
  %r = or i1 %a, %b
  ret i1 %r
}

define i1 @ult-or-eq(i32 %x, i32 %y) {
  %a = icmp ult i32 %x, %y
  %b = icmp eq i32 %x, %y
  %r = or i1 %a, %b
  ret i1 %r
}

define i1 @slt-or-eq(i32 %x, i32 %y) {
  %a = icmp slt i32 %x, %y
  %b = icmp eq i32 %x, %y
  %r = or i1 %a, %b
  ret i1 %r
}
