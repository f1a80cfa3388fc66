//! `check` accepts each shader in `corpora/rules` and its near misses, and names the rule that each other edit breaks.

use shaderkiln::dxil::rules::Rule;
use shaderkiln::{ErrorKind, Optimizer, Outcome};

const SHADERS: [&str; 8] = [
    include_str!("../../corpora/rules/pixel.ll"),
    include_str!("../../corpora/rules/geometry.ll"),
    include_str!("../../corpora/rules/hull.ll"),
    include_str!("../../corpora/rules/library.ll"),
    include_str!("../../corpora/rules/resources.ll"),
    include_str!("../../corpora/rules/mesh.ll"),
    include_str!("../../corpora/rules/amplification.ll"),
    include_str!("../../corpora/rules/node.ll"),
];

/// For each line of the files' headers that starts with `claim`: its rule, its edits and the edited shader.
fn cases(claim: &str) -> Vec<(Rule, String, String)> {
    let mut cases = Vec::new();
    for file in SHADERS.map(|file| file.replace("\r\n", "\n")) {
        let (header, shader) = file.split_once("\n\n").unwrap();
        assert_eq!(Optimizer::new().check(shader.as_bytes()), Ok(Outcome::Unchanged));
        for (name, edits) in header.lines().filter_map(|line| line.strip_prefix(claim)?.split_once(": ")) {
            let rule = *Rule::ALL.iter().find(|rule| format!("{rule:?}") == name).unwrap();
            let edited = edits.split(" && ").fold(shader.to_owned(), |text, edit| {
                let (old, new) = edit.split_once(" => ").unwrap();
                assert!(text.contains(old), "{old}");
                text.replacen(old, &new.replace(" | ", "\n"), 1)
            });
            cases.push((rule, edits.to_owned(), edited));
        }
    }
    cases
}

#[test]
fn every_rule_rejects_a_small_broken_case() {
    let mut untested = Rule::ALL.to_vec();
    for (rule, edits, broken) in cases("; breaks ") {
        let error = Optimizer::new().check(broken.as_bytes()).expect_err(&edits);
        assert!(error.kind() == ErrorKind::Damaged && error.cause().ends_with(rule.text()), "{edits}: {error}");
        untested.retain(|&other| other != rule);
    }
    assert_eq!(untested, []);
}

#[test]
fn near_misses_are_accepted() {
    let cases = cases("; keeps ");
    assert!(!cases.is_empty());
    for (_, edits, shader) in cases {
        assert_eq!(Optimizer::new().check(shader.as_bytes()), Ok(Outcome::Unchanged), "{edits}");
    }
}
