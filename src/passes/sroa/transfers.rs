//! Splits the `memcpy`, `memmove` and `memset` of a stack slot into loads and stores, so that the slot can be promoted.

use crate::arena::List;
use crate::ir::{Access, Align, Attribute, AttributeKind, Body, Editor, Op, Row, Type, TypeId, Value};
use crate::passes::function::Context;

/// A transfer of more parts than this stays, since each may become a load and a store of other memory.
const MAX_PARTS: usize = 32;

/// The positions of the pointers among a transfer's arguments.
const DESTINATION: u32 = 0;
const SOURCE: u32 = 1;
const ALIGN: AttributeKind = AttributeKind(1);

/// Some bytes of a slot that are loaded or stored as one: their offset and their type.
pub type Part = (u64, TypeId);

/// A call that copies or fills a known number of bytes.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub call: Value,
    pub len: u64,
    /// What a `memset` fills with.
    byte: Option<u64>,
}

impl Transfer {
    /// `call` as a transfer, if it is one that can be split.
    pub fn of(context: &Context<'_, '_>, body: &Body<'_>, call: Value) -> Option<Self> {
        let name = context.module.globals[body.callee(call)?].name.strip_prefix(b"llvm.mem")?;
        let &[_, source, len, is_volatile] = body.call_arguments(call) else { return None };
        // A function pass cannot add the types that typed pointers to the parts would need.
        (!context.module.has_typed_pointers && body.bits(is_volatile)? == 0).then_some(())?;
        let byte = match name {
            _ if name.starts_with(b"set.p") || name.starts_with(b"set.inline.") => Some(body.bits(source)?),
            _ if name.starts_with(b"cpy.") || name.starts_with(b"move.") => None,
            _ => return None,
        };
        Some(Self { call, len: body.bits(len)?, byte })
    }

    /// Cuts the bytes from `start` on of a slot of type `whole` into parts, with offsets that count from `start`. The
    /// parts in `accessed`, which is sorted, come first, then the members of the type, then integers for the padding.
    pub fn parts<'a>(
        self,
        context: &Context<'_, 'a>,
        whole: TypeId,
        start: u64,
        accessed: &[Part],
    ) -> Option<List<'a, Part>> {
        let (layout, end) = (context.layout(), start.checked_add(self.len)?);
        let (mut parts, mut at) = (context.module.arena.list(), start);
        let before = accessed[..accessed.partition_point(|part| part.0 < start)].last();
        before.is_none_or(|&(offset, ty)| offset + layout.size(ty) <= start).then_some(())?;
        while at < end {
            let next = accessed.get(accessed.partition_point(|part| part.0 < at)).copied();
            let ty = match next {
                Some((offset, ty)) if offset == at => ty,
                _ => {
                    let room = next.map_or(end, |part| part.0.min(end)) - at;
                    let integers = [TypeId::I64, TypeId::I32, TypeId::I16, TypeId::I8].into_iter();
                    let inward = |&(ty, offset): &(TypeId, u64)| {
                        layout.member_at(&context.module.types, ty, offset).map(|it| (it.1, it.2))
                    };
                    let members = std::iter::successors(Some((whole, at)), inward)
                        .filter(|&(ty, offset)| offset == 0 && self.can_move(context, ty))
                        .map(|(ty, _)| ty);
                    members
                        .chain(integers.filter(|&ty| at.is_multiple_of(layout.size(ty))))
                        .find(|&ty| layout.size(ty) <= room)?
                }
            };
            parts.push((at - start, ty));
            at += layout.size(ty);
            (at <= end && parts.len() <= MAX_PARTS && self.can_move(context, ty)).then_some(())?;
        }
        Some(parts)
    }

    /// Whether a load and a store of `ty` move every bit of its bytes, or a constant of it can be the fill.
    fn can_move(self, context: &Context<'_, '_>, ty: TypeId) -> bool {
        let (types, layout) = (&context.module.types, context.layout());
        let has_bits =
            |lane: TypeId, count| lane.scalar().is_some_and(|it| u64::from(it.bits()) * count == layout.size(ty) * 8);
        layout.is_known(ty)
            && match types[ty] {
                Type::Pointer { .. } => self.byte.unwrap_or(0) == 0,
                Type::Vector { element, len } => self.byte.unwrap_or(0) == 0 && has_bits(element, len.into()),
                _ => has_bits(ty, 1),
            }
    }

    /// Puts loads and stores of `parts` in the place of the call.
    pub fn split(self, context: &Context<'_, '_>, body: &mut Editor<'_, '_>, parts: &[Part]) {
        let mut values = body.arena.list();
        // All loads come first, since the two sides of a `memmove` may overlap.
        for &(offset, ty) in parts {
            values.push(match self.byte {
                Some(0) => body.zero(&context.module.types, ty),
                Some(byte) => body.scalar(ty, byte * 0x0101_0101_0101_0101),
                None => {
                    let (address, access) = self.address(context, body, SOURCE, offset);
                    body.before(self.call).inst(Row::new(Op::Load, ty).with(access), &[address])
                }
            });
        }
        for (&(offset, _), value) in parts.iter().zip(values) {
            let (address, access) = self.address(context, body, DESTINATION, offset);
            body.before(self.call).inst(Row::new(Op::Store, TypeId::VOID).with(access), &[address, value]);
        }
        body.remove(self.call);
    }

    /// The address `offset` bytes past the argument at `position`, and the alignment that the call promises there.
    fn address(
        self,
        context: &Context<'_, '_>,
        body: &mut Editor<'_, '_>,
        position: u32,
        offset: u64,
    ) -> (Value, Access) {
        let (pointer, attributes) = (body.operand(self.call, position as usize), body.row(self.call).call().attributes);
        let align = match context.module.attributes.find(attributes, position + 1, ALIGN) {
            Some(Attribute::Number(_, bytes)) => 1 << (bytes | offset).trailing_zeros().min(32),
            _ => 1,
        };
        let (row, index) = (Row::new(Op::Gep, body.ty(pointer)).with(TypeId::I8), body.scalar(TypeId::I32, offset));
        let address = if offset == 0 { pointer } else { body.before(self.call).inst(row, &[pointer, index]) };
        (address, Access::plain(Align::of(align)))
    }
}
