//! Text, read a line at a time from a stream.

use std::io::{BufRead, Read as _};

/// This bounds memory. A longer line is read in pieces, none of which looks like a valid line.
const MAX_LINE_BYTES: u64 = 64 * 1024;

pub fn for_each_line(input: &mut dyn BufRead, visit: &mut dyn FnMut(&[u8])) {
    let mut line = Vec::new();
    while input.take(MAX_LINE_BYTES).read_until(b'\n', &mut line).is_ok_and(|read| read > 0) {
        visit(line.trim_ascii_end());
        line.clear();
    }
}
