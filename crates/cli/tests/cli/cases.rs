//! Whole worlds with known verdicts.

use std::{collections::BTreeSet, path::Path};

use serde_json::{Value, json};

use crate::{folders_in, run};

fn check_verdicts(world: &Path, strategy: &str) {
    let (code, output) = run(world, &["verify", ".", "--format", "json", "--strategy", strategy]);
    let report: Value = serde_json::from_str(&output).unwrap();
    let subjects = |code: &str| -> BTreeSet<&str> {
        let findings = report["findings"].as_array().unwrap().iter();
        findings.filter(|finding| finding["code"] == code).map(|finding| finding["subject"].as_str().unwrap()).collect()
    };
    let found = json!({
        "unreachable_endings": subjects("ending-unreachable"),
        "effect_loop": !subjects("effect-loop").is_empty(),
        "softlock": !subjects("softlock").is_empty(),
        "broken_rules": subjects("rule-broken"),
        "fault": !subjects("fault").is_empty(),
        "overdraw": !subjects("overdraw").is_empty(),
        "dead_headings": subjects("dead-content").into_iter().filter(|subject| !subject.contains(':')).collect::<Vec<_>>(),
    });
    let expected: Value = serde_json::from_slice(&std::fs::read(world.join("expected.json")).unwrap()).unwrap();
    assert_eq!((found, &report["undecided"]), (expected, &json!([])), "{}", world.display());
    assert_eq!(code, i32::from(report["verdict"] == "fail"));
}

#[test]
fn each_rule_of_the_language_gets_its_verdict() {
    for world in folders_in("tests/cases/rules") {
        check_verdicts(&world, "explicit");
        check_verdicts(&world, "auto");
    }
}

#[test]
fn counters_are_decided_at_their_real_ranges() {
    for world in folders_in("tests/cases/counters") {
        check_verdicts(&world, "auto");
    }
}

#[test]
fn the_example_worlds_have_no_warnings_and_their_playthroughs_pass() {
    for world in folders_in("../../worlds") {
        assert_eq!(run(&world, &["verify", ".", "--deny", "warnings"]).0, 0, "{}", world.display());
        assert_eq!(run(&world, &["test", "."]).0, 0, "{}", world.display());
    }
}

#[test]
fn rpg_makers_spellings_play_with_no_manifest() {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let (code, output) = run(&cases, &["test", "rpg-maker-script/渔夫.md"]);
    assert_eq!((code, output.lines().last()), (0, Some("3 passed, 0 failed")));
}
