; Functions in which rules of rewrites/library/bitwise/not.opt fire, each named for its rule.

define i8 @xor-constants-across-shift(i8 %x) {
  %a = xor i8 %x, 90
  call void @use(i8 %a)
  %s = lshr i8 %a, 2
  %r = xor i8 %s, 7
  ret i8 %r
}

define i8 @sink-not-into-logic(i8 %x, i8 %y) {
  %a = add i8 %x, 5
  %b = add i8 %y, 9
  %m = and i8 %a, %b
  %r = xor i8 %m, -1
  ret i8 %r
}

define i1 @sink-not-into-logical(i8 %x, i8 %y) {
  %a = icmp eq i8 %x, 5
  %b = icmp ult i8 %y, 9
  %m = select i1 %a, i1 %b, i1 false
  %r = xor i1 %m, true
  ret i1 %r
}

define i8 @sink-not-into-xor(i8 %x, i8 %y) {
  %a = add i8 %x, 5
  %m = xor i8 %a, %y
  %r = xor i8 %m, -1
  ret i8 %r
}

define i8 @sink-not-below-mask(i8 %x) {
  %a = add i8 %x, 5
  %m = and i8 %a, 60
  %r = xor i8 %m, 60
  ret i8 %r
}

define i8 @sink-not-into-add(i8 %x, i8 %y) {
  %a = xor i8 %x, 5
  %m = add i8 %a, %y
  %r = xor i8 %m, -1
  ret i8 %r
}

define i8 @sink-not-into-sub(i8 %x, i8 %y) {
  %a = xor i8 %x, 5
  %m = sub i8 %a, %y
  %r = xor i8 %m, -1
  ret i8 %r
}

define i8 @sink-not-into-ashr(i8 %x, i8 %n) {
  %a = add i8 %x, 5
  %m = ashr i8 %a, %n
  %r = xor i8 %m, -1
  ret i8 %r
}

define i8 @sink-not-into-lshr(i1 %c, i8 %n) {
  %a = select i1 %c, i8 90, i8 37
  %m = lshr i8 %a, %n
  %r = xor i8 %m, -1
  ret i8 %r
}

define i8 @sink-not-into-select(i1 %c, i8 %x, i8 %y) {
  %a = add i8 %x, 5
  %b = xor i8 %y, 9
  %m = select i1 %c, i8 %a, i8 %b
  %r = xor i8 %m, -1
  ret i8 %r
}

define i8 @sink-not-into-cast(i32 %x, i32 %y) {
  %a = add i32 %x, 5
  %b = xor i32 %y, 9
  %m = call i32 @llvm.smax.i32(i32 %a, i32 %b)
  %t = trunc i32 %m to i8
  %r = xor i8 %t, -1
  ret i8 %r
}

define i32 @sink-not-into-non-negative-zext(i8 %x) {
  %a = sub i8 40, %x
  %m = zext nneg i8 %a to i32
  %r = xor i32 %m, -1
  ret i32 %r
}

define i8 @sink-not-into-disjoint-or(i8 %x, i8 %y) {
  %a = add i8 %x, 5
  %m = or disjoint i8 %a, %y
  %r = xor i8 %m, -1
  ret i8 %r
}

declare i32 @llvm.smax.i32(i32, i32)
declare void @use(i8)

define i8 @de-morgan-with-free-operand(i1 %c, i8 %y) {
  %n = xor i1 %c, true
  %mask = sext i1 %n to i8
  %fits = icmp ule i8 %y, %mask
  %other = sext i1 %fits to i8
  %r = or i8 %mask, %other
  ret i8 %r
}
