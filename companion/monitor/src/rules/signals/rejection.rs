//! Updates that Envoy refused.
//!
//! istiod sends clusters and endpoints a few at a time and does not repeat a refused one, so a later
//! acceptance of that type proves no repair. Those rejections are also judged by their timestamps.

use xdscope_core::checks::config_rejected::known_as;
use xdscope_core::metrics::Label;
use xdscope_core::metrics::catalog::{CONFIG_LAST_REJECTED, CONFIG_REJECTED};

use crate::alerts::Alert;
use crate::alerts::config;
use crate::promql::{Selection, extract};
use crate::rules::book::RuleBook;
use crate::rules::condition::{Condition, REPORTED_UNKNOWN, lasting, record_of};

const TYPE: &str = Label::Type.name();

pub fn add_latest(book: &mut RuleBook<'_>, alert: &'static Alert) {
    let rejected = book.gauge(&CONFIG_REJECTED, "> 0");
    let mut condition = Condition::new(book, &alert.notice, rejected).while_fresh(book);
    let (check, of_a_type) = (Label::Check.name(), known_as("(.+)"));
    let unknown = format!(r#"{REPORTED_UNKNOWN}{{{check}=~"{of_a_type}"}}"#);
    let unknown = extract(&unknown, TYPE, check, &of_a_type);
    condition.blinded_by.push(format!("on ({}) {unknown}", book.proxy.and(&[TYPE])));
    condition.record(book);

    // On a busy mesh the next push clears the gauge before `for` is up, so a fleet's page goes by
    // the age of the rejection too. Endpoints are left out, because they are soon sent again.
    let (record, earlier) =
        (record_of(&alert.notice), record_of(&config::CONFIG_RECENTLY_REJECTED.notice));
    let recent = format!(r#"{earlier}{{{TYPE}="cds"}} < {}"#, book.settings.rejection_page.0);
    condition.fleet_members = format!("{record}:may_stand");
    book.record(&condition.fleet_members, &format!("{record} or {recent}"));
    condition.alert(book);
}

pub fn add_earlier(book: &mut RuleBook<'_>, alert: &'static Alert) {
    let in_parts = Selection::of(&CONFIG_LAST_REJECTED).with(Label::Type, "cds|eds");
    let at = book.timestamp(&CONFIG_LAST_REJECTED, &in_parts);
    let age = format!("time() - {at} < {}", book.settings.rejection_memory.0);
    let mut condition = Condition::new(book, &alert.notice, age).while_fresh(book);
    let standing = lasting(&config::CONFIG_REJECTED.notice, condition.wait);
    condition.replaced_by = Some(format!("on ({}) {standing}", book.proxy.and(&[TYPE])));
    condition.add(book);
}
