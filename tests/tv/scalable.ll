; Lanes that move, in vectors of any length.
declare <vscale x 2 x i8> @make()

; expect: proved
define <vscale x 2 x i8> @src_reversed_twice(<vscale x 2 x i8> %x) {
  %a = call <vscale x 2 x i8> @llvm.vector.reverse(<vscale x 2 x i8> %x)
  %r = call <vscale x 2 x i8> @llvm.vector.reverse(<vscale x 2 x i8> %a)
  ret <vscale x 2 x i8> %r
}
define <vscale x 2 x i8> @tgt_reversed_twice(<vscale x 2 x i8> %x) {
  ret <vscale x 2 x i8> %x
}

; expect: refuted value
define <vscale x 2 x i8> @src_reversed_once(<vscale x 2 x i8> %x) {
  %r = call <vscale x 2 x i8> @llvm.vector.reverse(<vscale x 2 x i8> %x)
  ret <vscale x 2 x i8> %r
}
define <vscale x 2 x i8> @tgt_reversed_once(<vscale x 2 x i8> %x) {
  ret <vscale x 2 x i8> %x
}

; expect: proved
define <vscale x 2 x i8> @src_sum_of_reverses(<vscale x 2 x i8> %x, <vscale x 2 x i8> %y) {
  %a = call <vscale x 2 x i8> @llvm.vector.reverse(<vscale x 2 x i8> %x)
  %b = call <vscale x 2 x i8> @llvm.vector.reverse(<vscale x 2 x i8> %y)
  %r = add nsw <vscale x 2 x i8> %a, %b
  ret <vscale x 2 x i8> %r
}
define <vscale x 2 x i8> @tgt_sum_of_reverses(<vscale x 2 x i8> %x, <vscale x 2 x i8> %y) {
  %s = add nsw <vscale x 2 x i8> %x, %y
  %r = call <vscale x 2 x i8> @llvm.vector.reverse(<vscale x 2 x i8> %s)
  ret <vscale x 2 x i8> %r
}

; expect: refuted value
define <vscale x 2 x i8> @src_one_reverse_is_lost(<vscale x 2 x i8> %x, <vscale x 2 x i8> %y) {
  %a = call <vscale x 2 x i8> @llvm.vector.reverse(<vscale x 2 x i8> %x)
  %r = add <vscale x 2 x i8> %a, %y
  ret <vscale x 2 x i8> %r
}
define <vscale x 2 x i8> @tgt_one_reverse_is_lost(<vscale x 2 x i8> %x, <vscale x 2 x i8> %y) {
  %s = add <vscale x 2 x i8> %x, %y
  %r = call <vscale x 2 x i8> @llvm.vector.reverse(<vscale x 2 x i8> %s)
  ret <vscale x 2 x i8> %r
}

; expect: refuted
define <vscale x 2 x i8> @src_reverse_of_a_result() {
  %x = call <vscale x 2 x i8> @make()
  %r = call <vscale x 2 x i8> @llvm.vector.reverse(<vscale x 2 x i8> %x)
  ret <vscale x 2 x i8> %r
}
define <vscale x 2 x i8> @tgt_reverse_of_a_result() {
  %x = call <vscale x 2 x i8> @make()
  ret <vscale x 2 x i8> %x
}

; expect: refuted value
define <vscale x 2 x i8> @src_reverse_of_a_choice(<vscale x 2 x i8> %x) {
  ret <vscale x 2 x i8> zeroinitializer
}
define <vscale x 2 x i8> @tgt_reverse_of_a_choice(<vscale x 2 x i8> %x) {
  %f = freeze <vscale x 2 x i8> %x
  %a = call <vscale x 2 x i8> @llvm.vector.reverse(<vscale x 2 x i8> %f)
  %r = sub <vscale x 2 x i8> %a, %f
  ret <vscale x 2 x i8> %r
}

; expect: refuted value
define <vscale x 2 x i8> @src_reversed_undef_is_read_twice(<vscale x 2 x i8> %x) {
  %r = and <vscale x 2 x i8> %x, zeroinitializer
  %s = call <vscale x 2 x i8> @llvm.vector.reverse(<vscale x 2 x i8> %r)
  ret <vscale x 2 x i8> %s
}
define <vscale x 2 x i8> @tgt_reversed_undef_is_read_twice(<vscale x 2 x i8> %x) {
  %a = call <vscale x 2 x i8> @llvm.vector.reverse(<vscale x 2 x i8> %x)
  %r = sub <vscale x 2 x i8> %a, %a
  ret <vscale x 2 x i8> %r
}

; expect: proved
define <vscale x 2 x i8> @src_splice_of_sums(<vscale x 2 x i8> %x, <vscale x 2 x i8> %y) {
  %a = xor <vscale x 2 x i8> %x, splat (i8 1)
  %b = xor <vscale x 2 x i8> %y, splat (i8 1)
  %r = call <vscale x 2 x i8> @llvm.vector.splice.left(<vscale x 2 x i8> %a, <vscale x 2 x i8> %b, i32 1)
  ret <vscale x 2 x i8> %r
}
define <vscale x 2 x i8> @tgt_splice_of_sums(<vscale x 2 x i8> %x, <vscale x 2 x i8> %y) {
  %s = call <vscale x 2 x i8> @llvm.vector.splice.left(<vscale x 2 x i8> %x, <vscale x 2 x i8> %y, i32 1)
  %r = xor <vscale x 2 x i8> %s, splat (i8 1)
  ret <vscale x 2 x i8> %r
}

; expect: proved
define <vscale x 2 x i8> @src_former_splice(<vscale x 2 x i8> %x, <vscale x 2 x i8> %y) {
  %r = call <vscale x 2 x i8> @llvm.vector.splice.nxv2i8(<vscale x 2 x i8> %x, <vscale x 2 x i8> %y, i32 -1)
  ret <vscale x 2 x i8> %r
}
define <vscale x 2 x i8> @tgt_former_splice(<vscale x 2 x i8> %x, <vscale x 2 x i8> %y) {
  %r = call <vscale x 2 x i8> @llvm.vector.splice.right(<vscale x 2 x i8> %x, <vscale x 2 x i8> %y, i32 1)
  ret <vscale x 2 x i8> %r
}

; expect: refuted
define <vscale x 2 x i8> @src_splice_from_the_other_end(<vscale x 2 x i8> %x, <vscale x 2 x i8> %y) {
  %r = call <vscale x 2 x i8> @llvm.vector.splice.left(<vscale x 2 x i8> %x, <vscale x 2 x i8> %y, i32 1)
  ret <vscale x 2 x i8> %r
}
define <vscale x 2 x i8> @tgt_splice_from_the_other_end(<vscale x 2 x i8> %x, <vscale x 2 x i8> %y) {
  %r = call <vscale x 2 x i8> @llvm.vector.splice.right(<vscale x 2 x i8> %x, <vscale x 2 x i8> %y, i32 1)
  ret <vscale x 2 x i8> %r
}

; expect: proved
define i8 @src_reduction_of_a_reverse(<vscale x 2 x i8> %x) {
  %a = call <vscale x 2 x i8> @llvm.vector.reverse(<vscale x 2 x i8> %x)
  %r = call i8 @llvm.vector.reduce.add(<vscale x 2 x i8> %a)
  ret i8 %r
}
define i8 @tgt_reduction_of_a_reverse(<vscale x 2 x i8> %x) {
  %r = call i8 @llvm.vector.reduce.add(<vscale x 2 x i8> %x)
  ret i8 %r
}

; expect: refuted value
define i8 @src_another_reduction(<vscale x 2 x i8> %x) {
  %r = call i8 @llvm.vector.reduce.or(<vscale x 2 x i8> %x)
  ret i8 %r
}
define i8 @tgt_another_reduction(<vscale x 2 x i8> %x) {
  %r = call i8 @llvm.vector.reduce.xor(<vscale x 2 x i8> %x)
  ret i8 %r
}

; expect: refuted value
define i8 @src_reduction_of_undef_is_read_twice(<vscale x 2 x i8> %x) {
  %r = call i8 @llvm.vector.reduce.add(<vscale x 2 x i8> %x)
  %d = shl i8 %r, 1
  ret i8 %d
}
define i8 @tgt_reduction_of_undef_is_read_twice(<vscale x 2 x i8> %x) {
  %r = call i8 @llvm.vector.reduce.add(<vscale x 2 x i8> %x)
  %d = add i8 %r, %r
  ret i8 %d
}

; expect: proved
define i8 @src_reduction_of_a_splat(i8 %x) {
  %one = insertelement <vscale x 2 x i8> poison, i8 %x, i64 0
  %all = shufflevector <vscale x 2 x i8> %one, <vscale x 2 x i8> poison, <vscale x 2 x i32> zeroinitializer
  %r = call i8 @llvm.vector.reduce.umax(<vscale x 2 x i8> %all)
  ret i8 %r
}
define i8 @tgt_reduction_of_a_splat(i8 %x) {
  ret i8 %x
}

; expect: refuted value
define i8 @src_sum_of_a_splat(i8 noundef %x) {
  %one = insertelement <vscale x 2 x i8> poison, i8 %x, i64 0
  %all = shufflevector <vscale x 2 x i8> %one, <vscale x 2 x i8> poison, <vscale x 2 x i32> zeroinitializer
  %r = call i8 @llvm.vector.reduce.add(<vscale x 2 x i8> %all)
  ret i8 %r
}
define i8 @tgt_sum_of_a_splat(i8 noundef %x) {
  %r = shl i8 %x, 1
  ret i8 %r
}

; expect: refuted value
define i8 @src_reduction_after_an_insert(i8 noundef %x, i8 noundef %y) {
  %one = insertelement <vscale x 2 x i8> poison, i8 %x, i64 0
  %all = shufflevector <vscale x 2 x i8> %one, <vscale x 2 x i8> poison, <vscale x 2 x i32> zeroinitializer
  %v = insertelement <vscale x 2 x i8> %all, i8 %y, i64 1
  %r = call i8 @llvm.vector.reduce.or(<vscale x 2 x i8> %v)
  ret i8 %r
}
define i8 @tgt_reduction_after_an_insert(i8 noundef %x, i8 noundef %y) {
  ret i8 %x
}

; expect: proved
define i8 @src_lane_of_a_sum(<vscale x 2 x i8> %x, <vscale x 2 x i8> %y) {
  %s = add <vscale x 2 x i8> %x, %y
  %r = extractelement <vscale x 2 x i8> %s, i64 5
  ret i8 %r
}
define i8 @tgt_lane_of_a_sum(<vscale x 2 x i8> %x, <vscale x 2 x i8> %y) {
  %a = extractelement <vscale x 2 x i8> %x, i64 5
  %b = extractelement <vscale x 2 x i8> %y, i64 5
  %r = add i8 %a, %b
  ret i8 %r
}

; expect: refuted
define i8 @src_another_lane(<vscale x 2 x i8> %x) {
  %r = extractelement <vscale x 2 x i8> %x, i64 5
  ret i8 %r
}
define i8 @tgt_another_lane(<vscale x 2 x i8> %x) {
  %r = extractelement <vscale x 2 x i8> %x, i64 4
  ret i8 %r
}

; expect: proved
define <vscale x 2 x i8> @src_part_that_was_not_replaced(<vscale x 4 x i8> %x, <vscale x 2 x i8> %y) {
  %w = call <vscale x 4 x i8> @llvm.vector.insert(<vscale x 4 x i8> %x, <vscale x 2 x i8> %y, i64 2)
  %r = call <vscale x 2 x i8> @llvm.vector.extract(<vscale x 4 x i8> %w, i64 0)
  ret <vscale x 2 x i8> %r
}
define <vscale x 2 x i8> @tgt_part_that_was_not_replaced(<vscale x 4 x i8> %x, <vscale x 2 x i8> %y) {
  %r = call <vscale x 2 x i8> @llvm.vector.extract(<vscale x 4 x i8> %x, i64 0)
  ret <vscale x 2 x i8> %r
}

; expect: proved
define i8 @src_load_of_two_lanes(ptr %p) vscale_range(1, 2) {
  %v = call <vscale x 2 x i8> @llvm.vp.load(ptr align 1 %p, <vscale x 2 x i1> splat (i1 true), i32 2)
  %r = extractelement <vscale x 2 x i8> %v, i64 1
  ret i8 %r
}
define i8 @tgt_load_of_two_lanes(ptr %p) vscale_range(1, 2) {
  %q = getelementptr i8, ptr %p, i64 1
  %r = load i8, ptr %q
  ret i8 %r
}

; expect: refuted
define void @src_store_of_more_lanes(ptr %p, <vscale x 2 x i8> %x) vscale_range(1, 2) {
  call void @llvm.vp.store(<vscale x 2 x i8> %x, ptr align 1 %p, <vscale x 2 x i1> splat (i1 true), i32 1)
  ret void
}
define void @tgt_store_of_more_lanes(ptr %p, <vscale x 2 x i8> %x) vscale_range(1, 2) {
  call void @llvm.vp.store(<vscale x 2 x i8> %x, ptr align 1 %p, <vscale x 2 x i1> splat (i1 true), i32 2)
  ret void
}
