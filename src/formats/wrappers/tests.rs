use super::*;
use crate::ErrorKind;
use crate::formats::container::{Variant, Writer, set_digest, tag};

/// A signed container whose code is `code`.
fn container(code: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut writer = Writer::new(&mut bytes, 1);
    writer.part(tag::PROGRAM, code);
    writer.finish();
    let digest = Variant::Retail.digest(&bytes);
    set_digest(&mut bytes, digest);
    bytes
}

fn length(bytes: &[u8]) -> [u8; 4] {
    (bytes.len() as u32).to_le_bytes()
}

fn blob(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let entry =
        |&(key, shader): &(&str, &[u8])| [&length(key.as_bytes()), &length(shader), key.as_bytes(), shader].concat();
    b"NVSP".iter().copied().chain(entries.iter().flat_map(entry)).collect()
}

/// With one uniform, whose record has `fields` bytes after its name, and one attribute.
fn bgfx(head: &[u8], fields: usize, shader: &[u8]) -> Vec<u8> {
    [head, b"\x01\0\x03u_a", &vec![9; fields], &length(shader), shader, b"\0\x01\x10\0\x40\0"].concat()
}

fn numbers(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:#04x}")).collect::<Vec<_>>().join(", ")
}

fn shaders(file: &[u8]) -> Vec<Vec<u8>> {
    open(file).unwrap().map_or(Vec::new(), |(_, it)| it.entries.iter().map(|entry| entry.bytes.to_vec()).collect())
}

fn rebuilt(file: &[u8], new: &[&[u8]]) -> Vec<u8> {
    let ((wrapper, contents), mut out) = (open(file).unwrap().unwrap(), Vec::new());
    assert_eq!(contents.read_only, None);
    wrapper.rebuild(file, &contents, new, &mut out);
    out
}

fn is_damaged(file: &[u8]) -> bool {
    open(file).is_err_and(|error| error.kind() == ErrorKind::Damaged && *error.place() != Place::Unknown)
}

#[test]
fn a_blob_keeps_its_keys_and_what_follows_its_end() {
    let with = |first, second| [blob(&[("A=1 B=0", first), ("", second)]), b"\0\0\0\0\0\0\0\0rest".to_vec()].concat();
    assert_eq!(shaders(&with(b"one", b"two")), [b"one", b"two"]);
    assert_eq!(rebuilt(&with(b"one", b"two"), &[b"longer", b"2"]), with(b"longer", b"2"));
}

#[test]
fn every_version_of_bgfx_has_its_layout() {
    let (old, new) = (container(b"code"), container(b"better code"));
    for (head, fields) in [
        (&b"CSH\x03hash"[..], 6),
        (b"VSH\x05hash", 6),
        (b"FSH\x06hashhash", 6),
        (b"FSH\x08hashhash", 8),
        (b"VSH\x09hashhash", 8),
        (b"VSH\x0ahashhash", 10),
        (b"CSH\x0bhashhash", 10),
    ] {
        assert_eq!(shaders(&bgfx(head, fields, &old)), [&old[..]]);
        assert_eq!(rebuilt(&bgfx(head, fields, &old), &[&new]), bgfx(head, fields, &new));
    }
    assert_eq!(shaders(&bgfx(b"CSH\x0bhashhash", 10 + 6, b"kernel void metal()")), [b"kernel void metal()"]);
    assert!(open(&bgfx(b"VSH\x0chashhash", 10, &old)).unwrap().is_none());
}

#[test]
fn a_wrapper_that_is_cut_short_is_damaged() {
    let shader = container(b"code");
    let header = format!("#if 0\n; Input signature:\n#endif\nconst BYTE g[] = {{ {} }}", numbers(&shader)).into_bytes();
    for (file, known_from) in [(blob(&[("A=1", &shader)]), 5), (bgfx(b"VSH\x0bhashhash", 10, &shader), 4), (header, 25)]
    {
        assert!((known_from..file.len()).all(|len| is_damaged(&file[..len])), "{}", file.escape_ascii());
    }
}

#[test]
fn text_that_starts_like_a_wrapper_is_none() {
    for text in ["NVSP is a format", "VSH\nFSH\n", "#if 0\nold();\n#endif\n", "char magic[] = { 68, 88, 66, 67 };"] {
        assert!(open(text.as_bytes()).unwrap().is_none(), "{text}");
    }
}

#[test]
fn a_header_is_read_and_written_in_its_own_encoding() {
    let (old, new) = (container(b"code"), container(b"more"));
    let clean =
        format!("#if 0\n#if A\n#endif\nsecret {{\n#endif\n\n// é\nconst BYTE g[] = {{\n{}\n}};\n", numbers(&old));
    type Encode = fn(&str) -> Vec<u8>;
    let encodings: [Encode; 5] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text| format!("\u{feff}{text}").chars().flat_map(|letter| u32::from(letter).to_le_bytes()).collect(),
    ];
    let expected = String::from_utf8(rebuilt(clean.as_bytes(), &[&new])).unwrap();
    assert!(expected.starts_with("// é\nconst BYTE g[] = {\n  0x44, 0x58,") && expected.ends_with(", 0x65\n};\n"));
    assert_eq!(shaders(expected.as_bytes()), [&new[..]]);
    for encode in encodings {
        assert_eq!(shaders(&encode(&clean)), [&old[..]]);
        assert_eq!(rebuilt(&encode(&clean), &[&new]), encode(&expected));
    }
}

#[test]
fn a_header_keeps_its_manner_and_a_true_length() {
    let (old, new) = (container(b"code"), container(b"longer code"));
    for (separator, start) in [(",  ", "{\n     68,  88,  66,  67,"), (",", "{\n    68,88,66,67,")] {
        let listed = old.iter().map(u8::to_string).collect::<Vec<_>>().join(separator);
        let text = rebuilt(format!("static const std::uint8_t g[48] = {{{listed},}};").as_bytes(), &[&new]);
        assert!(text.starts_with(format!("static const std::uint8_t g[55] = {start}").as_bytes()));
        assert_eq!(shaders(&text), [&new[..]]);
    }
    assert!(is_damaged(format!("char g[47] = {{ {} }};", numbers(&old)).as_bytes()));
    assert!(is_damaged(format!("char g[] = {{ {}, 256, 1 }};", numbers(&old)).as_bytes()));
}

#[test]
fn a_header_with_anything_else_is_only_read() {
    let shader = container(b"code");
    let array = format!("const BYTE g[] = {{ {} }};\n", numbers(&shader));
    for (text, count) in [
        (format!("{array}{array}"), 2),
        (format!("{array}const int size = 48;"), 1),
        (format!("#define SIZE 48\n{array}"), 1),
        (format!("#if 0\n#else\n{array}#endif\n"), 1),
        (array.replace("[]", "[SIZE]"), 1),
        (format!("{array}{}", array.replace(", 0x65", "")), 1),
    ] {
        let (_, contents) = open(text.as_bytes()).unwrap().unwrap();
        assert_eq!((contents.entries.len(), contents.read_only.is_some()), (count, true), "{text}");
    }
}

#[test]
fn a_container_is_found_by_its_header_and_digest() {
    let (shader, mut wrong, mut unsigned) = (container(b"code"), container(b"code"), container(b"code"));
    *wrong.last_mut().unwrap() ^= 1;
    unsigned[4..20].fill(0);
    let mut cover = container(&shader);
    cover[4] ^= 1;
    let file = [&b"DXBCx"[..], &shader, &wrong, &unsigned, &cover, &shader[..47]].concat();
    let found: Vec<_> = find_containers(&file).map(|(at, container)| (at, container.bytes())).collect();
    assert_eq!(found, [(5, &shader[..]), (101, &unsigned), (193, &shader)]);
}

#[test]
fn other_outputs_of_compilers_have_names() {
    let with_part = |tag| {
        let mut bytes = container(b"");
        bytes[36..40].copy_from_slice(tag);
        bytes
    };
    for (file, kind) in [
        (b"\x03\x02\x23\x07".to_vec(), Some(Foreign::SpirV)),
        (b"\x01\x20\xff\xfe".to_vec(), Some(Foreign::Effect)),
        (with_part(b"FX10"), Some(Foreign::Effect)),
        (with_part(b"LIBF"), Some(Foreign::DxbcLibrary)),
        (b"Microsoft C/C++ MSF 7.00\r\n\x1aDS\0\0\0".to_vec(), Some(Foreign::Pdb)),
        (with_part(b"RTS0"), None),
    ] {
        assert_eq!(Foreign::of(&file), kind);
    }
}

#[test]
fn spirv_has_debug_info_if_it_names_its_source() {
    let has = |code: &[u32]| spirv_has_debug_info(bytemuck::cast_slice(&[&[0x0723_0203, 0, 0, 0, 0], code].concat()));
    assert!(!has(&[3 << 16 | 3, 5, 600, 0]));
    assert!(has(&[4 << 16 | 3, 5, 600, 1]) && has(&[2 << 16 | 17, 8, 4 << 16 | 8, 1, 2, 3]));
}
