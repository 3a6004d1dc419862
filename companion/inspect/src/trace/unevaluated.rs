//! Settings that can refuse a request, and that `trace` does not evaluate. Each keeps the chain from
//! being called whole.

use xdscope_core::istio;

use super::chain::{Chain, LinkKind};
use super::connection::Connection;
use super::request::Request;
use super::termination::Termination;
use crate::formats::json::{Json, Object};
use crate::proxy::index::Filter;
use crate::wording::verdict::Verdict;

/// These only learn about a connection.
const HARMLESS_LISTENER_FILTERS: [&str; 4] =
    ["TlsInspector", "HttpInspector", "OriginalDst", "OriginalSrc"];

fn note(chain: &mut Chain, setting: &str, effect: &str) {
    chain.add(LinkKind::Filter, setting, Verdict::Unknown, format!("not evaluated; {effect}"));
}

/// What a proxy sends is known, and is judged. What any other client sends is not.
pub fn at_listener(
    listener: &Object<'_>,
    connection: &Connection<'_>,
    request: &Request,
    chain: &mut Chain,
) {
    let is_captured =
        [istio::VIRTUAL_INBOUND, istio::VIRTUAL_OUTBOUND].contains(&&*listener.get("name").text());
    if is_captured || request.wire.is_some() || connection.is_from_mesh {
        return;
    }
    for filter in listener.get("listener_filters").items().map(Filter::new) {
        if !HARMLESS_LISTENER_FILTERS.iter().any(|kind| filter.is(kind))
            && !filter.name.contains("istio")
        {
            note(chain, &filter.name, "it may close the connection, as for want of a PROXY header");
        }
    }
    if Termination::of(connection.filter_chain).requires_certificate {
        note(chain, "require_client_certificate", "the client needs a certificate that it trusts");
    }
}

pub fn at_cluster(cluster: &Object<'_>, assignment: Json<'_>, chain: &mut Chain) {
    if cluster.get("lb_subset_config").get("subset_selectors").items().next().is_some() {
        note(chain, "lb_subset_config", "the route's metadata_match may fit no endpoint");
    }
    if assignment.get("policy").get("drop_overloads").items().next().is_some() {
        note(chain, "drop_overloads", "it drops a share of the requests");
    }
}
