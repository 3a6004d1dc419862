//! Why a file could not be unpacked, in words that quote none of it.

use std::io;

use anyhow::{Error, anyhow};

/// `read` is how many bytes of the file had been read.
pub fn explain(error: io::Error, read: u64) -> Error {
    let text = error.to_string();
    if error.kind() == io::ErrorKind::UnexpectedEof || text.contains("unexpected EOF") {
        anyhow!("it is cut off: the archive ends after {read} bytes; copy it again")
    } else if error.kind() == io::ErrorKind::QuotaExceeded {
        error.into()
    } else {
        // The tar reader's own words would quote the damaged header.
        Damaged { within_bytes: read, fails_checksum: text.contains("checksum") }.into()
    }
}

#[derive(Debug)]
pub struct Damaged {
    within_bytes: u64,
    fails_checksum: bool,
}

impl std::fmt::Display for Damaged {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let sign =
            if self.fails_checksum { "a checksum does not match" } else { "it cannot be unpacked" };
        write!(
            formatter,
            "it is damaged within its first {} bytes ({sign}); copy it again",
            self.within_bytes
        )
    }
}

impl std::error::Error for Damaged {}
