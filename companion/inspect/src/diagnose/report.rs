//! Every check's answer for one proxy.

use super::checks::{self, Answer, Check};
use crate::judge::Facts;
use crate::proxy::Proxy;
use crate::wording::verdict::Verdict;

pub struct Judged {
    pub check: &'static Check,
    pub answer: Answer,
}

pub struct Report<'a> {
    pub proxy: &'a Proxy,
    /// In the order of [`checks::ALL`].
    pub checks: Vec<Judged>,
}

pub fn diagnose(proxy: &mut Proxy, overdue_ratio: f64) -> Report<'_> {
    let facts = Facts::of(proxy, overdue_ratio);
    let checks = checks::ALL.iter().map(|check| Judged { check, answer: check.run(&facts) });
    let checks = checks.filter(|judged| !judged.answer.is_withdrawn).collect();
    proxy.close();
    Report { proxy, checks }
}

impl Report<'_> {
    pub fn verdict(&self) -> Verdict {
        self.checks.iter().map(|judged| judged.answer.verdict).max().unwrap_or(Verdict::Unknown)
    }

    pub fn with_verdict(&self, verdict: Verdict) -> impl Iterator<Item = &Judged> {
        self.checks.iter().filter(move |judged| judged.answer.verdict == verdict)
    }

    pub fn answer(&self, check: &Check) -> &Answer {
        let found = self.checks.iter().find(|judged| std::ptr::eq(judged.check, check));
        &found.expect("every check is in the list").answer
    }
}
