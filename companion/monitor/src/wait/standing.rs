//! Where one proxy stands with an edit.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use crate::api::ProxyName;

pub type Standings = BTreeMap<ProxyName, Standing>;

/// A reason goes on from the proxy's name, as in "web-1.shop: cannot be scraped".
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(tag = "standing", content = "reason", rename_all = "snake_case")]
pub enum Standing {
    /// It is seen not to have the edit yet, or the edit has left one of its routes leading nowhere.
    Straggler(String),
    /// Nothing shows whether it has the edit.
    Unknown(String),
    /// It is shown to have the edit.
    Current,
    /// It ran the object until the edit, and then lost it.
    Removed,
    /// The object cannot apply to it.
    Unaffected,
    /// It is of a sort that cannot be looked at in this way.
    Unwatched,
}

/// Something that had to be checked and could not be.
pub struct BlindSpot {
    pub what: String,
    pub why: String,
}

/// What one look at every proxy has found.
#[derive(Default)]
pub struct Round {
    pub standings: Standings,
    /// Why istiod could not be asked, about some proxies or all.
    pub istiod_failure: Option<String>,
    /// Each of these keeps the edit from passing, as an unknown proxy does.
    pub blind_spots: Vec<BlindSpot>,
    /// Why an edited route is not in force, whatever the proxies run.
    pub refusals: Vec<String>,
    /// What this way of looking cannot check.
    pub unchecked: Vec<&'static str>,
}

impl fmt::Display for BlindSpot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Could not check {}: {}", self.what, self.why)
    }
}
