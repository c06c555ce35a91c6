//! Standard output, with colour only where it is wanted.

use std::io::{ErrorKind, Write};

use storyproof_diagnostic::{Diagnostic, Sources};
use storyproof_report::{Verdict, excerpt};

/// Prints `text`. A reader that has gone away is no error; any other failure ends the program.
pub fn print(text: &str) {
    let mut out = anstream::stdout().lock();
    if let Err(error) = out.write_all(text.as_bytes()).and_then(|()| out.flush())
        && error.kind() != ErrorKind::BrokenPipe
    {
        _ = writeln!(std::io::stderr(), "error: the output cannot be written: {error}");
        std::process::exit(Verdict::Invalid.exit_code().into());
    }
}

/// Prints what a command has done, or why it could not.
pub fn outcome(sources: &Sources, outcome: Result<String, Box<Diagnostic>>) -> Verdict {
    let verdict = if outcome.is_ok() { Verdict::Pass } else { Verdict::Invalid };
    print(&outcome.unwrap_or_else(|mistake| excerpt(sources, &mistake)));
    verdict
}
