//! The URL of a Prometheus, as people paste it.

use anyhow::{Result, anyhow, ensure};
use percent_encoding::percent_decode_str;
use url::{Host, Url};

/// Paths that people paste along with the address, longest first.
const PASTED_PATHS: [&str; 6] =
    ["/api/v1/query", "/api/v1", "/graph", "/query", "/alerts", "/targets"];
const ADVICE: &str = "write it as https://prometheus.example.com or http://localhost:9090";

pub struct Address {
    /// What the API's paths are added to. It holds no login or query, so it is safe to print.
    pub base: String,
    pub is_https: bool,
    pub is_loopback: bool,
    pub user: Option<String>,
    pub password: Option<String>,
}

impl Address {
    /// No error quotes the text, since it may hold a password.
    pub fn parse(text: &str) -> Result<Self> {
        let scheme = if text.contains("://") { "" } else { "http://" };
        let url = Url::parse(&[scheme, text.trim()].concat())
            .map_err(|error| anyhow!("the Prometheus URL is not valid ({error}); {ADVICE}"))?;
        ensure!(
            ["http", "https"].contains(&url.scheme()),
            "the Prometheus URL is neither http nor https; {ADVICE}"
        );
        // A slash in a password ends the host early, and the rest of it would be printed as a path.
        ensure!(
            !url[url::Position::BeforePath..].contains('@'),
            "the Prometheus URL has an @ after its host; give a login with --user and \
             --password-file"
        );
        let path = url.path().trim_end_matches('/');
        let path = PASTED_PATHS.iter().find_map(|pasted| path.strip_suffix(pasted)).unwrap_or(path);
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        Ok(Self {
            base: url.origin().ascii_serialization() + path,
            is_https: url.scheme() == "https",
            is_loopback: match url.host() {
                Some(Host::Ipv4(address)) => address.is_loopback(),
                Some(Host::Ipv6(address)) => address.is_loopback(),
                host => host == Some(Host::Domain("localhost")),
            },
            user: Some(decoded(url.username())).filter(|user| !user.is_empty()),
            password: url.password().map(decoded),
        })
    }
}
