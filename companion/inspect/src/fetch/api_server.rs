//! Lists of Kubernetes objects, and their earlier versions, through one `kubectl proxy`.
//!
//! `kubectl get` would take a process for each kind, and cannot ask about the past.

use std::os::unix::fs::PermissionsExt as _;

use anyhow::{Context as _, Result, anyhow, bail};
use reqwest::{ClientBuilder, StatusCode};
use serde::Deserialize;
use serde_json::Value;
use tempfile::TempDir;
use xdscope_console::http::{Client, Failure};

use super::kubectl::{Kubectl, Running};

const JSON: &str = "application/json";
pub const MAX_LISTED: usize = 5_000;
const MAX_ANSWER_BYTES: u64 = 128 << 20;
/// The first try only learns where the history starts, and that can move before the second.
const WATCH_TRIES: usize = 3;

pub struct ApiServer {
    client: Client,
    _proxying: Running,
    _folder: TempDir,
}

pub struct List {
    pub items: Vec<Value>,
    /// False if there are more than [`MAX_LISTED`].
    pub is_whole: bool,
}

/// One write, as a watch reports it.
#[derive(Deserialize)]
pub struct Event {
    /// `ADDED`, `MODIFIED` or `DELETED`.
    #[serde(rename = "type")]
    pub verb: String,
    /// As the write left it or, for a deletion, as it last was.
    pub object: Value,
}

/// A query's names and values.
pub type Query<'a> = &'a [(&'a str, &'a str)];

impl ApiServer {
    pub fn connect(kubectl: &Kubectl<'_>) -> Result<Self> {
        // Whoever can reach the socket acts with the user's rights, so its folder is private.
        let private = std::fs::Permissions::from_mode(0o700);
        let folder = tempfile::Builder::new().permissions(private).tempdir()?;
        let socket = folder.path().join("api");
        let proxying = kubectl.proxy(&socket)?;
        let builder = ClientBuilder::new().no_proxy().tls_certs_only([]).pool_max_idle_per_host(0);
        let client = Client::new(builder.unix_socket(socket), kubectl.timeout)?;
        Ok(Self { client, _proxying: proxying, _folder: folder })
    }

    /// `None` if the server has no such kind.
    pub fn list(&self, path: &str, query: Query<'_>) -> Result<Option<List>> {
        let limit = MAX_LISTED.to_string();
        let Some(body) = self.get(path, &[query, &[("limit", &limit)]].concat(), JSON)? else {
            return Ok(None);
        };
        let mut list: Value = serde_json::from_slice(&body).context("the answer is no JSON")?;
        let is_whole = list["metadata"]["continue"].as_str().is_none_or(str::is_empty);
        match list.get_mut("items").map(Value::take) {
            Some(Value::Array(items)) => Ok(Some(List { items, is_whole })),
            _ => bail!("the answer is no list"),
        }
    }

    /// The writes that the server still remembers, oldest first. That takes a second.
    ///
    /// It keeps at least the last hundred of each kind, for watchers that reconnect. A watch from
    /// further back is refused, and the refusal names the oldest version that would do.
    pub fn history(&self, path: &str, query: Query<'_>) -> Result<Vec<Event>> {
        let mut from = 1;
        for _ in 0..WATCH_TRIES {
            let version = from.to_string();
            let watch = [("watch", "true"), ("timeoutSeconds", "1"), ("resourceVersion", &version)];
            let body = self.get(path, &[query, &watch].concat(), JSON)?.unwrap_or_default();
            let events = serde_json::Deserializer::from_slice(&body).into_iter::<Event>();
            let events: Vec<Event> = events.map_while(Result::ok).collect();
            match events.first().filter(|event| event.verb == "ERROR") {
                Some(refusal) => from = oldest_version(&refusal.object).context("it keeps none")?,
                None => return Ok(events.into_iter().filter(|one| one.verb != "ERROR").collect()),
            }
        }
        bail!("its objects change too fast")
    }

    /// An object as it was at a resource version, or null if it did not exist then. etcd forgets
    /// that after 5 to 10 minutes.
    pub fn as_it_was(&self, path: &str, name: &str, version: u64) -> Result<Value> {
        let (only, version) = (format!("metadata.name={name}"), version.to_string());
        let query = [
            ("fieldSelector", only.as_str()),
            ("resourceVersion", &version),
            ("resourceVersionMatch", "Exact"),
        ];
        Ok(self
            .list(path, &query)?
            .context("there is no such kind")?
            .items
            .pop()
            .unwrap_or_default())
    }

    /// `None` if there is nothing at the path.
    pub(super) fn get(&self, path: &str, query: Query<'_>, form: &str) -> Result<Option<Vec<u8>>> {
        let request = self.client.requests.get(format!("http://localhost{path}")).query(query);
        let request = request.header("accept", form);
        let (status, body) =
            self.client.send(request, MAX_ANSWER_BYTES).map_err(|failure| match failure {
                Failure::Timeout => anyhow!("no whole answer came in time; raise --timeout"),
                Failure::TooLarge => anyhow!("the answer is over {} MiB", MAX_ANSWER_BYTES >> 20),
                Failure::Other(cause) => anyhow!(cause),
            })?;
        match status {
            StatusCode::OK => Ok(Some(body)),
            StatusCode::NOT_FOUND => Ok(None),
            StatusCode::FORBIDDEN => bail!("you lack the right"),
            StatusCode::GONE => bail!("etcd no longer has that version"),
            _ => bail!("the API server answered {status}; check --context and your login"),
        }
    }
}

/// Out of `too old resource version: 1 (4711)`.
fn oldest_version(status: &Value) -> Option<u64> {
    status["message"].as_str()?.rsplit_once('(')?.1.strip_suffix(')')?.parse().ok()
}
