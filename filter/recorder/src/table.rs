//! The rows that one worker has counted since it last handed them over.

use crate::field::Field;
use crate::row::HEADER_BYTES;

/// A longer value is cut, and ends in a hash of the whole. A label is cut at less than half of this.
const MAX_VALUE_BYTES: usize = 1_024;
/// The table is full at either of these.
const FULL_ROWS: usize = 128;
const FULL_BYTES: usize = 16 * 1_024;
/// No row has more than 15 values that can be long, so this holds any row.
const MAX_ROW_BYTES: usize = 16 * MAX_VALUE_BYTES;
/// A full table still takes rows without names, of which there are only so many kinds.
const UNNAMED_ROWS: usize = 16;
/// There is room for the row that fills the table, and for a draft after that.
const CAPACITY: usize = FULL_BYTES + 2 * MAX_ROW_BYTES;

/// A row's answers are looked at until it has this many in a batch, and for the rest of the batch if
/// one of them was refused. So a busy service pays for few looks, and an outage is counted in full.
const TRUSTED_COUNT: u64 = 16;

#[derive(Clone, Copy)]
struct Entry {
    key_hash: u32,
    start: usize,
}

/// Each exchange is first written as a draft after the last row. The draft then either raises the
/// count of a row with the same key, or is kept as a new row.
pub struct Table {
    bytes: [u8; CAPACITY],
    entries: [Entry; FULL_ROWS + UNNAMED_ROWS],
    rows: usize,
    /// A bit for each group of keys, by their hashes, in which an answer was refused.
    distrusted: u64,
    draft_start: usize,
    draft_end: usize,
}

/// The key of a draft that matches no row.
pub struct NewKey {
    hash: u32,
    length: usize,
}

impl Table {
    /// All zeros, so that it adds nothing to the module's file.
    pub const EMPTY: Self = Self {
        bytes: [0; _],
        entries: [Entry { key_hash: 0, start: 0 }; _],
        rows: 0,
        distrusted: 0,
        draft_start: 0,
        draft_end: 0,
    };

    pub fn batch(&self) -> &[u8] {
        self.bytes.get(..self.draft_start).unwrap_or_default()
    }

    pub fn is_full(&self) -> bool {
        self.rows >= FULL_ROWS || self.draft_start >= FULL_BYTES
    }

    pub fn clear(&mut self) {
        (self.rows, self.draft_start, self.distrusted) = (0, 0, 0);
    }

    pub fn start_draft(&mut self) {
        self.draft_end = self.draft_start.wrapping_add(HEADER_BYTES);
    }

    /// Adds a field to the draft, unless its value is empty or zero. Returns whether it did.
    pub fn put(&mut self, field: Field, value: &[u8]) -> bool {
        if value.iter().all(|byte| *byte == 0) {
            return false;
        }
        let kept = value.get(..MAX_VALUE_BYTES).unwrap_or(value);
        let [low, high] = (kept.len() as u16).to_le_bytes();
        self.append(&[field as u8, low, high]);
        self.append(kept);
        if kept.len() < value.len() {
            // The mask makes each byte a printable character, so that the value stays text.
            let ending = (hash(value) & 0x1f1f_1f1f | 0x4040_4040).to_le_bytes();
            self.draft_end = self.draft_end.wrapping_sub(ending.len());
            self.append(&ending);
        }
        true
    }

    pub fn mark(&mut self, field: Field, is_set: bool) {
        self.put(field, &[is_set.into()]);
    }

    pub fn distrust(&mut self, key: &NewKey) {
        self.distrusted |= 1_u64.wrapping_shl(key.hash);
    }

    /// Takes the draft so far as a key, and counts it if a row has that key. `on_trust` is for an
    /// exchange whose answer has not been looked at.
    pub fn count_if_known(&mut self, on_trust: bool) -> Option<NewKey> {
        let (rows, draft) = self.bytes.split_at_mut_checked(self.draft_start)?;
        let key = draft.get(HEADER_BYTES..self.draft_end.wrapping_sub(self.draft_start))?;
        let key_hash = hash(key);
        for entry in self.entries.get(..self.rows)? {
            if entry.key_hash == key_hash
                && let Some((count, rest)) = rows.get_mut(entry.start..)?.split_first_chunk_mut()
                && let Some(([low, high, _, _], fields)) = rest.split_first_chunk()
                && fields.get(..u16::from_le_bytes([*low, *high]).into()) == Some(key)
            {
                let so_far = u64::from_le_bytes(*count);
                let is_distrusted = self.distrusted.wrapping_shr(key_hash) & 1 == 1;
                if on_trust && (so_far < TRUSTED_COUNT || is_distrusted) {
                    break;
                }
                *count = so_far.wrapping_add(1).to_le_bytes();
                return None;
            }
        }
        Some(NewKey { hash: key_hash, length: key.len() })
    }

    /// Makes the draft a row with a count of one.
    pub fn keep(&mut self, key: NewKey) {
        let Some(entry) = self.entries.get_mut(self.rows) else { return };
        let (start, end) = (self.draft_start, self.draft_end);
        *entry = Entry { key_hash: key.hash, start };
        self.rows = self.rows.wrapping_add(1);
        let fields_length = end.wrapping_sub(start).wrapping_sub(HEADER_BYTES);
        self.draft_end = start;
        self.append(&1_u64.to_le_bytes());
        self.append(&(key.length as u16).to_le_bytes());
        self.append(&(fields_length as u16).to_le_bytes());
        self.draft_start = end;
    }

    fn append(&mut self, bytes: &[u8]) {
        let free = self.bytes.get_mut(self.draft_end..).unwrap_or_default();
        self.draft_end = self.draft_end.wrapping_add(copy(bytes, free));
    }
}

/// Copies as much as fits, and returns how much that was. Unlike `copy_from_slice` it cannot
/// panic, and the code to report a panic is larger than the whole recorder.
pub fn copy(from: &[u8], to: &mut [u8]) -> usize {
    let length = from.len().min(to.len());
    to.iter_mut().zip(from).for_each(|(to, from)| *to = *from);
    length
}

/// It takes eight bytes at a time, because every request's key passes through it.
pub fn hash(bytes: &[u8]) -> u32 {
    let mix =
        |hash: u64, word: u64| (hash.rotate_left(29) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let (words, rest) = bytes.as_chunks();
    let hash = words.iter().fold(0, |hash, word| mix(hash, u64::from_le_bytes(*word)));
    (rest.iter().fold(hash, |hash, byte| mix(hash, (*byte).into())) >> 32) as u32
}
