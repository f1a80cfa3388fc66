//! A module: globals, and all that its functions share.

use super::{
    Align, Attachment, AttributeList, Attributes, Body, MdId, Metadata, Name, Op, Table, Type, TypeId, Types, Value,
    Values, define_id,
};
use crate::arena::{Arena, List};

define_id! {
    /// A global variable or function.
    pub GlobalId
}

/// Which LLVM a module belongs to. It is written in the dialect that it came in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dialect {
    /// LLVM 3.7, as DirectX uses it.
    Dxil,
    /// The LLVM release with this major version, 15 or later.
    Llvm(u8),
}

/// A linkage, by its number in bitcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Linkage(pub u8);

impl Linkage {
    /// `external`
    pub const EXTERNAL: Self = Self(0);
    /// `internal`
    pub const INTERNAL: Self = Self(3);
    /// `extern_weak`
    pub const EXTERN_WEAK: Self = Self(7);
    /// `private`
    pub const PRIVATE: Self = Self(9);

    /// Whether only this module can see the global.
    pub fn is_local(self) -> bool {
        self == Self::INTERNAL || self == Self::PRIVATE
    }
}

/// Whether a global's address matters; the numbers are bitcode's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnnamedAddr {
    /// It does.
    No = 0,
    /// `unnamed_addr`
    Global = 1,
    /// `local_unnamed_addr`
    Local = 2,
}

/// `$name = comdat any`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comdat<'a> {
    /// The name.
    pub name: Name<'a>,
    /// The selection kind, by its number in bitcode.
    pub selection: u8,
}

/// What only variables, or only functions, have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GlobalKind {
    /// A variable.
    Variable {
        /// A row of [`Module::constants`]; `None` if the variable is only declared.
        initializer: Option<Value>,
        /// Whether it is never written.
        is_constant: bool,
        /// Whether something outside may change it before the code runs.
        is_externally_initialized: bool,
        /// The thread-local model, by its number in bitcode; 0 for none.
        thread_local: u8,
    },
    /// A function.
    Function {
        /// LLVM's number of the calling convention.
        convention: u16,
        /// Its attributes, and those of its result and parameters.
        attributes: AttributeList,
        /// Whether [`Module::bodies`] has its code.
        is_defined: bool,
    },
    /// Deleted. Nothing live refers to it, and writers leave it out.
    Removed,
}

/// A global variable or function.
#[derive(Clone, Copy, Debug)]
pub struct Global<'a> {
    /// The name.
    pub name: Name<'a>,
    /// Variable or function.
    pub kind: GlobalKind,
    /// The type of the variable's content, or the function type.
    pub ty: TypeId,
    /// The type of its address.
    pub pointer: TypeId,
    /// Who can see it.
    pub linkage: Linkage,
    /// The alignment.
    pub align: Align,
    /// The section; empty for none.
    pub section: Name<'a>,
    /// The visibility, by its number in bitcode.
    pub visibility: u8,
    /// The DLL storage class, by its number in bitcode.
    pub dll_storage: u8,
    /// Whether its address matters.
    pub unnamed_addr: UnnamedAddr,
    /// `dso_local`
    pub is_dso_local: bool,
    /// The comdat that it belongs to.
    pub comdat: Option<Comdat<'a>>,
    /// Attached metadata, `!dbg` included.
    pub attachments: &'a [Attachment],
}

impl<'a> Global<'a> {
    /// Whether its linkage or visibility makes it `dso_local`, so that text does not say so.
    pub fn implies_dso_local(&self) -> bool {
        self.linkage.is_local() || self.visibility != 0 && self.linkage != Linkage::EXTERN_WEAK
    }

    /// An external global with nothing else said.
    pub fn new(name: Name<'a>, kind: GlobalKind, ty: TypeId, pointer: TypeId) -> Self {
        Self {
            name,
            kind,
            ty,
            pointer,
            linkage: Linkage::EXTERNAL,
            align: Align(0),
            section: b"",
            visibility: 0,
            dll_storage: 0,
            unnamed_addr: UnnamedAddr::No,
            is_dso_local: false,
            comdat: None,
            attachments: &[],
        }
    }

    /// Whether this is a variable.
    pub fn is_variable(&self) -> bool {
        matches!(self.kind, GlobalKind::Variable { .. })
    }

    /// Whether this is a function.
    pub fn is_function(&self) -> bool {
        matches!(self.kind, GlobalKind::Function { .. })
    }

    /// Whether this is a function without code.
    pub fn is_declared_function(&self) -> bool {
        matches!(self.kind, GlobalKind::Function { is_defined: false, .. })
    }

    /// The initializer of a variable.
    pub fn initializer(&self) -> Option<Value> {
        match self.kind {
            GlobalKind::Variable { initializer, .. } => initializer,
            _ => None,
        }
    }

    /// The attributes of a function.
    pub fn attributes(&self) -> AttributeList {
        match self.kind {
            GlobalKind::Function { attributes, .. } => attributes,
            _ => AttributeList::EMPTY,
        }
    }
}

/// One shader, library or kernel module.
#[derive(Clone)]
pub struct Module<'a> {
    /// Where the module lives.
    pub arena: &'a Arena,
    /// Which LLVM it belongs to.
    pub dialect: Dialect,
    /// Whether the file says which dialect it is in. LLVM 3.7's form may be DXIL or plain LLVM IR, unless it has DXIL's
    /// triple, metadata or operations.
    pub is_dialect_known: bool,
    /// Whether pointer types state their pointee: always in DXIL, and sometimes in LLVM 15 and 16.
    pub has_typed_pointers: bool,
    /// What modern bitcode names as its producer; empty if that is not known.
    pub producer: Name<'a>,
    /// `source_filename`; empty for none.
    pub source_name: Name<'a>,
    /// The target triple; empty for none.
    pub triple: Name<'a>,
    /// The data layout; empty for none.
    pub data_layout: Name<'a>,
    /// The names of the synchronization scopes, by number.
    pub sync_scopes: List<'a, Name<'a>>,
    /// The types.
    pub types: Types<'a>,
    /// The constants that initializers and metadata use. Functions have their own.
    pub constants: Values<'a>,
    /// Variables and functions.
    pub globals: Table<'a, GlobalId, Global<'a>>,
    /// The attribute lists.
    pub attributes: Attributes<'a>,
    /// The metadata.
    pub metadata: Metadata<'a>,
    /// The code of the defined functions, in the order of their ids. It is empty within [`Self::with_bodies`].
    pub bodies: List<'a, Body<'a>>,
}

impl<'a> Module<'a> {
    /// An empty module.
    pub fn new(arena: &'a Arena, dialect: Dialect) -> Self {
        Self {
            arena,
            dialect,
            is_dialect_known: true,
            has_typed_pointers: dialect == Dialect::Dxil,
            producer: b"",
            source_name: b"",
            triple: b"",
            data_layout: b"",
            sync_scopes: arena.collect([&b"singlethread"[..], b""]),
            types: Types::new(arena),
            constants: Values::new(arena),
            globals: Table::new(arena),
            attributes: Attributes::new(arena),
            metadata: Metadata::new(arena),
            bodies: arena.list(),
        }
    }

    /// Whether this is DXIL.
    #[inline]
    pub fn is_dxil(&self) -> bool {
        self.dialect == Dialect::Dxil
    }

    /// Lends `work` the bodies apart from the rest of the module, whose own list of them is empty meanwhile.
    pub fn with_bodies<T>(&mut self, work: impl FnOnce(&mut Self, &mut List<'a, Body<'a>>) -> T) -> T {
        let mut bodies = std::mem::replace(&mut self.bodies, self.arena.list());
        let result = work(self, &mut bodies);
        self.bodies = bodies;
        result
    }

    /// Whether there is enough code, in enough functions, to pay for sharing them out among threads.
    pub fn is_worth_threads(&self) -> bool {
        self.bodies.len() > 1 && self.bodies.iter().map(|body| body.count()).sum::<usize>() > 20_000
    }

    /// The form that a pointer to `pointee` has in this module.
    #[inline]
    pub fn pointer_form(&self, pointee: TypeId, space: u32) -> Type<'a> {
        Type::Pointer { pointee: self.has_typed_pointers.then_some(pointee), space }
    }

    /// The type of a pointer to `pointee`: typed or opaque, as the module has them.
    pub fn pointer_type(&mut self, pointee: TypeId, space: u32) -> TypeId {
        self.types.intern(self.pointer_form(pointee, space))
    }

    /// Adds an external function, in the C convention.
    pub fn add_function(
        &mut self,
        name: Name<'a>,
        ty: TypeId,
        attributes: AttributeList,
        is_defined: bool,
    ) -> GlobalId {
        let pointer = self.pointer_type(ty, 0);
        self.globals.push(Global::new(
            name,
            GlobalKind::Function { convention: 0, attributes, is_defined },
            ty,
            pointer,
        ))
    }

    /// Adds an internal variable that can be written. `initializer` is a row of [`Self::constants`].
    pub fn add_variable(&mut self, name: Name<'a>, space: u32, initializer: Value) -> GlobalId {
        let ty = self.constants.ty(initializer);
        let kind = GlobalKind::Variable {
            initializer: Some(initializer),
            is_constant: false,
            is_externally_initialized: false,
            thread_local: 0,
        };
        let pointer = self.pointer_type(ty, space);
        self.globals.push(Global { linkage: Linkage::INTERNAL, ..Global::new(name, kind, ty, pointer) })
    }

    /// The global called `name`.
    pub fn find_global(&self, name: &[u8]) -> Option<GlobalId> {
        let is_match = |global: &Global<'_>| global.name == name && global.kind != GlobalKind::Removed;
        self.globals.iter().find(|(_, global)| is_match(global)).map(|(id, _)| id)
    }

    /// Where in [`Self::bodies`] the code of `function` is.
    pub fn body_index(&self, function: GlobalId) -> Option<usize> {
        self.bodies.binary_search_by_key(&function, |body| body.function).ok()
    }

    /// The code of `function`.
    pub fn body_of(&self, function: GlobalId) -> Option<&Body<'a>> {
        Some(&self.bodies[self.body_index(function)?])
    }

    /// The bits of the integer or float that the metadata `id` wraps.
    pub fn metadata_bits(&self, id: MdId) -> Option<u64> {
        self.constants.bits(self.metadata.constant(id)?)
    }

    /// The global that the metadata `id` wraps.
    pub fn metadata_global(&self, id: MdId) -> Option<GlobalId> {
        self.constants.as_global(self.metadata.constant(id)?)
    }

    /// Whether `inst` only carries debug info.
    #[inline]
    pub fn is_debug_inst(&self, body: &Body<'_>, inst: Value) -> bool {
        body.op(inst) == Op::DebugRecord
            || body.callee(inst).is_some_and(|callee| self.globals[callee].name.starts_with(b"llvm.dbg."))
    }
}
