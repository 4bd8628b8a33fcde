; Functions in which the rules of rewrites/library/select/nested.opt fire that need more than their own source.

define i8 @select-implied-in-false-arm(i8 noundef %v, i8 noundef %w, i8 %x, i8 %y, i8 %z) {
  %c = icmp ule i8 %v, %w
  call void @use.i1(i1 %c)
  %d = icmp ult i8 %v, %w
  %s = select i1 %d, i8 %x, i8 %y
  %r = select i1 %c, i8 %z, i8 %s
  ret i8 %r
}

define i8 @select-on-exclusive-or-taken-apart(i8 %v, i8 %x, i8 %y, i8 %z) {
  %a = icmp ult i8 %v, 10
  %b = icmp ult i8 %v, 50
  %c = xor i1 %a, %b
  %s = select i1 %a, i8 %x, i8 %y
  %r = select i1 %c, i8 %z, i8 %s
  ret i8 %r
}

define i8 @select-sharing-crossed-arm(i1 %c, i8 %v, i8 %x, i8 %y) {
  %e = icmp ult i8 %v, 20
  %d = icmp ult i8 %v, 10
  %s = select i1 %d, i8 %x, i8 %y
  %r = select i1 %e, i8 %s, i8 %x
  ret i8 %r
}

declare void @use.i1(i1)
