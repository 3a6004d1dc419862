//! Whether Envoy would notice a control plane that has gone without closing the connection.

use std::net::SocketAddr;

use xdscope_core::checks::channels::{Channel, Purpose};

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual, diagnose_only};
use crate::judge::Facts;
use crate::judge::channels::discovery;
use crate::wording::hints;
use crate::wording::verdict::Verdict;

pub static CHECK: Check = Check {
    core: diagnose_only!("channel_keepalive", needs: [], searches: []),
    heading: Heading::ControlChannels,
    title: "a dead control plane would be noticed",
    fault: "a dead control plane could go unnoticed",
    blame: Blame::ControlPlane,
    manual: Manual {
        fails_when: "",
        warns_when: "xDS runs over TCP with neither TCP keepalive nor HTTP/2 pings",
        subjects: "channels",
    },
    judge,
    healthy: "there is no xDS channel",
    next: |_| {
        "set http2_protocol_options.connection_keepalive, or \
         upstream_connection_options.tcp_keepalive, on that cluster in the bootstrap"
            .to_owned()
    },
};

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let proxy = facts.proxy;
    let Some(channels) = facts.described_channels() else {
        return answer.unseen(discovery::undescribed(proxy), hints::admin(proxy, "config_dump"));
    };
    let channels = channels.iter().map(|state| &state.channel);
    for Channel { name, transport, .. } in channels.filter(|c| c.purpose != Purpose::Sds) {
        let is_local = transport.address.parse::<SocketAddr>().is_ok_and(|a| a.ip().is_loopback());
        if transport.unix_socket {
            answer.add(Verdict::Pass, name, format!("{name} is a local socket"));
        } else if transport.keepalive {
            answer.add(Verdict::Pass, name, format!("{name} has keepalive"));
        } else {
            let peer = if is_local { "a frozen peer" } else { "a peer that vanishes" };
            let message = format!(
                "{name} runs over TCP with no keepalive, so {peer} would never be noticed and the \
                 config would go stale"
            );
            answer.add(Verdict::Warn, name, message);
        }
    }
}
