//! What a converted shader shows to the pipeline and to reflection.

use super::super::interface::Interface;
use super::super::signature::entries;
use super::assemble::{assemble, bytes_of};
use super::{converted_text, text_of, try_convert};
use crate::ErrorKind;
use crate::arena::Arena;
use crate::dxil::SignatureKind;
use crate::formats::container::{Container, Writer, tag};

/// The name, index, register and mask of each entry that the converted shader has on one side.
fn layout(listing: &str, side: SignatureKind) -> Vec<(String, u32, u32, u8)> {
    let (arena, mut bytes) = (Arena::default(), Vec::new());
    let converted = try_convert(&assemble(listing, &[]), &arena).unwrap();
    let mut writer = Writer::new(&mut bytes, converted.parts.len());
    converted.parts.iter().for_each(|(tag, data)| writer.part(*tag, data));
    writer.finish();
    let entries = entries(&Container::parse(&bytes).unwrap(), side, &arena).unwrap();
    entries.iter().map(|it| (it.name.escape_ascii().to_string(), it.index, it.register, it.mask)).collect()
}

#[test]
fn registers_stay_and_only_system_values_are_renamed() {
    let listing = "// input sv_position 0 F32 0.xyzw\n // input uv 0 F32 3.xy\n // input uv 1 F32 3.zw\n ps_4_0";
    let expected = [("SV_Position".into(), 0, 0, 15), ("uv".into(), 0, 3, 3), ("uv".into(), 1, 3, 12)];
    assert_eq!(layout(listing, SignatureKind::Input), expected);
}

#[test]
fn tessellation_factors_move_only_if_something_is_packed_after_them() {
    let registers = |place: &str| {
        let listing = format!(
            "// patch SV_TessFactor 0 F32 0.x\n // patch SV_TessFactor 1 F32 1.x\n // patch A 0 F32 {place}
             ds_5_0\n dcl_tessellator_domain domain_isoline"
        );
        layout(&listing, SignatureKind::Patch)
            .into_iter()
            .map(|(name, _, register, _)| format!("{name} {register}"))
            .collect()
    };
    let (moved, kept): (Vec<_>, Vec<_>) = (registers("0.yz"), registers("2.xy"));
    assert_eq!(moved, ["A 0", "SV_TessFactor 2", "SV_TessFactor 3"]);
    assert_eq!(kept, ["SV_TessFactor 0", "SV_TessFactor 1", "A 2"]);
}

#[test]
fn stages_have_the_same_elements_whichever_indexes_them() {
    let elements = |listing: String, side| {
        let (bytes, arena) = (assemble(&listing, &[]), Arena::default());
        let interface = Interface::read(&Container::parse(arena.copy(&bytes)).unwrap(), &arena).unwrap();
        interface.signature(side).elements.iter().map(|it| (it.place, it.rows(), it.mask())).collect::<Vec<_>>()
    };
    let inputs = "// input T 0 F32 0.xy\n // input T 1 F32 1.xy\n // input U 0 F32 0.z\n";
    let (outputs, rows) = (inputs.replace("input", "output"), [(0, 1, 3), (0, 1, 4), (1, 1, 3)]);
    assert_eq!(elements(format!("{outputs} vs_5_0"), SignatureKind::Output), rows);
    assert_eq!(elements(format!("{outputs} vs_5_0\n dcl_indexrange o0.xy, 2"), SignatureKind::Output), rows);
    assert_eq!(elements(format!("{inputs} ps_5_0\n dcl_indexrange v0.xy, 2"), SignatureKind::Input), rows);
    // No stage comes before a vertex shader.
    assert_eq!(
        elements(format!("{inputs} vs_5_0\n dcl_indexrange v0.xy, 2"), SignatureKind::Input),
        [(0, 2, 3), (0, 1, 4)]
    );
}

#[test]
fn streams_that_share_a_register_each_get_its_value() {
    let text = converted_text(
        "// output A 0 U32 0.x\n // output B 0 U32 0.x m1\n gs_5_0\n dcl_inputprimitive point\n dcl_maxout 2
         dcl_stream m0\n dcl_stream m1\n mov o0.x, l(5)\n emit_stream m1\n mov o0.x, l(6)\n emit_stream m0",
    );
    assert!(text.contains("(i32 5, i32 1, i32 0, i8 0, i32 5)") && text.contains("(i32 5, i32 0, i32 0, i8 0, i32 6)"));
}

#[test]
fn only_a_pixel_shader_tests_depth_early() {
    let text =
        |stage| converted_text(&format!("{stage}_5_0\n dcl_globalFlags refactoringAllowed, forceEarlyDepthStencil"));
    assert!(text("ps").contains("!{i32 0, i64 8}") && !text("vs").contains("i64 8"));
}

#[test]
fn ranges_keep_their_space_and_a_variable_index_its_mark() {
    let text = converted_text(
        "// input I 0 U32 0.x\n vs_5_1\n dcl_temps 1\n dcl_resource_raw t7[20][4294967295], 3\n mov r0.x, v0.x
         ld_raw r0.x, l(0), t7[r0.x + 20].xxxx {nonuniform}",
    );
    assert!(text.contains("i32 3, i32 20, i32 -1, i32 11") && text.contains("i1 true)"), "{text}");
}

#[test]
fn a_root_signature_that_serves_the_shader_and_private_bytes_are_carried_over() {
    // One table, of the SRVs t2 to t5 in space 1, for the vertex shader.
    let root = bytes_of(&[2, 1, 24, 0, 0, 0, 0, 1, 36, 1, 44, 0, 4, 2, 1, 0, 0]);
    let (arena, extra) = (Arena::default(), [(tag::ROOT_SIGNATURE, &root[..]), (tag::PRIVATE, b"mine")]);
    let convert =
        |stage, range| try_convert(&assemble(&format!("{stage}_5_1\n dcl_resource_raw t0{range}"), &extra), &arena);
    let converted = convert("vs", "[3][5], 1").unwrap();
    assert!(extra.iter().all(|part| converted.parts.contains(part)) && converted.reflection.is_none());
    for (stage, range) in [("ps", "[3][5], 1"), ("vs", "[3][6], 1"), ("vs", "[1][2], 1"), ("vs", "[3][5], 0")] {
        assert!(convert(stage, range).err().unwrap().cause().contains("root signature"), "{stage} {range}");
    }
}

/// `cbuffer Camera : register(b2) { float4x3 view; struct { uint id; } tags[2]; }`, as shader model 4 describes it.
/// The type of `id` is the record at word `member_type`.
fn definitions(member_type: u32) -> Vec<u8> {
    let (at, name) = (|word: u32| 4 * word, |offset: u32| 4 * 48 + offset);
    let records: [&[u32]; 9] = [
        &[1, at(15), 1, at(7), 0xfffe_0400, 0, 0],
        &[name(0), 0, 0, 0, 0, 2, 1, 0],
        &[name(0), 2, at(21), 80, 0, 0],
        &[name(7), 0, 48, 2, at(33), 0],
        &[name(12), 48, 20, 0, at(37), 0],
        &[3 | 3 << 16, 4 | 3 << 16, 0, 0],
        &[5, 1 | 1 << 16, 2 | 1 << 16, at(41)],
        &[name(17), at(member_type), 0],
        &[19 << 16, 1 | 1 << 16, 0, 0],
    ];
    [bytes_of(&records.concat()), b"Camera\0view\0tags\0id\0".to_vec()].concat()
}

#[test]
fn reflection_has_the_names_and_layouts() {
    let arena = Arena::default();
    let converted = try_convert(&assemble("vs_4_0", &[(*b"RDEF", &definitions(44))]), &arena).unwrap();
    let text = text_of(&mut converted.reflection.unwrap());
    for expected in [
        "%struct.Camera = type { [3 x <4 x float>], [2 x %struct.anon] }",
        "%struct.Camera* undef, !\"Camera\", i32 0, i32 2, i32 1, i32 80, null}",
        "!{i32 4, i32 3, i32 2}",
        "!{i32 68, !",
        "!{i32 4, !",
        "i32 7, i32 9, i32 9, i1 true}",
        "!{i32 6, !\"tags\", i32 3, i32 48}",
        "!{i32 6, !\"id\", i32 3, i32 0, i32 7, i32 5}",
    ] {
        assert!(text.contains(expected), "{expected} in {text}");
    }
}

#[test]
fn buffers_of_one_name_keep_their_own_layouts() {
    // Two buffers named `Block`, at b0 and b1: the first record has 16 bytes, and the second 32.
    let (at, name) = (|word: u32| 4 * word, |offset: u32| 4 * 51 + offset);
    let records: [&[u32]; 8] = [
        &[2, at(23), 2, at(7), 0xfffe_0400, 0, 0],
        &[name(0), 0, 0, 0, 0, 0, 1, 0],
        &[name(0), 0, 0, 0, 0, 1, 1, 0],
        &[name(0), 1, at(35), 16, 0, 0],
        &[name(0), 1, at(41), 32, 0, 0],
        &[name(6), 0, 4, 2, at(47), 0],
        &[name(11), 16, 4, 2, at(47), 0],
        &[3 << 16, 1 | 1 << 16, 0, 0],
    ];
    let part = [bytes_of(&records.concat()), b"Block\0tint\0gain\0".to_vec()].concat();
    for (rows, [small, large]) in [([1, 2], [0, 1]), ([1, 1], [0, 1]), ([2, 1], [1, 0])] {
        let declare =
            |register: usize| format!("dcl_constantbuffer immediateIndexed, cb{register}[{}]", rows[register]);
        let (bytes, arena) =
            (assemble(&format!("vs_4_0\n{}\n{}", declare(0), declare(1)), &[(*b"RDEF", &part)]), Arena::default());
        let text = text_of(&mut try_convert(&bytes, &arena).unwrap().reflection.unwrap());
        let sizes =
            [(small, 16), (large, 32)].map(|(register, size)| format!("i32 {register}, i32 1, i32 {size}, null}}"));
        assert!(
            sizes.iter().all(|size| text.contains(size)) && text.contains("tint") && text.contains("gain"),
            "{text}"
        );
    }
}

#[test]
fn a_struct_that_holds_itself_is_damage() {
    let error = try_convert(&assemble("vs_4_0", &[(*b"RDEF", &definitions(37))]), &Arena::default()).err().unwrap();
    assert!(error.kind() == ErrorKind::Damaged && error.cause().contains("limit of 32"), "{error}");
}
