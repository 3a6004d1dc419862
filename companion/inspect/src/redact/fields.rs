//! The allow-list: what each field of Envoy's config is known to hold. Text in any other is hidden.
//!
//! `tests/redact/kept_fields.txt` spells out what this comes to for every message of the API.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::place::{Holds, Text};
use super::vocabulary::{self, Field};
use crate::formats::json::{Json, Object};
use crate::proxy::index::Filter;

/// Fields that name something or give its address, in every message that has them.
const NAMES: &str = "address address_prefix alpn_protocols alt_stat_name application_protocols
    authority build_version category cert_chain_file certificate_name cipher_suites cluster
    cluster_header cluster_name clusters collector_cluster dns domains ecdh_curves eds_service_name
    endpoint_id filename filter filter_name forward_payload_header header_name host host_redirect
    host_rewrite host_rewrite_header host_rewrite_literal hostname hosts instance_name ip_address
    issuer lb_type local_cluster_name name object_key observability_name payload_in_metadata
    provider_name query_param region request_headers_to_remove requirement_name
    response_headers_to_remove retry_on route_config_name rules_stat_prefix runtime_key
    scheme_redirect scheme_to_overwrite serial_number server_listener_name server_name server_names
    service_name sha256 shadow_rules_stat_prefix sni stat_prefix sub_zone tag_name target_uri
    transport_protocol type type_url type_urls upgrade_type user_agent_name version version_info
    vhost_header zone";
/// Fields that hold a path or a URL.
const PATHS: &str = "operation path path_redirect path_separated_prefix path_template
    path_template_rewrite prefix_rewrite substitution uri url";
/// Maps whose keys name a filter, a policy or a provider, and whose values are messages.
const NAMED_MESSAGES: &str = "policies providers requirement_map typed_extension_protocol_options
    typed_per_filter_config";
/// Not even `--show-values` shows these.
const KEY_MATERIAL: &str = "generic_secret key_values password pkcs12 private_key
    private_key_provider session_ticket_keys";
/// String matchers that are held against an identity, a host or a stat's name.
const NAME_MATCHERS: &str = "match_subject_alt_names patterns principal_name requested_server_name";
/// Headers whose values say where a request goes, and nothing of who sends it.
const ROUTING_HEADERS: [&str; 7] =
    [":authority", ":method", ":scheme", "content-type", "host", "upgrade", "x-forwarded-proto"];
/// Inputs of Envoy's generic matchers that give an address, a protocol or an identity.
const NAMING_INPUTS: &str = "ApplicationProtocolInput DestinationIPInput DestinationPortInput
    DirectSourceIPInput DnsSanInput ServerNameInput SourceIPInput TransportProtocolInput UriSanInput";
/// Extensions that had their settings in an untyped `config` before Envoy 1.12.
const OLD_FILTERS: [&str; 6] =
    ["http_connection_manager", "zipkin", "tcp_proxy", "router", "rbac", "fault"];

/// The node's metadata that only names the proxy. Istio fills the rest from the environment.
const NODE_METADATA: &str = "CLUSTER_ID ENABLE_HBONE INSTANCE_IPS INTERCEPTION_MODE ISTIO_VERSION
    MESH_ID NAME NAMESPACE SERVICE_ACCOUNT WORKLOAD_NAME";
/// The parts of `filter_metadata` that control planes write.
const METADATA_NAMESPACES: [&str; 4] = [
    "envoy-gateway",
    "envoy.filters.listener.original_dst",
    "envoy.transport_socket_match",
    "istio",
];
/// The keys that they write there. A user's patch may add others.
const METADATA_KEYS: &str = "alpn_override config host kind local name namespace resources
    sectionName services subset tlsMode tunnel waypoint workload";

/// What the member `field` of `message` holds. `above` is the field that `message` is in.
pub fn of_message(field: Field, above: &str, message: &Object<'_>) -> Holds {
    static LISTS: LazyLock<[(HashSet<&str>, Holds); 5]> = LazyLock::new(|| {
        [
            (KEY_MATERIAL, Holds::KeyMaterial),
            (NAMES, Holds::Text(Text::Name)),
            (PATHS, Holds::Text(Text::Path)),
            (NAMED_MESSAGES, Holds::NamedMessages),
            (NAME_MATCHERS, Holds::Matcher(Text::Name)),
        ]
        .map(|(list, holds)| (vocabulary::set(&[list]), holds))
    });
    let listed = || Some(LISTS.iter().find(|(list, _)| list.contains(field.name))?.1);
    by_context(field.name, above, message).or_else(listed).unwrap_or(match field {
        Field { is_open: true, .. } => Holds::Unknown,
        _ => Holds::Message,
    })
}

/// Fields whose name alone does not tell what they hold.
fn by_context(field: &str, above: &str, message: &Object<'_>) -> Option<Holds> {
    let name = Holds::Text(Text::Name);
    let matcher = |text: Option<Text>| text.map_or(Holds::Unknown, Holds::Matcher);
    Some(match (above, field) {
        (_, "certificate_chain" | "trusted_ca" | "trust_bundle") => Holds::Certificates,
        (_, "local_jwks" | "trust_bundles") => Holds::PublicKeys,
        ("direct_response", "body") => Holds::Body,
        (_, "details") => Holds::Error,
        ("stats", "name") => Holds::StatName,
        ("stats", "value") => Holds::Count,

        ("node", "id") | ("subject_alt_names", "uri") | ("stats_tags", "regex") => name,
        ("pipe" | "ca_cert" | "cert_chain", "path") => name,
        ("header" | "initial_metadata" | "filter_state" | "metadata_key" | "path", "key") => name,
        ("match" | "routes", "prefix") => Holds::Text(Text::Path),
        ("match" | "routes", "regex" | "safe_regex") | ("regex_rewrite", "pattern") => {
            Holds::Matcher(Text::Path)
        }

        ("url_path", "path") => Holds::Matcher(Text::Path),
        ("match_typed_subject_alt_names", "matcher") => Holds::Matcher(Text::Name),
        ("filter_state", "string_match") => {
            matcher((message.get("key").text() == "io.istio.peer_principal").then_some(Text::Name))
        }
        (
            "header" | "headers",
            "string_match" | "exact_match" | "prefix_match" | "suffix_match" | "contains_match"
            | "safe_regex_match" | "regex_match" | "value",
        ) => matcher(of_header(&message.get("name").text())),
        (_, "value_match") => matcher(of_input(message.get("input"))),
        (_, "exact_match_map" | "prefix_match_map") => match of_input(message.get("input")) {
            Some(Text::Name) => Holds::MatchMap,
            _ => Holds::Message,
        },
        (_, "condition" | "checked_condition" | "expr_match") => Holds::Unknown,

        ("node", "metadata") => Holds::NodeMetadata,
        (_, "metadata") if is_metadata_message(message.get("metadata")) => Holds::Message,
        (_, "filter_metadata") => Holds::FilterMetadata,
        ("transport_socket_matches", "match") => Holds::Metadata,
        (_, "match" | "requires") | ("static_resources", "secrets") => Holds::Message,
        (_, "config") if has_known_config(message) => Holds::Message,
        ("config", "value") if message.has("deprecated_v1") => Holds::Message,
        _ => return None,
    })
}

/// Envoy's `Metadata`, or a matcher for it, rather than a `Struct` in a field of the same name.
fn is_metadata_message(metadata: Json<'_>) -> bool {
    metadata.get("filter_metadata").is_object() || metadata.get("path").is_array()
}

fn has_known_config(message: &Object<'_>) -> bool {
    let name = message.get("name").text();
    let own = name.strip_prefix("envoy.").map_or(Some(&*name), |rest| rest.rsplit('.').next());
    message.type_name().starts_with("Wasm") || own.is_some_and(|own| OLD_FILTERS.contains(&own))
}

fn of_header(name: &str) -> Option<Text> {
    match name.to_ascii_lowercase().as_str() {
        ":path" => Some(Text::Path),
        name => ROUTING_HEADERS.contains(&name).then_some(Text::Name),
    }
}

fn of_input(input: Json<'_>) -> Option<Text> {
    let input = Filter::new(input);
    match NAMING_INPUTS.split_whitespace().any(|known| input.is(known)) {
        true => Some(Text::Name),
        false => of_header(&input.settings.get("header_name").text()),
    }
}

/// What a key of some metadata holds, if it is one that a control plane writes.
pub fn of_metadata(metadata: Holds, key: &str) -> Option<Holds> {
    let is_among = |keys: &str| keys.split_whitespace().any(|known| known == key);
    match metadata {
        Holds::NodeMetadata => is_among(NODE_METADATA).then_some(Holds::Text(Text::Name)),
        Holds::FilterMetadata => METADATA_NAMESPACES.contains(&key).then_some(Holds::Metadata),
        Holds::Metadata => is_among(METADATA_KEYS).then_some(Holds::Metadata),
        _ => None,
    }
}
