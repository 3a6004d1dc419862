//! What the conditions in an object's status say is wrong with it.

use serde_json::Value;
use xdscope_inspect::redact;

/// The conditions that should hold, and those that should not.
const GOOD: [&str; 7] = [
    "Accepted",
    "ResolvedRefs",
    "Programmed",
    "PodScheduled",
    "Ready",
    "Available",
    WAYPOINT_BOUND,
];
pub const WAYPOINT_BOUND: &str = "istio.io/WaypointBound";
const BAD: [&str; 2] = ["Conflicted", "ReplicaFailure"];

pub fn complaint<'a>(conditions: impl IntoIterator<Item = &'a Value>) -> Option<String> {
    conditions.into_iter().find_map(|condition| {
        let (name, state) = (condition["type"].as_str()?, condition["status"].as_str()?);
        let is_amiss =
            (state == "False" && GOOD.contains(&name)) || (state == "True" && BAD.contains(&name));
        is_amiss.then(|| format!("{name} is {state}{}", reason(condition)))
    })
}

/// A reason is one word of a controller's own, and a message may quote any value.
pub fn reason(holder: &Value) -> String {
    let [word, message] = ["reason", "message"].map(|key| holder[key].as_str().unwrap_or_default());
    let word = if word.chars().all(|c| c.is_ascii_alphabetic()) { word } else { "" };
    // istiod repeats a route's complaint for each of a Gateway's listeners.
    let mut parts: Vec<&str> = message.split("; ").collect();
    parts.dedup();
    let message = redact::error(&parts.join("; ").replace("backend(", "backend ("), "");
    [word, &message].iter().filter(|part| !part.is_empty()).flat_map(|part| [": ", part]).collect()
}
