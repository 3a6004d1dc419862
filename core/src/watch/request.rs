//! The requests that the watcher sends to admin. Each is a GET of a fixed path, and names appear
//! only escaped, inside a regex.

use super::contents;
use super::name_range::NameRange;
use super::source::{Source, query_escape};
use crate::checks::channels::Channel;
use crate::snapshot::Snapshot;

/// Admin cannot list the names of clusters cheaply, and slices cannot be cut without knowing some.
/// This picks a few in a hundred, from all over the alphabet: by their length where they are words,
/// and by their last digits where they are numbered.
const SAMPLE_REGEX: &str = r"(\C{17})*|\C*[159]7(\D\C*)?";

#[derive(Clone, Debug)]
pub struct Request {
    pub source: Source,
    pub part: Part,
    pub range: NameRange,
}

/// What is asked of a document. A number is the index of a slice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Content(usize),
    /// Only the `last_updated` of each resource, at a seventh of the cost of the content or less.
    UpdateTimes(usize),
    /// The names of a sample of the clusters.
    Sample,
    /// The endpoints of one cluster, ahead of the rest of its slice.
    OneCluster,
}

impl Part {
    /// `None` for the parts that only save time. Nothing becomes unknown when one of those fails.
    pub fn slice_index(self) -> Option<usize> {
        match self {
            Self::Content(index) | Self::UpdateTimes(index) => Some(index),
            Self::Sample | Self::OneCluster => None,
        }
    }

    /// Whether its time comes out of the shared budget. Endpoints and update times do not, so that
    /// on a slow proxy an outage still shows, and config that has not changed stays known.
    pub fn is_budgeted(self, source: Source) -> bool {
        let is_config = source.has_update_times() || source == Source::Subscriptions;
        is_config && matches!(self, Self::Content(_))
    }
}

impl Request {
    pub fn path(&self, channels: &[Channel], snapshot: &Snapshot) -> String {
        let content = self.source.path(channels);
        let mut path = match (self.part, self.source) {
            (Part::Sample, _) => "/config_dump?resource=dynamic_active_clusters&mask=cluster.name",
            (Part::UpdateTimes(_), Source::Listeners) => {
                "/config_dump?resource=dynamic_listeners&mask=active_state.last_updated"
            }
            (Part::UpdateTimes(_), Source::Routes) => {
                "/config_dump?resource=dynamic_route_configs&mask=last_updated"
            }
            (Part::UpdateTimes(_), _) => {
                "/config_dump?resource=dynamic_active_clusters&mask=last_updated"
            }
            (Part::Content(_) | Part::OneCluster, _) => &content,
        }
        .to_owned();
        let skip_bars = self.source == Source::Routes && !contents::routes_have_bars(snapshot);
        let regex = match self.part {
            Part::Sample => SAMPLE_REGEX,
            _ => &self.range.regex(skip_bars),
        };
        if !regex.is_empty() {
            path.push_str("&name_regex=");
            path.push_str(&query_escape(regex));
        }
        path
    }
}
