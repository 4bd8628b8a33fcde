; Functions in which rules of rewrites/library/float/select.opt fire, each named for its rule.

define float @sign-change-into-select(i1 %c, float %x, float %y) {
  %m = fneg float %x
  %n = fmul float %y, 3.0
  %s = select i1 %c, float %m, float %n
  %r = fneg float %s
  ret float %r
}
