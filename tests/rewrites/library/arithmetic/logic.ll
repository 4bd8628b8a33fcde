; Functions in which rules of rewrites/library/arithmetic/logic.opt fire, each named for its rule.

define i32 @flip-and-subtract-field-sign(i32 %x) {
  %f = lshr i32 %x, 20
  %a = xor i32 %f, 2048
  %r = add i32 %a, -2048
  ret i32 %r
}

define i32 @fill-and-add-field-sign(i32 %x) {
  %f = lshr i32 %x, 20
  %a = xor i32 %f, -2048
  %r = add i32 %a, 2048
  ret i32 %r
}
