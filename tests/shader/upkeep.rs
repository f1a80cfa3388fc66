//! What is brought up to date when code is deleted.

use shaderkiln::dxil::ShaderFlags;
use shaderkiln::formats::container::Program;

use super::*;

const DEAD_DOUBLE: &str = "%dead = uitofp i32 %id to double";
const DOUBLE_FLAGS: ShaderFlags = ShaderFlags::DOUBLES.union(ShaderFlags::DOUBLE_EXTENSIONS);

/// DXC compiled and signed these two.
const BINDLESS: &[u8] = include_bytes!("../../corpora/upkeep/signed/bindless_val17.dxil");
const DEAD_FEATURES: &[u8] = include_bytes!("../../corpora/upkeep/signed/stale_reflection.dxil");

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// The output for a sound input, which is sound too.
#[track_caller]
fn improved(input: &[u8], passes: &str) -> Vec<u8> {
    let (outcome, output, _) = optimize(input, &with_passes(passes)).unwrap();
    assert_eq!(outcome, Outcome::Changed);
    for shader in [input, &output] {
        assert_eq!(Optimizer::new().check(shader), Ok(Outcome::Unchanged));
    }
    output
}

/// They end in 52 and 56 bytes of a block, on either side of where the ending needs a second block.
#[test]
fn our_digest_is_the_one_that_microsofts_validator_gave() {
    let known = [(BINDLESS, 0x5c7c6de48f4f65afa4a64cd3fc888355), (DEAD_FEATURES, 0x3e309249b8fc65e41521639f31adee2d)];
    for (container, digest) in known {
        assert_eq!(Variant::Retail.digest(container).0, u128::to_be_bytes(digest));
    }
}

#[test]
fn reflection_needs_the_features_that_the_code_does() {
    let reflection = |container| {
        let part = Container::parse(container).unwrap().find(tag::STATISTICS).unwrap();
        listing(Program::parse(part).unwrap().bitcode)
    };
    let output = improved(DEAD_FEATURES, "default");
    assert_eq!(part(&output, tag::FEATURES), Some(&[0; 8][..]));
    let (before, after) = (reflection(DEAD_FEATURES), reflection(&output));
    assert!(before.contains("!{i32 0, i64 ") && !after.contains("!{i32 0, i64 "));
    assert!(after.contains("SV_Target"));
    assert_eq!(part(&improved(BINDLESS, "default"), tag::STATISTICS), part(BINDLESS, tag::STATISTICS));
}

#[test]
fn flags_and_feature_bits_go_with_their_code_and_choices_stay() {
    let flags = DOUBLE_FLAGS | ShaderFlags::ALL_RESOURCES_BOUND;
    let input = container(&compute("", DEAD_DOUBLE, flags.bits()), &[(tag::FEATURES, &words(&[0x21, 0]))]);
    let output = improved(&input, "default");
    assert_eq!(part(&output, tag::FEATURES), Some(&[0; 8][..]));
    assert!(listing(&output).contains("!{i32 0, i64 256, i32 4, "));
}

#[test]
fn flags_that_do_not_follow_from_the_input_hold_the_code() {
    let input = container(&compute("", DEAD_DOUBLE, ShaderFlags::WAVE_OPS.bits()), &[]);
    let (outcome, output, _) = optimize(&input, &Options::default()).unwrap();
    assert_eq!(outcome, Outcome::PassedThrough("shader flags that do not follow from the code".into()));
    assert!(Optimizer::new().check(&output).unwrap_err().cause().contains("shader flags"));
}

#[test]
fn sampler_feedback_is_declared_only_if_the_inputs_compiler_declared_it() {
    let declaration = "declare void @dx.op.writeSamplerFeedbackLevel(i32, H, H, H, float, float, float, float, float)";
    let call = "call void @dx.op.writeSamplerFeedbackLevel(i32 176, H %out, H %out, H %out, F, F, F, F, F)";
    let [declaration, call] = [declaration, call].map(|text| text.replace(" H", " %dx.types.Handle"));
    let code = format!("{DEAD_DOUBLE}\n{}", call.replace(" F", " float 0.0"));
    for feedback in [ShaderFlags::empty(), ShaderFlags::SAMPLER_FEEDBACK] {
        let kept = feedback | ShaderFlags::ALL_RESOURCES_BOUND;
        let text = compute(&declaration, &code, (kept | DOUBLE_FLAGS).bits()).replace("i32 6, i32 0}", "i32 6, i32 5}");
        let output = improved(&container(&text, &[]), "default");
        assert!(listing(&output).contains(&format!("!{{i32 0, i64 {}, ", kept.bits())));
    }
}

#[test]
fn only_the_default_pipeline_lets_the_driver_optimize() {
    let input = container(&compute("", "%dead = mul i32 %id, %id", ShaderFlags::DISABLE_OPTIMIZATIONS.bits()), &[]);
    let cleaned = improved(&input, "dce");
    assert!(listing(&cleaned).contains("!{i32 0, i64 1, i32 4, "));
    assert!(!listing(&improved(&cleaned, "default")).contains("!{i32 0, i64 "));
}

#[test]
fn the_last_flag_stays_while_it_says_that_uavs_may_alias() {
    let text = compute("", DEAD_DOUBLE, DOUBLE_FLAGS.bits());
    let text = text.replace("!{i32 1, i32 0}", "!{i32 1, i32 7}").replace("i32 6, i32 0}", "i32 6, i32 7}");
    let (outcome, ..) = optimize(&container(&text, &[]), &Options::default()).unwrap();
    assert!(matches!(outcome, Outcome::PassedThrough(reason) if reason.contains("alias")));
}

#[test]
fn unused_globals_go_through_constant_expressions_and_leave_the_groupshared_total() {
    let globals = "@kept = addrspace(3) global i32 undef
        @gone = external addrspace(3) global [4 x i32]
        declare i32 @dx.op.groupId.i32(i32, i32)";
    let code = "store i32 %id, i32 addrspace(3)* @kept
        %dead = load i32, i32 addrspace(3)* getelementptr ([4 x i32], [4 x i32] addrspace(3)* @gone, i32 0, i32 1)
        %group = call i32 @dx.op.groupId.i32(i32 94, i32 0)";
    let state = |total| words(&[&[56][..], &[7; 13], &[total, 7]].concat());
    let output = improved(&container(&compute(globals, code, 0), &[(tag::PIPELINE_STATE, &state(20))]), "dce");
    assert_eq!(part(&output, tag::PIPELINE_STATE), Some(&state(4)[..]));
    let listing = listing(&output);
    assert!(listing.contains("@kept") && !listing.contains("@gone") && !listing.contains("groupId"));
}

#[test]
fn a_shader_that_read_the_view_id_still_does() {
    let text = format!(
        r#"target triple = "dxil-ms-dx"
        define void @main() {{
          %view = call i32 @dx.op.viewID.i32(i32 138)
          %dead = add i32 %view, 1
          ret void
        }}
        declare i32 @dx.op.viewID.i32(i32)
        !dx.shaderModel = !{{!0}}
        !dx.entryPoints = !{{!1}}
        !0 = !{{!"vs", i32 6, i32 1}}
        !1 = !{{void ()* @main, !"main", null, null, !2}}
        !2 = !{{i32 0, i64 {}}}"#,
        ShaderFlags::VIEW_ID.bits()
    );
    let output = improved(&container(&text, &[]), "default");
    assert!(listing(&output).contains("call i32 @dx.op.viewID"));
    assert_eq!(optimize(&output, &Options::default()).unwrap().0, Outcome::Unchanged);
}

#[test]
fn a_librarys_resource_keeps_one_use_in_a_function_that_had_one() {
    let text = r#"target triple = "dxil-ms-dx"
        %Buffer = type { float }
        @table = external constant %Buffer
        define void @stranger() {
          ret void
        }
        define void @user() {
          %one = load %Buffer, %Buffer* @table
          %another = load %Buffer, %Buffer* @table
          call void @dx.op.ignoreHit(i32 155)
          unreachable
        }
        declare void @dx.op.ignoreHit(i32)
        !dx.shaderModel = !{!0}
        !dx.resources = !{!1}
        !0 = !{!"lib", i32 6, i32 3}
        !1 = !{!2, null, null, null}
        !2 = !{!3}
        !3 = !{i32 0, %Buffer* @table, !"table", i32 0, i32 0, i32 1, i32 10, i32 0, null}"#;
    let listing = listing(&improved(&container(text, &[]), "default"));
    let (stranger, user) = listing.split_once("@user").unwrap();
    assert_eq!((stranger.matches("= load").count(), user.matches("= load").count()), (0, 1));
}

#[test]
fn a_librarys_helper_flag_goes_with_its_last_use() {
    let text = r#"target triple = "dxil-ms-dx"
        @dx.ishelper = global i32 0
        define void @user() {
          %dead = load i32, i32* @dx.ishelper
          ret void
        }
        !dx.shaderModel = !{!0}
        !0 = !{!"lib", i32 6, i32 5}"#;
    assert!(!listing(&improved(&container(text, &[]), "default")).contains("ishelper"));
}

#[test]
fn a_mention_in_metadata_does_not_keep_a_variable() {
    let globals = r#"@gone = addrspace(3) global [2 x i32] undef
        !llvm.module.flags = !{!20}
        !20 = !{i32 1, !"whole and part", !21}
        !21 = !{[2 x i32] addrspace(3)* @gone, i32 addrspace(3)* PART}"#;
    let part = "getelementptr ([2 x i32], [2 x i32] addrspace(3)* @gone, i32 0, i32 1)";
    let text = compute(globals, "%dead = load i32, i32 addrspace(3)* PART", 0).replace("PART", part);
    assert!(!listing(&improved(&container(&text, &[]), "dce")).contains("@gone"));
}

#[test]
fn type_annotations_go_when_no_function_is_left_in_them() {
    let text = r#"target triple = "dxil-ms-dx"
        define void @own() {
          br i1 false, label %dead, label %end
        dead:
          call void @far()
          br label %end
        end:
          ret void
        }
        declare void @far()
        !dx.shaderModel = !{!0}
        !dx.typeAnnotations = !{!1}
        !0 = !{!"lib", i32 6, i32 3}
        !1 = !{i32 1, void ()* @far, !2}
        !2 = !{}"#;
    assert!(!listing(&improved(&container(text, &[]), "default")).contains("dx.typeAnnotations"));
}

#[test]
fn a_uav_from_the_heap_counts_for_the_promise_not_to_alias_with_every_validator() {
    let flags = ShaderFlags::RESOURCE_HEAP | ShaderFlags::UAVS_DO_NOT_ALIAS;
    for validator in [7, 8] {
        let text = format!(
            r#"target triple = "dxil-ms-dx"
            %dx.types.Handle = type {{ i8* }}
            %dx.types.ResourceProperties = type {{ i32, i32 }}
            define void @main() {{
              %bare = call %dx.types.Handle @dx.op.createHandleFromHeap(i32 218, i32 0, i1 false, i1 false)
              %dead = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %bare,
                %dx.types.ResourceProperties {{ i32 4107, i32 0 }})
              ret void
            }}
            declare %dx.types.Handle @dx.op.createHandleFromHeap(i32, i32, i1, i1)
            declare %dx.types.Handle @dx.op.annotateHandle(i32, %dx.types.Handle, %dx.types.ResourceProperties)
            !dx.version = !{{!0}}
            !dx.valver = !{{!1}}
            !dx.shaderModel = !{{!2}}
            !dx.entryPoints = !{{!3}}
            !0 = !{{i32 1, i32 7}}
            !1 = !{{i32 1, i32 {validator}}}
            !2 = !{{!"cs", i32 6, i32 7}}
            !3 = !{{void ()* @main, !"main", null, null, !4}}
            !4 = !{{i32 0, i64 {}}}"#,
            flags.bits()
        );
        assert!(!listing(&improved(&container(&text, &[]), "default")).contains("!{i32 0, i64 "));
    }
}

/// An `RDAT` part of these sections, each with its number.
fn runtime_data(sections: &[(u32, Vec<u8>)]) -> Vec<u8> {
    let (mut table, mut rest) = (vec![0x10, sections.len() as u32], Vec::new());
    for (number, bytes) in sections {
        table.push((8 + 4 * sections.len() + rest.len()) as u32);
        rest.extend([words(&[*number, bytes.len() as u32]), bytes.clone()].concat());
    }
    [words(&table), rest].concat()
}

#[test]
fn a_librarys_records_lose_the_imports_stages_and_features_of_dead_code() {
    const NULL: u32 = u32::MAX;
    let text = r#"target triple = "dxil-ms-dx"
        define void @own(i32 %n) {
          br i1 false, label %dead, label %end
        dead:
          %wide = zext i32 %n to i64
          call void @far()
          call void @dx.op.discard(i32 82, i1 true)
          br label %end
        end:
          ret void
        }
        declare void @far()
        declare void @dx.op.discard(i32, i1)
        !dx.valver = !{!0}
        !dx.shaderModel = !{!1}
        !dx.typeAnnotations = !{!2}
        !dx.entryPoints = !{!4}
        !0 = !{i32 1, i32 7}
        !1 = !{!"lib", i32 6, i32 3}
        !2 = !{i32 1, void ()* @far, !3, void (i32)* @own, !3}
        !3 = !{}
        !4 = !{null, !"", null, null, !5}
        !5 = !{i32 0, i64 1048576}"#;
    let function = |name, imports, features, stages| {
        words(&[1, 44, name, name, NULL, imports, 6, 0, 0, features, 0, stages, 0x6_0060])
    };
    let before =
        runtime_data(&[(1, b"\0far\0own\0\0\0\0".to_vec()), (4, function(5, 0, 0x8000, 1)), (2, words(&[1, 1]))]);
    let after = runtime_data(&[(1, b"\0own\0\0\0\0".to_vec()), (4, function(1, NULL, 0, 0x7fff))]);
    let output = improved(&container(text, &[(tag::RUNTIME_DATA, &before)]), "default");
    assert_eq!(part(&output, tag::RUNTIME_DATA), Some(&after[..]));
    assert!(listing(&output).contains("!{i32 1, void (i32)* @own, "));
}

#[test]
fn threads_find_the_one_function_of_thousands_that_keeps_a_flag() {
    let function = |index| {
        let wide = if index == 3333 { "double" } else { "float" };
        format!(
            "define float @f{index}(float %a, {wide} %b) {{\n%dead = fptoui float %a to i64\n\
             %c = fcmp olt {wide} %b, 2.0\n%d = select i1 %c, float %a, float 1.0\nret float %d\n}}\n"
        )
    };
    let flags = ShaderFlags::DOUBLES | ShaderFlags::INT64;
    let input = container(&compute(&(0..4000).map(function).collect::<String>(), "", flags.bits()), &[]);
    let [by_one, by_several] = [false, true].map(|parallel| {
        let mut optimizer = Optimizer::new();
        optimizer.set_parallel(parallel);
        optimizer.optimize(&input, &Options::default()).unwrap().bytes.to_vec()
    });
    assert!(by_one == by_several);
    assert!(listing(&by_several).contains(&format!("!{{i32 0, i64 {}, i32 4, ", ShaderFlags::DOUBLES.bits())));
}
