; For each rule of rewrites/library/aggregate.opt, a function in which it fires.

define i32 @extract-inserted-first({ i32, i32 } %pair, i32 %x) {
  %a = insertvalue { i32, i32 } %pair, i32 %x, 0
  %r = extractvalue { i32, i32 } %a, 0
  ret i32 %r
}

define i32 @extract-inserted-second({ i32, i32 } %pair, i32 %x) {
  %a = insertvalue { i32, i32 } %pair, i32 %x, 1
  %r = extractvalue { i32, i32 } %a, 1
  ret i32 %r
}

define i32 @extract-first-past-second({ i32, i32 } %pair, i32 %x) {
  %a = insertvalue { i32, i32 } %pair, i32 %x, 1
  %r = extractvalue { i32, i32 } %a, 0
  ret i32 %r
}

define i32 @extract-second-past-first({ i32, i32 } %pair, i32 %x) {
  %a = insertvalue { i32, i32 } %pair, i32 %x, 0
  %r = extractvalue { i32, i32 } %a, 1
  ret i32 %r
}

define { i32, i32 } @rebuild-pair({ i32, i32 } %pair, { i32, i32 } %any) {
  %x = extractvalue { i32, i32 } %pair, 0
  %y = extractvalue { i32, i32 } %pair, 1
  %half = insertvalue { i32, i32 } %any, i32 %x, 0
  %r = insertvalue { i32, i32 } %half, i32 %y, 1
  ret { i32, i32 } %r
}

define { i32, i32 } @reinsert-first({ i32, i32 } %pair) {
  %x = extractvalue { i32, i32 } %pair, 0
  %r = insertvalue { i32, i32 } %pair, i32 %x, 0
  ret { i32, i32 } %r
}

define { i32, i32 } @reinsert-second({ i32, i32 } %pair) {
  %y = extractvalue { i32, i32 } %pair, 1
  %r = insertvalue { i32, i32 } %pair, i32 %y, 1
  ret { i32, i32 } %r
}

define i32 @umul-by-one-product(i32 %x) {
  %o = call { i32, i1 } @llvm.umul.with.overflow.i32(i32 %x, i32 1)
  %r = extractvalue { i32, i1 } %o, 0
  ret i32 %r
}

define i1 @umul-by-one-overflow(i32 %x) {
  %o = call { i32, i1 } @llvm.umul.with.overflow.i32(i32 %x, i32 1)
  %r = extractvalue { i32, i1 } %o, 1
  ret i1 %r
}

define i32 @uadd-overflow-unused(i32 %x, i32 %y) {
  %o = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %x, i32 %y)
  %r = extractvalue { i32, i1 } %o, 0
  ret i32 %r
}

define i32 @sadd-overflow-unused(i32 %x, i32 %y) {
  %o = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %x, i32 %y)
  %r = extractvalue { i32, i1 } %o, 0
  ret i32 %r
}

define i32 @usub-overflow-unused(i32 %x, i32 %y) {
  %o = call { i32, i1 } @llvm.usub.with.overflow.i32(i32 %x, i32 %y)
  %r = extractvalue { i32, i1 } %o, 0
  ret i32 %r
}

define i32 @umul-overflow-unused(i32 %x, i32 %y) {
  %o = call { i32, i1 } @llvm.umul.with.overflow.i32(i32 %x, i32 %y)
  %r = extractvalue { i32, i1 } %o, 0
  ret i32 %r
}

define i1 @usub-overflow-alone(i32 %x, i32 %y) {
  %o = call { i32, i1 } @llvm.usub.with.overflow.i32(i32 %x, i32 %y)
  %r = extractvalue { i32, i1 } %o, 1
  ret i1 %r
}

define i1 @uadd-constant-overflow-alone(i32 %x) {
  %o = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %x, i32 3)
  %r = extractvalue { i32, i1 } %o, 1
  ret i1 %r
}

declare { i32, i1 } @llvm.sadd.with.overflow.i32(i32, i32)
declare { i32, i1 } @llvm.uadd.with.overflow.i32(i32, i32)
declare { i32, i1 } @llvm.umul.with.overflow.i32(i32, i32)
declare { i32, i1 } @llvm.usub.with.overflow.i32(i32, i32)
