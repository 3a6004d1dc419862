//! How far one replica has come with the API server's objects.

use std::time::Duration;

use anyhow::{Context as _, Result, ensure};

use super::replica::Replica;
use crate::formats::json::Json;

/// An object of the API server.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ObjectName {
    /// Empty for a Service.
    pub group: String,
    /// As a manifest spells it.
    pub kind: String,
    pub namespace: String,
    pub name: String,
}

/// istiod collects changes for a while, which it calls debouncing, and then pushes them together.
#[derive(Clone, Copy, Debug)]
pub struct Debouncing {
    /// How many changes have come in.
    pub changes: u64,
    /// How many pushes they have led to.
    pub pushes: u64,
    /// The mean time from a first change to its push. No push comes sooner than the quiet time
    /// that istiod is set to wait for, so that time is no longer than this.
    pub mean_delay: Duration,
}

impl Replica {
    /// The resource version at which it has each object. The pages hold all of the mesh's config,
    /// and nothing else of them is kept.
    pub fn versions(&self, objects: &[&ObjectName]) -> Result<Vec<Option<u64>>> {
        let mut versions = vec![None; objects.len()];
        let mut read = |path: &'static str, describe: fn(Json<'_>) -> (ObjectName, Json<'_>)| {
            let page = self.get(path)?;
            let list = Json::new(&page);
            ensure!(list.is_array(), "istiod's {path} is no list; check ENABLE_DEBUG_ON_HTTP");
            for (name, version) in list.items().map(describe) {
                if let Some(position) = objects.iter().position(|object| **object == name) {
                    versions[position] = versions[position].max(version.number());
                }
            }
            Ok(())
        };
        if objects.iter().any(|object| !object.group.is_empty()) {
            read("/debug/configz", describe_config)?;
        }
        if objects.iter().any(|object| object.group.is_empty()) {
            read("/debug/registryz", describe_service)?;
        }
        Ok(versions)
    }

    pub fn debouncing(&self) -> Result<Debouncing> {
        let metrics = self.get("/metrics")?;
        let sum = |name: &str| {
            let series = metrics.lines().filter_map(|line| line.strip_prefix(name));
            let values = series.filter(|rest| rest.starts_with([' ', '{']));
            let values = values.filter_map(|rest| rest.rsplit(' ').next()?.parse::<f64>().ok());
            values.reduce(|a, b| a + b).with_context(|| format!("istiod's metrics lack {name}"))
        };
        let pushes = sum("pilot_debounce_time_count")?;
        Ok(Debouncing {
            changes: sum("pilot_inbound_updates")? as u64,
            pushes: pushes as u64,
            mean_delay: Duration::try_from_secs_f64(sum("pilot_debounce_time_sum")? / pushes)?,
        })
    }

    /// The namespace whose policies apply to the whole mesh.
    pub fn root_namespace(&self) -> Result<String> {
        let name = Json::new(&self.get("/debug/mesh")?).get("root_namespace").text().into_owned();
        ensure!(!name.is_empty(), "istiod's /debug/mesh names no root namespace");
        Ok(name)
    }
}

fn describe_config(config: Json<'_>) -> (ObjectName, Json<'_>) {
    let config = config.object();
    let metadata = config.get("metadata").object();
    let api_version = config.get("api_version").text();
    let name = ObjectName {
        group: api_version.split('/').next().unwrap_or_default().to_owned(),
        kind: config.get("kind").text().into(),
        namespace: metadata.get("namespace").text().into(),
        name: metadata.get("name").text().into(),
    };
    (name, metadata.get("resource_version"))
}

/// The registry lists the hosts of ServiceEntries too, and those are given no kind. Its keys are
/// the names of Go's fields.
fn describe_service(service: Json<'_>) -> (ObjectName, Json<'_>) {
    let service = service.object();
    let attributes = service.get("Attributes").object();
    let is_service = attributes.get("ServiceRegistry").text() == "Kubernetes";
    let name = ObjectName {
        group: String::new(),
        kind: if is_service { "Service" } else { "" }.to_owned(),
        namespace: attributes.get("Namespace").text().into(),
        name: attributes.get("Name").text().into(),
    };
    (name, service.get("ResourceVersion"))
}
