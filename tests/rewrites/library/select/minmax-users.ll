; Functions in which the rules of rewrites/library/select/minmax-users.opt fire that need more than their own source.

define i1 @umin-with-nonzero-is-zero(i8 %x, i8 range(i8 1, 0) %y) {
  %m = call i8 @llvm.umin.i8(i8 %x, i8 %y)
  %r = icmp eq i8 %m, 0
  ret i1 %r
}

define i1 @minmax-against-value-by-operands(i8 %x, i8 %y, i8 %w) {
  %z = or i8 %y, %w
  %m = call i8 @llvm.umax.i8(i8 %x, i8 %y)
  %r = icmp ugt i8 %m, %z
  ret i1 %r
}

declare i8 @llvm.umax.i8(i8, i8)
declare i8 @llvm.umin.i8(i8, i8)
