//! Whether each control channel's socket answers and its streams hold.
//!
//! The watcher has minutes of history to go by. Here there are at most three samples, so
//! totals, the log and what Envoy has left unanswered fill in.

use xdscope_core::checks::channel_up;
use xdscope_core::checks::channels::{Channel, Purpose};
use xdscope_core::metrics::Label;
use xdscope_core::metrics::catalog::{CHANNEL_SOCKET_UP, CHANNEL_UP};

use super::obstacle::{self, Obstacle};
use super::reading::Reading;
use super::xds_log;
use crate::formats::agent_log::Event;
use crate::proxy::Proxy;
use crate::proxy::watcher::{self, Gauges};
use crate::wording::hints;
use crate::wording::time::time;
use crate::wording::verdict::Verdict;

/// A failure in the log that is older than this no longer speaks against an open stream.
const FRESH_FAILURE_MILLIS: u64 = 60_000;

/// A start that takes less than this is not yet a fault.
pub const STARTING_SECONDS: u64 = 5;

/// A verdict with its reason.
pub type State = (Verdict, String);

pub struct ChannelState {
    pub channel: Channel,
    /// `None` for a channel that nothing uses, and so nothing has tried.
    pub socket: Option<State>,
    pub stream: State,
    pub obstacle: Option<Obstacle>,
}

pub fn judge(channel: Channel, proxy: &Proxy) -> ChannelState {
    let mut state = judge_counters(channel, proxy);
    if state.stream.0 >= Verdict::Warn {
        state.obstacle = obstacle::find(&state.channel, proxy);
    }
    let cause = state.obstacle.map(|obstacle| match obstacle {
        Obstacle::Unresolved => "it has no address: its name does not resolve".to_owned(),
        Obstacle::Tls(reason) => format!("it is reached, but the TLS handshake fails: {reason}"),
    });
    state.socket = cause.map(|cause| (Verdict::Fail, cause)).or(state.socket);
    state
}

fn judge_counters(channel: Channel, proxy: &Proxy) -> ChannelState {
    let snapshot = &proxy.snapshot;
    let hosts = snapshot.hosts.as_ref().filter(|_| !proxy.may_be_cut_at(&channel.name));
    let now = Reading::new(&channel, snapshot.stats.as_ref(), hosts);
    let first = proxy.earlier.first();
    let first =
        first.map(|sample| Reading::new(&channel, sample.stats.as_ref(), sample.hosts.as_ref()));
    let socket = socket(first, now);
    if channel.purpose != Purpose::Sds {
        let from_log = || match xds_log::failure(proxy) {
            Some((Event::XdsSocketFailed, entry)) => Some((Verdict::Fail, entry.text.clone())),
            Some(_) => Some((Verdict::Pass, "the log shows it relaying errors".to_owned())),
            None => None,
        };
        let socket = socket.or_else(from_log).unwrap_or_else(unseen);
        return ChannelState {
            channel,
            socket: Some(socket),
            stream: xds(first, now, proxy),
            obstacle: None,
        };
    }
    if now.is_open() == Some(false) && is_needed(&channel, proxy) == Some(false) {
        let stream = (Verdict::Pass, "no stream, and no secret needs one".to_owned());
        return ChannelState { channel, socket: None, stream, obstacle: None };
    }
    let stream = sds(first, now, is_needed(&channel, proxy), proxy);
    if stream.0 == Verdict::Unknown
        && let Some(state) = from_watcher(&channel, proxy)
    {
        return state;
    }
    let socket = socket.filter(|_| stream.0 != Verdict::Unknown).unwrap_or_else(unseen);
    ChannelState { channel, socket: Some(socket), stream, obstacle: None }
}

/// The watcher probes an SDS server, so it knows what hidden counters cannot tell.
fn from_watcher(channel: &Channel, proxy: &Proxy) -> Option<ChannelState> {
    let gauges = Gauges::of(channel_up::CHECK.id.known_as, proxy)?;
    let answer = |metric, up: &str, down: &str| {
        Some(match gauges.flag(metric, Label::Channel, &channel.name)? {
            true => (Verdict::Pass, format!("xdscope's watcher finds that {up}")),
            false => (Verdict::Fail, format!("xdscope's watcher finds that {down}")),
        })
    };
    let stream = answer(&CHANNEL_UP, "it is up", "it is down")?;
    let socket = answer(&CHANNEL_SOCKET_UP, "it answers", "nothing answers");
    Some(ChannelState {
        channel: channel.clone(),
        socket: Some(socket.unwrap_or_else(unseen)),
        stream,
        obstacle: None,
    })
}

fn unseen() -> State {
    (Verdict::Unknown, "its counters were not seen".to_owned())
}

fn socket(first: Option<Reading>, now: Reading) -> Option<State> {
    let Some(hosts) = now.hosts else {
        return (now.connected_state == Some(true)
            && now.failures() == 0
            && now.updates() > Some(0))
        .then(|| (Verdict::Pass, "it answers".to_owned()));
    };
    let before = first.and_then(|first| first.hosts).unwrap_or(hosts);
    // A TCP connection counts as active while it is still being made.
    let connected = hosts.rq_active > 0 || (hosts.cx_active > 0 && hosts.rq_total > 0);
    let refused_lately = hosts.cx_connect_fail > before.cx_connect_fail;
    let accepted_lately = hosts.rq_total > before.rq_total;
    Some(match (hosts.cx_connect_fail, hosts.rq_total) {
        _ if hosts.rq_active > 0 || ((connected || accepted_lately) && !refused_lately) => {
            (Verdict::Pass, "it answers".to_owned())
        }
        (0, 1..) => (Verdict::Pass, "no connect has failed".to_owned()),
        (0, 0) => (Verdict::Unknown, "no connect has ended yet".to_owned()),
        (failed, _) => (Verdict::Fail, format!("not connected; failed connects: {failed}")),
    })
}

fn xds(first: Option<Reading>, now: Reading, proxy: &Proxy) -> State {
    let logged = xds_log::failure(proxy).map(|(_, entry)| entry);
    let Some(is_open) = now.is_open() else {
        return match (logged, now.updates(), now.failures()) {
            (Some(entry), ..) => (Verdict::Fail, format!("the log ends in: {}", entry.text)),
            (_, _, 1..) if now.has_had_no_update() => {
                (Verdict::Fail, "no update has ever come".to_owned())
            }
            (_, None, _) if has_nothing_from_istiod(proxy) => (
                Verdict::Warn,
                "the dump holds no cluster from istiod, so none has come".to_owned(),
            ),
            _ => xds_log::never_came(proxy).unwrap_or_else(unseen),
        };
    };
    let before = first.unwrap_or(now);
    let ended = now.failures().saturating_sub(before.failures());
    let last_update = now.subscriptions.map(|all| all.accepted_at).filter(|at| *at > 0);
    let since = last_update.map(|at| format!("; last update {}", time(at))).unwrap_or_default();
    let is_young = proxy.uptime_seconds.is_some_and(|up| up < STARTING_SECONDS);
    let logged_lately = (logged.and_then(|entry| entry.at).zip(proxy.as_of()))
        .is_some_and(|(at, now)| now.saturating_sub(at) < FRESH_FAILURE_MILLIS);
    let (verdict, state) = if !is_open && before.is_open() == Some(true) && ended <= 1 {
        (Verdict::Fail, "the stream ended and no other has opened".to_owned())
    } else if !is_open {
        (Verdict::Fail, format!("no stream is open; streams ended: {}", now.failures()))
    } else if ended > 1 {
        (Verdict::Fail, format!("streams do not hold: {ended} ended between the samples"))
    } else if now.has_had_no_update() {
        let verdict = if is_young && now.failures() == 0 { Verdict::Warn } else { Verdict::Fail };
        (verdict, "a stream is open, but no update has ever come".to_owned())
    } else if logged_lately {
        (Verdict::Fail, "a stream is open, but the one before it failed".to_owned())
    } else if now.unanswered > 0 && before.unanswered > 0 && now.updates() == before.updates() {
        // istiod answers every new stream. Other servers stay silent while nothing changes.
        let verdict = match (hints::is_istio(proxy), first) {
            (true, Some(_)) => Verdict::Fail,
            (true, None) => Verdict::Warn,
            (false, _) => Verdict::Unknown,
        };
        (verdict, "the stream was reopened, and nothing has come on it".to_owned())
    } else if ended == 1 && now.updates() == before.updates() {
        (Verdict::Warn, "the stream was just reopened, and no update has followed".to_owned())
    } else {
        let held = if first.is_some() && ended == 0 { "held" } else { "is open" };
        (Verdict::Pass, format!("the stream {held}"))
    };
    (verdict, state + &since)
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
    let awaited = snapshot.warming_secrets.iter().flatten();
    // A warming listener's references are not kept, so Istio's own names stand in for them.
    let needed = snapshot.secret_references().any(|secret| secret.cluster == channel.name)
        || (channel.name == "sds-grpc"
            && awaited.into_iter().any(|secret| ["default", "ROOTCA"].contains(&&*secret.name)));
    (needed || (snapshot.listeners.is_some() && snapshot.clusters.is_some())).then_some(needed)
}

fn sds(first: Option<Reading>, now: Reading, needed: Option<bool>, proxy: &Proxy) -> State {
    let Some(hosts) = now.hosts else { return unseen() };
    let before = first.and_then(|first| first.hosts).unwrap_or(hosts);
    let started = hosts.rq_total.saturating_sub(before.rq_total);
    let reopened = started.saturating_sub(hosts.rq_active.saturating_sub(before.rq_active));
    // The watcher's probes are counted as streams, and as failed connects.
    let is_probed = watcher::heartbeat(proxy).is_some();
    let has_tried = hosts.cx_connect_fail > 0 || hosts.rq_total > 0;
    if hosts.rq_active == 0 && needed.is_none() && (is_probed || !has_tried) {
        (Verdict::Unknown, "no stream is open, and whether a secret needs one was not seen".into())
    } else if hosts.rq_active == 0 {
        (Verdict::Fail, "no stream is open, so no secret can arrive or be renewed".to_owned())
    } else if reopened > hosts.rq_active && !is_probed {
        (Verdict::Fail, format!("streams do not hold: {reopened} reopened between the samples"))
    } else {
        (Verdict::Pass, format!("streams open: {}", hosts.rq_active))
    }
}
