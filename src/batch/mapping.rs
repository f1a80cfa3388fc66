//! Maps large inputs into memory, if the caller chooses that.
//!
//! Windows refuses to shorten a mapped file. Unix allows it, and kills whoever then touches the lost pages. There a
//! signal handler puts zeros in their place and marks the mapping, so that the result is thrown away.

use std::fs::File;
use std::ops::Deref;

use memmap2::{Mmap, MmapOptions};

/// Whether large inputs are mapped into memory. By default they are read.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mapping {
    is_allowed: bool,
}

impl Mapping {
    /// Maps inputs of 1 MiB or more, which saves copying them. On Unix, the first one installs a handler for `SIGBUS`
    /// that stays for the life of the process. It passes on every fault that is not in such an input.
    ///
    /// # Safety
    /// No other process may write to an input during the run. A change that is noticed afterwards fails the file, but
    /// by then its bytes have changed under a shared reference.
    pub unsafe fn large_files() -> Self {
        Self { is_allowed: true }
    }

    /// Maps the first `len` bytes. Gives nothing if the file is to be read instead.
    pub(super) fn map(self, file: &File, len: usize) -> Option<MappedFile> {
        // SAFETY: whoever allowed mapping has promised that the file does not change.
        let map = self.is_allowed.then(|| unsafe { MmapOptions::new().len(len).map(file) })?.ok()?;
        Some(MappedFile {
            #[cfg(unix)]
            watch: guard::Watch::new(&map)?,
            map,
        })
    }
}

pub(super) struct MappedFile {
    // Before `map`, so that it is dropped first: the addresses may be reused at once.
    #[cfg(unix)]
    watch: guard::Watch,
    map: Mmap,
}

impl MappedFile {
    /// Whether some of the bytes were lost, and read as zeros.
    pub fn lost_pages(&self) -> bool {
        #[cfg(unix)]
        return self.watch.faulted();
        #[cfg(not(unix))]
        false
    }
}

impl Deref for MappedFile {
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
            // Runtimes such as Go's run on small stacks, and ask this of every handler.
            action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
            libc::sigaction(libc::SIGBUS, &action, &mut previous);
            previous
        }
    }

    extern "C" fn on_bus_error(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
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
        if let Some(previous) = PREVIOUS.get() {
            pass_on(previous, signal, info, context);
        }
    }

    /// Hands a fault that is not ours to the handler that was there before, and stays installed.
    fn pass_on(previous: &libc::sigaction, signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
        type Handler = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);
        // SAFETY: `previous` came from `sigaction`, which a handler may call. Its flags say which signature its
        // handler has.
        unsafe {
            match previous.sa_sigaction {
                // The access faults again on return, and that ends the process.
                libc::SIG_DFL | libc::SIG_IGN => _ = libc::sigaction(signal, previous, ptr::null_mut()),
                handler if previous.sa_flags & libc::SA_SIGINFO != 0 => {
                    mem::transmute::<usize, Handler>(handler)(signal, info, context);
                }
                handler => mem::transmute::<usize, extern "C" fn(c_int)>(handler)(signal),
            }
        }
    }

    #[test]
    fn a_fault_that_is_not_ours_goes_to_the_earlier_handler() {
        static SEEN: AtomicUsize = AtomicUsize::new(0);
        extern "C" fn plain(signal: c_int) {
            SEEN.fetch_add(signal as usize, SeqCst);
        }
        extern "C" fn with_info(_: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
            SEEN.fetch_add(context.addr(), SeqCst);
        }
        for (handler, flags) in [(plain as *const (), 0), (with_info as *const (), libc::SA_SIGINFO)] {
            // SAFETY: zeros are a valid `sigaction`.
            let mut previous: libc::sigaction = unsafe { mem::zeroed() };
            (previous.sa_sigaction, previous.sa_flags) = (handler as usize, flags);
            pass_on(&previous, 7, ptr::null_mut(), ptr::without_provenance_mut(100));
        }
        assert_eq!(SEEN.load(SeqCst), 107);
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
        let mapping = Mapping { is_allowed: true }.map(&file, 1 << 20).unwrap();
        assert!(Mapping::default().map(&file, 1 << 20).is_none());
        assert_eq!((black_box(&mapping)[500_000], mapping.lost_pages()), (7, false));
        file.set_len(100).unwrap();
        assert_eq!(black_box(black_box(&mapping)[900_000]), 0);
        assert!(mapping.lost_pages());
    }
}
