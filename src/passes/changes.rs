//! The kinds of change that a step can make, by which the schedule knows what else to run.

bitflags::bitflags! {
    /// What a step has changed, or what can give it work.
    #[derive(Clone, Copy, PartialEq)]
    pub struct Changes: u8 {
        /// Values have become simpler, code has moved, or edges have gone.
        const CODE = 1;
        /// Values have lost users.
        const USES = 2;
        /// Values have changed between integer and float, or variables have become values that can be either.
        const TYPES = 4;
        /// Phis have other inputs, or empty blocks have gone. That makes no other instruction simpler.
        const PHIS = 8;
    }
}

impl Changes {
    /// These changes if `has_happened`, or else none.
    pub fn when(self, has_happened: bool) -> Self {
        if has_happened { self } else { Self::empty() }
    }
}
