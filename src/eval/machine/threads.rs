//! Which threads of a dispatch the lanes stand for.

use crate::dxil::Entry;
use crate::eval::cell::{LANES, Lanes};
use crate::eval::inputs::Inputs;

pub struct Threads {
    /// The lanes that run at all.
    pub lanes: Lanes,
    pub wave_size: u64,
    pub group_size: [u64; 3],
    pub group: [u64; 3],
    /// The flattened id of lane 0 in its group.
    first: u64,
}

impl Default for Threads {
    fn default() -> Self {
        Self { lanes: Lanes(1), wave_size: 4, group_size: [1; 3], group: [0; 3], first: 0 }
    }
}

impl Threads {
    /// A wave at the start of a group, at its end, or somewhere within.
    pub fn choose(entry: Option<&Entry<'_>>, inputs: &Inputs<'_>) -> Self {
        const ANY_SIZES: [[u32; 3]; 4] = [[8, 1, 1], [64, 1, 1], [8, 8, 1], [4, 4, 4]];
        let choose = |key: u64, count| inputs.choose(!key, count);
        let declared = entry.and_then(|entry| entry.threads);
        let group_size = declared.unwrap_or(ANY_SIZES[choose(0, 4) as usize]).map(|size| size.clamp(1, 1024).into());
        let (least, most) = entry.and_then(|entry| entry.wave_size).unwrap_or((8, 128));
        let wave_size = (u64::from(least) << choose(1, 5)).min(most.into()).max(4);
        let waves = group_size.iter().product::<u64>().div_ceil(LANES as u64);
        let first = [0, 0, waves - 1, choose(2, waves)][choose(3, 4) as usize] * LANES as u64;
        // With fewer lanes, fewer runs end early because one of them meets an undefined value.
        let count = [1, 4, 8, 8, 8, 8][choose(4, 6) as usize].min(wave_size);
        let groups = [1, 1, 3, 64][choose(5, 4) as usize];
        let group = [6, 7, 8].map(|key| choose(key, groups));
        Self { lanes: Lanes(u8::MAX >> (LANES as u64 - count)), wave_size, group_size, group, first }
    }

    pub fn flattened_id(&self, lane: usize) -> u64 {
        (self.first + lane as u64) % self.group_size.iter().product::<u64>()
    }

    /// `axis` is below 3.
    pub fn id_in_group(&self, lane: usize, axis: usize) -> u64 {
        self.flattened_id(lane) / self.group_size[..axis].iter().product::<u64>() % self.group_size[axis]
    }

    /// `axis` is below 3.
    pub fn global_id(&self, lane: usize, axis: usize) -> u64 {
        self.group[axis] * self.group_size[axis] + self.id_in_group(lane, axis)
    }
}
