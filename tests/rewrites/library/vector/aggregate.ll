; Rules of rewrites/library/vector/aggregate.opt for which the lint makes no example of its own.

define i16 @first-member-of-select({ i16, i16 } %pair, i16 %x, i1 %c) {
  %a = insertvalue { i16, i16 } %pair, i16 %x, 0
  %s = select i1 %c, { i16, i16 } %a, { i16, i16 } zeroinitializer
  %r = extractvalue { i16, i16 } %s, 0
  ret i16 %r
}

define i16 @second-member-of-select({ i16, i16 } %pair, i16 %x, i1 %c) {
  %a = insertvalue { i16, i16 } %pair, i16 %x, 1
  %s = select i1 %c, { i16, i16 } %a, { i16, i16 } zeroinitializer
  %r = extractvalue { i16, i16 } %s, 1
  ret i16 %r
}

define i16 @first-member-of-select-of-constant-pairs(i1 %c) {
  %s = select i1 %c, { i16, i16 } { i16 6, i16 9 }, { i16, i16 } { i16 80, i16 20 }
  %r = extractvalue { i16, i16 } %s, 0
  ret i16 %r
}

define i16 @second-member-of-select-of-constant-pairs(i1 %c) {
  %s = select i1 %c, { i16, i16 } { i16 6, i16 9 }, { i16, i16 } { i16 80, i16 20 }
  %r = extractvalue { i16, i16 } %s, 1
  ret i16 %r
}
