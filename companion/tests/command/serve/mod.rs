//! `xdscope serve` under many clients, some of them ill-behaved.

mod client;
mod connections;
mod memory;
mod output;
mod patience;
mod pushes;
mod serving;
mod streams;
