; Calls that one side has inlined.

declare void @use(ptr)
define i32 @half(i32 noundef %x) nounwind {
  %r = sdiv i32 %x, 2
  ret i32 %r
}
define i32 @quarter(i32 %x) {
  %h = call i32 @half(i32 %x)
  %r = call i32 @half(i32 %h)
  ret i32 %r
}
define weak i32 @replaceable(i32 %x) {
  ret i32 %x
}
define i32 @small(i32 range(i32 0, 8) %x) {
  ret i32 %x
}
define void @overwrite(ptr byval(i32) %p) {
  store i32 1, ptr %p
  ret void
}
define void @lend() {
  %slot = alloca i32
  call void @use(ptr %slot)
  ret void
}
define void @pass_on(ptr %p) {
  tail call void @use(ptr %p)
  ret void
}
define void @wait(i1 %forever) {
entry:
  br label %loop
loop:
  br i1 %forever, label %loop, label %done
done:
  ret void
}
@T = external constant ptr
declare void @f()
declare i32 @personality(...)
define i32 @catch_some() personality ptr @personality {
  invoke void @f() to label %fine unwind label %pad
fine:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } catch ptr @T
  ret i32 1
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}

; expect: proved
define i32 @src_inlined(i32 %x, ptr %p, i1 %c) {
  %r = call i32 @half(i32 %x)
  ret i32 %r
}
define i32 @tgt_inlined(i32 %x, ptr %p, i1 %c) {
  %r = sdiv i32 %x, 2
  ret i32 %r
}

; expect: refuted value
define i32 @src_inlined_wrongly(i32 %x, ptr %p, i1 %c) {
  %r = call i32 @half(i32 %x)
  ret i32 %r
}
define i32 @tgt_inlined_wrongly(i32 %x, ptr %p, i1 %c) {
  %r = ashr i32 %x, 1
  ret i32 %r
}

; expect: proved
define i32 @src_inlined_through_two(i32 %x, ptr %p, i1 %c) {
  %r = call i32 @quarter(i32 %x)
  ret i32 %r
}
define i32 @tgt_inlined_through_two(i32 %x, ptr %p, i1 %c) {
  %r = sdiv i32 %x, 4
  ret i32 %r
}

; expect: proved
define i32 @src_one_of_two_is_inlined(i32 %x, ptr %p, i1 %c) {
  %a = call i32 @half(i32 %x)
  %b = call i32 @half(i32 9)
  %r = add i32 %a, %b
  ret i32 %r
}
define i32 @tgt_one_of_two_is_inlined(i32 %x, ptr %p, i1 %c) {
  %a = call i32 @half(i32 %x)
  %r = add i32 %a, 4
  ret i32 %r
}

; expect: proved
define i32 @src_noundef_is_relied_on(i32 %x, ptr %p, i1 %c) {
  %f = freeze i32 %x
  %h = call i32 @half(i32 %x)
  ret i32 %f
}
define i32 @tgt_noundef_is_relied_on(i32 %x, ptr %p, i1 %c) {
  ret i32 %x
}

; expect: proved
define i32 @src_outlined(i32 noundef %x) {
  %r = sdiv i32 %x, 2
  ret i32 %r
}
define i32 @tgt_outlined(i32 noundef %x) {
  %r = call i32 @half(i32 %x)
  ret i32 %r
}

; expect: refuted undefined-behaviour
define i32 @src_outlined_under_a_new_noundef(i32 %x, ptr %p, i1 %c) {
  %r = sdiv i32 %x, 2
  ret i32 %r
}
define i32 @tgt_outlined_under_a_new_noundef(i32 %x, ptr %p, i1 %c) {
  %r = call i32 @half(i32 %x)
  ret i32 %r
}

; expect: unsupported
define i32 @src_outlined_under_a_new_range(i32 %x, ptr %p, i1 %c) {
  ret i32 %x
}
define i32 @tgt_outlined_under_a_new_range(i32 %x, ptr %p, i1 %c) {
  %r = call i32 @small(i32 %x)
  ret i32 %r
}

; expect: unsupported promises
define i32 @src_range_is_relied_on(i32 %x, ptr %p, i1 %c) {
  %r = call i32 @small(i32 %x)
  ret i32 %r
}
define i32 @tgt_range_is_relied_on(i32 %x, ptr %p, i1 %c) {
  %r = and i32 %x, 7
  ret i32 %r
}

; expect: unsupported
define i32 @src_replaceable_body(i32 %x, ptr %p, i1 %c) {
  %r = call i32 @replaceable(i32 %x)
  ret i32 %r
}
define i32 @tgt_replaceable_body(i32 %x, ptr %p, i1 %c) {
  ret i32 %x
}

; expect: unsupported
define i32 @src_copy_is_forgotten(i32 %x, ptr %p, i1 %c) {
  call void @overwrite(ptr byval(i32) %p)
  ret i32 0
}
define i32 @tgt_copy_is_forgotten(i32 %x, ptr %p, i1 %c) {
  store i32 1, ptr %p
  ret i32 0
}

; expect: proved
define i32 @src_slot_moves_to_the_caller(i32 %x, ptr %p, i1 %c) {
  call void @lend()
  ret i32 0
}
define i32 @tgt_slot_moves_to_the_caller(i32 %x, ptr %p, i1 %c) {
  %s = alloca i32
  call void @llvm.lifetime.start.p0(ptr %s)
  call void @use(ptr %s)
  call void @llvm.lifetime.end.p0(ptr %s)
  ret i32 0
}

; expect: unsupported
define i32 @src_tail_is_kept(i32 %x, ptr %p, i1 %c) {
  %s = alloca i32
  call void @pass_on(ptr %s)
  ret i32 0
}
define i32 @tgt_tail_is_kept(i32 %x, ptr %p, i1 %c) {
  %s = alloca i32
  tail call void @use(ptr %s)
  ret i32 0
}

; expect: bounded
define i32 @src_endless_loop_under_mustprogress(i32 %x, ptr %p, i1 %c) mustprogress {
  call void @wait(i1 %c)
  ret i32 0
}
define i32 @tgt_endless_loop_under_mustprogress(i32 %x, ptr %p, i1 %c) mustprogress {
  ret i32 0
}

; expect: unsupported
define i32 @src_outer_handler_is_lost() personality ptr @personality {
  %r = invoke i32 @catch_some() to label %a unwind label %p
a:
  ret i32 %r
p:
  %e = landingpad { ptr, i32 } catch ptr null
  ret i32 2
}
define i32 @tgt_outer_handler_is_lost() personality ptr @personality {
  invoke void @f() to label %a unwind label %p
a:
  ret i32 0
p:
  %e = landingpad { ptr, i32 } catch ptr @T
  ret i32 1
}

; expect: bounded
define void @src_endless_loop_in_a_marked_one(i1 %c) {
entry:
  br label %o
o:
  call void @wait(i1 %c)
  br i1 false, label %o, label %x, !llvm.loop !0
x:
  ret void
}
define void @tgt_endless_loop_in_a_marked_one(i1 %c) {
  ret void
}

; expect: bounded
define i32 @src_outlined_under_a_new_mustprogress(i32 noundef %x, i1 %c) {
entry:
  br label %loop
loop:
  br i1 %c, label %loop, label %done
done:
  %r = sdiv i32 %x, 2
  ret i32 %r
}
define i32 @tgt_outlined_under_a_new_mustprogress(i32 noundef %x, i1 %c) mustprogress {
entry:
  br label %loop
loop:
  br i1 %c, label %loop, label %done
done:
  %r = call i32 @half(i32 %x)
  ret i32 %r
}
