//! A request or connection that has ended, and the series that count it.

use xdscope_recorder::{Field, Row};

use super::calls::Asked;
use super::cap::Count;
use super::failure::Reason;
use super::listeners::{Fit, ListenerTable};
use super::outcome::Outcome;
use super::{cause, missing_cluster, sample};
use crate::istio;
use crate::metrics::catalog::series::{Connections, Failures, Requests};
use crate::metrics::{LabelSet, Metric};
use crate::snapshot::{Direction, Snapshot};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    Http,
    Tcp,
}

/// Some number of exchanges that are alike.
#[derive(Debug)]
pub struct Exchange {
    pub(super) protocol: Protocol,
    pub(super) direction: Direction,
    pub(super) destination: String,
    pub(super) listener: (Fit, String),
    pub(super) route: String,
    pub cluster: String,
    pub(super) virtual_service: String,
    route_object: String,
    pub(super) destination_rule: String,
    pub(super) outcome: Outcome,
    /// `None` unless Envoy failed them, or their clients got no answer.
    pub reason: Option<Reason>,
    /// Whether the answer, which is no failure of Envoy's, was an error. For TCP, whether none came.
    pub(super) is_refused: bool,
    /// Such a connection counts only as a call, because the other series count it when it ends.
    pub(super) is_still_open: bool,
    /// Neither end of such a connection sent anything, and its port does not say which should have.
    pub(super) is_idle: bool,
    /// 1 if the server spoke first, -1 if the client did, and 0 where that was not seen.
    pub(super) greeting: i8,
    /// Whether a route redirected them to the very host and path that they asked for.
    pub(super) is_sent_back: bool,
    pub(super) asked: Asked,
    /// The absent cluster that their route names, where that can be told.
    pub(super) missing_cluster: Option<String>,
    pub count: u64,
    /// False if the recorder had no room for their names.
    is_named: bool,
    /// `None` unless they have a reason and names.
    pub(super) evidence: Option<Evidence>,
}

/// What a failure sample needs.
#[derive(Debug)]
pub(super) struct Evidence {
    /// The host that the client named, or else the address that it connected to.
    pub asked_for: String,
    pub description: String,
}

fn metric_and_values<'a, const N: usize, Labels: LabelSet<'a, N>>(
    labels: Labels,
) -> (&'static Metric, Vec<&'a str>) {
    (Labels::METRIC, labels.values().to_vec())
}

/// On the ports of FTP, SSH, SMTP, POP3, IMAP, MySQL and NATS, a silent client awaits a greeting.
/// That is known even to a pod that has not seen a connection work.
fn server_speaks_first(row: Row<'_>) -> bool {
    let port = row.bytes(Field::Destination).rsplit(|byte| *byte == b':').next();
    matches!(port, Some(b"21" | b"22" | b"25" | b"110" | b"143" | b"587" | b"3306" | b"4222"))
}

fn is_sent_back(row: Row<'_>) -> bool {
    let after_scheme = row.bytes(Field::Location).splitn(3, |byte| *byte == b'/').nth(2);
    let rest = after_scheme.and_then(|url| {
        url.strip_prefix(row.bytes(Field::Host))?.strip_prefix(row.bytes(Field::Path))
    });
    matches!(rest, Some([] | [b'?', ..]))
}

impl Exchange {
    /// `None` if the row is not to be counted.
    pub(super) fn of(row: Row<'_>, config: &Snapshot) -> Option<Self> {
        let routes = config.route_configs.as_deref().unwrap_or_default();
        let text = |field| String::from_utf8_lossy(row.bytes(field)).into_owned();
        let (route, cluster) = (text(Field::Route), text(Field::Cluster));
        let is_named = !row.has(Field::Unnamed);
        let (outcome, reason) = match is_named {
            true => cause::judge(row, &route, &cluster, routes),
            false if row.has(Field::Details) => (Outcome::Routed, None),
            false => (Outcome::Other, Some(Reason::Other)),
        };
        let mut exchange = Self {
            protocol: if row.has(Field::Tcp) { Protocol::Tcp } else { Protocol::Http },
            direction: match row.number(Field::Direction) {
                1 => Direction::Inbound,
                2 => Direction::Outbound,
                _ => Direction::Unspecified,
            },
            destination: text(Field::Destination),
            listener: Default::default(),
            virtual_service: istio::virtual_service(&text(Field::RouteConfig)),
            route_object: String::new(),
            destination_rule: istio::destination_rule(&text(Field::ClusterConfig)),
            route,
            cluster,
            outcome,
            reason,
            is_refused: row.has(Field::Refused),
            is_still_open: row.has(Field::StillOpen),
            is_idle: row.has(Field::Tcp)
                && row.has(Field::Refused)
                && !row.has(Field::ReceivedBytes)
                && !server_speaks_first(row),
            greeting: match row.has(Field::ClientSpokeFirst) {
                true => -1,
                false => (row.has(Field::ServerSpokeFirst) || row.has(Field::OnlyGreeted)).into(),
            },
            is_sent_back: is_sent_back(row),
            asked: Asked::of(row),
            missing_cluster: None,
            count: row.count,
            is_named,
            evidence: None,
        };
        exchange.route_object = istio::route_object(&exchange.virtual_service, &exchange.route);
        if outcome == Outcome::NoCluster {
            exchange.missing_cluster = missing_cluster::of(&exchange, config);
        }
        if reason.is_some() && is_named {
            let host = Some(sample::host(row)).filter(|host| !host.is_empty());
            let asked_for = String::from_utf8_lossy(host.unwrap_or(row.bytes(Field::Destination)));
            let description = sample::describe(&exchange, row);
            exchange.evidence = Some(Evidence { asked_for: asked_for.into_owned(), description });
        }
        let is_wanted = reason.is_some() || !row.has(Field::FailuresOnly);
        (is_wanted && !exchange.carries_others(row)).then_some(exchange)
    }

    /// Whether what passed through them is counted by another filter, so that they are left out.
    fn carries_others(&self, row: Row<'_>) -> bool {
        let is_tunnel = istio::carries_tunnels(&self.cluster);
        match self.protocol {
            // A tunnel that could not be opened is counted, as it may be the only sign of the failure.
            Protocol::Http => {
                is_tunnel && (self.outcome == Outcome::Routed || row.number(Field::Status) == 200)
            }
            _ if is_tunnel => !self.outcome.is_failure() || row.has(Field::SentBytes),
            // Istio puts a network WasmPlugin on HTTP listeners too, whose connections get no cluster.
            Protocol::Tcp => {
                self.is_named
                    && self.cluster.is_empty()
                    && !matches!(self.outcome, Outcome::NoCluster | Outcome::Denied)
            }
        }
    }

    /// Their series of `requests_total` or `connections_total`.
    pub fn labels(&self) -> (&'static Metric, Vec<&str>) {
        let Self {
            route,
            cluster: cluster_name,
            virtual_service,
            route_object,
            destination_rule,
            ..
        } = self;
        let (direction, outcome) = (self.direction.name(), self.outcome.name());
        let listener = if self.listener.0 == Fit::None { "unknown" } else { &self.listener.1 };
        match self.protocol {
            Protocol::Http => metric_and_values(Requests {
                direction,
                listener,
                route,
                cluster_name,
                virtual_service,
                route_object,
                destination_rule,
                outcome,
            }),
            Protocol::Tcp => metric_and_values(Connections {
                direction,
                listener,
                cluster_name,
                virtual_service,
                route_object,
                destination_rule,
                outcome,
            }),
        }
    }

    /// What they add to `requests_total` or `connections_total`.
    pub fn total(&self) -> Count<'_> {
        Count::new(self.labels(), self.count, None, self.is_named)
    }

    /// What they add to `failures_total`.
    pub fn failure(&self) -> Option<Count<'_>> {
        let reason = self.reason?;
        let labels = Failures {
            direction: self.direction.name(),
            cluster_name: &self.cluster,
            reason: reason.name(),
        };
        Some(Count::new(metric_and_values(labels), self.count, Some(reason.class()), self.is_named))
    }

    /// Looks the listener up in `table`. The listener may have been removed since the exchange, so
    /// an earlier answer is replaced only by one that fits better.
    pub(super) fn resolve(&mut self, table: &ListenerTable) {
        let (fit, name) = table.resolve(&self.destination, self.direction);
        if fit > self.listener.0 {
            self.listener = (fit, name.to_owned());
        }
        if self.protocol == Protocol::Tcp && self.virtual_service.is_empty() {
            let service = table.tcp_virtual_service(&self.listener.1, &self.cluster);
            service.clone_into(&mut self.virtual_service);
            self.route_object = istio::route_object(service, "");
        }
    }
}
