//! How many resources the proxy has in each state, static ones included.

use std::collections::HashSet;

use crate::proxy::Proxy;

/// A state and its count; `None` for not seen.
pub type Counts = Vec<(&'static str, Option<u64>)>;

fn length<T>(list: Option<&Vec<T>>) -> Option<u64> {
    list.map(|list| list.len() as u64)
}

fn count(items: Option<impl Iterator>) -> Option<u64> {
    items.map(|items| items.count() as u64)
}

/// The dump where there is one, else whichever other document shows the figure.
pub fn by_type(proxy: &Proxy) -> [(&'static str, Counts); 6] {
    let snapshot = &proxy.snapshot;
    let states = snapshot.listener_states.as_ref();
    let gauge = |state| proxy.stat(&format!("listener_manager.total_listeners_{state}"));
    let bound = (proxy.listener_addresses.as_ref())
        .map(|all| all.iter().map(|(name, _)| name).collect::<HashSet<_>>().len() as u64);
    let listeners = vec![
        ("active", count(snapshot.active_listeners()).or(gauge("active")).or(bound)),
        ("warming", length(states.map(|states| &states.warming)).or(gauge("warming"))),
        ("draining", states.map(|states| states.draining as u64).or(gauge("draining"))),
    ];
    let active = count(snapshot.active_clusters())
        .or(proxy.stat("cluster_manager.active_clusters"))
        .or(count(snapshot.hosts.as_ref().map(|hosts| hosts.iter())));
    let warming = length(snapshot.warming_clusters.as_ref())
        .or(proxy.stat("cluster_manager.warming_clusters"));
    let tables = || {
        let (from_rds, inline) = (snapshot.route_configs.as_ref()?, &snapshot.static_route_configs);
        // Listeners alone can show that no table comes from RDS, but not how many are inline.
        (inline.is_some() || !from_rds.is_empty())
            .then(|| from_rds.iter().chain(inline.iter().flatten()))
    };
    let hosts = || Some(tables()?.flat_map(|table| &table.virtual_hosts));
    let secrets = vec![
        ("active", count(snapshot.active_secrets())),
        ("warming", length(snapshot.warming_secrets.as_ref())),
    ];
    [
        ("listener", listeners),
        ("cluster", vec![("active", active), ("warming", warming)]),
        ("route_config", vec![("active", count(tables()))]),
        ("virtual_host", vec![("active", count(hosts()))]),
        ("route", vec![("active", count(hosts().map(|all| all.flat_map(|host| &host.routes))))]),
        ("secret", secrets),
    ]
}
