//! What bytes mean. `document` recognises each kind of document, and the others parse one each.

pub mod agent_log;
mod certs;
mod clusters;
pub mod config_text;
mod cut;
pub mod document;
mod egctl;
pub mod endpoints;
mod fragments;
pub mod json;
pub mod own_series;
pub mod part;
pub mod refusal;
pub mod resource;
pub mod sections;
pub mod snapshot_file;
mod split;
mod timestamp;
mod v1;
pub mod x509;
mod yaml;
pub mod ztunnel;

pub use config_text::{ConfigText, KeptText};
pub use part::Part;
pub use timestamp::parse_timestamp;
