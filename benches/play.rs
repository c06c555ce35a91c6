//! Compiling, running and snapshots, beside bladeink on the same story in its own language.

use std::{fmt::Write, hint::black_box, time::Duration};

use criterion::{
    BatchSize, BenchmarkGroup, Criterion, SamplingMode, Throughput, criterion_group, criterion_main,
    measurement::WallTime,
};
use storyproof_engine::{Event, Input, Pause, State, step};
use storyproof_generate::{Campaign, twin_stories};
use storyproof_qte as qte;
use storyproof_save::Save;
use storyproof_story::Story;

/// Plays until `choices` have been made or the story ends, taking the options in turn. Gives every line as text.
fn play(story: &Story, state: &mut State, choices: usize, mut hear: impl FnMut(&str)) {
    let (mut made, mut text) = (0, String::new());
    loop {
        let input = match state.pause() {
            Pause::Roaming => Input::Start(story.entries[0]),
            Pause::Choice(_) if made < choices => {
                made += 1;
                Input::Choose(made as u32 % 2)
            }
            Pause::Choice(_) | Pause::Over(_) => return,
            _ => Input::Continue,
        };
        let mut sink = |event: Event<'_>| match event {
            Event::Message(speaker, line) => {
                text.clear();
                _ = writeln!(text, "{speaker}: {}", line.words);
                hear(&text);
            }
            Event::Choice(offers) => offers.iter().for_each(|offer| hear(&offer.words.to_string())),
            _ => {}
        };
        step(story, state, input, &mut sink).unwrap();
    }
}

fn play_ink(story: &mut bladeink::story::Story, choices: usize, mut hear: impl FnMut(&str)) {
    for made in 1.. {
        while story.can_continue() {
            hear(&story.cont().unwrap());
        }
        let offered = story.get_current_choices();
        offered.iter().for_each(|choice| hear(&choice.text));
        if offered.is_empty() || made > choices {
            return;
        }
        story.choose_choice_index(made % 2).unwrap();
    }
}

fn group<'c>(criterion: &'c mut Criterion, name: &str, size: usize) -> BenchmarkGroup<'c, WallTime> {
    let mut group = criterion.benchmark_group(format!("{name}/{size}"));
    group
        .sample_size(10)
        .sampling_mode(SamplingMode::Flat)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1));
    group
}

fn beside_bladeink(criterion: &mut Criterion) {
    for lines in [1_000, 10_000, 100_000] {
        let (files, ink) = twin_stories(lines, 1);
        // Each runs what it loads from its own compiled file, as a game does.
        let (bytes, json) = (files.world().story.to_bytes(), bladeink_compiler::Compiler::new().compile(&ink).unwrap());
        let story = Story::from_bytes(&bytes).unwrap();
        let new_ink = || bladeink::story::Story::new(&json).unwrap();
        let (mut ours, mut theirs) = (String::new(), String::new());
        play(&story, &mut State::new(&story, 0), usize::MAX, |line| ours += line);
        play_ink(&mut new_ink(), usize::MAX, |line| theirs += line);
        assert!(ours == theirs, "the two stories must say the same");

        let mut compile = group(criterion, "compile", lines);
        compile.throughput(Throughput::Elements(lines as u64));
        compile.bench_function("storyproof", |bencher| bencher.iter(|| files.world().story.to_bytes()));
        compile.bench_function("bladeink", |bencher| bencher.iter(|| bladeink_compiler::Compiler::new().compile(&ink)));
        compile.finish();

        let mut load = group(criterion, "load", lines);
        load.bench_function("storyproof", |bencher| bencher.iter(|| Story::from_bytes(&bytes)));
        load.bench_function("bladeink", |bencher| bencher.iter(new_ink));
        load.finish();

        let mut run = group(criterion, "run", lines);
        run.throughput(Throughput::Elements(ours.lines().count() as u64));
        let hear = |line: &str| _ = black_box(line);
        run.bench_function("storyproof", |bencher| {
            bencher.iter(|| play(&story, &mut State::new(&story, 0), usize::MAX, hear))
        });
        run.bench_function("bladeink", |bencher| {
            bencher.iter_batched_ref(new_ink, |ink| play_ink(ink, usize::MAX, hear), BatchSize::PerIteration)
        });
        run.finish();

        // Halfway through the story.
        let (mut state, mut ink) = (State::new(&story, 0), new_ink());
        play(&story, &mut state, lines / 40, hear);
        play_ink(&mut ink, lines / 40, hear);
        let mut snapshot = group(criterion, "snapshot and restore", lines);
        snapshot.bench_function("storyproof", |bencher| {
            bencher.iter(|| {
                let copy = black_box(state.clone());
                state.clone_from(&copy);
            });
        });
        snapshot.bench_function("storyproof, as a save's text", |bencher| {
            bencher.iter(|| Save::from_text(&Save::of(&story, &state).to_text()).unwrap().restore(&story));
        });
        snapshot.bench_function("bladeink", |bencher| bencher.iter(|| ink.load_state(&ink.save_state().unwrap())));
    }
}

/// The same walk there and back, and the same talk, in worlds with ever more regions elsewhere.
fn one_action(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("three actions");
    group.warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(1));
    for regions in [3, 12, 120] {
        let story = Campaign { regions, ..Campaign::full(1) }.generate().world().story;
        let mut state = State::new(&story, 0);
        let villager = story.scenes[0].bodies.iter().find(|&&body| story[body].name.starts_with("Villager")).unwrap();
        let actions =
            [Input::Talk(*villager), Input::Walk(story.scenes[0].exits[0].to), Input::Walk(Default::default())];
        let mut act = |input| {
            while step(&story, &mut state, Input::Continue, &mut ()).is_ok() {}
            step(&story, &mut state, input, &mut |event: Event<'_>| _ = black_box(event)).unwrap();
        };
        group
            .bench_function(format!("{} bodies", story.bodies.len()), |bencher| bencher.iter(|| actions.map(&mut act)));
    }
}

/// A key press and a frame, with ever more chains running.
fn one_qte_frame(criterion: &mut Criterion) {
    for chains in [1, 1000] {
        let (mut runner, mut now) = (qte::Runner::default(), 0);
        let mash = || qte::Step { action: qte::Action::Mash('A', u32::MAX), limit: qte::Millis(u64::MAX / 2) };
        (0..chains).for_each(|_| _ = runner.start(qte::Millis(0), qte::Chain::new([mash()])));
        group(criterion, "a frame of QTEs", chains).bench_function("storyproof", |bencher| {
            bencher.iter(|| {
                now += 16;
                [qte::Input::KeyDown('A'), qte::Input::KeyUp('A')]
                    .iter()
                    .for_each(|input| runner.input(qte::Millis(now), input));
                runner.update(qte::Millis(now));
                std::iter::from_fn(|| runner.poll()).count()
            })
        });
    }
}

criterion_group!(benches, beside_bladeink, one_action, one_qte_frame);
criterion_main!(benches);
