//! Traffic that Envoy fails. The failures alone decide whether to page, and a known cause only
//! chooses the page's name. None of these pages rests on the watcher's heartbeat.

mod blackhole;
mod counts;
mod routes;
mod service_failures;
pub mod service_pages;

use super::book::RuleBook;

pub fn add(book: &mut RuleBook<'_>) {
    book.block(|book| {
        counts::add(book);
        service_failures::add(book);
        service_pages::add(book);
    });
    book.block(routes::add);
    book.block(blackhole::add);
}
