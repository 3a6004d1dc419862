//! The policy on secrets, held against Envoy's whole API and against the errors that Envoy gives.

mod descriptors;
mod errors;
mod values;

use serde_json::Value;
use xdscope_inspect::redact::{Key, Redactor};

/// What a snapshot would hold of a document.
fn stored(document: &Value) -> String {
    let key = Key::new(b"key");
    Redactor::new(&key).document(&document.to_string()).unwrap().get().to_owned()
}
