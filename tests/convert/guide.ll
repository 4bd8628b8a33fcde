; Proofs as LLVM's InstCombine guide has them. guide.opt is what they become.

define i8 @src_power(i8 %x, i8 %C) {
  %bits = call i8 @llvm.ctpop.i8(i8 %C)
  %single = icmp eq i8 %bits, 1
  call void @llvm.assume(i1 %single)
  %r = urem i8 %x, %C
  ret i8 %r
}

define i8 @tgt_power(i8 %x, i8 %C) {
  %mask = add i8 %C, -1
  %low = and i8 %x, %mask
  ret i8 %low
}

define i8 @src_sign(i8 %0) {
  %2 = ashr i8 %0, 7
  ret i8 %2
}

define i8 @tgt_sign(i8 %v) {
  %negative = icmp slt i8 %v, 0
  %all = sext i1 %negative to i8
  ret i8 %all
}

define i8 @src_seven(i8 %x) {
  %a = shl i8 %x, 3
  %b = shl i8 %a, 4
  ret i8 %b
}

define i8 @tgt_seven(i8 %x) {
  %b = shl i8 %x, 7
  ret i8 %b
}

define i32 @src_narrow(i8 %x, i8 noundef %y) {
  %positive = icmp sgt i8 %x, -1
  call void @llvm.assume(i1 %positive)
  %a = sext i8 %x to i32
  %b = zext i8 %y to i32
  %r = and i32 %a, %b
  ret i32 %r
}

define i32 @tgt_narrow(i8 %x, i8 noundef %y) {
  %a = and i8 %x, %y
  %r = zext i8 %a to i32
  ret i32 %r
}

define i8 @src_order(i8 %x, i8 %y) {
  %below = icmp ult i8 %x, %y
  call void @llvm.assume(i1 %below)
  %not = xor i8 %x, -1
  %least = call i8 @llvm.umin.i8(i8 %x, i8 %y)
  %r = and i8 %least, %not
  ret i8 %r
}

define i8 @tgt_order(i8 %x, i8 %y) {
  %inverse = xor i8 %x, -1
  %r = and i8 %x, %inverse
  ret i8 %r
}

define i8 @src_only_at_i8(i8 %x) {
  %r = mul i8 %x, 64
  %s = mul i8 %r, 4
  ret i8 %s
}

define i8 @tgt_only_at_i8(i8 %x) {
  ret i8 0
}
