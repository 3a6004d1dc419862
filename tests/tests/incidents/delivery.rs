//! xdscope itself is missing or blind.

use anyhow::Result;
use serde_json::{Value, json};
use xdscope_sandbox::mesh::{DB, SERVICE_IP};
use xdscope_sandbox::sidecar::Options;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::install::{Watched, manifest, new_control};

use crate::monitored::{Alerts, LOADS_WITHIN, SEEN_WITHIN, monitored};

/// Starts a pod under the manifest as `agent` passes its extensions on.
fn stays_whole_and_is_reported_absent(agent: fn(&mut Vec<Value>)) -> Result<()> {
    const ABSENT: &str = "XdscopeAbsent";
    let mut delivered = manifest("")?;
    agent(delivered["spec"]["configPatches"].as_array_mut().unwrap());
    let mut control = new_control(Options::default())?;
    control.mesh.envoy_filters = vec![delivered];
    let mut sidecar = Watched(control.launch()?);
    let alerts = Alerts::over(&sidecar)?;
    assert_eq!(sidecar.outbound(SERVICE_IP)?.get("cart", "/")?, 200);
    assert_eq!(sidecar.inbound(8080)?.get("web", "/")?, 200);
    sidecar.outbound(DB)?.echo()?;
    assert_eq!(sidecar.control.rejections(), [""; 0]);
    alerts.warn(ABSENT, "")?;

    sidecar.reconfigure("")?;
    sidecar.expect(LOADS_WITHIN, &["build_info = 1"])?;
    sidecar.expect(SEEN_WITHIN, &["channel_up{channel=xds-grpc} = 1"])?;
    alerts.clear_after(&[ABSENT])
}

fn is_extension(patch: &Value) -> bool {
    patch["applyTo"] == "EXTENSION_CONFIG"
}

#[test]
fn the_fallback_for_a_failed_download_or_wrong_hash_passes_traffic_and_warns() -> Result<()> {
    stays_whole_and_is_reported_absent(|patches| {
        for patch in patches.iter_mut().filter(|patch| is_extension(patch)) {
            let config = &mut patch["patch"]["value"]["typed_config"];
            let rbac = config["@type"].as_str().unwrap().replace("wasm.v3.Wasm", "rbac.v3.RBAC");
            *config = json!({"@type": rbac});
            if rbac.contains("network") {
                config["stat_prefix"] = "fallback".into();
            }
        }
    })
}

#[test]
fn a_download_that_hangs_passes_traffic_and_warns() -> Result<()> {
    stays_whole_and_is_reported_absent(|patches| patches.retain(|patch| !is_extension(patch)))
}

#[test]
fn an_unreachable_admin_stops_the_heartbeat_and_silences_frozen_findings() -> Result<()> {
    const STALE: &str = "XdscopeStale";
    const OVERDUE: &str = "XdscopeRotationOverdue";
    let (mut sidecar, alerts) = monitored()?;
    sidecar.control.put_secret(&sidecar.control.authority.workload_secret(-9_000, 1_000)?)?;
    alerts.warn(OVERDUE, "")?;

    sidecar.reconfigure("--admin-cluster BlackHoleCluster")?;
    let blind = ["source_up{source=stats} = 0", "check_known{check=channel_up} = 0"];
    sidecar.expect(SEEN_WITHIN, &blind)?;
    alerts.warn(STALE, "")?;
    sidecar.expect(1, &["secret_rotation_overdue = 1"])?;
    alerts.expect(&["RotationOverdue is absent", "Stale = 2"], || Ok(()))?;

    sidecar.control.put_secret(&sidecar.control.authority.workload_secret(-60, 9_000)?)?;
    sidecar.reconfigure("")?;
    sidecar.expect(SEEN_WITHIN, &["source_up{source=stats} = 1", "secret_rotation_overdue = 0"])?;
    // The heartbeat is back before every document has been read again, and the checks that wait
    // for theirs may warn in between.
    alerts.clear_after_some_of(&[STALE, OVERDUE, "XdscopeCheckUnknown"])
}
