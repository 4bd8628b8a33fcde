; Functions in which the rules of condition/negation.opt that need more than their own source fire, each named for its rule.

define i1 @invert-shared-comparison(i8 %x, i8 %y) {
  %p = icmp ult i8 %x, %y
  call void @use(i1 %p)
  %n = xor i1 %p, true
  %q = icmp ne i8 %x, %y
  call void @use(i1 %q)
  %r = and i1 %q, %n
  ret i1 %r
}

define i1 @unless-shared-comparison(i8 %x, i8 %y) {
  %p = icmp ult i8 %x, %y
  call void @use(i1 %p)
  %q = icmp ne i8 %x, %y
  %r = select i1 %p, i1 false, i1 %q
  ret i1 %r
}

define i1 @if-shared-comparison(i8 %x, i8 %y) {
  %p = icmp ule i8 %x, %y
  call void @use(i1 %p)
  %q = icmp eq i8 %x, %y
  %r = select i1 %p, i1 %q, i1 true
  ret i1 %r
}

define i1 @lift-not-from-guarded(i1 %a, i1 %b) {
  %k = and i1 %a, %b
  %n = xor i1 %k, true
  %r = select i1 %a, i1 true, i1 %n
  ret i1 %r
}

define i8 @select-on-logic-with-not(i1 %a, i8 %w, i8 %x, i8 %y, i8 %z) {
  %p = icmp ult i8 %x, %y
  %n = xor i1 %a, true
  %k = select i1 %p, i1 %n, i1 false
  %r = select i1 %k, i8 %z, i8 %w
  ret i8 %r
}

declare void @use(i1)
