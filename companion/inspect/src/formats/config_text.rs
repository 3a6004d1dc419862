//! The text of a config dump, which is kept so that the index can be built from it.

use std::ops::Range;
use std::sync::Arc;

/// A config dump's JSON, inside the text that it was found in.
#[derive(Clone)]
pub struct ConfigText {
    pub text: Arc<String>,
    pub range: Range<usize>,
}

impl ConfigText {
    pub fn as_str(&self) -> &str {
        &self.text[self.range.clone()]
    }
}

impl From<String> for ConfigText {
    fn from(text: String) -> Self {
        Self { range: 0..text.len(), text: Arc::new(text) }
    }
}

/// A bug report holds a dump for each of thousands of proxies, and all are read before the first
/// is judged. So most of them wait packed, in about a twentieth of their size.
pub enum KeptText {
    Plain(ConfigText),
    Packed(Box<[u8]>),
}

impl KeptText {
    pub fn plain_bytes(&self) -> usize {
        match self {
            Self::Plain(config) => config.text.len(),
            Self::Packed(_) => 0,
        }
    }

    pub fn pack(&mut self) {
        if let Self::Plain(config) = self {
            *self =
                Self::Packed(lz4_flex::compress_prepend_size(config.as_str().as_bytes()).into());
        }
    }

    pub fn open(&self) -> ConfigText {
        match self {
            Self::Plain(config) => config.clone(),
            Self::Packed(bytes) => {
                let bytes = lz4_flex::decompress_size_prepended(bytes).expect("`pack` wrote it");
                String::from_utf8(bytes).expect("it was text when packed").into()
            }
        }
    }
}
