//! Whether each control channel's socket answers and its streams hold.
//!
//! The watcher has minutes of history to go by. Here there are at most three samples, so
//! totals, the log and what Envoy has left unanswered fill in.

use xdscope_core::checks::channel_up;
use xdscope_core::checks::channels::{Channel, Purpose};
use xdscope_core::metrics::Label;
use xdscope_core::metrics::catalog::{CHANNEL_SOCKET_UP, CHANNEL_UP};

use super::reading::Reading;
use super::state::{ChannelState, Socket, Stream};
use super::{obstacle, xds_log};
use crate::formats::agent_log::Event;
use crate::proxy::Proxy;
use crate::proxy::watcher::{self, Gauges};
use crate::wording::verdict::Verdict;

/// A failure in the log that is older than this no longer speaks against an open stream.
const FRESH_FAILURE_MILLIS: u64 = 60_000;

/// A start that takes less than this is not yet a fault.
pub const STARTING_SECONDS: u64 = 5;

pub fn judge(channel: Channel, proxy: &Proxy) -> ChannelState {
    let now = Reading::new(&channel, proxy.stats(), &proxy.clusters);
    let first = proxy.earlier.first();
    let first = first.map(|sample| Reading::new(&channel, sample.stats.as_ref(), &sample.clusters));
    let socket = socket(first, now);
    let (mut socket, stream) = if channel.purpose != Purpose::Sds {
        let logged = xds_log::failure(proxy).map(|(event, entry)| match event {
            Event::XdsSocketFailed => Socket::LoggedFailure(entry.text.clone()),
            _ => Socket::RelaysErrors,
        });
        (socket.or(logged), xds(first, now, proxy))
    } else {
        match sds(first, now, is_needed(&channel, proxy), proxy) {
            stream if stream.verdict() != Verdict::Unknown => (socket, stream),
            unknown => from_watcher(&channel, proxy).unwrap_or((None, unknown)),
        }
    };
    if stream.verdict() >= Verdict::Warn {
        socket = obstacle::find(&channel, proxy).map(Socket::Obstructed).or(socket);
    }
    let socket = (stream != Stream::Unneeded).then(|| socket.unwrap_or(Socket::Unseen));
    let last_update = now.is_open().and(now.subscriptions).map(|all| all.accepted_at);
    ChannelState { channel, socket, stream, last_update: last_update.filter(|at| *at > 0) }
}

/// The watcher probes an SDS server, so it knows what hidden counters cannot tell.
fn from_watcher(channel: &Channel, proxy: &Proxy) -> Option<(Option<Socket>, Stream)> {
    let gauges = Gauges::of(channel_up::CHECK.id.known_as, proxy)?;
    let flag = |metric| gauges.flag(metric, Label::Channel, &channel.name);
    let socket = flag(&CHANNEL_SOCKET_UP).map(|answers| Socket::Watched { answers });
    Some((socket, Stream::Watched { is_up: flag(&CHANNEL_UP)? }))
}

fn socket(first: Option<Reading>, now: Reading) -> Option<Socket> {
    let Some(hosts) = now.hosts else {
        return (now.connected_state == Some(true)
            && now.failures() == 0
            && now.updates() > Some(0))
        .then_some(Socket::Answers);
    };
    let before = first.and_then(|first| first.hosts).unwrap_or(hosts);
    // A TCP connection counts as active while it is still being made.
    let connected = hosts.rq_active > 0 || (hosts.cx_active > 0 && hosts.rq_total > 0);
    let refused_lately = hosts.cx_connect_fail > before.cx_connect_fail;
    let accepted_lately = hosts.rq_total > before.rq_total;
    Some(match (hosts.cx_connect_fail, hosts.rq_total) {
        _ if hosts.rq_active > 0 || ((connected || accepted_lately) && !refused_lately) => {
            Socket::Answers
        }
        (0, 1..) => Socket::NeverFailed,
        (0, 0) => Socket::Untried,
        (connects, _) => Socket::Refused { connects },
    })
}

fn xds(first: Option<Reading>, now: Reading, proxy: &Proxy) -> Stream {
    let logged = xds_log::failure(proxy).map(|(_, entry)| entry);
    let Some(is_open) = now.is_open() else {
        return match (logged, now.updates(), now.failures()) {
            (Some(entry), ..) => Stream::LoggedFailure(entry.text.clone()),
            (_, _, 1..) if now.has_had_no_update() => Stream::NeverUpdated,
            (_, None, _) if has_nothing_from_istiod(proxy) => Stream::NothingFromIstiod,
            _ => xds_log::never_came(proxy).unwrap_or(Stream::Unseen),
        };
    };
    let before = first.unwrap_or(now);
    let ended = now.failures().saturating_sub(before.failures());
    let is_young = proxy.uptime_seconds.is_some_and(|up| up < STARTING_SECONDS);
    let logged_lately = (logged.and_then(|entry| entry.at).zip(proxy.as_of()))
        .is_some_and(|(at, now)| now.saturating_sub(at) < FRESH_FAILURE_MILLIS);
    if !is_open && before.is_open() == Some(true) && ended <= 1 {
        Stream::JustEnded
    } else if !is_open {
        Stream::Closed { ended: now.failures() }
    } else if ended > 1 {
        Stream::Flapping { ended }
    } else if now.has_had_no_update() {
        Stream::OpenWithoutUpdate { is_starting: is_young && now.failures() == 0 }
    } else if logged_lately {
        Stream::OpenAfterFailure
    } else if now.unanswered > 0 && before.unanswered > 0 && now.updates() == before.updates() {
        // istiod answers every new stream. Other servers stay silent while nothing changes.
        Stream::Unanswered(match (proxy.is_istio(), first) {
            (true, Some(_)) => Verdict::Fail,
            (true, None) => Verdict::Warn,
            (false, _) => Verdict::Unknown,
        })
    } else if ended == 1 && now.updates() == before.updates() {
        Stream::JustReopened
    } else if first.is_some() && ended == 0 {
        Stream::Held
    } else {
        Stream::Open
    }
}

/// istiod sends every proxy some clusters, whatever the mesh holds.
fn has_nothing_from_istiod(proxy: &Proxy) -> bool {
    let snapshot = &proxy.snapshot;
    let is_empty = snapshot.clusters.as_ref().zip(snapshot.warming_clusters.as_ref());
    proxy.istio_node().is_some() && is_empty.is_some_and(|(a, b)| a.is_empty() && b.is_empty())
}

/// Whether any secret depends on the channel; `None` where the config was not seen.
fn is_needed(channel: &Channel, proxy: &Proxy) -> Option<bool> {
    let snapshot = &proxy.snapshot;
    let awaited = proxy.warming_secrets().iter();
    // A warming listener's references are not kept, so Istio's own names stand in for them.
    let needed = snapshot.secret_references().any(|secret| secret.cluster == channel.name)
        || (channel.name == "sds-grpc"
            && awaited.into_iter().any(|secret| ["default", "ROOTCA"].contains(&&*secret.name)));
    (needed || (snapshot.listeners.is_some() && snapshot.clusters.is_some())).then_some(needed)
}

fn sds(first: Option<Reading>, now: Reading, needed: Option<bool>, proxy: &Proxy) -> Stream {
    let Some(hosts) = now.hosts else { return Stream::Unseen };
    let before = first.and_then(|first| first.hosts).unwrap_or(hosts);
    let started = hosts.rq_total.saturating_sub(before.rq_total);
    let reopened = started.saturating_sub(hosts.rq_active.saturating_sub(before.rq_active));
    // The watcher's probes are counted as streams, and as failed connects.
    let is_probed = watcher::heartbeat(proxy).is_some();
    let has_tried = hosts.cx_connect_fail > 0 || hosts.rq_total > 0;
    match (hosts.rq_active, needed) {
        (0, Some(false)) => Stream::Unneeded,
        (0, None) if is_probed || !has_tried => Stream::MaybeUnneeded,
        (0, _) => Stream::ClosedForSecrets,
        (streams, _) if reopened > streams && !is_probed => Stream::Flapping { ended: reopened },
        (streams, _) => Stream::OpenForSecrets { streams },
    }
}
