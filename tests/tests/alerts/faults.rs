//! Each condition, as the series that show it and what it raises.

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
    pub resource: &'static str,
    /// The labels of the page that a fleet with it gets.
    pub page: Option<&'static str>,
}

/// Those that do not rest on xdscope's gauges, or that report its silence.
pub const NEVER_SILENCED: [&str; 5] =
    ["Stale", "Absent", "ModuleDownloadFailed", "CsrFailing", "TrafficBlackholed"];

pub const FAULTS: &[Fault] = &[
    Fault {
        name: "Stale",
        series: &[(HEARTBEAT, |minute| Some(if during(minute) { 540 } else { minute * 60 + 1 }))],
        check: None,
        resource: "",
        page: None,
    },
    Fault {
        name: "Absent",
        series: &[
            (HEARTBEAT, |minute| (!during(minute)).then_some(minute * 60 + 1)),
            ("envoy_server_live", ONE),
        ],
        check: None,
        resource: "",
        page: None,
    },
    Fault {
        name: "CheckUnknown",
        series: &[("xdscope_check_known{check=inventory}", ZERO_DURING)],
        check: None,
        resource: "inventory",
        page: None,
    },
    Fault {
        name: "ModuleDownloadFailed",
        series: &[
            ("istio_agent_wasm_remote_fetch_count{result=checksum_mismatched}", RISING),
            ("istio_agent_wasm_remote_fetch_count{result=success}", RISING),
        ],
        check: None,
        resource: "checksum_mismatched",
        page: None,
    },
    Fault {
        name: "SettingsInvalid",
        series: &[("xdscope_settings_valid", ZERO_DURING)],
        check: None,
        resource: "",
        page: None,
    },
    Fault {
        name: "SeriesDropped",
        series: &[("xdscope_series_dropped_total", RISING)],
        check: None,
        resource: "",
        page: None,
    },
    Fault {
        name: "ChannelDown",
        series: &[
            ("xdscope_channel_down_seconds{channel=xds-grpc}", ELAPSED),
            ("xdscope_channel_down_seconds{channel=sds-grpc}", |_| Some(0)),
        ],
        check: Some("channel_up"),
        resource: "xds-grpc",
        page: Some("channel=xds-grpc"),
    },
    Fault {
        name: "ChannelRetryOverflow",
        series: &[("xdscope_channel_retry_overflow_total{channel=sds-grpc}", RISING)],
        check: Some("channel_up"),
        resource: "sds-grpc",
        page: None,
    },
    Fault {
        name: "ConfigRejected",
        series: &[
            ("xdscope_config_rejected{type=rds}", FINDING),
            ("xdscope_config_rejections_total{type=rds}", ONE),
        ],
        check: Some("config_rejected_rds"),
        resource: "rds",
        page: Some("namespace=shop,type=rds"),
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
        resource: "cds",
        page: None,
    },
    Fault {
        name: "ListenerRejected",
        series: &[("xdscope_listener_rejected{listener=0.0.0.0_80,reason=invalid_tls}", FINDING)],
        check: Some("listener_rejected"),
        resource: "0.0.0.0_80",
        page: None,
    },
    Fault {
        name: "StuckWarming",
        series: &[("xdscope_warming_seconds{type=secret,name=kubernetes://cache.tls}", ELAPSED)],
        check: Some("warming_seconds"),
        resource: "kubernetes://cache.tls",
        page: None,
    },
    Fault {
        name: "ListenerChurn",
        series: &[("xdscope_listener_updates_total", RISING)],
        check: None,
        resource: "",
        page: None,
    },
    Fault {
        name: "CsrFailing",
        series: &[("istio_agent_num_failed_outgoing_requests{request_type=csr}", RISING)],
        check: None,
        resource: "",
        page: None,
    },
    Fault {
        name: "RotationOverdue",
        series: &[("xdscope_secret_rotation_overdue{secret=default}", FINDING)],
        check: Some("secret_expiry"),
        resource: "",
        page: Some(""),
    },
    Fault {
        name: "CertificateExpiring",
        series: &[("xdscope_secret_expiry_timestamp_seconds{secret=ROOTCA}", |minute| {
            Some(if during(minute) { 3 * 86_400 } else { 900 * 86_400 })
        })],
        check: Some("secret_expiry"),
        resource: "ROOTCA",
        page: None,
    },
    Fault {
        name: "SecretRejected",
        series: &[("xdscope_secret_rejected{secret=kubernetes://site}", FINDING)],
        check: Some("secret_rejected"),
        resource: "kubernetes://site",
        page: Some("namespace=shop,secret=kubernetes://site"),
    },
    Fault {
        name: "CertificateNotYetValid",
        series: &[("xdscope_secret_not_before_timestamp_seconds{secret=default}", |minute| {
            (minute >= 10).then_some(if during(minute) { 30 * 60 } else { 0 })
        })],
        check: Some("secret_expiry"),
        resource: "default",
        page: Some("namespace=shop,secret=default"),
    },
    Fault {
        name: "RootNotTrusted",
        series: &[
            ("xdscope_issuing_root_info{root=new}", FINDING),
            ("xdscope_trust_root_info{root=old}", ONE),
        ],
        check: Some("secret_expiry"),
        resource: "",
        page: None,
    },
    Fault {
        name: "RouteConfigMissing",
        series: &[("xdscope_route_config_missing{route_config=80}", FINDING)],
        check: Some("route_config_missing"),
        resource: "80",
        page: None,
    },
    Fault {
        name: "TrafficBlackholed",
        series: &[
            ("xdscope_service_calls_total{name=__unrouted__,outcome=blackhole}", RISING),
            ("xdscope_successes_counted", ONE),
        ],
        check: None,
        resource: "",
        page: None,
    },
    Fault {
        name: "RouteMissingCluster",
        series: &[(
            "xdscope_route_missing_cluster{route_config=80,cluster_name=outbound|80|v2|pay.shop}",
            FINDING,
        )],
        check: Some("route_missing_cluster"),
        resource: "outbound|80|v2|pay.shop",
        page: None,
    },
    Fault {
        name: "EndpointsLost",
        series: &[("xdscope_cluster_lost_endpoints{cluster_name=backend}", FINDING)],
        check: Some("cluster_lost_endpoints"),
        resource: "backend",
        page: None,
    },
    Fault {
        name: "RoutesShrunk",
        series: &[
            ("xdscope_resources{type=virtual_host,state=active}", SHRINKING),
            ("xdscope_resources{type=listener,state=draining}", |minute| Some(100 - minute)),
        ],
        check: Some("inventory"),
        resource: "",
        page: None,
    },
];
