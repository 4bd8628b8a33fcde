; Functions in which rules of rewrites/library/bitwise/casts.opt fire, each named for its rule.

define i32 @narrow-masked-operation(i8 %x, i8 %y) {
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %s = add i32 %a, %b
  %r = and i32 %s, 63
  ret i32 %r
}

define i32 @narrow-masked-minuend(i8 %x, i8 %y) {
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %s = sub i32 %a, %b
  %r = and i32 %s, 63
  ret i32 %r
}

define i32 @narrow-masked-subtrahend(i8 %x, i8 %y) {
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %k = shl i32 %b, 2
  %s = sub i32 %k, %a
  %r = and i32 %s, 63
  ret i32 %r
}

define i32 @narrow-and-with-zext(i8 %x, i8 %y) {
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %s = add i32 %b, 77
  %r = and i32 %a, %s
  ret i32 %r
}
