use crate::check;

#[track_caller]
fn check_text(script: &str, said: &[&str]) {
    let fields =
        r#"cast: ["Yiru"], variables: {"hero": Text(start: "Wen"), "n": Int(start: 3)}, items: {"草药": Item()}"#;
    check(fields, &format!("# Bo\n{script}"), "talk Bo", said);
}

#[test]
fn a_paragraph_is_one_message_until_someone_else_speaks() {
    check_text(
        "Bo: One,<br>\ntwo.\nyiru：Three.\n\nNote: four.\n> aside\nfive <!-- x -->six",
        &["Bo|One,\ntwo.", "Yiru|Three.", "Note: four.\nfive six"],
    );
}

#[test]
fn dialogue_stays_exactly_as_typed() {
    for line in [
        "3.14 is enough",
        "*sighs*",
        "-5 degrees",
        "——什么？",
        "《论语》说：　好。",
        "(´・ω・`)",
        "\\C[2]Red: 😀 :-)",
        "<i>Hm</i>",
        "~~~!",
        "ｆｕｌｌ“x”",
    ] {
        check_text(line, &[line]);
    }
}

#[test]
fn a_backslash_before_the_first_punctuation_makes_plain_text() {
    let script = "\\[sighs] Well.\n\n1\\. First\n\nBo\\: no\n\n\\- dash\n\nA \\`tick\\`";
    check_text(script, &["[sighs] Well.", "1. First", "Bo: no", "- dash", "A `tick`"]);
}

#[test]
fn inline_expressions_are_evaluated_when_shown() {
    check_text(
        "`hero` has `n * 2`.\n[Set]: hero = \"小 明\"\n[Set]: n = -7 / 2\n`hero`, `n`, `n < 0`",
        &["Wen has 6.", "小 明, -3, true"],
    );
}

#[test]
fn full_width_syntax_reads_as_plain() {
    let script = "【Give】：草药 ２\n《Ｔａｋｅ@草药》\n－ ｉｆ `草药＝＝１`\n　　有`草药`株。\n- else\n\t没有。";
    check_text(script, &["有1株。"]);
}

#[test]
fn files_as_editors_save_them_read_alike() {
    let story = "# Bo\n## s\nHello.\n\n- if `true`\n    Bye.\n";
    let variants = [
        story.replace('\n', "\r\n"),
        story.replace('\n', "\r"),
        story.trim_end().into(),
        story.replace("\n\n", "\n \t \n").replace("    ", "\t"),
        story.replace('\n', "  \n"),
        format!("---\ntags: [npc]\n---\n{story}"),
        story.replace("## s", "<!--\n# Not a body\n-->\n## s ##").replace("\n\n", "\n\n---\n\n"),
    ];
    for variant in variants {
        check("", &variant, "talk Bo", &["Hello.", "Bye."]);
    }
}

#[test]
fn presentation_commands_become_typed_cues() {
    check(
        r#"commands: ["Camera"]"#,
        "# Old Bo\n[Move]: Old Bo \"w3 S j1.-2 X4\"\n[Balloon]: player \"heart\"\n[PlaySE]: Big Bell \"80\"\n[Wait]: 30\n[Camera]: zoom 2\n`$game_switches[4]`",
        "talk old_bo",
        &[
            "Move { who: Body(BodyId(0)), route: [Step(Up, 3), Face(Down), Jump(1, -2), Switch(4, true)], wait: true }",
            "Balloon { who: Player, kind: \"heart\" }",
            "Sound { file: \"Big Bell\", volume: 80 }",
            "Wait(Millis(500))",
            "Camera(zoom 2)",
            "true",
        ],
    );
}
