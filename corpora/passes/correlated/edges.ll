; passes: correlated-propagation
; Facts of single edges, of pointers, and of `llvm.assume`.

@weak = extern_weak global i32
@other = global i32 0
@g = global i32 0
declare void @llvm.assume(i1)
declare void @use(i32)

define i32 @case_between_edges(i32 %x) {
  switch i32 %x, label %out [ i32 1, label %a
                              i32 5, label %b ]
a:
  call void @use(i32 1)
  br label %j
b:
  call void @use(i32 2)
  br label %j
j:
  switch i32 %x, label %out [ i32 3, label %dead
                              i32 1, label %one ]
dead:
  ret i32 333
one:
  ret i32 1
out:
  ret i32 0
}

define i1 @loaded_is_not_null(i32* %p) {
  %v = load i32, i32* %p
  br label %n
n:
  %c = icmp eq i32* %p, null
  ret i1 %c
}

define i1 @alloca_is_not_null() {
  %p = alloca i32
  br label %n
n:
  %c = icmp eq i32* %p, null
  ret i1 %c
}

define i1 @assumed(i32 %x) {
  %a = icmp ult i32 %x, 4
  call void @llvm.assume(i1 %a)
  br label %n
n:
  %c = icmp ult i32 %x, 10
  ret i1 %c
}

define i32* @pointer_phi(i32* %p, i32* %q) {
e:
  %c = icmp eq i32* %p, @g
  br i1 %c, label %j, label %o
o:
  br label %j
j:
  %r = phi i32* [ %p, %e ], [ %q, %o ]
  ret i32* %r
}

define i1 @not_that_pointer(i32* %p) {
  %c = icmp ne i32* %p, @g
  br i1 %c, label %t, label %f
t:
  %d = icmp eq i32* %p, @g
  ret i1 %d
f:
  ret i1 false
}

define i32 @phi_with_undef(i1 %c, i32 %x) {
e:
  br i1 %c, label %j, label %o
o:
  br label %j
j:
  %r = phi i32 [ %x, %e ], [ undef, %o ]
  ret i32 %r
}

define i32 @keep_case_on_one_edge(i32 %x) {
  switch i32 %x, label %out [ i32 1, label %a
                              i32 5, label %b ]
a:
  call void @use(i32 1)
  br label %j
b:
  call void @use(i32 2)
  br label %j
j:
  switch i32 %x, label %out [ i32 5, label %dead
                              i32 1, label %one ]
dead:
  ret i32 333
one:
  ret i32 1
out:
  ret i32 0
}

define i32 @fact_below_a_join(i32 %x) {
  switch i32 %x, label %out [ i32 1, label %a
                              i32 5, label %b ]
a:
  call void @use(i32 1)
  br label %j
b:
  call void @use(i32 2)
  br label %j
j:
  br label %k
k:
  switch i32 %x, label %out [ i32 6, label %dead
                              i32 1, label %one ]
dead:
  ret i32 333
one:
  ret i32 1
out:
  ret i32 0
}

define i1 @keep_null_in_another_space(i32 addrspace(3)* %p) {
  %v = load i32, i32 addrspace(3)* %p
  br label %n
n:
  %c = icmp eq i32 addrspace(3)* %p, null
  ret i1 %c
}

define i1 @keep_null_before_the_load(i32* %p) {
  br label %n
n:
  %c = icmp eq i32* %p, null
  %v = load i32, i32* %p
  ret i1 %c
}

define i1 @argument_is_not_null(i32* nonnull %p) {
  br label %n
n:
  %c = icmp eq i32* %p, null
  ret i1 %c
}

define i1 @keep_weak_global() {
  br label %n
n:
  %c = icmp eq i32* @weak, null
  ret i1 %c
}

define i1 @assumed_in_the_same_block(i32 %x) {
  %a = icmp ult i32 %x, 4
  call void @llvm.assume(i1 %a)
  %c = icmp ult i32 %x, 10
  ret i1 %c
}

define i1 @keep_assumed_too_little(i32 %x) {
  %a = icmp ult i32 %x, 4
  call void @llvm.assume(i1 %a)
  br label %n
n:
  %c = icmp ult i32 %x, 3
  ret i1 %c
}

define i1 @keep_assumed_later(i32 %x) {
  %c = icmp ult i32 %x, 10
  call void @use(i32 %x)
  %a = icmp ult i32 %x, 4
  call void @llvm.assume(i1 %a)
  ret i1 %c
}

define i32* @keep_pointer_on_unequal_edge(i32* %p, i32* %q) {
e:
  %c = icmp ne i32* %p, @g
  br i1 %c, label %j, label %o
o:
  br label %j
j:
  %r = phi i32* [ %p, %e ], [ %q, %o ]
  ret i32* %r
}

define i1 @keep_another_pointer(i32* %p) {
  %c = icmp ne i32* %p, @g
  br i1 %c, label %t, label %f
t:
  %d = icmp eq i32* %p, @other
  ret i1 %d
f:
  ret i1 false
}

define i32 @keep_phi_of_a_later_value(i1 %c, i32 %x) {
e:
  br i1 %c, label %j, label %o
o:
  %y = add i32 %x, 1
  br label %j
j:
  %r = phi i32 [ undef, %e ], [ %y, %o ]
  ret i32 %r
}

define i32 @computed_input(i32 %x) {
e:
  %y = mul i32 %x, 3
  %c = icmp eq i32 %x, 2
  br i1 %c, label %j, label %o
o:
  br label %j
j:
  %r = phi i32 [ %y, %e ], [ 0, %o ]
  ret i32 %r
}

define i32 @keep_input_in_a_range(i32 %x) {
e:
  %y = mul i32 %x, 3
  %c = icmp ult i32 %x, 2
  br i1 %c, label %j, label %o
o:
  br label %j
j:
  %r = phi i32 [ %y, %e ], [ 0, %o ]
  ret i32 %r
}

define i32 @inputs_that_agree(i32 %x) {
e:
  %c = icmp eq i32 %x, 2
  br i1 %c, label %j, label %o
o:
  br label %j
j:
  %r = phi i32 [ %x, %e ], [ %x, %o ]
  ret i32 %r
}

; expected:
; define i32 @case_between_edges(i32 %x) {
;   switch i32 %x, label %out [
;     i32 1, label %a
;     i32 5, label %b
;   ]
;
; a:
;   call void @use(i32 1)
;   br label %j
;
; b:
;   call void @use(i32 2)
;   br label %j
;
; j:
;   switch i32 %x, label %out [
;     i32 1, label %one
;   ]
;
; one:
;   ret i32 1
;
; out:
;   ret i32 0
; }
; define i1 @loaded_is_not_null(i32* %p) {
;   %v = load i32, i32* %p
;   br label %n
;
; n:
;   ret i1 false
; }
; define i1 @alloca_is_not_null() {
;   %p = alloca i32
;   br label %n
;
; n:
;   ret i1 false
; }
; define i1 @assumed(i32 %x) {
;   %a = icmp ult i32 %x, 4
;   call void @llvm.assume(i1 %a)
;   br label %n
;
; n:
;   ret i1 true
; }
; define i32* @pointer_phi(i32* %p, i32* %q) {
; e:
;   %c = icmp eq i32* %p, @g
;   br i1 %c, label %j, label %o
;
; o:
;   br label %j
;
; j:
;   %r = phi i32* [ @g, %e ], [ %q, %o ]
;   ret i32* %r
; }
; define i1 @not_that_pointer(i32* %p) {
;   %c = icmp ne i32* %p, @g
;   br i1 %c, label %t, label %f
;
; t:
;   ret i1 false
;
; f:
;   ret i1 false
; }
; define i32 @phi_with_undef(i1 %c, i32 %x) {
; e:
;   br i1 %c, label %j, label %o
;
; o:
;   br label %j
;
; j:
;   ret i32 %x
; }
; define i32 @fact_below_a_join(i32 %x) {
;   switch i32 %x, label %out [
;     i32 1, label %a
;     i32 5, label %b
;   ]
;
; a:
;   call void @use(i32 1)
;   br label %j
;
; b:
;   call void @use(i32 2)
;   br label %j
;
; j:
;   br label %k
;
; k:
;   switch i32 %x, label %out [
;     i32 1, label %one
;   ]
;
; one:
;   ret i32 1
;
; out:
;   ret i32 0
; }
; define i1 @argument_is_not_null(i32* nonnull %p) {
;   br label %n
;
; n:
;   ret i1 false
; }
; define i1 @assumed_in_the_same_block(i32 %x) {
;   %a = icmp ult i32 %x, 4
;   call void @llvm.assume(i1 %a)
;   ret i1 true
; }
; define i32 @computed_input(i32 %x) {
; e:
;   %y = mul i32 %x, 3
;   %c = icmp eq i32 %x, 2
;   br i1 %c, label %j, label %o
;
; o:
;   br label %j
;
; j:
;   %r = phi i32 [ 6, %e ], [ 0, %o ]
;   ret i32 %r
; }
; define i32 @inputs_that_agree(i32 %x) {
; e:
;   %c = icmp eq i32 %x, 2
;   br i1 %c, label %j, label %o
;
; o:
;   br label %j
;
; j:
;   ret i32 %x
; }
