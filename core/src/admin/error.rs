//! Why a document could not be read.

#[derive(Debug)]
pub enum Error {
    Json(serde_json::Error),
    /// Well-formed, but not the document that was expected.
    NotA(&'static str),
}

impl Error {
    pub(super) fn json(why: &'static str) -> Self {
        Self::Json(serde::de::Error::custom(why))
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Json(error) => error.fmt(f),
            Self::NotA(document) => write!(f, "it is not {document}"),
        }
    }
}

impl std::error::Error for Error {}
