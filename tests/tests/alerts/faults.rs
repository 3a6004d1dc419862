//! Each condition, as the series that show it and the two alerts that it raises.

use crate::promtool::{HEARTBEAT, ONE, Samples};

/// Every fault holds from minute 10 to minute 29.
pub fn during(minute: i64) -> bool {
    (10..30).contains(&minute)
}

pub const BEFORE: i64 = 9;
pub const FIRING: i64 = 25;
/// Past every window that remembers a fault.
pub const AFTER: i64 = 75;

/// A finding: absent, then 1, then 0.
pub const FINDING: Samples = |minute| (minute >= 10).then_some(during(minute).into());
pub const ELAPSED: Samples = |minute| Some(if during(minute) { (minute - 9) * 60 } else { 0 });
/// A counter that is born at 1.
pub const RISING: Samples = |minute| (minute >= 10).then_some(minute.min(29) - 9);
pub const ZERO_DURING: Samples = |minute| Some((!during(minute)).into());
pub const SHRINKING: Samples = |minute| Some(if during(minute) { 3 } else { 100 });

pub struct Fault {
    pub name: &'static str,
    pub series: &'static [(&'static str, Samples)],
    /// The check that silences it.
    pub check: Option<&'static str>,
    /// The labels of the proxy's alert, and its summary after the proxy's name.
    pub proxy: (&'static str, &'static str),
    /// The severity and labels of the fleet's alert, and its summary after the count.
    pub fleet: (&'static str, &'static str, &'static str),
}

/// Those that do not rest on xdscope's gauges, or that report its silence.
pub const NEVER_SILENCED: [&str; 4] = ["Stale", "Absent", "ModuleDownloadFailed", "CsrFailing"];

pub const FAULTS: &[Fault] = &[
    Fault {
        name: "Stale",
        series: &[(HEARTBEAT, |minute| Some(if during(minute) { 540 } else { minute * 60 + 1 }))],
        check: None,
        proxy: ("", "has no recent xdscope heartbeat, so its other alerts are silent"),
        fleet: (
            "warning",
            "",
            "have no recent xdscope heartbeat, so their other alerts are silent",
        ),
    },
    Fault {
        name: "Absent",
        series: &[
            (HEARTBEAT, |minute| (!during(minute)).then_some(minute * 60 + 1)),
            ("envoy_server_live", ONE),
        ],
        check: None,
        proxy: ("", "should be running xdscope, and reports none of its metrics"),
        fleet: ("warning", "", "should be running xdscope, and report none of its metrics"),
    },
    Fault {
        name: "CheckUnknown",
        series: &[("xdscope_check_known{check=inventory}", ZERO_DURING)],
        check: None,
        proxy: ("check=inventory", "cannot run the check inventory, so its alert is silent"),
        fleet: (
            "warning",
            "check=inventory",
            "cannot run the check inventory, so its alert is silent",
        ),
    },
    Fault {
        name: "ModuleDownloadFailed",
        series: &[
            ("istio_agent_wasm_remote_fetch_count{result=checksum_mismatched}", RISING),
            ("istio_agent_wasm_remote_fetch_count{result=success}", RISING),
        ],
        check: None,
        proxy: ("result=checksum_mismatched", "could not fetch a Wasm module: checksum_mismatched"),
        fleet: (
            "warning",
            "result=checksum_mismatched",
            "could not fetch a Wasm module: checksum_mismatched",
        ),
    },
    Fault {
        name: "SettingsInvalid",
        series: &[("xdscope_settings_valid", ZERO_DURING)],
        check: None,
        proxy: ("", "was given a broken xdscope setting, and uses its default"),
        fleet: ("warning", "", "were given a broken xdscope setting, and use its default"),
    },
    Fault {
        name: "SeriesDropped",
        series: &[("xdscope_series_dropped_total", RISING)],
        check: None,
        proxy: ("", "has reached max_series, and folds further series into __overflow__"),
        fleet: (
            "warning",
            "",
            "have reached max_series, and fold further series into __overflow__",
        ),
    },
    Fault {
        name: "ChannelDown",
        series: &[
            ("xdscope_channel_down_seconds{channel=xds-grpc}", ELAPSED),
            ("xdscope_channel_down_seconds{channel=sds-grpc}", |_| Some(0)),
        ],
        check: Some("channel_up"),
        proxy: ("channel=xds-grpc", "has had xds-grpc down or flapping for 16m 0s"),
        fleet: ("critical", "channel=xds-grpc", "have xds-grpc down or flapping"),
    },
    Fault {
        name: "ChannelRetryOverflow",
        series: &[("xdscope_channel_retry_overflow_total{channel=sds-grpc}", RISING)],
        check: Some("channel_up"),
        proxy: ("channel=sds-grpc", "has retries on sds-grpc refused by its circuit breaker"),
        fleet: (
            "warning",
            "channel=sds-grpc",
            "have retries on sds-grpc refused by their circuit breakers",
        ),
    },
    Fault {
        name: "ConfigRejected",
        series: &[
            ("xdscope_config_rejected{type=rds}", FINDING),
            ("xdscope_config_rejections_total{type=rds}", ONE),
        ],
        check: Some("config_rejected_rds"),
        proxy: ("type=rds", "rejected its latest rds update, and runs older config"),
        fleet: ("critical", "type=rds", "rejected their latest rds update, and run older config"),
    },
    Fault {
        name: "ConfigRecentlyRejected",
        series: &[
            ("xdscope_config_last_rejected_timestamp_seconds{type=cds}", |minute| {
                Some(if minute < 10 { 0 } else { 540 })
            }),
            ("xdscope_config_last_rejected_timestamp_seconds{type=lds}", |_| Some(1)),
        ],
        check: None,
        proxy: ("type=cds", "rejected cds config 16m 0s ago, and may still lack it"),
        fleet: ("warning", "type=cds", "rejected cds config lately, and may still lack it"),
    },
    Fault {
        name: "ListenerRejected",
        series: &[("xdscope_listener_rejected{listener=0.0.0.0_80,reason=invalid_tls}", FINDING)],
        check: Some("listener_rejected"),
        proxy: (
            "listener=0.0.0.0_80,reason=invalid_tls",
            "rejected listener 0.0.0.0_80: invalid_tls",
        ),
        fleet: (
            "warning",
            "listener=0.0.0.0_80,reason=invalid_tls",
            "rejected listener 0.0.0.0_80: invalid_tls",
        ),
    },
    Fault {
        name: "StuckWarming",
        series: &[("xdscope_warming_seconds{type=secret,name=kubernetes://cache.tls}", ELAPSED)],
        check: Some("warming_seconds"),
        proxy: (
            "type=secret,name=kubernetes://cache.tls",
            "has had secret kubernetes://cache.tls warming for 16m 0s",
        ),
        fleet: (
            "warning",
            "type=secret,name=kubernetes://cache.tls",
            "have secret kubernetes://cache.tls stuck warming",
        ),
    },
    Fault {
        name: "ListenerChurn",
        series: &[("xdscope_listener_updates_total", RISING)],
        check: None,
        proxy: ("", "keeps having listeners replaced, which drains their connections"),
        fleet: ("warning", "", "keep having listeners replaced, which drains their connections"),
    },
    Fault {
        name: "CsrFailing",
        series: &[("istio_agent_num_failed_outgoing_requests{request_type=csr}", RISING)],
        check: None,
        proxy: ("", "cannot get its certificate signed by the CA"),
        fleet: ("warning", "", "cannot get their certificates signed by the CA"),
    },
    Fault {
        name: "RotationOverdue",
        series: &[("xdscope_secret_rotation_overdue{secret=default}", FINDING)],
        check: Some("secret_expiry"),
        proxy: ("secret=default", "should have renewed its certificate default by now"),
        fleet: ("critical", "", "should have renewed their certificates by now"),
    },
    Fault {
        name: "CertificateExpiring",
        series: &[("xdscope_secret_expiry_timestamp_seconds{secret=ROOTCA}", |minute| {
            Some(if during(minute) { FIRING * 60 + 3 * 86_400 } else { 900 * 86_400 })
        })],
        check: Some("secret_expiry"),
        proxy: ("secret=ROOTCA", "holds ROOTCA, which has 3d 0h 0m 0s left"),
        fleet: ("warning", "secret=ROOTCA", "hold ROOTCA, which expires soon"),
    },
    Fault {
        name: "SecretRejected",
        series: &[("xdscope_secret_rejected{secret=kubernetes://site}", FINDING)],
        check: Some("secret_rejected"),
        proxy: (
            "secret=kubernetes://site",
            "refused the certificate in kubernetes://site, and serves an older one or none",
        ),
        fleet: (
            "critical",
            "secret=kubernetes://site",
            "refused the certificate in kubernetes://site, and serve an older one or none",
        ),
    },
    Fault {
        name: "CertificateNotYetValid",
        series: &[("xdscope_secret_not_before_timestamp_seconds{secret=default}", |minute| {
            (minute >= 10).then_some(if during(minute) { 30 * 60 } else { 0 })
        })],
        check: Some("secret_expiry"),
        proxy: ("secret=default", "holds default, which is not valid for another 5m 0s"),
        fleet: ("critical", "secret=default", "hold default, which is not valid yet"),
    },
    Fault {
        name: "RootNotTrusted",
        series: &[
            ("xdscope_issuing_root_info{root=new}", FINDING),
            ("xdscope_trust_root_info{root=old}", ONE),
        ],
        check: Some("secret_expiry"),
        proxy: ("", "does not trust 1 of the roots from which other proxies have certificates"),
        fleet: ("warning", "", "do not trust a root from which other proxies have certificates"),
    },
    Fault {
        name: "RouteConfigMissing",
        series: &[("xdscope_route_config_missing{route_config=80}", FINDING)],
        check: Some("route_config_missing"),
        proxy: ("route_config=80", "has no route table 80, so its listener answers 404"),
        fleet: (
            "warning",
            "route_config=80",
            "have no route table 80, so its listeners answer 404",
        ),
    },
    Fault {
        name: "TrafficBlackholed",
        series: &[(
            "xdscope_connections_total{cluster_name=BlackHoleCluster,outcome=blackhole}",
            RISING,
        )],
        check: None,
        proxy: ("", "drops traffic for destinations that the mesh does not know"),
        fleet: ("warning", "", "drop traffic for destinations that the mesh does not know"),
    },
    Fault {
        name: "RouteMissingCluster",
        series: &[(
            "xdscope_route_missing_cluster{route_config=80,cluster_name=outbound|80|v2|pay.shop}",
            FINDING,
        )],
        check: Some("route_missing_cluster"),
        proxy: (
            "route_config=80,cluster_name=outbound|80|v2|pay.shop,service=pay.shop",
            "routes from 80 to outbound|80|v2|pay.shop, which it does not have",
        ),
        fleet: (
            "warning",
            "service=pay.shop",
            "route to a cluster of pay.shop that they do not have",
        ),
    },
    Fault {
        name: "EndpointsLost",
        series: &[("xdscope_cluster_lost_endpoints{cluster_name=backend}", FINDING)],
        check: Some("cluster_lost_endpoints"),
        proxy: ("cluster_name=backend,service=backend", "has no healthy endpoint left in backend"),
        fleet: (
            "warning",
            "service=backend",
            "have no healthy endpoint left in a cluster of backend",
        ),
    },
    Fault {
        name: "RoutesShrunk",
        series: &[
            ("xdscope_resources{type=virtual_host,state=active}", SHRINKING),
            ("xdscope_resources{type=listener,state=draining}", |minute| Some(100 - minute)),
        ],
        check: Some("inventory"),
        proxy: ("", "has lost much of its route tables, and has 3 virtual hosts left"),
        fleet: ("warning", "", "have lost much of their route tables"),
    },
];
