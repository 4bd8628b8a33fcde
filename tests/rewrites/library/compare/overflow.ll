; Functions in which the rules of rewrites/library/compare/overflow.opt fire that need more than their own source.

define i1 @sum-wraps-by-complement(i8 %x, i8 %y) {
  %s = sub i8 20, %x
  %a = add i8 %s, %y
  %r = icmp ult i8 %a, %s
  ret i1 %r
}

define i1 @difference-with-nonzero-wraps(i8 %x, i8 range(i8 1, 0) %y) {
  %a = sub i8 %x, %y
  %r = icmp uge i8 %a, %x
  ret i1 %r
}

define i1 @survives-trunc-and-sext(i32 %x) {
  %t = trunc i32 %x to i8
  call void @use.i8(i8 %t)
  %a = sext i8 %t to i32
  %r = icmp eq i32 %a, %x
  ret i1 %r
}

declare void @use.i8(i8)
