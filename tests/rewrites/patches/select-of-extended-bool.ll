; For each rule, a function in which it fires and a near miss in which it does not.

define i32 @fires.sext-out-of-true-arm(i1 %c, i1 %x) {
  %e = sext i1 %x to i32
  %r = select i1 %c, i32 %e, i32 -1
  ret i32 %r
}

; 1 is not the sext of an i1.
define i32 @stops.sext-out-of-true-arm(i1 %c, i1 %x) {
  %e = sext i1 %x to i32
  %r = select i1 %c, i32 %e, i32 1
  ret i32 %r
}

define <4 x i32> @fires.vector-sext-out-of-true-arm(i1 %c, <4 x i1> %x) {
  %e = sext <4 x i1> %x to <4 x i32>
  %r = select i1 %c, <4 x i32> %e, <4 x i32> splat (i32 -1)
  ret <4 x i32> %r
}

; 1 is not the sext of an i1.
define <4 x i32> @stops.vector-sext-out-of-true-arm(i1 %c, <4 x i1> %x) {
  %e = sext <4 x i1> %x to <4 x i32>
  %r = select i1 %c, <4 x i32> %e, <4 x i32> splat (i32 1)
  ret <4 x i32> %r
}

define i32 @fires.sext-out-of-false-arm(i1 %c, i8 %x) {
  %e = sext i8 %x to i32
  %r = select i1 %c, i32 -128, i32 %e
  ret i32 %r
}

; 128 is not the sext of an i8.
define i32 @stops.sext-out-of-false-arm(i1 %c, i8 %x) {
  %e = sext i8 %x to i32
  %r = select i1 %c, i32 128, i32 %e
  ret i32 %r
}

define <4 x i32> @fires.vector-sext-out-of-false-arm(i1 %c, <4 x i8> %x) {
  %e = sext <4 x i8> %x to <4 x i32>
  %r = select i1 %c, <4 x i32> splat (i32 -128), <4 x i32> %e
  ret <4 x i32> %r
}

; 128 is not the sext of an i8.
define <4 x i32> @stops.vector-sext-out-of-false-arm(i1 %c, <4 x i8> %x) {
  %e = sext <4 x i8> %x to <4 x i32>
  %r = select i1 %c, <4 x i32> splat (i32 128), <4 x i32> %e
  ret <4 x i32> %r
}

define i32 @fires.zext-out-of-true-arm(i1 %c, i1 %x) {
  %e = zext i1 %x to i32
  %r = select i1 %c, i32 %e, i32 1
  ret i32 %r
}

; -1 is not the zext of an i1.
define i32 @stops.zext-out-of-true-arm(i1 %c, i1 %x) {
  %e = zext i1 %x to i32
  %r = select i1 %c, i32 %e, i32 -1
  ret i32 %r
}

define <4 x i32> @fires.vector-zext-out-of-true-arm(i1 %c, <4 x i1> %x) {
  %e = zext <4 x i1> %x to <4 x i32>
  %r = select i1 %c, <4 x i32> %e, <4 x i32> splat (i32 1)
  ret <4 x i32> %r
}

; -1 is not the zext of an i1.
define <4 x i32> @stops.vector-zext-out-of-true-arm(i1 %c, <4 x i1> %x) {
  %e = zext <4 x i1> %x to <4 x i32>
  %r = select i1 %c, <4 x i32> %e, <4 x i32> splat (i32 -1)
  ret <4 x i32> %r
}

define i32 @fires.zext-out-of-false-arm(i1 %c, i8 %x) {
  %e = zext i8 %x to i32
  %r = select i1 %c, i32 255, i32 %e
  ret i32 %r
}

; 256 is not the zext of an i8.
define i32 @stops.zext-out-of-false-arm(i1 %c, i8 %x) {
  %e = zext i8 %x to i32
  %r = select i1 %c, i32 256, i32 %e
  ret i32 %r
}

define <4 x i32> @fires.vector-zext-out-of-false-arm(i1 %c, <4 x i8> %x) {
  %e = zext <4 x i8> %x to <4 x i32>
  %r = select i1 %c, <4 x i32> splat (i32 255), <4 x i32> %e
  ret <4 x i32> %r
}

; 256 is not the zext of an i8.
define <4 x i32> @stops.vector-zext-out-of-false-arm(i1 %c, <4 x i8> %x) {
  %e = zext <4 x i8> %x to <4 x i32>
  %r = select i1 %c, <4 x i32> splat (i32 256), <4 x i32> %e
  ret <4 x i32> %r
}
