//! What is found with no search, and what must not be.

use storyproof_compile::compile_texts;

#[track_caller]
fn check(fields: &str, story: &str, expected: &[&str]) {
    let world = compile_texts([("story.md", story), ("world.ron", &format!("World({fields})"))]).world.unwrap();
    let findings = storyproof_graph::check(&world.story);
    assert_eq!(
        findings.iter().map(|finding| format!("{} {}", finding.code.name(), finding.subject)).collect::<Vec<_>>(),
        expected
    );
}

#[test]
fn a_ring_of_waits_is_one_error_and_a_ring_with_a_way_in_is_none() {
    let story = |first: &str| {
        format!("# A\n## s\n- after: {first}\n# B\n## s\n- after: A.s\n# C\n## s\n- after: B.s\n# D\nHi.")
    };
    check("", &story("B.s"), &["circular-wait A.s"]);
    check("", &story("B.s or D.D"), &[]);
}

#[test]
fn a_key_locked_behind_its_own_door_is_a_circular_wait() {
    let story = "# Door\n- needs: key\n- otherwise: no\n\n[Give]: key\n[Ending]: out\n### no\nLocked.";
    check(r#"items: {"key": Item()}, endings: ["out"]"#, story, &["ending-unreachable out", "circular-wait Door.Door"]);
}

#[test]
fn a_condition_that_nothing_satisfies_is_reported_unless_host_code_might() {
    let fields = r#"variables: {"lit": Flag(), "n": Int(min: 0, max: 3)}"#;
    check(
        fields,
        "# A\n[Set]: n += 1\n- if `lit`\n    Lit.\n- if `n > 3`\n    Many.\n- if `n == 3`\n    Three.",
        &["never-true A.A"; 2],
    );
    check(fields, "# A\n[356] [\"light on\"]\n- if `lit and n > 0`\n    Lit.", &[]);
}

#[test]
fn what_nothing_leads_to_or_uses_is_reported() {
    let story =
        "# A\n- scene: a\n## one\nHi.\n## two\nHo.\n### p\n1. [Again](#p)\n# Ghost\n- scene: a\n- hidden\n\nBoo.";
    let fields = r#"scenes: ["a", "attic"], cast: ["Yiru"], items: {"key": Item()}"#;
    check(
        fields,
        story,
        &[
            "orphan A.two",
            "orphan A.p",
            "orphan Ghost.Ghost",
            "unused-name key",
            "unused-name Yiru",
            "unused-name attic",
        ],
    );
}

#[test]
fn cycles_are_never_errors_and_only_those_with_no_way_out_are_warnings() {
    check("", "# A\n[JumpTo]: A", &["endless-cycle A.A"]);
    check("", "# A\n[Trigger]: B\n# B\n[Trigger]: A", &["endless-cycle B.B"]);
    check("", "# A\n- trigger: auto\n\nHi.", &["endless-cycle A.A"]);
    check("", "# A\n[Give]: gold\n[A](gold < 5)", &["possible-loop A.A"]);
    check("", "# A\n- trigger: auto\n\n[Give]: gold\n- if `gold > 5`\n    [Erase]", &["possible-loop A.A"]);
    check(
        "",
        "# A\n1. [Again](#A)\n2. Enough\n# B\n- trigger: auto\n\n[Erase]\n# C\n- trigger: auto\n- once\n\nHi.",
        &[],
    );
}

#[test]
fn an_after_on_a_battle_and_a_silent_needs_are_warnings() {
    let story = |awaited: &str| {
        format!("# A\n## fight\n[Battle]: rat\n- win {{#won}}\n- flee\n## next\n- after: {awaited}\n\nHi.")
    };
    check("", &story("fight"), &["after-any-outcome A.next"]);
    check("", &story("won"), &[]);
    check(
        "",
        "# A\n- needs: gold > 0\n\nHi.\n# B\n## one\nHi.\n[Give]: gold\n## two\n- after: one\n- needs: gold > 1",
        &["silent-needs A.A"],
    );
}

#[test]
fn a_stage_may_wait_for_its_own_body_to_move_on() {
    let story = "# A\n## one\nHi.\n## two\n- after: one\n## end\n- when: not stage(one)\n\n[Ending]: out";
    check(r#"endings: ["out"]"#, story, &[]);
}
