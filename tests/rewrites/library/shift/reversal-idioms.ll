; Functions in which rules of rewrites/library/shift/reversal-idioms.opt fire that need more than their own source.

define i32 @byte-joins-bswap(i32 noundef %x) {
  %s = call i32 @llvm.bswap.i32(i32 %x)
  %ends = and i32 %s, -16776961
  %a = lshr i32 %x, 8
  %byte = and i32 %a, 65280
  %r = or i32 %byte, %ends
  ret i32 %r
}

define i8 @bit-joins-bitreverse(i8 noundef %x) {
  %s = call i8 @llvm.bitreverse.i8(i8 %x)
  %ends = and i8 %s, -127
  %a = shl i8 %x, 5
  %bit = and i8 %a, 64
  %r = or i8 %bit, %ends
  ret i8 %r
}

declare i8 @llvm.bitreverse.i8(i8)
declare i32 @llvm.bswap.i32(i32)
