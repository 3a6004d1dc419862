//! Values that the command would refuse as flags.

use anyhow::Result;
use xdscope_scenarios::command::stderr;

use crate::helm::Chart;

#[test]
fn wrong_values_are_refused_by_name() -> Result<()> {
    let chart = Chart::write("")?;
    let other_image = format!("module: {{url: 'oci://r.io/x@sha256:{}'}}", "0".repeat(64));
    for (values, said) in [
        ("setings: {}", "setings"),
        ("settings: {pollInterval: 5s}", "pollInterval"),
        ("settings: {poll_interval: 5}", "poll_interval"),
        ("settings: {poll_interval: 6m}", "from 1s to 5m"),
        ("settings: {poll_interval: 999ms}", "from 1s to 5m"),
        ("{settings: {poll_interval: 41s}, rules: {enabled: true}}", "--stale-after"),
        ("settings: {traffic: on}", "traffic"),
        ("settings: {max_series: 0}", "max_series"),
        ("settings: {max_series: null}", "max_series"),
        ("settings: {rotation_overdue_ratio: '1.5'}", "rotation_overdue_ratio"),
        ("scope: {meshWide: true}", "all, failures or off"),
        ("scope: {namespace: istio-system}", "scope.meshWide=true"),
        ("scope: {meshWide: true, namespace: shop}", "keep one"),
        ("scope: {gateway: edge, labels: {a: b}}", "leave out scope.labels"),
        ("scope: {labels: {version: 1.10}}", "version"),
        ("scope: {labels: {app: 'w*'}}", "app"),
        ("revision: '1.31'", "revision"),
        ("installId: 'a\"b'", "installId"),
        ("module: {url: /etc/xdscope.wasm}", "url"),
        ("module: {url: 'https://me:pw@example.com/m'}", "url"),
        (&other_image, "another image"),
        ("alertmanagerConfig: {enabled: true, receiver: {webhookConfigs: []}}", "no name"),
    ] {
        let output = chart.template("", values)?.output()?;
        assert!(!output.status.success(), "{values} was accepted");
        assert!(stderr(&output).contains(said), "{values} gave: {}", stderr(&output));
    }
    chart.render("", "{settings: {poll_interval: 40s}, rules: {enabled: true}}").map(drop)
}
