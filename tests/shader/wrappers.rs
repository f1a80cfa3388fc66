//! Shaders inside other files.

use shaderkiln::{ErrorKind, Reason};

use super::*;

const SECRET: (Tag, &[u8]) = (*b"SRCI", b"secret source");

fn blob(shaders: &[&[u8]]) -> Vec<u8> {
    let entry = |(n, shader): (u8, &&[u8])| {
        [&3u32.to_le_bytes(), &(shader.len() as u32).to_le_bytes(), &[b'A', b'=', b'0' + n % 10][..], shader].concat()
    };
    b"NVSP".iter().copied().chain((0..).zip(shaders).flat_map(entry)).collect()
}

fn bgfx(shader: &[u8]) -> Vec<u8> {
    [b"CSH\x0bhashhash\0\0", &(shader.len() as u32).to_le_bytes()[..], shader, b"\0\0\0\0"].concat()
}

/// As `dxc -Fh` writes it.
fn header(listing: &str, bytes: &[u8]) -> Vec<u8> {
    let row = |row: &[u8]| row.iter().map(|byte| format!(" {byte:#04x}")).collect::<Vec<_>>().join(",");
    let rows = bytes.chunks(12).map(row).collect::<Vec<_>>().join(",\r\n ");
    let listing = if listing.is_empty() { String::new() } else { format!("#if 0\r\n{listing}\r\n#endif\r\n\r\n") };
    format!("{listing}const unsigned char g_main[] = {{\r\n {rows}\r\n}};\r\n").into_bytes()
}

fn buried(shader: &[u8]) -> Vec<u8> {
    [b"\0an archive", shader, b"and more"].concat()
}

fn output(input: &[u8], options: &Options) -> Vec<u8> {
    optimize(input, options).unwrap().1
}

fn refusal(input: &[u8], options: &Options) -> String {
    let error = optimize(input, options).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Refused, "{error}");
    error.to_string()
}

#[test]
fn a_wrapper_gets_the_shaders_that_files_of_their_own_would() {
    let (options, old) = (Options { verify: true, ..Options::default() }, container(&wasteful(), &[]));
    let (_, new, alone) = optimize(&old, &options).unwrap();
    assert_ne!(new, old);
    assert_eq!(output(&bgfx(&old), &options), bgfx(&new));
    assert_eq!(output(&header("; old code", &old), &options), header("", &new));
    assert_eq!(output(&header("", &blob(&[&old, b"other"])), &options), header("", &blob(&[&new, b"other"])));

    let many = Optimizer::GROUP + 1;
    let (outcome, bytes, all) = optimize(&blob(&vec![&old[..]; many]), &options).unwrap();
    assert_eq!((outcome, all.verdict), (Outcome::Changed, alone.verdict));
    assert_eq!((all.after.instructions, all.after.bytes), (many as u64 * alone.after.instructions, bytes.len() as u64));
    assert_eq!(bytes, blob(&vec![&new[..]; many]));
}

#[test]
fn a_listing_stays_only_while_all_that_it_shows_does() {
    let lean = header("; secret source", &container(&compute("", "", 0), &[]));
    let lean_shader = container(&compute("", "", 0), &[]);
    assert_eq!(optimize(&lean, &Options::default()).unwrap().0, Outcome::Unchanged);
    assert_eq!(output(&lean, &stripping(Strip::DEBUG, "default")), header("", &lean_shader));
}

#[test]
fn one_damaged_shader_fails_its_wrapper_by_name() {
    let sound = container(&wasteful(), &[]);
    let file = blob(&[&sound, &sound[..sound.len() - 1]]);
    let errors = [optimize(&file, &Options::default()).unwrap_err(), Optimizer::new().check(&file).unwrap_err()];
    assert!(errors.iter().all(|error| error.kind() == ErrorKind::Damaged && error.cause().starts_with("in `A=1`: ")));
}

#[test]
fn what_cannot_be_rewritten_is_copied_unless_something_is_asked_of_it() {
    let (plain, secret) = (container(&wasteful(), &[]), container(&wasteful(), &[SECRET]));
    let with_size = |header: Vec<u8>| [&header[..], b"const int size = 1;"].concat();
    let strip = stripping(Strip::DEBUG, "default");
    for file in [buried(&plain), with_size(header("; code", &plain))] {
        for options in [&Options::default(), &strip] {
            let (outcome, bytes, _) = optimize(&file, options).unwrap();
            assert!(matches!(outcome, Outcome::PassedThrough(Reason::NotRewritten(_))) && bytes == file);
        }
        assert_eq!(Optimizer::new().check(&file), Ok(Outcome::Unchanged));
        assert!(refusal(&file, &Options { emit: Emit::Text, ..Options::default() }).contains("cannot emit"));
    }
    for file in [
        buried(&secret),
        with_size(header("", &blob(&[&secret]))),
        with_size(header("!dx.source.contents = !{}", &plain)),
        blob(&[&blob(&[&blob(&[&secret])])]),
    ] {
        assert!(refusal(&file, &strip).contains("cannot strip debug"));
    }
    let mut unsigned = plain.clone();
    unsigned[4..20].fill(0);
    assert!(refusal(&buried(&unsigned), &Options { sign: true, ..Options::default() }).contains("cannot sign"));
}

#[test]
fn other_outputs_of_compilers_are_passed_through_by_name() {
    let spirv = [0x0723_0203u32, 0, 0, 0, 0, 4 << 16 | 8, 1, 2, 3].map(u32::to_le_bytes).concat();
    let effect = [b"\x01\x20\xff\xfe", &container(&wasteful(), &[SECRET])[..]].concat();
    for (file, name) in [(&spirv, "SPIR-V"), (&bgfx(&spirv), "SPIR-V"), (&effect, "effect")] {
        let named = Outcome::PassedThrough(Reason::NotRewritten(name));
        assert_eq!(optimize(file, &Options::default()).unwrap().0, named);
        assert_eq!(Optimizer::new().check(file), Ok(named));
        assert!(refusal(file, &stripping(Strip::DEBUG, "default")).contains("cannot strip debug"));
    }
}

#[test]
fn a_listing_opens_with_signatures_and_bindings() {
    // One element, whose name lies at byte 40: TEXCOORD1, floats in `xy` of register 2, of which `x` is read.
    let input = [1, 8, 0, 40, 1, 0, 3, 2, 0x0103, 0].map(u32::to_le_bytes).concat();
    let shader = container(&wasteful(), &[(*b"ISG1", &[&input[..], b"TEXCOORD\0"].concat())]);
    let text = listing(&shader);
    let tables = &text[..text.find("target triple").unwrap()];
    assert!(tables.contains("\n; TEXCOORD                 1   xy          2     NONE   float   x\n"), "{tables}");
    assert!(tables.contains(" UAV invalid         buf      U0             u0     1\n"), "{tables}");
    assert_eq!(listing(&bgfx(&shader)), text);
    assert_eq!(listing(&blob(&[&shader, &shader])), format!("; ==== `A=0` ====\n{text}\n; ==== `A=1` ====\n{text}"));
}
