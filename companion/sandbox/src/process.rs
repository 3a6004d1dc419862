//! A child process that cannot outlive its owner.

use std::fs::File;
use std::net::{SocketAddr, TcpListener};
use std::os::unix::process::CommandExt as _;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context as _, Result, bail};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

pub struct Process {
    child: Child,
    log: PathBuf,
}

impl Process {
    /// Both output streams go to `log`. On Linux it also dies with the thread that calls this.
    pub fn start(command: &mut Command, log: &Path) -> Result<Self> {
        let file = File::create(log)?;
        // The child gets a process group of its own. Ctrl-C then reaches only us, and one signal
        // to the group ends the child together with whatever it started.
        command.stdin(Stdio::null()).stdout(file.try_clone()?).stderr(file).process_group(0);
        #[cfg(target_os = "linux")]
        // SAFETY: prctl is async-signal-safe, and the closure touches no memory.
        unsafe {
            command.pre_exec(|| Ok(nix::sys::prctl::set_pdeathsig(Signal::SIGKILL)?));
        }
        let child = command
            .spawn()
            .with_context(|| format!("cannot run {}", command.get_program().display()))?;
        Ok(Self { child, log: log.to_owned() })
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn log(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(&self.log).unwrap_or_default()).into_owned()
    }

    /// Signals the process and all that it started.
    pub fn signal(&self, signal: Signal) {
        let _ = killpg(Pid::from_raw(self.child.id().cast_signed()), signal);
    }

    pub fn exit_status(&mut self) -> Option<std::process::ExitStatus> {
        self.child.try_wait().ok().flatten()
    }

    pub fn ensure_running(&mut self) -> Result<()> {
        let Some(status) = self.exit_status() else { return Ok(()) };
        let log = self.log();
        let tail: Vec<&str> = log.lines().rev().take(8).collect();
        bail!("it ended with {status}:\n{}", tail.into_iter().rev().collect::<Vec<_>>().join("\n"))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Once it has been reaped, its id may be someone else's.
        if self.exit_status().is_none() {
            self.signal(Signal::SIGKILL);
            let _ = self.child.wait();
        }
    }
}

/// A loopback address on which nothing listens, for a program that must be told its port.
pub fn free_port() -> Result<SocketAddr> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?;
    // Closing first leaves the port in TIME_WAIT. The kernel then gives it to nobody else who
    // asks for port 0, while a server that names it can still bind it.
    let _client = std::net::TcpStream::connect(address)?;
    drop(listener.accept()?);
    Ok(address)
}
