//! Whether the first hop of each control channel answers.

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual, diagnose_only};
use super::per_channel;
use crate::judge::Facts;
use crate::wording::hints;

pub static CHECK: Check = Check {
    core: diagnose_only!("channel_socket_up", needs: [], searches: []),
    heading: Heading::ControlChannels,
    title: "each control socket answers",
    fault: "a control socket cannot be reached",
    blame: Blame::ControlPlane,
    manual: Manual {
        fails_when: "nothing answers at the first hop, its name does not resolve, or its TLS handshake fails",
        warns_when: "",
        subjects: "channels",
    },
    judge,
    healthy: "no control channel is in use",
    next: |proxy| hints::log(proxy, "xds|sds|grpc"),
};

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    per_channel::report(facts, answer, per_channel::socket);
}
