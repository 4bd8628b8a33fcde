; NOTE: alive-rs wrote these checks, which show what its rules do by themselves.
; RUN: opt < %s -passes=instcombine -S | FileCheck %s

declare void @use.i8(i8)

define i1 @power_of_two_mask(i8 %x.in) {
; CHECK-LABEL: define i1 @power_of_two_mask(
; CHECK-SAME: i8 [[X_IN:%.*]]) {
; CHECK-NEXT:    [[X:%.*]] = and i8 [[X_IN]], 127
; CHECK-NEXT:    [[R_1:%.*]] = and i8 [[X]], 15
; CHECK-NEXT:    [[R:%.*]] = icmp eq i8 [[R_1]], 0
; CHECK-NEXT:    ret i1 [[R]]
;
  %x = and i8 %x.in, 127
  %a = srem i8 %x, 16
  %r = icmp eq i8 %a, 0
  ret i1 %r
}

define <2 x i1> @power_of_two_mask_splat(<2 x i8> %x.in) {
; CHECK-LABEL: define <2 x i1> @power_of_two_mask_splat(
; CHECK-SAME: <2 x i8> [[X_IN:%.*]]) {
; CHECK-NEXT:    [[X:%.*]] = and <2 x i8> [[X_IN]], splat (i8 127)
; CHECK-NEXT:    [[R_1:%.*]] = and <2 x i8> [[X]], splat (i8 15)
; CHECK-NEXT:    [[R:%.*]] = icmp eq <2 x i8> [[R_1]], zeroinitializer
; CHECK-NEXT:    ret <2 x i1> [[R]]
;
  %x = and <2 x i8> %x.in, splat (i8 127)
  %a = srem <2 x i8> %x, splat (i8 16)
  %r = icmp eq <2 x i8> %a, zeroinitializer
  ret <2 x i1> %r
}

; The rule does not apply here.
define <2 x i1> @power_of_two_mask_poison_lane(<2 x i8> %x.in) {
; CHECK-LABEL: define <2 x i1> @power_of_two_mask_poison_lane(
; CHECK-SAME: <2 x i8> [[X_IN:%.*]]) {
; CHECK-NEXT:    [[X:%.*]] = and <2 x i8> [[X_IN]], splat (i8 127)
; CHECK-NEXT:    [[A:%.*]] = srem <2 x i8> [[X]], splat (i8 16)
; CHECK-NEXT:    [[R:%.*]] = icmp eq <2 x i8> [[A]], <i8 0, i8 poison>
; CHECK-NEXT:    ret <2 x i1> [[R]]
;
  %x = and <2 x i8> %x.in, splat (i8 127)
  %a = srem <2 x i8> %x, splat (i8 16)
  %r = icmp eq <2 x i8> %a, <i8 0, i8 poison>
  ret <2 x i1> %r
}

define i1 @power_of_two_mask_flags(i8 %x.in) {
; CHECK-LABEL: define i1 @power_of_two_mask_flags(
; CHECK-SAME: i8 [[X_IN:%.*]]) {
; CHECK-NEXT:    [[X:%.*]] = and i8 [[X_IN]], 127
; CHECK-NEXT:    [[R_1:%.*]] = and i8 [[X]], 15
; CHECK-NEXT:    [[R:%.*]] = icmp eq i8 [[R_1]], 0
; CHECK-NEXT:    ret i1 [[R]]
;
  %x = and i8 %x.in, 127
  %a = srem i8 %x, 16
  %r = icmp samesign eq i8 %a, 0
  ret i1 %r
}

define i1 @power_of_two_mask_i17(i17 %x.in) {
; CHECK-LABEL: define i1 @power_of_two_mask_i17(
; CHECK-SAME: i17 [[X_IN:%.*]]) {
; CHECK-NEXT:    [[X:%.*]] = and i17 [[X_IN]], 65535
; CHECK-NEXT:    [[R_1:%.*]] = and i17 [[X]], 1023
; CHECK-NEXT:    [[R:%.*]] = icmp eq i17 [[R_1]], 0
; CHECK-NEXT:    ret i1 [[R]]
;
  %x = and i17 %x.in, 65535
  %a = srem i17 %x, 1024
  %r = icmp eq i17 %a, 0
  ret i1 %r
}

; Negative test: `isPowerOf2(C)` does not hold.
define i1 @power_of_two_mask_negative_is_power_of2_c(i8 %x.in) {
; CHECK-LABEL: define i1 @power_of_two_mask_negative_is_power_of2_c(
; CHECK-SAME: i8 [[X_IN:%.*]]) {
; CHECK-NEXT:    [[X:%.*]] = and i8 [[X_IN]], 127
; CHECK-NEXT:    [[A:%.*]] = srem i8 [[X]], 29
; CHECK-NEXT:    [[R:%.*]] = icmp eq i8 [[A]], 0
; CHECK-NEXT:    ret i1 [[R]]
;
  %x = and i8 %x.in, 127
  %a = srem i8 %x, 29
  %r = icmp eq i8 %a, 0
  ret i1 %r
}

; Negative test: `hasOneUse(%a)` does not hold.
define i1 @power_of_two_mask_negative_has_one_use_a(i8 %x.in) {
; CHECK-LABEL: define i1 @power_of_two_mask_negative_has_one_use_a(
; CHECK-SAME: i8 [[X_IN:%.*]]) {
; CHECK-NEXT:    [[X:%.*]] = and i8 [[X_IN]], 127
; CHECK-NEXT:    [[A:%.*]] = srem i8 [[X]], 16
; CHECK-NEXT:    [[R:%.*]] = icmp eq i8 [[A]], 0
; CHECK-NEXT:    call void @use.i8(i8 [[A]])
; CHECK-NEXT:    ret i1 [[R]]
;
  %x = and i8 %x.in, 127
  %a = srem i8 %x, 16
  %r = icmp eq i8 %a, 0
  call void @use.i8(i8 %a)
  ret i1 %r
}

; Negative test: `isKnownNonNegative(%x)` does not hold.
define i1 @power_of_two_mask_negative_is_known_non_negative_x(i8 %x) {
; CHECK-LABEL: define i1 @power_of_two_mask_negative_is_known_non_negative_x(
; CHECK-SAME: i8 [[X:%.*]]) {
; CHECK-NEXT:    [[A:%.*]] = srem i8 [[X]], 16
; CHECK-NEXT:    [[R:%.*]] = icmp eq i8 [[A]], 0
; CHECK-NEXT:    ret i1 [[R]]
;
  %a = srem i8 %x, 16
  %r = icmp eq i8 %a, 0
  ret i1 %r
}
