//! `/certs`: the dates of each TLS context's certificates.

use std::borrow::Cow;
use std::collections::BTreeSet;

use xdscope_core::certificate::Certificate;
use xdscope_core::snapshot::{Secret, SecretContent};

use super::json::{Json, Object};
use super::parse_timestamp;
use crate::proxy::Proxy;

const DAY_MILLIS: u64 = 86_400_000;

pub fn read(document: Json<'_>, proxy: &mut Proxy) {
    // The same few certificates come once for each TLS context.
    let (mut distinct, mut served) = (BTreeSet::new(), BTreeSet::new());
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
                let serial = details.get("serial_number").text();
                served.extend(
                    (!is_root).then(|| (valid_from, expires, serial, first_name(&details))),
                );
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
    proxy.certs = Some(secrets.collect());
    let served = served.iter().map(|(valid_from, expires, serial, name)| {
        Certificate::listed(valid_from / 1_000, expires.unwrap_or_default() / 1_000, serial, name)
    });
    proxy.snapshot.served_certificates = Some(served.collect());
}

/// The first DNS name or else the first URI, by which a certificate's forerunner is known.
fn first_name<'a>(details: &Object<'a>) -> Cow<'a, str> {
    let names = |kind| details.get("subject_alt_names").items().map(move |name| name.get(kind));
    names("dns").chain(names("uri")).find(|name| name.exists()).unwrap_or_default().text()
}

fn name(details: &Object<'_>, is_root: bool) -> String {
    let first = details.get("subject_alt_names").items().next().unwrap_or_default();
    let alternative = first.get("uri").or(first.get("dns")).text();
    match details.get("path").text().as_ref() {
        _ if !is_root && !alternative.is_empty() => alternative.into(),
        "" | "<inline>" => {
            let kind = if is_root { "root" } else { "certificate" };
            format!("{kind} {}", details.get("serial_number").text())
        }
        path => path.to_owned(),
    }
}
