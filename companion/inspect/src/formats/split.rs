//! Cuts a saved text into its JSON values and the lines around them.

use std::ops::Range;
use std::sync::LazyLock;

use anyhow::{Result, bail, ensure};
use regex::Regex;
use serde::de::IgnoredAny;

use super::agent_log;

const MAX_JSON_VALUES: usize = 10_000;
/// Each list item becomes a struct, so a file of empty ones would take a hundred times its size.
/// Envoy's densest output has a comma in 20 bytes.
const MIN_BYTES_AN_ITEM: usize = 10;
const ALWAYS_ALLOWED_ITEMS: usize = 100_000;

/// Curl's progress meter does not end its line, so the JSON may start right after it.
static JSON_START: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"\A(?:[ \t\r0-9.:kMGd-]*:[0-9-]{2} +[0-9.kMG]+)?[ \t\r]*(\{\s*["}]|\{\s*\z|\[\s*[{\]]|\[\s*\z)"#)
        .expect("a valid pattern")
});

#[derive(Default)]
pub struct Pieces {
    pub json: Vec<Range<usize>>,
    pub lines: Vec<Range<usize>>,
}

pub fn split(text: &str) -> Result<Pieces> {
    let mut pieces = Pieces::default();
    let (mut at, mut lines_from, mut in_log) = (0, 0, false);
    let mut line = 0..0;
    while at < text.len() {
        // Many values may share one long line, so its end is searched for only once.
        if at >= line.end {
            line = at..text[at..].find('\n').map_or(text.len(), |end| at + end + 1);
        }
        let rest_of_line = &text[at..line.end];
        // In a log, a short line of JSON is an entry or an access log, and not a document.
        let is_log_entry = agent_log::is_entry(rest_of_line);
        in_log |= is_log_entry;
        let is_one_short_line = (4..8_192).contains(&rest_of_line.len());
        let is_log_json = is_log_entry
            || (in_log && is_one_short_line && !rest_of_line.starts_with(r#"{"configs""#));
        let start = (!is_log_json && rest_of_line.contains(['{', '[']))
            .then(|| JSON_START.captures(&text[at..])?.get(1))
            .flatten();
        let Some(start) = start.map(|opening| at + opening.start()) else {
            at = line.end;
            continue;
        };
        at = end_of_value(text, start)?;
        pieces.lines.push(lines_from..start);
        pieces.json.push(start..at);
        lines_from = at;
        if pieces.json.len() > MAX_JSON_VALUES {
            bail!(
                "it holds over {MAX_JSON_VALUES} JSON values; give each proxy's files separately"
            );
        }
    }
    pieces.lines.push(lines_from..text.len());
    Ok(pieces)
}

pub fn check_density(json: &str) -> Result<()> {
    let items = json.bytes().filter(|byte| *byte == b',').count();
    ensure!(
        items <= ALWAYS_ALLOWED_ITEMS.max(json.len() / MIN_BYTES_AN_ITEM),
        "it is over the limit of one list item in {MIN_BYTES_AN_ITEM} bytes, which no Envoy \
         output is; save the admin output again, unedited"
    );
    Ok(())
}

fn end_of_value(text: &str, start: usize) -> Result<usize> {
    let mut values = serde_json::Deserializer::from_str(&text[start..]).into_iter::<IgnoredAny>();
    let Some(Err(error)) = values.next() else { return Ok(start + values.byte_offset()) };
    let line = text[..start].matches('\n').count() + error.line();
    // A file that is cut inside a string and then ends in a line break fails on that break, and not
    // at its end.
    if error.is_eof() || text[start..].trim_end().lines().count() < error.line() {
        bail!(
            "it is cut off: the JSON ends at line {}, after {} bytes, before it is complete; \
             save it again, and check that the command ran to its end",
            text.trim_end().lines().count(),
            text.len(),
        );
    }
    let cause = error.to_string();
    bail!(
        "the JSON is broken at line {line}, column {} ({}); save it again, with stderr kept out \
         of the file (curl -s)",
        error.column(),
        cause.split(" at line ").next().unwrap_or_default(),
    )
}
