; This is right for 240 and 16. Generalize finds out
; for which other constants and widths it is.

define i1 @src(i8 %x) {
  %high = and i8 %x, 240
  %r = icmp eq i8 %high, 0
  ret i1 %r
}

define i1 @tgt(i8 %x) {
  %r = icmp ult i8 %x, 16
  ret i1 %r
}
