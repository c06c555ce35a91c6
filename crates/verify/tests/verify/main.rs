mod agreement;
mod findings;
mod naive;
mod proofs;

use storyproof_compile::{World, compile_texts};

fn world(fields: &str, story: &str) -> World {
    let compiled = compile_texts([("story.md", story), ("world.ron", &format!("World({fields})"))]);
    compiled.world.unwrap_or_else(|| panic!("{:#?}", compiled.diagnostics))
}
