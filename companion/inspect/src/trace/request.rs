//! The request to follow, as a client such as curl would send it.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::Duration;

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use url::Url;

use super::handshake::Handshake;
use super::protocol::Version;
use super::release::Release;
use super::wire::Wire;

#[derive(Clone, Debug, Default, clap::Args)]
pub struct RequestOptions {
    /// Follow a request that arrives at the pod, not one that leaves it
    #[arg(long)]
    pub inbound: bool,
    /// With --inbound: from a client outside the mesh, with no mutual TLS
    #[arg(long, requires = "inbound")]
    pub plaintext: bool,
    /// A request header; may be repeated
    #[arg(short = 'H', long = "header", value_name = "NAME: VALUE")]
    pub headers: Vec<String>,
    /// The request's method [default: GET]
    #[arg(short = 'X', long)]
    pub method: Option<String>,
    /// The client speaks HTTP/1.0
    #[arg(long = "http1.0", conflicts_with = "http2")]
    pub http10: bool,
    /// The client speaks HTTP/2, as it does with a gRPC content-type
    #[arg(long)]
    pub http2: bool,
    /// For tcp://: the server speaks first, as in MySQL and SMTP
    #[arg(long)]
    pub server_first: bool,
    /// What the target's host resolves to [default: told from the config; DNS is never asked]
    #[arg(long)]
    pub ip: Option<IpAddr>,
    /// The client's address, for filter chains and policies that match on it
    #[arg(long, value_name = "IP")]
    pub source_ip: Option<IpAddr>,
    /// The caller's identity, for policies that match on it: a SPIFFE id, or
    /// NAMESPACE/SERVICE_ACCOUNT in the trust domain cluster.local
    #[arg(long, value_name = "ID", value_parser = parse_identity, conflicts_with = "plaintext")]
    pub source_identity: Option<String>,
    /// Start at this listener, whatever its address
    #[arg(long, value_name = "NAME")]
    pub listener: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheme {
    Http,
    Https,
    Tcp,
}

#[derive(Clone, Debug)]
pub struct Request {
    pub scheme: Scheme,
    /// In lower case, without brackets or port.
    pub host: String,
    pub port: u16,
    pub ip: Option<IpAddr>,
    /// Names in lower case, `:authority`, `:method` and `:path` among them.
    pub headers: Vec<(String, String)>,
    pub(super) version: Version,
    /// That of the Envoy which has the request now.
    pub(super) release: Release,
    /// The shortest timeout of the routes that it has taken.
    pub(super) deadline: Option<Duration>,
    /// How the proxy before this one began TLS.
    pub(super) handshake: Option<Handshake>,
    /// For a CONNECT request, what its tunnel carries.
    pub(super) payload: Option<Box<Request>>,
    /// The target of the tunnel that it came out of, in this proxy.
    pub(super) tunnel_authority: Option<String>,
    /// The waypoint that its endpoint's metadata names.
    pub(super) waypoint: Option<SocketAddr>,
    /// How the proxy before this one sends it, where the trace began at that proxy.
    pub wire: Option<Wire>,
    pub options: RequestOptions,
}

impl Request {
    pub fn new(target: &str, options: RequestOptions) -> Result<Self> {
        const FORMS: &str = "write it as http://host:port/path, https://host or tcp://ip:port";
        let (scheme, rest) = target
            .split_once("://")
            .with_context(|| format!("the target has no scheme; {FORMS}"))?;
        let url = Url::parse(target).map_err(|e| anyhow!("the target is no URL ({e}); {FORMS}"))?;
        let scheme = match url.scheme() {
            "http" => Scheme::Http,
            "https" => Scheme::Https,
            "tcp" => Scheme::Tcp,
            _ => bail!("the target's scheme {scheme:?} is not known; {FORMS}"),
        };
        let host = url.host_str().with_context(|| format!("the target has no host; {FORMS}"))?;
        let port = (url.port_or_known_default())
            .with_context(|| format!("the target has no port; {FORMS}"))?;

        // The URL parser resolves dots and escapes characters; Envoy gets the path as typed.
        let rest = rest.split('#').next().unwrap_or_default();
        let path = rest.find(['/', '?']).map_or("", |at| &rest[at..]);
        let path = if path.starts_with('/') { path.to_owned() } else { format!("/{path}") };
        let authority = url.port().map_or(host.to_owned(), |port| format!("{host}:{port}"));
        let method = options.method.clone().unwrap_or_else(|| "GET".to_owned());
        let mut headers = vec![
            (":authority".to_owned(), authority),
            (":method".to_owned(), method),
            (":path".to_owned(), path),
        ];
        for header in &options.headers {
            let (name, value) = parse_header(header)?;
            let name = if name == "host" { ":authority".to_owned() } else { name };
            headers.retain(|(known, _)| !(name.starts_with(':') && *known == name));
            headers.push((name, value));
        }

        let host = host.trim_matches(['[', ']']).to_ascii_lowercase();
        let loopback = (host == "localhost").then_some(Ipv4Addr::LOCALHOST.into());
        let ip = options.ip.or(host.parse().ok()).or(loopback);
        let mut request = Self {
            scheme,
            host,
            port,
            ip,
            headers,
            version: if options.http10 { Version::Http10 } else { Version::Http11 },
            release: Release::default(),
            deadline: None,
            handshake: None,
            payload: None,
            tunnel_authority: None,
            waypoint: None,
            wire: None,
            options,
        };
        if request.options.http2 || request.is_grpc() {
            request.version = Version::Http2;
        }
        Ok(request)
    }

    pub fn is_grpc(&self) -> bool {
        let content_type = self.header("content-type").unwrap_or_default();
        let variant = content_type.strip_prefix("application/grpc");
        variant.is_some_and(|variant| variant.is_empty() || variant.starts_with('+'))
    }

    /// The protocol that it asks to change to. Envoy ignores an upgrade to HTTP/2.
    pub(super) fn upgrade(&self) -> Option<String> {
        let asks = self.header("connection")?.to_ascii_lowercase().contains("upgrade");
        self.header("upgrade").filter(|kind| asks && !kind.eq_ignore_ascii_case("h2c"))
    }

    /// Whether the proxy before this one sends it with the mesh's own mutual TLS.
    pub(super) fn is_from_the_mesh(&self) -> bool {
        self.wire == Some(Wire::Mutual)
            && self.handshake.as_ref().is_none_or(|it| it.is_of_the_mesh)
    }

    pub fn values(&self, name: &str) -> Vec<&str> {
        let named = self.headers.iter().filter(|(known, _)| known.eq_ignore_ascii_case(name));
        named.map(|(_, value)| value.as_str()).collect()
    }

    /// A header's values, joined by commas.
    pub fn header(&self, name: &str) -> Option<String> {
        Some(self.values(name)).filter(|values| !values.is_empty()).map(|values| values.join(","))
    }

    pub fn set_header(&mut self, name: &str, value: &str) {
        self.headers.retain(|(known, _)| known != name);
        self.headers.push((name.to_owned(), value.to_owned()));
    }
}

/// Also takes a principal as an AuthorizationPolicy writes it, which is without the scheme.
fn parse_identity(text: &str) -> Result<String, &'static str> {
    let parts: Vec<&str> = text.split('/').collect();
    match parts.as_slice() {
        _ if text.contains("://") => Ok(text.to_owned()),
        _ if parts.contains(&"") => Err(IDENTITY_FORMS),
        [namespace, account] => Ok(format!("spiffe://cluster.local/ns/{namespace}/sa/{account}")),
        [_, "ns", _, "sa", _] => Ok(format!("spiffe://{text}")),
        _ => Err(IDENTITY_FORMS),
    }
}

const IDENTITY_FORMS: &str = "write it as spiffe://cluster.local/ns/shop/sa/web, or as shop/web";

/// The text is never quoted back: it may hold a token.
fn parse_header(header: &str) -> Result<(String, String)> {
    let split = header.char_indices().skip(1).find(|(_, c)| *c == ':');
    let (name, value) = split.map(|(at, _)| (&header[..at], &header[at + 1..])).unwrap_or_default();
    ensure!(
        !name.is_empty() && !name.contains([' ', '=']),
        "a header has no name before its colon; write it as -H 'name: value'"
    );
    Ok((name.to_ascii_lowercase(), value.trim().to_owned()))
}
