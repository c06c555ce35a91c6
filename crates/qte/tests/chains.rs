use std::sync::mpsc;

use proptest::prelude::*;
use storyproof_qte::{Action::*, Input::*, *};

fn step(action: Action<char>, limit: u64) -> Step<char> {
    Step { action, limit: Millis(limit) }
}

fn outcomes(runner: &mut Runner<char>) -> Vec<(ChainId, Event)> {
    std::iter::from_fn(|| runner.poll()).filter(|(_, event)| !matches!(event, Event::Progress(_))).collect()
}

/// How a chain ends, and when.
fn end(chain: Chain<char>, inputs: &[(u64, Input<char>)]) -> (u64, Result<(), Failure>) {
    let mut runner = Runner::default();
    runner.start(Millis(0), chain);
    inputs.iter().for_each(|(at, input)| runner.input(Millis(*at), input));
    runner.update(Millis(u64::MAX));
    match outcomes(&mut runner).pop().unwrap().1 {
        Event::Succeeded { at } => (at.0, Ok(())),
        Event::Failed { at, reason, .. } => (at.0, Err(reason)),
        other => panic!("a chain ended with {other:?}"),
    }
}

fn taps(key: char, times: &[u64]) -> Vec<(u64, Input<char>)> {
    times.iter().flat_map(|&at| [(at, KeyDown(key)), (at + 1, KeyUp(key))]).collect()
}

#[test]
fn each_limit_counts_from_the_step_before_and_its_closing_instant_is_late() {
    let chain = || Chain::new([step(Press('A'), 500), step(Press('A'), 500)]);
    assert_eq!(end(chain(), &taps('A', &[400, 899])), (899, Ok(())));
    assert_eq!(end(chain(), &taps('A', &[400, 900])), (900, Err(Failure::TimedOut)));
}

#[test]
fn a_key_that_is_down_already_passes_down_but_not_press() {
    let chain = |second| Chain::new([step(Press('A'), 500), step(second, 500)]);
    assert_eq!(end(chain(Down('A')), &[(10, KeyDown('A'))]), (10, Ok(())));
    assert_eq!(end(chain(Press('A')), &[(10, KeyDown('A')), (40, KeyDown('A'))]), (510, Err(Failure::TimedOut)));
}

#[test]
fn auto_repeat_is_not_mashing() {
    let chain = || Chain::new([step(Mash('B', 3), 1000)]);
    assert_eq!(end(chain(), &[0, 30, 60, 90].map(|at| (at, KeyDown('B')))).1, Err(Failure::TimedOut));
    assert_eq!(end(chain(), &taps('B', &[0, 100, 200])), (200, Ok(())));
}

#[test]
fn letting_go_starts_a_hold_again() {
    let inputs = [(0, KeyDown('X')), (999, KeyUp('X')), (1500, KeyDown('X'))];
    assert_eq!(end(Chain::new([step(Hold('X', Millis(1000)), 3000)]), &inputs), (2500, Ok(())));
}

#[test]
fn a_shake_needs_swings_each_way_and_a_wheel_its_own_direction() {
    let shake = |moves: &[i32]| {
        end(Chain::new([step(Shake(3), 1000)]), &moves.iter().map(|&by| (5, MouseMove(by, 0))).collect::<Vec<_>>()).1
    };
    assert_eq!(shake(&[10, 10, -25, 30]), Ok(()));
    assert_eq!(shake(&[30, -5, 30, -5, 30, 500]), Err(Failure::TimedOut));
    let chain =
        Chain::new([step(Action::Wheel(WheelDirection::Down, 3), 1000), step(Action::Click(MouseButton::Left), 100)]);
    let inputs = [
        (1, Input::Wheel(5)),
        (2, Input::Wheel(-2)),
        (3, Input::Wheel(-1)),
        (4, Input::Click(MouseButton::Right)),
        (5, Input::Click(MouseButton::Left)),
    ];
    assert_eq!(end(chain, &inputs), (5, Ok(())));
}

#[test]
fn a_timing_window_grades_by_distance() {
    let grade = |at| {
        let mut runner = Runner::default();
        runner.start(Millis(0), Chain::new([step(Timing('A', Millis(500)), 1000)]));
        runner.input(Millis(at), &KeyDown('A'));
        match outcomes(&mut runner)[0].1 {
            Event::Passed { grade, .. } => Ok(grade.unwrap()),
            Event::Failed { reason, .. } => Err(reason),
            other => panic!("{other:?}"),
        }
    };
    let expected =
        [Err(Failure::TooEarly), Ok(Grade::Fair), Ok(Grade::Perfect), Ok(Grade::Good), Err(Failure::TooLate)];
    assert_eq!([339, 340, 540, 541, 661].map(grade), expected);
}

#[test]
fn ease_stretches_limits_and_shrinks_counts() {
    let chain = Chain::new([step(Mash('B', 5), 1000)]).with(Settings { ease_percent: 200, ..Settings::default() });
    assert_eq!(end(chain, &taps('B', &[0, 1000, 1999])), (1999, Ok(())));
}

#[test]
fn a_key_is_wrong_only_if_no_chain_wants_it_and_cancelling_is_a_failure() {
    let strict = |key| {
        Chain::new([step(Mash(key, 2), 1000)]).with(Settings { wrong_key: WrongKey::Fail, ..Settings::default() })
    };
    let mut runner = Runner::default();
    let [first, second] = ['A', 'B'].map(|key| runner.start(Millis(0), strict(key)));
    runner.input(Millis(10), &KeyDown('B'));
    runner.cancel(Millis(20), second);
    runner.input(Millis(30), &KeyDown('C'));
    let failed = |at, reason| Event::Failed { step: 0, at: Millis(at), reason };
    assert_eq!(
        outcomes(&mut runner),
        [(second, failed(20, Failure::Cancelled)), (first, failed(30, Failure::WrongKey))]
    );
}

#[test]
fn a_closure_hears_of_progress_in_a_games_own_kind_of_step() {
    struct KeepStill;
    impl Challenge<char> for KeepStill {
        fn limit(&self) -> Millis {
            Millis(300)
        }
        fn input(&mut self, _: &Input<char>, _: &Context<'_, char>) -> Reaction {
            Reaction::Failed(Failure::Other(1))
        }
        fn passes_at(&self, _: &Settings) -> Option<Millis> {
            Some(Millis(200))
        }
        fn progress(&self, context: &Context<'_, char>) -> (u64, u64) {
            (context.elapsed.0, 200)
        }
    }
    let (sender, heard) = mpsc::channel();
    let mut runner = Runner::default();
    runner.start(Millis(0), Chain::new([]).then_custom(KeepStill).on_event(move |event| sender.send(event).unwrap()));
    [50, 900].into_iter().for_each(|now| runner.update(Millis(now)));
    let progress = |value| Event::Progress(Progress { step: 0, value, goal: 200, time_left: Millis(300 - value) });
    let at = Millis(200);
    assert_eq!(
        Vec::from_iter(heard.try_iter()),
        [progress(0), progress(50), Event::Passed { step: 0, at, grade: None }, Event::Succeeded { at }]
    );
    assert_eq!(runner.poll(), None);
}

#[test]
fn steps_that_nobody_could_pass_have_a_flaw() {
    let steps = [
        step(Press('A'), 99),
        step(Hold('A', Millis(2000)), 1000),
        step(Mash('A', 40), 2000),
        step(Mash('A', 20), 2000),
    ];
    assert_eq!(
        steps.map(|step| step.flaw()),
        [Some(Flaw::TooQuick), Some(Flaw::PastTheLimit), Some(Flaw::TooMany(16)), None]
    );
}

fn any_step() -> impl Strategy<Value = Step<char>> {
    (0..8usize, prop::sample::select(&['A', 'B'][..]), 1..4u32, 0..400u64, 0..1500u64).prop_map(
        |(kind, key, count, time, limit)| {
            let (time, click, wheel) =
                (Millis(time), Action::Click(MouseButton::Left), Action::Wheel(WheelDirection::Up, count));
            step(
                [
                    Down(key),
                    Press(key),
                    Hold(key, time),
                    Mash(key, count),
                    Timing(key, time),
                    Shake(count),
                    click,
                    wheel,
                ][kind]
                    .clone(),
                limit,
            )
        },
    )
}

fn any_input() -> impl Strategy<Value = Input<char>> {
    let keys = [KeyDown('A'), KeyUp('A'), KeyDown('B'), KeyUp('B')];
    let mouse = [Input::Click(MouseButton::Left), MouseMove(30, 0), MouseMove(-30, 9), Input::Wheel(1)];
    prop::sample::select([keys, mouse].concat())
}

proptest! {
    #[test]
    fn the_frame_rate_changes_nothing(
        chains in prop::collection::vec((prop::collection::vec(any_step(), 0..4), any::<bool>(), 50..300u32), 1..4),
        mut inputs in prop::collection::vec((0..3000u64, any_input()), 0..120),
    ) {
        inputs.sort_by_key(|input| input.0);
        let at_rate = |frame_ends: &mut dyn Iterator<Item = u64>| {
            let (mut runner, mut events, mut inputs) = (Runner::default(), Vec::new(), inputs.iter().peekable());
            for (steps, is_strict, ease_percent) in chains.clone() {
                let wrong_key = if is_strict { WrongKey::Fail } else { WrongKey::Ignore };
                runner.start(Millis(0), Chain::new(steps).with(Settings { wrong_key, ease_percent, ..Settings::default() }));
            }
            for now in frame_ends.take_while(|&now| now < 15_000).chain([15_000]) {
                while let Some((at, input)) = inputs.next_if(|input| input.0 <= now) {
                    runner.input(Millis(*at), input);
                }
                runner.update(Millis(now));
                events.extend(outcomes(&mut runner));
            }
            events
        };
        let across_one_hitch = at_rate(&mut std::iter::empty());
        prop_assert_eq!(across_one_hitch.iter().filter(|(_, event)| !matches!(event, Event::Passed { .. })).count(), chains.len());
        for rate in [30, 60, 144] {
            prop_assert_eq!(&at_rate(&mut (0..).map(|frame| frame * 1000 / rate)), &across_one_hitch);
        }
    }
}

#[test]
fn only_starting_a_chain_allocates() {
    let mut runner = Runner::default();
    (0..3).for_each(|_| _ = runner.start(Millis(0), Chain::new(vec![step(Mash('A', 3), 1000); 10])));
    let inputs = taps('A', &Vec::from_iter((0..30).map(|tap| tap * 100)));
    let allocations = allocation_counter::measure(|| {
        for (at, input) in &inputs {
            runner.input(Millis(*at), input);
            runner.update(Millis(*at));
        }
    });
    assert_eq!((allocations.count_total, outcomes(&mut runner).len()), (0, 33));
}
