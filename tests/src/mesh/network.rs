//! The pod network. Every host is a network namespace that has only `lo`, so each proxy keeps
//! Istio's usual ports and none can be reached from outside. iptables sends a connection for
//! another host to a relay, which opens it again in that host's namespace.

use std::fs::File;
use std::io::{Error, copy};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::os::fd::AsRawFd as _;
use std::process::Command;
use std::sync::{Arc, Mutex};

use anyhow::{Context as _, Result};
use nix::libc;

use crate::command::succeed;

/// The first host, where the test, the control plane and Prometheus run.
pub const CONTROL_PLANE: Ipv4Addr = Ipv4Addr::new(127, 10, 0, 1);
pub const SERVICE_RANGE: &str = "127.96.0.0/16";
const HOST_RANGE: &str = "127.10.0.0/24";

#[derive(Clone, Default)]
pub struct Network(Arc<Mutex<Vec<Host>>>);

#[derive(Clone)]
pub struct Host {
    pub ip: Ipv4Addr,
    namespace: Arc<File>,
}

impl Network {
    /// Makes a network, and leaves the calling thread on its first host.
    pub fn isolate() -> Result<Self> {
        let network = Self::default();
        join(&network.add_host()?.namespace)?;
        Ok(network)
    }

    pub fn control_plane(&self) -> Host {
        self.0.lock().expect("no holder panics")[0].clone()
    }

    pub fn add_host(&self) -> Result<Host> {
        let mut hosts = self.0.lock().expect("no holder panics");
        let ip = Ipv4Addr::from(u32::from(CONTROL_PLANE) + u32::try_from(hosts.len())?);
        let host = Host::new(ip)?;
        hosts.push(host.clone());
        drop(hosts);

        let relay = host.enter(|| {
            succeed(Command::new("ip").args(["link", "set", "lo", "up"]))?;
            Ok(TcpListener::bind("127.0.0.1:0")?)
        })?;
        let port = relay.local_addr()?.port();
        host.nat(&format!("-d {ip} -j RETURN"))?;
        host.nat(&format!("-d {HOST_RANGE} -j REDIRECT --to-ports {port}"))?;
        let network = self.clone();
        std::thread::spawn(move || {
            for client in relay.incoming().flatten() {
                let network = network.clone();
                std::thread::spawn(move || network.relay(&client));
            }
        });
        Ok(host)
    }

    fn relay(&self, client: &TcpStream) -> Result<()> {
        let destination = original_destination(client)?;
        let hosts = self.0.lock().expect("no holder panics").clone();
        let host = hosts.iter().find(|host| host.ip == destination.ip()).context("no such host")?;
        let server = &host.enter(|| Ok(TcpStream::connect(destination)?))?;
        let pump = |mut from: &TcpStream, mut to: &TcpStream| {
            let _ = to.set_nodelay(true);
            let ended_cleanly = copy(&mut from, &mut to).is_ok();
            let _ = to.shutdown(if ended_cleanly { Shutdown::Write } else { Shutdown::Both });
        };
        std::thread::scope(|scope| {
            scope.spawn(|| pump(client, server));
            pump(server, client);
        });
        Ok(())
    }
}

impl Host {
    pub(super) fn new(ip: Ipv4Addr) -> Result<Self> {
        let namespace = std::thread::spawn(|| {
            // SAFETY: the call takes no pointer, and moves only this thread.
            checked(unsafe { libc::unshare(libc::CLONE_NEWNET) })?;
            current_namespace()
        });
        let namespace = (namespace.join().expect("the thread does not panic"))
            .context("cannot make a network namespace; run this through scripts/test-istio")?;
        Ok(Self { ip, namespace: Arc::new(namespace) })
    }

    /// The address at which this host reaches the control plane.
    pub(super) fn control_plane(&self) -> Ipv4Addr {
        if self.ip.is_loopback() { CONTROL_PLANE } else { super::bridge::GATEWAY_ADDRESS }
    }

    /// Runs `act` on this host. The sockets, threads and processes that it makes stay there.
    pub fn enter<T>(&self, act: impl FnOnce() -> Result<T>) -> Result<T> {
        let home = current_namespace()?;
        join(&self.namespace)?;
        let result = act();
        join(&home).and(result)
    }

    /// The path by which `nsenter` enters this host.
    pub(super) fn namespace_path(&self) -> String {
        format!("/proc/{}/fd/{}", std::process::id(), self.namespace.as_raw_fd())
    }

    /// Sends the connections that `matching` selects to a local port, ahead of every other rule.
    pub fn redirect(&self, matching: &str, port: u16) -> Result<()> {
        self.iptables(
            "-t nat --insert OUTPUT",
            &format!("{matching} -j REDIRECT --to-ports {port}"),
        )
    }

    /// From here on nothing arrives from this port, and no connection to it is closed.
    pub fn drop_packets_from(&self, port: u16) -> Result<()> {
        self.iptables("--append INPUT", &format!("--sport {port} -j DROP"))
    }

    fn nat(&self, rule: &str) -> Result<()> {
        self.iptables("-t nat --append OUTPUT", rule)
    }

    pub(super) fn iptables(&self, action: &str, rule: &str) -> Result<()> {
        let mut command = Command::new("iptables");
        // The legacy backend's usual lock belongs to the real root.
        command.env("XTABLES_LOCKFILE", crate::command::repository().join("build/xtables.lock"));
        command.arg("--wait").args(action.split(' ')).args(["-p", "tcp"]).args(rule.split(' '));
        self.enter(|| succeed(&mut command).map(drop))
    }
}

fn checked(status: libc::c_int) -> Result<()> {
    if status == 0 { Ok(()) } else { Err(Error::last_os_error().into()) }
}

fn current_namespace() -> Result<File> {
    Ok(File::open("/proc/thread-self/ns/net")?)
}

fn join(namespace: &File) -> Result<()> {
    // SAFETY: the descriptor is open, and the call moves only this thread.
    checked(unsafe { libc::setns(namespace.as_raw_fd(), libc::CLONE_NEWNET) })
}

fn original_destination(stream: &TcpStream) -> Result<SocketAddr> {
    // A `sockaddr_in`: family, port, address, padding.
    let mut address = [0_u8; 16];
    let mut length = 16;
    let (socket, buffer) = (stream.as_raw_fd(), address.as_mut_ptr().cast());
    // SAFETY: the kernel writes at most `length` bytes, which is the buffer's size.
    checked(unsafe {
        libc::getsockopt(socket, libc::SOL_IP, libc::SO_ORIGINAL_DST, buffer, &mut length)
    })?;
    let [_, _, high, low, a, b, c, d, ..] = address;
    Ok(([a, b, c, d], u16::from_be_bytes([high, low])).into())
}
