//! The routes that an object must leave in some proxy.
//!
//! istiod drops a route in many ways and says nothing: an older object has the host, a rule follows a
//! catch-all, a port or a parent is wrong. All of them leave no route behind, so that is the test.

use serde_json::Value;
use xdscope_inspect::formats::json::tree::items;
use xdscope_inspect::judge::arrival::ServedRoute;

use super::binding;
use super::edit::Edit;

/// One route that must exist. Each part that is `None` fits any.
#[derive(Clone, Default)]
pub struct Claim {
    /// What to say if no proxy has it.
    pub complaint: String,
    on_gateway: Option<bool>,
    /// As `NAME.NAMESPACE`.
    virtual_service: Option<String>,
    /// Any of them will do.
    names: Option<Vec<String>>,
    host: Option<String>,
    path: Option<String>,
}

impl Claim {
    /// The broadest come first.
    pub fn all_of(edit: &Edit) -> Vec<Self> {
        let mut claims = match edit.object.kind.title {
            "VirtualService" => of_virtual_service(edit),
            "HTTPRoute" | "GRPCRoute" => of_gateway_route(edit),
            _ => Vec::new(),
        };
        for claim in &mut claims {
            claim.complaint = format!("{} is not in force: {}", edit.object, claim.complaint);
        }
        claims
    }

    /// `role` is the proxy's, which an older istiod leaves empty.
    pub fn is_met_by(&self, route: &ServedRoute, role: &str) -> bool {
        let is_for = |host: &String| {
            let has = |domain: &String| {
                let rest = domain.strip_prefix(host.as_str());
                domain == "*"
                    || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', ':']))
            };
            route.domains.iter().any(has)
        };
        let is_under =
            |path: &String| path.trim_end_matches('/') == route.path.trim_end_matches('/');
        self.virtual_service.as_ref().is_none_or(|own| *own == route.virtual_service)
            && self.names.as_ref().is_none_or(|names| names.contains(&route.name))
            && self.on_gateway.is_none_or(|wanted| role.is_empty() || wanted == (role == "router"))
            && self.path.as_ref().is_none_or(is_under)
            && self.host.as_ref().is_none_or(is_for)
    }
}

/// One that also has TCP routes may need none for HTTP, and those for TCP do not bear its name.
fn of_virtual_service(edit: &Edit) -> Vec<Claim> {
    let spec = &edit.stored["spec"];
    let has = |key: &str| spec[key].get(0).is_some();
    if !has("http") || has("tcp") || has("tls") {
        return Vec::new();
    }
    let mut claims = Vec::new();
    let hosts = items(&spec["hosts"]).filter_map(Value::as_str).map(str::to_ascii_lowercase);
    // A delegate has no hosts, and its routes bear another's name.
    let id = has("hosts").then(|| format!("{}.{}", edit.object.name, edit.object.namespace));
    let own =
        |complaint: String| Claim { complaint, virtual_service: id.clone(), ..Claim::default() };
    let none_on = |proxy: &str| {
        own(format!(
            "no {proxy} has any of its routes; check its hosts, gateways, exportTo and matches, and \
             whether an older one has the same host"
        ))
    };
    if id.is_some() {
        let is_bound = binding::gateways_of(&edit.stored).next().is_some();
        let proxy = if is_bound { "gateway" } else { "proxy" };
        claims.push(Claim { on_gateway: is_bound.then_some(true), ..none_on(proxy) });
        let has_service =
            hosts.clone().any(|host| !host.contains(['.', '*']) || host.contains(".svc."));
        if is_bound && has_service && items(&spec["gateways"]).any(|one| one == "mesh") {
            claims.push(Claim { on_gateway: Some(false), ..none_on("sidecar") });
        }
    }
    for host in hosts.filter(|host| !host.contains('*')) {
        let complaint = format!("no proxy has its routes for {host}; correct or remove that host");
        claims.push(Claim { host: Some(host), ..own(complaint) });
    }
    let unconditional = [Value::Null];
    for (number, rule) in
        (1..).zip(items(&spec["http"])).filter(|(_, rule)| rule["delegate"].is_null())
    {
        let matches = rule["match"].as_array().map_or(&unconditional[..], Vec::as_slice);
        // No pod of such a source need be running.
        let is_for_all =
            |one: &&Value| one["sourceLabels"].is_null() && one["sourceNamespace"].is_null();
        for one in matches.iter().filter(is_for_all) {
            let written =
                ["prefix", "exact", "regex"].iter().find_map(|key| one["uri"][key].as_str());
            let path = written.or(id.as_ref().map(|_| "/"));
            claims.extend(
                path.map(|path| Claim { path: Some(path.into()), ..own(lacks_rule(number)) }),
            );
        }
    }
    claims
}

fn of_gateway_route(edit: &Edit) -> Vec<Claim> {
    let claim = |(position, rule): (usize, &Value)| {
        let numbered = format!("{}.{}.{position}", edit.object.namespace, edit.object.name);
        let names =
            rule["name"].as_str().map(str::to_owned).into_iter().chain([numbered]).collect();
        Claim { complaint: lacks_rule(position + 1), names: Some(names), ..Claim::default() }
    };
    items(&edit.stored["spec"]["rules"]).enumerate().map(claim).collect()
}

fn lacks_rule(number: usize) -> String {
    format!(
        "no proxy has a route for its rule #{number}; check its matches and ports, and whether an \
         earlier rule or an older object takes all its requests"
    )
}
