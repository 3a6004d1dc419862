//! The programs and files that `scripts/test-istio` provides.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context as _, Result};

/// A program that sees none of the user's clusters, proxies or credentials.
pub fn program(name: impl AsRef<OsStr>, folder: &Path) -> Command {
    let mut command = Command::new(name);
    command.env_clear().env("PATH", std::env::var_os("PATH").unwrap_or_default());
    command.current_dir(folder).env("HOME", folder).env("KUBECONFIG", folder.join("kubeconfig"));
    // With any other value, Istio's programs probe the clouds' metadata addresses.
    command.env("CLOUD_PLATFORM", "none");
    command
}

/// The path in this environment variable.
pub fn provided(variable: &str) -> Result<PathBuf> {
    let path = std::env::var_os(variable).map(PathBuf::from);
    path.with_context(|| format!("${variable} is not set; run this through scripts/test-istio"))
}

/// A file in Istio's source.
pub fn istio_file(path: &str) -> Result<PathBuf> {
    Ok(provided("ISTIO_SOURCE")?.join(path))
}
