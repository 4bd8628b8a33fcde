; Functions in which the rules of condition/boolean-select.opt that need more than their own source fire, each named for its rule.

define i1 @condition-in-true-arm-select(i1 %a, i1 %b, i1 %c) {
  %s = select i1 %a, i1 %c, i1 false
  %r = select i1 %c, i1 %s, i1 %b
  ret i1 %r
}

define i1 @condition-in-false-arm-select(i1 %a, i1 %b, i1 %c) {
  %s = select i1 %a, i1 true, i1 %c
  %r = select i1 %c, i1 %b, i1 %s
  ret i1 %r
}

define i1 @conjunct-as-false-arm(i1 %a, i1 %b, i1 %c) {
  %n = xor i1 %b, true
  %s = and i1 %n, %a
  %r = select i1 %s, i1 %c, i1 %a
  ret i1 %r
}

define i1 @disjunct-as-true-arm(i1 %a, i1 %b, i1 %c) {
  %n = xor i1 %b, true
  %s = or i1 %n, %a
  %r = select i1 %s, i1 %a, i1 %c
  ret i1 %r
}

define i1 @arm-under-complemented-guard(i1 %a, i1 %b) {
  %s = select i1 %b, i1 %a, i1 true
  %r = select i1 %s, i1 false, i1 %a
  ret i1 %r
}
