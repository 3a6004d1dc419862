//! Envoy's `DataSource` message.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;

use super::value::Json;

/// What a `DataSource` holds inline; `None` where it names a file or a variable.
pub fn inline_data(source: Json<'_>) -> Option<Vec<u8>> {
    let source = source.object();
    match (source.get("inline_string"), source.get("inline_bytes")) {
        (text, _) if text.exists() => Some(text.text().into_owned().into_bytes()),
        (_, bytes) if bytes.exists() => STANDARD.decode(&*bytes.text()).ok(),
        _ => None,
    }
}
