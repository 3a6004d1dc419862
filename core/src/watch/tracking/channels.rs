//! Feeds each channel's tracker, and keeps what it concludes.

use super::health::Health;
use super::memory::Memory;
use super::sds::SdsSample;
use super::xds::XdsSample;
use crate::checks::channels::{self, Channel, Purpose};
use crate::snapshot::{HostCounters, Snapshot};
use crate::time::Now;
use crate::watch::documents::held::Documents;
use crate::watch::documents::source::Source;

#[derive(Debug, Default)]
pub struct Channels {
    list: Vec<Channel>,
    /// Both line up with `list`.
    probe_answers: Vec<Option<bool>>,
    health: Option<Vec<Health>>,
    /// Whether an SDS channel is in use whose streams cannot be seen. Its server may then answer
    /// every probe and still fail every stream.
    pub streams_unseen: bool,
}

fn uses_secrets(snapshot: &Snapshot) -> Option<bool> {
    let active = snapshot.secrets.as_ref().map(Vec::len);
    match (active, snapshot.warming_secrets.as_ref().map(Vec::len)) {
        (Some(1..), _) | (_, Some(1..)) => Some(true),
        (Some(0), Some(0)) => Some(false),
        _ => None,
    }
}

impl Channels {
    pub fn list(&self) -> &[Channel] {
        &self.list
    }

    /// Adds the channels that are new. One stays known after the listener that showed it goes.
    pub fn discover(&mut self, snapshot: &Snapshot) {
        let in_bootstrap = channels::discover(snapshot).unwrap_or_default();
        for channel in in_bootstrap.into_iter().chain(channels::without_cluster(snapshot)) {
            if !self.list.contains(&channel) {
                self.list.push(channel);
                self.probe_answers.push(None);
            }
        }
    }

    pub fn sds_indices(&self) -> impl Iterator<Item = usize> {
        let channels = self.list.iter().enumerate();
        channels.filter_map(|(index, channel)| (channel.purpose == Purpose::Sds).then_some(index))
    }

    /// Whether an SDS channel is in use whose streams only `/clusters` shows.
    pub fn needs_hosts(&self, snapshot: &Snapshot) -> bool {
        let hidden = |channel: &Channel| {
            snapshot.stats.as_ref().is_some_and(|s| channel.counters(s).is_none())
        };
        uses_secrets(snapshot) == Some(true)
            && self.list.iter().any(|c| c.purpose == Purpose::Sds && hidden(c))
    }

    /// Returns the cluster to probe.
    pub fn probe(&mut self, index: usize, memory: &mut Memory) -> Option<String> {
        self.probed(index, None);
        let name = &self.list.get(index)?.name;
        memory.sds.entry(name.clone()).or_default().probing();
        Some(name.clone())
    }

    pub fn probed(&mut self, index: usize, answered: Option<bool>) {
        if let Some(answer) = self.probe_answers.get_mut(index) {
            *answer = answered;
        }
    }

    pub fn observe_sds(
        &self,
        counters: impl Fn(&Channel) -> Option<HostCounters>,
        memory: &mut Memory,
        now: Now,
    ) {
        for channel in self.list.iter().filter(|channel| channel.purpose == Purpose::Sds) {
            if let Some(hosts) = counters(channel) {
                memory.sds.entry(channel.name.clone()).or_default().observe_hosts(hosts, now);
            }
        }
    }

    pub fn judge(&mut self, documents: &Documents, memory: &mut Memory, now: Now) {
        let snapshot = &documents.snapshot;
        // Without the secrets, nothing tells whether an SDS channel should have streams at all.
        let is_use_unknown =
            uses_secrets(snapshot).is_none() && self.sds_indices().next().is_some();
        self.streams_unseen = is_use_unknown
            || (self.needs_hosts(snapshot) && documents.freshness(Source::ChannelHosts).is_none());
        self.health = snapshot.stats.as_ref().map(|stats| {
            let judge = |(channel, answered): (&Channel, &Option<bool>)| {
                let (name, streams) = (channel.name.clone(), channel.counters(stats));
                if channel.purpose == Purpose::Sds {
                    let retry_overflow = streams.map(|streams| streams.retry_overflow);
                    let sample = SdsSample {
                        answered: *answered,
                        retry_overflow,
                        in_use: uses_secrets(snapshot),
                    };
                    memory.sds.entry(name).or_default().observe(sample, now)
                } else {
                    let sample = XdsSample { subscriptions: channel.subscriptions(stats), streams };
                    memory.xds.entry(name).or_default().observe(sample, now)
                }
            };
            self.list.iter().zip(&self.probe_answers).map(judge).collect()
        });
    }

    /// Each channel with its health; `None` while the counters are unseen.
    pub fn health(&self) -> Option<impl Iterator<Item = (&Channel, &Health)>> {
        Some(self.list.iter().zip(self.health.as_ref()?))
    }
}
