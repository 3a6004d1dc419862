//! The thresholds that a user has set for single services.

use serde_json::Value;

use crate::promql::with_label;
use crate::settings::{AlertSettings, ServiceLimit};

const SERIES: &str = "xdscope:service:limit";

fn default_of(limit: ServiceLimit, settings: &AlertSettings) -> f64 {
    match limit {
        ServiceLimit::FailedShare => settings.failed_share,
        ServiceLimit::FailedRequests => settings.failed_requests.into(),
        ServiceLimit::For => settings.r#for.0 as f64,
    }
}

/// What follows a comparison's operator. It is a plain number unless some service has its own.
pub fn operand(limit: ServiceLimit, settings: &AlertSettings) -> String {
    match settings.services.with(limit).next() {
        None => default_of(limit, settings).to_string(),
        Some(_) => format!(r#"on (service) group_left () {SERIES}{{setting="{}"}}"#, limit.name()),
    }
}

pub fn group(settings: &AlertSettings) -> Option<String> {
    let rule = |limit: ServiceLimit| {
        let own = settings.services.with(limit);
        let own: Vec<String> = own
            .map(|(service, value)| with_label(&format!("vector({value})"), "service", service))
            .collect();
        let others = format!(
            "group by (service) (xdscope:calls or xdscope:unpacked) * {}",
            default_of(limit, settings)
        );
        let expression = Value::from(format!("{} or {others}", own.join(" or ")));
        let labels = format!("{{setting: {}}}", limit.name());
        (!own.is_empty()).then(|| {
            format!("  - record: {SERIES}\n    labels: {labels}\n    expr: {expression}\n")
        })
    };
    let rules: String = ServiceLimit::ALL.into_iter().filter_map(rule).collect();
    let heading = "# Each service's own thresholds, or else the common ones.";
    (!rules.is_empty())
        .then(|| format!("{heading}\n- name: xdscope-traffic-limits\n  rules:\n{rules}"))
}
