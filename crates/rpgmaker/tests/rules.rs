//! The engine's rules, each on the smallest project that shows it.

use storyproof_diagnostic::Severity;
use storyproof_event::{Engine, Value, code, json};
use storyproof_project::{Need, Page, sample::Sample};
use storyproof_rpgmaker::{MANIFEST, verify};

/// Each finding as `severity code map/event/page`, and then what a pass waits for. All must be decided.
fn audit(sample: &Sample, manifest: &str) -> (Vec<String>, Vec<String>) {
    let folder = tempfile::tempdir().unwrap();
    sample.write(folder.path()).unwrap();
    std::fs::write(folder.path().join(MANIFEST), format!("Project({manifest})")).unwrap();
    let audit = verify(folder.path(), &Default::default());
    let verification = audit.verification.unwrap_or_else(|| panic!("{:?}", audit.findings));
    assert_eq!(verification.undecided, [], "{:?}", audit.findings);
    let found = audit.findings.iter().filter(|finding| finding.severity != Severity::Note).map(|finding| {
        let place: Vec<_> = finding.in_project.iter().map(|(_, id)| id.to_string()).collect();
        format!("{:?} {} {}", finding.severity, finding.code.name(), place.join("/")).to_lowercase()
    });
    (found.collect(), verification.assumptions.into_iter().map(|assumption| assumption.code).collect())
}

fn findings(sample: &Sample, manifest: &str) -> Vec<String> {
    audit(sample, manifest).0
}

/// The findings and the assumptions on one line, for a game that ends on map 2.
fn outcome(sample: &Sample) -> String {
    let (findings, assumptions) = audit(sample, REACH_MAP_2);
    [findings, assumptions].concat().join(", ")
}

const NOTHING: [&str; 0] = [];
const REACH_MAP_2: &str = r#"endings: {"out": Map(2)}"#;

fn inn(engine: Engine, rows: &[&str]) -> Sample {
    let mut sample = Sample::new(engine);
    sample.map("Inn", rows);
    sample
}

/// An inn with a door at its right end.
fn inn_with_door(rows: &[&str]) -> Sample {
    let mut sample = inn(Engine::Mv, rows);
    sample.map("Road", &[".."]);
    sample.event(1, "Door", (rows[0].len() as i32 - 1, 0)).page().does(code::TRANSFER, json!([0, 2, 0, 0, 0, 0]));
    sample
}

#[test]
fn an_autorun_that_never_stops_freezes_every_engine_but_an_empty_one_does_not() {
    for engine in [Engine::Ace, Engine::Mv, Engine::Mz] {
        let mut sample = inn(engine, &["..."]);
        sample.event(1, "Empty", (1, 0)).page().with("trigger", Page::AUTORUN);
        assert_eq!(findings(&sample, ""), NOTHING);
        sample.event(1, "Intro", (2, 0)).page().with("trigger", Page::AUTORUN).does(code::WAIT, json!([60]));
        assert_eq!(findings(&sample, ""), ["error effect-loop 1/2/1"]);
    }
}

#[test]
fn a_later_autorun_can_stop_one_that_does_not_wait() {
    let with_first = |code, parameters| {
        let mut sample = inn(Engine::Mv, &["..."]);
        for (x, (code, parameters)) in (1..).zip([(code, parameters), (code::SWITCHES, json!([1, 1, 0]))]) {
            let mut event = sample.event(1, "Scene", (x, 0));
            event.page().with("trigger", Page::AUTORUN).does(code, parameters);
            event.page().needs(&[Need::Switch(1)]);
        }
        findings(&sample, "")
    };
    assert_eq!(with_first(code::SWITCHES, json!([2, 2, 0])), NOTHING);
    assert!(with_first(code::WAIT, json!([10])).contains(&"error effect-loop 1/1/1".into()));
}

#[test]
fn a_freeze_that_a_plugin_may_end_is_a_warning_until_the_manifest_says() {
    let mut sample = inn(Engine::Mv, &[".."]);
    sample.event(1, "Intro", (1, 0)).page().with("trigger", Page::AUTORUN).does(code::PLUGIN, json!(["vanish now"]));
    assert_eq!(findings(&sample, ""), ["warning effect-loop 1/1/1"]);
    assert_eq!(findings(&sample, r#"commands: {"vanish *": "Remove(0)"}"#), NOTHING);
    assert_eq!(findings(&sample, r#"commands: {"vanish *": "Gold(1)"}"#), ["error effect-loop 1/1/1"]);
}

#[test]
fn the_last_page_whose_conditions_hold_hides_the_others() {
    let mut sample = inn(Engine::Ace, &[".."]);
    let mut event = sample.event(1, "Host", (1, 0));
    event.page().does(code::GOLD, json!([0, 0, 1]));
    event.page().does(code::GOLD, json!([0, 0, 2]));
    assert_eq!(findings(&sample, ""), ["warning dead-content 1/1/1"]);
}

#[test]
fn a_wall_keeps_the_player_from_the_ending_and_a_counter_is_talked_across() {
    assert_eq!(findings(&inn_with_door(&["...."]), REACH_MAP_2), NOTHING);
    assert_eq!(findings(&inn_with_door(&["..=."]), REACH_MAP_2), NOTHING);
    let walled = findings(&inn_with_door(&["..#."]), REACH_MAP_2);
    assert!(walled.iter().any(|finding| finding.starts_with("error ending-unreachable")), "{walled:?}");
}

#[test]
fn a_guard_blocks_the_way_until_a_page_lets_the_player_by() {
    let with_lever = |switch: u32| {
        let mut sample = inn_with_door(&["....", ".###"]);
        let mut guard = sample.event(1, "Guard", (1, 0));
        guard.page();
        guard.page().needs(&[Need::Switch(3)]).with("priorityType", 0);
        sample.event(1, "Lever", (0, 1)).page().does(code::SWITCHES, json!([switch, switch, 0]));
        findings(&sample, REACH_MAP_2)
    };
    assert_eq!(with_lever(3), NOTHING);
    let shut = with_lever(4);
    assert!(shut.contains(&"warning never-set 1/2/2".into()), "{shut:?}");
    assert!(shut.iter().any(|finding| finding.starts_with("error ending-unreachable")), "{shut:?}");
}

#[test]
fn giving_the_only_key_away_is_a_softlock() {
    let mut sample = inn(Engine::Mz, &["..", ".."]);
    sample.map("Road", &[".."]);
    sample.item("Key")["consumable"] = false.into();
    let mut chest = sample.event(1, "Chest", (1, 0));
    chest.page().runs(json!([[code::ITEMS, [1, 0, 0, 1]], [code::SELF_SWITCH, ["A", 0]]]));
    chest.page().needs(&[Need::SelfSwitch(0)]).does(code::ITEMS, json!([1, 1, 0, 1]));
    sample.event(1, "Door", (0, 1)).page().needs(&[Need::Item(1)]).does(code::TRANSFER, json!([0, 2, 0, 0, 0, 0]));
    assert_eq!(findings(&sample, REACH_MAP_2), ["error softlock 1/1/2"]);
}

#[test]
fn a_transfer_through_variables_leads_where_they_point() {
    let mut sample = inn(Engine::Mv, &[".."]);
    sample.map("Road", &[".."]);
    let rows = json!([[code::VARIABLES, [1, 1, 0, 0, 2]], [code::TRANSFER, [1, 1, 2, 2, 0, 0]]]);
    sample.event(1, "Door", (1, 0)).page().runs(rows);
    assert_eq!(findings(&sample, REACH_MAP_2), NOTHING);
}

#[test]
fn troops_items_and_parallel_events_can_open_the_way() {
    let opens = json!([3, 3, 0]);
    let sealed = || {
        let mut sample = inn(Engine::Mv, &["..", ".."]);
        sample.map("Road", &[".."]);
        sample
            .event(1, "Door", (1, 0))
            .page()
            .needs(&[Need::Switch(3)])
            .does(code::TRANSFER, json!([0, 2, 0, 0, 0, 0]));
        sample
    };
    let [mut troop, mut item, mut parallel] = [(); 3].map(|()| sealed());
    troop.troop_page().does(code::SWITCHES, opens.clone());
    troop.event(1, "Slime", (0, 1)).page().does(code::BATTLE, json!([0, 1, false, false]));
    item.common_event("Ring").does(code::SWITCHES, opens.clone());
    let bell = item.item("Bell");
    (bell["effects"], bell["occasion"]) = (json!([{"code": 44, "dataId": 1}]), 0.into());
    item.event(1, "Shelf", (0, 1)).page().does(code::ITEMS, json!([1, 0, 0, 1]));
    parallel.event(1, "Clock", (1, 1)).page().with("trigger", Page::PARALLEL).does(code::SWITCHES, opens);
    for sample in [troop, item, parallel] {
        assert_eq!(findings(&sample, REACH_MAP_2), NOTHING);
    }
    assert!(findings(&sealed(), REACH_MAP_2).iter().any(|finding| finding.starts_with("error")));
}

#[test]
fn a_page_that_is_only_seen_during_a_scene_is_not_dead() {
    let mut sample = inn(Engine::Mv, &["..."]);
    let rows =
        json!([[code::SWITCHES, [1, 1, 0]], [code::WAIT, [60]], [code::SWITCHES, [1, 1, 1]], [code::ERASE_EVENT, []]]);
    sample.event(1, "Scene", (1, 0)).page().with("trigger", Page::AUTORUN).runs(rows);
    sample.event(1, "Ghost", (2, 0)).page().needs(&[Need::Switch(1)]);
    assert_eq!(findings(&sample, ""), NOTHING);
}

#[test]
fn a_games_own_shorthand_may_turn_a_self_switch_on() {
    let with_script = |script: &str| {
        let mut sample = inn(Engine::Ace, &["..", ".."]);
        sample.event(1, "Lever", (1, 0)).page().does(code::SCRIPT, json!([script]));
        sample.event(1, "Chest", (0, 1)).page().needs(&[Need::SelfSwitch(1)]).does(code::GOLD, json!([0, 0, 5]));
        findings(&sample, "")
    };
    assert_eq!(with_script("SS[2, \"B\"] = true"), NOTHING);
    assert_eq!(with_script("shake(2)"), ["warning never-set 1/2/1", "warning dead-content 1/2/1"]);
}

#[test]
fn what_is_missing_or_in_the_wrong_language_is_reported() {
    let found = |code, parameters| {
        let mut sample = inn(Engine::Mv, &[".."]);
        sample.event(1, "Host", (1, 0)).page().does(code, parameters);
        findings(&sample, "").join(", ")
    };
    assert_eq!(found(code::TRANSFER, json!([0, 9, 0, 0, 0, 0])), "error fault 1/1/1");
    assert_eq!(found(code::COMMON_EVENT, json!([9])), "warning missing-target 1/1/1");
    assert_eq!(found(code::JUMP, json!(["nowhere"])), "warning missing-target 1/1/1");
    assert!(found(code::SCRIPT, json!(["$game_player.refresh"])).ends_with("wrong-language 1/1/1"));
}

#[test]
fn a_manifest_that_names_what_is_not_there_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    inn(Engine::Mv, &[".."]).write(folder.path()).unwrap();
    for manifest in ["start: (1, 9, 9)", r#"endings: {"a": Switch(999)}"#, r#"commands: {"a *": "Remove($2)"}"#] {
        std::fs::write(folder.path().join(MANIFEST), format!("Project({manifest})")).unwrap();
        assert_eq!(verify(folder.path(), &Default::default()).findings[0].code.name(), "bad-manifest", "{manifest}");
    }
}

/// An inn with a door that opens once switch 3 is on.
fn sealed_inn() -> Sample {
    let mut sample = inn(Engine::Mv, &["...", "..."]);
    sample.map("Road", &[".."]);
    sample.event(1, "Door", (2, 0)).page().needs(&[Need::Switch(3)]).does(code::TRANSFER, json!([0, 2, 0, 0, 0, 0]));
    sample
}

/// Adds an event that runs some rows once.
fn once(sample: &mut Sample, at: (i32, i32), trigger: u8, rows: Value) {
    let mut event = sample.event(1, "Once", at);
    let rows = [rows.as_array().unwrap().clone(), vec![json!([code::SELF_SWITCH, ["A", 0]])]].concat();
    event.page().with("trigger", trigger).with("priorityType", u8::from(trigger == Page::ACTION)).runs(rows.into());
    event.page().needs(&[Need::SelfSwitch(0)]).with("priorityType", 0);
}

/// Rows that open the sealed door if a condition holds.
fn opens_if(condition: Value) -> Value {
    json!([[code::IF, condition], [code::SWITCHES, [3, 3, 0]], [code::END, []], [code::IF_END, []]])
}

fn inn_with_shop(condition: Value) -> Sample {
    let mut sample = sealed_inn();
    sample.item("Key")["price"] = 100.into();
    sample.item("Cake")["price"] = 5000.into();
    sample.event(1, "Shop", (0, 1)).page().does(code::SHOP, json!([0, 2, 0, 0, false]));
    sample.event(1, "Porter", (2, 1)).page().runs(opens_if(condition));
    sample
}

#[test]
fn the_only_key_can_be_sold_though_gold_buys_nothing_unless_it_is_a_hidden_item() {
    for (kind, expected) in [(2, "error softlock 1/2/1"), (3, "")] {
        let mut sample = inn_with_shop(json!([8, 1]));
        sample.files.get_mut("Items").unwrap()[1]["itypeId"] = kind.into();
        once(&mut sample, (1, 1), Page::ACTION, json!([[code::ITEMS, [1, 0, 0, 1]]]));
        assert_eq!(outcome(&sample), expected);
    }
}

#[test]
fn a_toll_can_be_paid_by_selling_gear_or_spoils() {
    let [poor, mut armed, mut hunter] = [(); 3].map(|()| inn_with_shop(json!([7, 100, 0])));
    assert!(outcome(&poor).contains("error ending-unreachable"));
    armed.files.insert("Weapons".into(), json!([null, {"name": "Sword", "price": 200}]));
    armed.files.get_mut("Actors").unwrap()[1]["equips"] = json!([1]);
    assert_eq!(outcome(&armed), "");
    hunter.files.get_mut("Enemies").unwrap()[1]["dropItems"] = json!([{"kind": 1, "dataId": 1, "denominator": 1}]);
    hunter.event(1, "Slime", (1, 1)).page().does(code::BATTLE, json!([0, 1, false, false]));
    assert_eq!(outcome(&hunter), "");
}

#[test]
fn a_route_that_is_waited_for_must_come_to_an_end() {
    let with_route = |step: u32, flag: &str| {
        let (mut sample, mut route) =
            (inn_with_door(&["....", "...."]), json!({"list": [{"code": step}, {"code": 0}], "wait": true}));
        route[flag] = true.into();
        once(&mut sample, (2, 1), Page::AUTORUN, json!([[code::MOVE_ROUTE, [-1, route]]]));
        outcome(&sample)
    };
    let (left, right) = (2, 3);
    assert_eq!([with_route(right, "wait"), with_route(left, "skippable")], ["", ""]);
    assert_eq!(with_route(left, "wait"), "warning effect-loop 1/2/1, routes");
    assert!(with_route(right, "repeat").contains("error effect-loop 1/2/1"));
}

#[test]
fn a_transfer_to_nowhere_is_no_pass() {
    let with_hole = |parameters| {
        let mut sample = inn_with_door(&["...", "..."]);
        sample.event(1, "Hole", (0, 1)).page().does(code::TRANSFER, parameters);
        outcome(&sample)
    };
    assert_eq!(with_hole(json!([0, 1, 40, 0, 0, 0])), "warning missing-target 1/2/1, positions");
    assert_eq!(with_hole(json!([1, 1, 2, 3, 0, 0])), "error fault 1/2/1");
}

#[test]
fn a_page_that_talks_for_ever_beside_the_game_is_no_pass() {
    let [mut parallel, mut troop] = [(); 2].map(|()| inn_with_door(&["...", "..."]));
    let says = json!([[code::TEXT, ["", 0, 0, 2]], [code::TEXT_LINE, ["Again."]]]);
    parallel.event(1, "Nag", (0, 1)).page().with("trigger", Page::PARALLEL).runs(says.clone());
    assert_eq!(outcome(&parallel), "warning effect-loop 1/2/1, parallel events");
    troop.troop_page().with("span", 2).runs(says);
    troop.event(1, "Slime", (0, 1)).page().does(code::BATTLE, json!([0, 1, false, false]));
    assert_eq!(outcome(&troop), "warning effect-loop 1/1, battle events");
}

#[test]
fn a_pass_names_what_the_model_is_too_kind_about() {
    let [mut stacked, mut corridor, mut barred] = [(); 3].map(|()| inn_with_door(&["...."]));
    stacked.event(1, "Trap", (3, 0)).page().does(code::GAME_OVER, json!([]));
    corridor.event(1, "Cow", (1, 0)).page().with("moveType", 1);
    assert_eq!([outcome(&stacked), outcome(&corridor)], ["positions"; 2]);
    once(&mut barred, (1, 0), Page::AUTORUN, json!([[code::ENCOUNTERS, [0]]]));
    barred.files.get_mut("Map001").unwrap()["encounterList"] = json!([{"troopId": 1}]);
    assert_eq!(outcome(&barred), "battle events");

    let mut armed = sealed_inn();
    armed.files.insert("Weapons".into(), json!([null, {"name": "Sword"}]));
    armed.event(1, "Porter", (2, 1)).page().runs(opens_if(json!([9, 1, true])));
    once(&mut armed, (1, 1), Page::ACTION, json!([[code::WEAPONS, [1, 0, 0, 1]], [code::PARTY_MEMBER, [2, 1]]]));
    assert_eq!(outcome(&armed), "the menu");
}

#[test]
fn a_parallel_event_can_answer_during_a_wait() {
    let mut sample = sealed_inn();
    let asks = [json!([code::SWITCHES, [1, 1, 0]]), json!([code::WAIT, [30]])];
    let rows = asks.into_iter().chain(opens_if(json!([0, 2, 0])).as_array().unwrap().clone());
    once(&mut sample, (0, 1), Page::ACTION, rows.collect());
    sample.common_event("Echo").with("trigger", 2).with("switchId", 1).does(code::SWITCHES, json!([2, 2, 0]));
    assert!(!outcome(&sample).contains("error"), "{}", outcome(&sample));
}

#[test]
fn someone_who_walks_about_can_be_talked_to_across_a_counter() {
    let mut sample = inn(Engine::Mv, &[".=...", "#=..."]);
    sample.map("Road", &[".."]);
    sample.event(1, "Host", (4, 0)).page().with("moveType", 1).does(code::TRANSFER, json!([0, 2, 0, 0, 0, 0]));
    assert_eq!(outcome(&sample), "positions");
}

#[test]
fn what_one_list_does_with_no_wait_between_is_certain() {
    let says = [json!([code::TEXT, ["", 0, 0, 2]]), json!([code::TEXT_LINE, ["Now."]])];
    let cases = [
        (json!([code::SWITCHES, [1, 1, 0]]), json!([0, 2, 1])),
        (json!([code::WEAPONS, [1, 0, 0, 1]]), json!([9, 1, false])),
    ];
    for (change, test) in cases {
        let mut sample = sealed_inn();
        sample.files.insert("Weapons".into(), json!([null, {"name": "Sword"}]));
        sample.common_event("Echo").with("trigger", 2).with("switchId", 1).does(code::SWITCHES, json!([2, 2, 0]));
        let rows = says.iter().cloned().chain([change]).chain(opens_if(test).as_array().unwrap().clone());
        once(&mut sample, (0, 1), Page::ACTION, rows.collect());
        assert!(!outcome(&sample).contains("softlock"), "{}", outcome(&sample));
    }
}

#[test]
fn an_event_that_turns_for_ever_freezes_whoever_waits_for_it() {
    let (mut sample, route) =
        (inn_with_door(&["...", "..."]), json!({"list": [{"code": 16}, {"code": 0}], "wait": true, "repeat": true}));
    sample.event(1, "Top", (0, 1)).page().does(code::MOVE_ROUTE, json!([0, route]));
    assert_eq!(outcome(&sample), "error effect-loop 1/2/1");
}
