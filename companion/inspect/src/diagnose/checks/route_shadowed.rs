//! Routes that no request can reach, because an earlier one matches all that they do.

use std::collections::HashSet;

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual, diagnose_only};
use crate::judge::Facts;
use crate::judge::routes::shadow;
use crate::proxy::index::ResourceState;
use crate::wording::hints;
use crate::wording::verdict::Verdict;

pub static CHECK: Check = Check {
    core: diagnose_only!("route_shadowed", needs: [], searches: [Listeners, Routes]),
    heading: Heading::Routing,
    title: "every route can be reached",
    fault: "a route can never be reached",
    blame: Blame::Config,
    manual: Manual {
        fails_when: "",
        warns_when: "an earlier route takes every request of a later one that leads elsewhere",
        subjects: "virtual hosts",
    },
    judge,
    healthy: "none is hidden by an earlier one",
    next: |proxy| hints::analyze(proxy, "config_dump?resource=dynamic_route_configs"),
};

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let mut reported = HashSet::new();
    for (state, hidden) in shadow::all(facts.proxy).filter(|(_, hidden)| !hidden.is_harmless()) {
        if hidden.is_certain && state == ResourceState::Static {
            answer.advise("put the narrower route first".to_owned());
        }
        // Istio puts one virtual host into several tables.
        if reported.insert(hidden.account()) {
            let verdict = if hidden.is_certain { Verdict::Warn } else { Verdict::Unknown };
            answer.add(verdict, &hidden.virtual_host, hidden.account());
        }
    }
}
