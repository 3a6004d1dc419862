//! What a proxy offers and demands when it opens TLS to an endpoint.

use super::protocol::Version;
use super::wire;
use crate::formats::json::Json;
use crate::judge::matchers::{any, string_matches};
use crate::redact::Place;
use crate::wording::listing;

const NAMES_SHOWN: usize = 3;

#[derive(Clone, Debug, Default)]
pub struct Handshake {
    pub server_name: String,
    pub protocols: Vec<String>,
    /// Whether it presents the workload's own certificate, which the mesh issued.
    pub is_of_the_mesh: bool,
    /// String matchers as JSON, of which the server's identity must fit one if there are any.
    accepted: Vec<String>,
}

impl Handshake {
    /// `http` is the version that the connection carries, and whether Istio's ALPN filter has run.
    pub fn of(socket: Json<'_>, http: Option<(Version, bool)>) -> Option<Self> {
        let context = wire::unwrapped(socket).settings;
        if !matches!(wire::Wire::of_socket(socket), wire::Wire::Tls | wire::Wire::Mutual) {
            return None;
        }
        let common = context.get("common_tls_context").object();
        let mut certificates = common.get("tls_certificate_sds_secret_configs").items();
        let listed = common.get("alpn_protocols").items().map(|name| name.text().into_owned());
        let protocols: Vec<String> = match http {
            Some((version, true)) => version.offered_in_the_mesh().map(str::to_owned).into(),
            _ => listed.collect(),
        };
        let validation =
            common.get("combined_validation_context").get("default_validation_context");
        let validation = validation.or(common.get("validation_context"));
        let typed =
            validation.get("match_typed_subject_alt_names").items().map(|m| m.get("matcher"));
        let accepted = validation.get("match_subject_alt_names").items().chain(typed);
        Some(Self {
            server_name: context.get("sni").text().into(),
            is_of_the_mesh: certificates.any(|secret| secret.get("name").text() == "default")
                || protocols.iter().any(|name| name == "istio"),
            protocols,
            accepted: accepted.map(|matcher| matcher.source().to_owned()).collect(),
        })
    }

    /// Why the client refuses a server that shows this identity.
    pub fn refusal(&self, identity: &str) -> Option<String> {
        let matchers = || self.accepted.iter().map(|matcher| Json::new(matcher).object());
        let fits = any(matchers().map(|matcher| string_matches(&matcher, identity)));
        if self.accepted.is_empty() || fits != Ok(false) {
            return None;
        }
        let wanted = matchers().filter_map(|matcher| Some(matcher.members().next()?.1.text()));
        let mut wanted: Vec<String> = wanted.map(|name| Place::of_name().shown(&name)).collect();
        wanted.sort_by_key(|name| super::nearest::distance(name, identity));
        Some(format!(
            "its identity is {identity}, and the client accepts only {} (subjectAltNames), so \
             mutual TLS fails",
            listing::first(&wanted, NAMES_SHOWN)
        ))
    }
}
