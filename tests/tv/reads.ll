; Parameters that may be undef, and which of the target's reads the source must follow.

; The target reads each parameter once, so undef adds nothing to the float identity.
; expect: proved
define double @src_read_once(double %x, double %y, double %z) {
  %sum = call nsz double @llvm.fmuladd(double %x, double %y, double %z)
  %r = fneg double %sum
  ret double %r
}
define double @tgt_read_once(double %x, double %y, double %z) {
  %nx = fneg double %x
  %nz = fneg double %z
  %r = call nsz double @llvm.fmuladd(double %nx, double %y, double %nz)
  ret double %r
}

; One read is enough to go wrong where undef is undefined behaviour.
; expect: refuted undefined-behaviour
define i1 @src_one_read_must_be_defined(i1 %c) {
  %poison.traps = select i1 %c, i8 1, i8 1
  %unused = udiv i8 1, %poison.traps
  ret i1 true
}
define i1 @tgt_one_read_must_be_defined(i1 %c) {
  br i1 %c, label %end, label %end
end:
  ret i1 true
}

; The two sides read %x in opposite orders, under arithmetic that cannot be undone.
; expect: proved
define <2 x i1> @src_other_order(<2 x double> %x) {
  %negated = fneg <2 x double> %x
  %sum = fadd <2 x double> %x, splat (double 3.0)
  %r = fcmp olt <2 x double> %negated, %sum
  ret <2 x i1> %r
}
define <2 x i1> @tgt_other_order(<2 x double> %x) {
  %sum = fadd <2 x double> %x, splat (double 3.0)
  %negated = fneg <2 x double> %x
  %r = fcmp ogt <2 x double> %sum, %negated
  ret <2 x i1> %r
}
