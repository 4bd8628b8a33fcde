; Intrinsics of x86 beside those that are built in. docs/definitions.md says how to read this file.

;;; Fields of bits

; The lowest bits of %a, as many as the lowest byte of %control says.
define internal %T @lowest.bits(%T %a, %T %control) {
  %width = call %T @llvm.ctpop(%T -1)
  %count = and %T %control, 255
  %is.part = icmp ult %T %count, %width
  %above = shl %T -1, %count
  %below = xor %T %above, -1
  %mask = select i1 %is.part, %T %below, %T -1
  %r = and %T %a, %mask
  ret %T %r
}

define internal %T @field(%T %a, %T %control) {
  %width = call %T @llvm.ctpop(%T -1)
  %start = and %T %control, 255
  %is.within = icmp ult %T %start, %width
  %shifted = lshr %T %a, %start
  %rest = select i1 %is.within, %T %shifted, %T 0
  %length = lshr %T %control, 8
  %r = call %T @lowest.bits(%T %rest, %T %length)
  ret %T %r
}

; Puts the lowest bits of %a where the lowest %count bits of %mask are set.
define internal %T @deposit(%T %a, %T %mask, %T %count) {
  %is.done = icmp eq %T %count, 0
  br i1 %is.done, label %done, label %further
further:
  %selects = and %T %mask, 1
  %next.mask = lshr %T %mask, 1
  %left = sub %T %count, 1
  %used = lshr %T %a, %selects
  %rest = call %T @deposit(%T %used, %T %next.mask, %T %left)
  %raised = shl %T %rest, 1
  %bit = and %T %a, %selects
  %r = or %T %raised, %bit
  ret %T %r
done:
  ret %T 0
}

; Packs the bits of %a that the lowest %count bits of %mask select.
define internal %T @gather(%T %a, %T %mask, %T %count) {
  %is.done = icmp eq %T %count, 0
  br i1 %is.done, label %done, label %further
further:
  %selects = and %T %mask, 1
  %next.mask = lshr %T %mask, 1
  %left = sub %T %count, 1
  %next = lshr %T %a, 1
  %rest = call %T @gather(%T %next, %T %next.mask, %T %left)
  %raised = shl %T %rest, %selects
  %bit = and %T %a, %selects
  %r = or %T %raised, %bit
  ret %T %r
done:
  ret %T 0
}

define %T @llvm.x86.bmi.bzhi.32(%T %a, %T %b) {
  %r = call %T @lowest.bits(%T %a, %T %b)
  ret %T %r
}

define %T @llvm.x86.bmi.bextr.32(%T %a, %T %b) {
  %r = call %T @field(%T %a, %T %b)
  ret %T %r
}

define %T @llvm.x86.bmi.pdep.32(%T %a, %T %b) {
  %r = call %T @deposit(%T %a, %T %b, %T 32)
  ret %T %r
}

define %T @llvm.x86.bmi.pext.32(%T %a, %T %b) {
  %r = call %T @gather(%T %a, %T %b, %T 32)
  ret %T %r
}

define %T @llvm.x86.bmi.bzhi.64(%T %a, %T %b) {
  %r = call %T @lowest.bits(%T %a, %T %b)
  ret %T %r
}

define %T @llvm.x86.bmi.bextr.64(%T %a, %T %b) {
  %r = call %T @field(%T %a, %T %b)
  ret %T %r
}

define %T @llvm.x86.bmi.pdep.64(%T %a, %T %b) {
  %r = call %T @deposit(%T %a, %T %b, %T 64)
  ret %T %r
}

define %T @llvm.x86.bmi.pext.64(%T %a, %T %b) {
  %r = call %T @gather(%T %a, %T %b, %T 64)
  ret %T %r
}

;;; Signs of lanes

define <16 x i8> @llvm.x86.sse41.pblendvb(<16 x i8> %a, <16 x i8> %b, <16 x i8> %mask) {
  %signs = icmp slt <16 x i8> %mask, zeroinitializer
  %r = select <16 x i1> %signs, <16 x i8> %b, <16 x i8> %a
  ret <16 x i8> %r
}

define <32 x i8> @llvm.x86.avx2.pblendvb(<32 x i8> %a, <32 x i8> %b, <32 x i8> %mask) {
  %signs = icmp slt <32 x i8> %mask, zeroinitializer
  %r = select <32 x i1> %signs, <32 x i8> %b, <32 x i8> %a
  ret <32 x i8> %r
}

define <4 x float> @llvm.x86.sse41.blendvps(<4 x float> %a, <4 x float> %b, <4 x float> %mask) {
  %bits = bitcast <4 x float> %mask to <4 x i32>
  %signs = icmp slt <4 x i32> %bits, zeroinitializer
  %r = select <4 x i1> %signs, <4 x float> %b, <4 x float> %a
  ret <4 x float> %r
}

define <8 x float> @llvm.x86.avx.blendv.ps.256(<8 x float> %a, <8 x float> %b, <8 x float> %mask) {
  %bits = bitcast <8 x float> %mask to <8 x i32>
  %signs = icmp slt <8 x i32> %bits, zeroinitializer
  %r = select <8 x i1> %signs, <8 x float> %b, <8 x float> %a
  ret <8 x float> %r
}

define <2 x double> @llvm.x86.sse41.blendvpd(<2 x double> %a, <2 x double> %b, <2 x double> %mask) {
  %bits = bitcast <2 x double> %mask to <2 x i64>
  %signs = icmp slt <2 x i64> %bits, zeroinitializer
  %r = select <2 x i1> %signs, <2 x double> %b, <2 x double> %a
  ret <2 x double> %r
}

define <4 x double> @llvm.x86.avx.blendv.pd.256(<4 x double> %a, <4 x double> %b, <4 x double> %mask) {
  %bits = bitcast <4 x double> %mask to <4 x i64>
  %signs = icmp slt <4 x i64> %bits, zeroinitializer
  %r = select <4 x i1> %signs, <4 x double> %b, <4 x double> %a
  ret <4 x double> %r
}

define i32 @llvm.x86.sse2.pmovmskb.128(<16 x i8> %a) {
  %signs = icmp slt <16 x i8> %a, zeroinitializer
  %packed = bitcast <16 x i1> %signs to i16
  %r = zext i16 %packed to i32
  ret i32 %r
}

define i32 @llvm.x86.avx2.pmovmskb(<32 x i8> %a) {
  %signs = icmp slt <32 x i8> %a, zeroinitializer
  %r = bitcast <32 x i1> %signs to i32
  ret i32 %r
}

define i32 @llvm.x86.sse.movmsk.ps(<4 x float> %a) {
  %bits = bitcast <4 x float> %a to <4 x i32>
  %signs = icmp slt <4 x i32> %bits, zeroinitializer
  %packed = bitcast <4 x i1> %signs to i4
  %r = zext i4 %packed to i32
  ret i32 %r
}

define i32 @llvm.x86.avx.movmsk.ps.256(<8 x float> %a) {
  %bits = bitcast <8 x float> %a to <8 x i32>
  %signs = icmp slt <8 x i32> %bits, zeroinitializer
  %packed = bitcast <8 x i1> %signs to i8
  %r = zext i8 %packed to i32
  ret i32 %r
}

define i32 @llvm.x86.sse2.movmsk.pd(<2 x double> %a) {
  %bits = bitcast <2 x double> %a to <2 x i64>
  %signs = icmp slt <2 x i64> %bits, zeroinitializer
  %packed = bitcast <2 x i1> %signs to i2
  %r = zext i2 %packed to i32
  ret i32 %r
}

define i32 @llvm.x86.avx.movmsk.pd.256(<4 x double> %a) {
  %bits = bitcast <4 x double> %a to <4 x i64>
  %signs = icmp slt <4 x i64> %bits, zeroinitializer
  %packed = bitcast <4 x i1> %signs to i4
  %r = zext i4 %packed to i32
  ret i32 %r
}
