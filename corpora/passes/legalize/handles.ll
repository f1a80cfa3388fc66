; passes: default

; Each variable index keeps an add of its own, of the range's first register.
define void @keep_add_of_zero(i32 %n) {
  %1 = add i32 %n, 0
  %2 = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 0, i32 7, i32 0, i8 1 }, i32 %1, i1 false)
  call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %2, i32 0, i32 undef, i32 %n, i32 undef, i32 undef, i32 undef, i8 1)
  ret void
}

define void @only_the_element_is_simplified(i32 %n) {
  %a = add i32 %n, 1
  %b = add i32 %a, 2
  %register = add i32 %b, 29
  %h = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 29, i32 40, i32 0, i8 1 }, i32 %register, i1 false)
  call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %h, i32 0, i32 undef, i32 %n, i32 undef, i32 undef, i32 undef, i8 1)
  ret void
}

define void @equal_handles_merge_and_equal_adds_do_not(i32 %n) {
  %a = add i32 %n, 4
  %one = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 4, i32 7, i32 0, i8 1 }, i32 %a, i1 false)
  %b = add i32 %n, 4
  %same = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 4, i32 7, i32 0, i8 1 }, i32 %b, i1 false)
  %c = add i32 %n, 4
  %other = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 4, i32 7, i32 1, i8 1 }, i32 %c, i1 false)
  call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %one, i32 0, i32 undef, i32 %n, i32 undef, i32 undef, i32 undef, i8 1)
  call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %same, i32 4, i32 undef, i32 %n, i32 undef, i32 undef, i32 undef, i8 1)
  call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %other, i32 0, i32 undef, i32 %c, i32 undef, i32 undef, i32 undef, i8 1)
  ret void
}

define void @a_known_element_is_a_constant_register(i32 %n) {
  %zero = and i32 %n, 0
  %element = or i32 %zero, 2
  %register = add i32 %element, 4
  %found = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 4, i32 7, i32 0, i8 1 }, i32 %register, i1 false)
  %given = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 4, i32 7, i32 0, i8 1 }, i32 6, i1 false)
  call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %found, i32 0, i32 undef, i32 %n, i32 undef, i32 undef, i32 undef, i8 1)
  call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %given, i32 4, i32 undef, i32 %n, i32 undef, i32 undef, i32 undef, i8 1)
  ret void
}

; Other producers write no such add, and get none.
define void @keep_a_bare_index(i32 %n) {
  %h = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 0, i32 7, i32 0, i8 1 }, i32 %n, i1 false)
  call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %h, i32 0, i32 undef, i32 %n, i32 undef, i32 undef, i32 undef, i8 1)
  ret void
}

; expected:
; define void @only_the_element_is_simplified(i32 %n) {
;   %b = add i32 %n, 3
;   %1 = add i32 %b, 29
;   %h = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 29, i32 40, i32 0, i8 1 }, i32 %1, i1 false)
;   call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %h, i32 0, i32 undef, i32 %n, i32 undef, i32 undef, i32 undef, i8 1)
;   ret void
; }
; define void @equal_handles_merge_and_equal_adds_do_not(i32 %n) {
;   %1 = add i32 %n, 4
;   %one = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 4, i32 7, i32 0, i8 1 }, i32 %1, i1 false)
;   %c = add i32 %n, 4
;   %2 = add i32 %n, 4
;   %other = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 4, i32 7, i32 1, i8 1 }, i32 %2, i1 false)
;   call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %one, i32 0, i32 undef, i32 %n, i32 undef, i32 undef, i32 undef, i8 1)
;   call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %one, i32 4, i32 undef, i32 %n, i32 undef, i32 undef, i32 undef, i8 1)
;   call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %other, i32 0, i32 undef, i32 %c, i32 undef, i32 undef, i32 undef, i8 1)
;   ret void
; }
; define void @a_known_element_is_a_constant_register(i32 %n) {
;   %found = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 4, i32 7, i32 0, i8 1 }, i32 6, i1 false)
;   call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %found, i32 0, i32 undef, i32 %n, i32 undef, i32 undef, i32 undef, i8 1)
;   call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %found, i32 4, i32 undef, i32 %n, i32 undef, i32 undef, i32 undef, i8 1)
;   ret void
; }
