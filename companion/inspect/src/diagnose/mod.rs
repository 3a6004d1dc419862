//! `diagnose`: runs every check on a proxy, and writes the answers for people or for programs.

pub mod checks;
mod conclusion;
pub mod json;
mod report;
pub mod text;

pub use report::{Judged, Report, diagnose};

use crate::fetch;
use crate::wording::style::Style;

/// Takes any bytes through recognition, every check and both formats: the entry for fuzzing.
pub fn diagnose_bytes(bytes: &[u8]) -> String {
    let mut gathered = fetch::from_bytes(bytes);
    let ratio = xdscope_core::settings::Settings::default().rotation_overdue_ratio;
    let reports: Vec<_> = gathered.proxies.iter_mut().map(|proxy| diagnose(proxy, ratio)).collect();
    let texts =
        [false, true].map(|verbose| text::render(&reports, Style { verbose, colour: false }));
    texts.concat() + &json::render(&reports, &gathered.errors)
}
