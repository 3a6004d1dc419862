//! Installs for two revisions of Istio, side by side.

use anyhow::{Result, ensure};
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::mesh::Mesh;
use xdscope_scenarios::mesh::proxy::Proxy;
use xdscope_scenarios::mesh::workload::Workload;

use crate::shop::{SOON, WATCHING};

fn await_winner(proxy: &Proxy, labels: &str) -> Result<()> {
    let won = format!("install_info{{{labels}}} = 1");
    proxy.expect(SOON, &[&WATCHING[..], &[&won, "install_info = 1"]].concat()).map(drop)
}

#[test]
fn each_revision_runs_its_own_install_which_wins_over_a_common_one() -> Result<()> {
    let mut mesh = Mesh::start_with("revisions", |_, istiod| {
        istiod.env("REVISION", "stable");
        Ok(())
    })?;
    mesh.apply(include_str!("shop.yaml"))?;
    let canary = mesh.manifest("-n shop --inline --revision canary --traffic failures")?;
    mesh.kubernetes.feed("apply --server-side", &canary)?;
    mesh.install("-n shop --inline --traffic off")?;
    let mut web = mesh.run(Workload::named("web"))?;
    await_winner(&web, "install=shop,traffic=off")?;

    mesh.install("-n shop --inline --revision stable")?;
    await_winner(&web, "install=shop.rev-stable,traffic=all")?;
    ensure!(!web.admin("/listeners")?.contains("canary"), "the canary's install reached it");
    let stored = mesh.kubernetes.kubectl("get envoyfilters -n shop -o name")?;
    ensure!(stored.lines().count() == 3, "one install replaced another:\n{stored}");

    mesh.istiod.become_revision("canary")?;
    await_winner(&web, "install=shop.rev-canary,traffic=failures")?;
    ensure!(!web.admin("/listeners")?.contains("stable"), "the stable install is still there");
    web.ensure_unharmed()?;
    mesh.istiod.ensure_config_was_clean()
}
