//! The command, running in a folder of its own.

use std::path::Path;
use std::process::Command;

use anyhow::{Context as _, Result, ensure};
use tempfile::TempDir;
use xdscope_sandbox::process::{Process, free_port};
use xdscope_sandbox::wait;

pub struct Serving {
    pub process: Process,
    pub address: String,
    folder: TempDir,
}

impl Serving {
    pub fn start() -> Result<Self> {
        Self::in_shell(tempfile::tempdir()?, "", "")
    }

    /// The shell runs `before` first, and `after` holds more flags and any redirections.
    pub fn in_shell(folder: TempDir, before: &str, after: &str) -> Result<Self> {
        set_max_series(folder.path(), 1)?;
        let address = free_port()?.to_string();
        let script = format!(
            "{before}\nexec \"$0\" serve --listen {address} --config settings.yaml {after}"
        );
        let mut shell = Command::new("sh");
        shell.args(["-ec", &script, env!("CARGO_BIN_EXE_xdscope")]).current_dir(&folder);
        let process = Process::start(&mut shell, &folder.path().join("serve.log"))?;
        wait::until(30, || std::net::TcpStream::connect(&address).with_context(|| process.log()))?;
        Ok(Self { process, address, folder })
    }

    pub fn set_max_series(&self, cap: u32) -> Result<()> {
        set_max_series(self.folder.path(), cap)
    }

    pub fn expect_output(&self, text: &str) -> Result<()> {
        wait::until(30, || {
            let log = self.process.log();
            ensure!(log.contains(text), "{text:?} is not in:\n{log}");
            Ok(())
        })
    }

    pub fn resident_mib(&self) -> Result<u64> {
        let id = self.process.id().to_string();
        let output = Command::new("ps").args(["-o", "rss=", "-p", &id]).output()?;
        Ok(String::from_utf8(output.stdout)?.trim().parse::<u64>()? >> 10)
    }
}

fn set_max_series(folder: &Path, cap: u32) -> Result<()> {
    Ok(std::fs::write(folder.join("settings.yaml"), format!("max_series: {cap}"))?)
}
