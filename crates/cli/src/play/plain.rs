//! Play with no terminal: lines in, a transcript out.

use std::io::{BufRead, BufReader, Read};

use storyproof_engine::{Input, Pause};
use storyproof_playthrough::Entry;
use storyproof_report::harmless;

use super::{game::Game, view};
use crate::output;

const LONGEST_LINE: u64 = 1 << 20;

pub fn transcript(entries: &[Entry]) -> String {
    let safe = |text: String| text.lines().map(|line| format!("{}\n", harmless(line))).collect::<String>();
    let show = |entry: &Entry| match entry {
        Entry::Speech(speaker, words) => safe(format!("{speaker}: {words}")),
        Entry::Narration(words) => safe(words.clone()),
        Entry::Title(title) => safe(format!("== {title} ==")),
        Entry::Deed(deed) => safe(format!("> {deed}")),
        Entry::Aside(aside) => safe(format!("({aside})")),
        Entry::Mistake(mistake) => mistake.clone(),
    };
    entries.iter().map(show).collect()
}

/// Takes lines from standard input until it ends.
pub fn run(game: &mut Game) {
    let mut input = BufReader::new(std::io::stdin());
    let mut shown = 0;
    loop {
        game.run_on();
        while let Pause::Message(_) = game.state.pause() {
            game.send(Input::Continue);
        }
        let menu = (1..).zip(view::menu(game.story(), &game.state)).map(|(number, (label, input))| match input {
            // `choose` counts hidden options too.
            Input::Choose(position) if position + 1 != number => {
                format!("  {number}. {label} (choose {})", position + 1)
            }
            _ => format!("  {number}. {label}"),
        });
        let menu: Vec<_> =
            view::question(game.story(), &game.state).into_iter().chain(menu).map(Entry::Narration).collect();
        output::print(&(transcript(&game.log[shown.min(game.log.len())..]) + &transcript(&menu)));

        let Some(mut line) = read_line(&mut input) else { return };
        // A witness gives each roll on the line after its step. Only what has arrived is looked at, so nobody waits.
        while input.buffer().starts_with(b"roll ") {
            line += &read_line(&mut input).unwrap_or_default();
        }
        if line.trim().parse::<usize>().is_err() {
            output::print(&transcript(&[Entry::Deed(line.trim().into())]));
        }
        shown = if line.starts_with("load ") { 0 } else { game.log.len() };
        game.send(Input::Wait(storyproof_story::Millis(u64::MAX)));
        if !game.command(&line) {
            return;
        }
    }
}

fn read_line(input: &mut impl BufRead) -> Option<String> {
    let mut line = Vec::new();
    input
        .take(LONGEST_LINE)
        .read_until(b'\n', &mut line)
        .ok()
        .filter(|&length| length > 0)
        .map(|_| String::from_utf8_lossy(&line).into())
}
