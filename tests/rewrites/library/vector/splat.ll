; Rules of rewrites/library/vector/splat.opt for which the lint makes no example of its own.

define <2 x i16> @shuffles-regrouped(<2 x i16> %v, <2 x i16> %w, <2 x i16> %u) {
  %a = shufflevector <2 x i16> %v, <2 x i16> poison, <2 x i32> <i32 1, i32 0>
  %b = shufflevector <2 x i16> %w, <2 x i16> poison, <2 x i32> <i32 1, i32 0>
  %s = mul <2 x i16> %a, %u
  %r = mul <2 x i16> %s, %b
  ret <2 x i16> %r
}
