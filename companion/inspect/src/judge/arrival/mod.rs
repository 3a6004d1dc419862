//! Whether a live pod runs what istiod would now give a new pod of its workload, as `wait` asks.

mod blind_spots;
mod endpoints;

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash as _, Hasher as _};
use std::rc::Rc;

use anyhow::Result;
use xdscope_core::checks::cluster_lost_endpoints::with_endpoints;
use xdscope_core::istio::{self, ClusterName};
use xdscope_core::settings::Settings;

pub use self::blind_spots::BlindSpot;
use super::Facts;
use super::held_back::{self, HeldBack};
use super::restart::{Unapplied, UnappliedState, Versions};
use super::routes::owner::{self, Owner};
use super::routes::{shadow, tables};
use crate::diagnose::checks::{route_empty_subset, route_missing_cluster};
use crate::diff::digest;
use crate::fetch::Pod;
use crate::fetch::istiod::{Extras, Istiods, ProxyStatus, as_dump};
use crate::formats::json::Json;
use crate::proxy::Proxy;
use crate::proxy::index::{Index, ResourceKind, ResourceState, istio_source};
use crate::wording::verdict::Verdict;

const WITH_VERSIONS: [ResourceKind; 3] =
    [ResourceKind::Listener, ResourceKind::RouteConfig, ResourceKind::Cluster];

/// The mark of a route that istiod made of an object.
const WRITTEN: &str = "/virtual-service/";

/// What one pod runs.
pub struct Running {
    proxy: Proxy,
    extras: Extras,
}

/// How that compares with what istiod would give it.
#[derive(Clone, Default)]
pub struct Comparison {
    pub unapplied: Vec<Unapplied>,
    pub blind_spots: Vec<BlindSpot>,
    pub dead_ends: Vec<DeadEnd>,
    /// Each route that no request reaches, as its owner and an account.
    pub hidden_routes: Vec<(Owner, String)>,
    /// The clusters that it has, and a new pod would not.
    pub spare_clusters: BTreeSet<String>,
}

/// An HTTP route of a host for which someone wrote one.
pub struct ServedRoute {
    /// As `NAME.NAMESPACE`.
    pub virtual_service: String,
    pub name: String,
    /// Its prefix, path or regex.
    pub path: String,
    pub domains: Rc<[String]>,
}

/// A route whose every request fails.
#[derive(Clone)]
pub struct DeadEnd {
    /// The name of its cluster, or of a Secret that it needs.
    pub target: String,
    /// Whether that is a cluster which does not exist.
    pub is_missing: bool,
    pub account: String,
}

impl Running {
    pub fn read(istiods: &Istiods, pod: &str, namespace: &str, extras: Extras) -> Result<Self> {
        let pod = Pod::sidecar(pod, namespace, istiods.context.as_deref())?;
        let proxy = pod.read_dump(istiods.timeout)?;
        Ok(Self { proxy, extras })
    }

    /// Equal for pods that run the same config in the same locality.
    pub fn digest(&self) -> u64 {
        let kinds = WITH_VERSIONS.into_iter().chain([ResourceKind::Extension]);
        let resources = kinds.flat_map(|kind| self.proxy.index().all(kind));
        let resources = resources.filter(|one| one.state != ResourceState::Draining);
        let mut parts: Vec<_> = resources.map(|one| (one.state, digest(one.body))).collect();
        parts.sort_unstable();
        let mut hasher = DefaultHasher::new();
        (parts, digest(self.proxy.index().bootstrap().get("node").get("locality")))
            .hash(&mut hasher);
        self.extras.endpoints.then(|| endpoints::all(self.proxy.index())).hash(&mut hasher);
        hasher.finish()
    }

    /// Asks the replica that the pod is connected to.
    pub fn compare(&self, istiods: &Istiods, status: &ProxyStatus) -> Result<Comparison> {
        let (proxy, running) = (&self.proxy, self.proxy.index());
        let mut config = istiods.new_pod_config(status, running, self.extras)?;
        let mut blind_spots = blind_spots::rewrite_as_the_agent_does(&mut config);
        let wanted = &Index::of_dumps(&[as_dump(config, &[])]);
        blind_spots.extend(blind_spots::find(running, wanted));

        let versions = Versions { proxy, wanted, status: Some(status), is_seen_twice: false };
        let kinds = WITH_VERSIONS.into_iter();
        let kinds = kinds.chain(self.extras.extensions.then_some(ResourceKind::Extension));
        let mut unapplied: Vec<_> = kinds.flat_map(|kind| versions.unapplied(kind)).collect();
        unapplied.extend(endpoints::unapplied(running, wanted));
        for kind in WITH_VERSIONS {
            let warming = running.all(kind).filter(|one| one.state == ResourceState::Warming);
            unapplied
                .extend(warming.map(|one| Unapplied::new(kind, one.name, UnappliedState::Warming)));
        }
        let clusters = |index: &Index| -> BTreeSet<String> {
            index.all(ResourceKind::Cluster).map(|one| one.name.to_owned()).collect()
        };
        let spare_clusters = &clusters(running) - &clusters(wanted);
        let hidden = shadow::all(proxy)
            .map(|(_, one)| one)
            .filter(|one| one.is_certain && !one.acts_alike());
        let hidden_routes =
            hidden.filter_map(|one| Some((owner::of(&one.route)?, one.account()))).collect();
        let dead_ends = self.dead_ends();
        Ok(Comparison { unapplied, blind_spots, dead_ends, hidden_routes, spare_clusters })
    }

    pub fn served_routes(&self) -> Vec<ServedRoute> {
        let mut served = Vec::new();
        let hosts = tables::virtual_hosts(self.proxy.index(), |table| table.mentions(WRITTEN));
        for (_, host) in hosts.filter(|(_, host)| host.mentions(WRITTEN)) {
            let domains: Rc<[String]> =
                host.get("domains").items().map(|one| one.text().into()).collect();
            served.extend(host.get("routes").items().map(Json::object).map(|route| ServedRoute {
                virtual_service: istio::virtual_service(&istio_source(&route)),
                name: route.get("name").text().into(),
                path: tables::path_of(&route.get("match").object()).unwrap_or_default().1,
                domains: Rc::clone(&domains),
            }));
        }
        served
    }

    /// The hosts to which a route sends traffic, at a port where they have no healthy endpoint.
    pub fn idle_hosts(&self) -> BTreeSet<&str> {
        let loaded = tables::loaded_clusters(&self.proxy);
        let (mut wanted, mut served) = (BTreeSet::new(), BTreeSet::new());
        for (cluster, endpoints) in with_endpoints(&self.proxy.snapshot).unwrap_or_default() {
            let host = ClusterName::parse(&cluster.name).map(|name| (name.host, name.port));
            wanted.extend(host.filter(|_| loaded.contains(&cluster.name)));
            served.extend(host.filter(|_| endpoints.healthy > 0));
        }
        wanted.difference(&served).map(|(host, _)| *host).collect()
    }

    fn dead_ends(&self) -> Vec<DeadEnd> {
        let facts = Facts::of(&self.proxy, Settings::default().rotation_overdue_ratio);
        let checks = [(&route_missing_cluster::CHECK, true), (&route_empty_subset::CHECK, false)];
        let of_check = checks.map(|(check, is_missing)| {
            let findings = check.run(&facts).findings.into_iter();
            findings.filter(|finding| finding.verdict == Verdict::Fail).map(move |finding| {
                DeadEnd {
                    target: finding.subject.unwrap_or_default(),
                    is_missing,
                    account: finding.message,
                }
            })
        });
        let secrets = held_back::of(&self.proxy, ResourceKind::Secret).into_iter();
        let secrets = secrets.filter_map(|(resource, state)| {
            let name = resource.split_once("://")?.1.rsplit('/').next()?;
            let state = if state == HeldBack::Warming { "has not come" } else { "was refused" };
            Some(DeadEnd {
                target: name.trim_end_matches("-cacert").to_owned(),
                is_missing: false,
                account: format!(
                    "secret {resource} {state}, so no TLS handshake that needs it works"
                ),
            })
        });
        of_check.into_iter().flatten().chain(secrets).collect()
    }
}
