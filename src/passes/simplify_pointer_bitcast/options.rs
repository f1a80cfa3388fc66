//! The options of `simplify-pointer-bitcast`.

use std::fmt;
use std::str::FromStr;

/// What stands between the angle brackets of `simplify-pointer-bitcast<...>`, apart by semicolons.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Options {
    /// `untyped-pointers`: the consumer has untyped pointers, so the address spaces that they cover are left alone.
    pub untyped_pointers: bool,
    /// The `N` of `spv-version=1.N`. From 1.4, untyped pointers cover local memory too.
    pub spirv_minor: u8,
    /// `cl-kernel-arg-info`: an argument that its users do not type takes the type in `!kernel_arg_type`.
    pub kernel_arg_info: bool,
    /// `long-vector`: there, vectors of more than four lanes are arrays.
    pub long_vector: bool,
}

impl Options {
    /// No option is given.
    pub const NONE: Self = Self { untyped_pointers: false, spirv_minor: 0, kernel_arg_info: false, long_vector: false };

    /// Whether pointers into `space` need no type. The numbers are clspv's.
    pub(super) fn is_untyped(self, space: u32) -> bool {
        const GLOBAL: u32 = 1;
        const CONSTANT: u32 = 2;
        const LOCAL: u32 = 3;
        const UNIFORM: u32 = 6;
        const PUSH_CONSTANT: u32 = 9;
        self.untyped_pointers
            && (matches!(space, GLOBAL | CONSTANT | UNIFORM | PUSH_CONSTANT) || space == LOCAL && self.spirv_minor >= 4)
    }
}

impl FromStr for Options {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut options = Self::NONE;
        for option in text.split(';').filter(|option| !option.is_empty()) {
            match (option, option.strip_prefix("spv-version=1.").map(str::parse)) {
                ("untyped-pointers", _) => options.untyped_pointers = true,
                ("cl-kernel-arg-info", _) => options.kernel_arg_info = true,
                ("long-vector", _) => options.long_vector = true,
                (_, Some(Ok(minor @ 0..=6))) => options.spirv_minor = minor,
                _ => {
                    return Err(format!(
                        "simplify-pointer-bitcast has no option {option:?}; it has untyped-pointers, \
                         spv-version=1.0 to 1.6, cl-kernel-arg-info and long-vector"
                    ));
                }
            }
        }
        Ok(options)
    }
}

/// The text that parses to these options.
impl fmt::Display for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let version = format!("spv-version=1.{}", self.spirv_minor);
        let all = [
            (self.untyped_pointers, "untyped-pointers"),
            (self.spirv_minor > 0, &version),
            (self.kernel_arg_info, "cl-kernel-arg-info"),
            (self.long_vector, "long-vector"),
        ];
        f.write_str(&all.iter().filter(|(is_set, _)| *is_set).map(|&(_, text)| text).collect::<Vec<_>>().join(";"))
    }
}
