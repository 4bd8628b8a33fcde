; For each rule of rewrites/library/minmax.opt, a function in which it fires.

define i32 @select-to-umin(i32 %x, i32 %y) {
  %c = icmp ult i32 %x, %y
  %r = select i1 %c, i32 %x, i32 %y
  ret i32 %r
}

define i32 @select-to-umax(i32 %x, i32 %y) {
  %c = icmp ult i32 %x, %y
  %r = select i1 %c, i32 %y, i32 %x
  ret i32 %r
}

define i32 @select-to-smin(i32 %x, i32 %y) {
  %c = icmp slt i32 %x, %y
  %r = select i1 %c, i32 %x, i32 %y
  ret i32 %r
}

define i32 @select-to-smax(i32 %x, i32 %y) {
  %c = icmp slt i32 %x, %y
  %r = select i1 %c, i32 %y, i32 %x
  ret i32 %r
}

define i32 @select-ule-to-umin(i32 %x, i32 %y) {
  %c = icmp ule i32 %x, %y
  %r = select i1 %c, i32 %x, i32 %y
  ret i32 %r
}

define i32 @select-ule-to-umax(i32 %x, i32 %y) {
  %c = icmp ule i32 %x, %y
  %r = select i1 %c, i32 %y, i32 %x
  ret i32 %r
}

define i32 @select-sle-to-smin(i32 %x, i32 %y) {
  %c = icmp sle i32 %x, %y
  %r = select i1 %c, i32 %x, i32 %y
  ret i32 %r
}

define i32 @select-sle-to-smax(i32 %x, i32 %y) {
  %c = icmp sle i32 %x, %y
  %r = select i1 %c, i32 %y, i32 %x
  ret i32 %r
}

define i32 @select-to-abs-nsw(i32 %x) {
  %c = icmp slt i32 %x, 0
  %n = sub nsw i32 0, %x
  %r = select i1 %c, i32 %n, i32 %x
  ret i32 %r
}

define i32 @select-to-abs(i32 %x) {
  %c = icmp slt i32 %x, 0
  %n = sub i32 0, %x
  %r = select i1 %c, i32 %n, i32 %x
  ret i32 %r
}

define i32 @select-to-usub-sat(i32 %x, i32 %y) {
  %c = icmp ult i32 %x, %y
  %d = sub i32 %x, %y
  %r = select i1 %c, i32 0, i32 %d
  ret i32 %r
}

define i32 @umin-self(i32 %x) {
  %r = call i32 @llvm.umin.i32(i32 %x, i32 %x)
  ret i32 %r
}

define i32 @umin-constants(i32 %x) {
  %a = call i32 @llvm.umin.i32(i32 %x, i32 3)
  %r = call i32 @llvm.umin.i32(i32 %a, i32 5)
  ret i32 %r
}

define i32 @umax-self(i32 %x) {
  %r = call i32 @llvm.umax.i32(i32 %x, i32 %x)
  ret i32 %r
}

define i32 @umax-constants(i32 %x) {
  %a = call i32 @llvm.umax.i32(i32 %x, i32 3)
  %r = call i32 @llvm.umax.i32(i32 %a, i32 5)
  ret i32 %r
}

define i32 @smin-self(i32 %x) {
  %r = call i32 @llvm.smin.i32(i32 %x, i32 %x)
  ret i32 %r
}

define i32 @smin-constants(i32 %x) {
  %a = call i32 @llvm.smin.i32(i32 %x, i32 3)
  %r = call i32 @llvm.smin.i32(i32 %a, i32 5)
  ret i32 %r
}

define i32 @smax-self(i32 %x) {
  %r = call i32 @llvm.smax.i32(i32 %x, i32 %x)
  ret i32 %r
}

define i32 @smax-constants(i32 %x) {
  %a = call i32 @llvm.smax.i32(i32 %x, i32 3)
  %r = call i32 @llvm.smax.i32(i32 %a, i32 5)
  ret i32 %r
}

define i32 @umin-absorbs-umax(i32 %x, i32 %y) {
  %a = call i32 @llvm.umax.i32(i32 %x, i32 %y)
  %r = call i32 @llvm.umin.i32(i32 %a, i32 %x)
  ret i32 %r
}

define i32 @smin-absorbs-smax(i32 %x, i32 %y) {
  %a = call i32 @llvm.smax.i32(i32 %x, i32 %y)
  %r = call i32 @llvm.smin.i32(i32 %a, i32 %x)
  ret i32 %r
}

define i8 @umin-with-upper-bound(i8 %x.in) {
  %x = or i8 %x.in, 12
  %r = call i8 @llvm.umin.i8(i8 %x, i8 -1)
  ret i8 %r
}

define i32 @umax-with-lower-bound(i32 %x.in) {
  %x = lshr i32 %x.in, 4
  %r = call i32 @llvm.umax.i32(i32 %x, i32 0)
  ret i32 %r
}

define i32 @abs-of-non-negative(i32 %x.in) {
  %x = and i32 %x.in, 15
  %r = call i32 @llvm.abs.i32(i32 %x, i1 true)
  ret i32 %r
}

define i32 @abs-of-negation(i32 %x) {
  %n = sub i32 0, %x
  %r = call i32 @llvm.abs.i32(i32 %n, i1 true)
  ret i32 %r
}

define i1 @ucmp-is-less(i32 %x, i32 %y) {
  %o = call i32 @llvm.ucmp.i32.i32(i32 %x, i32 %y)
  %r = icmp slt i32 %o, 0
  ret i1 %r
}

define i1 @ucmp-is-equal(i32 %x, i32 %y) {
  %o = call i32 @llvm.ucmp.i32.i32(i32 %x, i32 %y)
  %r = icmp eq i32 %o, 0
  ret i1 %r
}

define i1 @scmp-is-less(i32 %x, i32 %y) {
  %o = call i32 @llvm.scmp.i32.i32(i32 %x, i32 %y)
  %r = icmp slt i32 %o, 0
  ret i1 %r
}

declare i32 @llvm.abs.i32(i32, i1)
declare i32 @llvm.scmp.i32.i32(i32, i32)
declare i32 @llvm.smax.i32(i32, i32)
declare i32 @llvm.smin.i32(i32, i32)
declare i32 @llvm.ucmp.i32.i32(i32, i32)
declare i32 @llvm.umax.i32(i32, i32)
declare i32 @llvm.umin.i32(i32, i32)
declare i8 @llvm.umin.i8(i8, i8)
