//! What `xdscope prometheus alertmanager` prints, in a real Alertmanager.

use std::collections::{BTreeMap, BTreeSet};
use std::net::SocketAddr;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;
use xdscope_console::http::Client;
use xdscope_sandbox::process::{Process, free_port};
use xdscope_sandbox::{http, wait};
use xdscope_scenarios::command::xdscope;

use crate::promtool::{Firing, firing};

struct Alertmanager {
    address: SocketAddr,
    _process: Process,
    _folder: TempDir,
}

impl Alertmanager {
    fn start(flags: &str) -> Result<Self> {
        let (folder, address) = (tempfile::tempdir()?, free_port()?);
        let config = xdscope(&format!("prometheus alertmanager {flags}"))?;
        std::fs::write(folder.path().join("config.yaml"), config)?;
        let mut command =
            Command::new(std::env::var_os("ALERTMANAGER").unwrap_or("alertmanager".into()));
        command.current_dir(folder.path()).arg(format!("--web.listen-address={address}"));
        // An empty cluster address turns off the gossip port, which is open on every interface.
        command.args([
            "--config.file=config.yaml",
            "--storage.path=data",
            "--cluster.listen-address=",
        ]);
        let process = Process::start(&mut command, &folder.path().join("log"))
            .context("set ALERTMANAGER to `scripts/tool alertmanager`")?;
        wait::until(60, || http::get(&format!("http://{address}/-/ready")))
            .with_context(|| process.log())?;
        Ok(Self { address, _process: process, _folder: folder })
    }

    /// Sends the alerts, and waits until exactly these groups of them are due a notification.
    fn expect_notifications(&self, groups: &[&[Firing]], inhibited: &[Firing]) -> Result<()> {
        let all = groups.iter().copied().flatten().chain(inhibited);
        let body: Vec<Value> =
            all.map(|alert| serde_json::json!({"labels": alert.labels()})).collect();
        let api = format!("http://{}/api/v2/alerts", self.address);
        let client = Client::direct(Duration::from_secs(60))?;
        let request = client.requests.post(&api).header("content-type", "application/json");
        let answer = client.send(request.body(serde_json::to_string(&body)?), 1 << 20);
        ensure!(matches!(&answer, Ok((status, _)) if status.is_success()), "{answer:?}");

        type Group = BTreeSet<BTreeMap<String, String>>;
        let expected: BTreeSet<Group> =
            groups.iter().map(|group| group.iter().map(Firing::labels).collect()).collect();
        wait::until(30, || {
            let found: Vec<Value> =
                serde_json::from_str(&http::get(&format!("{api}/groups?inhibited=false"))?)?;
            let labels = |group: &Value| -> Result<Group> {
                let alerts = group["alerts"].as_array().into_iter().flatten();
                alerts.map(|alert| Ok(serde_json::from_value(alert["labels"].clone())?)).collect()
            };
            let found: BTreeSet<Group> = found.iter().map(labels).collect::<Result<_>>()?;
            ensure!(found == expected, "expected {expected:#?}, but found {found:#?}");
            Ok(())
        })
    }
}

#[test]
fn one_cause_is_one_page_and_each_namespace_keeps_its_own_warning() -> Result<()> {
    let page = |name, labels| firing(name, "critical", labels);
    let warning = |name, labels| firing(name, "warning", labels);
    let rejected = |labels| warning("ConfigRejected", labels);
    let notifications: &[&[Firing]] = &[
        &[page("FleetChannelDown", "cluster=east,problem=ChannelDown")],
        &[page("FleetChannelDown", "cluster=west,problem=ChannelDown")],
        &[warning("ChannelDown", "cluster=east,namespace=shop,problem=ChannelDown")],
        &[warning("ChannelDown", "cluster=east,namespace=bank,problem=ChannelDown")],
        &[
            page("FleetConfigRejected", "namespace=shop,problem=ConfigRejected"),
            page("FleetConfigRejected", "namespace=bank,problem=ConfigRejected"),
        ],
        &[
            page("ServiceFailingTraffic", "namespace=bank,service=pay"),
            page("ServiceFailingTraffic", "namespace=bank,service=ledger"),
        ],
        &[page("ServiceFailingTraffic", "namespace=shop,service=cart")],
        // Each of these is like the inhibited one, but for another place, problem or team.
        &[rejected("cluster=west,namespace=shop,problem=ConfigRejected")],
        &[rejected("namespace=shop,problem=ListenerRejected")],
        &[rejected("namespace=shop,team=data,problem=ConfigRejected")],
    ];
    let inhibited = [rejected("namespace=shop,problem=ConfigRejected")];
    Alertmanager::start("--keep-labels team")?.expect_notifications(notifications, &inhibited)
}
