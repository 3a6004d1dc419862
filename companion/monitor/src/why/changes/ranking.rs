//! Weighs each edit on the failing path by how well it explains the failure, and by its time.

use xdscope_inspect::proxy::Proxy;

use super::aspects::{Aspect, Fit};
use super::dating::{Calendar, When};
use super::difference::{Difference, Field};
use super::edits::{self, Action, Edit};
use super::onset::Onset;
use super::signs::{self, Complaint, is_of};
use super::{labels, lost};
use crate::why::finding::Finding;
use crate::why::objects::kinds::Role;
use crate::why::objects::{Object, Store, complaint, selects};

pub const LOOKS_BACK_SECONDS: f64 = 3_600.0;
/// An edit that is dated this long after the first failure may still have come before it.
const CLOCK_TOLERANCE: f64 = 10.0;

/// A failure that begins within so many seconds of an edit began with it.
const AT_ONCE: f64 = 15.0;

// The weights. A direct fit counts as much as having been made at the very moment, and an edit
// needs most of both to be called likely.
const DIRECT: f64 = 40.0;
const INDIRECT: f64 = 20.0;
const AT_THE_MOMENT: f64 = 40.0;
const LIKELY: f64 = 55.0;
/// Each further sign for or against an edit.
const SIGN: f64 = 12.0;
/// So many seconds of healthy traffic after an edit are one sign against it. That is no proof, since
/// connections go on under the old config for as long as they drain.
const OUTLIVED_PER_SIGN: f64 = 20.0;
const MAX_OUTLIVED_SIGNS: f64 = 3.0;

pub struct Change {
    pub action: Action,
    pub object: Object,
    pub when: When,
    /// What an edit changed, in words, where its earlier version is known.
    pub fields: Vec<String>,
    /// Whether it can explain this failure, and was made close to it.
    pub is_likely: bool,
    /// Whether it followed the repair of an earlier failure, whose start the evidence still gives.
    pub began_anew: bool,
    score: f64,
}

/// An edit on the path, with all that speaks for it but its time.
struct Candidate {
    change: Change,
    fit: Fit,
    restores: bool,
}

/// Each object appears once, with the fields of all its likely edits that are dated.
pub fn rank(
    finding: &Finding,
    proxies: &[Proxy],
    store: &Store,
    times: &Onset,
    now: f64,
) -> Vec<Change> {
    let (onsets, worked_until) = (times.candidates(), times.worked_until());
    let (path, onset) = (&finding.path, onsets.first().copied().unwrap_or(now));
    let calendar = Calendar::new(store, path, proxies, now);
    let is_near =
        |object: &Object| path.namespaces.contains(object.namespace()) || path.has(object, store);
    let all = edits::all(store, onset - LOOKS_BACK_SECONDS, is_near).into_iter();
    let all =
        all.chain(lost::deletions(path, proxies, store)).chain(lost::secrets(path, proxies, store));
    let complaints: Vec<Complaint> =
        path.objects(store).filter_map(|one| Some((one.kind.title, complaint(one)?))).collect();
    let candidates: Vec<Candidate> =
        all.filter_map(|edit| weigh(edit, finding, store, &calendar, &complaints, onset)).collect();

    // Logs and rules join two outages that are a minute apart. If an edit that could have caused
    // the first was taken back, whatever was edited after that may have begun a second.
    let earliest_onset = onsets.iter().copied().fold(now, f64::min);
    let is_rollback = |one: &&Candidate| {
        one.restores && one.fit > Fit::None && one.change.when.latest > earliest_onset
    };
    let rollback =
        candidates.iter().filter(is_rollback).map(|one| one.change.object.version()).max();
    // An edit that is as likely somebody else's business is no better explanation.
    let direct = candidates
        .iter()
        .filter(|one| one.fit == Fit::Direct && one.change.score > DIRECT - 2.0 * SIGN);
    let last_direct = direct.clone().map(|one| one.change.object.version()).max();
    let dated = direct.filter(|one| one.change.when.by.is_some() && !one.restores);
    let dated: Vec<_> =
        dated.map(|one| (one.change.object.version(), one.change.when.latest)).collect();
    // With no request to replay, a status, Envoy's own refusal of every call, or the end of all
    // calls shows it as well.
    let is_refusal = |one| [Aspect::Routing, Aspect::Cluster, Aspect::Authorization].contains(one);
    let is_config_broken = finding.broken.is_some()
        || finding.failure.result().is_empty()
        || (finding.aspects.iter().all(is_refusal) && (times.is_total || !complaints.is_empty()));
    let timed = candidates.into_iter().map(|Candidate { mut change, fit, restores }| {
        change.began_anew =
            !restores && rollback.is_some_and(|version| change.object.version() > version);
        let by_earlier = onsets.iter().map(|other| nearness(&change.when, *other) - SIGN / 2.0);
        let nearness = by_earlier.fold(nearness(&change.when, onset), f64::max);
        let doubt = if rollback.is_some() { SIGN / 2.0 } else { 0.0 };
        change.score += if change.began_anew { AT_THE_MOMENT } else { nearness - doubt };
        // To put something back is a repair, unless the failure began with it, the config is broken
        // now, and no later edit explains that as well.
        let began_with = |onset: &f64| {
            change.when.earliest <= onset + 1.0 && onset - AT_ONCE <= change.when.latest
        };
        let is_repair = restores
            && (!is_config_broken
                || onsets.iter().map(began_with).max() == Some(false)
                || last_direct > Some(change.object.version()));
        if is_repair {
            change.score -= 4.0 * SIGN;
        }
        // An edit with no recorded time is dated by a proxy's update, which a later edit may have caused.
        let took_its_time = |&(version, time): &(u64, f64)| {
            version > change.object.version() && (time - change.when.latest).abs() <= AT_ONCE
        };
        if change.when.by.is_none()
            && change.object.version() > 0
            && dated.iter().any(took_its_time)
        {
            change.score -= 1.5 * SIGN;
        }
        let outlived = worked_until.map_or(0.0, |until| until - in_force_from(&change, finding));
        change.score -= SIGN * (outlived / OUTLIVED_PER_SIGN).clamp(0.0, MAX_OUTLIVED_SIGNS);
        // Beside a broken link, an edit that only may have a hand in it needs one more sign.
        let doubt = if fit == Fit::Indirect && finding.broken.is_some() { SIGN } else { 0.0 };
        // A failure that has paused, and of which the config shows nothing, has had its cause removed.
        let is_over = finding.failure.has_paused && finding.broken.is_none();
        change.is_likely =
            fit > Fit::None && !is_repair && !is_over && change.score >= LIKELY + doubt;
        change
    });
    let mut changes: Vec<Change> = timed.collect();
    changes.sort_by(|a, b| {
        let by_score = b.is_likely.cmp(&a.is_likely).then(b.score.total_cmp(&a.score));
        by_score.then(b.object.version().cmp(&a.object.version()))
    });
    let least = changes.first().map_or(0.0, |first| first.score - 2.0 * SIGN).max(0.0);
    let key = |one: &Change| (one.object.kind.resource(), one.object.id());
    let mut merged: Vec<Change> = Vec::new();
    for change in changes {
        match merged.iter_mut().find(|first| key(first) == key(&change)) {
            Some(first) if change.is_likely && change.action == Action::Edited => {
                match first.action {
                    // To take an edit back is gentler than to delete the young object that it was made to.
                    Action::Created => *first = change,
                    Action::Edited if change.when.by.is_some() => {
                        first.fields.extend(change.fields)
                    }
                    _ => {}
                }
            }
            None if change.score > least => merged.push(change),
            _ => {}
        }
    }
    merged
}

fn weigh(
    mut edit: Edit,
    finding: &Finding,
    store: &Store,
    calendar: &Calendar,
    complaints: &[Complaint],
    onset: f64,
) -> Option<Candidate> {
    if edit.action == Action::Edited && edit.before.is_none() {
        edit.before = edit.object.as_applied();
    }
    let mut signs = signs::by_place(&edit, finding, store)?;
    let when = Some(calendar.date(&edit, onset))
        .filter(|when| when.latest >= onset - LOOKS_BACK_SECONDS)?;
    let difference = Difference::of(&edit);
    let fit_of = |kind, fields| finding.aspects.iter().map(|one| one.fit(kind, fields)).max();
    let mut fit = fit_of(edit.object.kind, difference.as_ref())?;
    // No policy makes a difference to a Service that has no pod.
    if finding.emptied.is_some() && edit.object.kind.title == "DestinationRule" {
        fit = Fit::None;
    }
    // A new Service through which calls have succeeded has the right port.
    if finding.aspects == [Aspect::Connecting] && calendar.has_worked_since_creation(&edit) {
        fit = Fit::None;
    }
    // To allow more denies nothing.
    let action = edit.object.spec()["action"].as_str().unwrap_or("ALLOW");
    if (edit.object.kind.title, action) == ("AuthorizationPolicy", "ALLOW")
        && difference.as_ref().is_some_and(Difference::only_widens)
    {
        fit = fit.min(Fit::Indirect);
    }
    // A label that brings a pod under an object, or out from under it, does all that the object does.
    let is_server = finding.path.servers.iter().any(|pod| is_of(pod, &edit.object));
    let mut switched = labels::switched(&edit, store);
    switched.retain(|one| {
        fit_of(one.kind, None) == Some(Fit::Direct)
            && (one.kind.role == Role::Proxies || is_server || finding.path.is_from_gateway)
    });
    if !switched.is_empty() || signs::brought_servers_in(&edit, finding, store) {
        (fit, signs) = (Fit::Direct, signs + 2.0);
    }
    signs += signs::by_content(&edit, difference.as_ref(), fit, finding, complaints);
    // With no result, the failure is that a listener has gone, which leaves no time behind.
    if !finding.failure.result().is_empty() && calendar.had_no_effect(&edit, &when) {
        signs -= 2.0;
    }
    let base = match fit {
        Fit::Direct => DIRECT,
        Fit::Indirect => INDIRECT,
        Fit::None => -SIGN,
    };
    let fields = difference.filter(|_| edit.action == Action::Edited).unwrap_or_default();
    let account = |one: &&Object| {
        let verb = if selects(one.selector(), edit.object.labels()) { "now" } else { "no longer" };
        format!("{} {} {verb} selects it", one.kind.title, one.id())
    };
    let change = Change {
        action: edit.action,
        object: edit.object.clone(),
        when,
        fields: fields.0.iter().map(Field::describe).chain(switched.iter().map(account)).collect(),
        is_likely: false,
        began_anew: false,
        score: base + SIGN * signs,
    };
    // An edit that a status complains of has repaired nothing.
    let restores = edit.restores && !signs::is_blamed(edit.object.kind.title, complaints);
    Some(Candidate { change, fit, restores })
}

/// An edit of a workload takes effect only as its pods come and go.
fn in_force_from(change: &Change, finding: &Finding) -> f64 {
    let object = &change.object;
    let mut own = finding.path.pods().filter(|pod| pod.belongs_to(object.name())).peekable();
    match object.kind.family() {
        "Workload" if change.action != Action::Created || own.peek().is_none() => f64::INFINITY,
        "Workload" => own.filter_map(Object::written).fold(change.when.latest, f64::max),
        _ => change.when.latest,
    }
}

/// Falls by a quarter each time that the wait for the failure about doubles.
fn nearness(when: &When, onset: f64) -> f64 {
    if when.earliest > onset + CLOCK_TOLERANCE {
        return 0.0;
    }
    // An edit that is only known to lie in some span is taken to be a little way into it.
    let doubt = (when.latest.min(onset) - when.earliest).max(0.0) / 4.0;
    let wait = (onset - when.latest).max(0.0) + doubt.min(120.0);
    AT_THE_MOMENT * (1.0 - (1.0 + wait / 15.0).log2() / 4.0).max(-0.5)
}
