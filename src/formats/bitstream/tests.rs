use super::Encoding::{Array, Blob, Char6, Fixed, Literal, Vbr};
use super::*;
use crate::arena::Arena;
use crate::cpu::{Processor, with_bit_instructions};
use crate::error::Result;

const MIXED: Abbreviation = Abbreviation { id: 4, encodings: &[Literal(7), Vbr(6), Fixed(4), Vbr(8), Array, Vbr(6)] };
const TEXT: Abbreviation = Abbreviation { id: 5, encodings: &[Fixed(3), Array, Char6] };
const BYTES: Abbreviation = Abbreviation { id: 6, encodings: &[Literal(9), Blob] };
const PAIR: Abbreviation = Abbreviation { id: 7, encodings: &[Literal(2), Vbr(6), Vbr(6), Fixed(4), Fixed(7)] };

type Records = Vec<(u32, Vec<u64>, Vec<u8>)>;

/// A stream of one block of random records, with fields of every length, and those records.
fn random_stream(random: &mut fastrand::Rng) -> (Vec<u8>, Records) {
    let arena = Arena::default();
    let (mut writer, mut records) = (Writer::new(&arena, 0), Records::new());
    writer.fixed(0, 32);
    let block = writer.begin_block(8, 3);
    writer.define(&[MIXED, TEXT, BYTES, PAIR]);
    for _ in 0..20 {
        let count = random.usize(..if records.len() == 5 { 200 } else { 12 });
        let mut field = || random.u64(..) >> if random.bool() { random.u32(..64) } else { random.u32(48..64) };
        let (head, fields) = ([field(), field() & 15, field()], (0..count).map(|_| field()).collect::<Vec<_>>());
        writer.record(40, &fields);
        writer.abbreviated_array(MIXED, head, fields.iter().copied());
        writer.abbreviated_text(TEXT, [5], &CHAR6[..count.min(64)]);
        writer.abbreviated_blob(BYTES, [], &CHAR6[..count.min(64)]);
        let pair = [head[0], head[2], head[1], count as u64 % 128];
        writer.abbreviated(PAIR, pair);
        records.extend([
            (40, fields.clone(), vec![]),
            (7, [&head[..], &fields].concat(), vec![]),
            (5, CHAR6.iter().take(count).map(|&byte| byte.into()).collect(), vec![]),
            (9, vec![], CHAR6[..count.min(64)].to_vec()),
            (2, pair.to_vec(), vec![]),
        ]);
    }
    writer.end_block(block);
    (writer.bytes().to_vec(), records)
}

fn read(processor: Processor, bytes: &[u8]) -> Result<Records> {
    let (arena, mut records) = (Arena::default(), Records::new());
    for block in top_level_blocks(bytes) {
        let (mut entries, mut has_more) = (block?.entries(&BlockInfo::new(&arena)), true);
        while has_more {
            has_more = entries.visit_next(processor, |entry| {
                if let Entry::Record(record) = entry {
                    records.push((record.code, record.fields.to_vec(), record.blob.to_vec()));
                }
                Ok(())
            })?;
        }
    }
    Ok(records)
}

#[test]
fn what_is_written_is_read_with_and_without_special_instructions() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let (bytes, records) = random_stream(&mut random);
        assert_eq!(read(Processor::PORTABLE, &bytes).as_ref(), Ok(&records));
        assert_eq!(with_bit_instructions(|processor| read(processor, &bytes)), Ok(records));
    }
}

#[test]
fn a_stream_cut_anywhere_is_an_error() {
    let (bytes, _) = random_stream(&mut fastrand::Rng::with_seed(2));
    assert!((5..bytes.len()).all(|len| read(Processor::PORTABLE, &bytes[..len]).is_err()));
}
