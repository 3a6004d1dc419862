//! The shape of an alert and of its runbook entry.

use xdscope_core::checks::Check;
use xdscope_core::metrics::{Label, Metric};

/// Something that a check can find wrong with one proxy.
pub struct Alert {
    /// Once this check is reported as unable to see, that report replaces the alert.
    pub check: &'static Check,
    pub signal: Signal,
    pub notice: Notice,
}

/// How the metrics show that a proxy has the fault. Most checks use the first variant. Those that
/// name no metric need a query of their own, which is in `rules/signals/`.
pub enum Signal {
    /// The gauge is above zero.
    AboveZero(&'static Metric),
    /// The counter rose within the `failure_window` setting.
    Rises(&'static Metric),
    /// The gauge, in seconds, has reached the `warming` setting.
    WarmsTooLong(&'static Metric),
    /// The timestamp lies in the future.
    LiesAhead(&'static Metric),
    /// A channel has been down for the `channel_down` setting.
    ChannelDown,
    /// The latest update of some type was rejected.
    LatestUpdateRejected,
    /// A cluster or endpoint update was rejected within the `rejection_memory` setting.
    EarlierUpdateRejected,
    /// A certificate has less than `expiry_warning` left. It pages at `expiry_page`.
    ExpiresSoon { imminent: &'static Page },
    /// The proxy has less than `shrink_ratio` of the virtual hosts that it had.
    VirtualHostsShrunk,
    /// Another proxy has a certificate from a root that this one does not trust.
    RootNotTrusted,
    /// Its config has not been that of most of its replicas for the `drift_for` setting.
    DiffersFromReplicas,
}

/// What people are told about a fault. In a summary, `<label>` stands for that label's value.
pub struct Notice {
    /// The alerts are `Xdscope<name>` and `XdscopeFleet<name>`. The proxies that have the fault
    /// are recorded under the same name in snake case, as in `xdscope:channel_down`.
    pub name: &'static str,
    pub subject: Subject,
    /// Follows the proxy's name.
    pub summary: &'static str,
    /// Follows the number of proxies.
    pub fleet_summary: &'static str,
    pub fleet: Fleet,
    pub runbook: Runbook,
    /// What the runbook adds when a fleet has the fault.
    pub fleet_advice: &'static str,
}

/// What two proxies must share for their faults to count as one.
pub enum Subject {
    /// Nothing more than the kind of fault.
    Proxy,
    Labels(&'static [Label]),
    /// The service that the cluster leads to, whatever the port and subset.
    Service,
    /// A label of a metric that is not xdscope's.
    Foreign(&'static str),
}

/// What happens when a fleet of proxies has the fault.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fleet {
    /// Each affected namespace gets a warning.
    Warns,
    /// Each affected namespace gets a page, because the cause may be its own.
    Pages,
    /// The cause is shared, so there is one page. Each affected namespace gets a warning.
    PagesOnce,
    /// The same, but an outage of a control channel causes this fault too. The page is left out
    /// for proxies that got the fault during an outage, which has its own page.
    PagesOnceOutsideOutage,
}

/// A page that follows from a fault when it becomes urgent.
pub struct Page {
    /// The alert is `Xdscope<name>`.
    pub name: &'static str,
    pub summary: &'static str,
    /// Its entry in the runbook.
    pub advice: &'static str,
}

/// An entry in the runbook, in Markdown.
pub struct Runbook {
    pub meaning: &'static str,
    /// Shell commands that show more. `NAME` and `NS` stand for the pod and its namespace.
    pub commands: &'static [&'static str],
    pub fixes: &'static [&'static str],
}
