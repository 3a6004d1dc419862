//! Where each certificate that serves stands between its start and its expiry. Times are Unix
//! seconds.

use std::collections::{HashMap, HashSet};

use xdscope_core::checks::secret_expiry::NOTICE_SECONDS;
use xdscope_core::checks::{secret_not_before, secret_rejected, secrets};
use xdscope_core::snapshot::{SecretContent, Snapshot};

use crate::proxy::Proxy;
use crate::wording::verdict::Verdict;

/// Files whose time is only a lower bound were very likely saved less than this much later.
const LIKELY_AGE_SECONDS: u64 = 300;

#[derive(Clone, Debug)]
pub struct Life {
    pub secret: String,
    /// The proxy's own identity, as opposed to a root or a server certificate.
    pub is_workload: bool,
    /// `None` where no document shows the dates.
    pub expiry: Option<Expiry>,
    /// Whether its agent should have renewed it by now.
    pub is_overdue: bool,
    pub start: Option<FutureStart>,
}

#[derive(Clone, Copy, Debug)]
pub struct Expiry {
    pub at: u64,
    /// It fails once it is past, warns when it is near, and is unknown in files of unknown age.
    pub verdict: Verdict,
    pub left: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct FutureStart {
    pub at: u64,
    /// It only warns where the files may have been saved after that time.
    pub verdict: Verdict,
    pub wait: u64,
}

/// From the dump's secrets, and from `/certs` for what the dump does not show.
pub fn of(proxy: &Proxy, overdue_ratio: f64) -> Option<Vec<Life>> {
    let dumped = in_snapshot(&proxy.snapshot, proxy, overdue_ratio);
    let Some(certs) = &proxy.certs else { return dumped };
    let mut lives = dumped.unwrap_or_default();
    let is_whole = !lives.is_empty() && lives.iter().all(|life| life.expiry.is_some());
    lives.retain(|life| life.expiry.is_some() || certs.is_empty());
    let end = |life: &Life| life.expiry.map(|expiry| expiry.at);
    let known: HashSet<_> = lives.iter().map(end).collect();
    // `/certs` lists only one root of a bundle, which need not be the one in use.
    let leaves = certs.iter().filter(|one| matches!(one.content, SecretContent::Chain(_)));
    let leaves: HashSet<&String> = leaves.map(|one| &one.name).collect();
    let listed = Snapshot { secrets: Some(certs.clone()), ..Snapshot::default() };
    for mut life in in_snapshot(&listed, proxy, overdue_ratio)? {
        life.start = life.start.filter(|_| leaves.contains(&life.secret));
        if !known.contains(&end(&life)) && (!is_whole || life.start.is_some()) {
            lives.push(life);
        }
    }
    Some(lives)
}

fn in_snapshot(snapshot: &Snapshot, proxy: &Proxy, overdue_ratio: f64) -> Option<Vec<Life>> {
    let now = proxy.as_of().map(|now| now / 1_000);
    // The clock of whoever runs this may be behind the proxy's, which the documents go by.
    let latest = now.max(proxy.latest_mention.map(|at| at / 1_000)).unwrap_or(u64::MAX);
    let mut starts: HashMap<_, _> = secret_not_before::find(snapshot, latest).into_iter().collect();
    // No peer sees a certificate that Envoy does not present.
    secret_rejected::find(snapshot).iter().for_each(|unused| _ = starts.remove(unused.secret));
    let start = |at: u64| {
        let is_sure = proxy.taken.is_some() || at - latest >= LIKELY_AGE_SECONDS;
        FutureStart {
            at,
            verdict: if is_sure { Verdict::Fail } else { Verdict::Warn },
            wait: at - latest,
        }
    };
    let expiries = secrets::expiries(snapshot, now.unwrap_or_default(), overdue_ratio)?;
    let lives = expiries.into_iter().map(|one| Life {
        secret: one.secret.to_owned(),
        is_workload: one.is_workload,
        expiry: one.expires.map(|at| expiry(at, now, one.is_workload)),
        is_overdue: one.rotation_overdue,
        start: starts.get(one.secret).copied().map(start),
    });
    Some(lives.collect())
}

fn expiry(at: u64, now: Option<u64>, is_workload: bool) -> Expiry {
    let left = at.saturating_sub(now.unwrap_or(at));
    let verdict = match now {
        None => Verdict::Unknown,
        Some(now) if at < now => Verdict::Fail,
        // The workload's own certificate is always near its end, and is judged by its renewal.
        _ if !is_workload && left < NOTICE_SECONDS => Verdict::Warn,
        _ => Verdict::Pass,
    };
    Expiry { at, verdict, left }
}
