//! The documents that a proxy's evidence was read from, in their order, as `snapshot` stores them.

use super::config_text::ConfigText;

/// `file` is the name of a saved file, which tells some documents apart. A live answer has none.
pub enum Part {
    Json {
        file: String,
        text: ConfigText,
    },
    /// Stats, `/clusters` or `/listeners`, among whatever other lines the file had.
    Lines {
        file: String,
        pieces: Vec<ConfigText>,
    },
    /// The counters before this are an earlier reading of those after it.
    NextSample,
}

pub fn file_of(label: &str) -> String {
    label.rsplit('/').next().unwrap_or_default().to_owned()
}
