; Functions in which the rules of rewrites/library/compare/intrinsics.opt fire that need more than their own source.

define i1 @ctpop-with-known-bit-is-one(i8 %x) {
  %o = or i8 %x, 16
  %a = call i8 @llvm.ctpop.i8(i8 %o)
  %r = icmp eq i8 %a, 1
  ret i1 %r
}

define i1 @abs-against-bound(i8 %x) {
  %s = add i8 %x, 7
  %a = call i8 @llvm.abs.i8(i8 %s, i1 false)
  %r = icmp ult i8 %a, 20
  ret i1 %r
}

declare i8 @llvm.abs.i8(i8, i1)
declare i8 @llvm.ctpop.i8(i8)
