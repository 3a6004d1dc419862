//! Whether certificates are valid, and whether the workload's own is being renewed.

use xdscope_core::checks::secrets::{self, Expiry};

use super::check::{Blame, Check};
use super::hints;
use crate::source::Evidence;
use crate::time::{span, time};
use crate::verdict::Verdict;

/// A root or a server's certificate is replaced by people, who need notice.
const NOTICE_SECONDS: u64 = 7 * 86_400;

/// From the dump's secrets, and from `/certs` for what the dump does not show.
pub fn expiries(evidence: &Evidence, overdue_ratio: f64) -> Option<Vec<Expiry<'_>>> {
    let now = evidence.as_of().unwrap_or_default() / 1_000;
    let dumped = secrets::expiries(&evidence.snapshot, now, overdue_ratio);
    let is_whole =
        |all: &Vec<Expiry<'_>>| !all.is_empty() && all.iter().all(|e| e.expires.is_some());
    let Some(certs) = evidence.certs.as_ref().filter(|_| !dumped.as_ref().is_some_and(is_whole))
    else {
        return dumped;
    };
    let mut listed = secrets::expiries(certs, now, overdue_ratio)?;
    let mut known = dumped.unwrap_or_default();
    if !listed.is_empty() {
        known.retain(|expiry| expiry.expires.is_some());
    }
    let dates: std::collections::HashSet<_> = known.iter().map(|expiry| expiry.expires).collect();
    listed.retain(|expiry| !dates.contains(&expiry.expires));
    known.append(&mut listed);
    Some(known)
}

fn unseen(check: Check, evidence: &Evidence) -> Check {
    check.unknown("the dump's secrets, or /certs", hints::admin(evidence, "certs"))
}

pub fn valid(expiries: Option<&[Expiry<'_>]>, evidence: &Evidence) -> Check {
    let id = "secret_expiry_timestamp_seconds";
    let mut check = Check::new(id, "certificates are valid", Blame::Config);
    let Some(expiries) = expiries else { return unseen(check, evidence) };
    for Expiry { secret, is_workload, expires, .. } in expiries {
        let Some(expires) = *expires else {
            check.add(
                Verdict::Unknown,
                secret,
                format!("{secret}: the dump does not show its dates"),
            );
            continue;
        };
        let date = time(expires.saturating_mul(1_000));
        let (verdict, message) = match evidence.as_of().map(|now| expires.checked_sub(now / 1_000))
        {
            None => {
                (Verdict::Unknown, format!("expires {date}; give --at to say when this was saved"))
            }
            Some(None) => (Verdict::Fail, format!("expired {date}")),
            Some(Some(left)) => {
                let is_near = !is_workload && left < NOTICE_SECONDS;
                let verdict = if is_near { Verdict::Warn } else { Verdict::Pass };
                (verdict, format!("expires {date}, in {}", span(left)))
            }
        };
        if verdict == Verdict::Fail && (*is_workload || *secret == "ROOTCA") {
            check.blame = Blame::ControlPlane;
        }
        check.add(verdict, secret, format!("{secret} {message}"));
    }
    let is_unknown = check.verdict == Verdict::Unknown;
    check.conclude("no secret holds a certificate", || match is_unknown {
        true => hints::admin(evidence, "certs"),
        false => hints::istioctl(evidence, "proxy-config secret", "certs"),
    })
}

pub fn renewed(expiries: Option<&[Expiry<'_>]>, evidence: &Evidence) -> Check {
    let title = "the workload's certificate is being renewed";
    let mut check = Check::new("secret_rotation_overdue", title, Blame::ControlPlane);
    let Some(expiries) = expiries else { return unseen(check, evidence) };
    for Expiry { secret, is_workload, expires, rotation_overdue } in expiries {
        let undated = expires.is_none() || evidence.as_of().is_none();
        if undated && xdscope_core::istio::is_workload_secret(secret) {
            check.add(Verdict::Unknown, secret, format!("{secret}: its age was not seen"));
            check.next = Some(hints::admin(evidence, "certs"));
        } else if *rotation_overdue {
            let message =
                format!("{secret} is well past the point at which it is normally renewed");
            check.add(Verdict::Fail, secret, message);
        } else if *is_workload {
            check.add(Verdict::Pass, secret, format!("{secret} is not overdue"));
        }
    }
    check.conclude("it holds no workload certificate", || {
        hints::log(evidence, "certificate|sds|ca request")
    })
}
