; Functions in which rules of rewrites/library/float/compare.opt fire that need more than their own source.

define i1 @nan-test-drops-number(float %x) {
  %r = fcmp uno float %x, 2.5
  ret i1 %r
}
