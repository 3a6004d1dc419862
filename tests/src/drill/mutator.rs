//! Makes one random change to a namespace. It knows nothing of xdscope, or of what a change will do.

use anyhow::{Context as _, Result};
use fastrand::Rng;
use regex::{Captures, Regex};
use serde_json::{Value, json};
use xdscope_console::yaml;
use xdscope_inspect::formats::json::tree::items;
use xdscope_inspect::formats::json::tree::text;

use super::Pace;
use super::api::title;
use super::application::Health;

/// The kinds of change, with their weights.
const KINDS: [(&str, u32); 8] = [
    ("delete an object", 10),
    ("delete a field", 14),
    ("misspell a string", 22),
    ("change a number or port", 10),
    ("change a mode", 6),
    ("change a selector", 8),
    ("add an object", 20),
    ("stop, hang or slow a server", 10),
];

/// Each value can become any other in its row.
const MODES: [&[&str]; 7] = [
    &["STRICT", "PERMISSIVE", "DISABLE"],
    &["ISTIO_MUTUAL", "SIMPLE", "DISABLE"],
    &["ALLOW", "DENY", "AUDIT"],
    &["ALLOW_ANY", "REGISTRY_ONLY"],
    &["HTTP", "HTTPS", "TCP", "GRPC"],
    &["ROUND_ROBIN", "RANDOM", "PASSTHROUGH"],
    &["http", "grpc", "tcp", "tls"],
];

/// What the stand-in for a kubelet would not act on as a real one does.
const FIXED: [&str; 3] = ["/nodeName", "/clusterIP", "/containers/0/name"];

pub struct Change {
    pub kind: &'static str,
    pub description: String,
    pub effect: Effect,
}

pub enum Effect {
    /// `None` stands for no object.
    Edit {
        before: Option<Value>,
        after: Option<Value>,
    },
    Server {
        workload: &'static str,
        pods: usize,
        health: Health,
    },
}

impl Change {
    /// The object's kind and name, or the server's workload.
    pub fn culprit(&self) -> String {
        match &self.effect {
            Effect::Edit { before, after } => {
                before.iter().chain(after).take(1).map(title).collect()
            }
            Effect::Server { workload, .. } => (*workload).to_owned(),
        }
    }
}

/// Draws until the API server would accept the change.
pub fn draw(
    rng: &mut Rng,
    objects: &[Value],
    additions: &str,
    pace: Pace,
    is_accepted: impl Fn(&Value) -> bool,
) -> Result<Change> {
    let weighted = KINDS.iter().flat_map(|(kind, weight)| vec![*kind; *weight as usize]);
    let kind = *pick(rng, &weighted.collect::<Vec<_>>());
    let attempt = |rng: &mut Rng| -> Result<Option<(String, Effect)>> {
        let before = pick(rng, objects).clone();
        let (description, before, after) = match kind {
            "stop, hang or slow a server" => return Ok(Some(harm_server(rng, pace))),
            "delete an object" => (title(&before), Some(before), None),
            "add an object" => {
                let added = addition(rng, additions, text(&before["metadata"]["namespace"]))?;
                (format!("{} {}", title(&added), added["spec"]), None, Some(added))
            }
            _ => match edit(rng, kind, &before) {
                Some((description, after)) => (description, Some(before), Some(after)),
                None => return Ok(None),
            },
        };
        let is_possible = after.as_ref().is_none_or(|it| !crashes_istiod(it) && is_accepted(it));
        Ok(is_possible.then_some((description, Effect::Edit { before, after })))
    };
    let drawn = (0..1_000).find_map(|_| attempt(rng).transpose());
    let (description, effect) = drawn.context("the API server accepts no such change")??;
    Ok(Change { kind, description, effect })
}

/// istiod panics on an empty entry in a policy's `from` or `to`, and no edit has any effect after that.
fn crashes_istiod(object: &Value) -> bool {
    let rules = items(&object["spec"]["rules"]);
    let mut entries = rules.flat_map(|rule| items(&rule["from"]).chain(items(&rule["to"])));
    object["kind"] == "AuthorizationPolicy" && entries.any(|entry| *entry == json!({}))
}

fn pick<'a, T>(rng: &mut Rng, choices: &'a [T]) -> &'a T {
    &choices[rng.usize(..choices.len())]
}

fn harm_server(rng: &mut Rng, pace: Pace) -> (String, Effect) {
    let (workload, pods) = *pick(rng, &[("api", 1), ("api", 2), ("store", 1), ("partner", 1)]);
    let delay = pace.seconds(1) * *pick(rng, &[1, 5, 10, 40]);
    let health = *pick(rng, &[Health::Stopped, Health::Hangs, Health::Answers(delay)]);
    (format!("{pods} of {workload}: {health:?}"), Effect::Server { workload, pods, health })
}

fn addition(rng: &mut Rng, grammar: &str, namespace: &str) -> Result<Value> {
    let choose =
        |found: &Captures<'_>| (*pick(rng, &found[1].split('|').collect::<Vec<_>>())).to_owned();
    let grammar = Regex::new("<([^<>]+)>")?.replace_all(grammar, choose);
    let mut object = pick(rng, &yaml::parse_all(&grammar.replace("NS", namespace))?).clone();
    object["metadata"] = json!({"name": "extra", "namespace": namespace});
    Ok(object)
}

/// The JSON pointer of everything below `at`.
fn fields(value: &Value, at: &str, found: &mut Vec<String>) {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(map) => map.iter().map(|(key, it)| (key.replace('/', "~1"), it)).collect(),
        Value::Array(items) => (0..).zip(items).map(|(at, it)| (format!("{at}"), it)).collect(),
        _ => Vec::new(),
    };
    for (key, child) in children {
        found.push(format!("{at}/{key}"));
        fields(child, &format!("{at}/{key}"), found);
    }
}

/// `None` if the field that it picks does not suit this kind of change.
fn edit(rng: &mut Rng, kind: &str, before: &Value) -> Option<(String, Value)> {
    let mut all = Vec::new();
    fields(&before["spec"], "/spec", &mut all);
    all.retain(|field| !FIXED.iter().any(|fixed| field.ends_with(fixed)));
    let (field, mut after) = (pick(rng, &all), before.clone());
    let old = before.pointer(field)?;
    if kind == "delete a field" {
        let (parent, key) = field.rsplit_once('/')?;
        match after.pointer_mut(parent)? {
            Value::Array(items) => _ = items.remove(key.parse().ok()?),
            other => _ = other.as_object_mut()?.remove(&key.replace("~1", "/")),
        }
        return Some((format!("{} {field}", title(before)), after));
    }
    let is_selector = ["elector/", "abels/"].iter().any(|part| field.contains(part));
    let new = match kind {
        "misspell a string" => misspell(rng, old.as_str()?).into(),
        "change a mode" => {
            let row = MODES.iter().find(|row| row.contains(&text(old)))?;
            json!(pick(rng, row))
        }
        "change a selector" if is_selector && old.is_string() => {
            json!(pick(rng, &["web", "api", "store", "edge", "v2"]))
        }
        "change a number or port" => {
            let number = old.as_u64().or_else(|| text(old).parse().ok())?;
            let new = *pick(rng, &[0, number + 1, number * 2, number / 2]);
            if old.is_string() { json!(new.to_string()) } else { json!(new) }
        }
        _ => return None,
    };
    let description = format!("{} {field}: {old} to {new}", title(before));
    *after.pointer_mut(field)? = new;
    (after != *before).then_some((description, after))
}

/// Doubles or drops one letter.
fn misspell(rng: &mut Rng, word: &str) -> String {
    let letters: Vec<usize> = word.match_indices(char::is_alphabetic).map(|(at, _)| at).collect();
    let mut word = word.to_owned();
    if let Some(at) = rng.choice(letters) {
        let letter = word.remove(at);
        if rng.bool() {
            word.insert_str(at, &format!("{letter}{letter}"));
        }
    }
    word
}

/// A harmless edit to an object other than the culprit.
pub fn decoy(rng: &mut Rng, objects: &[Value], culprit: &str) -> Result<Effect> {
    let number = rng.u32(100..1_000);
    let edits = [
        (
            "VirtualService/api",
            "/spec/http/0",
            "headers",
            json!({"request": {"set": {"x-build": format!("{number}")}}}),
        ),
        ("VirtualService/shop", "/spec/http/0", "timeout", json!(format!("{number}s"))),
        (
            "DestinationRule/ledger",
            "/spec/trafficPolicy",
            "connectionPool",
            json!({"tcp": {"maxConnections": number}}),
        ),
        (
            "AuthorizationPolicy/api",
            "/spec/rules/0/to/0/operation",
            "notPorts",
            json!([format!("{number}")]),
        ),
        ("Service/db", "/metadata", "annotations", json!({"build": format!("{number}")})),
        ("HTTPRoute/shop", "/spec/rules/0", "timeouts", json!({"request": format!("{number}s")})),
        ("HTTPRoute/cart", "/spec/rules/0", "timeouts", json!({"request": format!("{number}s")})),
    ];
    let is_other = |name: &str| name != culprit && objects.iter().any(|one| title(one) == name);
    let others: Vec<_> = edits.into_iter().filter(|(name, ..)| is_other(name)).collect();
    let (name, parent, key, value) = pick(rng, &others).clone();
    let before = objects.iter().find(|object| title(object) == name).context(name)?;
    let mut after = before.clone();
    after.pointer_mut(parent).context(parent)?[key] = value;
    Ok(Effect::Edit { before: Some(before.clone()), after: Some(after) })
}
