//! Types. Each is spelled once, and copied from there on.

use super::Printer;
use super::names::Labeler;
use crate::arena::List;
use crate::formats::text::words::{WIDE_FLOATS, word_of};
use crate::ir::{Module, Table, Type, TypeId};

pub struct TypeTexts<'a> {
    /// Where in the output each type starts and ends; nowhere until it is used.
    spans: Table<'a, TypeId, (u32, u32)>,
    labeler: Labeler<'a>,
    /// The named structs that have been used.
    named: List<'a, TypeId>,
    pub has_said_ptr: bool,
}

impl<'a> TypeTexts<'a> {
    pub fn new(module: &Module<'a>) -> Self {
        let arena = module.arena;
        Self {
            spans: Table::filled(arena, (0, 0), module.types.count()),
            labeler: Labeler::new(arena, 0),
            named: arena.list(),
            has_said_ptr: false,
        }
    }
}

impl Printer<'_, '_> {
    #[inline]
    pub(super) fn ty(&mut self, ty: TypeId) {
        match ty {
            TypeId::I32 => _ = self.out.text("i32"),
            TypeId::F32 => _ = self.out.text("float"),
            _ => match self.types.spans[ty] {
                (_, 0) => self.spell_type(ty),
                (start, end) => self.out.repeat(start as usize..end as usize),
            },
        }
    }

    fn spell_type(&mut self, ty: TypeId) {
        let start = self.out.len() as u32;
        if let Some(name) = self.module.types.struct_name(ty) {
            self.out.label("%", self.types.labeler.label(name));
            self.types.named.push(ty);
        } else {
            self.type_content(ty);
        }
        self.types.spans[ty] = (start, self.out.len() as u32);
    }

    /// The type itself, even if it has a name.
    fn type_content(&mut self, ty: TypeId) {
        let last = match self.module.types[ty] {
            Type::Void => "void",
            Type::Label => "label",
            Type::Metadata => "metadata",
            Type::Token => "token",
            Type::Half => "half",
            Type::BFloat => "bfloat",
            Type::Float => "float",
            Type::Double => "double",
            Type::WideFloat(code) => word_of(WIDE_FLOATS, code.into()).unwrap_or_default(),
            Type::Opaque { .. } => "opaque",
            Type::Int(bits) => {
                _ = self.out.text("i").number(bits);
                return;
            }
            Type::Pointer { pointee, space } => {
                self.types.has_said_ptr |= pointee.is_none();
                match pointee {
                    Some(pointee) => self.ty(pointee),
                    None => _ = self.out.text("ptr"),
                }
                self.address_space(" ", space, 0);
                if pointee.is_some() { "*" } else { "" }
            }
            Type::Array { element, len } => {
                self.out.text("[").number(len).text(" x ");
                self.ty(element);
                "]"
            }
            Type::Vector { element, len } => {
                self.out.text("<").number(len).text(" x ");
                self.ty(element);
                ">"
            }
            Type::Struct { fields, is_packed, .. } => {
                self.out.when(is_packed, "<").text("{").when(!fields.is_empty(), " ");
                self.list(fields.iter().copied(), Self::ty);
                self.out.when(!fields.is_empty(), " ");
                if is_packed { "}>" } else { "}" }
            }
            Type::Function { result, parameters, is_variadic } => {
                self.ty(result);
                self.out.text(" (");
                self.list(parameters.iter().copied(), Self::ty);
                self.out.when(is_variadic && !parameters.is_empty(), ", ").when(is_variadic, "...");
                ")"
            }
            Type::Target { name, types, numbers } => {
                self.out.text("target(").string(name).when(!types.is_empty(), ", ");
                self.list(types.iter().copied(), Self::ty);
                for &number in numbers {
                    self.out.text(", ").number(number);
                }
                ")"
            }
        };
        self.out.text(last);
    }

    /// `addrspace(1)` after `before`, unless both it and the space that would be assumed are 0.
    pub(super) fn address_space(&mut self, before: &str, space: u32, assumed: u32) {
        if space != 0 || assumed != 0 {
            self.out.text(before).text("addrspace(").number(space).text(")");
        }
    }

    /// Defines the named structs that have been used, and those that they use.
    pub(super) fn type_definitions(&mut self) {
        self.out.when(!self.types.named.is_empty(), "\n");
        let mut next = 0;
        while let Some(&ty) = self.types.named.get(next) {
            self.ty(ty);
            self.out.text(" = type ");
            self.type_content(ty);
            self.out.text("\n");
            next += 1;
        }
    }
}
