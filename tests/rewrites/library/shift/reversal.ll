; Functions in which rules of rewrites/library/shift/reversal.opt fire that need more than their own source.

define i16 @reversal-into-logic(i16 %x) {
  %a = call i16 @llvm.bswap.i16(i16 %x)
  %m = and i16 %a, 4080
  %o = xor i16 %m, 4660
  %r = call i16 @llvm.bswap.i16(i16 %o)
  ret i16 %r
}

declare i16 @llvm.bswap.i16(i16)
