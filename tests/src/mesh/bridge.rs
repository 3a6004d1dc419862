//! Pods on a bridge. Unlike those of [`Network`], they have addresses that an EndpointSlice may
//! hold, they see their callers' addresses, and a closed port refuses connections.

use std::net::Ipv4Addr;
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};

use anyhow::Result;

use super::network::{Host, Network};
use crate::command::succeed;

/// The control plane's address on the bridge.
pub const GATEWAY_ADDRESS: Ipv4Addr = Ipv4Addr::new(10, 0, 0, 1);

pub struct Bridge {
    control_plane: Host,
    pods: AtomicU32,
}

fn ip(host: &Host, commands: &[&str]) -> Result<()> {
    let run = |command: &&str| succeed(Command::new("ip").args(command.split(' '))).map(drop);
    host.enter(|| commands.iter().try_for_each(run))
}

impl Bridge {
    pub fn new(network: &Network) -> Result<Self> {
        let control_plane = network.control_plane();
        // Without an address of its own, a bridge changes it whenever a pod comes or goes.
        let bridge = "link add pods up address 02:00:00:00:00:01 type bridge";
        ip(&control_plane, &[bridge, &format!("address add {GATEWAY_ADDRESS}/8 dev pods")])?;
        Ok(Self { control_plane, pods: AtomicU32::new(0) })
    }

    /// Lets the control plane's host stand for one outside the mesh.
    pub fn add_outside_address(&self, address: Ipv4Addr) -> Result<()> {
        ip(&self.control_plane, &[&format!("address add {address}/32 dev lo")])
    }

    /// With a sidecar, connections to the pod and from its application go to Envoy.
    pub fn add_pod(&self, has_sidecar: bool) -> Result<Host> {
        let number = self.pods.fetch_add(1, Ordering::Relaxed) + 1;
        let host = Host::new(Ipv4Addr::from(u32::from(GATEWAY_ADDRESS) + number))?;
        let peer = format!("peer name eth0 netns {}", host.namespace_path());
        ip(
            &self.control_plane,
            &[&format!("link add pod{number} up master pods type veth {peer}")],
        )?;
        let application = host.application_address();
        let addresses = [
            format!("address add {}/8 dev eth0", host.ip),
            format!("address add {application}/32 dev lo"),
        ];
        ip(&host, &["link set lo up", "link set eth0 up", &addresses[0], &addresses[1]])?;
        if has_sidecar {
            host.redirect(&format!("-s {application}"), 15001)?;
            let inbound = "! --dport 15000:15099 -j REDIRECT --to-ports 15006";
            host.iptables("-t nat --append PREROUTING", inbound)?;
        }
        Ok(host)
    }
}

impl Host {
    /// Istio tells the application's connections from Envoy's by their user. All run as one user
    /// here, so the application connects from an address of its own.
    pub fn application_address(&self) -> Ipv4Addr {
        Ipv4Addr::from(u32::from(self.ip) + (1 << 16))
    }
}
