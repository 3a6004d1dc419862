//! One failure, with all that the proxies on its way say about it.

use std::collections::BTreeSet;

use xdscope_core::istio::{self, ClusterName};
use xdscope_core::traffic::failure::{Class, Reason};
use xdscope_inspect::proxy::Proxy;
use xdscope_inspect::trace::NO_IDENTITY;

use super::changes::{Aspect, Path};
use super::echo::{self, may_come_from_server};
use super::objects::{Object, Store};
use super::traffic::{Failure, Link, Replay, Standing};
use crate::hosts::host_id;

pub struct Finding {
    pub failure: Failure,
    /// The same requests as the server's proxy failed them, where the caller only saw the result.
    pub at_server: Option<Failure>,
    pub path: Path,
    /// The link that explains the failure, and the pod whose config has it.
    pub broken: Option<(Link, String)>,
    pub aspects: Vec<Aspect>,
    /// The id of the Service, if the failure is for want of endpoints and that selects no pod at all.
    pub emptied: Option<String>,
    /// Whether another workload's calls to the same service have begun to fail too.
    pub is_shared: bool,
}

impl Finding {
    /// `all` are the failures of every proxy that was read.
    pub fn of(failure: Failure, all: &[Failure], proxies: &[Proxy], store: &Store) -> Self {
        let authors = store.authors();
        let replay = Replay::of(&failure, proxies, &authors);
        let mut path = Path::of(&failure, &replay, proxies, store);
        let at_server = echo::of(&failure, all, &path, &replay, proxies, store, &authors);

        let inner = at_server.as_ref().map(|echo| (echo, Replay::of(echo, proxies, &authors)));
        let explained = inner.as_ref().and_then(|(echo, replay)| explain(echo, echo, replay));
        let deciding = at_server.as_ref().unwrap_or(&failure);
        let broken = explained.or_else(|| explain(&failure, deciding, &replay));
        let objects = inner.iter().flat_map(|(_, replay)| &replay.links).flat_map(Link::objects);
        path.named.extend(objects.map(|(kind, id)| (kind, id.to_owned())));

        let mut aspects = vec![Aspect::of_failure(deciding)];
        // Calls to a known service also stop when its routes no longer take them.
        if deciding.result().is_empty() && !deciding.seen.host.is_empty() && broken.is_none() {
            aspects.push(Aspect::Routing);
        }
        if let Some((link, place)) = &broken {
            let is_at_server = failure.is_inbound() || *place != failure.place();
            // These reasons say only that something went wrong beyond the caller.
            let is_vague =
                at_server.is_none() && !failure.is_inbound() && may_come_from_server(&failure);
            let own = Aspect::of_link(link, is_at_server);
            aspects.retain(|aspect| !is_vague || own.is_none() || *aspect == Aspect::Waiting);
            aspects.extend(own);
            // What stands in for a plugin that failed to load refuses requests just as a policy does.
            if link.kind == "filter" && aspects == [Aspect::Authorization] {
                aspects = vec![Aspect::Filter];
            }
        }
        // A policy cannot allow a caller that came with no identity.
        let is_anonymous =
            (deciding.is_inbound() && deciding.is_logged && deciding.seen.peer.is_empty())
                || broken.as_ref().is_some_and(|(link, _)| link.detail.contains(NO_IDENTITY));
        if is_anonymous && aspects.contains(&Aspect::Authorization) {
            aspects.push(Aspect::Transport);
        }
        // The host that was asked for may be only a name, whose routes lead to another.
        let reached = ClusterName::parse(&failure.seen.cluster).map(|name| host_id(name.host, ""));
        let is_empty = |service: &&Object| {
            let mut members = store.current("Pod").chain(store.current("WorkloadEntry"));
            aspects.contains(&Aspect::Endpoints)
                && path.hosts.contains(&service.id())
                && reached.as_ref().is_none_or(|id| *id == service.id())
                && service.selector().is_object()
                && store.whole_shelf("Pod", service.namespace()).is_some()
                && !members.any(|member| service.is_served_by(member))
        };
        let emptied = store.current("Service").find(is_empty).map(Object::id);
        Self { failure, at_server, path, broken, aspects, emptied, is_shared: false }
    }

    /// The failure that is nearest to the cause.
    pub fn deciding(&self) -> &Failure {
        self.at_server.as_ref().unwrap_or(&self.failure)
    }

    /// The ids of the hosts whose pods got the failing requests.
    pub fn reached(&self, store: &Store) -> BTreeSet<String> {
        let failure = self.deciding();
        let own = self.path.servers.iter().filter(|pod| pod.id() == failure.place());
        let cluster = ClusterName::parse(&failure.seen.cluster).filter(|it| !it.host.is_empty());
        let served =
            own.filter(|_| failure.is_inbound()).flat_map(|pod| store.hosts_served_by(pod));
        served.chain(cluster.map(|name| host_id(name.host, ""))).collect()
    }

    /// The objects that the broken link was made from, or that led the request to it.
    pub fn culprits(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let route = Some(&self.failure.seen.virtual_service).filter(|id| {
            !id.is_empty() && !istio::is_made_up(id) && self.aspects.contains(&Aspect::Fault)
        });
        let own = self.broken.iter().filter(|_| self.emptied.is_none());
        let own = own.flat_map(|(link, _)| link.objects());
        let service = self.emptied.as_deref().map(|id| ("Service", id));
        own.chain(service).chain(route.map(|id| ("VirtualService", id.as_str())))
    }

    /// The names and numbers of the request. An edit that has one of them was about this request.
    pub fn words(&self) -> BTreeSet<String> {
        let mut words = self.path.hosts.clone();
        let links = self.broken.iter().map(|(link, _)| &link.name);
        let failures = [&self.failure, self.deciding()].map(|failure| &failure.seen);
        let texts = failures.iter().flat_map(|seen| {
            [
                &seen.cluster,
                &seen.host,
                &seen.destination,
                &seen.upstream,
                &seen.peer,
                &seen.method,
                &seen.path,
            ]
        });
        for text in texts.chain(links) {
            words.insert(text.trim_start_matches("spiffe://").to_owned());
            words.extend(text.split(['|', ':', '/']).map(str::to_owned));
        }
        words
            .extend(self.path.hosts.iter().filter_map(|id| Some(id.split_once('.')?.0.to_owned())));
        let labels = self.path.pods().filter_map(|pod| pod.labels().as_object()).flatten();
        words.extend(labels.filter_map(|(_, value)| Some(value.as_str()?.to_owned())));
        words.remove("");
        words
    }

    /// The pod, or else the address, that failed to serve a request which the config let through.
    pub fn server(&self) -> Option<(String, Option<&Object>)> {
        let (failure, servers) = (self.deciding(), &self.path.servers);
        let listed = |pod| Some((Object::name(pod).to_owned(), Some(pod)));
        let aspect = Aspect::of_failure(failure);
        if aspect == Aspect::Endpoints {
            // Pods that are ready and get no traffic were not selected, which is the config's fault.
            let is_ejected = self.broken.as_ref().is_some_and(|(link, _)| {
                link.detail.contains("healthy;") || link.detail.starts_with("none is healthy")
            });
            let is_down = is_ejected || !servers.iter().any(Object::is_ready);
            return servers.first().filter(|_| is_down).and_then(listed);
        }
        // A host outside the cluster was always reached in this way, unless an edit says otherwise.
        if failure.fell_through() && servers.is_empty() && self.broken.is_none() {
            let names = [&failure.seen.host, &failure.seen.destination];
            return Some((names.into_iter().find(|name| !name.is_empty())?.clone(), None));
        }
        let is_servers = matches!(aspect, Aspect::Connecting | Aspect::Waiting | Aspect::Answer)
            || failure.seen.reason == Some(Reason::Reset);
        if !is_servers || self.broken.as_ref().is_some_and(|(link, _)| link.verdict == "fail") {
            return None;
        }
        if failure.is_inbound() {
            let own = servers.iter().find(|pod| pod.id() == failure.place());
            return Some((failure.pod.clone(), own));
        }
        let upstream = &failure.seen.upstream;
        match servers.iter().find(|pod| pod.is_at(upstream)) {
            Some(pod) => listed(pod),
            None if upstream.is_empty() => servers.first().and_then(listed),
            None => Some((upstream.clone(), None)),
        }
    }

    /// A failure of the server's own calls, which it may only be passing on.
    pub fn onward<'a>(&self, all: &'a [Failure]) -> Option<&'a Failure> {
        let aspect = Aspect::of_failure(self.deciding());
        if self.broken.is_some() || !matches!(aspect, Aspect::Waiting | Aspect::Answer) {
            return None;
        }
        let is_onward = |other: &&Failure| {
            // A denial that stood long before this failure began is not what started it.
            let is_old =
                other.seen.first.zip(self.failure.seen.first).is_some_and(|(a, b)| a + 60_000 < b);
            !other.is_inbound()
                && other.standing >= Standing::Recorded
                && (self.failure.is_inbound() || other.place() != self.failure.place())
                && self.path.servers.iter().any(|pod| pod.id() == other.place())
                && (!is_old
                    || other.seen.reason.is_some_and(|reason| reason.class() == Class::Outage))
        };
        all.iter()
            .filter(is_onward)
            .max_by_key(|other| (other.standing, other.is_logged, other.seen.last))
    }
}

/// The replay's broken link, unless what really happened speaks against it.
fn explain(failure: &Failure, deciding: &Failure, replay: &Replay) -> Option<(Link, String)> {
    let is_telling = |link: &&Link| match link.kind.as_str() {
        "cluster" => link.verdict == "warn" && failure.fell_through(),
        "filter" => link.verdict == "warn" && failure.seen.reason == Some(Reason::FaultInjected),
        "route" => failure.result() == "direct_response" && link.detail.contains("answers"),
        _ => false,
    };
    let link = replay.broken().or_else(|| replay.links.iter().find(is_telling))?;
    // A policy may look at the headers and the path, which the replay had to make up.
    let is_tcp = failure.is_logged && failure.seen.method.is_empty();
    let was_denied =
        deciding.seen.reason == Some(Reason::DeniedRbac) || deciding.seen.status == "403";
    let place = replay.server_of(link).map_or(failure.place(), str::to_owned);
    (link.kind != "authorization" || was_denied || is_tcp).then(|| (link.clone(), place))
}
