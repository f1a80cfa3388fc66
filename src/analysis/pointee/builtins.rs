//! The pointee types that OpenCL leaves in names: those of mangled builtins, and of kernel arguments.

use crate::ir::{Body, GlobalId, MAX_NESTING, Module, Name, Type, TypeId, Types, Value};

/// A function's name, taken apart if it is mangled in the Itanium way.
#[derive(Clone, Copy)]
pub struct Builtin<'n> {
    /// The name in the source.
    pub name: Name<'n>,
    /// The codes of its parameter types; empty if the name is not mangled.
    pub parameters: Name<'n>,
}

impl<'n> Builtin<'n> {
    /// The parts of `symbol`.
    pub fn named(symbol: Name<'n>) -> Self {
        let parts = symbol.strip_prefix(b"_Z").and_then(|mut rest| Some((take_name(&mut rest)?, rest)));
        let (name, parameters) = parts.unwrap_or((symbol, b""));
        Self { name, parameters }
    }

    /// Whether this is one of OpenCL's or SPIR-V's atomic functions.
    pub fn is_atomic(self) -> bool {
        [&b"atomic_"[..], b"atom_", b"__spirv_Atomic"].iter().any(|prefix| self.name.starts_with(prefix))
    }

    /// The target type of the parameter at `position`, if the name says that it is an image or a sampler.
    pub fn object_parameter(self, module: &mut Module<'_>, position: usize) -> Option<TypeId> {
        let mut reader = Reader { rest: self.parameters, types: &mut module.types, substitutions: Vec::new() };
        let Mangled::Class(class) = std::iter::from_fn(|| reader.next_type(0)).nth(position)? else { return None };
        if class == b"ocl_sampler" {
            return Some(module.types.intern(Type::Target { name: b"spirv.Sampler", types: &[], numbers: &[] }));
        }
        let words = class.strip_prefix(b"ocl_image")?.split(|&byte| byte == b'_');
        let has = |wanted: &[u8]| u32::from(words.clone().any(|word| word == wanted));
        // The operands of `OpTypeImage`: dimension, depth, array, multisampled, sampled, format and access.
        let dimension = has(b"2d") + 2 * has(b"3d") + 5 * has(b"buffer");
        let numbers = [dimension, has(b"depth"), has(b"array"), has(b"msaa"), 0, 0, has(b"wo") + 2 * has(b"rw")];
        let numbers = module.arena.copy(&numbers);
        Some(module.types.intern(Type::Target { name: b"spirv.Image", types: &[TypeId::VOID], numbers }))
    }

    /// Fills in what the parameters of this function, of type `signature`, point to, as far as the name tells.
    pub(super) fn find_pointees(self, types: &mut Types<'_>, signature: TypeId, pointees: &mut [TypeId]) {
        let mut reader = Reader { rest: self.parameters, types, substitutions: Vec::new() };
        for pointee in pointees.iter_mut() {
            match reader.next_type(0) {
                Some(Mangled::Pointer(ty)) => *pointee = ty,
                Some(_) => {}
                None => break,
            }
        }
        if self.is_atomic() && pointees[0] == TypeId::NONE {
            let mut values = [0, 2].into_iter().filter_map(|position| types.child(signature, position));
            pointees[0] = values.find(|&ty| ty != TypeId::I1 && ty.scalar().is_some()).unwrap_or(TypeId::NONE);
        }
    }
}

/// A parameter's type. `NONE` stands for what has no LLVM type that the name would tell.
#[derive(Clone, Copy)]
enum Mangled<'n> {
    Class(Name<'n>),
    Value(TypeId),
    Pointer(TypeId),
}

struct Reader<'r, 'a> {
    rest: Name<'r>,
    types: &'r mut Types<'a>,
    /// What `S_`, `S0_` and so on stand for.
    substitutions: Vec<Mangled<'r>>,
}

impl<'r> Reader<'r, '_> {
    fn next_type(&mut self, depth: usize) -> Option<Mangled<'r>> {
        let inner = Some(depth + 1).filter(|&inner| inner < MAX_NESTING)?;
        let ty = if self.eat(b"P") {
            Mangled::Pointer(self.next_value(inner)?)
        } else if self.eat(b"U7_Atomic") || self.eat_qualifiers() {
            self.next_type(inner)?
        } else if self.eat(b"Dv") {
            let len = take_number(&mut self.rest).filter(|&len| (1..=1024).contains(&len) && self.eat(b"_"))?;
            let element = self.next_value(inner)?.some().filter(|element| element.scalar().is_some())?;
            Mangled::Value(self.types.intern(Type::Vector { element, len: len as u32 }))
        } else if self.eat(b"S") {
            let position = take_number(&mut self.rest).map_or(0, |number| number.saturating_add(1));
            return self.substitutions.get(position).copied().filter(|_| self.eat(b"_"));
        } else if let Some(name) = take_name(&mut self.rest) {
            Mangled::Class(name)
        } else {
            return self.next_scalar().map(Mangled::Value);
        };
        self.substitutions.push(ty);
        Some(ty)
    }

    fn next_value(&mut self, depth: usize) -> Option<TypeId> {
        Some(match self.next_type(depth)? {
            Mangled::Value(ty) => ty,
            Mangled::Pointer(_) | Mangled::Class(_) => TypeId::NONE,
        })
    }

    fn next_scalar(&mut self) -> Option<TypeId> {
        if self.eat(b"Dh") || self.eat(b"DF16_") {
            return Some(TypeId::F16);
        }
        Some(match self.rest.split_off_first()? {
            b'v' | b'b' => TypeId::NONE,
            b'a' | b'c' | b'h' => TypeId::I8,
            b's' | b't' => TypeId::I16,
            b'i' | b'j' => TypeId::I32,
            b'l' | b'm' | b'x' | b'y' => TypeId::I64,
            b'f' => TypeId::F32,
            b'd' => TypeId::F64,
            _ => return None,
        })
    }

    /// Skips an address space, `restrict`, `volatile` and `const`, which together make one substitution.
    fn eat_qualifiers(&mut self) -> bool {
        let before = self.rest.len();
        while self.eat(b"r") || self.eat(b"V") || self.eat(b"K") || self.eat_address_space() {}
        self.rest.len() < before
    }

    fn eat_address_space(&mut self) -> bool {
        !self.rest.starts_with(b"U7_Atomic") && self.eat(b"U") && take_name(&mut self.rest).is_some()
    }

    fn eat(&mut self, prefix: &[u8]) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }
}

fn take_number(text: &mut &[u8]) -> Option<usize> {
    let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    str::from_utf8(text.split_off(..digits)?).ok()?.parse().ok()
}

/// Takes a length and that many bytes.
fn take_name<'n>(text: &mut &'n [u8]) -> Option<Name<'n>> {
    let len = take_number(text)?;
    text.split_off(..len)
}

/// What operand `index` points to, if `call` is clspv's `spirv.op` with the opcode of an atomic instruction.
pub(super) fn spirv_op_pointee(callee: Name<'_>, body: &Body<'_>, call: Value, index: u32) -> Option<TypeId> {
    const LOAD: u64 = 227;
    const STORE: u64 = 228;
    const XOR: u64 = 242;
    if index != 1 || Builtin::named(callee).name != b"spirv.op" {
        return None;
    }
    match body.bits(body.operand(call, 0))? {
        STORE => body.call_arguments(call).last().map(|&value| body.ty(value)),
        LOAD..=XOR => Some(body.ty(call)),
        _ => None,
    }
}

/// What a kernel's `!kernel_arg_type` says that an argument points to. With `long_as_array`, a vector of more than
/// four lanes is an array.
pub fn kernel_argument_pointee(
    module: &mut Module<'_>,
    kernel: GlobalId,
    position: usize,
    long_as_array: bool,
) -> Option<TypeId> {
    let kind = module.metadata.find_kind(b"kernel_arg_type")?;
    let list = module.globals[kernel].attachments.iter().find(|attachment| attachment.kind == kind)?.node;
    let text = module.metadata.string(*module.metadata.items(list).get(position)?)?.strip_suffix(b"*")?;
    let (stem, mut lanes) = text.split_at(text.iter().position(u8::is_ascii_digit).unwrap_or(text.len()));
    let element = match stem.strip_prefix(b"u").unwrap_or(stem) {
        b"char" => TypeId::I8,
        b"short" => TypeId::I16,
        b"int" => TypeId::I32,
        b"long" => TypeId::I64,
        b"half" => TypeId::F16,
        b"float" => TypeId::F32,
        b"double" => TypeId::F64,
        _ => return None,
    };
    if lanes.is_empty() {
        return Some(element);
    }
    Some(module.types.intern(match take_number(&mut lanes).filter(|_| lanes.is_empty())? {
        len @ (8 | 16) if long_as_array => Type::Array { element, len: len as u64 },
        len @ (2 | 3 | 4 | 8 | 16) => Type::Vector { element, len: len as u32 },
        _ => return None,
    }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arena::Arena;

    #[test]
    fn mangled_names_give_pointees() {
        const NONE: TypeId = TypeId::NONE;
        let arena = Arena::default();
        let mut types = Types::new(&arena);
        let float4 = types.intern(Type::Vector { element: TypeId::F32, len: 4 });
        let signature = types.function(TypeId::F32, &[]);
        for (symbol, expected) in [
            ("_Z10vload_halfmPU3AS1KDh", &[NONE, TypeId::F16][..]),
            ("_Z5fractDv4_fPU3AS3S_", &[NONE, float4]),
            ("_Z30atomic_compare_exchange_strongPU3AS4VU7_AtomiclPU3AS4ll", &[TypeId::I64, TypeId::I64, NONE]),
            ("_Z21async_work_group_copyPU3AS3Dv4_fPU3AS1KS_m9ocl_event", &[float4, float4, NONE, NONE]),
            ("_Z4swapPiS_", &[TypeId::I32, TypeId::I32]),
            ("atomic_load", &[TypeId::F32]),
            ("_Z3fooP3BarPPi", &[NONE, NONE]),
            ("_Z99short", &[NONE]),
            ("_Z3fooPS7_", &[NONE]),
        ] {
            let mut found = vec![NONE; expected.len()];
            Builtin::named(symbol.as_bytes()).find_pointees(&mut types, signature, &mut found);
            assert_eq!(found, expected, "{symbol}");
        }
    }
}
