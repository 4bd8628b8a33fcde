; Functions in which rules of rewrites/library/float/classes.opt fire that need more than their own source.

define i1 @fcmp-joins-class(float %x) {
  %zero = fcmp oeq float %x, 0.0
  %subnormal = call i1 @llvm.is.fpclass.f32(float %x, i32 144)
  %r = or i1 %zero, %subnormal
  ret i1 %r
}

define i1 @normal-test-joins-class(float %x) {
  %large = fcmp oge float %x, 0x3810000000000000
  %normal = call i1 @llvm.is.fpclass.f32(float %x, i32 264)
  %r = and i1 %large, %normal
  ret i1 %r
}

declare i1 @llvm.is.fpclass.f32(float, i32)
