//! The cases under `corpora/passes`.
//!
//! A case starts with `; passes: a,b` and ends with its expected output, as comments after `; expected:`. That holds
//! the functions that changed, and any other line that is new. A function whose name starts with `keep_` must not
//! change, and every other one must. DXIL operations and their usual types need no declaration.
//!
//! After each pass the module must pass the verifier, break no new rule of DXIL, and behave as it did.

use std::fmt::Write as _;
use std::path::Path;

use shaderkiln::arena::Arena;
use shaderkiln::dxil::rules;
use shaderkiln::eval::{self, Comparison};
use shaderkiln::formats::text;
use shaderkiln::{Emit, Passes};

use crate::{Checked, convert, for_each_case, is_blessing, listing, require_same};

const MARKER: &str = "; expected:\n";

const DX_TYPES: [(&str, &str); 20] = [
    ("Handle", "i8*"),
    ("ResBind", "i32, i32, i32, i8"),
    ("ResourceProperties", "i32, i32"),
    ("ResRet.f16", "half, half, half, half, i32"),
    ("ResRet.f32", "float, float, float, float, i32"),
    ("ResRet.f64", "double, double, double, double, i32"),
    ("ResRet.i16", "i16, i16, i16, i16, i32"),
    ("ResRet.i32", "i32, i32, i32, i32, i32"),
    ("ResRet.i64", "i64, i64, i64, i64, i32"),
    ("CBufRet.f16", "half, half, half, half"),
    ("CBufRet.f32", "float, float, float, float"),
    ("CBufRet.f64", "double, double"),
    ("CBufRet.i16", "i16, i16, i16, i16"),
    ("CBufRet.i32", "i32, i32, i32, i32"),
    ("CBufRet.i64", "i64, i64"),
    ("Dimensions", "i32, i32, i32, i32"),
    ("splitdouble", "i32, i32"),
    ("twoi32", "i32, i32"),
    ("fouri32", "i32, i32, i32, i32"),
    ("i32c", "i32, i1"),
];

#[test]
fn passes_give_the_expected_code() {
    for_each_case("passes", check);
}

fn check(path: &Path, file: &str) -> Checked {
    let (source, expected) = file.split_once(MARKER).unwrap_or((file, ""));
    let passes = source.lines().next().and_then(|line| line.strip_prefix("; passes:"));
    let passes: Passes = passes.ok_or("the first line must be `; passes: ...`")?.trim().parse()?;
    let input = with_dx_types(source);
    let stages = match passes {
        Passes::List(list) => (1..=list.len()).map(|len| Passes::List(list[..len].to_vec())).collect(),
        Passes::Default => vec![Passes::Default],
    };
    let mut output = input.clone().into_bytes();
    for stage in stages {
        output = convert(input.as_bytes(), stage.clone(), Emit::Text)?;
        let shown = |fault| format!("after {stage}: {fault}\nin:\n{}", String::from_utf8_lossy(&output));
        require_equivalent(input.as_bytes(), &output).map_err(shown)?;
    }
    let changes = changes(&listing(input.as_bytes())?, &listing(&output)?)?;
    let actual: String = changes.lines().map(|line| format!("; {line}").trim_end().to_owned() + "\n").collect();
    if is_blessing() && actual != expected {
        return Ok(std::fs::write(path, format!("{}\n\n{MARKER}{actual}", source.trim_end()))?);
    }
    require_same(expected, &actual)
}

/// The types go last, so that errors keep their line numbers.
fn with_dx_types(source: &str) -> String {
    let mut input = source.to_owned();
    for (name, fields) in DX_TYPES {
        let name = format!("%dx.types.{name}");
        if source.contains(&name) && !source.contains(&format!("{name} = type")) {
            writeln!(input, "\n{name} = type {{ {fields} }}").unwrap();
        }
    }
    input
}

fn require_equivalent(input: &[u8], output: &[u8]) -> Checked {
    let arena = Arena::default();
    let (before, after) = (text::read(input, &arena)?, text::read(output, &arena)?);
    if before.is_dxil() && after.is_dxil() {
        let broken_before = rules::faults(&before);
        let is_new = |fault: &&rules::Fault| broken_before.iter().all(|old| old.rule != fault.rule);
        if let Some(fault) = rules::faults(&after).iter().find(is_new) {
            return Err(fault.describe(&after).into());
        }
    }
    match eval::compare(&before, &after, 0) {
        Comparison::Differs(difference) => Err(difference.into()),
        Comparison::Same | Comparison::NotJudged(_) => Ok(()),
    }
}

/// What is new in `after`, if the right functions have changed.
fn changes(before: &str, after: &str) -> Checked<String> {
    let old: Vec<_> = statements(before).map(without_numbers).collect();
    let mut changes = String::new();
    for statement in statements(after) {
        let has_changed = !old.contains(&without_numbers(statement));
        let first_line = statement.lines().next().unwrap_or_default();
        if statement.starts_with("define") && has_changed == first_line.contains(" @keep_") {
            return Err(format!("this must {}change:\n{statement}", if has_changed { "not " } else { "" }).into());
        }
        let is_boilerplate = statement.starts_with("declare") && statement.contains(" @dx.op.")
            || ["attributes", "%dx.types."].iter().any(|start| statement.starts_with(start));
        if has_changed && !is_boilerplate {
            changes += statement;
        }
    }
    Ok(changes)
}

/// The functions and the other lines of a listing, each with its newline.
fn statements(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let end = if rest.starts_with("define") { "\n}\n" } else { "\n" };
        let statement;
        (statement, rest) = rest.split_at(rest.find(end)? + end.len());
        Some(statement)
    })
}

/// Drops the numbers of attribute groups and metadata, which shift when another function changes.
fn without_numbers(statement: &str) -> String {
    statement
        .split_inclusive(['#', '!'])
        .map(|piece| piece.trim_start_matches(|it: char| it.is_ascii_digit()))
        .collect()
}
