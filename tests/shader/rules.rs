//! `check` accepts each shader in `corpora/rules`, and names the rule that each of its edits breaks.

use shaderkiln::dxil::rules::Rule;
use shaderkiln::{ErrorKind, Optimizer, Outcome};

const SHADERS: [&str; 5] = [
    include_str!("../../corpora/rules/pixel.ll"),
    include_str!("../../corpora/rules/geometry.ll"),
    include_str!("../../corpora/rules/library.ll"),
    include_str!("../../corpora/rules/mesh.ll"),
    include_str!("../../corpora/rules/amplification.ll"),
];

#[test]
fn every_rule_rejects_a_small_broken_case() {
    let mut optimizer = Optimizer::new();
    let mut untested = Rule::ALL.to_vec();
    for file in SHADERS.map(|file| file.replace("\r\n", "\n")) {
        let (header, shader) = file.split_once("\n\n").unwrap();
        assert_eq!(optimizer.check(shader.as_bytes()), Ok(Outcome::Unchanged));
        for (name, edits) in header.lines().filter_map(|line| line.strip_prefix("; breaks ")?.split_once(": ")) {
            let rule = *Rule::ALL.iter().find(|rule| format!("{rule:?}") == name).unwrap();
            let broken = edits.split(" && ").fold(shader.to_owned(), |text, edit| {
                let (old, new) = edit.split_once(" => ").unwrap();
                text.replacen(old, &new.replace(" | ", "\n"), 1)
            });
            let error = optimizer.check(broken.as_bytes()).expect_err(edits);
            assert!(error.kind() == ErrorKind::Damaged && error.cause().ends_with(rule.text()), "{edits}: {error}");
            untested.retain(|&other| other != rule);
        }
    }
    assert_eq!(untested, []);
}
