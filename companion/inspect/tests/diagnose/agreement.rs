//! Holds what `trace` and `diff` say of each resource against what `diagnose` says. Every proxy
//! that the other tests make up passes through here too.

use std::collections::BTreeSet;

use clap::{Args as _, FromArgMatches as _};
use serde_json::{Value, json};
use xdscope_inspect::diagnose::checks::*;
use xdscope_inspect::diff;
use xdscope_inspect::fetch::{self, Need, SourceOptions};
use xdscope_inspect::proxy::Proxy;
use xdscope_inspect::proxy::index::ResourceKind;
use xdscope_inspect::trace::{self, Request, RequestOptions};
use xdscope_inspect::wording::verdict::Verdict;

use crate::outcome::report;
use crate::proxy::folder;

/// A check, and the words in which a link of some kind names the fault that the check looks for.
static TRACED: [(&Check, &str, &str); 9] = [
    (&secret_rejected::CHECK, "secret", "rejected"),
    (&secret_expiry::CHECK, "secret", "expired"),
    (&secret_not_before::CHECK, "secret", "not yet valid"),
    (&trust_roots::CHECK, "secret", "not among the mesh's roots"),
    (&listener_rejected::CHECK, "listener", "was rejected"),
    (&route_config_missing::CHECK, "route_config", "never came"),
    (&route_missing_cluster::CHECK, "cluster", "so its traffic fails"),
    (&cluster_panic::CHECK, "endpoints", "panic mode"),
    (&cluster_lost_endpoints::CHECK, "endpoints", "none is healthy"),
];

/// A request to each listener, for each host and path that any route names.
fn requests(proxy: &Proxy) -> Vec<Request> {
    let mut targets = BTreeSet::from(["example.com:80/".to_owned()]);
    for table in proxy.index().active(ResourceKind::RouteConfig) {
        for host in table.body.get("virtual_hosts").items() {
            let domain =
                host.get("domains").items().next().unwrap_or_default().text().replace('*', "any");
            let paths =
                host.get("routes").items().map(|route| route.get("match").get("prefix").text());
            targets.extend(paths.map(|path| format!("{domain}{path}")));
        }
    }
    let mut requests = Vec::new();
    for listener in proxy.index().active(ResourceKind::Listener) {
        let options = RequestOptions { listener: Some(listener.name.into()), ..Default::default() };
        let urls =
            targets.iter().flat_map(|to| ["http", "https"].map(|way| format!("{way}://{to}")));
        requests.extend(urls.filter_map(|url| Request::new(&url, options.clone()).ok()));
    }
    requests
}

/// Each link of each trace. What is said of all a cluster's endpoints goes under its name.
pub fn links(proxy: &Proxy) -> BTreeSet<(String, String, Verdict, String)> {
    let mut links = BTreeSet::new();
    for request in requests(proxy) {
        let mut cluster = String::new();
        for link in trace::trace(proxy, &[], &request).links {
            let (mut kind, mut name) = (json!(link.kind).as_str().unwrap().to_owned(), link.name);
            match kind.as_str() {
                "cluster" => cluster.clone_from(&name),
                "endpoint" if name.is_empty() => {
                    (kind, name) = ("endpoints".into(), cluster.clone())
                }
                _ => {}
            }
            links.insert((kind, name, link.verdict, link.detail));
        }
    }
    links
}

/// Against a proxy that has nothing, `diff` lists every resource with what it knows of it.
fn remarks(proxy: &Proxy) -> Vec<diff::Change> {
    let section = |name| json!({"@type": format!("envoy.admin.v3.{name}ConfigDump")});
    let empty = json!({"configs": Value::from_iter(["Listeners", "Secrets"].map(section))});
    diff::compare(proxy, &fetch::from_bytes(empty.to_string().as_bytes()).proxies[0]).changes
}

/// Returns the checks whose faults were compared.
#[track_caller]
pub fn assert_agreed(proxy: &mut Proxy) -> BTreeSet<&'static str> {
    let (links, changes) = (links(proxy), remarks(proxy));
    let report = report(proxy);
    let diagnosed = |check: &Check, name: &str| {
        let findings = report.answer(check).findings.iter();
        findings.filter(|one| one.subject.as_deref() == Some(name)).map(|one| one.verdict).max()
    };
    let mut compared = BTreeSet::new();
    for (kind, name, verdict, detail) in &links {
        let of_kind = || TRACED.iter().filter(|(_, of, _)| of == kind);
        let place = format!(
            "{}: {kind} {name}, which trace finds {verdict:?} ({detail})",
            report.proxy.label
        );
        for (check, ..) in of_kind().filter(|(.., words)| detail.contains(words)) {
            let found = diagnosed(check, name).max(diagnosed(&warming::CHECK, name));
            assert!(
                found >= Some(*verdict.min(&Verdict::Warn)),
                "{place}: {} finds {found:?}",
                check.id()
            );
            compared.insert(check.id());
        }
        // A link gives only the worst of a resource's faults, and a fallback keeps it whole.
        for (check, _, words) in
            of_kind().filter(|(check, ..)| diagnosed(check, name) == Some(Verdict::Fail))
        {
            let is_warned =
                *verdict == Verdict::Warn && detail.contains(words) && words.contains("rejected");
            assert!(*verdict == Verdict::Fail || is_warned, "{place}: {} fails it", check.id());
        }
        // `diagnose` has no verdict on one request's host, or on a secret that was cut from a dump.
        let is_traces_own =
            detail.contains("does not cover") || detail.contains("does not have it");
        if kind == "secret" && *verdict == Verdict::Warn && !is_traces_own {
            let mut all = ALL.iter().filter(|check| check.heading == Heading::Certificates);
            assert!(all.any(|check| diagnosed(check, name) >= Some(Verdict::Warn)), "{place}");
        }
    }
    for change in changes {
        let check = match change.kind {
            ResourceKind::Secret => &secret_rejected::CHECK,
            _ => &listener_rejected::CHECK,
        };
        let is_rejected = change.remark.as_ref().is_some_and(|remark| remark.contains("rejected"));
        assert_eq!(
            is_rejected,
            diagnosed(check, &change.name) == Some(Verdict::Fail),
            "{change:?}"
        );
    }
    compared
}

#[test]
fn the_commands_agree_about_every_resource_of_every_saved_proxy() {
    let defaults =
        SourceOptions::augment_args(clap::Command::new("test")).get_matches_from(["test"]);
    let options = SourceOptions::from_arg_matches(&defaults).unwrap();
    let mut saved = fetch::gather(&[folder("saved").display().to_string()], &options, Need::Trace);
    assert!(saved.errors.is_empty() && saved.proxies.len() > 20, "{:?}", saved.errors);
    let compared: BTreeSet<_> = saved.proxies.iter_mut().flat_map(assert_agreed).collect();
    for check in [&secret_rejected::CHECK, &route_missing_cluster::CHECK, &cluster_panic::CHECK] {
        assert!(compared.contains(check.id()), "no trace met a fault of {}", check.id());
    }
}
