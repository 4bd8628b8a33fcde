; For each rule, a function in which it fires and a near miss in which it does not.
target triple = "x86_64-unknown-linux-gnu"

define i32 @fires.majority(ptr %p, i32 %x, i32 %y, i32 %z) {
  %a = and i32 %x, %y
  %b = and i32 %z, %x
  %c = and i32 %y, %z
  %d = xor i32 %a, %b
  %r = xor i32 %c, %d
  ret i32 %r
}

; %a has another use.
define i32 @stops.majority(ptr %p, i32 %x, i32 %y, i32 %z) {
  %a = and i32 %x, %y
  %b = and i32 %z, %x
  %c = and i32 %y, %z
  %d = xor i32 %a, %b
  %r = xor i32 %c, %d
  store i32 %a, ptr %p
  ret i32 %r
}

define i32 @fires.majority-as-choice(ptr %p, i32 %x, i32 %y, i32 %z) {
  %o = or i32 %y, %z
  %a = and i32 %y, %z
  %n = xor i32 %x, -1
  %s = and i32 %x, %o
  %c = and i32 %n, %a
  %r = or i32 %s, %c
  ret i32 %r
}

; %s has another use.
define i32 @stops.majority-as-choice(ptr %p, i32 %x, i32 %y, i32 %z) {
  %o = or i32 %y, %z
  %a = and i32 %y, %z
  %n = xor i32 %x, -1
  %s = and i32 %x, %o
  %c = and i32 %n, %a
  %r = or i32 %s, %c
  store i32 %s, ptr %p
  ret i32 %r
}

define i32 @fires.majority-as-xor-choice(ptr %p, i32 %x, i32 %y, i32 %z) {
  %o = or i32 %y, %z
  %a = and i32 %y, %z
  %n = xor i32 %x, -1
  %s = and i32 %x, %o
  %c = and i32 %n, %a
  %r = xor i32 %s, %c
  ret i32 %r
}

; %s has another use.
define i32 @stops.majority-as-xor-choice(ptr %p, i32 %x, i32 %y, i32 %z) {
  %o = or i32 %y, %z
  %a = and i32 %y, %z
  %n = xor i32 %x, -1
  %s = and i32 %x, %o
  %c = and i32 %n, %a
  %r = xor i32 %s, %c
  store i32 %s, ptr %p
  ret i32 %r
}

define i32 @fires.xor-of-or-and-and(ptr %p, i32 %x, i32 %y, i32 %z) {
  %o = or i32 %y, %z
  %a = and i32 %z, %y
  %r = xor i32 %a, %o
  ret i32 %r
}

; The operands differ.
define i32 @stops.xor-of-or-and-and(ptr %p, i32 %x, i32 %y, i32 %z) {
  %o = or i32 %y, %z
  %a = and i32 %x, %y
  %r = xor i32 %a, %o
  ret i32 %r
}

define i32 @fires.fold-or-merge(ptr %p, i32 %x, i32 %y, i32 noundef %z) {
  %n = xor i32 %x, -1
  %s = and i32 %y, %x
  %c = and i32 %n, %z
  %r = or i32 %c, %s
  ret i32 %r
}

; %z may be undef.
define i32 @stops.fold-or-merge(ptr %p, i32 %x, i32 %y, i32 %z) {
  %n = xor i32 %x, -1
  %s = and i32 %y, %x
  %c = and i32 %n, %z
  %r = or i32 %c, %s
  ret i32 %r
}

define i32 @fires.fold-or-merge-frozen(ptr %p, i32 %x, i32 %y, i32 %z) {
  %n = xor i32 %x, -1
  %s = and i32 %y, %x
  %c = and i32 %n, %z
  %r = or i32 %c, %s
  ret i32 %r
}

; The machine has and-not.
define i32 @stops.fold-or-merge-frozen(ptr %p, i32 %x, i32 %y, i32 %z) "target-features"="+bmi" {
  %n = xor i32 %x, -1
  %s = and i32 %y, %x
  %c = and i32 %n, %z
  %r = or i32 %c, %s
  ret i32 %r
}

define i32 @fires.fold-xor-merge(ptr %p, i32 %x, i32 %y, i32 noundef %z) {
  %n = xor i32 %x, -1
  %s = and i32 %y, %x
  %c = and i32 %n, %z
  %r = xor i32 %c, %s
  ret i32 %r
}

; %z may be undef.
define i32 @stops.fold-xor-merge(ptr %p, i32 %x, i32 %y, i32 %z) {
  %n = xor i32 %x, -1
  %s = and i32 %y, %x
  %c = and i32 %n, %z
  %r = xor i32 %c, %s
  ret i32 %r
}

define i32 @fires.fold-xor-merge-frozen(ptr %p, i32 %x, i32 %y, i32 %z) {
  %n = xor i32 %x, -1
  %s = and i32 %y, %x
  %c = and i32 %n, %z
  %r = xor i32 %c, %s
  ret i32 %r
}

; %s has another use.
define i32 @stops.fold-xor-merge-frozen(ptr %p, i32 %x, i32 %y, i32 %z) {
  %n = xor i32 %x, -1
  %s = and i32 %y, %x
  %c = and i32 %n, %z
  %r = xor i32 %c, %s
  store i32 %s, ptr %p
  ret i32 %r
}

define i32 @fires.fold-add-merge(ptr %p, i32 %x, i32 %y, i32 noundef %z) {
  %n = xor i32 %x, -1
  %s = and i32 %y, %x
  %c = and i32 %n, %z
  %r = add i32 %c, %s
  ret i32 %r
}

; %z may be undef.
define i32 @stops.fold-add-merge(ptr %p, i32 %x, i32 %y, i32 %z) {
  %n = xor i32 %x, -1
  %s = and i32 %y, %x
  %c = and i32 %n, %z
  %r = add i32 %c, %s
  ret i32 %r
}

define i32 @fires.fold-add-merge-frozen(ptr %p, i32 %x, i32 %y, i32 %z) {
  %n = xor i32 %x, -1
  %s = and i32 %y, %x
  %c = and i32 %n, %z
  %r = add i32 %c, %s
  ret i32 %r
}

; %s has another use.
define i32 @stops.fold-add-merge-frozen(ptr %p, i32 %x, i32 %y, i32 %z) {
  %n = xor i32 %x, -1
  %s = and i32 %y, %x
  %c = and i32 %n, %z
  %r = add i32 %c, %s
  store i32 %s, ptr %p
  ret i32 %r
}

define i32 @fires.unfold-constant-merge(ptr %p, i32 %y, i32 %z) {
  %d = xor i32 %y, %z
  %m = and i32 %d, 65280
  %r = xor i32 %z, %m
  ret i32 %r
}

; %d has another use.
define i32 @stops.unfold-constant-merge(ptr %p, i32 %y, i32 %z) {
  %d = xor i32 %y, %z
  %m = and i32 %d, 65280
  %r = xor i32 %z, %m
  store i32 %d, ptr %p
  ret i32 %r
}

define i32 @fires.unfold-merge(ptr %p, i32 noundef %x, i32 %y, i32 %z) "target-features"="+bmi" {
  %d = xor i32 %y, %z
  %m = and i32 %x, %d
  %r = xor i32 %z, %m
  ret i32 %r
}

; %x may be undef.
define i32 @stops.unfold-merge(ptr %p, i32 %x, i32 %y, i32 %z) "target-features"="+bmi" {
  %d = xor i32 %y, %z
  %m = and i32 %x, %d
  %r = xor i32 %z, %m
  ret i32 %r
}

define i32 @fires.unfold-merge-frozen(ptr %p, i32 %x, i32 %y, i32 %z) "target-features"="+bmi" {
  %d = xor i32 %y, %z
  %m = and i32 %x, %d
  %r = xor i32 %z, %m
  ret i32 %r
}

; The machine has no and-not.
define i32 @stops.unfold-merge-frozen(ptr %p, i32 %x, i32 %y, i32 %z) {
  %d = xor i32 %y, %z
  %m = and i32 %x, %d
  %r = xor i32 %z, %m
  ret i32 %r
}

define i32 @fires.xor-merge-to-or(ptr %p, i32 noundef %x, i32 %y, i32 %z) {
  %n = xor i32 %x, -1
  %s = and i32 %y, %x
  %c = and i32 %n, %z
  %r = xor i32 %c, %s
  ret i32 %r
}

; %x may be undef.
define i32 @stops.xor-merge-to-or(ptr %p, i32 %x, i32 %y, i32 %z) {
  %n = xor i32 %x, -1
  %s = and i32 %y, %x
  %c = and i32 %n, %z
  %r = xor i32 %c, %s
  ret i32 %r
}

define i32 @fires.xor-of-disjoint-to-or(i32 %x, i32 %y) {
  %a = shl i32 %x, 8
  %b = and i32 %y, 255
  %r = xor i32 %a, %b
  ret i32 %r
}

; Both may have bit 8.
define i32 @stops.xor-of-disjoint-to-or(i32 %x, i32 %y) {
  %a = shl i32 %x, 8
  %b = and i32 %y, 511
  %r = xor i32 %a, %b
  ret i32 %r
}

define i32 @fires.add-merge-to-or(ptr %p, i32 noundef %x, i32 %y, i32 %z) {
  %n = xor i32 %x, -1
  %s = and i32 %y, %x
  %c = and i32 %n, %z
  %r = add i32 %c, %s
  ret i32 %r
}

; %x may be undef.
define i32 @stops.add-merge-to-or(ptr %p, i32 %x, i32 %y, i32 %z) {
  %n = xor i32 %x, -1
  %s = and i32 %y, %x
  %c = and i32 %n, %z
  %r = add i32 %c, %s
  ret i32 %r
}

define i32 @fires.add-of-disjoint-to-or(i32 %x, i32 %y) {
  %a = shl i32 %x, 8
  %b = and i32 %y, 255
  %r = add i32 %a, %b
  ret i32 %r
}

; Both may have bit 8.
define i32 @stops.add-of-disjoint-to-or(i32 %x, i32 %y) {
  %a = shl i32 %x, 8
  %b = and i32 %y, 511
  %r = add i32 %a, %b
  ret i32 %r
}
