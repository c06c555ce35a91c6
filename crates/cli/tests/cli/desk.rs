//! The starter world, the formats for CI, translation and formatting.

use std::fs;

use serde_json::Value;
use storyproof_engine::{Input, State, step};
use storyproof_save::Save;

use crate::{folder_with, run};

#[test]
fn a_new_world_passes_and_its_witnesses_are_tests() {
    let folder = folder_with(&[]);
    let run = |line: &str| run(folder.path(), &line.split(' ').collect::<Vec<_>>());
    for line in ["new w", "verify w --deny warnings --witnesses out", "fmt w --check", "test w out/ending-lit.play"] {
        assert_eq!(run(line).0, 0, "{line}");
    }
    assert_eq!(run("new w").0, 2);
    assert!(run("test w --coverage lcov.info").1.contains("9 of 13 lines were run"));
    let lcov = fs::read_to_string(folder.path().join("lcov.info")).unwrap();
    assert!(lcov.contains("DA:5,1\n") && lcov.contains("DA:19,0\n"), "{lcov}");
}

#[test]
fn a_warning_can_be_accepted_where_it_stands_but_an_error_cannot() {
    let verdict = |story: &str| {
        run(folder_with(&[("a.md", story.as_bytes())]).path(), &["verify", "a.md", "--deny", "warnings"]).0
    };
    let story = "[Give]: gold 1\n1. Stay\nCOMMENT\n2. Fly\n    - `gold < 1`\n    Up.\n";
    for (comment, code) in [
        ("<!-- accept dead-content: for later -->", 0),
        ("> accept overdraw, dead-content", 0),
        ("<!-- accept overdraw -->", 1),
    ] {
        assert_eq!(verdict(&story.replace("COMMENT", comment)), code, "{comment}");
    }
    assert_eq!(verdict("<!-- accept effect-loop -->\n## a\n<!-- accept effect-loop -->\n[JumpTo]: a\n"), 1);
}

#[test]
fn test_neither_shows_nor_denies_an_accepted_warning() {
    let tested = |comment: &str| {
        let story = format!("# Bo\n## hello\n{comment}\n1. Goodbye\n### Goodby\nBye.\n");
        let folder = folder_with(&[("a.md", story.as_bytes()), ("a.play", b"talk Bo\nchoose 1\n")]);
        let (code, text) = run(folder.path(), &["test", "a.md", "a.play", "--deny", "warnings"]);
        (code, text.contains("near-miss"))
    };
    assert_eq!([tested(""), tested("<!-- accept near-miss -->")], [(1, true), (0, false)]);
}

#[test]
fn a_storys_words_stay_text_in_every_format() {
    const NAME: &str = "</script>\"'&]]>%0A::error \u{1B}[31m\\";
    let story = format!("# A{NAME}\n## b{NAME}\n[Give]: gold 1\n[Take]: gold 5\n### c{NAME}\n{NAME}\n[Ending]: e\n");
    let folder = folder_with(&[("a,b.md", story.as_bytes()), ("world.ron", br#"World(endings: ["e"])"#)]);
    let output = |command, format| run(folder.path(), &[command, ".", "--format", format]).1;
    let sarif: Value = serde_json::from_str(&output("verify", "sarif")).unwrap();
    let results = sarif["runs"][0]["results"].as_array().unwrap();
    assert!(
        results
            .iter()
            .any(|result| result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "a%2Cb.md")
    );
    let github = output("verify", "github");
    assert_eq!(github.lines().count(), results.len() + 1);
    assert!(github.contains("file=a%2Cb.md,") && github.contains("%250A::error") && !github.contains('\u{1B}'));
    for xml in [output("verify", "junit"), output("graph", "svg")] {
        assert!(xml.contains("&lt;/script&gt;&quot;'&amp;]]&gt;") && !xml.contains('\u{1B}'), "{xml}");
    }
    assert!(output("graph", "dot").contains("</script>\\\"'&amp;]]>%0A::error ␛[31m\\\\\", shape"));
    assert!(!output("graph", "mermaid").contains(['<', '&', '%', '\\']));
    fs::write(folder.path().join("a,b.md"), format!("# A{NAME}\n[Ending]: e\n")).unwrap();
    assert_eq!(run(folder.path(), &["report", "."]).0, 0);
    assert_eq!(fs::read_to_string(folder.path().join("report.html")).unwrap().matches("</script>").count(), 2);
}

#[test]
fn accents_match_however_they_are_composed_and_notes_are_pointed_out() {
    let files: [(_, &[u8]); 3] = [
        ("a.md", "# Inn\nCafe\u{301} scene?\n1. The\u{301}\n    Good.".as_bytes()),
        ("tests/a.play", "talk Inn; expect \"Caf\u{E9}\"; choose \"Th\u{E9}\"".as_bytes()),
        ("locales/fr.po", "msgctxt \"Inn.Inn | narration\"\nmsgid \"Caf\u{E9} scene?\"\nmsgstr \"Oui\"".as_bytes()),
    ];
    let folder = folder_with(&files);
    assert_eq!(run(folder.path(), &["test", "."]).0, 0);
    assert!(run(folder.path(), &["check", "."]).1.contains("2 of the story's lines"));
    fs::write(folder.path().join("notes.md"), "- more eels").unwrap();
    assert!(run(folder.path(), &["check", "."]).1.contains("move it out"));
}

#[test]
fn a_translation_is_checked_and_played_however_it_was_saved() {
    let folder = folder_with(&[("w/a.md", b"- trigger: auto\n- once\n\nGood morning.\n")]);
    let (run, file) =
        (|line: &str| run(folder.path(), &line.split(' ').collect::<Vec<_>>()), folder.path().join("w/locales/zh.po"));
    assert!(run("translate w --lang zh").1.contains("1 to do"));
    assert!(run("check w").1.contains("missing-translation"));
    let filled =
        fs::read_to_string(&file).unwrap().replace("morning.\"\nmsgstr \"\"", "morning.\"\nmsgstr \"早上好。\"");
    let notepad = format!("\u{FEFF}{}", filled.replace('\n', "\r\n").trim_end());
    for bytes in
        [filled.into_bytes(), notepad.encode_utf16().flat_map(u16::to_le_bytes).collect(), notepad.into_bytes()]
    {
        fs::write(&file, bytes).unwrap();
        assert_eq!(run("check w --deny warnings").0, 0);
        assert!(run("play w --lang zh").1.contains("早上好。"));
    }
    fs::write(&file, b"msgid \"a\"\nmsgstr \"\xD4\xE7\"").unwrap();
    let (code, text) = run("translate w --lang zh");
    assert!(code == 2 && text.contains("save it as UTF-8") && text.contains("zh.po:2"), "{text}");
    assert_eq!(run("play w --lang fr").0, 2);
}

#[test]
fn a_report_from_a_save_is_replayed_from_that_save() {
    let story = b"# Hole\n- scene: a\n\n[Scene]: b\n# Door\n- scene: b\n\nOut at last.\n[Ending]: e\n";
    let manifest = br#"World(scenes: ["a", "b"], endings: ["e"])"#;
    let folder = folder_with(&[("a.md", story), ("world.ron", manifest)]);
    let story = storyproof_compile::compile_path(folder.path()).world.unwrap().story;
    let mut game = State::new(&story, 0);
    for input in [Input::Continue, Input::Talk(story.body("Hole").unwrap())] {
        _ = step(&story, &mut game, input, &mut ());
    }
    Save::of(&story, &game).write(folder.path().join("in.save")).unwrap();
    assert_eq!(Save::read(folder.path().join("in.save")).unwrap(), Save::of(&story, &game));
    assert_eq!(run(folder.path(), &["report", ".", "--from", "in.save"]).0, 0);
    assert!(fs::read_to_string(folder.path().join("report.html")).unwrap().contains(r#"["speech","","Out at last."]"#));
}
