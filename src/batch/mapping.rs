//! Large inputs are mapped, not read. This makes that safe when another process cuts the file short.
//!
//! Windows refuses to shorten a mapped file. Unix allows it, and kills whoever then touches the lost pages.
//! There a handler puts zeros in their place and marks the mapping, so that the result is thrown away.

use std::fs::File;
use std::ops::Deref;

use memmap2::{Mmap, MmapOptions};

pub(super) struct Mapping {
    // Before `map`, so that it is dropped first: the addresses may be reused at once.
    #[cfg(unix)]
    watch: guard::Watch,
    map: Mmap,
}

impl Mapping {
    /// Maps the first `len` bytes. Gives nothing if the file is to be read instead.
    pub fn new(file: &File, len: usize) -> Option<Self> {
        // SAFETY: the pages stay readable whatever becomes of the file (see above). If another process writes to
        // it, the bytes change under their readers, which check their bounds; the caller then sees by the file's
        // time that it changed, and drops the result.
        let map = unsafe { MmapOptions::new().len(len).map(file) }.ok()?;
        Some(Self {
            #[cfg(unix)]
            watch: guard::Watch::new(&map)?,
            map,
        })
    }

    /// Whether some of the bytes were lost, and read as zeros.
    pub fn lost_pages(&self) -> bool {
        #[cfg(unix)]
        return self.watch.faulted();
        #[cfg(not(unix))]
        false
    }
}

impl Deref for Mapping {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.map
    }
}

#[cfg(unix)]
mod guard {
    use std::ffi::{c_int, c_void};
    use std::sync::OnceLock;
    use std::sync::atomic::Ordering::SeqCst;
    use std::sync::atomic::{AtomicBool, AtomicUsize};
    use std::{mem, ptr};

    /// A signal handler can take no lock, so the mappings are in a fixed table of atomics.
    static SLOTS: [Slot; 256] = [const { Slot::free() }; 256];
    static PREVIOUS: OnceLock<libc::sigaction> = OnceLock::new();

    struct Slot {
        start: AtomicUsize,
        len: AtomicUsize,
        faulted: AtomicBool,
    }

    impl Slot {
        const fn free() -> Self {
            Self { start: AtomicUsize::new(0), len: AtomicUsize::new(0), faulted: AtomicBool::new(false) }
        }
    }

    /// While this lives, a fault in its mapping does not end the process.
    pub struct Watch(&'static Slot);

    impl Watch {
        pub fn new(mapped: &[u8]) -> Option<Self> {
            PREVIOUS.get_or_init(install);
            let start = mapped.as_ptr() as usize;
            let slot = SLOTS.iter().find(|slot| slot.start.compare_exchange(0, start, SeqCst, SeqCst).is_ok())?;
            slot.faulted.store(false, SeqCst);
            slot.len.store(mapped.len(), SeqCst);
            Some(Self(slot))
        }

        pub fn faulted(&self) -> bool {
            self.0.faulted.load(SeqCst)
        }
    }

    impl Drop for Watch {
        fn drop(&mut self) {
            self.0.len.store(0, SeqCst);
            self.0.start.store(0, SeqCst);
        }
    }

    fn install() -> libc::sigaction {
        // SAFETY: zeros are a valid `sigaction`, and the handler has the signature that SA_SIGINFO asks for.
        unsafe {
            let (mut action, mut previous): (libc::sigaction, libc::sigaction) = mem::zeroed();
            action.sa_sigaction = on_bus_error as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO;
            libc::sigaction(libc::SIGBUS, &action, &mut previous);
            previous
        }
    }

    extern "C" fn on_bus_error(signal: c_int, info: *mut libc::siginfo_t, _context: *mut c_void) {
        // SAFETY: the kernel hands a handler with SA_SIGINFO a valid `info`.
        let address = unsafe { (*info).si_addr() } as usize;
        for slot in &SLOTS {
            let (start, len) = (slot.start.load(SeqCst), slot.len.load(SeqCst));
            // The second load tells a slot that changed hands between the first two.
            if address.wrapping_sub(start) < len && slot.start.load(SeqCst) == start {
                slot.faulted.store(true, SeqCst);
                let flags = libc::MAP_FIXED | libc::MAP_PRIVATE | libc::MAP_ANON;
                // SAFETY: the range is the very mapping that the faulting thread borrows, so it is ours and
                // stays mapped. `mmap` is a plain system call, which takes no lock of the process.
                if unsafe { libc::mmap(start as *mut c_void, len, libc::PROT_READ, flags, -1, 0) } != libc::MAP_FAILED {
                    return;
                }
            }
        }
        // Not ours. The access faults again on return, and whoever handled this signal before gets it.
        if let Some(previous) = PREVIOUS.get() {
            // SAFETY: `previous` came from `sigaction`, which a handler may call.
            unsafe { libc::sigaction(signal, previous, ptr::null_mut()) };
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::hint::black_box;
    use std::io::Write;

    use super::*;

    #[test]
    fn a_file_that_shrinks_while_mapped_reads_as_zeros_and_says_so() {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(&vec![7; 1 << 20]).unwrap();
        let mapping = Mapping::new(&file, 1 << 20).unwrap();
        assert_eq!((black_box(&mapping)[500_000], mapping.lost_pages()), (7, false));
        file.set_len(100).unwrap();
        assert_eq!(black_box(black_box(&mapping)[900_000]), 0);
        assert!(mapping.lost_pages());
    }
}
