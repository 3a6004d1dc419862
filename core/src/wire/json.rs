//! JSON, read a value at a time from a stream, so that a document never has to fit in memory.

use std::io::Read;
use std::ops::Range;

use super::number;

const CHUNK_BYTES: usize = 64 * 1024;
const CUT_SHORT: &str = "it ends in the middle of a value";
const BAD_ESCAPE: &str = "a string has an invalid escape";

/// The error says what is wrong with the document.
pub type Result<T> = std::result::Result<T, &'static str>;

/// A whole value, or the opening bracket of one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    Text(&'a str),
    Number(f64),
    Flag(bool),
    Null,
    /// Read on with [`Reader::next_key`], or [`Reader::skip_to_close`].
    Object,
    /// Read on with [`Reader::has_item`], or [`Reader::skip_to_close`].
    Array,
}

pub struct Reader<'a> {
    source: &'a mut dyn Read,
    chunk: Vec<u8>,
    /// The part of `chunk` that has been filled and not yet read.
    unread: Range<usize>,
    /// The last string or word. One buffer serves the whole document.
    text: Vec<u8>,
    /// Whether the last token was an opening bracket, after which no comma is due.
    just_opened: bool,
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a mut dyn Read) -> Self {
        Self {
            source,
            chunk: vec![0; CHUNK_BYTES],
            unread: 0..0,
            text: Vec::new(),
            just_opened: false,
        }
    }

    pub fn value(&mut self) -> Result<Token<'_>> {
        let first = self.peek_past_space().ok_or(CUT_SHORT)?;
        self.just_opened = matches!(first, b'{' | b'[');
        if self.just_opened || first == b'"' {
            self.next_byte()?;
        }
        Ok(match first {
            b'{' => Token::Object,
            b'[' => Token::Array,
            b'"' => Token::Text(self.string()?),
            _ => match self.word()? {
                "true" => Token::Flag(true),
                "false" => Token::Flag(false),
                "null" => Token::Null,
                word => Token::Number(number::parse(word).ok_or("a value was expected")?),
            },
        })
    }

    /// The key of the next member of the open object, whose value must be read or skipped next.
    pub fn next_key(&mut self) -> Result<Option<&str>> {
        if !self.continues_before(b'}')? {
            return Ok(None);
        }
        self.expect(b'"', "a key was expected")?;
        self.gather_string()?;
        self.expect(b':', "a colon was expected")?;
        self.gathered().map(Some)
    }

    /// Whether the open array has another element, which must be read or skipped next.
    pub fn has_item(&mut self) -> Result<bool> {
        self.continues_before(b']')
    }

    pub fn skip_value(&mut self) -> Result<()> {
        if self.peek_past_space() == Some(b'"') {
            self.next_byte()?;
            return self.skip_string();
        }
        match self.value()? {
            Token::Object | Token::Array => self.skip_to_close(),
            _ => Ok(()),
        }
    }

    /// Skips the rest of the open object or array. Most of a config dump goes this way, so it only
    /// counts brackets, at any depth, and does not check what lies between them.
    pub fn skip_to_close(&mut self) -> Result<()> {
        self.just_opened = false;
        let mut depth = 1_usize;
        while depth > 0 {
            self.seek(false, |byte| matches!(byte, b'"' | b'{' | b'[' | b'}' | b']'));
            match self.next_byte()? {
                b'"' => self.skip_string()?,
                b'{' | b'[' => depth = depth.saturating_add(1),
                _ => depth = depth.saturating_sub(1),
            }
        }
        Ok(())
    }

    /// Checks that nothing follows the outermost value.
    pub fn end(&mut self) -> Result<()> {
        self.peek_past_space().map_or(Ok(()), |_| Err("there is more text after the value"))
    }

    fn continues_before(&mut self, close: u8) -> Result<bool> {
        let first = std::mem::take(&mut self.just_opened);
        if self.peek_past_space() == Some(close) {
            return self.next_byte().map(|_| false);
        }
        if !first {
            self.expect(b',', "a comma or a closing bracket was expected")?;
        }
        Ok(true)
    }

    fn expect(&mut self, wanted: u8, otherwise: &'static str) -> Result<()> {
        self.peek_past_space();
        if self.next_byte()? == wanted { Ok(()) } else { Err(otherwise) }
    }

    fn word(&mut self) -> Result<&str> {
        self.text.clear();
        self.seek(true, |byte| byte.is_ascii_whitespace() || matches!(byte, b',' | b'}' | b']'));
        self.gathered()
    }

    fn string(&mut self) -> Result<&str> {
        self.gather_string()?;
        self.gathered()
    }

    fn gathered(&self) -> Result<&str> {
        str::from_utf8(&self.text).map_err(|_| "it is not UTF-8")
    }

    fn gather_string(&mut self) -> Result<()> {
        self.text.clear();
        while self.string_reaches_escape(true)? {
            let character = self.escape()?;
            self.text.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
        }
        Ok(())
    }

    fn skip_string(&mut self) -> Result<()> {
        while self.string_reaches_escape(false)? {
            self.next_byte()?;
        }
        Ok(())
    }

    /// Reads past the next backslash or the closing quote, and says whether it was a backslash.
    fn string_reaches_escape(&mut self, gather: bool) -> Result<bool> {
        self.seek(gather, |byte| matches!(byte, b'"' | b'\\'));
        Ok(self.next_byte()? == b'\\')
    }

    fn escape(&mut self) -> Result<char> {
        Ok(match self.next_byte()? {
            b'b' => '\u{8}',
            b'f' => '\u{c}',
            b'n' => '\n',
            b'r' => '\r',
            b't' => '\t',
            itself @ (b'"' | b'\\' | b'/') => itself.into(),
            b'u' => {
                let mut units = [self.code_unit()?, 0];
                if let [0xD800..0xDC00, low] = &mut units
                    && [self.next_byte()?, self.next_byte()?] == *b"\\u"
                {
                    *low = self.code_unit()?;
                }
                char::decode_utf16(units).next().and_then(|first| first.ok()).ok_or(BAD_ESCAPE)?
            }
            _ => return Err(BAD_ESCAPE),
        })
    }

    fn code_unit(&mut self) -> Result<u16> {
        (0..4).try_fold(0, |unit, _| {
            let digit = char::from(self.next_byte()?).to_digit(16).ok_or(BAD_ESCAPE)?;
            Ok(unit << 4 | digit as u16)
        })
    }

    fn peek_past_space(&mut self) -> Option<u8> {
        self.seek(false, |byte| !matches!(byte, b' ' | b'\n' | b'\r' | b'\t'))
    }

    /// Moves to the first byte that `stops`, and returns it. With `gather`, those that it passes
    /// are added to `text`.
    fn seek(&mut self, gather: bool, stops: impl Fn(u8) -> bool) -> Option<u8> {
        loop {
            let unread = self.chunk.get(self.unread.clone())?;
            // An index, because the module is built for size and would leave an iterator's `next`
            // as a call for each byte of the document.
            let mut passed = 0;
            while unread.get(passed).is_some_and(|byte| !stops(*byte)) {
                passed = passed.wrapping_add(1);
            }
            self.unread.start = self.unread.start.wrapping_add(passed);
            if gather {
                self.text.extend_from_slice(unread.get(..passed)?);
            }
            match unread.get(passed) {
                Some(byte) => return Some(*byte),
                None => self.refill()?,
            }
        }
    }

    fn next_byte(&mut self) -> Result<u8> {
        if self.unread.is_empty() {
            self.refill();
        }
        self.unread.next().and_then(|index| self.chunk.get(index)).copied().ok_or(CUT_SHORT)
    }

    /// Returns `None` at the end. A failed read counts as one, and so as a document cut short.
    fn refill(&mut self) -> Option<()> {
        self.unread = 0..self.source.read(&mut self.chunk).unwrap_or(0);
        (!self.unread.is_empty()).then_some(())
    }
}
