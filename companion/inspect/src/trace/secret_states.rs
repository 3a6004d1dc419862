//! Whether each of a proxy's secrets can be used.

use std::collections::HashMap;

use xdscope_core::checks::{secret_not_before, secret_rejected, secrets};
use xdscope_core::istio::{is_mesh_trust_bundle, is_workload_secret};

use crate::judge::secrets::{Trust, trust};
use crate::proxy::Proxy;
use crate::proxy::index::{Index, ResourceKind, ResourceState};
use crate::wording::time::time;
use crate::wording::verdict::Verdict;

const NO_HANDSHAKE: &str = "so no TLS handshake can work";

pub struct SecretStates<'a> {
    by_name: HashMap<&'a str, (Verdict, String)>,
    /// Only a dump's own section lists every secret.
    lists_all: bool,
}

impl<'a> SecretStates<'a> {
    /// Each step overwrites the earlier ones with something more telling.
    pub fn of(proxy: &'a Proxy, index: &'a Index) -> Self {
        let (snapshot, now) = (&proxy.snapshot, proxy.as_of().unwrap_or_default() / 1_000);
        let date = |seconds: u64| time(seconds.saturating_mul(1_000));
        let mut by_name = HashMap::new();
        for secret in index.all(ResourceKind::Secret) {
            if secret.state == ResourceState::Warming {
                by_name
                    .entry(secret.name)
                    .or_insert((Verdict::Fail, format!("it has not come, {NO_HANDSHAKE}")));
            } else {
                by_name.insert(secret.name, unseen());
            }
        }
        for expiry in secrets::expiries(snapshot, 0, 1.0).unwrap_or_default() {
            by_name.extend(expiry.expires.map(|at| match at < now {
                true => (expiry.secret, (Verdict::Fail, format!("expired {}", date(at)))),
                false => (expiry.secret, (Verdict::Pass, format!("expires {}", date(at)))),
            }));
        }
        // Where the files' age is only a lower bound, the certificate may have become valid.
        let early = if proxy.taken.is_some() { Verdict::Fail } else { Verdict::Warn };
        for (name, start) in secret_not_before::find(snapshot, now).into_iter().filter(|_| now > 0)
        {
            by_name.insert(name, (early, format!("it is not valid until {}", date(start))));
        }
        by_name.extend(untrusted_identity(index));
        for refused in secret_rejected::find(snapshot) {
            by_name.insert(
                refused.secret,
                match refused.served {
                    Some(older) => {
                        let verdict =
                            if older.not_after < now { Verdict::Fail } else { Verdict::Warn };
                        (
                            verdict,
                            format!(
                                "Envoy serves another certificate for it, which expires {}",
                                date(older.not_after)
                            ),
                        )
                    }
                    None => rejected(),
                },
            );
        }
        // Envoy lists a secret with this version as warming, unless one came and was refused.
        let never_accepted = index
            .active(ResourceKind::Secret)
            .filter(|s| s.entry.get("version_info").text() == "uninitialized");
        by_name.extend(never_accepted.map(|secret| (secret.name, rejected())));
        Self { by_name, lists_all: snapshot.static_secrets.is_some() }
    }

    pub fn state(&self, name: &str) -> (Verdict, String) {
        match self.by_name.get(name) {
            Some(state) => state.clone(),
            None if self.lists_all => {
                (Verdict::Fail, format!("the proxy does not have it, {NO_HANDSHAKE}"))
            }
            None => unseen(),
        }
    }
}

/// The workload's certificate, if the mesh's roots, which its peers have too, did not sign it.
fn untrusted_identity(index: &Index) -> Option<(&str, (Verdict, String))> {
    let secrets = || index.active(ResourceKind::Secret);
    let identity = secrets().find(|secret| is_workload_secret(secret.name))?;
    let bundles = secrets().filter(|secret| is_mesh_trust_bundle(secret.name));
    let roots: Vec<_> = bundles.map(|bundle| bundle.body).collect();
    match trust(identity.body, &roots) {
        Trust::Untrusted { issuer, .. } if !roots.is_empty() => {
            let why =
                format!("its CA \"{issuer}\" is not among the mesh's roots, so mutual TLS fails");
            Some((identity.name, (Verdict::Fail, why)))
        }
        _ => None,
    }
}

fn unseen() -> (Verdict, String) {
    (Verdict::Unknown, "its certificate was not seen".to_owned())
}

fn rejected() -> (Verdict, String) {
    (Verdict::Fail, format!("Envoy rejected it, as when its key does not match, {NO_HANDSHAKE}"))
}
