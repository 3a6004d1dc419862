//! A workload certificate that its agent should have renewed by now.

use super::check::{Check, CheckId, Export, Judge};
use super::judging::Judging;
use super::{secret_expiry, secrets};
use crate::coverage::Document;
use crate::metrics::catalog::{SECRET_ROTATION_OVERDUE, series};
use crate::metrics::ledger::Priority;

pub static CHECK: Check = Check {
    id: CheckId { name: "secret_rotation_overdue", known_as: secret_expiry::CHECK.id.known_as },
    needs: &[Document::Secrets],
    searches: &[],
    export: Some(Export { metrics: &[&SECRET_ROTATION_OVERDUE], judge: Judge::EachPoll(judge) }),
};

fn judge(judging: &mut Judging<'_>) {
    for expiry in secrets::expiries_while(judging).iter().filter(|e| e.rotation_overdue) {
        judging.report(
            series::SecretRotationOverdue { secret: expiry.secret },
            1,
            Priority::OwnIdentity,
        );
    }
}
