//! The questions that go through kubectl, to the API server and to istiod.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context as _, Result};
use serde_json::Value;
use xdscope_inspect::fetch::istiod::{Istiods, ProxyStatus};
use xdscope_inspect::fetch::{Kubectl, parallel};
use xdscope_inspect::judge::restart::{self, Unapplied, UnappliedState};
use xdscope_inspect::judge::routes::owner::Owner;

use super::object::{Kind, Named, Object};
use super::review::{Istiod, Opinion};
use crate::api::ProxyName;

const ANSWER_WITHIN: Duration = Duration::from_secs(30);

/// The `metadata` of the object as the API server has it now.
pub fn metadata(named: &Named, namespace: Option<&str>, context: Option<&str>) -> Result<Value> {
    let advice = "check the name, -n and --context";
    let kubectl = Kubectl { namespace, context, timeout: ANSWER_WITHIN, advice };
    // Other projects define a VirtualService too.
    let resource = format!("{}s.networking.istio.io", named.kind.name());
    let printed =
        kubectl.run(&["get", "-ojson", "--show-managed-fields", &resource, &named.name])?;
    let mut object: Value = serde_json::from_slice(&printed).context("kubectl printed no JSON")?;
    Ok(object.get_mut("metadata").map(Value::take).unwrap_or_default())
}

pub struct IstiodInCluster {
    replicas: Istiods,
    kind: Kind,
    owner: Owner,
}

impl IstiodInCluster {
    pub fn find(object: &Object, context: Option<&str>, namespace: Option<&str>) -> Result<Self> {
        let owner = Owner { kind: object.kind.title().to_owned(), name: object.id() };
        Ok(Self {
            replicas: Istiods::find(context, namespace, ANSWER_WITHIN)?,
            kind: object.kind,
            owner,
        })
    }

    fn opinion(&self, proxy: &ProxyName) -> Result<Opinion> {
        let unapplied = restart::unapplied_in_pod(&self.replicas, &proxy.pod, &proxy.namespace)?;
        if let Some(resource) = unapplied.iter().find(|resource| self.may_hold_object(resource)) {
            return Ok(Opinion::Unapplied(account_of(resource)));
        }
        anyhow::bail!(
            "istiod lists no rejection by {}, which does not show that it has the edit",
            proxy.id()
        )
    }

    /// Nothing tells what an unnamed resource, or one that should have gone, was made from.
    fn may_hold_object(&self, resource: &Unapplied) -> bool {
        let is_of_unknown_origin = resource.objects.is_empty() && resource.field.is_none();
        resource.objects.contains(&self.owner)
            || is_of_unknown_origin
                && self.kind.config_types().contains(&restart::config_type(resource.kind))
    }
}

impl Istiod for IstiodInCluster {
    fn refusals(&self) -> Result<BTreeMap<String, String>> {
        let refusal = |status: ProxyStatus| {
            let error = self.kind.config_types().iter().find_map(|name| status.error(name))?;
            let account = format!("rejected an update of {}: {}", error.config_type, error.reason);
            Some((status.proxy, account))
        };
        Ok(self.replicas.statuses()?.into_iter().filter_map(refusal).collect())
    }

    fn opinions(&self, proxies: &[&ProxyName]) -> Vec<Result<Opinion>> {
        parallel::map(proxies.to_vec(), "asking istiod", parallel::AT_ONCE, |proxy| {
            self.opinion(proxy)
        })
    }
}

fn account_of(resource: &Unapplied) -> String {
    let subject = format!("{} {}", resource.kind.noun(), resource.name);
    match (resource.standing, &resource.reason) {
        (UnappliedState::Refused, Some(reason)) => format!("rejected {subject}: {reason}"),
        (UnappliedState::Refused, None) => {
            format!("did not take {subject} as istiod would send it")
        }
        (UnappliedState::InFlight, _) => format!("has not answered istiod's push of {subject}"),
        (UnappliedState::Undelivered | UnappliedState::Gone, _) => {
            format!("has not been sent {subject}")
        }
    }
}
