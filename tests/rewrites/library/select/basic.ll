; Functions in which the rules of rewrites/library/select/basic.opt fire that need more than their own source.

define i8 @select-on-inverse-of-shared-comparison(i8 %x) {
  %c = icmp ne i8 %x, 2
  call void @use.i1(i1 %c)
  %a = add i8 %x, 3
  %b = xor i8 %a, 12
  %r = select i1 %c, i8 %b, i8 9
  ret i8 %r
}

declare void @use.i1(i1)
