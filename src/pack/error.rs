//! Why an archive could not be read.

/// A result whose error is [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// Why an archive could not be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The bytes do not start as an archive does.
    #[error("not an archive")]
    NotAnArchive,
    /// A later release wrote it, in this version of the format.
    #[error("the archive has version {0} of the format, which needs a later release")]
    Version(u32),
    /// It fails its checksum, or breaks the format.
    #[error("the archive is damaged or cut short")]
    Damaged,
    /// It would take more memory than the format allows for an archive of its size.
    #[error("the archive claims more contents than its size allows")]
    TooDense,
    /// A patch came first.
    #[error("this is a patch: give its archive before it")]
    MissingArchive,
    /// What follows an archive is not the next of its patches.
    #[error("not the next patch of this archive")]
    WrongPatch,
    /// The caller's buffer is shorter than the file.
    #[error("the buffer is shorter than the file")]
    ShortBuffer,
    /// The entry was found in another archive.
    #[error("the entry is not of this archive")]
    ForeignEntry,
}

/// Fails with [`Error::Damaged`] unless `is_sound`.
#[inline]
pub(super) fn ensure(is_sound: bool) -> Result<()> {
    if is_sound { Ok(()) } else { Err(Error::Damaged) }
}

/// What compressed bytes may still expand to. A few bytes can claim any count, so each is charged before it is
/// allocated. A writer whose tables compress better than this allows pads them with zeros.
pub(super) struct Allowance(usize);

impl Allowance {
    /// Memory for each compressed byte.
    const RATIO: usize = 1024;

    pub fn of(compressed: &[u8]) -> Self {
        Self(compressed.len().saturating_mul(Self::RATIO))
    }

    /// For a writer, which only counts.
    #[cfg(feature = "batch")]
    pub fn unlimited() -> Self {
        Self(usize::MAX)
    }

    /// How many compressed bytes justify what an unlimited allowance has been charged.
    #[cfg(feature = "batch")]
    pub fn bytes_needed(&self) -> usize {
        (usize::MAX - self.0).div_ceil(Self::RATIO)
    }

    /// Takes `count` things of about `size` bytes each.
    pub fn charge(&mut self, count: usize, size: usize) -> Result<()> {
        self.0 = self.0.checked_sub(count.saturating_mul(size)).ok_or(Error::TooDense)?;
        Ok(())
    }
}
