//! The one HTTP client. A request runs on the calling thread, and its answer has a size limit.

use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use reqwest::{ClientBuilder, RequestBuilder, StatusCode, redirect};
use tokio::runtime::Runtime;

pub struct Client {
    pub requests: reqwest::Client,
    runtime: Runtime,
}

/// Why no whole answer came. It never quotes the URL, which may hold a password.
#[derive(Debug)]
pub enum Failure {
    Timeout,
    TooLarge,
    Other(String),
}

/// The default provider is a large C library, which would add minutes to `cargo install`.
pub fn use_ring_for_tls() {
    #[allow(deprecated)]
    let _ = rustls::crypto::ring::default_provider().install_default();
}

impl Client {
    /// It follows no redirect, which would carry a request's headers elsewhere.
    pub fn new(builder: ClientBuilder, timeout: Duration) -> Result<Self> {
        use_ring_for_tls();
        let requests = builder.redirect(redirect::Policy::none()).timeout(timeout).build()?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        Ok(Self { requests, runtime })
    }

    /// For plain HTTP. It ignores proxy variables, and works on a system that has no roots to load.
    pub fn direct(timeout: Duration) -> Result<Self> {
        Self::new(
            ClientBuilder::new().no_proxy().tls_certs_only([]).pool_max_idle_per_host(0),
            timeout,
        )
    }

    pub fn send(
        &self,
        request: RequestBuilder,
        max_bytes: u64,
    ) -> Result<(StatusCode, Vec<u8>), Failure> {
        self.runtime.block_on(async {
            let (mut response, mut body) = (request.send().await?, Vec::new());
            while let Some(chunk) = response.chunk().await? {
                body.extend_from_slice(&chunk);
                if body.len() as u64 > max_bytes {
                    return Err(Failure::TooLarge);
                }
            }
            Ok((response.status(), body))
        })
    }

    /// The body of a successful GET.
    pub fn get(&self, url: &str, max_bytes: u64) -> Result<Vec<u8>> {
        let (status, body) =
            self.send(self.requests.get(url), max_bytes).map_err(|failure| match failure {
                Failure::Timeout => anyhow!("no whole answer came in time"),
                Failure::TooLarge => {
                    anyhow!("the answer is over the limit of {} MiB", max_bytes >> 20)
                }
                Failure::Other(cause) => anyhow!(cause),
            })?;
        ensure!(status.is_success(), "it answered {status}");
        Ok(body)
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        match error.is_timeout() {
            true => Self::Timeout,
            false => Self::Other(anyhow!(error.without_url()).root_cause().to_string()),
        }
    }
}
