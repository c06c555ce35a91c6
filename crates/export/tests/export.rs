//! What export writes, what it leaves alone, and what it refuses.

use std::{fs, path::Path};

use storyproof_compile::compile_texts;
use storyproof_diagnostic::{Code, Severity};
use storyproof_event::{Engine, code, json};
use storyproof_export::{Export, export};
use storyproof_project::{Place, Project, sample::Sample};
use tempfile::TempDir;

/// An inn with a host, a chest and a door, and a road.
fn project(engine: Engine) -> TempDir {
    let (mut sample, folder) = (Sample::new(engine), tempfile::tempdir().unwrap());
    sample.map("inn", &["....", "...."]);
    sample.map("road", &[".."]);
    for (x, name) in (1..).zip(["Host", "Chest", "Door"]) {
        sample.event(1, name, (x, 0)).page();
    }
    sample.event(1, "Cat", (3, 1)).page().does(code::WAIT, json!([7]));
    sample.write(folder.path()).unwrap();
    folder
}

fn run(folder: &Path, story: &str, manifest: &str, force: bool) -> Export {
    let manifest = format!(r#"World(scenes: ["inn", "road"], {manifest})"#);
    let mut compiled = compile_texts([("story.md", story), ("world.ron", &manifest)]);
    let world = compiled.world.unwrap_or_else(|| panic!("{:?}", compiled.diagnostics));
    let done = export(&world, &mut compiled.sources, &Project::read(folder).unwrap(), force);
    done.files.iter().for_each(|(path, bytes)| fs::write(path, bytes).unwrap());
    done
}

fn refusals(done: &Export) -> Vec<Code> {
    assert!(done.files.is_empty());
    done.diagnostics.iter().filter(|mistake| mistake.severity == Severity::Error).map(|mistake| mistake.code).collect()
}

const HOST: &str = "# Host\n- scene: inn\n## greets\nCome in.\n";

/// The verifier of projects knows the stock engine's rules, so it can say whether exported events do what the story does.
#[test]
fn stages_needs_and_self_switches_work_by_the_stock_engines_rules() {
    let story = |prize: &str| {
        format!(
            "# Host\n- scene: inn\n## asks\n- once\nFetch my key.\n## thanks\n- after: Host.asks\n- needs: key\n[Set]: paid = true\n\
             # Chest\n- scene: inn\n## shut\n- once\n[SelfSwitch]: A \"ON\"\n## open\n- when: self(A)\n[Give]: {prize}\n\
             # Door\n- scene: inn\n## opens\n- needs: paid\n[Scene]: road\n"
        )
    };
    for engine in [Engine::Ace, Engine::Mv, Engine::Mz] {
        for (prize, can_leave) in [("key", true), ("gold 1", false)] {
            let folder = project(engine);
            let done =
                run(folder.path(), &story(prize), r#"items: {"key": Item()}, variables: {"paid": Flag()}"#, false);
            assert!(!done.files.is_empty(), "{:?}", done.diagnostics);
            fs::write(folder.path().join("storyproof.ron"), r#"Project(endings: {"out": Map(2)})"#).unwrap();
            let audit = storyproof_rpgmaker::verify(folder.path(), &Default::default());
            assert_eq!(audit.verification.unwrap().endings[0].reachable, Some(can_leave), "{engine:?} {prize}");
        }
    }
}

#[test]
fn exporting_again_changes_nothing_and_other_events_are_left_alone() {
    for engine in [Engine::Ace, Engine::Mv, Engine::Mz] {
        let folder = project(engine);
        assert_eq!(run(folder.path(), HOST, "", false).changed, [Place::Page { map: 1, event: 1, page: 1 }]);
        assert!(run(folder.path(), HOST, "", false).files.is_empty());
        let project = Project::read(folder.path()).unwrap();
        assert_eq!(project.page(Place::Page { map: 1, event: 4, page: 1 }).unwrap().list[0].int(0), 7);
    }
}

#[test]
fn an_event_whose_body_is_gone_is_pointed_out() {
    let folder = project(Engine::Mv);
    assert_eq!(run(folder.path(), HOST, "", false).diagnostics, []);
    let warnings = run(folder.path(), &HOST.replace("Host", "Chest"), "", false).diagnostics;
    assert!(warnings[0].message.contains("no longer has `map 1 \"inn\", event 1"), "{warnings:?}");
}

#[test]
fn a_variable_keeps_its_number_when_another_is_added_before_it() {
    let (folder, story) = (project(Engine::Mv), format!("{HOST}[Set]: zeal += 1\n"));
    let number =
        || Project::read(folder.path()).unwrap().system.variables.iter().position(|name| name == "zeal").unwrap();
    run(folder.path(), &story, r#"variables: {"zeal": Int()}"#, false);
    let first = number();
    run(
        folder.path(),
        &story.replace("Come in.", "[Set]: awe += 1"),
        r#"variables: {"awe": Int(), "zeal": Int()}"#,
        false,
    );
    assert_eq!(number(), first);
}

#[test]
fn a_page_that_was_changed_in_the_editor_is_overwritten_only_by_force() {
    let folder = project(Engine::Mv);
    run(folder.path(), HOST, "", false);
    let map = folder.path().join("data/Map001.json");
    fs::write(&map, fs::read_to_string(&map).unwrap().replace("Come in.", "Go away.")).unwrap();
    let edited = HOST.replace("Come in.", "Welcome.");
    assert_eq!(refusals(&run(folder.path(), &edited, "", false)), [Code::ChangedInEditor]);
    run(folder.path(), &edited, "", true);
    assert!(fs::read_to_string(&map).unwrap().contains("Welcome."));
}

#[test]
fn what_the_project_cannot_do_is_refused_and_not_dropped() {
    let folder = project(Engine::Mv);
    for (story, manifest) in [
        (format!("{HOST}[QTE]: press A 1s\n- success\n    Good.\n"), ""),
        (format!("{HOST}[Battle]: dragon\n"), ""),
        (format!("{HOST}[Give]: key\n"), r#"items: {"key": Item(id: 9)}"#),
        (HOST.replace("Host", "Nobody"), ""),
    ] {
        assert_eq!(refusals(&run(folder.path(), &story, manifest, false)), [Code::CannotExport], "{story}");
    }
}

#[test]
fn a_route_that_meets_a_wall_does_not_freeze_the_game() {
    let folder = project(Engine::Mv);
    run(folder.path(), &format!("{HOST}[Move]: player \"b1\"\n"), "", false);
    let project = Project::read(folder.path()).unwrap();
    let route = project.lists().flat_map(|(_, list)| list).find(|row| row.code == code::MOVE_ROUTE).unwrap();
    assert_eq!(route.get(1)["skippable"], true);
}
