//! The states that a control channel can be in.

use xdscope_core::checks::channels::Channel;
use xdscope_core::time::Millis;

use super::obstacle::Obstacle;
use crate::wording::verdict::Verdict;

pub struct ChannelState {
    pub channel: Channel,
    /// `None` for a channel that nothing uses, and so nothing has tried.
    pub socket: Option<Socket>,
    pub stream: Stream,
    /// When the last update over xDS was accepted.
    pub last_update: Option<Millis>,
}

/// The first hop.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Socket {
    Answers,
    NeverFailed,
    /// The log has errors that only a later hop can cause.
    RelaysErrors,
    Untried,
    Unseen,
    Refused {
        connects: u64,
    },
    Obstructed(Obstacle),
    LoggedFailure(String),
    Watched {
        answers: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stream {
    /// It stayed open from one sample to the next.
    Held,
    Open,
    OpenForSecrets {
        streams: u64,
    },
    Unneeded,
    /// None is open, and the config that would need one was not seen.
    MaybeUnneeded,
    Unseen,
    JustReopened,
    NothingFromIstiod,
    /// How much the silence of a reopened stream means depends on the server, and on the samples.
    Unanswered(Verdict),
    OpenWithoutUpdate {
        is_starting: bool,
    },
    /// Envoy gave up waiting for these. Only a log at some levels would show them coming later.
    FetchTimedOut {
        resources: String,
        is_sure: bool,
    },
    OpenAfterFailure,
    NeverUpdated,
    JustEnded,
    Closed {
        ended: u64,
    },
    ClosedForSecrets,
    Flapping {
        ended: u64,
    },
    LoggedFailure(String),
    Watched {
        is_up: bool,
    },
}

impl Socket {
    pub fn verdict(&self) -> Verdict {
        match self {
            Self::Answers
            | Self::NeverFailed
            | Self::RelaysErrors
            | Self::Watched { answers: true } => Verdict::Pass,
            Self::Untried | Self::Unseen => Verdict::Unknown,
            _ => Verdict::Fail,
        }
    }
}

impl Stream {
    pub fn verdict(&self) -> Verdict {
        use Stream::*;
        match self {
            Held | Open | OpenForSecrets { .. } | Unneeded | Watched { is_up: true } => {
                Verdict::Pass
            }
            MaybeUnneeded | Unseen => Verdict::Unknown,
            JustReopened | NothingFromIstiod => Verdict::Warn,
            OpenWithoutUpdate { is_starting: true } | FetchTimedOut { is_sure: false, .. } => {
                Verdict::Warn
            }
            Unanswered(verdict) => *verdict,
            _ => Verdict::Fail,
        }
    }
}
