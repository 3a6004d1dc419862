//! Results go to stdout or a whole file; messages go to stderr.

use std::borrow::Cow;
use std::io::{ErrorKind, Write as _};
use std::path::Path;

use anyhow::{Context as _, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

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

/// Writes one line for each error, even where a file's name holds a line break.
pub fn note_errors(errors: &[anyhow::Error]) {
    for error in errors {
        note(format!("xdscope: {}", printable(&format!("{error:#}"))));
    }
}

/// Spells out what a terminal would act on: controls, line breaks and direction overrides.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(acts_on_a_terminal) {
        return text.into();
    }
    let spelled = |c| if acts_on_a_terminal(c) { c.escape_default().to_string() } else { c.into() };
    text.chars().map(spelled).collect()
}

fn acts_on_a_terminal(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Indented JSON that is safe to print. JSON may hold DEL, C1 controls and direction overrides
/// unescaped, and a terminal would act on them, so they are escaped too.
pub fn json_text(value: &serde_json::Value) -> String {
    let mut safe = String::new();
    for character in format!("{value:#}\n").chars() {
        if character >= '\u{7f}' && acts_on_a_terminal(character) {
            safe.push_str(&format!("\\u{:04x}", u32::from(character)));
        } else {
            safe.push(character);
        }
    }
    safe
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
