//! What is said when no failure is seen. That is "fine" only where calls are seen to succeed.

use xdscope_inspect::wording::listing;

use super::{FOLLOW_ONE, Report, Verdict, callers};
use crate::why::evidence::Evidence;
use crate::why::traffic::{Failure, Scope, answering_hosts, name_of, watches_traffic};
use crate::wording::moment;

impl Report {
    pub(super) fn find_nothing(
        &mut self,
        scope: &Scope,
        failures: &[Failure],
        evidence: &Evidence<'_>,
    ) {
        let flows = evidence.flows.all.iter().filter(|flow| scope.has_flow(flow));
        let outbound = flows.filter(|flow| !flow.is_inbound());
        let succeeding: f64 = outbound.filter_map(|flow| flow.succeeding).sum();
        let (mut callers, mut idle, mut unwatched) = (Vec::new(), Vec::new(), Vec::new());
        for proxy in &evidence.proxies {
            let (answering, called) = (answering_hosts(proxy), scope.hosts_called_by(proxy));
            let is_answered = called.map(|host| answering.contains(host)).max();
            let group = match is_answered {
                // Saved files have one reading, and so only their log shows a success.
                _ if proxy.earlier.is_empty() && scope.is_served_in_log_of(proxy) => &mut callers,
                None => continue,
                _ if !watches_traffic(proxy) && proxy.traffic_log.is_none() => &mut unwatched,
                Some(true) => &mut callers,
                Some(false) => &mut idle,
            };
            group.push(name_of(proxy).0);
        }
        let target = &scope.target;
        (self.verdict, self.summary) = match () {
            () if succeeding > 0.0 => (
                Verdict::Fine,
                format!(
                    "No traffic of {target} is failing, and {} calls a second succeed.",
                    callers::rate(succeeding)
                ),
            ),
            () if !callers.is_empty() => (
                Verdict::Fine,
                format!("No traffic of {target} is failing at {}.", listing::first(&callers, 3)),
            ),
            () if !idle.is_empty() => (
                Verdict::Unknown,
                format!(
                    "No failure of {target} was seen at {}, but no call succeeded there just now.",
                    listing::first(&idle, 3)
                ),
            ),
            () if !unwatched.is_empty() => (
                Verdict::Unknown,
                format!(
                    "No endpoint of {target} is seen to fail at {}, but nothing there counts what Envoy \
                     refuses itself, such as a 404 or a denial.",
                    listing::first(&unwatched, 3)
                ),
            ),
            () => (
                Verdict::Unknown,
                format!(
                    "No failure of {target} was seen, but no caller was seen to succeed either."
                ),
            ),
        };
        if let Some((failure, last)) = failures.first().and_then(|one| Some((one, one.seen.last?)))
        {
            let (result, when) = (failure.result(), moment(last as f64 / 1_000.0));
            self.summary += &format!(" The last failure ({result}) was logged at {when}.");
        }
        self.next = (self.verdict == Verdict::Unknown).then(|| {
            match unwatched.is_empty() {
                _ if !idle.is_empty() => FOLLOW_ONE,
                true if !evidence.flows.all.is_empty() => "name a caller with --from deploy/NAME",
                true => "name a caller with --from deploy/NAME, or let --prometheus URL find them all",
                false => "install xdscope there or turn on access logs, or follow one request with xdscope trace",
            }
            .to_owned()
        });
    }
}
