//! `/certs`: the dates of each TLS context's certificates.

use std::collections::BTreeSet;

use xdscope_core::admin::certs;
use xdscope_core::certificate::Certificate;
use xdscope_core::snapshot::{Secret, SecretContent, Snapshot};

use super::json::{Json, Object};
use super::parse_timestamp;
use crate::proxy::Proxy;

const DAY_MILLIS: u64 = 86_400_000;

pub fn read(document: Json<'_>, proxy: &mut Proxy) {
    proxy.snapshot.served_certificates = certs::served(document.source().as_bytes()).ok();
    // The same few certificates come once for each TLS context.
    let mut distinct = BTreeSet::new();
    for context in document.get("certificates").items().map(Json::object) {
        for (key, is_root) in [("cert_chain", false), ("ca_cert", true)] {
            for details in context.get(key).items().map(Json::object) {
                let time = |key| parse_timestamp(&details.get(key).text());
                let expires = time("expiration_time");
                let valid_from = time("valid_from").unwrap_or_default();
                // The days are rounded down, and are 0 for an expired certificate as well.
                let days: u64 = details.get("days_until_expiration").number().unwrap_or_default();
                let left = days.saturating_add(1).saturating_mul(DAY_MILLIS);
                let earliest = expires.and_then(|at| at.checked_sub(left)).filter(|_| days > 0);
                proxy.latest_mention = proxy.latest_mention.max(earliest);
                distinct.insert((name(&details, is_root), is_root, valid_from, expires));
            }
        }
    }
    let secrets = distinct.into_iter().map(|(name, is_root, valid_from, expires)| {
        let kind = if is_root { SecretContent::Roots } else { SecretContent::Chain };
        let content = expires.map_or(SecretContent::Unreadable, |expires| {
            kind(vec![Certificate::valid_between(valid_from / 1_000, expires / 1_000)])
        });
        Secret { name, updated: None, content }
    });
    proxy.certs = Some(Snapshot { secrets: Some(secrets.collect()), ..Snapshot::default() });
}

fn name(details: &Object<'_>, is_root: bool) -> String {
    let first_name = details.get("subject_alt_names").items().next().unwrap_or_default();
    let alternative = first_name.get("uri").or(first_name.get("dns")).text();
    match details.get("path").text().as_ref() {
        _ if !is_root && !alternative.is_empty() => alternative.into(),
        "" | "<inline>" => {
            let kind = if is_root { "root" } else { "certificate" };
            format!("{kind} {}", details.get("serial_number").text())
        }
        path => path.to_owned(),
    }
}
