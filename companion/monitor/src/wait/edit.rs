//! When an object was edited. Nothing in a proxy holds an object's generation, so time stands in.

use std::time::Duration;

use anyhow::{Context as _, Result, anyhow, ensure};
use serde_json::Value;
use xdscope_console::names;
use xdscope_inspect::formats::parse_timestamp;

use super::kubernetes;
use super::object::{Named, Object};
use crate::wording::moment;

/// Seconds by which a node's or the API server's clock may be ahead of Prometheus's.
pub const CLOCK_TOLERANCE: f64 = 60.0;

pub struct Edit {
    pub object: Object,
    /// Unix seconds, rounded down as the API server's and the proxies' times are.
    pub time: f64,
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
}

fn seconds_of(timestamp: &str) -> Option<f64> {
    parse_timestamp(timestamp).map(|millis| millis as f64 / 1_000.0)
}

impl Edit {
    /// `now` is Prometheus's time.
    pub fn given(named: Named, namespace: &str, since: Since, now: f64) -> Result<Self> {
        let time = match since {
            Since::Ago(age) => (now - age.as_secs_f64()).max(0.0),
            Since::At(time) => time,
        };
        Self::new(named, namespace, time, now)
    }

    /// Asks the API server. With no namespace, kubectl's own applies.
    pub fn look_up(
        named: Named,
        namespace: Option<&str>,
        context: Option<&str>,
        now: f64,
    ) -> Result<Self> {
        let edit = kubernetes::metadata(&named, namespace, context).and_then(|metadata| {
            let namespace = names::namespace(metadata["namespace"].as_str().unwrap_or_default());
            Ok((namespace.context("its namespace is not valid")?, last_write(&metadata)?))
        });
        let (namespace, time) = edit.map_err(|error| {
            anyhow!(
                "cannot tell when {}/{} was edited: {error:#}; or give the time with --since",
                named.kind.name(),
                named.name
            )
        })?;
        Self::new(named, &namespace, time, now)
    }

    fn new(Named { kind, name }: Named, namespace: &str, time: f64, now: f64) -> Result<Self> {
        ensure!(
            time <= now + CLOCK_TOLERANCE,
            "the edit is dated {}, and Prometheus's clock reads {}; check the time zone and the clocks",
            moment(time),
            moment(now)
        );
        let object = Object { kind, name, namespace: namespace.to_owned() };
        Ok(Self { object, time: time.floor() })
    }
}

/// The latest write by any manager that owns a part of the spec. Controllers that only write the
/// status or an annotation do not count, as they would make a finished edit look undelivered.
fn last_write(metadata: &Value) -> Result<f64> {
    let time = |text: &Value| text.as_str().and_then(seconds_of);
    if metadata["generation"] == 1
        && let Some(created) = time(&metadata["creationTimestamp"])
    {
        return Ok(created);
    }
    let managers = metadata["managedFields"].as_array().into_iter().flatten();
    let of_spec = managers.filter(|manager| manager["fieldsV1"].get("f:spec").is_some());
    let latest = of_spec.filter_map(|manager| time(&manager["time"])).reduce(f64::max);
    latest.context("the API server keeps no managedFields for its spec")
}
