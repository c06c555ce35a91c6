//! `cargo xtask fuzz`.

use std::{fs, path::Path};

use storyproof_compile::read_world;

use crate::{Failure, cargo, root};

pub fn run(seconds: u32, mut targets: Vec<String>) -> Result<(), Failure> {
    if targets.is_empty() {
        let files = root().join("fuzz/fuzz_targets").read_dir()?.flatten();
        targets.extend(files.filter_map(|file| Some(file.path().file_stem()?.to_str()?.to_owned())));
        targets.sort();
    }
    for target in targets {
        seed(&root().join("fuzz/corpus").join(&target))?;
        let limits = format!(
            "-max_total_time={seconds} -timeout=20 -max_len=16384 -dict=fuzz/story.dict -print_final_stats=1 -verbosity=0"
        );
        crate::run(&mut cargo(&format!("fuzz run --sanitizer none {target} -- {limits}")))?;
    }
    Ok(())
}

/// Seeds a corpus with the example worlds, each script after its manifest and a NUL.
fn seed(corpus: &Path) -> Result<(), Failure> {
    fs::create_dir_all(corpus)?;
    for world in root().join("worlds").read_dir()?.flatten() {
        let mut files = read_world(&world.path()).0.files;
        files.sort_by_key(|file| file.name != storyproof_compile::MANIFEST);
        let texts: Vec<_> = files.iter().map(|file| file.text.as_str()).collect();
        fs::write(corpus.join(world.file_name()), texts.join("\0"))?;
    }
    Ok(())
}
