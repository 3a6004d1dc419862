//! Real image registries on the control plane's host.

use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use serde_json::json;
use xdscope_sandbox::process::Process;
use xdscope_sandbox::wait;

use super::network::CONTROL_PLANE;
use super::programs::program;

pub const USER: &str = "pusher";
pub const PASSWORD: &str = "open-sesame";
/// The registry reads only bcrypt.
const PASSWORD_HASH: &str = "$2b$04$TC1rDHvix1SaNNFDTDLciu5Lj8vMq73ta6jDrDNK5dnBsLrchsc72";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Open = 5000,
    Password = 5001,
}

impl Access {
    fn address(self) -> String {
        format!("{CONTROL_PLANE}:{}", self as u16)
    }
}

/// The agent must be told that these have no TLS.
pub(super) fn addresses() -> [String; 2] {
    [Access::Open, Access::Password].map(Access::address)
}

pub struct Registry {
    pub address: String,
    _process: Process,
}

impl Registry {
    pub fn start(parent_folder: &Path, access: Access) -> Result<Self> {
        let (address, folder) =
            (access.address(), parent_folder.join(format!("registry-{}", access as u16)));
        std::fs::create_dir(&folder)?;
        let mut config = json!({
            "version": "0.1",
            "storage": {"filesystem": {"rootdirectory": folder.join("images")}},
            "http": {"addr": address},
        });
        if access == Access::Password {
            std::fs::write(folder.join("htpasswd"), format!("{USER}:{PASSWORD_HASH}\n"))?;
            // The agent wants every realm to be a URL, though Basic auth never visits it.
            let realm = "https://registry.invalid/";
            config["auth"] = json!({"htpasswd": {"realm": realm, "path": "htpasswd"}});
        }
        std::fs::write(folder.join("config.yaml"), config.to_string())?;
        let mut command = program("docker-registry", &folder);
        let process =
            Process::start(command.args(["serve", "config.yaml"]), &folder.join("registry.log"))?;
        wait::until(60, || {
            ensure!(std::net::TcpStream::connect(&address).is_ok(), "{}", process.log());
            Ok(())
        })
        .context("the registry did not start")?;
        Ok(Self { address, _process: process })
    }
}
