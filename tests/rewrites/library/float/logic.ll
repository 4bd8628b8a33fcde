; Functions in which rules of rewrites/library/float/logic.opt fire that need more than their own source.

define i1 @logical-fcmp-without-flags(float %x, float %y) {
  %less = fcmp olt float %x, %y
  %equal = fcmp nnan oeq float %x, %y
  %r = select i1 %less, i1 true, i1 %equal
  ret i1 %r
}
