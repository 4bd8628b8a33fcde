define void @two_stores(ptr %p, i32 %thread) {
  %a = and i32 %thread, 255
  %first = xor i32 %a, 32
  %second = xor i32 %a, 4128
  %p1 = getelementptr half, ptr %p, i32 %first
  %p2 = getelementptr half, ptr %p, i32 %second
  store half 0.0, ptr %p1
  store half 0.0, ptr %p2
  ret void
}
