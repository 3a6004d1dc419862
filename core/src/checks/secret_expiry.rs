//! A certificate that has expired, or soon will.

use super::check::{Check, CheckId, Export, Judge};
use super::judging::Judging;
use super::secrets::{self, Expiry};
use crate::coverage::Document;
use crate::metrics::catalog::{SECRET_EXPIRY, series};

pub static CHECK: Check = Check {
    id: CheckId { name: "secret_expiry_timestamp_seconds", known_as: "secret_expiry" },
    needs: &[Document::Secrets],
    searches: &[],
    export: Some(Export { metrics: &[&SECRET_EXPIRY], judge: Judge::EachPoll(judge) }),
};

/// A root or a server's certificate is replaced by people, who need this many seconds of notice.
/// The metric holds only the date, so the alert and `diagnose` both apply this.
pub const NOTICE_SECONDS: u64 = 14 * 86_400;

fn judge(judging: &mut Judging<'_>) {
    for Expiry { secret, expires, .. } in secrets::expiries_while(judging) {
        let labels = series::SecretExpiry { secret };
        match expires {
            Some(expires) => judging.report(labels, expires, secrets::priority(secret)),
            // Envoy goes on using the earlier certificate when it cannot read a new one.
            None => judging.keep(labels),
        }
    }
}
