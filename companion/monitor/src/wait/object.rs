//! The objects whose edits are followed, as the command line and files name them.

use std::fmt;
use std::io::Read as _;
use std::path::Path;

use anyhow::{Context as _, Result, anyhow, ensure};
use serde_json::Value;
use xdscope_console::{names, output, text, yaml};
use xdscope_inspect::fetch::istiod::ObjectName;

use super::kinds::{self, Kind};

const MAX_FILE_BYTES: u64 = 64 << 20;
/// Each takes a call of kubectl.
const MAX_OBJECTS: usize = 500;

/// An object as a user names it, which may leave its namespace and its group open.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Named {
    /// Istio and the Gateway API each have a Gateway.
    pub kinds: Vec<&'static Kind>,
    pub name: String,
    pub namespace: Option<String>,
}

impl Named {
    /// Takes kubectl's spellings, such as `vs/checkout` and what `kubectl apply` prints.
    pub fn parse(text: &str) -> Result<Self> {
        let (kind, name) =
            text.split_once('/').context("write KIND/NAME, such as virtualservice/NAME")?;
        let kinds: Vec<_> = kinds::ALL.iter().filter(|known| known.is_spelled(kind)).collect();
        let known: std::collections::BTreeSet<String> = kinds::ALL.iter().map(Kind::name).collect();
        ensure!(
            !kinds.is_empty(),
            "an edit of that kind cannot be followed into running proxies; the kinds are {}",
            Vec::from_iter(known).join(", ")
        );
        Ok(Self { kinds, name: names::object_name(name)?, namespace: None })
    }

    /// The objects of a manifest that istiod turns into config. `-` is stdin. The file is read
    /// here and not by kubectl, which would fetch the Secrets that it names too.
    pub fn in_file(path: &Path) -> Result<Vec<Self>> {
        let read = || {
            let mut bytes = Vec::new();
            let file: Box<dyn std::io::Read> = match path == Path::new("-") {
                true => Box::new(std::io::stdin()),
                false => Box::new(std::fs::File::open(path)?),
            };
            file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
            ensure!(
                bytes.len() as u64 <= MAX_FILE_BYTES,
                "it is over {} MiB",
                MAX_FILE_BYTES >> 20
            );
            let text = String::from_utf8_lossy(&text::to_utf8(&bytes)).into_owned();
            // kubectl also takes JSON objects one after another, as jq prints them.
            let objects = serde_json::Deserializer::from_str(&text).into_iter();
            objects.collect::<Result<Vec<Value>, _>>().or_else(|_| yaml::parse_all(&text))
        };
        let file = path.display();
        let documents = read().map_err(|error| {
            anyhow!(
                "cannot read {file}: {error:#}; give -f each YAML or JSON file that was applied"
            )
        })?;
        let objects = documents.iter().flat_map(|document| match document["items"].as_array() {
            Some(items) => items.as_slice(),
            None => std::slice::from_ref(document),
        });
        let (mut named, mut others) = (Vec::new(), std::collections::BTreeSet::new());
        for object in objects.filter(|object| object["kind"].is_string()) {
            match Self::of_manifest(object).with_context(|| format!("cannot read {file}"))? {
                Some(one) => named.push(one),
                None => others.extend(object["kind"].as_str()),
            }
        }
        if !others.is_empty() {
            output::note(format!("Not followed in {file}: {}", Vec::from_iter(others).join(", ")));
        }
        ensure!(named.len() <= MAX_OBJECTS, "{file} has over {MAX_OBJECTS} objects; split it");
        Ok(named)
    }

    fn of_manifest(object: &Value) -> Result<Option<Self>> {
        let version = object["apiVersion"].as_str().unwrap_or_default();
        let group = version.split_once('/').map_or("", |(group, _)| group);
        let kind =
            kinds::ALL.iter().find(|kind| kind.group == group && object["kind"] == kind.title);
        let Some(kind) = kind else { return Ok(None) };
        let [name, namespace] = ["name", "namespace"].map(|key| object["metadata"][key].as_str());
        let name = names::object_name(name.unwrap_or_default())
            .with_context(|| format!("a {} has no valid name", kind.title))?;
        let namespace =
            (namespace.filter(|given| !given.is_empty()).map(names::namespace).transpose())
                .with_context(|| format!("{} {name} has no valid namespace", kind.title))?;
        Ok(Some(Self { kinds: vec![kind], name, namespace }))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Object {
    pub kind: &'static Kind,
    pub name: String,
    pub namespace: String,
}

impl Object {
    /// As labels and istioctl spell it.
    pub fn id(&self) -> String {
        format!("{}.{}", self.name, self.namespace)
    }

    pub fn for_istiod(&self) -> ObjectName {
        ObjectName {
            group: self.kind.group.to_owned(),
            kind: self.kind.title.to_owned(),
            namespace: self.namespace.clone(),
            name: self.name.clone(),
        }
    }
}

impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.kind.name(), self.id())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_objects_are_read_one_after_another_or_as_yaml_documents() -> Result<()> {
        let service = |name| {
            format!(r#"{{"apiVersion":"v1","kind":"Service","metadata":{{"name":"{name}"}}}}"#)
        };
        for between in ["\n", "\n---\n"] {
            let file = tempfile::NamedTempFile::new()?;
            std::fs::write(&file, ["a", "b"].map(service).join(between))?;
            assert_eq!(
                Named::in_file(file.path())?,
                [Named::parse("svc/a")?, Named::parse("svc/b")?]
            );
        }
        Ok(())
    }
}
