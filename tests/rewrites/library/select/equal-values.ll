; Functions in which the rules of rewrites/library/select/equal-values.opt fire that need more than their own source.

define i8 @select-of-constant-beneath-operation(i8 %x) {
  %c = icmp eq i8 %x, 0
  %n = call i8 @llvm.ctpop.i8(i8 %x)
  %a = add i8 %n, 3
  %r = select i1 %c, i8 3, i8 %a
  ret i8 %r
}

declare i8 @llvm.ctpop.i8(i8)
