//! Follows the edits on the replicas of one workload, reading as few of them as is sound.
//!
//! istiod gives such pods the same config. So once one is shown to run it, each other pod of the
//! same istiod that has accepted pushes at least as late runs it too.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::{Duration, Instant};

use anyhow::Result;
use xdscope_core::label_values::ConfigType;
use xdscope_inspect::fetch::istiod::{Extras, Istiods, ProxyStatus, Pushes};
use xdscope_inspect::judge::arrival::{Comparison, Running};
use xdscope_inspect::judge::restart::{Unapplied, UnappliedState, config_type};
use xdscope_inspect::judge::routes::owner::Owner;
use xdscope_inspect::proxy::index::ResourceKind;
use xdscope_inspect::wording::listing;

use super::backends::NewBackends;
use super::dead_ends;
use crate::api::ProxyName;
use crate::hosts::host_id;
use crate::wait::claims::Claim;
use crate::wait::edit::Edit;
use crate::wait::kinds::Role;
use crate::wait::standing::Standing;

/// A pod that was behind is read again when istiod has heard from it, or else after this long.
const READ_AGAIN_AFTER: Duration = Duration::from_secs(10);
/// So many pods of one istiod are read in a round, in search of one that is current.
const TRIES_IN_A_ROUND: usize = 3;

type PushesByType = BTreeMap<ConfigType, Pushes>;

/// What every workload is held to.
pub struct Goal<'a> {
    pub edits: &'a [Edit],
    /// Those of each edit.
    pub claims: Vec<Vec<Claim>>,
    pub new_backends: Vec<NewBackends>,
    /// Those of the version before each edit, where that could be read.
    pub earlier_texts: Vec<Option<BTreeSet<String>>>,
    pub extras: Extras,
    /// The clusters that routes lacked before the edits, where that is known.
    pub missing_before: Option<BTreeSet<String>>,
}

#[derive(Default)]
pub struct Workload {
    readings: BTreeMap<ProxyName, Reading>,
    /// istiod's answer for each running config that was found to equal it.
    confirmed: HashMap<u64, Comparison>,
    /// For each istiod, the pushes that had been sent to a pod which was found current.
    enough: BTreeMap<String, Vec<PushesByType>>,
    /// The positions of each edit and claim that the latest pod to be read met.
    pub met: BTreeSet<(usize, usize)>,
    /// The ids of the hosts to which that pod sends traffic, and for which it has no endpoint.
    pub idle: BTreeSet<String>,
}

struct Reading {
    standing: Standing,
    at: Instant,
    pushes: PushesByType,
    /// What has differed at every reading. A busy mesh always has some push on its way, but a
    /// resource that has once been as istiod had it holds the edit.
    outstanding: Option<BTreeSet<(ResourceKind, String)>>,
    is_example: bool,
}

impl Workload {
    /// Reads some of these pods, whose istiods have taken in the edits.
    pub fn read(
        &mut self,
        goal: &Goal<'_>,
        istiods: &Istiods,
        pods: &[(&ProxyName, &ProxyStatus)],
    ) {
        let mut due: Vec<_> =
            pods.iter().filter(|(name, status)| self.is_due(name, status)).collect();
        // The pod with the earliest pushes can speak for the most others.
        due.sort_by_key(|(name, status)| {
            (self.readings.get(name).map(|one| one.at), &status.pushes)
        });
        let (mut tries, mut compared) = (HashMap::<String, usize>::new(), self.confirmed.clone());
        for (name, status) in due {
            let tried = tries.entry(istiods.replica_of(status).name()).or_default();
            // Each pod downloads a module for itself, so none can speak for another.
            if *tried >= TRIES_IN_A_ROUND && !goal.extras.extensions {
                continue;
            }
            let mut outstanding = self.readings.remove(name).and_then(|last| last.outstanding);
            let standing = match self.compare(goal, istiods, name, status, &mut compared) {
                Ok(comparison) => judge(goal, comparison, &self.idle, status, &mut outstanding),
                Err(error) => Standing::Unknown(format!("{error:#}").replace(&name.pod, "POD")),
            };
            *tried += if standing == Standing::Current { TRIES_IN_A_ROUND } else { 1 };
            let (at, pushes) = (Instant::now(), status.pushes.clone());
            let reading = Reading { standing, at, pushes, outstanding, is_example: false };
            self.readings.insert((*name).clone(), reading);
        }
    }

    /// Lets each pod that was found current speak for the others. The statuses must be from after
    /// the reading, or they could lack a push that it showed.
    pub fn extend_to_replicas(
        &mut self,
        goal: &Goal<'_>,
        istiods: &Istiods,
        pods: &[(&ProxyName, &ProxyStatus)],
    ) {
        for (name, status) in pods.iter().filter(|_| !goal.extras.extensions) {
            let current =
                self.readings.get_mut(name).filter(|one| one.standing == Standing::Current);
            if let Some(reading) =
                current.filter(|one| !one.is_example && !status.pushes.is_empty())
            {
                reading.is_example = true;
                let istiod = istiods.replica_of(status).name();
                self.enough.entry(istiod).or_default().push(status.pushes.clone());
            }
        }
        for (name, status) in pods.iter().filter(|(_, status)| status.errors.is_empty()) {
            let mut examples =
                self.enough.get(&istiods.replica_of(status).name()).into_iter().flatten();
            // A pod that was read and found behind must be read again.
            let is_behind = matches!(self.standing(name), Some(Standing::Straggler(_)));
            if !is_behind && examples.any(|example| has_accepted(goal, status, example)) {
                let (at, pushes) = (Instant::now(), status.pushes.clone());
                let standing = Standing::Current;
                let reading = Reading { standing, at, pushes, outstanding: None, is_example: true };
                self.readings.insert((*name).clone(), reading);
            }
        }
    }

    pub fn standing(&self, name: &ProxyName) -> Option<&Standing> {
        self.readings.get(name).map(|reading| &reading.standing)
    }

    fn is_due(&self, name: &ProxyName, status: &ProxyStatus) -> bool {
        self.readings.get(name).is_none_or(|last| match last.standing {
            Standing::Current => false,
            Standing::Straggler(_) if last.pushes != status.pushes => true,
            _ => last.at.elapsed() >= READ_AGAIN_AFTER,
        })
    }

    /// istiod is asked once for all the pods that run the same config.
    fn compare(
        &mut self,
        goal: &Goal<'_>,
        istiods: &Istiods,
        name: &ProxyName,
        status: &ProxyStatus,
        compared: &mut HashMap<u64, Comparison>,
    ) -> Result<Comparison> {
        let running = Running::read(istiods, &name.pod, &name.namespace, goal.extras)?;
        let digest = running.digest();
        self.met.clear();
        self.idle = running.idle_hosts().iter().map(|host| host_id(host, "")).collect();
        let mut comparison = match compared.remove(&digest) {
            Some(known) => known,
            None => running.compare(istiods, status)?,
        };
        // istiod does not always withdraw a cluster that no route needs any longer.
        if goal
            .edits
            .iter()
            .all(|edit| [Role::Routing, Role::Policy].contains(&edit.object.kind.role))
        {
            let Comparison { unapplied, spare_clusters, .. } = &mut comparison;
            unapplied.retain(|one| {
                one.kind != ResourceKind::Cluster || !spare_clusters.contains(&one.name)
            });
        }
        let has_claims = goal.claims.iter().any(|claims| !claims.is_empty());
        let routes = if has_claims { running.served_routes() } else { Vec::new() };
        for (edit, claims) in goal.claims.iter().enumerate() {
            let is_met =
                |at: &usize| routes.iter().any(|one| claims[*at].is_met_by(one, &status.role));
            self.met.extend((0..claims.len()).filter(is_met).map(|at| (edit, at)));
        }
        if comparison.unapplied.is_empty() && comparison.dead_ends.is_empty() {
            self.confirmed.insert(digest, comparison.clone());
        }
        compared.insert(digest, comparison.clone());
        Ok(comparison)
    }
}

fn has_accepted(goal: &Goal<'_>, status: &ProxyStatus, example: &PushesByType) -> bool {
    let edited_at = goal.edits.iter().map(|edit| (edit.time * 1_000.0) as u64).max();
    let types = [ConfigType::Lds, ConfigType::Rds, ConfigType::Cds]
        .into_iter()
        .chain(goal.extras.endpoints.then_some(ConfigType::Eds));
    types.filter_map(|name| Some((status.pushes.get(&name)?, example.get(&name)?))).all(
        |(own, example)| {
            // An older istiod gives a push of endpoints no version of its own, so the time counts too.
            let is_as_late = own.sent_at >= edited_at || example.sent_at < edited_at;
            example.sent.is_some() && own.accepted >= example.sent && is_as_late
        },
    ) && example.keys().all(|name| status.pushes.contains_key(name))
}

fn judge(
    goal: &Goal<'_>,
    Comparison { mut unapplied, blind_spots, dead_ends, hidden_routes, .. }: Comparison,
    idle: &BTreeSet<String>,
    status: &ProxyStatus,
    outstanding: &mut Option<BTreeSet<(ResourceKind, String)>>,
) -> Standing {
    let key = |one: &Unapplied| (one.kind, one.name.clone());
    unapplied.retain(|one| outstanding.as_ref().is_none_or(|before| before.contains(&key(one))));
    *outstanding = Some(unapplied.iter().map(key).collect());
    if let Some(worst) = unapplied.iter().min_by_key(|one| one.reason.is_none()) {
        return Standing::Straggler(account_of(worst));
    }
    for (at, edit) in goal.edits.iter().enumerate() {
        // A Telemetry object writes the settings of Istio's own filters, without naming their type.
        let is_written = |text: &str| {
            edit.texts.contains(text)
                || edit.texts.contains(text.trim_start_matches("oci://"))
                || edit.object.kind.title == "Telemetry" && text.ends_with("/stats.PluginConfig")
        };
        for spot in blind_spots.iter().filter(|spot| is_written(&spot.text)) {
            let accepted =
                status.pushes.get(&config_type(spot.kind)).and_then(|pushes| pushes.accepted);
            if accepted.is_none_or(|push| (push.began as f64) < edit.time * 1_000.0) {
                let kinds = spot.kind.plural();
                return Standing::Straggler(format!(
                    "has accepted no push of {kinds} since the edit"
                ));
            }
        }
        let (before, texts) = (goal.missing_before.as_ref(), goal.earlier_texts[at].as_ref());
        if let Some(dead_end) =
            dead_ends.iter().find(|one| dead_ends::is_left_by(edit, one, before, texts))
        {
            return Standing::Straggler(format!(
                "has the edit, and a route leads nowhere: {}",
                dead_end.account
            ));
        }
        if let Some(host) = idle.iter().find(|host| goal.new_backends[at].surely_has(host)) {
            return Standing::Straggler(format!(
                "has the edit, and sends traffic to {host}, which has no healthy endpoint"
            ));
        }
        let own = Owner::named(edit.object.kind.title, &edit.object.name, &edit.object.namespace);
        let is_own =
            |owner: &Owner| edit.object.kind.role == Role::Routing && owner.name == own.name;
        if let Some((_, account)) = hidden_routes.iter().find(|(owner, _)| is_own(owner)) {
            return Standing::Straggler(format!("has the edit, but {account}"));
        }
    }
    Standing::Current
}

fn account_of(resource: &Unapplied) -> String {
    let mut subject = format!("{} {}", resource.kind.noun(), resource.name);
    if let (UnappliedState::Refused, Some(reason)) = (resource.standing, &resource.reason) {
        return format!("rejected {subject}: {reason}");
    }
    if !resource.objects.is_empty() {
        let objects: Vec<String> = resource.objects.iter().map(ToString::to_string).collect();
        subject += &format!(" (from {})", listing::first(&objects, 3));
    }
    match resource.standing {
        UnappliedState::Refused => format!("did not take {subject} as istiod would send it"),
        UnappliedState::InFlight => format!("has not answered istiod's push of {subject}"),
        UnappliedState::Warming => {
            format!("does not use {subject} yet, as it waits for what that refers to")
        }
        UnappliedState::Undelivered | UnappliedState::Gone => {
            format!("has not been sent the change of {subject}")
        }
    }
}
