//! Decides which values of Envoy's config may be secret.

use std::sync::LazyLock;

use regex::Regex;

use crate::formats::json::{Json, Object};

/// What becomes of the strings under a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treatment {
    /// Kept, unless a key further down or the string itself says otherwise.
    Ordinary,
    Hidden,
    /// Certificates are public, and the checks read them. A key in the same file is taken out.
    Certificates,
    /// A JWKS, which is kept if all of its keys are public.
    WebKeys,
    /// A direct response's body, which is kept if a control plane wrote it.
    Body,
    /// The node's metadata, which Istio fills from the environment.
    NodeMetadata,
    /// An error of Envoy's, which may quote config.
    Message,
}

/// Keys are compared in lower case and without underscores, as they come in two spellings.
const SECRET_KEYS: [&str; 24] = [
    "addedtlvs",
    "configuration",
    "configyaml",
    "contextextensions",
    "credentials",
    "defaultsourcecode",
    "environmentvariables",
    "filterconfig",
    "filtercontext",
    "genericsecret",
    "inlinebytes",
    "inlinecode",
    "inlinestring",
    "jsonkey",
    "literal",
    "password",
    "pkcs12",
    "pluginconfig",
    "privatekey",
    "privatekeyprovider",
    "send",
    "sessionticketkeys",
    "sourcecode",
    "sourcecodes",
];
const CERTIFICATE_KEYS: [&str; 4] =
    ["certificatechain", "trustbundle", "trustbundles", "trustedca"];
const CREDENTIAL_WORDS: &str =
    "authorization|cookie|token|secret|passw|credential|api.?key|access.?key";
/// The node's metadata that only names the proxy.
const NAMING_METADATA: [&str; 9] = [
    "CLUSTER_ID",
    "ENABLE_HBONE",
    "INSTANCE_IPS",
    "ISTIO_VERSION",
    "MESH_ID",
    "NAME",
    "NAMESPACE",
    "SERVICE_ACCOUNT",
    "WORKLOAD_NAME",
];

/// The treatment of the member `key` of `object`, which itself lies under the key `above` and is
/// treated as `inherited`.
pub fn of_member(key: &str, object: &Object<'_>, above: &str, inherited: Treatment) -> Treatment {
    let plain = key.to_ascii_lowercase().replace('_', "");
    let plain = plain.as_str();
    match inherited {
        // Without its type, what is left of a message could not be read.
        _ if key == "@type" => Treatment::Ordinary,
        Treatment::NodeMetadata if NAMING_METADATA.contains(&key) => Treatment::Ordinary,
        Treatment::NodeMetadata | Treatment::Hidden => Treatment::Hidden,
        Treatment::Certificates | Treatment::WebKeys | Treatment::Body => {
            if plain.starts_with("inline") { inherited } else { Treatment::Ordinary }
        }
        _ if SECRET_KEYS.contains(&plain) => Treatment::Hidden,
        _ if CERTIFICATE_KEYS.contains(&plain) => Treatment::Certificates,
        _ => match plain {
            "localjwks" => Treatment::WebKeys,
            "body" => Treatment::Body,
            "metadata" if above == "node" => Treatment::NodeMetadata,
            // An extension may wrap its secret, as in `client_secret: {value: ...}`.
            "value" if carries_credential(above) => Treatment::Hidden,
            "details" => Treatment::Message,
            _ if may_be_credential(plain, key, object) => Treatment::Hidden,
            _ => Treatment::Ordinary,
        },
    }
}

fn may_be_credential(plain: &str, key: &str, object: &Object<'_>) -> bool {
    static CREDENTIAL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(&format!("(?i){CREDENTIAL_WORDS}")).expect("a valid pattern"));
    let holds_text = |value: Json<'_>| value.items().next().unwrap_or(value).is_string();
    let is_text = || object.members().any(|(own, value)| own == key && holds_text(value));
    match plain {
        // A header that is set, gRPC metadata and a query parameter all have this shape.
        "value" | "rawvalue" => object.has("key") && is_text(),
        "defaultvalue" | "script" | "code" => is_text(),
        // A route or a policy may compare a header with the very token that it expects.
        "stringmatch" | "exactmatch" | "prefixmatch" | "suffixmatch" | "containsmatch"
        | "saferegexmatch" | "regexmatch" => carries_credential(&object.get("name").text()),
        "valuematch" => {
            let input = object.get("input").get("typed_config");
            carries_credential(&input.get("header_name").or(input.get("query_param")).text())
        }
        // An extension's own field, such as `client_secret`. A secret's name is no secret.
        _ => {
            !plain.ends_with("name")
                && !plain.ends_with("path")
                && CREDENTIAL.is_match(key)
                && is_text()
        }
    }
}

/// Whether a header or a query parameter is named like one that holds a credential.
fn carries_credential(name: &str) -> bool {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!("(?i){CREDENTIAL_WORDS}|(^|[-_])(key|auth|sig|signature)$"))
            .expect("a valid pattern")
    });
    NAME.is_match(name)
}

/// Whether a string is a secret wherever it stands: a key, a token or a URL with a credential.
pub fn looks_secret(text: &str) -> bool {
    static SECRET: LazyLock<Regex> = LazyLock::new(|| {
        let token = r"\beyJ[\w-]{8,}\.eyJ|^Bearer \S{8,}$";
        let url = r"://[^/@\s]+:[^/@\s]+@|://\S*[?&](?i-u:[\w-]*(key|token|secret|password|sig|signature))=";
        Regex::new(&format!("PRIVATE KEY-----|{token}|{url}")).expect("a valid pattern")
    });
    SECRET.is_match(text)
}
