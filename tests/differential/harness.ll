; The callees of the random functions, and `@try`, which prints a hash of all that one of them does.
@global = global [16 x i8] zeroinitializer
@arena = global [32 x i8] zeroinitializer
@history = internal global i64 0
@held = internal global ptr null
@format = constant [5 x i8] c"%lx\0A\00"
declare i32 @printf(ptr, ...)

define void @observe(i32 %value) {
  %old = load i64, ptr @history
  %wide = zext i32 %value to i64
  %sum = add i64 %old, %wide
  %product = mul i64 %sum, 6364136223846793005
  %new = call i64 @llvm.fshl.i64(i64 %product, i64 %product, i64 29)
  store i64 %new, ptr @history
  ret void
}

define i32 @mix(i32 %value) {
  %product = mul i32 %value, 1103515245
  %result = call i32 @llvm.fshl.i32(i32 %product, i32 %value, i32 13)
  ret i32 %result
}

define i32 @peek(ptr %p) {
  %words = load <4 x i32>, ptr %p, align 1
  %weighted = mul <4 x i32> %words, <i32 3, i32 5, i32 7, i32 11>
  %sum = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %weighted)
  ret i32 %sum
}

define i32 @glance() {
  %held = load ptr, ptr @held
  %first = call i32 @peek(ptr %held)
  %second = call i32 @peek(ptr @global)
  %mixed = call i32 @mix(i32 %first)
  %sum = add i32 %mixed, %second
  ret i32 %sum
}

define void @bump(ptr %p) {
  %sum = call i32 @peek(ptr %p)
  %mixed = call i32 @mix(i32 %sum)
  call void @fill(ptr %p, i32 %mixed)
  ret void
}

define void @fill(ptr %p, i32 %value) {
  %inner = getelementptr i8, ptr %p, i64 2
  store i32 %value, ptr %inner, align 1
  ret void
}

define ptr @pick(ptr %p, ptr %q, i32 %value) {
  %odd = trunc i32 %value to i1
  %picked = select i1 %odd, ptr %p, ptr %q
  ret ptr %picked
}

define i64 @number(ptr %p) {
  %address = ptrtoint ptr %p to i64
  ret i64 %address
}

define void @keep(ptr %p) {
  store ptr %p, ptr @held
  ret void
}

define void @keep_inner(ptr %slot) {
  %p = load ptr, ptr %slot
  store ptr %p, ptr @held
  call i32 @tick()
  ret void
}

define ptr @kept() {
  %held = load ptr, ptr @held
  ret ptr %held
}

define i32 @tick() {
  %seen = call i32 @glance()
  call void @observe(i32 %seen)
  %held = load ptr, ptr @held
  call void @bump(ptr %held)
  call void @bump(ptr @global)
  %history = load i64, ptr @history
  %result = trunc i64 %history to i32
  ret i32 %result
}

; The low bits of the round decide how the pointers overlap.
define void @try(ptr %function) {
entry:
  store i64 0, ptr @history
  br label %round
round:
  %i = phi i32 [ 0, %entry ], [ %next, %round ]
  %next = add i32 %i, 1
  %x = call i32 @mix(i32 %next)
  %y = call i32 @mix(i32 %x)
  store <4 x i32> <i32 305419896, i32 -2, i32 77, i32 -1985229329>, ptr @global, align 1
  store <4 x i64> <i64 81985529216486895, i64 -3, i64 4822678189205111, i64 9>, ptr @arena, align 1
  %p.bits = and i32 %i, 3
  %p.is.global = icmp eq i32 %p.bits, 0
  %p = select i1 %p.is.global, ptr @global, ptr @arena
  %shifted = lshr i32 %i, 2
  %q.bits = and i32 %shifted, 3
  %distance = mul i32 %q.bits, %q.bits
  %q.inner = getelementptr i8, ptr @arena, i32 %distance
  %q.is.global = icmp uge i32 %i, 48
  %q = select i1 %q.is.global, ptr @global, ptr %q.inner
  store ptr @arena, ptr @held
  %result = call i32 %function(ptr %p, ptr %q, i32 %x, i32 %y)
  call void @observe(i32 %result)
  store ptr @arena, ptr @held
  call i32 @tick()
  %rest = call i32 @peek(ptr getelementptr (i8, ptr @arena, i64 16))
  call void @observe(i32 %rest)
  %more = icmp ult i32 %next, 64
  br i1 %more, label %round, label %done
done:
  %history = load i64, ptr @history
  call i32 (ptr, ...) @printf(ptr @format, i64 %history)
  ret void
}
