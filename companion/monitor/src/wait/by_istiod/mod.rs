//! Follows edits by asking istiod. A proxy is current when it runs what istiod would now give a new
//! pod of its workload, and that istiod has taken in the edits. No object's name is needed for that.

mod backends;
mod dead_ends;
mod intake;
mod roster;
mod workload;

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::Value;
use xdscope_inspect::fetch::istiod::{Istiods, ProxyStatus, Roll};
use xdscope_inspect::fetch::parallel;

use self::backends::NewBackends;
use self::intake::Intake;
use self::roster::Roster;
use self::workload::{Goal, Workload};
use super::acceptance;
use super::claims::Claim;
use super::edit::{ANSWER_WITHIN, Edit, texts_of};
use super::kinds::Role;
use super::neighbours::Neighbours;
use super::scraped::Scraped;
use super::standing::{BlindSpot, Round, Standing, Standings};
use crate::api::ProxyName;

/// While some proxy cannot be reached, pods and istiods are listed again this often.
const LIST_AGAIN_AFTER: Duration = Duration::from_secs(10);
/// Even a single look gives istiod this long to finish a push that it may be holding back.
const FIRST_LOOK: Duration = Duration::from_secs(15);
const BETWEEN_READINGS: Duration = Duration::from_secs(1);

type Pods<'r> = Vec<(&'r ProxyName, &'r ProxyStatus)>;

pub struct ByIstiod<'a> {
    goal: Goal<'a>,
    context: Option<&'a str>,
    istio_namespace: Option<&'a str>,
    scraped: Option<&'a Scraped<'a>>,
    neighbours: Neighbours<'a>,
    began: Instant,
    listing: Option<Listing>,
    /// Once istiod has answered, these are all that is waited for. A later pod starts with the edit.
    awaited: Option<BTreeSet<ProxyName>>,
    root_namespace: Option<String>,
    intakes: BTreeMap<String, Intake>,
    workloads: BTreeMap<String, Workload>,
}

struct Listing {
    at: Instant,
    istiods: Result<Istiods, String>,
    roster: Roster,
    has_gaps: bool,
}

impl<'a> ByIstiod<'a> {
    pub fn new(
        edits: &'a [Edit],
        context: Option<&'a str>,
        istio_namespace: Option<&'a str>,
        scraped: Option<&'a Scraped<'a>>,
    ) -> Result<Self> {
        let latest = edits.iter().map(|edit| edit.time).fold(0.0, f64::max);
        let missing_before =
            scraped.map(|scraped| scraped.missing_clusters(latest)).transpose()?.flatten();
        let extras = Role::extras(edits.iter().map(|edit| edit.object.kind.role));
        let neighbours = Neighbours::new(context);
        let (mut new_backends, mut earlier_texts) = (Vec::new(), Vec::new());
        for edit in edits {
            let before = match edit.object.kind.role {
                Role::Routing | Role::Destination => neighbours.version_before(edit),
                _ => Ok(Value::Null),
            };
            new_backends.push(NewBackends::of(edit, &before));
            earlier_texts.push(before.ok().as_ref().map(texts_of));
        }
        Ok(Self {
            goal: Goal {
                edits,
                claims: edits.iter().map(Claim::all_of).collect(),
                new_backends,
                earlier_texts,
                extras,
                missing_before,
            },
            context,
            istio_namespace,
            scraped,
            neighbours,
            began: Instant::now(),
            listing: None,
            awaited: None,
            root_namespace: None,
            intakes: BTreeMap::new(),
            workloads: BTreeMap::new(),
        })
    }

    pub fn look(&mut self) -> Result<Round> {
        let is_fresh = |last: &Listing| !last.has_gaps || last.at.elapsed() < LIST_AGAIN_AFTER;
        let mut listing = self.listing.take().filter(is_fresh).map_or_else(|| self.list(), Ok)?;
        let mut round = match &listing.istiods {
            Ok(istiods) => self.ask(istiods, &listing.roster),
            Err(why) => {
                let unknown = |name: &ProxyName| (name.clone(), Standing::Unknown(UNASKED.into()));
                let standings = listing.roster.proxies.keys().map(unknown).collect();
                Round { standings, istiod_failure: Some(why.clone()), ..Round::default() }
            }
        };
        let is_unknown = |standing: &Standing| matches!(standing, Standing::Unknown(_));
        listing.has_gaps =
            round.istiod_failure.is_some() || round.standings.values().any(is_unknown);
        let what = "proxies that have lost istiod".to_owned();
        round
            .blind_spots
            .extend(listing.roster.unlisted.clone().map(|why| BlindSpot { what, why }));
        self.listing = Some(listing);
        let idle = self.workloads.values().flat_map(|one| one.idle.clone()).collect();
        for (edit, backends) in self.goal.edits.iter().zip(&self.goal.new_backends) {
            round.blind_spots.extend(backends.blind_spot(edit, &idle));
        }
        acceptance::judge(self.goal.edits, &self.neighbours, &mut round)?;
        let is_settled = |standing: &Standing| {
            !matches!(standing, Standing::Straggler(_) | Standing::Unknown(_))
        };
        if round.refusals.is_empty() && round.standings.values().all(is_settled) {
            round.refusals.extend(self.unmet_claims());
        }
        Ok(round)
    }

    /// The first claim of each edit that no proxy meets.
    fn unmet_claims(&self) -> impl Iterator<Item = String> {
        (0..).zip(&self.goal.claims).filter_map(|(edit, claims)| {
            let is_met = |at| self.workloads.values().any(|one| one.met.contains(&(edit, at)));
            let (_, unmet) = claims.iter().enumerate().find(|(at, _)| !is_met(*at))?;
            let is_anothers = acceptance::is_anothers(&self.goal.edits[edit], self.context);
            (!is_anothers).then(|| unmet.complaint.clone())
        })
    }

    fn list(&mut self) -> Result<Listing> {
        let istiods = Istiods::find(self.context, self.istio_namespace, ANSWER_WITHIN);
        let roll = istiods.as_ref().ok().map(|istiods| istiods.roll(None));
        // Each further question to a silent istiod would wait just as long.
        let silence = roll
            .as_ref()
            .filter(|roll| roll.proxies().next().is_none())
            .and_then(|roll| roll.failures.first().cloned());
        let mut roster = Roster::read(roll.as_deref(), self.context, self.scraped)?;
        if roll.is_some_and(|roll| roll.failures.is_empty()) {
            self.awaited.get_or_insert_with(|| roster.proxies.keys().cloned().collect());
        }
        roster.proxies.retain(|name, _| self.awaited.as_ref().is_none_or(|all| all.contains(name)));
        let istiods = silence.map_or(istiods.map_err(|error| format!("{error:#}")), Err);
        Ok(Listing { at: Instant::now(), istiods, roster, has_gaps: false })
    }

    fn ask(&mut self, istiods: &Istiods, roster: &Roster) -> Round {
        let roll = istiods.roll(Some(Instant::now()));
        let mut standings = Standings::new();
        let pods = self.concerned(istiods, &roll, roster, &mut standings);
        let (held_up, failure) = self.await_intake(istiods, &pods);

        // The pushes have gone on meanwhile.
        let roll = istiods.roll(Some(Instant::now()));
        let mut ready = BTreeMap::<String, Vec<&ProxyName>>::new();
        for (name, status) in pods {
            let alike = roster.proxies[name].clone().unwrap_or_else(|| name.id());
            let key = format!("{alike} {}", status.istio_version);
            let known = self.workloads.get(&key).and_then(|workload| workload.standing(name));
            match (known, held_up.get(&istiods.replica_of(status).name())) {
                (Some(Standing::Current), _) | (_, None) => {
                    ready.entry(key).or_default().push(name)
                }
                (_, Some(standing)) => drop(standings.insert(name.clone(), standing.clone())),
            }
        }
        self.read_workloads(istiods, &roll, &ready, &held_up);
        for (key, names) in &ready {
            for name in names {
                let standing = self.workloads[key].standing(name).cloned();
                standings.insert((*name).clone(), standing.unwrap_or_else(|| unread(&roll, name)));
            }
        }
        let istiod_failure = roll.failures.first().cloned().or(failure);
        Round { standings, istiod_failure, ..Round::default() }
    }

    /// The connected proxies that the edits may concern. The others get their standing here.
    fn concerned<'r>(
        &mut self,
        istiods: &Istiods,
        roll: &'r Roll,
        roster: &'r Roster,
        standings: &mut Standings,
    ) -> Pods<'r> {
        let objects = || self.goal.edits.iter().map(|edit| &edit.object);
        if self.root_namespace.is_none()
            && objects().all(|one| one.kind.role.stays_in_its_namespace())
        {
            let any = roll.proxies().find_map(|id| roll.find(id).ok());
            self.root_namespace =
                any.and_then(|status| istiods.replica_of(status).root_namespace().ok());
        }
        let is_out_of_reach = |name: &ProxyName| {
            let root = self.root_namespace.as_ref();
            root.is_some_and(|root| {
                objects().all(|one| one.namespace != *root && one.namespace != name.namespace)
            })
        };
        let mut namesakes = BTreeMap::<String, usize>::new();
        roster.proxies.keys().for_each(|name| *namesakes.entry(name.id()).or_default() += 1);
        let mut pods = Pods::new();
        for name in roster.proxies.keys() {
            let standing = match roll.find(&name.id()) {
                Ok(status) if status.role == "ztunnel" => Standing::Unwatched,
                // A waypoint may serve the services of other namespaces.
                status
                    if is_out_of_reach(name)
                        && !status.as_ref().is_ok_and(|one| one.role == "waypoint") =>
                {
                    Standing::Unaffected
                }
                _ if namesakes[&name.id()] > 1 => Standing::Unknown(
                    "has a namesake in another cluster; give --cluster and --context".into(),
                ),
                Ok(status) => {
                    pods.push((name, status));
                    continue;
                }
                Err(_) if !roll.failures.is_empty() => Standing::Unknown(UNASKED.into()),
                Err(error) => {
                    Standing::Unknown(error.to_string().replace(&format!("{} ", name.id()), ""))
                }
            };
            standings.insert(name.clone(), standing);
        }
        pods
    }

    /// Returns the standing of the proxies of each istiod that has not taken in the edits, and why
    /// one could not be asked, if so.
    fn await_intake(
        &mut self,
        istiods: &Istiods,
        pods: &Pods<'_>,
    ) -> (BTreeMap<String, Standing>, Option<String>) {
        let replicas = pods.iter().map(|(_, status)| istiods.replica_of(status));
        let replicas: BTreeMap<_, _> = replicas.map(|replica| (replica.name(), replica)).collect();
        loop {
            let (mut held_up, mut failure, mut is_debouncing) = (BTreeMap::new(), None, false);
            for (name, replica) in &replicas {
                let intake = self.intakes.entry(name.clone()).or_default();
                let standing = intake.advance(replica, self.goal.edits).unwrap_or_else(|error| {
                    failure = Some(format!("{error:#}"));
                    Some(Standing::Unknown(UNASKED.into()))
                });
                is_debouncing |= matches!(intake, Intake::Debouncing(_));
                held_up.extend(standing.map(|standing| (name.clone(), standing)));
            }
            if !is_debouncing || self.began.elapsed() >= FIRST_LOOK {
                return (held_up, failure);
            }
            std::thread::sleep(BETWEEN_READINGS);
        }
    }

    fn read_workloads(
        &mut self,
        istiods: &Istiods,
        roll: &Roll,
        ready: &BTreeMap<String, Vec<&ProxyName>>,
        held_up: &BTreeMap<String, Standing>,
    ) {
        // A proxy may have moved to an istiod whose intake has not been looked at.
        let has_intake = |status: &ProxyStatus| {
            let istiod = istiods.replica_of(status).name();
            self.intakes.contains_key(&istiod) && !held_up.contains_key(&istiod)
        };
        ready.keys().for_each(|key| _ = self.workloads.entry(key.clone()).or_default());
        let workloads = self.workloads.iter_mut();
        let work: Vec<_> =
            workloads.filter_map(|(key, workload)| Some((workload, ready.get(key)?))).collect();
        let goal = &self.goal;
        let work =
            parallel::map(work, "reading workloads", parallel::AT_ONCE, |(workload, names)| {
                workload.read(goal, istiods, &with_statuses(names, roll, has_intake));
                (workload, names)
            });
        let later = istiods.roll(Some(Instant::now()));
        for (workload, names) in work {
            workload.extend_to_replicas(goal, istiods, &with_statuses(names, &later, has_intake));
        }
    }
}

const UNASKED: &str = "istiod could not be asked about it";

fn with_statuses<'r>(
    names: &[&'r ProxyName],
    roll: &'r Roll,
    keep: impl Fn(&ProxyStatus) -> bool,
) -> Pods<'r> {
    let pods = names.iter().filter_map(|name| Some((*name, roll.find(&name.id()).ok()?)));
    pods.filter(|(_, status)| keep(status)).collect()
}

/// The standing of a pod whose turn to be read has not come.
fn unread(roll: &Roll, name: &ProxyName) -> Standing {
    Standing::Straggler(match roll.find(&name.id()).ok().and_then(|status| status.errors.first()) {
        Some(error) => format!("rejected an update of {}: {}", error.config_type, error.reason),
        None => "has not been read yet, and no replica that is current can speak for it".to_owned(),
    })
}
