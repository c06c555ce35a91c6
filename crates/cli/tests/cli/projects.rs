//! The commands that take an RPG Maker project.

use std::{collections::BTreeMap, fs, path::Path};

use storyproof_event::{Engine, code, json};
use storyproof_generate::Adventure;
use storyproof_project::sample::Sample;
use tempfile::TempDir;

use super::{program, run};

fn game(engine: Engine) -> TempDir {
    let folder = TempDir::new().unwrap();
    Adventure { maps: 3, events: 8 }.write(engine, 1, &folder.path().join("game")).unwrap();
    folder
}

fn contents(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    files.map(|path| (path.display().to_string(), fs::read(path).unwrap())).collect()
}

#[test]
fn a_project_is_verified_and_its_ending_replays() {
    let folder = game(Engine::Ace);
    let (code, report) = run(folder.path(), &["verify", "game", "--format", "json"]);
    assert_eq!(code, 0, "{report}");
    let report: serde_json::Value = serde_json::from_str(&report).unwrap();
    let steps: Vec<_> =
        report["endings"][0]["witness"].as_array().unwrap().iter().filter_map(|step| step.as_str()).collect();
    fs::write(folder.path().join("win.play"), steps.join("\n") + "\nending 1").unwrap();
    assert_eq!(run(folder.path(), &["test", "game", "win.play"]).0, 0);
}

#[test]
fn one_edited_line_is_all_that_export_changes() {
    let folder = game(Engine::Mv);
    assert_eq!(run(folder.path(), &["import", "game", "-o", "story"]).0, 0);
    let (data, story) = (folder.path().join("game/data"), folder.path().join("story/maps/002 Area 2.md"));
    let before = contents(&data);
    fs::write(&story, fs::read_to_string(&story).unwrap().replacen("Take this.", "Have this.", 1)).unwrap();
    assert_eq!(run(folder.path(), &["export", "story", "-o", "game", "--dry-run"]).0, 0);
    assert_eq!(contents(&data), before);
    assert_eq!(run(folder.path(), &["export", "story", "-o", "game"]).0, 0);
    let undone =
        |(name, bytes)| (name, String::from_utf8(bytes).unwrap().replace("Have this.", "Take this.").into_bytes());
    assert_ne!(contents(&data), before);
    assert_eq!(contents(&data).into_iter().map(undone).collect::<BTreeMap<_, _>>(), before);
}

#[test]
fn a_damaged_project_names_the_file_and_nothing_is_written() {
    let damages: [fn(&Path); 3] = [
        |file| fs::write(file, &fs::read(file).unwrap()[..5]).unwrap(),
        |file| fs::write(file, fs::read(file).unwrap().iter().map(|byte| byte ^ 0xA7).collect::<Vec<_>>()).unwrap(),
        |file| fs::remove_file(file).unwrap(),
    ];
    for (engine, name) in
        [(Engine::Mv, "data/CommonEvents.json"), (Engine::Mz, "data/Map002.json"), (Engine::Ace, "Data/Map001.rvdata2")]
    {
        for damage in damages {
            let folder = game(engine);
            assert_eq!(run(folder.path(), &["import", "game", "-o", "story"]).0, 0);
            let file = folder.path().join("game").join(name);
            damage(&file);
            let before = contents(file.parent().unwrap());
            for arguments in
                [&["verify", "game"][..], &["import", "game", "-o", "new"], &["export", "story", "-o", "game"]]
            {
                let output = program(folder.path(), arguments).output().unwrap();
                let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
                assert!(!output.status.success() && said.contains(&name[5..]), "{arguments:?} on {name}: {said}");
            }
            assert_eq!(contents(file.parent().unwrap()), before);
            assert!(!folder.path().join("new").exists());
        }
    }
}

#[test]
fn what_was_exported_can_be_imported_and_added_to() {
    let once = |body: &str| format!("# {body}\n## a\n- once\n\nHello.\n");
    let folder = super::folder_with(&[("Host.md", once("Host").as_bytes()), ("Monk.md", b"## a\nPeace.\n")]);
    let mut sample = Sample::new(Engine::Mv);
    sample.map("Inn", &["...."]);
    sample.event(1, "Host", (1, 0)).page();
    sample.event(1, "Cook", (2, 0)).page();
    sample.event(1, "Monk", (3, 0)).page().does(code::SCRIPT, json!(["AUTO:a"]));
    sample.write(&folder.path().join("game")).unwrap();
    let run = |line: &str| {
        let (code, text) = run(folder.path(), &line.split(' ').collect::<Vec<_>>());
        assert_eq!(code, 0, "{line}: {text}");
        text
    };
    ["export Host.md -o game", "export Monk.md -o game", "import game -o story"]
        .into_iter()
        .for_each(|line| _ = run(line));
    fs::write(folder.path().join("story/new.md"), once("Cook\n- scene: Inn")).unwrap();
    assert!(run("export story -o game").contains("\"Cook\", page 1"));
    assert!(run("export story -o game").ends_with("the project is up to date\n"));
}
