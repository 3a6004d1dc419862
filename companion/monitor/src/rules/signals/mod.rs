//! Turns the alerts that the checks declare into conditions.

mod drift;
mod expiry;
mod outage;
mod rejection;
mod roots;
mod shrinking;

pub use self::drift::REVISION_HASH;
pub use self::expiry::WORKLOAD_SECRETS;
pub use self::shrinking::ROUTING_SIZE;
use super::book::RuleBook;
use super::condition::Condition;
use crate::alerts::{Alert, Fleet, Signal, Subject};
use crate::promql::{Selection, with_service};

pub fn add(book: &mut RuleBook<'_>, alert: &'static Alert) {
    let series = match &alert.signal {
        Signal::AboveZero(gauge) => book.gauge(gauge, "> 0"),
        Signal::Rises(counter) => {
            book.proxy.each(counter.labels, &book.risen(&Selection::of(counter)))
        }
        Signal::WarmsTooLong(gauge) => {
            book.gauge(gauge, &format!(">= {}", book.settings.warming.0))
        }
        Signal::LiesAhead(at) => format!("{} - time() > 0", book.timestamp(at, &Selection::of(at))),
        Signal::VirtualHostsShrunk => shrinking::series(book),
        Signal::RootNotTrusted => roots::series(book),
        Signal::DiffersFromReplicas => return drift::add(book, alert),
        Signal::ChannelDown => return outage::add(book, alert),
        Signal::LatestUpdateRejected => return rejection::add_latest(book, alert),
        Signal::EarlierUpdateRejected => return rejection::add_earlier(book, alert),
        Signal::ExpiresSoon { imminent } => return expiry::add(book, alert, imminent),
    };
    let series = match alert.notice.subject {
        Subject::Service => with_service(&series),
        _ => series,
    };
    let mut condition = Condition::new(book, &alert.notice, series).while_known(book, alert.check);
    condition.record(book);
    if alert.notice.fleet == Fleet::PagesOnceOutsideOutage {
        outage::hold_back(book, &mut condition);
    }
    condition.alert(book);
}
