//! Any input, at any times, gives a chain at most one outcome, and frames in between do not change it.
#![no_main]

use storyproof_qte::*;

type Row = (u8, u8, u16, u32);

fn outcomes(steps: &[Row], inputs: &[Row], ease_percent: u32, has_frames: bool) -> Vec<Event> {
    let step = |&(kind, key, amount, limit): &Row| {
        let (key, count, time) = (key % 3, amount.into(), Millis(amount.into()));
        let actions = [
            Action::Down(key),
            Action::Press(key),
            Action::Hold(key, time),
            Action::Mash(key, count),
            Action::Timing(key, time),
            Action::Shake(count),
            Action::Wheel(WheelDirection::Up, count),
        ];
        Step { action: actions.into_iter().nth(kind as usize % 7).unwrap(), limit: Millis(limit.into()) }
    };
    let (mut runner, mut now) = (Runner::default(), 0);
    runner.start(Millis(0), Chain::new(steps.iter().map(step)).with(Settings { ease_percent, ..Settings::default() }));
    for &(kind, key, gap, amount) in inputs {
        if has_frames {
            runner.update(Millis(now + u64::from(gap / 2)));
        }
        now += u64::from(gap);
        let inputs = [
            Input::KeyDown(key % 3),
            Input::KeyUp(key % 3),
            Input::MouseMove(amount as i32, -i32::from(key)),
            Input::Wheel(amount as i32),
        ];
        runner.input(Millis(now), &inputs[kind as usize % 4]);
    }
    runner.update(Millis(u64::MAX));
    std::iter::from_fn(|| runner.poll())
        .map(|(_, event)| event)
        .filter(|event| matches!(event, Event::Succeeded { .. } | Event::Failed { .. }))
        .collect()
}

libfuzzer_sys::fuzz_target!(|input: (Vec<Row>, Vec<Row>, u32)| {
    let [plain, framed] = [false, true].map(|has_frames| outcomes(&input.0, &input.1, input.2, has_frames));
    assert!(plain.len() <= 1);
    assert_eq!(plain, framed);
});
