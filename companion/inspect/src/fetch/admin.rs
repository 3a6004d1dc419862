//! Envoy's admin port over HTTP.

use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use url::Url;
use xdscope_console::http::{Client, Failure};

use super::budget::MAX_DOCUMENT_BYTES;

/// Paths that people paste along with the address. They are dropped, never sent.
const PASTED_PATHS: [&str; 7] =
    ["", "config_dump", "clusters", "stats", "certs", "listeners", "server_info"];

pub struct Admin {
    url: String,
    client: Client,
}

/// Whether a source that is no file is a URL or `host:port`.
pub fn is_address(source: &str) -> bool {
    let has_port = source.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    source.contains("://") || (has_port && !source.contains('/'))
}

impl Admin {
    pub fn new(address: &str, timeout: Duration) -> Result<Self> {
        let scheme = if address.contains("://") { "" } else { "http://" };
        // The text is not quoted back, since it may hold a password.
        let url = Url::parse(&[scheme, address].concat()).map_err(|error| {
            anyhow!("the admin URL is not valid ({error}); write it as http://localhost:15000")
        })?;
        ensure!(
            url.scheme() == "http" && url.username().is_empty() && url.password().is_none(),
            "admin is read over plain http with no login; forward its port (kubectl \
             port-forward, ssh -L) and give http://localhost:PORT, or save its output with curl"
        );
        let origin = url.origin().ascii_serialization();
        ensure!(
            PASTED_PATHS.contains(&url.path().trim_matches('/')),
            "the admin URL has the path {}, and only fixed paths are ever sent; give {origin}",
            url.path()
        );
        Ok(Self { url: origin, client: Client::direct(timeout)? })
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn get(&self, path: &'static str) -> Result<Vec<u8>> {
        let explain = |error| match error {
            Failure::Timeout => anyhow!(
                "no whole answer came in time; Envoy's main thread may be busy, so raise --timeout"
            ),
            Failure::TooLarge => anyhow!(
                "the answer is over the limit of {} MiB; save it in parts, with \
                 /config_dump?resource=...",
                MAX_DOCUMENT_BYTES >> 20
            ),
            Failure::Other(other) => anyhow!(
                "{other}; check that Envoy is running and that this is its admin port \
                 (15000 in Istio), or name pod/NAME or the proxy's saved log"
            ),
        };
        let request = self.client.requests.get([&self.url, path].concat());
        let (status, body) = self.client.send(request, MAX_DOCUMENT_BYTES).map_err(explain)?;
        ensure!(
            status == 200,
            "it answered {status}; check that this is Envoy's admin port (15000 in Istio)"
        );
        Ok(body)
    }
}
