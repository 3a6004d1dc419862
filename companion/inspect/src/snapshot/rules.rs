//! Decides which values of Envoy's config may be secret.

use std::sync::LazyLock;

use regex::Regex;

use crate::json::Object;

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
const SECRET_KEYS: [&str; 20] = [
    "configuration",
    "configyaml",
    "credentials",
    "defaultsourcecode",
    "environmentvariables",
    "filterconfig",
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
    "sessionticketkeys",
    "sourcecode",
    "sourcecodes",
];
const CERTIFICATE_KEYS: [&str; 4] =
    ["certificatechain", "trustbundle", "trustbundles", "trustedca"];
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
            "details" => Treatment::Message,
            _ if may_be_credential(plain, key, object) => Treatment::Hidden,
            _ => Treatment::Ordinary,
        },
    }
}

fn may_be_credential(plain: &str, key: &str, object: &Object<'_>) -> bool {
    static CREDENTIAL: LazyLock<Regex> = LazyLock::new(|| {
        let words = "authorization|cookie|token|secret|passw|credential|api.?key|access.?key";
        Regex::new(&format!("(?i){words}")).expect("a valid pattern")
    });
    let is_text = || object.members().any(|(own, value)| own == key && value.is_string());
    match plain {
        // A header that is set, gRPC metadata and a query parameter all have this shape.
        "value" | "rawvalue" => object.has("key") && is_text(),
        "defaultvalue" => is_text(),
        // A route or a policy may compare a header with the very token that it expects.
        "stringmatch" | "exactmatch" | "prefixmatch" | "suffixmatch" | "containsmatch" => {
            CREDENTIAL.is_match(&object.get("name").text())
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

/// Whether a string is a secret wherever it stands: a key, a JWT or a URL with a password.
pub fn looks_secret(text: &str) -> bool {
    static SECRET: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"PRIVATE KEY-----|\beyJ[\w-]{8,}\.eyJ|://[^/@\s]+:[^/@\s]+@")
            .expect("a valid pattern")
    });
    SECRET.is_match(text)
}
