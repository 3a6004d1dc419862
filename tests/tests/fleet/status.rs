//! Who is sick?

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use xdscope_sandbox::certificates::unix_now;
use xdscope_sandbox::prometheus::Prometheus;
use xdscope_sandbox::wait;
use xdscope_scenarios::command::xdscope;
use xdscope_scenarios::made_up::{self, Pod};

use crate::run::{Ran, run};

const HEARTBEAT: &str = "xdscope_last_poll_timestamp_seconds";

fn status(prometheus: &Prometheus, flags: &str) -> Result<Ran> {
    run(&format!("status --prometheus {} {flags}", prometheus.address))
}

fn shop(pod: &str) -> Pod {
    Pod::watched(&format!("namespace=shop,pod={pod}"))
}

fn mixed_fleet() -> Vec<Pod> {
    let cart = "cluster_name=outbound|80||cart.shop.svc.cluster.local";
    let mut pods = vec![
        shop("fine-1"),
        Pod::watched("namespace=calm,pod=fine-2"),
        (shop("web-1").has("xdscope_successes_counted", 1))
            .has_at(
                "xdscope_service_calls_total{name=cart.shop.svc.cluster.local,outcome=tls}",
                |now| now,
            )
            .has("xdscope_config_rejected{type=cds}", 1),
        shop("odd;\u{1b}[2J").has(&format!("xdscope_cluster_lost_endpoints{{{cart}}}"), 1),
        shop("frozen").has(HEARTBEAT, unix_now() - 600),
        shop("blind").has("xdscope_check_known{check=fingerprints}", 0),
        shop("quiet-1"),
        Pod::istiod("namespace=istio-system,pod=istiod", 13)
            .has("pilot_xds_rds_reject{node=quiet-1.shop}", 1)
            .has("pilot_xds_rds_reject{node=long-gone.shop}", 1),
        Pod::unwatched("namespace=shop,pod=bare"),
        Pod::unwatched(
            "namespace=shop,pod=way-7d9c8b6f5-x2x4z,gateway_istio_io_managed=istio.io-mesh-controller",
        ),
    ];
    let refusing = "xdscope_listener_rejected{listener=0.0.0.0_80,reason=other}";
    pods.extend((1..=4).map(|number| shop(&format!("api-{number}")).has(refusing, 1)));
    pods
}

#[test]
fn problems_come_worst_first_and_unseen_proxies_are_counted_apart() -> Result<()> {
    let rules = xdscope("prometheus rules --stale-after 15s")?;
    let prometheus = made_up::scrape(mixed_fleet(), unix_now(), "1s", &rules)?;
    let expected = json!([
        ["ServiceFailingTraffic", "cart.shop.svc.cluster.local", 1],
        ["ConfigRejected", "cds", 1],
        ["ListenerRejected", "0.0.0.0_80", 4],
        ["EndpointsLost", "outbound|80||cart.shop.svc.cluster.local", 1],
        ["IstiodConfigRejected", "rds", 1],
        ["Absent", "", 1],
        ["Absent", "Gateway/way", 1],
        ["CheckUnknown", "fingerprints", 1],
        ["Stale", "", 1],
    ]);
    let report = wait::until(120, || {
        let report = status(&prometheus, "-o json")?.json()?;
        let line = |one: &Value| json!([one["problem"], one["resource"], one["count"]]);
        let lines: Value = report["problems"].as_array().into_iter().flatten().map(line).collect();
        ensure!(lines == expected, "{lines}");
        Ok(report)
    })?;
    let counts =
        json!({"total": 13, "healthy": 2, "sick": 7, "absent": 2, "stale": 1, "unknown": 1});
    assert_eq!(report["proxies"], counts);
    assert_eq!(report["problems"][0]["proxies"], json!([{"namespace": "shop", "pod": "web-1"}]));

    let Ran { code, stdout, .. } = status(&prometheus, "")?;
    assert_eq!(code, 1);
    let lines: Vec<&str> =
        stdout.lines().skip_while(|line| !line.contains("ListenerRejected")).collect();
    assert!(lines[1].contains("api-1.shop, api-2.shop, api-3.shop and 1 more"), "{stdout}");
    assert!(lines[2].ends_with("xdscope diagnose pod/api-1 -n shop"), "{stdout}");
    assert!(stdout.contains("xdscope why cart.shop.svc.cluster.local -n shop"), "{stdout}");
    assert!(stdout.contains("xdscope manifest -n shop --target-ref Gateway/way "), "{stdout}");
    assert!(stdout.lines().all(|line| line.chars().count() <= 120), "{stdout}");
    assert!(
        stdout.contains(r"pod/'odd;\u{1b}[2J' -n shop") && !stdout.contains('\u{1b}'),
        "{stdout}"
    );

    let calm = status(&prometheus, "-n calm")?;
    let all_well = "1 proxy: 1 healthy, 0 sick, 0 absent, 0 stale, 0 unknown\n";
    assert_eq!((calm.code, calm.stdout.as_str()), (0, all_well));
    for (flags, complaint) in [("-n shpo", "knows no proxy"), ("--pod-label name", "--pod-label")] {
        let ran = status(&prometheus, flags)?;
        assert!(ran.code == 2 && ran.stderr.contains(complaint), "{ran:?}");
    }
    the_dashboard_opens_on(&prometheus, &report)
}

fn the_dashboard_opens_on(prometheus: &Prometheus, report: &Value) -> Result<()> {
    let dashboard: Value = serde_json::from_str(&xdscope("prometheus dashboard")?)?;
    let table = prometheus.query(dashboard["panels"][1]["targets"][0]["expr"].as_str().unwrap())?;
    let problems = report["problems"].as_array().unwrap();
    // It has a row for the healthy, and none of its own for the absent waypoint.
    assert_eq!(table.0.len(), problems.len(), "{table}");
    for problem in problems.iter().filter(|problem| problem["problem"] != "Absent") {
        let row = table.0.iter().find(|row| problem["problem"] == row.label("problem")).unwrap();
        assert_eq!(problem["resource"], row.label("resource"));
        assert_eq!(problem["count"].as_f64(), Some(row.value));
    }
    Ok(())
}

/// Each case is a cluster of its own, with the stock proxy `web`.
#[test]
fn a_stock_proxy_is_healthy_only_where_its_rejected_route_tables_would_be_seen() -> Result<()> {
    const REJECTED: &str = "pilot_xds_rds_reject{node=web.shop}";
    const TOTAL: &str = "pilot_total_xds_rejects{type=rds}";
    const CHANGED: &str =
        "xdscope_object_changed_timestamp_seconds{kind=virtualservice,name=a.shop}";
    let (now, mut pods) = (unix_now(), Vec::new());
    let web = |cluster| Pod::watched(&format!("cluster={cluster},namespace=shop,pod=web"));
    let istiod =
        |cluster, connections| Pod::istiod(&format!("cluster={cluster},pod=istiod"), connections);
    let long_ago =
        |cluster| istiod(cluster, 1).had(REJECTED, 1).has(REJECTED, 1).had(TOTAL, 2).has(TOTAL, 2);
    let counted =
        ["rds", "eds"].map(|name| format!("xdscope_check_known{{check=config_rejected_{name}}}"));
    pods.extend([web("alone"), web("scraped"), istiod("scraped", 1)]);
    pods.extend([web("other-revision"), istiod("other-revision", 0)]);
    pods.push(web("wider-matcher").has(&counted[0], 1).has(&counted[1], 1));
    let rejected_once = "xdscope_config_last_rejected_timestamp_seconds{type=cds}";
    pods.extend([web("timer-only").has(rejected_once, now + 600), istiod("timer-only", 1)]);
    pods.extend([web("named").has(CHANGED, now - 900), long_ago("named")]);
    pods.extend([web("mended").has(CHANGED, now - 100), long_ago("mended")]);
    pods.extend([web("again").has(CHANGED, now - 100), long_ago("again").has(TOTAL, 3)]);
    let rules = xdscope("prometheus rules --for 1s --rejection-memory 20s")?;
    let prometheus = made_up::scrape(pods, now, "1s", &rules)?;
    for (cluster, code, words) in [
        ("scraped", 0, "1 healthy"),
        ("wider-matcher", 0, "1 healthy"),
        ("mended", 0, "1 healthy"),
        ("timer-only", 0, "notice  ConfigRecentlyRejected"),
        ("alone", 1, "scrape istiod's port 15014"),
        ("other-revision", 1, "1 unknown"),
        ("named", 1, "unseen  IstiodConfigRejected"),
        ("again", 1, "unseen  IstiodConfigRejected"),
    ] {
        wait::until(90, || {
            let ran = status(&prometheus, &format!("--cluster {cluster}"))?;
            ensure!(ran.code == code && ran.stdout.contains(words), "{cluster}: {ran:?}");
            Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn rules_that_are_missing_failing_or_have_no_proxies_never_pass() -> Result<()> {
    let failing =
        r#"groups: [{name: a, rules: [{record: "xdscope:twice", expr: "{pod='web'} * 1"}]}]"#;
    let rules = xdscope("prometheus rules")?;
    let servers = [
        (vec![shop("web")], "", "rules are not loaded"),
        (vec![shop("web")], failing, "the rule xdscope:twice fails"),
        (vec![], &rules, "knows no proxy"),
    ]
    .map(|(pods, rules, complaint)| (made_up::scrape(pods, unix_now(), "1s", rules), complaint));
    for (prometheus, complaint) in servers {
        let prometheus = prometheus?;
        wait::until(90, || {
            let ran = status(&prometheus, "")?;
            assert!(ran.code == 2 && ran.stdout.is_empty(), "{ran:?}");
            ensure!(ran.stderr.contains(complaint), "{ran:?}");
            Ok(())
        })?;
    }
    Ok(())
}
