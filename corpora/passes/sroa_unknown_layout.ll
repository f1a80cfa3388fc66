; passes: sroa

; The triple has a layout that is not known here, so byte 8 may or may not be the second field.
target triple = "amdgcn-amd-amdhsa"

define i32 @keep_a_field_read_by_its_offset() {
  %s = alloca { i32, i64 }, addrspace(5)
  %field = getelementptr { i32, i64 }, ptr addrspace(5) %s, i32 0, i32 1
  store i32 42, ptr addrspace(5) %field
  %byte8 = getelementptr i8, ptr addrspace(5) %s, i32 8
  %v = load i32, ptr addrspace(5) %byte8
  ret i32 %v
}

define i64 @a_field_read_by_its_index(i64 %x) {
  %s = alloca { i32, i64 }, addrspace(5)
  %field = getelementptr { i32, i64 }, ptr addrspace(5) %s, i32 0, i32 1
  store i64 %x, ptr addrspace(5) %field
  %v = load i64, ptr addrspace(5) %field
  ret i64 %v
}

; expected:
; define i64 @a_field_read_by_its_index(i64 %x) {
;   ret i64 %x
; }
