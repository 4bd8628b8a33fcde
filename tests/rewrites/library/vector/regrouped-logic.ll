; Rules of rewrites/library/vector/regrouped-logic.opt for which the lint makes no example of its own.

define <2 x i16> @select-of-halved-lanes-and-back(<2 x i16> %v, i1 %c, <4 x i8> %bytes) {
  %a = bitcast <2 x i16> %v to <4 x i8>
  %s = select i1 %c, <4 x i8> %a, <4 x i8> %bytes
  %r = bitcast <4 x i8> %s to <2 x i16>
  ret <2 x i16> %r
}

define <4 x i8> @select-of-paired-lanes-and-back(<4 x i8> %bytes, i1 %c, <2 x i16> %v) {
  %a = bitcast <4 x i8> %bytes to <2 x i16>
  %s = select i1 %c, <2 x i16> %a, <2 x i16> %v
  %r = bitcast <2 x i16> %s to <4 x i8>
  ret <4 x i8> %r
}

define <4 x half> @select-of-reinterpreted-lanes(<4 x i16> %s, <4 x i16> %t, <4 x i1> %mask) {
  %a = bitcast <4 x i16> %s to <4 x half>
  %b = bitcast <4 x i16> %t to <4 x half>
  %r = select <4 x i1> %mask, <4 x half> %a, <4 x half> %b
  ret <4 x half> %r
}

define <4 x half> @insert-before-bitcast(<4 x i16> %s, i16 %x) {
  %a = bitcast <4 x i16> %s to <4 x half>
  %b = bitcast i16 %x to half
  %r = insertelement <4 x half> %a, half %b, i64 2
  ret <4 x half> %r
}
