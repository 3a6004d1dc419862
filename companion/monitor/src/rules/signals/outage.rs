//! A control channel that is down, and the pages that its own page stands in for.
//!
//! istiod is also the CA, so its outage fails the SDS streams and delays certificates. Those faults
//! still warn, but do not page if they began during the outage. A fault that began before it is
//! never held back, so an outage that keeps coming back cannot hide one for good.

use xdscope_core::metrics::Label;
use xdscope_core::metrics::catalog::{CHANNEL_CARRIES_SECRETS, CHANNEL_DOWN_SECONDS};

use crate::alerts::Alert;
use crate::rules::book::{RuleBook, firing};
use crate::rules::condition::{Condition, fleet_name, record_of, since_of, subject_of};

/// The number of proxies in a fleet that has a channel down.
const FLEET_DOWN: &str = "xdscope:fleet_channel_down";
/// When each of those proxies lost the channel.
const IN_OUTAGE: &str = "xdscope:in_outage";
/// The same, kept for `failure_window` after an outage that paged, because its effects take a
/// while to mend.
const OUTAGE_BEGAN: &str = "xdscope:outage_began";
/// The part of that which is about channels that carry xDS.
const XDS_OUTAGE_BEGAN: &str = "xdscope:xds_outage_began";

pub fn add(book: &mut RuleBook<'_>, alert: &'static Alert) {
    let (proxy, notice, channel) = (book.proxy, &alert.notice, &[Label::Channel.name()]);
    // Each proxy's own outage must be long, because in a big fleet some are always reconnecting.
    let long = book.gauge(&CHANNEL_DOWN_SECONDS, &format!(">= {}", book.settings.channel_down.0));
    let mut condition = Condition::new(book, notice, long).while_known(book, alert.check);
    condition.record(book);

    let (down, since, outage) = (record_of(notice), since_of(notice), proxy.in_cluster(channel));
    book.record(FLEET_DOWN, &format!("sum by ({outage}) ({})", book.fleets(channel, &down)));
    book.record(IN_OUTAGE, &format!("{since} and {down} and on ({outage}) {FLEET_DOWN}"));
    let (window, paging) = (book.settings.failure_window, firing(&fleet_name(notice)));
    let paged = format!(
        "last_over_time({IN_OUTAGE}[{window}]) and on ({outage}) last_over_time({paging}[{window}])"
    );
    book.record(OUTAGE_BEGAN, &format!("{IN_OUTAGE} or {paged}"));

    let carries = book.latest_of(CHANNEL_CARRIES_SECRETS.name);
    let carries = proxy.each(channel, &format!("{carries} and on ({proxy}) {OUTAGE_BEGAN}"));
    let xds = format!("{OUTAGE_BEGAN} and on ({}) {carries} == 0", proxy.and(channel));
    book.record(XDS_OUTAGE_BEGAN, &xds);
    let secrets = format!("({since} unless {XDS_OUTAGE_BEGAN})");
    hold_back_during(book, &mut condition, &secrets, XDS_OUTAGE_BEGAN);
    condition.alert(book);
}

/// Leaves the proxies that got this fault during any channel's outage out of its page.
pub fn hold_back(book: &mut RuleBook<'_>, condition: &mut Condition) {
    hold_back_during(book, condition, &since_of(condition.notice), OUTAGE_BEGAN);
}

/// A fault may be noticed up to `for` before the outage that caused it. A page that is already
/// firing is left alone.
fn hold_back_during(book: &mut RuleBook<'_>, condition: &mut Condition, since: &str, began: &str) {
    let (proxy, notice) = (book.proxy, condition.notice);
    let explained = format!(
        "{since} >= on ({proxy}) group_left () (min by ({proxy}) ({began}) - {}) unless on ({}) {}",
        condition.wait.0,
        proxy.in_cluster(&subject_of(notice)),
        firing(&fleet_name(notice))
    );
    let record = record_of(notice);
    condition.page_members = format!("{record}:unexplained");
    book.record(&condition.page_members, &format!("{record} unless ({explained})"));
}
