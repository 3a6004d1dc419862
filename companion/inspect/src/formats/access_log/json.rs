//! The JSON formats. Envoy has no default one, but Istio, Envoy Gateway, Contour and Consul all
//! name a field after the operator that fills it.

use std::borrow::Cow;

use super::{Exchange, cluster_name, stated};
use crate::formats::json::{Json, Object};
use crate::formats::parse_timestamp;

/// A longer value is a document, and parsing it here would cost a pass over it.
const MAX_BYTES: usize = 256 << 10;

pub fn parse(line: &str) -> Option<Exchange<'_>> {
    if line.len() > MAX_BYTES || !line.contains("\"response_flags\"") {
        return None;
    }
    let entry = Json::new(line).object();
    let has_key = |key| entry.members().any(|(name, _)| name == key);
    if !has_key("response_flags") || !has_key("response_code") {
        return None;
    }
    let text = |keys: &[&str]| first_text(&entry, keys);
    Some(Exchange {
        started: parse_timestamp(&text(&["start_time", "@timestamp", "timestamp", "time"])),
        duration: entry.get("duration").number(),
        method: text(&["method"]),
        path: text(&["path", "x-envoy-origin-path"]),
        protocol: text(&["protocol"]),
        status: entry.get("response_code").number().unwrap_or(0),
        flags: text(&["response_flags"]),
        details: text(&["response_code_details"]),
        termination: text(&["connection_termination_details"]),
        transport: text(&["upstream_transport_failure_reason"]),
        sent_bytes: entry.get("bytes_sent").number::<u64>() > Some(0),
        authority: text(&["authority", ":authority"]),
        server_name: text(&["requested_server_name"]),
        upstream: text(&["upstream_host"]),
        lacks_connection: has_key("upstream_local_address")
            && text(&["upstream_local_address"]).is_empty(),
        cluster: cluster_name(&text(&["upstream_cluster"])).to_owned().into(),
        destination: text(&["downstream_local_address"]),
        source: text(&["downstream_remote_address"]),
        route: text(&["route_name"]),
    })
}

fn first_text<'a>(entry: &Object<'a>, keys: &[&str]) -> Cow<'a, str> {
    let mut texts = keys.iter().map(|key| entry.get(key).text());
    texts.find(|text| !stated(text).is_empty()).unwrap_or_default()
}
