//! The exhaustive search, beside the stateright model checker driving the same engine.
//!
//! Both get the reduced story and visit the same states. Only storyproof also keeps the edges and
//! decides softlocks.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use stateright::{Checker, Model, Property};
use storyproof_engine::{
    BattleOutcome, Input, Pause, QteOutcome, STEP_LIMIT,
    interpreter::{Control, Interpreter, Packed, Reader},
};
use storyproof_generate::Campaign;
use storyproof_story::{Story, Trigger};
use storyproof_verify::{Options, Strategy, reduced, verify};

const THREADS: usize = 2;

struct Game(Story);

impl Model for Game {
    type State = (Vec<u64>, Control);
    type Action = Input;

    fn init_states(&self) -> Vec<Self::State> {
        vec![(self.0.layout.start.clone(), Control::default())]
    }

    fn actions(&self, (words, control): &Self::State, actions: &mut Vec<Input>) {
        let story = &self.0;
        match control.pause {
            Pause::Roaming => {
                let slots = &mut Packed::new(story, &words[..]);
                let mut reader = Reader::new(story, slots);
                let scene = &story[reader.scene()];
                for &body in &scene.bodies {
                    if let Ok(Some(stage)) = reader.active_stage(body) {
                        actions.push(if story[stage].trigger == Trigger::Touch {
                            Input::Touch(body)
                        } else {
                            Input::Talk(body)
                        });
                    }
                }
                actions.extend(scene.exits.iter().map(|exit| Input::Walk(exit.to)));
            }
            Pause::Choice(choice) => actions.extend((0..story[choice].options.len() as u32).map(Input::Choose)),
            Pause::Battle(_) => {
                actions.extend([BattleOutcome::Win, BattleOutcome::Lose, BattleOutcome::Flee].map(Input::Battle))
            }
            Pause::Qte(_) => actions.extend([QteOutcome::Success, QteOutcome::Failure].map(Input::Qte)),
            Pause::Ready => actions.push(Input::Continue),
            _ => {}
        }
    }

    fn next_state(&self, from: &Self::State, input: Input) -> Option<Self::State> {
        let (mut words, mut control) = from.clone();
        let mut interpreter =
            Interpreter { story: &self.0, machine: Packed::new(&self.0, &mut words[..]), control: &mut control };
        interpreter.accept(input).ok()?;
        interpreter.run(STEP_LIMIT);
        control.steps = 0;
        if !control.pause.is_prompt() {
            control = Control { pause: control.pause, ..Control::default() };
        }
        if let Pause::Over(_) = control.pause {
            words.fill(0);
        }
        Some((words, control)).filter(|next| next != from)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![Property::<Self>::always("the rule", |Game(story), (words, _)| {
            Reader::new(story, &mut Packed::new(story, &words[..])).holds(story.rules[0].condition) == Ok(false)
        })]
    }
}

fn search(criterion: &mut Criterion) {
    for (size, campaign) in
        [("small", Campaign::small(1)), ("large", Campaign { chests: 3, villagers: 8, ..Campaign::small(1) })]
    {
        let world = campaign.generate().world();
        let options = Options { strategy: Strategy::Explicit, threads: THREADS, ..Options::default() };
        let story = reduced(&world.story);
        let baseline = || Game(story.clone()).checker().threads(THREADS).spawn_bfs().join().unique_state_count() as u64;
        let (ours, theirs) = (verify(&world, &options).stats.states, baseline());
        // Storyproof tells apart a few more, by whether the player has fled.
        assert!(theirs <= ours && ours < theirs + theirs / 20, "{ours} and {theirs} states");

        let mut group = criterion.benchmark_group(format!("search/{size}, {theirs} states"));
        group.sample_size(10).throughput(Throughput::Elements(theirs));
        group.bench_function("storyproof", |bencher| bencher.iter(|| verify(&world, &options)));
        group.bench_function("stateright", |bencher| bencher.iter(baseline));
    }
}

criterion_group!(benches, search);
criterion_main!(benches);
