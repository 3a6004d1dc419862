//! Flags, and the `alerts:` section of the settings file.

use std::process::Command;

use anyhow::Result;
use tempfile::NamedTempFile;
use xdscope_scenarios::command::{command, refusal, succeed, xdscope, xdscope_yaml};

use crate::faults::{ELAPSED, FIRING};
use crate::promtool::{BEATING, HEARTBEAT, SCRAPES, Timeline, firing, promtool, run};

fn file(text: &str) -> Result<NamedTempFile> {
    let file = NamedTempFile::new()?;
    std::fs::write(&file, text)?;
    Ok(file)
}

fn rules_with(config: &NamedTempFile, flags: &str) -> Command {
    let mut command = command(&format!("prometheus rules {flags} --config"));
    command.arg(config.path());
    command
}

#[test]
fn promtool_accepts_the_rules_under_unusual_settings() -> Result<()> {
    for flags in [
        "",
        "--mesh-wide -l 9lives=x,a.b/c-d=1.0 --for 0s --shrink-ratio 1e-7 --expiry-warning 3650d",
        "-n 007 --namespace-label on --pod-label by --runbook-url https://wiki.example/a?b='\"<c>\\$1",
        "--namespace-label cluster --keep-labels team,pod,team --for 20m --failure-window 1h",
        "--groups traffic --traffic-source istio --services inbound:a.b=off,*.example.com/for=5m",
        "-n no -l offset=null --namespace-label job --pod-label instance --fleet-proxies 1",
    ] {
        let rules = file(&xdscope(&format!("prometheus rules {flags}"))?)?;
        let said = run(promtool().args(["check", "rules"]).arg(rules.path()))?;
        assert!(said.contains("SUCCESS") && !said.contains("duplicate"), "{flags}: {said}");
    }
    Ok(())
}

#[test]
fn other_label_names_and_thresholds_take_effect() -> Result<()> {
    let mut timeline = Timeline::new(SCRAPES[0], FIRING);
    let target = "kubernetes_namespace=shop,pod_name=web";
    timeline.add(target, HEARTBEAT, BEATING);
    timeline.add(target, "xdscope_channel_down_seconds{channel=xds-grpc}", ELAPSED);
    let warning = firing("ChannelDown", "warning", "kubernetes_namespace=shop");
    let alerts = "group without (alertstate, problem) (ALERTS)";
    timeline.expect_among(alerts, 20, &[]);
    timeline.expect_among(alerts, 21, &[warning]);
    timeline.check(
        "--namespace-label kubernetes_namespace --pod-label pod_name --channel-down 10m --for 1m",
    )
}

#[test]
fn every_setting_changes_the_rules_and_is_the_same_as_a_flag_or_a_key() -> Result<()> {
    let stock = xdscope("prometheus rules")?;
    for key in xdscope_monitor::settings::KEYS.iter() {
        let value = match key.default.as_str() {
            _ if key.name == "groups" => "config",
            _ if key.name == "services" => "pay=off",
            "xdscope" => "istio",
            "0.5" | "0.05" | "0.2" => "0.25",
            count if count.parse::<u32>().is_ok() => "77",
            duration
                if humantime::parse_duration(duration).is_ok() && key.name == "expiry_warning" =>
            {
                "3d"
            }
            duration if humantime::parse_duration(duration).is_ok() => "200s",
            _ => "other",
        };
        let by_flag =
            xdscope(&format!("prometheus rules --{} {value}", key.name.replace('_', "-")))?;
        let config = file(&format!("alerts:\n  {}: {value}\n", key.name))?;
        assert_ne!(by_flag, stock, "{}", key.name);
        assert_eq!(by_flag, succeed(&mut rules_with(&config, ""))?, "{}", key.name);
    }
    Ok(())
}

#[test]
fn a_flag_overrides_the_file_and_a_slow_poll_stretches_the_heartbeat() -> Result<()> {
    let config = file("poll_interval: 5m\nalerts: {fleetProxies: 9, for: 1m}")?;
    let expected = xdscope("prometheus rules --fleet-proxies 3 --for 1m --stale-after 15m")?;
    assert_eq!(succeed(&mut rules_with(&config, "--fleet-proxies 3"))?, expected);
    Ok(())
}

#[test]
fn a_services_thresholds_can_be_a_mapping_in_the_file() -> Result<()> {
    let config =
        file("alerts:\n  groups: [traffic]\n  services: {pay: {failed_share: 0.5}, old: off}")?;
    let expected =
        xdscope("prometheus rules --groups traffic --services pay/failed_share=0.5,old=off")?;
    assert_eq!(succeed(&mut rules_with(&config, ""))?, expected);
    assert!(!expected.contains("XdscopeStale") && !expected.contains("runbook_url"));
    Ok(())
}

#[test]
fn a_prometheus_rule_holds_the_same_groups() -> Result<()> {
    let object = xdscope_yaml(
        "prometheus rules -n shop --kind PrometheusRule --object-namespace monitoring --object-label release=1.0",
    )?;
    assert_eq!(object["kind"], "PrometheusRule");
    assert_eq!(object["metadata"]["name"], "xdscope-shop");
    assert_eq!(object["metadata"]["namespace"], "monitoring");
    assert_eq!(object["metadata"]["labels"]["release"], "1.0");
    assert_eq!(object["spec"], xdscope_yaml("prometheus rules -n shop")?);
    Ok(())
}

#[test]
fn bad_flags_are_refused_by_name() -> Result<()> {
    for (arguments, message) in [
        ("rules --for 5", "--for cannot be \"5\"; use whole seconds"),
        ("rules --for 1500ms", "--for cannot be"),
        ("rules --warming 0s", "--warming cannot be \"0s\"; use 1s or more"),
        ("rules --fleet-proxies -1", "--fleet-proxies cannot be \"-1\"; use a whole number"),
        ("rules --shrink-ratio NaN", "--shrink-ratio cannot be"),
        ("rules --pod-label pod)or(up", "--pod-label cannot be"),
        ("rules --pod-label inf", "--pod-label cannot be"),
        ("rules --pod-label name", "have a label of that name"),
        ("rules --pod-label namespace", "are both \"namespace\""),
        ("rules --runbook-url http://a/{{.Value}}", "--runbook-url cannot be"),
        ("rules --keep-labels team,1st", "--keep-labels cannot be"),
        ("rules --keep-labels reason", "have a label of that name"),
        ("rules --groups traffik", "use some of watcher"),
        ("rules --services pay", "use SERVICE=off"),
        ("rules --services pay/failed_share=5%", "use a number between 0 and 1"),
        ("rules --services a\"b=off", "use SERVICE=off"),
        ("rules --failure-rate 0", "use a number above 0"),
        ("rules --failed-share 5%", "use a number between 0 and 1"),
        ("rules --rejection-page 1m", "raise rejection_page"),
        ("rules --cluster-label pod", "name another cluster_label"),
        ("rules --for 10m", "raise failure_window"),
        ("rules --expiry-page 30d", "lower expiry_page"),
        ("rules --stale-after 5s", "use 15s or more"),
        ("rules --object-label a=b", "add --kind prometheusrule"),
        ("rules -l app=web", "add -n NAMESPACE"),
        ("rules --config /nowhere/settings.yaml", "cannot read /nowhere/settings.yaml"),
        ("podmonitor -n shop --target-ref Gateway/edge", "gateway-name=NAME"),
        ("dashboard --namespace-label 1st", "--namespace-label cannot be"),
    ] {
        let said = refusal(&mut command(&format!("prometheus {arguments}")))?;
        assert!(said.contains(message), "{arguments}: {said}");
    }
    Ok(())
}

#[test]
fn a_bad_file_is_refused_by_name() -> Result<()> {
    for (text, message) in [
        ("alerts: {warmng: 1m}", "\"warmng\" is not a setting of alerts"),
        ("alert: {warming: 1m}", "\"alert\" is not a setting"),
        ("alerts: [warming]", "alerts is not a mapping"),
        ("alerts: {warming: 60}", "alerts.warming cannot be 60"),
        ("alerts: {pod_label: [a]}", "alerts.pod_label cannot be"),
        ("alerts: {keep_labels: [team, 7]}", "alerts.keep_labels cannot be"),
        ("alerts: {for: }", "alerts.for cannot be null"),
        ("alerts: {pod_label: a, podLabel: b}", "is set twice"),
    ] {
        let config = file(text)?;
        let said = refusal(&mut rules_with(&config, ""))?;
        assert!(said.contains(message) && said.contains(config.path().to_str().unwrap()), "{said}");
    }
    Ok(())
}
