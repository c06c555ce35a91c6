//! The full-screen game: keys in, rows out.

use std::{
    io,
    path::Path,
    time::{Duration, Instant},
};

use crossterm::{
    event::{self, Event as TerminalEvent, KeyCode, KeyEvent, KeyEventKind, KeyModifiers},
    style::{ContentStyle, Stylize},
};
use storyproof_engine::{Input, Pause};
use storyproof_playthrough::Entry;
use storyproof_report::Verdict;
use storyproof_story::Millis;

use super::{
    Play,
    game::Game,
    qte::Qte,
    terminal::{Row, Terminal},
    view,
};
use crate::watch::Edits;

const KEYS: &str = "Enter go on · u undo · w why · s save · l load · r record · : type a step · q quit";
/// Keys that were meant for a QTE must not dismiss what follows it.
const AFTERMATH: Duration = Duration::from_millis(500);

struct Screen<'a> {
    game: &'a mut Game,
    options: &'a Play,
    terminal: Terminal,
    mode: Mode,
    selected: usize,
    /// How far back the transcript is scrolled, in rows.
    scroll: usize,
    /// What is wrong with the files on disk.
    broken: Option<String>,
    deaf_until: Instant,
}

enum Mode {
    Playing,
    Typing(String),
    /// Reading the reasons, from this row.
    Why(usize),
    Qte(Box<Qte>),
}

pub fn run(game: &mut Game, options: &Play) -> io::Result<()> {
    let mut edits = Edits::of(&options.world);
    game.log.extend(edits.as_ref().err().map(|error| Entry::Aside(format!("edits will not be noticed: {error}"))));

    let terminal = Terminal::take()?;
    let mut screen = Screen {
        game,
        options,
        terminal,
        mode: Mode::Playing,
        selected: 0,
        scroll: 0,
        broken: None,
        deaf_until: Instant::now(),
    };
    let mut clock = Instant::now();
    while !screen.terminal.is_signalled() {
        let rows = screen.rows(crossterm::terminal::size()?);
        screen.terminal.draw(rows)?;
        let patience = Duration::from_millis(if matches!(screen.mode, Mode::Qte(_)) { 15 } else { 100 });
        if event::poll(patience)? && !screen.take(&event::read()?)? {
            break;
        }
        let passed = clock.elapsed().as_millis() as u64;
        clock += Duration::from_millis(passed);
        screen.game.send(Input::Wait(Millis(passed)));
        screen.finish_qte()?;

        if !matches!(screen.mode, Mode::Qte(_)) && edits.as_mut().is_ok_and(Edits::take) {
            screen.broken = screen.game.reload(&options.world, &options.language).err();
        }
    }
    // A step that was mistyped at the keyboard has been seen, and is no failure of the run.
    screen.game.verdict = Verdict::Pass;
    Ok(())
}

impl Screen<'_> {
    fn finish_qte(&mut self) -> io::Result<()> {
        let Mode::Qte(qte) = &mut self.mode else { return Ok(()) };
        let Some((outcome, reason)) = qte.outcome() else { return Ok(()) };
        (self.mode, self.deaf_until) = (Mode::Playing, Instant::now() + AFTERMATH);
        let after_deed = self.game.log.len() + 1;
        self.game.send(Input::Qte(outcome));
        self.game.log.insert(after_deed, Entry::Aside(reason.into()));
        self.terminal.capture_mouse(false)
    }

    /// Says whether to go on.
    fn take(&mut self, event: &TerminalEvent) -> io::Result<bool> {
        match (event, &mut self.mode) {
            (
                TerminalEvent::Key(KeyEvent {
                    code: KeyCode::Char('c' | 'd'), modifiers: KeyModifiers::CONTROL, ..
                }),
                _,
            ) => return Ok(false),
            (TerminalEvent::Resize(..), _) => self.terminal.forget(),
            (_, Mode::Qte(qte)) => qte.take(event),
            (TerminalEvent::Key(key), _) if key.kind == KeyEventKind::Release => {}
            (TerminalEvent::Key(_), _) if Instant::now() < self.deaf_until => {
                self.deaf_until = Instant::now() + AFTERMATH / 2
            }
            (TerminalEvent::Key(key), Mode::Why(top)) => match key.code {
                KeyCode::Up => *top = top.saturating_sub(1),
                KeyCode::Down => *top += 1,
                KeyCode::PageUp => *top = top.saturating_sub(20),
                KeyCode::PageDown | KeyCode::Char(' ') => *top += 20,
                _ => self.mode = Mode::Playing,
            },
            (TerminalEvent::Key(key), Mode::Typing(line)) => match key.code {
                KeyCode::Char(c) => line.push(c),
                KeyCode::Backspace => _ = line.pop(),
                KeyCode::Esc => self.mode = Mode::Playing,
                KeyCode::Enter => {
                    let line = std::mem::take(line);
                    self.mode = Mode::Playing;
                    return Ok(self.game.command(&line));
                }
                _ => {}
            },
            (TerminalEvent::Key(key), Mode::Playing) => return self.play(key.code),
            _ => {}
        }
        Ok(true)
    }

    fn menu(&self) -> Vec<(String, Input)> {
        if let Pause::Qte(_) = self.game.state.pause() {
            Vec::new()
        } else {
            view::menu(self.game.story(), &self.game.state)
        }
    }

    fn play(&mut self, key: KeyCode) -> io::Result<bool> {
        let menu = self.menu();
        let file = |path: Option<&Path>, default: &str| path.map_or(default.into(), |path| path.display().to_string());
        let save = file(self.options.save.as_deref().or(self.options.load.as_deref()), "game.save");
        let mut input = None;
        match (key, self.game.state.pause()) {
            (KeyCode::Char('q'), _) => return Ok(false),
            (KeyCode::Char('u'), _) => self.game.undo(),
            (KeyCode::Char('w'), _) => self.mode = Mode::Why(0),
            (KeyCode::Char(':'), _) => self.mode = Mode::Typing(String::new()),
            (KeyCode::Char('s'), _) => self.mode = Mode::Typing(format!("save {save}")),
            (KeyCode::Char('l'), _) => self.mode = Mode::Typing(format!("load {save}")),
            (KeyCode::Char('r'), _) => {
                self.mode = Mode::Typing(format!("record {}", file(self.options.record.as_deref(), "game.play")))
            }
            (KeyCode::PageUp, _) => self.scroll += 10,
            (KeyCode::PageDown, _) => self.scroll = self.scroll.saturating_sub(10),
            (KeyCode::Up, _) => self.selected = self.selected.checked_sub(1).unwrap_or(menu.len().saturating_sub(1)),
            (KeyCode::Down | KeyCode::Tab, _) => self.selected = (self.selected + 1) % menu.len().max(1),
            (KeyCode::Enter | KeyCode::Char(' '), Pause::Message(_)) => input = Some(Input::Continue),
            (KeyCode::Enter | KeyCode::Char(' '), Pause::Qte(qte)) => {
                self.terminal.capture_mouse(true)?;
                self.mode = Mode::Qte(
                    Qte::start(&self.game.story()[qte].steps, self.options.ease, self.terminal.reports_release).into(),
                );
            }
            (KeyCode::Enter | KeyCode::Char(' '), _) => input = menu.get(self.selected).map(|entry| entry.1),
            (KeyCode::Char(digit @ '1'..='9'), _) => {
                input = menu.get(digit as usize - '1' as usize).map(|entry| entry.1)
            }
            (KeyCode::Esc, _) => {
                input = self
                    .game
                    .state
                    .inputs(self.game.story())
                    .into_iter()
                    .find(|input| matches!(input, Input::Cancel | Input::Leave))
            }
            _ => {}
        }
        if let Some(input) = input {
            (self.selected, self.scroll) = (0, 0);
            self.game.send(input);
        }
        Ok(true)
    }

    fn rows(&mut self, (width, height): (u16, u16)) -> Vec<Row> {
        let (width, height) = (usize::from(width).max(10), usize::from(height).max(4));
        let (story, state, plain) = (self.game.story(), &self.game.state, ContentStyle::new());
        let wrap = |style: ContentStyle, text: &str| {
            textwrap::wrap(text, width.min(120))
                .into_iter()
                .map(|line| (style, line.into_owned()))
                .collect::<Vec<Row>>()
        };
        let mistake = |text: &str| {
            anstream::adapter::strip_str(text)
                .to_string()
                .lines()
                .flat_map(|line| wrap(plain.red(), line))
                .collect::<Vec<Row>>()
        };
        let place = [story.title.as_str(), &story[state.scene(story)].name, &view::inventory(story, state)].join(" · ");
        let header = (plain.reverse(), format!(" {}{:width$}", place.trim_start_matches([' ', '·']), ""));

        let mut lower = Vec::new();
        let mut footer = KEYS.to_owned();
        match &mut self.mode {
            Mode::Why(top) => {
                let reasons: Vec<_> = view::why(story, state).iter().flat_map(|reason| wrap(plain, reason)).collect();
                *top = (*top).min(reasons.len().saturating_sub(height - 2));
                let page =
                    reasons.into_iter().skip(*top).chain(std::iter::repeat((plain, String::new()))).take(height - 2);
                return [header]
                    .into_iter()
                    .chain(page)
                    .chain([(plain.dim(), "Up and Down scroll · any other key goes back".into())])
                    .collect();
            }
            Mode::Qte(qte) => {
                lower.extend(qte.rows().into_iter().map(|row| (plain.bold().yellow(), row)));
                footer = "Esc give up".into();
            }
            Mode::Typing(line) => footer = format!(":{line}█"),
            Mode::Playing => {}
        }
        if !matches!(self.mode, Mode::Qte(_)) {
            lower.extend(view::question(story, state).iter().flat_map(|question| wrap(plain.bold(), question)));
            lower.extend(
                matches!(state.pause(), Pause::Qte(_))
                    .then(|| (plain.yellow(), "Press Enter when you are ready.".into())),
            );
            let (menu, room) = (self.menu(), (height / 2).max(1));
            self.selected = self.selected.min(menu.len().saturating_sub(1));
            for (index, (label, _)) in menu.iter().enumerate().skip((self.selected + 1).saturating_sub(room)).take(room)
            {
                let (style, pointer) = if index == self.selected { (plain.bold().cyan(), '>') } else { (plain, ' ') };
                lower.extend(wrap(style, &format!("{pointer} {}. {label}", index + 1)));
            }
        }
        if let Some(broken) = &self.broken {
            lower.push((plain.bold().red(), "The last edit has mistakes, so the game goes on as it was:".into()));
            lower.extend(mistake(broken).into_iter().take(height / 2));
        }

        let show = |entry: &Entry| match entry {
            Entry::Speech(speaker, words) => wrap(plain, &format!("\n{speaker}: {words}")),
            Entry::Narration(words) => wrap(plain.italic(), &format!("\n{words}")),
            Entry::Title(title) => wrap(plain.bold(), &format!("\n== {title} ==")),
            Entry::Deed(deed) => wrap(plain.cyan(), &format!("\n> {deed}")),
            Entry::Aside(aside) => wrap(plain.dim(), &format!("({aside})")),
            Entry::Mistake(text) => mistake(text),
        };
        lower.truncate(height - 3);
        let room = height - 3 - lower.len();
        let mut latest: Vec<_> = self
            .game
            .log
            .iter()
            .rev()
            .flat_map(|entry| show(entry).into_iter().rev())
            .take(room + self.scroll)
            .collect();
        self.scroll = latest.len().saturating_sub(room);
        latest.resize(room + self.scroll, (plain, String::new()));
        let transcript = latest.into_iter().skip(self.scroll).rev();
        let footer = (if matches!(self.mode, Mode::Typing(_)) { plain } else { plain.dim() }, footer);
        [header].into_iter().chain(transcript).chain([(plain, String::new())]).chain(lower).chain([footer]).collect()
    }
}
