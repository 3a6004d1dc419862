//! Two installs that select one pod.

use anyhow::{Result, ensure};
use xdscope_sandbox::wait;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::mesh::proxy::{DRAIN_SECONDS, Proxy};
use xdscope_scenarios::mesh::workload::Workload;

use crate::shop::{self, API, DB, SOON, WATCHING};

/// Sends ten requests and opens one connection, and expects this total of such rounds.
fn round(web: &Proxy, counted: u64) -> Result<()> {
    (0..10).try_for_each(|_| API.get(web, "/", 200).map(drop))?;
    web.connect(DB)?.echo()?;
    let requests = format!("requests_total{{outcome=routed}} = {}", 10 * counted);
    let connections = format!("connections_total{{outcome=routed}} = {counted}");
    web.expect(SOON, &[&requests, &connections])?;
    web.expect_throughout(DRAIN_SECONDS, &[&requests, &connections])
}

#[test]
fn the_narrower_install_wins_and_nothing_is_counted_twice() -> Result<()> {
    let mesh = shop::open("overlap")?;
    // Only the mesh-wide install reports an inventory, which shows who is polling.
    mesh.install("--mesh-wide --traffic all")?;
    mesh.install("-n shop --inventory off")?;
    let api = mesh.run(Workload::named("api").label("db", "yes"))?;
    shop::await_route(&api, API)?;
    let mut web = mesh.run(Workload::named("web"))?;
    web.expect(SOON, &[&WATCHING[..], &["cluster_info is quiet"]].concat())?;
    let listeners = web.admin("/listeners")?;
    let both = listeners.contains("xdscope.shop") && listeners.contains("xdscope.mesh.wide");
    ensure!(both, "the installs do not overlap:\n{listeners}");
    round(&web, 1)?;

    // The winner's settings hold, though the loser would count more.
    mesh.install("-n shop --traffic failures --inventory *db*")?;
    web.expect(SOON, &["cluster_info = 1"])?;
    round(&web, 1)?;

    mesh.uninstall("-n shop")?;
    web.expect(SOON, &[&WATCHING[..], &["cluster_info > 1"]].concat())?;
    wait::until(SOON, || {
        ensure!(web.stat("listener_manager.total_filter_chains_draining")? == 0, "still draining");
        Ok(())
    })?;
    round(&web, 2)?;
    web.ensure_unharmed()?;
    mesh.istiod.ensure_config_was_clean()
}
