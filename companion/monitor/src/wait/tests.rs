//! How istiod's answers correct the series. The scenarios cover the series themselves.

use std::cell::RefCell;
use std::collections::BTreeMap;

use anyhow::{Result, anyhow};

use super::evidence::{Evidence, Seen};
use super::judge::judge;
use super::review::{Istiod, Opinion, Review};
use super::standing::{Reason, Standing};
use crate::api::ProxyName;

const EDITED: f64 = 1_000.0;

/// Gives one opinion of every proxy, or none if it cannot be reached.
#[derive(Default)]
struct Scripted {
    opinion: Option<Opinion>,
    refusals: BTreeMap<String, String>,
    asked: RefCell<Vec<String>>,
}

impl Istiod for &Scripted {
    fn refusals(&self) -> Result<BTreeMap<String, String>> {
        Ok(self.refusals.clone())
    }

    fn opinions(&self, proxies: &[&ProxyName]) -> Vec<Result<Opinion>> {
        self.asked.borrow_mut().extend(proxies.iter().map(|proxy| proxy.pod.clone()));
        proxies.iter().map(|_| self.opinion.clone().ok_or(anyhow!("forbidden"))).collect()
    }
}

fn saying(opinion: Opinion) -> Scripted {
    Scripted { opinion: Some(opinion), ..Scripted::default() }
}

fn bystander() -> Seen {
    let config_fingerprint = Some(9);
    Seen {
        was_watched_at_edit: true,
        fingerprints_known: true,
        config_fingerprint,
        ..Seen::default()
    }
}

fn unchanged() -> Seen {
    Seen { fingerprint: Some(1), fingerprint_at_edit: Some(1), ..bystander() }
}

fn changed() -> Seen {
    Seen { fingerprint: Some(2), changed_at: Some(EDITED), ..unchanged() }
}

/// One round, so many seconds after the edit.
fn round(review: &mut Review<&Scripted>, after: f64, pods: &[(&str, Seen)]) -> Vec<Standing> {
    let now = EDITED + after;
    let proxy = |(pod, seen): &(&str, Seen)| {
        let name =
            ProxyName { cluster: String::new(), namespace: "shop".into(), pod: (*pod).into() };
        (name, Seen { heard_at: Some(now), ..seen.clone() })
    };
    let evidence =
        Evidence { now, proxies: pods.iter().map(proxy).collect(), istiod_scraped_at: None };
    let mut standings = judge(&evidence, EDITED, 120.0);
    review.correct(&mut standings, &evidence);
    standings.into_values().collect()
}

#[test]
fn an_edit_that_changes_nothing_passes_once_istiod_has_had_time_to_see_it() {
    let istiod = saying(Opinion::Applied);
    let mut review = Review::new(&istiod, EDITED);
    let other_config = Seen { config_fingerprint: Some(8), ..unchanged() };
    let pods = [("web-1", unchanged()), ("web-2", unchanged()), ("web-3", other_config)];
    assert!(!round(&mut review, 5.0, &pods).contains(&Standing::Current));
    for after in [20.0, 40.0] {
        assert_eq!(round(&mut review, after, &pods), [const { Standing::Current }; 3]);
    }
    assert_eq!(*istiod.asked.borrow(), ["web-3", "web-1"]);
}

#[test]
fn with_no_series_istiod_says_which_proxies_run_the_object() {
    for (opinion, standing) in
        [(Opinion::Applied, Standing::Current), (Opinion::NotSent, Standing::Unaffected)]
    {
        let istiod = saying(opinion);
        assert_eq!(
            round(&mut Review::new(&istiod, EDITED), 20.0, &[("web", bystander())]),
            [standing]
        );
    }
}

#[test]
fn a_change_that_istiod_knows_to_be_incomplete_does_not_pass() {
    let istiod = saying(Opinion::Unapplied("refused".into()));
    let standings = round(&mut Review::new(&istiod, EDITED), 2.0, &[("web", changed())]);
    assert_eq!(standings, [Standing::Straggler(Reason::Istiod("refused".into()))]);
}

#[test]
fn a_refusal_stands_unless_it_is_shown_to_be_about_another_object() {
    let refusals = BTreeMap::from([("web.shop".to_owned(), "bad regex".to_owned())]);
    let refused = Standing::Straggler(Reason::Istiod("bad regex".into()));
    for (opinion, standing) in [(None, refused), (Some(Opinion::Applied), Standing::Current)] {
        let istiod = Scripted { opinion, refusals: refusals.clone(), ..Scripted::default() };
        assert_eq!(
            round(&mut Review::new(&istiod, EDITED), 20.0, &[("web", changed())]),
            [standing]
        );
    }
}

#[test]
fn when_istiod_cannot_be_asked_the_series_decide_and_the_cause_is_kept() {
    let istiod = Scripted::default();
    let mut review = Review::new(&istiod, EDITED);
    let standings = round(&mut review, 20.0, &[("api", changed()), ("web", unchanged())]);
    assert_eq!(standings, [Standing::Current, Standing::Straggler(Reason::Unchanged)]);
    assert_eq!(review.failure.as_deref(), Some("forbidden"));
}

#[test]
fn many_workloads_are_asked_about_a_few_at_a_time() {
    let istiod = saying(Opinion::Applied);
    let mut review = Review::new(&istiod, EDITED);
    let names: Vec<String> = (0..40).map(|number| format!("app{number}")).collect();
    let pods: Vec<_> = names.iter().map(|name| (name.as_str(), unchanged())).collect();
    let current = [20.0, 22.0, 24.0].map(|after| {
        round(&mut review, after, &pods).into_iter().filter(|its| *its == Standing::Current).count()
    });
    assert_eq!(current, [16, 32, 40]);
}
