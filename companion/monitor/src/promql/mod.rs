//! The pieces from which the dashboard and the commands build their queries.

mod proxy;
mod replicas;
mod selection;
mod syntax;

pub use proxy::{ProxyLabels, WORKLOAD_OF_POD, workload_of};
pub use replicas::{REPLICA_NAME, replica_set_of};
pub use selection::{PACKED, Selection, exported, unpack, unpack_into};
pub use syntax::{Seconds, equals, extract, is_label_name, with_label};

/// The series by which istiod names a proxy that has rejected this type of config, and those of
/// them whose proxy cannot have done so again within `span`.
///
/// Such a series stays at 1 however often its proxy rejects, so only istiod's total shows a repeat.
pub fn istiods_rejections(config_type: &str, span: &str) -> [String; 2] {
    let named = format!("pilot_xds_{config_type}_reject");
    let total = format!(r#"pilot_total_xds_rejects{{type="{config_type}"}}"#);
    let unmoved = format!(
        "({named} == {named} offset {span} unless on (job, instance) {total} > {total} offset {span})"
    );
    [named, unmoved]
}
