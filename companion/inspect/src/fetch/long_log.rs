//! A log that is too long to hold, and is read a line at a time.

use std::io::{self, BufRead, ErrorKind, Read as _};

use crate::formats::agent_log::{Logs, MAX_ENTRY_BYTES};
use crate::formats::document;
use crate::proxy::Proxy;

/// A shorter file is read whole, so it may mix a log with any other documents.
pub const HEAD_BYTES: u64 = 4 << 20;
/// Each container in a merged log has a table of its own.
const MAX_WRITERS: usize = 2_000;

/// Whether a file that starts with `head` is such a log.
pub fn is_start(head: &[u8]) -> bool {
    // UTF-16, which has zeros, is converted as a whole. A large dump need not be parsed twice.
    let first_bytes = &head[..head.len().min(64)];
    let is_text = !first_bytes.contains(&0) && dump_opening(first_bytes).is_none();
    is_text && memchr::memrchr(b'\n', head).is_some_and(|end| document::is_log(&head[..end]))
}

/// Reads to the end, or to a config dump that follows the log. The bytes are that dump's start.
pub fn read(lines: &mut impl BufRead) -> io::Result<(Vec<Proxy>, Vec<u8>)> {
    let (mut logs, mut line) = (Logs::default(), Vec::new());
    loop {
        line.clear();
        let length = lines.by_ref().take(MAX_ENTRY_BYTES as u64).read_until(b'\n', &mut line)?;
        let opening = if length == 0 { Some("") } else { dump_opening(&line) };
        if let Some(opening) = opening {
            return Ok((logs.finish().collect(), [opening.as_bytes(), &line].concat()));
        }
        if !line.ends_with(b"\n") {
            lines.skip_until(b'\n')?;
        }
        let text = String::from_utf8_lossy(&line);
        logs.read_line(text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']));
        if logs.writers() > MAX_WRITERS {
            let advice = "save the logs of fewer pods in one file";
            let refusal = format!("it mixes over {MAX_WRITERS} containers' lines; {advice}");
            return Err(io::Error::new(ErrorKind::QuotaExceeded, refusal));
        }
    }
}

/// If the text has a dump's first key, what must come before it to make the dump whole.
fn dump_opening(text: &[u8]) -> Option<&'static str> {
    let (opening, rest) = text.strip_prefix(b"{").map_or(("{", text), |rest| ("", rest));
    rest.trim_ascii_start().starts_with(b"\"configs\":").then_some(opening)
}
