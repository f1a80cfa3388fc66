; passes: mem2reg

target triple = "dxil-ms-dx"

define i32 @across_a_branch(i32 %x, i32 %y, i1 %c) {
entry:
  %v = alloca i32
  store i32 %x, i32* %v
  br i1 %c, label %then, label %join
then:
  store i32 %y, i32* %v
  br label %join
join:
  %r = load i32, i32* %v
  ret i32 %r
}

define i32 @in_a_loop() {
entry:
  %v = alloca i32
  store i32 0, i32* %v
  br label %head
head:
  %a = load i32, i32* %v
  %b = add i32 %a, 1
  store i32 %b, i32* %v
  %m = icmp ult i32 %b, 4
  br i1 %m, label %head, label %exit
exit:
  %r = load i32, i32* %v
  ret i32 %r
}

define i32 @repeated_edges(i32 %x) {
entry:
  %v = alloca i32
  store i32 1, i32* %v
  switch i32 %x, label %other [ i32 1, label %join i32 2, label %join ]
other:
  store i32 2, i32* %v
  br label %join
join:
  %r = load i32, i32* %v
  ret i32 %r
}

define i32 @written_on_one_side(i32 %x, i1 %c) {
entry:
  %v = alloca i32
  br i1 %c, label %then, label %join
then:
  store i32 %x, i32* %v
  br label %join
join:
  %r = load i32, i32* %v
  ret i32 %r
}

define i32 @address_in_another_slot(i32 %x) {
  %v = alloca i32
  %p = alloca i32*
  store i32 %x, i32* %v
  store i32* %v, i32** %p
  %q = load i32*, i32** %p
  %r = load i32, i32* %q
  ret i32 %r
}

define i32 @never_written(i32 %x) {
  %v = alloca i32
  %a = load i32, i32* %v
  %r = add i32 %a, %x
  ret i32 %r
}

define i32 @keep_volatile(i32 %x) {
  %v = alloca i32
  store volatile i32 %x, i32* %v
  %r = load i32, i32* %v
  ret i32 %r
}

define i32 @keep_escaping(i32 %x) {
  %v = alloca i32
  store i32 %x, i32* %v
  call void @other(i32* %v)
  %r = load i32, i32* %v
  ret i32 %r
}

define i32 @keep_array(i32 %x) {
  %v = alloca [2 x i32]
  %p = getelementptr [2 x i32], [2 x i32]* %v, i32 0, i32 1
  store i32 %x, i32* %p
  %r = load i32, i32* %p
  ret i32 %r
}

declare void @other(i32*)

; expected:
; define i32 @across_a_branch(i32 %x, i32 %y, i1 %c) {
; entry:
;   br i1 %c, label %then, label %join
;
; then:
;   br label %join
;
; join:
;   %0 = phi i32 [ %x, %entry ], [ %y, %then ]
;   ret i32 %0
; }
; define i32 @in_a_loop() {
; entry:
;   br label %head
;
; head:
;   %0 = phi i32 [ 0, %entry ], [ %b, %head ]
;   %b = add i32 %0, 1
;   %m = icmp ult i32 %b, 4
;   br i1 %m, label %head, label %exit
;
; exit:
;   ret i32 %b
; }
; define i32 @repeated_edges(i32 %x) {
; entry:
;   switch i32 %x, label %other [
;     i32 1, label %join
;     i32 2, label %join
;   ]
;
; other:
;   br label %join
;
; join:
;   %0 = phi i32 [ 1, %entry ], [ 1, %entry ], [ 2, %other ]
;   ret i32 %0
; }
; define i32 @written_on_one_side(i32 %x, i1 %c) {
; entry:
;   br i1 %c, label %then, label %join
;
; then:
;   br label %join
;
; join:
;   ret i32 %x
; }
; define i32 @address_in_another_slot(i32 %x) {
;   ret i32 %x
; }
; define i32 @never_written(i32 %x) {
;   %r = add i32 0, %x
;   ret i32 %r
; }
