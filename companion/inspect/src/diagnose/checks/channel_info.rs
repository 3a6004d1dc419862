//! How the bootstrap sets up the control channels.

use xdscope_core::checks::channels::{Channel, Purpose};
use xdscope_core::snapshot::Snapshot;

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual, diagnose_only};
use crate::judge::Facts;
use crate::judge::channels::discovery;
use crate::wording::hints;
use crate::wording::verdict::Verdict;

pub static CHECK: Check = Check {
    core: diagnose_only!("channel_info", needs: [], searches: []),
    heading: Heading::ControlChannels,
    title: "the bootstrap's control clusters are sound",
    fault: "a control cluster in the bootstrap is unsound",
    blame: Blame::ControlPlane,
    manual: Manual {
        fails_when: "",
        warns_when: "a control cluster has no HTTP/2",
        subjects: "channels",
    },
    judge,
    healthy: "it names no control plane: the config is static or from files",
    next: |proxy| hints::istioctl(proxy, "proxy-config bootstrap", "config_dump"),
};

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let proxy = facts.proxy;
    let Some(channels) = facts.described_channels() else {
        return answer.unseen(discovery::undescribed(proxy), hints::admin(proxy, "config_dump"));
    };
    for channel in channels.iter().map(|state| &state.channel) {
        let Channel { name, discovery, transport, .. } = channel;
        let place = match transport.address.as_str() {
            "" => "no address".to_owned(),
            path if transport.unix_socket => format!("socket {path}"),
            address => format!("TCP {address}"),
        };
        let protocol = if transport.http2 { "HTTP/2" } else { "no HTTP/2 (gRPC needs it)" };
        let uses = uses(channel, &proxy.snapshot);
        let verdict = if transport.http2 { Verdict::Pass } else { Verdict::Warn };
        answer.add(verdict, name, format!("{name}: {discovery}, {place}, {protocol}; {uses}"));
    }
}

fn uses(channel: &Channel, snapshot: &Snapshot) -> String {
    let Purpose::Xds { ads, cds, lds } = channel.purpose else {
        let references = snapshot.secret_references().filter(|r| r.cluster == channel.name);
        let names: std::collections::BTreeSet<&str> = references.map(|r| &*r.name).collect();
        let shown = names.iter().take(5).copied().collect::<Vec<_>>().join(", ");
        return match names.len() {
            0 => "SDS, with no reference to it seen".to_owned(),
            1..=5 => format!("SDS for {shown}"),
            count => format!("SDS for {count} secrets ({shown}, ...)"),
        };
    };
    let api = snapshot.bootstrap.as_ref().and_then(|bootstrap| bootstrap.ads.as_ref());
    let ads = api.filter(|_| ads).map(|source| format!("ADS ({})", source.api_type));
    let types = [(cds, "CDS"), (lds, "LDS")].map(|(used, name)| used.then(|| name.to_owned()));
    ads.into_iter().chain(types.into_iter().flatten()).collect::<Vec<_>>().join(", ")
}
