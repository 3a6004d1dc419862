//! The latest edit of an object, as the API server has it or as `--since` dates it.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Context as _, Result, anyhow, ensure};
use serde_json::Value;
use xdscope_console::names;
use xdscope_inspect::fetch::Kubectl;
use xdscope_inspect::formats::parse_timestamp;

use super::kinds::Kind;
use super::object::{Named, Object};
use crate::wording::moment;

/// Seconds by which a node's or the API server's clock may be ahead of Prometheus's.
pub const CLOCK_TOLERANCE: f64 = 60.0;
pub const ANSWER_WITHIN: Duration = Duration::from_secs(30);
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

pub struct Edit {
    pub object: Object,
    /// Unix seconds, rounded down as the API server's and the proxies' times are.
    pub time: f64,
    /// The API server does not date a patch that only removes a field, so `time` may be that of
    /// the edit before.
    pub may_be_later: bool,
    /// 0 where the API server was not asked.
    pub resource_version: u64,
    /// Every text in its spec, and its name.
    pub texts: BTreeSet<String>,
    /// The object as the edit left it. It is null where the API server was not asked.
    pub stored: Value,
}

/// The time of an edit, as `--since` gives it.
#[derive(Clone, Copy, Debug)]
pub enum Since {
    Ago(Duration),
    At(f64),
}

impl Since {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        // A small number is more likely a duration without its unit than a day long past.
        let unix = text.parse().ok().filter(|seconds| (1e9..1e11).contains(seconds));
        (unix.or_else(|| seconds_of(text)).map(Self::At))
            .or_else(|| humantime::parse_duration(text).ok().map(Self::Ago))
            .ok_or("give a time such as 2026-01-31T09:00:00Z, Unix seconds, or an age such as 5m")
    }

    /// In whole Unix seconds.
    pub fn resolve(self, now: f64) -> Result<f64> {
        let time = match self {
            Self::Ago(age) => (now - age.as_secs_f64()).max(0.0),
            Self::At(time) => time,
        };
        ensure!(
            time <= now + CLOCK_TOLERANCE,
            "the edit is dated {}, and it is now {}; check the time zone and the clocks",
            moment(time),
            moment(now)
        );
        Ok(time.floor())
    }
}

pub fn seconds_of(timestamp: &str) -> Option<f64> {
    parse_timestamp(timestamp).map(|millis| millis as f64 / 1_000.0)
}

impl Edit {
    /// With no question to the API server.
    pub fn given(named: &Named, namespace: &str, time: f64) -> Self {
        let (kind, name, namespace) = (named.kinds[0], named.name.clone(), namespace.to_owned());
        let object = Object { kind, name, namespace };
        Self {
            object,
            time,
            may_be_later: false,
            resource_version: 0,
            texts: BTreeSet::new(),
            stored: Value::Null,
        }
    }

    /// Asks the API server. With no namespace, kubectl's own applies. A name that fits two kinds
    /// gives an edit for each one that exists.
    pub fn look_up(named: &Named, context: Option<&str>) -> Result<Vec<Self>> {
        let read = |kind: &&'static Kind| {
            Self::of(
                kind,
                &named.name,
                &get(kind, &named.name, named.namespace.as_deref(), context)?,
            )
        };
        let (found, errors): (Vec<_>, Vec<_>) =
            named.kinds.iter().map(read).partition(Result::is_ok);
        match errors.into_iter().find_map(Result::err).filter(|_| found.is_empty()) {
            Some(error) => Err(anyhow!(
                "cannot look up {}/{}: {error:#}; with no access to the cluster, give --no-istiod and --since",
                named.kinds[0].name(),
                named.name
            )),
            None => found.into_iter().collect(),
        }
    }

    fn of(kind: &'static Kind, name: &str, stored: &Value) -> Result<Self> {
        let metadata = &stored["metadata"];
        let text = |key: &str| metadata[key].as_str().unwrap_or_default();
        let namespace =
            names::namespace(text("namespace")).context("its namespace is not valid")?;
        let applied = metadata["annotations"][LAST_APPLIED].as_str();
        let applied = applied.and_then(|json| serde_json::from_str::<Value>(json).ok());
        let is_as_applied = applied.is_some_and(|applied| applied["spec"] == stored["spec"]);
        let written = last_write(metadata);
        Ok(Self {
            object: Object { kind, name: name.to_owned(), namespace },
            time: written.or(seconds_of(text("creationTimestamp"))).unwrap_or_default(),
            may_be_later: metadata["generation"] != 1 && !(is_as_applied && written.is_some()),
            resource_version: text("resourceVersion")
                .parse()
                .context("it has no resource version")?,
            texts: texts_of(stored),
            stored: stored.clone(),
        })
    }
}

pub fn get(
    kind: &Kind,
    name: &str,
    namespace: Option<&str>,
    context: Option<&str>,
) -> Result<Value> {
    let advice = "check the name, -n and --context";
    let kubectl = Kubectl { namespace, context, timeout: ANSWER_WITHIN, advice };
    let printed =
        kubectl.run(&["get", "-ojson", "--show-managed-fields", &kind.resource(), name])?;
    serde_json::from_slice(&printed).context("kubectl printed no JSON")
}

/// The latest write by any manager that owns a part of the spec. Controllers that only write the
/// status or an annotation do not count, as they would make a finished edit look undelivered.
fn last_write(metadata: &Value) -> Option<f64> {
    let managers = metadata["managedFields"].as_array().filter(|_| metadata["generation"] != 1)?;
    let of_spec = managers.iter().filter(|manager| manager["fieldsV1"].get("f:spec").is_some());
    of_spec.filter_map(|manager| seconds_of(manager["time"].as_str()?)).reduce(f64::max)
}

pub fn texts_of(object: &Value) -> BTreeSet<String> {
    let mut texts = BTreeSet::new();
    collect_texts(&object["metadata"]["name"], &mut texts);
    collect_texts(&object["spec"], &mut texts);
    texts
}

fn collect_texts(part: &Value, texts: &mut BTreeSet<String>) {
    match part {
        Value::String(text) => _ = texts.insert(text.clone()),
        Value::Array(items) => items.iter().for_each(|item| collect_texts(item, texts)),
        Value::Object(members) => members.values().for_each(|member| collect_texts(member, texts)),
        _ => {}
    }
}
