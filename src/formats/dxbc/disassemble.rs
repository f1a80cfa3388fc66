//! Lists a shader as text, close to the way that Direct3D's own compiler does.

use std::fmt::{self, Display, Write as _};
use std::io::Write as _;

use super::opcode::{Action, Addressing, Declaration, Flow, Section};
use super::signature;
use super::tokens::{FILES, File, Instruction, Operand, Precision, Selection, Tokens, field, lanes};
use crate::Result;
use crate::arena::{Arena, append};
use crate::dxil::SignatureKind;
use crate::formats::container::Container;
use crate::formats::limits;

/// Deeper code is indented no further, which keeps the listing linear in the code.
const MAX_INDENT: usize = 32;

// Each list names the values of a field, from 0.
const DIMENSIONS: &str = "unknown buffer texture1d texture2d texture2dms texture3d texturecube texture1darray \
    texture2darray texture2dmsarray texturecubearray";
pub(super) const RETURN_TYPES: &str = "unknown unorm snorm sint uint float mixed double continued unused";
const INTERPOLATIONS: &str = "undefined constant linear linear_centroid linear_noperspective \
    linear_noperspective_centroid linear_sample linear_noperspective_sample";
pub(super) const SYSTEM_VALUES: &str = "undefined position clip_distance cull_distance rendertarget_array_index \
    viewport_array_index vertex_id primitive_id instance_id is_front_face sampleIndex finalQuadUeq0EdgeTessFactor \
    finalQuadVeq0EdgeTessFactor finalQuadUeq1EdgeTessFactor finalQuadVeq1EdgeTessFactor finalQuadUInsideTessFactor \
    finalQuadVInsideTessFactor finalTriUeq0EdgeTessFactor finalTriVeq0EdgeTessFactor finalTriWeq0EdgeTessFactor \
    finalTriInsideTessFactor finalLineDetailTessFactor finalLineDensityTessFactor";
pub(super) const GLOBAL_FLAGS: &str = "refactoringAllowed enableDoublePrecisionFloatOps forceEarlyDepthStencil \
    enableRawAndStructuredBuffers skipOptimization enableMinimumPrecision enable11_1DoubleExtensions \
    enable11_1ShaderExtensions allResourcesBound";

/// The names for the first bits of a declaration's controls, and the number of those bits.
pub(super) fn control_names(what: Declaration) -> Option<(&'static str, u32)> {
    Some(match what {
        Declaration::View(Addressing::Typed) => (DIMENSIONS, 5),
        Declaration::PixelInput => (INTERPOLATIONS, 4),
        Declaration::Sampler => ("mode_default mode_comparison mode_mono", 4),
        Declaration::ConstantBuffer => ("immediateIndexed dynamicIndexed", 1),
        Declaration::Data => ("comment debugInfo opaque immediateConstantBuffer message clipPlanes", 20),
        Declaration::Topology => ("undefined pointlist linelist linestrip trianglelist trianglestrip", 6),
        Declaration::Primitive => ("undefined point line triangle 4 5 lineadj triangleadj", 6),
        Declaration::TessellatorDomain => ("undefined domain_isoline domain_tri domain_quad", 2),
        Declaration::Partitioning => ("undefined integer pow2 fractional_odd fractional_even", 3),
        Declaration::TessellatorOutput => ("undefined point line triangle_cw triangle_ccw", 3),
        Declaration::InputPoints | Declaration::OutputPoints => ("", 6),
        _ => return None,
    })
}

/// The suffixes that an opcode's name can take, each with its bit of the first token.
pub(super) fn suffixes(action: Action) -> &'static [(u32, &'static str)] {
    match action {
        Action::Barrier => &[(14, "_uglobal"), (13, "_ugroup"), (12, "_g"), (11, "_t")],
        Action::TextureSize => &[(11, "_rcpFloat"), (12, "_uint"), (13, "_sat")],
        Action::SampleCount => &[(11, "_uint"), (13, "_sat")],
        Action::Declare(Declaration::View(_)) => &[(16, "_glc"), (17, "_rov"), (23, "_opc")],
        Action::Declare(_) => &[],
        _ => &[(13, "_sat")],
    }
}

/// Whether the first operand is a condition.
pub(super) fn has_condition(action: Action) -> bool {
    use Flow::{Break, Call, Continue, If, Return};
    matches!(action, Action::Discard | Action::Control(If | Break(true) | Continue(true) | Call(true) | Return(true)))
}

/// The listing of the shader in `container`.
pub fn disassemble<'a>(container: &Container<'a>, arena: &'a Arena) -> Result<String> {
    let tokens = Tokens::of(container)?;
    let mut text = Vec::new();
    for (side, word) in
        [(SignatureKind::Input, "input"), (SignatureKind::Output, "output"), (SignatureKind::Patch, "patch")]
    {
        for entry in signature::entries(container, side, arena)? {
            let _ = write!(text, "// {word} {} {} {:?}", entry.name.escape_ascii(), entry.index, entry.component);
            if entry.register != u32::MAX {
                let _ = write!(text, " {}.{}", entry.register, letters(lanes(entry.mask)));
            }
            if entry.stream != 0 {
                let _ = write!(text, " m{}", entry.stream);
            }
            text.push(b'\n');
        }
    }
    let _ = writeln!(text, "{}_{}_{}", tokens.stage.profile().unwrap_or_default(), tokens.model.0, tokens.model.1);
    let (mut instruction, mut depth) = (Instruction::blank(), 0usize);
    let mut line = arena.list();
    tokens.each(|encoded| {
        instruction.decode(encoded, arena)?;
        let (indent, next) = match encoded.opcode.action {
            Action::Control(Flow::If | Flow::Loop | Flow::Switch) => (depth, depth + 1),
            Action::Control(Flow::Else | Flow::Case | Flow::Default) => (depth.saturating_sub(1), depth),
            Action::Control(Flow::EndIf | Flow::EndLoop | Flow::EndSwitch) => [depth.saturating_sub(1); 2].into(),
            Action::Start(Section::Label) => (0, 0),
            _ => (depth, depth),
        };
        depth = next;
        line.clear();
        let _ = writeln!(line, "{:1$}{instruction}", "", 2 * indent.min(MAX_INDENT));
        append(&mut text, &line);
        limits::check_text(text.len())
    })?;
    Ok(String::from_utf8(text).expect("a listing is ASCII"))
}

fn letters(lanes: impl Iterator<Item = usize> + Clone) -> impl Display {
    fmt::from_fn(move |f| lanes.clone().try_for_each(|lane| f.write_char(['x', 'y', 'z', 'w'][lane])))
}

/// The name at `index` of `names`, or else the number.
fn named(names: &'static str, index: u32) -> impl Display {
    fmt::from_fn(move |f| match names.split_ascii_whitespace().nth(index as usize) {
        Some(name) => f.write_str(name),
        None => write!(f, "{index}"),
    })
}

/// Registers have no types, so a word is shown as a float if it makes a likely one. The text keeps every bit.
fn literal(word: u32) -> impl Display {
    fmt::from_fn(move |f| match f32::from_bits(word) {
        _ if (word as i32).unsigned_abs() < 1 << 23 => write!(f, "{}", word as i32),
        float if float.is_normal() => write!(f, "{float:?}"),
        _ => write!(f, "{word:#010x}"),
    })
}

impl Display for Instruction<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let action = self.opcode.action;
        f.write_str(self.opcode.name)?;
        let is_multisampled =
            action == Action::Declare(Declaration::View(Addressing::Typed)) && matches!(self.controls(5), 4 | 9);
        for (bit, suffix) in suffixes(action) {
            if field(self.token, *bit, 1) != 0 && !is_multisampled {
                f.write_str(suffix)?;
            }
        }
        if has_condition(action) {
            f.write_str(if self.tests_nonzero() { "_nz" } else { "_z" })?;
        }
        if let Action::Declare(what) = action {
            return self.write_declaration(f, what, is_multisampled);
        }
        if let [u, v, w] = self.offsets
            && self.offsets != [0; 3]
        {
            write!(f, " [offset({u},{v},{w})]")?;
        }
        if self.precise_mask() != 0 {
            write!(f, " [precise({})]", letters(lanes(self.precise_mask())))?;
        }
        let mut separator = " ";
        let mut item = |item: &dyn Display| write!(f, "{}{item}", std::mem::replace(&mut separator, ", "));
        self.operands().iter().try_for_each(|operand| item(operand))?;
        self.rest.iter().try_for_each(|word| item(&word))
    }
}

impl Instruction<'_> {
    fn write_declaration(&self, f: &mut fmt::Formatter<'_>, what: Declaration, is_multisampled: bool) -> fmt::Result {
        let mut separator = " ";
        let mut item = |item: &dyn Display| write!(f, "{}{item}", std::mem::replace(&mut separator, ", "));
        if let Some((names, width)) = control_names(what) {
            item(&named(names, self.controls(width)))?;
        }
        if is_multisampled {
            item(&format_args!("samples({})", field(self.token, 16, 7)))?;
        }
        if what == Declaration::Flags {
            (0..13)
                .filter(|bit| self.controls(13) >> bit & 1 != 0)
                .try_for_each(|bit| item(&named(GLOBAL_FLAGS, bit)))?;
        }
        self.operands().iter().try_for_each(|operand| item(operand))?;
        self.rest.iter().enumerate().try_for_each(|(position, word)| match what {
            Declaration::Varying | Declaration::PixelInput => item(&named(SYSTEM_VALUES, word)),
            Declaration::View(Addressing::Typed) if position == 0 => item(&named(RETURN_TYPES, word & 15)),
            Declaration::Data | Declaration::MaxTessFactor => item(&literal(word)),
            _ => item(&word),
        })
    }
}

impl Display for Operand<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bar = if self.is_absolute { "|" } else { "" };
        write!(f, "{}{bar}{}", if self.is_negated { "-" } else { "" }, FILES[self.file as usize].1)?;
        let [x, y, z, w] = self.words;
        let double = |low, high| f64::from_bits(u64::from(high) << 32 | u64::from(low));
        match (self.file, self.selection) {
            (File::Immediate, Selection::Scalar) => write!(f, "({})", literal(x))?,
            (File::Immediate, _) => write!(f, "({}, {}, {}, {})", literal(x), literal(y), literal(z), literal(w))?,
            (File::ImmediateDouble, _) => write!(f, "({:?}, {:?})", double(x, y), double(z, w))?,
            _ => self.write_register(f)?,
        }
        f.write_str(bar)?;
        f.write_str(match self.precision {
            Precision::Full => "",
            Precision::Float16 => " {min16f}",
            Precision::Int16 => " {min16i}",
            Precision::Uint16 => " {min16u}",
        })?;
        f.write_str(if self.is_non_uniform { " {nonuniform}" } else { "" })
    }
}

impl Operand<'_> {
    fn write_register(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_array = matches!(self.file, File::Table | File::InputPoint | File::OutputPoint)
            || (self.file, self.rank) == (File::Input, 2);
        for (position, (number, relative)) in self.words.iter().zip(self.relative).take(self.rank.into()).enumerate() {
            match relative {
                Some(register) => write!(f, "[{register} + {number}]")?,
                None if position == 0 && !is_array => write!(f, "{number}")?,
                None => write!(f, "[{number}]")?,
            }
        }
        match self.selection {
            Selection::Nothing | Selection::Scalar => Ok(()),
            Selection::Mask if self.mask == 0 => Ok(()),
            Selection::Mask | Selection::One => write!(f, ".{}", letters(lanes(self.mask))),
            Selection::Swizzle => write!(f, ".{}", letters(self.swizzle.into_iter().map(usize::from))),
        }
    }
}
