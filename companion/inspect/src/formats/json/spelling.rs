//! Protobuf's JSON has two spellings for a field. Envoy writes one, and istiod the other.
//!
//! Protobuf derives the camel case from the snake case by a fixed rule, whereas the way back is a
//! guess: `proxy100Continue` comes from `proxy_100_continue`, and `http2ProtocolOptions` from
//! `http2_protocol_options`. So camel case is the form in which keys are compared.

use std::borrow::Cow;

fn camel_letters(key: &str) -> impl Iterator<Item = char> {
    let mut starts_word = false;
    key.chars().filter_map(move |letter| {
        let is_initial = std::mem::replace(&mut starts_word, letter == '_');
        (letter != '_').then(|| if is_initial { letter.to_ascii_uppercase() } else { letter })
    })
}

pub fn camel_case(key: &str) -> Cow<'_, str> {
    if key.contains('_') { camel_letters(key).collect() } else { key.into() }
}

/// Whether `name` is `snake_case`, as it is or in camel case.
pub fn is_spelling_of(name: &str, snake_case: &str) -> bool {
    name == snake_case
        || (name.len() < snake_case.len() && camel_letters(snake_case).eq(name.chars()))
}
