; Elementary functions, and the rewrites that fast-math flags permit.

declare double @pow(double, double)
declare double @exp2(double)
declare double @cos(double)
declare double @log(double)
declare void @use(double)

; expect: proved
define double @src_square(double noundef %x) {
  %r = call double @llvm.pow.f64(double %x, double 2.0)
  ret double %r
}
define double @tgt_square(double noundef %x) {
  %r = fmul double %x, %x
  ret double %r
}

; expect: unsupported llvm.pow
define double @src_cube(double noundef %x) {
  %r = call double @llvm.pow.f64(double %x, double 3.0)
  ret double %r
}
define double @tgt_cube(double noundef %x) {
  %s = fmul double %x, %x
  %r = fmul double %s, %x
  ret double %r
}

; expect: refuted value
define double @src_root_of_negative_zero(double noundef %x) {
  %r = call double @llvm.pow.f64(double %x, double 0.5)
  ret double %r
}
define double @tgt_root_of_negative_zero(double noundef %x) {
  %r = call double @llvm.sqrt.f64(double %x)
  ret double %r
}

; expect: refuted effects
define double @src_square_may_overflow(double noundef %x) {
  %r = call double @pow(double %x, double 2.0)
  ret double %r
}
define double @tgt_square_may_overflow(double noundef %x) {
  %r = fmul double %x, %x
  ret double %r
}

; expect: proved
define double @src_square_without_errno(double noundef %x) {
  %r = call double @pow(double %x, double 2.0) memory(none)
  ret double %r
}
define double @tgt_square_without_errno(double noundef %x) {
  %r = fmul double %x, %x
  ret double %r
}

; expect: refuted effects
define double @src_new_errno(double noundef %x) {
  %r = call double @llvm.log.f64(double %x)
  ret double %r
}
define double @tgt_new_errno(double noundef %x) {
  %r = call double @log(double %x)
  ret double %r
}

; expect: proved
define double @src_power_of_two(double noundef %x) {
  %r = call double @pow(double 2.0, double %x)
  ret double %r
}
define double @tgt_power_of_two(double noundef %x) {
  %r = call double @exp2(double %x)
  ret double %r
}

; expect: proved
define double @src_whole_power_of_two(i8 %n) {
  %x = sitofp i8 %n to double
  %r = call double @llvm.exp2.f64(double %x)
  ret double %r
}
define double @tgt_whole_power_of_two(i8 %n) {
  %w = sext i8 %n to i32
  %r = call double @llvm.ldexp.f64.i32(double 1.0, i32 %w)
  ret double %r
}

; expect: proved
define double @src_cosine_is_even(double noundef %x) {
  %n = fneg double %x
  %r = call double @cos(double %n)
  ret double %r
}
define double @tgt_cosine_is_even(double noundef %x) {
  %r = call double @cos(double %x)
  ret double %r
}

; expect: unsupported
define double @src_odd_power_keeps_its_sign(double noundef %x) {
  %n = fneg double %x
  %r = call double @llvm.powi.f64.i32(double %n, i32 3)
  ret double %r
}
define double @tgt_odd_power_keeps_its_sign(double noundef %x) {
  %r = call double @llvm.powi.f64.i32(double %x, i32 3)
  ret double %r
}

; expect: proved
define double @src_reassociation(double noundef %x, double noundef %y, double noundef %z) {
  %s = fadd reassoc double %x, %y
  %r = fadd reassoc double %s, %z
  ret double %r
}
define double @tgt_reassociation(double noundef %x, double noundef %y, double noundef %z) {
  %s = fadd reassoc double %y, %z
  %r = fadd reassoc double %x, %s
  ret double %r
}

; expect: unsupported reassoc
define double @src_inner_sum_has_no_permission(double noundef %x, double noundef %y, double noundef %z) {
  %s = fadd  double %x, %y
  %r = fadd reassoc double %s, %z
  ret double %r
}
define double @tgt_inner_sum_has_no_permission(double noundef %x, double noundef %y, double noundef %z) {
  %s = fadd reassoc double %y, %z
  %r = fadd reassoc double %x, %s
  ret double %r
}

; expect: unsupported
define double @src_another_permission(double noundef %x, double noundef %y, double noundef %z) {
  %s = fadd afn double %x, %y
  %r = fadd afn double %s, %z
  ret double %r
}
define double @tgt_another_permission(double noundef %x, double noundef %y, double noundef %z) {
  %s = fadd afn double %y, %z
  %r = fadd afn double %x, %s
  ret double %r
}

; expect: unsupported
define double @src_reassociation_gains_a_flag(double noundef %x, double noundef %y, double noundef %z) {
  %s = fadd reassoc double %x, %y
  %r = fadd reassoc double %s, %z
  ret double %r
}
define double @tgt_reassociation_gains_a_flag(double noundef %x, double noundef %y, double noundef %z) {
  %s = fadd reassoc nnan double %y, %z
  %r = fadd reassoc nnan double %x, %s
  ret double %r
}

; expect: unsupported
define double @src_not_the_same_sum(double noundef %x, double noundef %y, double noundef %z) {
  %s = fadd reassoc double %x, %y
  %r = fadd reassoc double %s, %z
  ret double %r
}
define double @tgt_not_the_same_sum(double noundef %x, double noundef %y, double noundef %z) {
  %s = fadd reassoc double %y, %z
  %r = fsub reassoc double %x, %s
  ret double %r
}

; expect: proved
define double @src_common_factor(double noundef %x, double noundef %y, double noundef %z) {
  %a = fmul reassoc nsz double %x, %y
  %b = fmul reassoc nsz double %x, %z
  %r = fadd reassoc nsz double %a, %b
  ret double %r
}
define double @tgt_common_factor(double noundef %x, double noundef %y, double noundef %z) {
  %s = fadd reassoc nsz double %y, %z
  %r = fmul reassoc nsz double %x, %s
  ret double %r
}

; expect: unsupported
define double @src_common_factor_changes_a_zero(double noundef %x, double noundef %y, double noundef %z) {
  %a = fmul reassoc double %x, %y
  %b = fmul reassoc double %x, %z
  %r = fadd reassoc double %a, %b
  ret double %r
}
define double @tgt_common_factor_changes_a_zero(double noundef %x, double noundef %y, double noundef %z) {
  %s = fadd reassoc double %y, %z
  %r = fmul reassoc double %x, %s
  ret double %r
}

; expect: unsupported
define double @src_factor_is_read_twice(double %x, double %y, double %z) {
  %s = fadd reassoc nsz double %y, %z
  %r = fmul reassoc nsz double %x, %s
  ret double %r
}
define double @tgt_factor_is_read_twice(double %x, double %y, double %z) {
  %a = fmul reassoc nsz double %x, %y
  %b = fmul reassoc nsz double %x, %z
  %r = fadd reassoc nsz double %a, %b
  ret double %r
}

; expect: unsupported
define double @src_nan_is_lost(double noundef %x, double noundef %y) {
  %s = fadd reassoc nsz double %x, %y
  %r = fsub reassoc nsz double %s, %y
  ret double %r
}
define double @tgt_nan_is_lost(double noundef %x, double noundef %y) {
  %r = fmul double %x, 1.0
  ret double %r
}

; expect: proved
define double @src_constants_meet(double noundef %x) {
  %a = fmul reassoc double %x, 3.0
  %r = fmul reassoc double %a, 5.0
  ret double %r
}
define double @tgt_constants_meet(double noundef %x) {
  %r = fmul reassoc double %x, 15.0
  ret double %r
}

; expect: unsupported
define double @src_constants_meet_wrongly(double noundef %x) {
  %a = fmul reassoc double %x, 3.0
  %r = fmul reassoc double %a, 5.0
  ret double %r
}
define double @tgt_constants_meet_wrongly(double noundef %x) {
  %r = fmul reassoc double %x, 15.000001
  ret double %r
}

; expect: proved
define double @src_root_of_a_square(double noundef %x) {
  %s = fmul fast double %x, %x
  %r = call fast double @llvm.sqrt.f64(double %s)
  ret double %r
}
define double @tgt_root_of_a_square(double noundef %x) {
  %r = call fast double @llvm.fabs.f64(double %x)
  ret double %r
}

; expect: unsupported
define double @src_root_of_a_square_keeps_no_sign(double noundef %x) {
  %s = fmul fast double %x, %x
  %r = call fast double @llvm.sqrt.f64(double %s)
  ret double %r
}
define double @tgt_root_of_a_square_keeps_no_sign(double noundef %x) {
  %r = fmul fast double %x, 1.0
  ret double %r
}

; expect: unsupported
define double @src_roots_of_negative_factors(double noundef %x, double noundef %y) {
  %s = fmul fast double %x, %y
  %r = call fast double @llvm.sqrt.f64(double %s)
  ret double %r
}
define double @tgt_roots_of_negative_factors(double noundef %x, double noundef %y) {
  %a = call fast double @llvm.sqrt.f64(double %x)
  %b = call fast double @llvm.sqrt.f64(double %y)
  %r = fmul fast double %a, %b
  ret double %r
}

; expect: proved
define double @src_power_through_a_logarithm(double noundef %x) {
  %r = call afn double @pow(double 5.0, double %x)
  ret double %r
}
define double @tgt_power_through_a_logarithm(double noundef %x) {
  %m = fmul afn double %x, 0x4002934F0979A371
  %r = call afn double @exp2(double %m)
  ret double %r
}

; expect: proved
define double @src_reciprocal(double noundef %x) {
  %r = fdiv arcp double %x, 5.0
  ret double %r
}
define double @tgt_reciprocal(double noundef %x) {
  %r = fmul arcp double %x, 0x3FC999999999999A
  ret double %r
}

; expect: unsupported
define double @src_reciprocal_does_not_reassociate(double noundef %x, double noundef %y, double noundef %z) {
  %q = fdiv arcp double %x, %y
  %r = fdiv arcp double %q, %z
  ret double %r
}
define double @tgt_reciprocal_does_not_reassociate(double noundef %x, double noundef %y, double noundef %z) {
  %p = fmul arcp double %y, %z
  %r = fdiv arcp double %x, %p
  ret double %r
}

; expect: proved
define double @src_fusion(double noundef %x, double noundef %y, double noundef %z) {
  %p = fmul contract double %x, %y
  %r = fadd contract double %p, %z
  ret double %r
}
define double @tgt_fusion(double noundef %x, double noundef %y, double noundef %z) {
  %r = call contract double @llvm.fma.f64(double %x, double %y, double %z)
  ret double %r
}

; expect: unsupported
define double @src_fission(double noundef %x, double noundef %y, double noundef %z) {
  %r = call contract double @llvm.fma.f64(double %x, double %y, double %z)
  ret double %r
}
define double @tgt_fission(double noundef %x, double noundef %y, double noundef %z) {
  %p = fmul contract double %x, %y
  %r = fadd contract double %p, %z
  ret double %r
}

; expect: refuted effects
define double @src_rewrite_beside_a_wrong_call(double noundef %x, double noundef %y, double noundef %z) {
  call void @use(double %x)
  %s = fadd reassoc double %x, %y
  %r = fadd reassoc double %s, %z
  ret double %r
}
define double @tgt_rewrite_beside_a_wrong_call(double noundef %x, double noundef %y, double noundef %z) {
  call void @use(double %y)
  %s = fadd reassoc double %y, %z
  %r = fadd reassoc double %x, %s
  ret double %r
}

; expect: unsupported
define double @src_only_the_root_is_finite(double noundef %x) {
  %q = fdiv reassoc double 3.0, %x
  %r = fmul reassoc ninf double %q, 5.0
  ret double %r
}
define double @tgt_only_the_root_is_finite(double noundef %x) {
  %r = fdiv reassoc ninf double 15.0, %x
  ret double %r
}

; expect: unsupported
define double @src_twin_without_the_flag(double noundef %x) {
  %p = fmul reassoc double %x, 3.0
  %q = fmul double %x, 3.0
  %r = fadd reassoc double %p, %q
  ret double %r
}
define double @tgt_twin_without_the_flag(double noundef %x) {
  %r = fmul reassoc double %x, 6.0
  ret double %r
}

; expect: unsupported
define double @src_contraction_keeps_constants(double noundef %x) {
  %r = fadd contract double %x, 1.0
  ret double %r
}
define double @tgt_contraction_keeps_constants(double noundef %x) {
  %r = fadd contract double %x, 0x3FF0000000000002
  ret double %r
}

; expect: unsupported
define double @src_contraction_does_not_distribute(double noundef %x) {
  %p = fmul contract double %x, 3.0
  %q = fmul contract double %x, 7.0
  %r = fadd contract double %p, %q
  ret double %r
}
define double @tgt_contraction_does_not_distribute(double noundef %x) {
  %r = fmul contract double %x, 10.0
  ret double %r
}

; expect: proved
define double @src_fused_difference(double noundef %x, double noundef %y) {
  %p = fmul contract double %x, 3.0
  %r = fsub contract double %p, %y
  ret double %r
}
define double @tgt_fused_difference(double noundef %x, double noundef %y) {
  %n = fneg double %y
  %r = call contract double @llvm.fma.f64(double %x, double 3.0, double %n)
  ret double %r
}

; expect: unsupported
define double @src_narrow_leaf_gives_no_slack(bfloat noundef %b) {
  %x = fpext bfloat %b to double
  %r = fmul reassoc double %x, 1000.5
  ret double %r
}
define double @tgt_narrow_leaf_gives_no_slack(bfloat noundef %b) {
  %x = fpext bfloat %b to double
  %r = fmul reassoc double %x, 1001.5
  ret double %r
}

; expect: unsupported
define double @src_root_of_what_may_be_negative(double noundef %x) {
  %r = fadd reassoc nsz double %x, 3.0
  ret double %r
}
define double @tgt_root_of_what_may_be_negative(double noundef %x) {
  %s = fadd reassoc double %x, 3.0
  %t = call reassoc double @llvm.sqrt.f64(double %s)
  %r = fmul reassoc double %t, %t
  ret double %r
}
