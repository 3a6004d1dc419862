//! Takes the certificates out of a secret as the dump shows it.
//!
//! Every date and id comes from core's reader, so that the module and the command agree. Host names
//! and signatures take a whole X.509 library, which only the command can afford.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use x509_parser::pem::Pem;
use x509_parser::prelude::{FromDer as _, GeneralName, X509Certificate};

use super::json::{Json, inline_data};
use crate::proxy::index::Filter;

/// One certificate, still encoded.
pub type Der = Vec<u8>;

/// The `certificate_chain` of a secret, leaf first.
pub fn chain_source(secret: Json<'_>) -> Json<'_> {
    secret.get("tls_certificate").get("certificate_chain")
}

/// The certificates in a `DataSource`; `None` where it names a file or does not parse.
pub fn bundle(source: Json<'_>) -> Option<Vec<Der>> {
    let blocks =
        Pem::iter_from_buffer(&inline_data(source)?).collect::<Result<Vec<_>, _>>().ok()?;
    let certificates = blocks.into_iter().filter(|block| block.label == "CERTIFICATE");
    Some(certificates.map(|block| block.contents).collect::<Vec<_>>()).filter(|all| !all.is_empty())
}

/// The roots with which a secret verifies peers of `trust_domain`; `None` where they are hidden.
pub fn roots(secret: Json<'_>, trust_domain: &str) -> Option<Vec<Der>> {
    let context = secret.get("validation_context").object();
    if !context.has("custom_validator_config") {
        return bundle(context.get("trusted_ca"));
    }
    let validator = Filter::new(context.get("custom_validator_config")).settings;
    if validator.has("trust_bundles") {
        return bundle_map(validator.get("trust_bundles"), trust_domain);
    }
    let mut domains = validator.get("trust_domains").items().peekable();
    domains.peek()?;
    match domains.find(|domain| domain.get("name").text() == trust_domain) {
        Some(domain) => bundle(domain.get("trust_bundle")),
        None => Some(Vec::new()),
    }
}

/// SPIFFE's own format, in which each trust domain has a set of JSON web keys.
fn bundle_map(source: Json<'_>, trust_domain: &str) -> Option<Vec<Der>> {
    let text = String::from_utf8(inline_data(source)?).ok()?;
    let domains = Json::new(&text).get("trust_domains").object();
    let own = domains.members().filter(|(name, _)| *name == trust_domain);
    let keys = own.flat_map(|(_, domain)| domain.get("keys").items());
    keys.flat_map(|key| key.get("x5c").items())
        .map(|der| STANDARD.decode(&*der.text()).ok())
        .collect()
}

pub fn parse(der: &Der) -> Option<X509Certificate<'_>> {
    X509Certificate::from_der(der).ok().map(|(_, certificate)| certificate)
}

pub fn alternative_names<'a>(certificate: &'a X509Certificate<'_>) -> &'a [GeneralName<'a>] {
    let extension = certificate.subject_alternative_name().ok().flatten();
    extension.map_or(&[], |extension| &extension.value.general_names)
}
