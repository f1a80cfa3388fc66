//! The closing summaries and tables, as text.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use indicatif::HumanCount;
use shaderkiln::batch::{Benchmark, Census, Share, Summary};
use shaderkiln::{Pass, Reason};

use super::console::printable;

/// The summary of `opt`.
pub fn cooked(summary: &Summary) -> String {
    let (files, before, after) = (&summary.files, &summary.before, &summary.after);
    let mut text = outcomes(summary, "unchanged", "passed through");
    text += &reasons("changed, with the same code", &summary.code_kept);
    let is_given = |reason: &str| summary.passed_through.contains_key(reason) || summary.code_kept.contains_key(reason);
    if is_given(&Reason::DebugInfo) || is_given(&Reason::NamesPdb) {
        text += "  Code that debug info or a PDB describes is kept. To have it optimized, give --strip debug.\n";
    }
    let notes = [
        (summary.left_out, "PDB", "left out"),
        (summary.wrong_digests, "wrong digest", "replaced"),
        (summary.pruned, "old output", "pruned"),
    ];
    text.extend(
        notes.iter().filter(|note| note.0 > 0).map(|(n, noun, done)| format!("  {} {done}\n", plural(*n, noun))),
    );
    if summary.verified > 0 || !summary.not_judged.is_empty() {
        text += &format!("  {} verified\n", HumanCount(summary.verified));
    }
    text += &reasons("not judged", &summary.not_judged);
    if files.shaders() > 0 {
        let row = |name: &str, before: u64, after: u64| {
            let change = match before {
                0 => String::new(),
                _ => format!("{:+.1}%", (after as f64 / before as f64 - 1.0) * 100.0),
            };
            vec![name.to_owned(), count(before), count(after), change]
        };
        let rows = [
            row("instructions", before.instructions, after.instructions),
            row("casts", before.casts, after.casts),
            row("bytes", before.bytes, after.bytes),
        ];
        text += &table(&["", "before", "after", ""], rows);
    }
    let saved = [
        (summary.duplicates, "from duplicates"),
        (summary.cache_hits, "from the cache"),
        (summary.up_to_date, "not rewritten"),
    ];
    text += &format!(
        "{} on {}: {} shaders/s, {:.1} MB/s",
        duration(summary.seconds),
        plural(summary.threads as u64, "thread"),
        count((files.shaders() as f64 / summary.seconds) as u64),
        before.bytes as f64 / 1e6 / summary.seconds,
    );
    saved.iter().filter(|saved| saved.0 > 0).fold(text, |text, (n, how)| format!("{text}; {} {how}", count(*n))) + "\n"
}

/// The summary of `check`.
pub fn checked(summary: &Summary) -> String {
    outcomes(summary, "sound", "not checked in full")
}

fn outcomes(summary: &Summary, unchanged: &str, passed_through: &str) -> String {
    let files = &summary.files;
    let counts = [
        (files.changed, "changed"),
        (files.unchanged, unchanged),
        (files.passed_through, passed_through),
        (files.not_a_shader, if files.not_a_shader == 1 { "not a shader" } else { "not shaders" }),
        (files.skipped, "skipped"),
    ];
    let counts: String = counts.iter().filter(|c| c.0 > 0).map(|(n, what)| format!("{} {what}, ", count(*n))).collect();
    let reasons = reasons(passed_through, &summary.passed_through);
    format!("{}: {counts}{} failed\n{reasons}", plural(files.total(), "file"), count(files.failed))
}

fn reasons(what: &str, counts: &BTreeMap<Cow<str>, u64>) -> String {
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, n)| Reverse(n));
    counts.iter().map(|(reason, n)| format!("  {} {what}: {}\n", count(**n), printable(reason))).collect()
}

/// The output of `stats`.
pub fn census(census: &Census) -> String {
    let row = |name: &str, share: &Share| {
        let percent = format!("{:.1}%", 100.0 * share.bytes as f64 / census.shaders.bytes.max(1) as f64);
        vec![printable(name), count(share.files), count(share.bytes), percent]
    };
    let mut rows = vec![row("shaders", &census.shaders), row("duplicates", &census.duplicates)];
    let kinds = census.kinds.iter().map(|(name, share)| (name.as_str(), share));
    for (name, share) in kinds.chain([("other files", &census.other_files), ("failed", &census.failed)]) {
        rows.extend((share.files > 0).then(|| row(name, share)[..3].to_vec()));
    }
    let sections = [
        ("Formats", &census.formats),
        ("Stages", &census.stages),
        ("Shader models", &census.models),
        ("Signatures", &census.signatures),
        ("Parts", &census.parts),
        ("Stripping would save", &census.strippable),
    ];
    for (title, shares) in sections.into_iter().filter(|section| !section.1.is_empty()) {
        let mut shares = Vec::from_iter(shares);
        shares.sort_by_key(|(_, share)| Reverse(share.bytes));
        rows.extend([vec![], vec![title.to_owned()]]);
        rows.extend(shares.into_iter().map(|(name, share)| row(&format!("  {name}"), share)));
    }
    let code = format!("{}, {}", plural(census.instructions, "instruction"), plural(census.casts, "cast"));
    format!("{}\n{code}\n", table(&["", "files", "bytes", "share"], rows))
}

/// The output of `bench`.
pub fn benchmark(benchmark: &Benchmark) -> String {
    if benchmark.shaders == 0 {
        return "Nothing to time: each file failed, was passed through or is no shader.\n".to_owned();
    }
    let rows = benchmark.steps.iter().chain([&benchmark.total]).map(|speed| {
        vec![
            speed.name.to_owned(),
            format!("{:.3}", speed.seconds * 1e3),
            count(speed.shaders_per_second as u64),
            format!("{:.1}", speed.megabytes_per_second),
            format!("{:.2}", speed.nanoseconds_per_instruction),
        ]
    });
    let left_out =
        if benchmark.left_out > 0 { format!(" ({} more left out)", benchmark.left_out) } else { String::new() };
    format!(
        "{}{left_out}, {}, {}; median of {} on one thread\n{}",
        plural(benchmark.shaders, "shader"),
        plural(benchmark.bytes, "byte"),
        plural(benchmark.instructions, "instruction"),
        plural(benchmark.repeats as u64, "warm run"),
        table(&["step", "ms", "shaders/s", "MB/s", "ns/instruction"], rows)
    )
}

/// The output of `passes`.
pub fn passes() -> String {
    let width = Pass::ALL.iter().map(|pass| pass.name().len()).max().unwrap_or(0);
    let rows: String = Pass::ALL.iter().map(|pass| format!("{:width$}  {}\n", pass.name(), pass.summary())).collect();
    let pipeline: Vec<_> = Pass::DEFAULT.iter().map(Pass::to_string).collect();
    format!("{rows}\nThe default pipeline: {}\n", pipeline.join(","))
}

/// Columns as wide as their cells: the first set left, the others right.
pub fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let rows: Vec<Vec<String>> =
        [header.iter().map(|&cell| cell.to_owned()).collect()].into_iter().chain(rows).collect();
    let width = |column: usize| rows.iter().filter_map(|row| row.get(column)).map(String::len).max().unwrap_or(0);
    let cell = |(column, cell): (usize, &String)| match column {
        0 => format!("{cell:<0$}", width(0)),
        _ => format!("{cell:>0$}", width(column) + 3),
    };
    rows.iter().map(|row| row.iter().enumerate().map(cell).collect::<String>().trim_end().to_owned() + "\n").collect()
}

pub fn count(n: u64) -> String {
    HumanCount(n).to_string()
}

pub fn plural(n: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(n), if n == 1 { "" } else { "s" })
}

pub fn duration(seconds: f64) -> String {
    if seconds < 1.0 { format!("{:.1} ms", seconds * 1e3) } else { format!("{seconds:.2} s") }
}

#[test]
fn the_default_pipeline_is_printed_with_its_options() {
    let listing = passes();
    let printed = listing.trim_end().rsplit_once(' ').unwrap().1;
    assert_eq!(printed.parse(), Ok(shaderkiln::Passes::Default));
}
