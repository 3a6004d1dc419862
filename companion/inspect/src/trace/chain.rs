//! The links that a request passes through.

use std::net::IpAddr;

use serde::Serialize;

use super::wire::Wire;
use crate::judge::routes::owner::Owner;
use crate::wording::verdict::Verdict;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LinkKind {
    Listener,
    FilterChain,
    RouteConfig,
    VirtualHost,
    Route,
    Cluster,
    Mirror,
    Endpoint,
    Secret,
    Filter,
    Authorization,
    /// The proxy at an endpoint. The links that follow are its own.
    Server,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    #[default]
    Complete,
    /// A matcher could not be evaluated, or a part of the config was not seen.
    Undecided,
    Broken,
}

#[derive(Clone, Debug, Serialize)]
pub struct Link {
    pub kind: LinkKind,
    pub name: String,
    pub verdict: Verdict,
    pub detail: String,
    /// One more than that of the cluster or the server that it belongs to.
    pub depth: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weight: Option<u32>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub virtual_service: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub destination_rule: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub discovery: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub authorization_policy: String,
    /// The object that a user wrote, where `virtual_service` or `destination_rule` names another.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub written_in: String,
    /// The object behind a link that does not pass, as `KIND NAME.NAMESPACE`, or as `KIND` alone
    /// where the config does not name it. Of several policies it is the one that nearly matches.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub object: String,
    /// The owner of a route that nearly matched.
    #[serde(skip)]
    pub(super) near: Option<Owner>,
    /// For a server that is not among the sources, the namespace and address of a few of its pods.
    #[serde(skip)]
    pub unseen_pods: Option<Vec<(String, IpAddr)>>,
    /// How a cluster reaches its endpoints, or one endpoint where they differ.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tls: Option<Wire>,
}

#[derive(Debug, Default)]
pub struct Chain {
    pub links: Vec<Link>,
    pub outcome: Outcome,
    /// Whether an endpoint has both worked and failed, so that only a second reading of its
    /// counters can tell which it does now.
    pub wants_second_reading: bool,
    /// The position of the last link that says only that real traffic fails.
    pub(super) symptom: Option<usize>,
    /// The depth of the links that are added next.
    depth: u8,
}

/// The walk cannot go on; the chain says why.
pub struct Stop;
pub type Step<T> = Result<T, Stop>;

impl Chain {
    pub fn add(
        &mut self,
        kind: LinkKind,
        name: &str,
        verdict: Verdict,
        detail: impl Into<String>,
    ) -> &mut Link {
        if verdict == Verdict::Fail {
            self.outcome = Outcome::Broken;
        }
        let index = self.links.len();
        self.links.push(Link {
            kind,
            name: name.to_owned(),
            verdict,
            detail: detail.into(),
            depth: self.depth,
            weight: None,
            virtual_service: String::new(),
            destination_rule: String::new(),
            discovery: String::new(),
            authorization_policy: String::new(),
            written_in: String::new(),
            object: String::new(),
            near: None,
            unseen_pods: None,
            tls: None,
        });
        &mut self.links[index]
    }

    pub fn pass(&mut self, kind: LinkKind, name: &str, detail: impl Into<String>) -> &mut Link {
        self.add(kind, name, Verdict::Pass, detail)
    }

    pub fn fail(&mut self, kind: LinkKind, name: &str, why: impl Into<String>) -> &mut Link {
        self.add(kind, name, Verdict::Fail, why)
    }

    /// Notes that real traffic fails here. The walk goes on, since a later link may say why.
    pub(super) fn symptom(&mut self, kind: LinkKind, detail: String) {
        self.symptom = Some(self.links.len());
        self.add(kind, "", Verdict::Warn, detail);
    }

    /// Where no link explains a symptom, the chain breaks at the symptom.
    pub(super) fn settle(&mut self) {
        if let Some(position) = self.symptom.filter(|_| self.outcome != Outcome::Broken) {
            (self.links[position].verdict, self.outcome) = (Verdict::Fail, Outcome::Broken);
        }
    }

    /// Leaves only what the config says, for a reader who knows already that traffic fails.
    pub fn drop_symptom(&mut self) {
        self.symptom.take().map(|position| self.links.remove(position));
    }

    pub fn broken<T>(&mut self, kind: LinkKind, name: &str, why: impl Into<String>) -> Step<T> {
        self.add(kind, name, Verdict::Fail, why);
        Err(Stop)
    }

    pub fn undecided<T>(&mut self, kind: LinkKind, name: &str, why: impl Into<String>) -> Step<T> {
        self.add(kind, name, Verdict::Unknown, why);
        self.leave_undecided();
        Err(Stop)
    }

    pub fn leave_undecided(&mut self) {
        self.outcome = self.outcome.max(Outcome::Undecided);
    }

    /// Adds links that belong to the one before them.
    pub fn nested<T>(&mut self, follow: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        let result = follow(self);
        self.depth -= 1;
        result
    }

    /// Follows ways of which one is enough. If one is whole, the others' failures are warnings.
    pub fn alternatives<T>(
        &mut self,
        follow: impl FnOnce(&mut Self) -> Vec<Step<T>>,
    ) -> Step<Vec<T>> {
        let (first, before) = (self.links.len(), (self.outcome, self.symptom));
        let whole: Vec<T> = follow(self).into_iter().flatten().collect();
        if whole.is_empty() {
            return Err(Stop);
        }
        (self.outcome, self.symptom) = before;
        for link in &mut self.links[first..] {
            link.verdict = link.verdict.min(Verdict::Warn);
        }
        Ok(whole)
    }
}
