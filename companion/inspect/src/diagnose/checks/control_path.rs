//! Which hop is at fault: Envoy to its agent, or the agent to istiod or the CA.

use xdscope_core::checks::channels::Purpose;
use xdscope_core::istio::is_workload_secret;

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual, diagnose_only};
use crate::formats::agent_log::{Entry, Event};
use crate::judge::channels::obstacle::Obstacle;
use crate::judge::channels::{ChannelState, Socket, discovery, xds_log};
use crate::judge::secrets::Life;
use crate::judge::{Facts, warming};
use crate::proxy::Proxy;
use crate::wording::hints;
use crate::wording::verdict::Verdict;

pub static CHECK: Check = Check {
    core: diagnose_only!("control_path", needs: [], searches: []),
    heading: Heading::ControlChannels,
    title: "every hop to the control plane works",
    fault: "a hop to the control plane is failing",
    blame: Blame::ControlPlane,
    manual: Manual {
        fails_when: "a channel fails, or the workload's certificate is missing or overdue",
        warns_when: "the log's latest certificate request failed",
        subjects: "`envoy_to_agent`, `agent_to_istiod`, `agent_to_ca`; outside Istio `envoy_to_control_plane`, `envoy_to_sds_server`, `sds_server_to_ca`",
    },
    judge,
    healthy: "no hop shows a fault",
    next: |proxy| hints::log(proxy, "xds|sds|grpc"),
};

const ISTIOD_ERRORS: [&str; 2] =
    ["istio_agent_istiod_connection_failures", "istio_agent_istiod_connection_terminations_error"];
const CA_ERRORS: [&str; 1] = ["istio_agent_num_failed_outgoing_requests_csr"];

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let proxy = facts.proxy;
    let states = || facts.channels.iter().flatten();
    for state in states() {
        add_channel(answer, state, proxy);
    }
    let sds_socket_down = states().any(|state| {
        state.channel.purpose == Purpose::Sds
            && state.socket.as_ref().map(Socket::verdict) == Some(Verdict::Fail)
    });
    if !sds_socket_down {
        add_certificate_authority(
            answer,
            facts.secrets.lives.as_deref().unwrap_or_default(),
            proxy,
        );
    }
    let is_unknown =
        facts.channels.is_none() || states().any(|s| s.stream.verdict() == Verdict::Unknown);
    if answer.verdict == Verdict::Pass && is_unknown {
        answer.unseen("the state of every stream", hints::admin(proxy, "clusters"));
    }
}

fn add_channel(answer: &mut Answer, state: &ChannelState, proxy: &Proxy) {
    let verdict @ (Verdict::Fail | Verdict::Warn) = state.stream.verdict() else { return };
    let (name, transport) = (&state.channel.name, &state.channel.transport);
    let is_sds = state.channel.purpose == Purpose::Sds;
    let has_agent = discovery::leads_to_agent(&state.channel, proxy);
    let place = if transport.address.is_empty() { name } else { &transport.address };
    let logged = xds_log::failure(proxy).filter(|_| !is_sds).map(|(_, entry)| entry);
    let socket = state.socket.as_ref().map_or(Verdict::Unknown, Socket::verdict);
    let (hop, message) = match (socket, has_agent, is_sds) {
        _ if matches!(state.socket, Some(Socket::Obstructed(_))) => {
            obstructed(answer, state, has_agent, proxy)
        }
        (Verdict::Fail, true, _) => (
            "envoy_to_agent",
            format!("Envoy to agent: nothing answers at {place}; pilot-agent is down or lost it"),
        ),
        (Verdict::Fail, false, _) => {
            let (hop, server) = direct_hop(is_sds);
            // /clusters counts a failed handshake as a failed connect.
            let may_be_tls = proxy.stats().is_none() && logged.is_none() && !transport.unix_socket;
            let doubt =
                if may_be_tls { ", or the handshake fails; /stats tells which" } else { "" };
            (hop, format!("Envoy to {server}: nothing answers at {place}{doubt}"))
        }
        (Verdict::Pass, true, false) => {
            answer.advise(format!(
                "{}; kubectl get pods -n istio-system -l app=istiod",
                hints::istioctl(proxy, "proxy-status", "clusters")
            ));
            let errors = agent_errors(proxy, &ISTIOD_ERRORS, "connections to istiod");
            let text = "agent to istiod: the agent answers Envoy, but no stream through it works";
            ("agent_to_istiod", text.to_owned() + &errors)
        }
        (Verdict::Pass, true, true) => (
            "agent_to_ca",
            "agent to CA: the agent answers Envoy, but fails its requests for secrets".to_owned(),
        ),
        (Verdict::Pass, false, _) => {
            let (hop, server) = direct_hop(is_sds);
            (hop, format!("the {server} at {place} accepts connections, but no stream works"))
        }
        _ => ("", format!("{name} delivers nothing, and which hop is at fault was not seen")),
    };
    answer.add(verdict, hop, message + &quote(logged));
}

fn obstructed(
    answer: &mut Answer,
    state: &ChannelState,
    has_agent: bool,
    proxy: &Proxy,
) -> (&'static str, String) {
    let (name, address) = (&state.channel.name, &state.channel.transport.address);
    let (hop, server) = match has_agent && !address.is_empty() {
        true => ("envoy_to_agent", "agent"),
        false => direct_hop(state.channel.purpose == Purpose::Sds),
    };
    let host = address.rsplit_once(':').map(|(host, _port)| host);
    let cause = match (&state.socket, host) {
        (Some(Socket::Obstructed(Obstacle::Tls(reason))), _) => {
            answer.advise(hints::admin(proxy, "certs"));
            let place = if address.is_empty() { name } else { address };
            format!("{place} is reached, but the TLS handshake fails: {reason}")
        }
        (_, Some(host)) => {
            answer.advise(hints::resolve(host));
            format!("{host} does not resolve, so {name} has no address to connect to")
        }
        (_, None) => {
            format!("{name} has no address to connect to, as when its name does not resolve")
        }
    };
    (hop, format!("Envoy to {server}: {cause}"))
}

fn direct_hop(is_sds: bool) -> (&'static str, &'static str) {
    match is_sds {
        true => ("envoy_to_sds_server", "SDS server"),
        false => ("envoy_to_control_plane", "control plane"),
    }
}

/// A CA outage leaves the SDS streams up, so only the certificate and the log tell.
fn add_certificate_authority(answer: &mut Answer, lives: &[Life], proxy: &Proxy) {
    let own = proxy.secrets().iter().find(|secret| is_workload_secret(&secret.name));
    let logged = (proxy.log.as_ref())
        .and_then(|log| log.standing(Event::CertificateFailed, &[Event::CertificateIssued]))
        .filter(|entry| own.is_none_or(|secret| entry.at > secret.updated));
    let awaited = proxy.warming_secrets().iter().find(|s| is_workload_secret(&s.name));
    let (verdict, state) = if let Some(secret) = awaited {
        (warming::verdict(secret, proxy), "the workload's certificate has not come")
    } else if lives.iter().any(|life| life.is_overdue) {
        (Verdict::Fail, "the workload's certificate is not being renewed")
    } else if logged.is_some() {
        let never_had_one = (proxy.log.as_ref())
            .is_some_and(|log| log.standing(Event::NotReady, &[Event::Ready]).is_some());
        let verdict = if never_had_one { Verdict::Fail } else { Verdict::Warn };
        (verdict, "the latest request for a certificate failed")
    } else {
        return;
    };
    let (hop, name) = match proxy.is_istio() {
        true => ("agent_to_ca", "agent to CA"),
        false => ("sds_server_to_ca", "SDS server to CA"),
    };
    let errors = agent_errors(proxy, &CA_ERRORS, "signing requests");
    answer.add(verdict, hop, format!("{name}: {state}{errors}{}", quote(logged)));
    answer.advise(hints::log(proxy, "certificate|sds|ca request"));
}

fn agent_errors(proxy: &Proxy, stats: &[&str], what: &str) -> String {
    match stats.iter().filter_map(|name| proxy.stat(name)).fold(0, u64::saturating_add) {
        0 => String::new(),
        count => format!("; the agent counts {count} failed {what}"),
    }
}

fn quote(entry: Option<&Entry>) -> String {
    entry.map(|entry| format!("; the log says: {}", entry.text)).unwrap_or_default()
}
