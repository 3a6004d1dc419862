//! Traffic that Envoy keeps failing pages whether or not its cause is known, and nothing else does.

use anyhow::{Context as _, Result};
use nix::sys::signal::Signal;
use xdscope_sandbox::certificates::unix_now;
use xdscope_sandbox::mesh::{Mesh, SERVICE_IP, put};
use xdscope_sandbox::process::free_port;
use xdscope_sandbox::resources::*;
use xdscope_sandbox::sidecar::{Options, Sidecar};
use xdscope_sandbox::wait;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::faults::*;
use xdscope_scenarios::install::{Watched, new_control};

use crate::monitored::{Alerts, FOUND_WITHIN, LONG_ENOUGH_TO_PAGE, SEEN_WITHIN, monitored_with};

const FAILING: &str = "XdscopeServiceFailingTraffic";
const CART: &str = "cart.shop.svc.cluster.local";
const SEES_ENDPOINTS: &str = "check_known{check=cluster_lost_endpoints} = 1";

fn take_endpoints(mesh: &mut Mesh, subset: &str, service: &str) {
    put(&mut mesh.endpoints, endpoints(&cluster_name(80, subset, service), &[]));
}

fn fail_cart(sidecar: &Sidecar) -> Result<()> {
    request(sidecar, "cart", "/", 503)
}

#[test]
fn five_outages_with_no_known_cause_each_page_with_their_service_and_reason() -> Result<()> {
    const OUTAGES: [(&str, &str); 5] = [
        ("canary", "no_healthy_upstream"),
        ("refuses", "connect_failed"),
        ("plain", "tls"),
        ("strict", "reset"),
        ("busy", "overflow"),
    ];
    let mut control = new_control(Options::default())?;
    let (mesh, busy, strict) = (&mut control.mesh, silent_endpoint()?, free_port()?);
    let never_deployed = cluster_name(80, "v2", "canary");
    mesh.add_cluster(&never_deployed, &[]);
    mesh.add_virtual_host(virtual_host("canary", vec![route("", "/", &never_deployed)]));
    mesh.add_service("refuses", &[free_port()?]);
    mesh.add_service("plain", &[plain_text_endpoint()?])["transport_socket"] =
        mutual_tls("Upstream", "default", "sds-grpc");
    mesh.add_service("strict", &[strict]);
    listen_for_tls_only(mesh, strict);
    mesh.add_service("busy", &[busy])["circuit_breakers"] = breaker_of_one("max_requests");
    let (mut sidecar, alerts) = monitored_with(control)?;
    let _held = hold_request(&sidecar, "busy", busy)?;
    let call_all = |sidecar: &Sidecar, status| {
        OUTAGES.iter().try_for_each(|(service, _)| request(sidecar, service, "/", status))
    };

    let pages = OUTAGES.map(|(service, reason)| {
        let labels = format!("service={service}.shop.svc.cluster.local,reason={reason}");
        format!("ServiceFailingTraffic{{{labels},severity=critical}} = 1")
    });
    alerts.expect(&pages.each_ref().map(String::as_str), || call_all(&sidecar, 503))?;
    alerts.pages_stay(OUTAGES.len(), 3, || call_all(&sidecar, 503))?;
    let counted = OUTAGES.map(|(_, reason)| format!("failures_total{{reason={reason}}} > 2"));
    alerts.have_seen(&counted.each_ref().map(String::as_str))?;

    let app = sidecar.control.app;
    sidecar.control.push(|mesh| {
        OUTAGES.iter().for_each(|(service, _)| _ = mesh.add_service(service, &[app]));
    })?;
    alerts.expect(&["ServiceFailingTraffic is absent"], || call_all(&sidecar, 200))?;
    alerts.clear_after(&[FAILING])
}

#[test]
fn scanners_denials_application_errors_and_a_rare_failure_page_nobody() -> Result<()> {
    let mut control = new_control(Options::default())?;
    let (mesh, cart) = (&mut control.mesh, cluster_name(80, "v1", "cart"));
    mesh.add_service("idle", &[control.app]);
    mesh.add_virtual_host(virtual_host("site", vec![route("", "/shop", &cart)]));
    mesh.add_service("flaky", &[endpoint_closing_on("/rare")?]);
    deny_path(mesh, "/admin");
    let (mut sidecar, alerts) = monitored_with(control)?;
    sidecar.expect(FOUND_WITHIN, &[SEES_ENDPOINTS])?;
    sidecar.control.push(|mesh| take_endpoints(mesh, "", "idle"))?;
    sidecar.expect(FOUND_WITHIN, &["cluster_lost_endpoints = 1"])?;

    request(&sidecar, "idle", "/", 503)?;
    alerts.pages_stay(0, LONG_ENOUGH_TO_PAGE + 5, || {
        request(&sidecar, "site", "/wp-login.php", 404)?;
        request(&sidecar, "cart", "/admin", 403)?;
        request(&sidecar, "cart", "/error", 500)?;
        let mut client = sidecar.outbound(SERVICE_IP)?;
        (0..60).try_for_each(|_| client.get("flaky", "/").map(drop))?;
        request(&sidecar, "flaky", "/rare", 503)
    })?;
    // The silence counts only if Prometheus saw the traffic.
    alerts.have_seen(&[
        "failures_total{reason=no_healthy_upstream} = 1",
        "failures_total{reason=no_route} > 2",
        "failures_total{reason=denied_rbac} > 2",
        "failures_total{reason=reset} > 2",
    ])?;
    alerts.only_ever(&[])
}

#[test]
fn with_only_failures_counted_a_steady_rate_of_them_pages() -> Result<()> {
    let mut control = new_control(Options::default())?;
    control.mesh.add_service("pay", &[free_port()?]);
    let sidecar = Watched::launch(control, "--traffic failures")?;
    let alerts = Alerts::over(&sidecar)?;
    request(&sidecar, "pay", "/", 503)?;
    alerts.have_seen(&["failures_total{pod=web-unpacked} = 1", "successes_counted = 0"])?;
    alerts.pages_stay(0, 5, || Ok(()))?;
    alerts.page(FAILING, "connect_failed", || request(&sidecar, "pay", "/", 503))?;
    alerts.clear_after(&[FAILING])
}

#[test]
fn the_page_goes_on_when_its_caller_is_replaced_by_a_pod_that_never_saw_endpoints() -> Result<()> {
    let mut old = Watched::start("")?;
    let mut control = new_control(Options::default())?;
    take_endpoints(&mut control.mesh, "v1", "cart");
    let mut new = Watched::launch(control, "")?;
    let alerts = Alerts::over_pods(&[("web-old", &old), ("web-new", &new)])?;
    old.expect(FOUND_WITHIN, &[SEES_ENDPOINTS])?;
    old.control.push(|mesh| take_endpoints(mesh, "v1", "cart"))?;
    old.expect(FOUND_WITHIN, &["cluster_lost_endpoints = 1"])?;
    alerts.page(FAILING, CART, || fail_cart(&old))?;

    // A stopped process answers no scrape, just as a deleted pod does not.
    new.expect_while(SEEN_WITHIN, &["failures_total > 0"], || {
        fail_cart(&old).and(fail_cart(&new))
    })?;
    old.envoy.process.signal(Signal::SIGSTOP);
    alerts.pages_stay(1, LONG_ENOUGH_TO_PAGE, || fail_cart(&new))?;
    new.expect(0, &["cluster_lost_endpoints is absent"])?;

    let app = new.control.app;
    new.control.push(|mesh| _ = mesh.add_cluster(&cluster_name(80, "v1", "cart"), &[app]))?;
    let quiet = ["ServiceFailingTraffic is absent"];
    alerts.expect(&quiet, || request(&new, "cart", "/", 200))
}

#[test]
fn after_more_services_have_come_and_gone_than_the_cap_holds_an_outage_is_named() -> Result<()> {
    let mut control = new_control(Options::default())?;
    let app = control.app;
    control.mesh.add_service("idle", &[app]);
    let mut sidecar = Watched::launch(control, "--max-series 12 --poll-interval 1s")?;
    let alerts = Alerts::over(&sidecar)?;
    sidecar.expect(FOUND_WITHIN, &[SEES_ENDPOINTS])?;
    let lasting = sidecar.control.mesh.clone();
    for batch in 0..3 {
        let services: Vec<String> = (0..20).map(|job| format!("job-{batch}-{job}")).collect();
        push_and_await_reading(&mut sidecar, |mesh| {
            services.iter().for_each(|job| _ = mesh.add_service(job, &[app]));
        })?;
        push_and_await_reading(&mut sidecar, |mesh| {
            services.iter().for_each(|job| take_endpoints(mesh, "", job));
        })?;
        sidecar.control.push(|mesh| *mesh = lasting.clone())?;
    }

    sidecar.control.push(|mesh| {
        take_endpoints(mesh, "", "idle");
        take_endpoints(mesh, "v1", "cart");
    })?;
    let lost =
        format!("cluster_lost_endpoints{{cluster_name={}}} = 1", cluster_name(80, "v1", "cart"));
    sidecar
        .expect(FOUND_WITHIN, &[&lost, "secret_expiry_timestamp_seconds{secret=default} > 0"])?;
    request(&sidecar, "idle", "/", 503)?;
    alerts.page(FAILING, CART, || fail_cart(&sidecar))?;
    sidecar.control.push(|mesh| *mesh = lasting)?;
    alerts.expect(&["ServiceFailingTraffic is absent", "EndpointsLost is absent"], || Ok(()))?;
    alerts.only_ever_paged_for(CART)
}

/// Pushes a change, and waits until the watcher has read the endpoints again.
fn push_and_await_reading(sidecar: &mut Sidecar, change: impl FnOnce(&mut Mesh)) -> Result<()> {
    const LAST_READ: &str = "source_last_success_timestamp_seconds{source=endpoints}";
    // The metric counts whole seconds, so a second reading within one second would not show.
    let last_read = wait::until(FOUND_WITHIN, || {
        let last_read = sidecar.metrics()?.sum(LAST_READ);
        last_read.filter(|second| *second < unix_now() as f64).context("no reading is a second old")
    })?;
    sidecar.control.push(change)?;
    sidecar.expect(FOUND_WITHIN, &[&format!("{LAST_READ} > {last_read}")]).map(drop)
}
