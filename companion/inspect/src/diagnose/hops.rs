//! Which hop is at fault: Envoy to its agent, or the agent to istiod or the CA.

use xdscope_core::checks::channels::Purpose;
use xdscope_core::checks::secrets::Expiry;
use xdscope_core::istio::is_workload_secret;

use super::check::{Blame, Check};
use super::streams::{ChannelState, xds_failure_in_log};
use super::{config, hints};
use crate::source::Evidence;
use crate::source::agent_log::{Entry, Event};
use crate::verdict::Verdict;

const ISTIOD_ERRORS: [&str; 2] =
    ["istio_agent_istiod_connection_failures", "istio_agent_istiod_connection_terminations_error"];
const CA_ERRORS: [&str; 1] = ["istio_agent_num_failed_outgoing_requests_csr"];

pub fn at_fault(
    states: Option<&[ChannelState<'_>]>,
    expiries: Option<&[Expiry<'_>]>,
    evidence: &Evidence,
) -> Check {
    let title = "every hop to the control plane works";
    let mut check = Check::new("control_path", title, Blame::ControlPlane);
    for state in states.into_iter().flatten() {
        add_channel(&mut check, state, evidence);
    }
    let sds_socket_down = states.into_iter().flatten().any(|state| {
        state.channel.purpose == Purpose::Sds && matches!(state.socket, Some((Verdict::Fail, _)))
    });
    if !sds_socket_down {
        add_certificate_authority(&mut check, expiries.unwrap_or_default(), evidence);
    }
    let is_unknown = |state: &ChannelState<'_>| state.stream.0 == Verdict::Unknown;
    if check.verdict == Verdict::Pass && states.is_none_or(|all| all.iter().any(is_unknown)) {
        return check.unknown("the state of every stream", hints::admin(evidence, "clusters"));
    }
    check.conclude("no hop shows a fault", || hints::log(evidence, "xds|sds|grpc"))
}

fn add_channel(check: &mut Check, state: &ChannelState<'_>, evidence: &Evidence) {
    let (verdict @ (Verdict::Fail | Verdict::Warn), _) = state.stream else { return };
    let (name, transport) = (&state.channel.name, &state.channel.transport);
    let is_sds = state.channel.purpose == Purpose::Sds;
    // Before Istio 1.8, Envoy went to istiod directly.
    let has_agent =
        hints::is_istio(evidence) && (transport.unix_socket || transport.address.is_empty());
    let place = if transport.address.is_empty() { name } else { &transport.address };
    let logged = xds_failure_in_log(evidence).filter(|_| !is_sds).map(|(_, entry)| entry);
    let socket = state.socket.as_ref().map_or(Verdict::Unknown, |(verdict, _)| *verdict);
    let (hop, message) = match (socket, has_agent, is_sds) {
        (Verdict::Fail, true, _) => (
            "envoy_to_agent",
            format!("Envoy to agent: nothing answers at {place}; pilot-agent is down or lost it"),
        ),
        (Verdict::Fail, false, _) => {
            let (hop, server) = direct_hop(is_sds);
            (hop, format!("Envoy to {server}: nothing answers at {place}"))
        }
        (Verdict::Pass, true, false) => {
            check.next.get_or_insert(format!(
                "{}; kubectl get pods -n istio-system -l app=istiod",
                hints::istioctl(evidence, "proxy-status", "clusters")
            ));
            let errors = agent_errors(evidence, &ISTIOD_ERRORS, "connections to istiod");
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
        _ => ("", format!("{name} is failing, and which hop was not seen")),
    };
    check.add(verdict, hop, message + &quote(logged));
}

fn direct_hop(is_sds: bool) -> (&'static str, &'static str) {
    match is_sds {
        true => ("envoy_to_sds_server", "SDS server"),
        false => ("envoy_to_control_plane", "control plane"),
    }
}

/// A CA outage leaves the SDS streams up, so only the certificate and the log tell.
fn add_certificate_authority(check: &mut Check, expiries: &[Expiry<'_>], evidence: &Evidence) {
    let snapshot = &evidence.snapshot;
    let own = snapshot.secrets.iter().flatten().find(|secret| is_workload_secret(&secret.name));
    let logged = (evidence.log.as_ref())
        .and_then(|log| log.standing(Event::CertificateFailed, &[Event::CertificateIssued]))
        .filter(|entry| own.is_none_or(|secret| entry.at > secret.updated));
    let awaited = snapshot.warming_secrets.iter().flatten().find(|s| is_workload_secret(&s.name));
    let (verdict, state) = if let Some(secret) = awaited {
        (config::warming_verdict(secret, evidence), "the workload's certificate has not come")
    } else if expiries.iter().any(|expiry| expiry.rotation_overdue) {
        (Verdict::Fail, "the workload's certificate is not being renewed")
    } else if logged.is_some() {
        let never_had_one = (evidence.log.as_ref())
            .is_some_and(|log| log.standing(Event::NotReady, &[Event::Ready]).is_some());
        let verdict = if never_had_one { Verdict::Fail } else { Verdict::Warn };
        (verdict, "the latest request for a certificate failed")
    } else {
        return;
    };
    let (hop, name) = match hints::is_istio(evidence) {
        true => ("agent_to_ca", "agent to CA"),
        false => ("sds_server_to_ca", "SDS server to CA"),
    };
    let errors = agent_errors(evidence, &CA_ERRORS, "signing requests");
    check.add(verdict, hop, format!("{name}: {state}{errors}{}", quote(logged)));
    check.next.get_or_insert(hints::log(evidence, "certificate|sds|ca request"));
}

fn agent_errors(evidence: &Evidence, stats: &[&str], what: &str) -> String {
    match stats.iter().filter_map(|name| evidence.stat(name)).fold(0, u64::saturating_add) {
        0 => String::new(),
        count => format!("; the agent counts {count} failed {what}"),
    }
}

fn quote(entry: Option<&Entry>) -> String {
    entry.map(|entry| format!("; the log says: {}", entry.text)).unwrap_or_default()
}
