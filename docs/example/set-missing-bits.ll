define i32 @src(i32 %word, i32 %bits) {
  %present = and i32 %word, %bits
  %all = icmp eq i32 %present, %bits
  %missing = select i1 %all, i32 0, i32 %bits
  %r = or i32 %word, %missing
  ret i32 %r
}

define i32 @tgt(i32 %word, i32 %bits) {
  %r = or i32 %word, %bits
  ret i32 %r
}
