//! Routes that no request can reach, because an earlier one matches all that they do.

use std::collections::HashSet;

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual, diagnose_only};
use crate::judge::Facts;
use crate::judge::routes::{shadow, tables};
use crate::proxy::index::ResourceState;
use crate::redact::hidden::OBSTACLE;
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
    // Most of a mesh's virtual hosts have one route, and the snapshot already knows which.
    let snapshot = &facts.proxy.snapshot;
    let tables = snapshot.route_configs.iter().chain(&snapshot.static_route_configs).flatten();
    let crowded =
        tables.filter(|table| table.virtual_hosts.iter().any(|host| host.routes.len() > 1));
    let crowded: HashSet<&str> = crowded.map(|table| table.name.as_str()).collect();
    let mut reported = HashSet::new();
    for (table, host) in
        tables::virtual_hosts(facts.proxy.index(), |table| crowded.contains(table.name))
    {
        for hidden in shadow::hidden(host).iter().filter(|hidden| !hidden.is_harmless()) {
            let name = host.get("name").text();
            let later = tables::describe(hidden.position, &hidden.route);
            let earlier = tables::describe(hidden.by_position, &hidden.by);
            let (verdict, finding) = match hidden.is_certain {
                true => (
                    Verdict::Warn,
                    format!(
                        "is never reached: {earlier} comes first, and matches all that it does"
                    ),
                ),
                false => (Verdict::Unknown, format!("may lie behind {earlier}, by {OBSTACLE}")),
            };
            if hidden.is_certain && table.state == ResourceState::Static {
                answer.advise("put the narrower route first".to_owned());
            }
            let message = format!("{later} of {name} {finding}");
            // Istio puts one virtual host into several tables.
            if reported.insert(message.clone()) {
                answer.add(verdict, &name, message);
            }
        }
    }
}
