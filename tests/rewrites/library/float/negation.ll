; Functions in which rules of rewrites/library/float/negation.opt fire that need more than their own source.

define float @fneg-into-factor-or-dividend(float %x, float %y) {
  %n = fneg float %x
  %q = fdiv float %n, %y
  %r = fneg float %q
  ret float %r
}

define double @fneg-into-resize(float %x) {
  %n = fneg float %x
  %w = fpext float %n to double
  %r = fneg double %w
  ret double %r
}

define float @fneg-into-copysign(float %x, float %y) {
  %n = fneg float %y
  %c = call float @llvm.copysign.f32(float %x, float %n)
  %r = fneg float %c
  ret float %r
}

declare float @llvm.copysign.f32(float, float)
