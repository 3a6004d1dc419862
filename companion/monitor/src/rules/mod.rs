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
mod reading;
mod signals;
mod signing;
mod traffic;
mod unknown;

use serde_json::Value;
use xdscope_console::scope::Scope;
use xdscope_inspect::checks;

use self::book::RuleBook;
pub use self::book::{Advice, Entry, Severity, alert_name};
pub use self::inhibitions::{Inhibition, inhibitions};
pub use self::signals::WORKLOAD_SECRETS;
pub use self::unknown::opt_in_checks;
use crate::settings::AlertSettings;

pub fn build(settings: &AlertSettings, scope: Option<&Scope>) -> Value {
    let proxy = settings.proxy();
    let mut book = RuleBook::new(settings, &proxy);
    write(&mut book, scope);
    book.into_file()
}

/// Every alert, in the order of the runbook.
pub fn entries() -> Vec<Entry> {
    let settings = AlertSettings::default();
    let proxy = settings.proxy();
    let mut book = RuleBook::new(&settings, &proxy);
    write(&mut book, None);
    book.entries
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
    for of_one_check in checks::alerts() {
        book.block(|book| of_one_check.iter().for_each(|alert| signals::add(book, alert)));
    }
    for add in [signing::add, churn::add, istiod::add] {
        book.block(add);
    }
    traffic::add(book);
}
