; Loops: by simulation, and else unrolled.

; expect: proved
define i32 @src_peephole(i32 %x, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %acc = phi i32 [ %x, %entry ], [ %acc.next, %loop ]
  %acc.next = mul i32 %acc, 4
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %acc.next
}
define i32 @tgt_peephole(i32 %x, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %acc = phi i32 [ %x, %entry ], [ %acc.next, %loop ]
  %acc.next = shl i32 %acc, 2
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %acc.next
}

; expect: refuted value
define i32 @src_reads_undef_twice(i32 %x, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %acc = phi i32 [ %x, %entry ], [ %acc.next, %loop ]
  %acc.next = shl i32 %acc, 1
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %acc.next
}
define i32 @tgt_reads_undef_twice(i32 %x, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %acc = phi i32 [ %x, %entry ], [ %acc.next, %loop ]
  %acc.next = add i32 %acc, %acc
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %acc.next
}

; expect: refuted value
define i32 @src_wrong_after_many_rounds(i32 %x, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %acc = phi i32 [ %x, %entry ], [ %acc.next, %loop ]
  %acc.next = add i32 %acc, %i
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %acc.next
}
define i32 @tgt_wrong_after_many_rounds(i32 %x, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %acc = phi i32 [ %x, %entry ], [ %acc.next, %loop ]
  %low = and i32 %i, 1023
  %acc.next = add i32 %acc, %low
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %acc.next
}

; expect: refuted
define i32 @src_freeze_moves_into_loop(i32 %x, i32 noundef %n) {
entry:
  %f = freeze i32 %x
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %acc = phi i32 [ %x, %entry ], [ %acc.next, %loop ]
  call void @take(i32 %f)
  %acc.next = add i32 %acc, 0
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %acc.next
}
define i32 @tgt_freeze_moves_into_loop(i32 %x, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %acc = phi i32 [ %x, %entry ], [ %acc.next, %loop ]
  %f = freeze i32 %x
  call void @take(i32 %f)
  %acc.next = add i32 %acc, 0
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %acc.next
}

; expect: refuted
define i32 @src_freeze_is_split(i32 %x, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %acc = phi i32 [ %x, %entry ], [ %acc.next, %loop ]
  %f = freeze i32 poison
  call void @take(i32 %f)
  call void @take(i32 %f)
  %acc.next = add i32 %acc, 0
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %acc.next
}
define i32 @tgt_freeze_is_split(i32 %x, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %acc = phi i32 [ %x, %entry ], [ %acc.next, %loop ]
  call void @take(i32 1)
  call void @take(i32 2)
  %acc.next = add i32 %acc, 0
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %acc.next
}

; expect: refuted
define i32 @src_freeze_is_duplicated(i32 %x, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %acc = phi i32 [ %x, %entry ], [ %acc.next, %loop ]
  %f = freeze i32 %acc
  call void @take(i32 %f)
  %acc.next = add i32 %f, 1
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %acc.next
}
define i32 @tgt_freeze_is_duplicated(i32 %x, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %acc = phi i32 [ %x, %entry ], [ %acc.next, %loop ]
  %f = freeze i32 %acc
  %g = freeze i32 %acc
  call void @take(i32 %f)
  %acc.next = add i32 %g, 1
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %acc.next
}

; expect: refuted undefined-behaviour
define i32 @src_division_passes_call(i32 %x, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %acc = phi i32 [ %x, %entry ], [ %acc.next, %loop ]
  call void @take(i32 0)
  %acc.next = udiv i32 %acc, %n
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %acc.next
}
define i32 @tgt_division_passes_call(i32 %x, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %acc = phi i32 [ %x, %entry ], [ %acc.next, %loop ]
  %acc.next = udiv i32 %acc, %n
  call void @take(i32 0)
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %acc.next
}

; expect: proved
define i32 @src_division_gains_a_check(i32 %x, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %acc = phi i32 [ %x, %entry ], [ %acc.next, %loop ]
  %q = udiv i32 %i, %n
  %acc.next = add i32 %q, 0
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %acc.next
}
define i32 @tgt_division_gains_a_check(i32 %x, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %acc = phi i32 [ %x, %entry ], [ %acc.next, %loop ]
  %acc.next = udiv i32 %i, %n
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %acc.next
}

; expect: refuted poison
define i32 @src_flag_is_added(i32 %x, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %acc = phi i32 [ %x, %entry ], [ %acc.next, %loop ]
  %acc.next = add i32 %acc, 1
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %acc.next
}
define i32 @tgt_flag_is_added(i32 %x, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %acc = phi i32 [ %x, %entry ], [ %acc.next, %loop ]
  %acc.next = add nuw i32 %acc, 1
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %acc.next
}

; expect: proved
define i32 @src_unmodelled_anchors(ptr %p, i32 %x, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %acc = phi i32 [ %x, %entry ], [ %acc.next, %loop ]
  %y = mul i32 %acc, 8
  %acc.next = atomicrmw add ptr %p, i32 %y monotonic
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %acc.next
}
define i32 @tgt_unmodelled_anchors(ptr %p, i32 %x, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %acc = phi i32 [ %x, %entry ], [ %acc.next, %loop ]
  %y = shl i32 %acc, 3
  %acc.next = atomicrmw add ptr %p, i32 %y monotonic
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %acc.next
}

; expect: refuted effects
define i32 @src_changed_anchor(ptr %p, i32 %x, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %acc = phi i32 [ %x, %entry ], [ %acc.next, %loop ]
  %acc.next = atomicrmw add ptr %p, i32 %acc seq_cst
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %acc.next
}
define i32 @tgt_changed_anchor(ptr %p, i32 %x, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %acc = phi i32 [ %x, %entry ], [ %acc.next, %loop ]
  %acc.next = atomicrmw add ptr %p, i32 %acc monotonic
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %acc.next
}

; expect: proved
define i32 @src_merged_loads(ptr %p, i32 %x, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %acc = phi i32 [ %x, %entry ], [ %acc.next, %loop ]
  store i32 %acc, ptr %p
  %v = load i32, ptr %p
  %acc.next = add i32 %v, %i
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %acc.next
}
define i32 @tgt_merged_loads(ptr %p, i32 %x, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %acc = phi i32 [ %x, %entry ], [ %acc.next, %loop ]
  store i32 %acc, ptr %p
  %acc.next = add i32 %acc, %i
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %acc.next
}

; expect: refuted
define i32 @src_loads_around_store(ptr %p, ptr %q, i32 %x, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %acc = phi i32 [ %x, %entry ], [ %acc.next, %loop ]
  store i32 1, ptr %p
  store i32 2, ptr %q
  %acc.next = load i32, ptr %p
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %acc.next
}
define i32 @tgt_loads_around_store(ptr %p, ptr %q, i32 %x, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %acc = phi i32 [ %x, %entry ], [ %acc.next, %loop ]
  store i32 1, ptr %p
  store i32 2, ptr %q
  %acc.next = add i32 1, 0
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %acc.next
}

; expect: proved
define i32 @src_guarded_extension(i32 %x, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %acc = phi i32 [ %x, %entry ], [ %acc.next, %loop ]
  %ok = icmp sge i32 %acc, 0
  call void @llvm.assume(i1 %ok)
  %w = sext i32 %acc to i64
  %h = lshr i64 %w, 8
  %acc.next = trunc i64 %h to i32
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %acc.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %acc.next
}
define i32 @tgt_guarded_extension(i32 %x, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %acc = phi i32 [ %x, %entry ], [ %acc.next, %loop ]
  %ok = icmp sge i32 %acc, 0
  call void @llvm.assume(i1 %ok)
  %w = zext nneg i32 %acc to i64
  %h = lshr i64 %w, 8
  %acc.next = trunc i64 %h to i32
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %acc.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %acc.next
}

; expect: refuted effects
define i32 @src_assumed_too_late(i32 %x, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %acc = phi i32 [ %x, %entry ], [ %acc.next, %loop ]
  %y = add i32 %n, 1
  call void @take(i32 %y)
  %ok = icmp ult i32 %n, 9
  call void @llvm.assume(i1 %ok)
  %acc.next = add i32 %y, 0
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %acc.next
}
define i32 @tgt_assumed_too_late(i32 %x, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %acc = phi i32 [ %x, %entry ], [ %acc.next, %loop ]
  %y = add nuw i32 %n, 1
  call void @take(i32 %y)
  %ok = icmp ult i32 %n, 9
  call void @llvm.assume(i1 %ok)
  %acc.next = add i32 %y, 0
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %acc.next
}

; expect: proved
define i32 @src_inverted_branch(i32 %x, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %acc = phi i32 [ %x, %entry ], [ %acc.next, %loop ]
  %acc.next = xor i32 %acc, %i
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %acc.next
}
define i32 @tgt_inverted_branch(i32 %x, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %acc = phi i32 [ %x, %entry ], [ %acc.next, %loop ]
  %acc.next = xor i32 %acc, %i
  %i.next = add i32 %i, 1
  %more = icmp uge i32 %i.next, %n
  br i1 %more, label %exit, label %loop
exit:
  ret i32 %acc.next
}

; expect: refuted value
define i32 @src_swapped_branch(i32 %x, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %acc = phi i32 [ %x, %entry ], [ %acc.next, %loop ]
  %acc.next = add i32 %acc, 1
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %acc.next
}
define i32 @tgt_swapped_branch(i32 %x, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %acc = phi i32 [ %x, %entry ], [ %acc.next, %loop ]
  %acc.next = add i32 %acc, 1
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %exit, label %loop
exit:
  ret i32 %acc.next
}

; expect: proved
define i32 @src_assumed_range(i32 %x, i32 noundef %n) {
entry:
  %small = icmp ult i32 %n, 256
  call void @llvm.assume(i1 %small)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %acc = phi i32 [ %x, %entry ], [ %acc.next, %loop ]
  %acc.next = and i32 %n, 255
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %acc.next
}
define i32 @tgt_assumed_range(i32 %x, i32 noundef %n) {
entry:
  %small = icmp ult i32 %n, 256
  call void @llvm.assume(i1 %small)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %acc = phi i32 [ %x, %entry ], [ %acc.next, %loop ]
  %acc.next = add i32 %n, 0
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %acc.next
}

; expect: proved
define i32 @src_constant_trip_count(i32 %x, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %acc = phi i32 [ %x, %entry ], [ %acc.next, %loop ]
  %acc.next = add i32 %acc, %i
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %acc.next
}
define i32 @tgt_constant_trip_count(i32 %x, i32 noundef %n) {
  %r = add i32 %x, 4950
  ret i32 %r
}

; expect: bounded
define i32 @src_closed_form(i32 %x, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %acc = phi i32 [ %x, %entry ], [ %acc.next, %loop ]
  %acc.next = add i32 %acc, 1
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %acc.next
}
define i32 @tgt_closed_form(i32 %x, i32 noundef %n) {
  %m = call i32 @llvm.umax.i32(i32 %n, i32 1)
  %r = add i32 %x, %m
  ret i32 %r
}

; expect: proved
define i32 @src_closed_form_for_few_rounds(i32 %x, i32 noundef range(i32 1, 6) %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %acc = phi i32 [ %x, %entry ], [ %acc.next, %loop ]
  %acc.next = add i32 %acc, 1
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %acc.next
}
define i32 @tgt_closed_form_for_few_rounds(i32 %x, i32 noundef range(i32 1, 6) %n) {
  %r = add i32 %x, %n
  ret i32 %r
}

; expect: bounded
define void @src_target_never_ends() {
  ret void
}
define void @tgt_target_never_ends() {
  br label %spin
spin:
  br label %spin
}

; expect: proved
define i8 @src_two_entries(i1 noundef %c) {
entry:
  br i1 %c, label %a, label %b
a:
  %i = phi i8 [ 0, %entry ], [ %j.next, %b ]
  %i.next = add i8 %i, 1
  br label %b
b:
  %j = phi i8 [ 0, %entry ], [ %i.next, %a ]
  %j.next = add i8 %j, 2
  %more = icmp ult i8 %j.next, 5
  br i1 %more, label %a, label %exit
exit:
  ret i8 %j.next
}
define i8 @tgt_two_entries(i1 noundef %c) {
  %r = select i1 %c, i8 6, i8 5
  ret i8 %r
}

declare void @take(i32)
