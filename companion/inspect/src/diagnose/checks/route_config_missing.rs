//! Listeners that went active without their route table.

use xdscope_core::checks::route_config_missing::{self, MissingRouteConfig};
use xdscope_core::coverage::Document;
use xdscope_core::label_values::ConfigType;

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual};
use crate::judge::routes::existence::{self, Existence};
use crate::judge::{Facts, rejections};
use crate::wording::hints;
use crate::wording::verdict::Verdict;

pub static CHECK: Check = Check {
    core: &route_config_missing::CHECK,
    heading: Heading::Routing,
    title: "every listener has its route config",
    fault: "a listener lacks its route config",
    blame: Blame::ControlPlane,
    manual: Manual {
        fails_when: "an active listener's RDS table is absent",
        warns_when: "",
        subjects: "route configs",
    },
    judge,
    healthy: "none is missing",
    next: |proxy| hints::log(proxy, "RouteConfiguration"),
};

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let proxy = facts.proxy;
    if !facts.proxy.has_whole(Document::Routes) {
        return;
    }
    for MissingRouteConfig { listener, route_config: name } in
        route_config_missing::find(&proxy.snapshot)
    {
        let (verdict, state) = match existence::of_table(proxy, name) {
            Existence::Unseen => (Verdict::Unknown, "is not among the files"),
            _ => (Verdict::Fail, "never came or was rejected, so every request gets 404"),
        };
        answer.add(verdict, name, format!("route config {name} of {listener} {state}"));
    }
    if answer.verdict == Verdict::Unknown {
        answer.advise(hints::admin(proxy, "config_dump"));
    }
    if rejections::of(proxy, ConfigType::Rds).is_some() {
        answer.blame = Blame::Config;
    }
}
