; Rules of rewrites/library/pointer/compare.opt for which the lint makes no example of its own.

define i1 @inbounds-chain-equals-base(ptr %base, i64 %i) {
  %a = getelementptr inbounds i16, ptr %base, i64 %i
  %b = getelementptr inbounds i8, ptr %a, i64 10
  %r = icmp eq ptr %b, %base
  ret i1 %r
}

define i1 @wrapping-chain-compared(ptr %base, i64 %i, i64 %j) {
  %a = getelementptr i8, ptr %base, i64 %i
  %b = getelementptr i8, ptr %a, i64 %j
  %r = icmp ne ptr %b, %base
  ret i1 %r
}

define i1 @compared-step-takes-full-index(ptr %base, i32 %n) {
  %a = getelementptr inbounds i16, ptr %base, i32 %n
  %r = icmp eq ptr %a, %base
  ret i1 %r
}

define i1 @pointer-select-compared(i1 %c) {
  %a = select i1 %c, ptr null, ptr @object
  %r = icmp eq ptr %a, null
  ret i1 %r
}

@object = global i16 0
