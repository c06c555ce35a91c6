//! What people read, and the exit codes that scripts read.

use std::process::Stdio;

use crate::{folder_with, program, run};

const MANIFEST: &[u8] = br#"World(items: {"locket": Item(max: 1, start: 1, price: 40)}, endings: ["returned"])"#;
const STORY: &[u8] = b"# Pedlar\n| Shop | Price |\n\n# Widow\n- needs: locket\n- otherwise: weeps\n\n[Ending]: returned\n### weeps\nShe weeps.\n";

#[test]
fn a_softlock_is_shown_with_its_line_its_cause_and_its_playthrough() {
    let folder = folder_with(&[("w/world.ron", MANIFEST), ("w/story.md", STORY)]);
    let (code, text) = run(folder.path(), &["verify", "w"]);
    assert_eq!(code, 1);
    insta::assert_snapshot!(text.rsplit_once(" in ").unwrap().0);
    let (_, json) = run(folder.path(), &["verify", "w", "--format", "json"]);
    insta::assert_snapshot!(json.rsplit_once("\"stats\"").unwrap().0);
    assert_eq!(run(folder.path(), &["check", "w"]).0, 0);
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let nested: String = (0..200).map(|depth| format!("{}1. a\n", " ".repeat(depth))).collect();
    let sums = [format!("{}1{}", "(".repeat(60), ")".repeat(60)), "1+".repeat(600) + "1"]
        .map(|sum| format!("[Set]: gold = {sum}"));
    for story in sums.into_iter().chain([nested, format!("[Move]: player \"{}\"", "w999 ".repeat(101))]) {
        let (code, text) = run(folder_with(&[("a.md", story.as_bytes())]).path(), &["check", "a.md"]);
        assert!(code == 2 && text.contains("too-large"), "{text}");
    }
}

#[test]
fn one_run_shows_every_mistake_lined_up_under_chinese_text() {
    let story = "# 大虎\n大虎：给你`草葯`株。\n【Giv】：草药\n- 如果\n";
    let folder =
        folder_with(&[("world.ron", r#"World(items: {"草药": Item()})"#.as_bytes()), ("村.md", story.as_bytes())]);
    let (code, text) = run(folder.path(), &["check", "."]);
    assert_eq!(code, 2);
    insta::assert_snapshot!(text);
}

#[test]
fn a_failed_playthrough_says_where_the_game_stood() {
    let play = b"talk Pedlar\nsell locket # oh no\nleave\ntalk Widow\nassert locket\n";
    let files = [
        ("world.ron", MANIFEST),
        ("story.md", STORY),
        ("tests/a.play", play),
        ("tests/b.play", b"talk Widow\nending returned"),
        ("tests/c.play", b"talk Pedlar\ntalk Widow"),
    ];
    let (code, text) = run(folder_with(&files).path(), &["test", "."]);
    assert_eq!(code, 1);
    insta::assert_snapshot!(text);
}

#[test]
fn unusable_input_gets_a_located_message_and_exit_2() {
    for (name, bytes, expected) in [
        ("other/story.md", STORY, "error[unreadable]: `w` does not exist\n--> w"),
        ("w/world.ron", b"World(\n  scenes: [\"a\"\n)", "--> w/world.ron:3:1"),
        ("w/README.md", STORY, "error[no-story]: this world has no story in it\n--> w"),
        ("w/story.md", b"# A\n[JumpTo]: nowhere", "--> w/story.md:2:11"),
        ("w/story.md", b"# A\nHello.\n\xC4\xE3\xBA\xC3", "not UTF-8 text\n --> w/story.md:3:1"),
    ] {
        let folder = folder_with(&[(name, bytes)]);
        for command in ["check", "verify", "test"] {
            let (code, text) = run(folder.path(), &[command, "w"]);
            assert!(code == 2 && text.contains(expected), "{text}");
        }
        assert!(run(folder.path(), &["verify", "w", "--format", "json"]).1.contains("\"verdict\": \"invalid\""));
    }
}

#[test]
fn utf16_byte_order_marks_and_stray_files_change_nothing() {
    let utf16: Vec<u8> =
        format!("\u{FEFF}{}", str::from_utf8(STORY).unwrap()).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let manifest = [b"\xEF\xBB\xBF", MANIFEST].concat();
    let files = [
        ("world.ron", &manifest[..]),
        ("a b/故事.MD", &utf16),
        (".git/x.md", b"[?"),
        (".#story.md", b"[?"),
        ("story.md.bak", b"[?"),
    ];
    let folder = folder_with(&files);
    #[cfg(unix)]
    std::os::unix::fs::symlink("..", folder.path().join("a b/loop")).unwrap();
    let (code, text) = run(folder.path(), &["verify", "."]);
    assert!(code == 1 && text.contains("after `sell locket`"), "{text}");
}

#[test]
fn a_limit_is_inconclusive_and_a_warning_fails_only_when_denied() {
    let folder = folder_with(&[("a.md", b"# A\n[Give]: gold\n# B\n[Take]: gold 2")]);
    let exit = |options: &[&str]| run(folder.path(), &[&["verify", "a.md"], options].concat()).0;
    assert_eq!(exit(&["--strategy", "explicit", "--max-memory", "1M"]), 3);
    assert_eq!(exit(&["--strategy", "explicit", "--timeout", "0"]), 3);
    assert_eq!(exit(&["--strategy", "explicit", "--max-memory", "1M", "--deny", "warnings"]), 1);
    assert_eq!(exit(&["--max-memory", "lots"]), 2);
}

#[test]
fn a_story_cannot_speak_to_the_terminal() {
    let folder = folder_with(&[("a.md", b"# A\x1B[2J\x07\n[JumpTo]: \x1B]0;x\x07\r::error")]);
    let output =
        program(folder.path(), &["check", "a.md"]).env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR").output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(text.contains("␛]0;x") && !text.contains(['\x07', '\r']) && !text.contains("\x1B[2J"), "{text:?}");
}

#[test]
fn a_closed_pipe_keeps_the_exit_code() {
    let folder = folder_with(&[("world.ron", MANIFEST), ("story.md", STORY)]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = program(folder.path(), &["verify", "."]).stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(1), Vec::new()));
}

#[test]
fn with_no_manifest_a_hidden_body_is_no_entry_and_the_report_names_those_that_are() {
    let story = b"# Ann\n- once\n\n1. Help\n    [Spawn]: Bob\n2. Refuse\n### hum\nHm.\n# Bob\n- hidden\n\n[Ending]: x";
    let (code, output) = run(folder_with(&[("a.md", story)]).path(), &["verify", "a.md"]);
    assert!(code == 1 && output.contains("error[softlock]") && output.contains("may start `Ann.hum` at"), "{output}");
}
