//! What bytes mean. `document` recognises each kind of document, and the others parse one each.

mod access_log;
pub mod agent_log;
mod bootstrap;
mod certs;
mod clusters;
pub mod config_text;
mod cut;
pub mod document;
mod egctl;
pub mod endpoints;
mod failure_sample;
mod fragments;
pub mod json;
mod logged_failure;
pub mod own_series;
pub mod part;
pub mod refusal;
pub mod resource;
pub mod sections;
pub mod snapshot_file;
mod split;
mod timestamp;
pub mod traffic_log;
mod v1;
pub mod x509;
mod yaml;
pub mod ztunnel;

pub use config_text::{ConfigText, KeptText};
pub use logged_failure::LoggedFailure;
pub use part::Part;
pub use timestamp::parse_timestamp;
