//! Whatever is imported comes back the same.

use std::fs;

use proptest::prelude::*;
use storyproof_event::{Engine, Value, code, json};
use storyproof_project::{Need, Project, sample::Sample};

/// Rows of commands, with text that looks like syntax.
fn rows() -> impl Strategy<Value = Vec<Value>> {
    let text = "[ a-b1.:#>|`{}\\[\\]\\\\*：（老-]{0,8}";
    let leaf = prop_oneof![
        text.prop_map(|line| vec![json!([code::TEXT, ["", 0, 0, 2]]), json!([code::TEXT_LINE, [line]])]),
        text.prop_map(|line| vec![json!([code::COMMENT, [line]])]),
        text.prop_map(|name| vec![json!([code::LABEL, [name]]), json!([code::JUMP, [name]])]),
        (1..4, 0..3, 0..2).prop_map(|(id, more, off)| vec![json!([code::SWITCHES, [id, id + more, off]])]),
        (1..4, 0..6, -2..9)
            .prop_map(|(id, operation, number)| vec![json!([code::VARIABLES, [id, id, operation, 0, number]])]),
        (0..2, 0..50).prop_map(|(loses, amount)| vec![json!([code::GOLD, [loses, 0, amount]])]),
        (0..2).prop_map(|off| vec![json!([code::SELF_SWITCH, ["B", off]])]),
        (0..90).prop_map(|frames| vec![json!([code::WAIT, [frames]])]),
        Just(vec![json!([code::EXIT, []])]),
        Just(vec![json!([777, ["unknown", 1.5]])]),
    ];
    let block = leaf.prop_recursive(3, 24, 4, |inner| {
        let list = || prop::collection::vec(inner.clone(), 0..4).prop_map(|rows| rows.concat());
        (1..4, 0..2, list(), list()).prop_map(|(id, off, then, otherwise)| {
            let [test, end, other, close] = [
                json!([code::IF, [0, id, off]]),
                json!([code::END, []]),
                json!([code::ELSE, []]),
                json!([code::IF_END, []]),
            ];
            [vec![test], then, vec![end.clone(), other], otherwise, vec![end, close]].concat()
        })
    });
    prop::collection::vec(block, 0..5).prop_map(|rows| rows.concat())
}

fn sample(engine: Engine, lists: [&[Value]; 2]) -> Sample {
    let mut sample = Sample::new(engine);
    sample.map("Inn", &[".."]);
    let mut event = sample.event(1, "Host", (1, 0));
    event.page().runs(lists[0].into());
    event.page().needs(&[Need::Switch(2), Need::SelfSwitch(1)]).runs(lists[1].into());
    sample.event(1, "Cat", (0, 0)).page().does(code::WAIT, json!([7]));
    sample.common_event("Rest").runs(lists[1].into());
    sample
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn exporting_onto_an_emptied_copy_restores_every_list(
        first in rows(), second in rows(), engine in prop::sample::select(vec![Engine::Ace, Engine::Mv, Engine::Mz]),
    ) {
        let [full, emptied, world] = [(); 3].map(|()| tempfile::tempdir().unwrap());
        sample(engine, [&first, &second]).write(full.path()).unwrap();
        sample(engine, [&[], &[]]).write(emptied.path()).unwrap();
        let original = Project::read(full.path()).unwrap();
        for (name, text) in storyproof_import::import(&original).unwrap().files {
            let path = world.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let mut compiled = storyproof_compile::compile_path(world.path());
        let export = storyproof_export::export(&compiled.world.unwrap(), &mut compiled.sources, &Project::read(emptied.path()).unwrap(), false);
        export.files.iter().for_each(|(path, bytes)| fs::write(path, bytes).unwrap());
        let restored = Project::read(emptied.path()).unwrap();
        prop_assert_eq!(Vec::from_iter(restored.lists()), Vec::from_iter(original.lists()), "{:?}", export.diagnostics);
    }
}

#[test]
fn common_commands_are_spelled_out() {
    let (folder, rows) = (
        tempfile::tempdir().unwrap(),
        json!([
            [code::IF, [0, 2, 0]],
            [code::TEXT, ["", 0, 0, 2]],
            [code::TEXT_LINE, ["Welcome back."]],
            [code::END, []],
            [code::ELSE, []],
            [code::GOLD, [1, 0, 5]],
            [code::END, []],
            [code::IF_END, []],
        ]),
    );
    sample(Engine::Mv, [rows.as_array().unwrap(), &[]]).write(folder.path()).unwrap();
    let import = storyproof_import::import(&Project::read(folder.path()).unwrap()).unwrap();
    let pages = "## page 1\n- if `switch 2`\n    Welcome back.\n- else\n    [Take]: gold 5\n\n## page 2\n- when: switch 2 and self(B)\n";
    assert!(import.files[0].1.contains(pages), "{}", import.files[0].1);
}
