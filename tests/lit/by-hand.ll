; RUN: opt -S -instsimplify %s -o %t
; RUN: FileCheck --input-file=%t -DBYTE=i8 %s

; verdict: proved
; CHECK: define [[BYTE]] @before_the_function(i8 %p)
; CHECK-NOT: xor
; CHECK-NEXT: ret [[BYTE]] %p{{$}}
; CHECK-NEXT: }
define i8 @before_the_function(i8 %p) {
  %out = xor i8 %p, 0
  ret i8 %out
}

; verdict: unsupported: may skip lines
define i8 @gap(i8 %p) {
; CHECK-LABEL: @gap(
; CHECK: ret i8 0
  ret i8 0
}

; verdict: unsupported: may skip lines
define i8 @gap_before_a_block(i1 %c) {
; CHECK-LABEL: @gap_before_a_block(
; CHECK: yes:
; CHECK-NEXT: ret i8 1
  br i1 %c, label %yes, label %no
yes:
  ret i8 1
no:
  ret i8 2
}

; verdict: unsupported: `%yes` is not defined
define i8 @skipped_block(i1 %c) {
; CHECK-LABEL: @skipped_block(
; CHECK-NEXT: br i1 %c, label %yes, label %no
; CHECK: no:
; CHECK-NEXT: ret i8 2
  br i1 %c, label %yes, label %no
yes:
  ret i8 1
no:
  ret i8 2
}

; verdict: unsupported: does not say where its line stands
define i8 @any_order(i8 %p) {
; CHECK-LABEL: @any_order(
; CHECK-DAG: ret i8 %p
  ret i8 %p
}

; verdict: unsupported: what `{{.*}}` matches
define i8 @wildcard(i8 %p) {
; CHECK-LABEL: @wildcard(
; CHECK-NEXT: %out = add {{.*}}i8 %p, 1
; CHECK-NEXT: ret i8 %out
  %out = add i8 %p, 1
  ret i8 %out
}

; verdict: unsupported: what `[[ANY:.*]]` matches
define i8 @capture_of_anything(i8 %any) {
; CHECK-LABEL: @capture_of_anything(
; CHECK-NEXT: ret i8 [[ANY:.*]]
  ret i8 %any
}

; verdict: unsupported: only a part of an instruction
define i8 @any_line(i8 %p) {
; CHECK-LABEL: @any_line(
; CHECK-NEXT: {{$}}
; CHECK-NEXT: ret i8 %p
  ret i8 %p
}

; verdict: unsupported: only a part of an instruction
define { i8 } @open_brace() {
; CHECK-LABEL: @open_brace(
; CHECK-NEXT: ret { i8
  ret { i8 } zeroinitializer
}

; verdict: unsupported: do not spell valid IR
define i8 @bad_header(i8 %p) {
; CHECK-LABEL: define i8 @bad_header(i8 i8 %p) {
; CHECK-NEXT: ret i8 %p
  ret i8 %p
}

; verdict: unsupported: only a part of the parameters
define i8 @partial_header(i8 %p, i8 %q) {
; CHECK-LABEL: @partial_header(i8 noundef %p
; CHECK-NEXT: ret i8 %p
  ret i8 %p
}

; verdict: proved; warns: an alignment is not shown
define i32 @cut_before_the_alignment(ptr %from) {
; CHECK-LABEL: cut_before_the_alignment
; CHECK-NEXT: %out = load i32, ptr %from
; CHECK-NEXT: ret i32 %out
; COM: CHECK-NEXT: ret i32 0
  %out = load i32, ptr %from, align 2
  ret i32 %out
}

; verdict: unsupported: may be cut short
define double @cut_in_a_number() {
; CHECK-LABEL: @cut_in_a_number(
; CHECK-NEXT: ret double 0x3FD5555555
  %out = fdiv double 1.0, 3.0
  ret double %out
}

; verdict: unsupported: where this function begins
define i8 @not_named(i8 %p) {
; CHECK: ret i8 %p
  ret i8 %p
}

; verdict: error: is not defined
define i8 @malformed_input() {
; CHECK-LABEL: @malformed_input(
; CHECK-NEXT: ret i8 0
  ret i8 %missing
}
