; A promise is about one execution of an instruction, and one kind of memory.

; expect: unsupported
define i8 @src_load_sinks_past_hidden_writer(ptr %p) {
  %v=load i8,ptr %p
  call void @ina()
  ret i8 %v
}
define i8 @tgt_load_sinks_past_hidden_writer(ptr %p) {
  call void @ina()
  %v=load i8,ptr %p
  ret i8 %v
}

; expect: unsupported
define void @src_store_sinks_past_hidden_writer(ptr %p) {
  store i8 1,ptr %p
  call void @ina()
  ret void
}
define void @tgt_store_sinks_past_hidden_writer(ptr %p) {
  call void @ina()
  store i8 1,ptr %p
  ret void
}

; expect: proved
define void @src_sret_is_aligned(ptr sret(i32) %p) {
  store i32 1,ptr %p,align 1
  ret void
}
define void @tgt_sret_is_aligned(ptr sret(i32) %p) {
  store i32 1,ptr %p,align 4
  ret void
}

; expect: unsupported
define void @src_captures_moves_to_later_store(ptr %p,ptr %q) {
  store ptr %p,ptr %q,!captures !10
  store ptr %p,ptr %q
  ret void
}
define void @tgt_captures_moves_to_later_store(ptr %p,ptr %q) {
  store ptr %p,ptr %q,!captures !10
  store ptr %p,ptr %q,!captures !10
  ret void
}

; expect: unsupported
define i8 @src_scope_moves_to_later_call(ptr %p) {
  store i8 0,ptr @B
  %a=call i8 @rda(),!noalias !3
  store i8 1,ptr @B
  store i8 1,ptr %p,!alias.scope !3
  %b=call i8 @rda()
  ret i8 %b
}
define i8 @tgt_scope_moves_to_later_call(ptr %p) {
  store i8 0,ptr @B
  %a=call i8 @rda(),!noalias !3
  store i8 1,ptr @B
  store i8 1,ptr %p,!alias.scope !3
  %b=call i8 @rda(),!noalias !3
  ret i8 %b
}

; expect: unsupported
define void @src_other_scope_redeclared(ptr %p) {
  call void @llvm.experimental.noalias.scope.decl(metadata !4)
  br label %l
  l:
  %i=phi i64 [0,%0],[%n,%l]
  call void @llvm.experimental.noalias.scope.decl(metadata !3)
  %n=add i64 %i,1
  %a=getelementptr i8,ptr %p,i64 %i
  %b=getelementptr i8,ptr %p,i64 %n
  %v=load i8,ptr %a,!noalias !3
  store i8 %v,ptr %b,!alias.scope !3
  %c=icmp eq i64 %n,2
  br i1 %c,label %e,label %l
  e:
  ret void
}
define void @tgt_other_scope_redeclared(ptr %p) {
  call void @llvm.experimental.noalias.scope.decl(metadata !3)
  br label %l
  l:
  %i=phi i64 [0,%0],[%n,%l]
  call void @llvm.experimental.noalias.scope.decl(metadata !4)
  %n=add i64 %i,1
  %a=getelementptr i8,ptr %p,i64 %i
  %b=getelementptr i8,ptr %p,i64 %n
  %v=load i8,ptr %a,!noalias !3
  store i8 %v,ptr %b,!alias.scope !3
  %c=icmp eq i64 %n,2
  br i1 %c,label %e,label %l
  e:
  ret void
}

; expect: unsupported
define void @src_parallel_loop_moves(ptr %p) {
  br label %l
  l:
  %i=phi i8 [0,%0],[%n,%l]
  %v=load i8,ptr %p,!llvm.access.group !5
  %w=mul i8 %v,3
  store i8 %w,ptr %p,!llvm.access.group !5
  %n=add i8 %i,1
  %c=icmp eq i8 %n,2
  br i1 %c,label %e,label %l
  e:
  br i1 true,label %x,label %e,!llvm.loop !7
  x:
  ret void
}
define void @tgt_parallel_loop_moves(ptr %p) {
  br label %l
  l:
  %i=phi i8 [0,%0],[%n,%l]
  %v=load i8,ptr %p,!llvm.access.group !5
  %w=mul i8 %v,3
  store i8 %w,ptr %p,!llvm.access.group !5
  %n=add i8 %i,1
  %c=icmp eq i8 %n,2
  br i1 %c,label %e,label %l,!llvm.loop !7
  e:
  br i1 true,label %x,label %e
  x:
  ret void
}

; expect: unsupported
define void @src_branch_tells_address(ptr captures(none) %p,ptr %q) {
  %c=icmp eq ptr %p,%q
  %f=freeze i1 poison
  br i1 %f,label %a,label %b
  a:
  store i8 1,ptr @B
  ret void
  b:
  ret void
}
define void @tgt_branch_tells_address(ptr captures(none) %p,ptr %q) {
  %c=icmp eq ptr %p,%q
  %f=freeze i1 %c
  br i1 %f,label %a,label %b
  a:
  store i8 1,ptr @B
  ret void
  b:
  ret void
}

; expect: refuted
define void @src_target_memory_is_apart()memory(inaccessiblemem: readwrite) {
  call void @ina()
  ret void
}
define void @tgt_target_memory_is_apart()memory(target_mem0: readwrite) {
  call void @ina()
  ret void
}

declare i8 @rda() memory(read) nounwind willreturn
declare void @ina() memory(inaccessiblemem: readwrite) nounwind willreturn
@B = global i8 0
!0 = distinct !{!0}
!1 = distinct !{!1,!0}
!2 = distinct !{!2,!0}
!3 = !{!1}
!4 = !{!2}
!5 = distinct !{}
!6 = distinct !{}
!7 = distinct !{!7,!8}
!8 = !{!"llvm.loop.parallel_accesses",!5}
!9 = !{}
!10 = !{!"address"}
!12 = !{!"root"}
!13 = !{!"int",!12,i64 0}
!14 = !{!13,!13,i64 0}
