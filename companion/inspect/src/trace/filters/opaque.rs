//! Filters whose verdict comes from a script or another service. Only some of their ways to
//! refuse a request show in the config.

use crate::formats::json::Object;
use crate::judge::endpoints::EndpointState;
use crate::judge::routes::existence::{self, Existence};
use crate::proxy::Proxy;
use crate::proxy::index::Filter;

patterns! {
    RESPONSE = r#":respond\s*\(\s*\{[^}]*:status["']\s*\]\s*=\s*["']?([0-9]{3})"#;
    CONDITION = r"\b(?:if|for|while|return|goto|pcall)\b|--\[\[";
    COMMENT = r"(?m)--(?:[^\[\n].*)?$";
}

/// Why a filter that fails closed cannot ask its service.
pub fn unreachable_service(proxy: &Proxy, filter: &Filter<'_>) -> Option<String> {
    let settings = &filter.settings;
    let fails_closed = match filter.is("RateLimit") {
        true => settings.get("failure_mode_deny").is_true(),
        false => {
            (filter.is("ExtAuthz") || filter.is("ExternalProcessor"))
                && !settings.get("failure_mode_allow").is_true()
        }
    };
    let grpc =
        settings.get("grpc_service").or(settings.get("rate_limit_service").get("grpc_service"));
    let http = settings.get("http_service").get("server_uri").get("cluster");
    let cluster = grpc.get("envoy_grpc").get("cluster_name").or(http).text();
    let why = unusable(proxy, &cluster).filter(|_| fails_closed)?;
    Some(format!("it fails closed, and {why}, so it refuses every request"))
}

/// Why nothing can be sent to a cluster that a filter names.
pub fn unusable(proxy: &Proxy, cluster: &str) -> Option<String> {
    let has_no_host = || {
        let state = proxy.endpoints(cluster).map(|all| EndpointState::of(proxy, cluster, &all));
        matches!(state, Some(EndpointState::Empty | EndpointState::NoneHealthy(None)))
    };
    let state = match existence::of_cluster(proxy, cluster) {
        _ if cluster.is_empty() => return None,
        Existence::Absent => "does not exist",
        Existence::Warming => "does not serve yet",
        _ if has_no_host() => "has no healthy endpoint",
        _ => return None,
    };
    Some(format!("its cluster {cluster} {state}"))
}

pub enum Script {
    /// It has no condition, and answers with this error.
    Refuses(u16),
    MayAnswer,
    Other,
}

pub fn lua(settings: &Object<'_>) -> Script {
    let source = settings.get("default_source_code").or(settings.get("source_code"));
    let code = source.get("inline_string").or(settings.get("inline_code")).text();
    let code = COMMENT.replace_all(&code, "");
    let status = RESPONSE.captures(&code).and_then(|found| found[1].parse().ok());
    let is_plain = !CONDITION.is_match(&code) && code.matches("function").count() == 1;
    match status {
        Some(status @ 400..) if is_plain => Script::Refuses(status),
        _ if code.contains(":respond") => Script::MayAnswer,
        _ => Script::Other,
    }
}
