//! What istiod said about one proxy.

use std::collections::BTreeSet;

use xdscope_core::label_values::ConfigType;

use super::status::ProxyStatus;
use crate::formats::config_text::KeptText;
use crate::formats::json::Json;

#[derive(Default)]
pub struct Answers {
    /// What it would give a new pod in the proxy's place, as a dump. Its secrets are names only.
    pub config: Option<KeptText>,
    /// From `/debug/syncz`.
    pub status: Option<ProxyStatus>,
    /// Where a live proxy was looked at twice, the type and name of each resource that was amiss
    /// at the first look and had not moved by the second.
    pub confirmed: Option<BTreeSet<(ConfigType, String)>>,
    /// Why an answer is missing, or is not whole.
    pub obstacle: Option<String>,
}

/// What a saved document is, if istiod wrote it and not a proxy.
pub enum SavedAnswer {
    Config,
    Statuses(Vec<ProxyStatus>),
}

/// istiod's dump has the form of Envoy's, but opens with a bootstrap section that is empty.
pub fn is_config(dump: Json<'_>) -> bool {
    let first = dump.get("configs").items().next().unwrap_or_default().object();
    first.type_name() == "BootstrapConfigDump" && first.members().count() == 1
}
