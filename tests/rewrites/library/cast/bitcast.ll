; Functions in which rules of rewrites/library/cast/bitcast.opt fire, each named for its rule.

define float @bitcast-into-true-arm(i1 %c, float %x, i32 %y) {
  %b = bitcast float %x to i32
  %s = select i1 %c, i32 %b, i32 %y
  %r = bitcast i32 %s to float
  ret float %r
}

define float @bitcast-into-false-arm(i1 %c, float %x, i32 %y) {
  %b = bitcast float %x to i32
  %s = select i1 %c, i32 %y, i32 %b
  %r = bitcast i32 %s to float
  ret float %r
}

define i8 @quarter-to-lane(<4 x i8> %x) {
  %b = bitcast <4 x i8> %x to i32
  %a = lshr i32 %b, 16
  %r = trunc i32 %a to i8
  ret i8 %r
}

define i8 @half-of-lane-to-lane(<2 x i16> %x) {
  %b = bitcast <2 x i16> %x to i32
  %a = lshr i32 %b, 8
  %r = trunc i32 %a to i8
  ret i8 %r
}
