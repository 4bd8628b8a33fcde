; For each rule of rewrites/library/select.opt, a function in which it fires.

define i32 @select-true(i32 %x, i32 %y) {
  %r = select i1 true, i32 %x, i32 %y
  ret i32 %r
}

define i32 @select-false(i32 %x, i32 %y) {
  %r = select i1 false, i32 %x, i32 %y
  ret i32 %r
}

define i32 @select-same(i1 %c, i32 %x) {
  %r = select i1 %c, i32 %x, i32 %x
  ret i32 %r
}

define i32 @select-on-not(i1 %c, i32 %x, i32 %y) {
  %n = xor i1 %c, true
  %r = select i1 %n, i32 %x, i32 %y
  ret i32 %r
}

define i1 @select-true-false(i1 %c) {
  %r = select i1 %c, i1 true, i1 false
  ret i1 %r
}

define i1 @select-false-true(i1 %c) {
  %r = select i1 %c, i1 false, i1 true
  ret i1 %r
}

define i32 @select-one-zero(i1 %c) {
  %r = select i1 %c, i32 1, i32 0
  ret i32 %r
}

define i32 @select-all-ones-zero(i1 %c) {
  %r = select i1 %c, i32 -1, i32 0
  ret i32 %r
}

define i1 @select-to-and(i1 %c, i1 noundef %x) {
  %r = select i1 %c, i1 %x, i1 false
  ret i1 %r
}

define i1 @select-to-or(i1 %c, i1 noundef %x) {
  %r = select i1 %c, i1 true, i1 %x
  ret i1 %r
}

define i32 @select-on-eq(i32 %x, i32 %y) {
  %c = icmp eq i32 %x, %y
  %r = select i1 %c, i32 %x, i32 %y
  ret i32 %r
}

define i32 @select-on-ne(i32 %x, i32 %y) {
  %c = icmp ne i32 %x, %y
  %r = select i1 %c, i32 %x, i32 %y
  ret i32 %r
}

define i32 @select-in-true-arm(i1 %c, i32 %x, i32 %y, i32 %z) {
  %s = select i1 %c, i32 %x, i32 %y
  %r = select i1 %c, i32 %s, i32 %z
  ret i32 %r
}

define i32 @select-in-false-arm(i1 %c, i32 %x, i32 %y, i32 %z) {
  %s = select i1 %c, i32 %x, i32 %y
  %r = select i1 %c, i32 %z, i32 %s
  ret i32 %r
}

define i32 @trunc-of-constant-choice(i1 %c) {
  %s = select i1 %c, i64 3, i64 5
  %r = trunc i64 %s to i32
  ret i32 %r
}

define i64 @zext-of-constant-choice(i1 %c) {
  %s = select i1 %c, i32 3, i32 5
  %r = zext i32 %s to i64
  ret i64 %r
}

define i64 @sext-of-constant-choice(i1 %c) {
  %s = select i1 %c, i32 -3, i32 1
  %r = sext i32 %s to i64
  ret i64 %r
}

define i32 @add-to-constant-choice(i1 %c) {
  %s = select i1 %c, i32 3, i32 5
  %r = add i32 %s, 12
  ret i32 %r
}

define i32 @mask-constant-choice(i1 %c) {
  %s = select i1 %c, i32 3, i32 5
  %r = and i32 %s, 12
  ret i32 %r
}

define i1 @eq-true-arm(i1 %c) {
  %s = select i1 %c, i32 3, i32 5
  %r = icmp eq i32 %s, 3
  ret i1 %r
}

define i1 @eq-false-arm(i1 %c) {
  %s = select i1 %c, i32 3, i32 5
  %r = icmp eq i32 %s, 5
  ret i1 %r
}

define i1 @ne-true-arm(i1 %c) {
  %s = select i1 %c, i32 3, i32 5
  %r = icmp ne i32 %s, 3
  ret i1 %r
}

define i1 @ne-false-arm(i1 %c) {
  %s = select i1 %c, i32 3, i32 5
  %r = icmp ne i32 %s, 5
  ret i1 %r
}
