//! `/clusters` and `/listeners` as text, the cheapest forms for Envoy to render.

use std::io::BufRead;

use super::error::Error;
use crate::collections::Map;
use crate::snapshot::Hosts;
use crate::wire::lines::for_each_line;

/// Splits at the last `::`. Names and IPv6 addresses may hold one too; keys and values do not.
fn split_last(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let at = line.windows(2).rposition(|pair| pair == b"::")?;
    Some((line.get(..at)?, line.get(at..)?.get(2..)?))
}

/// Takes a line of `/clusters` apart. It is `OWNER::KEY::VALUE`, and the owner is a cluster, alone
/// or with a host or a priority after it.
pub fn split_line(line: &[u8]) -> Option<[&[u8]; 3]> {
    let (rest, value) = split_last(line)?;
    split_last(rest).map(|(owner, key)| [owner, key, value])
}

/// Whether a host with these `health_flags` gets traffic in the ordinary way.
pub fn is_healthy(health_flags: &str) -> bool {
    let mut flags = health_flags.split('/').filter(|flag| !flag.is_empty());
    flags.all(|flag| {
        flag == "healthy" || flag == "pending_dynamic_removal" || flag.starts_with("degraded")
    })
}

/// Reads `/clusters`. Each cluster's `added_via_api` line comes before its hosts.
pub fn clusters(input: &mut dyn BufRead) -> Result<Map<String, Hosts>, Error> {
    let mut clusters = Map::new();
    let mut current: Option<(String, Hosts)> = None;
    let mut has_text = false;
    for_each_line(input, &mut |line| {
        has_text |= !line.is_empty();
        let Some([owner, key, value]) = split_line(line) else { return };
        if key == b"added_via_api" {
            let name = String::from_utf8_lossy(owner).into_owned();
            clusters.extend(current.replace((name, Hosts::default())));
        } else if let Some((_, hosts)) = &mut current {
            add_host_line(hosts, key, value);
        }
    });
    clusters.extend(current);
    if has_text && clusters.is_empty() {
        return Err(Error::NotA("the output of /clusters"));
    }
    Ok(clusters)
}

fn add_host_line(hosts: &mut Hosts, key: &[u8], value: &[u8]) {
    let counter = match key {
        b"health_flags" => return hosts.add(is_healthy(&String::from_utf8_lossy(value))),
        b"cx_active" => &mut hosts.counters.cx_active,
        b"cx_connect_fail" => &mut hosts.counters.cx_connect_fail,
        b"rq_active" => &mut hosts.counters.rq_active,
        b"rq_total" => &mut hosts.counters.rq_total,
        _ => return,
    };
    *counter = counter.saturating_add(String::from_utf8_lossy(value).parse().unwrap_or_default());
}

/// Reads `/listeners` as pairs of a name and a bound address; a name comes once per address.
pub fn listener_addresses(input: &mut dyn BufRead) -> Result<Vec<(String, String)>, Error> {
    let (mut listeners, mut has_text) = (Vec::new(), false);
    for_each_line(input, &mut |line| {
        has_text |= !line.is_empty();
        let line = String::from_utf8_lossy(line);
        // An IPv6 listener has `::` in both its name and its address, as in `::_80::[::]:80`.
        let split = line.rfind("::[").or_else(|| line.rfind("::"));
        if let Some((name, address)) = split.and_then(|at| line.split_at_checked(at)) {
            listeners.push((name.to_owned(), address.trim_start_matches(':').to_owned()));
        }
    });
    if has_text && listeners.is_empty() {
        return Err(Error::NotA("the output of /listeners"));
    }
    Ok(listeners)
}
