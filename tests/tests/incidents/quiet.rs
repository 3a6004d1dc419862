//! A healthy proxy in a busy mesh.

use anyhow::Result;
use xdscope_sandbox::certificates::DAY;
use xdscope_sandbox::mesh::{DB, ROUTES, SERVICE_IP, put};
use xdscope_sandbox::resources::*;
use xdscope_sandbox::upstream;
use xdscope_scenarios::expect::Expect as _;
use xdscope_xds::server::Fault;

use crate::monitored::{FOUND_WITHIN, monitored};

#[test]
fn steady_churn_of_services_endpoints_and_day_long_certificates_fires_nothing() -> Result<()> {
    let (mut sidecar, alerts) = monitored()?;
    let apps = [sidecar.control.app, upstream::http()?];
    let service = |round: usize| format!("service-{round}");
    let cluster = |round: usize| cluster_name(80, "", &service(round));
    let tcp_listener = |round: usize| {
        unbound_listener(&format!("127.96.1.{round}"), 9000, tcp_proxy(&cluster(round)))
    };
    for round in 0..50 {
        sidecar.control.push(|mesh| {
            put(
                &mut mesh.endpoints,
                endpoints(&cluster_name(80, "v1", "cart"), &apps[round % 2..]),
            );
            mesh.add_cluster(&cluster(round), &apps);
            mesh.add_virtual_host(virtual_host(
                &service(round),
                vec![route("", "/", &cluster(round))],
            ));
            put(&mut mesh.listeners, tcp_listener(round));
            if let Some(old) = round.checked_sub(3) {
                mesh.clusters.remove(&cluster(old));
                mesh.listeners.remove(tcp_listener(old)["name"].as_str().unwrap());
                let hosts = mesh.routes.get_mut(ROUTES).unwrap()["virtual_hosts"].as_array_mut();
                hosts.unwrap().retain(|host| host["domains"][0] != service(old));
            }
        })?;
        if round % 15 == 5 {
            sidecar.control.put_secret(&sidecar.control.authority.workload_secret(-120, DAY)?)?;
        }
        if round == 25 {
            sidecar.control.ads.cut_streams(Fault::None);
        }
        assert_eq!(sidecar.outbound(SERVICE_IP)?.get("cart", "/")?, 200);
        assert_eq!(sidecar.outbound(SERVICE_IP)?.get("cart", "/error")?, 500);
        sidecar.outbound(DB)?.echo()?;
        sidecar.expect_throughout(
            1,
            &[
                "channel_down_seconds = 0",
                "config_rejected = 0",
                "warming_seconds is absent",
                "route_missing_cluster is absent",
                "cluster_lost_endpoints is absent",
                "secret_rotation_overdue is absent",
            ],
        )?;
    }
    // The silence counts only if the watcher was following.
    sidecar
        .expect(FOUND_WITHIN, &[&format!("cluster_info{{cluster_name={}}} = 1", cluster(49))])?;
    alerts.only_ever(&[])
}
