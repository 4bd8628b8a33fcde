; Intrinsics of AMDGPU. docs/definitions.md says how to read this file.

; A field of bits. Its offset and its length count modulo the width.

define i32 @llvm.amdgcn.ubfe(i32 %a, i32 %offset, i32 %length) {
  %low = and i32 %offset, 31
  %count = and i32 %length, 31
  %end = add i32 %low, %count
  %above = call i32 @llvm.usub.sat(i32 32, i32 %end)
  %raised = shl i32 %a, %above
  %below = add i32 %above, %low
  %field = lshr i32 %raised, %below
  %is.empty = icmp eq i32 %count, 0
  %r = select i1 %is.empty, i32 0, i32 %field
  ret i32 %r
}

define i32 @llvm.amdgcn.sbfe(i32 %a, i32 %offset, i32 %length) {
  %low = and i32 %offset, 31
  %count = and i32 %length, 31
  %end = add i32 %low, %count
  %above = call i32 @llvm.usub.sat(i32 32, i32 %end)
  %raised = shl i32 %a, %above
  %below = add i32 %above, %low
  %field = ashr i32 %raised, %below
  %is.empty = icmp eq i32 %count, 0
  %r = select i1 %is.empty, i32 0, i32 %field
  ret i32 %r
}

; Codes 0 to 7 pick a byte of %both, and 8 to 11 the sign of one of its halfwords. 12 is zero, and any other is ones.
define internal i32 @permuted.byte(i64 %both, i32 %codes, i32 %position) {
  %shifted = lshr i32 %codes, %position
  %narrow = trunc i32 %shifted to i8
  %code = zext i8 %narrow to i64
  %byte.at = mul i64 %code, 8
  %from.byte = lshr i64 %both, %byte.at
  %byte = trunc i64 %from.byte to i8
  %half.at = mul i64 %code, 16
  %sign.at = sub i64 %half.at, 113
  %from.sign = lshr i64 %both, %sign.at
  %sign = trunc i64 %from.sign to i1
  %is.ones = icmp ugt i64 %code, 12
  %is.sign = icmp ult i64 %code, 12
  %bit = select i1 %is.sign, i1 %sign, i1 %is.ones
  %filled = sext i1 %bit to i8
  %is.byte = icmp ult i64 %code, 8
  %chosen = select i1 %is.byte, i8 %byte, i8 %filled
  %wide = zext i8 %chosen to i32
  %r = shl i32 %wide, %position
  ret i32 %r
}

define i32 @llvm.amdgcn.perm(i32 %high, i32 %low, i32 %codes) {
  %wide.high = zext i32 %high to i64
  %wide.low = zext i32 %low to i64
  %raised = shl i64 %wide.high, 32
  %both = or i64 %raised, %wide.low
  %byte0 = call i32 @permuted.byte(i64 %both, i32 %codes, i32 0)
  %byte1 = call i32 @permuted.byte(i64 %both, i32 %codes, i32 8)
  %byte2 = call i32 @permuted.byte(i64 %both, i32 %codes, i32 16)
  %byte3 = call i32 @permuted.byte(i64 %both, i32 %codes, i32 24)
  %lower = or i32 %byte0, %byte1
  %upper = or i32 %byte2, %byte3
  %r = or i32 %lower, %upper
  ret i32 %r
}
