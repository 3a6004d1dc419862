//! Which fields an edit changed, and from what to what.

use std::collections::BTreeMap;

use serde_json::Value;
use xdscope_inspect::redact::{self, MARK};
use xdscope_inspect::wording::listing;

use super::edits::{Action, Edit};
use crate::why::objects::Object;

/// Below these keys any text may be a secret, and so may the keys themselves.
const OPAQUE: [&str; 6] = ["patch", "pluginConfig", "vmConfig", "env", "data", "customTags"];
/// The fields whose text is a name, a mode or a duration.
const SHOWN: &str = "host hosts hostnames subset name namespace gateways exportTo mode action \
    protocol appProtocol targetPort principals notPrincipals namespaces notNamespaces \
    serviceAccounts serviceAccount serviceAccountName ports notPorts methods notMethods timeout \
    request backendRequest perTryTimeout connectTimeout idleTimeout fixedDelay resolution location \
    address addresses credentialName defaultEndpoint sni subjectAltNames simple h2UpgradePolicy \
    image hostname sectionName from kind type service method issuer version minProtocolVersion \
    maxProtocolVersion";
/// The same for every member of these maps.
const LABEL_MAPS: [&str; 4] = ["labels", "matchLabels", "selector", "sourceLabels"];
const PATHS: [&str; 4] = ["uri", "path", "paths", "notPaths"];
const VALUES_SHOWN: usize = 3;

/// The values at one path. A list's items share their path, so that an insertion moves nothing.
#[derive(Debug, Default)]
pub struct Field {
    pub path: Vec<String>,
    pub removed: Vec<Value>,
    pub added: Vec<Value>,
    /// Whether it had values, and has kept them all.
    is_extended: bool,
}

#[derive(Debug, Default)]
pub struct Difference(pub Vec<Field>);

type Leaves = BTreeMap<Vec<String>, Vec<Value>>;

impl Difference {
    /// `None` where the earlier version is not known.
    pub fn of(edit: &Edit) -> Option<Self> {
        let own = leaves_of(&edit.object);
        let (before, after) = match edit.action {
            _ if edit.object.version() == 0 => return None,
            Action::Created => (Leaves::new(), own),
            Action::Deleted => (own, Leaves::new()),
            Action::Edited => (leaves_of(edit.before.as_ref()?), own),
        };
        let mut fields = BTreeMap::<Vec<String>, Field>::new();
        for (path, values) in before {
            fields.entry(path).or_default().removed = values;
        }
        for (path, values) in after {
            fields.entry(path).or_default().added = values;
        }
        fields.retain(|_, field| field.removed != field.added);
        let fields = fields.into_iter().map(|(path, field)| Field { path, ..field }.trimmed());
        Some(Self(fields.collect()))
    }

    /// Whether it changes a field that has this key, or sets one to a mode of this name.
    pub fn touches(&self, word: &str) -> bool {
        let is_key = |part: &String| part.rsplit('/').next() == Some(word);
        let is_mode = |value: &Value| value == word && word == word.to_ascii_uppercase();
        let has = |field: &Field| field.path.iter().any(is_key) || field.added.iter().any(is_mode);
        self.0.iter().any(|field| !field.relaxes() && has(field))
    }

    pub fn only_adds(&self) -> bool {
        self.0.iter().all(|field| field.removed.is_empty())
    }

    /// Whether it only adds alternatives to a policy's conditions, so that they match more.
    pub fn only_widens(&self) -> bool {
        let is_negated =
            |field: &Field| field.path.last().is_some_and(|key| key.starts_with("not"));
        self.0.iter().all(|field| field.is_extended && !is_negated(field))
    }

    pub fn only_relaxes(&self) -> bool {
        !self.0.is_empty() && self.0.iter().all(Field::relaxes)
    }
}

impl Field {
    /// Leaves out the values that stayed, unless their order is all that changed.
    fn trimmed(self) -> Self {
        let (mut removed, mut added) = (Vec::new(), self.added.clone());
        for value in &self.removed {
            match added.iter().position(|kept| kept == value) {
                Some(position) => _ = added.remove(position),
                None => removed.push(value.clone()),
            }
        }
        if removed.is_empty() && added.is_empty() {
            return self;
        }
        Self { is_extended: removed.is_empty() && !self.removed.is_empty(), removed, added, ..self }
    }

    /// Whether a limit was raised, which fails nothing that passed before.
    fn relaxes(&self) -> bool {
        let amount = |value: &Value| {
            let duration = || Some(humantime::parse_duration(value.as_str()?).ok()?.as_secs_f64());
            value.as_f64().or_else(duration)
        };
        let name = self.path.last().map(|name| name.to_ascii_lowercase()).unwrap_or_default();
        let is_limit = ["timeout", "max", "replicas", "attempts"].iter().any(|w| name.contains(w))
            && !name.contains("ejection");
        match (self.removed.as_slice(), self.added.as_slice()) {
            ([old], [new]) => {
                is_limit && amount(old).zip(amount(new)).is_some_and(|(a, b)| 0.0 < a && a < b)
            }
            _ => false,
        }
    }

    /// Such as `spec.ports.targetPort: 8080 → 8081`, under the policy on secrets.
    pub fn describe(&self) -> String {
        let opaque = self.path.iter().position(|key| OPAQUE.contains(&key.as_str()));
        if let Some(position) = opaque.filter(|_| !redact::shows_values()) {
            return self.path[..=position].join(".");
        }
        let list = |values: &[Value]| match values {
            [] => "(none)".to_owned(),
            _ => {
                listing::first(&Vec::from_iter(values.iter().map(|v| self.shown(v))), VALUES_SHOWN)
            }
        };
        let keys: Vec<String> = self.path.iter().map(|key| redact::name(key)).collect();
        format!("{}: {} → {}", keys.join("."), list(&self.removed), list(&self.added))
    }

    fn shown(&self, value: &Value) -> String {
        let Some(text) = value.as_str() else { return value.to_string() };
        let has = |keys: &[&str]| self.path.iter().any(|key| keys.contains(&key.as_str()));
        let key = self.path.last().map(|key| key.trim_start_matches("networking.istio.io/"));
        let is_name = SHOWN.split(' ').any(|known| Some(known) == key);
        match () {
            () if redact::shows_values() => text.to_owned(),
            () if has(&["headers", "withoutHeaders", "queryParams"]) => MARK.to_owned(),
            () if is_name || has(&LABEL_MAPS) => redact::own_error(text),
            () if has(&PATHS) && text.starts_with('/') => redact::error(text, ""),
            () => MARK.to_owned(),
        }
    }
}

fn leaves_of(object: &Object) -> Leaves {
    fn collect(value: &Value, path: &mut Vec<String>, leaves: &mut Leaves) {
        match value {
            Value::Array(items) if !items.is_empty() => {
                items.iter().for_each(|item| collect(item, path, leaves));
            }
            Value::Object(members) if !members.is_empty() => {
                for (key, member) in members {
                    path.push(key.clone());
                    collect(member, path, leaves);
                    path.pop();
                }
            }
            leaf => leaves.entry(path.clone()).or_default().push(leaf.clone()),
        }
    }
    let mut leaves = Leaves::new();
    collect(&object.content(), &mut Vec::new(), &mut leaves);
    leaves
}
