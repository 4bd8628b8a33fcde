; Rules of rewrites/library/vector/blend.opt for which the lint makes no example of its own.

define <2 x i16> @blend-operation-with-operand(<2 x i16> %v) {
  %a = ashr <2 x i16> %v, <i16 3, i16 5>
  %r = select <2 x i1> <i1 true, i1 false>, <2 x i16> %a, <2 x i16> %v
  ret <2 x i16> %r
}

define <2 x i16> @blend-operand-with-operation(<2 x i16> %v) {
  %a = ashr <2 x i16> %v, <i16 3, i16 5>
  %r = select <2 x i1> <i1 true, i1 false>, <2 x i16> %v, <2 x i16> %a
  ret <2 x i16> %r
}

define <2 x i16> @blend-of-divisions(<2 x i16> %v, <2 x i16> %w) {
  %a = srem <2 x i16> %v, <i16 7, i16 9>
  %b = srem <2 x i16> %w, <i16 11, i16 21>
  %r = select <2 x i1> <i1 true, i1 false>, <2 x i16> %a, <2 x i16> %b
  ret <2 x i16> %r
}

define <2 x i16> @blend-shift-with-product(<2 x i16> %v, <2 x i16> %w) {
  %a = shl <2 x i16> %v, <i16 3, i16 5>
  %b = mul <2 x i16> %w, <i16 11, i16 21>
  %r = select <2 x i1> <i1 true, i1 false>, <2 x i16> %a, <2 x i16> %b
  ret <2 x i16> %r
}

define <2 x i16> @blend-product-with-shift(<2 x i16> %v, <2 x i16> %w) {
  %a = shl <2 x i16> %v, <i16 3, i16 5>
  %b = mul <2 x i16> %w, <i16 11, i16 21>
  %r = select <2 x i1> <i1 true, i1 false>, <2 x i16> %b, <2 x i16> %a
  ret <2 x i16> %r
}

define <2 x i16> @blend-negation-with-product(<2 x i16> %v, <2 x i16> %w) {
  %a = sub <2 x i16> zeroinitializer, %v
  %b = mul <2 x i16> %w, <i16 11, i16 21>
  %r = select <2 x i1> <i1 true, i1 false>, <2 x i16> %a, <2 x i16> %b
  ret <2 x i16> %r
}

define <2 x i16> @blend-product-with-negation(<2 x i16> %v, <2 x i16> %w) {
  %a = sub <2 x i16> zeroinitializer, %v
  %b = mul <2 x i16> %w, <i16 11, i16 21>
  %r = select <2 x i1> <i1 true, i1 false>, <2 x i16> %b, <2 x i16> %a
  ret <2 x i16> %r
}

define <2 x i16> @blend-disjoint-or-with-sum(<2 x i16> %v, <2 x i16> %w) {
  %a = or disjoint <2 x i16> %v, <i16 3, i16 5>
  %b = add <2 x i16> %w, <i16 11, i16 21>
  %r = select <2 x i1> <i1 true, i1 false>, <2 x i16> %a, <2 x i16> %b
  ret <2 x i16> %r
}

define <2 x i16> @blend-sum-with-disjoint-or(<2 x i16> %v, <2 x i16> %w) {
  %a = or disjoint <2 x i16> %v, <i16 3, i16 5>
  %b = add <2 x i16> %w, <i16 11, i16 21>
  %r = select <2 x i1> <i1 true, i1 false>, <2 x i16> %b, <2 x i16> %a
  ret <2 x i16> %r
}
