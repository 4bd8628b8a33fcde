; Two stores of 16 bits become one store of 32.
; Which half comes first?

define void @src(ptr %p) {
  %next = getelementptr i8, ptr %p, i64 2
  store i16 1, ptr %p
  store i16 2, ptr %next
  ret void
}

define void @tgt(ptr %p) {
  store i32 65538, ptr %p, align 2
  ret void
}
