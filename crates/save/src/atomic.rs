//! Files that are replaced whole or not at all.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

use atomic_write_file::AtomicWriteFile;

/// Replaces a file with `bytes`. A crash or a full disk leaves the old one as it was.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_all_atomically([(path, bytes)]).map_err(|(_, error)| error)
}

/// The same for several files. They are written a hundred at a time, before any of those is replaced.
pub fn write_all_atomically<'a>(
    files: impl IntoIterator<Item = (&'a Path, &'a [u8])>,
) -> Result<(), (&'a Path, io::Error)> {
    /// Each file that waits holds two descriptors, and some systems allow a program only 256.
    const MOST_WAITING: usize = 100;
    let prepare = |path: &Path, bytes| {
        // Replacing a link or a device would remove it, and not write to what it stands for.
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        if path.exists() && !path.is_file() {
            return fs::write(path, bytes).map(|()| None);
        }
        let mut file = AtomicWriteFile::open(path)?;
        file.write_all(bytes).map(|()| Some(file))
    };
    for batch in Vec::from_iter(files).chunks(MOST_WAITING) {
        let prepared =
            batch.iter().map(|&(path, bytes)| Ok((path, prepare(path, bytes).map_err(|error| (path, error))?)));
        for (path, file) in prepared.collect::<Result<Vec<_>, _>>()? {
            file.map_or(Ok(()), AtomicWriteFile::commit).map_err(|error| (path, error))?;
        }
    }
    Ok(())
}
