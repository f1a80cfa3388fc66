//! Attributes of functions, parameters and calls, held as bitcode groups them.

use super::{Name, TypeId};
use crate::arena::{Arena, List};
use crate::error::{Error, Result};

/// The slot of a function's own attributes. Slot 0 is the result's, and slot `n` that of parameter `n - 1`.
pub const FUNCTION_SLOT: u32 = u32::MAX;

/// LLVM's number for an attribute in bitcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AttributeKind(pub u32);

#[allow(missing_docs, reason = "LLVM's own names")]
impl AttributeKind {
    pub const BY_VAL: Self = Self(3);
    pub const NO_DUPLICATE: Self = Self(12);
    pub const NO_RETURN: Self = Self(17);
    pub const NO_UNWIND: Self = Self(18);
    pub const READ_NONE: Self = Self(20);
    pub const READ_ONLY: Self = Self(21);
    pub const STRUCT_RET: Self = Self(29);
    pub const OPTIMIZE_NONE: Self = Self(37);
    pub const CONVERGENT: Self = Self(43);
    pub const ARG_MEM_ONLY: Self = Self(45);
    pub const STRICT_FP: Self = Self(54);
    pub const WILL_RETURN: Self = Self(61);
    pub const MEMORY: Self = Self(86);
}

/// One attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Attribute<'a> {
    /// `nounwind`
    Flag(AttributeKind),
    /// `align 4`
    Number(AttributeKind, u64),
    /// `"key"="value"`; the value may be empty.
    Text(Name<'a>, Name<'a>),
    /// `byval(T)`
    Type(AttributeKind, Option<TypeId>),
    /// `range(i32 0, 4)`: the width in bits, and the bounds.
    Range(AttributeKind, u32, [i64; 2]),
    /// `initializes((0, 4))`: the width in bits, and the bounds of each range.
    Ranges(AttributeKind, u32, &'a [[i64; 2]]),
}

impl Attribute<'_> {
    /// The attribute's number, unless it is text.
    pub fn kind(&self) -> Option<AttributeKind> {
        match *self {
            Self::Flag(kind) | Self::Number(kind, _) | Self::Type(kind, _) => Some(kind),
            Self::Range(kind, ..) | Self::Ranges(kind, ..) => Some(kind),
            Self::Text(..) => None,
        }
    }
}

/// The attributes of one slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AttributeGroup<'a> {
    /// See [`FUNCTION_SLOT`].
    pub slot: u32,
    /// The attributes.
    pub attributes: &'a [Attribute<'a>],
}

/// All attributes of a function or call: one more than a position in [`Attributes::lists`], as in bitcode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct AttributeList(pub u16);

impl AttributeList {
    /// No attributes.
    pub const EMPTY: Self = Self(0);
}

/// The attribute lists of a module.
#[derive(Clone)]
pub struct Attributes<'a> {
    lists: List<'a, &'a [AttributeGroup<'a>]>,
}

impl<'a> Attributes<'a> {
    /// No lists.
    pub fn new(arena: &'a Arena) -> Self {
        Self { lists: arena.list() }
    }

    /// All lists but the empty one.
    pub fn lists(&self) -> &[&'a [AttributeGroup<'a>]] {
        &self.lists
    }

    /// Adds a list, even if an equal one is there.
    pub fn push(&mut self, groups: &'a [AttributeGroup<'a>]) -> Result<AttributeList> {
        self.lists.push(groups);
        let number = u16::try_from(self.lists.len());
        number.map(AttributeList).map_err(|_| Error::damaged("more attribute lists than the limit of 65,535"))
    }

    /// The list of these groups, which is added if it is new.
    pub fn intern(&mut self, groups: &[AttributeGroup<'a>]) -> Result<AttributeList> {
        match self.lists.iter().position(|&known| known == groups) {
            _ if groups.is_empty() => Ok(AttributeList::EMPTY),
            Some(index) => Ok(AttributeList(index as u16 + 1)),
            None => self.push(self.lists.allocator().copy(groups)),
        }
    }

    /// The groups of `list`.
    pub fn groups(&self, list: AttributeList) -> &'a [AttributeGroup<'a>] {
        usize::from(list.0).checked_sub(1).map_or(&[], |index| self.lists[index])
    }

    /// The attributes of one slot of `list`.
    pub fn of_slot(&self, list: AttributeList, slot: u32) -> &'a [Attribute<'a>] {
        self.groups(list).iter().find(|group| group.slot == slot).map_or(&[], |group| group.attributes)
    }

    /// The attribute of this kind in one slot of `list`.
    pub fn find(&self, list: AttributeList, slot: u32, kind: AttributeKind) -> Option<Attribute<'a>> {
        self.of_slot(list, slot).iter().copied().find(|attribute| attribute.kind() == Some(kind))
    }

    /// Whether the function slot of `list` has an attribute of this kind.
    pub fn has(&self, list: AttributeList, kind: AttributeKind) -> bool {
        self.find(list, FUNCTION_SLOT, kind).is_some()
    }

    /// The value of the text attribute `key` in the function slot of `list`.
    pub fn text(&self, list: AttributeList, key: &str) -> Option<Name<'a>> {
        self.of_slot(list, FUNCTION_SLOT).iter().find_map(|attribute| match *attribute {
            Attribute::Text(known, value) if known == key.as_bytes() => Some(value),
            _ => None,
        })
    }
}
