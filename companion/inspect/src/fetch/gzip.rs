//! A gzip file, which may be several streams in a row.

use std::io::{self, BufRead, Read};

use flate2::bufread::GzDecoder;

pub const MAGIC: [u8; 2] = [0x1f, 0x8b];

/// Unlike `MultiGzDecoder`, it accepts the zeros or the line break that tar, a shell or an editor
/// leaves after the last stream. Each stream's checksum is verified as its end is read.
pub struct Gunzip<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Gunzip<R> {
    pub fn new(reader: R) -> Self {
        Self(Some(GzDecoder::new(reader)))
    }
}

impl<R: BufRead> Read for Gunzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(stream) = &mut self.0 {
            let count = stream.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let is_at_end = matches!(stream.get_mut().fill_buf()?, [] | [0 | b'\r' | b'\n', ..]);
            let ended = self.0.take().filter(|_| !is_at_end);
            self.0 = ended.map(|stream| GzDecoder::new(stream.into_inner()));
        }
        Ok(0)
    }
}
