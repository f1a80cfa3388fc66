//! What the fuzz targets share. A panic, a hang and a fault of kind `Internal` are findings.

use std::cell::RefCell;

use shaderkiln::formats::container::{Container, MAGIC, Variant, set_digest};
use shaderkiln::{Emit, ErrorKind, Optimizer, Options, Outcome, Pass, Passes, Result};

thread_local! {
    static OPTIMIZER: RefCell<Optimizer> = RefCell::default();
}

/// Takes `input` through the reader, the passes and the writer. What is written must be read back.
pub fn exercise(input: &[u8], options: &Options) {
    OPTIMIZER.with_borrow_mut(|optimizer| {
        optimizer.set_parallel(false);
        let result = unless_refused(optimizer.optimize(input, options));
        let Some(output) = result.filter(|result| result.outcome == Outcome::Changed) else { return };
        let output = output.bytes.to_vec();
        let copy = Options { passes: Passes::List(Vec::new()), ..Options::default() };
        if let Err(error) = optimizer.optimize(&output, &copy) {
            // Broken IR under a right digest can be listed as text, whose parser then refuses it.
            let was_sound = optimizer.check(input).is_ok_and(|outcome| outcome == Outcome::Unchanged);
            assert!(options.emit != Emit::Same && !was_sound, "the output cannot be read back: {error}");
        }
    });
}

/// Does one of the things that the command can do to a file. Its checksum chooses, so that mutations try them all.
pub fn exercise_somehow(input: &[u8], passes: Passes) {
    let options = Options { passes, convert_dxbc: true, ..Options::default() };
    let plain = Passes::List(Vec::new());
    match checksum(input) % 8 {
        0 => OPTIMIZER.with_borrow_mut(|optimizer| {
            unless_refused(optimizer.check(input));
            unless_refused(optimizer.inspect(input));
            unless_refused(optimizer.disassemble(input));
        }),
        1 => exercise(input, &Options { passes: plain, emit: Emit::Bitcode, ..options }),
        2 => exercise(input, &Options { passes: plain, emit: Emit::Text, ..options }),
        3 => specialize(input, &options),
        _ => exercise(input, &options),
    }
}

/// Bakes numbers into most fields of `input`. Those that do not fit their field are refused, and it stays open.
fn specialize(input: &[u8], options: &Options) {
    const NUMBERS: [&str; 6] = ["0", "1", "2", "7", "-1", "4294967295"];
    OPTIMIZER.with_borrow_mut(|optimizer| {
        optimizer.set_parallel(false);
        let Some(shader) = unless_refused(optimizer.prepare(input, options)) else { return };
        let mut permutation = shader.permutation();
        for (field, number) in shader.fields().iter().zip(NUMBERS.iter().cycle().skip(checksum(input) / 8 % 6)) {
            unless_refused(permutation.set(&field.name, number));
        }
        unless_refused(optimizer.specialize(&permutation));
    });
}

/// The default pipeline for half of all inputs, and a single pass for the others.
pub fn some_passes(input: &[u8]) -> Passes {
    let choice = checksum(input) / 8 % (2 * Pass::ALL.len());
    Pass::ALL.get(choice).map_or(Passes::Default, |&pass| Passes::List(vec![pass]))
}

fn checksum(input: &[u8]) -> usize {
    input.iter().map(|&byte| usize::from(byte)).sum()
}

/// `input` with a right digest if it is a container, so that a mutation gets past that check.
pub fn signed(input: &[u8]) -> Vec<u8> {
    let mut bytes = input.to_vec();
    if let Some(container) = input.starts_with(MAGIC).then(|| Container::parse(input).ok()).flatten() {
        set_digest(&mut bytes, Variant::Retail.digest(container.bytes()));
    }
    bytes
}

/// An input may be refused, but never for a fault of ours.
fn unless_refused<T>(result: Result<T>) -> Option<T> {
    result.inspect_err(|error| assert_ne!(error.kind(), ErrorKind::Internal, "{error}")).ok()
}
