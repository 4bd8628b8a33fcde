; Functions in which rules of rewrites/library/cast/freeze.opt fire, each named for its rule.

define i8 @freeze-operands(i8 noundef %x, i8 noundef %y) {
  %a = add nsw i8 %x, %y
  %r = freeze i8 %a
  ret i8 %r
}

define i8 @freeze-of-defined-division(i8 noundef %x, i8 noundef %y) {
  %a = udiv exact i8 %x, %y
  %r = freeze i8 %a
  ret i8 %r
}

define i1 @freeze-compared-values(i8 noundef %x, i8 noundef %y) {
  %a = icmp samesign ult i8 %x, %y
  %r = freeze i1 %a
  ret i1 %r
}

define i8 @freeze-choice(i1 noundef %c, i8 noundef %x, i8 noundef %y) {
  %a = add nsw i8 %x, 3
  %s = select i1 %c, i8 %a, i8 %y
  %r = freeze i8 %s
  ret i8 %r
}

define i8 @freeze-unary-operand(i8 noundef %x) {
  %a = add nsw i8 %x, 3
  %p = call i8 @llvm.ctpop.i8(i8 %a)
  %r = freeze i8 %p
  ret i8 %r
}

define float @freeze-before-fneg(float noundef %x) {
  %a = fneg nnan float %x
  %r = freeze float %a
  ret float %r
}

define ptr @freeze-constant-offset(ptr noundef %p) {
  %a = getelementptr inbounds i8, ptr %p, i64 12
  %r = freeze ptr %a
  ret ptr %r
}

declare i8 @llvm.ctpop.i8(i8)
