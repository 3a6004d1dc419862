//! DER, as far as X.509 certificates use it.

use super::calendar::take_unix_seconds;
use super::number::take_digits;

const UTC_TIME: u8 = 0x17;
const GENERALIZED_TIME: u8 = 0x18;

#[derive(Clone, Copy, Debug)]
pub struct Element<'a> {
    tag: u8,
    pub value: &'a [u8],
}

impl<'a> Element<'a> {
    /// The one element that fills `der`.
    pub fn parse(mut der: &'a [u8]) -> Option<Self> {
        Self::take(&mut der).filter(|_| der.is_empty())
    }

    /// The elements inside this one, or `None` if they do not fill it exactly.
    pub fn children(self) -> Option<Vec<Self>> {
        let (mut rest, mut children) = (self.value, Vec::new());
        while !rest.is_empty() {
            children.push(Self::take(&mut rest)?);
        }
        Some(children)
    }

    pub fn tag_number(self) -> u8 {
        self.tag & 0x1f
    }

    pub fn is_context_specific(self) -> bool {
        self.tag & 0xc0 == 0x80
    }

    pub fn is_constructed(self) -> bool {
        self.tag & 0x20 != 0
    }

    /// Reads either kind of time. One before 1970 gives 0.
    pub fn unix_seconds(self) -> Option<u64> {
        let mut digits = self.value.strip_suffix(b"Z")?;
        let year = match self.tag {
            GENERALIZED_TIME => take_digits(&mut digits, 4)?,
            // RFC 5280 puts two-digit years between 1950 and 2049.
            UTC_TIME => match take_digits(&mut digits, 2)? {
                year @ 50.. => year.saturating_add(1900),
                year => year.saturating_add(2000),
            },
            _ => return None,
        };
        take_unix_seconds(year, &mut digits, false).filter(|_| digits.is_empty())
    }

    fn take(rest: &mut &'a [u8]) -> Option<Self> {
        let tag = *rest.split_off_first()?;
        let length = match *rest.split_off_first()? {
            short @ ..=0x7f => short.into(),
            long @ 0x81..=0x84 => {
                let bytes = rest.split_off(..usize::from(long & 0x7f))?;
                bytes.iter().fold(0, |length, byte| length << 8 | usize::from(*byte))
            }
            _ => return None,
        };
        Some(Self { tag, value: rest.split_off(..length)? })
    }
}
