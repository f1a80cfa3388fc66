//! Runs a hot loop with the instructions that this processor turns out to have.

/// Says whether the running code may use BMI2. It is a constant in each copy of a loop, so asking costs nothing.
#[derive(Clone, Copy)]
pub struct Processor {
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code))]
    has_bmi2: bool,
}

impl Processor {
    /// Any processor at all.
    pub const PORTABLE: Self = Self { has_bmi2: false };

    /// The bits of `word` that `mask` picks, moved together at the low end, if one instruction can do that.
    #[inline(always)]
    #[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
    pub fn extract_bits(self, word: u64, mask: u64) -> Option<u64> {
        #[cfg(target_arch = "x86_64")]
        if self.has_bmi2 {
            // SAFETY: only `with_bit_instructions` sets the flag, once it has found BMI2.
            return Some(unsafe { std::arch::x86_64::_pext_u64(word, mask) });
        }
        None
    }

    /// `bits`, with only the lowest `count` of those that are set. The count is below 64.
    #[inline(always)]
    pub fn keep_lowest(self, bits: u64, count: usize) -> u64 {
        #[cfg(target_arch = "x86_64")]
        if self.has_bmi2 {
            // SAFETY: as above.
            return unsafe { std::arch::x86_64::_pdep_u64((1 << count) - 1, bits) };
        }
        bits ^ (0..count).fold(bits, |rest, _| rest & rest.wrapping_sub(1))
    }
}

/// Runs `work`, compiled for BMI2 where the processor has it: the shifts, masks and gathers that are most of decoding
/// and encoding bits then take one instruction each. `work` and what it calls must be `#[inline(always)]`.
#[inline(always)]
pub fn with_bit_instructions<T>(work: impl FnOnce(Processor) -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if *HAS_FAST_BMI2 {
        #[target_feature(enable = "bmi1,bmi2,lzcnt,popcnt")]
        fn enabled<T>(work: impl FnOnce(Processor) -> T) -> T {
            work(Processor { has_bmi2: true })
        }
        // SAFETY: the processor has been found to have these features.
        return unsafe { enabled(work) };
    }
    work(Processor::PORTABLE)
}

#[cfg(target_arch = "x86_64")]
static HAS_FAST_BMI2: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
    use std::arch::is_x86_feature_detected as has;
    // Before Zen 3, AMD ran `pext` in slow microcode. Only AMD has SSE4a, and Zen 3 brought VAES.
    has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt") && (!has!("sse4a") || has!("vaes"))
});
