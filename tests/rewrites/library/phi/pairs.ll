; Rules of rewrites/library/phi/pairs.opt for which the lint makes no example of its own.

define i16 @first-member-of-constant-phi(i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %p = phi { i16, i16 } [ { i16 6, i16 9 }, %then ], [ { i16 8, i16 2 }, %entry ]
  call void @keep({ i16, i16 } %p)
  %r = extractvalue { i16, i16 } %p, 0
  ret i16 %r
}

define i16 @second-member-of-constant-phi(i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %p = phi { i16, i16 } [ { i16 6, i16 9 }, %then ], [ { i16 8, i16 2 }, %entry ]
  call void @keep({ i16, i16 } %p)
  %r = extractvalue { i16, i16 } %p, 1
  ret i16 %r
}

declare void @keep({ i16, i16 })
