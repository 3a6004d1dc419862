//! What runs for each request and connection. It reads Envoy's attributes, counts equal ones in a
//! table of fixed size, and hands the rows to the watcher, which names and judges them.
//!
//! Envoy keeps a copy of inline code for each filter chain, so this crate has no allocator, no
//! formatting and no dependency. `module/` builds it alone, and the whole module links it too.
#![no_std]
#![forbid(unsafe_code)]

mod field;
mod mailbox;
mod open;
mod recorder;
mod row;
mod table;

pub use field::Field;
pub use mailbox::{Mailbox, SharedData};
pub use open::{Followed, OpenConnections};
pub use recorder::{
    BLACK_HOLE_ROUTE, DIRECT_RESPONSE, FAILURES_ONLY, Recorder, Stream, VIA_UPSTREAM,
};
pub use row::Row;
