; SHA-2's Ch and Maj, as programs spell them.

define i32 @choice_or(i32 noundef %e, i32 noundef %f, i32 noundef %g) {
  %not = xor i32 %e, -1
  %set = and i32 %e, %f
  %clear = and i32 %not, %g
  %r = or i32 %set, %clear
  ret i32 %r
}

define i32 @choice_xor(i32 noundef %e, i32 noundef %f, i32 noundef %g) {
  %not = xor i32 %e, -1
  %set = and i32 %e, %f
  %clear = and i32 %not, %g
  %r = xor i32 %set, %clear
  ret i32 %r
}

define i32 @choice_add(i32 noundef %e, i32 noundef %f, i32 noundef %g) {
  %not = xor i32 %e, -1
  %set = and i32 %e, %f
  %clear = and i32 %not, %g
  %r = add i32 %set, %clear
  ret i32 %r
}

define i32 @choice_of_undef(i32 %e, i32 %f, i32 %g) {
  %not = xor i32 %e, -1
  %set = and i32 %e, %f
  %clear = and i32 %not, %g
  %r = xor i32 %set, %clear
  ret i32 %r
}

define <4 x i32> @choice_of_vectors(<4 x i32> noundef %e, <4 x i32> noundef %f, <4 x i32> noundef %g) {
  %not = xor <4 x i32> %e, splat (i32 -1)
  %set = and <4 x i32> %e, %f
  %clear = and <4 x i32> %not, %g
  %r = or <4 x i32> %set, %clear
  ret <4 x i32> %r
}

define i32 @choice_short(i32 noundef %e, i32 noundef %f, i32 noundef %g) {
  %d = xor i32 %f, %g
  %m = and i32 %d, %e
  %r = xor i32 %m, %g
  ret i32 %r
}

define i32 @majority(i32 %e, i32 %f, i32 %g) {
  %ef = and i32 %e, %f
  %eg = and i32 %e, %g
  %two = xor i32 %ef, %eg
  %fg = and i32 %f, %g
  %r = xor i32 %two, %fg
  ret i32 %r
}

define i32 @majority_as_choice(i32 noundef %e, i32 noundef %f, i32 noundef %g) {
  %any = or i32 %f, %g
  %both = and i32 %f, %g
  %not = xor i32 %e, -1
  %set = and i32 %e, %any
  %clear = and i32 %not, %both
  %r = xor i32 %set, %clear
  ret i32 %r
}

define i32 @majority_as_short_choice(i32 %e, i32 %f, i32 %g) {
  %any = or i32 %f, %g
  %both = and i32 %f, %g
  %d = xor i32 %any, %both
  %m = and i32 %d, %e
  %r = xor i32 %both, %m
  ret i32 %r
}
