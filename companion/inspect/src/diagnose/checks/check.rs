//! The shape of a check, and how one is run.

use xdscope_core::coverage::Document;

use super::answer::{Answer, Blame};
use crate::judge::Facts;
use crate::proxy::Proxy;
use crate::wording::hints;
use crate::wording::verdict::Verdict;

/// The part of the report that a check is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heading {
    Proxy,
    ControlChannels,
    Config,
    Certificates,
    Routing,
    Endpoints,
    Traffic,
    Xdscope,
}

impl Heading {
    pub fn name(self) -> &'static str {
        match self {
            Self::Proxy => "proxy",
            Self::ControlChannels => "control channels",
            Self::Config => "config",
            Self::Certificates => "certificates",
            Self::Routing => "routing",
            Self::Endpoints => "endpoints",
            Self::Traffic => "traffic",
            Self::Xdscope => "xdscope",
        }
    }
}

/// A check's row in the table of docs/diagnose.md, in Markdown.
pub struct Manual {
    pub fails_when: &'static str,
    pub warns_when: &'static str,
    pub subjects: &'static str,
}

pub struct Check {
    /// Its id and the documents that it reads. A check that the filter runs too is core's own.
    pub core: &'static xdscope_core::checks::Check,
    pub heading: Heading,
    /// The healthy condition.
    pub title: &'static str,
    /// What is wrong when it warns or fails.
    pub fault: &'static str,
    pub blame: Blame,
    pub manual: Manual,
    /// Adds what it finds in whatever was seen.
    pub judge: fn(&Facts<'_>, &mut Answer),
    /// What the report says when nothing was found, and every document was seen.
    pub healthy: &'static str,
    /// The usual next step when the check does not pass.
    pub next: fn(&Proxy) -> String,
}

impl Check {
    pub fn id(&self) -> &'static str {
        self.core.id.name
    }

    /// Finding nothing is a pass only if the snapshot covers all that the check reads.
    pub fn run(&self, facts: &Facts<'_>) -> Answer {
        let mut answer = Answer::new(self.blame);
        (self.judge)(facts, &mut answer);
        if answer.findings.is_empty() {
            match self.core.documents().find(|document| !facts.proxy.has_whole(*document)) {
                Some(document) => {
                    let (missing, path) = supply(document);
                    answer.unseen(missing, hints::admin(facts.proxy, path));
                }
                None => answer.pass(self.healthy),
            }
        }
        if answer.verdict != Verdict::Pass {
            answer.next.get_or_insert_with(|| (self.next)(facts.proxy));
        }
        answer
    }
}

/// What the report calls a document, and the admin path that gives it.
fn supply(document: Document) -> (&'static str, &'static str) {
    match document {
        Document::Bootstrap => ("the bootstrap", "config_dump"),
        Document::Stats => ("/stats", "stats"),
        Document::Listeners | Document::Routes => ("the listeners and routes", "config_dump"),
        Document::ListenerStates => ("the listeners' states", "config_dump"),
        Document::Clusters => ("the clusters", "config_dump"),
        Document::WarmingClusters => ("warming clusters", "config_dump"),
        Document::Endpoints => ("the endpoints", "clusters"),
        Document::Secrets => ("the dump's secrets, or /certs", "certs"),
        Document::WarmingSecrets => ("warming secrets", "config_dump"),
        Document::ServedCertificates => ("the certificates in use", "certs"),
    }
}

/// Core's part of a check that only `diagnose` runs, from its id and the documents that it
/// needs whole and that it searches.
macro_rules! diagnose_only {
    ($id:literal, needs: [$($needs:ident),*], searches: [$($searches:ident),*]) => {
        &xdscope_core::checks::Check {
            id: xdscope_core::checks::CheckId::new($id),
            needs: &[$(xdscope_core::coverage::Document::$needs),*],
            searches: &[$(xdscope_core::coverage::Document::$searches),*],
            export: None,
        }
    };
}
pub(super) use diagnose_only;
