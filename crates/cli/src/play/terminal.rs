//! Takes the terminal over, draws on it, and gives it back however the program ends.

use std::{
    io::{self, Write, stdout},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use crossterm::{
    cursor,
    event::{
        DisableMouseCapture, EnableMouseCapture, KeyboardEnhancementFlags, PopKeyboardEnhancementFlags,
        PushKeyboardEnhancementFlags,
    },
    execute, queue,
    style::{ContentStyle, PrintStyledContent},
    terminal::{self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen},
};
use signal_hook::consts::TERM_SIGNALS;
use storyproof_report::harmless;

/// One row of the screen.
pub type Row = (ContentStyle, String);

pub struct Terminal {
    /// Whether the terminal says when a key comes up. Many do not.
    pub reports_release: bool,
    is_signalled: Arc<AtomicBool>,
    drawn: Vec<Row>,
}

fn give_back() {
    _ = execute!(stdout(), PopKeyboardEnhancementFlags);
    _ = execute!(stdout(), DisableMouseCapture, terminal::EnableLineWrap, LeaveAlternateScreen, cursor::Show);
    _ = terminal::disable_raw_mode();
}

impl Terminal {
    pub fn take() -> io::Result<Self> {
        let is_signalled = Arc::new(AtomicBool::new(false));
        #[cfg(unix)]
        signal_hook::flag::register(signal_hook::consts::SIGHUP, is_signalled.clone())?;
        for &signal in TERM_SIGNALS {
            signal_hook::flag::register(signal, is_signalled.clone())?;
        }
        // A panic's message would otherwise vanish with the alternate screen.
        let report_panic = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            give_back();
            report_panic(panic);
        }));
        let mut this = Self { reports_release: cfg!(windows), is_signalled, drawn: Vec::new() };
        terminal::enable_raw_mode()?;
        execute!(stdout(), EnterAlternateScreen, terminal::DisableLineWrap, cursor::Hide)?;
        if terminal::supports_keyboard_enhancement().unwrap_or(false) {
            let flags =
                KeyboardEnhancementFlags::REPORT_EVENT_TYPES | KeyboardEnhancementFlags::DISAMBIGUATE_ESCAPE_CODES;
            execute!(stdout(), PushKeyboardEnhancementFlags(flags))?;
            this.reports_release = true;
        }
        Ok(this)
    }

    pub fn is_signalled(&self) -> bool {
        self.is_signalled.load(Relaxed)
    }

    /// The mouse is taken only for a QTE, so that text can be selected at other times.
    pub fn capture_mouse(&self, captures: bool) -> io::Result<()> {
        if captures { execute!(stdout(), EnableMouseCapture) } else { execute!(stdout(), DisableMouseCapture) }
    }

    /// Has the next `draw` write every row.
    pub fn forget(&mut self) {
        self.drawn.clear();
    }

    /// Writes the rows that have changed.
    pub fn draw(&mut self, rows: Vec<Row>) -> io::Result<()> {
        let mut out = stdout().lock();
        for (number, row) in rows.iter().enumerate().filter(|(number, row)| self.drawn.get(*number) != Some(row)) {
            let words = PrintStyledContent(row.0.apply(harmless(&row.1)));
            queue!(out, cursor::MoveTo(0, number as u16), Clear(ClearType::CurrentLine), words)?;
        }
        self.drawn = rows;
        out.flush()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            give_back();
        }
    }
}
