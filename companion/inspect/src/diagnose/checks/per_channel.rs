//! The wording that the checks of sockets and of streams share.

use super::answer::Answer;
use crate::judge::Facts;
use crate::judge::channels::obstacle::Obstacle;
use crate::judge::channels::{ChannelState, Socket, Stream};
use crate::proxy::index::ResourceKind;
use crate::wording::hints;
use crate::wording::time::time;
use crate::wording::verdict::Verdict;

/// Adds a finding for each channel of which `aspect` has something to say.
pub fn report(
    facts: &Facts<'_>,
    answer: &mut Answer,
    aspect: fn(&ChannelState) -> Option<(Verdict, String)>,
) {
    let has_hosts = facts.proxy.lists(ResourceKind::Endpoints);
    let supply = hints::admin(facts.proxy, if has_hosts { "stats" } else { "clusters" });
    let Some(channels) = &facts.channels else {
        return answer.unseen("/clusters and /stats", supply);
    };
    for state in channels {
        let name = &state.channel.name;
        if let Some((verdict, message)) = aspect(state) {
            answer.add(verdict, name, format!("{name}: {message}"));
        }
    }
    if answer.verdict == Verdict::Unknown {
        answer.advise(supply);
    }
}

const UNSEEN: &str = "its counters were not seen";

pub fn socket(state: &ChannelState) -> Option<(Verdict, String)> {
    let socket = state.socket.as_ref()?;
    let words = match socket {
        Socket::Answers => "it answers",
        Socket::NeverFailed => "no connect has failed",
        Socket::RelaysErrors => "the log shows it relaying errors",
        Socket::Untried => "no connect has ended yet",
        Socket::Unseen => UNSEEN,
        Socket::Refused { connects } => &format!("not connected; failed connects: {connects}"),
        Socket::Obstructed(Obstacle::Unresolved) => "it has no address: its name does not resolve",
        Socket::Obstructed(Obstacle::Tls(reason)) => {
            &format!("it is reached, but the TLS handshake fails: {reason}")
        }
        Socket::LoggedFailure(text) => text,
        Socket::Watched { answers: true } => "xdscope's watcher finds that it answers",
        Socket::Watched { answers: false } => "xdscope's watcher finds that nothing answers",
    };
    Some((socket.verdict(), words.to_owned()))
}

pub fn stream(state: &ChannelState) -> Option<(Verdict, String)> {
    use Stream::*;
    let words = match &state.stream {
        Held => "the stream held",
        Open => "the stream is open",
        OpenForSecrets { streams } => &format!("streams open: {streams}"),
        Unneeded => "no stream, and no secret needs one",
        MaybeUnneeded => "no stream is open, and whether a secret needs one was not seen",
        Unseen => UNSEEN,
        JustReopened => "the stream was just reopened, and no update has followed",
        NothingFromIstiod => "the dump holds no cluster from istiod, so none has come",
        Unanswered(_) => "the stream was reopened, and nothing has come on it",
        OpenWithoutUpdate { .. } => "a stream is open, but no update has ever come",
        FetchTimedOut { resources, is_sure } => {
            let doubt = "the log's level would not show them coming later";
            let outcome = if *is_sure { "they never came" } else { doubt };
            &format!("the wait for the first {resources} timed out, and {outcome}")
        }
        OpenAfterFailure => "a stream is open, but the one before it failed",
        NeverUpdated => "no update has ever come",
        JustEnded => "the stream ended and no other has opened",
        Closed { ended } => &format!("no stream is open; streams ended: {ended}"),
        ClosedForSecrets => "no stream is open, so no secret can arrive or be renewed",
        Flapping { ended } => &format!("streams do not hold: {ended} ended between the samples"),
        LoggedFailure(text) => &format!("the log ends in: {text}"),
        Watched { is_up: true } => "xdscope's watcher finds that it is up",
        Watched { is_up: false } => "xdscope's watcher finds that it is down",
    };
    let since = state.last_update.map(|at| format!("; last update {}", time(at)));
    Some((state.stream.verdict(), words.to_owned() + &since.unwrap_or_default()))
}
