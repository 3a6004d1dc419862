//! JWT providers whose keys istiod could not fetch. It then sends a made-up key, which Envoy
//! accepts and no token matches.

use std::collections::BTreeMap;

use super::answer::{Answer, Blame};
use super::check::{Check, Heading, Manual, diagnose_only};
use crate::formats::json::{Json, inline_data};
use crate::judge::Facts;
use crate::proxy::index::{Filter, ResourceKind, filter_chains};
use crate::redact::Place;
use crate::wording::verdict::Verdict;

pub static CHECK: Check = Check {
    core: diagnose_only!("jwks_placeholder", needs: [], searches: [Listeners]),
    heading: Heading::Config,
    title: "every JWT provider has its issuer's keys",
    fault: "a JWT provider lacks its issuer's keys",
    blame: Blame::Config,
    manual: Manual {
        fails_when: "a provider holds the key that istiod sends when it cannot fetch the real ones",
        warns_when: "",
        subjects: "issuers",
    },
    judge,
    healthy: "none holds a placeholder",
    next: |_| {
        "kubectl logs -n istio-system -l app=istiod --tail=-1 | grep -iE 'jwks|public key'"
            .to_owned()
    },
};

/// How the modulus of the placeholder starts, in each version of it from the oldest on. The third
/// is the second in base64, and the last two are real keys that istiod has built in.
const PLACEHOLDERS: [&str; 5] = [
    "failedToFetchJwtPubKey",
    "Error-IstiodFailedToFetchJwksUri",
    "RXJyb3ItSXN0aW9kRmFpbGVkVG9GZXRjaEp3a3NVcmkt",
    "vqS7RN4b34i3_5YyhygtBe33gI6GK_0ldW8WMZaunS28",
    "0xObjM0UvS_oaazjpEYlAbwctEJ4L8pH3OuTb7qth7gU",
];

fn judge(facts: &Facts<'_>, answer: &mut Answer) {
    let with_keys = |kind| {
        let all = facts.proxy.index().active(kind);
        all.filter(|resource| resource.entry.mentions_key("local_jwks"))
    };
    let inline = with_keys(ResourceKind::Listener).flat_map(|listener| {
        let network = filter_chains(listener.body).flat_map(|chain| chain.get("filters").items());
        let http =
            network.flat_map(|filter| Filter::new(filter).settings.get("http_filters").items());
        http.map(move |filter| (listener.name, filter))
    });
    let delivered =
        with_keys(ResourceKind::Extension).map(|extension| (extension.name, extension.body));
    let mut issuers = BTreeMap::new();
    for (resource, filter) in inline.chain(delivered) {
        for (name, provider) in Filter::new(filter).settings.get("providers").object().members() {
            if is_placeholder(provider.get("local_jwks")) {
                let issuer = provider.get("issuer").text();
                let issuer = if issuer.is_empty() { name } else { &issuer };
                issuers.entry(Place::of_name().shown(issuer)).or_insert(resource);
            }
        }
    }
    for (issuer, resource) in issuers {
        let message = format!(
            "istiod could not fetch the keys (JWKS) of {issuer}, and sent {resource} a placeholder, \
             so every token from that issuer gets 401"
        );
        answer.add(Verdict::Fail, &issuer, message);
    }
}

fn is_placeholder(source: Json<'_>) -> bool {
    let text = String::from_utf8(inline_data(source).unwrap_or_default()).unwrap_or_default();
    Json::new(&text).get("keys").items().any(|key| {
        let modulus = key.get("n").text();
        PLACEHOLDERS.iter().any(|start| modulus.starts_with(start))
    })
}
