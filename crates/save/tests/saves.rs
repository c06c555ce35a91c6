use proptest::prelude::*;
use storyproof_compile::{World, compile_texts};
use storyproof_engine::{Event, Input, Pause, State, resume, step};
use storyproof_generate::{Dice, Files, Tangle};
use storyproof_playthrough::{Player, parse, spell};
use storyproof_save::{Lost, Save, SaveError};
use storyproof_story::{Millis, Span, Story};
use storyproof_syntax::Fragment;

const FIELDS: &str = r#"variables: {"n": Int(), "hero": Text()}, items: {"key": Item()}"#;

fn world(fields: &str, story: &str) -> World {
    let compiled = compile_texts([("story.md", story), ("world.ron", &format!("World({fields})"))]);
    compiled.world.unwrap_or_else(|| panic!("{:#?}", compiled.diagnostics))
}

fn play(world: &mut World, state: State, steps: &str) -> (State, Vec<String>) {
    let (mut said, mut mistakes) = (Vec::new(), Vec::new());
    let lines = parse(world, Fragment::file(0, &steps.replace(" / ", "\n")), &mut mistakes);
    assert_eq!(mistakes, []);
    let mut player = Player::new(&world.story, state, |event: Event<'_>| {
        if let Event::Narration(line) = event {
            said.push(line.words.to_string());
        }
    });
    player.run(&lines, Span::default()).unwrap();
    (player.state, said)
}

/// Plays `before` in the old story, saves, and plays `after` in the new one. Gives what was lost and what is said then.
fn across_edit(old: &str, before: &str, new: &str, after: &str) -> (Vec<Lost>, Vec<String>) {
    let (mut old, mut new) = (world(FIELDS, old), world(FIELDS, new));
    let start = State::new(&old.story, 0);
    let saved = play(&mut old, start, before).0;
    let restored = Save::from_text(&Save::of(&old.story, &saved).to_text()).unwrap().restore(&new.story).unwrap();
    (restored.lost, play(&mut new, restored.state, after).1)
}

#[track_caller]
fn check(old: &str, before: &str, new: &str, after: &str, said: &[&str]) {
    let (lost, heard) = across_edit(old, before, new, after);
    assert_eq!((lost, heard.iter().map(String::as_str).collect::<Vec<_>>()), (Vec::new(), said.to_vec()));
}

#[test]
fn a_spent_option_stays_spent_and_a_choice_goes_on_when_options_move() {
    let old = "# A\n1. Ale\n    - once\n    Ale.\n2. Bed\n    - once\n    Bed.";
    let new = "# A\nHello.\n1. Soup\n    - once\n    Soup.\n2. Bed\n    - once\n    Bed.\n3. Ale {#ale}\n    - once\n    Ale.";
    check(
        old,
        "talk A / choose 1 / talk A",
        new,
        "assert seen(A.ale) / choose \"Bed\" / talk A / choose 1 / talk A",
        &["Bed.", "Hello.", "Soup.", "Hello."],
    );
}

#[test]
fn a_save_inside_a_call_comes_back_to_lines_added_after_it() {
    let old = "# A\n[Call]: Lib.p\n# Lib\n### p\n[Battle]: rat";
    let new = "# Lib\n### q\n### p\nFirst.\n[Battle]: rat\nWon.\n# A\nBefore.\n[Call]: Lib.p\nBack.";
    check(old, "talk A", new, "battle win", &["Won.", "Back."]);
}

#[test]
fn a_new_stage_whose_after_is_met_is_current_but_a_rewound_one_does_not_fire_again() {
    let old = "# A\n## one\nOne.\n## two\n- after: one\n\n[Stage]: one\n# B\n## idle\nIdle.";
    let new =
        format!("{old}\n## news\n- after: A.two\n\nNews.\n# C\n## s\n- trigger: auto\n- once\n- after: A.one\n\nNew.");
    check(old, "talk A / talk A", &new, "talk B / talk A", &["New.", "News.", "One."]);
}

#[test]
fn twins_are_told_apart_by_what_is_around_them_or_not_at_all() {
    let once = |line: &str| format!("- once\n    {line}\n\n");
    let old = format!("# A\n{}[Battle]: rat\n{}", once("One."), once("Two."));
    check(
        &old,
        "talk A",
        &format!("# A\n{}{}[Battle]: rat\n{}", once("New."), once("Two."), once("One.")),
        "battle win / talk A",
        &["New.", "Two."],
    );
    let (lost, _) = across_edit(
        "# A\nHm.\n[Battle]: rat\nHm.\n[Battle]: rat",
        "talk A",
        "# A\nHm.\n[Battle]: rat\nHm.\n[Battle]: rat\nHm.\n[Battle]: rat",
        "",
    );
    assert_eq!(lost, [Lost::Place("A.A".into())]);
}

#[test]
fn a_reworded_line_is_known_by_its_neighbours_and_a_deleted_one_is_reported() {
    let story = |line: &str| format!("# A\nOne.\n{line}\nTwo.\n[Battle]: bat\nThree.");
    check(&story("[Battle]: rta"), "talk A", &story("[Battle]: rat"), "battle win", &["Two."]);
    assert_eq!(across_edit(&story("[Battle]: rat"), "talk A", &story(""), "talk A").0, [Lost::Place("A.A".into())]);
}

#[test]
fn what_is_gone_is_reported() {
    let mut old =
        world(FIELDS, "# A\n## one\n[Set]: n = 9\n[Give]: key\n[Trigger]: B\n## two\n- after: one\n# B\n[Remove]");
    let start = State::new(&old.story, 0);
    let state = play(&mut old, start, "talk A").0;
    let new = world(r#"variables: {"n": Int(max: 5), "hero": Text()}"#, "# A\n## first\nHi.");
    let expected = [
        Lost::Value("key".into()),
        Lost::Range("n".into()),
        Lost::Body("B".into()),
        Lost::Seen("A.one".into()),
        Lost::Stage("A.two".into()),
    ];
    assert_eq!(Save::of(&old.story, &state).restore(&new.story).unwrap().lost, expected);
}

#[test]
fn the_hosts_answers_and_texts_are_kept() {
    let story = "# A\n1. Pet `hero`\n    - `$dog`\n2. Feed\n    - `$cat`\n    Fed `hero`.";
    let mut world = world(FIELDS, story);
    let mut start = State::new(&world.story, 0);
    start.set_text(&world.story, world.story.variable("hero").unwrap(), "阿禾");
    let state = play(&mut world, start, "talk A / assume false").0;
    let restored = Save::of(&world.story, &state).restore(&world.story).unwrap();
    assert_eq!(play(&mut world, restored.state, "assume true / choose 2").1, ["Fed 阿禾."]);
}

#[test]
fn a_damaged_or_newer_save_is_an_error() {
    let story = world("", "# A\nHi.").story;
    let text = Save::of(&story, &State::new(&story, 0)).to_text();
    for cut in 0..text.trim_end().len() {
        assert!(matches!(Save::from_text(&text[..cut]), Err(SaveError::Damaged { .. })));
    }
    let newer = text.replace("version: 1,", "version: 2, pets: [Cat],");
    assert!(matches!(Save::from_text(&newer), Err(SaveError::Newer(2))));
}

/// The file was written by the first release. It must load, whole, for ever.
#[test]
fn a_save_of_format_1_opens_whole() {
    let mut world = world(include_str!("format-1/fields.ron"), include_str!("format-1/story.md"));
    let restored = Save::from_text(include_str!("format-1/save.ron")).unwrap().restore(&world.story).unwrap();
    assert_eq!(restored.lost, []);
    let facts = "assert n == -3 and lit and equipped(key) and seen(Ada.greeted) and stage(Ada.later) and scene(yard)";
    let said = play(&mut world, restored.state, &format!("{facts} / choose \"Stay\" / talk Ada / talk Bo")).1;
    assert_eq!(said, ["Back, Wen.", "Queued.", "Again.", "Switched."]);
}

/// Edits that leave a tangle's meaning alone: bodies in another order and other files, and lines that never run or show.
fn reshuffled(files: &Files, dice: &mut Dice) -> Files {
    let mut bodies: Vec<_> =
        format!("\n{}", files.scripts[0]).split("\n# ").skip(1).map(|body| format!("# {body}\n")).collect();
    // The order of bodies decides which `auto` stage runs first.
    if files.scripts[0].matches("trigger: auto").count() < 2 {
        dice.shuffle(&mut bodies);
    }
    let pad = |body: &String| {
        let lines = body.lines().map(|line| {
            let indent = &line[..line.len() - line.trim_start().len()];
            match (line.trim_start(), dice.below(8)) {
                (_, 0) => format!("{line}\n> A remark."),
                ("### p0", _) => format!("### unused\nTime passes.\n\n{line}"),
                (option, 1..=3) if option.starts_with("1. ") => format!(
                    "{indent}1. Hidden {}\n{indent}    - false\n{}",
                    dice.below(1 << 30),
                    line.replacen('1', "2", 1)
                ),
                _ => line.to_owned(),
            }
        });
        lines.collect::<Vec<_>>().join("\n")
    };
    Files {
        manifest: files.manifest.replace("\"lit\": Flag(),", "\"spare\": Int(), \"LIT\": Flag(),"),
        scripts: bodies.iter().map(pad).collect(),
    }
}

/// Plays at random for a while, by names and texts, and gives what happens.
fn wander(story: &Story, state: &mut State, seed: u64, steps: usize) -> Vec<String> {
    let (mut dice, mut heard) = (Dice::new(seed), Vec::new());
    for _ in 0..steps {
        let name = |input: Input| match (input, state.prompt(story)) {
            (Input::Choose(position), Some(Event::Choice(offers))) => {
                format!("{}", offers.iter().position(|offer| offer.position == position).unwrap())
            }
            _ => spell(story, input).unwrap_or_default(),
        };
        let mut inputs: Vec<_> = state.inputs(story).into_iter().map(|input| (name(input), input)).collect();
        inputs.sort_by(|first, second| first.0.cmp(&second.0));
        inputs.extend((state.pause() == Pause::Roaming).then(|| ("wait".into(), Input::Wait(Millis(600)))));
        let Some((name, input)) = (!inputs.is_empty()).then(|| dice.pick(&inputs)) else { break };
        let outcome = step(story, state, input, &mut |event: Event<'_>| match event {
            Event::Narration(line) => heard.push(line.words.to_string()),
            Event::Entered(mark) if heard.len() < 999 => heard.push(story.full_name(mark)),
            Event::Changed { variable, to, .. } if heard.len() < 999 => {
                heard.push(format!("{} {to}", story[variable].name.to_lowercase()))
            }
            _ => {}
        });
        heard.push(format!("{name} {}", outcome.is_ok()));
    }
    heard
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn saving_and_loading_at_any_pause_changes_no_later_event_even_across_harmless_edits(seed: u64, steps in 1..80usize, is_edited: bool) {
        let files = Tangle { bodies: 5, gold: 20 }.generate(seed);
        let story = files.world().story;
        let edited = if is_edited { reshuffled(&files, &mut Dice::new(seed)).world().story } else { story.clone() };
        let mut state = State::new(&story, seed);
        wander(&story, &mut state, seed, steps);
        let mut restored = Save::from_text(&Save::of(&story, &state).to_text()).unwrap().restore(&edited).unwrap();
        prop_assert_eq!(restored.lost, [], "{:?}", files);
        let mut events = 0;
        resume(&edited, &mut restored.state, &mut |_: Event<'_>| events += 1).unwrap();
        prop_assert_eq!(events, 1);
        prop_assert_eq!(wander(&story, &mut state, !seed, 100), wander(&edited, &mut restored.state, !seed, 100));
    }
}
