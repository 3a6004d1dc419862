//! A range of resource names, and the regex that makes admin answer with exactly that range.

/// Matches whatever is left of an ASCII name.
const ANY_REST: &str = r"[\x00-\x7f]*";
const ANY_REST_WITHOUT_BARS: &str = r"[\x00-\x7b\x7d-\x7f]*";
const ANY_NON_ASCII_NAME: &str = r"|\C*[^\x00-\x7f]\C*";

/// The names from `start` up to, but not including, `end`. Both bounds are ASCII.
///
/// Names that are not ASCII all belong to the range that has no end. A regex that compared them
/// with a bound would be four times as large, and plain Envoy accepts only small ones.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NameRange {
    pub start: String,
    pub end: Option<String>,
}

impl NameRange {
    /// The range that holds only this ASCII name.
    pub fn only(name: &str) -> Self {
        Self { start: name.to_owned(), end: Some([name, "\0"].concat()) }
    }

    pub fn contains(&self, name: &str) -> bool {
        match &self.end {
            Some(end) => name >= self.start.as_str() && name < end.as_str() && name.is_ascii(),
            None => name >= self.start.as_str() || !name.is_ascii(),
        }
    }

    /// The regex for `name_regex`, which is empty for the range of all names.
    ///
    /// With `may_skip_bars`, it may leave out names that contain a `|`, as Istio's clusters do.
    /// That saves time, because Envoy copies every cluster that the regex matches even when it is
    /// asked for something else.
    pub fn regex(&self, may_skip_bars: bool) -> String {
        let (start, end) = (self.start.as_bytes(), self.end.as_ref().map(String::as_bytes));
        if start.is_empty() && end.is_none() {
            return if may_skip_bars { "[^|]*" } else { "" }.to_owned();
        }
        let mut regex = String::new();
        push_between(&mut regex, start, end);
        regex.push_str(if may_skip_bars { ANY_REST_WITHOUT_BARS } else { ANY_REST });
        if end.is_none() {
            regex.push_str(ANY_NON_ASCII_NAME);
        }
        regex
    }
}

/// The shortest bound that parts `name` from the smaller name `before`, if that is ASCII and at
/// most `longest` bytes long.
pub fn bound_between<'a>(before: &str, name: &'a str, longest: usize) -> Option<&'a str> {
    let shared = before.bytes().zip(name.bytes()).take_while(|(a, b)| a == b).count();
    name.get(..=shared).filter(|bound| bound.len() <= longest && bound.is_ascii())
}

/// Adds a regex for the beginning of a name, as far as is needed to place it within the bounds.
/// It recurses once for each byte of the longer bound.
fn push_between(regex: &mut String, start: &[u8], end: Option<&[u8]>) {
    let (low, high) = (start.split_first(), end.and_then(<[u8]>::split_first));
    if let (Some((low, start)), Some((high, end))) = (low, high)
        && low == high
    {
        push_byte(regex, *low);
        return push_between(regex, start, Some(end));
    }
    if low.is_none() && end.is_none() {
        return;
    }
    regex.push_str("(?:");
    match low {
        Some((low, start)) => {
            push_byte(regex, *low);
            push_between(regex, start, None);
        }
        // A name that ends here comes before the upper bound, which goes on.
        None => regex.push('$'),
    }
    let first = low.map_or(0, |(low, _)| low.saturating_add(1));
    let past_last = high.map_or(0x80, |(high, _)| *high);
    if first < past_last {
        regex.push_str("|[");
        push_byte(regex, first);
        regex.push('-');
        push_byte(regex, past_last.saturating_sub(1));
        regex.push(']');
    }
    if let Some((high, end)) = high.filter(|(_, end)| !end.is_empty()) {
        regex.push('|');
        push_byte(regex, *high);
        push_between(regex, &[], Some(end));
    }
    regex.push(')');
}

fn push_byte(regex: &mut String, byte: u8) {
    push_escaped(regex, byte, r"\x");
}

/// Adds a letter or digit as it is, and any other byte as `marker` and two hexadecimal digits.
pub fn push_escaped(text: &mut String, byte: u8, marker: &str) {
    if byte.is_ascii_alphanumeric() {
        return text.push(byte.into());
    }
    text.push_str(marker);
    for digit in [byte / 16, byte % 16] {
        text.push(char::from_digit(digit.into(), 16).unwrap_or('0').to_ascii_uppercase());
    }
}
