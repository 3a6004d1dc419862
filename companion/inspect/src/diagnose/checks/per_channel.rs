//! The wording that the checks of sockets and of streams share.

use super::answer::Answer;
use crate::judge::Facts;
use crate::judge::channels::streams::{ChannelState, State};
use crate::wording::hints;
use crate::wording::verdict::Verdict;

/// Adds a finding for each channel of which `aspect` has something to say.
pub fn report(facts: &Facts<'_>, answer: &mut Answer, aspect: fn(&ChannelState) -> Option<&State>) {
    let has_hosts = facts.proxy.snapshot.hosts.is_some();
    let supply = hints::admin(facts.proxy, if has_hosts { "stats" } else { "clusters" });
    let Some(channels) = &facts.channels else {
        return answer.unseen("/clusters and /stats", supply);
    };
    for state in channels {
        let name = &state.channel.name;
        if let Some((verdict, message)) = aspect(state) {
            answer.add(*verdict, name, format!("{name}: {message}"));
        }
    }
    if answer.verdict == Verdict::Unknown {
        answer.advise(supply);
    }
}
