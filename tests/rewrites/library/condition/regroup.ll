; Functions in which the rules of condition/regroup.opt that need more than their own source fire, each named for its rule.

define i1 @join-with-first-condition(i1 %a, i8 %x) {
  %p = icmp ugt i8 %x, 3
  %k = and i1 %p, %a
  %q = icmp ult i8 %x, 9
  %r = and i1 %k, %q
  ret i1 %r
}

define i1 @join-with-second-condition(i1 %a, i8 %x) {
  %p = icmp ugt i8 %x, 3
  %k = and i1 %a, %p
  %q = icmp ult i8 %x, 9
  %r = and i1 %k, %q
  ret i1 %r
}

define i1 @join-with-guarded(i1 %a, i8 %x, i8 %y) {
  %p = icmp eq i8 %x, 0
  %k = select i1 %a, i1 %p, i1 false
  %q = icmp eq i8 %y, 0
  %r = and i1 %k, %q
  ret i1 %r
}

define i1 @join-guard-with-next(i1 %a, i8 %x) {
  %p = icmp ugt i8 %x, 3
  %q = icmp ult i8 %x, 9
  %k = select i1 %q, i1 %a, i1 false
  %r = select i1 %p, i1 %k, i1 false
  ret i1 %r
}

define i1 @join-guard-with-last(i1 %a, i8 %x, i8 %y) {
  %p = icmp eq i8 %x, 0
  %q = icmp ult i8 %y, %x
  %k = and i1 %a, %q
  %r = select i1 %p, i1 %k, i1 false
  ret i1 %r
}

define i1 @join-second-guard-with-guarded(i1 %a, i8 %x, i8 %y) {
  %p = icmp eq i8 %x, 0
  %k = and i1 %a, %p
  %q = icmp ult i8 %y, %x
  %r = select i1 %k, i1 %q, i1 false
  ret i1 %r
}

define i1 @distribute-guard(i1 %a, i8 %x) {
  %u = and i8 %x, 6
  %p = icmp eq i8 %u, 2
  %v = and i8 %x, 12
  %q = icmp eq i8 %v, 4
  %k = or i1 %q, %a
  %r = select i1 %p, i1 %k, i1 false
  ret i1 %r
}

define i8 @split-select-on-conjunction(i1 %a, i8 %x, i8 %y) {
  %p = icmp slt i8 %x, %y
  %k = select i1 %a, i1 %p, i1 false
  %r = select i1 %k, i8 %x, i8 %y
  ret i8 %r
}

define i8 @split-select-on-disjunction(i1 %a, i8 %x, i8 %y) {
  %p = icmp slt i8 %x, %y
  %k = select i1 %a, i1 true, i1 %p
  %r = select i1 %k, i8 %x, i8 %y
  ret i8 %r
}

define i1 @unsigned-offset-in-logic(i8 %x) {
  %u = add i8 %x, 5
  %p = icmp slt i8 %u, 20
  %q = icmp ult i8 %x, 40
  %r = and i1 %p, %q
  ret i1 %r
}
