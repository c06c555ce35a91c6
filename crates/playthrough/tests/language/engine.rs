//! Laws of the engine, on random worlds.

use proptest::prelude::*;
use storyproof_engine::{BattleOutcome, Event, Input, Refusal, State, StepError, step};
use storyproof_generate::{Dice, Tangle};
use storyproof_story::*;

fn any_input(dice: &mut Dice) -> Input {
    let id = dice.pick(&[0, 1, 2, 3, 7, u32::MAX]);
    let (body, item) = (BodyId(id), VariableId(id));
    dice.pick(&[
        Input::Continue,
        Input::Talk(body),
        Input::Touch(body),
        Input::Walk(SceneId(id)),
        Input::Start(MarkId(id)),
        Input::Set(item, id as i32),
        Input::Equip(item),
        Input::Unequip(item),
        Input::Choose(id),
        Input::Cancel,
        Input::Battle(BattleOutcome::Flee),
        Input::Pick(item),
        Input::Buy(item),
        Input::Sell(item),
        Input::Roll(id),
        Input::Assume(true),
    ])
}

proptest! {
    #[test]
    fn a_wrong_input_changes_nothing_and_the_same_inputs_give_the_same_events(seed: u64) {
        let story = Tangle::TINY.generate(seed).world().story;
        let mut dice = Dice::new(seed);
        let mut games = [State::new(&story, seed), State::new(&story, seed)];
        for _ in 0..200 {
            let allowed = games[0].inputs(&story);
            let input = if allowed.is_empty() || dice.chance(40) { any_input(&mut dice) } else { dice.pick(&allowed) };
            let before = games[0].clone();
            let [first, second] = games.each_mut().map(|game| {
                let mut events = Vec::new();
                (step(&story, game, input, &mut |event: Event<'_>| events.extend((events.len() < 99).then(|| format!("{event:?}")))), events)
            });
            prop_assert_eq!(&first, &second);
            if let (Err(StepError::Refused(refusal)), events) = first {
                prop_assert!(events.is_empty() && games[0] == before);
                prop_assert!(refusal == Refusal::Asleep || !allowed.contains(&input));
            }
        }
    }
}

#[test]
fn the_seeded_dice_keep_to_their_shares_and_never_change() {
    let story = crate::world("", "# A\n[Random]\n- 25%\n    [Give]: gold").story;
    let mut game = State::new(&story, 7);
    step(&story, &mut game, Input::Continue, &mut ()).unwrap();
    (0..4000).for_each(|_| step(&story, &mut game, Input::Talk(BodyId(0)), &mut ()).unwrap());
    assert_eq!(game.value(&story, VariableId::GOLD), 979);
}

#[test]
fn a_sleeping_body_wakes_when_its_time_has_passed() {
    let story = crate::world("", "# A\n[Sleep]: 1.5s").story;
    let mut game = State::new(&story, 0);
    let mut send = |input| step(&story, &mut game, input, &mut ());
    [Input::Continue, Input::Talk(BodyId(0)), Input::Wait(Millis(1499))]
        .into_iter()
        .for_each(|input| send(input).unwrap());
    assert_eq!(send(Input::Talk(BodyId(0))), Err(StepError::Refused(Refusal::Asleep)));
    assert_eq!([Input::Wait(Millis(1)), Input::Talk(BodyId(0))].map(send), [Ok(()); 2]);
}

#[test]
fn stepping_allocates_nothing() {
    let story = "# A\n[Call]: p\n[Trigger]: B\n### p\nA: `gold` now.\n1. Go\n    [Sleep]: 1s\n# B\n[Random]\n- 50%\n    [Give]: gold";
    let story = crate::world("", story).story;
    let mut game = State::new(&story, 0);
    let allocations = allocation_counter::measure(|| {
        for input in
            [Input::Continue, Input::Talk(BodyId(0)), Input::Continue, Input::Choose(0), Input::Wait(Millis(1000))]
        {
            step(&story, &mut game, input, &mut |_: Event<'_>| {}).unwrap();
        }
    });
    assert_eq!(allocations.count_total, 0);
}

#[test]
fn the_host_can_store_a_value_at_any_pause_and_the_world_takes_notice() {
    let story = crate::world(
        "",
        "# A\n1. Beg\n2. Pay\n    - `gold > 0`\n# B\n- trigger: auto\n- needs: gold > 5\n\n[GameOver]",
    )
    .story;
    let mut game = State::new(&story, 0);
    let mut send = |input| step(&story, &mut game, input, &mut ()).map(|()| game.inputs(&story).len());
    let store = |gold| Input::Store(VariableId::GOLD, gold);
    assert_eq!(
        [Input::Continue, Input::Talk(BodyId(0)), store(1), Input::Choose(1), store(6)].map(&mut send),
        [2, 1, 2, 2, 0].map(Ok)
    );
}

#[test]
fn a_compiled_story_loads_as_it_was_unless_it_is_damaged_or_of_another_version() {
    let story = Tangle::TINY.generate(1).world().story;
    let mut bytes = story.to_bytes();
    assert_eq!(Story::from_bytes(&bytes), Ok(story));
    assert!((0..bytes.len()).all(|length| Story::from_bytes(&bytes[..length]).is_err()));
    bytes[100] ^= 1;
    assert_eq!(Story::from_bytes(&bytes), Err(LoadError::Damaged("checksum")));
    bytes[8] += 1;
    assert!(Story::from_bytes(&bytes).unwrap_err().to_string().ends_with("this engine reads format 2; rebuild it"));
}

proptest! {
    #[test]
    fn a_tampered_story_is_refused_or_runs_without_a_panic(seed: u64) {
        let tables = postcard::to_allocvec(&Tangle::TINY.generate(seed).world().story).unwrap();
        let mut dice = Dice::new(seed);
        for _ in 0..20 {
            let mut tables = tables.clone();
            let byte = dice.below(tables.len());
            tables[byte] = dice.pick(&[0, 1, 2, 100, tables[byte] ^ 1]);
            let Ok(Ok(story)) = postcard::from_bytes(&tables).map(|story: Story| Story::from_bytes(&story.to_bytes())) else { continue };
            let mut game = State::new(&story, seed);
            for _ in 0..60 {
                let inputs = game.inputs(&story);
                let Some(&input) = inputs.get(dice.below(inputs.len())) else { break };
                let outcome = step(&story, &mut game, input, &mut |event: Event<'_>| _ = matches!(event, Event::Narration(line) if line.words.pieces().count() > 0));
                prop_assert!(!matches!(outcome, Err(StepError::Refused(refusal)) if refusal != Refusal::Asleep));
            }
        }
    }
}
