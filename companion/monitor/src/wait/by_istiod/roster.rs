//! The proxies to wait for. istiod lists only those that are connected to it, so the API server and
//! Prometheus are asked for the others.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use xdscope_inspect::fetch::istiod::Roll;
use xdscope_inspect::fetch::{ISTIO_CONTAINER, Kubectl, pod_list};

use crate::api::ProxyName;
use crate::wait::edit::ANSWER_WITHIN;
use crate::wait::scraped::Scraped;

#[derive(Default)]
pub struct Roster {
    /// Each with what it shares with its replicas, if its pod was listed.
    pub proxies: BTreeMap<ProxyName, Option<String>>,
    /// Why proxies that have lost istiod could not be looked for.
    pub unlisted: Option<String>,
}

impl Roster {
    pub fn read(
        roll: Option<&Roll>,
        context: Option<&str>,
        scraped: Option<&Scraped<'_>>,
    ) -> Result<Self> {
        let advice = "give the right to list pods in all namespaces, or --prometheus";
        let kubectl = Kubectl { namespace: None, context, timeout: ANSWER_WITHIN, advice };
        let listed = pod_list::list(&kubectl, &["--all-namespaces"]);
        let unlisted =
            listed.as_ref().err().filter(|_| scraped.is_none()).map(|e| format!("{e:#}"));
        let has_list = listed.is_ok();

        let (mut pods, mut ending) = (BTreeMap::new(), BTreeSet::new());
        for pod in listed.unwrap_or_default() {
            let id = format!("{}.{}", pod.name, pod.namespace);
            let is_proxy = |name: &String| name == ISTIO_CONTAINER && pod.app != "istiod";
            if pod.is_ending {
                ending.insert(id);
            } else if pod.containers.iter().any(is_proxy) && !pod.unstarted.iter().any(is_proxy) {
                pods.insert(id, pod.likeness);
            }
        }
        let mut names = match scraped {
            Some(scraped) => scraped.proxies(scraped.now()?)?,
            None => BTreeSet::new(),
        };
        names.retain(|name| !name.pod.is_empty());
        // istiod may serve other clusters too, whose names are not those of the cluster label.
        let is_narrowed = scraped.is_some_and(|scraped| scraped.cluster.is_some()) && has_list;
        let connected = roll.into_iter().filter(|_| !is_narrowed).flat_map(Roll::proxies);
        let scraped_ids: BTreeSet<String> = names.iter().map(ProxyName::id).collect();
        for id in
            pods.keys().map(String::as_str).chain(connected).filter(|id| !scraped_ids.contains(*id))
        {
            let (pod, namespace) = id.rsplit_once('.').unwrap_or((id, ""));
            names.insert(ProxyName {
                cluster: String::new(),
                namespace: namespace.into(),
                pod: pod.into(),
            });
        }
        let running = names.into_iter().filter(|name| !ending.contains(&name.id()));
        let with_likeness = |name: ProxyName| {
            let likeness = pods.get(&name.id()).cloned();
            (name, likeness)
        };
        Ok(Self { proxies: running.map(with_likeness).collect(), unlisted })
    }
}
