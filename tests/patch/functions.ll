; rules.opt changes each function whose name starts with `fires`, and no other.

@g = global i8 0

declare void @use(i8)
declare void @use.float(float)

define i1 @fires_with_every_clause(i8 %y) {
  %x = and i8 %y, 127
  %a = srem i8 %x, 8
  %r = icmp eq i8 %a, 0
  ret i1 %r
}

define i1 @fires_with_the_constant_on_the_left(i8 %y) {
  %x = lshr i8 %y, 1
  %a = srem i8 %x, 8
  %r = icmp eq i8 0, %a
  ret i1 %r
}

define i1 @left_alone_under_optnone(i8 %y) noinline optnone {
  %x = and i8 %y, 127
  %a = srem i8 %x, 8
  %r = icmp eq i8 %a, 0
  ret i1 %r
}

define <2 x i1> @poison_lane_is_no_constant(<2 x i8> %y) {
  %x = and <2 x i8> %y, splat (i8 127)
  %a = srem <2 x i8> %x, splat (i8 8)
  %r = icmp eq <2 x i8> %a, <i8 0, i8 poison>
  ret <2 x i1> %r
}

define i8 @constant_expression_is_no_constant(i8 %x) {
  %a = add i8 %x, ptrtoint (ptr @g to i8)
  %r = add i8 %a, 1
  ret i8 %r
}

define i8 @fires_and_drops_disjoint(i8 %x, i8 %y) {
  %o = or disjoint i8 %y, %x
  %c = icmp eq i8 %y, 0
  %r = select i1 %c, i8 %x, i8 %o
  ret i8 %r
}

define i1 @fires_and_drops_samesign(i8 %x, i8 %y) {
  %c = icmp samesign sgt i8 %y, %x
  %r = select i1 %c, i1 true, i1 false
  ret i1 %r
}

define i1 @fires_only_as_a_plain_and_since_samesign_is_another_predicate(i8 %x, i8 %y) {
  %c = icmp samesign ult i8 %x, %y
  %r = select i1 %c, i1 true, i1 false
  ret i1 %r
}

define i16 @fact_rests_on_a_flag(i8 %p, i8 %q) {
  %x = and i8 %p, 127
  %y = and i8 %q, 127
  %a = add nsw i8 %x, %y
  %r = sext i8 %a to i16
  ret i16 %r
}

define i16 @fires_on_a_fact_without_the_flag(i8 %p, i8 %q) {
  %x = and i8 %p, 63
  %y = and i8 %q, 63
  %a = add nsw i8 %x, %y
  %r = sext i8 %a to i16
  ret i16 %r
}

define i8 @lowest_bit_of_an_undef(i8 %y) {
  %n = sub i8 0, %y
  %x = and i8 %y, %n
  %r = call i8 @llvm.ctpop.i8(i8 %x)
  ret i8 %r
}

define i8 @fires_on_a_shifted_bit(i8 %y) {
  %x = shl nuw i8 1, %y
  %r = call i8 @llvm.ctpop.i8(i8 %x)
  ret i8 %r
}

define i16 @fires_on_one_narrow_type(i8 %x, i8 %y) {
  %a = zext i8 %x to i16
  %b = zext i8 %y to i16
  %r = and i16 %a, %b
  ret i16 %r
}

define i16 @two_narrow_types(i8 %x, i4 %y) {
  %a = zext i8 %x to i16
  %b = zext i4 %y to i16
  %r = and i16 %a, %b
  ret i16 %r
}

define i16 @fires_at_a_listed_width(i16 %x) {
  %n = sub i16 0, %x
  %r = sub i16 0, %n
  ret i16 %r
}

define i32 @width_is_not_listed(i32 %x) {
  %n = sub i32 0, %x
  %r = sub i32 0, %n
  ret i32 %r
}

define i8 @fires_on_an_unsigned_literal(i8 %x) {
  %a = xor i8 %x, -56
  %r = xor i8 %a, -56
  ret i8 %r
}

define i16 @literal_is_not_sign_extended(i16 %x) {
  %a = xor i16 %x, -56
  %r = xor i16 %a, -56
  ret i16 %r
}

define i1 @fires_on_a_quotient(i8 %x) {
  %a = and i8 %x, 6
  %r = icmp ult i8 %a, 7
  ret i1 %r
}

define i1 @division_by_zero_stops_the_rule(i8 %x) {
  %a = and i8 %x, 0
  %r = icmp ult i8 %a, 0
  ret i1 %r
}

define i1 @fires_in_the_second_order(i8 %x) {
  %a = icmp ult i8 %x, 9
  %b = icmp ult i8 %x, 5
  %r = and i1 %a, %b
  ret i1 %r
}

define i8 @fires_on_the_second_factor(i8 %x, i8 %y, i8 %z) {
  %a = mul i8 %y, %x
  %b = mul i8 %z, %x
  %r = sub i8 %a, %b
  ret i8 %r
}

define <2 x i8> @fires_on_poison_lanes(<2 x i8> %x) {
  %a = xor <2 x i8> %x, <i8 -1, i8 poison>
  %r = add <2 x i8> %a, <i8 poison, i8 1>
  ret <2 x i8> %r
}

define <2 x i8> @undef_lane_is_no_poison(<2 x i8> %x) {
  %a = xor <2 x i8> %x, <i8 -1, i8 undef>
  %r = add <2 x i8> %a, splat (i8 1)
  ret <2 x i8> %r
}

define i8 @fires_and_carries_one_flag(i8 %x) {
  %a = add nuw nsw i8 %x, 100
  %r = add nuw nsw i8 %a, 100
  ret i8 %r
}

define <vscale x 2 x i128> @fires_and_carries_none(<vscale x 2 x i128> %x) {
  %a = add <vscale x 2 x i128> %x, splat (i128 -1)
  %r = add nuw <vscale x 2 x i128> %a, splat (i128 -2)
  ret <vscale x 2 x i128> %r
}

define i8 @fires_and_keeps_its_own_flag(i8 %p, i8 %q) {
  %x = and i8 %p, 7
  %y = and i8 %q, 7
  %r = mul nsw i8 %x, %y
  ret i8 %r
}

define ptr @fires_on_pointers(i1 %c, ptr %x, ptr %y) {
  %n = xor i1 %c, true
  %r = select i1 %n, ptr %x, ptr %y
  ret ptr %r
}

define <2 x i8> @condition_has_no_lanes(i1 %c, <2 x i8> %x, <2 x i8> %y) {
  %n = xor i1 %c, true
  %r = select i1 %n, <2 x i8> %x, <2 x i8> %y
  ret <2 x i8> %r
}

define half @fires_on_a_half(half %x) {
  %r = fmul half %x, 1.0
  ret half %r
}

define fp128 @float_is_too_wide(fp128 %x) {
  %r = fmul fp128 %x, 0xL00000000000000003FFF000000000000
  ret fp128 %r
}

define float @denormals_are_flushed(float %x) "denormal-fp-math-f32"="preserve-sign" {
  %r = fmul float %x, 1.0
  ret float %r
}

define float @environment_is_strict(float %x) strictfp {
  %r = fmul float %x, 1.0
  ret float %r
}

define float @fires_on_a_private_choice(float %x) {
  %p = fmul float %x, 2.5
  %r = fneg float %p
  ret float %r
}

define float @choice_is_seen_elsewhere(float %x) {
  %p = fmul float %x, 2.5
  call void @use.float(float %p)
  %r = fneg float %p
  ret float %r
}

define float @subtraction_is_no_negation(float %x) {
  %p = fmul float %x, 2.5
  %r = fsub float -0.0, %p
  ret float %r
}

define i8 @fires_with_a_freeze(i8 %x) {
  %r = mul i8 %x, 3
  ret i8 %r
}

define i8 @fires_without_a_freeze(i8 noundef %x) {
  %r = mul i8 %x, 3
  ret i8 %r
}

define i8 @fires_below_its_context(i8 %x, i1 %c) {
  %base = sub nuw i8 4, %x
  call void @use(i8 %base)
  br i1 %c, label %then, label %else
then:
  %r = sub i8 5, %x
  ret i8 %r
else:
  ret i8 0
}

define i8 @context_does_not_dominate(i8 %x, i1 %c) {
  br i1 %c, label %then, label %else
then:
  %base = sub i8 4, %x
  ret i8 %base
else:
  %r = sub i8 5, %x
  ret i8 %r
}

define i8 @fires_on_two_lanes(<2 x i8> %v) {
  %a = bitcast <2 x i8> %v to i16
  %r = trunc i16 %a to i8
  ret i8 %r
}

define i8 @lanes_are_others(<4 x i4> %v) {
  %a = bitcast <4 x i4> %v to i16
  %r = trunc i16 %a to i8
  ret i8 %r
}

define ptr @fires_on_an_address(ptr %p) {
  %r = getelementptr i8, ptr %p, i64 0
  ret ptr %r
}

define ptr @null_may_be_an_object(ptr %p) null_pointer_is_valid {
  %r = getelementptr i8, ptr %p, i64 0
  ret ptr %r
}

define i8 @fires_in_a_trial(i1 %c) {
  %s = select i1 %c, i8 1, i8 2
  %r = xor i8 %s, -1
  ret i8 %r
}

define i8 @trial_is_undone(i1 %c, i8 %x, i8 %y) {
  %s = select i1 %c, i8 %x, i8 %y
  %r = xor i8 %s, -1
  ret i8 %r
}

define i8 @carried_flag_may_poison(i8 noundef %x, i8 noundef %y) {
  %a = sub nuw i8 %x, %y
  %r = freeze i8 %a
  ret i8 %r
}

define <2 x i1> @poison_is_in_another_lane(<2 x i8> %x) {
  %s = shufflevector <2 x i8> %x, <2 x i8> zeroinitializer, <2 x i32> <i32 1, i32 0>
  %a = icmp ult <2 x i8> %x, splat (i8 8)
  %b = icmp ult <2 x i8> %s, splat (i8 8)
  %r = select <2 x i1> %a, <2 x i1> %b, <2 x i1> zeroinitializer
  ret <2 x i1> %r
}

define float @either_zero_is_allowed(float %x) {
  %s = call nsz float @llvm.sqrt.f32(float %x)
  %r = fadd float %s, 0.0
  ret float %r
}

define i16 @square_reads_undef_twice(i1 %c) {
  %x = select i1 %c, i8 1, i8 -1
  %m = mul nsw i8 %x, %x
  %a = srem i8 %m, 4
  %r = icmp eq i8 %a, 0
  %w = zext i1 %r to i16
  ret i16 %w
}
