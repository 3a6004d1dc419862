//! Whether each side of a hop can carry the request's version of HTTP, its upgrade and its headers.

use super::request::Request;
use crate::formats::json::{Json, Object};

const DEFAULT_HEADER_KIB: usize = 60;
const DEFAULT_HEADER_COUNT: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    Http10,
    Http11,
    Http2,
}

impl Version {
    /// What the HTTP inspector calls it.
    pub fn sniffed(self) -> &'static str {
        match self {
            Self::Http10 => "http/1.0",
            Self::Http11 => "http/1.1",
            Self::Http2 => "h2c",
        }
    }

    /// What Istio's ALPN filter offers for it.
    pub fn offered_in_the_mesh(self) -> [&'static str; 3] {
        match self {
            Self::Http10 => ["istio-http/1.0", "istio", "http/1.0"],
            Self::Http11 => ["istio-http/1.1", "istio", "http/1.1"],
            Self::Http2 => ["istio-h2", "istio", "h2"],
        }
    }
}

/// Why an HTTP connection manager refuses the request before it looks for a route.
pub fn refusal(manager: &Object<'_>, request: &Request, is_negotiated: bool) -> Option<String> {
    let is_http2 = request.version == Version::Http2;
    let codec = manager.get("codec_type").text();
    let size: usize = request.headers.iter().map(|(name, value)| name.len() + value.len()).sum();
    let kib = manager.get("max_request_headers_kb").number().unwrap_or(DEFAULT_HEADER_KIB);
    let options = manager.get("common_http_protocol_options");
    let most = options.get("max_headers_count").number().unwrap_or(DEFAULT_HEADER_COUNT);
    // HTTP/1 has the method and the path in its first line, and not among the headers.
    let count = request.headers.len().saturating_sub(if is_http2 { 0 } else { 2 });
    Some(if codec == "HTTP1" && is_http2 {
        "it takes only HTTP/1, and gets HTTP/2".to_owned()
    } else if codec == "HTTP2" && !is_http2 && !is_negotiated {
        "it takes only HTTP/2, and gets HTTP/1".to_owned()
    } else if request.version == Version::Http10
        && !manager.get("http_protocol_options").get("accept_http_10").is_true()
    {
        "it does not take HTTP/1.0, as accept_http_10 is off; Envoy answers 426".to_owned()
    } else if size > kib.saturating_mul(1_024) {
        format!(
            "the headers exceed its limit of {kib} KiB (max_request_headers_kb); Envoy answers 431"
        )
    } else if options.get("headers_with_underscores_action").text() == "REJECT_REQUEST"
        && request.headers.iter().any(|(name, _)| name.contains('_'))
    {
        "it refuses a header with an underscore in its name; Envoy answers 400".to_owned()
    } else if count > most {
        format!("the request has {count} headers, over its limit of {most}; Envoy answers 431")
    } else if is_http2
        && request.upgrade().is_some()
        && !manager.get("http2_protocol_options").get("allow_connect").is_true()
    {
        "the upgrade comes over HTTP/2, which it takes only with allow_connect".to_owned()
    } else {
        return None;
    })
}

/// The route's own setting wins over the manager's.
pub fn allows_upgrade(manager: &Object<'_>, action: &Object<'_>, kind: &str) -> bool {
    let setting = |owner: &Object<'_>| {
        let mut all = owner.get("upgrade_configs").items();
        let own = all.find(|one| one.get("upgrade_type").text().eq_ignore_ascii_case(kind))?;
        Some(own.get("enabled").flag() != Some(false))
    };
    setting(action).or_else(|| setting(manager)).unwrap_or(false)
}

/// The version in which a cluster sends the request on, or else why that cannot carry it.
pub fn upstream(cluster: &Object<'_>, request: &Request) -> Result<Version, &'static str> {
    let options = cluster.get("typed_extension_protocol_options");
    let options = options.get("envoy.extensions.upstreams.http.v3.HttpProtocolOptions");
    let explicit = options.get("explicit_http_config");
    let adapting = options.get("use_downstream_protocol_config").or(options.get("auto_config"));
    let http2: Json<'_> = (explicit.or(adapting).get("http2_protocol_options"))
        .or(explicit.get("http3_protocol_options"))
        .or(cluster.get("http2_protocol_options"));
    let adapts =
        adapting.exists() || cluster.get("protocol_selection").text() == "USE_DOWNSTREAM_PROTOCOL";
    let is_http2 = match adapts {
        true => request.version == Version::Http2,
        false => http2.exists() || cluster.get("features").text() == "http2",
    };
    if !is_http2 && request.is_grpc() {
        Err(
            "it sends HTTP/1.1, which cannot carry gRPC; the port must be declared as gRPC or HTTP/2",
        )
    } else if is_http2 && request.upgrade().is_some() && !http2.get("allow_connect").is_true() {
        Err(
            "it sends HTTP/2 without allow_connect, so an upgrade such as WebSocket cannot cross it",
        )
    } else {
        Ok(if is_http2 { Version::Http2 } else { Version::Http11 })
    }
}
