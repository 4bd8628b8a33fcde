; No constant is an earlier one plus disjoint bits, yet each has bits that %lane lacks.
define void @thread(i1 %odd, ptr %tile) {
  %lane = select i1 %odd, i32 0, i32 288
  %i = xor i32 %lane, 12320
  %j = xor i32 %lane, 8224
  %k = xor i32 %lane, 4096
  %p = getelementptr half, ptr %tile, i32 %i
  %q = getelementptr half, ptr %tile, i32 %j
  %r = getelementptr half, ptr %tile, i32 %k
  store half 1.0, ptr %p
  store half 2.0, ptr %q
  store half 3.0, ptr %r
  ret void
}
