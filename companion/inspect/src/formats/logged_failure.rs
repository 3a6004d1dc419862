//! One kind of failure in a proxy's log, whether an access log or xdscope's samples showed it.

use serde::{Deserialize, Serialize};
use xdscope_core::istio;
use xdscope_core::time::Millis;
use xdscope_core::traffic::failure::{Class, Reason};

use crate::redact::exchange;

/// This holds any host name, and a TLS error with the certificate's identities.
const MAX_TEXT_BYTES: usize = 512;

/// The failures that have one destination and one reason. Where the reason says little, each
/// status has an entry of its own. A failure that was over and came back is counted anew.
///
/// The texts are those of the latest example, after the policy on secrets. Each is empty where the
/// log does not give it. Snapshots store this type under these names.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct LoggedFailure {
    /// `None` where Envoy only passed on the upstream's error status, or a direct response's.
    #[serde(with = "reason_by_name")]
    pub reason: Option<Reason>,
    pub count: u64,
    pub first: Option<Millis>,
    pub last: Option<Millis>,
    /// `None` where only samples show the failure, as they say nothing of other traffic.
    pub beside: Option<Beside>,
    /// `inbound` or `outbound`. An access log shows it only in Istio's names.
    pub direction: String,
    /// The authority or, for TCP, the server name.
    pub host: String,
    pub method: String,
    /// The first segment. It does not start with a slash if it is hidden.
    pub path: String,
    /// The address that the client connected to.
    pub destination: String,
    pub upstream: String,
    pub route: String,
    pub virtual_service: String,
    pub cluster: String,
    /// Empty for TCP, and where no answer had begun.
    pub status: String,
    pub flags: String,
    /// The response's details or, for TCP, the connection's.
    pub details: String,
    pub transport: String,
    /// The client's address.
    pub source: String,
    /// The client's identity.
    pub peer: String,
    /// Such as `HTTP/1.1`. Only an access log gives this and the duration.
    pub protocol: String,
    pub duration: Option<Millis>,
}

/// The other traffic that an access log shows beside a failure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Beside {
    /// What Envoy delivered to the same destination since the first failure.
    pub delivered: u64,
    pub delivered_since_last: u64,
    /// Everything that was logged since the first failure, for any destination.
    pub logged: u64,
}

impl LoggedFailure {
    /// What the failures were meant for: the cluster or, where the client chose the destination,
    /// the host or the address that it asked for. Empty where the log gives none of them.
    pub fn target(&self) -> &str {
        let cluster = if self.leads_anywhere() { "" } else { &self.cluster };
        let names = [cluster, &self.host, &self.destination];
        names.into_iter().find(|name| !name.is_empty()).unwrap_or_default()
    }

    /// Whether its cluster takes whatever destination a client picks.
    pub fn leads_anywhere(&self) -> bool {
        istio::is_passthrough(&self.cluster) || self.cluster == istio::BLACK_HOLE_CLUSTER
    }

    pub fn class(&self) -> Option<Class> {
        self.reason.map(Reason::class)
    }

    pub(super) fn is_like(&self, other: &Self) -> bool {
        let says_little = matches!(self.reason, None | Some(Reason::BadRequest | Reason::Other));
        // One caller may always have been denied, and another only since an edit. An access log
        // gives no identity, while a sample with none is of a caller that had none.
        let knows_peer = |one: &Self| !one.peer.is_empty() || one.beside.is_none();
        let is_anothers = self.reason == Some(Reason::DeniedRbac)
            && knows_peer(self)
            && knows_peer(other)
            && self.peer != other.peer;
        self.reason == other.reason && (!says_little || self.status == other.status) && !is_anothers
    }

    pub(super) fn redact(&mut self) {
        type Policy = fn(&str) -> String;
        let fields: [(&mut String, Policy); 16] = [
            (&mut self.direction, exchange::details),
            (&mut self.host, exchange::host),
            (&mut self.method, exchange::method),
            (&mut self.path, exchange::path),
            (&mut self.destination, exchange::name),
            (&mut self.upstream, exchange::name),
            (&mut self.route, exchange::name),
            (&mut self.virtual_service, exchange::name),
            (&mut self.cluster, exchange::name),
            (&mut self.status, exchange::details),
            (&mut self.flags, exchange::name),
            (&mut self.details, exchange::details),
            (&mut self.transport, exchange::details),
            (&mut self.source, exchange::name),
            (&mut self.peer, exchange::name),
            (&mut self.protocol, exchange::name),
        ];
        for (text, policy) in fields {
            *text = policy(bounded(text));
        }
    }
}

pub(super) fn bounded(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_TEXT_BYTES)]
}

/// A newer module may know reasons that this command does not.
pub(super) fn reason_named(name: &str) -> Reason {
    Reason::named(name).unwrap_or(Reason::ProxyError)
}

mod reason_by_name {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::Reason;

    pub fn serialize<S: Serializer>(reason: &Option<Reason>, to: S) -> Result<S::Ok, S::Error> {
        reason.map(Reason::name).serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Reason>, D::Error> {
        Ok(Option::<String>::deserialize(from)?.as_deref().map(super::reason_named))
    }
}
