//! The labels that say where a series comes from, and the names that are derived from them.

use std::fmt;

use xdscope_core::metrics::{Label, Metric};

use super::selection::{PACKED, exported, unpack};
use super::syntax::extract;

/// The label that [`with_service`] adds.
pub const SERVICE: &str = "service";
/// The label that [`ProxyLabels::with_workload`] adds.
pub const WORKLOAD: &str = "workload";

/// The target labels of a proxy. Displays as the list of those that identify it.
#[derive(Clone, Debug)]
pub struct ProxyLabels {
    pub namespace: String,
    pub pod: String,
    pub cluster: String,
    /// Labels that alerts carry for routing, such as a team. They identify nothing.
    pub kept: Vec<String>,
}

impl fmt::Display for ProxyLabels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.and(&[]))
    }
}

impl ProxyLabels {
    /// A label list for joins: those that identify the proxy, then these.
    pub fn and(&self, labels: &[&str]) -> String {
        [&[self.namespace.as_str(), &self.pod, &self.cluster], labels].concat().join(", ")
    }

    /// The same with the kept labels, for a result that an alert may be made from.
    pub fn keeping(&self, labels: &[&str]) -> String {
        self.and(&self.after_kept(labels))
    }

    /// A label list: the cluster, then these.
    pub fn in_cluster(&self, labels: &[&str]) -> String {
        [&[self.cluster.as_str()], labels].concat().join(", ")
    }

    /// A label list: all that an alert is routed by, then these.
    pub fn in_namespace(&self, labels: &[&str]) -> String {
        format!("{}, {}", self.namespace, self.in_cluster(&self.after_kept(labels)))
    }

    fn after_kept<'a>(&'a self, labels: &[&'a str]) -> Vec<&'a str> {
        self.kept.iter().map(String::as_str).chain(labels.iter().copied()).collect()
    }

    /// One series for each proxy and these labels of xdscope's, however often it is scraped.
    pub fn each(&self, labels: &[&str], series: &str) -> String {
        format!("max by ({}) ({})", self.keeping(labels), unpack(series, labels))
    }

    /// Adds up a counter's series for each proxy and these labels. Each scrape is summed on its
    /// own and the largest is taken, so a proxy that is scraped twice counts once.
    pub fn total(&self, counter: &Metric, labels: &[&str], series: &str) -> String {
        self.total_of_unpacked(counter, labels, &unpack(series, labels))
    }

    /// The same for series that already have these labels under their own names.
    pub fn total_of_unpacked(&self, counter: &Metric, labels: &[&str], series: &str) -> String {
        let own = counter.labels.iter().copied().chain([PACKED]);
        let renamed = own.clone().map(exported);
        let others = own.filter(|label| !labels.contains(label)).map(str::to_owned).chain(renamed);
        format!(
            "max by ({}) (sum without ({}) ({series}))",
            self.keeping(labels),
            others.collect::<Vec<_>>().join(", ")
        )
    }

    /// One series for each proxy that istiod's series name, and these labels. Their `node` is
    /// `pod.namespace`, and their own pod and namespace are istiod's.
    pub fn of_istiod_node(&self, series: &str, labels: &[&str]) -> String {
        let nodes = format!("group by ({}, node) ({series})", self.in_cluster(labels));
        let with_pod = extract(&nodes, &self.pod, "node", "(.*)[.][^.]*");
        extract(&with_pod, &self.namespace, "node", ".*[.]([^.]*)")
    }

    /// Adds `workload`: the pod's name, less the suffixes by which Kubernetes tells replicas apart.
    /// A target that is only an address gets the name of its namespace.
    pub fn with_workload(&self, series: &str) -> String {
        let replica_set = "-[bcdfghjklmnpqrstvwxz0-9]{5,10}";
        let name = format!("(.*?[A-Za-z].*?)(?:(?:{replica_set})?-[^-]+|[0-9.:]*)");
        extract(&extract(series, WORKLOAD, &self.namespace, "(.*)"), WORKLOAD, &self.pod, &name)
    }
}

/// Adds `service`: the host in an Istio cluster's name, or else the whole name.
pub fn with_service(series: &str) -> String {
    let host = r"(?:[^|]*[|][^|]*[|][^|]*[|]|outbound_[.][0-9]+_[.][^.]*_[.])?(.+)";
    extract(series, SERVICE, Label::ClusterName.name(), host)
}
