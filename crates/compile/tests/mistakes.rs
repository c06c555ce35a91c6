//! Each mistake gets its code, at its line, with a next step.

use storyproof_compile::compile_texts;

const FIELDS: &str =
    r#"variables: {"lit": Flag(), "n": Int(), "hero": Text()}, items: {"key": Item()}, cast: ["Yiru"]"#;

/// Each diagnostic as `code:line`, and all of their words.
fn mistakes(fields: &str, story: &str) -> (String, String) {
    let compiled = compile_texts([("story.md", story), ("world.ron", &format!("World({fields})"))]);
    let (mut found, mut words) = (Vec::new(), String::new());
    for mistake in &compiled.diagnostics {
        found.push(format!("{}:{}", mistake.code.name(), compiled.sources.line(mistake.span)));
        words += &format!("{} / {}\n", mistake.message, mistake.help.as_ref().expect("every mistake has a next step"));
    }
    assert_eq!(compiled.world.is_some(), !compiled.diagnostics.iter().any(|mistake| mistake.code.is_unusable()));
    (found.join(" "), words)
}

#[track_caller]
fn check(fields: &str, story: &str, expected: &str, hint: &str) {
    let (found, words) = mistakes(fields, story);
    assert!(found == expected && words.contains(hint), "{story}\n{found}\n{words}");
}

#[test]
fn what_looks_like_syntax_is_never_taken_for_prose() {
    for (script, expected, hint) in [
        ("[Giev]: key", "unknown-command:2", "did you mean `[Give]`"),
        ("[Give] key", "bad-syntax:2", "write `[Give]: key`"),
        ("【旁白】天黑了", "bad-syntax:2", "backslash"),
        ("[Give: key", "bad-syntax:2", "never closed"),
        ("<Give@key", "bad-syntax:2", "end with `>`"),
        ("<Give key>", "bad-syntax:2", "no `@`"),
        ("Give: key", "near-miss:2", "`[Give]`"),
        ("Yiru: Here. [Give]: key", "near-miss:2", "line of its own"),
        ("Yiru：再见。【GameOver】", "near-miss:2", "line of its own"),
        ("Yiru: Press [Take] or \\C[2].", "", ""),
        ("1）好的\n    [Give]: key", "bad-indentation:3", "is an option"),
        ("Yiro: Hello.", "near-miss:2", "`Yiru`"),
        ("You have `gold coins.", "near-miss:2", "no partner"),
        ("Hi.\n- neds: key", "unknown-bullet:3", "- needs: ..."),
        ("Hi.\n- needs: key", "misplaced:3", "directly under"),
        ("Hi.\n- if `lit`\nNo.", "missing-script:3", "indent"),
        ("Hi.\n- else\n    No.", "misplaced:3", "follows no"),
        ("Hi.\n    [Give]: key\n    [Give]: key", "bad-indentation:3", "line it up"),
        ("Hi.\n- `lit`\n    [Stop]", "unknown-bullet:3 bad-indentation:4", "- if `lit`"),
        ("Title\n=====", "bad-syntax:3", "`#`"),
        ("| a | b |", "bad-shop:2", "not a shop"),
        ("```\nx", "bad-syntax:2", "never closed"),
        ("<!-- x", "bad-syntax:2", "`-->`"),
        ("1. Tell me mor\n### Tell me more", "near-miss:2", "`Tell me more`"),
    ] {
        check(FIELDS, &format!("# Bo\n{script}"), expected, hint);
    }
}

#[test]
fn names_types_and_arguments_are_checked() {
    for (script, expected, hint) in [
        ("[Give]: kye", "unknown-name:2", "did you mean `key`"),
        ("[JumpTo]: nxet\n### next", "unknown-name:2", "did you mean `next`"),
        ("[JumpTo]: far\n# Al\n### far", "unknown-name:2", "did you mean `Al.far`"),
        ("Hi. {#l}\n[JumpTo]: l", "wrong-type:3", "label"),
        ("[Set]: lit = n", "wrong-type:2", "compare it"),
        ("[Set]: n = 1 < n < 3", "wrong-type:2", "1 < x and x < 5"),
        ("[Set]: lit = hero == 1", "wrong-type:2", "shown but not tested"),
        ("[Set]: lit = n = 1", "bad-expression:2", "`==`"),
        ("[Set]: lit = (lit and", "bad-expression:2", "pair up"),
        ("[Set]: lit = a and b", "unknown-name:2 unknown-name:2", "world.ron"),
        ("[Give]: n", "wrong-type:2", "[Set]: n += 1"),
        ("[Sleep]: soon", "bad-arguments:2", "[Sleep]: 3s"),
        ("[Move]: player \"w3 q\"", "bad-arguments:2", "`q`"),
        ("[QTE]: press A\n- failure", "bad-arguments:2", "time limit"),
        ("[QTE]: press A 1s", "qte-without-failure:2", "- failure"),
        ("[QTE]: mash B x90 2s\n- failure", "impossible-qte:2", "16 a second"),
        ("[Random]\n- 70%\n- 40%", "bad-range:4", "30% is left"),
        ("| Shop | Price |\n| key | - |", "bad-shop:3", "no price"),
        ("## a\n## A", "duplicate-name:3", "rename"),
        ("### Move", "reserved-name:2", "RPG Maker"),
        ("## a\n## b\n- when: lit\n- after: a", "misplaced:4", "not both"),
        ("[Stage]: b\n## b\n- when: lit", "wrong-type:2", "`when`"),
        ("[Call]: p\nHi.\n### p\n[JumpTo]: Bo", "recursion:2", "last step"),
        ("[JumpTo]: #p\n### p", "misplaced:2", "has 0"),
    ] {
        check(FIELDS, &format!("# Bo\n{script}"), expected, hint);
    }
}

#[test]
fn the_manifest_is_checked() {
    for (fields, expected, hint) in [
        ("\nscens: []", "bad-manifest:2", "did you mean `scenes`"),
        ("\ncast: [\"a\"，\"b\"]", "bad-manifest:2", "plain `,`"),
        ("\ncast: [“a”]", "bad-manifest:2", "plain `\"`"),
        ("variables: {\n\"a\": Int(min: 1)}", "bad-range:2", "starts at 0"),
        ("variables: {\"a b\": Flag()},\nitems: {\"A_B\": Item()}", "duplicate-name:2", "already"),
        ("scenes: [\"a\", \"b\"],\npaths: [(\"a\", \"c\")]", "missing-scene:1 unknown-name:2", "`- scene: a`"),
        ("\n\nrules: [Never(\"\\\"no such\\\"\")]", "unknown-name:3", "no such"),
        ("\nassume: [\"x\"]", "unused-name:2", "host code"),
    ] {
        check(fields, "# Bo\nHi.", expected, hint);
    }
}

#[test]
fn a_script_cannot_name_another_chapter() {
    let fields = r#"chapters: [Chapter(name: "I", variables: {"n": Int()}), Chapter(name: "II")]"#;
    check(
        fields,
        "# A\n- scene: II\n\n[Set]: n = 1\n[Scene]: I\n[Trigger]: B\n# B\n- scene: I\n\nHi.",
        "wrong-chapter:4 wrong-chapter:5 wrong-chapter:6",
        "outlive",
    );
}

#[test]
fn input_past_a_limit_is_refused_not_overflowed() {
    let nested: String = (0..5000).map(|depth| format!("{}- once\n", " ".repeat(depth))).collect();
    for script in [
        nested,
        "1. Yes\n".repeat(1001),
        format!("`{}1`", "(".repeat(100_000)),
        format!("`{}1`", "1+".repeat(100_000)),
        format!("`{}lit`", "!".repeat(100_000)),
    ] {
        assert!(mistakes(FIELDS, &format!("# Bo\n{script}")).0.contains("too-large"));
    }
}
