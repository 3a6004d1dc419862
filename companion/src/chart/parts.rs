//! The JSON files that the chart's templates fill in. Words between `@` signs are placeholders.

use anyhow::Result;
use serde_json::{Value, json};
use xdscope_console::scope::Scope;
use xdscope_core::plugin::Install;
use xdscope_core::settings::{Settings, Traffic};
use xdscope_monitor::alertmanager::{self, Spelling};
use xdscope_monitor::operator::{self, ObjectArgs};
use xdscope_monitor::settings::AlertSettings;
use xdscope_monitor::{dashboard, rules, targets};

use crate::deploy::delivery::Delivery;
use crate::deploy::extension::Extension;
use crate::deploy::image::Image;
use crate::deploy::reach::{OlderProxies, Reach};
use crate::deploy::{envoy_filter, module, server_side};

/// Each file's name, without `.json`, and its content.
pub fn build(alerts: &AlertSettings) -> Result<Vec<(&'static str, Value)>> {
    let (proxy, object) = (alerts.proxy(), ObjectArgs::default());
    let linked = AlertSettings { runbook_url: "@RUNBOOK@".to_owned(), ..alerts.clone() };
    let route = json!({
        "matchers": [Spelling::Operator.ours()],
        "routes": alertmanager::routes(&proxy, Spelling::Operator),
    });
    let facts = json!({
        "moduleId": module::ID,
        "moduleSha256": module::sha256(module::BYTES),
        "imageDigest": Image::of(module::BYTES)?.digest(),
        "namespaceLabel": proxy.namespace,
        "staleAfterSeconds": alerts.stale_after.0,
    });
    Ok(vec![
        ("facts", facts),
        ("envoyfilter", envoy_filter_parts()),
        ("rules", operator::prometheus_rule(scoped_rules(&linked)?, None, &object)),
        ("rules-unscoped", operator::prometheus_rule(rules::build(&linked, None)?, None, &object)),
        ("podmonitor", operator::pod_monitor(None, &proxy, &object)),
        ("alertmanagerconfig", operator::alertmanager_config(&proxy, &object)),
        ("alertmanager-route", route),
        ("dashboard", operator::dashboard_config_map(&dashboard::build(alerts), &object)),
    ])
}

fn envoy_filter_parts() -> Value {
    let patches = |traffic| {
        let extension = Extension {
            install: Install { breadth: 0, scope: "@INSTALL@".to_owned() },
            settings: Settings { traffic, ..Settings::default() },
            delivery: Delivery::Download { url: String::new(), sha256: String::new() },
        };
        let proxy =
            |by_gateway| envoy_filter::proxy_patches(&extension, &Reach::default(), by_gateway);
        json!({
            "extensions": envoy_filter::extension_patches(&extension),
            "proxy": {"selector": proxy(false), "gateway": proxy(true)},
        })
    };
    let gates = |older_proxies| {
        let reach = Reach { older_proxies, install_id: "@ID@".to_owned(), sidecars_only: false };
        json!({"selector": reach.proxy_matches(false), "gateway": reach.proxy_matches(true)})
    };
    let mut inline = json!({});
    server_side::request(&mut inline);
    json!({
        "priority": envoy_filter::PRIORITY,
        "inlineAnnotations": inline["metadata"]["annotations"],
        "traffic": {
            "all": patches(Traffic::All),
            "failures": patches(Traffic::Failures),
            "off": patches(Traffic::Off),
        },
        "gates": {
            "opt-in": gates(OlderProxies::OptIn),
            "all": gates(OlderProxies::All),
            "none": gates(OlderProxies::None),
        },
    })
}

/// A scope enters the rules in one place: the series that show where xdscope is expected.
fn scoped_rules(alerts: &AlertSettings) -> Result<Value> {
    let scope = Scope { namespace: "any".to_owned(), ..Scope::default() };
    let witnesses = Value::from(targets::live_witnesses(Some(&scope), &alerts.proxy())).to_string();
    let rules = rules::build(alerts, Some(&scope))?.to_string();
    Ok(serde_json::from_str(&rules.replace(witnesses.trim_matches('"'), "@WITNESSES@"))?)
}
