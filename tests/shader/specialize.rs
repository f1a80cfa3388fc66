//! Permutations through the Rust interface. Each is verified against its open shader.

use shaderkiln::{BufferUse, ErrorKind, OpenShader, Verdict};

use super::*;

const FOG: &[u8] = include_bytes!("../../corpora/uber/fog.dxil");
/// One source with every kind of field: with minimum precision, with 16-bit types, as a library, and unoptimized.
const FIELDS: [&[u8]; 4] = [
    include_bytes!("../../corpora/uber/fields_cs_6_0.dxil"),
    include_bytes!("../../corpora/uber/fields_cs_6_9.dxil"),
    include_bytes!("../../corpora/uber/fields_lib_6_6.dxil"),
    include_bytes!("../../corpora/uber/fields_cs_6_2.dxil"),
];

fn prepare(shader: &[u8], options: Options) -> OpenShader {
    Optimizer::new().prepare(shader, &Options { verify: true, ..options }).unwrap()
}

/// `values` is `NAME=VALUE`s with spaces between.
fn specialize(shader: &OpenShader, values: &str) -> Result<(Vec<u8>, Statistics)> {
    let mut permutation = shader.permutation();
    for (name, value) in values.split_whitespace().map(|it| it.split_once('=').unwrap()) {
        permutation.set(name, value)?;
    }
    Optimizer::new().specialize(&permutation).map(|result| (result.bytes.to_vec(), result.statistics))
}

/// The listing of a permutation, and what it does with the buffer `Options`.
fn baked(shader: &[u8], values: &str) -> (String, Option<BufferUse>) {
    let (bytes, statistics) = specialize(&prepare(shader, Options::default()), values).unwrap();
    assert_eq!(statistics.verdict, Some(Verdict::Verified), "{values}");
    assert_eq!(Optimizer::new().check(&bytes), Ok(Outcome::Unchanged));
    (listing(&bytes), statistics.specialized.unwrap().buffers.get("Options").copied())
}

/// The bits that a probe of `fields.hlsl` stores, if they are a constant.
fn probe(listing: &str, number: u32) -> Option<u32> {
    let place = format!(", i32 {}, i32 undef, ", 4 * number);
    let line = listing.lines().find(|line| line.contains("ufferStore") && line.contains(&place)).unwrap();
    match line.split_once(&place)?.1.split_once(',')?.0.split_once(' ')? {
        ("float", number) => number.parse().ok().map(f32::to_bits),
        (_, number) => number.parse().ok().map(i32::cast_unsigned),
    }
}

fn refusal(shader: &[u8], values: &str) -> String {
    let error = specialize(&prepare(shader, Options::default()), values).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Refused);
    error.to_string()
}

#[test]
fn each_kind_of_field_is_baked_and_its_neighbours_stay_open() {
    let float = f32::to_bits;
    let cases = [
        (0, "signed_=-2", "pick=1", -2i32 as u32),
        (1, "short_float=0.5", "short_uint=1", float(0.5)),
        (2, "short_uint=300", "short_float=1", 300),
        (3, "precise_=0.25", "wide=1", float(0.25)),
        (4, "wide=-4294967296", "precise_=1", u32::MAX),
        (5, "pair.x=false pair.y=true", "pair[0]=true", 1),
        (6, "by_columns=1,2,3,4,5,6", "by_columns[1][1]=1 by_columns[2].y=1", float(5.0)),
        (7, "by_rows[2]=7,8", "by_rows[0]=1,2 by_rows[2][1]=1", float(7.0)),
        (8, "Options.lights[2].color.g=1.5", "lights[1].color=1,1,1", float(1.5)),
        (9, "lights[2]=0,1.5,0,12,true", "lights[2].on=true", 12),
        (10, "grid=[[1,2,3],[4,9,6]]", "grid[0]=1,2,3", float(9.0)),
        (11, "large[2][1]=10", "large[1][2]=10", float(10.0)),
        (12, "turns[1][0][1]=11", "turns[0]=1,2,3,4 turns[1][1][0]=1", float(11.0)),
        (13, "middle=-3", "low=15 high=7", -3i32 as u32),
        (14, "pick=1 lights[1].kind=11", "pick=0 lights[1].kind=11", 11),
        (15, "Root.Root.count=2", "Root.kind=2", 2),
        (16, "Draws[1].kind=14", "Draws[2].kind=14", 14),
        (17, "pick=1 Draws[1].count=13", "Draws[1].count=13", 13),
    ];
    let all = cases.map(|case| case.1).join(" ");
    for shader in FIELDS {
        let listing = baked(shader, &all).0;
        cases.iter().for_each(|&(number, _, _, bits)| assert_eq!(probe(&listing, number), Some(bits), "{number}"));
    }
    let shader = Optimizer::new().prepare(FIELDS[1], &Options::default()).unwrap();
    for (number, _, near_miss, _) in cases {
        assert_eq!(probe(&listing(&specialize(&shader, near_miss).unwrap().0), number), None, "{near_miss}");
    }
}

#[test]
fn only_an_array_that_is_set_whole_becomes_a_table() {
    let kinds = "lights[0].kind=5 lights[1].kind=6 lights[2].kind=7";
    for shader in FIELDS {
        let (listing, usage) = baked(shader, &format!("weights=1,2,3,4 Root.count=0 pick=0 {kinds}"));
        assert_eq!((listing.matches("internal unnamed_addr constant").count(), usage), (2, Some(BufferUse::Read)));
        assert!(listing.contains("[3 x i32] [i32 7, i32 6, i32 5]"), "{listing}");
        let (listing, usage) = baked(shader, "weights[1]=2");
        assert_eq!((listing.contains("@baked"), usage), (false, Some(BufferUse::ReadForSetValues)));
    }
}

#[test]
fn an_index_outside_a_table_still_reads_the_buffer() {
    // Most of the interpreter's threads lie past the end of `grid`, where `large` is open.
    let (listing, usage) = baked(FIELDS[0], "grid=1,2,3,4,5,6");
    assert_eq!((listing.contains("constant [6 x "), usage), (true, Some(BufferUse::Read)));
}

#[test]
fn values_that_the_validator_refuses_as_constants_give_a_valid_shader() {
    for shader in FIELDS {
        baked(shader, "divisor=0");
        baked(shader, "pick=4000000000 Root.count=0 weights=nan,inf,0x1,-0.0 short_float=0.1 short_uint=65535");
    }
    let shader = Optimizer::new().prepare(FOG, &Options::default()).unwrap();
    let statistics = specialize(&shader, "Steps=4000000000").unwrap().1;
    assert!(statistics.after.instructions <= statistics.before.instructions);
}

#[test]
fn a_permutation_is_signed_and_keeps_the_bindings_of_a_buffer_that_it_no_longer_reads() {
    let (bytes, statistics) = specialize(&prepare(FOG, Options::default()), "Options=2,true,false,1,1,1").unwrap();
    assert_eq!(statistics.specialized.unwrap().buffers["Options"], BufferUse::Unread);
    assert_eq!((signature(&bytes), statistics.before.bytes), (Signature::Signed, FOG.len() as u64));
    for tag in [tag::PIPELINE_STATE, tag::STATISTICS, *b"ISG1", *b"OSG1"] {
        assert_eq!(part(&bytes, tag), part(FOG, tag));
    }
    assert_eq!(baked(FOG, "Steps=2").1, Some(BufferUse::Read));
}

#[test]
fn a_loop_whose_count_is_set_is_unrolled() {
    let listing = baked(FOG, "Steps=3 Shadows=true Dither=false").0;
    assert_eq!(
        (listing.matches("= call %dx.types.ResRet.f32 @dx.op.sampleCmp").count(), listing.contains("phi")),
        (3, false)
    );
}

#[test]
fn without_reflection_a_field_goes_by_its_place() {
    let stripped = optimize(FOG, &stripping(Strip::REFLECTION, "none")).unwrap().1;
    let by_name = prepare(FOG, Options { strip: Strip::REFLECTION, ..Options::default() });
    let by_place = prepare(&stripped, Options::default());
    let fields = Vec::from_iter(by_place.fields().into_iter().map(|field| format!("{} {}", field.name, field.ty)));
    assert_eq!([&fields[0], &fields[3]], ["b0:space99:0 32 bits", "b0:space99:16 float"]);
    assert_eq!(
        specialize(&by_place, "b0:space99:0=2,true b0:space99:16=1,2,3 b0:12=0.5").unwrap().0,
        specialize(&by_name, "Steps=2 Shadows=1 Tint=1,2,3 Density=0.5").unwrap().0
    );
    assert!(refusal(&stripped, "Steps=1").contains("without reflection"));
    for wrong in ["b0:space99:2=1", "b0:space99:28=1", "b0:space99:24=1,1", "b1:0=1"] {
        refusal(&stripped, wrong);
    }
}

#[test]
fn a_wrong_name_or_value_is_refused_with_the_choices() {
    for (values, expected) in [
        ("divsor=1", "nothing is named divsor; the nearest are Options.divisor, "),
        ("id:3=1", "nothing is named id:3"),
        ("lights[1].knd=1", "the nearest are Options.lights[1].kind"),
        ("lights[3].kind=1", "lights[3].kind needs an index from 0 to 2"),
        ("Draws.kind=1", "needs an index from 0 to 2"),
        ("pair.z=1", "nothing is named pair.z"),
        ("pick=-1", "\"-1\" does not fit pick, which is uint and takes a whole number from 0 to 4294967295"),
        ("middle=64", "from -64 to 63"),
        ("by_rows=1,2", "by_rows is float3x2: the number of values must be 6, not 2"),
    ] {
        let refusal = refusal(FIELDS[0], values);
        assert!(refusal.contains(expected), "{refusal}");
    }
}

#[test]
fn a_name_that_two_buffers_have_needs_its_buffer() {
    let reflection = Program::parse(Container::parse(FOG).unwrap().find(tag::STATISTICS).unwrap()).unwrap();
    let text = listing(reflection.bitcode).replace("!\"Density\"", "!\"Steps\"");
    let bitcode = optimize(text.as_bytes(), &Options { emit: Emit::Bitcode, ..with_passes("none") }).unwrap().1;
    let mut shader = Vec::new();
    let mut writer = Writer::new(&mut shader, 2);
    writer.program(tag::STATISTICS, reflection.version, &bitcode);
    writer.program(tag::PROGRAM, reflection.version, program(FOG).bitcode);
    writer.finish();
    assert_eq!(refusal(&shader, "Steps=1"), "Steps is ambiguous: it may be Options.Steps or View.Steps");
    assert_eq!(baked(&shader, "View.Steps=1").1, None);
}

/// A shader that stores its thread's id only if `%flag` has bit 2.
fn with_placeholder(code: &str) -> Vec<u8> {
    let tail =
        "%bit = and i32 %flag, 4\n%on = icmp ne i32 %bit, 0\nbr i1 %on, label %yes, label %no\nno:\nret void\nyes:";
    container(&compute("", &format!("{code}\n{tail}"), 0), &[])
}

#[test]
fn placeholders_of_both_forms_are_baked_and_none_may_be_left() {
    let volatile = "%slot = alloca i32\nstore volatile i32 3, i32* %slot\n%flag = load volatile i32, i32* %slot";
    for shader in ["%flag = add i32 1164413187, 0", volatile].map(with_placeholder) {
        let stores = |values| baked(&shader, values).0.contains("call void @dx.op.bufferStore");
        // The last value is itself the literal of another id, and must stay a number.
        assert_eq!(["id:3=4", "id:3=true", "id:3=4 id:3=0", "id:3=0x45678904"].map(stores), [true, false, false, true]);
        assert!(refusal(&shader, "").ends_with("not set: id:3"));
        assert!(refusal(&shader, "id:4=1").ends_with("the nearest are id:3"));
    }
    let near_misses = ["%flag = add i32 1164413440, 0".to_owned(), volatile.replace("i32 3", "i32 %id")];
    for shader in near_misses.map(|code| with_placeholder(&code)) {
        assert_eq!(prepare(&shader, Options::default()).fields(), []);
    }
}

#[test]
fn debug_info_is_dropped_and_that_is_said() {
    for (parts, has_any) in [(&[(tag::PDB_NAME, &b"\0\0\x03\0a.p\0"[..])][..], true), (&[], false)] {
        let (bytes, statistics) = specialize(&prepare(&container(&wasteful(), parts), Options::default()), "").unwrap();
        assert_eq!((part(&bytes, tag::PDB_NAME), statistics.specialized.unwrap().dropped_debug_info), (None, has_any));
    }
}

#[test]
fn dxbc_is_specialized_only_if_it_may_be_converted() {
    let dxbc = include_bytes!("../../corpora/dxbc/blur_ps.dxbc");
    let refusal = Optimizer::new().prepare(dxbc, &Options::default()).err().unwrap();
    assert!(refusal.to_string().contains("--convert-dxbc"));
    let shader = prepare(dxbc, Options { convert_dxbc: true, sign: true, ..Options::default() });
    let [off, on] = ["b0:16=0", "b0:16=1"].map(|values| specialize(&shader, values).unwrap());
    assert_eq!(signature(&off.0), Signature::Signed);
    assert_eq!([&off, &on].map(|(bytes, _)| listing(bytes).contains("sampleCmpLevelZero")), [false, true]);
}

#[test]
fn threads_share_a_shader_and_many_at_once_give_the_same_bytes() {
    let shader = Optimizer::new().prepare(FOG, &Options::default()).unwrap();
    let permutations = [0, 1, 2].map(|steps| shader.permutation().set("Steps", steps).unwrap().clone());
    let alone = std::thread::scope(|scope| {
        let make = |permutation| scope.spawn(move || Optimizer::new().specialize(permutation).unwrap().bytes.to_vec());
        permutations.each_ref().map(make).map(|thread| thread.join().unwrap())
    });
    let mut optimizer = Optimizer::new();
    assert_eq!(Vec::from_iter(optimizer.specialize_many(&permutations).map(|it| it.unwrap().bytes)), alone);
    assert_ne!(alone[1], alone[2]);
}
