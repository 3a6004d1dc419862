//! JSON that is parsed only as far as it is looked at, so that a large dump needs no tree.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// A value that may be absent. Asking it for something it is not gives nothing, never an error.
#[derive(Clone, Copy, Debug, Default)]
pub struct Json<'a>(&'a str);

/// An object's members. Each lookup on a [`Json`] scans it again; on this, none does.
#[derive(Clone, Debug, Default)]
pub struct Object<'a>(Vec<(Cow<'a, str>, Json<'a>)>);

impl<'a> Json<'a> {
    pub fn new(text: &'a str) -> Self {
        Self(text.trim())
    }

    pub fn source(self) -> &'a str {
        self.0
    }

    pub fn exists(self) -> bool {
        !matches!(self.0, "" | "null")
    }

    pub fn is_array(self) -> bool {
        self.0.starts_with('[')
    }

    pub fn object(self) -> Object<'a> {
        if !self.0.starts_with('{') {
            return Object::default();
        }
        serde_json::from_str(self.0).unwrap_or_default()
    }

    pub fn get(self, key: &str) -> Self {
        self.object().get(key)
    }

    pub fn items(self) -> impl Iterator<Item = Json<'a>> + use<'a> {
        let items = self.is_array().then(|| serde_json::from_str::<Vec<&RawValue>>(self.0).ok());
        items.flatten().into_iter().flatten().map(|item| Json(item.get()))
    }

    /// The string, or an empty one.
    pub fn text(self) -> Cow<'a, str> {
        if !self.0.starts_with('"') {
            return Cow::default();
        }
        serde_json::from_str::<Text<'a>>(self.0).map(|text| text.0).unwrap_or_default()
    }

    /// Protobuf's JSON writes 64-bit numbers as strings, and allows `80.0` for 80.
    pub fn number<T: std::str::FromStr>(self) -> Option<T> {
        self.0.trim_matches('"').trim_end_matches(".0").parse().ok()
    }

    pub fn flag(self) -> Option<bool> {
        self.0.parse().ok()
    }

    pub fn is_true(self) -> bool {
        self.0 == "true"
    }

    /// This, or `other` where this is absent.
    pub fn or(self, other: Self) -> Self {
        if self.exists() { self } else { other }
    }
}

impl<'a> Object<'a> {
    /// Takes a key in snake case, and finds it in camel case as well.
    pub fn get(&self, key: &str) -> Json<'a> {
        let found = self.0.iter().find(|(name, _)| is_spelling_of(name, key));
        found.map(|(_, value)| *value).unwrap_or_default()
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).exists()
    }

    pub fn members(&self) -> impl Iterator<Item = (&str, Json<'a>)> {
        self.0.iter().map(|(name, value)| (name.as_ref(), *value))
    }

    /// The first key that is none of `known`.
    pub fn key_outside(&self, known: &[&str]) -> Option<&str> {
        let mut keys = self.members().filter(|(_, value)| value.exists()).map(|(key, _)| key);
        keys.find(|key| !known.iter().any(|known| is_spelling_of(key, known)))
    }

    /// The last part of `@type`, such as `Cluster`.
    pub fn type_name(&self) -> String {
        self.get("@type").text().rsplit('.').next().unwrap_or_default().to_owned()
    }
}

fn is_spelling_of(name: &str, snake_case: &str) -> bool {
    let letters = name.bytes().filter(|byte| *byte != b'_').map(|byte| byte.to_ascii_lowercase());
    letters.eq(snake_case.bytes().filter(|byte| *byte != b'_'))
}

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_map(Object::default())
    }
}

impl<'de> Visitor<'de> for Object<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut object: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = object.next_entry::<Text<'de>, &RawValue>()? {
            self.0.push((key.0, Json(value.get())));
        }
        Ok(self)
    }
}
