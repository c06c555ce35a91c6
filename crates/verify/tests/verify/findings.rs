//! The smallest story that shows each finding.

use std::time::Duration;

use storyproof_diagnostic::Code;
use storyproof_verify::{Options, Strategy, verify};

use crate::world;

/// Expects each finding as `severity code subject [witness]`, and then each assumption that a pass needs.
#[track_caller]
fn check(fields: &str, story: &str, expected: &[&str]) {
    for strategy in [Strategy::Explicit, Strategy::Auto] {
        let verification = verify(&world(fields, story), &Options { strategy, ..Options::default() });
        let findings =
            verification.findings.iter().filter(|finding| finding.code != Code::SilentNeeds).map(|finding| {
                let witness =
                    finding.witness.as_ref().map_or(String::new(), |steps| format!(" [{}]", steps.join(", ")));
                format!("{} {} {}{witness}", finding.severity.name(), finding.code.name(), finding.subject)
            });
        let needed = verification
            .assumptions
            .iter()
            .filter(|assumption| assumption.needed)
            .map(|assumption| format!("needs {}", assumption.code));
        assert_eq!(findings.chain(needed).collect::<Vec<_>>(), expected, "{strategy:?}");
        assert_eq!(verification.undecided, []);
    }
}

#[test]
fn a_loop_that_counts_as_it_goes_is_still_a_loop() {
    let story = "# A\n- trigger: auto\n\n[Set]: n += 1\n- if `n > 5`\n    Again.";
    check(r#"variables: {"n": Int()}"#, story, &["error effect-loop A.A []"]);
}

#[test]
fn a_chain_is_a_fault_only_if_it_would_end_after_a_million_steps() {
    let story = |rounds: u32| format!("# A\n- once\n    [JumpTo]: p\n### p\n[Set]: n += 1\n[p](n < {rounds})");
    check(r#"variables: {"n": Int()}"#, &story(1_000_000), &[]);
    check(r#"variables: {"n": Int()}"#, &story(1_000_001), &["error fault A.p [talk A]"]);
}

#[test]
fn chance_that_cannot_leave_a_loop_does_not_excuse_it() {
    check("", "# A\n[Random]\n- 50%\n    Heads.\n\n[JumpTo]: A", &["error effect-loop A.A [talk A]"]);
    check("", "# A\n[Random]\n- 99%\n    [JumpTo]: A", &[]);
}

#[test]
fn steps_on_both_sides_of_a_roll_add_up() {
    let story = "# A\n- once\n    [Call]: p\n    [Set]: n = 0\n    [Random]\n    - 50%\n    [Call]: p\n### p\n[Set]: n += 1\n[p](n < 600000)";
    check(r#"variables: {"n": Int()}"#, story, &["error fault A.p [talk A]"]);
}

#[test]
fn fleeing_into_the_same_battle_is_a_warning_unless_the_body_sleeps_or_goes() {
    let story = |flee: &str| format!("# A\n- trigger: touch\n\n[Battle]: rat\n- flee\n    {flee}");
    check("", &story("Phew."), &["warning flee-loop A.A [touch A, battle flee]"]);
    check("", &story("[Sleep]: 1s"), &[]);
    check("", &story("[Erase]"), &[]);
}

#[test]
fn one_cause_is_one_finding_however_many_states_show_it() {
    let chests: String = (0..6).map(|chest| format!("# Chest {chest}\n[Remove]\n")).collect();
    let story = format!("{chests}# Thief\n- needs: key\n\n[Take]: key\n# Door\n- needs: key\n\n[Ending]: out");
    check(r#"items: {"key": Item(start: 1)}, endings: ["out"]"#, &story, &["error softlock Thief.Thief [talk Thief]"]);
}

#[test]
fn falling_back_can_fault() {
    let story = "# A\n## one\n`6 / n`\n[Set]: n = 0\n## two\n- after: one\n- needs: n > 0\n\nTwo.";
    check(
        r#"variables: {"n": Int(start: 1)}"#,
        story,
        &["error fault A.one [talk A, talk A]", "warning dead-content A.two"],
    );
}

#[test]
fn the_hosts_values_are_tried_at_any_range() {
    let story = "# A\n- needs: hour == 123456\n\n[Ending]: out";
    check(r#"variables: {"hour": Int(host: Free)}, endings: ["out"]"#, story, &[]);
    let story = "# A\n- needs: level < 50\n\n[Ending]: out";
    check(
        r#"variables: {"level": Int(host: Rising)}, endings: ["out"]"#,
        story,
        &["error softlock A.A [set level 50]"],
    );
}

#[test]
fn a_pass_that_rests_on_host_code_says_so_until_the_manifest_accepts_it() {
    let story = "# A\n- if `$rain`\n    [Ending]: out\n# B\n[201] [0, 1]";
    check(r#"endings: ["out"]"#, story, &["needs $rain", "needs [201] [0, 1]"]);
    check(r#"endings: ["out"], assume: ["$rain", "[201] [0,1]"]"#, story, &[]);
    check(r#"endings: ["out"]"#, "# A\n- if `$rain`\n    Wet.\n[Ending]: out", &[]);
}

#[test]
fn a_finding_that_host_code_could_explain_away_is_a_warning() {
    let fields = r#"variables: {"shut": Flag()}, endings: ["out"]"#;
    let story = |trap: &str| format!("# Door\n- needs: not shut\n\n[Ending]: out\n# Trap\n{trap}");
    check(
        fields,
        &story("- if `$rain`\n    [Set]: shut = true"),
        &["warning softlock Trap.Trap [talk Trap, assume true]", "needs $rain"],
    );
    check(
        fields,
        &story("[Set]: shut = true\n# Imp\n```\nmagic()\n```"),
        &["warning softlock Trap.Trap [talk Trap]", "needs magic()"],
    );
    check(
        fields,
        &story("- if `$rain`\n    Wet.\n[Set]: shut = true"),
        &["error softlock Trap.Trap [talk Trap, assume true]"],
    );
}

#[test]
fn a_search_that_is_cut_short_proves_nothing_but_keeps_what_it_found() {
    let story = "# Up\n[Set]: n += 1\n# Trap\n1. [Stay](#Trap)\n# Door\n- needs: n == 2000000000\n\n[Ending]: out";
    let explicit = Options { strategy: Strategy::Explicit, ..Options::default() };
    for options in
        [Options { max_memory: 1 << 20, ..explicit }, Options { timeout: Duration::from_millis(200), ..explicit }]
    {
        let verification = verify(&world(r#"variables: {"n": Int()}, endings: ["out"]"#, story), &options);
        let errors: Vec<_> = verification
            .findings
            .iter()
            .filter(|finding| finding.code != Code::SilentNeeds)
            .map(|finding| &finding.subject)
            .collect();
        assert_eq!(errors, ["Trap.Trap"]);
        assert_eq!(verification.endings[0].reachable, None);
        assert!(
            verification
                .undecided
                .iter()
                .any(|open| open.code == Code::EndingUnreachable && open.reason.contains("limit"))
        );
    }
}
