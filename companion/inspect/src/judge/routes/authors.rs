//! Finds the object that a user wrote, where a proxy's config names another or none.
//!
//! istiod merges Gateway API routes into made-up VirtualServices, delegates into their root, and
//! the DestinationRules of one host into the oldest. An answer is given only if one object fits.

use std::sync::Arc;

use serde_json::Value;
use xdscope_core::istio::{self, ClusterName};

use super::owner::{DESTINATION_RULE, Owner, VIRTUAL_SERVICE};
use crate::formats::json::tree::{items, text};

/// Objects as the API server has them, each with its kind.
#[derive(Default)]
pub struct Authors(pub Vec<(&'static str, Arc<Value>)>);

fn name_and_namespace(object: &Value) -> (&str, &str) {
    (text(&object["metadata"]["name"]), text(&object["metadata"]["namespace"]))
}

/// Whether a host, in full or as an object of that namespace may shorten it, is the cluster's.
fn is_host_of(cluster: &str, host: &str, namespace: &str) -> bool {
    let own = ClusterName::parse(cluster).map_or("", |name| name.host);
    own == host || own.starts_with(&format!("{host}.{namespace}.svc."))
}

impl Authors {
    /// The namespaces that hold the delegates of the VirtualServices so far.
    pub fn namespaces_of_delegates(&self) -> impl Iterator<Item = &str> {
        let rules = self.of_kind(VIRTUAL_SERVICE).flat_map(|one| items(&one["spec"]["http"]));
        rules.filter_map(|rule| rule["delegate"]["namespace"].as_str())
    }

    /// `owner` itself where nothing better is known.
    pub fn behind(&self, owner: &Owner) -> Owner {
        let found = match owner.kind.as_str() {
            DESTINATION_RULE => self.destination_rule(owner),
            VIRTUAL_SERVICE => self.delegate(owner),
            _ if istio::is_made_up(&owner.clue.virtual_service) => self.gateway_route(owner),
            _ => None,
        };
        let Some((kind, object)) = found else { return owner.clone() };
        let (name, namespace) = name_and_namespace(object);
        Owner::named(kind, name, namespace)
    }

    fn of_kind(&self, wanted: &str) -> impl Iterator<Item = &Value> {
        self.0.iter().filter(move |(kind, _)| *kind == wanted).map(|(_, object)| &**object)
    }

    fn find(&self, kind: &str, id: Option<(&str, &str)>) -> Option<&Value> {
        self.of_kind(kind).find(|object| Some(name_and_namespace(object)) == id)
    }

    /// The oldest rule that defines the cluster's subset or, for a whole service, a traffic policy.
    fn destination_rule(&self, owner: &Owner) -> Option<(&'static str, &Value)> {
        let (cluster, (_, namespace)) =
            (owner.clue.clusters.first()?, owner.name.rsplit_once('.')?);
        let first = self.find(DESTINATION_RULE, owner.name.rsplit_once('.'))?;
        let subset = ClusterName::parse(cluster)?.subset;
        let defines_it = |rule: &&Value| {
            let spec = &rule["spec"];
            name_and_namespace(rule).1 == namespace
                && is_host_of(cluster, text(&spec["host"]), namespace)
                && spec["workloadSelector"] == first["spec"]["workloadSelector"]
                && match subset {
                    "" => spec["trafficPolicy"].is_object(),
                    _ => items(&spec["subsets"]).any(|one| one["name"] == subset),
                }
        };
        let age = |rule: &&'_ Value| {
            (
                text(&rule["metadata"]["creationTimestamp"]).to_owned(),
                name_and_namespace(rule).0.to_owned(),
            )
        };
        Some((DESTINATION_RULE, self.of_kind(DESTINATION_RULE).filter(defines_it).min_by_key(age)?))
    }

    fn delegate(&self, owner: &Owner) -> Option<(&'static str, &Value)> {
        let root = self.find(VIRTUAL_SERVICE, owner.name.rsplit_once('.'))?;
        let mut rules = Vec::new();
        for rule in items(&root["spec"]["http"]) {
            let Some(reference) = rule.get("delegate") else {
                rules.push((root, text(&rule["name"]).to_owned(), rule));
                continue;
            };
            let namespace = reference["namespace"].as_str().unwrap_or(name_and_namespace(root).1);
            let delegate =
                self.find(VIRTUAL_SERVICE, Some((text(&reference["name"]), namespace)))?;
            for own in items(&delegate["spec"]["http"]) {
                let names = [rule, own].map(|one| text(&one["name"]));
                rules.push((delegate, names.join("-").trim_matches('-').to_owned(), own));
            }
        }
        // Envoy's name for a route is the rule's, and then that of its match.
        let route = &owner.clue.route;
        rules.retain(|(_, name, rule)| {
            let is_named = |one: &Value| one["name"].is_string();
            route == name
                || (route.starts_with(&format!("{name}.")) && items(&rule["match"]).any(is_named))
        });
        let leads_there = |object: &Value, rule: &Value, cluster: &str| {
            let subset = ClusterName::parse(cluster).map_or("", |name| name.subset);
            items(&rule["route"]).map(|one| &one["destination"]).any(|to| {
                is_host_of(cluster, text(&to["host"]), name_and_namespace(object).1)
                    && text(&to["subset"]) == subset
            })
        };
        let rules = rules.into_iter().map(|(object, _, rule)| (VIRTUAL_SERVICE, object, rule));
        only(rules.collect(), owner, leads_there)
    }

    fn gateway_route(&self, owner: &Owner) -> Option<(&'static str, &Value)> {
        let mut rules = Vec::new();
        for (kind, route) in
            self.0.iter().filter(|(kind, _)| ["HTTPRoute", "GRPCRoute"].contains(kind))
        {
            let (name, namespace) = name_and_namespace(route);
            for (position, rule) in items(&route["spec"]["rules"]).enumerate() {
                let fits = match rule["name"].as_str() {
                    Some(own) => {
                        own == owner.clue.route
                            && is_merged_into(route, &owner.clue.virtual_service)
                    }
                    None => owner.clue.route == format!("{namespace}.{name}.{position}"),
                };
                rules.extend(fits.then_some((*kind, &**route, rule)));
            }
        }
        only(rules, owner, |route, rule, cluster| {
            items(&rule["backendRefs"]).any(|backend| {
                let namespace =
                    backend["namespace"].as_str().unwrap_or(name_and_namespace(route).1);
                is_host_of(cluster, text(&backend["name"]), namespace)
            })
        })
    }
}

/// The made-up name holds the Gateway and the host name or, in the mesh, the Service's host.
fn is_merged_into(route: &Value, made_up: &str) -> bool {
    let made_up = made_up.rsplit_once('.').map_or(made_up, |(name, _)| name);
    let (spec, (own, namespace)) = (&route["spec"], name_and_namespace(route));
    let has_host = |host: &Value| made_up.ends_with(&format!("~{}", text(host)));
    let is_parent = |parent: &Value| {
        let (name, home) =
            (text(&parent["name"]), parent["namespace"].as_str().unwrap_or(namespace));
        match parent["kind"].as_str() {
            Some("Service") => made_up.contains(&format!("~{name}.{home}.svc.")),
            _ => {
                let hosts = &spec["hostnames"];
                ['~', '-'].iter().any(|mark| made_up.starts_with(&format!("{home}~{name}{mark}")))
                    && (items(hosts).any(has_host) || (hosts.is_null() && has_host(&"*".into())))
            }
        }
    };
    // Earlier releases name it after one of its routes.
    items(&spec["parentRefs"]).any(is_parent) || made_up.starts_with(&format!("{own}-"))
}

/// The one object that these rules are from, or else the one whose rule leads to the route's clusters.
fn only<'a>(
    mut rules: Vec<(&'static str, &'a Value, &'a Value)>,
    owner: &Owner,
    leads_there: impl Fn(&Value, &Value, &str) -> bool,
) -> Option<(&'static str, &'a Value)> {
    let single = |rules: &[(&'static str, &'a Value, &'a Value)]| {
        let (kind, first, _) = *rules.first()?;
        rules.iter().all(|(_, other, _)| std::ptr::eq(*other, first)).then_some((kind, first))
    };
    single(&rules).or_else(|| {
        let clusters = &owner.clue.clusters;
        rules.retain(|(_, object, rule)| clusters.iter().all(|one| leads_there(object, rule, one)));
        single(&rules)
    })
}
