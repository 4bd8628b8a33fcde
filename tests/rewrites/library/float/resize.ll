; Functions in which rules of rewrites/library/float/resize.opt fire that need more than their own source.

define float @fptrunc-into-sign-change(float %x) {
  %w = fpext float %x to double
  %n = fneg double %w
  %r = fptrunc double %n to float
  ret float %r
}
