//! Stories with too many states to list. `cargo xtask agree` holds the same proofs against enumeration.

use std::time::Duration;

use storyproof_compile::World;
use storyproof_diagnostic::{Code, Diagnostic, Severity};
use storyproof_generate::{Campaign, Fault};
use storyproof_verify::{Options, Strategy, Verification, verify};

use crate::world;

fn prove(world: &World, threads: usize) -> Verification {
    verify(world, &Options { strategy: Strategy::Symbolic { guided: true }, threads, ..Options::default() })
}

fn errors(verification: &Verification) -> Vec<&Diagnostic> {
    verification.findings.iter().filter(|finding| finding.severity == Severity::Error).collect()
}

#[test]
fn each_planted_fault_is_found_in_each_shape_of_campaign_and_a_sound_one_passes() {
    let faults = Fault::ALL.iter().copied().map(Some).chain([None]);
    for (seed, fault) in (0..12).zip(faults.cycle()) {
        let campaign = Campaign { regions: 6, fault, ..Campaign::full(seed).varied() };
        let verification = prove(&campaign.generate().world(), 0);
        let expected = fault.map(|fault| match fault {
            Fault::RareLoop => Code::EffectLoop,
            Fault::ImpossibleEnding => Code::EndingUnreachable,
            _ => Code::Softlock,
        });
        // An effect loop may be the only way on, which makes it a softlock too.
        assert_eq!(errors(&verification).iter().map(|finding| finding.code).min(), expected, "seed {seed}");
        assert_eq!(verification.undecided, [], "seed {seed}");
    }
}

#[test]
fn a_campaign_of_many_regions_or_many_doors_is_decided_in_little_memory() {
    let long = Campaign { regions: 80, quests: 2, chests: 2, villagers: 0, ..Campaign::full(1) };
    for campaign in [long, Campaign { regions: 12, doors: true, ..long }] {
        let options = Options { threads: 1, max_memory: 128 << 20, timeout: Duration::MAX, ..Options::default() };
        let verification = verify(&campaign.generate().world(), &options);
        assert_eq!((errors(&verification), &verification.undecided[..]), (Vec::new(), &[][..]));
    }
}

#[test]
fn one_script_of_many_choices_is_decided() {
    const CHOICES: usize = 150;
    let flags: String = (0..CHOICES).map(|flag| format!("\"f{flag}\": Flag(), ")).collect();
    let choice = |at| {
        format!(
            "Well?\n1. Yes\n    [Set]: f{at} = true\n2. No\n    - `f{}`\n3. Maybe\n\n",
            (at + CHOICES - 3) % CHOICES
        )
    };
    let story = format!("# Novel\n{}[Ending]: out", (0..CHOICES).map(choice).collect::<String>());
    let verification = prove(&world(&format!(r#"variables: {{{flags}}}, endings: ["out"]"#), &story), 0);
    assert_eq!(verification.undecided, []);
    // The first three ask for flags that only the last three set.
    assert_eq!(Vec::from_iter(verification.findings.iter().map(|finding| finding.code)), [Code::DeadContent; 3]);
}

#[test]
fn a_long_corridor_of_locked_doors_is_decided() {
    const ROOMS: usize = 150;
    let each = |line: &dyn Fn(usize) -> String| (0..ROOMS).map(line).collect::<String>();
    let scenes = each(&|room| format!("\"r{room}\", "));
    let flags = each(&|room| format!("\"open{room}\": Flag(), "));
    let gates = each(&|room| format!("Gate(from: \"r{room}\", to: \"r{}\", needs: \"open{room}\"), ", room + 1));
    let fields = format!(r#"scenes: [{scenes}"r{ROOMS}"], variables: {{{flags}}}, gates: [{gates}], endings: ["out"]"#);
    let levers = each(&|room| format!("# Lever {room}\n- scene: r{room}\n\n[Set]: open{room} = true\n"));
    let found = |story: &str| {
        let verification = prove(&world(&fields, &format!("{story}# Exit\n- scene: r{ROOMS}\n\n[Ending]: out\n")), 0);
        assert_eq!(verification.undecided, []);
        errors(&verification).iter().map(|finding| finding.code).collect::<Vec<_>>()
    };
    assert_eq!(found(&levers), []);
    assert_eq!(found(&levers.replace("open140 = true", "open140 = false")), [Code::Softlock, Code::EndingUnreachable]);
    assert_eq!(found(&format!("{levers}# Trap\n- scene: r140\n\n[Set]: open7 = false\n[Scene]: r8\n")), []);
    assert_eq!(
        found(&format!("{levers}# Trap\n- scene: r140\n\n[Remove]: Lever 7\n[Set]: open7 = false\n[Scene]: r0\n")),
        [Code::Softlock]
    );
}

#[test]
fn play_finds_an_ending_on_whose_arithmetic_the_proof_gives_up() {
    let fields = r#"variables: {"x": Flag(), "y": Flag(), "a": Int(min: 0, max: 100000), "b": Int(min: 0, max: 100000)}, endings: ["secret"]"#;
    let story = "# X\n[Set]: x = true\n# Secret\n- needs: not x and not y and a > b\n\n[Ending]: secret\n\
                 # Mine\n[Set]: a += 7\n[Set]: b += 3\n# Y\n[Set]: y = true\n";
    assert_eq!(prove(&world(fields, story), 0).endings[0].reachable, Some(true));
}

#[test]
fn a_body_that_is_triggered_from_afar_is_not_dead() {
    let world = world(
        r#"scenes: ["here", "afar"]"#,
        "# Bell\n- scene: here\n\n[Trigger]: Echo\n# Echo\n- scene: afar\n\nDong.",
    );
    let verification =
        verify(&world, &Options { strategy: Strategy::Symbolic { guided: false }, ..Options::default() });
    assert!(
        verification.findings.iter().all(|finding| finding.code != Code::DeadContent),
        "{:?}",
        verification.findings
    );
}

#[test]
fn a_profit_that_takes_two_deals_is_farmed_to_the_limit() {
    let fields =
        r#"variables: {"gold": Int(start: 10, max: 99999999)}, items: {"pot": Item(price: 100)}, endings: ["out"]"#;
    let story = "# Shop\n| Shop | Price |\n| pot | 10 |\n# Door\n- if `gold >= 50`\n    [Ending]: out";
    let verification = prove(&world(fields, story), 0);
    assert_eq!((errors(&verification), &verification.undecided[..]), (Vec::new(), &[][..]));
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let world = Campaign { regions: 6, fault: Some(Fault::KeyGivenAway), ..Campaign::full(1) }.generate().world();
    let [one, three] = [1, 3].map(|threads| prove(&world, threads));
    assert!(!errors(&one).is_empty());
    assert_eq!((one.endings, one.findings), (three.endings, three.findings));
}

#[test]
fn a_witness_folds_grinding_and_leaves_out_what_plays_no_part() {
    let chests: String = (0..40).map(|chest| format!("# Chest {chest}\n[Remove]\n")).collect();
    let story = format!("{chests}# Slime\n[Set]: gold += 3\n# Ship\n- needs: gold >= 30000\n\n[Ending]: out");
    let verification = prove(&world(r#"endings: ["out"]"#, &story), 0);
    assert_eq!(verification.endings[0].witness.as_deref().unwrap(), ["repeat 10000: talk Slime", "talk Ship"]);
}

#[test]
fn grinding_to_the_last_coin_is_one_line() {
    let verification = prove(&world(r#"rules: [Never("gold >= 9999999")]"#, "# Rat\n[Give]: gold 70"), 0);
    assert_eq!(errors(&verification)[0].witness.as_deref().unwrap(), ["repeat 142858: talk Rat"]);
}

#[test]
fn what_cannot_be_decided_names_its_counter_and_is_no_pass() {
    let story = "# Up\n[Set]: n = n * 3 + 1\n# Door\n- needs: n % 3 == 2\n\n[Ending]: out";
    let verification = prove(&world(r#"variables: {"n": Int()}, endings: ["out"]"#, story), 0);
    assert_eq!(verification.endings[0].reachable, None);
    let open = verification.undecided.iter().find(|open| open.code == Code::EndingUnreachable).unwrap();
    assert!(open.reason.contains("`n`"), "{}", open.reason);
}
