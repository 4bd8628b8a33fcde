; Functions in which the rules of condition/implied.opt that need more than their own source fire, each named for its rule.

define i1 @and-keeps-stronger(i1 %a) {
  %r = select i1 %a, i1 true, i1 false
  ret i1 %r
}
