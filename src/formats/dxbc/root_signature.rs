//! Checks that an embedded root signature gives a shader all that it binds, as the validator does.

use super::interface::Interface;
use super::record::Record;
use super::resources::Binding;
use crate::arena::Arena;
use crate::dxil::{ResourceClass, Stage};
use crate::formats::container::Part;
use crate::{Error, Result};

/// Registers that a root signature binds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Span {
    /// The class, the space and the first register.
    start: (u32, u32, u32),
    last: u32,
    /// Whether this is a bare address, which no typed resource or counter can use.
    is_address: bool,
}

impl Span {
    fn single(class: ResourceClass, record: Record<'_>, field: usize, is_address: bool) -> Result<Self> {
        let register = record.number(field)?;
        Ok(Self { start: (class as u32, record.number(field + 1)?, register), last: register, is_address })
    }

    fn serves(&self, binding: &Binding<'_>) -> bool {
        (self.start.0, self.start.1) == (binding.class as u32, binding.space)
            && self.last >= binding.last()
            && !(self.is_address && (binding.shape.is_typed() || binding.has_counter))
    }
}

/// Refuses a shader that the root signature in `part` does not serve.
pub fn check(part: Part<'_>, interface: &Interface<'_>, arena: &Arena) -> Result<()> {
    use ResourceClass::{ConstantBuffer, Sampler, Srv, Uav};
    const ALL_STAGES: u32 = 0;
    let stages = [Stage::Vertex, Stage::Hull, Stage::Domain, Stage::Geometry, Stage::Pixel];
    let own = (1..).zip(stages).find(|&(_, stage)| stage == interface.tokens.stage).map_or(ALL_STAGES, |it| it.0);
    let header = Record::of(part);
    let (version, is_denied) = (header.number(0)?, own != ALL_STAGES && header.number(5)? >> own & 1 != 0);
    let is_visible = |visibility| !is_denied && (visibility == ALL_STAGES || visibility == own);

    let mut spans = arena.list();
    for parameter in header.table(2, header.number(1)?, 3)? {
        let content = parameter.follow(2)?;
        match parameter.number(0)? {
            _ if !is_visible(parameter.number(1)?) => {}
            0 => {
                for range in content.table(1, content.number(0)?, if version == 1 { 5 } else { 6 })? {
                    let (count, first) = (range.number(1)?, range.number(2)?);
                    let last = if count == u32::MAX { count } else { first.saturating_add(count.saturating_sub(1)) };
                    spans.push(Span { start: (range.number(0)?, range.number(3)?, first), last, is_address: false });
                }
            }
            1 | 2 => spans.push(Span::single(ConstantBuffer, content, 0, false)?),
            3 => spans.push(Span::single(Srv, content, 0, true)?),
            _ => spans.push(Span::single(Uav, content, 0, true)?),
        }
        if spans.len() > part.data.len() {
            return Err(header.fault("tables overlap"));
        }
    }
    for sampler in header.table(4, header.number(3)?, if version < 3 { 13 } else { 14 })? {
        if is_visible(sampler.number(12)?) {
            spans.push(Span::single(Sampler, sampler, 10, false)?);
        }
    }
    spans.sort_unstable();

    let is_served = |binding: &Binding<'_>| {
        let before = spans.partition_point(|span| span.start <= (binding.class as u32, binding.space, binding.first));
        spans[..before].last().is_some_and(|span| span.serves(binding))
    };
    if interface.bindings.classes.iter().flatten().all(is_served) {
        return Ok(());
    }
    Err(Error::unsupported("a root signature that does not give the shader its resources"))
}
