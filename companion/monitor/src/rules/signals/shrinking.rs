//! Route tables that have lost most of their virtual hosts.

use xdscope_core::metrics::Label;
use xdscope_core::metrics::catalog::RESOURCES;

use crate::promql::Selection;
use crate::rules::book::RuleBook;

/// Each proxy's number of virtual hosts and of routes, by `type`. It is recorded so that a hot
/// restart, which doubles the gauges, leaves no false peak behind.
pub const ROUTING_SIZE: &str = "xdscope:routing_size";

pub fn series(book: &mut RuleBook<'_>) -> String {
    let (settings, proxy) = (book.settings, book.proxy);
    let counts = book.latest(&Selection::of(&RESOURCES).with(Label::Type, "virtual_host|route"));
    let counts = proxy.each(&[Label::Type.name()], &counts);
    book.record(
        ROUTING_SIZE,
        &format!("{counts} / on ({proxy}) group_left () {}", book.processes()),
    );

    let hosts = format!(r#"{ROUTING_SIZE}{{{}="virtual_host"}}"#, Label::Type);
    let peak = format!("max_over_time({hosts}[{}])", settings.shrink_window);
    let (ratio, least) = (settings.shrink_ratio, settings.shrink_minimum);
    proxy.each(&[], &format!("{hosts} < {ratio} * ({peak} >= {least})"))
}
