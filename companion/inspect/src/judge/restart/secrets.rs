//! The secrets that come from istiod, such as a gateway's certificate. The workload's own come
//! from its agent, which makes new ones at a restart.

use std::collections::BTreeSet;

use xdscope_core::coverage::Document;
use xdscope_core::label_values::ConfigType;

use super::unapplied::{Unapplied, UnappliedState};
use crate::fetch::istiod::ProxyStatus;
use crate::judge::held_back::{self, HeldBack};
use crate::judge::rejections;
use crate::judge::routes::owner::Owner;
use crate::judge::secrets::uptake;
use crate::proxy::Proxy;
use crate::proxy::index::{Index, ResourceKind};

/// How the name of such a secret starts, and the kind of object that holds it.
const SCHEMES: [(&str, &str); 3] = [
    ("kubernetes://", "Secret"),
    ("kubernetes-gateway://", "Secret"),
    ("configmap://", "ConfigMap"),
];

/// Those that istiod's config refers to, and that istiod does not have.
pub fn gone(evidence: &Proxy, wanted: &Index) -> Vec<Unapplied> {
    let is_needed = |name: &str| {
        let quoted = format!("\"{name}\"");
        let mut users = wanted.all(ResourceKind::Listener).chain(wanted.all(ResourceKind::Cluster));
        users.any(|user| user.mentions(&quoted))
    };
    (from_istiod(evidence).into_iter())
        .filter(|name| wanted.get(ResourceKind::Secret, name).is_none() && is_needed(name))
        .map(|name| describe(name, UnappliedState::Gone, evidence))
        .collect()
}

/// Those that Envoy was sent and does not use. Its dump shows them as active, and equal to
/// istiod's, so no comparison finds them.
pub fn refused(evidence: &Proxy, status: Option<&ProxyStatus>) -> Vec<Unapplied> {
    let refused = held_back::of(evidence, ResourceKind::Secret);
    let mut names = Vec::from_iter(from_istiod(evidence));
    names.retain(|name| matches!(refused.get(name), Some(HeldBack::Rejected(_))));
    let error = status.and_then(|status| status.error(ConfigType::Sds));
    if names.is_empty() && error.is_some() {
        // The error names no secret, and outlives one that is no longer in use.
        names.extend(match unvouched(evidence)[..] {
            [] => None,
            [only] => Some(only),
            _ => Some(""),
        });
    }
    let logged = rejections::logged(ConfigType::Sds, evidence).map(|entry| &entry.text);
    let reason = error.map(|error| &error.reason).or(logged);
    let refusal = |name| Unapplied {
        reason: reason.cloned(),
        ..describe(name, UnappliedState::Refused, evidence)
    };
    names.into_iter().map(refusal).collect()
}

/// Those of which `/certs` does not tell whether Envoy uses them.
pub fn unvouched(evidence: &Proxy) -> Vec<&str> {
    let mut names = from_istiod(evidence);
    if evidence.has_whole(Document::ServedCertificates) {
        uptake::with_a_chain(evidence).for_each(|name| _ = names.remove(name));
    }
    names.into_iter().collect()
}

pub fn from_istiod(proxy: &Proxy) -> BTreeSet<&str> {
    let names = proxy.index().all(ResourceKind::Secret).map(|secret| secret.name);
    names.filter(|name| is_from_istiod(name)).collect()
}

fn is_from_istiod(secret: &str) -> bool {
    SCHEMES.iter().any(|(scheme, _)| secret.starts_with(scheme))
}

fn describe(name: &str, standing: UnappliedState, proxy: &Proxy) -> Unapplied {
    let owner = |Holder { kind, namespace, name }| Owner::named(kind, name, namespace);
    let objects = holders(name, proxy).into_iter().take(1).map(owner).collect();
    Unapplied { objects, ..Unapplied::new(ResourceKind::Secret, name, standing) }
}

/// An object that may hold a secret.
pub struct Holder<'a> {
    pub kind: &'static str,
    pub namespace: &'a str,
    pub name: &'a str,
}

/// istiod names a Secret's roots after it, with `-cacert` added, and also takes them from a Secret
/// of that longer name.
pub fn holders<'a>(secret: &'a str, proxy: &'a Proxy) -> Vec<Holder<'a>> {
    let own_namespace = proxy.istio_node().map(|node| node.namespace).unwrap_or_default();
    let found =
        SCHEMES.iter().find_map(|(scheme, kind)| Some((secret.strip_prefix(scheme)?, *kind)));
    let Some((path, kind)) = found else { return Vec::new() };
    let (namespace, name) = path.split_once('/').unwrap_or((own_namespace, path));
    let names = name.strip_suffix("-cacert").into_iter().chain([name]);
    names.map(|name| Holder { kind, namespace, name }).collect()
}
