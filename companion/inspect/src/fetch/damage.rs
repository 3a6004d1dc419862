//! Why a file could not be unpacked, in words that quote none of it.

use std::io::{self, ErrorKind};

use anyhow::{Error, anyhow};

/// Marks an error after which nothing that was read from the file can be trusted.
#[derive(Debug)]
pub struct Damaged {
    within_bytes: u64,
}

/// `read` is how many bytes of the file had been read.
pub fn explain(error: io::Error, read: u64) -> Error {
    match error.kind() {
        ErrorKind::UnexpectedEof => {
            anyhow!("it is cut off: the archive ends after {read} bytes; copy it again")
        }
        ErrorKind::QuotaExceeded => error.into(),
        // The tar reader's own words would quote the damaged header.
        _ => Error::msg(Damaged { within_bytes: read }),
    }
}

impl std::fmt::Display for Damaged {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let signs = "it does not unpack, or a checksum does not match";
        write!(
            formatter,
            "it is damaged within its first {} bytes ({signs}); copy it again",
            self.within_bytes
        )
    }
}
