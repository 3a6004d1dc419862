//! Results go to stdout or a whole file; messages go to stderr.

use std::borrow::Cow;
use std::io::{ErrorKind, Write as _};
use std::path::Path;

use anyhow::{Context as _, Result};

/// Writes a result. A reader that has left, such as `head`, is no error.
pub fn print(bytes: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(bytes.as_ref()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other.context("cannot write to stdout; check where it is redirected"),
    }
}

/// Writes a message, which may quote anything, to stderr.
pub fn note(message: impl AsRef<str>) {
    for line in message.as_ref().lines() {
        let _ = writeln!(std::io::stderr(), "{}", printable(line));
    }
}

/// Spells out what a terminal would act on: controls, line breaks and direction overrides.
pub fn printable(text: &str) -> Cow<'_, str> {
    let acts =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(acts) {
        return text.into();
    }
    text.chars().map(|c| if acts(c) { c.escape_default().to_string() } else { c.into() }).collect()
}

/// Replaces `path` in one step, so that a failure leaves no partial file.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> std::io::Result<()> {
        // Renaming onto a device or a pipe would replace it.
        if path.metadata().is_ok_and(|existing| !existing.is_file()) {
            return std::fs::write(path, bytes);
        }
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        let readable = std::os::unix::fs::PermissionsExt::from_mode(0o644);
        let mut file = (tempfile::Builder::new().permissions(readable))
            .tempfile_in(folder.unwrap_or(Path::new(".")))?;
        file.write_all(bytes)?;
        file.persist(path).map(drop).map_err(|failure| failure.error)
    };
    write().with_context(|| {
        format!("cannot write {}; name a file in a folder that you can write to", path.display())
    })
}
