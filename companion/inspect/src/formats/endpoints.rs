//! A cluster's endpoints one by one, as `/clusters` or an endpoint assignment lists them.

use xdscope_core::admin::hosts::is_healthy;
use xdscope_core::snapshot::Hosts;

use super::json::Json;

/// One cluster in `/clusters`.
#[derive(Clone, Debug, Default)]
pub struct ClusterStatus {
    /// What the names of its stats hold in place of its own name; empty if Envoy does not say.
    pub stat_name: String,
    pub limits: Limits,
    pub endpoints: Vec<Endpoint>,
}

/// The circuit breakers of the default priority.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    pub max_connections: Option<u64>,
    pub max_pending_requests: Option<u64>,
    pub max_requests: Option<u64>,
    pub max_retries: Option<u64>,
}

#[derive(Clone, Debug, Default)]
pub struct Endpoint {
    pub address: String,
    /// The name that it was resolved from, if any.
    pub hostname: String,
    pub priority: u32,
    /// Its health flags as `/clusters` spells them in text, such as `failed_active_hc`.
    pub flags: Vec<String>,
    /// The flags, if any of them takes it out of ordinary load balancing.
    pub fault: Option<String>,
    /// All zero in an endpoint assignment.
    pub counters: Counters,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counters {
    pub cx_active: u64,
    pub cx_connect_fail: u64,
    pub cx_total: u64,
    pub rq_active: u64,
    pub rq_error: u64,
    pub rq_success: u64,
    pub rq_timeout: u64,
    pub rq_total: u64,
}

impl ClusterStatus {
    /// The sums that core's checks go by.
    pub fn hosts(&self) -> Hosts {
        let mut hosts = Hosts::default();
        for Endpoint { fault, counters, .. } in &self.endpoints {
            hosts.add(fault.is_none());
            let sums = &mut hosts.counters;
            sums.cx_active = sums.cx_active.saturating_add(counters.cx_active);
            sums.cx_connect_fail = sums.cx_connect_fail.saturating_add(counters.cx_connect_fail);
            sums.rq_active = sums.rq_active.saturating_add(counters.rq_active);
            sums.rq_total = sums.rq_total.saturating_add(counters.rq_total);
        }
        hosts
    }
}

impl Limits {
    pub(crate) fn named(&mut self, name: &str) -> Option<&mut Option<u64>> {
        Some(match name {
            "max_connections" => &mut self.max_connections,
            "max_pending_requests" => &mut self.max_pending_requests,
            "max_requests" => &mut self.max_requests,
            "max_retries" => &mut self.max_retries,
            _ => return None,
        })
    }
}

impl Counters {
    pub(crate) fn named(&mut self, name: &str) -> Option<&mut u64> {
        Some(match name {
            "cx_active" => &mut self.cx_active,
            "cx_connect_fail" => &mut self.cx_connect_fail,
            "cx_total" => &mut self.cx_total,
            "rq_active" => &mut self.rq_active,
            "rq_error" => &mut self.rq_error,
            "rq_success" => &mut self.rq_success,
            "rq_timeout" => &mut self.rq_timeout,
            "rq_total" => &mut self.rq_total,
            _ => return None,
        })
    }
}

impl Endpoint {
    /// `None` for a socket's path, an internal listener or a name that is yet to be resolved.
    pub fn socket(&self) -> Option<std::net::SocketAddr> {
        self.address.parse().ok()
    }

    pub(crate) fn with_flags<'a>(self, flags: impl Iterator<Item = &'a str>) -> Self {
        let flags: Vec<String> =
            flags.filter(|flag| !["", "healthy"].contains(flag)).map(str::to_owned).collect();
        let fault = Some(flags.join("/")).filter(|flags| !is_healthy(flags));
        Self { flags, fault, ..self }
    }
}

/// An `Address` message as `ip:port`, a path or an internal listener's name.
pub fn address(message: Json<'_>) -> String {
    let message = message.object();
    let socket = message.get("socket_address").object();
    let port = socket.get("port_value").number::<u16>().unwrap_or_default();
    match socket.get("address").text().as_ref() {
        "" => {
            let internal = message.get("envoy_internal_address").get("server_listener_name");
            message.get("pipe").get("path").or(internal).text().into()
        }
        ipv6 if ipv6.contains(':') => format!("[{ipv6}]:{port}"),
        host => format!("{host}:{port}"),
    }
}

/// The health flag that a status from EDS becomes.
pub(crate) fn eds_flag(status: Json<'_>) -> Option<&'static str> {
    match status.text().as_ref() {
        "UNHEALTHY" | "TIMEOUT" => Some("failed_eds_health"),
        "DRAINING" => Some("eds_status_draining"),
        "DEGRADED" => Some("degraded_eds_health"),
        _ => None,
    }
}

/// The endpoints of a `ClusterLoadAssignment`, each with its entry in `lb_endpoints`.
pub fn in_assignment(assignment: Json<'_>) -> impl Iterator<Item = (Endpoint, Json<'_>)> {
    assignment.get("endpoints").items().flat_map(|locality| {
        let priority = locality.get("priority").number().unwrap_or_default();
        locality.get("lb_endpoints").items().map(move |entry| {
            let address = address(entry.get("endpoint").get("address"));
            let endpoint = Endpoint { address, priority, ..Endpoint::default() };
            (endpoint.with_flags(eds_flag(entry.get("health_status")).into_iter()), entry)
        })
    })
}

pub fn from_assignment(assignment: Json<'_>) -> Vec<Endpoint> {
    in_assignment(assignment).map(|(endpoint, _)| endpoint).collect()
}
