//! The lines that a real Envoy logs for failures.

use anyhow::{Result, ensure};
use xdscope_core::traffic::sample::{OPENING, Sample};
use xdscope_sandbox::mesh::SERVICE_IP;
use xdscope_sandbox::process::free_port;
use xdscope_sandbox::resources::cluster_name;
use xdscope_sandbox::sidecar::Options;
use xdscope_sandbox::wait;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::faults::{deny_path, request};
use xdscope_scenarios::install::{Watched, new_control};

fn lines(sidecar: &Watched) -> Vec<String> {
    let log = sidecar.envoy.process.log();
    log.lines().filter_map(|line| Some(line[line.find(OPENING)?..].to_owned())).collect()
}

#[test]
fn each_kind_of_failure_logs_one_line_that_names_the_cause_and_holds_no_secret() -> Result<()> {
    let mut control = new_control(Options { workers: 4, ..Options::default() })?;
    let (dead, outside) = (free_port()?, free_port()?);
    control.mesh.add_service("pay", &[dead]);
    deny_path(&mut control.mesh, "/admin");
    let sidecar = Watched::launch(control, "--poll-interval 1s")?;

    for _ in 0..20 {
        let mut client = sidecar.outbound(SERVICE_IP)?;
        client.send(
            b"POST /orders/CANARY?key=CANARY HTTP/1.1\r\nhost: pay\r\nauthorization: CANARY\r\n\
              content-length: 6\r\n\r\nCANARY",
        )?;
        assert_eq!(client.read_response()?, 503);
        request(&sidecar, "cart", "/", 200)?;
    }
    request(&sidecar, "cart", "/admin", 403)?;
    request(&sidecar, "unknown.example", "/CANARY0a1b2c3d", 502)?;
    assert!(sidecar.outbound(&outside.to_string())?.echo().is_err());
    sidecar.expect(30, &["failures_total = 23"])?;

    let lines = wait::until(30, || {
        let lines = lines(&sidecar);
        ensure!(lines.len() == 4, "{lines:#?}");
        Ok(lines)
    })?;
    let pay = cluster_name(80, "", "pay");
    for expected in [
        format!(
            "reason=connect_failed direction=outbound host=pay method=POST path=/orders/ \
             destination={SERVICE_IP} upstream={dead} route=default cluster={pay} status=503 flags=UF \
             transport=delayed_connect_error:_Connection_refused"
        ),
        "reason=denied_rbac count=1 path=/admin details=rbac_access_denied_matched_policy[deny]"
            .into(),
        "reason=blackhole host=unknown.example path=[hidden] status=502".into(),
        format!("reason=connect_failed cluster=PassthroughCluster destination={outside}"),
    ] {
        let fits = |line: &String| {
            let mut wanted = expected.split(' ').filter_map(|word| word.split_once('='));
            wanted.all(|(key, value)| Sample::parse(line).is_some_and(|it| it.get(key) == value))
        };
        assert!(lines.iter().any(fits), "none of {lines:#?} has {expected}");
    }
    let log = sidecar.envoy.process.log();
    assert!(!log.contains("CANARY"));

    let read = xdscope_inspect::fetch::from_bytes(log.as_bytes()).proxies.remove(0);
    let mut targets: Vec<_> = read.logged_failures().iter().map(|it| it.target()).collect();
    targets.retain(|target| !target.starts_with("outbound|"));
    targets.sort_unstable();
    assert_eq!(targets, [&outside.to_string(), "unknown.example"]);
    Ok(())
}

#[test]
fn with_samples_off_failures_are_counted_and_not_logged() -> Result<()> {
    let sidecar = Watched::start("--poll-interval 1s --failure-samples off")?;
    request(&sidecar, "unknown.example", "/", 502)?;
    sidecar.expect(30, &["failures_total = 1"])?;
    sidecar.expect_throughout(2, &["failures_total = 1"])?;
    assert_eq!(lines(&sidecar), [""; 0]);
    Ok(())
}
