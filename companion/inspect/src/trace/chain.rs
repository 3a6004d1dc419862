//! The links that a request passes through.

use serde::Serialize;

use crate::verdict::Verdict;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Listener,
    FilterChain,
    RouteConfig,
    VirtualHost,
    Route,
    Cluster,
    Mirror,
    Endpoint,
    Secret,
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
    pub kind: Kind,
    pub name: String,
    pub verdict: Verdict,
    pub detail: String,
    /// 1 for what belongs to the cluster above it.
    pub depth: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weight: Option<u32>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub virtual_service: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub destination_rule: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub discovery: String,
}

#[derive(Debug, Default)]
pub struct Chain {
    pub links: Vec<Link>,
    pub outcome: Outcome,
}

/// The walk cannot go on; the chain says why.
pub struct Stop;
pub type Step<T> = Result<T, Stop>;

impl Chain {
    pub fn add(
        &mut self,
        kind: Kind,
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
            depth: (kind == Kind::Endpoint).into(),
            weight: None,
            virtual_service: String::new(),
            destination_rule: String::new(),
            discovery: String::new(),
        });
        &mut self.links[index]
    }

    pub fn pass(&mut self, kind: Kind, name: &str, detail: impl Into<String>) -> &mut Link {
        self.add(kind, name, Verdict::Pass, detail)
    }

    pub fn broken<T>(&mut self, kind: Kind, name: &str, why: impl Into<String>) -> Step<T> {
        self.add(kind, name, Verdict::Fail, why);
        Err(Stop)
    }

    pub fn undecided<T>(&mut self, kind: Kind, name: &str, why: impl Into<String>) -> Step<T> {
        self.add(kind, name, Verdict::Unknown, why);
        self.outcome = self.outcome.max(Outcome::Undecided);
        Err(Stop)
    }
}
