; For each rule of rewrites/library/address.opt, a function in which it fires.

define ptr @gep-zero(ptr %p) {
  %r = getelementptr i32, ptr %p, i64 0
  ret ptr %r
}

define ptr @gep-offsets-inbounds-nuw(ptr %p) {
  %q = getelementptr inbounds nuw i8, ptr %p, i64 3
  %r = getelementptr inbounds nuw i8, ptr %q, i64 5
  ret ptr %r
}

define ptr @gep-offsets-inbounds(ptr %p) {
  %q = getelementptr inbounds i8, ptr %p, i64 3
  %r = getelementptr inbounds i8, ptr %q, i64 5
  ret ptr %r
}

define ptr @gep-offsets(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 3
  %r = getelementptr i8, ptr %q, i64 5
  ret ptr %r
}

define ptr @pointer-bitcast(ptr %p) {
  %r = bitcast ptr %p to ptr
  ret ptr %r
}

define i1 @nonnull-is-not-null(ptr nonnull %p) {
  %r = icmp ne ptr %p, null
  ret i1 %r
}

define i1 @nonnull-is-null(ptr nonnull %p) {
  %r = icmp eq ptr %p, null
  ret i1 %r
}

define i1 @address-eq-zero(ptr %p) {
  %a = ptrtoint ptr %p to i64
  %r = icmp eq i64 %a, 0
  ret i1 %r
}

define i1 @address-ne-zero(ptr %p) {
  %a = ptrtoint ptr %p to i64
  %r = icmp ne i64 %a, 0
  ret i1 %r
}

define i1 @addresses-eq(ptr %p, ptr %q) {
  %a = ptrtoint ptr %p to i64
  %b = ptrtoint ptr %q to i64
  %r = icmp eq i64 %a, %b
  ret i1 %r
}

define i1 @addresses-ne(ptr %p, ptr %q) {
  %a = ptrtoint ptr %p to i64
  %b = ptrtoint ptr %q to i64
  %r = icmp ne i64 %a, %b
  ret i1 %r
}

define i1 @addresses-ult(ptr %p, ptr %q) {
  %a = ptrtoint ptr %p to i64
  %b = ptrtoint ptr %q to i64
  %r = icmp ult i64 %a, %b
  ret i1 %r
}

define i1 @pointer-eq-self(ptr %p) {
  %r = icmp eq ptr %p, %p
  ret i1 %r
}

define i1 @pointer-ne-self(ptr %p) {
  %r = icmp ne ptr %p, %p
  ret i1 %r
}

define i1 @not-pointers-eq(ptr %p, ptr %q) {
  %c = icmp eq ptr %p, %q
  %r = xor i1 %c, true
  ret i1 %r
}

define i1 @not-pointers-ne(ptr %p, ptr %q) {
  %c = icmp ne ptr %p, %q
  %r = xor i1 %c, true
  ret i1 %r
}

define i64 @ptrtoint-of-inttoptr(i64 %x) {
  %p = inttoptr i64 %x to ptr
  %r = ptrtoint ptr %p to i64
  ret i64 %r
}

define i1 @inttoptr-eq-null(i64 %x) {
  %p = inttoptr i64 %x to ptr
  %r = icmp eq ptr %p, null
  ret i1 %r
}

define i1 @inttoptr-ne-null(i64 %x) {
  %p = inttoptr i64 %x to ptr
  %r = icmp ne ptr %p, null
  ret i1 %r
}

define i64 @distance-to-own-base(ptr %p, i64 %i) {
  %q = getelementptr i8, ptr %p, i64 %i
  %a = ptrtoint ptr %q to i64
  %b = ptrtoint ptr %p to i64
  %r = sub i64 %a, %b
  ret i64 %r
}
