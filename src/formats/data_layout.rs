//! The address spaces that a data layout makes the default, and that files may therefore leave out.

/// LLVM's highest address space.
pub const MAX_SPACE: u32 = (1 << 24) - 1;

/// The address space of functions.
pub fn program_space(data_layout: &[u8]) -> u32 {
    space(data_layout, b"P")
}

/// The address space of stack slots.
pub fn stack_space(data_layout: &[u8]) -> u32 {
    space(data_layout, b"A")
}

fn space(data_layout: &[u8], letter: &[u8]) -> u32 {
    let number = |part: &[u8]| std::str::from_utf8(part.strip_prefix(letter)?).ok()?.parse().ok();
    data_layout.split(|&byte| byte == b'-').find_map(number).unwrap_or(0)
}
