//! Protobuf's JSON has two spellings for a field. Envoy writes one, and istiod the other.

use std::borrow::Cow;

/// The key in camel case, which is the form that both spellings share. Protobuf derives it from
/// the snake case by a fixed rule, whereas the way back is a guess: `proxy100Continue` comes from
/// `proxy_100_continue`, and `http2ProtocolOptions` from `http2_protocol_options`.
pub fn shared(key: &str) -> Cow<'_, str> {
    let Some((first, rest)) = key.split_once('_') else { return key.into() };
    let mut camel = String::with_capacity(key.len());
    camel.push_str(first);
    for word in rest.split('_') {
        let mut letters = word.chars();
        camel.extend(letters.next().map(|initial| initial.to_ascii_uppercase()));
        camel.push_str(letters.as_str());
    }
    camel.into()
}
