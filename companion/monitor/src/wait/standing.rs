//! Where one proxy stands with an edit.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use crate::api::ProxyName;

pub type Standings = BTreeMap<ProxyName, Standing>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(tag = "standing", content = "reason", rename_all = "snake_case")]
pub enum Standing {
    /// It runs the object, or should, and is not known to have the new version.
    Straggler(Reason),
    /// Whether it runs the object cannot be told.
    Unknown(Reason),
    /// It has the new version.
    Current,
    /// It ran the object until the edit, and then lost it.
    Removed,
    /// It is watched and well, and nothing shows that it runs the object.
    Unaffected,
    /// It is outside every install of xdscope.
    Unwatched,
}

impl Standing {
    pub fn reason(&self) -> Option<&Reason> {
        match self {
            Self::Straggler(reason) | Self::Unknown(reason) => Some(reason),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    /// istiod's account of what the proxy has not applied.
    Istiod(String),
    MissingTable(String),
    Rejected(String),
    ChannelDown(String),
    Unchanged,
    OldVersion,
    UnlikeReplicas,
    LacksObject,
    NotHeardYet,
    Overflowed,
    Absent,
    ScrapeFails,
    Stale,
    HeartbeatAhead,
    NoFingerprints,
}

impl Reason {
    /// Whether the proxy's series say nothing, so that it cannot be likened to a replica.
    pub fn is_blindness(&self) -> bool {
        use Reason::*;
        matches!(self, Absent | ScrapeFails | Stale | HeartbeatAhead | NoFingerprints)
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fixed = match self {
            Self::Istiod(account) => account,
            Self::MissingTable(table) => {
                return write!(f, "has no route table {table}, which was rejected or never came");
            }
            Self::Rejected(config_type) => {
                return write!(f, "rejected an update of {config_type}, which may hold the edit");
            }
            Self::ChannelDown(channel) => {
                return write!(f, "gets no updates, as its channel {channel} is down");
            }
            Self::Unchanged => {
                "shows no change: either the edit was rejected, or it changes nothing for this proxy"
            }
            Self::OldVersion => "still runs a version that other proxies have left",
            Self::UnlikeReplicas => "does not run the version that its replicas do",
            Self::LacksObject => "lacks the object, which its replicas run",
            Self::NotHeardYet => {
                "shows no change yet: it needs more time, or the edit was rejected or changes nothing"
            }
            Self::Overflowed => "has reached max_series, so it has no series for the object",
            Self::Absent => "does not run xdscope",
            Self::ScrapeFails => "cannot be scraped",
            Self::Stale => "is stale: it has no recent heartbeat",
            Self::HeartbeatAhead => "is in a hot restart, or its clock is ahead",
            Self::NoFingerprints => "cannot read its config, or runs an older xdscope",
        };
        f.write_str(fixed)
    }
}

impl Serialize for Reason {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
