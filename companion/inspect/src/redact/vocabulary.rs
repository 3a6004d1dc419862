//! The words of Envoy's API, which `xdscope-xds` takes from its descriptors.
//!
//! A field is known by its name alone, so that the policy also fits older versions of the API, and
//! parts of a dump that do not say what type they have.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use xdscope_xds::vocabulary as envoy;

use crate::formats::json::camel_case;

/// Messages of Envoy's first two APIs that the third has dropped.
const OLD_MESSAGE_FIELDS: &str = "deprecated_v1 dynamic_active_listeners dynamic_draining_listeners
    dynamic_warming_listeners hosts ssl_context tls_context request_mirror_policy shadow";
const OLD_TEXT_FIELDS: &str = "build_version cert_chain_file lb_type regex_match";
const OLD_SCALAR_FIELDS: &str = "use_original_dst bind_to_port timeout_ms connect_timeout_ms";
/// The fields of Istio's own filters. Their keys are kept, and their text is not.
const ISTIO_FIELDS: &str = "additional_labels alpn_override dimensions disable_host_header_fallback
    downstream_discovery downstream_propagation enable_discovery istio_headers reporter
    tags_to_remove tcp_reporting_duration upstream_discovery upstream_propagation upstream_protocol
    workload_discovery";

/// Words of errors from Envoy, Go, the system and Istio that Envoy's API has no use for.
const ERROR_WORDS: &str = "abnormally addr ago archive authorizer backtrace bug chars citadel
    compilation congestion corrupt couldn creds csr decrypt denied desc deserialize dial doesn eof
    errno expired extraneous failover forbidden goroutine grpc halted handshake hidden immutable impersonation
    initialised insufficient integrity ioctl isn istio istiod jwks kube kubelet kubernetes letter
    lookup malformed marshal memory misbehaving mismatch near nil oci octal openssl owner panic pem
    perl permitted pilot prime recognition recoverable refused routines scrape segmentation serviceaccount symbol
    talk trap unauthenticated unauthorized unexpected unmarshal unreachable unrecognized
    unresponsive violation warm writable x509 xdscope";

/// What a field of this name holds, in one message or another.
#[derive(Clone, Copy, Default)]
pub struct Field {
    /// In snake case.
    pub name: &'static str,
    /// A map or a `Struct`, whose keys are the user's own.
    pub is_open: bool,
    pub is_text: bool,
    /// An enum, a number, a flag, a duration or a time.
    pub is_scalar: bool,
}

/// Takes a key in either of its spellings.
pub fn field(key: &str) -> Option<Field> {
    static FIELDS: LazyLock<HashMap<String, Field>> = LazyLock::new(|| {
        let mut fields = HashMap::<String, Field>::new();
        let mut mark = |lists: [&'static str; 2], note: fn(&mut Field)| {
            for name in lists.into_iter().flat_map(str::split_whitespace) {
                for key in [name.to_owned(), camel_case(name).into_owned()] {
                    note(fields.entry(key).or_insert(Field { name, ..Field::default() }));
                }
            }
        };
        mark([envoy::MESSAGE_FIELDS, OLD_MESSAGE_FIELDS], |_| ());
        mark([envoy::OPEN_FIELDS, ISTIO_FIELDS], |field| field.is_open = true);
        mark([xdscope_xds::printing::UNKNOWN_FIELDS, ""], |_| ());
        mark([envoy::TEXT_FIELDS, OLD_TEXT_FIELDS], |field| field.is_text = true);
        mark([envoy::SCALAR_FIELDS, OLD_SCALAR_FIELDS], |field| field.is_scalar = true);
        fields
    });
    FIELDS.get(key).copied()
}

pub fn is_enum_value(text: &str) -> bool {
    static VALUES: LazyLock<HashSet<&str>> = LazyLock::new(|| set(&[envoy::ENUM_VALUES]));
    VALUES.contains(text)
}

/// Whether the type is one of Envoy's own, whose fields mean what their names say.
pub fn is_known_type(url: &str) -> bool {
    static MESSAGES: LazyLock<HashSet<&str>> = LazyLock::new(|| set(&[envoy::MESSAGES]));
    let name = url.rsplit('/').next().unwrap_or_default();
    match name.split('.').next() {
        Some("envoy") if name.contains(".v2") => true,
        Some("envoy" | "xds") => MESSAGES.contains(name),
        _ => false,
    }
}

/// Takes a word in lower case. It may be inflected.
pub fn is_word(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| set(&[envoy::PROSE, ERROR_WORDS]));
    let mut stems =
        ["", "s", "d", "ed", "ing"].into_iter().filter_map(|end| word.strip_suffix(end));
    stems.any(|stem| WORDS.contains(stem))
}

pub fn set(lists: &[&'static str]) -> HashSet<&'static str> {
    lists.iter().flat_map(|list| list.split_whitespace()).collect()
}
