//! Routes that a control plane could not build, and replaced with a fixed error.

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual, diagnose_only};
use crate::judge::Facts;
use crate::judge::routes::stand_in::{self, StandIn};
use crate::judge::routes::tables;
use crate::proxy::index::{Resource, ResourceState};
use crate::wording::hints;
use crate::wording::verdict::Verdict;

pub static CHECK: Check = Check {
    core: diagnose_only!("route_stand_in", needs: [], searches: [Listeners, Routes]),
    heading: Heading::Routing,
    title: "no route was replaced with an error",
    fault: "a route was replaced with an error",
    blame: Blame::Config,
    manual: Manual {
        fails_when: "a control plane answers a route with its stand-in 500 or 503, or a gateway port with its stand-in 404",
        warns_when: "a bare 500 or 503 from RDS may be one",
        subjects: "virtual hosts",
    },
    judge,
    healthy: "none is a control plane's stand-in",
    next: |proxy| hints::analyze(proxy, "config_dump?resource=dynamic_route_configs"),
};

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let may_have_one = |table: &Resource<'_>| {
        table.entry.mentions_key("direct_response") || table.mentions("blackhole:")
    };
    for (table, host) in tables::virtual_hosts(facts.proxy.index(), may_have_one) {
        let host = host.object();
        let name = host.get("name").text();
        if let Some(StandIn { status, cause, .. }) = stand_in::of_host(&host) {
            let message =
                format!("route config {} answers every request with {status}: {cause}", table.name);
            answer.add(Verdict::Fail, &name, message);
            continue;
        }
        for (position, route) in host.get("routes").items().map(|route| route.object()).enumerate()
        {
            if let Some(StandIn { status, cause, is_certain }) = stand_in::of(&route, &host)
                // An inline table is written by hand, or is a fallback behind a health check.
                && (is_certain || table.state == ResourceState::Active)
            {
                let route = tables::describe(position + 1, &route);
                let verdict = if is_certain { Verdict::Fail } else { Verdict::Warn };
                answer.add(verdict, &name, format!("{route} of {name} answers {status}: {cause}"));
            }
        }
    }
}
