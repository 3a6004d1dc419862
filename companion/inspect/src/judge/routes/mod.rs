//! Whether routes can be reached, and whether they lead anywhere.

pub mod authors;
pub mod existence;
pub mod owner;
pub mod shadow;
pub mod stand_in;
pub mod tables;
pub mod wildcard_tcp;
