//! Stories with too many states to list. `cargo xtask agree` holds the same proofs against enumeration.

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
