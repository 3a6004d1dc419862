//! What an object's own status says is wrong with it.

use serde_json::Value;
use xdscope_inspect::redact;

use super::object::{Object, text, values_at};

/// The conditions that should hold, and those that should not.
const GOOD: [&str; 6] =
    ["Accepted", "ResolvedRefs", "Programmed", "PodScheduled", "Ready", "Available"];
const BAD: [&str; 2] = ["Conflicted", "ReplicaFailure"];

pub fn complaint(object: &Object) -> Option<String> {
    let status = &object.json["status"];
    let states = values_at(&status["containerStatuses"], "state");
    let mut stopped = states.iter().filter_map(|one| one.get("waiting").or(one.get("terminated")));
    if let Some(state) = stopped.next() {
        return Some(format!("a container is not running{}", reason(state)));
    }
    let is_amiss = |condition: &&Value| match text(&condition["status"]) {
        "False" => GOOD.contains(&text(&condition["type"])),
        "True" => BAD.contains(&text(&condition["type"])),
        _ => false,
    };
    let condition = values_at(status, "conditions").into_iter().find(is_amiss)?;
    let [name, state] = ["type", "status"].map(|key| text(&condition[key]));
    Some(format!("{name} is {state}{}", reason(condition)))
}

/// A reason is one word of a controller's own, and a message may quote any value.
fn reason(holder: &Value) -> String {
    let word = text(&holder["reason"]);
    let word = if word.chars().all(|c| c.is_ascii_alphabetic()) { word } else { "" };
    let message = redact::error(text(&holder["message"]), "");
    [word, &message].iter().filter(|part| !part.is_empty()).flat_map(|part| [": ", part]).collect()
}
