; As a front end writes it. Only instcombine touches the `mul` by 8 and the `cttz`.
@calls = global i32 0

declare void @log(i32)

define internal i32 @twice(i32 noundef %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %v = load i32, ptr %slot
  %r = shl i32 %v, 1
  ret i32 %r
}

define i32 @checksum(i32 noundef %a, i32 noundef %b, i32 %seed, i1 noundef %verbose) {
entry:
  %sum = alloca i32
  %mixed = xor i32 %a, %b
  %again = xor i32 %a, %b
  %both = or i32 %mixed, %again
  store i32 %both, ptr %sum
  br i1 %verbose, label %report, label %scale
report:
  %0 = load i32, ptr %sum
  call void @log(i32 %0)
  %1 = add i32 %0, 5
  store i32 %1, ptr %sum
  br label %scale
scale:
  %2 = load i32, ptr %sum
  %scaled = mul i32 %2, 8
  %3 = xor i32 %scaled, %a
  %small = icmp ult i32 %b, 100
  br i1 %small, label %count, label %done
count:
  %4 = load i32, ptr @calls
  %5 = add i32 %4, 1
  store i32 %5, ptr @calls
  br label %done
done:
  %less = sub i32 1, %seed
  %low = and i32 %less, %seed
  %zeros = call i32 @llvm.cttz.i32(i32 %low, i1 false)
  %6 = add i32 %3, %zeros
  %7 = sub i32 %6, 0
  %result = xor i32 %7, 85
  ret i32 %result
}
