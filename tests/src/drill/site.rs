//! One namespace of the drill: its objects, its pods and its traffic.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, ensure};
use serde_json::{Value, json};
use tokio::task::JoinSet;
use xdscope_console::yaml;
use xdscope_sandbox::process::Process;

use super::Stage;
use super::api::Api;
use super::application::{Health, Protocol, Server, WELL};
use super::callers::{self, Flow, OUTSIDE, TUNNELLED};
use super::kubelet::{GATEWAY, Kubelet, WAYPOINT};
use super::mutator::Effect;
use super::style::{self, Style};
use crate::command::xdscope;
use crate::mesh::ambient;
use crate::mesh::bridge::GATEWAY_ADDRESS;
use crate::mesh::workload::Workload;

const ACCOUNTS: [&str; 7] = ["default", "store", "api", "web", "cart", GATEWAY, WAYPOINT];

pub struct Site<'a> {
    pub stage: &'a Stage,
    pub namespace: String,
    pub style: Style,
    pub api: Api,
    /// What the mutator may change, as it is when the namespace is healthy.
    pub objects: Vec<Value>,
    pub flows: Vec<Flow>,
    pub kubelet: Kubelet,
    partner: Server,
    outside_callers: JoinSet<()>,
    ztunnel: Option<Process>,
}

impl<'a> Site<'a> {
    pub fn create(stage: &'a Stage, number: u8, style: Style) -> Result<Self> {
        let (api, namespace) = (Api::new()?, format!("drill{number}"));
        api.apply(
            &json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}}),
        )?;
        for account in ACCOUNTS {
            let metadata = json!({"name": account, "namespace": namespace});
            api.apply(
                &json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata}),
            )?;
        }
        let mut objects = style.objects(&namespace, number)?;
        for object in &mut objects {
            object["metadata"]["namespace"] = namespace.as_str().into();
            api.apply(object)?;
        }

        let (runtime, outside) = (stage.runtime.handle(), stage.mesh.network.control_plane());
        let partner = callers::partner_address(number);
        stage.bridge.add_outside_address(partner)?;
        let partner = Server::start(runtime, &outside, partner, &[(80, Protocol::Http)]);
        let (flows, kubelet) =
            (callers::flows(&namespace, number, style), Kubelet::new(&namespace));
        let mut outside_callers = JoinSet::new();
        for flow in flows.iter().filter(|flow| flow.caller == OUTSIDE) {
            let (gateway, port) = (kubelet.gateway.clone(), flow.address.port());
            let resolve =
                move || SocketAddr::from((*gateway.lock().expect("no holder panics"), port));
            let calls = flow.clone().call((outside.clone(), GATEWAY_ADDRESS), resolve, stage.pace);
            outside_callers.spawn_on(calls, runtime);
        }
        let mut site = Self {
            stage,
            namespace,
            style,
            api,
            objects,
            flows,
            kubelet,
            partner,
            outside_callers,
            ztunnel: None,
        };
        if style == Style::Ambient {
            site.add_waypoint(number)?;
        }
        Ok(site)
    }

    /// The mutator leaves the waypoint itself alone, as the stand-in for ztunnel could not follow it.
    fn add_waypoint(&mut self, number: u8) -> Result<()> {
        let (stage, namespace) = (self.stage, self.namespace.clone());
        let mut deployment = style::deployment(WAYPOINT, 1);
        deployment["metadata"]["namespace"] = namespace.as_str().into();
        deployment["spec"]["template"]["metadata"]["labels"] =
            json!(Workload::named(WAYPOINT).as_waypoint().labels);
        let install = format!("-n {namespace} --target-ref Gateway/{WAYPOINT} --older-proxies all");
        let install = xdscope(&format!("manifest {install} {}", stage.install_flags))?;
        for text in [
            ambient::waypoint_objects(&namespace, [127, 96, number, 6].into()),
            install,
            deployment.to_string(),
        ] {
            yaml::parse_all(&text)?.iter().try_for_each(|object| self.api.apply(object))?;
        }
        let began = Instant::now();
        while ["web", WAYPOINT].iter().any(|name| self.kubelet.ready(name).next().is_none()) {
            ensure!(began.elapsed().as_secs() < 300, "the waypoint of {namespace} does not start");
            self.run_until(Instant::now() + Duration::from_secs(1))?;
        }
        let proxy = |name| self.kubelet.ready(name).next().map(|pod| &pod.proxy).context(name);
        let flow =
            self.flows.iter().find(|flow| flow.caller == TUNNELLED).context("no such flow")?;
        let (outside, address) = (stage.mesh.network.control_plane(), flow.address);
        let ztunnel = ambient::start_ztunnel(
            &outside,
            proxy("web")?,
            proxy(WAYPOINT)?,
            &[(address, address)],
        )?;
        let calls = flow.clone().call((outside, Ipv4Addr::LOCALHOST), move || address, stage.pace);
        self.outside_callers.spawn_on(calls, stage.runtime.handle());
        self.ztunnel = Some(ztunnel);
        Ok(())
    }

    /// Lets time pass, with the kubelet at work.
    pub fn run_until(&mut self, end: Instant) -> Result<()> {
        loop {
            self.kubelet.reconcile(self.stage, &self.api, &self.flows)?;
            let left = end.saturating_duration_since(Instant::now());
            std::thread::sleep(left.min(Duration::from_secs(2)));
            if Instant::now() >= end {
                return Ok(());
            }
        }
    }

    pub fn wanted_flows(&self) -> impl Iterator<Item = &Flow> {
        self.flows.iter().filter(|flow| !flow.is_unwanted)
    }

    /// Whether every flow has had traffic since then, and next to all of it succeeded.
    fn has_been_healthy_since(&self, start: Instant) -> bool {
        self.wanted_flows().all(|flow| {
            let (failed, sent) = flow.failed_since(start);
            sent > 0 && failed * 50 <= sent
        })
    }

    /// Returns the time from which all traffic has succeeded.
    pub fn await_health(&mut self) -> Result<Instant> {
        let (began, pace) = (Instant::now(), self.stage.pace);
        loop {
            let start = Instant::now();
            self.run_until(start + pace.seconds(30))?;
            if self.has_been_healthy_since(start) {
                return Ok(start);
            }
            let flows: Vec<_> =
                self.wanted_flows().map(|it| (it.name(), it.failed_since(start))).collect();
            ensure!(
                began.elapsed().as_secs() < 600,
                "{} stays unhealthy: {flows:?}",
                self.namespace
            );
        }
    }

    pub fn make(&self, effect: &Effect) -> Result<()> {
        match effect {
            Effect::Edit { before, after } => self.replace(before.as_ref(), after.as_ref()),
            Effect::Server { workload, pods, health } => self.set_health(workload, *pods, *health),
        }
    }

    pub fn undo(&self, effect: &Effect) -> Result<()> {
        match effect {
            Effect::Edit { before, after } => self.replace(after.as_ref(), before.as_ref()),
            Effect::Server { workload, .. } => self.set_health(workload, usize::MAX, WELL),
        }
    }

    fn replace(&self, old: Option<&Value>, new: Option<&Value>) -> Result<()> {
        match new {
            Some(object) => self.api.apply(object),
            None => old.into_iter().try_for_each(|object| self.api.delete(object)),
        }
    }

    fn set_health(&self, workload: &str, pods: usize, health: Health) -> Result<()> {
        let partner = (workload == "partner").then_some(&self.partner);
        let servers = self.kubelet.ready(workload).map(|pod| &pod.server).chain(partner);
        let changed = servers.take(pods).map(|server| server.set(health)).count();
        ensure!(changed > 0, "{workload} has no server");
        Ok(())
    }
}
