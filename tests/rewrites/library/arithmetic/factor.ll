; Functions in which rules of rewrites/library/arithmetic/factor.opt fire, each named for its rule.

define i8 @add-term-again(i8 %x, i8 %y) {
  %m = mul i8 %x, 5
  %a = add i8 %y, %m
  %r = add i8 %a, %m
  ret i8 %r
}

define i8 @factor-product-and-its-factor(i8 %x, i8 %y) {
  %d = add i8 %y, -1
  %m = mul i8 %x, %d
  %r = add i8 %m, %x
  ret i8 %r
}

define i8 @factor-out-of-own-product(i8 %x, i8 %y) {
  %d = sub i8 1, %y
  %m = mul i8 %x, %d
  %r = sub i8 %x, %m
  ret i8 %r
}

define i8 @difference-of-squares(i8 noundef %x) {
  %y = add i8 %x, 3
  %a = mul i8 %y, %y
  %b = mul i8 %x, %x
  %r = sub i8 %a, %b
  ret i8 %r
}
