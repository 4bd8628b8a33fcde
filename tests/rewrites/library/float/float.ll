; For each rule of rewrites/library/float.opt, a function in which it fires.

define float @fneg-of-fneg(float %x) {
  %n = fneg float %x
  %r = fneg float %n
  ret float %r
}

define float @fabs-of-fabs(float %x) {
  %a = call float @llvm.fabs.f32(float %x)
  %r = call float @llvm.fabs.f32(float %a)
  ret float %r
}

define float @fabs-of-fneg(float %x) {
  %n = fneg float %x
  %r = call float @llvm.fabs.f32(float %n)
  ret float %r
}

define float @fadd-negative-zero(float %x) {
  %r = fadd float %x, -0.0
  ret float %r
}

define float @fadd-zero-nsz(float %x) {
  %r = fadd nsz float %x, 0.0
  ret float %r
}

define float @fsub-zero(float %x) {
  %r = fsub float %x, 0.0
  ret float %r
}

define float @fsub-from-zero-nsz(float %x) {
  %r = fsub nsz float 0.0, %x
  ret float %r
}

define float @fmul-one(float %x) {
  %r = fmul float %x, 1.0
  ret float %r
}

define float @fmul-minus-one(float %x) {
  %r = fmul float %x, -1.0
  ret float %r
}

define float @fdiv-one(float %x) {
  %r = fdiv float %x, 1.0
  ret float %r
}

define float @fadd-fneg(float %y, float %x) {
  %n = fneg float %y
  %r = fadd float %x, %n
  ret float %r
}

define float @fsub-fneg(float %y, float %x) {
  %n = fneg float %y
  %r = fsub float %x, %n
  ret float %r
}

define float @fmul-fnegs(float %x, float %y) {
  %m = fneg float %x
  %n = fneg float %y
  %r = fmul float %m, %n
  ret float %r
}

define float @fdiv-fnegs(float %x, float %y) {
  %m = fneg float %x
  %n = fneg float %y
  %r = fdiv float %m, %n
  ret float %r
}

define float @fmul-fneg-by-constant(float %x) {
  %n = fneg float %x
  %r = fmul float %n, 3.0
  ret float %r
}

define float @copysign-of-positive(float %x) {
  %r = call float @llvm.copysign.f32(float %x, float 3.0)
  ret float %r
}

define float @copysign-of-fabs(float %x, float %y) {
  %a = call float @llvm.fabs.f32(float %x)
  %r = call float @llvm.copysign.f32(float %a, float %y)
  ret float %r
}

define float @copysign-of-fneg(float %x, float %y) {
  %n = fneg float %x
  %r = call float @llvm.copysign.f32(float %n, float %y)
  ret float %r
}

define float @fptrunc-of-fpext(float %x) {
  %w = fpext float %x to double
  %r = fptrunc double %w to float
  ret float %r
}

define i1 @fcmp-oeq-self(float %x) {
  %r = fcmp oeq float %x, %x
  ret i1 %r
}

define i1 @fcmp-une-self(float %x) {
  %r = fcmp une float %x, %x
  ret i1 %r
}

define i1 @fcmp-olt-fnegs(float %x, float %y) {
  %m = fneg float %x
  %n = fneg float %y
  %r = fcmp olt float %m, %n
  ret i1 %r
}

define i1 @fabs-is-zero(float %x) {
  %a = call float @llvm.fabs.f32(float %x)
  %r = fcmp oeq float %a, 0.0
  ret i1 %r
}

define i1 @fabs-is-negative(float %x) {
  %a = call float @llvm.fabs.f32(float %x)
  %r = fcmp olt float %a, 0.0
  ret i1 %r
}

define i1 @not-fcmp-oeq(float %x, float %y) {
  %c = fcmp oeq float %x, %y
  %r = xor i1 %c, true
  ret i1 %r
}

define i1 @not-fcmp-une(float %x, float %y) {
  %c = fcmp une float %x, %y
  %r = xor i1 %c, true
  ret i1 %r
}

define i1 @not-fcmp-olt(float %x, float %y) {
  %c = fcmp olt float %x, %y
  %r = xor i1 %c, true
  ret i1 %r
}

define i1 @not-fcmp-ole(float %x, float %y) {
  %c = fcmp ole float %x, %y
  %r = xor i1 %c, true
  ret i1 %r
}

define double @bits-of-double-and-back(double %x) {
  %b = bitcast double %x to i64
  %r = bitcast i64 %b to double
  ret double %r
}

define i64 @double-of-bits-and-back(i64 %x) {
  %f = bitcast i64 %x to double
  %r = bitcast double %f to i64
  ret i64 %r
}

declare float @llvm.copysign.f32(float, float)
declare float @llvm.fabs.f32(float)
