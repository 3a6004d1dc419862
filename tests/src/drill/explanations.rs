//! What `why`, `trace` and `istioctl analyze` say while a change stands.

use std::process::Command;
use std::time::Instant;

use anyhow::Result;
use fastrand::Rng;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use xdscope_inspect::formats::json::tree::text;

use super::application::Protocol;
use super::callers::{AUTHORIZATION, Flow, OUTSIDE, TUNNELLED};
use super::kubelet::{GATEWAY, WAYPOINT};
use super::score::Record;
use super::site::Site;
use super::trial::share;
use crate::command::stderr;

/// Each holds the command's JSON, or else what it said on stderr.
#[derive(Serialize, Deserialize)]
pub struct Explanations {
    /// These two are asked only about an outage.
    pub why: Value,
    pub analyze: Value,
    pub trace: Value,
    pub traced_flow: String,
    pub traced_flow_failed: bool,
}

pub fn ask(
    site: &Site<'_>,
    record: &Record,
    failing: &[Flow],
    since: Instant,
    rng: &mut Rng,
) -> Result<Explanations> {
    let (mesh, namespace) = (&site.stage.mesh, &site.namespace);
    let proxies: Vec<_> = site.kubelet.pods.values().map(|pod| &pod.proxy).collect();
    let xdscope =
        |arguments: &str| mesh.xdscope(&format!("{arguments} -n {namespace} -o json"), &proxies);

    let (mut why, mut analyze) = (Value::Null, Value::Null);
    if let Some(flow) = failing.first() {
        let paged = record.pages.first().and_then(|page| {
            let workload = page.labels.get("workload").map(|name| format!("deploy/{name}"));
            page.labels.get("service").cloned().or(workload)
        });
        let (subject, prometheus) =
            (paged.unwrap_or(flow.host.clone()), site.stage.prometheus.address);
        why = report(&mut xdscope(&format!("why {subject} --prometheus http://{prometheus}"))?)?;
        analyze = report(&mut mesh.istioctl(&format!("analyze -n {namespace} -o json")))?;
    }

    let has_caller = |flow: &&Flow| site.kubelet.ready(proxy_of(flow)).next().is_some();
    let mut flows: Vec<&Flow> = failing.iter().collect();
    if flows.is_empty() {
        flows = site.wanted_flows().filter(has_caller).collect();
    }
    let flow = flows[rng.usize(..flows.len())];
    let names = |workload| site.kubelet.ready(workload).map(|pod| pod.proxy.workload.name.as_str());
    let caller = names(proxy_of(flow)).next().unwrap_or("gone");
    let servers: String = names(flow.server).map(|name| format!(" pod/{name}")).collect();
    let scheme = if flow.protocol == Protocol::Tcp { "tcp" } else { "http" };
    let target = format!("{scheme}://{}:{}{}", flow.host, flow.address.port(), flow.path);
    let mut trace = xdscope(&format!("trace pod/{caller}{servers} --proxy {caller} {target}"))?;
    // The callers outside connect to the gateway's pod, and not to its Service.
    let gateway = *site.kubelet.gateway.lock().expect("no holder panics");
    let ip = if flow.caller == OUTSIDE { gateway.into() } else { flow.address.ip() };
    trace.args(["--ip", &ip.to_string()]);
    if flow.caller == TUNNELLED {
        trace.args(["--source-identity", &format!("{namespace}/web")]);
    }
    match flow.protocol {
        Protocol::Http => {
            _ = trace.args(["-H", AUTHORIZATION, "-H", &format!("host: {}", flow.host)])
        }
        Protocol::Grpc => _ = trace.args(["-X", "POST", "-H", "content-type: application/grpc"]),
        Protocol::Tcp => {}
    }
    let (traced_flow, traced_flow_failed) = (flow.name(), share([flow], since) >= 0.5);
    Ok(Explanations { why, analyze, trace: report(&mut trace)?, traced_flow, traced_flow_failed })
}

fn proxy_of(flow: &Flow) -> &'static str {
    match flow.caller {
        OUTSIDE => GATEWAY,
        TUNNELLED => WAYPOINT,
        caller => caller,
    }
}

fn report(command: &mut Command) -> Result<Value> {
    let output = command.output()?;
    Ok(serde_json::from_slice(&output.stdout).unwrap_or_else(|_| json!({"error": stderr(&output)})))
}

impl Explanations {
    /// `culprit` is an object's kind and name, or a server's workload.
    pub fn why_names(&self, culprit: &str) -> bool {
        let first = &self.why["changes"][0];
        match culprit.contains('/') {
            true => format!("{}/{}", text(&first["kind"]), text(&first["name"])) == culprit,
            false => text(&self.why["cause"]["server"]).starts_with(culprit),
        }
    }

    pub fn trace_agrees(&self) -> bool {
        self.trace["outcome"] == if self.traced_flow_failed { "broken" } else { "complete" }
    }

    pub fn trace_calls_a_failure_whole(&self) -> bool {
        self.traced_flow_failed && text(&self.trace["conclusion"]).contains("whole")
    }

    /// The objects about which `istioctl analyze` gives a warning or an error.
    pub fn analyzed(&self) -> impl Iterator<Item = String> {
        let messages = self.analyze.as_array().into_iter().flatten();
        messages.filter(|message| message["level"] != "Info").filter_map(|message| {
            let (kind, place) = text(&message["origin"]).split_once(' ')?;
            Some(format!("{kind}/{}", place.rsplit('/').next()?))
        })
    }
}
