; Intrinsics of RISC-V. docs/definitions.md says how to read this file.

; The product without carries, of %a and the lowest %count bits of %b.
define internal %T.wide @carryless(%T.wide %a, %T %b, %T %count) {
  %is.done = icmp eq %T %count, 0
  br i1 %is.done, label %done, label %further
further:
  %doubled = shl %T.wide %a, 1
  %halved = lshr %T %b, 1
  %left = sub %T %count, 1
  %rest = call %T.wide @carryless(%T.wide %doubled, %T %halved, %T %left)
  %bit = trunc %T %b to i1
  %mask = sext i1 %bit to %T.wide
  %term = and %T.wide %a, %mask
  %r = xor %T.wide %rest, %term
  ret %T.wide %r
done:
  ret %T.wide 0
}

; The bits of that product from %position up.
define internal %T @product.from(%T %a, %T %b, %T %position) {
  %width = call %T @llvm.ctpop(%T -1)
  %wide = zext %T %a to %T.wide
  %product = call %T.wide @carryless(%T.wide %wide, %T %b, %T %width)
  %amount = zext %T %position to %T.wide
  %shifted = lshr %T.wide %product, %amount
  %r = trunc %T.wide %shifted to %T
  ret %T %r
}

define %T @llvm.riscv.clmul(%T %a, %T %b) {
  %r = call %T @product.from(%T %a, %T %b, %T 0)
  ret %T %r
}

define %T @llvm.riscv.clmulh(%T %a, %T %b) {
  %width = call %T @llvm.ctpop(%T -1)
  %r = call %T @product.from(%T %a, %T %b, %T %width)
  ret %T %r
}

define %T @llvm.riscv.clmulr(%T %a, %T %b) {
  %width = call %T @llvm.ctpop(%T -1)
  %last = sub %T %width, 1
  %r = call %T @product.from(%T %a, %T %b, %T %last)
  ret %T %r
}

define %T @llvm.riscv.brev8(%T %a) {
  %reversed = call %T @llvm.bitreverse(%T %a)
  %r = call %T @llvm.bswap(%T %reversed)
  ret %T %r
}

define i32 @llvm.riscv.orc.b.i32(i32 %a) {
  %bytes = bitcast i32 %a to <4 x i8>
  %any = icmp ne <4 x i8> %bytes, zeroinitializer
  %filled = sext <4 x i1> %any to <4 x i8>
  %r = bitcast <4 x i8> %filled to i32
  ret i32 %r
}

define i64 @llvm.riscv.orc.b.i64(i64 %a) {
  %bytes = bitcast i64 %a to <8 x i8>
  %any = icmp ne <8 x i8> %bytes, zeroinitializer
  %filled = sext <8 x i1> %any to <8 x i8>
  %r = bitcast <8 x i8> %filled to i64
  ret i64 %r
}

define i32 @llvm.riscv.sha256sig0(i32 %a) {
  %x = call i32 @llvm.fshr(i32 %a, i32 %a, i32 7)
  %y = call i32 @llvm.fshr(i32 %a, i32 %a, i32 18)
  %z = lshr i32 %a, 3
  %both = xor i32 %x, %y
  %r = xor i32 %both, %z
  ret i32 %r
}

define i32 @llvm.riscv.sha256sig1(i32 %a) {
  %x = call i32 @llvm.fshr(i32 %a, i32 %a, i32 17)
  %y = call i32 @llvm.fshr(i32 %a, i32 %a, i32 19)
  %z = lshr i32 %a, 10
  %both = xor i32 %x, %y
  %r = xor i32 %both, %z
  ret i32 %r
}

define i32 @llvm.riscv.sha256sum0(i32 %a) {
  %x = call i32 @llvm.fshr(i32 %a, i32 %a, i32 2)
  %y = call i32 @llvm.fshr(i32 %a, i32 %a, i32 13)
  %z = call i32 @llvm.fshr(i32 %a, i32 %a, i32 22)
  %both = xor i32 %x, %y
  %r = xor i32 %both, %z
  ret i32 %r
}

define i32 @llvm.riscv.sha256sum1(i32 %a) {
  %x = call i32 @llvm.fshr(i32 %a, i32 %a, i32 6)
  %y = call i32 @llvm.fshr(i32 %a, i32 %a, i32 11)
  %z = call i32 @llvm.fshr(i32 %a, i32 %a, i32 25)
  %both = xor i32 %x, %y
  %r = xor i32 %both, %z
  ret i32 %r
}
