//! Whether a failure in the log is one to act on now.

use xdscope_core::metrics::catalog::FAILURES;
use xdscope_core::time::Millis;
use xdscope_core::traffic::failure::{Class, Reason};

use super::failing_share::{SHARE, matters};
use crate::formats::LoggedFailure;
use crate::formats::traffic_log::{Beside, PAUSE_THAT_ENDS_A_FAILURE};
use crate::proxy::Proxy;

/// With no later traffic nothing shows a recovery, but after this long a failure is history.
pub const LONG_AGO: Millis = 60 * 60_000;
/// Deliveries in a row show a recovery once this many of them would have failed at the old rate.
const FAILURES_MISSED: f64 = 5.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Failing,
    /// It mattered, and has only just stopped or has had no traffic since.
    Stopped,
    Over,
    /// Too small a share of the destination's traffic, or not Envoy's doing.
    Minor,
    /// Only samples show it, so the filter's counters judge it, which give its share.
    Counted,
}

pub fn standing(failure: &LoggedFailure, proxy: &Proxy) -> Standing {
    let age = proxy.as_of().zip(failure.last).map_or(0, |(now, last)| now.saturating_sub(last));
    let is_recent = age <= PAUSE_THAT_ENDS_A_FAILURE;
    let Some(beside) = failure.beside else {
        let is_alone = proxy.log.is_none() && proxy.stats().is_none();
        let is_lost = matches!(failure.class(), Some(Class::Outage | Class::Unrouted));
        return match () {
            () if !is_recent => Standing::Over,
            () if is_lost && !proxy.own_series.of(&FAILURES).is_empty() => Standing::Counted,
            () if is_alone || (is_lost && failure.count > 1) => Standing::Failing,
            () => Standing::Minor,
        };
    };
    if age > LONG_AGO || (!is_recent && beside.delivered_since_last > 0) {
        Standing::Over
    } else if !is_significant(failure, beside, proxy) {
        Standing::Minor
    } else if is_recent && !has_recovered(failure.count, beside) {
        Standing::Failing
    } else {
        Standing::Stopped
    }
}

fn is_significant(failure: &LoggedFailure, beside: Beside, proxy: &Proxy) -> bool {
    let (count, status) = (failure.count, failure.status.as_str());
    // A scanner asks a gateway for its address, which no virtual host will ever serve.
    let is_for_an_address = failure.reason == Some(Reason::NoRoute) && !is_name(&failure.host);
    let total = match is_for_an_address {
        true => beside.logged.max(count),
        false => count.saturating_add(beside.delivered),
    };
    let share = match (failure.reason, failure.class()) {
        (None, _) if !status.starts_with('5') => return false,
        (Some(Reason::Other), _) if !status.starts_with(['4', '5']) => return false,
        (Some(Reason::BadRequest), _) | (_, Some(Class::Outage | Class::Unrouted)) => SHARE,
        // Some denials, errors and impatient clients are part of any service's day.
        _ => 0.5,
    };
    // One line says little in a busy log, but people also paste just the line that puzzles them.
    let exchanges = proxy.traffic_log.as_ref().map_or(0, |log| log.exchanges);
    match count {
        1 => beside.delivered == 0 && 1.0 / exchanges as f64 >= share,
        _ => matters(count, total) && count as f64 / total as f64 >= share,
    }
}

fn is_name(host: &str) -> bool {
    !host.starts_with('[') && host.contains(char::is_alphabetic)
}

fn has_recovered(count: u64, beside: Beside) -> bool {
    let meanwhile = beside.delivered.saturating_sub(beside.delivered_since_last);
    let rate = count as f64 / count.saturating_add(meanwhile) as f64;
    beside.delivered_since_last as f64 * rate >= FAILURES_MISSED
}
