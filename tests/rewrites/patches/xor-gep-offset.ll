; For each rule, a function in which it fires and a near miss in which it does not.

define ptr @fires.xor-largest-disjoint-constant(ptr %p, i32 %n) {
  %a = and i32 %n, 255
  %x = xor i32 %a, 1040
  %r = getelementptr i16, ptr %p, i32 %x
  ret ptr %r
}

; No bit of the constant is known to be clear in the other operand.
define ptr @stops.xor-largest-disjoint-constant(ptr %p, i32 %n) {
  %a = and i32 %n, 255
  %x = xor i32 %a, 144
  %r = getelementptr i16, ptr %p, i32 %x
  ret ptr %r
}

define ptr @fires.xor-largest-disjoint-constant-under-sext(ptr %p, i32 %n) {
  %a = and i32 %n, 255
  %x = xor i32 %a, 1040
  %w = sext i32 %x to i64
  %r = getelementptr i16, ptr %p, i64 %w
  ret ptr %r
}

; The value is not an index.
define i64 @stops.xor-largest-disjoint-constant-under-sext(ptr %p, i32 %n) {
  %a = and i32 %n, 255
  %x = xor i32 %a, 1040
  %w = sext i32 %x to i64
  ret i64 %w
}

define i32 @fires.xor-offset-from-dominating-xor(ptr %p, i32 %n) {
  %a = and i32 %n, 255
  %base = xor i32 %a, 16
  store i32 %base, ptr %p
  %x = xor i32 %a, 1040
  ret i32 %x
}

; Check 2 fails: the earlier xor may have the offset's bit.
define i32 @stops.xor-offset-from-dominating-xor(ptr %p, i32 %n) {
  %a = and i32 %n, 255
  %base = xor i32 %a, 16
  store i32 %base, ptr %p
  %x = xor i32 %a, 144
  ret i32 %x
}

define i64 @fires.xor-offset-from-dominating-xor-under-sext(ptr %p, i32 %n) {
  %a = and i32 %n, 255
  %base = xor i32 %a, 16
  store i32 %base, ptr %p
  %x = xor i32 %a, 1040
  %w = sext i32 %x to i64
  ret i64 %w
}

; Check 1 fails, although check 2 holds: bit 10 of the earlier xor is clear.
define i64 @stops.xor-offset-from-dominating-xor-under-sext(ptr %p, i32 %n) {
  %a = or i32 %n, 1024
  %base = xor i32 %a, 1024
  store i32 %base, ptr %p
  %x = xor i32 %a, 2048
  %w = sext i32 %x to i64
  ret i64 %w
}

define i32 @fires.xor-of-sum(ptr %p, i32 %l, i32 %m, i32 %n) {
  %a = and i32 %l, 255
  %b = and i32 %m, 3840
  %c = and i32 %n, 15
  %base = xor i32 %a, %c
  store i32 %base, ptr %p
  %sum = add i32 %b, %c
  %r = xor i32 %a, %sum
  ret i32 %r
}

; Check 2 fails.
define i32 @stops.xor-of-sum(ptr %p, i32 %l, i32 %m, i32 %n) {
  %a = and i32 %l, 255
  %b = and i32 %m, 240
  %c = and i32 %n, 15
  %base = xor i32 %a, %c
  store i32 %base, ptr %p
  %sum = add i32 %b, %c
  %r = xor i32 %a, %sum
  ret i32 %r
}

define i32 @fires.xor-of-disjoint-or(ptr %p, i32 %l, i32 %m, i32 %n) {
  %a = and i32 %l, 255
  %b = and i32 %m, 3840
  %c = and i32 %n, 15
  %base = xor i32 %a, %c
  store i32 %base, ptr %p
  %sum = or disjoint i32 %b, %c
  %r = xor i32 %a, %sum
  ret i32 %r
}

; Check 2 fails.
define i32 @stops.xor-of-disjoint-or(ptr %p, i32 %l, i32 %m, i32 %n) {
  %a = and i32 %l, 255
  %b = and i32 %m, 240
  %c = and i32 %n, 15
  %base = xor i32 %a, %c
  store i32 %base, ptr %p
  %sum = or disjoint i32 %b, %c
  %r = xor i32 %a, %sum
  ret i32 %r
}

define ptr @fires.offset-leaves-sext(ptr %p, i32 %n) {
  %x = or disjoint i32 %n, 64
  %w = sext i32 %x to i64
  %r = getelementptr float, ptr %p, i64 %w
  ret ptr %r
}

; The value is not an index.
define i64 @stops.offset-leaves-sext(ptr %p, i32 %n) {
  %x = or disjoint i32 %n, 64
  %w = sext i32 %x to i64
  ret i64 %w
}

define ptr @fires.offset-leaves-zext(ptr %p, i32 %n) {
  %x = or disjoint i32 %n, 64
  %w = zext i32 %x to i64
  %r = getelementptr float, ptr %p, i64 %w
  ret ptr %r
}

; The value is not an index.
define i64 @stops.offset-leaves-zext(ptr %p, i32 %n) {
  %x = or disjoint i32 %n, 64
  %w = zext i32 %x to i64
  ret i64 %w
}

define ptr @fires.offset-leaves-narrow-index(ptr %p, i32 %n) {
  %i = or disjoint i32 %n, 64
  %r = getelementptr float, ptr %p, i32 %i
  ret ptr %r
}

; The index is as wide as the address.
define ptr @stops.offset-leaves-narrow-index(ptr %p, i64 %n) {
  %i = or disjoint i64 %n, 64
  %r = getelementptr float, ptr %p, i64 %i
  ret ptr %r
}

define i64 @fires.index-without-its-offset(i64 %n) {
  %i = or disjoint i64 %n, 64
  %r = add i64 %i, -64
  ret i64 %r
}

; The constants do not cancel.
define i64 @stops.index-without-its-offset(i64 %n) {
  %i = or disjoint i64 %n, 64
  %r = add i64 %i, -32
  ret i64 %r
}

define ptr @fires.gep-split-offset(ptr %p, i64 %n) {
  %i = or disjoint i64 %n, 64
  %r = getelementptr inbounds [3 x float], ptr %p, i64 %i
  ret ptr %r
}

; The index has another use.
define ptr @stops.gep-split-offset(ptr %p, i64 %n) {
  %i = or disjoint i64 %n, 64
  %r = getelementptr inbounds [3 x float], ptr %p, i64 %i
  store i64 %i, ptr %p
  ret ptr %r
}
