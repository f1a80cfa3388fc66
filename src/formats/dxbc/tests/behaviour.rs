//! Direct3D's exact semantics, shown by running the converted code in the interpreter.

use super::{converted_text, module_of};
use crate::analysis::Cfg;
use crate::arena::Arena;
use crate::eval::{Comparison, compare};

const HEADER: &str = "// input A 0 U32 0.xyzw\n // output SV_Target 0 U32 0.xyzw\n ps_5_0\n dcl_temps 3\n";

/// Whether `code` does all that `model` does.
#[track_caller]
fn comparison(model: &str, code: &str) -> Comparison {
    let arena = Arena::default();
    compare(&module_of(model, &arena), &module_of(code, &arena), 1)
}

/// Checks that `code` leaves `expected` in `o0` when `r0` and `r1` hold `inputs`: both as constants that the
/// converter sees, and as values that it does not.
#[track_caller]
fn check(inputs: [&str; 2], code: &str, expected: &str) {
    let [first, second] = inputs;
    let seen = format!("mov r0.xyzw, {first}\n mov r1.xyzw, {second}");
    let hidden = format!(
        "dcl_indexableTemp 9, 2, 4\n mov x9[0].xyzw, {first}\n mov x9[1].xyzw, {second}
         mov r0.xyzw, x9[0].xyzw\n mov r1.xyzw, x9[1].xyzw"
    );
    for setup in [seen, hidden] {
        let model = format!("{HEADER} mov o0.xyzw, {expected}");
        assert_eq!(comparison(&model, &format!("{HEADER}{setup}\n {code}")), Comparison::Same, "{setup}\n{code}");
    }
}

#[test]
fn a_wrong_result_is_seen() {
    let [one, two] = [1, 2].map(|number| format!("{HEADER} mov o0.xyzw, l({number})"));
    assert!(matches!(comparison(&one, &two), Comparison::Differs(_)));
}

#[test]
fn shifts_take_five_bits_of_their_amount() {
    let inputs = ["l(-8)", "l(1, 32, 33, -1)"];
    check(inputs, "ishl o0.xyzw, r0.xyzw, r1.xyzw", "l(-16, -8, -16, 0)");
    check(inputs, "ishr o0.xyzw, r0.xyzw, r1.xyzw", "l(-4, -8, -4, -1)");
    check(inputs, "ushr o0.xyzw, r0.xyzw, r1.xyzw", "l(0x7ffffffc, -8, 0x7ffffffc, 1)");
}

#[test]
fn division_by_zero_gives_all_ones() {
    check(["l(7)", "l(0, 2, 0, 2)"], "udiv o0.xy, o0.zw, r0.xyzw, r1.xyzw", "l(-1, 3, -1, 1)");
}

#[test]
fn products_and_sums_have_two_words() {
    check(["l(-2)", "l(3)"], "imul o0.x, o0.y, r0.x, r1.x\n umul o0.z, o0.w, r0.x, r1.x", "l(-1, -6, 2, -6)");
    check(["l(-2)", "l(3)"], "uaddc o0.x, o0.y, r0.x, r1.x\n usubb o0.z, o0.w, r1.x, r0.x", "l(1, 1, 5, 1)");
    check(["l(-2)", "l(3)"], "imul null, o0.xyzw, -r0.x, r1.x", "l(6)");
}

#[test]
fn floats_become_integers_within_limits() {
    let inputs = ["l(3e9, -3e9, 0x7fc00000, -2.7)", "l(0x7f800000, 4294967296.0, 2147483648.0, 0.9)"];
    check(inputs, "ftoi o0.xyzw, r0.xyzw", "l(0x7fffffff, 0x80000000, 0, -2)");
    check(inputs, "ftoi o0.xyzw, r1.xyzw", "l(0x7fffffff, 0x7fffffff, 0x7fffffff, 0)");
    check(inputs, "ftou o0.xyzw, r0.xyzw", "l(3000000000, 0, 0, 0)");
    check(inputs, "ftou o0.xyzw, r1.xyzw", "l(-1, -1, 0x80000000, 0)");
}

#[test]
fn integers_that_look_like_nans_keep_their_bits() {
    let odd = "l(0x7f800001, 0xffbfffff, -1, 1)";
    check([odd, "l(1)"], "movc o0.xyzw, r1.xyzw, r0.xyzw, l(0)", odd);
    let table = "dcl_data immediateConstantBuffer, 0, 0, 0, 0, 0x7f800001, 0xffbfffff, -1, 1";
    check(["l(1)", "l(0)"], &format!("{table}\n mov o0.xyzw, icb[r0.x + 0].xyzw"), odd);
}

#[test]
fn doubles_take_pairs_of_components() {
    let ones = ["l(0, 0x3ff00000, 0, 0x3ff00000)", "l(0, 1, 0, 0)"];
    check(ones, "dadd r2.xyzw, r0.xyzw, d(1.0, 3.0)\n mov o0.xyzw, r2.xyzw", "l(0, 0x40000000, 0, 0x40100000)");
    check(ones, "dmovc o0.xyzw, r1.xyzw, -r0.xyzw, d(2.0, 3.0)", "l(0, 0x40000000, 0, 0xbff00000)");
    check(ones, "dlt o0.yw, r0.xyzw, d(2.0, 0.5)\n dtof o0.xz, d(2.0, 0.5)", "l(2.0, -1, 0.5, 0)");
    check(ones, "utod o0.zw, r1.yxxx\n ftod o0.xy, l(2.0)", "l(0, 0x40000000, 0, 0x3ff00000)");
    check(ones, "dcl_indexableTemp 0, 2, 4\n dmov x0[r1.y + 0].xyzw, r0.xyzw\n dmov o0.xyzw, x0[1].zwxy", ones[0]);
}

#[test]
fn modifiers_come_before_an_operation_and_saturation_after_it() {
    let inputs = ["l(-0.25, 0.5, 2.0, -3.0)", "l(1.0)"];
    check(inputs, "add_sat o0.xyzw, -|r0.xyzw|, r1.xyzw", "l(0.75, 0.5, 0, 0)");
    check(inputs, "mov o0.xyzw, -r0.wzyx", "l(3.0, -2.0, -0.5, 0.25)");
    check(["l(0x3c00)", "l(0)"], "f16tof32 o0.xyzw, -r0.xyzw", "l(-1.0)");
}

#[test]
fn sources_are_read_before_destinations_are_written() {
    let inputs = ["l(1, 2, 3, 4)", "l(0, 1, 0, 1)"];
    check(inputs, "mov r0.xyzw, r0.yzwx\n mov o0.xyzw, r0.xyzw", "l(2, 3, 4, 1)");
    let swap = "swapc r0.xy, r1.xy, r1.xyxy, r0.xyxy, r0.zwzw\n mov o0.xy, r0.xyxx\n mov o0.zw, r1.xxxy";
    check(inputs, swap, "l(1, 4, 3, 2)");
}

#[test]
fn minimum_precision_keeps_the_number_and_its_sign() {
    let code = "dcl_indexableTemp 0, 1, 1
        mov x0[0].x {min16i}, r0.x\n iadd o0.x, x0[0].x {min16i}, l(0)
        mov r2.x {min16u}, r0.y\n mov o0.y, r2.x {min16u}
        mul r2.y {min16f}, r0.z, l(0.5)\n mov o0.zw, r2.y {min16f}";
    check(["l(-5, 40000, 3.0, 0)", "l(0)"], code, "l(-5, 40000, 1.5, 1.5)");
}

#[test]
fn a_narrow_input_fills_a_whole_register() {
    let header = "// input A 0 F16 0.x\n // output SV_Target 0 F32 0.x\n ps_5_0\n dcl_temps 1\n";
    let model = format!("{header} mov o0.x, v0.x {{min16f}}");
    assert_eq!(comparison(&model, &format!("{header} mov r0.x, v0.x\n mov o0.x, r0.x")), Comparison::Same);
}

#[test]
fn loops_switches_and_subroutines_nest() {
    let code = "
        loop
          iadd r0.x, r0.x, l(1)
          uge r2.x, r0.x, l(6)
          breakc_nz r2.x
          switch r0.x
          case l(1)
          case l(2)
            call label0
            break
          case l(3)
            continue
          default
            callc_z r1.w, label0
            iadd r1.w, r1.w, l(1)
          endswitch
          iadd r1.y, r1.y, l(1)
        endloop
        mov o0.xyzw, r1.xyzw
        ret
        label label0
        iadd r1.x, r1.x, r0.x
        if_z r1.z
          mov r1.z, l(7)
          ret
        endif
        iadd r1.z, r1.z, l(1)
        ret";
    check(["l(0)", "l(0)"], code, "l(7, 4, 9, 2)");
}

#[test]
fn jumps_that_leave_several_constructs_arrive() {
    let code = "
        call label0
        call label0
        mov o0.xyzw, r1.xyzw
        ret
        label label0
        mov r0.x, l(0)
        loop
          iadd r0.x, r0.x, l(1)
          and r2.x, r0.x, l(1)
          if_nz r2.x
            ieq r2.x, r0.x, l(1)
            if_nz r2.x
              iadd r1.x, r1.x, l(1)
              continue
            endif
            switch r0.x
            case l(3)
              continuec_nz r0.x
            case l(5)
              loop
                retc_z r1.w
                break
              endloop
              break
            default
              ret
            endswitch
            iadd r1.y, r1.y, l(1)
          endif
          iadd r1.z, r1.z, l(1)
          ieq r2.x, r1.z, l(3)
          iadd r1.w, r1.w, -r2.x
        endloop
        ret";
    check(["l(0)", "l(0)"], code, "l(2, 1, 6, 1)");
}

#[test]
fn a_loop_has_one_latch_and_a_return_in_it_goes_through_its_end() {
    let arena = Arena::default();
    let code = "loop\n continuec_z v0.x\n retc_z v0.y\n continuec_z v0.z\n retc_z v0.w\n breakc_z r0.x\n endloop";
    let module = module_of(&format!("{HEADER}{code}\n mov o0.x, l(1)"), &arena);
    let (body, cfg) = (&module.bodies[0], Cfg::of(&module.bodies[0]));
    let edges = body.blocks().flat_map(|from| body.successors(from).iter().map(move |&to| (from, to)));
    assert_eq!(edges.filter(|&(from, to)| cfg.is_back_edge(from, to)).count(), 1);
    let last = body.blocks().find(|&block| body.successors(block).is_empty()).unwrap();
    assert_eq!(cfg.predecessors(last).len(), 2);
}

#[test]
fn the_immediate_constant_buffer_is_zero_past_its_end() {
    let table = "dcl_data immediateConstantBuffer, 1, 2, 3, 4, 5, 6";
    let code = "mov o0.x, icb[r0.x + 0].y\n mov o0.y, icb[r0.x + 0].w\n mov o0.z, icb[r0.y + 1].x
        mov o0.w, icb[r0.z + 0].x";
    check(["l(1, 1, 0x40000000, 0)", "l(0)"], &format!("{table}\n {code}"), "l(6, 0, 0, 0)");
}

#[test]
fn an_integer_literal_is_not_selected_as_a_float() {
    let select = |literal| converted_text(&format!("{HEADER} add r0.x, v0.x, v0.y\n movc o0.x, v0.z, r0.x, {literal}"));
    let is_float = |text: String| text.lines().find(|line| line.contains("select")).unwrap().contains("float");
    assert_eq!(["l(3)", "l(-1)", "l(3.0)", "l(0)"].map(select).map(is_float), [false, false, true, true]);
}

#[test]
fn a_double_can_take_any_two_words_of_a_constant_buffer() {
    let header = format!("{HEADER} dcl_constantbuffer immediateIndexed, cb0[1]");
    let [words, doubles] = ["mov", "dmov"].map(|name| converted_text(&format!("{header}\n {name} o0.xy, cb0[0].yzyz")));
    assert!(!words.contains("makeDouble") && doubles.contains("makeDouble"), "{doubles}");
    assert!(!converted_text(&format!("{header}\n dmov o0.xy, cb0[0].zwzw")).contains("makeDouble"));
}

#[test]
fn an_index_can_range_over_different_semantics() {
    let header = "// input A 0 F32 0.x\n // input B 0 F32 1.x\n // input I 0 U32 2.x
        // output C 0 F32 0.x\n // output D 0 F32 1.x\n vs_5_0\n dcl_temps 1\n and r0.x, v2.x, l(1)";
    let indexed = "dcl_indexrange v0.x, 2\n dcl_indexrange o0.x, 2\n mov o[r0.x + 0].x, v[r0.x + 0].x";
    let branching = "if_z r0.x\n mov o0.x, v0.x\n else\n mov o1.x, v1.x\n endif";
    assert_eq!(comparison(&format!("{header}\n {branching}"), &format!("{header}\n {indexed}")), Comparison::Same);
}

#[test]
fn an_index_reaches_to_the_end_of_every_range_that_holds_its_base() {
    let text = converted_text(
        "// input I 0 U32 0.x\n // output A 0 U32 0.x\n // output B 0 U32 1.x\n // output C 0 U32 2.x\n vs_5_0
         dcl_indexrange o0.x, 2\n dcl_indexrange o1.x, 2\n mov o[v0.x + 1].x, l(9)",
    );
    assert!(text.contains("(i32 5, i32 2, i32 0, i8 0, i32 9)"), "{text}");
}

#[test]
fn only_what_may_be_refactored_is_fast() {
    let code = "mul r0.x, v0.x, v0.y\n add [precise(x)] r0.x, r0.x, v0.z\n mad [precise(x)] o0.x, r0.x, r0.x, v0.w";
    let loose = converted_text(&format!("{HEADER} dcl_globalFlags refactoringAllowed\n {code}"));
    assert!(loose.contains("fmul fast float") && loose.contains("fadd float"), "{loose}");
    assert!(loose.lines().any(|line| line.contains("call float @dx.op.tertiary") && line.contains("!dx.precise")));
    assert!(!converted_text(&format!("{HEADER}{code}")).contains(" fast "));
}

#[test]
fn constants_that_the_validator_refuses_are_worked_out() {
    check(["l(0)", "l(0)"], "log o0.xyzw, l(0x7f800000)", "l(0x7f800000)");
    let sample =
        "dcl_resource texture2d, t0, float\n dcl_sampler mode_default, s0\n sample_b o0.x, v0.xyxx, t0.xyzw, s0";
    assert!(converted_text(&format!("{HEADER}{sample}, l(-40.0)")).contains("float -1.600000e+01"));
    let past_the_end = format!("{HEADER} dcl_constantbuffer immediateIndexed, cb0[1]\n mov o0.x, cb0[2].x");
    assert!(converted_text(&past_the_end).contains("i32 1, i32 48, null}"));
}

#[test]
fn a_status_is_checked_next_to_its_load() {
    let load = "dcl_resource_raw t0\n ld_raw_s r0.x, r1.x, v0.x, t0.xxxx";
    let near = converted_text(&format!("{HEADER}{load}\n check_access_fully_mapped o0.x, r1.x"));
    let far =
        converted_text(&format!("{HEADER}{load}\n if_z v0.y\n nop\n endif\n check_access_fully_mapped o0.x, r1.x"));
    assert!(!near.contains("zext") && far.contains("zext i1"));
}
