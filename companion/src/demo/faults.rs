//! What the demo breaks, and what must then show.

use std::net::SocketAddr;
use std::ops::RangeInclusive;

use anyhow::Result;
use xdscope_sandbox::certificates::DAY;
use xdscope_sandbox::mesh::put;
use xdscope_sandbox::process::free_port;
use xdscope_sandbox::resources::{
    cluster_name, eds_cluster, endpoints, istio_metadata, route, tcp_proxy, unbound_listener,
    virtual_host,
};
use xdscope_sandbox::sidecar::Control;
use xdscope_xds::server::Fault as StreamFault;

/// A selector, and the range that its sum must be in.
pub type Expectation = (&'static str, RangeInclusive<f64>);

const ZERO: RangeInclusive<f64> = 0.0..=0.0;
const ONE: RangeInclusive<f64> = 1.0..=1.0;
const POSITIVE: RangeInclusive<f64> = 1.0..=f64::MAX;

pub struct Fault {
    pub title: &'static str,
    pub inject: fn(&mut Control) -> Result<()>,
    pub caught: &'static [Expectation],
    pub mend: fn(&mut Control) -> Result<()>,
    pub cleared: &'static [Expectation],
    /// Whether it fails the requests to `cart`, which must then page.
    pub outage: bool,
}

fn cut_ads(control: &mut Control, fault: StreamFault) -> Result<()> {
    control.ads.cut_streams(fault);
    Ok(())
}

fn move_cart(control: &mut Control, address: SocketAddr) -> Result<()> {
    let moved = endpoints(&cluster_name(80, "v1", "cart"), &[address]);
    control.push(|mesh| put(&mut mesh.endpoints, moved))
}

pub static FAULTS: [Fault; 7] = [
    Fault {
        title: "istiod goes away: the XDS socket still answers, but every stream fails",
        inject: |control| cut_ads(control, StreamFault::Refuse),
        caught: &[
            ("channel_up{channel=xds-grpc}", ZERO),
            ("channel_socket_up{channel=xds-grpc}", ONE),
            ("channel_down_seconds{channel=xds-grpc}", POSITIVE),
        ],
        mend: |control| cut_ads(control, StreamFault::None),
        cleared: &[("channel_up{channel=xds-grpc}", ONE)],
        outage: false,
    },
    Fault {
        title: "The server on the SDS socket stops",
        inject: |control| {
            control.sds.stop();
            Ok(())
        },
        caught: &[
            ("channel_up{channel=sds-grpc}", ZERO),
            ("channel_socket_up{channel=sds-grpc}", ZERO),
        ],
        mend: |control| control.sds.start(),
        cleared: &[("channel_socket_up{channel=sds-grpc}", ONE)],
        outage: false,
    },
    Fault {
        title: "A push holds a listener on an address that is taken, and Envoy rejects it (a NACK)",
        inject: |control| {
            let mut clashing = unbound_listener("0.0.0.0", 80, tcp_proxy("PassthroughCluster"));
            clashing["name"] = "legacy_80".into();
            control.push(|mesh| put(&mut mesh.listeners, clashing))
        },
        caught: &[("config_rejected{type=lds}", ONE), ("listener_rejected", ONE)],
        mend: |control| control.push(|mesh| _ = mesh.listeners.remove("legacy_80")),
        cleared: &[("config_rejected{type=lds}", ZERO), ("listener_rejected", ZERO)],
        outage: false,
    },
    Fault {
        title: "A cluster is stuck warming: its endpoints never come",
        inject: |control| {
            control
                .push(|mesh| put(&mut mesh.clusters, eds_cluster(&cluster_name(80, "", "search"))))
        },
        caught: &[("warming_seconds{type=cluster}", POSITIVE)],
        mend: |control| {
            let app = control.app;
            control.push(|mesh| _ = mesh.add_cluster(&cluster_name(80, "", "search"), &[app]))
        },
        cleared: &[("warming_seconds{type=cluster}", ZERO)],
        outage: false,
    },
    Fault {
        title: "A VirtualService names a subset that no DestinationRule defines; no request has hit it yet",
        inject: |control| {
            let mut to_v2 = route("", "/", &cluster_name(80, "v2", "pay"));
            to_v2["metadata"] = istio_metadata("virtual-service", "pay");
            control.push(|mesh| mesh.add_virtual_host(virtual_host("pay", vec![to_v2])))
        },
        caught: &[("route_missing_cluster", ONE)],
        mend: |control| {
            let app = control.app;
            control.push(|mesh| _ = mesh.add_cluster(&cluster_name(80, "v2", "pay"), &[app]))
        },
        cleared: &[("route_missing_cluster", ZERO)],
        outage: false,
    },
    Fault {
        title: "The workload's certificate is 22 hours into its 24, and has not been renewed",
        inject: |control| {
            control.put_secret(&control.authority.workload_secret(-22 * 3_600, 2 * 3_600)?)
        },
        caught: &[
            ("secret_rotation_overdue", ONE),
            ("secret_expiry_timestamp_seconds{secret=default}", POSITIVE),
        ],
        mend: |control| control.put_secret(&control.authority.workload_secret(0, DAY)?),
        cleared: &[("secret_rotation_overdue", ZERO), ("channel_up{channel=sds-grpc}", ONE)],
        outage: false,
    },
    Fault {
        title: "An outage with no known cause: all config is sound, but cart's only pod refuses connections",
        inject: |control| move_cart(control, free_port()?),
        caught: &[("failures_total{reason=connect_failed}", POSITIVE)],
        mend: |control| move_cart(control, control.app),
        cleared: &[("requests_total{outcome=routed}", 25.0..=f64::MAX)],
        outage: true,
    },
];
