//! What kubectl, a container runtime or a journal puts around each line of a log.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use crate::formats::json::Json;

/// A line as the proxy wrote it.
#[derive(Default)]
pub struct Unwrapped<'a> {
    /// The pod and the container, where the wrapping names them.
    pub writer: (&'a str, &'a str),
    pub text: Cow<'a, str>,
    /// A runtime splits a long line into parts, of which all but the last are partial.
    pub is_partial: bool,
}

/// In turn: `kubectl logs --prefix`, Docker Compose or a journal; then a CRI runtime's file, or
/// `kubectl logs --timestamps`. A space follows that time, and a tab follows Istio's own.
static PREFIX: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x-u)\A
        (?: \[pod/(?<pod>[a-z0-9.-]+)/(?<container>[a-z0-9-]+)\]\x20
          | (?<service>[\w.-]+)\x20+\|\x20
          | [A-Z][a-z]{2}\x20[\x200-9]{2}\x20[0-9:]{8}\x20[\w.-]+\x20[\w.@-]+\[[0-9]+\]:\x20 )?
        (?: [0-9-]{10}T[0-9:.+Z-]+\x20std(?:out|err)\x20(?<part>[FP])\x20?
          | [0-9-]{10}T[0-9:]{8}[0-9.:+Z-]+\x20 )?";
    Regex::new(pattern).expect("a valid pattern")
});

/// Tools that merge logs colour each prefix, and a terminal's recording keeps the codes.
pub fn without_colour(text: &str) -> Cow<'_, str> {
    if text.contains('\u{1b}') {
        anstream::adapter::strip_str(text).to_string().into()
    } else {
        text.into()
    }
}

pub fn unwrap(line: &str) -> Unwrapped<'_> {
    // Docker's `json-file` driver.
    if line.starts_with(r#"{"log":"#) {
        let text = Json::new(line).get("log").text();
        let is_partial = !text.ends_with('\n');
        let text = text.trim_end_matches(['\r', '\n']).to_owned().into();
        return Unwrapped { text, is_partial, ..Unwrapped::default() };
    }
    // Most logs have no wrapping, and finding that out is far quicker without the groups.
    let prefix = PREFIX.find(line).filter(|prefix| !prefix.is_empty());
    let Some(prefix) = prefix.and_then(|_| PREFIX.captures(line)) else {
        return Unwrapped { text: line.into(), ..Unwrapped::default() };
    };
    let group = |name| prefix.name(name).map(|group| group.as_str());
    Unwrapped {
        writer: (group("pod").or(group("service")).unwrap_or(""), group("container").unwrap_or("")),
        text: line[prefix.get_match().end()..].into(),
        is_partial: group("part") == Some("P"),
    }
}
