//! Which filter chain takes the connection.
//!
//! Envoy narrows the chains by one criterion at a time, keeps only the most specific at each
//! step, and never goes back: a chain for the right port with the wrong protocol hides the rest.

use std::net::IpAddr;

use ipnet::IpNet;
use xdscope_core::istio;

use super::chain::{Chain, LinkKind, Step, Stop};
use super::connection::Connection;
use super::inspection::{self, Inspected};
use super::listener::Arrival;
use super::request::{Request, Scheme};
use super::termination::Termination;
use super::{matcher, nearest};
use crate::formats::json::{Json, Object};
use crate::proxy::index::istio_source;
use crate::redact::Place;

const CRITERIA: [&str; 9] = [
    "destination_port",
    "prefix_ranges",
    "server_names",
    "transport_protocol",
    "application_protocols",
    "direct_source_prefix_ranges",
    "source_type",
    "source_prefix_ranges",
    "source_ports",
];

/// A chain, and its `filter_chain_match`.
type Candidate<'a> = (Json<'a>, Object<'a>);

pub fn select<'a>(
    arrival: &Arrival<'a>,
    request: &Request,
    chain: &mut Chain,
) -> Step<Connection<'a>> {
    let listener = &arrival.listener;
    let chains = listener.get("filter_chains").items();
    let mut candidates: Vec<Candidate<'a>> =
        chains.map(|json| (json, json.get("filter_chain_match").object())).collect();
    narrow(&mut candidates, "destination_port", |port| {
        (port.number() == Some(request.port)).then_some(0)
    });
    let takes_tls = |(_, rule): &Candidate<'_>| rule.get("transport_protocol").text() == "tls";
    let takes_only_tls = !candidates.is_empty() && candidates.iter().all(takes_tls);
    // Unless it is known how the client sends, it is a sidecar that uses mutual TLS where it can.
    let adapts = request.wire.is_none() && request.options.inbound && !request.options.plaintext;
    let mutual = request.is_from_the_mesh() || (adapts && candidates.iter().any(takes_tls));
    if !mutual {
        inspection::check_waiting(listener, request, chain)?;
    }
    let seen = Inspected::of(listener, request, mutual);
    let found = match listener.has("filter_chain_matcher") {
        true => Ok(by_matcher(arrival, &seen, request, chain)?),
        false => narrow_further(&mut candidates, arrival.ip, &seen, request)
            .map(|()| candidates.first().map(|(json, rule)| (*json, describe(rule)))),
    };
    let found = found.or_else(|why| chain.undecided(LinkKind::FilterChain, "", why))?;

    let arriving = match (mutual, request.scheme) {
        (true, _) => "mutual TLS from the mesh",
        (false, Scheme::Https) => "TLS",
        (false, Scheme::Http) => "plain HTTP",
        (false, Scheme::Tcp) => "plain TCP",
    };
    let (selected, rule) = match found {
        Some(found) => found,
        None if listener.has("default_filter_chain") => {
            (listener.get("default_filter_chain"), "the default chain".to_owned())
        }
        None => {
            let is_sidecar = listener.get("name").text() == istio::VIRTUAL_INBOUND;
            let (cause, object) = match is_sidecar && takes_only_tls && !mutual {
                true => (
                    ", which takes only mutual TLS (PeerAuthentication STRICT)".to_owned(),
                    "PeerAuthentication",
                ),
                false => (near_miss(arrival, &seen), ""),
            };
            let why =
                format!("none matches {arriving} to port {}{cause}; Envoy closes it", request.port);
            chain.fail(LinkKind::FilterChain, "", why).object = object.to_owned();
            return Err(Stop);
        }
    };
    let (name, tls) = (selected.get("name").text(), Termination::of(selected));
    let is_from_mesh = mutual || (adapts && tls.is_possible);
    if let Some(why) = tls.refuses(request, is_from_mesh) {
        let link = chain.fail(LinkKind::FilterChain, &name, why);
        if listener.get("name").text() == istio::VIRTUAL_INBOUND {
            link.object = "PeerAuthentication".to_owned();
        }
        return Err(Stop);
    }
    chain.pass(LinkKind::FilterChain, &name, format!("{rule}; for {arriving}")).virtual_service =
        istio::virtual_service(&istio_source(&selected.object()));
    Ok(Connection {
        filter_chain: selected,
        destination: arrival.ip,
        has_original_destination: arrival.is_redirected,
        server_name: (!is_from_mesh || request.handshake.is_some()).then_some(seen.server_name),
        ends_tls: tls.is_possible && (is_from_mesh || request.scheme != Scheme::Http),
        asks_for_certificate: is_from_mesh || tls.asks_for_certificate,
        is_from_mesh,
    })
}

/// With a matcher, Envoy ignores every chain's own `filter_chain_match`.
fn by_matcher<'a>(
    arrival: &Arrival<'a>,
    seen: &Inspected,
    request: &Request,
    chain: &mut Chain,
) -> Step<Option<(Json<'a>, String)>> {
    let tree = arrival.listener.get("filter_chain_matcher");
    let name = match matcher::action(tree, &|input| seen.input(input, arrival.ip, request)) {
        Ok(Some(action)) => matcher::chain_name(action),
        Ok(None) => return Ok(None),
        Err(what) => {
            return chain.undecided(LinkKind::FilterChain, "", format!("cannot evaluate {what}"));
        }
    };
    let mut chains = arrival.listener.get("filter_chains").items();
    match chains.find(|chain| chain.get("name").text() == name) {
        Some(named) => Ok(Some((named, "by the listener's matcher".to_owned()))),
        // Not even the default chain takes it then.
        None => {
            let name = Place::of_name().shown(&name);
            let why = format!("the matcher names {name}, which does not exist; Envoy closes it");
            chain.broken(LinkKind::FilterChain, "", why)
        }
    }
}

fn near_miss(arrival: &Arrival<'_>, seen: &Inspected) -> String {
    if let Some(ip) = arrival.ip.filter(|_| arrival.listener.has("filter_chain_matcher")) {
        return format!(" of {ip}");
    }
    let chains = arrival.listener.get("filter_chains").items();
    let names = chains.flat_map(|it| it.get("filter_chain_match").get("server_names").items());
    let near = nearest::typo(&seen.server_name, names.map(|name| (name.text(), ())));
    let near = near.filter(|(name, ())| *name != seen.server_name);
    match near {
        Some((name, ())) => format!(", and the nearest server name is {name}"),
        None if seen.server_name.is_empty() => String::new(),
        None => format!(" with the server name {}", seen.server_name),
    }
}

fn describe(rule: &Object<'_>) -> String {
    let used: Vec<&str> = CRITERIA.into_iter().filter(|key| is_set(rule.get(key))).collect();
    if used.is_empty() { "matches anything".to_owned() } else { format!("by {}", used.join(", ")) }
}

fn is_set(criterion: Json<'_>) -> bool {
    match criterion.is_array() {
        true => criterion.items().next().is_some(),
        false => criterion.exists() && !matches!(criterion.source(), "\"\"" | "\"ANY\""),
    }
}

/// Keeps the chains whose `key` fits best or, where none fits, those that do not have it.
fn narrow(candidates: &mut Vec<Candidate<'_>>, key: &str, fit: impl Fn(Json<'_>) -> Option<usize>) {
    let rank = |(_, rule): &Candidate<'_>| match rule.get(key) {
        criterion if !is_set(criterion) => Some(0),
        list if list.is_array() => Some(list.items().filter_map(&fit).max()?.saturating_add(1)),
        single => Some(fit(single)?.saturating_add(1)),
    };
    let best = candidates.iter().filter_map(rank).max();
    candidates.retain(|candidate| best.is_some() && rank(candidate) == best);
}

fn narrow_further(
    candidates: &mut Vec<Candidate<'_>>,
    destination: Option<IpAddr>,
    seen: &Inspected,
    request: &Request,
) -> Result<(), String> {
    narrow_by_address(candidates, "prefix_ranges", destination, "--ip")?;
    narrow(candidates, "server_names", |name| {
        let name = name.text().to_ascii_lowercase();
        match name.strip_prefix('*') {
            Some(suffix) => seen.server_name.ends_with(suffix).then_some(suffix.len()),
            None => (name == seen.server_name).then_some(usize::MAX),
        }
    });
    narrow(candidates, "transport_protocol", |name| (name.text() == seen.transport).then_some(0));
    narrow(candidates, "application_protocols", |name| {
        seen.protocols.iter().rev().position(|offered| name.text() == **offered)
    });
    let source = request.options.source_ip;
    narrow_by_address(candidates, "direct_source_prefix_ranges", source, "--source-ip")?;
    let uses = |candidates: &[Candidate<'_>], key| candidates.iter().any(|c| is_set(c.1.get(key)));
    if uses(candidates, "source_type") {
        let source = source.ok_or("cannot evaluate source_type; give --source-ip")?;
        let is_local = source.is_loopback() || Some(source) == destination;
        narrow(candidates, "source_type", |kind| {
            ((kind.text() == "EXTERNAL") != is_local).then_some(0)
        });
    }
    narrow_by_address(candidates, "source_prefix_ranges", source, "--source-ip")?;
    if uses(candidates, "source_ports") {
        return Err("cannot evaluate source_ports: the client's port is not known".to_owned());
    }
    Ok(())
}

fn narrow_by_address(
    candidates: &mut Vec<Candidate<'_>>,
    key: &str,
    ip: Option<IpAddr>,
    flag: &str,
) -> Result<(), String> {
    let length = |range: Json<'_>| range.get("prefix_len").number::<u8>().unwrap_or_default();
    let mut ranges = candidates.iter().flat_map(|(_, rule)| rule.get(key).items());
    if ip.is_none() && ranges.any(|range| length(range) > 0) {
        return Err(format!("cannot evaluate {key} without the address; give {flag}"));
    }
    // To Envoy a chain with no ranges is one for 0.0.0.0/0 and ::/0.
    let rank = |(_, rule): &Candidate<'_>| {
        let fitting = rule.get(key).items().filter(|range| {
            let prefix = range.get("address_prefix").text().parse().ok();
            let network = prefix.and_then(|prefix| IpNet::new(prefix, length(*range)).ok());
            network.is_some_and(|network| ip.is_none_or(|ip| network.contains(&ip)))
        });
        if is_set(rule.get(key)) { fitting.map(length).max() } else { Some(0) }
    };
    let best = candidates.iter().filter_map(rank).max();
    candidates.retain(|candidate| best.is_some() && rank(candidate) == best);
    Ok(())
}
