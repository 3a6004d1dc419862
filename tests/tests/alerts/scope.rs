//! Which proxies are expected to run xdscope.

use anyhow::Result;
use xdscope_scenarios::command::{command, stderr, xdscope_yaml};

use crate::promtool::{ONE, SCRAPES, Timeline, firing};

/// Of proxies that lack xdscope, these flags must report those named, as `namespace/pod`.
fn absent_under(flags: &str, expected: &[&str]) -> Result<()> {
    let mut timeline = Timeline::new(SCRAPES[0], 10);
    let reporting = timeline.proxy("web-0");
    timeline.add(&reporting, "envoy_server_live{app_kubernetes_io_name=web}", ONE);
    timeline.add("namespace=shop,pod=web-1", "envoy_server_live{app_kubernetes_io_name=web}", ONE);
    timeline.add("namespace=shop,pod=cart-0", "istio_build{component=proxy}", ONE);
    timeline.add(
        "namespace=bank,pod=web-0",
        "envoy_server_uptime{app_kubernetes_io_name=web}",
        Some,
    );
    timeline.add("namespace=shop,pod=istiod", "istio_build{component=pilot}", ONE);
    timeline.add("namespace=shop,pod=no-proxy", "up{job=pods}", ONE);
    timeline.add("namespace=shop,pod=starting", "envoy_server_live", |minute| {
        (minute > 6).then_some(1)
    });
    let alert = |proxy: &&str| {
        firing("Absent", "warning", &format!("namespace={}", proxy.replace('/', ",pod=")))
    };
    timeline.expect(10, &expected.iter().map(alert).collect::<Vec<_>>());
    timeline.check(flags)
}

#[test]
fn absence_is_limited_to_the_scope() -> Result<()> {
    absent_under("--mesh-wide", &["shop/web-1", "shop/cart-0", "bank/web-0"])?;
    absent_under("-n bank", &["bank/web-0"])?;
    absent_under("-n shop -l app.kubernetes.io/name=web", &["shop/web-1"])?;
    absent_under("--mesh-wide -l app.kubernetes.io/name=web", &["shop/web-1", "bank/web-0"])?;
    // On a series, an empty label is the same as none.
    absent_under("-n shop -l canary=", &[])
}

#[test]
fn with_no_scope_absence_is_limited_to_namespaces_that_report_and_that_is_said() -> Result<()> {
    let said = stderr(&command("prometheus rules").output()?);
    assert!(said.contains("only namespaces where some proxy has reported xdscope"), "{said}");
    absent_under("", &["shop/web-1", "shop/cart-0"])
}

#[test]
fn the_pod_monitor_of_the_same_scope_is_enough_to_tell_absence() -> Result<()> {
    let mut timeline = Timeline::new(SCRAPES[1], 10);
    for (pod, app, up) in [("web-0", "web", 1), ("web-1", "web", 0), ("cart-0", "cart", 1)] {
        let monitor = xdscope_yaml(&format!("prometheus podmonitor -n shop -l app={app}"))?;
        let job = &monitor["spec"]["podMetricsEndpoints"][0]["relabelings"][0]["replacement"];
        let target = format!("namespace=shop,pod={pod},job={}", job.as_str().unwrap());
        timeline.add(&target, "up", |_| Some(up));
    }
    timeline.expect(10, &[firing("Absent", "warning", "namespace=shop,pod=web-0")]);
    timeline.check("-n shop -l app=web")
}

#[test]
fn one_failed_download_is_warned_of_for_as_long_as_xdscope_is_absent() -> Result<()> {
    let mut timeline = Timeline::new(SCRAPES[0], 30);
    let target = "namespace=shop,pod=web";
    timeline.add(target, "envoy_server_uptime", |minute| Some(minute * 60 + 1));
    timeline.add(target, "istio_agent_wasm_remote_fetch_count{result=download_failure}", ONE);
    let download =
        firing("ModuleDownloadFailed", "warning", &format!("{target},resource=download_failure"));
    timeline.expect(3, std::slice::from_ref(&download));
    timeline.expect(30, &[download, firing("Absent", "warning", target)]);
    timeline.check("-n shop")
}
