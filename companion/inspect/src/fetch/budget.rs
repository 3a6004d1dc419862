//! Readers that stop a small archive from becoming a large one.

use std::cell::Cell;
use std::io::{self, Read};
use std::rc::Rc;

/// The largest single document, after any expansion.
pub const MAX_DOCUMENT_BYTES: u64 = 512 << 20;
/// What one file may expand to in all.
const MAX_EXPANDED_BYTES: u64 = 8 << 30;
/// A dump compresses about 30 to 1. Only something like a run of one byte goes past this.
const MAX_EXPANSION_RATIO: u64 = 500;
const ALWAYS_ALLOWED_BYTES: u64 = 16 << 20;
/// The tar reader holds a member's long name and attributes in memory, whatever their size.
pub const MAX_HEADER_BYTES: u64 = 64 << 10;

/// Bytes read from one file, against the bytes they became.
#[derive(Default)]
pub struct Budget {
    pub stored: Cell<u64>,
    expanded: Cell<u64>,
}

pub struct Metered<R> {
    pub reader: R,
    pub budget: Rc<Budget>,
    /// Whether this is a decompressor's output, as opposed to the file itself.
    pub expands: bool,
}

impl<R: Read> Read for Metered<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        let Budget { stored, expanded } = &*self.budget;
        let meter = if self.expands { expanded } else { stored };
        meter.set(meter.get() + count as u64);
        let allowed = (stored.get() * MAX_EXPANSION_RATIO).max(ALWAYS_ALLOWED_BYTES);
        if expanded.get() > allowed.min(MAX_EXPANDED_BYTES) {
            return Err(io::Error::new(
                io::ErrorKind::QuotaExceeded,
                format!(
                    "it expands past the limit of {MAX_EXPANSION_RATIO} times its size or {} GiB; \
                     if you trust it, unpack it and name the proxy's folder",
                    MAX_EXPANDED_BYTES >> 30
                ),
            ));
        }
        Ok(count)
    }
}

/// A tar stream, with how much more of the present header may be read.
pub struct HeaderLimited<'a> {
    pub reader: &'a mut dyn Read,
    pub left: &'a Cell<u64>,
}

impl Read for HeaderLimited<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        // The tar reader stops at the end marker, so a stream that ends first was cut off.
        if count == 0 && !buffer.is_empty() {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let left = self.left.get().checked_sub(count as u64).ok_or_else(|| {
            let limit = MAX_HEADER_BYTES >> 10;
            let advice =
                format!("a member's header is over the limit of {limit} KiB; pack it again");
            io::Error::new(io::ErrorKind::QuotaExceeded, advice)
        })?;
        self.left.set(left);
        Ok(count)
    }
}
