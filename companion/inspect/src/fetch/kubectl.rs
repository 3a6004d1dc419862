//! Runs `kubectl`. No shell is involved.

use std::io::{BufRead as _, BufReader, Read};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use anyhow::{Context as _, Error, Result, anyhow, bail, ensure};
use xdscope_core::admin::without_key_material;

use super::budget::MAX_DOCUMENT_BYTES;

const MAX_COMPLAINT_BYTES: u64 = 64 << 10;

#[derive(Clone, Copy)]
pub struct Kubectl<'a> {
    pub namespace: Option<&'a str>,
    pub context: Option<&'a str>,
    pub timeout: Duration,
    /// The next step that an error gives when kubectl fails.
    pub advice: &'static str,
}

/// Ends the process when dropped.
pub struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Kubectl<'_> {
    /// Returns what it printed.
    pub fn run(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let mut kubectl = self.spawn(arguments)?;
        let complaints = read_in_background(kubectl.0.stderr.take(), MAX_COMPLAINT_BYTES);
        let output = read_in_background(kubectl.0.stdout.take(), MAX_DOCUMENT_BYTES + 1);
        let Ok(output) = output.recv_timeout(self.timeout) else {
            bail!("kubectl gave no whole answer in time; check the cluster, or raise --timeout");
        };
        ensure!(
            output.len() as u64 <= MAX_DOCUMENT_BYTES,
            "the answer is over the limit of {} MiB; save it in parts",
            MAX_DOCUMENT_BYTES >> 20
        );
        if !kubectl.0.wait()?.success() {
            return Err(self.failure(&complaints));
        }
        Ok(output)
    }

    /// Returns the port on 127.0.0.1 that leads to the resource's, for as long as kubectl runs.
    pub fn forward(&self, resource: &str, port: u16) -> Result<(Running, u16)> {
        let ports = format!(":{port}");
        let arguments = ["port-forward", resource, &ports, "--address=127.0.0.1"];
        let started = self.serve(&arguments, "Forwarding from 127.0.0.1:");
        let local = started.and_then(|(kubectl, port)| Ok((kubectl, port.parse()?)));
        local.with_context(|| format!("cannot forward port {port} of {resource}"))
    }

    /// Passes GETs from this socket to the API server, for as long as kubectl runs.
    pub fn proxy(&self, socket: &Path) -> Result<Running> {
        let socket = format!("--unix-socket={}", socket.display());
        let arguments = ["proxy", &socket, "--reject-methods=^(POST|PUT|PATCH|DELETE)$"];
        Ok(self.serve(&arguments, "Starting to serve on ")?.0)
    }

    /// Returns once kubectl prints `announcement`, with the word that follows it.
    fn serve(&self, arguments: &[&str], announcement: &'static str) -> Result<(Running, String)> {
        let mut kubectl = self.spawn(arguments)?;
        let complaints = read_in_background(kubectl.0.stderr.take(), MAX_COMPLAINT_BYTES);
        let stdout = kubectl.0.stdout.take().context("kubectl has no stdout")?;
        let (sender, announced) = channel();
        // It logs each connection as well, and would die of a closed pipe.
        std::thread::spawn(move || {
            for line in BufReader::new(stdout).lines().map_while(Result::ok) {
                let word = line.strip_prefix(announcement).and_then(|rest| rest.split(' ').next());
                word.map(|word| sender.send(word.to_owned()));
            }
        });
        let word = announced.recv_timeout(self.timeout).map_err(|_| self.failure(&complaints))?;
        Ok((kubectl, word))
    }

    fn spawn(&self, arguments: &[&str]) -> Result<Running> {
        let (own, remote) = arguments
            .split_at(arguments.iter().position(|a| *a == "--").unwrap_or(arguments.len()));
        let mut command = Command::new("kubectl");
        command.args(own);
        command.args(self.namespace.iter().flat_map(|namespace| ["-n", namespace]));
        command.args(self.context.iter().map(|context| format!("--context={context}")));
        command.args(remote).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let child = command.spawn().map_err(|error| {
            anyhow!("kubectl did not start ({error}); put it on PATH, or name saved files")
        })?;
        Ok(Running(child))
    }

    fn failure(&self, complaints: &Receiver<Vec<u8>>) -> Error {
        let said = complaints.recv_timeout(Duration::from_secs(1)).unwrap_or_default();
        let said = String::from_utf8_lossy(&said).split_whitespace().collect::<Vec<_>>().join(" ");
        anyhow!("kubectl failed: {}; {}", without_key_material(&said), self.advice)
    }
}

/// Such a name cannot pass for a flag, and needs no escaping in a URL.
pub fn is_kubernetes_name(name: &str) -> bool {
    let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-' || c == '.';
    name.starts_with(|c: char| c.is_ascii_alphanumeric()) && name.chars().all(allowed)
}

fn read_in_background(pipe: Option<impl Read + Send + 'static>, limit: u64) -> Receiver<Vec<u8>> {
    let (sender, receiver) = channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        pipe.map(|pipe| pipe.take(limit).read_to_end(&mut bytes));
        sender.send(bytes)
    });
    receiver
}
