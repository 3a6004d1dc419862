//! Proxies that do not trust a root from which others in their cluster have certificates.

use xdscope_core::metrics::catalog::{ISSUING_ROOT_INFO, TRUST_ROOT_INFO};
use xdscope_core::metrics::{Label, OVERFLOW};

use crate::promql::Selection;
use crate::rules::book::RuleBook;
use crate::rules::condition::REPORTED_STALE;
use crate::rules::fleet::GONE;

/// The number of proxies whose own certificate comes from each root.
const ISSUING: &str = "xdscope:issuing_roots";

/// The value is the number of such roots that the proxy lacks.
pub fn series(book: &mut RuleBook<'_>) -> String {
    let proxy = book.proxy;
    let (cluster, root) = (proxy.in_cluster(&[]), proxy.in_cluster(&[Label::Root.name()]));
    let named = Selection::of(&ISSUING_ROOT_INFO).without(Label::Root, OVERFLOW);
    let issued = proxy.each(ISSUING_ROOT_INFO.labels, &format!("{} > 0", book.latest(&named)));
    let issued = format!("{issued} unless on ({proxy}) ({GONE} or {REPORTED_STALE})");
    book.record(ISSUING, &format!("count by ({root}) ({issued})"));

    let trusted = book.gauge(&TRUST_ROOT_INFO, "> 0");
    let has_bundle = proxy.each(&[], &format!("{} > 0", book.latest_of(TRUST_ROOT_INFO.name)));
    let in_use = format!(
        "count by ({}) ({trusted} and on ({root}) {ISSUING}) or 0 * {has_bundle}",
        proxy.keeping(&[])
    );
    // A root that a cap has left unnamed may be the very one that seems to be missing.
    let capped = book.latest(&Selection::of(&TRUST_ROOT_INFO).with(Label::Root, OVERFLOW));
    format!(
        "count by ({cluster}) ({ISSUING}) - on ({cluster}) group_right () ({in_use}) > 0 \
         unless on ({proxy}) {capped} > 0"
    )
}
