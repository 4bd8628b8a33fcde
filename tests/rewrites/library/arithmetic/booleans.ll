; Functions in which rules of rewrites/library/arithmetic/booleans.opt fire, each named for its rule.

define i8 @sub-select-from-condition(i1 %c) {
  %s = select i1 %c, i8 5, i8 9
  %e = zext i1 %c to i8
  %r = sub i8 %e, %s
  ret i8 %r
}
