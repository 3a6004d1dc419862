//! The labels that say where a series comes from, and the names that are derived from them.

use regex::Regex;
use std::fmt;
use std::sync::LazyLock;

use super::selection::unpack;
use super::syntax::extract;

/// A pod's name less the suffixes by which Kubernetes tells replicas apart, as the first group. A
/// target that is only an address is the second.
pub const WORKLOAD_OF_POD: &str =
    "(.*?[A-Za-z].*?)(?:(?:-[bcdfghjklmnpqrstvwxz0-9]{5,10})?-[^-]+|[0-9.:]*)|(.*)";

pub fn workload_of(pod: &str) -> &str {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(&format!("^(?:{WORKLOAD_OF_POD})$")).expect("a valid regex"));
    NAME.captures(pod).and_then(|found| found.get(1)).map_or(pod, |name| name.as_str())
}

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

    /// Whether a target label has this name, so that a scrape renames ours.
    pub fn has(&self, label: &str) -> bool {
        [&self.namespace, &self.pod, &self.cluster]
            .into_iter()
            .chain(&self.kept)
            .any(|own| own == label)
    }

    fn after_kept<'a>(&'a self, labels: &[&'a str]) -> Vec<&'a str> {
        self.kept.iter().map(String::as_str).chain(labels.iter().copied()).collect()
    }

    /// One series for each proxy and these labels of xdscope's, however often it is scraped.
    pub fn each(&self, labels: &[&str], series: &str) -> String {
        format!("max by ({}) ({})", self.keeping(labels), unpack(series, labels))
    }

    /// One series for each proxy that istiod's series name, and these labels. Their `node` is
    /// `pod.namespace`, and their own pod and namespace are istiod's.
    pub fn of_istiod_node(&self, series: &str, labels: &[&str]) -> String {
        let nodes = format!("group by ({}, node) ({series})", self.in_cluster(labels));
        let with_pod = extract(&nodes, &self.pod, "node", "(.*)[.][^.]*");
        extract(&with_pod, &self.namespace, "node", ".*[.]([^.]*)")
    }
}
