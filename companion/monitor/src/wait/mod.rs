//! `xdscope wait`: whether an edit has reached every proxy.
//!
//! `by_istiod` compares what the proxies run with what istiod would give them. `by_series` is for
//! those who may not ask istiod, and goes by fingerprints in Prometheus.

mod acceptance;
mod binding;
mod by_istiod;
mod by_series;
mod claims;
mod edit;
mod kinds;
mod neighbours;
mod object;
mod outcome;
mod scraped;
mod standing;
mod stranded;

use std::time::{Duration, Instant};

use anyhow::Result;
use xdscope_console::output;

pub use self::by_istiod::ByIstiod;
pub use self::by_series::BySeries;
pub use self::edit::{Edit, Since};
pub use self::object::Named;
pub use self::outcome::Outcome;
pub use self::scraped::Scraped;
use self::standing::Round;

const BETWEEN_ROUNDS: Duration = Duration::from_secs(2);

/// Looks until the edits have arrived or the deadline has passed, with progress on stderr.
pub fn until_arrived<'a>(
    edits: &'a [Edit],
    allow_unknown: bool,
    deadline: Instant,
    mut look: impl FnMut() -> Result<Round>,
) -> Result<Outcome<'a>> {
    let mut shown = None;
    loop {
        let outcome = look().map(|round| Outcome { edits, round, allow_unknown });
        let time_left = deadline.saturating_duration_since(Instant::now());
        let progress = match &outcome {
            _ if time_left.is_zero() => return outcome,
            Ok(so_far) if so_far.has_arrived() => return outcome,
            Ok(so_far) => so_far.progress(),
            // A failure in the first round is a mistake, and a later one may pass.
            Err(_) if shown.is_none() => return outcome,
            Err(error) => format!("{error:#}"),
        };
        if shown.as_ref() != Some(&progress) {
            output::note(format!("Waiting: {progress}"));
        }
        shown = Some(progress);
        std::thread::sleep(BETWEEN_ROUNDS.min(time_left));
    }
}
