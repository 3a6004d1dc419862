//! A module that cannot be downloaded.

use anyhow::{Context as _, Result, ensure};
use xdscope_sandbox::wait;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::mesh::downloads::{HANGING, NEXT_MODULE, OTHER_TEAMS_MODULE, STAMP};
use xdscope_scenarios::mesh::proxy::Proxy;
use xdscope_scenarios::mesh::workload::Workload;

use crate::alerts;
use crate::shop::{self, API, DB, SOON, WATCHING};

const DOWNLOAD_TIMEOUT: u64 = 5;
const FELL_BACK: &str = "istio_agent_wasm_config_conversion_count{result=fetch_failure} > 0";

fn flags(app: &str) -> String {
    format!("-n shop -l app={app} --install-id shop")
}

#[test]
fn a_failed_download_leaves_the_pod_ready_and_its_traffic_whole() -> Result<()> {
    let mesh = shop::open("downloads")?;
    let other_team = mesh.downloads.url(OTHER_TEAMS_MODULE);
    mesh.apply(&format!(
        "apiVersion: extensions.istio.io/v1alpha1
kind: WasmPlugin
metadata: {{name: stamp, namespace: shop}}
spec: {{selector: {{matchLabels: {{stamped: 'yes'}}}}, url: '{other_team}'}}"
    ))?;
    let api = mesh.run(Workload::named("api").label("db", "yes"))?;
    shop::await_route(&api, API)?;

    // Old proxies with no other module, so that the download that works later is a first load.
    let old = |app| Workload::named(app).old().opted_in("shop");
    let stamped = |app| Workload::named(app).label("stamped", "yes");
    let faults = [
        (old("refused"), "http://127.0.0.1:1/xdscope.wasm".to_owned()),
        (stamped("missing"), mesh.downloads.url("/missing.wasm")),
        (stamped("hanging"), mesh.downloads.url(HANGING)),
        (old("wrong-hash"), mesh.downloads.url(NEXT_MODULE)),
    ];
    let mut proxies = Vec::new();
    for (workload, url) in faults {
        mesh.install(&format!("{} --module-url {url}", flags(&workload.name)))?;
        proxies.push(mesh.run(workload)?);
    }
    let traffic_is_whole = |proxy: &Proxy| {
        let stamped = API.get(proxy, "/", 200)?.contains(STAMP);
        let wanted = proxy.workload.labels.contains_key("stamped");
        ensure!(stamped == wanted, "the other team's plugin did not stamp the response");
        proxy.connect(DB)?.echo()
    };
    for proxy in &proxies {
        let name = &proxy.workload.name;
        traffic_is_whole(proxy).with_context(|| name.clone())?;
        proxy.expect(SOON, &[FELL_BACK, "build_info is absent"]).with_context(|| name.clone())?;
        traffic_is_whole(proxy).with_context(|| name.clone())?;
    }
    let alerts = alerts::watch(&proxies.iter().collect::<Vec<_>>())?;
    alerts.expect(SOON, &["Absent = 4", "ModuleDownloadFailed = 4"])?;

    for proxy in &mut proxies {
        // The last push began another download. Were that still failing, the agent would
        // forward its fallback after the mended config.
        proxy.expect_throughout(DOWNLOAD_TIMEOUT + 2, &["build_info is absent"])?;
        mesh.install(&flags(&proxy.workload.name))?;
        proxy.expect(SOON, &WATCHING)?;
        traffic_is_whole(proxy)?;
        // The recorder is inline, and has kept its counts while there was no watcher.
        proxy.expect(SOON, &["requests_total{outcome=routed} = 3"])?;
        proxy.ensure_unharmed()?;
    }
    alerts.expect(SOON, &["Absent is absent"])?;
    drop((alerts, proxies));

    // With a timeout that outlasts the test, a start-up that waited for the download would not end.
    let url = mesh.downloads.url(HANGING);
    let manifest = mesh.manifest(&format!("{} --module-url {url}", flags("stuck")))?;
    ensure!(manifest.contains("timeout: 5s"), "the download's timeout has changed");
    mesh.apply(&manifest.replace("timeout: 5s", "timeout: 3600s"))?;
    let stuck = mesh.run(old("stuck").variable("WASM_HTTP_REQUEST_TIMEOUT", "1h"))?;
    wait::until(SOON, || {
        ensure!(shop::is_patched(&stuck)?, "the install has not reached it");
        Ok(())
    })?;
    traffic_is_whole(&stuck)?;
    stuck.expect(0, &["istio_agent_wasm_remote_fetch_count is absent"])?;
    mesh.istiod.ensure_config_was_clean()
}
