//! What can still be told of text in which a snapshot has put a hash, for all of it or for a part.

use super::key::Key;
use super::place::Text;
use super::{MARK, parts};

/// A hash reads `xdscope-hidden:<the key's id>:<the hash>`.
pub(super) const PREFIX: &str = "xdscope-hidden:";
/// Why something cannot be evaluated.
pub const OBSTACLE: &str = "a value that the snapshot hides";

patterns! {
    HASH = r"xdscope-hidden:([A-Za-z0-9_-]{8}):[A-Za-z0-9_-]{20}";
}

/// Whether all of the text is one hash.
pub fn is_hidden(text: &str) -> bool {
    text.starts_with(PREFIX) && HASH.find(text).is_some_and(|hash| hash.len() == text.len())
}

pub fn is_within(text: &str) -> bool {
    text.contains(PREFIX)
}

/// The text before the first hash, and whether there is one.
pub fn known_start(text: &str) -> (&str, bool) {
    text.split_once(PREFIX).map_or((text, false), |(start, _)| (start, true))
}

/// Tells which key made the hashes in the text.
pub fn key_id(text: &str) -> Option<&str> {
    Some(HASH.captures(text)?.get(1)?.as_str())
}

/// The text with a mark in place of each hash.
pub(super) fn marked(text: &str) -> String {
    HASH.replace_all(text, MARK).into_owned()
}

/// Whether two texts were equal before either was hidden. `None` where that takes a key which
/// this user does not have.
pub fn are_equal(a: &str, b: &str) -> Option<bool> {
    match (key_id(a), key_id(b)) {
        _ if a == b => Some(true),
        (None, None) => Some(false),
        (Some(_), None) => was(a, b),
        (None, Some(_)) => was(b, a),
        // Earlier releases hid the whole of a URL, of which a part is hidden now.
        _ if is_hidden(a) != is_hidden(b) => None,
        (of_a, of_b) => (of_a == of_b || marked(a) != marked(b)).then_some(false),
    }
}

fn was(hidden: &str, plain: &str) -> Option<bool> {
    let key = Key::that_hid(hidden);
    if is_hidden(hidden) {
        return Some(key?.hide(plain) == hidden);
    }
    let hide = &mut |secret: &str| key.map_or(MARK.to_owned(), |key| key.hide(secret));
    let cuts = [Text::Name, Text::Path, Text::Pattern].map(|kind| parts::of(kind, plain, hide));
    match key {
        Some(_) => Some(cuts.iter().any(|cut| cut == hidden)),
        None => (!cuts.contains(&marked(hidden))).then_some(false),
    }
}
