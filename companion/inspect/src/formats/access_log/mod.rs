//! One line of an access log, in Istio's or Envoy's default format.

mod json;
mod text;

use std::borrow::Cow;

use xdscope_core::istio::{self, ClusterName};
use xdscope_core::time::Millis;
use xdscope_core::traffic::cause::{self, Signs};
use xdscope_core::traffic::failure::Reason;
use xdscope_core::traffic::flag;
use xdscope_core::traffic::outcome::{Ending, Outcome};

use super::logged_failure::{LoggedFailure, bounded};

/// The flag of a delay that was injected, after which the request goes on.
const DELAYED: u64 = 1 << 9;

/// A request or a connection. What the line does not give is empty.
#[derive(Default)]
pub struct Exchange<'a> {
    started: Option<Millis>,
    duration: Option<Millis>,
    method: Cow<'a, str>,
    path: Cow<'a, str>,
    protocol: Cow<'a, str>,
    status: u64,
    flags: Cow<'a, str>,
    details: Cow<'a, str>,
    termination: Cow<'a, str>,
    transport: Cow<'a, str>,
    sent_bytes: bool,
    authority: Cow<'a, str>,
    server_name: Cow<'a, str>,
    upstream: Cow<'a, str>,
    /// Whether the format has the local address of the upstream connection, and there was none.
    lacks_connection: bool,
    pub cluster: Cow<'a, str>,
    pub destination: Cow<'a, str>,
    source: Cow<'a, str>,
    route: Cow<'a, str>,
}

pub fn parse(line: &str) -> Option<Exchange<'_>> {
    if line.starts_with('{') { json::parse(line) } else { text::parse(line) }
}

/// Envoy writes a dash for what it does not have.
fn stated(text: &str) -> &str {
    if text == "-" { "" } else { text }
}

/// Some releases of Istio end a cluster's name for stats with a semicolon, and log that name.
fn cluster_name(logged: &str) -> &str {
    stated(logged).trim_end_matches(';')
}

impl Exchange<'_> {
    /// When it ended, which is when it was logged.
    pub fn at(&self) -> Option<Millis> {
        Some(self.started?.saturating_add(self.duration.unwrap_or(0)))
    }

    pub fn host(&self) -> &str {
        let asked = if self.is_http() { &self.authority } else { &self.server_name };
        asked.rsplit('@').next().unwrap_or_default()
    }

    pub fn has_error_status(&self) -> bool {
        self.status >= 400
    }

    /// Empty unless the line has names that only Istio gives.
    pub fn direction(&self) -> &'static str {
        let cluster = &*self.cluster;
        match ClusterName::parse(cluster) {
            Some(name) if name.inbound => "inbound",
            Some(_) => "outbound",
            None if cluster.starts_with("InboundPassthroughCluster") => "inbound",
            None if istio::is_passthrough(cluster) => "outbound",
            None if cluster == istio::BLACK_HOLE_CLUSTER => "outbound",
            None if self.route == istio::BLACK_HOLE_ROUTE => "outbound",
            None => "",
        }
    }

    fn is_http(&self) -> bool {
        self.status > 0 || !self.protocol.is_empty() || !self.method.is_empty()
    }

    fn details(&self) -> &str {
        let is_the_connections = !self.is_http() && !self.termination.is_empty();
        if is_the_connections { &self.termination } else { &self.details }
    }

    /// The same judgement as the filter makes of what it records.
    pub fn judge(&self) -> (Outcome, Option<Reason>) {
        let bit = |name| flag::NAMES.split(' ').position(|known| known == name);
        let names = self.flags.split(',').filter(|name| !name.is_empty());
        let flags = names.filter_map(bit).fold(0, |all, bit| all | 1 << bit);
        // Envoy's own format has no details, nor had Istio's before 1.9. With no flag for a
        // failure, the answer was the upstream's if there was one.
        let is_unflagged = self.is_http() && flags & !(flag::URX | DELAYED) == 0;
        let details = match self.details() {
            "" if is_unflagged && !self.upstream.is_empty() => "via_upstream",
            "" if is_unflagged && self.status >= 500 => "direct_response",
            details => details,
        };
        let ending = Ending {
            details,
            flags,
            status: self.is_http().then_some(self.status),
            route: &self.route,
            cluster: &self.cluster,
            deadline_passed: false,
        };
        let signs = Signs {
            transport_failure: self.transport.as_bytes(),
            was_still_connecting: self.lacks_connection
                && self.status == 0
                && !self.cluster.is_empty()
                && self.duration >= Some(500),
            sent_bytes: self.sent_bytes,
            has_grpc_status: false,
        };
        cause::judge_ending(ending, signs)
    }

    /// The policy on secrets is still to be applied to it.
    pub fn as_failure(&self, reason: Option<Reason>) -> LoggedFailure {
        let text = |text: &str| bounded(text).to_owned();
        LoggedFailure {
            reason,
            count: 1,
            first: self.at(),
            last: self.at(),
            direction: text(self.direction()),
            host: text(self.host()),
            method: text(&self.method),
            path: text(&self.path),
            destination: text(&self.destination),
            upstream: text(&self.upstream),
            route: text(&self.route),
            cluster: text(&self.cluster),
            status: if self.status > 0 { self.status.to_string() } else { String::new() },
            flags: text(&self.flags),
            details: text(self.details()),
            transport: text(&self.transport),
            source: text(&self.source),
            protocol: text(&self.protocol),
            duration: self.duration,
            ..LoggedFailure::default()
        }
    }
}
