//! What the watcher asks of admin, and how it copes when admin misbehaves.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use xdscope_sandbox::mesh::{SERVICE_IP, put};
use xdscope_sandbox::resources::endpoints;
use xdscope_sandbox::sidecar::Options;
use xdscope_sandbox::wait;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::install::{Watched, manifest, new_control};
use xdscope_scenarios::scale::{
    AdminTap, Tamper, add_services, ok, service_cluster, service_endpoints,
};

fn tapped(services: usize, flags: &str) -> Result<(Watched, AdminTap)> {
    let mut control = new_control(Options::default())?;
    add_services(&mut control, services, 2);
    let tap = AdminTap::add_to(&mut control)?;
    Ok((Watched::launch(control, &format!("--admin-cluster tap --poll-interval 1s {flags}"))?, tap))
}

fn is_costly(request: &str) -> bool {
    ["include_eds", "active_clusters", "route_configs", "mask=active_state", "/certs"]
        .iter()
        .any(|part| request.contains(part))
}

#[test]
fn only_narrow_gets_are_sent_and_costly_ones_only_after_a_push() -> Result<()> {
    let (mut sidecar, tap) = tapped(5, "")?;
    sidecar.expect(10, &["check_known{check=cluster_lost_endpoints} = 1"])?;
    let mut requests = Vec::new();
    wait::until(60, || {
        requests.extend(tap.take_requests());
        let quiet = requests.iter().rev().take_while(|request| !is_costly(request));
        let polls = quiet.filter(|request| request.contains("cluster_manager")).count();
        ensure!(polls >= 8, "costly requests go on with no push: {requests:#?}");
        Ok(())
    })?;
    for request in requests {
        let narrow = [
            "GET /config_dump?resource=",
            "GET /config_dump?mask=",
            "GET /config_dump?include_eds&mask=",
            "GET /stats/prometheus?usedonly&filter=",
            "GET /clusters?filter=",
        ];
        let is_whole = ["GET /listeners", "GET /certs"].contains(&request.as_str());
        assert!(is_whole || narrow.iter().any(|path| request.starts_with(path)), "{request}");
    }

    sidecar.control.push(|mesh| put(&mut mesh.endpoints, endpoints(&service_cluster(0), &[])))?;
    sidecar.expect(30, &["cluster_lost_endpoints = 1"])?;
    assert!(
        !tap.take_requests().iter().any(|request| request.contains("active_clusters")),
        "no cluster changed"
    );
    Ok(())
}

#[test]
fn a_document_predicted_to_be_too_big_is_left_alone_at_first() -> Result<()> {
    let mut control = new_control(Options::default())?;
    add_services(&mut control, 100, 2);
    let tap = AdminTap::add_to(&mut control)?;
    let flags = "--admin-cluster tap --poll-interval 1s --max-fetch-kib 100";
    control.mesh.envoy_filters.push(manifest(flags)?);
    let mut sidecar = Watched(control.launch()?);
    sidecar.expect(
        40,
        &[
            "source_up{source=routes} = 0",
            "check_known{check=route_missing_cluster} = 0",
            "check_known{check=cluster_lost_endpoints} = 1",
            "channel_up = 2",
        ],
    )?;
    assert!(!tap.take_requests().iter().any(|request| request.contains("route_configs")));
    assert_eq!(sidecar.envoy.process.log().matches("source routes is unknown").count(), 1);
    sidecar.control.ads.stop();
    sidecar.expect(15, &["channel_up{channel=xds-grpc} = 0"]).map(drop)
}

#[test]
fn a_document_that_turns_out_too_big_is_left_alone_until_the_limit_is_raised() -> Result<()> {
    let (mut sidecar, tap) = tapped(1, "--max-fetch-kib 200")?;
    let set_endpoints = |sidecar: &mut Watched, count| {
        sidecar.control.push(|mesh| {
            put(&mut mesh.endpoints, endpoints(&service_cluster(0), &service_endpoints(0, count)))
        })
    };
    set_endpoints(&mut sidecar, 800)?;
    sidecar.expect(
        30,
        &["source_up{source=endpoints} = 0", "check_known{check=cluster_lost_endpoints} = 0"],
    )?;
    assert!(!sidecar.envoy.process.log().contains("admin_cluster"));
    tap.take_requests();
    set_endpoints(&mut sidecar, 801)?;
    sidecar.expect_throughout(8, &["source_up{source=endpoints} = 0", "channel_up = 2"])?;
    assert!(!tap.take_requests().iter().any(|request| request.contains("include_eds")));
    sidecar.reconfigure("--admin-cluster tap --poll-interval 1s")?;
    sidecar.expect(30, &["check_known{check=cluster_lost_endpoints} = 1"]).map(drop)
}

#[test]
fn an_admin_that_answers_garbage_slowly_or_not_at_all_makes_checks_unknown() -> Result<()> {
    let (sidecar, tap) = tapped(0, "")?;
    let misbehaviours: [Arc<Tamper>; 6] = [
        Arc::new(|_, _| Ok(ok(b"\xff\xfe\0{{{ garbage"))),
        Arc::new(|_, _| Ok(ok("[".repeat(100_000)))),
        Arc::new(|_, _| Ok(b"HTTP/1.1 500 Oops\r\ncontent-length: 0\r\n\r\n".to_vec())),
        Arc::new(|_, _| Ok(b"not HTTP\r\n\r\n".to_vec())),
        Arc::new(|_, _| bail!("closed")),
        Arc::new(|_, truth| {
            std::thread::sleep(Duration::from_secs(12));
            truth().map(ok)
        }),
    ];
    for misbehaviour in misbehaviours {
        tap.tamper(Some(misbehaviour));
        sidecar.expect(30, &["source_up{source=stats} = 0", "check_known = 0"])?;
        assert_eq!(sidecar.outbound(SERVICE_IP)?.get("cart", "/")?, 200);
        tap.tamper(None);
        sidecar.expect(
            60,
            &[
                "source_up{source=stats} = 1",
                "check_known{check=route_missing_cluster} = 1",
                "channel_up = 2",
            ],
        )?;
    }
    Ok(())
}

#[test]
fn one_broken_document_leaves_the_others_alone_and_reads_as_unknown_not_empty() -> Result<()> {
    let (mut sidecar, tap) = tapped(0, "")?;
    tap.tamper(Some(Arc::new(|path, truth| match path.contains("active_clusters") {
        true => Ok(ok(r#"{"error": "no clusters here"}"#)),
        false => truth().map(ok),
    })));
    sidecar.control.push(|mesh| _ = mesh.add_cluster("new", &[]))?;
    let unknown = [
        "source_up{source=clusters} = 0",
        "check_known{check=route_missing_cluster} = 0",
        "route_missing_cluster is absent",
        "check_known{check=channel_up} = 1",
        "check_known{check=secret_expiry} = 1",
    ];
    sidecar.expect(20, &unknown)?;
    sidecar.expect_throughout(4, &unknown)
}
