//! The filters that a request passes before it is sent on. One that may refuse or reroute it is
//! either evaluated or named as not evaluated.

mod fault;
mod jwt;
mod opaque;
mod rate_limit;
mod token;

use serde_json::{Map, Value};
use xdscope_core::istio;

use self::jwt::{Authentication, Status};
use self::opaque::Script;
use super::chain::{Chain, LinkKind, Step, Stop};
use super::config::Config;
use super::connection::Connection;
use super::rbac::{self, Caller};
use super::request::Request;
use crate::formats::json::{Json, Object};
use crate::judge::extensions;
use crate::proxy::index::{Filter, istio_source};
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
pub fn pass_network(
    config: &Config<'_>,
    filter: &Filter<'_>,
    caller: &Caller<'_>,
    chain: &mut Chain,
) -> Step<()> {
    pass(config, filter, Some(&filter.settings), caller, chain)
}

/// `levels` are the route, its virtual host and its table, each of which may override a filter.
/// Returns whether Istio's ALPN filter was among them.
pub fn pass_http<'a>(
    config: &Config<'a>,
    manager: &Object<'a>,
    levels: [&Object<'a>; 3],
    connection: &Connection<'_>,
    request: &mut Request,
    chain: &mut Chain,
) -> Step<bool> {
    let (mut claims, mut picked_by, mut overrides_alpn) = (Some(Map::new()), None, false);
    let drops_parameters = levels[2].get("ignore_path_parameters_in_path_matching").is_true();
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
        let overriding = overriding.filter(|o| o.get("@type").exists());
        let overriding = overriding.map(|o| o.get("value").or(o).object());
        let filter = Filter { name, ..config.proxy.index().filter(entry) };
        overrides_alpn |= filter.name == "istio.alpn";
        if filter.is("JwtAuthentication") {
            let found = authenticate(config, &filter, overriding.as_ref(), request, chain)?;
            claims =
                claims.zip(found).map(|(known, found)| known.into_iter().chain(found).collect());
            continue;
        } else if filter.kind.contains("grpc_http1_reverse_bridge") {
            request.set_header("content-type", &filter.settings.get("content_type").text());
            continue;
        }
        let (claims, manager) = (claims.as_ref(), Some(manager));
        let caller = Caller { connection, request, manager, claims, drops_parameters };
        let settings = overriding.as_ref().unwrap_or(&filter.settings);
        let first = chain.links.len();
        let result = if filter.is("RBAC") {
            let own = overriding.as_ref().map(|per_route| per_route.get("rbac").object());
            let settings = own.as_ref().unwrap_or(&filter.settings);
            picked_by = rbac::picks_for_authorizer(settings, &caller);
            pass(config, &filter, Some(settings), &caller, chain)
        } else if filter.settings.has("filter_enabled_metadata") {
            match picked_by.take() {
                Some(None) => Ok(()),
                Some(Some(policy)) => pass(config, &filter, Some(settings), &caller, chain)
                    .inspect_err(|_| blame(chain, first, format!("AuthorizationPolicy {policy}"))),
                None => pass(config, &filter, None, &caller, chain),
            }
        } else {
            pass(config, &filter, Some(settings), &caller, chain)
        };
        let is_the_routes_fault =
            filter.is("HTTPFault") && override_at(levels[0], &filter.name).is_some();
        if let Some(link) = chain.links.get_mut(first).filter(|_| is_the_routes_fault) {
            link.virtual_service = istio::virtual_service(&istio_source(levels[0]));
        }
        result?;
    }
    Ok(overrides_alpn)
}

fn blame(chain: &mut Chain, position: usize, object: String) {
    if let Some(link) = chain.links.get_mut(position) {
        link.object = object;
    }
}

/// `settings` are those in force on the route, or `None` where the filter may not run at all.
fn pass(
    config: &Config<'_>,
    filter: &Filter<'_>,
    settings: Option<&Object<'_>>,
    caller: &Caller<'_>,
    chain: &mut Chain,
) -> Step<()> {
    let unevaluated = || note_unless_harmless(filter);
    let judged = match settings {
        None => unevaluated(),
        Some(settings) if filter.is("RBAC") => {
            if !extensions::is_refusing_stand_in(&filter.name, settings) {
                return rbac::evaluate(settings, caller, chain);
            }
            Some((Verdict::Fail, extensions::EFFECT.to_owned()))
        }
        Some(settings) if filter.is("HTTPFault") || filter.is("Fault") => {
            fault::judge(settings, caller.request)
        }
        Some(settings) if filter.is("LocalRateLimit") => {
            rate_limit::judge(config.proxy, settings, caller.manager.is_some())
        }
        Some(settings) if filter.is("Lua") => match opaque::lua(settings) {
            Script::Refuses(status) => {
                Some((Verdict::Fail, format!("its script answers every request with {status}")))
            }
            Script::MayAnswer => {
                chain.leave_undecided();
                Some((Verdict::Unknown, "its script answers some requests itself".to_owned()))
            }
            Script::Other => unevaluated(),
        },
        Some(_) => (opaque::unreachable_service(config.proxy, filter))
            .map(|why| (Verdict::Fail, why))
            .or_else(unevaluated),
    };
    let Some((verdict, detail)) = judged else { return Ok(()) };
    let link = chain.add(LinkKind::Filter, &filter.name, verdict, detail);
    if verdict >= Verdict::Warn {
        // Istio has no other way to add these two.
        let is_patched_in =
            config.proxy.is_istio() && (filter.is("LocalRateLimit") || filter.is("Lua"));
        let patch = is_patched_in.then(|| "EnvoyFilter".to_owned());
        link.object = extensions::owner(&filter.name).or(patch).unwrap_or_default();
    }
    if verdict == Verdict::Fail { Err(Stop) } else { Ok(()) }
}

/// Returns the claims that it found, or `None` where they are not known.
fn authenticate(
    config: &Config<'_>,
    filter: &Filter<'_>,
    per_route: Option<&Object<'_>>,
    request: &mut Request,
    chain: &mut Chain,
) -> Step<Option<Map<String, Value>>> {
    let mut authentication = Authentication::new(config.proxy, &filter.settings, request);
    let why = match authentication.run(per_route) {
        Status::Missing => "the request has no token; Envoy answers 401".to_owned(),
        Status::OtherIssuer(why) | Status::Invalid(why) => why,
        Status::Undecided(what) => {
            let detail = format!("cannot evaluate {what}");
            chain.add(LinkKind::Filter, &filter.name, Verdict::Unknown, detail);
            chain.leave_undecided();
            return Ok(None);
        }
        Status::Accepted => {
            let Authentication { metadata, consumed, is_unverified, .. } = authentication;
            if is_unverified {
                let detail = "the token's signature was not checked";
                chain.add(LinkKind::Filter, &filter.name, Verdict::Unknown, detail);
            } else if !metadata.is_empty() {
                chain.pass(LinkKind::Filter, &filter.name, "the token is valid");
            }
            request.headers.retain(|(name, _)| !consumed.contains(name));
            return Ok(Some(metadata));
        }
    };
    let link = chain.fail(LinkKind::Filter, &filter.name, why);
    if config.proxy.is_istio() {
        link.object = "RequestAuthentication".to_owned();
    }
    Err(Stop)
}

fn override_at<'a>(level: &Object<'a>, filter_name: &str) -> Option<Json<'a>> {
    let overrides = level.get("typed_per_filter_config").object();
    overrides.members().find(|(name, _)| *name == filter_name).map(|(_, settings)| settings)
}

fn note_unless_harmless(filter: &Filter<'_>) -> Option<(Verdict, String)> {
    let is_harmless = filter.kind.split('.').any(|package| HARMLESS_TYPES.contains(&package))
        || HARMLESS_NAMES.iter().any(|name| filter.name.contains(name));
    let detail = "not evaluated; it may refuse or reroute the request";
    (!is_harmless).then(|| (Verdict::Unknown, detail.to_owned()))
}
