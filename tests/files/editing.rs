//! The editor, the builder, and the splitting and cloning of blocks.

use shaderkiln::analysis::verify;
use shaderkiln::arena::Arena;
use shaderkiln::formats::text;
use shaderkiln::ir::{Block, Body, CloneMap, Op, Predicate};

const LOOP: &str = "define i32 @f(i32 %a) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, %a
  %more = icmp ult i32 %next, 9
  br i1 %more, label %loop, label %end
end:
  %last = phi i32 [ %next, %loop ]
  ret i32 %last
}";

/// The instructions and labels of [`LOOP`] after `edit`, which must leave sound IR.
fn edited(edit: impl for<'a> FnOnce(&mut Body<'a>)) -> Vec<String> {
    let arena = Arena::default();
    let (mut module, mut listing) = (text::read(LOOP.as_bytes(), &arena).unwrap(), Vec::new());
    edit(&mut module.bodies[0]);
    verify(&module).unwrap();
    text::write(&mut module, &mut listing).unwrap();
    String::from_utf8(listing).unwrap().lines().map(|line| line.trim().to_owned()).collect()
}

#[test]
fn edits_take_effect_when_the_editor_ends() {
    let lines = edited(|body| {
        let (&[i, next, ..], version) = (body.insts(Block(1)), body.flow_version()) else { unreachable!() };
        let mut editor = body.edit();
        let mut builder = editor.before(next);
        let doubled = builder.binary_constant(Op::Shl, i, 1);
        let is_less = builder.compare(Predicate::ULT, doubled, i);
        let chosen = builder.select(is_less, doubled, i);
        editor.replace(next, chosen);
        assert_eq!(editor.insts(Block(1)).len(), 4);
        assert!(editor.finish());
        assert_eq!((body.insts(Block(1)).len(), body.flow_version()), (6, version));
        assert!(!body.edit().finish());
    });
    assert!(lines.contains(&"%2 = select i1 %1, i32 %0, i32 %i".into()), "{lines:#?}");
    assert!(lines.contains(&"%last = phi i32 [ %2, %loop ]".into()), "{lines:#?}");
}

#[test]
fn a_split_block_hands_its_edges_on() {
    let lines = edited(|body| {
        let version = body.flow_version();
        assert_eq!(body.split_block(Block(1), 2), Block(3));
        assert_ne!(body.flow_version(), version);
    });
    assert!(lines.contains(&"%i = phi i32 [ 0, %entry ], [ %next, %0 ]".into()), "{lines:#?}");
    assert!(lines.contains(&"%last = phi i32 [ %next, %0 ]".into()), "{lines:#?}");
}

#[test]
fn a_cloned_block_uses_what_its_values_stand_for() {
    // Peels the first round off the loop.
    let lines = edited(|body| {
        let (entry, header, end) = (Block(0), Block(1), Block(2));
        let (&[i, next, ..], last) = (body.insts(header), body.insts(end)[0]) else { unreachable!() };
        let mut map = CloneMap::new(body.arena);
        map.values.insert(i, body.int32(0));
        body.clone_blocks(&[header], &mut map);
        let (peeled, first) = (map.block(header), map.value(next));
        body.make_jump(body.terminator(entry), peeled);
        let branch = body.terminator(peeled);
        assert_eq!(body.targets(branch), [peeled, end]);
        body.targets_mut(branch)[0] = header;
        body.set_edges(i, &[first, next], &[peeled, header]);
        body.set_edges(last, &[first, next], &[peeled, header]);
    });
    let copy = ["%1 = add i32 0, %a", "%2 = icmp ult i32 %1, 9", "br i1 %2, label %loop, label %end"];
    assert!(lines.windows(3).any(|three| three == copy), "{lines:#?}");
}
