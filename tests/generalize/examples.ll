; Each `; has:` line is a part of the rule that the next pair must give, and `; lacks:` is not.

; has: Pre: isPowerOf2(C)
; has: log2(C)
; lacks: i32
define i32 @src_power_of_two(i32 %x) {
  %r = udiv i32 %x, 64
  ret i32 %r
}
define i32 @tgt_power_of_two(i32 %x) {
  %r = lshr i32 %x, 6
  ret i32 %r
}

; has: C1 & C2 == 0
; lacks: nsw
; lacks: mul
define i16 @src_needless_context(i16 %p, i16 %q) {
  %x = mul nsw i16 %p, %q
  %a = and i16 %x, 3840
  %r = and i16 %a, 60
  ret i16 %r
}
define i16 @tgt_needless_context(i16 %p, i16 %q) {
  ret i16 0
}

; has: width(%x) - 1
; lacks: 31
define i32 @src_sign_bit(i32 %x) {
  %c = icmp slt i32 %x, 0
  %r = zext i1 %c to i32
  ret i32 %r
}
define i32 @tgt_sign_bit(i32 %x) {
  %r = lshr i32 %x, 31
  ret i32 %r
}

; has: nuw(
; lacks: 1100
define i64 @src_kept_flag(i64 %x) {
  %a = add nuw i64 %x, 1000
  %r = add nuw i64 %a, 100
  ret i64 %r
}
define i64 @tgt_kept_flag(i64 %x) {
  %r = add nuw i64 %x, 1100
  ret i64 %r
}

; has: For:
; has: swapped(
define i1 @src_any_predicate(i8 %x, i8 %y) {
  %a = xor i8 %x, -1
  %b = xor i8 %y, -1
  %r = icmp ult i8 %a, %b
  ret i1 %r
}
define i1 @tgt_any_predicate(i8 %x, i8 %y) {
  %r = icmp ugt i8 %x, %y
  ret i1 %r
}

; has: hasOneUse(%b)
; lacks: hasOneUse(%a)
define i8 @src_further_use(i8 %x, i8 %y, i8 %z) {
  %a = mul i8 %x, %z
  call void @use(i8 %a)
  %b = mul i8 %y, %z
  %r = add i8 %a, %b
  ret i8 %r
}
define i8 @tgt_further_use(i8 %x, i8 %y, i8 %z) {
  %a = mul i8 %x, %z
  call void @use(i8 %a)
  %s = add i8 %x, %y
  %r = mul i8 %s, %z
  ret i8 %r
}

; lacks: <4
; lacks: 12
define <4 x i32> @src_splat(<4 x i32> %x) {
  %a = xor <4 x i32> %x, splat (i32 12)
  %r = xor <4 x i32> %a, splat (i32 10)
  ret <4 x i32> %r
}
define <4 x i32> @tgt_splat(<4 x i32> %x) {
  %r = xor <4 x i32> %x, splat (i32 6)
  ret <4 x i32> %r
}

; lacks: double
define double @src_any_float(double %x) {
  %n = fneg double %x
  %r = call double @llvm.fabs.f64(double %n)
  ret double %r
}
define double @tgt_any_float(double %x) {
  %r = call double @llvm.fabs.f64(double %x)
  ret double %r
}

; has: Lanes: differ, poison
; has: C1 + C2
define <2 x i8> @src_lanes_differ(<2 x i8> %x) {
  %a = add <2 x i8> %x, <i8 1, i8 20>
  %r = add <2 x i8> %a, <i8 7, i8 9>
  ret <2 x i8> %r
}
define <2 x i8> @tgt_lanes_differ(<2 x i8> %x) {
  %r = add <2 x i8> %x, <i8 8, i8 29>
  ret <2 x i8> %r
}

; has: isInRange(%y, 0, width(%y))
define i16 @src_known_range(i16 %x, i16 range(i16 0, 16) %y) {
  %r = call i16 @llvm.fshl.i16(i16 %x, i16 0, i16 %y)
  ret i16 %r
}
define i16 @tgt_known_range(i16 %x, i16 range(i16 0, 16) %y) {
  %r = shl i16 %x, %y
  ret i16 %r
}

; has: MaskedValueIsZero(%x, ~C)
define i8 @src_known_bits(i8 range(i8 0, 64) %x) {
  %r = and i8 %x, 63
  ret i8 %r
}
define i8 @tgt_known_bits(i8 range(i8 0, 64) %x) {
  ret i8 %x
}

; lacks: /u
define i1 @src_adjacent_cases(i8 %x) {
  %above = icmp ugt i8 %x, 20
  %at = icmp eq i8 %x, 20
  %r = or i1 %above, %at
  ret i1 %r
}
define i1 @tgt_adjacent_cases(i8 %x) {
  %r = icmp ugt i8 %x, 19
  ret i1 %r
}

; has: mul nuw
; lacks: 20
define i64 @src_flag_that_only_the_rule_needs(i16 %x) {
  %a = zext i16 %x to i32
  %m = mul nuw i32 %a, 20
  %r = zext i32 %m to i64
  ret i64 %r
}
define i64 @tgt_flag_that_only_the_rule_needs(i16 %x) {
  %a = zext i16 %x to i64
  %r = mul i64 %a, 20
  ret i64 %r
}

declare void @use(i8)
