; Each division becomes a shift. One amount is wrong.

define <4 x i8> @src(<4 x i8> %x) {
  %r = udiv <4 x i8> %x, <i8 2, i8 4, i8 16, i8 32>
  ret <4 x i8> %r
}

define <4 x i8> @tgt(<4 x i8> %x) {
  %r = lshr <4 x i8> %x, <i8 1, i8 2, i8 3, i8 5>
  ret <4 x i8> %r
}
