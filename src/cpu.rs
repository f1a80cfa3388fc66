//! Runs a hot loop with the instructions that this processor turns out to have.

/// Runs `work`, compiled for BMI2 where the processor has it: variable shifts and masks, which are most of decoding
/// and encoding bits, then take one instruction each. `work` and what it calls must be `#[inline(always)]`.
#[inline(always)]
pub fn with_bit_instructions<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("bmi1") && is_x86_feature_detected!("bmi2") && is_x86_feature_detected!("lzcnt") {
        #[target_feature(enable = "bmi1,bmi2,lzcnt")]
        fn enabled<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: the processor has just been found to have these features.
        return unsafe { enabled(work) };
    }
    work()
}
