//! The filters that a request passes before it is sent on. One that may refuse or reroute it is
//! either evaluated or named as not evaluated.

use super::chain::{Chain, LinkKind, Step};
use super::config::Config;
use super::rbac::{self, Caller};
use crate::formats::json::{Json, Object};
use crate::proxy::index::Filter;
use crate::wording::verdict::Verdict;

/// Packages of filters that only observe a request, or change nothing that decides its fate.
const HARMLESS_TYPES: [&str; 20] = [
    "router",
    "cors",
    "grpc_stats",
    "grpc_web",
    "grpc_http1_bridge",
    "compressor",
    "decompressor",
    "buffer",
    "tap",
    "alpn",
    "set_filter_state",
    "set_metadata",
    "header_to_metadata",
    "stateful_session",
    "dynamic_forward_proxy",
    "sni_dynamic_forward_proxy",
    "custom_response",
    "mongo_proxy",
    "mysql_proxy",
    "postgres_proxy",
];
/// The same by name, for Istio's own filters and xdscope's, which have had several types.
const HARMLESS_NAMES: [&str; 8] = [
    "istio.stats",
    "istio.stackdriver",
    "istio.alpn",
    "istio_authn",
    "metadata_exchange",
    "peer_metadata",
    "istio.attributegen",
    "xdscope",
];

/// A network filter that comes before the chain's last one.
pub fn pass_network(filter: &Filter<'_>, caller: &Caller<'_>, chain: &mut Chain) -> Step<()> {
    if filter.is("RBAC") {
        return rbac::evaluate(&filter.settings, caller, chain);
    }
    note_unless_harmless(filter, chain);
    Ok(())
}

/// `levels` are the route, its virtual host and its table, each of which may override a filter.
pub fn pass_http<'a>(
    config: &Config<'a>,
    manager: &Object<'a>,
    levels: [&Object<'a>; 3],
    caller: &Caller<'_>,
    chain: &mut Chain,
) -> Step<()> {
    for entry in manager.get("http_filters").items() {
        let name = entry.get("name").text();
        let overriding = levels.iter().find_map(|level| override_at(level, &name));
        let is_disabled = overriding.map_or(entry.get("disabled"), |o| o.get("disabled")).is_true();
        if is_disabled {
            continue;
        }
        // `FilterConfig` only wraps an override, to say whether the filter is on.
        let overriding = overriding.map(|o| match o.object().type_name().as_str() {
            "FilterConfig" => o.get("config"),
            _ => o,
        });
        let overriding = overriding.filter(|o| o.get("@type").exists()).map(Json::object);
        let filter = Filter { name, ..config.proxy.index().filter(entry) };
        if filter.is("RBAC") {
            let own = overriding.map(|per_route| per_route.get("rbac").object());
            rbac::evaluate(own.as_ref().unwrap_or(&filter.settings), caller, chain)?;
        } else if filter.is("HTTPFault") || filter.is("Fault") {
            note_injected_abort(&filter, overriding.as_ref().unwrap_or(&filter.settings), chain);
        } else {
            note_unless_harmless(&filter, chain);
        }
    }
    Ok(())
}

fn override_at<'a>(level: &Object<'a>, filter_name: &str) -> Option<Json<'a>> {
    let overrides = level.get("typed_per_filter_config").object();
    overrides.members().find(|(name, _)| *name == filter_name).map(|(_, settings)| settings)
}

fn note_injected_abort(filter: &Filter<'_>, settings: &Object<'_>, chain: &mut Chain) {
    let abort = settings.get("abort");
    if abort.get("percentage").get("numerator").number::<u32>().is_some_and(|share| share > 0) {
        let status = abort.get("http_status").number::<u16>();
        let status = status.map_or("an error".to_owned(), |status| status.to_string());
        let detail = format!("a fault is injected, so some or all requests get {status}");
        chain.add(LinkKind::Filter, &filter.name, Verdict::Warn, detail);
    }
}

fn note_unless_harmless(filter: &Filter<'_>, chain: &mut Chain) {
    let is_harmless = filter.kind.split('.').any(|package| HARMLESS_TYPES.contains(&package))
        || HARMLESS_NAMES.iter().any(|name| filter.name.contains(name));
    if !is_harmless {
        chain.add(
            LinkKind::Filter,
            &filter.name,
            Verdict::Unknown,
            "not evaluated; it may refuse or reroute the request",
        );
    }
}
