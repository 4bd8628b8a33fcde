; Functions in which rules of rewrites/library/memory/library-calls.opt fire, each named for its rule.

define i1 @string-is-empty(ptr %s) {
  %n = call i64 @strlen(ptr %s)
  %r = icmp eq i64 %n, 0
  ret i1 %r
}

declare i64 @strlen(ptr)
