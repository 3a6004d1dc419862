//! Steps through JSON text. `serde_json` reads each key and skips each value.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::IgnoredAny;

/// A place in JSON text. At text that is not JSON it jumps to the end, so every loop stops.
pub struct Cursor<'a> {
    rest: &'a str,
}

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text.trim_ascii_start() }
    }

    /// The text from here to the end.
    pub fn rest(&self) -> &'a str {
        self.rest
    }

    /// Steps into the value that is next, if it is an object.
    pub fn enter_object(&mut self) -> bool {
        self.eat('{')
    }

    /// Steps into the value that is next, if it is a list.
    pub fn enter_list(&mut self) -> bool {
        self.eat('[')
    }

    /// Moves to the next member's value and returns its key, or else steps out of the object.
    pub fn next_member(&mut self) -> Option<Cow<'a, str>> {
        self.eat(',');
        if self.eat('}') {
            return None;
        }
        self.string().filter(|_| self.eat(':'))
    }

    /// Moves to the next item, or else steps out of the list.
    pub fn next_item(&mut self) -> bool {
        self.eat(',');
        !self.eat(']') && !self.rest.is_empty()
    }

    /// Steps over the value that is next, and returns its text.
    pub fn skip(&mut self) -> &'a str {
        self.read::<IgnoredAny>().map_or("", |(_, text)| text)
    }

    /// Steps over the value that is next, which must be a string.
    pub fn string(&mut self) -> Option<Cow<'a, str>> {
        self.read::<Text<'a>>().map(|(text, _)| text.0)
    }

    fn read<T: Deserialize<'a>>(&mut self) -> Option<(T, &'a str)> {
        let text = std::mem::take(&mut self.rest);
        let mut values = serde_json::Deserializer::from_str(text).into_iter::<T>();
        let value = values.next()?.ok()?;
        let (source, rest) = text.split_at(values.byte_offset());
        self.rest = rest.trim_ascii_start();
        Some((value, source))
    }

    fn eat(&mut self, mark: char) -> bool {
        let rest = self.rest.strip_prefix(mark);
        self.rest = rest.map_or(self.rest, str::trim_ascii_start);
        rest.is_some()
    }
}
