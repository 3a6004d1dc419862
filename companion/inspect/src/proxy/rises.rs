//! What the filter counted between the first reading of a proxy and the last.

use std::collections::BTreeMap;

use xdscope_core::metrics::catalog::SERVICE_CALLS;
use xdscope_core::metrics::{Label, Metric};

use super::Proxy;
use crate::formats::own_series::{OwnSeries, Series};

impl Proxy {
    /// By service and result.
    pub fn rising_calls(&self) -> BTreeMap<[String; 2], u64> {
        self.rises(&SERVICE_CALLS, [Label::Name, Label::Outcome])
    }

    /// How much each series of a counter rose, if at all.
    pub fn rises<const N: usize>(
        &self,
        metric: &Metric,
        labels: [Label; N],
    ) -> BTreeMap<[String; N], u64> {
        let counts = |all: &OwnSeries| -> BTreeMap<_, _> {
            let entry = |it: &Series| (labels.map(|label| it.label(label).to_owned()), it.value);
            all.of(metric).iter().map(entry).collect()
        };
        let Some(first) = self.earlier.first() else { return BTreeMap::new() };
        let (before, mut rises) = (counts(&first.own_series), counts(&self.own_series));
        rises.retain(|key, count| {
            *count = count.saturating_sub(before.get(key).copied().unwrap_or(0));
            *count > 0
        });
        rises
    }
}
