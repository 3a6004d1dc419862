//! The series by which istiod names the proxies that have rejected a type of config.

pub fn named(config_type: &str) -> String {
    format!("pilot_xds_{config_type}_reject")
}

/// Those whose proxy cannot have rejected anything within `span`. Such a series stays at 1 however
/// often its proxy rejects, so only the total of its istiod shows a repeat.
pub fn unmoved(config_type: &str, span: &str) -> String {
    let named = named(config_type);
    let total = format!(r#"pilot_total_xds_rejects{{type="{config_type}"}}"#);
    format!(
        "({named} == {named} offset {span} \
         unless ignoring (node, exported_node, err, type) {total} > {total} offset {span})"
    )
}
