//! Follows an edit by the fingerprints in Prometheus alone. Only a changed one passes.

mod evidence;
mod judge;

use anyhow::{Result, ensure};
use xdscope_core::label_values::ObjectKind;

use super::edit::Edit;
use super::scraped::Scraped;
use super::standing::Round;

/// Where the API server may not have dated the edit, it is taken to be at most this many seconds
/// older than the command. An earlier change could be that of the edit before.
const UNDATED_EDIT_AGE: f64 = 5.0;

const UNCHECKED: [&str; 3] = [
    "whether a stock proxy rejected one route table and took another",
    "TCP routes, endpoints, and whatever does not carry the object's name",
    "whether a route leads nowhere, unless the proxies had already reported it",
];
const UNDATED: &str = "changes from before this command, as the API server may not have dated the \
                       latest edit; give its time with --since";

pub struct BySeries<'a> {
    scraped: &'a Scraped<'a>,
    edit: &'a Edit,
    /// A change counts from this time on.
    edited_at: f64,
    /// The age in seconds of a heartbeat that is too old.
    stale_after: f64,
}

impl<'a> BySeries<'a> {
    pub fn new(scraped: &'a Scraped<'a>, edits: &'a [Edit], stale_after: f64) -> Result<Self> {
        let edit = &edits[0];
        ensure!(
            edits.len() == 1 && ObjectKind::named(&edit.object.kind.name()).is_some(),
            "--no-istiod follows a single VirtualService or DestinationRule, since only those have \
             fingerprints; name one, or let istiod be asked"
        );
        let earliest = (scraped.prometheus.now()? - UNDATED_EDIT_AGE).floor();
        let edited_at = if edit.may_be_later { edit.time.max(earliest) } else { edit.time };
        Ok(Self { scraped, edit, edited_at, stale_after })
    }

    pub fn look(&self) -> Result<Round> {
        let evidence = evidence::gather(self.scraped, &self.edit.object, self.edited_at)?;
        let undated = (self.edited_at > self.edit.time).then_some(UNDATED);
        Ok(Round {
            refusals: Vec::new(),
            standings: judge::judge(&evidence, self.edited_at, self.stale_after),
            istiod_failure: Some("--no-istiod was given".to_owned()),
            blind_spots: Vec::new(),
            unchecked: UNCHECKED.into_iter().chain(undated).collect(),
        })
    }
}
