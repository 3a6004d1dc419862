//! Lenient reads of a parsed value, such as a Kubernetes object, any field of which may be absent.

use serde_json::Value;

/// The string, or an empty one.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn items(list: &Value) -> impl Iterator<Item = &Value> + Clone {
    list.as_array().into_iter().flatten()
}
