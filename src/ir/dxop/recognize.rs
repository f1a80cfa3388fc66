//! Turns calls of `dx.op.*` functions into [`Op::Dx`] rows as they are read.

use super::{DxInfo, DxOp};
use crate::ir::{AttributeList, DxCall, GlobalId, Module, Op, Row, Type, TypeId, Types};

/// Tells readers which calls are DXIL operations. It remembers the pairs of opcode and callee that it has checked.
pub struct DxRecognizer {
    checked: [(GlobalId, DxOp); 128],
}

impl Default for DxRecognizer {
    fn default() -> Self {
        Self { checked: [(GlobalId::NONE, DxOp::TEMP_REG_LOAD); 128] }
    }
}

impl DxRecognizer {
    /// The row for a call of `callee` whose first argument is the constant `code`, and whose result is `ty`; its
    /// operands are the other arguments. `None` unless the callee's name and type are right for that opcode, so
    /// passes can rely on the table's signature.
    #[inline]
    pub fn row(
        &mut self,
        module: &Module<'_>,
        callee: GlobalId,
        code: u64,
        ty: TypeId,
        attributes: AttributeList,
    ) -> Option<Row> {
        let op = DxOp::from_code(code)?;
        let slot = &mut self.checked[(callee.0.wrapping_mul(13) as usize).wrapping_add(code as usize) % 128];
        if *slot != (callee, op) {
            if !declares(module, callee, op.info()) {
                return None;
            }
            *slot = (callee, op);
        }
        if op.is_bitcast() {
            return Some(Row::new(Op::Bitcast, ty));
        }
        Some(Row::new(Op::Dx, ty).with(DxCall { op, attributes, declaration: callee }))
    }
}

fn declares(module: &Module<'_>, callee: GlobalId, info: &DxInfo) -> bool {
    let global = &module.globals[callee];
    let suffix = global.name.strip_prefix(b"dx.op.").and_then(|rest| rest.strip_prefix(info.class.as_bytes()));
    let Type::Function { result, parameters: [TypeId::I32, arguments @ ..], is_variadic: false } =
        module.types[global.ty]
    else {
        return false;
    };
    module.is_dxil()
        && global.is_declared_function()
        && matches!(suffix, Some([] | [b'.', ..]))
        && info.letters().count() == 1 + arguments.len()
        && info.fits(&module.types, std::iter::once(result).chain(arguments.iter().copied()))
}

impl DxInfo {
    /// The overload of a call whose result and arguments have these types; `void` if the operation has none.
    pub fn overload(&self, types: &Types<'_>, actual: impl Iterator<Item = TypeId>) -> TypeId {
        let shown = self.letters().zip(actual).find_map(|(letter, ty)| match letter {
            b'o' => Some(ty),
            b'R' | b'C' | b'V' => types.member(ty, 0),
            _ => None,
        });
        shown.or_else(|| Self::type_of_letter(self.overloads.bytes().next()?)).unwrap_or(TypeId::VOID)
    }

    /// Whether a result and arguments of these types fit the signature.
    pub fn fits(&self, types: &Types<'_>, actual: impl Iterator<Item = TypeId> + Clone) -> bool {
        let overload = self.overload(types, actual.clone());
        let has_members = |ty, count| matches!(types[ty], Type::Struct { fields, .. } if fields.len() >= count);
        self.letters().zip(actual).all(|(letter, ty)| match letter {
            b'o' => ty == overload && ty != TypeId::VOID && (self.takes_addresses || types.space(ty).is_none()),
            b'e' => ty == types.lane(overload),
            b'b' => types.lane(ty) == TypeId::I1,
            b'n' => types.lane(ty) == TypeId::I32,
            b'R' | b'C' | b'P' | b'T' | b'K' | b'S' => has_members(ty, 2),
            b'V' | b'D' | b'F' => has_members(ty, 4),
            b'H' => has_members(ty, 0),
            _ => Self::type_of_letter(letter).is_none_or(|wanted| ty == wanted),
        })
    }
}
