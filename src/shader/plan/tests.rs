use super::*;

/// The facts that a few words describe.
fn facts(words: &str) -> Facts {
    let mut facts = Facts::plain(Format::Dxil);
    facts.signature = Some(Signature::Signed);
    for word in words.split_whitespace() {
        match word {
            "dxbc" => facts.format = Format::Dxbc,
            "bitcode" => (facts.format, facts.signature) = (Format::Bitcode, None),
            "text" => (facts.format, facts.signature) = (Format::Text, None),
            "unsigned" => facts.signature = Some(Signature::Unsigned),
            "wrong-digest" => facts.signature = Some(Signature::Wrong),
            "padded" => facts.irregularity = Some("padded"),
            "loose-bytes" => (facts.irregularity, facts.has_loose_bytes) = (Some("gaps"), true),
            "debug-part" => facts.in_parts |= Strip::DEBUG,
            "reflection-part" => facts.in_parts |= Strip::REFLECTION,
            "debug-in-module" => facts.in_module |= Strip::DEBUG,
            "reflection-in-module" => facts.in_module |= Strip::REFLECTION,
            "pdb-name" => facts.names_pdb = true,
            "placeholders" => facts.has_placeholders = true,
            "offline" => facts.obstacle = Some(Reason::OfflineLibrary),
            "newer" => facts.obstacle = Some(Reason::NewerVersion("newer")),
            "unreadable" => facts.obstacle = Some(Reason::Unreadable("alias".into())),
            "declined" => facts.obstacle = Some("flags".into()),
            "no-gain" => facts.gains_nothing = true,
            _ => panic!("{word} is no fact"),
        }
    }
    facts
}

fn options(words: &str) -> Options {
    let mut options = Options::default();
    for word in words.split_whitespace() {
        let (name, value) = word.split_once('=').unwrap_or((word, "true"));
        options.set(name, value).unwrap();
    }
    options
}

/// Facts, options, and the plan: its action, why the code is kept, and its signing. Or how its error starts.
const TABLE: &str = r#"
                                  |                     | Optimize, Renew
no-gain                           |                     | Copy, Renew
no-gain reflection-part           | strip=reflection    | Repack, Renew
no-gain reflection-in-module      | strip=reflection    | Reencode, Renew
no-gain                           | emit=ll             | Reencode, None
                                  | passes=none         | Reencode, Renew
                                  | passes=none sign    | Copy, Renew
declined reflection-part          | strip=reflection    | Repack, Unsupported("flags"), Renew
unsigned                          |                     | Optimize, None
unsigned                          | passes=none sign    | Repack, First
unsigned                          | emit=bc sign        | Optimize, None
wrong-digest                      |                     | byte 4: the digest does not match
wrong-digest                      | sign                | Optimize, First

debug-part                        |                     | Copy, DebugInfo, Renew
debug-part                        | passes=dce          | Copy, DebugInfo, Renew
debug-part reflection-part        | strip=reflection    | Repack, DebugInfo, Renew
debug-part pdb-name               | strip=debug         | Optimize, Renew
debug-part                        | emit=ll             | Optimize, None
pdb-name                          |                     | Copy, NamesPdb, Renew
pdb-name reflection-in-module     | strip=reflection    | Reencode, NamesPdb, Renew
text debug-in-module              |                     | Copy, DebugInfo, None
text debug-in-module              | passes=dce          | Optimize, None
text debug-in-module              | passes=default,dce  | Copy, DebugInfo, None
text debug-in-module              | strip=debug         | Optimize, None
text debug-in-module no-gain      | strip=debug         | Reencode, None
text                              | passes=none sign    | Copy, None

placeholders                      |                     | Copy, Placeholders, Renew
placeholders debug-part           | strip=debug         | Repack pinned, Placeholders, Renew
placeholders unsigned             | sign                | Repack pinned, Placeholders, First
placeholders reflection-in-module | strip=reflection    | cannot strip reflection from the module: placeholders
placeholders text debug-in-module | strip=debug         | Reencode, Placeholders, None
placeholders                      | emit=ll             | Reencode, Placeholders, None

newer debug-part                  | strip=debug         | Repack, NewerVersion("newer"), Renew
newer text debug-in-module        | strip=debug         | Reencode, NewerVersion("newer"), None
newer reflection-in-module        | strip=reflection    | cannot sign what cannot be checked: newer
newer unsigned                    | sign                | cannot sign what cannot be checked: newer
offline unsigned debug-part       | strip=debug         | Repack, OfflineLibrary, None
unreadable debug-part             | strip=debug         | Repack pinned, Unreadable("alias"), Renew
unreadable bitcode                | strip=debug         | Copy, Unreadable("alias"), None
unreadable bitcode debug-in-module| strip=debug         | cannot strip debug from the module: alias
unreadable bitcode                | emit=ll             | cannot write text: alias

padded                            |                     | Copy, IrregularContainer("padded"), Renew
padded debug-part                 | strip=debug         | Repack, IrregularContainer("padded"), Renew
padded unsigned                   | sign                | Repack, IrregularContainer("padded"), First
padded                            | emit=ll             | Optimize, None
loose-bytes debug-part            | strip=debug         | cannot rewrite a container that has data outside
loose-bytes                       | strip=debug         | cannot rewrite a container that has data outside
loose-bytes                       |                     | Copy, IrregularContainer("gaps"), Renew

dxbc                              |                     | Copy, Dxbc, Renew
dxbc debug-part                   | strip=debug         | Repack, Dxbc, Renew
dxbc                              | convert-dxbc        | Convert, Renew
dxbc declined                     | convert-dxbc        | Copy, Unsupported("flags"), Renew
dxbc                              | emit=ll             | cannot write text: DXBC
dxbc declined                     | convert-dxbc emit=bc| cannot write bitcode: flags
"#;

#[test]
fn each_row_of_the_table_holds() {
    for row in TABLE.lines().filter(|row| !row.is_empty()) {
        let [shader, flags, expected] = row.split('|').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let described = match plan(&facts(shader), &options(flags)) {
            Ok(Plan { action, code_kept, signing, .. }) => {
                let action = format!("{action:?}").replace(" { is_pinned: false }", "");
                let reason = code_kept.map(|reason| format!("{reason:?}, ")).unwrap_or_default();
                format!("{}, {reason}{signing:?}", action.replace("{ is_pinned: true }", "pinned"))
            }
            Err(error) => error.to_string(),
        };
        assert!(described.starts_with(expected.trim()), "{row}\ngave {described}");
    }
}

#[test]
fn no_plan_leaves_an_option_undone() {
    let subsets = |words: &'static str| {
        let words: Vec<_> = words.split(' ').collect();
        (0..1 << words.len()).map(move |chosen: u32| {
            let picked = words.iter().enumerate().filter(|(index, _)| chosen >> index & 1 != 0);
            picked.map(|(_, word)| *word).collect::<Vec<_>>().join(" ")
        })
    };
    let all_options: Vec<_> =
        subsets("strip=debug sign emit=ll passes=none convert-dxbc").map(|words| options(&words)).collect();
    for shader in
        subsets("dxbc unsigned padded debug-part debug-in-module pdb-name placeholders newer unreadable no-gain")
    {
        let facts = facts(&shader);
        for (options, plan) in all_options.iter().filter_map(|options| Some((options, plan(&facts, options).ok()?))) {
            let writes_module = matches!(plan.action, Action::Convert | Action::Optimize | Action::Reencode);
            let holds = (writes_module || !facts.in_module.intersects(options.strip) && options.emit == Emit::Same)
                && (plan.action != Action::Copy || !facts.in_parts.intersects(options.strip))
                && (plan.signing != Signing::First || plan.action != Action::Copy && facts.uncheckable().is_none());
            assert!(holds, "{shader}: {options:?} gave {plan:?}");
        }
    }
}
