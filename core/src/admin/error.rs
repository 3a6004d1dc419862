//! Why a document could not be read.

#[derive(Debug)]
pub enum Error {
    /// Not JSON, for this reason.
    Json(&'static str),
    /// Well-formed, but not the document that was expected.
    NotA(&'static str),
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Json(why) => f.write_str(why),
            Self::NotA(document) => write!(f, "it is not {document}"),
        }
    }
}

impl std::error::Error for Error {}
