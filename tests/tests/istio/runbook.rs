//! The commands that the runbook and the install page give to an operator, on a healthy proxy.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use xdscope_scenarios::command::succeed;
use xdscope_scenarios::expect::Expect as _;
use xdscope_scenarios::mesh::workload::{Kind, Workload};

use crate::shop::{self, API, SOON, WATCHING};

const RUNBOOK: &str = include_str!("../../../docs/runbook.md");
const INSTALL: &str = include_str!("../../../docs/install.md");

/// These need a kubelet, to forward a port or to pick pods by label, and cannot read a file instead.
const NEED_A_KUBELET: [&str; 3] = ["proxy-status", "rootca-compare", "logs -n istio-system -l"];

/// Each placeholder, and what stands for it. istioctl reads saved answers in place of a pod.
const PLACEHOLDERS: [(&str, &str); 11] = [
    ("endpoints NAME.NS", "endpoints --file ../clusters.json"),
    ("NAME.NS", "--file ../dump.json"),
    ("ANOTHER_REPLICA", "api"),
    ("NAME", "api"),
    ("SERVICE_NS", "shop"),
    ("SERVICE", "api"),
    ("NS", "shop"),
    ("CLUSTER", "outbound|80|v1|api.shop.svc.cluster.local"),
    ("HOST:PORT", "api.shop.svc.cluster.local:80"),
    ("PATH", "cart"),
    ("FILE", "/dev/null"),
];

#[test]
fn every_command_runs_and_those_that_look_for_xdscope_find_it() -> Result<()> {
    let mesh = shop::open("runbook")?;
    mesh.install("-n shop --inline")?;
    let api = mesh.run(Workload::named("api").old().opted_in("shop"))?;
    // `istioctl analyze` fails on a Gateway that has no pod.
    let _edge = mesh.run(Workload::named("edge").kind(Kind::Gateway))?;
    shop::await_route(&api, API)?;
    api.expect(SOON, &WATCHING)?;
    std::fs::write(mesh.folder.join("dump.json"), api.admin("/config_dump")?)?;
    std::fs::write(mesh.folder.join("clusters.json"), api.admin("/clusters?format=json")?)?;
    let run = |line: &str| {
        let filled =
            PLACEHOLDERS.iter().fold(line.to_owned(), |line, (from, to)| line.replace(from, to));
        succeed(&mut mesh.shell(&filled, &[&api])?)
    };

    let blocks = RUNBOOK.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
    let lines: BTreeSet<&str> = blocks.flat_map(str::lines).collect();
    ensure!(lines.len() > 20, "the runbook has only {} commands", lines.len());
    for line in lines {
        if !NEED_A_KUBELET.iter().any(|part| line.contains(part)) {
            // A search for trouble finds none here, so only what it searches must work.
            run(line.split(" | grep").next().unwrap_or(line))?;
        }
    }

    let ask = "kubectl exec NAME -n NS -c istio-proxy -- pilot-agent request GET";
    for (page, line) in [
        (RUNBOOK, "istioctl proxy-config listeners NAME.NS -o json | grep -c xdscope".to_owned()),
        (INSTALL, format!("{ask} listeners | grep xdscope")),
        (INSTALL, format!("{ask} server_info | grep XDSCOPE")),
        (INSTALL, format!("{ask} stats/prometheus | grep xdscope_channel_up")),
    ] {
        ensure!(page.replace("\\|", "|").contains(&line), "the docs no longer have `{line}`");
        run(&line)?;
    }
    Ok(())
}
