; Functions in which rules of rewrites/library/arithmetic/extensions.opt fire, each named for its rule.

define i32 @narrow-signed-arithmetic(i8 %x, i8 %y) {
  %a = ashr i8 %x, 1
  %b = ashr i8 %y, 2
  %v = sext i8 %a to i32
  %w = sext i8 %b to i32
  %r = add i32 %v, %w
  ret i32 %r
}

define i32 @narrow-arithmetic-with-constant(i8 %x) {
  %a = lshr i8 %x, 4
  %m = mul i8 %a, 3
  %w = zext i8 %m to i32
  %r = mul i32 %w, 5
  ret i32 %r
}
