//! Each fault that the interpreter must see, and each change that it must allow.

use super::{Comparison, compare};
use crate::arena::Arena;
use crate::formats::text;

const TYPES: &str = "%dx.types.Handle = type { i8* }\n%dx.types.ResRet.i32 = type { i32, i32, i32, i32, i32 }\n\
    %dx.types.ResRet.f32 = type { float, float, float, float, i32 }\n";

/// Compares two readings of `source`: a line that starts with `-` is only in the first, one with `+` in the second.
fn compared(source: &str) -> Comparison {
    let side = |own: char, other: char| {
        let lines = source.lines().map(str::trim).filter(|line| !line.starts_with(other));
        let lines: Vec<&str> = lines.map(|line| line.trim_start_matches(own)).collect();
        let is_dxil = source.contains("@dx.");
        format!("{}{}\n", if is_dxil { TYPES } else { "" }, lines.join("\n"))
    };
    let (before, after, arena) = (side('-', '+'), side('+', '-'), Arena::default());
    let [before, after] = [&before, &after].map(|source| text::read(source.as_bytes(), &arena).unwrap());
    assert_eq!(compare(&before, &before, 1).differs(), None, "the first differs from itself");
    compare(&before, &after, 0)
}

impl Comparison {
    fn differs(self) -> Option<String> {
        if let Self::Differs(how) = self { Some(how) } else { None }
    }
}

#[track_caller]
fn assert_differs(source: &str, expected: &str) {
    let how = compared(source).differs().expect("a difference");
    assert!(how.contains(expected), "{how}");
}

#[track_caller]
fn assert_same(source: &str) {
    assert_eq!(compared(source), Comparison::Same);
}

#[test]
fn a_wave_operation_may_not_leave_its_loop() {
    let source = "define i32 @main(i32 %n) {
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %loop ]
        - %sum = call i32 @dx.op.waveActiveOp.i32(i32 119, i32 %i, i8 0, i8 0)
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, %n
          br i1 %more, label %loop, label %exit
        exit:
        + %sum = call i32 @dx.op.waveActiveOp.i32(i32 119, i32 %i, i8 0, i8 0)
          ret i32 %sum
        }";
    assert_differs(source, "dx.op.waveActiveOp");
}

#[test]
fn folding_the_break_condition_changes_the_lanes_of_a_wave_operation() {
    // Each lane runs the operation once either way, so a single lane would see nothing.
    let source = "@dx.break.cond = internal constant [1 x i32] zeroinitializer
        define i32 @main(i32 %n) {
        entry:
          %zero = load i32, i32* getelementptr inbounds ([1 x i32], [1 x i32]* @dx.break.cond, i32 0, i32 0)
          %always = icmp eq i32 %zero, 0
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %latch ]
          %found = icmp eq i32 %i, %n
          br i1 %found, label %break, label %latch
        break:
          %count = call i32 @dx.op.waveAllOp(i32 135, i1 true)
        - br i1 %always, label %exit, label %latch
        + br label %exit
        latch:
          %next = add i32 %i, 1
          br label %loop
        exit:
          ret i32 %count
        }";
    assert_differs(source, "is now run by lanes");
}

#[test]
fn a_derivative_may_not_sink_into_a_branch() {
    let source = |operation: &str| {
        format!(
            "define float @main(float %x, i1 %c) {{
            - %d = call float @dx.op.unary.f32(i32 {operation}, float %x)
              br i1 %c, label %then, label %else
            then:
            + %d = call float @dx.op.unary.f32(i32 {operation}, float %x)
              ret float %d
            else:
              ret float 0.0
            }}"
        )
    };
    let (derivative, sine) = ("83", "13");
    assert_differs(&source(derivative), "the returned value");
    assert_same(&source(sine));
}

#[test]
fn a_buffer_load_may_be_reused_across_a_barrier_only_if_it_is_read_only() {
    let source = |class: u8| {
        format!(
            "define i32 @main() {{
              %h = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 {class}, i32 0, i32 0, i1 false)
              %a = call %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32 68, %dx.types.Handle %h, i32 0, i32 undef)
              call void @dx.op.barrier(i32 80, i32 3)
            - %b = call %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32 68, %dx.types.Handle %h, i32 0, i32 undef)
            - %v = extractvalue %dx.types.ResRet.i32 %b, 0
            + %v = extractvalue %dx.types.ResRet.i32 %a, 0
              ret i32 %v
            }}"
        )
    };
    assert_differs(&source(1), "the returned value");
    assert_same(&source(0));
}

#[test]
fn a_barrier_shows_a_lane_what_its_neighbour_wrote() {
    let source = "@tile = addrspace(3) global [1024 x i32] undef
        define i32 @main() {
          %id = call i32 @dx.op.waveGetLaneIndex(i32 111)
          %first = call i32 @dx.op.waveReadLaneFirst.i32(i32 118, i32 %id)
          %own = getelementptr [1024 x i32], [1024 x i32] addrspace(3)* @tile, i32 0, i32 %id
          %mark = add i32 %id, 123456
          store i32 %mark, i32 addrspace(3)* %own
          call void @dx.op.barrier(i32 80, i32 9)
        - %other = getelementptr [1024 x i32], [1024 x i32] addrspace(3)* @tile, i32 0, i32 %first
        - %seen = load i32, i32 addrspace(3)* %other
        - ret i32 %seen
        + ret i32 123456
        }";
    assert_same(source);
    assert_differs(&source.replace("call void @dx.op.barrier(i32 80, i32 9)", ""), "the returned value");
}

#[test]
fn a_discarded_lane_feeds_derivatives_and_writes_nothing() {
    let source = |kept: &str| {
        format!(
            "define void @main(float %x, i1 %c) {{
              call void @dx.op.discard(i32 82, i1 %c)
            - %y = fadd float %x, 1.0
            + %z = fadd float %x, 1.0
            + %y = select i1 %c, float 0.0, float %z
              %d = call float @dx.op.unary.f32(i32 85, float %y)
              call void @dx.op.storeOutput.f32(i32 5, i32 0, i32 0, i8 0, float {kept})
              ret void
            }}"
        )
    };
    assert_same(&source("%y"));
    assert_differs(&source("%d"), "dx.op.storeOutput to element 0, row 0, column 0");
}

#[test]
fn a_raw_load_has_the_same_bits_as_either_type() {
    assert_same(
        "define i32 @main() {
          %h = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 0, i32 0, i32 0, i1 false)
        - %a = call %dx.types.ResRet.f32 @dx.op.bufferLoad.f32(i32 68, %dx.types.Handle %h, i32 0, i32 undef)
        - %f = extractvalue %dx.types.ResRet.f32 %a, 2
        - %v = bitcast float %f to i32
        + %a = call %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32 68, %dx.types.Handle %h, i32 0, i32 undef)
        + %v = extractvalue %dx.types.ResRet.i32 %a, 2
          ret i32 %v
        }",
    );
}

#[test]
fn undef_may_be_refined_but_not_brought_in() {
    assert_same(
        "define i32 @main() {\n-%r = call i32 @dx.op.tempRegLoad.i32(i32 0, i32 0)\n-ret i32 %r\n+ret i32 7\n}",
    );
    assert_differs("define i32 @main() {\n-ret i32 7\n+ret i32 undef\n}", "was 0x7 and is now undef");
}

#[test]
fn poison_may_not_spread() {
    let source = "define i1 @main(ptr %p, i32 %x, i1 %c) {
          %less = sub nuw i32 %x, 2
          %small = icmp ult i32 %less, 5
          %safe = icmp uge i32 %x, 2
        - %both = select i1 %safe, i1 %small, i1 false
        + %both = and i1 %safe, %small
          ret i1 %both
        }";
    assert_differs(source, "is now poison");
}

#[test]
fn pointer_arguments_overlap_unless_they_say_otherwise() {
    let source = "define i32 @main(ptr %p, ptr %q) {
          store i32 100, ptr %p
          store i8 200, ptr %q
        - %v = load i32, ptr %p
        - ret i32 %v
        + ret i32 100
        }";
    assert_differs(source, "was 0xc8");
    assert_same(&source.replace("ptr %q)", "ptr noalias %q)"));
}

#[test]
fn memory_is_addressed_by_the_byte() {
    let source = "define void @main(ptr %p, i64 %i) {
        - %q = getelementptr { i8, [3 x i16] }, ptr %p, i64 %i, i32 1, i32 1
        + %bytes = shl i64 %i, 3
        + %start = getelementptr i8, ptr %p, i64 %bytes
        + %q = getelementptr i8, ptr %start, i64 4
        - store <2 x i8> <i8 1, i8 2>, ptr %q
        + store i16 513, ptr %q
          ret void
        }";
    assert_same(source);
    assert_differs(&source.replace("i64 4", "i64 2"), "the word left at byte");
}

#[test]
fn an_unknown_call_sees_and_changes_what_it_is_handed() {
    let source = |before: &str, after: &str| {
        format!(
            "declare void @f(ptr)
            define i32 @main() {{
              %p = alloca i32
            {before} store i32 100, ptr %p
              call void @f(ptr %p)
              %v = load i32, ptr %p
            - ret i32 %v
            + ret i32 {after}
            }}"
        )
    };
    assert_differs(&source("-", "%v"), "a call of @f: operand 0 pointed to 0x64");
    assert_differs(&source("", "100"), "the returned value");
}

#[test]
fn equal_calls_may_merge_only_if_the_function_touches_no_memory() {
    let source = "declare i32 @f(i32) memory(none)
        declare void @g(ptr)
        define i32 @main() {
          %a = call i32 @f(i32 1)
          call void @g(ptr null)
        - %b = call i32 @f(i32 1)
        - ret i32 %b
        + ret i32 %a
        }";
    assert_same(source);
    assert_differs(&source.replace("none", "read"), "the returned value");
}

#[test]
fn a_division_may_not_be_speculated() {
    let source = "define i32 @main(i32 %x) {
          %zero = icmp eq i32 %x, 0
        + %q = udiv i32 9, %x
          br i1 %zero, label %no, label %yes
        yes:
        - %q = udiv i32 9, %x
          ret i32 %q
        no:
          ret i32 0
        }";
    assert_differs(source, "now it divides by zero");
}

#[test]
fn a_function_that_never_ends_is_not_judged() {
    let endless = "define void @main() {\nbr label %loop\nloop:\nbr label %loop\n}";
    assert_eq!(compared(endless), Comparison::NotJudged("it does not finish"));
    let recursive = "define void @main() {\ncall void @main()\nret void\n}";
    assert_eq!(compared(recursive), Comparison::NotJudged("its calls nest too deeply"));
}

#[test]
fn a_spirv_gep_steps_by_the_assigned_pointee() {
    let source = "define void @main(ptr %p) {
        - %q = getelementptr i32, ptr %p, i32 2
        + call void @llvm.spv.assign.ptr.type.p0(ptr %p, metadata i32 poison, i32 0)
        + %q = call ptr (i1, ptr, ...) @llvm.spv.gep.p0.p0(i1 false, ptr %p, i32 2)
          store i32 100, ptr %q
          ret void
        }
        + declare ptr @llvm.spv.gep.p0.p0(i1, ptr, ...)";
    assert_same(source);
    assert_differs(
        &source.replace("metadata i32", "metadata i8"),
        "was the word left at byte 8 of a buffer and is now the word left at byte 0",
    );
}

#[test]
fn a_lane_that_has_left_a_loop_keeps_its_values_while_others_go_on() {
    let source = "define i32 @f(ptr %p) {
        entry:
          %id = call i64 @_Z12get_local_idj(i32 0)
          %wide = and i64 %id, 7
          %n = trunc i64 %wide to i32
          %slot = alloca i32
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %loop ]
          store i32 %i, ptr %slot
          %loaded = load i32, ptr %slot
          %triple = mul i32 %loaded, 3
          %next = add i32 %i, 1
          %more = icmp ult i32 %i, %n
          br i1 %more, label %loop, label %exit
        exit:
        - ret i32 %triple
        + %closed = mul i32 %n, 3
        + ret i32 %closed
        }
        declare i64 @_Z12get_local_idj(i32)";
    assert_same(source);
    assert_differs(&source.replace("mul i32 %n, 3", "mul i32 7, 3"), "the returned value");
}

#[test]
fn an_address_is_the_same_with_one_index_that_varies_and_with_two() {
    let source = "define i32 @f(ptr %p, i8 %i, i32 %any) {
          %zero = and i32 %any, 0
        - %q = getelementptr { i64, [4 x i32] }, ptr %p, i8 %i, i32 1, i32 0
        + %q = getelementptr { i64, [4 x i32] }, ptr %p, i8 %i, i32 1, i32 %zero
          store i32 7, ptr %q
          ret i32 0
        }";
    assert_same(source);
    assert_differs(&source.replace("and i32 %any, 0", "and i32 %any, 1"), "the word left");
}

#[test]
fn words_left_before_an_unknown_call_are_apart_from_those_left_after_it() {
    let moved = "define void @main(ptr %p) {
        - store i32 100, ptr %p
          call void @unknown()
        + store i32 100, ptr %p
          ret void
        }
        declare void @unknown()";
    assert_differs(moved, "was the word left at byte 0 of a buffer and is now a call of @unknown");
    assert_same(
        "define void @main(ptr %p) {
        - store i32 undef, ptr %p
          call void @unknown()
          store i32 100, ptr %p
          ret void
        }
        declare void @unknown()",
    );
}
