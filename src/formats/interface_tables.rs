//! The comment that opens the listing of a container: its signatures and bindings, in the columns of `dxc -dumpbin`.

use std::fmt::Write as _;

use super::container::{Container, Part, Tag};
use super::dxbc::record::Record;
use crate::Result;
use crate::ir::{MdId, Module, Name};

/// Each signature, and the parts that may hold it with the words of their entries.
const SIGNATURES: [(&str, &[(&Tag, usize)]); 3] = [
    ("Input", &[(b"ISG1", 8), (b"ISGN", 6)]),
    ("Output", &[(b"OSG1", 8), (b"OSG5", 7), (b"OSGN", 6)]),
    ("Patch Constant", &[(b"PSG1", 8), (b"PCSG", 6)]),
];

#[rustfmt::skip]
const SYSTEM_VALUES: [(u32, &str); 26] = [
    (1, "POS"), (2, "CLIPDST"), (3, "CULLDST"), (4, "RTINDEX"), (5, "VPINDEX"), (6, "VERTID"), (7, "PRIMID"),
    (8, "INSTID"), (9, "FFACE"), (10, "SAMPLE"), (11, "QUADEDGE"), (12, "QUADINT"), (13, "TRIEDGE"), (14, "TRIINT"),
    (15, "LINEDET"), (16, "LINEDEN"), (23, "BARYCEN"), (24, "SHDINGRATE"), (25, "CULLPRIM"), (64, "TARGET"),
    (65, "DEPTH"), (66, "COVERAGE"), (67, "DEPTHGE"), (68, "DEPTHLE"), (69, "STENCILREF"), (70, "INNERCOV"),
];

/// What is shown for the register of an element that has none.
#[rustfmt::skip]
const SPECIAL_REGISTERS: [(&str, &str); 6] = [
    ("SV_Depth", "oDepth"), ("SV_DepthGreaterEqual", "oDepthGE"), ("SV_DepthLessEqual", "oDepthLE"),
    ("SV_Coverage", "oMask"), ("SV_StencilRef", "oStencilRef"), ("SV_PrimitiveID", "primID"),
];

// Each list names the values of a field, from 0.
const SIGNATURE_FORMATS: &str = "unknown uint int float uint16 int16 fp16 uint64 int64 double";
const DXIL_FORMATS: &str = "invalid i1 i16 u16 i32 u32 i64 u64 f16 f32 f64 snorm_f16 unorm_f16 snorm_f32 unorm_f32 \
    snorm_f64 unorm_f64 p32i8 p32u8";
const DXIL_SHAPES: &str = "invalid 1d 2d 2dMS 3d cube 1darray 2darray 2darrayMS cubearray buf rawbuf structbuf cbuffer \
    sampler tbuffer ras fbtex2d fbtex2darray";
const DXBC_FORMATS: &str = "NA unorm snorm sint uint float mixed double";
const DXBC_SHAPES: &str = "NA buf 1d 1darray 2d 2darray 2dMS 2darrayMS 3d cube cubearray";

/// A class of resources, by DXIL's number: its name, and what its ids and its registers start with.
const CLASSES: [(&str, &str, &str); 4] =
    [("texture", "T", "t"), ("UAV", "U", "u"), ("cbuffer", "CB", "cb"), ("sampler", "S", "s")];
const SRV: usize = 0;
const UAV: usize = 1;
const CONSTANT_BUFFER: usize = 2;
const SAMPLER: usize = 3;

/// One row of the table of bindings.
struct Binding<'a> {
    name: Name<'a>,
    class: usize,
    format: &'static str,
    shape: String,
    id: u32,
    space: u32,
    first: u32,
    /// Nothing if the range is unbounded.
    count: Option<u32>,
}

/// The tables of a DXIL container. `module` declares its resources; that of the `STAT` part also has their names.
pub fn of_dxil(container: &Container<'_>, module: &Module<'_>) -> String {
    commented(";", [signatures(container), Ok(binding_table(&dxil_bindings(module)))])
}

/// The tables of a DXBC container. Its bindings are listed only if it still has its reflection.
pub fn of_dxbc(container: &Container<'_>) -> String {
    let bindings = container.find(*b"RDEF").map(|part| Ok(binding_table(&dxbc_bindings(part)?)));
    commented("//", [signatures(container), bindings.unwrap_or(Ok(String::new()))])
}

/// A table that cannot be read gives way to its error: the listing is most needed when a file is damaged.
fn commented(mark: &str, tables: [Result<String>; 2]) -> String {
    let text = tables.map(|table| table.unwrap_or_else(|error| format!("{error}\n"))).concat();
    text.lines().map(|line| format!("{mark} {line}").trim_end().to_owned() + "\n").collect()
}

fn word(words: &'static str, number: u32) -> &'static str {
    words.split(' ').nth(number as usize).unwrap_or("unknown")
}

fn lanes(mask: u32) -> String {
    (0..).zip("xyzw".chars()).map(|(lane, letter)| if mask >> lane & 1 != 0 { letter } else { ' ' }).collect()
}

fn signatures(container: &Container<'_>) -> Result<String> {
    let mut text = String::new();
    for (title, forms) in SIGNATURES {
        let Some((part, words)) = forms.iter().find_map(|&(tag, words)| Some((container.find(*tag)?, words))) else {
            continue;
        };
        let _ = writeln!(text, "\n{title} signature:\n");
        text += "Name                 Index   Mask Register SysValue  Format   Used\n";
        text += "-------------------- ----- ------ -------- -------- ------- ------\n";
        let (header, has_stream) = (Record::of(part), words > 6);
        let entries: Vec<_> = header.table(1, header.number(0)?, words)?.collect();
        let shows_stream = has_stream && entries.iter().any(|entry| entry.number(0).is_ok_and(|stream| stream != 0));
        // A domain shader reads its patch constants, but DXC shows them as it does for the hull shader.
        let is_input = title == "Input";
        for &entry in &entries {
            let stream = if shows_stream { format!("m{}:", entry.number(0)?) } else { String::new() };
            text += &signature_row(entry, usize::from(has_stream), &stream, is_input)?;
        }
        text += if entries.is_empty() { "no parameters\n" } else { "\n" };
    }
    Ok(text)
}

/// The fields of `entry` from its name on start at word `first`.
fn signature_row(entry: Record<'_>, first: usize, stream: &str, is_input: bool) -> Result<String> {
    let name = entry.name(first)?.escape_ascii().to_string();
    let [index, system_value, format, register, masks] = [1, 2, 3, 4, 5].map(|field| entry.number(first + field));
    let (index, system_value, format, register, masks) = (index?, system_value?, format?, register?, masks?);
    // An input lists the lanes that are read, and an output those that are never written.
    let used = (if is_input { masks } else { !masks }) >> 8 & 15;
    let (mask, register, used) = if register == u32::MAX {
        let special = SPECIAL_REGISTERS.iter().find(|(known, _)| known.eq_ignore_ascii_case(&name));
        let used = if used != 0 { "YES" } else { "NO" };
        ("N/A".to_owned(), special.map_or("special", |special| special.1).to_owned(), used.to_owned())
    } else {
        (lanes(masks), register.to_string(), lanes(used))
    };
    // DXBC leaves a pixel shader's targets to be known by their name.
    let system_value = if !is_input && name.eq_ignore_ascii_case("SV_Target") { 64 } else { system_value };
    let system_value = SYSTEM_VALUES.iter().find(|known| known.0 == system_value).map_or("NONE", |known| known.1);
    let (name, format) = (format!("{stream}{name}"), word(SIGNATURE_FORMATS, format));
    Ok(format!("{name:20} {index:5} {mask:>6} {register:>8} {system_value:>8} {format:>7} {used:>6}\n"))
}

fn binding_table(bindings: &[Binding<'_>]) -> String {
    let mut text = "\nResource Bindings:\n\n".to_owned();
    text += "Name                                 Type  Format         Dim      ID      HLSL Bind  Count\n";
    text += "------------------------------ ---------- ------- ----------- ------- -------------- ------\n";
    for Binding { name, class, format, shape, id, space, first, count } in bindings {
        let (name, (class, id_prefix, register)) = (name.escape_ascii().to_string(), CLASSES[*class]);
        let (id, space) =
            (format!("{id_prefix}{id}"), if *space == 0 { String::new() } else { format!(",space{space}") });
        let (bind, count) =
            (format!("{register}{first}{space}"), count.map_or("unbounded".into(), |it| it.to_string()));
        let _ = writeln!(text, "{name:30} {class:>10} {format:>7} {shape:>11} {id:>7} {bind:>14}{count:>6}");
    }
    text + "\n"
}

/// What stands for the shape of a raw or structured buffer.
fn access(class: usize, has_counter: bool) -> String {
    if class == SRV { "r/o" } else { ["r/w", "r/w+cnt"][usize::from(has_counter)] }.to_owned()
}

fn dxil_bindings<'a>(module: &Module<'a>) -> Vec<Binding<'a>> {
    let metadata = &module.metadata;
    let item = |tuple: MdId, index: usize| metadata.items(tuple).get(index).copied().unwrap_or(MdId::NONE);
    let number = |tuple, index| module.metadata_bits(item(tuple, index)).unwrap_or(0) as u32;
    let binding = |class, record| {
        // The element type is the value of tag 0, in the list that ends the record.
        let tags = item(record, if class == SRV { 8 } else { 10 });
        let element = (0..metadata.items(tags).len()).step_by(2).find(|&at| number(tags, at) == 0);
        let format = word(DXIL_FORMATS, element.map_or(0, |at| number(tags, at + 1)));
        let (format, shape) = match (class, number(record, 6)) {
            (CONSTANT_BUFFER | SAMPLER, _) => ("NA", "NA".to_owned()),
            (_, 11) => ("byte", access(class, false)),
            (_, 12) => ("struct", access(class, number(record, 8) != 0)),
            (SRV, shape @ (3 | 8)) if number(record, 7) != 0 => {
                (format, format!("{}{}", word(DXIL_SHAPES, shape), number(record, 7)))
            }
            (_, shape) => (format, word(DXIL_SHAPES, shape).to_owned()),
        };
        let [id, space, first, count] = [0, 3, 4, 5].map(|index| number(record, index));
        let name = metadata.string(item(record, 2)).unwrap_or_default();
        Binding { name, class, format, shape, id, space, first, count: Some(count).filter(|&it| it != u32::MAX) }
    };
    let lists = metadata.named("dx.resources").first().copied().unwrap_or(MdId::NONE);
    let of_class = |class| metadata.items(item(lists, class)).iter().map(move |&record| binding(class, record));
    [CONSTANT_BUFFER, SAMPLER, SRV, UAV].into_iter().flat_map(of_class).collect()
}

fn dxbc_bindings(definitions: Part<'_>) -> Result<Vec<Binding<'_>>> {
    let header = Record::of(definitions);
    // Shader model 5.1 adds a space and an id to each record.
    let has_spaces = header.number(4)? & 0xffff >= 0x0501;
    let records = header.table(3, header.number(2)?, if has_spaces { 10 } else { 8 })?;
    let bindings = records.map(|record| {
        let (kind, first) = (record.number(1)?, record.number(5)?);
        let class = match kind {
            0 => CONSTANT_BUFFER,
            3 => SAMPLER,
            1 | 2 | 5 | 7 => SRV,
            _ => UAV,
        };
        let (format, shape) = match kind {
            7 | 8 => ("byte", access(class, false)),
            5 | 6 | 9.. => ("struct", access(class, kind >= 9)),
            _ => (word(DXBC_FORMATS, record.number(2)?), word(DXBC_SHAPES, record.number(3)?).to_owned()),
        };
        let (space, id) = if has_spaces { (record.number(8)?, record.number(9)?) } else { (0, first) };
        let count = Some(record.number(6)?).filter(|&count| count != 0);
        Ok(Binding { name: record.name(0)?, class, format, shape, id, space, first, count })
    });
    bindings.collect()
}
