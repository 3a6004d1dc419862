//! The object that a user wrote, and that a control plane turned into a route or a cluster, as far
//! as the proxy's config tells.

use xdscope_core::istio::{self, GatewayRoute};

use crate::formats::json::Object;
use crate::proxy::index::istio_source;

pub const VIRTUAL_SERVICE: &str = "VirtualService";
pub const DESTINATION_RULE: &str = "DestinationRule";
/// istiod turns these two into the same config.
pub const EITHER_ROUTE: &str = "GRPCRoute or HTTPRoute";
/// The kinds that Envoy Gateway starts a route's name with, as `httproute/NAMESPACE/NAME/...`.
const NAMED_KINDS: [(&str, &str); 2] = [("httproute", "HTTPRoute"), ("grpcroute", "GRPCRoute")];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Owner {
    /// Such as `VirtualService` or `HTTPRoute`.
    pub kind: String,
    pub name: String,
    pub clue: Clue,
}

/// What tells apart the objects that istiod has merged.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Clue {
    pub virtual_service: String,
    pub route: String,
    pub clusters: Vec<String>,
}

impl Owner {
    /// Each project's own tools write a name in this way.
    pub fn named(kind: &str, name: &str, namespace: &str) -> Self {
        let name = match kind.ends_with("Route") {
            true => format!("{namespace}/{name}"),
            false => format!("{name}.{namespace}"),
        };
        Self { kind: kind.to_owned(), name, clue: Clue::default() }
    }

    pub fn of_istio_route(clue: Clue) -> Self {
        let (kind, name) = match istio::gateway_route(&clue.virtual_service, &clue.route) {
            None => (VIRTUAL_SERVICE, clue.virtual_service.clone()),
            Some(GatewayRoute::Rule { name, .. }) => {
                (EITHER_ROUTE, format!("with the rule {name}"))
            }
            Some(GatewayRoute::Object { kind, name, namespace }) => {
                (kind.unwrap_or(EITHER_ROUTE), format!("{namespace}/{name}"))
            }
        };
        Self { kind: kind.to_owned(), name, clue }
    }

    pub fn of_istio_cluster(destination_rule: String, cluster: &str) -> Self {
        let clue = Clue { clusters: vec![cluster.to_owned()], ..Clue::default() };
        Self { kind: DESTINATION_RULE.to_owned(), name: destination_rule, clue }
    }

    /// Whether the Gateway API's rules apply, which demand a 500 for a route that is not valid.
    pub fn is_gateway_api(&self) -> bool {
        self.kind.ends_with("Route")
    }

    /// Empty for a rule that has a name of its own, which may be in any.
    pub fn namespace(&self) -> &str {
        match self.is_gateway_api() {
            true => self.name.split_once('/').map_or("", |(namespace, _)| namespace),
            false => self.name.rsplit('.').next().unwrap_or_default(),
        }
    }
}

impl std::fmt::Display for Owner {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} {}", self.kind, self.name)
    }
}

/// The object behind a VirtualService's name, in words. `route` may be empty.
pub fn describe(virtual_service: &str, route: &str) -> String {
    let clue =
        Clue { virtual_service: virtual_service.into(), route: route.into(), clusters: Vec::new() };
    match Owner::of_istio_route(clue) {
        _ if virtual_service.is_empty() => "a VirtualService".to_owned(),
        owner if owner.is_gateway_api() || !istio::is_made_up(virtual_service) => owner.to_string(),
        _ => "a Gateway API route".to_owned(),
    }
}

/// Each object once, in order.
pub fn distinct(owners: &[Owner]) -> impl Iterator<Item = &Owner> {
    let mut seen = std::collections::HashSet::new();
    owners.iter().filter(move |owner| seen.insert((&owner.kind, &owner.name)))
}

pub fn of(route: &Object<'_>) -> Option<Owner> {
    let route_name = route.get("name").text();
    let virtual_service = istio::virtual_service(&istio_source(route));
    if !virtual_service.is_empty() {
        let action = route.get("route");
        let weighted = action.get("weighted_clusters").get("clusters").items();
        let names = weighted.map(|one| one.get("name")).chain([action.get("cluster")]);
        let clusters = names.filter(|name| name.exists()).map(|name| name.text().into()).collect();
        let clue = Clue { virtual_service, route: route_name.into_owned(), clusters };
        return Some(Owner::of_istio_route(clue));
    }
    let metadata = route.get("metadata").get("filter_metadata");
    if let Some(resource) = metadata.get("envoy-gateway").get("resources").items().next() {
        let [kind, namespace, name] =
            ["kind", "namespace", "name"].map(|key| resource.get(key).text().into_owned());
        return Some(Owner { kind, name: format!("{namespace}/{name}"), clue: Clue::default() });
    }
    let mut parts = route_name.split('/');
    let (prefix, namespace, name) = (parts.next()?, parts.next()?, parts.next()?);
    let (_, kind) = NAMED_KINDS.iter().find(|(known, _)| *known == prefix)?;
    Some(Owner::named(kind, name, namespace))
}
