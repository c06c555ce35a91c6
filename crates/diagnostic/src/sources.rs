//! The files that a world was read from.

use std::{
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
    sync::OnceLock,
};

use crate::{Code, Diagnostic, Span};

/// The largest file that is read.
pub const MAX_FILE_BYTES: u64 = 64 << 20;

/// Source files, numbered as [`Span::file`] counts them.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    /// The folder that the files' names are relative to.
    pub root: PathBuf,
    /// In the order added.
    pub files: Vec<SourceFile>,
}

/// One file's text.
#[derive(Clone, Debug)]
pub struct SourceFile {
    /// Its path from the root, with `/` between folders.
    pub name: String,
    /// Its text, without a byte-order mark.
    pub text: String,
    line_starts: OnceLock<Vec<u32>>,
}

/// Each line of `text` without its ending (LF, CRLF or CR), with the byte at which it starts.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let ending = if text.contains('\n') { '\n' } else { '\r' };
    text.split_terminator(ending)
        .map(move |line| (line.as_ptr().addr() - text.as_ptr().addr(), line.trim_end_matches('\r')))
}

/// A file's bytes, unless there are more than [`MAX_FILE_BYTES`].
pub fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let (file, mut bytes) = (fs::File::open(path)?, Vec::new());
    let length = file.metadata()?.len();
    if length <= MAX_FILE_BYTES {
        bytes.reserve(length as usize + 1);
        // A device or a pipe does not say how long it is.
        if file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 <= MAX_FILE_BYTES {
            return Ok(bytes);
        }
    }
    Err(io::Error::new(io::ErrorKind::FileTooLarge, format!("this file is larger than {} MB", MAX_FILE_BYTES >> 20)))
}

impl Sources {
    /// No files yet, with names relative to `root`.
    pub fn at(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into(), files: Vec::new() }
    }

    /// Adds a file and returns its number.
    pub fn add(&mut self, name: impl Into<String>, text: impl Into<String>) -> u32 {
        self.files.push(SourceFile { name: name.into(), text: text.into(), line_starts: OnceLock::new() });
        self.files.len() as u32 - 1
    }

    /// Gives a file another text.
    pub fn replace(&mut self, file: u32, text: String) {
        let file = &mut self.files[file as usize];
        (file.text, file.line_starts) = (text, OnceLock::new());
    }

    /// Names every file by its whole path, so that files from outside the root can join them.
    pub fn name_by_path(&mut self) {
        let root = std::mem::take(&mut self.root);
        self.files.iter_mut().for_each(|file| file.name = root.join(&file.name).display().to_string());
    }

    /// Adds a name with no text, for a diagnostic about a whole file or folder.
    pub fn mention(&mut self, name: impl Into<String>) -> Span {
        Span { file: self.add(name, ""), start: 0, end: 0 }
    }

    /// Reads the file at `path` and adds it as `name`.
    pub fn read(&mut self, name: &str, path: &Path) -> Result<u32, Box<Diagnostic>> {
        match read_bytes(path) {
            Ok(bytes) => self.decode(name, &bytes),
            Err(error) if error.kind() == io::ErrorKind::FileTooLarge => {
                Err(Diagnostic::new(Code::TooLarge, self.mention(name), error.to_string())
                    .help("split it into several")
                    .into())
            }
            Err(error) => Err(self.unreadable(name, &error).into()),
        }
    }

    /// Says that a file or folder cannot be read.
    pub fn unreadable(&mut self, name: &str, error: &io::Error) -> Diagnostic {
        let span = self.mention(name);
        let path = self.path(span);
        match error.kind() {
            io::ErrorKind::NotFound => Diagnostic::new(Code::Unreadable, span, format!("`{path}` does not exist"))
                .help("check the spelling, and the folder that you are in"),
            _ => Diagnostic::new(Code::Unreadable, span, format!("`{path}` cannot be read: {error}")),
        }
    }

    /// Adds a file from its bytes: UTF-8, or UTF-16 with a byte-order mark.
    pub fn decode(&mut self, name: &str, bytes: &[u8]) -> Result<u32, Box<Diagnostic>> {
        let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        let bad = if malformed { text.find(char::REPLACEMENT_CHARACTER) } else { text.find('\0') };
        let file = self.add(name, text);
        let Some(start) = bad.map(|start| start as u32) else { return Ok(file) };
        let diagnostic =
            Diagnostic::new(Code::NotUtf8, Span { file, start, end: start + 1 }, "this file is not UTF-8 text");
        Err(diagnostic.help("save it as UTF-8; an editor's \"ANSI\", GBK and Shift-JIS are not").into())
    }

    /// The file that a span is in.
    pub fn file(&self, span: Span) -> &SourceFile {
        &self.files[span.file as usize]
    }

    /// The path of a span's file as the user would type it.
    pub fn path(&self, span: Span) -> String {
        match self.file(span).name.as_str() {
            "" => self.root.display().to_string(),
            name => self.root.join(name).display().to_string(),
        }
    }

    /// The line on which a span starts, from 1.
    pub fn line(&self, span: Span) -> usize {
        self.file(span).line_starts().partition_point(|&start| start <= span.start).max(1)
    }

    /// The text of a file's line, from 1, without its ending.
    pub fn line_text(&self, file: u32, line: usize) -> &str {
        let file = &self.files[file as usize];
        let start = file.line_starts().get(line.wrapping_sub(1)).map_or(file.text.len(), |&start| start as usize);
        file.text[start..].split(['\n', '\r']).next().unwrap_or_default()
    }

    /// The text of a span.
    pub fn text(&self, span: Span) -> &str {
        self.file(span).text.get(span.start as usize..span.end as usize).unwrap_or_default()
    }
}

impl SourceFile {
    /// The byte at which each line starts.
    pub fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| lines(&self.text).map(|(start, _)| start as u32).collect())
    }
}
