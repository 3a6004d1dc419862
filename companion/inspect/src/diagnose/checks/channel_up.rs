//! Whether the streams of each control channel hold.

use xdscope_core::checks::channel_up;

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual};
use super::per_channel;
use crate::judge::Facts;
use crate::wording::hints;

pub static CHECK: Check = Check {
    core: &channel_up::CHECK,
    heading: Heading::ControlChannels,
    title: "each control stream holds",
    fault: "a control stream does not hold",
    blame: Blame::ControlPlane,
    manual: Manual {
        fails_when: "no stream is open, streams keep ending, no update ever came (or the log shows the wait for one timed out), or istiod left a new stream unanswered",
        warns_when: "a stream was just reopened, with no update yet",
        subjects: "channels",
    },
    judge,
    healthy: "no control channel is in use",
    next: |proxy| hints::log(proxy, "xds|sds|grpc"),
};

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    per_channel::report(facts, answer, per_channel::stream);
    // A bootstrap with no control channel leaves no counters to ask for.
    if answer.findings.is_empty() {
        answer.pass(CHECK.healthy);
    }
}
