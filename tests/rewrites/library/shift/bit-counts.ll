; Functions in which rules of rewrites/library/shift/bit-counts.opt fire that need more than their own source.

define i8 @add-ctpops-of-disjoint(i8 noundef %x, i8 noundef %y) {
  %low = and i8 %x, 15
  %high = and i8 %y, -16
  %a = call i8 @llvm.ctpop.i8(i8 %low)
  %b = call i8 @llvm.ctpop.i8(i8 %high)
  %r = add i8 %a, %b
  ret i8 %r
}

define i8 @subtract-ctpop-of-complement(i8 %x) {
  %n = xor i8 %x, -1
  %c = call i8 @llvm.ctpop.i8(i8 %n)
  %r = sub i8 8, %c
  ret i8 %r
}

define i8 @add-to-ctpop-of-complement(i8 %x) {
  %n = xor i8 %x, -1
  %c = call i8 @llvm.ctpop.i8(i8 %n)
  %r = add i8 %c, 3
  ret i8 %r
}

define i1 @compare-ctpop-of-complement(i8 %x) {
  %n = xor i8 %x, -1
  %c = call i8 @llvm.ctpop.i8(i8 %n)
  %r = icmp ult i8 %c, 3
  ret i1 %r
}

define i8 @zeros-of-non-zero(i8 %x) {
  %set = or i8 %x, 4
  %r = call i8 @llvm.ctlz.i8(i8 %set, i1 false)
  ret i8 %r
}

declare i8 @llvm.ctlz.i8(i8, i1)
declare i8 @llvm.ctpop.i8(i8)
