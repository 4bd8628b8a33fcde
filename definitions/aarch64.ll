; Intrinsics of AArch64, each for one lane. docs/definitions.md says how to read this file.

declare i64 @lane()
declare i64 @lanes()

;;; NEON

define %T @llvm.aarch64.neon.smax(%T %a, %T %b) {
  %r = call %T @llvm.smax(%T %a, %T %b)
  ret %T %r
}

define %T @llvm.aarch64.neon.smin(%T %a, %T %b) {
  %r = call %T @llvm.smin(%T %a, %T %b)
  ret %T %r
}

define %T @llvm.aarch64.neon.umax(%T %a, %T %b) {
  %r = call %T @llvm.umax(%T %a, %T %b)
  ret %T %r
}

define %T @llvm.aarch64.neon.umin(%T %a, %T %b) {
  %r = call %T @llvm.umin(%T %a, %T %b)
  ret %T %r
}

define %T @llvm.aarch64.neon.sqadd(%T %a, %T %b) {
  %r = call %T @llvm.sadd.sat(%T %a, %T %b)
  ret %T %r
}

define %T @llvm.aarch64.neon.uqadd(%T %a, %T %b) {
  %r = call %T @llvm.uadd.sat(%T %a, %T %b)
  ret %T %r
}

define %T @llvm.aarch64.neon.sqsub(%T %a, %T %b) {
  %r = call %T @llvm.ssub.sat(%T %a, %T %b)
  ret %T %r
}

define %T @llvm.aarch64.neon.uqsub(%T %a, %T %b) {
  %r = call %T @llvm.usub.sat(%T %a, %T %b)
  ret %T %r
}

define %T @llvm.aarch64.neon.abs(%T %a) {
  %r = call %T @llvm.abs(%T %a, i1 false)
  ret %T %r
}

define %T @llvm.aarch64.neon.sqneg(%T %a) {
  %r = call %T @llvm.ssub.sat(%T 0, %T %a)
  ret %T %r
}

define %T @llvm.aarch64.neon.sqabs(%T %a) {
  %negated = call %T @llvm.ssub.sat(%T 0, %T %a)
  %r = call %T @llvm.smax(%T %a, %T %negated)
  ret %T %r
}

define %T @llvm.aarch64.neon.sabd(%T %a, %T %b) {
  %high = call %T @llvm.smax(%T %a, %T %b)
  %low = call %T @llvm.smin(%T %a, %T %b)
  %r = sub %T %high, %low
  ret %T %r
}

define %T @llvm.aarch64.neon.shadd(%T %a, %T %b) {
  %x = sext %T %a to %T.wide
  %y = sext %T %b to %T.wide
  %exact = add %T.wide %x, %y
  %half = lshr %T.wide %exact, 1
  %r = trunc %T.wide %half to %T
  ret %T %r
}

define %T @llvm.aarch64.neon.srhadd(%T %a, %T %b) {
  %x = sext %T %a to %T.wide
  %y = sext %T %b to %T.wide
  %sum = add %T.wide %x, %y
  %exact = add %T.wide %sum, 1
  %half = lshr %T.wide %exact, 1
  %r = trunc %T.wide %half to %T
  ret %T %r
}

define %T @llvm.aarch64.neon.shsub(%T %a, %T %b) {
  %x = sext %T %a to %T.wide
  %y = sext %T %b to %T.wide
  %exact = sub %T.wide %x, %y
  %half = lshr %T.wide %exact, 1
  %r = trunc %T.wide %half to %T
  ret %T %r
}

define %T @llvm.aarch64.neon.smull(%U %a, %U %b) {
  %x = sext %U %a to %T
  %y = sext %U %b to %T
  %r = mul %T %x, %y
  ret %T %r
}

define %T @llvm.aarch64.neon.uabd(%T %a, %T %b) {
  %high = call %T @llvm.umax(%T %a, %T %b)
  %low = call %T @llvm.umin(%T %a, %T %b)
  %r = sub %T %high, %low
  ret %T %r
}

define %T @llvm.aarch64.neon.uhadd(%T %a, %T %b) {
  %x = zext %T %a to %T.wide
  %y = zext %T %b to %T.wide
  %exact = add %T.wide %x, %y
  %half = lshr %T.wide %exact, 1
  %r = trunc %T.wide %half to %T
  ret %T %r
}

define %T @llvm.aarch64.neon.urhadd(%T %a, %T %b) {
  %x = zext %T %a to %T.wide
  %y = zext %T %b to %T.wide
  %sum = add %T.wide %x, %y
  %exact = add %T.wide %sum, 1
  %half = lshr %T.wide %exact, 1
  %r = trunc %T.wide %half to %T
  ret %T %r
}

define %T @llvm.aarch64.neon.uhsub(%T %a, %T %b) {
  %x = zext %T %a to %T.wide
  %y = zext %T %b to %T.wide
  %exact = sub %T.wide %x, %y
  %half = lshr %T.wide %exact, 1
  %r = trunc %T.wide %half to %T
  ret %T %r
}

define %T @llvm.aarch64.neon.umull(%U %a, %U %b) {
  %x = zext %U %a to %T
  %y = zext %U %b to %T
  %r = mul %T %x, %y
  ret %T %r
}

define %T @llvm.aarch64.neon.uqxtn(%U %a) {
  %most = zext %T -1 to %U
  %held = call %U @llvm.umin(%U %a, %U %most)
  %r = trunc %U %held to %T
  ret %T %r
}

define %T @llvm.aarch64.neon.sqxtun(%U %a) {
  %positive = call %U @llvm.smax(%U %a, %U 0)
  %r = call %T @llvm.aarch64.neon.uqxtn(%U %positive)
  ret %T %r
}

define %T @llvm.aarch64.neon.sqxtn(%U %a) {
  %ones = zext %T -1 to %U
  %most = lshr %U %ones, 1
  %least = xor %U %most, -1
  %below = call %U @llvm.smin(%U %a, %U %most)
  %held = call %U @llvm.smax(%U %below, %U %least)
  %r = trunc %U %held to %T
  ret %T %r
}

;;; SVE. A lane that is not active keeps the first operand; in a `.u` form it is any value,
;;; and poison if an operand is.

define internal %T @integer.if.active(i1 %active, %T %value) {
  %any = freeze %T poison
  %true = icmp uge %T %value, %value
  %keeps = and i1 %active, %true
  %r = select i1 %keeps, %T %value, %T %any
  ret %T %r
}

define internal %T @float.if.active(i1 %active, %T %value) {
  %any = freeze %T poison
  %true = fcmp true %T %value, %value
  %keeps = and i1 %active, %true
  %r = select i1 %keeps, %T %value, %T %any
  ret %T %r
}

define %T @llvm.aarch64.sve.add(i1 %active, %T %a, %T %b) {
  %value = add %T %a, %b
  %r = select i1 %active, %T %value, %T %a
  ret %T %r
}

define %T @llvm.aarch64.sve.add.u(i1 %active, %T %a, %T %b) {
  %value = call %T @llvm.aarch64.sve.add(i1 true, %T %a, %T %b)
  %r = call %T @integer.if.active(i1 %active, %T %value)
  ret %T %r
}

define %T @llvm.aarch64.sve.sub(i1 %active, %T %a, %T %b) {
  %value = sub %T %a, %b
  %r = select i1 %active, %T %value, %T %a
  ret %T %r
}

define %T @llvm.aarch64.sve.sub.u(i1 %active, %T %a, %T %b) {
  %value = call %T @llvm.aarch64.sve.sub(i1 true, %T %a, %T %b)
  %r = call %T @integer.if.active(i1 %active, %T %value)
  ret %T %r
}

define %T @llvm.aarch64.sve.mul(i1 %active, %T %a, %T %b) {
  %value = mul %T %a, %b
  %r = select i1 %active, %T %value, %T %a
  ret %T %r
}

define %T @llvm.aarch64.sve.mul.u(i1 %active, %T %a, %T %b) {
  %value = call %T @llvm.aarch64.sve.mul(i1 true, %T %a, %T %b)
  %r = call %T @integer.if.active(i1 %active, %T %value)
  ret %T %r
}

define %T @llvm.aarch64.sve.and(i1 %active, %T %a, %T %b) {
  %value = and %T %a, %b
  %r = select i1 %active, %T %value, %T %a
  ret %T %r
}

define %T @llvm.aarch64.sve.and.u(i1 %active, %T %a, %T %b) {
  %value = call %T @llvm.aarch64.sve.and(i1 true, %T %a, %T %b)
  %r = call %T @integer.if.active(i1 %active, %T %value)
  ret %T %r
}

define %T @llvm.aarch64.sve.orr(i1 %active, %T %a, %T %b) {
  %value = or %T %a, %b
  %r = select i1 %active, %T %value, %T %a
  ret %T %r
}

define %T @llvm.aarch64.sve.orr.u(i1 %active, %T %a, %T %b) {
  %value = call %T @llvm.aarch64.sve.orr(i1 true, %T %a, %T %b)
  %r = call %T @integer.if.active(i1 %active, %T %value)
  ret %T %r
}

define %T @llvm.aarch64.sve.eor(i1 %active, %T %a, %T %b) {
  %value = xor %T %a, %b
  %r = select i1 %active, %T %value, %T %a
  ret %T %r
}

define %T @llvm.aarch64.sve.eor.u(i1 %active, %T %a, %T %b) {
  %value = call %T @llvm.aarch64.sve.eor(i1 true, %T %a, %T %b)
  %r = call %T @integer.if.active(i1 %active, %T %value)
  ret %T %r
}

define %T @llvm.aarch64.sve.fadd(i1 %active, %T %a, %T %b) {
  %value = fadd %T %a, %b
  %r = select i1 %active, %T %value, %T %a
  ret %T %r
}

define %T @llvm.aarch64.sve.fadd.u(i1 %active, %T %a, %T %b) {
  %value = call %T @llvm.aarch64.sve.fadd(i1 true, %T %a, %T %b)
  %r = call %T @float.if.active(i1 %active, %T %value)
  ret %T %r
}

define %T @llvm.aarch64.sve.fsub(i1 %active, %T %a, %T %b) {
  %value = fsub %T %a, %b
  %r = select i1 %active, %T %value, %T %a
  ret %T %r
}

define %T @llvm.aarch64.sve.fsub.u(i1 %active, %T %a, %T %b) {
  %value = call %T @llvm.aarch64.sve.fsub(i1 true, %T %a, %T %b)
  %r = call %T @float.if.active(i1 %active, %T %value)
  ret %T %r
}

define %T @llvm.aarch64.sve.fmul(i1 %active, %T %a, %T %b) {
  %value = fmul %T %a, %b
  %r = select i1 %active, %T %value, %T %a
  ret %T %r
}

define %T @llvm.aarch64.sve.fmul.u(i1 %active, %T %a, %T %b) {
  %value = call %T @llvm.aarch64.sve.fmul(i1 true, %T %a, %T %b)
  %r = call %T @float.if.active(i1 %active, %T %value)
  ret %T %r
}

define %T @llvm.aarch64.sve.bic(i1 %active, %T %a, %T %b) {
  %not = xor %T %b, -1
  %value = and %T %a, %not
  %r = select i1 %active, %T %value, %T %a
  ret %T %r
}

define %T @llvm.aarch64.sve.bic.u(i1 %active, %T %a, %T %b) {
  %value = call %T @llvm.aarch64.sve.bic(i1 true, %T %a, %T %b)
  %r = call %T @integer.if.active(i1 %active, %T %value)
  ret %T %r
}

define %T @llvm.aarch64.sve.smax(i1 %active, %T %a, %T %b) {
  %value = call %T @llvm.smax(%T %a, %T %b)
  %r = select i1 %active, %T %value, %T %a
  ret %T %r
}

define %T @llvm.aarch64.sve.smax.u(i1 %active, %T %a, %T %b) {
  %value = call %T @llvm.aarch64.sve.smax(i1 true, %T %a, %T %b)
  %r = call %T @integer.if.active(i1 %active, %T %value)
  ret %T %r
}

define %T @llvm.aarch64.sve.smin(i1 %active, %T %a, %T %b) {
  %value = call %T @llvm.smin(%T %a, %T %b)
  %r = select i1 %active, %T %value, %T %a
  ret %T %r
}

define %T @llvm.aarch64.sve.smin.u(i1 %active, %T %a, %T %b) {
  %value = call %T @llvm.aarch64.sve.smin(i1 true, %T %a, %T %b)
  %r = call %T @integer.if.active(i1 %active, %T %value)
  ret %T %r
}

define %T @llvm.aarch64.sve.umax(i1 %active, %T %a, %T %b) {
  %value = call %T @llvm.umax(%T %a, %T %b)
  %r = select i1 %active, %T %value, %T %a
  ret %T %r
}

define %T @llvm.aarch64.sve.umax.u(i1 %active, %T %a, %T %b) {
  %value = call %T @llvm.aarch64.sve.umax(i1 true, %T %a, %T %b)
  %r = call %T @integer.if.active(i1 %active, %T %value)
  ret %T %r
}

define %T @llvm.aarch64.sve.umin(i1 %active, %T %a, %T %b) {
  %value = call %T @llvm.umin(%T %a, %T %b)
  %r = select i1 %active, %T %value, %T %a
  ret %T %r
}

define %T @llvm.aarch64.sve.umin.u(i1 %active, %T %a, %T %b) {
  %value = call %T @llvm.aarch64.sve.umin(i1 true, %T %a, %T %b)
  %r = call %T @integer.if.active(i1 %active, %T %value)
  ret %T %r
}

define %T @llvm.aarch64.sve.sabd(i1 %active, %T %a, %T %b) {
  %value = call %T @llvm.aarch64.neon.sabd(%T %a, %T %b)
  %r = select i1 %active, %T %value, %T %a
  ret %T %r
}

define %T @llvm.aarch64.sve.sabd.u(i1 %active, %T %a, %T %b) {
  %value = call %T @llvm.aarch64.sve.sabd(i1 true, %T %a, %T %b)
  %r = call %T @integer.if.active(i1 %active, %T %value)
  ret %T %r
}

define %T @llvm.aarch64.sve.uabd(i1 %active, %T %a, %T %b) {
  %value = call %T @llvm.aarch64.neon.uabd(%T %a, %T %b)
  %r = select i1 %active, %T %value, %T %a
  ret %T %r
}

define %T @llvm.aarch64.sve.uabd.u(i1 %active, %T %a, %T %b) {
  %value = call %T @llvm.aarch64.sve.uabd(i1 true, %T %a, %T %b)
  %r = call %T @integer.if.active(i1 %active, %T %value)
  ret %T %r
}

define %T @llvm.aarch64.sve.lsl(i1 %active, %T %a, %T %b) {
  %width = call %T @llvm.ctpop(%T -1)
  %fits = icmp ult %T %b, %width
  %shifted = shl %T %a, %b
  %value = select i1 %fits, %T %shifted, %T 0
  %r = select i1 %active, %T %value, %T %a
  ret %T %r
}

define %T @llvm.aarch64.sve.lsl.u(i1 %active, %T %a, %T %b) {
  %value = call %T @llvm.aarch64.sve.lsl(i1 true, %T %a, %T %b)
  %r = call %T @integer.if.active(i1 %active, %T %value)
  ret %T %r
}

define %T @llvm.aarch64.sve.lsr(i1 %active, %T %a, %T %b) {
  %width = call %T @llvm.ctpop(%T -1)
  %fits = icmp ult %T %b, %width
  %shifted = lshr %T %a, %b
  %value = select i1 %fits, %T %shifted, %T 0
  %r = select i1 %active, %T %value, %T %a
  ret %T %r
}

define %T @llvm.aarch64.sve.lsr.u(i1 %active, %T %a, %T %b) {
  %value = call %T @llvm.aarch64.sve.lsr(i1 true, %T %a, %T %b)
  %r = call %T @integer.if.active(i1 %active, %T %value)
  ret %T %r
}

define %T @llvm.aarch64.sve.asr(i1 %active, %T %a, %T %b) {
  %width = call %T @llvm.ctpop(%T -1)
  %most = sub %T %width, 1
  %amount = call %T @llvm.umin(%T %b, %T %most)
  %value = ashr %T %a, %amount
  %r = select i1 %active, %T %value, %T %a
  ret %T %r
}

define %T @llvm.aarch64.sve.asr.u(i1 %active, %T %a, %T %b) {
  %value = call %T @llvm.aarch64.sve.asr(i1 true, %T %a, %T %b)
  %r = call %T @integer.if.active(i1 %active, %T %value)
  ret %T %r
}

define %T @llvm.aarch64.sve.subr(i1 %active, %T %a, %T %b) {
  %value = sub %T %b, %a
  %r = select i1 %active, %T %value, %T %a
  ret %T %r
}

define %T @llvm.aarch64.sve.mla(i1 %active, %T %a, %T %b, %T %c) {
  %product = mul %T %b, %c
  %value = add %T %a, %product
  %r = select i1 %active, %T %value, %T %a
  ret %T %r
}

define %T @llvm.aarch64.sve.mls(i1 %active, %T %a, %T %b, %T %c) {
  %product = mul %T %b, %c
  %value = sub %T %a, %product
  %r = select i1 %active, %T %value, %T %a
  ret %T %r
}

define %T @llvm.aarch64.sve.sel(i1 %active, %T %a, %T %b) {
  %r = select i1 %active, %T %a, %T %b
  ret %T %r
}

define %T @llvm.aarch64.sve.dup.x(%T %r) {
  ret %T %r
}

define %T @llvm.aarch64.sve.dup(%T %old, i1 %active, %T %new) {
  %r = select i1 %active, %T %new, %T %old
  ret %T %r
}

define i1 @llvm.aarch64.sve.cmpeq(i1 %active, %T %a, %T %b) {
  %holds = icmp eq %T %a, %b
  %r = select i1 %active, i1 %holds, i1 false
  ret i1 %r
}

define i1 @llvm.aarch64.sve.cmpne(i1 %active, %T %a, %T %b) {
  %holds = icmp ne %T %a, %b
  %r = select i1 %active, i1 %holds, i1 false
  ret i1 %r
}

define i1 @llvm.aarch64.sve.cmpge(i1 %active, %T %a, %T %b) {
  %holds = icmp sge %T %a, %b
  %r = select i1 %active, i1 %holds, i1 false
  ret i1 %r
}

define i1 @llvm.aarch64.sve.cmpgt(i1 %active, %T %a, %T %b) {
  %holds = icmp sgt %T %a, %b
  %r = select i1 %active, i1 %holds, i1 false
  ret i1 %r
}

define i1 @llvm.aarch64.sve.cmphs(i1 %active, %T %a, %T %b) {
  %holds = icmp uge %T %a, %b
  %r = select i1 %active, i1 %holds, i1 false
  ret i1 %r
}

define i1 @llvm.aarch64.sve.cmphi(i1 %active, %T %a, %T %b) {
  %holds = icmp ugt %T %a, %b
  %r = select i1 %active, i1 %holds, i1 false
  ret i1 %r
}

define i1 @llvm.aarch64.sve.whilelo(%T %base, %T %n) {
  %lane = call i64 @lane()
  %wide.lane = zext i64 %lane to i128
  %wide.base = zext %T %base to i128
  %wide.n = zext %T %n to i128
  %index = add i128 %wide.base, %wide.lane
  %r = icmp ult i128 %index, %wide.n
  ret i1 %r
}

; Patterns 1 to 8 ask for that many lanes, and 9 to 13 for 16 to 256; if there are fewer, none is set.
; Pattern 0 is the greatest power of two, 29 and 30 the greatest multiple of 4 and of 3, and 31 all.
define i1 @llvm.aarch64.sve.ptrue(i32 %pattern) {
  %code = zext i32 %pattern to i64
  %lanes = call i64 @lanes()
  %is.small = icmp ule i64 %code, 8
  %exponent = sub i64 %code, 5
  %large = shl i64 1, %exponent
  %asked = select i1 %is.small, i64 %code, i64 %large
  %fits = icmp ule i64 %asked, %lanes
  %exact = select i1 %fits, i64 %asked, i64 0
  %is.exact = icmp ule i64 %code, 13
  %by.number = select i1 %is.exact, i64 %exact, i64 0
  %zeros = call i64 @llvm.ctlz(i64 %lanes, i1 false)
  %power = lshr i64 -9223372036854775808, %zeros
  %is.power = icmp eq i64 %code, 0
  %by.power = select i1 %is.power, i64 %power, i64 %by.number
  %fours = and i64 %lanes, -4
  %is.fours = icmp eq i64 %code, 29
  %by.fours = select i1 %is.fours, i64 %fours, i64 %by.power
  %over = urem i64 %lanes, 3
  %threes = sub i64 %lanes, %over
  %is.threes = icmp eq i64 %code, 30
  %count = select i1 %is.threes, i64 %threes, i64 %by.fours
  %lane = call i64 @lane()
  %is.within = icmp ult i64 %lane, %count
  %is.all = icmp eq i64 %code, 31
  %r = select i1 %is.all, i1 true, i1 %is.within
  ret i1 %r
}

;;; SVE's reductions over the active lanes

define %T @llvm.aarch64.sve.andv(%i1.vector %active, %T.vector %a) {
  %lanes = select %i1.vector %active, %T.vector %a, %T.vector splat (%T -1)
  %r = call %T @llvm.vector.reduce.and(%T.vector %lanes)
  ret %T %r
}

define %T @llvm.aarch64.sve.orv(%i1.vector %active, %T.vector %a) {
  %lanes = select %i1.vector %active, %T.vector %a, %T.vector splat (%T 0)
  %r = call %T @llvm.vector.reduce.or(%T.vector %lanes)
  ret %T %r
}

define %T @llvm.aarch64.sve.eorv(%i1.vector %active, %T.vector %a) {
  %lanes = select %i1.vector %active, %T.vector %a, %T.vector splat (%T 0)
  %r = call %T @llvm.vector.reduce.xor(%T.vector %lanes)
  ret %T %r
}

define %T @llvm.aarch64.sve.umaxv(%i1.vector %active, %T.vector %a) {
  %lanes = select %i1.vector %active, %T.vector %a, %T.vector splat (%T 0)
  %r = call %T @llvm.vector.reduce.umax(%T.vector %lanes)
  ret %T %r
}

define %T @llvm.aarch64.sve.uminv(%i1.vector %active, %T.vector %a) {
  %lanes = select %i1.vector %active, %T.vector %a, %T.vector splat (%T -1)
  %r = call %T @llvm.vector.reduce.umin(%T.vector %lanes)
  ret %T %r
}

define %T @llvm.aarch64.sve.smaxv(%i1.vector %active, %T.vector %a) {
  %greatest = lshr %T.vector splat (%T -1), splat (%T 1)
  %least = xor %T.vector %greatest, splat (%T -1)
  %lanes = select %i1.vector %active, %T.vector %a, %T.vector %least
  %r = call %T @llvm.vector.reduce.smax(%T.vector %lanes)
  ret %T %r
}

define %T @llvm.aarch64.sve.sminv(%i1.vector %active, %T.vector %a) {
  %greatest = lshr %T.vector splat (%T -1), splat (%T 1)
  %lanes = select %i1.vector %active, %T.vector %a, %T.vector %greatest
  %r = call %T @llvm.vector.reduce.smin(%T.vector %lanes)
  ret %T %r
}
