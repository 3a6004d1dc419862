//! How rows get from the recorders to the watcher of their install.
//!
//! A mailbox is a row of slots in shared data. A recorder puts its batch into the first empty one,
//! and the watcher takes it and empties the slot. Each write names the version that it replaces, so
//! when two race for a slot only one succeeds, and no batch is lost or taken twice.

use crate::table::copy;

/// Enough for two batches from each of 64 workers, twice over.
const SLOTS: u8 = u8::MAX;
/// The place of the receipt, after the last slot.
const RECEIPT: u8 = SLOTS;
/// The slot's number follows, and then the install's scope.
const PREFIX: &[u8] = b"xdscope.rows.";
/// Envoy creates a missing key whatever version the write names, and refuses to replace a value of
/// another version. A write with a version that no value has can therefore only create.
const ONLY_IF_MISSING: u32 = u32::MAX;

pub trait SharedData {
    /// The value and its version, which is never 0.
    fn get(&mut self, key: &[u8]) -> Option<(&[u8], u32)>;

    /// Fails if the key holds a value of another version.
    fn set(&mut self, key: &[u8], value: &[u8], version: u32) -> bool;
}

pub struct Mailbox {
    /// This is longer than any scope that Kubernetes allows.
    key: [u8; 400],
    key_length: usize,
}

impl Mailbox {
    pub(crate) const UNADDRESSED: Self = Self { key: [0; _], key_length: 0 };

    pub fn of(scope: &[u8]) -> Self {
        let mut mailbox = Self::UNADDRESSED;
        for part in [PREFIX, b"aa.", scope] {
            let free = mailbox.key.get_mut(mailbox.key_length..).unwrap_or_default();
            mailbox.key_length = mailbox.key_length.wrapping_add(copy(part, free));
        }
        mailbox
    }

    fn key(&mut self, slot: u8) -> &[u8] {
        let letters = [slot >> 4, slot & 15].map(|digit| digit.wrapping_add(b'a'));
        copy(&letters, self.key.get_mut(PREFIX.len()..).unwrap_or_default());
        self.key.get(..self.key_length).unwrap_or_default()
    }

    /// Creates the first slot, by which the watcher knows that a recorder runs.
    pub(crate) fn open(&mut self, shared: &mut impl SharedData) {
        shared.set(self.key(0), &[], ONLY_IF_MISSING);
    }

    /// Fails when every slot is taken.
    pub(crate) fn put(&mut self, batch: &[u8], shared: &mut impl SharedData) -> bool {
        (0..SLOTS).any(|slot| {
            let key = self.key(slot);
            let (held, version) = shared.get(key).unwrap_or((&[], ONLY_IF_MISSING));
            held.is_empty() && shared.set(key, batch, version)
        })
    }

    /// Changes each time that the watcher has emptied the mailbox, and is 0 before the first.
    pub(crate) fn receipt(&mut self, shared: &mut impl SharedData) -> u32 {
        shared.get(self.key(RECEIPT)).map_or(0, |(_, version)| version)
    }

    /// Whether a recorder has ever run.
    pub fn is_open(&mut self, shared: &mut impl SharedData) -> bool {
        shared.get(self.key(0)).is_some()
    }

    /// Gives each batch to `take`, and leaves a receipt. Another VM may empty the mailbox at the same
    /// time, so a batch is this one's only once it has emptied the slot. That needs a copy of it.
    pub fn empty<Batch: for<'a> From<&'a [u8]>>(
        &mut self,
        shared: &mut impl SharedData,
        mut take: impl FnMut(Batch),
    ) {
        for slot in 0..SLOTS {
            let key = self.key(slot);
            // Slots are created in order, so there is none after one that is missing.
            let Some((held, version)) = shared.get(key) else { break };
            if !held.is_empty() {
                let batch = Batch::from(held);
                if shared.set(key, &[], version) {
                    take(batch);
                }
            }
        }
        let version = self.receipt(shared);
        shared.set(self.key(RECEIPT), &[], version);
    }
}
