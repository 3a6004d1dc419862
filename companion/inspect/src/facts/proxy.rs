//! All that a check is given.

use xdscope_core::checks::secrets::Expiry;
use xdscope_core::coverage::Document;

use super::streams::ChannelState;
use super::{channels, expiries, streams};
use crate::source::Evidence;

pub struct Facts<'a> {
    pub evidence: &'a Evidence,
    /// `None` where nothing shows which control channels there are.
    pub channels: Option<Vec<ChannelState>>,
    /// `None` where no certificate was seen.
    pub expiries: Option<Vec<Expiry<'a>>>,
}

impl<'a> Facts<'a> {
    pub fn of(evidence: &'a Evidence, overdue_ratio: f64) -> Self {
        let judge = |channel| streams::judge(channel, evidence);
        Self {
            evidence,
            channels: channels::find(evidence).map(|all| all.into_iter().map(judge).collect()),
            expiries: expiries::find(evidence, overdue_ratio),
        }
    }

    pub fn has_whole(&self, document: Document) -> bool {
        self.evidence.snapshot.coverage(document).is_whole()
    }

    /// The channels, if the bootstrap describes every one of them.
    pub fn described_channels(&self) -> Option<&[ChannelState]> {
        let is_described = |state: &ChannelState| !state.channel.discovery.is_empty();
        self.channels.as_deref().filter(|all| all.iter().all(is_described))
    }
}
