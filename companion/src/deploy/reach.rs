//! Keeps the patches away from proxies that they could harm: those that a first Wasm load could
//! crash, and those that cannot have the module.

use serde_json::{Value, json};

pub const OPT_IN_VARIABLE: &str = "ISTIO_META_XDSCOPE";

const FROM_1_30: &str = r"^(1\.([3-9]\d|\d{3,})|([2-9]|\d{2,})\.\d+)(\D|$)";
const BEFORE_1_30: &str = r"^1\.[12]?\d(\D|$)";
/// Istio 1.26 ignores an EnvoyFilter's `targetRefs`, and applies it to the whole namespace.
const FROM_1_27_TO_1_29: &str = r"^1\.2[7-9](\D|$)";

/// What happens to proxies older than Istio 1.30.
#[derive(clap::ValueEnum, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OlderProxies {
    /// Only those started with ISTIO_META_XDSCOPE set to the install id
    #[default]
    OptIn,
    /// All of them, at the risk of crashing running ones once
    All,
    /// None of them
    None,
}

#[derive(Clone, Debug, Default)]
pub struct Reach {
    pub older_proxies: OlderProxies,
    pub install_id: String,
    /// Leaves gateways out.
    pub sidecars_only: bool,
}

impl Reach {
    /// The `match.proxy` of each copy of a patch; `None` matches all. No proxy matches two.
    pub fn proxy_matches(&self, by_target_ref: bool) -> Vec<Option<Value>> {
        let older = if by_target_ref { FROM_1_27_TO_1_29 } else { BEFORE_1_30 };
        let older = match self.older_proxies {
            OlderProxies::All if !by_target_ref => return vec![None],
            OlderProxies::All => Some(json!({"proxyVersion": older})),
            OlderProxies::OptIn => {
                Some(json!({"proxyVersion": older, "metadata": {"XDSCOPE": self.install_id}}))
            }
            OlderProxies::None => None,
        };
        [json!({"proxyVersion": FROM_1_30})].into_iter().chain(older).map(Some).collect()
    }
}

impl std::fmt::Display for Reach {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.older_proxies {
            OlderProxies::OptIn => write!(
                f,
                "Istio 1.30 and later: at once. Older proxies: only once restarted with {OPT_IN_VARIABLE}={}; apply this first.",
                self.install_id
            ),
            OlderProxies::All => write!(
                f,
                "Every Istio version, at once. A running proxy older than 1.30 can crash on its first Wasm load."
            ),
            OlderProxies::None => write!(f, "Istio 1.30 and later: at once. Older proxies: never."),
        }
    }
}
