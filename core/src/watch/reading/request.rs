//! The requests that the watcher sends to admin. Each is a GET of a fixed path, and names appear
//! only escaped, inside a regex.

use crate::checks::channels::{Channel, Purpose};
use crate::watch::documents::held::Documents;
use crate::watch::documents::name_range::{NameRange, push_escaped};
use crate::watch::documents::resources;
use crate::watch::documents::source::Source;

/// Admin cannot list the names of clusters cheaply, and slices cannot be cut without knowing some.
/// This picks a few in a hundred, from all over the alphabet: by their length where they are words,
/// and by their last digits where they are numbered.
const SAMPLE_REGEX: &str = r"(\C{17})*|\C*[159]7(\D\C*)?";
const SUBSCRIPTION_STATS: &str = r"^(http|cluster)\..*\.update_(rejected|time)$";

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
    pub fn path(&self, channels: &[Channel], documents: &Documents) -> String {
        let content = whole_path(self.source, channels, documents);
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
        let skip_bars =
            self.source == Source::Routes && !resources::routes_have_bars(&documents.snapshot);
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

/// The path of the whole document. Only the names of the bootstrap's channels vary in it, and
/// they appear only escaped, inside a `filter`.
fn whole_path(source: Source, channels: &[Channel], documents: &Documents) -> String {
    // Envoy copies every cluster before it reaches another section, unless `name_regex` rules
    // them out. The names of Istio's clusters have a `|`, and those of its secrets have none.
    match source {
        Source::Bootstrap => "/config_dump?mask=bootstrap.static_resources,bootstrap.dynamic_resources&name_regex=-",
        Source::Stats => return stats_path(channels, documents.lacks_subscriptions()),
        Source::ListenerAddresses => "/listeners",
        Source::ListenerStates => "/config_dump?resource=dynamic_listeners&mask=name,warming_state.last_updated,error_state.details,error_state.last_update_attempt",
        Source::WarmingClusters => "/config_dump?resource=dynamic_warming_clusters&mask=cluster.name,last_updated",
        Source::Secrets => "/config_dump?mask=dynamic_active_secrets,dynamic_warming_secrets&name_regex=%5B%5E%7C%5D*",
        Source::WarmingSecrets => "/config_dump?resource=dynamic_warming_secrets&name_regex=%5B%5E%7C%5D*",
        Source::Certs => "/certs",
        Source::ChannelHosts => {
            let sds = channels.iter().filter(|channel| channel.purpose == Purpose::Sds);
            let names = any_of(sds.map(|channel| channel.name.as_str()));
            return ["/clusters?filter=", &query_escape(&["^(", &names, ")$"].concat())].concat();
        }
        Source::Subscriptions => return prometheus_path(&[SUBSCRIPTION_STATS]),
        Source::Listeners => "/config_dump?resource=dynamic_listeners&mask=active_state",
        Source::Routes => "/config_dump?resource=dynamic_route_configs",
        Source::Clusters => "/config_dump?resource=dynamic_active_clusters",
        Source::Endpoints => "/config_dump?include_eds&mask=static_endpoint_configs,dynamic_endpoint_configs",
    }
    .to_owned()
}

fn stats_path(channels: &[Channel], with_subscriptions: bool) -> String {
    let names = any_of(channels.iter().map(Channel::stat_name));
    let subscriptions = if with_subscriptions { [SUBSCRIPTION_STATS, "|"] } else { ["", ""] };
    prometheus_path(&[
        &subscriptions.concat(),
        r"^(cluster_manager\.|listener_manager\.(lds|listener_|total_|workers_)|listener\..*\.no_filter_chain_match|(sds|extension_config_discovery)\..*update_|cluster\.(",
        &names,
        r")\.(membership_total|upstream_(cx_(total|active|connect_fail|rx_bytes_total)|rq_(total|active|completed|retry_overflow)))$)",
    ])
}

/// The Prometheus form costs a tenth of `/stats`, which visits each cluster's scope in turn.
fn prometheus_path(filter: &[&str]) -> String {
    ["/stats/prometheus?usedonly&filter=", &query_escape(&filter.concat())].concat()
}

/// A regex for any of these names. Punctuation matches anything, since Envoy rewrites some.
fn any_of<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let loose = |byte: u8| if byte.is_ascii_alphanumeric() { char::from(byte) } else { '.' };
    let mut regex = String::new();
    for name in names {
        if !regex.is_empty() {
            regex.push('|');
        }
        regex.extend(name.chars().map(|character| u8::try_from(character).map_or('.', loose)));
    }
    regex
}

fn query_escape(text: &str) -> String {
    let mut escaped = String::new();
    for byte in text.bytes() {
        if b"._()$*".contains(&byte) {
            escaped.push(byte.into());
        } else {
            push_escaped(&mut escaped, byte, "%");
        }
    }
    escaped
}
