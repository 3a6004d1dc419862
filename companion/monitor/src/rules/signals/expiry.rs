//! Roots and server certificates that will soon expire.

use xdscope_core::metrics::Label;
use xdscope_core::metrics::catalog::SECRET_EXPIRY;

use crate::alerts::{Alert, Page};
use crate::promql::{Selection, unpack};
use crate::rules::book::{Entry, RuleBook};
use crate::rules::condition::{Condition, record_of};

/// The workload's own certificate lives for hours, so only its renewal is judged.
pub const WORKLOAD_SECRETS: &str = "default|spiffe://[^,]*";
/// Secrets whose names mean something only within one namespace.
const NAMESPACED_SECRETS: &str = "kubernetes.*";
const SECRET: &str = Label::Secret.name();

pub fn add(book: &mut RuleBook<'_>, alert: &'static Alert, imminent: &Page) {
    let (settings, proxy) = (book.settings, book.proxy);
    let others = Selection::of(&SECRET_EXPIRY).without(Label::Secret, WORKLOAD_SECRETS);
    let at = book.timestamp(&SECRET_EXPIRY, &others);
    let soon = format!("{at} - time() < {}", settings.expiry_warning.0);
    Condition::new(book, &alert.notice, soon).while_known(book, alert.check).add(book);

    // A short-lived certificate is always near its end, but is never held for as long as
    // `expiry_page`. The cluster's history counts, because a pod that has just started has none.
    // An unchanged expiry means no renewal. A hot restart doubles the gauge, so we test for a
    // multiple rather than for equality.
    let (left, page, gap) = (record_of(&alert.notice), settings.expiry_page, settings.stale_after);
    let secret = proxy.in_cluster(&[SECRET]);
    let earlier = others
        .map(|at| format!("({at} offset {page} or last_over_time({at}[{gap}] offset {page})) > 0"));
    let unrenewed = format!(
        "min by ({secret}) ({}) % round(min by ({secret}) ({left}) + time()) == 0",
        unpack(&earlier, &[SECRET])
    );
    let urgent = |matcher: &str| {
        let left = format!(r#"{left}{{{SECRET}{matcher}"{NAMESPACED_SECRETS}"}}"#);
        format!("{left} <= 0 or {left} < {} and on ({secret}) {unrenewed}", page.0)
    };
    let series = format!(
        "min by ({}) ({}) or min by ({secret}) ({})",
        proxy.in_namespace(&[SECRET]),
        urgent("=~"),
        urgent("!~")
    );
    let entry = Entry::of_page(imminent, "secret, and namespace if it is a Kubernetes Secret");
    book.alert(entry, &series, settings.r#for);
}
