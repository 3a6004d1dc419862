//! `wait --no-istiod`. Each case is a cluster of its own in one Prometheus.

use std::os::unix::fs::symlink;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use xdscope_sandbox::certificates::unix_now;
use xdscope_sandbox::prometheus::Prometheus;
use xdscope_sandbox::wait;
use xdscope_scenarios::command::{repository, xdscope};
use xdscope_scenarios::made_up::{self, Pod};

use crate::run::{Ran, finish, isolated, run};

const HEARTBEAT: &str = "xdscope_last_poll_timestamp_seconds";
const PRINT: &str = "xdscope_object_fingerprint{kind=virtualservice,name=redis-cache.shop}";
const CHANGED: &str =
    "xdscope_object_changed_timestamp_seconds{kind=virtualservice,name=redis-cache.shop}";
const DEAD_END: &str = "xdscope_route_missing_cluster{cluster_name=v9}";
const OLD: i64 = (1 << 47) + 1;
const NEW: i64 = (1 << 47) + 2;

/// Makes the pods of one case.
struct Cluster {
    name: &'static str,
    edited: i64,
}

impl Cluster {
    fn labels(&self, pod: &str) -> String {
        format!("cluster={},namespace=shop,pod={pod}", self.name)
    }

    fn bystander(&self, pod: &str) -> Pod {
        Pod::watched(&self.labels(pod))
    }

    fn unchanged(&self, pod: &str) -> Pod {
        self.bystander(pod).had(PRINT, OLD).has(PRINT, OLD).has(CHANGED, self.edited - 500)
    }

    fn changed(&self, pod: &str) -> Pod {
        self.unchanged(pod).has(PRINT, NEW).has(CHANGED, self.edited)
    }
}

/// A case's name, its pods, the exit status, and words of the report.
type Case = (&'static str, fn(&Cluster) -> Vec<Pod>, i32, &'static str);

/// In each of these, `web-1` has the new version.
#[rustfmt::skip]
const BESIDE_A_CURRENT_PROXY: &[Case] = &[
    ("all", |c| vec![c.changed("web-2")], 0, "current on 2 of 2 proxies"),
    ("says-so", |_| vec![], 0, "Not checked: whether a stock proxy rejected one route table"),
    ("bystander", |c| vec![c.bystander("db-1")], 1, "cannot vouch for bystander/db-1.shop: shows no sign"),
    ("dead-end", |c| vec![c.changed("web-2").has(DEAD_END, 1)], 1, "leads nowhere, as v9 does not exist"),
    ("old-dead-end", |c| vec![c.changed("web-2").had(DEAD_END, 1).has(DEAD_END, 1)], 0, "2 of 2"),
    ("other-scope", |c| vec![c.changed("web-2").has(PRINT, 7), c.changed("edge").has(PRINT, 8)], 0, "3 of 3"),
    ("outside-inventory", |c| vec![c.bystander("api-1").has(PRINT, NEW).has(CHANGED, c.edited + 1)], 0, "2 of 2"),
    ("new-pod", |c| vec![c.changed("web-2").just_started()], 0, "2 of 2"),
    ("reverted", |c| vec![c.bystander("web-2").had(PRINT, NEW).has(PRINT, NEW).has(CHANGED, 5)], 0, "2 of 2"),
    ("narrowed", |c| vec![c.unchanged("edge").has(PRINT, 0).has(CHANGED, 0)], 0, "removed from narrowed/edge.shop"),
    ("not-installed", |c| vec![Pod::unwatched(&c.labels("db-1")).just_started()], 0, "not waited for"),
    ("old-rejection", |c| vec![c.changed("web-2").has("xdscope_config_last_rejected_timestamp_seconds{type=rds}", c.edited - 9)], 0, "2 of 2"),
    ("behind", |c| vec![c.unchanged("web-2")], 1, "behind/web-2.shop: still runs a version"),
    ("silent-replica", |c| vec![c.bystander("web-2")], 1, "web-2.shop: does not run the version"),
    ("cut-off", |c| vec![c.unchanged("web-2").has("xdscope_channel_up{channel=xds-grpc}", 0)], 1, "xds-grpc is down"),
    ("new-pod-old-version", |c| vec![c.changed("web-2").has(PRINT, OLD).just_started()], 1, "still runs a version"),
    ("new-pod-part", |c| vec![c.changed("web-2").has(PRINT, 7).just_started()], 1, "web-2.shop: does not run the version"),
    ("no-table", |c| vec![c.bystander("api-1").has("xdscope_route_config_missing{route_config=80}", 1).just_started()], 1, "has no route table 80"),
    ("part-rejected", |c| vec![c.changed("web-2").has("xdscope_config_last_rejected_timestamp_seconds{type=lds}", c.edited + 2)], 1, "rejected an update of lds"),
    ("istiod-counted", |c| vec![Pod::bare(&c.labels("istiod")).has("pilot_xds_rds_reject{node=web-1.shop}", 1)], 1, "rejected an update of rds"),
    ("stale", |c| vec![c.bystander("db-1").has(HEARTBEAT, c.edited - 500)], 1, "cannot vouch for stale/db-1.shop"),
    ("unreachable", |c| vec![c.unchanged("edge").unreachable()], 1, "waiting for unreachable/edge.shop"),
    ("blind", |c| vec![c.changed("web-2").has("xdscope_check_known{check=fingerprints}", 0)], 1, "cannot read its config"),
    ("hot-restart", |c| vec![c.changed("web-2").has_at(HEARTBEAT, |now| 2 * now)], 1, "hot restart"),
    ("replica-without", |c| vec![Pod::unwatched(&c.labels("web-2"))], 1, "waiting for replica-without/web-2.shop: does not run xdscope"),
];

#[rustfmt::skip]
const ALONE: &[Case] = &[
    ("no-data", |_| vec![], 1, "knows no proxy"),
    ("no-series", |c| vec![c.bystander("web-1")], 1, "Either the edit was rejected, or it changes nothing"),
    ("no-change", |c| vec![c.unchanged("web-1")], 1, "either the edit was rejected, or it changes nothing"),
    ("new-watcher", |c| vec![c.unchanged("web-1").has(CHANGED, c.edited + 5)], 1, "shows no change"),
    ("earlier-edit", |c| vec![c.changed("web-1").has(CHANGED, c.edited - 1)], 1, "shows no change"),
    ("dropped", |c| vec![c.unchanged("web-1").has(PRINT, 0).has(CHANGED, 0)], 1, "No proxy runs it any more"),
    ("other-kind", |c| vec![c.bystander("web-1").has(&PRINT.replace("virtualservice", "destinationrule"), NEW).has(&CHANGED.replace("virtualservice", "destinationrule"), c.edited)], 1, "seen on no proxy"),
];

/// Returns once the series are in, with the time of the edit.
fn start(cases: &[(&Case, bool)]) -> Result<(Prometheus, i64)> {
    let started = unix_now();
    let edited = started - made_up::HISTORY / 2;
    let mut pods = Vec::new();
    for &(&(name, others, ..), has_current) in cases {
        let cluster = Cluster { name, edited };
        pods.extend(
            others(&cluster).into_iter().chain(has_current.then(|| cluster.changed("web-1"))),
        );
    }
    let prometheus = made_up::scrape(pods, started, "1s", "")?;
    wait::until(60, || {
        let settled = prometheus.query(&format!("{HEARTBEAT} offset 3s >= {started}"))?;
        ensure!(!settled.0.is_empty(), "nothing has been scraped");
        Ok(())
    })?;
    Ok((prometheus, edited))
}

#[test]
fn an_edit_passes_only_when_every_proxy_that_runs_the_object_has_it() -> Result<()> {
    let beside = BESIDE_A_CURRENT_PROXY.iter().map(|case| (case, true));
    let cases: Vec<_> = beside.chain(ALONE.iter().map(|case| (case, false))).collect();
    let (prometheus, edited) = start(&cases)?;
    let wait = |object: &str, flags: &str| {
        let address = prometheus.address;
        run(&format!(
            "wait {object} -n shop --no-istiod --since {edited} --prometheus {address} {flags}"
        ))
    };
    let once = |flags: &str| wait("virtualservice/redis-cache", &format!("--timeout 0s {flags}"));
    for ((name, _, code, words), _) in cases {
        let ran = once(&format!("--cluster {name}"))?;
        assert!(ran.code == *code && ran.stdout.contains(words), "{name}: {ran:?}");
    }
    assert_eq!(wait("dr/redis-cache", "--cluster other-kind")?.code, 0);
    assert_eq!(once("--cluster stale --allow-unknown")?.code, 0);
    let unasked = format!("wait vs/redis-cache -n shop --since {edited} --cluster all");
    let unasked = run(&format!("{unasked} --prometheus {}", prometheus.address))?;
    assert!(unasked.code == 2 && unasked.stderr.contains("--no-istiod"), "{unasked:?}");
    assert_eq!(once("--cluster behind --allow-unknown")?.code, 1);

    let timed_out = wait("vs/redis-cache", "--cluster behind --timeout 5s -o json")?;
    let report = timed_out.json()?;
    assert_eq!((timed_out.code, &report["arrived"]), (1, &json!(false)));
    assert_eq!(
        (&report["counts"]["current"], &report["counts"]["straggler"]),
        (&json!(1), &json!(1))
    );
    assert_eq!(report["proxies"][1]["pod"], "web-2");
    assert_eq!(report["proxies"][1]["standing"], "straggler");

    the_api_server_dates_the_edit(&prometheus, edited)?;
    the_dashboard_marks_the_edit(&prometheus, edited)
}

fn the_api_server_dates_the_edit(prometheus: &Prometheus, edited: i64) -> Result<()> {
    let folder = tempfile::tempdir()?;
    symlink(repository().join("tests/fixtures/kubectl"), folder.path().join("kubectl"))?;
    let wait = || -> Result<Ran> {
        let flags = "--cluster all --no-istiod --timeout 0s -o json";
        let mut command =
            isolated(&format!("wait vs/redis-cache --prometheus {} {flags}", prometheus.address));
        finish(command.env("PATH", format!("{}:/usr/bin:/bin", folder.path().display())))
    };
    let refused = wait()?;
    assert!(refused.code == 2 && refused.stderr.contains("--since"), "{refused:?}");

    let time = |at: i64| xdscope_inspect::wording::time::time(at.cast_unsigned() * 1_000);
    let write = |at, field: &str| json!({"time": time(at), "fieldsV1": {field: {}}});
    // In the last case a patch has removed a field since, and the API server has not dated that.
    let applied = json!({"spec": {"hosts": ["a"], "exportTo": ["."]}});
    let patched = json!({"hosts": ["a"]});
    for (spec_written, spec, code) in
        [(edited, &applied["spec"], 0), (edited + 1, &applied["spec"], 1), (edited, &patched, 1)]
    {
        let writes = [
            write(edited - 90, "f:spec"),
            write(spec_written, "f:spec"),
            write(edited + 30, "f:status"),
        ];
        let metadata = json!({
            "namespace": "shop", "generation": 3, "resourceVersion": "7", "managedFields": writes,
            "annotations": {"kubectl.kubernetes.io/last-applied-configuration": applied.to_string()},
        });
        let object = json!({"metadata": metadata, "spec": spec});
        std::fs::write(folder.path().join("redis-cache"), object.to_string())?;
        let ran = wait()?;
        assert_eq!(
            (ran.code, &ran.json()?["edited"]),
            (code, &json!(time(spec_written))),
            "{ran:?}"
        );
    }
    Ok(())
}

fn the_dashboard_marks_the_edit(prometheus: &Prometheus, edited: i64) -> Result<()> {
    let dashboard: Value = serde_json::from_str(&xdscope("prometheus dashboard")?)?;
    let query = dashboard["annotations"]["list"][0]["expr"].as_str().unwrap();
    let across_edit = format!("{}s", unix_now() - edited);
    let marks = prometheus.query(&query.replace("$__interval", &across_edit))?;
    let mark = marks.0.iter().find(|mark| mark.label("kind") == "destinationrule").unwrap();
    assert_eq!((mark.label("name"), mark.value), ("redis-cache.shop", edited as f64 * 1_000.0));
    let since = prometheus.query(&query.replace("$__interval", "1s"))?;
    assert!(since.0.is_empty(), "nothing has changed since: {since}");
    Ok(())
}

#[test]
fn bad_arguments_are_refused_with_the_way_to_write_them() -> Result<()> {
    let prometheus = Prometheus::start(&[], "")?;
    for (arguments, advice) in [
        ("checkout", "virtualservice/NAME"),
        ("deploy/edge", "authorizationpolicy, backendtlspolicy, destinationrule"),
        ("-f absent.yaml", "cannot read absent.yaml"),
        ("-f /dev/null", "no object that istiod turns into config"),
        ("gateway/edge -n shop --no-istiod --since 5m", "single VirtualService or DestinationRule"),
        ("vs/a\"b", "lower-case letters"),
        ("vs/checkout --since 5m", "--namespace"),
        ("vs/checkout -n shop --since 300", "an age such as 5m"),
        ("vs/checkout -n shop --since 2999-01-01T00:00:00Z", "time zone"),
        ("vs/checkout -n shop --timeout 30", "such as 2m"),
        ("vs/checkout -n shop", "--since"),
    ] {
        let ran = run(&format!("wait {arguments} --prometheus {}", prometheus.address))?;
        assert!(ran.code == 2 && ran.stdout.is_empty() && ran.stderr.contains(advice), "{ran:?}");
    }
    Ok(())
}
