//! Instant queries, and errors that say what to do next.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context as _, Error, Result, anyhow, bail};
use reqwest::{Certificate, ClientBuilder, StatusCode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use xdscope_console::http::{Client, Failure};

use super::address::Address;
use super::credentials::{CredentialArgs, Credentials, read_text};
use super::sample::Sample;

const ANSWER_WITHIN: Duration = Duration::from_secs(30);
const MAX_ANSWER_BYTES: u64 = 256 << 20;

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Prometheus")]
pub struct PrometheusArgs {
    /// The URL of Prometheus, or of another server with its API
    #[arg(long, value_name = "URL", required = true)]
    prometheus: Option<String>,
    /// PEM certificates to trust in place of the system's
    #[arg(long, value_name = "FILE")]
    ca_file: Option<PathBuf>,
    #[command(flatten)]
    credentials: CredentialArgs,
}

impl PrometheusArgs {
    /// A command can make the URL optional.
    pub fn is_given(&self) -> bool {
        self.prometheus.is_some()
    }
}

pub struct Prometheus {
    url: String,
    credentials: Credentials,
    client: Client,
}

#[derive(Deserialize)]
struct Answer<T> {
    data: T,
    #[serde(default)]
    warnings: Vec<String>,
    #[serde(default, rename = "isPartial")]
    is_partial: bool,
}

#[derive(Deserialize)]
struct Complaint {
    error: String,
}

#[derive(Deserialize)]
struct Vector {
    result: Vec<Sample>,
}

impl Prometheus {
    pub fn new(args: &PrometheusArgs) -> Result<Self> {
        let address = Address::parse(args.prometheus.as_deref().unwrap_or_default())?;
        let credentials = Credentials::load(&args.credentials, &address)?;
        let mut client = ClientBuilder::new().default_headers(credentials.headers.clone());
        if address.is_loopback {
            client = client.no_proxy();
        }
        if let Some(path) = &args.ca_file {
            let roots = Certificate::from_pem_bundle(read_text(path, "--ca-file")?.as_bytes());
            let roots = (roots.ok().filter(|roots| !roots.is_empty()))
                .context("the file after --ca-file holds no certificate; give the CA's, as PEM")?;
            client = client.tls_certs_only(roots);
        } else if !address.is_https {
            // Plain HTTP must also work on a system that has no roots to load.
            client = client.tls_certs_only([]);
        }
        let client = Client::new(client, ANSWER_WITHIN)
            .context("cannot set up TLS; give the CA with --ca-file")?;
        Ok(Self { url: address.base, credentials, client })
    }

    /// The URL, without any login.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Unix seconds by the server's clock, which is the one that dates its samples.
    pub fn now(&self) -> Result<f64> {
        let Vector { result } = self.get("query", &[("query", "vector(time())")])?;
        let now = result.first().map(|sample| sample.value);
        now.with_context(|| format!("{} does not tell its time; check the URL", self.url))
    }

    /// The series of an expression at a time, in Unix seconds.
    pub fn query(&self, promql: &str, time: f64) -> Result<Vec<Sample>> {
        let parameters = [("query", promql), ("time", &format!("{time:.3}"))];
        self.get("query", &parameters).map(|Vector { result }| result)
    }

    /// The `data` of an API call.
    pub fn get<T: DeserializeOwned>(&self, call: &str, parameters: &[(&str, &str)]) -> Result<T> {
        let request = self.client.requests.get(format!("{}/api/v1/{call}", self.url));
        let answer = self.client.send(request.query(parameters), MAX_ANSWER_BYTES).map_err(explain);
        answer.and_then(|(status, body)| read(status, &body)).map_err(|error| {
            let cause = self.credentials.hide_in(&error.to_string());
            anyhow!("cannot ask Prometheus at {}: {cause}", self.url)
        })
    }
}

fn explain(failure: Failure) -> Error {
    match failure {
        Failure::Timeout => {
            anyhow!("no answer came in {ANSWER_WITHIN:?}; check the URL, and the server's load")
        }
        Failure::TooLarge => anyhow!(
            "the answer is over the limit of {} MiB; ask about fewer proxies",
            MAX_ANSWER_BYTES >> 20
        ),
        Failure::Other(cause) => anyhow!(
            "{cause}; check the scheme, host and port, and that the server is running; give a \
             private CA with --ca-file"
        ),
    }
}

fn read<T: DeserializeOwned>(status: StatusCode, body: &[u8]) -> Result<T> {
    const CHECK_PATH: &str = "check the URL, which for Mimir ends in /prometheus";
    if matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) {
        bail!("it answered {status}; check --token-file, or --user and its password, and --tenant");
    }
    if status.is_redirection() {
        bail!("it answered {status}; give the URL that it leads to, or a token if that is a login");
    }
    if !status.is_success() {
        match serde_json::from_slice(body) {
            Ok(Complaint { error }) => bail!("it answered {status}: {error}; see the server's log"),
            Err(_) if status.is_client_error() => bail!("it answered {status}; {CHECK_PATH}"),
            Err(_) => bail!("it answered {status}; try again once the server is ready"),
        }
    }
    let answer: Answer<T> = serde_json::from_slice(body)
        .map_err(|_| anyhow!("the answer is not that of Prometheus's API; {CHECK_PATH}"))?;
    // When a store is missing, and its proxies with it, Thanos and remote read give a warning.
    // VictoriaMetrics sets a flag.
    let flag = answer.is_partial.then_some("isPartial is true");
    if let Some(warning) = answer.warnings.first().map(String::as_str).or(flag) {
        bail!("the answer may be partial ({warning}); try again once every store answers");
    }
    Ok(answer.data)
}
