//! Resources that never finish warming, and listeners that never settle.

use std::time::Duration;

use anyhow::Result;
use xdscope_sandbox::certificates::DAY;
use xdscope_sandbox::mesh::{SERVICE_IP, put};
use xdscope_sandbox::resources::*;
use xdscope_scenarios::expect::Expect as _;

use crate::monitored::{FOUND_WITHIN, SEEN_WITHIN, monitored};

const STUCK: &str = "XdscopeStuckWarming";

#[test]
fn a_cluster_whose_endpoints_never_come_is_named() -> Result<()> {
    let (mut sidecar, alerts) = monitored()?;
    // A dot after `cache` travels escaped, and must be whole again in the summary.
    let cache = cluster_name(6379, "", "redis-cache");
    sidecar.control.push(|mesh| put(&mut mesh.clusters, eds_cluster(&cache)))?;
    sidecar.expect(FOUND_WITHIN, &["warming_seconds{type=cluster} > 0"])?;
    alerts.warn(STUCK, &cache)?;
    let app = sidecar.control.app;
    sidecar.control.push(|mesh| _ = mesh.add_cluster(&cache, &[app]))?;
    sidecar.expect(SEEN_WITHIN, &["warming_seconds = 0"])?;
    alerts.clear_after(&[STUCK])
}

#[test]
fn listeners_that_wait_on_a_route_table_or_secret_are_named_while_the_old_ones_serve() -> Result<()>
{
    let (mut sidecar, alerts) = monitored()?;
    let good = sidecar.control.mesh.clone();
    sidecar.control.push(|mesh| {
        put(&mut mesh.listeners, unbound_listener("0.0.0.0", 80, http_from_rds("never-sent")));
        mesh.listeners.get_mut("mtls").unwrap()["filter_chains"][0]["transport_socket"] =
            mutual_tls("Downstream", "never-issued", "sds-grpc");
    })?;
    sidecar.expect(
        FOUND_WITHIN,
        &[
            "warming_seconds{type=listener,name=0.0.0.0_80} > 0",
            "warming_seconds{type=listener,name=mtls} > 0",
            "warming_seconds{type=secret,name=never-issued} > 0",
        ],
    )?;
    assert_eq!(sidecar.outbound(SERVICE_IP)?.get("cart", "/")?, 200);
    for resource in ["0.0.0.0_80", "mtls", "never-issued"] {
        alerts.warn(STUCK, resource)?;
    }
    sidecar.control.push(|mesh| *mesh = good)?;
    sidecar.expect(SEEN_WITHIN, &["warming_seconds = 0"])?;
    alerts.clear_after(&[STUCK])
}

#[test]
fn a_cluster_gone_active_without_its_secret_shows_the_secret() -> Result<()> {
    let (mut sidecar, alerts) = monitored()?;
    let mut tls = mutual_tls("Upstream", "partner", "sds-grpc");
    let context = &mut tls["typed_config"]["common_tls_context"];
    context["tls_certificate_sds_secret_configs"][0]["sds_config"]["initial_fetch_timeout"] =
        "1s".into();
    let (app, name) = (sidecar.control.app, cluster_name(443, "", "partner"));
    sidecar.control.push(|mesh| mesh.add_cluster(&name, &[app])["transport_socket"] = tls)?;
    sidecar.expect(
        FOUND_WITHIN,
        &[
            "warming_seconds{type=secret,name=partner} > 0",
            "resources{type=cluster,state=warming} = 0",
            &format!("cluster_info{{cluster_name={name}}} = 1"),
        ],
    )?;
    alerts.warn(STUCK, "partner")?;
    let mut secret = sidecar.control.authority.workload_secret(-60, 90 * DAY)?;
    secret["name"] = "partner".into();
    sidecar.control.put_secret(&secret)?;
    sidecar.expect(SEEN_WITHIN, &["warming_seconds = 0"])?;
    alerts.clear_after(&[STUCK])
}

#[test]
fn listeners_replaced_again_and_again_are_churn() -> Result<()> {
    const CHURN: &str = "XdscopeListenerChurn";
    let (mut sidecar, alerts) = monitored()?;
    for round in 0..10 {
        sidecar.control.push(|mesh| {
            let db = mesh.listeners.get_mut("127.96.0.2_5432").unwrap();
            db["per_connection_buffer_limit_bytes"] = (32_768 + round).into();
        })?;
        if round == 0 {
            sidecar.expect(SEEN_WITHIN, &["listener_updates_total > 0"])?;
            alerts.only_ever(&[])?;
        }
        std::thread::sleep(Duration::from_secs(2));
    }
    alerts.warn(CHURN, "")?;
    sidecar
        .expect(SEEN_WITHIN, &["listener_updates_total = 10", "resources{state=draining} = 0"])?;
    alerts.clear_after(&[CHURN])
}
