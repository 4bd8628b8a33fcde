; Functions in which the rules of rewrites/library/select/whole-vectors.opt fire that need more than their own source.

define <2 x i8> @operation-into-vector-arms(i1 %c, <2 x i8> %z) {
  %s = select i1 %c, <2 x i8> %z, <2 x i8> zeroinitializer
  %r = xor <2 x i8> %s, %z
  ret <2 x i8> %r
}

define <2 x i8> @operation-into-right-vector-arms(i1 %c, <2 x i8> %z) {
  %s = select i1 %c, <2 x i8> %z, <2 x i8> zeroinitializer
  %r = sub <2 x i8> %z, %s
  ret <2 x i8> %r
}

define <2 x i16> @cast-into-vector-arms(i1 %c) {
  %s = select i1 %c, <2 x i8> <i8 1, i8 2>, <2 x i8> <i8 3, i8 4>
  %r = zext <2 x i8> %s to <2 x i16>
  ret <2 x i16> %r
}

define <2 x i1> @comparison-into-vector-arms(i1 %c, <2 x i8> %z) {
  %s = select i1 %c, <2 x i8> %z, <2 x i8> zeroinitializer
  %r = icmp ugt <2 x i8> %s, %z
  ret <2 x i1> %r
}
