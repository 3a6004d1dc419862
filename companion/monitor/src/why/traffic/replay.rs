//! Takes a failure through the config of its proxy, and on into the server's.
//!
//! A log line lacks the headers and most of the path, so a replay can take another route than the
//! request did. It counts only if it passes through the route and cluster that were recorded.

use std::net::SocketAddr;

use serde::Deserialize;
use xdscope_core::istio::{self, ClusterName};
use xdscope_inspect::formats::json::Json;
use xdscope_inspect::judge::routes::authors::Authors;
use xdscope_inspect::judge::routes::owner::EITHER_ROUTE;
use xdscope_inspect::proxy::Proxy;
use xdscope_inspect::proxy::index::{ResourceKind, istio_source};
use xdscope_inspect::trace::{self, Request, RequestOptions};

use super::failures::Failure;
use crate::why::objects::kinds;

/// The most requests that are made up from routes.
const MAX_GUESSES: usize = 8;

/// A link of a chain, under the names that `trace -o json` gives it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Link {
    pub kind: String,
    pub name: String,
    pub verdict: String,
    pub detail: String,
    pub virtual_service: String,
    pub destination_rule: String,
    pub authorization_policy: String,
    /// `KIND NAME.NAMESPACE`
    pub written_in: String,
    /// The same, for the object behind a link that does not pass.
    pub object: String,
}

#[derive(Default)]
pub struct Replay {
    /// Empty if no request took the recorded way.
    pub links: Vec<Link>,
}

/// What a request needs to be traced.
#[derive(Clone)]
struct Guess {
    host: String,
    port: u16,
    path: String,
    headers: Vec<String>,
}

impl Replay {
    pub fn of(failure: &Failure, proxies: &[Proxy], authors: &Authors) -> Self {
        let Some(proxy) = failure.proxy.map(|position| &proxies[position]) else {
            return Self::default();
        };
        let guesses = as_recorded(failure).into_iter().chain(from_routes(failure, proxy));
        let requests = guesses.flat_map(|guess| requests(&guess, failure, proxy));
        let replays = requests.map(|request| {
            let mut chain = trace::trace(proxy, proxies, &request);
            chain.drop_symptom();
            chain.name_authors(authors);
            for link in &mut chain.links {
                let route = link.written_in.rsplit_once(' ');
                if let Some((kind, (namespace, name))) =
                    route.and_then(|(kind, id)| Some((kind, id.split_once('/')?)))
                {
                    link.written_in = format!("{kind} {name}.{namespace}");
                }
            }
            let links = serde_json::to_value(chain.links).and_then(serde_json::from_value);
            Self { links: links.unwrap_or_default() }
        });
        let mut agreeing: Vec<Self> =
            replays.filter(|replay| replay.agrees_with(failure)).collect();
        // With no cluster on record, the request ended in this proxy, and so must its replay.
        let must_break = failure.is_logged && failure.seen.cluster.is_empty();
        let position = agreeing.iter().position(|replay| {
            (must_break && replay.broken().is_some())
                || (failure.result().is_empty() && replay.ends_in_handshake())
        });
        // With no request on record its scheme is a guess, and the wrong one fits no filter chain.
        let is_taken = |replay: &Self| replay.broken().is_none_or(|it| it.kind != "filter_chain");
        let position =
            position.or(agreeing.iter().position(|it| !failure.is_logged && is_taken(it)));
        if agreeing.is_empty() {
            Self::default()
        } else {
            agreeing.swap_remove(position.unwrap_or(0))
        }
    }

    fn agrees_with(&self, failure: &Failure) -> bool {
        let seen = &failure.seen;
        let own = || self.links.iter().take_while(|link| link.kind != "server");
        let has = |kind: &str, name: &str| own().any(|link| link.kind == kind && link.name == name);
        let is_routed = own().any(|link| link.virtual_service == seen.virtual_service);
        // Envoy records the route's cluster even if a filter keeps the request from reaching it.
        let is_stopped_first = self.broken().is_some_and(|link| match link.kind.as_str() {
            "filter" => {
                link.name.ends_with(".fault")
                    && seen.flags.split(',').any(|it| ["DI", "FI"].contains(&it))
            }
            kind => kind == "authorization" && failure.is_inbound(),
        });
        (seen.cluster.is_empty() || has("cluster", &seen.cluster) || is_stopped_first)
            && (seen.route.is_empty() || has("route", &seen.route))
            && (seen.virtual_service.is_empty() || is_routed)
            // A request that was logged with its method got as far as HTTP.
            && (seen.method.is_empty() || own().any(|link| link.kind == "route_config"))
    }

    pub fn broken(&self) -> Option<&Link> {
        self.links.iter().find(|link| link.verdict == "fail")
    }

    /// Whether the first proxy ends the connection before it could count a request.
    pub fn ends_in_handshake(&self) -> bool {
        self.broken().is_some_and(|link| link.kind == "secret")
            && self.names("route").next().is_none()
    }

    /// The pod whose config has this link, if that is a server's.
    pub fn server_of(&self, wanted: &Link) -> Option<&str> {
        let position = self.links.iter().position(|link| std::ptr::eq(link, wanted))?;
        let server = self.links[..=position].iter().rfind(|link| link.kind == "server")?;
        Some(&server.name)
    }

    pub fn names(&self, kind: &str) -> impl Iterator<Item = &str> {
        self.links.iter().filter(move |link| link.kind == kind).map(|link| link.name.as_str())
    }
}

impl Link {
    /// The kind and `NAME.NAMESPACE` of each object that it was made from.
    pub fn objects(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let lists = [
            ("VirtualService", &self.virtual_service),
            ("DestinationRule", &self.destination_rule),
            ("AuthorizationPolicy", &self.authorization_policy),
        ];
        let named = lists.into_iter().flat_map(|(kind, list)| {
            let ids =
                list.split([',', ' ']).filter(|id| id.contains('.') && !istio::is_made_up(id));
            ids.map(move |id| (kind, id))
        });
        // Of any other link, `object` is one of the above or only a near miss.
        let is_plugin = self.kind == "filter" && self.object.contains(' ');
        let own = if is_plugin { &self.object } else { &self.written_in };
        let author = own.rsplit_once(' ').and_then(|(kind, id)| {
            let mut known = kinds::ALL.iter().map(|kind| kind.title).chain([EITHER_ROUTE]);
            Some((known.find(|title| *title == kind)?, id))
        });
        // Where no virtual host matches, the object is that of the nearest.
        let is_near_miss = self.kind == "virtual_host" && self.name.is_empty();
        author.filter(|_| !is_near_miss).into_iter().chain(named)
    }
}

fn as_recorded(failure: &Failure) -> Option<Guess> {
    let seen = &failure.seen;
    let (address, cluster) =
        (seen.destination.parse::<SocketAddr>().ok(), ClusterName::parse(&seen.cluster));
    let own_port = seen.host.rsplit_once(':').and_then(|(_, port)| port.parse().ok());
    let port = address.map(|at| at.port()).or(own_port).or_else(|| cluster?.port.parse().ok())?;
    let hosts =
        [seen.host.as_str(), cluster.map_or("", |name| name.host), &seen.destination, "localhost"];
    let host = hosts.into_iter().find(|host| !host.is_empty())?.to_owned();
    let path = if seen.path.starts_with('/') { seen.path.clone() } else { "/".to_owned() };
    Some(Guess { host, port, path, headers: Vec::new() })
}

/// A request for each route that the failure could have taken, made to fit the route's match.
fn from_routes(failure: &Failure, proxy: &Proxy) -> Vec<Guess> {
    let (seen, recorded) = (&failure.seen, as_recorded(failure).filter(|_| failure.is_logged));
    let name = seen.virtual_service.rsplit_once('.').map_or("", |(name, _)| name);
    let host = if failure.is_logged { "" } else { &seen.host };
    let clue = [&seen.cluster, name, &seen.route, host].into_iter().find(|clue| !clue.is_empty());
    let Some(clue) = clue.filter(|_| !failure.is_inbound() && !failure.fell_through()) else {
        return Vec::new();
    };
    let could_be_taken = |route: &Json<'_>| {
        let source = istio::virtual_service(&istio_source(&route.object()));
        route.mentions(&seen.cluster)
            && (seen.route.is_empty() || route.get("name").text() == seen.route)
            && (seen.virtual_service.is_empty() || source == seen.virtual_service)
    };
    let mut guesses = Vec::new();
    for table in proxy.index().active(ResourceKind::RouteConfig).filter(|one| one.mentions(clue)) {
        let listener = proxy.listeners().find(|one| one.rds_names.iter().any(|n| n == table.name));
        let listener =
            listener.and_then(|one| proxy.index().get(ResourceKind::Listener, &one.name));
        let port = listener.and_then(|one| {
            one.body.get("address").get("socket_address").get("port_value").number()
        });
        for host in table.body.get("virtual_hosts").items().filter(|host| host.mentions(clue)) {
            let domain = host.get("domains").items().next().unwrap_or_default().text();
            let (path, headers) = ("/".to_owned(), Vec::new());
            let made_up =
                port.map(|port| Guess { host: domain.replace('*', "any"), port, path, headers });
            let Some(base) = recorded.clone().or(made_up) else { continue };
            let routes = host.get("routes").items().filter(could_be_taken);
            guesses.extend(routes.take(MAX_GUESSES).map(|route| fitted(&base, route.get("match"))));
        }
    }
    guesses.truncate(MAX_GUESSES);
    guesses
}

fn fitted(base: &Guess, rule: Json<'_>) -> Guess {
    let own = rule.get("path").or(rule.get("prefix")).or(rule.get("path_separated_prefix")).text();
    let is_kept = base.path.starts_with(&*own) && !rule.get("path").exists();
    let header = |header: Json<'_>| {
        let matcher = header.get("string_match");
        let value = matcher.get("exact").or(matcher.get("prefix")).or(header.get("exact_match"));
        let is_wanted = value.exists() || header.get("present_match").is_true();
        (is_wanted && !header.get("invert_match").is_true())
            .then(|| format!("{}: {}", header.get("name").text(), value.text()))
    };
    Guess {
        path: if is_kept { base.path.clone() } else { own.into_owned() },
        headers: rule.get("headers").items().filter_map(header).collect(),
        ..base.clone()
    }
}

/// The guess in each scheme that the failure leaves open, the likeliest first.
fn requests(guess: &Guess, failure: &Failure, proxy: &Proxy) -> Vec<Request> {
    let seen = &failure.seen;
    let is_gateway = proxy.istio_node().is_none_or(|node| node.is_gateway());
    let schemes: &[&str] = match failure.is_logged && seen.method.is_empty() {
        true if seen.host.is_empty() || failure.is_inbound() => &["tcp"],
        true => &["https"],
        false if is_gateway => &["http", "https"],
        false => &["http"],
    };
    let ip = |address: &str| address.parse::<SocketAddr>().ok().map(|socket| socket.ip());
    let identity = Some(&seen.peer).filter(|peer| peer.starts_with("spiffe://"));
    let options = RequestOptions {
        inbound: failure.is_inbound(),
        headers: [format!("host: {}", guess.host)]
            .into_iter()
            .chain(guess.headers.clone())
            .collect(),
        method: Some(seen.method.clone()).filter(|method| !method.is_empty()),
        ip: ip(&seen.destination),
        source_ip: ip(&seen.source),
        source_identity: identity.filter(|_| failure.is_inbound()).cloned(),
        ..RequestOptions::default()
    };
    let has_port = guess.host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    let host = has_port.map_or(guess.host.as_str(), |(host, _)| host);
    let url = |scheme| format!("{scheme}://{host}:{}{}", guess.port, guess.path);
    schemes.iter().filter_map(|scheme| Request::new(&url(scheme), options.clone()).ok()).collect()
}
