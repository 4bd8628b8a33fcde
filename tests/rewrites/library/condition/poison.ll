; Functions in which the rules of condition/poison.opt that need more than their own source fire, each named for its rule.

define i1 @drop-samesign-under-guard(i8 %x) {
  %p = icmp ugt i8 %x, 3
  %q = icmp samesign ult i8 %x, 9
  %r = select i1 %p, i1 %q, i1 false
  ret i1 %r
}

define i1 @drop-samesign-of-same-operands(i8 %x, i8 %y) {
  %p = icmp ne i8 %x, %y
  %q = icmp samesign ule i8 %x, %y
  %r = select i1 %p, i1 %q, i1 false
  ret i1 %r
}

define i1 @drop-flags-under-guard(i8 %x) {
  %p = icmp ult i8 %x, 50
  %v = add nsw i8 %x, -10
  %q = icmp ult i8 %v, 200
  %r = select i1 %p, i1 %q, i1 false
  ret i1 %r
}

define i1 @drop-flags-under-guard-of-operation(i8 %x) {
  %u = add i8 %x, -5
  %p = icmp ult i8 %u, 50
  %v = add nsw i8 %x, -10
  %q = icmp ult i8 %v, 200
  %r = select i1 %p, i1 %q, i1 false
  ret i1 %r
}

define i1 @drop-samesign-under-guard-of-operation(i8 %x) {
  %u = add i8 %x, -5
  %p = icmp ult i8 %u, 50
  %q = icmp samesign ult i8 %x, 20
  %r = select i1 %p, i1 %q, i1 false
  ret i1 %r
}

define i1 @drop-range-of-count-under-guard(i8 %x) {
  %p = icmp ne i8 %x, 0
  %n = call range(i8 1, 9) i8 @llvm.ctpop.i8(i8 %x)
  %q = icmp ult i8 %n, 2
  %r = select i1 %p, i1 %q, i1 false
  ret i1 %r
}

declare i8 @llvm.ctpop.i8(i8)
