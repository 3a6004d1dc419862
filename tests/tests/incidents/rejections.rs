//! Config that Envoy refuses.

use anyhow::Result;
use serde_json::{Value, json};
use xdscope_sandbox::certificates::DAY;
use xdscope_sandbox::mesh::{Mesh, ROUTES, put};
use xdscope_sandbox::resources::cluster_name;
use xdscope_sandbox::sidecar::Options;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::faults::{add_clashing_listener, add_duplicate_domain, wait_for_nack};
use xdscope_scenarios::install::{Watched, manifest, new_control, with_wider_stats};
use xdscope_xds::server::Fault;

use crate::monitored::{
    Alerts, FOUND_WITHIN, LOADS_WITHIN, SEEN_WITHIN, monitored, monitored_with,
};

const REJECTED: &str = "XdscopeConfigRejected";
const RECENTLY: &str = "XdscopeConfigRecentlyRejected";
const LISTENER_REJECTED: &str = "XdscopeListenerRejected";

const BAD_LISTENER_SHOWN: [&str; 2] = [
    "config_rejected{type=lds} = 1",
    "listener_rejected{listener=legacy_80,reason=address_conflict} = 1",
];
const BAD_LISTENER_GONE: [&str; 2] = ["config_rejected{type=lds} = 0", "listener_rejected = 0"];

#[test]
fn a_rejected_listener_is_named_and_held_until_a_good_push() -> Result<()> {
    let (mut sidecar, alerts) = monitored()?;
    sidecar.control.push(add_clashing_listener)?;
    sidecar.expect(FOUND_WITHIN, &BAD_LISTENER_SHOWN)?;
    sidecar.expect_throughout(12, &BAD_LISTENER_SHOWN)?;
    alerts.warn(REJECTED, "lds")?;
    alerts.warn(LISTENER_REJECTED, "legacy_80")?;
    sidecar.control.push(|mesh| _ = mesh.listeners.remove("legacy_80"))?;
    sidecar.expect(SEEN_WITHIN, &BAD_LISTENER_GONE)?;
    alerts.clear_after(&[REJECTED, LISTENER_REJECTED])
}

#[test]
fn a_listener_rejected_before_the_install_counts() -> Result<()> {
    // With traffic filters the install would push listeners, and so be rejected afresh.
    let mut control = new_control(Options::default())?;
    let whole = manifest("--traffic off")?;
    let mut without_module = whole.clone();
    let patches = without_module["spec"]["configPatches"].as_array_mut().unwrap();
    patches.retain(|patch| patch["applyTo"] != "EXTENSION_CONFIG");
    control.mesh.envoy_filters = vec![without_module];
    let mut sidecar = Watched(control.launch()?);
    sidecar.control.push(add_clashing_listener)?;
    wait_for_nack(&sidecar.control, "legacy_80")?;
    sidecar.expect(1, &["build_info is absent"])?;

    sidecar.control.push(|mesh| mesh.envoy_filters = vec![whole])?;
    sidecar.expect(LOADS_WITHIN, &["build_info = 1"])?;
    sidecar.expect(FOUND_WITHIN, &BAD_LISTENER_SHOWN)?;
    assert_eq!(sidecar.control.rejections().len(), 1);
    let alerts = Alerts::over(&sidecar)?;
    alerts.warn(REJECTED, "lds")?;
    alerts.warn(LISTENER_REJECTED, "legacy_80")?;
    sidecar.control.push(|mesh| _ = mesh.listeners.remove("legacy_80"))?;
    sidecar.expect(SEEN_WITHIN, &BAD_LISTENER_GONE)?;
    alerts.clear_after(&[REJECTED, LISTENER_REJECTED])
}

#[test]
fn a_warning_of_a_rejected_cluster_outlasts_an_unrelated_delta_push() -> Result<()> {
    let (mut sidecar, alerts) = monitored()?;
    let bad = json!({"name": "bad", "type": "STATIC", "lb_policy": "CLUSTER_PROVIDED"});
    sidecar.control.push(|mesh| put(&mut mesh.clusters, bad))?;
    let held = ["config_rejected{type=cds} = 1", "config_rejections_total{type=cds} = 1"];
    sidecar.expect(SEEN_WITHIN, &held)?;
    sidecar.expect_throughout(6, &held)?;
    alerts.warn(REJECTED, "cds")?;
    alerts.only_ever(&[REJECTED])?;

    let app = sidecar.control.app;
    sidecar.control.push(|mesh| _ = mesh.add_cluster(&cluster_name(80, "", "other"), &[app]))?;
    sidecar.expect(SEEN_WITHIN, &["config_rejected{type=cds} = 0", held[1]])?;
    alerts.warn(RECENTLY, "cds")?;
    alerts.clear_after(&[REJECTED, RECENTLY])
}

#[test]
fn under_the_stock_matcher_a_rejected_route_table_is_unknown_and_not_fine() -> Result<()> {
    let (mut sidecar, alerts) = monitored()?;
    sidecar.control.push(add_duplicate_domain)?;
    wait_for_nack(&sidecar.control, "domain")?;
    // Longer than `--unknown-for`.
    sidecar.expect_throughout(
        30,
        &["config_rejected{type=rds} is absent", "check_known{check=config_rejected_rds} = 0"],
    )?;
    alerts.only_ever(&[])
}

fn http_extension(mesh: &mut Mesh) -> &mut Value {
    let patches = mesh.envoy_filters[0]["spec"]["configPatches"].as_array_mut().unwrap();
    let configs = patches.iter_mut().map(|patch| &mut patch["patch"]["value"]["typed_config"]);
    let mut http = configs.filter(|config| config["@type"].to_string().contains("http.wasm"));
    http.next().expect("the manifest has an HTTP extension")
}

#[test]
fn the_printed_stats_matcher_shows_rds_eds_ecds_and_sds_rejections() -> Result<()> {
    const TYPES: [&str; 4] = ["rds", "eds", "ecds", "sds"];
    let (mut sidecar, alerts) = monitored_with(new_control(with_wider_stats()?)?)?;
    let all_are = |sidecar: &Watched, value: u8| {
        let each = TYPES.map(|kind| format!("config_rejected{{type={kind}}} = {value}"));
        sidecar.expect(FOUND_WITHIN, &each.each_ref().map(String::as_str))
    };
    all_are(&sidecar, 0)?;
    sidecar.expect(SEEN_WITHIN, &["channel_retry_overflow_total{channel=sds-grpc} = 0"])?;

    let good = sidecar.control.mesh.clone();
    sidecar.control.push(|mesh| {
        add_duplicate_domain(mesh);
        let cart = mesh.endpoints.get_mut(&cluster_name(80, "v1", "cart")).unwrap();
        let endpoint = &mut cart["endpoints"][0]["lb_endpoints"][0]["endpoint"];
        endpoint["address"]["socket_address"]["address"] = "not-an-address".into();
        *http_extension(mesh) =
            json!({"@type": "type.googleapis.com/envoy.extensions.filters.http.router.v3.Router"});
    })?;
    let mut secret = sidecar.control.authority.workload_secret(-60, DAY)?;
    secret["tls_certificate"]["private_key"]["inline_string"] = "not a key".into();
    sidecar.control.put_secret(&secret)?;
    all_are(&sidecar, 1)?;
    TYPES.iter().try_for_each(|kind| alerts.warn(REJECTED, kind))?;

    sidecar.control.push(|mesh| *mesh = good)?;
    sidecar.control.put_secret(&sidecar.control.authority.workload_secret(-60, DAY)?)?;
    // Each rejection was counted against all resources of its type. Those that were never at fault
    // get no update, so where there are several the repair is certain only after a reconnect.
    let unsure = ["check_known{check=config_rejected_eds} = 0", "config_rejected{type=rds} = 0"];
    sidecar.expect(FOUND_WITHIN, &unsure)?;
    sidecar.control.ads.cut_streams(Fault::None);
    let mended = all_are(&sidecar, 0)?;
    assert!(mended.sum("config_rejections_total{type=eds}") <= Some(2.0), "{mended}");
    alerts.warn(RECENTLY, "eds")?;
    alerts.clear_after_some_of(&[
        REJECTED,
        RECENTLY,
        "XdscopeSecretRejected",
        "XdscopeCheckUnknown",
    ])
}

#[test]
fn findings_read_zero_once_mended_across_a_settings_update() -> Result<()> {
    let mut sidecar = Watched::start("")?;
    let good = sidecar.control.mesh.clone();
    let db = cluster_name(5432, "", "db");
    sidecar.expect(FOUND_WITHIN, &["check_known{check=cluster_lost_endpoints} = 1"])?;
    sidecar.control.put_secret(&sidecar.control.authority.workload_secret(-DAY, 3_600)?)?;
    sidecar.control.push(|mesh| {
        add_clashing_listener(mesh);
        put(&mut mesh.endpoints, json!({"cluster_name": db}));
        mesh.routes.get_mut(ROUTES).unwrap()["virtual_hosts"][0]["routes"][0]["route"]["cluster"] =
            "absent".into();
    })?;
    let findings = [
        "listener_rejected",
        "config_rejected{type=lds}",
        "cluster_lost_endpoints",
        "route_missing_cluster",
        "secret_rotation_overdue",
    ];
    let (raised, cleared) =
        (findings.map(|f| format!("{f} = 1")), findings.map(|f| format!("{f} = 0")));
    let raised = raised.each_ref().map(String::as_str);
    sidecar.expect(FOUND_WITHIN, &raised)?;

    sidecar.reconfigure("--inventory off")?;
    sidecar.expect(FOUND_WITHIN, &["cluster_info = 0"])?;
    sidecar.expect_throughout(6, &raised)?;

    // Mended in the same push as another update, so no context sees both the fault and its end.
    let envoy_filters = vec![manifest("--max-series 400")?];
    sidecar.control.push(|mesh| *mesh = Mesh { envoy_filters, ..good })?;
    sidecar.control.put_secret(&sidecar.control.authority.workload_secret(-60, DAY)?)?;
    sidecar.expect(FOUND_WITHIN, &cleared.each_ref().map(String::as_str)).map(drop)
}
