//! The chart renders what the command prints.

use anyhow::{Context as _, Result, ensure};
use serde_json::{Value, json};
use xdscope_console::yaml;
use xdscope_monitor::alertmanager::{self, Spelling};
use xdscope_monitor::settings::AlertSettings;
use xdscope_scenarios::command::succeed;

use crate::helm::Chart;

/// Requires the objects that Helm renders to be those of these commands, in any order.
fn ensure_equal(chart: &Chart, rendered: &[Value], commands: &[String]) -> Result<()> {
    ensure!(rendered.len() == commands.len(), "{} objects were rendered", rendered.len());
    for command in commands {
        let printed = yaml::parse_all(&succeed(&mut chart.xdscope(command))?)?.swap_remove(0);
        let of_the_chart = rendered.iter().find(|object| object["kind"] == printed["kind"]);
        let difference = first_difference(of_the_chart.context(command.clone())?, &printed);
        ensure!(difference.is_none(), "against `{command}`: {difference:?}");
    }
    Ok(())
}

/// The path to it and the start of both values, as a whole object can be a megabyte.
fn first_difference(left: &Value, right: &Value) -> Option<String> {
    let inside = |key: &dyn std::fmt::Display, left, right| {
        first_difference(left, right).map(|rest| format!("/{key}{rest}"))
    };
    match (left, right) {
        _ if left == right => None,
        (Value::Object(ours), Value::Object(theirs)) if ours.len() == theirs.len() => {
            ours.iter().find_map(|(key, value)| inside(key, value, &right[key]))
        }
        (Value::Array(ours), Value::Array(theirs)) if ours.len() == theirs.len() => {
            ours.iter().enumerate().find_map(|(index, value)| inside(&index, value, &right[index]))
        }
        _ => Some(format!(": {:.400} is not {:.400}", left.to_string(), right.to_string())),
    }
}

#[test]
fn the_envoy_filter_is_the_commands_for_every_kind_of_value() -> Result<()> {
    let chart = Chart::write("")?;
    let https = "https://example.com/x.wasm?a=1&b=%22";
    for (values, flags) in [
        ("", "-n shop --inline".to_owned()),
        (
            "settings: {traffic: off, inventory: off}",
            "-n shop --inline --traffic off --inventory off".into(),
        ),
        (&format!("module: {{url: '{https}'}}"), format!("-n shop --module-url {https}")),
        (
            "{module: {url: 'oci://r.io/x:1'}, scope: {meshWide: true}, settings: {traffic: failures}}",
            "--mesh-wide --module-url oci://r.io/x:1 --traffic failures".into(),
        ),
        (
            "{scope: {labels: {version: '1.0', app.kubernetes.io/name: web, a: 'no', a-b: ''}}, revision: '131'}",
            "-n shop --inline -l version=1.0,app.kubernetes.io/name=web,a=no,a-b= --revision 131"
                .into(),
        ),
        (
            "{scope: {namespace: '2048'}, revision: canary, installId: again}",
            "-n 2048 --inline --revision canary --install-id again".into(),
        ),
        (
            "{scope: {rootNamespace: shop, labels: {app: web}}, olderProxies: none}",
            "-n shop --root-namespace shop -l app=web --inline --older-proxies none".into(),
        ),
        ("olderProxies: all", "-n shop --inline --older-proxies all".into()),
        ("scope: {gateway: edge}", "-n shop --inline --target-ref Gateway/edge".into()),
        (
            "{scope: {gateway: edge, namespace: istio-system}, olderProxies: all}",
            "-n istio-system --inline --target-ref Gateway/edge --older-proxies all".into(),
        ),
        (
            r#"settings: {poll_interval: 2m, inventory: '{{.x}}"<@ID@\*', max_series: 20000,
                rotation_overdue_ratio: 0.9, max_fetch_kib: 64, admin_cluster: é}"#,
            r#"-n shop --inline --poll-interval 2m --inventory {{.x}}"<@ID@\* --max-series 20000
                --rotation-overdue-ratio 0.9 --max-fetch-kib 64 --admin-cluster é"#
                .into(),
        ),
    ] {
        ensure_equal(&chart, &chart.render("", values)?, &[format!("manifest {flags}")])?;
    }
    let set = "--set settings.rotation_overdue_ratio=0.8,settings.poll_interval=1500ms,settings.traffic=off";
    let flags = "--rotation-overdue-ratio 0.8 --poll-interval 1500ms --traffic off";
    ensure_equal(&chart, &chart.render(set, "")?, &[format!("manifest -n shop --inline {flags}")])
}

#[test]
fn the_monitoring_objects_are_the_commands_in_every_scope() -> Result<()> {
    let chart = Chart::write(
        "{poll_interval: 1m, traffic: failures, alerts: {namespace_label: ns, keep_labels: [team], for: 3m}}",
    )?;
    let gateway = "-n shop -l gateway.networking.k8s.io/gateway-name=edge";
    for (scope, installed, scraped, namespace) in [
        (json!({}), "-n shop", "", "shop"),
        (json!({"meshWide": true}), "--mesh-wide", "", "istio-system"),
        (
            json!({"labels": {"app": "web", "a.io/b": "c"}}),
            "-n shop -l app=web,a.io/b=c",
            "",
            "shop",
        ),
        (json!({"labels": {"2nd": "x"}}), "-n shop -l 2nd=x", "", "shop"),
        (json!({"gateway": "edge"}), "-n shop --target-ref edge", gateway, "shop"),
    ] {
        let scraped = if scraped.is_empty() { installed } else { scraped };
        let enabled = json!({"enabled": true, "labels": {"release": "kps"}});
        let mut values = json!({"scope": scope, "revision": "canary", "rules": enabled});
        values["rules"]["runbookUrl"] = r#"https://wiki/a?b=c&"\"#.into();
        for object in ["podMonitor", "alertmanagerConfig", "dashboard"] {
            values[object] = enabled.clone();
        }
        let labelled = "--config settings.yaml --object-label release=kps";
        let unscoped = format!("{labelled} --object-namespace {namespace}");
        let commands = [
            format!("manifest {installed} --inline --revision canary --config settings.yaml"),
            format!(
                r#"prometheus rules {scraped} {labelled} --kind prometheusrule --runbook-url https://wiki/a?b=c&"\"#
            ),
            format!("prometheus podmonitor {scraped} {labelled}"),
            format!("prometheus alertmanager --kind alertmanagerconfig {unscoped}"),
            format!("prometheus dashboard --kind configmap {unscoped}"),
        ];
        ensure_equal(&chart, &chart.render("", &values.to_string())?, &commands)?;
    }
    Ok(())
}

#[test]
fn monitoring_objects_can_live_in_another_namespace_and_expect_no_scope() -> Result<()> {
    let chart = Chart::write("")?;
    let values = "{rules: {enabled: true, scoped: false, namespace: ops}, podMonitor: {enabled: true, namespace: ops}}";
    let commands = [
        "manifest -n shop --inline",
        "prometheus rules --kind prometheusrule --object-namespace ops",
        "prometheus podmonitor -n shop --object-namespace ops",
    ];
    ensure_equal(&chart, &chart.render("", values)?, &commands.map(str::to_owned))
}

#[test]
fn alerts_are_routed_only_to_a_receiver_that_was_given() -> Result<()> {
    let chart = Chart::write("")?;
    let spec = |values: Value| -> Result<Value> {
        let values = json!({"alertmanagerConfig": values}).to_string();
        Ok(chart.render("-s templates/alertmanagerconfig.yaml", &values)?[0]["spec"].take())
    };
    assert!(spec(json!({"enabled": true}))?.get("route").is_none());

    let receiver = json!({"name": "on-call", "slackConfigs": [{"text": "{{ .CommonLabels }}"}]});
    let routed = spec(json!({"enabled": true, "receiver": receiver}))?;
    assert_eq!(routed["receivers"], json!([receiver]));
    assert_eq!(routed["route"]["receiver"], "on-call");
    let routes = alertmanager::routes(&AlertSettings::default().proxy(), Spelling::Operator);
    assert_eq!(routed["route"]["routes"], routes);
    Ok(())
}

#[test]
fn escaped_output_survives_the_templates_of_a_users_own_chart() -> Result<()> {
    let chart = Chart::write("")?;
    let render = |arguments: &str| {
        let text = succeed(&mut chart.xdscope(arguments))?;
        std::fs::write(chart.folder().join("chart/templates/mine.yaml"), text)?;
        chart.render("-s templates/mine.yaml", "")
    };
    for what in ["rules -n shop --kind prometheusrule", "dashboard --kind configmap"] {
        let plain = format!("prometheus {what}");
        ensure_equal(
            &chart,
            &render(&format!("{plain} --escape-for-helm"))?,
            std::slice::from_ref(&plain),
        )?;
        assert!(render(&plain).is_err(), "`{plain}` needs no escaping");
    }
    Ok(())
}
