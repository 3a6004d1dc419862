//! Reads gauges and counters so that a missed scrape or a hot restart does not mislead.

use xdscope_core::metrics::Metric;
use xdscope_core::metrics::catalog::LAST_POLL;

use super::book::RuleBook;
use crate::promql::{Seconds, Selection};

const YEAR: Seconds = Seconds(365 * 86_400);

impl RuleBook<'_> {
    /// The last value of each series. A failed scrape makes a target's series vanish at once, which
    /// would restart every timer, so a value stands for `stale_after`. The plain selector is there
    /// for scrape intervals longer than that.
    pub fn latest(&self, selection: &Selection) -> String {
        format!("({})", selection.map(|series| self.latest_of(series)))
    }

    pub fn latest_of(&self, selector: &str) -> String {
        format!("({selector} or last_over_time({selector}[{}]))", self.settings.stale_after)
    }

    /// One series for each proxy and resource whose gauge passes a comparison such as `> 0`.
    pub fn gauge(&self, metric: &Metric, comparison: &str) -> String {
        let series = format!("{} {comparison}", self.latest_of(metric.name));
        self.proxy.each(metric.labels, &series)
    }

    /// The number of Envoy processes behind each proxy's gauges. While a hot restart's parent
    /// lives, Envoy adds its gauges to the child's, and the heartbeat reads twice the time.
    pub fn processes(&self) -> String {
        let heartbeat = self.latest_of(LAST_POLL.name);
        format!("(1 + (max by ({}) ({heartbeat}) > bool 1.5 * time() + 60))", self.proxy)
    }

    /// One series for each proxy and resource whose timestamp is set. In a hot restart it is
    /// halved, unless half is long past, which shows that only one process has set it.
    pub fn timestamp(&self, metric: &Metric, selection: &Selection) -> String {
        let at = self.proxy.each(metric.labels, &format!("{} > 0", self.latest(selection)));
        let (proxy, processes) = (self.proxy, self.processes());
        format!("({at} / 2 > time() - {} and on ({proxy}) {processes} > 1 or {at})", YEAR.0)
    }

    /// How much each series rose in the failure window after it was first scraped.
    pub fn increase(&self, counter: &Selection) -> String {
        let window = self.settings.failure_window;
        format!("({})", counter.map(|series| format!("increase({series}[{window}])")))
    }

    /// How much one of xdscope's counters rose in the failure window, where it did.
    pub fn risen(&self, counter: &Selection) -> String {
        let (window, heartbeat) = (self.settings.failure_window, LAST_POLL.name);
        let unwatched =
            format!("last_over_time({heartbeat}[{window}]) unless {heartbeat} offset {window}");
        self.risen_unless_unwatched(counter, &unwatched)
    }

    /// The same for a counter of the agent's, which is there without xdscope.
    pub fn risen_in_agent(&self, counter: &Selection) -> String {
        let (window, uptime) = (self.settings.failure_window, "envoy_server_uptime");
        let unwatched = format!(
            "last_over_time({uptime}[{window}]) > {} unless {uptime} offset {window}",
            window.0
        );
        self.risen_unless_unwatched(counter, &unwatched)
    }

    /// A counter first appears above zero, which `increase` cannot see, so a new series counts in
    /// full. That is not so on the proxies in `unwatched`, whose series are new only to Prometheus.
    fn risen_unless_unwatched(&self, counter: &Selection, unwatched: &str) -> String {
        let (window, proxy) = (self.settings.failure_window, self.proxy);
        let new = counter.map(|series| {
            format!("last_over_time({series}[{window}]) unless {series} offset {window}")
        });
        let increase = self.increase(counter);
        format!("(({new}) unless on ({proxy}) ({unwatched}) or {increase}) > 0")
    }
}
