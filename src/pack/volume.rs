//! A volume: files that share templates, statistics and resident files.
//!
//! An archive has one *layer* of each of its volumes, and a patch adds a layer to those that it touches. A layer is its
//! tables, and then the bytes of its files.

use std::ops::Range;

use super::catalog::Catalog;
use super::coding::{BitCoder, Mixer, RangeDecoder, Statistics, Topic, mix};
use super::emit::Programs;
use super::error::{Allowance, Error, Result, ensure};
use super::rows::{MAX_DEPTH, MAX_TOKENS, Residents, Start, Window};
use super::table::{SIZE_BITS, TableCoder};
use super::template::Token;

/// What a resident token is charged: itself, its place among the occurrences, and its renaming.
pub const RESIDENT_TOKEN_BYTES: usize = 12;
pub const FILE_BYTES: usize = 64;

#[derive(Clone, Copy)]
pub struct Layer<'a> {
    /// The size of the volume's mixer, as a power of two. Only that of the first layer counts.
    pub size_bits: u32,
    pub file_count: usize,
    pub tables: &'a [u8],
    pub files: &'a [u8],
}

/// What the tables say of a file.
#[derive(Clone, Copy, Default)]
pub struct Header {
    /// The number of the file that it is most like, which comes earlier in the volume.
    pub parent: Option<usize>,
    /// How many templates it is the first to use.
    pub new_roots: usize,
    pub own_len: usize,
    pub rows_len: usize,
}

impl Header {
    /// Codes the header of file `number`, which follows that of `last`.
    pub fn code(self, mixer: &mut Mixer, coder: &mut impl BitCoder, number: usize, last: &Self) -> Result<Self> {
        let mut code = |what: u32, near: usize, far: usize, value: usize| {
            let [near, far] = [near, far].map(|it| mix(what, usize::BITS - it.leading_zeros()));
            usize::try_from(mixer.number(coder, Topic::Files, [what, near, far, mix(near, far)], value as u64))
                .map_err(|_| Error::Damaged)
        };
        let parent = match code(
            0,
            last.parent.map_or(0, |parent| number - parent),
            0,
            self.parent.map_or(0, |parent| number - parent),
        )? {
            0 => None,
            distance => Some(number.checked_sub(distance).ok_or(Error::Damaged)?),
        };
        let new_roots = code(1, last.new_roots, parent.map_or(0, |parent| number - parent), self.new_roots)?;
        let own_len = code(2, last.own_len, 0, self.own_len)?;
        Ok(Self { parent, new_roots, own_len, rows_len: code(3, last.rows_len, new_roots, self.rows_len)? })
    }
}

/// Codes a count or a flag of a layer as a whole.
pub fn code_count(mixer: &mut Mixer, coder: &mut impl BitCoder, count: usize) -> usize {
    mixer.number(coder, Topic::Files, [u32::MAX; 4], count as u64).try_into().unwrap_or(usize::MAX)
}

pub struct File {
    pub parent: Option<usize>,
    /// How many of its ancestors are not resident.
    pub depth: usize,
    first_root: usize,
    /// Which of the volume's statistics it is coded with.
    statistics: usize,
    /// Its layer, and its two ranges of the bytes of that layer's files.
    layer: usize,
    own_bytes: Range<usize>,
    rows: Range<usize>,
}

/// Its methods take the layers that it was loaded from.
pub struct Volume {
    pub catalog: Catalog,
    pub programs: Programs,
    pub statistics: Vec<Statistics>,
    pub files: Vec<File>,
    pub residents: Residents,
    /// The positions of each resident file. They are the volume's first files.
    pub resident_spans: Vec<Range<usize>>,
}

/// The files whose tokens a window holds, each a child of the one before, and where each starts in it.
#[derive(Default)]
pub struct Ancestors {
    window: Window,
    files: Vec<(usize, usize)>,
}

impl Ancestors {
    /// Forgets the files, as is needed before a file of another volume is read.
    pub fn clear(&mut self) {
        self.files.clear();
        self.window.tokens.clear();
    }
}

impl Volume {
    /// Decodes the tables and the resident files. Also gives the state that a further layer is written with.
    pub fn load(layers: &[Layer]) -> Result<(Self, TableCoder)> {
        let size_bits = layers.first().map(|layer| layer.size_bits).filter(|bits| SIZE_BITS.contains(bits));
        let size_bits = size_bits.ok_or(Error::Damaged)?;
        let mut allowances = Vec::from_iter(layers.iter().map(|layer| Allowance::of(layer.tables)));
        let mut coder = TableCoder::new(size_bits, &mut allowances[0])?;
        let (mut roots, mut statistics, mut files, mut resident_count) = (Vec::new(), Vec::new(), Vec::new(), None);
        for (number, (layer, allowance)) in layers.iter().zip(&mut allowances).enumerate() {
            let (decoder, mut first_root) = (&mut RangeDecoder::new(layer.tables), roots.len());
            for _ in 0..code_count(&mut coder.mixer, decoder, 0) {
                roots.push(coder.code(decoder, allowance, None)?);
            }
            let mixer = &mut coder.mixer;
            let resident_count = *resident_count.get_or_insert_with(|| code_count(mixer, decoder, 0));
            if statistics.is_empty() || code_count(mixer, decoder, 0) != 0 {
                statistics.push(Statistics::code(mixer, decoder, allowance, |_, _| &[])?);
            }
            allowance.charge(layer.file_count, FILE_BYTES)?;
            let (mut header, mut end) = (Header::default(), 0);
            for _ in 0..layer.file_count {
                header = Header::default().code(mixer, decoder, files.len(), &header)?;
                let mut take = |len| {
                    ensure(len <= layer.files.len() - end)?;
                    end += len;
                    Ok(end - len..end)
                };
                let (parent, own_bytes, rows) = (header.parent, take(header.own_len)?, take(header.rows_len)?);
                let local_parent: Option<&File> = parent.filter(|&it| it >= resident_count).map(|it| &files[it]);
                let depth = local_parent.map_or(0, |parent| parent.depth + 1);
                ensure(depth <= MAX_DEPTH && header.new_roots <= roots.len() - first_root)?;
                files.push(File {
                    parent,
                    depth,
                    first_root,
                    statistics: statistics.len() - 1,
                    layer: number,
                    own_bytes,
                    rows,
                });
                first_root += header.new_roots;
            }
        }
        let (catalog, programs) = (Catalog::new(&coder.table, roots), Programs::new(&coder.table));
        let (residents, resident_spans) = Default::default();
        let mut volume = Self { catalog, programs, statistics, files, residents, resident_spans };
        volume.load_residents(layers, resident_count.unwrap_or(0), &mut allowances[0])?;
        Ok((volume, coder))
    }

    fn load_residents(&mut self, layers: &[Layer], count: usize, allowance: &mut Allowance) -> Result<()> {
        ensure(count <= self.files.len())?;
        let mut window = Window::default();
        for number in 0..count {
            window.tokens.clear();
            window.read(self.start(layers, number, 0..0))?;
            allowance.charge(window.tokens.len(), RESIDENT_TOKEN_BYTES)?;
            let start = self.residents.tokens.len();
            self.residents.push(&window.tokens);
            self.resident_spans.push(start..self.residents.tokens.len());
            ensure(self.residents.tokens.len() <= MAX_TOKENS)?;
        }
        Ok(())
    }

    /// `last_local` has the positions of the last file in the window.
    fn start<'s>(&'s self, layers: &[Layer<'s>], number: usize, last_local: Range<usize>) -> Start<'s> {
        let file = &self.files[number];
        let parent = file.parent.map_or(0..0, |parent| self.resident_spans.get(parent).cloned().unwrap_or(last_local));
        let (catalog, statistics, residents) = (&self.catalog, &self.statistics[file.statistics], &self.residents);
        Start {
            catalog,
            statistics,
            residents,
            bytes: &layers[file.layer].files[file.rows.clone()],
            parent,
            next_root: file.first_root,
        }
    }

    pub fn own_bytes<'a>(&self, layers: &[Layer<'a>], number: usize) -> &'a [u8] {
        let file = &self.files[number];
        &layers[file.layer].files[file.own_bytes.clone()]
    }

    /// The tokens of file `number`. Those of its ancestors that `ancestors` holds already are not decoded again.
    pub fn tokens<'s>(&'s self, layers: &[Layer], number: usize, ancestors: &'s mut Ancestors) -> Result<&'s [Token]> {
        if let Some(span) = self.resident_spans.get(number) {
            return Ok(&self.residents.tokens[span.clone()]);
        }
        let (mut wanted, depth) = ([number; MAX_DEPTH + 1], self.files[number].depth);
        (0..depth).rev().for_each(|at| wanted[at] = self.files[wanted[at + 1]].parent.unwrap_or(0));
        let Ancestors { window, files } = ancestors;
        let kept = files.iter().zip(&wanted[..=depth]).take_while(|(held, wanted)| held.0 == **wanted).count();
        if let Some(&(_, start)) = files.get(kept) {
            window.tokens.truncate(start);
        }
        files.truncate(kept);
        for &number in &wanted[kept..=depth] {
            let (first, start) = (self.residents.tokens.len(), window.tokens.len());
            let last_local = first + files.last().map_or(0, |last| last.1)..first + start;
            window.read(self.start(layers, number, last_local)).inspect_err(|_| window.tokens.truncate(start))?;
            files.push((number, start));
        }
        Ok(&window.tokens[files[depth].1..])
    }
}
