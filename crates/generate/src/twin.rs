//! One story in this language and in ink, for benchmarks.

use std::fmt::Write;

use crate::{Dice, Files};

const VARIABLES: usize = 20;
const LINES_A_SCENE: usize = 20;
const SCENES_A_FILE: usize = 50;

/// A chain of scenes, each with dialogue, a test, an inline value and a choice, in about `lines` lines of Markdown.
pub fn twin_stories(lines: usize, seed: u64) -> (Files, String) {
    let mut dice = Dice::new(seed);
    let scenes = lines / LINES_A_SCENE;
    let declared = |line: fn(usize) -> String| (0..VARIABLES).map(line).collect::<String>();
    let variables = declared(|index| format!("\"v{index}\": Int(), "));
    let manifest = format!(
        "World(cast: [\"Ada\", \"Bo\"], variables: {{{variables}}}, endings: [\"end\"], entries: [\"Act0.k0\"])"
    );
    let (mut scripts, mut ink) = (Vec::new(), declared(|index| format!("VAR v{index} = 0\n")) + "-> k0\n");
    for scene in 0..scenes {
        if scene % SCENES_A_FILE == 0 {
            scripts.push(format!("# Act{}\n", scene / SCENES_A_FILE));
        }
        let text = scripts.last_mut().expect("the first scene began a file");
        let talk: String = (0..7).map(|line| format!("{}: {}\n", ["Ada", "Bo"][line % 2], dice.sentence())).collect();
        let [high, low, yes, no] = std::array::from_fn(|_| dice.sentence());
        let (tested, changed) = (dice.below(VARIABLES), dice.below(VARIABLES));
        let (jump, divert) = match scene + 1 {
            next if next < scenes => (format!("[JumpTo]: Act{}.k{next}", next / SCENES_A_FILE), format!("k{next}")),
            _ => ("[Ending]: end".into(), "END".into()),
        };
        _ = write!(
            text,
            "### k{scene}\n{talk}- if `v{tested} > 3`\n    Ada: {high}\n- else\n    Bo: {low}\nAda: That makes `v{tested}`.\n\
             1. Agree\n    [Set]: v{changed} += 1\n    Bo: {yes}\n2. Refuse\n    Bo: {no}\n\n{jump}\n"
        );
        _ = write!(
            ink,
            "=== k{scene} ===\n{talk}{{ v{tested} > 3:\n    Ada: {high}\n- else:\n    Bo: {low}\n}}\nAda: That makes {{v{tested}}}.\n\
             + [Agree]\n    ~ v{changed} = v{changed} + 1\n    Bo: {yes}\n+ [Refuse]\n    Bo: {no}\n- -> {divert}\n"
        );
    }
    (Files { manifest, scripts }, ink)
}
