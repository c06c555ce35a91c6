//! `cargo xtask agree`.

use std::{ops::Range, time::Duration};

use rayon::prelude::*;
use storyproof_generate::Tangle;
use storyproof_report::Report;
use storyproof_verify::{Options, Strategy};

use crate::{Failure, disagreement::disagreement, root};

/// Each seed makes a world of one of these sizes. Gold past 128 is too wide to trace value by value.
const SIZES: [Tangle; 4] =
    [Tangle::TINY, Tangle { bodies: 4, gold: 30 }, Tangle { bodies: 5, gold: 12 }, Tangle { bodies: 3, gold: 700 }];

pub fn run(seeds: Range<u64>) -> Result<(), Failure> {
    let try_world = |seed: u64| {
        let files = SIZES[(seed / 16) as usize % SIZES.len()].generate(seed);
        let options =
            |strategy| Options { strategy, threads: 1, timeout: Duration::from_secs(5), ..Options::default() };
        let compiled = files.compile();
        let enumerated = Report::verify(compiled.clone(), &options(Strategy::Explicit));
        let (mut disagrees, mut is_open) = (false, false);
        for strategy in [Strategy::Symbolic { guided: true }, Strategy::Symbolic { guided: false }, Strategy::Token] {
            let proved = Report::verify(compiled.clone(), &options(strategy));
            let open = proved.verification.as_ref().and_then(|verification| verification.undecided.first());
            // A witness that does not replay is a wrong claim that was caught.
            let difference = disagreement(&enumerated, &proved)
                .or(open.filter(|open| open.reason.contains("a bug")).map(|open| open.code.name().into()));
            (disagrees, is_open) = (disagrees || difference.is_some(), is_open || open.is_some());
            let remark = difference
                .map(|difference| format!("DISAGREES on {difference}"))
                .or(open.map(|open| format!("{} is undecided: {}", open.code.name(), open.reason)));
            if let Some(remark) = remark {
                println!("seed {seed}, {strategy:?}: {remark}");
                _ = files.write(&root().join(format!("target/worlds/{seed}")));
            }
        }
        (u64::from(disagrees), u64::from(is_open))
    };
    let worlds = seeds.end - seeds.start;
    let (disagreements, open) = seeds.into_par_iter().map(try_world).reduce(|| (0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
    println!(
        "{worlds} worlds: {disagreements} disagreements, {open} with something undecided ({:.2}%)",
        open as f64 * 100.0 / worlds as f64
    );
    if disagreements == 0 {
        Ok(())
    } else {
        Err("the proofs disagree with enumeration; the worlds are in target/worlds".into())
    }
}
