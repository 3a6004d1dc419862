//! Routes that no request can reach, because Envoy takes the first route that matches.
//!
//! A route counts as hidden only where that is certain: one earlier route must match every
//! request that it does.

use std::collections::HashSet;

use serde_json::Value;

use super::tables::{self, PATH_RULES};
use crate::formats::json::{Json, Object};
use crate::judge::matchers::{fold, literal_start, regex_matches, text_matches};
use crate::proxy::Proxy;
use crate::proxy::index::ResourceState;
use crate::redact::hidden::{self, OBSTACLE};

/// Each route is held against those before it, so only this many of them are tried.
const MAX_EARLIER_ROUTES: usize = 1_000;
const CONDITION_LISTS: [&str; 2] = ["headers", "query_parameters"];

pub struct Hidden<'a> {
    pub virtual_host: String,
    /// Counted from 1, as reports show it.
    pub position: usize,
    pub route: Object<'a>,
    pub by_position: usize,
    by: Object<'a>,
    /// False where it depends on a part of a path that a snapshot hides.
    pub is_certain: bool,
}

impl Hidden<'_> {
    pub fn account(&self) -> String {
        let later = tables::describe(self.position, &self.route);
        let earlier = tables::describe(self.by_position, &self.by);
        let finding = match self.is_certain {
            true => {
                format!("is never reached: {earlier} comes first, and matches all that it does")
            }
            false => format!("may lie behind {earlier}, by {OBSTACLE}"),
        };
        format!("{later} of {} {finding}", self.virtual_host)
    }

    /// Whether the two routes differ only in their names and in what they match.
    pub fn acts_alike(&self) -> bool {
        let is_action = |key: &str| !["name", "match", "metadata", "decorator"].contains(&key);
        let mut keys = self.route.members().chain(self.by.members()).map(|(key, _)| key);
        keys.all(|key| !is_action(key) || value(self.route.get(key)) == value(self.by.get(key)))
    }

    /// Whether the hidden route would have sent the request to the same place.
    pub fn is_harmless(&self) -> bool {
        let same = |key| value(self.route.get(key)) == value(self.by.get(key));
        let [ours, theirs] = [&self.route, &self.by].map(|route| route.get("route").object());
        let same_target = |key| value(ours.get(key)) == value(theirs.get(key));
        ["direct_response", "redirect"].into_iter().all(same)
            && ["cluster", "weighted_clusters", "prefix_rewrite", "regex_rewrite"]
                .into_iter()
                .all(same_target)
    }
}

/// A route's `match`, parsed once.
struct Rule<'a> {
    kind: &'static str,
    path: String,
    has_hidden_part: bool,
    regex: Json<'a>,
    ignores_case: bool,
    /// Each header and query matcher, with the list that it is in.
    conditions: Vec<(&'static str, Value)>,
    /// Whether it also depends on something else, such as chance or metadata.
    has_other_conditions: bool,
}

/// Every hidden route of a proxy, after its table's state.
pub fn all(proxy: &Proxy) -> impl Iterator<Item = (ResourceState, Hidden<'_>)> {
    // Most of a mesh's virtual hosts have one route, and the snapshot already knows which.
    let snapshot = &proxy.snapshot;
    let tables = snapshot.route_configs.iter().chain(&snapshot.static_route_configs).flatten();
    let crowded =
        tables.filter(|table| table.virtual_hosts.iter().any(|host| host.routes.len() > 1));
    let crowded: HashSet<&str> = crowded.map(|table| table.name.as_str()).collect();
    tables::virtual_hosts(proxy.index(), move |table| crowded.contains(table.name))
        .flat_map(|(table, host)| hidden(host).into_iter().map(move |one| (table.state, one)))
}

/// Every hidden route of a virtual host, with the first route that hides it.
pub fn hidden(virtual_host: Json<'_>) -> Vec<Hidden<'_>> {
    let routes: Vec<Json<'_>> = virtual_host.get("routes").items().collect();
    if routes.len() < 2 {
        return Vec::new();
    }
    let rules: Vec<Option<Rule<'_>>> =
        routes.iter().map(|route| Rule::new(route.get("match"))).collect();
    let found = rules.iter().enumerate().filter_map(|(position, later)| {
        let later = later.as_ref()?;
        let first = |covers: fn(&Rule<'_>, &Rule<'_>) -> bool| {
            let mut earlier = rules[..position].iter().take(MAX_EARLIER_ROUTES);
            earlier.position(|rule| {
                rule.as_ref().is_some_and(|rule| covers(rule, later) && rule.asks_no_more(later))
            })
        };
        let certain = first(|rule, later| rule.covers_path_of(later));
        let by = certain.or_else(|| first(|rule, later| rule.may_cover_path_of(later)))?;
        Some(Hidden {
            virtual_host: virtual_host.get("name").text().into_owned(),
            position: position + 1,
            route: routes[position].object(),
            by_position: by + 1,
            by: routes[by].object(),
            is_certain: certain.is_some(),
        })
    });
    found.collect()
}

fn value(json: Json<'_>) -> Value {
    serde_json::from_str(json.source()).unwrap_or_default()
}

impl<'a> Rule<'a> {
    fn new(rule: Json<'a>) -> Option<Self> {
        let rule = rule.object();
        let (kind, path) = tables::path_of(&rule)?;
        let conditions = CONDITION_LISTS
            .into_iter()
            .flat_map(|list| rule.get(list).items().map(move |matcher| (list, value(matcher))));
        let known = [&PATH_RULES[..], &CONDITION_LISTS, &["case_sensitive"]].concat();
        Some(Self {
            kind,
            path,
            has_hidden_part: hidden::is_within(rule.get(kind).source()),
            regex: rule.get(kind),
            ignores_case: rule.get("case_sensitive").flag() == Some(false),
            conditions: conditions.collect(),
            has_other_conditions: rule.key_outside(&known).is_some(),
        })
    }

    fn is_regex(&self) -> bool {
        self.kind.ends_with("regex")
    }

    fn asks_no_more(&self, later: &Self) -> bool {
        !self.has_other_conditions
            && self.conditions.iter().all(|condition| later.conditions.contains(condition))
    }

    fn covers_path_of(&self, later: &Self) -> bool {
        let takes_every_path = match self.kind {
            "prefix" => ["", "/"].contains(&&*self.path),
            _ => self.is_regex() && [".*", "/.*", "^/.*", "^.*$", "^/.*$"].contains(&&*self.path),
        };
        if takes_every_path {
            return true;
        }
        if later.ignores_case && !later.is_regex() && (!self.ignores_case || self.is_regex()) {
            return false;
        }
        if self.is_regex() {
            return self.path == later.path && later.is_regex()
                || later.kind == "path"
                    && self.could_match(&later.path)
                    && regex_matches(self.regex, &later.path) == Ok(true);
        }
        let start = if later.is_regex() { literal_start(&later.path) } else { &later.path };
        let start = if self.has_hidden_part { start } else { hidden::known_start(start).0 };
        let Some(rest) = self.rest_of(start) else { return false };
        match (self.kind, later.kind) {
            ("prefix", _) => true,
            _ if rest.is_empty() && later.has_hidden_part && !self.has_hidden_part => false,
            ("path_separated_prefix", "path" | "path_separated_prefix") if rest.is_empty() => true,
            ("path_separated_prefix", _) => rest.starts_with('/'),
            _ => later.kind == "path" && rest.is_empty(),
        }
    }

    /// Equal segments have equal hashes, so only a part of a hidden segment is in doubt.
    fn may_cover_path_of(&self, later: &Self) -> bool {
        if !self.has_hidden_part && !later.has_hidden_part {
            return false;
        }
        match self.kind {
            "prefix" => text_matches("prefix", &self.path, &later.path).is_err(),
            _ if self.is_regex() && later.kind == "path" => {
                regex_matches(self.regex, &later.path).is_err()
            }
            _ => false,
        }
    }

    /// What is left of `path` after this rule's own.
    fn rest_of<'p>(&self, path: &'p str) -> Option<&'p str> {
        let (start, rest) = path.split_at_checked(self.path.len())?;
        (start == self.path || (self.ignores_case && fold(start, true) == fold(&self.path, true)))
            .then_some(rest)
    }

    /// Compiling a regex for each pair of routes would be slow, and most differ in their start.
    fn could_match(&self, path: &str) -> bool {
        let start = literal_start(&self.path);
        start.len() > 1 && path.starts_with(start)
    }
}
