//! What export writes, what it leaves alone, and what it refuses.

use std::{fs, path::Path};

use storyproof_compile::compile_texts;
use storyproof_diagnostic::{Code, Severity};
use storyproof_event::{Command, Engine, code, json};
use storyproof_export::{Export, export};
use storyproof_project::{Need, Place, Project, sample::Sample};
use tempfile::TempDir;

/// An inn with a host, a chest and a door, and a road.
fn project(engine: Engine) -> TempDir {
    project_with(engine, |_| {})
}

fn project_with(engine: Engine, add: impl FnOnce(&mut Sample)) -> TempDir {
    let (mut sample, folder) = (Sample::new(engine), tempfile::tempdir().unwrap());
    sample.map("inn", &["....", "...."]);
    sample.map("road", &[".."]);
    for (x, name) in (1..).zip(["Host", "Chest", "Door"]) {
        sample.event(1, name, (x, 0)).page();
    }
    sample.event(1, "Cat", (3, 1)).page().does(code::WAIT, json!([7]));
    add(&mut sample);
    sample.write(folder.path()).unwrap();
    folder
}

fn run(folder: &Path, story: &str, manifest: &str, force: bool) -> Export {
    let manifest = format!(r#"World(scenes: ["inn", "road"], {manifest})"#);
    export_files(folder, &[("story.md", story), ("world.ron", &manifest)], force)
}

fn export_files(folder: &Path, files: &[(&str, &str)], force: bool) -> Export {
    let mut compiled = compile_texts(files.iter().copied());
    let world = compiled.world.unwrap_or_else(|| panic!("{:?}", compiled.diagnostics));
    let done = export(&world, &mut compiled.sources, &Project::read(folder).unwrap(), force);
    done.files.iter().for_each(|(path, bytes)| fs::write(path, bytes).unwrap());
    done
}

fn refusals(done: &Export) -> Vec<Code> {
    assert!(done.files.is_empty());
    done.diagnostics.iter().filter(|mistake| mistake.severity == Severity::Error).map(|mistake| mistake.code).collect()
}

fn rows(folder: &Path, place: Place) -> Vec<Command> {
    Project::read(folder).unwrap().list(place).unwrap().to_vec()
}

const HOSTS_PAGE: Place = Place::Page { map: 1, event: 1, page: 1 };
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
    for host in [HOST.into(), HOST.replace("## greets", "- event: 1\n## greets")] {
        let folder = project(Engine::Mv);
        run(folder.path(), &format!("{host}[Move]: player \"b1\"\n"), "", false);
        let route = rows(folder.path(), HOSTS_PAGE).into_iter().find(|row| row.code == code::MOVE_ROUTE).unwrap();
        assert_eq!(route.get(1)["skippable"], true, "{host}");
    }
}

#[test]
fn export_prices_only_the_items_that_it_has_added() {
    let folder = project_with(Engine::Mv, |sample| sample.item("Potion")["price"] = 50.into());
    let prices = |price: u32| {
        let manifest = format!(r#"items: {{"Potion": Item(), "Rope": Item(price: {price})}}"#);
        run(folder.path(), &format!("{HOST}[Give]: Potion\n[Give]: Rope\n"), &manifest, false);
        Vec::from_iter(Project::read(folder.path()).unwrap().goods[0].iter().map(|(_, item)| item.price))
    };
    assert_eq!([prices(7), prices(8)], [[50, 7], [50, 8]]);
    let items = folder.path().join("data/Items.json");
    fs::write(&items, fs::read_to_string(&items).unwrap().replace("\"price\":8", "\"price\":30")).unwrap();
    assert_eq!(prices(9), [50, 30]);
}

#[test]
fn a_number_is_never_given_to_two_things() {
    let once = HOST.replace("Come in.", "- once\n\nCome in.");
    let with_song = format!("{once}[Call]: song\n### song\n- common: 1\n\nLa la.\n");
    let folder = project(Engine::Mv);
    run(folder.path(), &with_song, "", false);
    assert!(rows(folder.path(), Place::CommonEvent(1)).iter().any(|row| row.text(0) == "La la."));

    let folder = project(Engine::Mv);
    run(folder.path(), &once, "", false);
    assert_eq!(refusals(&run(folder.path(), &with_song, "", false)), [Code::CannotExport]);
}

#[test]
fn a_common_event_that_would_have_to_end_its_caller_is_copied_into_it() {
    let folder = project(Engine::Mv);
    let story = "# Host\n- scene: inn\n## greets\n[Call]: go\nNever.\n### go\n- common: 5\n\n[Chapter]: two\n";
    let manifest =
        r#"World(chapters: [Chapter(name: "one", scenes: ["inn"]), Chapter(name: "two", scenes: ["road"])])"#;
    export_files(folder.path(), &[("story.md", story), ("world.ron", manifest)], false);
    let codes: Vec<_> = rows(folder.path(), HOSTS_PAGE).iter().map(|row| row.code).collect();
    assert!(codes.ends_with(&[code::TRANSFER, code::EXIT, code::TEXT, code::TEXT_LINE, code::END]), "{codes:?}");
}

#[test]
fn lone_files_do_not_undo_each_other() {
    let folder = project(Engine::Mv);
    let export = |name: &str| export_files(folder.path(), &[(name, "## a\n- once\n\nHello.\n")], false).changed;
    assert!(!export("Host.md").is_empty() && !export("Chest.md").is_empty());
    assert_eq!(export("Host.md"), []);
    let song = "Hello.\n### song\n- common: 1\n\nLa la.\n";
    assert_eq!(refusals(&export_files(folder.path(), &[("Door.md", song)], false)), [Code::CannotExport]);
}

#[test]
fn an_auto_page_tests_needs_and_cannot_sleep() {
    let folder = project_with(Engine::Mv, |sample| {
        _ = sample.event(1, "Monk", (0, 1)).page().does(code::SCRIPT, json!(["AUTO:a"]))
    });
    let export = |story| export_files(folder.path(), &[("Monk.md", story)], false);
    assert_eq!(refusals(&export("## a\n[Sleep]: 3s\n")), [Code::CannotExport]);
    export("## a\n- needs: gold >= 5\n\nBless you.\n");
    let page = rows(folder.path(), Place::Page { map: 1, event: 5, page: 1 });
    assert_eq!((page[1].code, json!(page[1].parameters)), (code::IF, json!([7, 5, 0])));
}

#[test]
fn a_page_with_conditions_and_no_commands_is_not_deleted() {
    let folder = project_with(Engine::Mv, |sample| {
        let mut event = sample.event(1, "Box", (0, 1));
        event.page();
        event.page().needs(&[Need::Switch(1)]);
    });
    assert_eq!(refusals(&run(folder.path(), &HOST.replace("Host", "Box"), "", false)), [Code::ChangedInEditor]);
}

#[test]
fn the_lock_is_one_file_however_the_project_is_named_and_is_written_again_if_it_was_not() {
    let (game, folder) = (project(Engine::Mv), tempfile::tempdir().unwrap());
    let www = folder.path().join("www");
    fs::create_dir(&www).unwrap();
    fs::rename(game.path().join("data"), www.join("data")).unwrap();
    for (path, words) in [(folder.path(), "One."), (&www, "Two."), (&www.join("data"), "Three.")] {
        assert_eq!(run(path, &HOST.replace("Come in.", words), "", false).changed, [HOSTS_PAGE]);
    }
    fs::remove_file(www.join("storyproof.lock")).unwrap();
    run(&www, &HOST.replace("Come in.", "Three."), "", false);
    assert_eq!(run(&www, HOST, "", false).changed, [HOSTS_PAGE]);
}

/// The rows of every list, as JSON, after exporting a script for the host.
fn exported(script: &str, manifest: &str) -> (Export, String) {
    let folder = project_with(Engine::Mv, |sample| {
        sample.files.insert("Weapons".into(), json!([null, {"id": 1, "name": "sword", "price": 0}]));
    });
    let done = run(folder.path(), &format!("{HOST}{script}"), manifest, false);
    let project = Project::read(folder.path()).unwrap();
    let rows = project.lists().flat_map(|(_, list)| list).map(|row| json!([row.code, row.parameters]).to_string());
    (done, rows.collect())
}

#[test]
fn worn_gear_is_counted_and_can_be_taken_but_not_picked() {
    let manifest = r#"items: {"sword": Item(id: 1, kind: Weapon)}, variables: {"picked": Int()}"#;
    let (done, rows) = exported("[Set]: sword = 0\n[GetItem]: picked\n", manifest);
    assert!(rows.contains("a.equips()") && rows.contains(",true]]"), "{rows}");
    assert!(done.diagnostics.iter().any(|warning| warning.message.contains("no weapons")), "{:?}", done.diagnostics);
}

#[test]
fn a_number_with_no_range_stops_where_the_engines_does() {
    let (_, rows) = exported("[Set]: n += 2000000000\n", r#"variables: {"n": Int()}"#);
    assert!(rows.contains(&i32::MAX.to_string()), "{rows}");
}

#[test]
fn a_common_event_does_not_test_a_self_switch_that_it_has_not_got() {
    let (_, rows) = exported("### look\n- if `not self(A)`\n    Off.\n", r#"entries: ["Host.look"]"#);
    assert!(rows.contains("Off.") && !rows.contains(r#"[111,[2,"A""#), "{rows}");
}
