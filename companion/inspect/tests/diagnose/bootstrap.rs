//! A plain Envoy's own config file.

use xdscope_inspect::diagnose::checks::{route_missing_cluster, route_shadowed, secret_expiry};
use xdscope_inspect::fetch;
use xdscope_inspect::wording::verdict::Verdict::{Fail, Pass, Unknown, Warn};

use crate::outcome::Outcome;

const YAML: &str = include_str!("../../../../tests/fixtures/envoy.yaml");

fn diagnose(text: &str) -> Outcome {
    let mut gathered = fetch::from_bytes(text.as_bytes());
    assert!(gathered.errors.is_empty(), "{:?} of {text}", gathered.errors);
    Outcome::of(&mut gathered.proxies.remove(0))
}

#[test]
fn it_is_read_as_yaml_or_json_and_out_of_a_config_map_or_a_ticket() {
    let indented: String = YAML.lines().map(|line| format!("    {line}\n")).collect();
    for text in [
        YAML.to_owned(),
        YAML.replace('\n', "\r\n"),
        YAML.replace("static_resources", "staticResources"),
        xdscope_console::yaml::to_json(YAML).unwrap().remove(0),
        format!("$ cat envoy.yaml\n```yaml\n{YAML}```\nWhy is /api/ not reached?\n"),
        format!("kind: ConfigMap\ndata:\n  envoy.yaml: |-\n{indented}  other: text\n"),
    ] {
        let report = diagnose(&text);
        report.has(&route_shadowed::CHECK, Warn, &["prefix /api/"]);
        report.has(&route_missing_cluster::CHECK, Pass, &[]);
    }
    diagnose(&YAML.replace("prefix: /}", "prefix: /www/}")).is_quiet();
}

#[test]
fn a_cluster_is_missing_only_if_no_server_could_send_it() {
    let mistyped = YAML.replace("{cluster: site}", "{cluster: sight}");
    diagnose(&mistyped).has(&route_missing_cluster::CHECK, Fail, &["sight"]);
    let report = diagnose(&(mistyped + "dynamic_resources:\n  cds_config: {ads: {}}\n"));
    report.has(&route_missing_cluster::CHECK, Unknown, &[]).has(
        &secret_expiry::CHECK,
        Unknown,
        &[],
    );
}

#[test]
fn broken_yaml_is_refused_by_its_line() {
    let text = format!("$ cat envoy.yaml\n{}", YAML.replace("  - name: api", "  - name: api: b"));
    let line = text.lines().position(|line| line.contains("api: b")).unwrap() + 1;
    let error = format!("{:#}", fetch::from_bytes(text.as_bytes()).errors[0]);
    assert!(error.contains("not valid YAML") && error.contains(&format!("line {line}")), "{error}");
}
