//! The traffic series that all workers have agreed to keep, as sorted hashes in shared data.

use crate::hash;

#[derive(Debug, Default)]
pub struct Admitted(Vec<u64>);

impl Admitted {
    pub fn decode(bytes: &[u8]) -> Self {
        Self(bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect())
    }

    pub fn encode(&self) -> Vec<u8> {
        self.0.iter().flat_map(|hash| hash.to_le_bytes()).collect()
    }

    pub fn contains(&self, series: &str) -> bool {
        self.0.binary_search(&hash::stable(series.as_bytes())).is_ok()
    }

    /// Adds `series` if there is room. Returns whether that changed the set.
    pub fn admit(&mut self, series: &str, max_series: usize) -> bool {
        let hash = hash::stable(series.as_bytes());
        let place = self.0.binary_search(&hash).err().filter(|_| self.0.len() < max_series);
        place.map(|place| self.0.insert(place, hash)).is_some()
    }
}
