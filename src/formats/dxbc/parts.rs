//! The container parts that repeat the metadata: the signatures and `PSV0`, as validator 1.6 expects them.

use super::interface::{ISOLINE, Interface, TRIANGLE};
use super::resources::{Binding, Component};
use super::signature::{Element, STREAMS, SemanticKind, Signature};
use crate::arena::{Arena, List};
use crate::dxil::{ResourceClass, ResourceShape, SignatureKind, Stage};

fn push_words(out: &mut List<'_, u8>, words: &[u32]) {
    words.iter().for_each(|word| out.extend_from_slice(&word.to_le_bytes()));
}

/// The numbers that both parts have for a component: its type, and its least precision.
fn component_codes(component: Component) -> (u32, u32) {
    match component {
        Component::U32 => (1, 0),
        Component::I32 => (2, 0),
        Component::U16 => (4, 5),
        Component::I16 => (5, 4),
        Component::F16 => (6, 1),
        _ => (3, 0),
    }
}

/// The number of the system value in one row of `element`.
fn system_value(element: &Element<'_>, row: u32, domain: u32) -> u32 {
    match (element.kind, domain) {
        (SemanticKind::TessFactor, ISOLINE) => 16 - row.min(1),
        (SemanticKind::TessFactor | SemanticKind::InsideTessFactor, TRIANGLE) => element.kind.code() + 2,
        (kind, _) => kind.code(),
    }
}

/// An `ISG1`, `OSG1` or `PSG1` part.
pub fn signature<'a>(interface: &Interface<'_>, side: SignatureKind, arena: &'a Arena) -> &'a [u8] {
    const HEADER_BYTES: u32 = 8;
    const ENTRY_BYTES: u32 = 32;
    let elements = &interface.signature(side).elements;
    let is_read =
        side == SignatureKind::Input || (interface.tokens.stage, side) == (Stage::Domain, SignatureKind::Patch);
    let count: u32 = elements.iter().map(Element::rows).sum();
    let (mut entries, mut names) = (arena.list_for(count as usize), arena.list_for(16 * elements.len()));
    // The elements of one system value share a name. Others do not, even if theirs are equal.
    let mut system_names = [None; SemanticKind::InsideTessFactor as usize + 1];
    for element in elements {
        let name = system_names[element.kind as usize].unwrap_or_else(|| {
            let offset = HEADER_BYTES + ENTRY_BYTES * count + names.len() as u32;
            names.extend_from_slice(element.name);
            names.push(0);
            offset
        });
        system_names[element.kind as usize] = (element.kind != SemanticKind::Arbitrary).then_some(name);
        let shift = if element.is_packed { element.column } else { 0 };
        let (mask, used) = (element.mask() >> element.column << shift, element.used << shift);
        let masks = u32::from(mask) | u32::from(if is_read { used } else { !used & 15 }) << 8;
        let (component, precision) = component_codes(element.component);
        for (row, &index) in (0..).zip(&element.indices) {
            let register = if element.is_packed { element.place + row } else { u32::MAX };
            let meaning = system_value(element, row, interface.pipeline.domain);
            entries.push([element.stream.into(), name, index, meaning, component, register, masks, precision]);
        }
    }
    entries.sort_by_key(|&[stream, name, _, _, _, register, ..]| (stream, register, name));
    let mut out = arena.list_for((HEADER_BYTES + ENTRY_BYTES * count) as usize + names.len());
    push_words(&mut out, &[count, HEADER_BYTES]);
    push_words(&mut out, entries.as_flattened());
    out.extend_from_slice(&names);
    out.leak()
}

/// The `PSV0` part.
pub fn pipeline_state<'a>(interface: &Interface<'_>, arena: &'a Arena) -> &'a [u8] {
    use ResourceClass::{ConstantBuffer, Sampler, Srv, Uav};
    const BINDING_BYTES: u32 = 24;
    let mut out = arena.list_for(512);
    push_runtime_info(&mut out, interface);

    let bindings = [ConstantBuffer, Sampler, Srv, Uav].map(|class| &interface.bindings.classes[class as usize]);
    let count = bindings.iter().map(|list| list.len() as u32).sum();
    push_words(&mut out, &[count, BINDING_BYTES][..1 + usize::from(count > 0)]);
    for binding in bindings.into_iter().flatten() {
        let Binding { space, first, shape, .. } = *binding;
        push_words(&mut out, &[binding_type(binding), space, first, binding.last(), shape.0.into(), 0]);
    }

    push_elements(&mut out, &interface.signatures, arena);
    // Which outputs depend on which inputs matters only to view instancing, which DXBC lacks: the tables are empty.
    let [inputs, outputs, patch] = &interface.signatures;
    let table_bytes = |from: u32, to: u32| 16 * from * to.div_ceil(8);
    let direct: u32 = (0..STREAMS as u8).map(|stream| table_bytes(inputs.height(0), outputs.height(stream))).sum();
    let through_patch = match interface.tokens.stage {
        Stage::Hull => table_bytes(inputs.height(0), patch.height(0)),
        _ => table_bytes(patch.height(0), outputs.height(0)),
    };
    out.resize(out.len() + (direct + through_patch) as usize, 0);
    out.leak()
}

fn push_runtime_info(out: &mut List<'_, u8>, interface: &Interface<'_>) {
    const BYTES: u32 = 48;
    const ANY_WAVE_SIZE: [u32; 2] = [0, u32::MAX];
    let (pipeline, stage, [inputs, outputs, patch]) =
        (&interface.pipeline, interface.tokens.stage, &interface.signatures);
    let has_position = outputs.has(|kind| kind == SemanticKind::Position).into();
    let state = match stage {
        Stage::Vertex => [has_position, 0, 0, 0],
        Stage::Hull => [pipeline.input_points, pipeline.output_points, pipeline.domain, pipeline.tessellator_output],
        Stage::Domain => [pipeline.input_points, has_position, pipeline.domain, 0],
        Stage::Geometry => [pipeline.primitive, pipeline.topology, pipeline.streams, has_position],
        Stage::Pixel => {
            [u32::from(outputs.has(SemanticKind::is_depth)) | u32::from(interface.runs_per_sample()) << 8, 0, 0, 0]
        }
        _ => [0; 4],
    };
    let extent = if stage == Stage::Geometry { pipeline.max_vertices } else { patch.height(0) };
    push_words(out, &[BYTES]);
    push_words(out, &state);
    push_words(out, &ANY_WAVE_SIZE);
    push_words(out, &[stage as u32 | extent << 16]);
    out.extend([inputs, outputs, patch].map(|signature| signature.elements.len() as u8));
    out.push(inputs.height(0) as u8);
    out.extend((0..STREAMS as u8).map(|stream| outputs.height(stream) as u8));
    push_words(out, &if stage == Stage::Compute { pipeline.threads } else { [0; 3] });
}

fn binding_type(binding: &Binding<'_>) -> u32 {
    let first = if binding.class == ResourceClass::Uav { 6 } else { 3 };
    match binding.shape {
        ResourceShape::SAMPLER => 1,
        ResourceShape::CONSTANT_BUFFER => 2,
        ResourceShape::RAW_BUFFER => first + 1,
        ResourceShape::STRUCTURED_BUFFER => first + 2 + u32::from(binding.has_counter),
        _ => first,
    }
}

/// Appends the table of names, that of semantic indices, and the elements that refer to both.
fn push_elements(out: &mut List<'_, u8>, signatures: &[Signature<'_>; 3], arena: &Arena) {
    const ELEMENT_BYTES: u32 = 16;
    const IS_PACKED: u8 = 0x40;
    let (mut names, mut indices, mut records) = (arena.list_for(64), arena.list_for::<u32>(16), arena.list_for(128));
    names.push(0);
    for element in signatures.iter().flat_map(|signature| &signature.elements) {
        let name = if element.kind == SemanticKind::Arbitrary { names.len() } else { 0 };
        if name != 0 {
            names.extend_from_slice(element.name);
            names.push(0);
        }
        let known = indices.windows(element.indices.len()).position(|run| *run == *element.indices);
        let index = known.unwrap_or_else(|| {
            indices.extend_from_slice(&element.indices);
            indices.len() - element.indices.len()
        });
        push_words(&mut records, &[name as u32, index as u32]);
        let (row, place) =
            if element.is_packed { (element.place as u8, IS_PACKED | element.column << 4) } else { (0, 0) };
        records.extend_from_slice(&[element.rows() as u8, row, place | element.columns, element.kind as u8]);
        let component = component_codes(element.component).0 as u8;
        records.extend_from_slice(&[component, element.interpolation, element.stream << 4 | element.indexed, 0]);
    }
    names.resize(names.len().next_multiple_of(4), 0);
    push_words(out, &[names.len() as u32]);
    out.extend_from_slice(&names);
    push_words(out, &[indices.len() as u32]);
    push_words(out, &indices);
    if !records.is_empty() {
        push_words(out, &[ELEMENT_BYTES]);
        out.extend_from_slice(&records);
    }
}
