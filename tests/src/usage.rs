//! A process's CPU time and memory, from Linux's `/proc`.

use std::path::PathBuf;

use anyhow::{Context as _, Result};

pub struct Thread {
    pub name: String,
    folder: PathBuf,
}

pub fn threads(pid: u32) -> Result<Vec<Thread>> {
    let folders =
        std::fs::read_dir(format!("/proc/{pid}/task"))?.flatten().map(|entry| entry.path());
    let named = folders.filter_map(|folder| {
        let is_main = folder.ends_with(pid.to_string());
        let name = if is_main {
            "main".to_owned()
        } else {
            std::fs::read_to_string(folder.join("comm")).ok()?
        };
        Some(Thread { name, folder })
    });
    Ok(named.collect())
}

impl Thread {
    pub fn cpu_seconds(&self) -> Option<f64> {
        let schedstat = std::fs::read_to_string(self.folder.join("schedstat")).ok()?;
        Some(schedstat.split(' ').next()?.parse::<f64>().ok()? / 1e9)
    }

    pub fn is_asleep(&self) -> bool {
        std::fs::read_to_string(self.folder.join("stat")).is_ok_and(|stat| stat.contains(") S "))
    }
}

pub fn cpu_seconds(pid: u32) -> Result<f64> {
    Ok(threads(pid)?.iter().filter_map(Thread::cpu_seconds).sum())
}

/// `field` is `VmRSS` for now, or `VmHWM` for the peak.
pub fn memory_mib(pid: u32, field: &str) -> Result<f64> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status"))?;
    let kib = status
        .lines()
        .find(|line| line.starts_with(field))
        .and_then(|line| line.split_whitespace().nth(1));
    Ok(kib.with_context(|| format!("no {field}"))?.parse::<f64>()? / 1024.0)
}
