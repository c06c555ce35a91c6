use crate::{check, check_stuck};

#[test]
fn falling_back_shows_lines_and_follows_ifs_but_changes_nothing() {
    let story = "# A\n## one\nHi.\n[Give]: gold 5\n- once\n    First.\n- else\n    Again.\n1. Go\n\nAfter.\n## two\n- after: one\n- needs: gold > 9\n\nTwo.";
    let steps = "talk A / choose 1 / talk A / assert gold == 5 and not seen(A.two)";
    check("", story, steps, &["Hi.", "First.", "After.", "Hi.", "Again."]);
}

#[test]
fn a_when_stage_overrides_and_falls_back_to_the_current_one() {
    let story = "# A\n## plain\nPlain.\n[Give]: gold 1\n## rich\n- when: gold > 0\n- needs: gold > 5\n\nRich.";
    check("", story, "talk A / talk A / assert gold == 1 and stage(A.plain)", &["Plain.", "Plain."]);
}

#[test]
fn otherwise_runs_without_making_the_stage_seen() {
    let story = "# A\n## s\n- needs: false\n- otherwise: no\n\nYes.\n### no\nNo.";
    check("", story, "talk A / assert seen(A.no) and not seen(A.s)", &["No."]);
}

#[test]
fn stage_rewinds_but_does_not_rearm_once_and_after_fires_only_once() {
    let story = "# A\n## one\n- once\n\nOne.\n## two\nTwo.\n[Stage]: one\n";
    check("", story, "repeat 4: talk A / assert stage(A.one)", &["One.", "Two."]);
}

#[test]
fn queued_bodies_run_in_order_once_each_and_before_autos() {
    let story = "# A\n[Trigger]: C\n[Trigger]: B\n[Trigger]: C\nA.\n# Auto\n## s\n- trigger: auto\n- after: A.A\n- once\n\nAuto.\n# B\nB.\n# C\nC.";
    check("", story, "talk A", &["A.", "C.", "B.", "Auto."]);
}

#[test]
fn erase_lasts_until_a_scene_is_entered_and_spawn_moves_a_body() {
    let fields = r#"scenes: ["a", "b"], paths: [("a", "b")]"#;
    let story = "# Rat\n- scene: a\n\nEek.\n[Erase]\n# Piper\n- scene: b\n\n[Spawn]: Rat in b";
    check(fields, story, "talk Rat / walk b / walk a / talk Rat / walk b / talk Piper / talk Rat", &["Eek."; 3]);
    check_stuck(fields, story, "talk Rat / talk Rat", "not in the player's scene");
    check_stuck(fields, story, "walk b / talk Piper / walk a / talk Rat", "not in the player's scene");
}

#[test]
fn a_chapter_starts_afresh_but_libraries_and_the_worlds_values_last() {
    let fields = r#"chapters: [Chapter(name: "I", scenes: ["a"], variables: {"n": Int()}), Chapter(name: "II", variables: {"n": Int(start: 7)})]"#;
    let story = "# A\n- scene: a\n\n[Set]: n += 1\n[Give]: gold\n[Call]: Lib.p\n`n` `gold`\n[Trigger]: A\n[Chapter]: II\n\
                 # B\n- scene: II\n\n`n`\n[Chapter]: I\n# Lib\n### p\n- once\n    New.";
    check(
        fields,
        story,
        "talk A / assert not seen(A.A) and seen(Lib.p) / talk B / talk A",
        &["New.", "1 1", "7", "1 2"],
    );
}

#[test]
fn the_host_changes_only_what_is_its_own() {
    let fields = r#"variables: {"level": Int(start: 1, min: 1, max: 9, host: Rising), "n": Int()}, items: {"axe": Item(start: 1)}"#;
    let story = "# A\n[Take]: axe";
    check(
        fields,
        story,
        "set level 5 / equip axe / assert equipped(axe) / talk A / assert not equipped(axe) and level == 5",
        &[],
    );
    check_stuck(fields, story, "set level 5 / set level 4", "only rise");
    check_stuck(fields, story, "set level 10", "range");
    check_stuck(fields, story, "set n 1", "not the host's");
}
