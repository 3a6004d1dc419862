//! The schema of the chart's values. It refuses what the command's flags would refuse.

use serde_json::{Value, json};

const DNS_LABEL: &str = "[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?";
const LABEL_TEXT: &str = "[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?";
/// A character of a URL that both Go's parser and Istio accept.
const URL_CHARACTER: &str = r"([-A-Za-z0-9._~:/?#\[\]@!$&'()*+,;=]|%[0-9A-Fa-f]{2})";

pub fn build() -> Value {
    let flag = json!({"type": "boolean"});
    let optional_name = text(&format!("({DNS_LABEL})?"));
    let subdomain = format!(r"{DNS_LABEL}(\.{DNS_LABEL})*");
    let labels = json!({
        "type": "object",
        "maxProperties": 256,
        "propertyNames": text(&format!("({subdomain}/)?{LABEL_TEXT}")),
        "additionalProperties": text(&format!("({LABEL_TEXT})?")),
    });
    let monitoring = |mut fields: Value| {
        fields["enabled"] = flag.clone();
        fields["namespace"] = optional_name.clone();
        fields["labels"] = labels.clone();
        only(fields)
    };
    let mut schema = only(json!({
        "scope": only(json!({
            "namespace": optional_name,
            "labels": labels,
            "gateway": text(&format!("({subdomain})?")),
            "meshWide": flag,
            "rootNamespace": text(DNS_LABEL),
        })),
        "revision": optional_name,
        "olderProxies": {"enum": ["opt-in", "all", "none"]},
        "installId": text(&format!("({LABEL_TEXT})?")),
        // The host has no `@`, so the URL holds no credentials for config dumps to show.
        "module": only(json!({"url": text(&format!(r"((https?|oci)://[-A-Za-z0-9._:\[\]]+/{URL_CHARACTER}*)?"))})),
        "settings": settings(),
        "rules": monitoring(json!({"scoped": flag, "runbookUrl": text(r"[^\s{}#\x00-\x1f\x7f]*")})),
        "podMonitor": monitoring(json!({})),
        "alertmanagerConfig": monitoring(json!({"receiver": {"type": "object"}})),
        "dashboard": monitoring(json!({})),
        // Helm adds the first two, and a chart that depends on this one may use the third.
        super::SUBCHART: {"type": "object"},
        "global": {"type": "object"},
        "enabled": flag,
    }));
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema
}

fn settings() -> Value {
    let name = json!({"type": "string", "pattern": r"^[^\x00-\x1f\x7f]+$", "maxLength": 256});
    let mut settings = only(json!({
        "poll_interval": text("[0-9]{1,6}(ms|s|m)"),
        // Helm reads an unquoted `off` as false.
        "traffic": {"enum": ["all", "failures", "off", false, ""]},
        "failure_samples": {"enum": ["on", "off", true, false]},
        "inventory": {"anyOf": [name, {"const": false}]},
        "max_series": {"type": "integer", "minimum": 1, "maximum": 20_000},
        // `--set` reads 0.8 as text.
        "rotation_overdue_ratio": {"anyOf": [
            {"type": "number", "exclusiveMinimum": 0, "maximum": 1},
            text(r"0?\.[0-9]*[1-9][0-9]*|1\.0*"),
        ]},
        "max_fetch_kib": {"type": "integer", "minimum": 64, "maximum": 30_720},
        "admin_cluster": name,
    }));
    // Helm drops a key that is set to null, and does not fall back on its default. The template has
    // a default for `failure_samples`, which `--reuse-values` may lack.
    let required = xdscope_core::settings::KEYS.into_iter().filter(|key| *key != "failure_samples");
    settings["required"] = required.collect();
    settings
}

/// An object with no other keys, so that a misspelt one is an error.
fn only(properties: Value) -> Value {
    json!({"type": "object", "additionalProperties": false, "properties": properties})
}

fn text(pattern: &str) -> Value {
    json!({"type": "string", "pattern": format!("^({pattern})$")})
}
