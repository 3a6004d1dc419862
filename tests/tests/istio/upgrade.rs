//! From the last release's module and manifest to today's, and back, under load.

use anyhow::{Result, ensure};
use xdscope::deploy::module;
use xdscope_scenarios::alerts::Rules;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::mesh::downloads::RELEASED_MODULE;
use xdscope_scenarios::mesh::load::Load;
use xdscope_scenarios::mesh::proxy::{DRAIN_SECONDS, Proxy};
use xdscope_scenarios::mesh::workload::{Kind, Workload};
use xdscope_scenarios::released;

use crate::alerts;
use crate::shop::{self, API, API_AT_GATEWAY, DB, ROUTED, SOON, WATCHING, await_rise};

#[test]
fn an_upgrade_closes_no_connection_fails_no_request_and_raises_no_alert() -> Result<()> {
    let mesh = shop::open("upgrade")?;
    let first = released::manifest(&mesh.downloads.url(RELEASED_MODULE))?;
    mesh.apply(&first)?;
    let mut running = [
        mesh.run(Workload::named("api").label("db", "yes"))?,
        mesh.run(Workload::named("old").old().opted_in("shop"))?,
        mesh.run(Workload::named("edge").kind(Kind::Gateway))?,
    ];
    let proxies @ [_, old, edge] = running.each_ref();
    let released = format!("install_info{{module={}}} = 1", released::MODULE_ID);
    for proxy in proxies {
        proxy.expect(SOON, &[&WATCHING[..], &[&released]].concat())?;
    }
    shop::await_route(old, API)?;
    shop::await_route(edge, API_AT_GATEWAY)?;
    let loads = [Load::start(old, API)?, Load::start(edge, API_AT_GATEWAY)?];
    let mut connection = old.connect(DB)?;
    connection.echo()?;
    // Users replace the module and the rules in either order. Admin does not answer while Envoy
    // compiles a module, which on a busy machine outlasts a scrape's one second. Both sets of
    // rules notice even that gap, so they must wait out a few scrapes, as they do by default.
    let released_rules = Rules(released::rules()?.replace("for: 1s", "for: 5s"));
    let watching = [
        alerts::watch_with(&proxies, "--for 5s")?,
        alerts::watch_again_by(&proxies, released_rules)?,
    ];
    let before = proxies.map(|proxy| proxy.listener_changes().ok());

    let mut settle = |winner: &str| -> Result<()> {
        for proxy in proxies {
            proxy.expect(SOON, &[winner])?;
            await_rise(proxy, ROUTED)?;
            await_rise(proxy, "last_poll_timestamp_seconds")?;
        }
        // Long enough for a drain to end, and for the hurried rules to find a stale heartbeat.
        old.expect_throughout(DRAIN_SECONDS + 27, &WATCHING[..2])?;
        connection.echo()
    };
    let upgraded = format!("install_info{{module={}}} = 1", module::ID);
    mesh.install("-n shop")?;
    settle(&upgraded)?;
    // This also moves the object from a plain apply to one on the server.
    mesh.install("-n shop --inline")?;
    settle(&upgraded)?;
    mesh.apply_on_server(&first)?;
    settle(&released)?;

    let after = proxies.map(|proxy| proxy.listener_changes().ok());
    ensure!(before == after, "listeners changed: from {before:?} to {after:?}");
    watching.iter().try_for_each(|alerts| alerts.ensure_only_fired(&[]))?;
    let sent: u64 = loads.into_iter().map(Load::finish).sum::<Result<_>>()?;
    eprintln!("{sent} requests, none failed");
    running.iter_mut().try_for_each(Proxy::ensure_unharmed)?;
    mesh.istiod.ensure_config_was_clean()
}
