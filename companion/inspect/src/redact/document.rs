//! Copies JSON for a snapshot, with a keyed hash in place of all that the policy does not keep.

use std::collections::HashSet;

use anyhow::Result;
use serde_json::value::RawValue;

use super::key::Key;
use super::place::Place;
use crate::formats::json::Json;

/// A value that nests deeper is hidden as a whole. Istio's deepest field is at about 25.
const MAX_DEPTH: usize = 64;

pub struct Redactor<'a> {
    key: &'a Key,
    hashes: HashSet<String>,
    output: String,
}

impl<'a> Redactor<'a> {
    pub fn new(key: &'a Key) -> Self {
        Self { key, hashes: HashSet::new(), output: String::new() }
    }

    /// How many different values have been hidden.
    pub fn hidden_values(&self) -> usize {
        self.hashes.len()
    }

    pub fn document(&mut self, json: &str) -> Result<Box<RawValue>> {
        self.copy(Json::new(json), Place::default(), 0);
        Ok(RawValue::from_string(std::mem::take(&mut self.output))?)
    }

    fn copy(&mut self, value: Json<'_>, place: Place, depth: usize) {
        if depth >= MAX_DEPTH {
            let hash = self.hide(value.source());
            self.push_string(hash);
        } else if value.is_object() {
            let object = value.object();
            let place = place.inside(&object);
            self.output.push('{');
            for (position, (key, member)) in object.members().enumerate() {
                self.output.push_str(if position == 0 { "" } else { "," });
                let is_kept = place.keeps_key(key);
                self.push_string(if is_kept { key.to_owned() } else { self.key.hide_key(key) });
                self.output.push(':');
                self.copy(member, place.member(key, &object), depth + 1);
            }
            self.output.push('}');
        } else if value.is_array() {
            self.output.push('[');
            for (position, item) in value.items().enumerate() {
                self.output.push_str(if position == 0 { "" } else { "," });
                self.copy(item, place, depth + 1);
            }
            self.output.push(']');
        } else if value.is_string() {
            let text = place.cut(&value.text(), &mut |secret| self.hide(secret));
            self.push_string(text);
        } else if place.hides_number(value) {
            let hash = self.hide(value.source());
            self.push_string(hash);
        } else {
            self.output.push_str(if value.exists() { value.source() } else { "null" });
        }
    }

    fn hide(&mut self, secret: &str) -> String {
        let hash = self.key.hide(secret);
        self.hashes.insert(hash.clone());
        hash
    }

    fn push_string(&mut self, text: String) {
        self.output.push_str(&serde_json::Value::from(text).to_string());
    }
}
