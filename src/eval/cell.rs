//! Values at run time, and the lanes that hold them.

use crate::ir::Scalar;

/// How many lanes run together: two quads.
pub const LANES: usize = 8;

const ODD: u64 = 0x9e37_79b9_7f4a_7c15;

/// A set of lanes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Lanes(pub u8);

impl Lanes {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u8::MAX);

    pub fn only(lane: usize) -> Self {
        Self(1 << lane)
    }

    pub fn without(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    /// The lanes that pass `test`.
    #[inline]
    pub fn filter(self, mut test: impl FnMut(usize) -> bool) -> Self {
        Self(self.into_iter().filter(|&lane| test(lane)).fold(0, |set, lane| set | 1 << lane))
    }

    pub fn contains(self, lane: usize) -> bool {
        self.0 >> lane & 1 != 0
    }

    #[inline]
    pub fn first(self) -> Option<usize> {
        (self.0 != 0).then(|| self.0.trailing_zeros() as usize)
    }
}

impl IntoIterator for Lanes {
    type Item = usize;
    type IntoIter = EachLane;

    fn into_iter(self) -> EachLane {
        EachLane(self)
    }
}

/// The lanes of a set, in rising order.
pub struct EachLane(Lanes);

impl Iterator for EachLane {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let lane = self.0.first()?;
        self.0.0 &= self.0.0 - 1;
        Some(lane)
    }
}

/// How little a value can be relied on. A result is as tainted as its worst operand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Taint(u8);

/// Each has the bits of those before it, so `|` gives the worse of two.
impl Taint {
    pub const DEFINED: Self = Self(0);
    pub const UNDEFINED: Self = Self(1);
    pub const POISON: Self = Self(3);
}

/// What a pointer points into. Every object has addresses of its own, so straying from one never reaches another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Object(pub u32);

impl Object {
    /// Where an integer, or a pointer found in an input, leads.
    pub const ANY: Self = Self(0);
    const SHARED: u32 = 1 << 31;
    const READ_ONLY: u32 = 1 << 30;

    /// Memory that the world outside can see, known by the same `key` before and after.
    pub fn shared(key: u64, is_read_only: bool) -> Self {
        Self(key as u32 >> 2 | Self::SHARED | if is_read_only { Self::READ_ONLY } else { 0 })
    }

    /// Whether this is a stack slot, or a global that only its lane sees.
    pub fn is_private(self) -> bool {
        self != Self::ANY && self.0 & Self::SHARED == 0
    }

    pub fn is_read_only(self) -> bool {
        self.0 & Self::READ_ONLY != 0
    }

    /// The first address. All private objects have the same, so that removing one does not move the others.
    pub fn base(self) -> u64 {
        if self.is_private() { 0x1000_0000 } else { 0x2000_0000 + (u64::from(self.0 & 0xfff) << 16) }
    }
}

/// One scalar or pointer. A tainted one still has bits, which are arbitrary.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cell {
    pub bits: u64,
    pub object: Object,
    pub taint: Taint,
}

impl Cell {
    #[inline]
    pub fn new(bits: u64) -> Self {
        Self { bits, ..Self::default() }
    }

    /// A pointer to the start of `object`.
    pub fn start_of(object: Object) -> Self {
        Self { bits: object.base(), object, taint: Taint::DEFINED }
    }

    /// A value that is not defined, with bits that are unlikely to be right by chance.
    pub fn junk(taint: Taint, ty: Scalar, salt: u64) -> Self {
        Self::new(mix(salt, 0x6a75_6e6b) & ty.mask()).tainted(taint)
    }

    #[inline]
    pub fn tainted(self, taint: Taint) -> Self {
        Self { taint: self.taint.max(taint), ..self }
    }

    /// This pointer, `bytes` further on.
    pub fn offset(self, bytes: u64) -> Self {
        Self { bits: self.bits.wrapping_add(bytes), ..self }
    }

    /// A hash of `self` and `other`, as tainted as either.
    #[inline]
    pub fn mixed(self, other: Self) -> Self {
        Self::new(mix(self.bits, other.bits)).tainted(self.taint.max(other.taint))
    }
}

/// One scalar or pointer, in every lane.
#[derive(Clone, Copy, Default)]
pub struct Column {
    pub bits: [u64; LANES],
    pub objects: [Object; LANES],
    taints: [u8; LANES],
}

impl Column {
    /// `cell` in every lane.
    #[inline]
    pub fn filled(cell: Cell) -> Self {
        Self { bits: [cell.bits; LANES], objects: [cell.object; LANES], taints: [cell.taint.0; LANES] }
    }

    #[inline]
    pub fn get(&self, lane: usize) -> Cell {
        Cell { bits: self.bits[lane], object: self.objects[lane], taint: Taint(self.taints[lane]) }
    }

    #[inline]
    pub fn set(&mut self, lane: usize, cell: Cell) {
        (self.bits[lane], self.objects[lane], self.taints[lane]) = (cell.bits, cell.object, cell.taint.0);
    }

    /// Gives `lanes` what they have in `source`.
    #[inline]
    pub fn take(&mut self, source: &Self, lanes: Lanes) {
        match lanes {
            Lanes::ALL => *self = *source,
            _ => lanes.into_iter().for_each(|lane| self.set(lane, source.get(lane))),
        }
    }

    /// Whether no lane is tainted.
    #[inline]
    pub fn is_defined(&self) -> bool {
        self.taints == [0; LANES]
    }

    #[inline]
    pub fn copy_taints(&mut self, other: &Self) {
        self.taints = other.taints;
    }

    /// Makes each lane at least as tainted as it is in `other`.
    #[inline]
    pub fn taint_with(&mut self, other: &Self) {
        self.taints = (u64::from_ne_bytes(self.taints) | u64::from_ne_bytes(other.taints)).to_ne_bytes();
    }

    /// Takes `other` into this hash, lane by lane. Only [`mix`] spreads the result over all its bits.
    #[inline]
    pub fn absorb(&mut self, other: &Self) {
        for lane in 0..LANES {
            self.bits[lane] = (self.bits[lane].rotate_left(29) ^ other.bits[lane]).wrapping_mul(ODD);
        }
        self.taint_with(other);
    }
}

/// The worst taint among `cells`.
#[inline]
pub fn worst(cells: impl IntoIterator<Item = Cell>) -> Taint {
    cells.into_iter().map(|cell| cell.taint).max().unwrap_or_default()
}

/// A hash of two numbers that is the same on every host, so that a seed repeats a run anywhere.
#[inline]
pub fn mix(first: u64, second: u64) -> u64 {
    let scramble = |bits: u64| (bits ^ bits >> 31).wrapping_mul(ODD);
    let bits = scramble(scramble(scramble(first.wrapping_add(ODD)) ^ second));
    bits ^ bits >> 32
}

/// A hash of a name.
pub fn mix_name(name: &[u8]) -> u64 {
    name.iter().fold(0, |hash, &byte| mix(hash, byte.into()))
}
