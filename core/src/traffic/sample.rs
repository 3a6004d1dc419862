//! The log line that describes a failure. The watcher writes it, and `diagnose` reads it.
//!
//! It is a row of `key=value` words. No value holds a space, a quote or a control character, so text
//! from a client cannot add a word or a line, and it reads the same in a log that is written as JSON.

use std::fmt::Write as _;

use xdscope_recorder::{Field, Row};

use super::exchange::Exchange;
use super::failure::Reason;
use super::flag;
use crate::token::could_be_token;

/// What every line starts with.
pub const OPENING: &str = "xdscope: failure ";
/// This holds any host name.
const MAX_VALUE_BYTES: usize = 256;

/// What a line says of one exchange, after its reason and count.
pub(super) fn describe(exchange: &Exchange, row: Row<'_>) -> String {
    let status = row.number(Field::Status);
    let status = if status > 0 { status.to_string() } else { String::new() };
    let flags = flag::names(row.number(Field::Flags));
    let mut words = String::new();
    for (key, value) in [
        ("direction", exchange.direction.name().as_bytes()),
        ("host", host(row)),
        ("method", row.bytes(Field::Method)),
        ("path", first_segment(row.bytes(Field::Path))),
        ("destination", row.bytes(Field::Destination)),
        ("upstream", row.bytes(Field::Upstream)),
        ("route", row.bytes(Field::Route)),
        ("virtual_service", exchange.virtual_service.as_bytes()),
        ("cluster", row.bytes(Field::Cluster)),
        ("status", status.as_bytes()),
        ("grpc_status", row.bytes(Field::GrpcStatus)),
        ("flags", flags.as_bytes()),
        ("details", row.bytes(Field::Details)),
        ("termination", row.bytes(Field::TerminationDetails)),
        ("transport", row.bytes(Field::TransportFailure)),
        ("source", row.bytes(Field::Source)),
        ("peer", row.bytes(Field::Peer)),
        ("upstream_peer", row.bytes(Field::UpstreamPeer)),
    ] {
        if !value.is_empty() {
            let _ = write!(words, " {key}=");
            push_escaped(&mut words, value);
        }
    }
    words
}

pub(super) fn line(reason: Reason, count: u64, description: &str) -> String {
    format!("{OPENING}reason={} count={count}{description}", reason.name())
}

/// The host that the client asked for, without the credentials that some put before it.
pub(super) fn host(row: Row<'_>) -> &[u8] {
    let asked = row.bytes(if row.has(Field::Tcp) { Field::ServerName } else { Field::Host });
    asked.rsplit(|byte| *byte == b'@').next().unwrap_or_default()
}

/// The path up to the slash after its first segment, if that is safe to show.
pub fn first_segment(path: &[u8]) -> &[u8] {
    let Some(rest) = path.strip_prefix(b"/") else { return b"" };
    let segment = rest.split(|byte| b"/?#".contains(byte)).next().unwrap_or_default();
    if str::from_utf8(segment).map_or(true, could_be_token) {
        return b"[hidden]";
    }
    let slashes = if rest.get(segment.len()) == Some(&b'/') { 2 } else { 1 };
    path.get(..segment.len().saturating_add(slashes)).unwrap_or_default()
}

fn push_escaped(line: &mut String, value: &[u8]) {
    let end = line.len().saturating_add(MAX_VALUE_BYTES);
    for byte in value {
        match byte {
            _ if line.len() >= end => return line.push_str("..."),
            // Envoy writes its own details this way.
            b' ' => line.push('_'),
            b'!'..=b'~' if !b"\"\\%".contains(byte) => line.push(char::from(*byte)),
            _ => _ = write!(line, "%{byte:02X}"),
        }
    }
}

/// A line as it is read back.
#[derive(Clone, Copy, Debug)]
pub struct Sample<'a>(&'a str);

impl<'a> Sample<'a> {
    /// `message` starts with [`OPENING`].
    pub fn parse(message: &'a str) -> Option<Self> {
        message.strip_prefix(OPENING).map(Self)
    }

    pub fn words(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.0.split_ascii_whitespace().filter_map(|word| word.split_once('='))
    }

    /// The value as it was escaped, which is empty if the line has none.
    pub fn get(self, key: &str) -> &'a str {
        self.words().find(|(known, _)| *known == key).map_or("", |(_, value)| value)
    }
}
