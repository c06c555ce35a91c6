//! The search against the naive one, on random worlds.

use proptest::{prelude::*, test_runner::RngSeed};
use storyproof_diagnostic::Code;
use storyproof_generate::{Campaign, Files, Tangle};
use storyproof_verify::{Options, Strategy as Method, Verification, verify};

use crate::naive::{self, Truth};

fn worlds() -> impl Strategy<Value = Files> {
    any::<u64>().prop_map(|seed| Tangle::TINY.generate(seed))
}

fn explicit(threads: usize) -> Options<'static> {
    Options { strategy: Method::Explicit, threads, ..Options::default() }
}

fn length(witness: &[String]) -> usize {
    let steps = |line: &String| match line.strip_prefix("repeat ").and_then(|rest| rest.split_once(':')) {
        Some((times, block)) => times.parse::<usize>().unwrap() * block.split(';').count(),
        None => 1,
    };
    witness.iter().map(steps).sum()
}

fn claims(verification: &Verification) -> Truth {
    let of = |code| verification.findings.iter().filter(move |finding| finding.code == code);
    Truth {
        endings: verification.endings.iter().map(|ending| ending.witness.as_deref().map(length)).collect(),
        effect_loop: of(Code::EffectLoop).count() > 0,
        softlock: of(Code::Softlock).map(|finding| length(finding.witness.as_deref().unwrap())).min(),
        broken_rules: of(Code::RuleBroken).map(|finding| finding.subject.clone()).collect(),
        fault: of(Code::Fault).count() > 0,
        overdraws: of(Code::Overdraw).map(|finding| finding.span).collect(),
        dead: of(Code::DeadContent).map(|finding| finding.span).collect(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        cases: ProptestConfig::default().cases * 2,
        max_shrink_iters: 0,
        max_global_rejects: u32::MAX,
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_search_agrees_with_the_naive_one_down_to_witness_lengths(files in worlds()) {
        let world = files.world();
        let truth = naive::search(&world.story, 10_000);
        prop_assume!(truth.is_some());
        let verification = verify(&world, &explicit(2));
        prop_assert_eq!(&verification.undecided, &[]);
        prop_assert_eq!(Some(claims(&verification)), truth);
    }

    #[test]
    fn what_the_static_checks_call_impossible_never_happens(files in worlds()) {
        let world = files.world();
        let verification = verify(&world, &explicit(1));
        for finding in storyproof_graph::check(&world.story) {
            let is_dead = |other: &&storyproof_diagnostic::Diagnostic| other.code == Code::DeadContent && other.subject == finding.subject;
            let ending = verification.endings.iter().find(|ending| ending.name == finding.subject);
            match finding.code {
                Code::CircularWait | Code::Orphan => prop_assert!(verification.findings.iter().any(|other| is_dead(&other)), "{finding:?}"),
                Code::EndingUnreachable => prop_assert_eq!(&ending.unwrap().witness, &None),
                _ => {}
            }
        }
    }
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let world = Campaign { quests: 2, fault: Some(storyproof_generate::Fault::KeyGivenAway), ..Campaign::small(3) }
        .generate()
        .world();
    let [one, three] = [1, 3].map(|threads| verify(&world, &explicit(threads)));
    assert!(one.stats.states > 50_000, "the world must be large enough to be searched in parallel");
    assert!(one.findings.iter().any(|finding| finding.code == Code::Softlock));
    assert_eq!((one.endings, one.findings, one.stats.states), (three.endings, three.findings, three.stats.states));
}
