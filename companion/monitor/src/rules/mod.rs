//! The rule file. `condition` explains how a fault on a proxy becomes alerts, and `traffic` how
//! failing traffic does. The alerts that belong to no check have a file each.

mod absence;
mod book;
mod churn;
mod condition;
mod download;
mod dropped_series;
mod fleet;
mod heartbeat;
mod inhibitions;
mod invalid_settings;
mod istiod;
mod problem;
mod reading;
pub mod rollup;
mod signals;
mod signing;
mod traffic;
mod unknown;

use serde_json::Value;
use xdscope_console::scope::Scope;

pub use self::absence::NOTICE as ABSENT;
use self::book::RuleBook;
pub use self::book::{Advice, Entry, Severity, alert_name};
pub use self::heartbeat::NOTICE as STALE;
pub use self::inhibitions::{Inhibition, inhibitions};
pub use self::istiod::NAME as ISTIOD_REJECTED;
pub use self::problem::{Problem, Rank};
pub use self::signals::{REVISION_HASH, WORKLOAD_SECRETS};
pub use self::unknown::{NOTICE as UNKNOWN, opt_in_checks};
use crate::alerts;
use crate::settings::AlertSettings;

pub fn build(settings: &AlertSettings, scope: Option<&Scope>) -> Value {
    let proxy = settings.proxy();
    let mut book = RuleBook::new(settings, &proxy);
    write(&mut book, scope);
    book.into_file()
}

/// Every alert, in the order of the runbook.
pub fn entries() -> Vec<Entry> {
    read_default_book(|book| book.entries)
}

/// Everything that the roll-up can say of a proxy.
pub fn problems() -> Vec<Problem> {
    read_default_book(|book| book.problems)
}

/// The recorded series that lists the proxies that should run xdscope, and do not.
pub fn absent_proxies() -> String {
    condition::record_of(&ABSENT)
}

fn read_default_book<T>(read: impl FnOnce(RuleBook<'_>) -> T) -> T {
    let settings = AlertSettings::default();
    let proxy = settings.proxy();
    let mut book = RuleBook::new(&settings, &proxy);
    write(&mut book, None);
    read(book)
}

pub fn alert_names() -> Vec<String> {
    entries().iter().map(|entry| alert_name(&entry.name)).collect()
}

fn write(book: &mut RuleBook<'_>, scope: Option<&Scope>) {
    book.block(|book| {
        fleet::add(book);
        heartbeat::add(book);
        unknown::add(book);
    });
    book.block(|book| absence::add(book, scope));
    for add in [download::add, invalid_settings::add, dropped_series::add] {
        book.block(add);
    }
    for of_one_check in alerts::BY_CHECK {
        book.block(|book| of_one_check.iter().for_each(|alert| signals::add(book, alert)));
    }
    for add in [signing::add, churn::add, istiod::add] {
        book.block(add);
    }
    traffic::add(book);
    book.block(rollup::add);
}
