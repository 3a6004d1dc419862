//! Whether Envoy uses the secrets that it was sent. The dump lists one that it refused as active.

use std::collections::BTreeMap;

use xdscope_core::checks::secret_rejected::{self, Refused};
use xdscope_core::istio::is_workload_secret;
use xdscope_core::label_values::ConfigType;
use xdscope_core::metrics::Label;
use xdscope_core::metrics::catalog::SECRET_REJECTED;
use xdscope_core::snapshot::SecretContent;

use crate::judge::rejections::{self, RejectionState};
use crate::proxy::Proxy;
use crate::proxy::index::{ResourceKind, ResourceState};
use crate::proxy::watcher::Gauges;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Uptake {
    /// It is warming.
    Awaited,
    Taken,
    /// Only `/certs` would tell whether Envoy uses its certificate.
    Unconfirmed,
    Refused(Fallback),
}

/// What Envoy presents in place of a certificate that it refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fallback {
    Nothing,
    /// The one before it, which expires at this Unix second.
    Earlier {
        expires: u64,
    },
    Unseen,
}

pub fn of(proxy: &Proxy) -> BTreeMap<&str, Uptake> {
    let mut all = BTreeMap::new();
    let gauges = Gauges::of(secret_rejected::CHECK.id.known_as, proxy);
    let watched =
        gauges.into_iter().flat_map(|gauges| gauges.raised(&SECRET_REJECTED, Label::Secret));
    all.extend(watched.map(|name| (name, Uptake::Refused(Fallback::Unseen))));
    for secret in proxy.index().active(ResourceKind::Secret) {
        let stat = |name| proxy.stat(&format!("sds.{}.{name}", secret.name));
        // `/stats?usedonly` leaves out a time that was never set.
        let has_no_time =
            stat("update_time").map_or(stat("update_attempt").is_some(), |at| at == 0);
        // Envoy lists a secret with this version as warming, unless one came and was refused.
        let was_never_accepted = secret.entry.get("version_info").text() == "uninitialized"
            || (stat("update_rejected") > Some(0)
                && has_no_time
                && stat("update_success") <= Some(0));
        let uptake = all.entry(secret.name).or_insert(Uptake::Taken);
        if was_never_accepted && secret.state == ResourceState::Active {
            *uptake = Uptake::Refused(Fallback::Nothing);
        }
    }
    for Refused { secret, served, .. } in unused(proxy) {
        let earlier = served.map(|served| Fallback::Earlier { expires: served.not_after });
        all.insert(secret, Uptake::Refused(earlier.unwrap_or(Fallback::Nothing)));
    }
    for secret in proxy.warming_secrets().iter() {
        all.entry(&secret.name).or_insert(Uptake::Awaited);
    }
    if proxy.snapshot.served_certificates.is_none() {
        without_certs(proxy, gauges.is_some(), &mut all);
    }
    all
}

/// The secrets whose certificate `/certs` lacks, but for those that were renewed after the dump
/// was made. Only a certificate that somebody supplies can be put back to an older one, and the one
/// that it replaces then began before it arrived.
pub fn unused(proxy: &Proxy) -> Vec<Refused<'_>> {
    let secrets = proxy.secrets().iter();
    let arrivals: BTreeMap<_, _> =
        secrets.map(|secret| (secret.name.as_str(), secret.updated)).collect();
    let mut unused = secret_rejected::find(&proxy.snapshot);
    unused.retain(|Refused { secret, sent, served }| {
        let newer = served.map(|served| served.not_before).filter(|start| *start > sent.not_before);
        let began_later = |start| arrivals[secret].is_some_and(|arrived| start >= arrived / 1_000);
        !newer.is_some_and(|start| is_workload_secret(secret) || began_later(start))
    });
    unused
}

/// An agent makes the workload's key and certificate together, so only the others are in doubt.
fn without_certs<'a>(proxy: &'a Proxy, is_watched: bool, all: &mut BTreeMap<&'a str, Uptake>) {
    let supplied: Vec<&str> =
        with_a_chain(proxy).filter(|name| !is_workload_secret(name)).collect();
    // A rejection names no secret, so it points to one only where no other could be meant.
    let is_culprit = supplied.len() == 1
        && !all.values().any(|uptake| matches!(uptake, Uptake::Refused(_)))
        && rejections::of(proxy, ConfigType::Sds)
            .is_some_and(|found| found.state == RejectionState::Stands);
    for name in supplied {
        match all.get_mut(name) {
            Some(uptake) if is_culprit => *uptake = Uptake::Refused(Fallback::Unseen),
            Some(uptake @ Uptake::Taken) if !is_watched => *uptake = Uptake::Unconfirmed,
            _ => {}
        }
    }
}

/// The secrets from SDS that hold a certificate to present. `/certs` can vouch only for those.
pub fn with_a_chain(proxy: &Proxy) -> impl Iterator<Item = &str> {
    let all = proxy.secrets().iter();
    all.filter(|one| matches!(one.content, SecretContent::Chain(_))).map(|one| one.name.as_str())
}
