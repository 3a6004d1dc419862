//! Every metric. The docs page, the relabel rules and the `stats_tags` are generated from here.

use super::label::{Label, label_of_field};
use super::metric::{Budget, LabelSet, Metric, MetricKind};

/// Declares each metric as a static, and its labels as a struct in [`series`].
macro_rules! catalog {
    ($($constant:ident: $set:ident = $name:literal, $kind:ident, $budget:ident, [$($field:ident),*], $help:literal;)*) => {
        $(pub static $constant: Metric = Metric {
            name: concat!("xdscope_", $name),
            kind: MetricKind::$kind,
            budget: Budget::$budget,
            labels: &[$(label_of_field!($field).name()),*],
            // The module has no use for the text, and every sidecar downloads it.
            help: if cfg!(target_os = "wasi") { "" } else { $help },
        };)*

        pub static ALL: &[&Metric] = &[$(&$constant),*];

        /// The label values of one series of each metric, so that a misspelt, missing or swapped
        /// label fails to compile.
        pub mod series {
            use super::*;

            $(label_set!($constant, $set, $($field)*);)*
        }
    };
}

macro_rules! label_set {
    ($metric:ident, $set:ident,) => {
        pub struct $set;

        impl LabelSet<'_, 0> for $set {
            const METRIC: &'static Metric = &$metric;
            fn values(self) -> [&'static str; 0] {
                []
            }
        }
    };
    ($metric:ident, $set:ident, $($field:ident)+) => {
        pub struct $set<'a> { $(pub $field: &'a str),+ }

        impl<'a> LabelSet<'a, { [$(stringify!($field)),+].len() }> for $set<'a> {
            const METRIC: &'static Metric = &$metric;
            fn values(self) -> [&'a str; [$(stringify!($field)),+].len()] {
                [$(self.$field),+]
            }
        }
    };
}

catalog! {
    CHANNEL_UP: ChannelUp = "channel_up", Gauge, Exempt, [channel],
        "ADS: 0 once a stream has failed and no update follows within 4 s; 1 again on an update, or when a stream outlives 30 s. SDS: 0 while its server does not answer or keeps failing streams.";
    CHANNEL_SOCKET_UP: ChannelSocketUp = "channel_socket_up", Gauge, Exempt, [channel],
        "The first hop answers. With the channel down, 0 points at the agent and 1 at istiod or the CA.";
    CHANNEL_DOWN_SECONDS: ChannelDownSeconds = "channel_down_seconds", Gauge, Exempt, [channel],
        "Length of the present outage, flapping included. 0 across a routine reconnect.";
    CHANNEL_RECONNECTS: ChannelReconnects = "channel_reconnects_total", Counter, Exempt, [channel],
        "Streams opened again, where Envoy shows them.";
    CHANNEL_CONNECT_FAILURES: ChannelConnectFailures = "channel_connect_failures_total", Counter, Exempt, [channel],
        "Failed connects, where Envoy shows them. For SDS they include the watcher's probes.";
    CHANNEL_RETRY_OVERFLOW: ChannelRetryOverflow = "channel_retry_overflow_total", Counter, Exempt, [channel],
        "Retries refused by the circuit breaker, where the stats matcher admits the cluster.";
    CHANNEL_INFO: ChannelInfo = "channel_info", Gauge, Exempt, [channel, discovery, address, protocol],
        "1 for each control cluster in the bootstrap.";
    CHANNEL_CARRIES_SECRETS: ChannelCarriesSecrets = "channel_carries_secrets", Gauge, Exempt, [channel],
        "1 for an SDS channel and 0 for an xDS one, whatever they are named.";
    CONFIG_REJECTED: ConfigRejected = "config_rejected", Gauge, Exempt, [r#type],
        "The latest update of this type was rejected. Held until one is accepted.";
    CONFIG_REJECTIONS: ConfigRejections = "config_rejections_total", Counter, Exempt, [r#type],
        "Updates rejected since Envoy started.";
    CONFIG_LAST_REJECTED: ConfigLastRejected = "config_last_rejected_timestamp_seconds", Gauge, Exempt, [r#type],
        "When an update was last seen to be rejected. Over delta xDS a later ACK does not prove a repair.";
    CONFIG_LAST_UPDATE: ConfigLastUpdate = "config_last_update_timestamp_seconds", Gauge, Exempt, [r#type],
        "When an update was last accepted. A quiet mesh pushes nothing, so an old value is no fault.";
    RESOURCES: Resources = "resources", Gauge, Exempt, [r#type, state],
        "Listeners, clusters, route configs, virtual hosts, routes and secrets by state, static ones included.";
    CLUSTERS: Clusters = "clusters", Gauge, Exempt, [discovery],
        "Active clusters by discovery type.";
    LISTENERS: Listeners = "listeners", Gauge, Exempt, [kind],
        "Active listeners by kind.";
    LISTENER_UPDATES: ListenerUpdates = "listener_updates_total", Counter, Exempt, [],
        "Times that an existing listener was changed, which drains some or all of its connections.";
    LISTENER_REMOVALS: ListenerRemovals = "listener_removals_total", Counter, Exempt, [],
        "Times that a listener was removed.";
    ENTRANCE_REMOVALS: EntranceRemovals = "entrance_removals_total", Counter, Exempt, [name],
        "Times that a gateway lost a TLS host name or a port that led to a service, or changed its handshake, or that a waypoint lost one of a service's ports. It counts only while that service is being called.";
    SERVICE_REMOVALS: ServiceRemovals = "service_removals_total", Counter, Exempt, [name],
        "The same for a waypoint that lost the whole service, which was deleted or no longer uses it.";
    ERRORS_AFTER_EDIT: ErrorsAfterEdit = "errors_after_edit_total", Counter, Exempt, [name],
        "Error answers that took the place of a service's successes within two minutes of a change of its routes or clusters.";
    LISTENER_INFO: ListenerInfo = "listener_info", Gauge, Inventory, [listener, kind],
        "1 for each active listener that `inventory` selects.";
    ROUTE_INFO: RouteInfo = "route_info", Gauge, Inventory, [route_config, virtual_host, route, virtual_service, route_object],
        "1 for each active route that `inventory` selects.";
    CLUSTER_INFO: ClusterInfo = "cluster_info", Gauge, Inventory, [cluster_name, discovery, subset, destination_rule],
        "1 for each active cluster that `inventory` selects.";
    CONFIG_FINGERPRINT: ConfigFingerprint = "config_fingerprint", Gauge, Exempt, [r#type],
        "Equal on replicas that run the same route tables (`rds`) or clusters (`cds`). Endpoints, inbound clusters, the pod's address and the order of map keys do not count.";
    OBJECT_FINGERPRINT: ObjectFingerprint = "object_fingerprint", Gauge, Objects, [kind, name],
        "The same for what one `virtualservice` or `destinationrule` became here; 0 once it is gone. It covers what `inventory` selects, and whatever changes or appears while the watcher runs.";
    OBJECT_CHANGED: ObjectChanged = "object_changed_timestamp_seconds", Gauge, Objects, [kind, name],
        "When Envoy took in the last change of that fingerprint. Until the watcher has seen one, it is the last update of a resource that holds the object.";
    WARMING_SECONDS: WarmingSeconds = "warming_seconds", Gauge, Findings, [r#type, name],
        "How long a listener, cluster or secret has been warming, once that passes 5 s.";
    LISTENER_REJECTED: ListenerRejected = "listener_rejected", Gauge, Findings, [listener, reason],
        "The latest LDS update had this listener refused. Envoy's full text is logged once.";
    ROUTE_MISSING_CLUSTER: RouteMissingCluster = "route_missing_cluster", Gauge, Findings, [route_config, cluster_name, virtual_service, route_object],
        "A route, weighted cluster or mirror names an absent cluster. For a TCP proxy, `route_config` is its listener.";
    ROUTE_CONFIG_MISSING: RouteConfigMissing = "route_config_missing", Gauge, Findings, [route_config],
        "An active listener has no route table, because that was rejected or never came. It answers every request with 404.";
    CLUSTER_LOST_ENDPOINTS: ClusterLostEndpoints = "cluster_lost_endpoints", Gauge, Findings, [cluster_name],
        "The cluster was seen with healthy endpoints and has none.";
    SECRET_EXPIRY: SecretExpiry = "secret_expiry_timestamp_seconds", Gauge, Certificates, [secret],
        "The first expiry in a chain. For a bundle: the root that the workload's chain ends in, else the latest. `workload-intermediate-ca` stands for the CAs between the two that live over 30 days.";
    SECRET_ROTATION_OVERDUE: SecretRotationOverdue = "secret_rotation_overdue", Gauge, Findings, [secret],
        "The workload's own certificate (`default` or `spiffe://...`) is past `rotation_overdue_ratio` of its life.";
    SECRET_REJECTED: SecretRejected = "secret_rejected", Gauge, Findings, [secret],
        "Envoy was sent a certificate that it is not using, as when the key does not match. It goes on serving the earlier one, if there was one.";
    SECRET_NOT_BEFORE: SecretNotBefore = "secret_not_before_timestamp_seconds", Gauge, Findings, [secret],
        "When the certificate becomes valid. It is above 0 only while that lies in the future.";
    TRUST_ROOT_INFO: TrustRootInfo = "trust_root_info", Gauge, Certificates, [root],
        "1 for each root in the mesh's trust bundle. `root` is a short fingerprint of the root's name and key, so a root that is only signed again keeps it.";
    ISSUING_ROOT_INFO: IssuingRootInfo = "issuing_root_info", Gauge, Certificates, [root],
        "1 for the root that the workload's own chain ends in, with the same fingerprint.";
    REQUESTS: Requests = "requests_total", Counter, Traffic, [direction, listener, route, cluster_name, virtual_service, route_object, destination_rule, outcome],
        "HTTP requests, counted when they end.";
    CONNECTIONS: Connections = "connections_total", Counter, Traffic, [direction, listener, cluster_name, virtual_service, route_object, destination_rule, outcome],
        "Proxied TCP connections, counted when they close.";
    FAILURES: Failures = "failures_total", Counter, Failures, [direction, cluster_name, reason],
        "Requests and connections that Envoy failed or that got no answer, by reason. The application's own error responses are not among them.";
    SERVICE_CALLS: ServiceCalls = "service_calls_total", Counter, Calls, [name, outcome],
        "Requests and connections by [the service that their caller wanted](#calls), which is what the traffic pages read.";
    SUCCESSES_COUNTED: SuccessesCounted = "successes_counted", Gauge, Exempt, [],
        "1 when `traffic` is `all`, so that the failures' share can be told; 0 when it is `failures`.";
    PROXY_INFO: ProxyInfo = "proxy_info", Gauge, Exempt, [node_type, node_name, node_namespace, istio_version, envoy_version],
        "1, with the node id taken apart.";
    BUILD_INFO: BuildInfo = "build_info", Gauge, Exempt, [version],
        "1, with the module's version.";
    INSTALL_INFO: InstallInfo = "install_info", Gauge, Exempt, [install, module, traffic],
        "1 for the install that won on this proxy, with the id of its module and its `traffic` setting. Earlier ones read 0.";
    LAST_POLL: LastPoll = "last_poll_timestamp_seconds", Gauge, Exempt, [],
        "Heartbeat: when admin last answered the watcher. A dead VM leaves healthy-looking gauges.";
    SOURCE_UP: SourceUp = "source_up", Gauge, Exempt, [source],
        "The last attempt at this admin document worked. 0 also when it is too big to ask for.";
    SOURCE_LAST_SUCCESS: SourceLastSuccess = "source_last_success_timestamp_seconds", Gauge, Exempt, [source],
        "When the document was last read. Most are read only after a push.";
    CHECK_KNOWN: CheckKnown = "check_known", Gauge, Exempt, [check],
        "0 when a check cannot see. Its series then keep their last values, and its alert is silent.";
    SERIES_DROPPED: SeriesDropped = "series_dropped_total", Counter, Exempt, [],
        "Times that `max_series` folded a series of traffic, findings or certificates into an overflow series. The inventory and objects do not count.";
    SETTINGS_VALID: SettingsValid = "settings_valid", Gauge, Exempt, [],
        "0 when a setting was broken or unknown, and its default is in use.";
}

/// Every label name, once, in order of first use.
pub fn labels() -> Vec<&'static str> {
    let mut labels = Vec::new();
    for label in ALL.iter().flat_map(|metric| metric.labels) {
        if !labels.contains(label) {
            labels.push(*label);
        }
    }
    labels
}
