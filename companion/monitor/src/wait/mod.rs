//! `xdscope wait`: whether an edit has reached every proxy that runs the object.
//!
//! Each round gathers `evidence` from Prometheus, has `judge` turn it into a standing for each proxy,
//! and has istiod `review` those where it can be reached.

mod edit;
mod evidence;
mod judge;
mod kubernetes;
mod object;
mod outcome;
mod review;
mod standing;
#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use xdscope_console::output;

pub use self::edit::{Edit, Since};
pub use self::kubernetes::IstiodInCluster;
pub use self::object::Named;
pub use self::outcome::Outcome;
use self::review::Review;
use crate::api::Prometheus;
use crate::settings::AlertSettings;

const BETWEEN_ROUNDS: Duration = Duration::from_secs(2);

pub struct Wait<'a> {
    pub prometheus: &'a Prometheus,
    pub settings: &'a AlertSettings,
    pub edit: &'a Edit,
    /// The value of the cluster label, to wait for one cluster's proxies only.
    pub cluster: Option<&'a str>,
    pub allow_unknown: bool,
    pub deadline: Instant,
}

impl<'a> Wait<'a> {
    /// Returns once the edit has arrived or the deadline has passed, with progress on stderr.
    /// `istiod` is the control plane, or the reason that there is none to ask.
    pub fn run(&self, istiod: Result<IstiodInCluster>) -> Result<Outcome<'a>> {
        let mut review = istiod.map(|istiod| Review::new(istiod, self.edit.time));
        let mut shown = None;
        loop {
            let outcome = self.round(&mut review);
            let time_left = self.deadline.saturating_duration_since(Instant::now());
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

    fn round(&self, review: &mut Result<Review<IstiodInCluster>>) -> Result<Outcome<'a>> {
        let labels = self.settings.proxy();
        let mut evidence = evidence::gather(self.prometheus, &labels, self.edit)?;
        // Without the label all proxies would be taken for one, and any of them could pass for all.
        ensure!(
            !evidence
                .proxies
                .iter()
                .any(|(name, seen)| name.pod.is_empty() && seen.heard_at.is_some()),
            "xdscope's series at {} lack the label {:?}; name the one that tells proxies apart with \
             --pod-label",
            self.prometheus.url(),
            labels.pod
        );
        evidence.proxies.retain(|name, _| self.cluster.is_none_or(|only| name.cluster == only));
        let stale_after = self.settings.stale_after.0 as f64;
        let mut standings = judge::judge(&evidence, self.edit.time, stale_after);
        let istiod_failure = match review {
            Ok(review) => {
                review.correct(&mut standings, &evidence);
                review.failure.clone()
            }
            Err(error) => Some(format!("{error:#}")),
        };
        Ok(Outcome {
            edit: self.edit,
            standings,
            allow_unknown: self.allow_unknown,
            istiod_failure,
        })
    }
}
