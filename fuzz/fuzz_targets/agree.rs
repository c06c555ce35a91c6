//! `auto`, and the proofs that it uses, say what enumeration says.
#![no_main]

#[path = "../../xtask/src/disagreement.rs"]
mod disagreement;

use std::time::Duration;

use storyproof_generate::Tangle;
use storyproof_report::Report;
use storyproof_verify::{Options, Strategy};

// A world from the generator, with some of its lines cut.
libfuzzer_sys::fuzz_target!(|input: (u64, bool, Vec<u8>)| {
    let (seed, guided, cuts) = input;
    let mut files = Tangle::TINY.generate(seed);
    let kept = files.scripts[0]
        .lines()
        .enumerate()
        .filter(|(number, _)| !cuts.iter().take(6).any(|&cut| usize::from(cut) == *number));
    files.scripts[0] = kept.flat_map(|(_, line)| [line, "\n"]).collect();
    let compiled = files.compile();
    let report = |strategy| {
        Report::verify(
            compiled.clone(),
            &Options { strategy, threads: 1, timeout: Duration::from_millis(500), ..Options::default() },
        )
    };
    let enumerated = report(Strategy::Explicit);
    for strategy in [Strategy::Auto, Strategy::Symbolic { guided }, Strategy::Token] {
        assert_eq!(disagreement::disagreement(&enumerated, &report(strategy)), None, "{files:?}");
    }
});
