//! `play` with no terminal, saves, and `build`.

use std::{fs, path::Path};

use crate::{folder_with, program, run};

const MANIFEST: &[u8] = br#"World(items: {"locket": Item(max: 1, start: 1, price: 40)}, endings: ["returned"])"#;
const STORY: &[u8] = b"# Pedlar\n[Random]\n- 50%\n    Pedlar: Rain.\n\n| Shop | Price |\n\n# Widow\n- needs: locket\n\nWidow: Oh!\n[Ending]: returned\n";

fn play(folder: &Path, options: &[&str], typed: &str) -> (i32, String) {
    fs::write(folder.join("typed"), typed).unwrap();
    let output = program(folder, &[&["play", "."], options].concat())
        .stdin(fs::File::open(folder.join("typed")).unwrap())
        .output()
        .unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
}

#[test]
fn piped_play_gives_a_transcript_and_its_recording_is_a_test() {
    let folder = folder_with(&[("world.ron", MANIFEST), ("story.md", STORY)]);
    let (code, transcript) =
        play(folder.path(), &["--record", "a.play"], "talk Pedlar\nroll 1\n1\nwhy\nundo\nleave\ninventory\n2\n");
    assert_eq!(code, 0);
    insta::assert_snapshot!(transcript);
    assert_eq!(
        fs::read_to_string(folder.path().join("a.play")).unwrap(),
        "talk Pedlar\nroll 1\nleave\ntalk Widow\nending \"returned\"\n"
    );
    assert_eq!(run(folder.path(), &["test", ".", "a.play"]).0, 0);
    assert_eq!(play(folder.path(), &[], "leave").0, 1);
}

#[test]
fn verify_says_whether_a_saved_player_can_still_finish() {
    let folder = folder_with(&[("world.ron", MANIFEST), ("story.md", STORY), ("shop.play", b"talk Pedlar")]);
    assert_eq!(play(folder.path(), &["--replay", "shop.play", "--save", "before"], "").0, 0);
    assert_eq!(play(folder.path(), &["--load", "before", "--save", "after"], "sell locket").0, 0);
    fs::write(folder.path().join("cut"), &fs::read(folder.path().join("after")).unwrap()[..60]).unwrap();
    for strategy in ["auto", "explicit"] {
        let from = |save| run(folder.path(), &["verify", ".", "--from", save, "--strategy", strategy]);
        assert!(matches!(from("before"), (0, text) if text.contains("`returned` can be reached in 2 steps")));
        assert!(matches!(from("after"), (1, text) if text.contains("from this save, no ending can be reached")));
        assert!(matches!(from("cut"), (2, text) if text.contains("error[bad-save]")));
    }
}

#[test]
fn a_save_that_cannot_be_loaded_is_not_written_over_and_neither_is_a_story() {
    let folder = folder_with(&[("world.ron", MANIFEST), ("story.md", STORY), ("new.save", b"(version: 9)")]);
    assert!(
        matches!(play(folder.path(), &["--load", "new.save", "--save", "new.save"], ""), (2, text) if text.contains("newer release"))
    );
    assert_eq!(play(folder.path(), &["--save", "story.md"], "").0, 2);
    assert_eq!(
        ["new.save", "story.md"].map(|name| fs::read(folder.path().join(name)).unwrap()),
        [&b"(version: 9)"[..], STORY]
    );
}

#[test]
fn build_writes_a_story_that_the_engine_loads() {
    let folder = folder_with(&[("tale/world.ron", MANIFEST), ("tale/story.md", STORY)]);
    assert_eq!(run(folder.path(), &["build", "tale"]).0, 0);
    let story = storyproof_story::Story::from_bytes(&fs::read(folder.path().join("tale.story")).unwrap()).unwrap();
    assert_eq!(story.endings[0].name, "returned");
}
