//! Formatting changes how a story is typed, and nothing else.

use proptest::prelude::*;
use storyproof_compile::{MANIFEST, compile_texts};
use storyproof_diagnostic::Sources;
use storyproof_format::format;
use storyproof_generate::Tangle;

fn formatted(manifest: &str, text: &str) -> String {
    let mut sources = Sources::default();
    sources.add("a.md", text);
    sources.add(MANIFEST, manifest);
    let mut done = format(&sources);
    assert_eq!(done.errors, []);
    done.files.pop().map_or(text.into(), |(_, text)| text)
}

/// A line as someone with a Chinese keyboard and a tab key might type it.
fn retyped(line: &str, habit: u8) -> String {
    let words = line.trim_start();
    let indent = line[..line.len() - words.len()].replace("    ", ["\t", "　　", "    "][habit as usize % 3]);
    let words = match words.split_once("]: ") {
        Some((name, rest)) if words.starts_with('[') && habit & 4 > 0 => format!("【{}】：{rest}  ", &name[1..]),
        _ if words.starts_with("- ") && habit & 8 > 0 => {
            words.replacen('-', "*", 1).replace('(', "（").replace(')', "）")
        }
        _ if words.starts_with("1. ") && habit & 16 > 0 => words.replacen(". ", "、", 1),
        _ => words.replacen("## ", "##", 1),
    };
    indent + &words + "\n"
}

proptest! {
    #[test]
    fn it_is_idempotent_and_never_changes_the_story(seed: u64, habits in prop::collection::vec(any::<u8>(), 50)) {
        let files = Tangle::TINY.generate(seed);
        let messy: String = files.scripts.concat().lines().zip(habits.iter().cycle()).map(|(line, &habit)| retyped(line, habit)).collect();
        let tidy = formatted(&files.manifest, &messy);
        let story = |text: &str| compile_texts([("a.md", text), (MANIFEST, &files.manifest)]).world.unwrap().story.without_spans();
        prop_assert!(story(&tidy) == story(&messy));
        prop_assert!(!tidy.contains(['\t', '【', '（', '、']), "{}", tidy);
        prop_assert_eq!(formatted(&files.manifest, &tidy), tidy);
    }
}

#[test]
fn messages_comments_and_code_stay_as_typed() {
    let manifest = r#"World(scenes: ["s"], variables: {"t": Text()})"#;
    let typed = "＃王\r\n- scene：s\r\n> 注：（一）  \r\n　　王：好（吗）？ <!-- ： -->\r\n \r\n1。行（吧）\r\n  【Set】：t ＝ “甲，乙”\r\n  ```\r\n   a（）\r\n   \r\n  ```";
    let tidy = "# 王\r\n- scene: s\r\n> 注：（一）  \r\n　　王：好（吗）？ <!-- ： -->\r\n\r\n1. 行（吧）\r\n    [Set]: t = \"甲，乙\"\r\n    ```\r\n     a（）\r\n     \r\n    ```\r\n";
    assert_eq!(formatted(manifest, typed), tidy);
}

#[test]
fn a_file_with_an_error_is_left_alone() {
    let mut sources = Sources::default();
    sources.add("a.md", "【Give】：gold 1");
    sources.add("b.md", "【JumpTo】：nowhere");
    let done = format(&sources);
    assert_eq!((done.files, done.errors.len()), (vec![(0, "[Give]: gold 1\n".into())], 1));
}
