//! Writes a layer: the files of a new volume, or those that a patch adds to one.

use rayon::prelude::*;

use super::answers::written;
use super::family::Family;
use super::front::{Shader, Span};
use super::interner::Interner;
use super::parse::Parsed;
use super::similarity::{Stored, plan};
use super::sizes::{Account, Section};
use super::train::train;
use crate::pack::catalog::Catalog;
use crate::pack::coding::Statistics;
use crate::pack::coding::range::RangeEncoder;
use crate::pack::error::{Allowance, Result};
use crate::pack::table::{Given, SIZE_BITS, TableCoder};
use crate::pack::template::{Table, Token};
use crate::pack::volume::{Ancestors, FILE_BYTES, Header, Layer, RESIDENT_TOKEN_BYTES, Volume, code_count};

/// A layer is full at any of these. They bound the writer's memory, and the reader's time to load a volume.
const MAX_TOKENS: usize = 1 << 25;
const MAX_FIELDS: usize = 1 << 21;
const MAX_FILES: usize = 1 << 14;

/// What a patch finds in a volume.
struct Base {
    coder: TableCoder,
    roots: Vec<u32>,
    statistics: Option<Statistics>,
    stored: Stored,
    parents: Vec<Option<usize>>,
}

/// A layer that is being filled.
#[derive(Default)]
pub struct Filling {
    interner: Interner,
    base: Option<Base>,
    /// The tokens of the volume's files so far, and then those of the new ones.
    files: Vec<Vec<Token>>,
    /// The own bytes and the spans of each new file.
    extras: Vec<(Vec<u8>, Vec<Span>)>,
    new_tokens: usize,
}

/// A layer that has been written.
pub struct Written {
    pub size_bits: u32,
    pub tables: Vec<u8>,
    pub files: Vec<u8>,
    /// For each file as it is stored, which it was among those that were added.
    pub order: Vec<usize>,
}

impl Filling {
    /// A further layer for a volume.
    pub fn after(layers: &[Layer]) -> Result<Self> {
        let (mut volume, coder) = Volume::load(layers)?;
        let tokens =
            |ancestors: &mut Ancestors, number| volume.tokens(layers, number, ancestors).map(<[Token]>::to_vec);
        let files =
            (0..volume.files.len()).into_par_iter().map_init(Ancestors::default, tokens).collect::<Result<_>>()?;
        let mut interner = Interner::default();
        for (id, template) in (0..).zip(&coder.table.templates) {
            interner.push(template.kind, template.class, coder.table.fields(id));
        }
        let (depths, parents) = volume.files.iter().map(|file| (file.depth, file.parent)).unzip();
        let stored = Stored { resident_count: volume.resident_spans.len(), depths };
        let base = Base { coder, roots: volume.catalog.roots, statistics: volume.statistics.pop(), stored, parents };
        Ok(Self { interner, base: Some(base), files, ..Self::default() })
    }

    pub fn len(&self) -> usize {
        self.extras.len()
    }

    pub fn is_full(&self) -> bool {
        // A volume may double with its patches.
        let (table, slack) = (&self.interner.table, 1 + usize::from(self.base.is_some()));
        self.new_tokens >= MAX_TOKENS
            || table.field_count() + table.len() >= slack * MAX_FIELDS
            || self.files.len() >= slack * MAX_FILES
    }

    pub fn add(&mut self, shader: Shader) {
        let Shader { table, mut tokens, own_bytes, spans } = shader;
        let mut ids = vec![None; table.len()];
        for row in tokens.iter_mut().filter(|token| token.is_row()) {
            *row = Token::row(row.class(), self.interner.import(&table, row.template(), &mut ids));
        }
        tokens.shrink_to_fit();
        self.new_tokens += tokens.len();
        self.files.push(tokens);
        self.extras.push((own_bytes, spans));
    }

    pub fn write(self, account: &mut Account) -> Result<Written> {
        let Self { interner: Interner { table, .. }, base, mut files, extras, .. } = self;
        let (mut allowance, mut encoder, is_first) = (Allowance::unlimited(), RangeEncoder::new(), base.is_none());
        let size_bits = ((table.field_count() + 1).ilog2() + 2).clamp(*SIZE_BITS.start(), *SIZE_BITS.end());
        let Base { mut coder, mut roots, statistics: inherited, stored, parents } = match base {
            Some(base) => base,
            None => {
                let coder = TableCoder::new(size_bits, &mut allowance)?;
                Base { coder, roots: Vec::new(), statistics: None, stored: Stored::default(), parents: Vec::new() }
            }
        };
        let first_new = parents.len();
        let mut plan = plan(&files, &stored);
        plan.parents[..first_new].copy_from_slice(&parents);
        let spans = |file: usize| extras[file - first_new].1.as_slice();

        // The templates are stored in the order of their first rows, which gives them their final ids.
        let mut ids = Vec::from_iter((0..table.len()).map(|id| (id < coder.table.len()).then_some(id as u32)));
        let new_roots = find_roots(&table, &ids, &files, &plan.order);
        code_count(&mut coder.mixer, &mut encoder, new_roots.iter().map(Vec::len).sum());
        let mut first_roots = Vec::new();
        for (&file, rows) in plan.order.iter().zip(&new_roots) {
            first_roots.push(roots.len());
            for &row in rows {
                let (before, given) = (encoder.bits(), &mut Given { table: &table, ids: &mut ids });
                roots.push(coder.code(&mut encoder, &mut allowance, Some((given, files[file][row].template())))?);
                account.add_bits(section_at(spans(file), row), encoder.bits() - before);
            }
        }
        files[first_new..].par_iter_mut().flatten_iter().filter(|token| token.is_row()).for_each(|row| {
            *row = Token::row(row.class(), ids[row.template() as usize].unwrap_or_default());
        });

        let catalog = Catalog::new(&coder.table, roots);
        let family = Family::new(&files, &plan, first_new, first_roots);
        let parsed = family.parse_all(&catalog, inherited.as_ref());
        let trained = train(&parsed);

        let mixer = &mut coder.mixer;
        let inherited = inherited.filter(|inherited| !trained.pays_against(inherited, &parsed));
        if is_first {
            code_count(mixer, &mut encoder, plan.resident_count);
            allowance.charge(family.residents.tokens.len(), RESIDENT_TOKEN_BYTES)?;
        } else {
            code_count(mixer, &mut encoder, inherited.is_none().into());
        }
        let before = encoder.bits();
        let statistics = match inherited {
            Some(inherited) => inherited,
            None => {
                Statistics::code(mixer, &mut encoder, &mut allowance, |family, level| &trained.families[family][level])?
            }
        };
        account.add_bits(Section::Statistics, encoder.bits() - before);

        let coded = Vec::from_par_iter(
            parsed.par_iter().zip(&plan.order).map(|(parsed, &file)| code_file(parsed, spans(file), &statistics)),
        );
        let mut numbers = Vec::from_iter(0..files.len());
        (first_new..).zip(&plan.order).for_each(|(number, &file)| numbers[file] = number);
        let (mut header, mut bytes) = (Header::default(), Vec::new());
        for ((&file, (rows, bits)), new_roots) in plan.order.iter().zip(coded).zip(&new_roots) {
            let (parent, own_bytes) = (plan.parents[file].map(|parent| numbers[parent]), &extras[file - first_new].0);
            let own = Header { parent, new_roots: new_roots.len(), own_len: own_bytes.len(), rows_len: rows.len() };
            header = own.code(mixer, &mut encoder, numbers[file], &header)?;
            bytes.extend(own_bytes.iter().chain(&rows));
            for (span, bits) in spans(file).iter().zip(bits) {
                account.add(span.section, span.bytes, span.own_bytes);
                account.add_bits(span.section, bits);
            }
        }
        allowance.charge(plan.order.len(), FILE_BYTES)?;
        let mut tables = encoder.finish();
        tables.resize(tables.len().max(allowance.bytes_needed()), 0);
        Ok(Written { size_bits, tables, files: bytes, order: plan.order.iter().map(|file| file - first_new).collect() })
    }
}

/// For each file in `order`, its rows whose templates have no id yet, and are not inside that of an earlier such row.
fn find_roots(table: &Table, ids: &[Option<u32>], files: &[Vec<Token>], order: &[usize]) -> Vec<Vec<usize>> {
    let (mut is_known, mut waiting) = (Vec::from_iter(ids.iter().map(Option::is_some)), Vec::new());
    let mut is_root = |row: Token| {
        let is_new = row.is_row() && !is_known[row.template() as usize];
        waiting.extend(is_new.then_some(row.template()));
        while let Some(template) = waiting.pop() {
            if !std::mem::replace(&mut is_known[template as usize], true) {
                waiting.extend(table.fields(template).iter().filter_map(|field| field.child()));
            }
        }
        is_new
    };
    order.iter().map(|&file| (0..files[file].len()).filter(|&row| is_root(files[file][row])).collect()).collect()
}

fn span_at(spans: &[Span], token: usize) -> usize {
    spans.partition_point(|span| span.first_token <= token) - 1
}

fn section_at(spans: &[Span], token: usize) -> Section {
    spans[span_at(spans, token)].section
}

/// The bytes of a file's rows, and how many bits of them each of its spans takes.
fn code_file(parsed: &Parsed, spans: &[Span], statistics: &Statistics) -> (Vec<u8>, Vec<f64>) {
    let (mut encoder, mut bits) = (RangeEncoder::new(), Vec::new());
    let start_of = |span: &Span| {
        let step = parsed.steps.partition_point(|step| step.0 < span.first_token);
        parsed.steps.get(step).map_or(parsed.answers.len(), |step| step.1)
    };
    let ends = spans[1..].iter().map(start_of).chain([parsed.answers.len()]);
    for (start, end) in [0].into_iter().chain(ends.clone()).zip(ends) {
        let before = encoder.bits();
        written(&parsed.answers[start..end], statistics).for_each(|answer| answer.write(statistics, &mut encoder));
        bits.push(encoder.bits() - before);
    }
    (encoder.finish(), bits)
}
