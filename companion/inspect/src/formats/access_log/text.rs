//! The text formats. Istio's are Envoy's with more fields in two places:
//!
//! ```text
//! [time] "method path protocol" status flags CAUSE received sent duration upstream_time
//!     "forwarded_for" "user_agent" "request_id" "authority" "upstream" PLACES
//! ```
//!
//! CAUSE is `details termination "transport"` since Istio 1.9, and up to two quoted fields before
//! that, of which the last is the transport's failure. PLACES is the cluster, three addresses, the
//! server name and the route, of which older releases lack the last ones.

use super::{Exchange, cluster_name, stated};
use crate::formats::parse_timestamp;

/// How far into a line its time may end. Tools such as stern put names before it.
const MAX_HEAD_BYTES: usize = 300;

patterns! {
    FIGURES = r#"(?-u) [0-9]+ [0-9]+ (?:[0-9]+|-) (?:[0-9]+|-) ""#;
}

pub fn parse(line: &str) -> Option<Exchange<'_>> {
    let quote = memchr::memchr(b'"', &line.as_bytes()[..line.len().min(MAX_HEAD_BYTES)])?;
    let (before, time) = line[..quote].strip_suffix("] ")?.rsplit_once('[')?;
    // After the head of a log's entry, it would be a line that the entry quotes.
    if before.contains('\t') || before.contains("][") {
        return None;
    }
    let mut words = line[quote + 1..].splitn(5, ' ');
    let (method, path) = (words.next()?, words.next()?);
    let protocol = words.next()?.strip_suffix('"')?;
    let status = stated(words.next()?);
    let rest = words.next()?;
    let (flags, rest) = rest.split_at(rest.find(' ')?);
    let figures = FIGURES.find(rest)?;
    let (details, termination, transport) = cause(rest[..figures.start()].trim_start());
    let mut numbers = figures.as_str().split(' ').skip(2);
    let (sent, duration) = (numbers.next()?, numbers.next()?);

    // Envoy escapes nothing, and a client can put quotes in its user agent. So the rest is read
    // from the right.
    let (headers, rest) = rest[figures.end()..].rsplit_once("\" \"")?;
    // A line that is cut off has too few of them, and one would be taken for the authority.
    headers.match_indices("\" \"").nth(2)?;
    let (_, authority) = headers.rsplit_once("\" \"")?;
    let (upstream, places) = rest.split_once('"')?;
    let mut places = places.split_ascii_whitespace();
    let [cluster, local, destination, source, server_name, route] = [(); 6].map(|()| places.next());
    let [destination, source, server_name, route] =
        [destination, source, server_name, route].map(|word| stated(word.unwrap_or("")).into());
    if !is_address(upstream) || !is_flags(flags) {
        return None;
    }
    let common = Exchange {
        started: Some(parse_timestamp(time)?),
        duration: duration.parse().ok(),
        method: stated(method).into(),
        path: stated(path).into(),
        protocol: stated(protocol).into(),
        status: if status.is_empty() { 0 } else { status.parse().ok()? },
        flags: stated(flags).into(),
        details: stated(details).into(),
        termination: stated(termination).into(),
        transport: stated(transport).into(),
        sent_bytes: sent != "0",
        authority: stated(authority).into(),
        upstream: stated(upstream).into(),
        ..Exchange::default()
    };
    // A custom format may go on with other fields than Istio's, which could hold any header.
    if !local.is_some_and(is_address) {
        return Some(common);
    }
    Some(Exchange {
        lacks_connection: local == Some("-"),
        cluster: cluster_name(cluster?).into(),
        destination,
        source,
        server_name,
        route,
        ..common
    })
}

/// The response's details, the connection's, and the transport's failure.
fn cause(text: &str) -> (&str, &str, &str) {
    let bare = text.split('"').next().unwrap_or_default().trim_end();
    // Older Envoys leave spaces in the response's details.
    let (details, termination) = bare.rsplit_once(' ').unwrap_or((bare, ""));
    (details, termination, text.rsplit('"').nth(1).unwrap_or_default())
}

fn is_flags(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_uppercase() || b",-".contains(&byte))
}

/// An address with its port, an internal listener's, a socket's path, or a dash.
fn is_address(text: &str) -> bool {
    let has_port = || text.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    text == "-" || text.starts_with(['/', '.', '@']) || text.starts_with("envoy://") || has_port()
}
