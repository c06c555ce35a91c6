//! `cargo xtask fuzz`.

use std::fs;

use storyproof_compile::{Compiled, MANIFEST, World, compile_path};
use storyproof_engine::{State, step};
use storyproof_event::Engine;
use storyproof_generate::Adventure;
use storyproof_locale::Catalog;
use storyproof_save::Save;

use crate::{Failure, cargo, root};

pub fn run(seconds: u32, mut targets: Vec<String>) -> Result<(), Failure> {
    if targets.is_empty() {
        let files = root().join("fuzz/fuzz_targets").read_dir()?.flatten();
        targets.extend(files.filter_map(|file| Some(file.path().file_stem()?.to_str()?.to_owned())));
        targets.sort();
    }
    for target in targets {
        seed(&target)?;
        let limits = format!(
            "-max_total_time={seconds} -timeout=20 -max_len=32768 -seed=1 -dict=fuzz/story.dict -print_final_stats=1 -verbosity=0"
        );
        crate::run(&mut cargo(&format!("fuzz run --sanitizer none {target} -- {limits}")))?;
    }
    Ok(())
}

/// Seeds a corpus from the example worlds.
fn seed(target: &str) -> Result<(), Failure> {
    let corpus = root().join("fuzz/corpus").join(target);
    fs::create_dir_all(&corpus)?;
    let mut seeds = Vec::<Vec<u8>>::new();
    for folder in root().join("worlds").read_dir()?.flatten().map(|entry| entry.path()) {
        let Compiled { sources, world: Some(World { story, .. }), .. } = compile_path(&folder) else { continue };
        let (manifest, scripts): (Vec<_>, Vec<_>) = sources.files.iter().partition(|file| file.name == MANIFEST);
        match target {
            "story" | "manifest" => {
                let texts = manifest.iter().chain(scripts.iter().filter(|_| target == "story"));
                seeds.push(texts.map(|file| file.text.as_str()).collect::<Vec<_>>().join("\0").into());
            }
            "playthrough" => {
                seeds.extend(folder.join("tests").read_dir()?.flatten().flat_map(|file| fs::read(file.path())))
            }
            "compiled" => seeds.push(story.to_bytes()),
            "po" => seeds.push(
                Catalog::new("zh")
                    .merged(&story, &sources)
                    .to_string()
                    .replace("msgstr \"\"\n\n", "msgstr \"译\"\n\n")
                    .into(),
            ),
            "save" => {
                let mut game = State::new(&story, 0);
                for turn in 0..60 {
                    let inputs = game.inputs(&story);
                    _ = inputs
                        .get(turn * 7 % inputs.len().max(1))
                        .map(|&input| step(&story, &mut game, input, &mut ()));
                    seeds.extend((turn % 10 == 9).then(|| Save::of(&story, &game).to_text().into()));
                }
            }
            _ => {}
        }
    }
    for (engine, map) in [(Engine::Mv, "data/Map001.json"), (Engine::Ace, "Data/Map001.rvdata2")]
        .into_iter()
        .filter(|_| target == "project")
    {
        Adventure { maps: 2, events: 2 }.write(engine, 0, &root().join("target/seed"))?;
        seeds.push(fs::read(root().join("target/seed").join(map))?);
    }
    Ok(seeds
        .iter()
        .enumerate()
        .try_for_each(|(number, seed)| fs::write(corpus.join(format!("seed-{number}")), seed))?)
}
