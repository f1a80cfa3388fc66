//! Checks and makes the digests of a group of shaders, side by side.

use super::input::container_in;
use super::slot::Slot;
use super::{Digest, Signature};
use crate::arena::Arena;
use crate::formats::container::{Container, Message, Program, Variant, finish_all, set_digest, tag};

/// The hash of each message, with its key.
fn hash_all<'a, 'm>(arena: &'a Arena, messages: impl Iterator<Item = Message<'m>>) -> &'a [(usize, Digest)] {
    let mut messages = arena.collect(messages);
    finish_all(&mut messages);
    arena.collect(messages.iter_mut().map(|message| (message.key, Digest(message.finish())))).leak()
}

/// Finds what the digest of each input says.
pub(super) fn check_digests(arena: &Arena, inputs: &[impl AsRef<[u8]>], slots: &mut [Slot]) {
    let containers = arena.slice(inputs.iter().map(|input| container_in(input.as_ref())));
    for (slot, container) in slots.iter_mut().zip(containers) {
        slot.signature = container.and_then(|container| container.digest().marker());
    }
    // A shader with several outputs is listed once for each, and is hashed once.
    let repeats = |index: usize| index > 0 && std::ptr::eq(inputs[index].as_ref(), inputs[index - 1].as_ref());
    let hashed =
        containers.iter().enumerate().filter(|&(index, _)| slots[index].signature.is_none() && !repeats(index));
    let messages =
        hashed.filter_map(|(index, container)| Some(Variant::Retail.message(container.as_ref()?.bytes(), index)));
    for &(index, digest) in hash_all(arena, messages) {
        let signature = |container: Container<'_>| {
            if container.digest() == digest { Signature::Signed } else { container.signature() }
        };
        slots[index].signature = containers[index].map(signature);
    }
    for index in (0..inputs.len()).filter(|&index| repeats(index)) {
        slots[index].signature = slots[index - 1].signature;
    }
}

/// Makes the pending hashes of each output. The digest covers the `HASH` part, so it comes second.
pub(super) fn seal(arena: &Arena, slots: &[Slot], outputs: &mut [u8]) {
    let place = |index: usize| slots[index].output.clone();
    let bitcode = (0..slots.len()).filter(|&index| slots[index].pending.shader_hash).filter_map(|index| {
        let program = Program::parse(container_in(&outputs[place(index)])?.find(tag::PROGRAM)?).ok()?;
        Some(Message::md5(program.bitcode, index))
    });
    for &(index, digest) in hash_all(arena, bitcode) {
        let output = &mut outputs[place(index)];
        if let Some(hash) = container_in(output).and_then(|container| container.shader_hash()) {
            output[hash.start..][..digest.0.len()].copy_from_slice(&digest.0);
        }
    }
    let unsigned = (0..slots.len()).filter(|&index| slots[index].pending.digest);
    // A container's digest does not cover the bytes after its end.
    let message = |index| Some(Variant::Retail.message(container_in(&outputs[place(index)])?.bytes(), index));
    for &(index, digest) in hash_all(arena, unsigned.filter_map(message)) {
        set_digest(&mut outputs[place(index)], digest);
    }
}
