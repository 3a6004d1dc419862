//! A caller's failure as the server's proxy saw it.

use std::net::SocketAddr;

use xdscope_core::traffic::failure::Reason;
use xdscope_inspect::formats::LoggedFailure;
use xdscope_inspect::judge::routes::authors::Authors;
use xdscope_inspect::proxy::Proxy;

use super::changes::Path;
use super::objects::{Object, Store, text};
use super::traffic::{Failure, Replay, Standing};

/// `all` are the failures of every proxy that was read.
pub fn of(
    failure: &Failure,
    all: &[Failure],
    path: &Path,
    replay: &Replay,
    proxies: &[Proxy],
    store: &Store,
    authors: &Authors,
) -> Option<Failure> {
    let is_echo = |other: &&Failure| {
        other.is_inbound()
            && other.seen.reason.is_some()
            && other.standing >= failure.standing.min(Standing::Recorded)
            && could_show_as(other, failure)
            && serves(other, failure, path, replay, store)
    };
    let echoes = all.iter().filter(is_echo).filter(|_| may_come_from_server(failure));
    echoes.filter_map(|other| as_the_callers(other, failure, path, proxies, authors)).max_by_key(
        |other| {
            (
                !other.has_paused,
                other.standing,
                other.is_logged,
                !other.is_supposed,
                other.seen.last,
            )
        },
    )
}

/// Whether the caller would see a failure in the server's proxy as this.
pub fn may_come_from_server(failure: &Failure) -> bool {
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
    let is_denial = seen.reason == Some(Reason::DeniedRbac);
    let Some((domain, _)) = seen.peer.split_once("/ns/").filter(|_| is_denial) else {
        // Nothing shows whose denials these are, so they may have begun long before.
        let seen = LoggedFailure { first: seen.first.filter(|_| !is_denial), ..seen.clone() };
        return may_be_own.then(|| Failure { seen, ..inbound.clone() });
    };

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
