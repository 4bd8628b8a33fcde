; For each rule, a function in which it fires and a near miss in which it does not.

define float @fires.fsub-from-negative-zero(float %x) {
  %r = fsub float -0.0, %x
  ret float %r
}

; 0.0 - 0.0 is not -0.0.
define float @stops.fsub-from-negative-zero(float %x) {
  %r = fsub float 0.0, %x
  ret float %r
}

define float @fires.fneg-out-of-true-arm(ptr %p, i1 %c, float %x, float %y) {
  %a = fdiv float %x, %y
  %n = fneg float %a
  %r = select i1 %c, float %n, float 3.0
  ret float %r
}

; The operand can absorb the negation.
define float @stops.fneg-out-of-true-arm(ptr %p, i1 %c, float %x, float %y) {
  %a = fadd float %x, %y
  %n = fneg float %a
  %r = select i1 %c, float %n, float 3.0
  ret float %r
}

define float @fires.fabs-out-of-true-arm(ptr %p, i1 %c, float %x, float %y) {
  %a = fadd float %x, %y
  %n = call float @llvm.fabs.f32(float %a)
  %r = select i1 %c, float %n, float 3.0
  ret float %r
}

; The operand can absorb the absolute value.
define float @stops.fabs-out-of-true-arm(ptr %p, i1 %c, float %x, float %y) {
  %a = fmul float %x, %y
  %n = call float @llvm.fabs.f32(float %a)
  %r = select i1 %c, float %n, float 3.0
  ret float %r
}

define float @fires.fneg-out-of-false-arm(ptr %p, i1 %c, float %x, float %y) {
  %a = fdiv float %x, %y
  %n = fneg float %a
  %r = select i1 %c, float 3.0, float %n
  ret float %r
}

; The operand can absorb the negation.
define float @stops.fneg-out-of-false-arm(ptr %p, i1 %c, float %x, float %y) {
  %a = call float @llvm.amdgcn.rcp.f32(float %x)
  %n = fneg float %a
  %r = select i1 %c, float 3.0, float %n
  ret float %r
}

define float @fires.fabs-out-of-false-arm(ptr %p, i1 %c, float %x, float %y) {
  %a = fadd float %x, %y
  %n = call float @llvm.fabs.f32(float %a)
  %r = select i1 %c, float 3.0, float %n
  ret float %r
}

; The constant has its sign bit set.
define float @stops.fabs-out-of-false-arm(ptr %p, i1 %c, float %x, float %y) {
  %a = fadd float %x, %y
  %n = call float @llvm.fabs.f32(float %a)
  %r = select i1 %c, float -0.0, float %n
  ret float %r
}

define float @fires.fneg-out-of-both-arms(ptr %p, i1 %c, float %x, float %y) {
  %m = fneg float %x
  %n = fneg float %y
  %r = select i1 %c, float %m, float %n
  ret float %r
}

; Both arms have other uses.
define float @stops.fneg-out-of-both-arms(ptr %p, i1 %c, float %x, float %y) {
  %m = fneg float %x
  %n = fneg float %y
  %r = select i1 %c, float %m, float %n
  store volatile float %m, ptr %p
  store volatile float %n, ptr %p
  ret float %r
}

define float @fires.fabs-out-of-both-arms(ptr %p, i1 %c, float %x, float %y) {
  %m = call float @llvm.fabs.f32(float %x)
  %n = call float @llvm.fabs.f32(float %y)
  %r = select i1 %c, float %m, float %n
  ret float %r
}

; Both arms have other uses.
define float @stops.fabs-out-of-both-arms(ptr %p, i1 %c, float %x, float %y) {
  %m = call float @llvm.fabs.f32(float %x)
  %n = call float @llvm.fabs.f32(float %y)
  %r = select i1 %c, float %m, float %n
  store volatile float %m, ptr %p
  store volatile float %n, ptr %p
  ret float %r
}

define float @fires.fneg-into-fadd(ptr %p, float %x, float %y) {
  %a = fadd nsz float %x, %y
  %r = fneg float %a
  ret float %r
}

; Nothing is `nsz`.
define float @stops.fneg-into-fadd(ptr %p, float %x, float %y) {
  %a = fadd float %x, %y
  %r = fneg float %a
  ret float %r
}

define float @fires.fneg-into-fsub(ptr %p, float %x, float %y) {
  %a = fsub float %x, %y
  %r = fneg nsz float %a
  ret float %r
}

; Nothing is `nsz`.
define float @stops.fneg-into-fsub(ptr %p, float %x, float %y) {
  %a = fsub float %x, %y
  %r = fneg float %a
  ret float %r
}

define float @fires.fneg-into-fmul(ptr %p, float %x, float %y) {
  %a = fmul float %x, %y
  %r = fneg float %a
  ret float %r
}

; %a has another use.
define float @stops.fneg-into-fmul(ptr %p, float %x, float %y) {
  %a = fmul float %x, %y
  %r = fneg float %a
  store float %a, ptr %p
  ret float %r
}

define float @fires.fneg-into-fma(ptr %p, float %x, float %y) {
  %a = call nsz float @llvm.fma.f32(float %x, float 5.0, float %y)
  %r = fneg float %a
  ret float %r
}

; Nothing is `nsz`.
define float @stops.fneg-into-fma(ptr %p, float %x, float %y) {
  %a = call float @llvm.fma.f32(float %x, float 5.0, float %y)
  %r = fneg float %a
  ret float %r
}

define float @fires.fneg-into-fmuladd(ptr %p, float %x, float %y) {
  %a = call nsz float @llvm.fmuladd.f32(float %x, float 5.0, float %y)
  %r = fneg float %a
  ret float %r
}

; Nothing is `nsz`.
define float @stops.fneg-into-fmuladd(ptr %p, float %x, float %y) {
  %a = call float @llvm.fmuladd.f32(float %x, float 5.0, float %y)
  %r = fneg float %a
  ret float %r
}

define float @fires.fneg-into-sin(ptr %p, float %x) {
  %a = call float @llvm.sin.f32(float %x)
  %r = fneg float %a
  ret float %r
}

; %a has another use.
define float @stops.fneg-into-sin(ptr %p, float %x) {
  %a = call float @llvm.sin.f32(float %x)
  %r = fneg float %a
  store float %a, ptr %p
  ret float %r
}

define float @fires.fneg-into-amdgcn-sin(ptr %p, float %x) {
  %a = call float @llvm.amdgcn.sin.f32(float %x)
  %r = fneg float %a
  ret float %r
}

; %a has another use.
define float @stops.fneg-into-amdgcn-sin(ptr %p, float %x) {
  %a = call float @llvm.amdgcn.sin.f32(float %x)
  %r = fneg float %a
  store float %a, ptr %p
  ret float %r
}

define float @fires.fneg-into-rcp(ptr %p, float %x) {
  %a = call float @llvm.amdgcn.rcp.f32(float %x)
  %r = fneg float %a
  ret float %r
}

; %a has another use.
define float @stops.fneg-into-rcp(ptr %p, float %x) {
  %a = call float @llvm.amdgcn.rcp.f32(float %x)
  %r = fneg float %a
  store float %a, ptr %p
  ret float %r
}

define float @fires.fneg-into-rcp-legacy(ptr %p, float %x) {
  %a = call float @llvm.amdgcn.rcp.legacy.f32(float %x)
  %r = fneg float %a
  ret float %r
}

; %a has another use.
define float @stops.fneg-into-rcp-legacy(ptr %p, float %x) {
  %a = call float @llvm.amdgcn.rcp.legacy.f32(float %x)
  %r = fneg float %a
  store float %a, ptr %p
  ret float %r
}

define float @fires.fneg-into-fmul-legacy(ptr %p, float %x, float %y) {
  %a = call nsz float @llvm.amdgcn.fmul.legacy(float %x, float %y)
  %r = fneg float %a
  ret float %r
}

; Nothing is `nsz`.
define float @stops.fneg-into-fmul-legacy(ptr %p, float %x, float %y) {
  %a = call float @llvm.amdgcn.fmul.legacy(float %x, float %y)
  %r = fneg float %a
  ret float %r
}

define float @fires.fabs-into-fmul(ptr %p, float %x, float %y) {
  %a = fmul nnan float %x, %y
  %r = call float @llvm.fabs.f32(float %a)
  ret float %r
}

; Nothing is `nnan`.
define float @stops.fabs-into-fmul(ptr %p, float %x, float %y) {
  %a = fmul float %x, %y
  %r = call float @llvm.fabs.f32(float %a)
  ret float %r
}

declare float @llvm.fabs.f32(float)
declare float @llvm.sin.f32(float)
declare float @llvm.amdgcn.sin.f32(float)
declare float @llvm.amdgcn.rcp.f32(float)
declare float @llvm.amdgcn.rcp.legacy.f32(float)
declare float @llvm.amdgcn.fmul.legacy(float, float)
declare float @llvm.fma.f32(float, float, float)
declare float @llvm.fmuladd.f32(float, float, float)
