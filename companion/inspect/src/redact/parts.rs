//! The parts of a name, a path or a URL that may be secret while the rest is not.

use xdscope_core::token;

use super::hidden;
use super::place::Text;

/// Gives what stands in for a secret.
pub type Hide<'a> = &'a mut dyn FnMut(&str) -> String;

/// A shorter segment is too easy to guess to serve as a token.
const SHORTEST_TOKEN: usize = 6;
/// From this length on, a single digit makes a segment suspect.
const LONG_SEGMENT: usize = 16;

patterns! {
    // A password may hold a slash or an `@`, so the user's part runs to the last `@`.
    USER = r"(?s)\A(?:[^@]*?://(?<url>[^/@]*|[^/@]*:.*)|(?<bare>[^/@]*:[^/]*))@";
    // A whole header, which someone has put where only its name belongs.
    HEADER_VALUE = r"(?s)(?:: |\b(?:Bearer|Basic) )(?<value>.+)";
    HOST = r"\A[^/]*://[^/]*";
    SEGMENT = r"(?-u:[\w+=%~:.-])+";
    // Digits that belong to a word, as in `v1beta1`, `oauth2` and `k8s`.
    WORD_WITH_DIGITS = r"(?i-u)\b(?:v[0-9]{1,2}(?:(?:alpha|beta)[0-9]?)?|oauth2|http[23]|ipv[46]|k8s|s3)\b";
}

pub fn of(kind: Text, text: &str, hide: Hide<'_>) -> String {
    match kind {
        Text::Name => name(text, hide),
        Text::Path => path(text, text.find(['?', '#']).map(|at| at + 1), hide),
        Text::Pattern => {
            let ends = [r"\?", "[?]"].map(|mark| Some(text.find(mark)? + mark.len()));
            path(text, ends.into_iter().flatten().min(), hide)
        }
    }
}

/// A name is kept whole, hashes and all, unless it is a URL with a user or a query, or a header
/// with its value.
pub fn name(text: &str, hide: Hide<'_>) -> String {
    let header = text.contains(' ').then(|| HEADER_VALUE.captures(text)?.name("value")).flatten();
    if let Some(value) = header {
        return name(text[..value.start()].trim_end(), hide) + " " + &hide(value.as_str());
    }
    if !text.contains(['@', '?']) {
        return text.to_owned();
    }
    let (start, rest) = without_user(text, hide);
    match rest.split_once('?').filter(|(_, query)| query.contains('=') || !text.contains('\\')) {
        Some((path, query)) if text.contains("://") && !query.is_empty() => {
            format!("{start}{path}?{}", hide(query))
        }
        _ => start + rest,
    }
}

/// `query_at` is the position in `text` at which its query starts.
fn path(text: &str, query_at: Option<usize>, hide: Hide<'_>) -> String {
    let (mut kept, rest) = without_user(text, hide);
    let taken = text.len() - rest.len();
    let query_at = query_at.map_or(rest.len(), |at| at.saturating_sub(taken));
    let (rest, query) = rest.split_at(query_at);
    let host_ends = match taken {
        0 => HOST.find(rest).map_or(0, |host| host.end()),
        _ => rest.find('/').unwrap_or(rest.len()),
    };
    let (host, segments) = rest.split_at(host_ends);
    kept.push_str(host);
    kept.push_str(&SEGMENT.replace_all(segments, |segment: &regex::Captures<'_>| {
        if could_be_token(&segment[0]) { hide(&segment[0]) } else { segment[0].to_owned() }
    }));
    if query.is_empty() { kept } else { kept + &hide(query) }
}

/// The text up to the end of a URL's user and password, with those hidden, and the rest.
fn without_user<'t>(text: &'t str, hide: Hide<'_>) -> (String, &'t str) {
    let found = USER.captures(text).and_then(|it| it.name("url").or(it.name("bare")));
    let Some(user) = found else { return (String::new(), text) };
    (format!("{}{}@", &text[..user.start()], hide(user.as_str())), &text[user.end() + 1..])
}

pub fn could_be_token(segment: &str) -> bool {
    if segment.len() < SHORTEST_TOKEN || hidden::is_hidden(segment) {
        return false;
    }
    let rest = WORD_WITH_DIGITS.replace_all(segment, "");
    let mixes = rest.contains(char::is_numeric) && rest.contains(char::is_alphabetic);
    // A colon leads to a custom method, as in `/v1/jobs:cancel`.
    (mixes && segment.len() >= LONG_SEGMENT) || segment.split([':', '~']).any(token::could_be_token)
}
