//! Ordered maps and sets that cost the module little code.
//!
//! Each `BTreeMap` with its own key and value types adds about 4 kB to the module, and every proxy
//! pays for compiling that. So code that the module links names [`Map`] and [`Set`]. In Wasm they
//! are sorted vectors, which suit the tens of thousands of entries that one proxy has. Elsewhere
//! they are the standard B-trees, as the command reads inputs of any size. The two kinds iterate
//! in the same order and have the same postcard bytes.

mod sorted_map;
mod sorted_set;

#[cfg(not(target_arch = "wasm32"))]
pub use std::collections::{BTreeMap as Map, BTreeSet as Set};

pub use sorted_map::SortedMap;
pub use sorted_set::SortedSet;
#[cfg(target_arch = "wasm32")]
pub use {SortedMap as Map, SortedSet as Set};
