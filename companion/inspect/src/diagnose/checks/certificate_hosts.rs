//! Listeners that serve a host with a certificate which does not name it. Envoy does not mind,
//! and clients refuse the connection.

use std::collections::{BTreeSet, HashSet};

use xdscope_core::istio::{is_mesh_trust_bundle, is_workload_secret};

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual, diagnose_only};
use crate::formats::json::Json;
use crate::judge::Facts;
use crate::judge::secrets::{Presented, covers, presented};
use crate::proxy::index::{Index, ResourceKind, filter_chains};
use crate::wording::verdict::Verdict;
use crate::wording::{hints, listing};

pub static CHECK: Check = Check {
    core: diagnose_only!("certificate_hosts", needs: [], searches: [Listeners, Routes]),
    heading: Heading::Certificates,
    title: "a listener's certificate names the hosts that it serves",
    fault: "a listener's certificate does not name a host that it serves",
    blame: Blame::Config,
    manual: Manual {
        fails_when: "",
        warns_when: "a filter chain's certificates do not cover a server name or virtual host of it",
        subjects: "hosts",
    },
    judge,
    healthy: "no host is left out by a certificate that the dump shows",
    next: |proxy| hints::admin(proxy, "certs"),
};

const NAMES_SHOWN: usize = 5;

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let (proxy, index) = (facts.proxy, facts.proxy.index());
    // Mesh peers check an identity and not a host's name.
    let is_the_meshs = |name: &str| is_workload_secret(name) || is_mesh_trust_bundle(name);
    let with_secret =
        proxy.listeners().filter(|l| l.secrets.iter().any(|secret| !is_the_meshs(&secret.name)));
    let with_secret: HashSet<&str> = with_secret.map(|listener| listener.name.as_str()).collect();
    if !with_secret.is_empty() && !facts.secrets.are_all_seen {
        return answer.unseen("the dump's secrets", hints::admin(facts.proxy, "config_dump"));
    }
    let terminating = index.active(ResourceKind::Listener).filter(|listener| {
        with_secret.contains(listener.name) || listener.entry.mentions_key("certificate_chain")
    });
    for listener in terminating {
        let claimed: HashSet<String> =
            filter_chains(listener.body).flat_map(server_names).collect();
        for chain in filter_chains(listener.body) {
            let Some(Presented { secrets, names }) = presented(chain, proxy) else { continue };
            let source = match secrets.as_slice() {
                _ if secrets.iter().any(|name| is_workload_secret(name)) => continue,
                [] => "an inline certificate".to_owned(),
                _ => secrets.join(" with "),
            };
            for host in uncovered(chain, &names, &claimed, index) {
                let message = format!(
                    "{source} does not cover {host}, which {} serves with it: it names {}",
                    listener.name,
                    listing::first(&names, NAMES_SHOWN)
                );
                answer.add(Verdict::Warn, &host, message);
            }
        }
    }
}

fn server_names(chain: Json<'_>) -> impl Iterator<Item = String> {
    let names = chain.get("filter_chain_match").get("server_names").items();
    names.map(|name| name.text().to_ascii_lowercase())
}

/// The chain's server names that no certificate covers. Where those are wildcards or absent, its
/// virtual hosts stand in, except any that another chain of the listener has `claimed`.
fn uncovered(
    chain: Json<'_>,
    names: &[String],
    claimed: &HashSet<String>,
    index: &Index,
) -> BTreeSet<String> {
    let is_covered = |host: &str| match host.strip_prefix('*') {
        Some(suffix) => names.iter().any(|name| name.to_ascii_lowercase().ends_with(suffix)),
        None => covers(names, host),
    };
    // Istio's own server names, as in `outbound_.80_._.pay`, are for routing between proxies.
    let own: Vec<String> = server_names(chain).filter(|name| !name.contains('_')).collect();
    let mut uncovered: BTreeSet<String> =
        own.iter().filter(|name| !is_covered(name)).cloned().collect();
    let suffixes: Vec<&str> = own.iter().filter_map(|name| name.strip_prefix('*')).collect();
    if suffixes.is_empty() && server_names(chain).next().is_some() {
        return uncovered;
    }
    let arrives_here = |host: &String| {
        host.contains('.')
            && !host.ends_with('*')
            && !claimed.contains(host)
            && (suffixes.is_empty() || suffixes.iter().any(|suffix| host.ends_with(suffix)))
    };
    for host in virtual_hosts(chain, index) {
        let domains = host.get("domains").items().map(|domain| domain.text().to_ascii_lowercase());
        let without_port =
            domains.map(|domain| domain.split(':').next().unwrap_or_default().to_owned());
        let domains: Vec<String> = without_port.filter(arrives_here).collect();
        // A virtual host also lists aliases, which need not be on a certificate.
        if !domains.iter().any(|domain| is_covered(domain)) {
            uncovered.extend(domains.into_iter().take(1));
        }
    }
    uncovered
}

fn virtual_hosts<'a>(chain: Json<'a>, index: &'a Index) -> impl Iterator<Item = Json<'a>> {
    chain.get("filters").items().flat_map(|filter| {
        let settings = index.filter(filter).settings;
        let from_rds = index
            .get(ResourceKind::RouteConfig, &settings.get("rds").get("route_config_name").text());
        from_rds
            .map_or(settings.get("route_config"), |table| table.body)
            .get("virtual_hosts")
            .items()
    })
}
