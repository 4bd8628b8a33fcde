; Long floats, address spaces, computed gotos, and intrinsics that speak of the program itself.
@own = thread_local global i32 0, align 16
declare ptr @_Znwm(i64)
declare fp128 @fabsl(fp128)

; expect: proved
define fp128 @src_long_absolute_value(fp128 %x) {
  %r = call fp128 @fabsl(fp128 %x)
  ret fp128 %r
}
define fp128 @tgt_long_absolute_value(fp128 %x) {
  %r = call fp128 @llvm.fabs(fp128 %x)
  ret fp128 %r
}

; expect: proved
define x86_fp80 @src_long_product_by_one(x86_fp80 %x) {
  %r = fmul x86_fp80 %x, 0xK3FFF8000000000000000
  ret x86_fp80 %r
}
define x86_fp80 @tgt_long_product_by_one(x86_fp80 %x) {
  ret x86_fp80 %x
}

; expect: refuted value
define fp128 @src_long_product_by_nearly_one(fp128 %x) {
  %r = fmul fp128 %x, 0xL00000000000000013FFF000000000000
  ret fp128 %r
}
define fp128 @tgt_long_product_by_nearly_one(fp128 %x) {
  ret fp128 %x
}

; expect: proved
define i80 @src_sign_of_any_encoding(i80 %x) {
  %r = xor i80 %x, u0x80000000000000000000
  ret i80 %r
}
define i80 @tgt_sign_of_any_encoding(i80 %x) {
  %f = bitcast i80 %x to x86_fp80
  %n = fneg x86_fp80 %f
  %r = bitcast x86_fp80 %n to i80
  ret i80 %r
}

; expect: refuted poison
define fp128 @src_long_call_promises_no_nan(fp128 %x) {
  %r = call fp128 @fabsl(fp128 %x)
  ret fp128 %r
}
define fp128 @tgt_long_call_promises_no_nan(fp128 %x) {
  %r = call nnan fp128 @fabsl(fp128 %x)
  ret fp128 %r
}

; expect: refuted value
define double @src_rounded_twice(double noundef %x, double noundef %y) {
  %a = fpext double %x to x86_fp80
  %b = fpext double %y to x86_fp80
  %s = fadd nnan x86_fp80 %a, %b
  %r = fptrunc x86_fp80 %s to double
  ret double %r
}
define double @tgt_rounded_twice(double noundef %x, double noundef %y) {
  %r = fadd double %x, %y
  ret double %r
}

; expect: proved
define i1 @src_strict_test_of_bits(float %x) strictfp {
  %i = bitcast float %x to i32
  %r = icmp eq i32 %i, 0
  ret i1 %r
}
define i1 @tgt_strict_test_of_bits(float %x) strictfp {
  %r = call i1 @llvm.is.fpclass(float %x, i32 64) strictfp
  ret i1 %r
}

; expect: unsupported strictfp
define float @src_strict_arithmetic(float %x) strictfp {
  %r = fmul float %x, 1.0
  ret float %r
}
define float @tgt_strict_arithmetic(float %x) strictfp {
  ret float %x
}

; expect: proved
define i16 @src_copy_between_spaces(ptr addrspace(1) %p) {
  %s = alloca i16
  call void @llvm.memcpy(ptr %s, ptr addrspace(1) %p, i64 2, i1 false)
  %r = load i16, ptr %s
  ret i16 %r
}
define i16 @tgt_copy_between_spaces(ptr addrspace(1) %p) {
  %r = load i16, ptr addrspace(1) %p, align 1
  ret i16 %r
}

; expect: unsupported address space
define i16 @src_spaces_may_overlap(ptr %p, ptr addrspace(1) %q) {
  store i16 1, ptr %p
  store i16 2, ptr addrspace(1) %q
  %r = load i16, ptr %p
  ret i16 %r
}
define i16 @tgt_spaces_may_overlap(ptr %p, ptr addrspace(1) %q) {
  store i16 1, ptr %p
  store i16 2, ptr addrspace(1) %q
  ret i16 1
}

; expect: unsupported not modelled
define i8 @src_store_through_a_cast() {
  %p = alloca i8
  store i8 1, ptr %p
  %q = addrspacecast ptr %p to ptr addrspace(1)
  store i8 2, ptr addrspace(1) %q
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_store_through_a_cast() {
  ret i8 1
}

; expect: proved
define i8 @src_goto_as_a_selection(i1 %c) {
entry:
  %to = select i1 %c, ptr blockaddress(@src_goto_as_a_selection, %one), ptr blockaddress(@src_goto_as_a_selection, %two)
  indirectbr ptr %to, [label %one, label %two]
one:
  ret i8 1
two:
  ret i8 2
}
define i8 @tgt_goto_as_a_selection(i1 %c) {
  %r = select i1 %c, i8 1, i8 2
  ret i8 %r
}

; expect: refuted value
define i8 @src_goto_with_another_result(i1 %c) {
entry:
  %to = select i1 %c, ptr blockaddress(@src_goto_with_another_result, %one), ptr blockaddress(@src_goto_with_another_result, %two)
  indirectbr ptr %to, [label %one, label %two]
one:
  ret i8 1
two:
  ret i8 2
}
define i8 @tgt_goto_with_another_result(i1 %c) {
entry:
  %to = select i1 %c, ptr blockaddress(@tgt_goto_with_another_result, %one), ptr blockaddress(@tgt_goto_with_another_result, %two)
  indirectbr ptr %to, [label %one, label %two]
one:
  ret i8 3
two:
  ret i8 2
}

; expect: refuted
define i8 @src_goto_loses_a_target(i1 %c) {
entry:
  %to = select i1 %c, ptr blockaddress(@src_goto_loses_a_target, %one), ptr blockaddress(@src_goto_loses_a_target, %two)
  indirectbr ptr %to, [label %one, label %two]
one:
  ret i8 1
two:
  ret i8 2
}
define i8 @tgt_goto_loses_a_target(i1 %c) {
entry:
  %to = select i1 %c, ptr blockaddress(@tgt_goto_loses_a_target, %one), ptr blockaddress(@tgt_goto_loses_a_target, %two)
  indirectbr ptr %to, [label %one]
one:
  ret i8 1
two:
  ret i8 2
}

; expect: proved
define i64 @src_exact_size() {
  %p = alloca [8 x i8]
  %q = getelementptr i8, ptr %p, i64 3
  %r = call i64 @llvm.objectsize(ptr %q, i1 false, i1 false, i1 false)
  ret i64 %r
}
define i64 @tgt_exact_size() {
  ret i64 5
}

; expect: proved
define i64 @src_unknown_size() {
  %p = alloca [8 x i8]
  %q = getelementptr i8, ptr %p, i64 3
  %r = call i64 @llvm.objectsize(ptr %q, i1 false, i1 false, i1 false)
  ret i64 %r
}
define i64 @tgt_unknown_size() {
  ret i64 -1
}

; expect: unsupported objectsize
define i64 @src_size_errs_the_wrong_way() {
  %p = alloca [8 x i8]
  %q = getelementptr i8, ptr %p, i64 3
  %r = call i64 @llvm.objectsize(ptr %q, i1 true, i1 false, i1 false)
  ret i64 %r
}
define i64 @tgt_size_errs_the_wrong_way() {
  ret i64 6
}

; expect: proved
define i1 @src_constant_is_not_seen(i32 %x) {
  %r = call i1 @llvm.is.constant(i32 %x)
  ret i1 %r
}
define i1 @tgt_constant_is_not_seen(i32 %x) {
  ret i1 false
}

; expect: unsupported is.constant
define i1 @src_parameter_is_no_constant(i32 %x) {
  %r = call i1 @llvm.is.constant(i32 %x)
  ret i1 %r
}
define i1 @tgt_parameter_is_no_constant(i32 %x) {
  ret i1 true
}

; expect: refuted value
define i1 @src_literal_is_constant() {
  %r = call i1 @llvm.is.constant(i32 7)
  ret i1 %r
}
define i1 @tgt_literal_is_constant() {
  ret i1 false
}

; expect: proved
define i64 @src_aligned_thread_local() {
  %p = call ptr @llvm.threadlocal.address(ptr @own)
  %i = ptrtoint ptr %p to i64
  %r = and i64 %i, 15
  ret i64 %r
}
define i64 @tgt_aligned_thread_local() {
  ret i64 0
}

; expect: proved
define void @src_idle_restore(ptr %p) {
  %s = call ptr @llvm.stacksave()
  store i8 1, ptr %p
  call void @llvm.stackrestore(ptr %s)
  ret void
}
define void @tgt_idle_restore(ptr %p) {
  store i8 1, ptr %p
  ret void
}

; expect: unsupported stacksave
define i8 @src_restore_frees() {
  %s = call ptr @llvm.stacksave()
  %p = alloca i8
  store i8 1, ptr %p
  %r = load i8, ptr %p
  call void @llvm.stackrestore(ptr %s)
  ret i8 %r
}
define i8 @tgt_restore_frees() {
  %s = call ptr @llvm.stacksave()
  %p = alloca i8
  store i8 1, ptr %p
  call void @llvm.stackrestore(ptr %s)
  %r = load i8, ptr %p
  ret i8 %r
}

; expect: proved
define ptr @src_size_of_new() {
  %p = call ptr @_Znwm(i64 10)
  ret ptr %p
}
define ptr @tgt_size_of_new() {
  %p = call dereferenceable_or_null(10) ptr @_Znwm(i64 10)
  ret ptr %p
}

; expect: unsupported _Znwm
define ptr @src_more_than_new_gives() {
  %p = call ptr @_Znwm(i64 10)
  ret ptr %p
}
define ptr @tgt_more_than_new_gives() {
  %p = call dereferenceable_or_null(11) ptr @_Znwm(i64 10)
  ret ptr %p
}

; expect: proved
define i64 @src_product_of_halves(i64 %x, i64 %y) {
  %xl = and i64 %x, 4294967295
  %xh = lshr i64 %x, 32
  %yl = and i64 %y, 4294967295
  %yh = lshr i64 %y, 32
  %a = mul i64 %xl, %yh
  %b = mul i64 %xh, %yl
  %middle = add i64 %a, %b
  %high = shl i64 %middle, 32
  %low = mul i64 %xl, %yl
  %r = add i64 %high, %low
  ret i64 %r
}
define i64 @tgt_product_of_halves(i64 %x, i64 %y) {
  %r = mul i64 %x, %y
  ret i64 %r
}

; expect: unsupported address space
define i8 @src_null_in_another_space_may_overlap(ptr %p) {
  store i8 1, ptr %p
  store i8 2, ptr addrspace(3) null
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_null_in_another_space_may_overlap(ptr %p) {
  store i8 1, ptr %p
  store i8 2, ptr addrspace(3) null
  ret i8 1
}

; expect: unsupported
define void @src_null_cast_to_a_place() {
  %q = addrspacecast ptr addrspace(3) null to ptr
  store i8 1, ptr %q
  ret void
}
define void @tgt_null_cast_to_a_place() {
  ret void
}

; expect: unsupported
define i64 @src_size_of_null() {
  %r = call i64 @llvm.objectsize.i64.p0(ptr null, i1 false, i1 false, i1 false)
  ret i64 %r
}
define i64 @tgt_size_of_null() {
  ret i64 42
}

; expect: unsupported
define i1 @src_annotated_test_of_a_literal() {
  %r = call i1 @llvm.is.constant.i32(i32 noundef 1)
  ret i1 %r
}
define i1 @tgt_annotated_test_of_a_literal() {
  ret i1 false
}
