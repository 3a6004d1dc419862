//! Values and objects that borrow their text.

use std::borrow::Cow;
use std::fmt;

use super::cursor::Cursor;
use super::spelling::{camel_case, is_spelling_of};

/// A value that may be absent. Asking it for something it is not gives nothing, never an error.
#[derive(Clone, Copy, Default)]
pub struct Json<'a> {
    /// Starts at the value. Finding its end takes a pass over it, which most callers never need.
    text: &'a str,
    /// Whether `text` also ends with the value.
    is_exact: bool,
}

/// An object's members. Each lookup on a [`Json`] scans it again; on this, none does.
#[derive(Clone, Debug, Default)]
pub struct Object<'a>(Vec<(Cow<'a, str>, Json<'a>)>);

impl<'a> Json<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text: text.trim(), is_exact: true }
    }

    pub fn source(self) -> &'a str {
        if self.is_exact { self.text } else { self.cursor().skip() }
    }

    /// A cursor at the value.
    pub fn cursor(self) -> Cursor<'a> {
        Cursor::new(self.text)
    }

    /// Whether `literal` is anywhere in the value's text. This is far quicker than a walk, so a
    /// search can pass over most resources with it.
    pub fn mentions(self, literal: &str) -> bool {
        memchr::memmem::find(self.source().as_bytes(), literal.as_bytes()).is_some()
    }

    /// The same for a key in snake case, which is found in camel case as well.
    pub fn mentions_key(self, key: &str) -> bool {
        self.mentions(key) || self.mentions(&camel_case(key))
    }

    pub fn exists(self) -> bool {
        !self.text.is_empty() && !self.text.starts_with("null")
    }

    pub fn is_array(self) -> bool {
        self.text.starts_with('[')
    }

    pub fn is_object(self) -> bool {
        self.text.starts_with('{')
    }

    pub fn is_string(self) -> bool {
        self.text.starts_with('"')
    }

    pub fn object(self) -> Object<'a> {
        let (mut cursor, mut members) = (self.cursor(), Vec::new());
        if cursor.enter_object() {
            while let Some(key) = cursor.next_member() {
                members.push((key, Json::new(cursor.skip())));
            }
        }
        Object(members)
    }

    /// Takes a key in snake case, and finds it in camel case as well.
    pub fn get(self, key: &str) -> Self {
        let mut cursor = self.cursor();
        if cursor.enter_object() {
            while let Some(name) = cursor.next_member() {
                if is_spelling_of(&name, key) {
                    return Self { text: cursor.rest(), is_exact: false };
                }
                cursor.skip();
            }
        }
        Self::default()
    }

    pub fn items(self) -> impl Iterator<Item = Json<'a>> + use<'a> {
        let mut cursor = self.cursor();
        let is_list = cursor.enter_list();
        std::iter::from_fn(move || {
            (is_list && cursor.next_item()).then(|| Json::new(cursor.skip()))
        })
        .fuse()
    }

    /// The string, or an empty one.
    pub fn text(self) -> Cow<'a, str> {
        self.is_string().then(|| self.cursor().string()).flatten().unwrap_or_default()
    }

    /// Protobuf's JSON writes 64-bit numbers as strings, and allows `80.0` for 80.
    pub fn number<T: std::str::FromStr>(self) -> Option<T> {
        self.source().trim_matches('"').trim_end_matches(".0").parse().ok()
    }

    pub fn flag(self) -> Option<bool> {
        self.source().parse().ok()
    }

    pub fn is_true(self) -> bool {
        self.text.starts_with("true")
    }

    /// This, or `other` where this is absent.
    pub fn or(self, other: Self) -> Self {
        if self.exists() { self } else { other }
    }
}

impl fmt::Debug for Json<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.source())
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
