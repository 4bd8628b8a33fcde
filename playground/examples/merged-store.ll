; Two stores of a byte become one store of two.
; Which byte comes first?

define void @src(ptr %p) {
  %next = getelementptr i8, ptr %p, i64 1
  store i8 1, ptr %p
  store i8 2, ptr %next
  ret void
}

define void @tgt(ptr %p) {
  store i16 258, ptr %p, align 1
  ret void
}
