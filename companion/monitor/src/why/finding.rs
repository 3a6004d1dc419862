//! One failure, with all that the proxies on its way say about it.

use std::collections::BTreeSet;
use std::net::SocketAddr;

use xdscope_core::istio::{self, ClusterName};
use xdscope_core::traffic::failure::{Class, Reason};
use xdscope_inspect::formats::LoggedFailure;
use xdscope_inspect::judge::routes::authors::Authors;
use xdscope_inspect::proxy::Proxy;

use super::changes::{Aspect, Path};
use super::objects::{Object, Store, text};
use super::target::host_id;
use super::traffic::{Failure, Link, Replay, Standing};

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
        let is_echo = |other: &&Failure| {
            other.is_inbound()
                && other.seen.reason.is_some()
                && other.standing >= failure.standing.min(Standing::Recorded)
                && could_show_as(other, &failure)
                && serves(other, &failure, &path, &replay, store)
        };
        let echoes = all.iter().filter(is_echo).filter(|_| may_come_from_server(&failure));
        let at_server = echoes
            .filter_map(|other| as_the_callers(other, &failure, &path, proxies, &authors))
            .max_by_key(|other| {
                (
                    !other.has_paused,
                    other.standing,
                    other.is_logged,
                    !other.is_supposed,
                    other.seen.last,
                )
            });

        let inner = at_server.as_ref().map(|echo| (echo, Replay::of(echo, proxies, &authors)));
        let explained = inner.as_ref().and_then(|(echo, replay)| explain(echo, echo, replay));
        let deciding = at_server.as_ref().unwrap_or(&failure);
        let broken = explained.or_else(|| explain(&failure, deciding, &replay));
        let objects = inner.iter().flat_map(|(_, replay)| &replay.links).flat_map(Link::objects);
        path.named.extend(objects.map(|(kind, id)| (kind, id.to_owned())));

        let mut aspects = vec![Aspect::of_failure(deciding)];
        if let Some((link, place)) = &broken {
            let is_at_server = failure.is_inbound() || *place != failure.place();
            // These reasons say only that something went wrong beyond the caller.
            let is_vague =
                at_server.is_none() && !failure.is_inbound() && may_come_from_server(&failure);
            let own = Aspect::of_link(link, is_at_server);
            aspects.retain(|aspect| !is_vague || own.is_none() || *aspect == Aspect::Waiting);
            aspects.extend(own);
        }
        // A policy cannot allow a caller that came with no identity.
        if deciding.is_inbound()
            && deciding.is_logged
            && deciding.seen.peer.is_empty()
            && aspects.contains(&Aspect::Authorization)
        {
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

/// Whether the caller would see a failure in the server's proxy as this.
fn may_come_from_server(failure: &Failure) -> bool {
    use Reason::{NoAnswer, Other, ProtocolError, Reset, Timeout};
    !failure.is_inbound()
        && !failure.fell_through()
        && match failure.seen.reason {
            None => failure.is_error_answer(),
            Some(reason) => matches!(reason, Reset | Timeout | NoAnswer | Other | ProtocolError),
        }
}

/// A proxy that refuses a request with a status has answered it, and its caller sees that answer.
/// So the denials of an outage that has just ended do not explain the resets of the next.
fn could_show_as(inbound: &Failure, failure: &Failure) -> bool {
    let has_answered = !["", "0"].contains(&inbound.seen.status.as_str());
    // The two may then not speak the same protocol.
    let may_be_garbled = inbound.seen.reason == Some(Reason::BadRequest);
    failure.is_error_answer() || !has_answered || may_be_garbled
}

/// `inbound` as it bears on `failure`, or `None` if it is only some other caller's.
///
/// A server logs one sample for all the callers that it denies, so that is replayed with this
/// caller's identity. A pass is certain only for a connection, since a request's sample lacks the
/// headers and most of the path.
fn as_the_callers(
    inbound: &Failure,
    failure: &Failure,
    path: &Path,
    proxies: &[Proxy],
    authors: &Authors,
) -> Option<Failure> {
    let seen = &inbound.seen;
    let Some(pod) = path.caller.as_ref().filter(|pod| !pod.is_at(&seen.source)) else {
        return Some(inbound.clone());
    };
    // What the server has always refused others does not explain a failure that is new.
    let may_be_own = !inbound.is_usual || failure.is_usual;
    let identity = seen.peer.split_once("/ns/").filter(|_| seen.reason == Some(Reason::DeniedRbac));
    let Some((domain, _)) = identity else { return may_be_own.then(|| inbound.clone()) };

    let account = pod.spec()["serviceAccountName"].as_str().unwrap_or("default");
    let peer = format!("{domain}/ns/{}/sa/{account}", pod.namespace());
    let ip = text(&pod.json["status"]["podIP"]).parse();
    let source = ip.map(|ip| SocketAddr::new(ip, 0).to_string()).unwrap_or_default();
    // Another identity's denials may have begun long before.
    let is_supposed = peer != seen.peer;
    let seen =
        LoggedFailure { peer, source, first: seen.first.filter(|_| !is_supposed), ..seen.clone() };
    let own = Failure { seen, is_supposed, ..inbound.clone() };
    let links = Replay::of(&own, proxies, authors).links;
    let verdicts =
        links.iter().filter(|link| link.kind == "authorization").map(|link| &*link.verdict);
    let is_denied = verdicts.clone().any(|verdict| verdict == "fail");
    let is_admitted = verdicts.map(|verdict| verdict == "pass").min() == Some(true);
    (is_denied || (may_be_own && !(is_admitted && own.seen.method.is_empty()))).then_some(own)
}

/// Whether `inbound` happened at a server of the path, and on a port of the failure's service.
fn serves(
    inbound: &Failure,
    failure: &Failure,
    path: &Path,
    replay: &Replay,
    store: &Store,
) -> bool {
    let ports = failure.seen.upstream.parse::<SocketAddr>().ok().map(|at| vec![at.port()]);
    let ports = ports.or_else(|| store.target_ports(&path.hosts));
    let mut servers =
        path.servers.iter().map(Object::id).chain(replay.names("server").map(str::to_owned));
    !inbound.is_for_none_of(&path.hosts, ports.as_deref())
        && servers.any(|id| id == inbound.place())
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
