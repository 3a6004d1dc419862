//! The lines of stats, `/clusters` and `/listeners`. A saved file may have any others among them.

/// The roots of Envoy's own stats. A filter's custom stats are left out, Istio's among them,
/// because their labels can hold the values of headers.
const ROOTS: &str = "cluster|cluster_manager|control_plane|extension_config_discovery|http|listener\
                     |listener_manager|runtime|sds|server|tcp|vhost|wasm";

patterns! {
    STAT_NAME = &format!(r#"\A(?:{}|(?:cx|rq)_[a-z_]+)\z"#, stat_name());
    LISTING = &format!(r"\A(?:{})\s*\z", listings().join("|"));
}

fn stat_name() -> String {
    let own = r"(?:wasmcustom\.)?(?:tag\.[^\x22]*;\.)?xdscope_[a-z0-9_]+";
    format!(r"(?:{ROOTS})\.[^\x22{{}}?\t]+|{own}")
}

fn listings() -> [String; 6] {
    let labels = r#"\{(?:[a-zA-Z0-9_]+="(?:[^"\\]|\\.)*",?)*\}"#;
    let family = format!("(?:envoy_(?:{ROOTS}|xdscope)|istio_agent|xdscope)_[a-zA-Z0-9_]+");
    let owner = r"[^\x22{}\t]+";
    let words = "eds_service_name|health_flags|hostname|observability_name|region|sub_zone|zone";
    [
        format!("(?:{}): [0-9]+", stat_name()),
        format!(r"{family}(?:{labels})? [0-9.e+\-]+(?: [0-9]+)?"),
        format!(
            r"{owner}::(?:(?:cx|rq|max)_[a-z_]+|priority|weight|[a-z_]*success_rate[a-z_]*)::-?[0-9.]+"
        ),
        format!("{owner}::(?:added_via_api|canary)::(?:true|false)"),
        format!(r"{owner}::(?:{words})::[^\x22{{}}?\t]*"),
        r"[^\s\x22{}]*::(?:[0-9.]+|\[[0-9a-f:.]+\]):[0-9]+".to_owned(),
    ]
}

pub fn is_listing(line: &str) -> bool {
    LISTING.is_match(line)
}

/// Takes the name of a stat, or of a host's counter, from an answer in JSON.
pub(super) fn is_stat_name(name: &str) -> bool {
    STAT_NAME.is_match(name)
}
