//! The report of a run, as JSON or as a page. `docs/cook.md` gives the schema.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use hashbrown::HashMap;
use serde::Serialize;
use serde_json::json;

use super::output::publish_one;
use super::{Census, Error, Facts, Origin, Record, Status, Summary, path_text};
use crate::Options;

/// Rises when a field is removed or changes its meaning.
const SCHEMA: u32 = 1;
const PAGE: &str = include_str!("report.html");
/// Where the page takes its data.
const PLACEHOLDER: &str = "{\"data\":null}";

/// The form of a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReportFormat {
    /// For programs.
    Json,
    /// One page that needs nothing else. Its charts need [`Cook::inspect`](super::Cook::inspect).
    Html,
}

/// A report in the making. Its rows wait in a temporary file; only their names stay in memory, for sorting.
pub struct Report {
    path: PathBuf,
    format: ReportFormat,
    spool: io::Result<BufWriter<File>>,
    spooled: u64,
    rows: Vec<Row>,
    census: Census,
}

struct Row {
    input: Box<str>,
    variant: usize,
    /// Equal for shaders with the same contents.
    key: Option<u128>,
    bytes: u64,
    offset: u64,
    len: usize,
}

#[derive(Serialize)]
struct JsonRow<'a> {
    input: &'a str,
    output: Option<String>,
    #[serde(flatten)]
    facts: &'a Facts,
    origin: Origin,
    written: bool,
    seconds: f64,
}

impl Report {
    /// An empty report. Nothing is at `path` until [`finish`](Self::finish).
    pub fn new(path: &Path, format: ReportFormat) -> Self {
        let spool = tempfile::tempfile().map(BufWriter::new);
        Self { path: path.to_owned(), format, spool, spooled: 0, rows: Vec::new(), census: Census::default() }
    }

    /// Adds a file. An error is kept for [`finish`](Self::finish).
    pub fn add(&mut self, record: &Record) {
        self.census.add(record);
        if let Err(error) = self.spool_row(record) {
            self.spool = Err(error);
        }
    }

    fn spool_row(&mut self, record: &Record) -> io::Result<()> {
        let Ok(spool) = &mut self.spool else { return Ok(()) };
        let input = path_text(&record.input);
        let seconds = record.timings.iter().map(|timing| timing.time).sum::<std::time::Duration>().as_secs_f64();
        let mut facts = record.facts.clone();
        if let Some(failure) = &record.failure {
            facts.reason = Some(format!("{}{}", failure.place, failure.cause).into());
        }
        let row = match self.format {
            ReportFormat::Json => {
                let (output, origin, written) =
                    (record.output.as_deref().map(path_text), record.origin, record.written);
                serde_json::to_string(&JsonRow { input: &input, output, facts: &facts, origin, written, seconds })?
            }
            ReportFormat::Html => {
                let stage = record.info.as_ref().and_then(|info| info.stage).map(|stage| stage.name());
                let [bytes, instructions] =
                    [[facts.before.bytes, facts.after.bytes], [facts.before.instructions, facts.after.instructions]];
                let microseconds = (seconds * 1e6).round() as u64;
                let row = (&input, facts.status, &facts.reason, stage, bytes, instructions, microseconds);
                inert(&serde_json::to_string(&row)?)
            }
        };
        spool.write_all(row.as_bytes())?;
        let key = record.key.filter(|_| record.is_of_a_shader() && facts.status != Status::Failed);
        self.rows.push(Row {
            input: input.into(),
            variant: record.variant,
            key,
            bytes: facts.before.bytes,
            offset: self.spooled,
            len: row.len(),
        });
        self.spooled += row.len() as u64;
        Ok(())
    }

    /// Writes the report, with its files in the order of their names.
    pub fn finish(mut self, options: &Options, summary: &Summary) -> Result<(), Error> {
        self.rows.sort_by(|a, b| (&a.input, a.variant).cmp(&(&b.input, b.variant)));
        let originals = originals(&self.rows);
        for (row, _) in self.rows.iter().zip(&originals).filter(|(_, original)| original.is_some()) {
            self.census.duplicates.add(row.bytes);
        }
        let mut head = json!({
            "schema": SCHEMA,
            "version": env!("CARGO_PKG_VERSION"),
            "options": {
                "passes": options.passes.to_string(),
                "emit": options.emit.name(),
                "strip": options.strip.to_string(),
                "sign": options.sign,
                "verify": options.verify,
                "convert_dxbc": options.convert_dxbc,
            },
            "summary": summary,
        });
        let (before, after) = match self.format {
            ReportFormat::Json => ("", "\n"),
            ReportFormat::Html => {
                head["census"] = json!(self.census);
                PAGE.split_once(PLACEHOLDER).expect("the page has a placeholder")
            }
        };
        let head = inert(&head.to_string());
        let mut spool = self.spool.and_then(|spool| Ok(spool.into_inner()?)).map_err(Error::at(&self.path))?;
        let mut text = Vec::new();
        publish_one(&self.path, &mut |out| {
            write!(out, "{before}{},\"files\":[", &head[..head.len() - 1])?;
            for (index, row) in self.rows.iter().enumerate() {
                text.resize(row.len, 0);
                spool.seek(SeekFrom::Start(row.offset))?;
                spool.read_exact(&mut text)?;
                out.write_all(if index == 0 { b"\n" } else { b",\n" })?;
                // The row's last field is known only now, and goes before its closing bracket.
                let (fields, bracket) = text.split_at(row.len - 1);
                let name = if self.format == ReportFormat::Json { "\"duplicate_of\":" } else { "" };
                out.write_all(fields)?;
                write!(out, ",{name}{}", inert(&json!(originals[index]).to_string()))?;
                out.write_all(bracket)?;
            }
            write!(out, "\n]}}{after}")
        })
        .map_err(Error::at(&self.path))
    }
}

/// For each row, the input of the first row with the same contents, if that is another.
fn originals(rows: &[Row]) -> Vec<Option<&str>> {
    let mut firsts = HashMap::new();
    let mut first_of =
        |index, row: &Row| Some(*firsts.entry(row.key?).or_insert(index)).filter(|&first| first != index);
    rows.iter().enumerate().map(|(index, row)| first_of(index, row).map(|first| &*rows[first].input)).collect()
}

/// Whether a file that starts with these bytes is a report.
pub(super) fn is_report(start: &[u8]) -> bool {
    let has = |text: &str| memchr::memmem::find(start, text.as_bytes()).is_some();
    start.starts_with(b"{\"options\":{\"convert_dxbc\":") || has("<title>shaderkiln report</title>")
}

/// The same JSON without a `<`, so that no name can end the page's script element.
fn inert(json: &str) -> String {
    json.replace('<', "\\u003c")
}
