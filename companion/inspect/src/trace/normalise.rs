//! What an HTTP connection manager does to a request before any filter or route sees it.

use super::release::either;
use super::request::{Request, Scheme};
use crate::formats::json::Object;

const DEPENDS_ON_RELEASE: &str =
    "cannot evaluate a `;` in the path without Envoy's version; add /server_info";

/// The request as the router sees it.
pub fn normalised(manager: &Object<'_>, request: &Request) -> Result<Request, &'static str> {
    let is_on = |key| manager.get(key).is_true();
    let mut seen = request.clone();
    let authority = request.header(":authority").unwrap_or_default();
    let (mut host, mut port) = split_port(&authority);
    if is_on("strip_any_host_port")
        || (is_on("strip_matching_host_port") && port == format!(":{}", request.port))
    {
        port = "";
    }
    if is_on("strip_trailing_host_dot") {
        host = host.strip_suffix('.').unwrap_or(host);
    }
    seen.set_header(":authority", &[host, port].concat());

    let target = request.header(":path").unwrap_or_default();
    let (path, query) = target.split_at(target.find('?').unwrap_or(target.len()));
    let mut path = path.to_owned();
    let slashes = manager.get("path_with_escaped_slashes_action").text();
    let has_escaped_slash = ["%2f", "%5c"].iter().any(|s| path.to_ascii_lowercase().contains(s));
    if has_escaped_slash && (slashes.starts_with("UNESCAPE") || slashes.starts_with("REJECT")) {
        return Err("cannot evaluate path_with_escaped_slashes_action; give the path unescaped");
    }
    if is_on("normalize_path") {
        if path.contains(|c: char| "%\\\"<>^`{|} ".contains(c) || !c.is_ascii()) {
            return Err("cannot evaluate normalize_path on escapes; give the normalised path");
        }
        let knows_parameters = request.release.knows_segment_parameters();
        path = either(knows_parameters, |knows| without_dot_segments(&path, knows))
            .ok_or(DEPENDS_ON_RELEASE)?;
    }
    if is_on("merge_slashes") {
        let mut characters: Vec<char> = path.chars().collect();
        characters.dedup_by(|next, previous| *next == '/' && *previous == '/');
        path = characters.into_iter().collect();
    }
    seen.set_header(":path", &(path + query));

    set_scheme(manager, &mut seen);
    Ok(seen)
}

fn set_scheme(manager: &Object<'_>, request: &mut Request) {
    let own = if request.scheme == Scheme::Https { "https" } else { "http" };
    // A proxy at the edge believes a client's `x-forwarded-proto` only if it trusts the last hop.
    let trusts_last_hop = !manager.get("use_remote_address").is_true()
        || manager.get("xff_num_trusted_hops").number::<u32>().is_some_and(|hops| hops > 0);
    let claimed = request.header("x-forwarded-proto").filter(|_| trusts_last_hop);
    let fixed = manager.get("scheme_header_transformation").get("scheme_to_overwrite").text();
    let protocol = if fixed.is_empty() { claimed.unwrap_or(own.to_owned()) } else { fixed.into() };
    let scheme = protocol.to_ascii_lowercase();
    request
        .set_header(":scheme", if ["http", "https"].contains(&&*scheme) { &scheme } else { own });
    request.set_header("x-forwarded-proto", &protocol);
}

/// The host, and the port with its colon.
pub fn split_port(authority: &str) -> (&str, &str) {
    let colon = authority.rfind(':').filter(|at| !authority[*at..].contains(']'));
    authority.split_at(colon.unwrap_or(authority.len()))
}

/// The path as a table that ignores path parameters matches it.
pub fn without_parameters(path: &str, by_segment: bool) -> String {
    let bare = |text: &str| text.split(';').next().unwrap_or_default().to_owned();
    if by_segment { path.split('/').map(bare).collect::<Vec<_>>().join("/") } else { bare(path) }
}

fn without_dot_segments(path: &str, knows_parameters: bool) -> String {
    let (mut kept, mut ends_in_dots) = (Vec::new(), false);
    for segment in path.split('/').skip(1) {
        let name = segment.split_once(';').filter(|_| knows_parameters).map_or(segment, |it| it.0);
        ends_in_dots = matches!(name, "." | "..");
        match name {
            "." => {}
            ".." => drop(kept.pop()),
            _ => kept.push(segment),
        }
    }
    kept.extend(ends_in_dots.then_some(""));
    format!("/{}", kept.join("/"))
}
