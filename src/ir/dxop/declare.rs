//! Gives DXIL operations their declarations, result types and legal spelling.

use std::io::Write as _;

use super::{Declared, DxInfo, DxOp};
use crate::arena::List;
use crate::error::Result;
use crate::ir::{
    Attribute, AttributeGroup, AttributeKind, Body, DxCall, FUNCTION_SLOT, GlobalId, Module, Op, Row, Type, TypeId,
    Types, Value,
};

/// The bit of an entry point's shader flags that says that 16-bit types are native, and not minimum precision.
const NATIVE_LOW_PRECISION: u64 = 1 << 23;

impl<'a> Module<'a> {
    /// Whether `half` and `i16` are minimum-precision types, which may run wider than 16 bits.
    pub fn has_min_precision(&self) -> bool {
        let metadata = &self.metadata;
        let flags = || {
            let properties = *metadata.items(*metadata.named("dx.entryPoints").first()?).get(4)?;
            let pair =
                metadata.items(properties).chunks_exact(2).find(|pair| self.metadata_bits(pair[0]) == Some(0))?;
            self.metadata_bits(pair[1])
        };
        self.is_dxil() && flags().unwrap_or(0) & NATIVE_LOW_PRECISION == 0
    }

    /// The result type of `op` at `overload`, which is added if it is new. `None` for the few of work graphs and hit
    /// objects, whose structs nothing here makes.
    pub fn dx_result_type(&mut self, op: DxOp, overload: TypeId) -> Option<TypeId> {
        const I32: TypeId = TypeId::I32;
        let letter = op.info().letters().next()?;
        let mut name = self.arena.collect(*b"dx.types.");
        let mut fields = self.arena.list();
        let (stem, members): (&str, &[TypeId]) = match letter {
            b'o' => return Some(overload),
            b'b' => return Some(TypeId::I1),
            b'n' => return Some(I32),
            b'R' => ("ResRet.", &[overload, overload, overload, overload, I32]),
            b'C' => match overload.scalar()?.bits() {
                64 => ("CBufRet.", &[overload; 2]),
                16 if !self.has_min_precision() => ("CBufRet.", &[overload; 8]),
                _ => ("CBufRet.", &[overload; 4]),
            },
            b'V' => ("four", &[overload; 4]),
            b'H' => ("Handle", &[self.types.pointer_to(TypeId::I8, 0)]),
            b'D' => ("Dimensions", &[I32; 4]),
            b'P' => ("SamplePos", &[TypeId::F32; 2]),
            b'T' => ("twoi32", &[I32; 2]),
            b'K' => ("i32c", &[I32, TypeId::I1]),
            b'S' => ("splitdouble", &[I32; 2]),
            b'F' => ("fouri32", &[I32; 4]),
            _ => return DxInfo::type_of_letter(letter),
        };
        fields.extend_from_slice(members);
        name.extend_from_slice(stem.as_bytes());
        if matches!(letter, b'R' | b'C' | b'V') {
            write_overload(&self.types, overload, &mut name);
        }
        if fields.len() == 8 {
            name.extend_from_slice(b".8");
        }
        Some(self.types.named_struct(&name, &fields))
    }

    /// Gives every DXIL operation a declaration, and spells a bitcast as one where the plain form is not legal.
    /// Writers call this, and so does whatever needs to know which declarations are used.
    pub fn declare_dx_ops(&mut self) -> Result<()> {
        if !self.is_dxil() {
            return Ok(());
        }
        let mut known = self.arena.map();
        let mut declare_in = |module: &mut Self, body: &mut Body<'a>| {
            module.spell_bitcasts(body);
            let undeclared =
                body.rows_of(Op::Dx).filter(|&call| body.row(call).dx_call().declaration == GlobalId::NONE);
            for call in module.arena.collect(undeclared) {
                let dx = body.row(call).dx_call();
                let operand_types = body.operands(call).iter().map(|&operand| body.ty(operand));
                let overload =
                    dx.op.info().overload(&module.types, std::iter::once(body.ty(call)).chain(operand_types));
                let declaration = match known.get(&(dx.op, overload)) {
                    Some(&declaration) => declaration,
                    None => module.declare(body, call, overload)?,
                };
                known.insert((dx.op, overload), declaration);
                body.set_detail(call, DxCall { declaration, ..dx });
            }
            Ok(())
        };
        self.with_bodies(|module, bodies| bodies.iter_mut().try_for_each(|body| declare_in(module, body)))
    }

    /// Under minimum precision the validator refuses a plain bitcast between `half` and `i16`.
    fn spell_bitcasts(&self, body: &mut Body<'_>) {
        let is_narrow = |&cast: &Value| matches!(body.ty(cast), TypeId::I16 | TypeId::F16) && !body.is_constant(cast);
        let casts = self.arena.collect(body.rows_of(Op::Bitcast).filter(is_narrow));
        if casts.is_empty() || !self.has_min_precision() {
            return;
        }
        for cast in casts {
            let ty = body.ty(cast);
            if Some(body.ty(body.operand(cast, 0))) == ty.bitcast_type() {
                let op = if ty == TypeId::F16 { DxOp::BITCAST_I16_TO_F16 } else { DxOp::BITCAST_F16_TO_I16 };
                body.set_row(cast, Row::dx(op, ty));
            }
        }
    }

    /// Finds or adds the function that `call` needs.
    fn declare(&mut self, body: &Body<'_>, call: Value, overload: TypeId) -> Result<GlobalId> {
        let info = body.row(call).dx_call().op.info();
        let mut name = self.arena.collect(b"dx.op.".iter().chain(info.class.as_bytes()).copied());
        if overload != TypeId::VOID {
            name.push(b'.');
            write_overload(&self.types, overload, &mut name);
        }
        let mut parameters = self.arena.collect([TypeId::I32]);
        parameters.extend(body.operands(call).iter().map(|&operand| body.ty(operand)));
        let ty = self.types.function(body.ty(call), &parameters);
        if let Some(found) = self.find_global(&name) {
            if self.globals[found].ty != ty {
                return Err(crate::error::Error::unsupported("a dx.op function declared with the wrong type"));
            }
            return Ok(found);
        }
        let attributes = [AttributeGroup { slot: FUNCTION_SLOT, attributes: info.declared.attributes() }];
        let attributes = self.attributes.intern(&attributes)?;
        Ok(self.add_function(name.leak(), ty, attributes, false))
    }
}

impl Declared {
    fn attributes(self) -> &'static [Attribute<'static>] {
        use {Attribute::Flag, AttributeKind as Kind};
        match self {
            Self::Plain => &[Flag(Kind::NO_UNWIND)],
            Self::ReadNone => &[Flag(Kind::NO_UNWIND), Flag(Kind::READ_NONE)],
            Self::ReadOnly => &[Flag(Kind::NO_UNWIND), Flag(Kind::READ_ONLY)],
            Self::NoDuplicate => &[Flag(Kind::NO_DUPLICATE), Flag(Kind::NO_UNWIND)],
            Self::NoReturn => &[Flag(Kind::NO_RETURN), Flag(Kind::NO_UNWIND)],
            Self::ArgMemOnly => &[Flag(Kind::ARG_MEM_ONLY), Flag(Kind::NO_UNWIND)],
        }
    }
}

/// Appends `f32`, `v4i16` or the name of a struct.
fn write_overload(types: &Types<'_>, overload: TypeId, name: &mut List<'_, u8>) {
    if let Type::Vector { len, .. } = types[overload] {
        let _ = write!(name, "v{len}");
    }
    let lane = types.lane(overload);
    match lane.scalar() {
        Some(scalar) => _ = write!(name, "{}{}", if lane.is_float() { 'f' } else { 'i' }, scalar.bits()),
        None => name.extend_from_slice(types.struct_name(types.pointee(lane).unwrap_or(lane)).unwrap_or_default()),
    }
}
