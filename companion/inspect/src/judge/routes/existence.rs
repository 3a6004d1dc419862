//! Whether the proxy has the cluster or the route table that its config names.

use xdscope_core::coverage::Document;

use super::stand_in;
use crate::proxy::Proxy;
use crate::proxy::index::ResourceKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Existence {
    Active,
    /// `/clusters` has it, and its config was not seen.
    Listed,
    Warming,
    Absent,
    /// The files lack it, and may lack some that the proxy has.
    Unseen,
}

pub fn of_cluster(proxy: &Proxy, name: &str) -> Existence {
    if proxy.cluster(name).exists() {
        Existence::Active
    } else if proxy.warming_clusters().iter().any(|warming| warming.name == name) {
        Existence::Warming
    } else if proxy.lists_hosts_of(name) {
        Existence::Listed
    } else if proxy.has_whole(Document::Clusters) || stand_in::absent_cluster(name).is_some() {
        Existence::Absent
    } else {
        Existence::Unseen
    }
}

/// For a table from RDS.
pub fn of_table(proxy: &Proxy, name: &str) -> Existence {
    match proxy.index().get(ResourceKind::RouteConfig, name) {
        Some(_) => Existence::Active,
        None if proxy.has_section(ResourceKind::RouteConfig) => Existence::Absent,
        None => Existence::Unseen,
    }
}
