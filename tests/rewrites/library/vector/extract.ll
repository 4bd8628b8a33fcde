; Rules of rewrites/library/vector/extract.opt for which the lint makes no example of its own.

define ptr @address-at-one-of-two-indices(ptr %base) {
  %a = getelementptr i16, ptr %base, <2 x i64> <i64 5, i64 9>
  %r = extractelement <2 x ptr> %a, i64 1
  ret ptr %r
}

define ptr @address-from-one-of-two-bases(ptr %base, i64 %i) {
  %b = insertelement <2 x ptr> poison, ptr %base, i64 1
  %a = getelementptr i16, <2 x ptr> %b, i64 %i
  %r = extractelement <2 x ptr> %a, i64 1
  ret ptr %r
}

define ptr @address-at-one-of-four-indices(ptr %base) {
  %a = getelementptr i16, ptr %base, <4 x i64> <i64 5, i64 9, i64 2, i64 7>
  %r = extractelement <4 x ptr> %a, i64 3
  ret ptr %r
}

define ptr @address-from-one-of-four-bases(ptr %base, i64 %i) {
  %b = insertelement <4 x ptr> poison, ptr %base, i64 3
  %a = getelementptr i16, <4 x ptr> %b, i64 %i
  %r = extractelement <4 x ptr> %a, i64 3
  ret ptr %r
}
