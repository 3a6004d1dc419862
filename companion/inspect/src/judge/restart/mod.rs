//! Whether a proxy would come back as it is if it were restarted.
//!
//! A proxy that rejects an update keeps what it had, and one whose Secret is deleted keeps the
//! certificate. A restarted one has nothing to keep. So what counts is whether the proxy runs
//! what istiod would send it now.

mod ask;
mod config;
mod judgement;
mod secrets;
mod unapplied;

pub use ask::{IstiodOptions, ask_about_pods};
pub use config::{Versions, is_comparable};
pub use judgement::unapplied;
pub use secrets::unvouched;
pub use unapplied::{Unapplied, UnappliedState, config_type};
