//! One stream's side of the xDS protocol: requests and new resources in, responses out.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::limits::{MAX_NAME_BYTES, MAX_NAMES};
use crate::refusal::Refusal;
use crate::resources::{Kind, Resource, Resources, version_text};

/// Roughly what it costs to keep a name in a set, beyond its text.
const NAME_OVERHEAD_BYTES: usize = 64;
const MAX_UNANSWERED: usize = 64;

/// A request of either protocol variant.
pub struct Request {
    pub node: Option<String>,
    pub type_url: String,
    pub names: Names,
    pub nonce: String,
    pub error: Option<String>,
}

pub enum Names {
    All(Vec<String>),
    Delta { subscribe: Vec<String>, unsubscribe: Vec<String>, held: Vec<(String, String)> },
}

pub struct Response {
    pub kind: Kind,
    pub version: String,
    pub nonce: String,
    pub resources: Vec<(String, Arc<Resource>)>,
    pub removed: Vec<String>,
}

/// A client's answer to a response.
#[derive(Clone, Debug)]
pub struct Verdict {
    pub node: String,
    pub kind: Kind,
    pub version: String,
    /// The reason, for a NACK.
    pub rejection: Option<String>,
}

#[derive(Default)]
struct Watch {
    names: BTreeSet<String>,
    /// The version last sent of each resource. A rejected one is not sent again until it changes.
    sent: BTreeMap<String, u64>,
    answered: bool,
}

#[derive(Default)]
pub struct Session {
    node: String,
    delta: bool,
    watches: BTreeMap<Kind, Watch>,
    nonce: u64,
    /// The version under each nonce that has had no ACK or NACK.
    unanswered: BTreeMap<u64, String>,
}

impl Session {
    /// Takes a request. If it answers a response, returns the verdict.
    pub fn receive(&mut self, request: Request) -> Result<Option<Verdict>, Refusal> {
        if let Some(node) = request.node {
            self.node = node.chars().take(256).collect();
        }
        // A type that is not served gets no answer, which xDS allows.
        let Some(kind) = Kind::of(&request.type_url) else { return Ok(None) };
        let watch = self.watches.entry(kind).or_default();
        match request.names {
            Names::All(names) => watch.names = names.into_iter().collect(),
            Names::Delta { subscribe, unsubscribe, held } => {
                self.delta = true;
                unsubscribe.iter().for_each(|name| _ = watch.names.remove(name));
                subscribe.iter().for_each(|name| _ = watch.sent.remove(name));
                watch.names.extend(subscribe);
                // Named resources are sent again regardless, so that a reconnect shows an update.
                let held = held.into_iter().filter(|_| kind.is_wildcard());
                watch.sent.extend(
                    held.map(|(name, text)| (name, u64::from_str_radix(&text, 16).unwrap_or(0))),
                );
            }
        }
        if !kind.is_wildcard() {
            watch.sent.retain(|name, _| watch.names.contains(name));
        }
        if watch.names.len().max(watch.sent.len()) > MAX_NAMES {
            return Err(Refusal::TooManyNames);
        }
        if self.name_bytes() > MAX_NAME_BYTES {
            return Err(Refusal::NamesTooLarge);
        }
        let version = request.nonce.parse().ok().and_then(|nonce| self.unanswered.remove(&nonce));
        Ok(version.map(|version| Verdict {
            node: self.node.clone(),
            kind,
            version,
            rejection: request.error,
        }))
    }

    /// The memory taken by the names that the client asks for or says that it has.
    pub fn name_bytes(&self) -> usize {
        let names = self.watches.iter().flat_map(|(kind, watch)| {
            let held = kind.is_wildcard().then(|| watch.sent.keys());
            watch.names.iter().chain(held.into_iter().flatten())
        });
        names.map(|name| name.len() + NAME_OVERHEAD_BYTES).sum()
    }

    /// Whatever the client has asked for and does not have.
    pub fn responses(&mut self, resources: &Resources) -> Vec<Response> {
        let kinds: Vec<Kind> = self.watches.keys().copied().collect();
        kinds.into_iter().filter_map(|kind| self.response(kind, resources.of_kind(kind))).collect()
    }

    fn response(
        &mut self,
        kind: Kind,
        offered: &BTreeMap<String, Arc<Resource>>,
    ) -> Option<Response> {
        let watch = self.watches.get_mut(&kind)?;
        let wanted =
            || offered.iter().filter(|(name, _)| kind.is_wildcard() || watch.names.contains(*name));
        let is_new =
            |name: &String, resource: &Resource| watch.sent.get(name) != Some(&resource.version);
        let changed: Vec<String> =
            wanted().filter(|(n, r)| is_new(n, r)).map(|(n, _)| n.clone()).collect();
        let removed: Vec<String> =
            watch.sent.keys().filter(|name| !offered.contains_key(*name)).cloned().collect();
        let must_answer = kind.is_wildcard() && (!watch.answered || !removed.is_empty());
        if changed.is_empty() && !must_answer {
            return None;
        }
        let whole = kind.is_wildcard() && !self.delta;
        let resources: Vec<_> = wanted()
            .filter(|(n, r)| whole || is_new(n, r))
            .map(|(n, r)| (n.clone(), r.clone()))
            .collect();
        let version = version_text(wanted().fold(0, |all, (_, resource)| all ^ resource.version));
        watch.answered = true;
        removed.iter().for_each(|name| _ = watch.sent.remove(name));
        watch
            .sent
            .extend(resources.iter().map(|(name, resource)| (name.clone(), resource.version)));
        // A changed cluster warms until its endpoints come again.
        if let Some(endpoints) =
            self.watches.get_mut(&Kind::Endpoints).filter(|_| kind == Kind::Cluster)
        {
            changed.iter().for_each(|name| _ = endpoints.sent.remove(name));
        }
        self.nonce += 1;
        self.unanswered.insert(self.nonce, version.clone());
        if self.unanswered.len() > MAX_UNANSWERED {
            self.unanswered.pop_first();
        }
        let removed = if kind.is_wildcard() { removed } else { Vec::new() };
        Some(Response { kind, version, nonce: self.nonce.to_string(), resources, removed })
    }
}
