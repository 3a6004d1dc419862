//! From an HTTP connection manager to a route.

use xdscope_core::istio;

use super::chain::{Chain, Kind, Step};
use super::config::Config;
use super::request::{Request, Scheme};
use super::{cluster, route_match};
use crate::index::istio_source;
use crate::json::{Json, Object};
use crate::verdict::Verdict;

pub fn follow<'a>(
    config: &Config<'a>,
    manager: &Object<'a>,
    request: &Request,
    ends_tls: bool,
    chain: &mut Chain,
) -> Step<()> {
    if request.scheme == Scheme::Tcp {
        let why =
            "the chain expects HTTP, so the route depends on the request; give an http:// target";
        return chain.undecided(Kind::RouteConfig, "", why);
    }
    if request.scheme == Scheme::Https && !ends_tls {
        return chain.broken(Kind::RouteConfig, "", "the chain expects plain HTTP, and gets TLS");
    }
    let request = match normalised(manager, request) {
        Ok(request) => Request { matched_one_by_one: matches_one_by_one(config), ..request },
        Err(why) => return chain.undecided(Kind::RouteConfig, "", why),
    };
    let table = route_config(config, manager, chain)?;
    let host = virtual_host(&table, &request, chain)?;
    let tls_rule = host.get("require_tls").text();
    if request.header("x-forwarded-proto").as_deref() != Some("https") {
        if tls_rule == "ALL" {
            chain.pass(Kind::Route, "", "the virtual host requires TLS: redirects to https");
            return Ok(());
        } else if tls_rule == "EXTERNAL_ONLY" {
            return chain.undecided(Kind::Route, "", "cannot evaluate require_tls EXTERNAL_ONLY");
        }
    }
    let route = route(&table, &host, &request, chain)?;
    let action = route.get("route").object();
    let mut mirrors = [&action, &host, &table].into_iter().map(|owner| {
        let policies = owner.get("request_mirror_policies").items();
        let names = policies.chain([owner.get("request_mirror_policy")]).map(|p| p.get("cluster"));
        names.filter(|name| name.exists()).collect::<Vec<_>>()
    });
    if route.has("route") {
        cluster::follow_action(config, &action, &request, chain)?;
        // The most specific level that has any mirrors wins.
        for name in mirrors.find(|names| !names.is_empty()).unwrap_or_default() {
            match config.cluster(&name.text()) {
                Some(_) => chain.pass(Kind::Mirror, &name.text(), "gets a copy"),
                None if config.evidence.has_every_cluster => {
                    chain.add(Kind::Mirror, &name.text(), Verdict::Warn, "is not active")
                }
                None => chain.add(Kind::Mirror, &name.text(), Verdict::Unknown, "was not seen"),
            };
        }
    }
    Ok(())
}

/// Envoy 1.36 joins a repeated header's values before it tests them, and 1.40 does not.
fn matches_one_by_one(config: &Config<'_>) -> Option<bool> {
    let version = &config.evidence.snapshot.node.as_ref()?.envoy_version;
    match version.strip_prefix("1.")?.split('.').next()?.parse::<u32>().ok()? {
        ..=36 => Some(false),
        40.. => Some(true),
        _ => None,
    }
}

/// The request as the router sees it.
fn normalised(manager: &Object<'_>, request: &Request) -> Result<Request, &'static str> {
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
        path = without_dot_segments(&path);
    }
    if is_on("merge_slashes") {
        let mut characters: Vec<char> = path.chars().collect();
        characters.dedup_by(|next, previous| *next == '/' && *previous == '/');
        path = characters.into_iter().collect();
    }
    seen.set_header(":path", &(path + query));

    let scheme = if request.scheme == Scheme::Https { "https" } else { "http" };
    if is_on("use_remote_address") || request.header("x-forwarded-proto").is_none() {
        seen.set_header("x-forwarded-proto", scheme);
    }
    seen.set_header(":scheme", scheme);
    Ok(seen)
}

/// The host, and the port with its colon.
fn split_port(authority: &str) -> (&str, &str) {
    let colon = authority.rfind(':').filter(|at| !authority[*at..].contains(']'));
    authority.split_at(colon.unwrap_or(authority.len()))
}

fn without_dot_segments(path: &str) -> String {
    let mut kept = Vec::new();
    for segment in path.split('/').skip(1) {
        match segment {
            "." => {}
            ".." => drop(kept.pop()),
            _ => kept.push(segment),
        }
    }
    if path.ends_with("/.") || path.ends_with("/..") {
        kept.push("");
    }
    format!("/{}", kept.join("/"))
}

fn route_config<'a>(
    config: &Config<'a>,
    manager: &Object<'a>,
    chain: &mut Chain,
) -> Step<Object<'a>> {
    if manager.has("route_config") {
        let table = manager.get("route_config").object();
        chain.pass(Kind::RouteConfig, &table.get("name").text(), "inline");
        return Ok(table);
    }
    if !manager.has("rds") {
        return chain.undecided(Kind::RouteConfig, "", "cannot evaluate scoped routes");
    }
    let name = manager.get("rds").get("route_config_name").text();
    match config.route_config(&name) {
        Some(table) => {
            chain.pass(Kind::RouteConfig, &name, "from RDS");
            Ok(table)
        }
        None if config.evidence.snapshot.static_route_configs.is_some() => chain.broken(
            Kind::RouteConfig,
            &name,
            "it never came or was rejected; Envoy answers 404",
        ),
        None => {
            let why = "it is not among the files; add `istioctl proxy-config routes POD -o json`";
            chain.undecided(Kind::RouteConfig, &name, why)
        }
    }
}

fn virtual_host<'a>(table: &Object<'a>, request: &Request, chain: &mut Chain) -> Step<Object<'a>> {
    let header = table.get("vhost_header").text();
    let header = if header.is_empty() { ":authority" } else { &header };
    let authority = request.header(header).unwrap_or_default().to_ascii_lowercase();
    let host = match table.get("ignore_port_in_host_matching").is_true() {
        true => split_port(&authority).0,
        false => &authority,
    };
    // Exact, then the longest suffix, then the longest prefix, then `*`. A `*` is never empty.
    let rank = |domain: Json<'_>| {
        let domain = domain.text().to_ascii_lowercase();
        let fits =
            |part: &str, found: bool| (found && part.len() < host.len()).then_some(part.len());
        match (domain.strip_prefix('*'), domain.strip_suffix('*')) {
            (Some(""), _) => Some((0, 0)),
            (Some(suffix), _) => Some((2, fits(suffix, host.ends_with(suffix))?)),
            (None, Some(prefix)) => Some((1, fits(prefix, host.starts_with(prefix))?)),
            (None, None) => (domain == host).then_some((3, 0)),
        }
    };
    let domains = (table.get("virtual_hosts").items())
        .flat_map(|host| host.get("domains").items().map(move |domain| (host, domain)));
    let best = domains.filter_map(|found| Some((rank(found.1)?, found))).max_by_key(|best| best.0);
    match best {
        Some((_, (found, domain))) => {
            let found = found.object();
            chain.pass(
                Kind::VirtualHost,
                &found.get("name").text(),
                format!("domain {}", domain.text()),
            );
            Ok(found)
        }
        None if table.has("vhds") => {
            chain.undecided(Kind::VirtualHost, "", "none has come yet, and VHDS may fetch one")
        }
        None => chain.broken(
            Kind::VirtualHost,
            "",
            format!("no domain matches {host}; Envoy answers 404"),
        ),
    }
}

fn route<'a>(
    table: &Object<'a>,
    host: &Object<'a>,
    request: &Request,
    chain: &mut Chain,
) -> Step<Object<'a>> {
    if host.has("matcher") {
        return chain.undecided(Kind::Route, "", "cannot evaluate a virtual host's matcher tree");
    }
    let drops_parameters = table.get("ignore_path_parameters_in_path_matching").is_true();
    let mut tried = 0;
    for route in host.get("routes").items().map(Json::object) {
        tried += 1;
        let (name, rule) = (route.get("name").text(), route.get("match").object());
        match route_match::route_matches(&rule, request, drops_parameters) {
            Ok(false) => continue,
            Ok(true) => {}
            Err(what) => {
                return chain.undecided(
                    Kind::Route,
                    &name,
                    format!("#{tried}: cannot evaluate {what}"),
                );
            }
        }
        let (verdict, action) = if name == istio::BLACK_HOLE_ROUTE && route.has("direct_response") {
            (
                Verdict::Fail,
                "; the host is not in the mesh's registry, so Envoy answers 502".to_owned(),
            )
        } else if route.has("direct_response") {
            let status = route.get("direct_response").get("status").number::<u16>();
            (Verdict::Pass, format!("; Envoy itself answers {}", status.unwrap_or_default()))
        } else if route.has("redirect") {
            (Verdict::Pass, "; redirects".to_owned())
        } else if route.has("route") {
            (Verdict::Pass, String::new())
        } else {
            return chain.undecided(
                Kind::Route,
                &name,
                "it matches, and leaves the rest to a filter",
            );
        };
        let detail = format!("#{tried}, {}{action}", route_match::describe(&rule));
        chain.add(Kind::Route, &name, verdict, detail).virtual_service =
            istio::virtual_service(&istio_source(&route));
        return Ok(route);
    }
    chain.broken(Kind::Route, "", format!("no route matches (of {tried}); Envoy answers 404"))
}
