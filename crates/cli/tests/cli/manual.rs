//! The manual is true.

use storyproof_diagnostic::Code;

use crate::{folder_with, run};

#[test]
fn the_tutorial_gives_what_it_shows() {
    let (folder, mut checked) = (folder_with(&[("tests/.keep", b"")]), 0);
    for block in include_str!("../../../../docs/tutorial.md").split("```").skip(1).step_by(2) {
        let (kind, text) = block.split_once('\n').unwrap();
        if let Some((_, name)) = kind.split_once("file=") {
            std::fs::write(folder.path().join(name.trim()), text).unwrap();
        }
        for session in text.split("$ storyproof ").skip(1) {
            let mut lines = session.lines();
            let (_, output) = run(folder.path(), &lines.next().unwrap().split(' ').collect::<Vec<_>>());
            checked += lines.inspect(|line| assert!(output.contains(line), "{line} is not in {output}")).count();
        }
    }
    assert!(checked > 5);
}

#[test]
fn every_code_is_explained() {
    for code in Code::ALL {
        assert!(include_str!("../../../../docs/diagnostics.md").contains(&format!("`{}`", code.name())), "{code:?}");
    }
}
