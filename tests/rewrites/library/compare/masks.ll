; Functions in which the rules of rewrites/library/compare/masks.opt fire that need more than their own source.

define i1 @within-decremented-power-of-two(i8 %x, i8 %n) {
  %p = lshr i8 64, %n
  %m = add i8 %p, -1
  %a = and i8 %x, %m
  %r = icmp eq i8 %a, %x
  ret i1 %r
}

define i1 @toggled-bit-is-clear(i8 %x, i8 %n) {
  %p = shl nuw i8 1, %n
  %t = add i8 %x, %p
  call void @use.i8(i8 %t)
  %a = and i8 %t, %p
  %r = icmp eq i8 %a, 0
  ret i1 %r
}

define i1 @toggled-bit-is-set(i8 %x, i8 %n) {
  %p = lshr i8 64, %n
  %t = add i8 %x, %p
  call void @use.i8(i8 %t)
  %a = and i8 %t, %p
  %r = icmp eq i8 %a, %p
  ret i1 %r
}

declare void @use.i8(i8)
