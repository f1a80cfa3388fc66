//! The arithmetic operations that are spelled as calls: DXIL's `dx.op.*` and LLVM's `llvm.*` alike.
//!
//! A rule that asks for a [`Math`] serves both spellings. The table of DXIL's operations says which each of them is.

bitflags::bitflags! {
    struct Facts: u8 {
        const EXACT = 1;
        const COMMUTES = 2;
        const CHEAP = 4;
    }
}

macro_rules! operations {
    ($($math:ident $($name:literal)? [$($fact:ident)*],)*) => {
        /// An operation without effects, which works on each element of a vector by itself.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Math {
            $(#[doc = concat!("`", stringify!($math), "`" $(, ", which is `llvm.", $name, "`")?)] $math,)*
        }

        impl Math {
            /// The operation that a function called `name`, such as `llvm.smin.i32`, is.
            pub fn from_name(name: &[u8]) -> Option<Self> {
                let overloaded = std::str::from_utf8(name.strip_prefix(b"llvm.")?).ok()?;
                match overloaded.rsplit_once('.')?.0 {
                    $($($name => Some(Self::$math),)?)*
                    _ => None,
                }
            }

            #[inline]
            fn facts(self) -> Facts {
                match self {
                    $(Self::$math => Facts::empty()$(.union(Facts::$fact))*,)*
                }
            }
        }
    };
}

operations! {
    Abs "abs" [EXACT],
    SMax "smax" [EXACT COMMUTES CHEAP],
    SMin "smin" [EXACT COMMUTES CHEAP],
    UMax "umax" [EXACT COMMUTES CHEAP],
    UMin "umin" [EXACT COMMUTES CHEAP],
    MulAdd [EXACT COMMUTES],
    BitReverse "bitreverse" [EXACT],
    ByteSwap "bswap" [EXACT],
    CountOnes "ctpop" [EXACT],
    LeadingZeros "ctlz" [EXACT],
    TrailingZeros "cttz" [EXACT],
    FunnelLeft "fshl" [EXACT],
    FunnelRight "fshr" [EXACT],
    SAddSat "sadd.sat" [EXACT COMMUTES],
    UAddSat "uadd.sat" [EXACT COMMUTES],
    SSubSat "ssub.sat" [EXACT],
    USubSat "usub.sat" [EXACT],
    SAddOverflow "sadd.with.overflow" [EXACT COMMUTES],
    UAddOverflow "uadd.with.overflow" [EXACT COMMUTES],
    SSubOverflow "ssub.with.overflow" [EXACT],
    USubOverflow "usub.with.overflow" [EXACT],
    SMulOverflow "smul.with.overflow" [EXACT COMMUTES],
    UMulOverflow "umul.with.overflow" [EXACT COMMUTES],
    Expect "expect" [EXACT],
    FAbs "fabs" [EXACT CHEAP],
    Saturate [EXACT CHEAP],
    CopySign "copysign" [EXACT],
    Maximum "maximum" [EXACT],
    Minimum "minimum" [EXACT],
    // Given both zeros, a target may pick by position, so these do not commute.
    MaxNum "maxnum" [EXACT CHEAP],
    MinNum "minnum" [EXACT CHEAP],
    MaximumNum "maximumnum" [EXACT COMMUTES CHEAP],
    MinimumNum "minimumnum" [EXACT COMMUTES CHEAP],
    Floor "floor" [EXACT],
    Ceil "ceil" [EXACT],
    Trunc "trunc" [EXACT],
    Round "round" [EXACT],
    RoundEven "roundeven" [EXACT],
    Rint "rint" [EXACT],
    NearbyInt "nearbyint" [EXACT],
    Fma "fma" [EXACT COMMUTES],
    FMulAdd "fmuladd" [COMMUTES],
    Sqrt "sqrt" [],
    Sin "sin" [],
    Cos "cos" [],
    Tan "tan" [],
    Asin "asin" [],
    Acos "acos" [],
    Atan "atan" [],
    Sinh "sinh" [],
    Cosh "cosh" [],
    Tanh "tanh" [],
    Exp "exp" [],
    Exp2 "exp2" [],
    Log "log" [],
    Log2 "log2" [],
    Log10 "log10" [],
    Pow "pow" [],
}

impl Math {
    /// Whether every target gives the same bits, but for the special operands that `Math::fold` knows.
    #[inline]
    pub fn is_exact(self) -> bool {
        self.facts().contains(Facts::EXACT)
    }

    /// Whether the first two operands can change places.
    #[inline]
    pub fn is_commutative(self) -> bool {
        self.facts().contains(Facts::COMMUTES)
    }

    /// Whether it costs no more than an addition, so that it may run where it was skipped.
    #[inline]
    pub fn is_cheap(self) -> bool {
        self.facts().contains(Facts::CHEAP)
    }

    /// For an integer minimum or maximum: whether it is signed, and whether it is the maximum.
    #[inline]
    pub fn as_integer_extreme(self) -> Option<(bool, bool)> {
        match self {
            Self::SMax => Some((true, true)),
            Self::SMin => Some((true, false)),
            Self::UMax => Some((false, true)),
            Self::UMin => Some((false, false)),
            _ => None,
        }
    }
}
