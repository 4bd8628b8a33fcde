; For each rule, a function in which it fires and a near miss in which it does not.

define <vscale x 2 x double> @fires.splat-into-base(ptr %p, <vscale x 2 x i1> %m, <vscale x 2 x i64> %x, i64 %o) {
  %s.0 = insertelement <vscale x 2 x i64> poison, i64 %o, i64 0
  %s = shufflevector <vscale x 2 x i64> %s.0, <vscale x 2 x i64> poison, <vscale x 2 x i32> zeroinitializer
  %i = add <vscale x 2 x i64> %s, %x
  %g = getelementptr double, ptr %p, <vscale x 2 x i64> %i
  %r = call <vscale x 2 x double> @llvm.masked.gather.nxv2f64.nxv2p0(<vscale x 2 x ptr> align 8 %g, <vscale x 2 x i1> %m, <vscale x 2 x double> poison)
  ret <vscale x 2 x double> %r
}

; The addresses go to no gather or scatter.
define <vscale x 2 x ptr> @stops.splat-into-base(ptr %p, <vscale x 2 x i1> %m, <vscale x 2 x i64> %x, i64 %o) {
  %s.0 = insertelement <vscale x 2 x i64> poison, i64 %o, i64 0
  %s = shufflevector <vscale x 2 x i64> %s.0, <vscale x 2 x i64> poison, <vscale x 2 x i32> zeroinitializer
  %i = add <vscale x 2 x i64> %s, %x
  %g = getelementptr double, ptr %p, <vscale x 2 x i64> %i
  ret <vscale x 2 x ptr> %g
}

define <vscale x 2 x double> @fires.shifted-splat-into-base(ptr %p, <vscale x 2 x i1> %m, <vscale x 2 x i64> %x, i64 %o, i64 %n) {
  %s.0 = insertelement <vscale x 2 x i64> poison, i64 %o, i64 0
  %s = shufflevector <vscale x 2 x i64> %s.0, <vscale x 2 x i64> poison, <vscale x 2 x i32> zeroinitializer
  %k.0 = insertelement <vscale x 2 x i64> poison, i64 %n, i64 0
  %k = shufflevector <vscale x 2 x i64> %k.0, <vscale x 2 x i64> poison, <vscale x 2 x i32> zeroinitializer
  %a = add <vscale x 2 x i64> %x, %s
  %i = shl <vscale x 2 x i64> %a, %k
  %g = getelementptr double, ptr %p, <vscale x 2 x i64> %i
  %r = call <vscale x 2 x double> @llvm.masked.gather.nxv2f64.nxv2p0(<vscale x 2 x ptr> align 8 %g, <vscale x 2 x i1> %m, <vscale x 2 x double> poison)
  ret <vscale x 2 x double> %r
}

; The addresses go to no gather or scatter.
define <vscale x 2 x ptr> @stops.shifted-splat-into-base(ptr %p, <vscale x 2 x i1> %m, <vscale x 2 x i64> %x, i64 %o, i64 %n) {
  %s.0 = insertelement <vscale x 2 x i64> poison, i64 %o, i64 0
  %s = shufflevector <vscale x 2 x i64> %s.0, <vscale x 2 x i64> poison, <vscale x 2 x i32> zeroinitializer
  %k.0 = insertelement <vscale x 2 x i64> poison, i64 %n, i64 0
  %k = shufflevector <vscale x 2 x i64> %k.0, <vscale x 2 x i64> poison, <vscale x 2 x i32> zeroinitializer
  %a = add <vscale x 2 x i64> %x, %s
  %i = shl <vscale x 2 x i64> %a, %k
  %g = getelementptr double, ptr %p, <vscale x 2 x i64> %i
  ret <vscale x 2 x ptr> %g
}

define void @fires.scaled-splat-into-base(ptr %p, <vscale x 2 x i1> %m, <vscale x 2 x i64> %x, i64 %o) {
  %s.0 = insertelement <vscale x 2 x i64> poison, i64 %o, i64 0
  %s = shufflevector <vscale x 2 x i64> %s.0, <vscale x 2 x i64> poison, <vscale x 2 x i32> zeroinitializer
  %a = add <vscale x 2 x i64> %x, %s
  %i = mul <vscale x 2 x i64> %a, splat (i64 3)
  %g = getelementptr double, ptr %p, <vscale x 2 x i64> %i
  call void @llvm.masked.scatter.nxv2f64.nxv2p0(<vscale x 2 x double> zeroinitializer, <vscale x 2 x ptr> align 8 %g, <vscale x 2 x i1> %m)
  ret void
}

; The addresses go to no gather or scatter.
define <vscale x 2 x ptr> @stops.scaled-splat-into-base(ptr %p, <vscale x 2 x i1> %m, <vscale x 2 x i64> %x, i64 %o) {
  %s.0 = insertelement <vscale x 2 x i64> poison, i64 %o, i64 0
  %s = shufflevector <vscale x 2 x i64> %s.0, <vscale x 2 x i64> poison, <vscale x 2 x i32> zeroinitializer
  %a = add <vscale x 2 x i64> %x, %s
  %i = mul <vscale x 2 x i64> %a, splat (i64 3)
  %g = getelementptr double, ptr %p, <vscale x 2 x i64> %i
  ret <vscale x 2 x ptr> %g
}

define i64 @fires.shift-and-scale-commute(ptr %p, i64 %o, i64 %n) {
  %s = shl i64 %o, %n
  %r = mul i64 %s, 12
  ret i64 %r
}

; The shift has another use.
define i64 @stops.shift-and-scale-commute(ptr %p, i64 %o, i64 %n) {
  %s = shl i64 %o, %n
  %r = mul i64 %s, 12
  store i64 %s, ptr %p
  ret i64 %r
}

define <vscale x 2 x i64> @fires.shifted-step-vector() {
  %step = call <vscale x 2 x i64> @llvm.stepvector.nxv2i64()
  %r = shl <vscale x 2 x i64> %step, splat (i64 4)
  ret <vscale x 2 x i64> %r
}

; The shift is oversized.
define <vscale x 2 x i64> @stops.shifted-step-vector() {
  %step = call <vscale x 2 x i64> @llvm.stepvector.nxv2i64()
  %r = shl <vscale x 2 x i64> %step, splat (i64 64)
  ret <vscale x 2 x i64> %r
}

define <vscale x 2 x i64> @fires.shifted-strided-step-vector() {
  %step = call <vscale x 2 x i64> @llvm.stepvector.nxv2i64()
  %s = mul <vscale x 2 x i64> %step, splat (i64 3)
  %r = shl <vscale x 2 x i64> %s, splat (i64 4)
  ret <vscale x 2 x i64> %r
}

; The shift is oversized.
define <vscale x 2 x i64> @stops.shifted-strided-step-vector() {
  %step = call <vscale x 2 x i64> @llvm.stepvector.nxv2i64()
  %s = mul <vscale x 2 x i64> %step, splat (i64 3)
  %r = shl <vscale x 2 x i64> %s, splat (i64 64)
  ret <vscale x 2 x i64> %r
}

define <vscale x 2 x i64> @fires.multiplied-strided-step-vector(<vscale x 2 x i64> %k) {
  %step = call <vscale x 2 x i64> @llvm.stepvector.nxv2i64()
  %s = mul <vscale x 2 x i64> %step, splat (i64 3)
  %r = mul <vscale x 2 x i64> %s, splat (i64 5)
  ret <vscale x 2 x i64> %r
}

; The factor is not a constant.
define <vscale x 2 x i64> @stops.multiplied-strided-step-vector(<vscale x 2 x i64> %k) {
  %step = call <vscale x 2 x i64> @llvm.stepvector.nxv2i64()
  %s = mul <vscale x 2 x i64> %step, splat (i64 3)
  %r = mul <vscale x 2 x i64> %s, %k
  ret <vscale x 2 x i64> %r
}

define <vscale x 2 x double> @fires.narrow-step-index(ptr %p, <vscale x 2 x i1> %m) vscale_range(1,8) {
  %step = call <vscale x 2 x i64> @llvm.stepvector.nxv2i64()
  %g = getelementptr double, ptr %p, <vscale x 2 x i64> %step
  %r = call <vscale x 2 x double> @llvm.masked.gather.nxv2f64.nxv2p0(<vscale x 2 x ptr> align 8 %g, <vscale x 2 x i1> %m, <vscale x 2 x double> poison)
  ret <vscale x 2 x double> %r
}

; The largest vscale is unknown.
define <vscale x 2 x double> @stops.narrow-step-index(ptr %p, <vscale x 2 x i1> %m) {
  %step = call <vscale x 2 x i64> @llvm.stepvector.nxv2i64()
  %g = getelementptr double, ptr %p, <vscale x 2 x i64> %step
  %r = call <vscale x 2 x double> @llvm.masked.gather.nxv2f64.nxv2p0(<vscale x 2 x ptr> align 8 %g, <vscale x 2 x i1> %m, <vscale x 2 x double> poison)
  ret <vscale x 2 x double> %r
}

define <vscale x 2 x double> @fires.narrow-strided-index(ptr %p, <vscale x 2 x i1> %m) vscale_range(1,8) {
  %step = call <vscale x 2 x i64> @llvm.stepvector.nxv2i64()
  %i = mul <vscale x 2 x i64> %step, splat (i64 143165576)
  %g = getelementptr double, ptr %p, <vscale x 2 x i64> %i
  %r = call <vscale x 2 x double> @llvm.masked.gather.nxv2f64.nxv2p0(<vscale x 2 x ptr> align 8 %g, <vscale x 2 x i1> %m, <vscale x 2 x double> poison)
  ret <vscale x 2 x double> %r
}

; Lane 15 is just past 2^31 - 1.
define <vscale x 2 x double> @stops.narrow-strided-index(ptr %p, <vscale x 2 x i1> %m) vscale_range(1,8) {
  %step = call <vscale x 2 x i64> @llvm.stepvector.nxv2i64()
  %i = mul <vscale x 2 x i64> %step, splat (i64 143165577)
  %g = getelementptr double, ptr %p, <vscale x 2 x i64> %i
  %r = call <vscale x 2 x double> @llvm.masked.gather.nxv2f64.nxv2p0(<vscale x 2 x ptr> align 8 %g, <vscale x 2 x i1> %m, <vscale x 2 x double> poison)
  ret <vscale x 2 x double> %r
}

define <vscale x 2 x double> @fires.drop-index-extension(ptr %p, <vscale x 2 x i1> %m, <vscale x 2 x i32> %x) {
  %i = sext <vscale x 2 x i32> %x to <vscale x 2 x i64>
  %g = getelementptr double, ptr %p, <vscale x 2 x i64> %i
  %r = call <vscale x 2 x double> @llvm.masked.gather.nxv2f64.nxv2p0(<vscale x 2 x ptr> align 8 %g, <vscale x 2 x i1> %m, <vscale x 2 x double> poison)
  ret <vscale x 2 x double> %r
}

; The addresses go to no gather or scatter.
define <vscale x 2 x ptr> @stops.drop-index-extension(ptr %p, <vscale x 2 x i1> %m, <vscale x 2 x i32> %x) {
  %i = sext <vscale x 2 x i32> %x to <vscale x 2 x i64>
  %g = getelementptr double, ptr %p, <vscale x 2 x i64> %i
  ret <vscale x 2 x ptr> %g
}

declare <vscale x 2 x i64> @llvm.stepvector.nxv2i64()
declare <vscale x 2 x double> @llvm.masked.gather.nxv2f64.nxv2p0(<vscale x 2 x ptr>, <vscale x 2 x i1>, <vscale x 2 x double>)
declare void @llvm.masked.scatter.nxv2f64.nxv2p0(<vscale x 2 x double>, <vscale x 2 x ptr>, <vscale x 2 x i1>)
