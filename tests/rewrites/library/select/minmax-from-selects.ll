; Functions in which the rules of rewrites/library/select/minmax-from-selects.opt fire that need more than their own source.

define i8 @select-to-unsigned-minmax-with-predecessor(i8 %x, i8 range(i8 1, 0) %y) {
  %c = icmp ult i8 %x, %y
  %n = add i8 %y, -1
  %r = select i1 %c, i8 %x, i8 %n
  ret i8 %r
}
