//! An API server that answers lists and watches from a record of writes, as Kubernetes's does.

use std::collections::BTreeMap;
use std::io::{BufRead as _, BufReader, Write as _};
use std::os::unix::net::UnixListener;
use std::path::Path;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use serde_json::{Value, json};

#[derive(Clone, Default)]
pub struct ApiServer {
    /// Each with its kind's plural and its verb. The first has resource version 10.
    writes: Vec<(&'static str, &'static str, Value)>,
    /// How many of them are too old for a watch, and for etcd.
    forgotten: usize,
    /// A request is refused if its path or query has one of these.
    pub forbidden: Vec<&'static str>,
}

/// The time so many seconds ago.
pub fn ago(seconds: u64) -> String {
    humantime::format_rfc3339_millis(SystemTime::now() - Duration::from_secs(seconds)).to_string()
}

fn key(object: &Value) -> String {
    format!("{}.{}", object["metadata"]["name"], object["metadata"]["namespace"])
}

impl ApiServer {
    /// `id` is `NAME.NAMESPACE`, and `object` has the other members.
    pub fn create(&mut self, plural: &'static str, id: &str, age: u64, mut object: Value) {
        let (name, namespace) = id.rsplit_once('.').expect("a name and a namespace");
        let metadata = &mut object["metadata"];
        (metadata["name"], metadata["namespace"]) = (name.into(), namespace.into());
        (metadata["generation"], metadata["creationTimestamp"]) = (1.into(), ago(age).into());
        metadata["managedFields"] =
            json!([{"manager": "helm", "time": ago(age), "fieldsV1": {"f:spec": {}}}]);
        self.write(plural, "ADDED", object);
    }

    /// With no `age` it is undated, as a patch that only removes a field is.
    pub fn edit(
        &mut self,
        plural: &'static str,
        id: &str,
        age: Option<u64>,
        change: impl Fn(&mut Value),
    ) {
        let before = self.latest(plural, id);
        let mut object = before.clone();
        change(&mut object);
        let is_spec = object["spec"] != before["spec"];
        let metadata = &mut object["metadata"];
        metadata["generation"] =
            (metadata["generation"].as_u64().unwrap() + u64::from(is_spec)).into();
        if let Some(age) = age {
            let labels = json!({"f:metadata": {"f:labels": {}}});
            let fields = if is_spec { json!({"f:spec": {}}) } else { labels };
            let managers = metadata["managedFields"].as_array_mut().unwrap();
            managers.truncate(1);
            managers.push(json!({"manager": "argocd", "time": ago(age), "fieldsV1": fields}));
        }
        self.write(plural, "MODIFIED", object);
    }

    pub fn delete(&mut self, plural: &'static str, id: &str) {
        self.write(plural, "DELETED", self.latest(plural, id));
    }

    /// Leaves only the present, as a restart and a compaction do.
    pub fn forget(&mut self) {
        self.forgotten = self.writes.len();
    }

    fn latest(&self, plural: &str, id: &str) -> Value {
        let is_it = |object: &Value| key(object).replace('"', "") == id;
        let found = self.writes.iter().rfind(|(kind, _, object)| *kind == plural && is_it(object));
        found.expect("the object was created").2.clone()
    }

    fn write(&mut self, plural: &'static str, verb: &'static str, mut object: Value) {
        object["metadata"]["resourceVersion"] = (self.writes.len() + 10).to_string().into();
        self.writes.push((plural, verb, object));
    }

    /// Passes on each request's first line.
    pub fn serve(self, socket: &Path) -> Result<Receiver<String>> {
        let _ = std::fs::remove_file(socket);
        let (listener, (sender, requests)) = (UnixListener::bind(socket)?, channel());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
                let request = head.first().cloned().unwrap_or_default();
                let (status, body) = self.answer(request.split(' ').nth(1).unwrap_or_default());
                let _ = sender.send(request);
                let _ = write!(
                    stream,
                    "HTTP/1.1 {status} -\r\ncontent-length: {}\r\n\r\n{body}",
                    body.len()
                );
            }
        });
        Ok(requests)
    }

    fn answer(&self, target: &str) -> (u16, String) {
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        // Writes are kept by their plural alone, so the only Gateways are the Gateway API's.
        let is_istios_gateway = path.contains("istio.io") && path.ends_with("/gateways");
        if self.forbidden.iter().any(|part| target.contains(part)) {
            return (403, String::new());
        } else if is_istios_gateway || path.contains("/secrets/") {
            return (404, String::new());
        }
        let query: BTreeMap<&str, &str> =
            query.split('&').filter_map(|pair| pair.split_once('=')).collect();
        let namespace = path.split('/').skip_while(|part| *part != "namespaces").nth(1);
        let name =
            query.get("fieldSelector").and_then(|only| only.strip_prefix("metadata.name%3D"));
        let is_asked = |(plural, _, object): &&(&str, &str, Value)| {
            path.ends_with(&format!("/{plural}"))
                && namespace.is_none_or(|own| object["metadata"]["namespace"] == own)
                && name.is_none_or(|own| object["metadata"]["name"] == own)
        };
        let version = query.get("resourceVersion").and_then(|number| number.parse::<usize>().ok());
        let oldest = self.forgotten + 9;
        let (until, since) =
            self.writes.split_at(version.map_or(self.writes.len(), |at| at.saturating_sub(9)));
        match (query.contains_key("watch"), version) {
            (true, Some(version)) if version < oldest => {
                let message = format!("too old resource version: {version} ({oldest})");
                (
                    200,
                    json!({"type": "ERROR", "object": {"code": 410, "message": message}})
                        .to_string(),
                )
            }
            (true, _) => {
                let event = |(_, verb, object): &(_, _, _)| {
                    format!("{}\n", json!({"type": verb, "object": object}))
                };
                (200, since.iter().filter(is_asked).map(event).collect())
            }
            (false, Some(version)) if version < oldest => (410, String::new()),
            (false, _) => {
                let last: BTreeMap<_, _> =
                    until.iter().filter(is_asked).map(|write| (key(&write.2), write)).collect();
                let items =
                    last.values().filter(|write| write.1 != "DELETED").map(|write| &write.2);
                (200, json!({"items": Vec::from_iter(items)}).to_string())
            }
        }
    }
}
