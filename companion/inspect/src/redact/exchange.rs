//! The policy for what a log says of one request or connection. Applying it twice changes nothing.

use regex::Captures;
use xdscope_core::traffic::sample::first_segment;

use super::{MARK, message, parts, shows_values};

patterns! {
    HOST = r"\A(?-u:[\w.:\[\]*-])*\z";
    METHOD = r"\A[A-Z-]{0,16}\z";
    // The names in Envoy's details: a policy's, a TLS error's, an identity, an address or a host.
    NAME_OR_WORD = r"(?x)
        (?<name> rbac_access_denied_matched_policy\[(?-u:[\w.:/\[\]-])*
               | OPENSSL_internal:[A-Z0-9]+_[A-Z0-9_]+
               | spiffe://(?-u:[\w./-])+
               | (?:[0-9]{1,3}\.){3}[0-9]{1,3} )
        | (?<host> [a-z0-9-]+(?:\.[a-z0-9-]+){2,} )
        | \w+";
}

/// The name of a cluster or a route, an address or an identity.
pub fn name(text: &str) -> String {
    parts::name(text, &mut |_| MARK.to_owned())
}

/// The host that a client asked for, without the credentials that some put before it.
pub fn host(text: &str) -> String {
    let host = text.rsplit('@').next().unwrap_or_default();
    if HOST.is_match(host) { host } else { MARK }.to_owned()
}

pub fn method(text: &str) -> String {
    if METHOD.is_match(text) { text } else { MARK }.to_owned()
}

/// The first segment, unless that could be a token.
pub fn path(text: &str) -> String {
    match str::from_utf8(first_segment(text.as_bytes())) {
        Ok(start) if start.starts_with('/') || text.is_empty() => start,
        _ => MARK,
    }
    .to_owned()
}

/// Envoy's details or a transport's failure, in which underscores stand for spaces. A filter can
/// put any text there, so only names and the words of Envoy's vocabulary are kept.
pub fn details(text: &str) -> String {
    if shows_values() {
        return text.to_owned();
    }
    let cut = |found: &Captures<'_>| {
        let whole = &found[0];
        let is_name = found.name("name").is_some()
            || (found.name("host").is_some()
                && !whole.split(['.', '-']).any(parts::could_be_token));
        if is_name || message::is_plain(whole) {
            return whole.to_owned();
        }
        let is_kept = |word: &&str| word.is_empty() || message::is_plain(word);
        let words = whole.split('_').map(|word| Some(word).filter(is_kept).unwrap_or(MARK));
        words.collect::<Vec<_>>().join("_")
    };
    NAME_OR_WORD.replace_all(text, cut).into_owned()
}
