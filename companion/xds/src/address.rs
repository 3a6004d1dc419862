//! Where a server listens.

use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use serde_json::{Value, json};

/// The shortest limit on a socket's path among the systems that run Envoy.
const MAX_SOCKET_PATH: usize = 103;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Address {
    Tcp(SocketAddr),
    Unix(PathBuf),
}

impl Address {
    pub fn to_envoy(&self) -> Value {
        match self {
            Self::Tcp(address) => {
                json!({"socket_address": {"address": address.ip(), "port_value": address.port()}})
            }
            Self::Unix(path) => json!({"pipe": {"path": path}}),
        }
    }
}

/// Reads `IP:PORT`, or a port alone, which means loopback.
pub fn socket_address(text: &str) -> Result<SocketAddr> {
    let port = text.strip_prefix("localhost:").or(text.strip_prefix(':')).unwrap_or(text);
    (port.parse().map(|port| SocketAddr::from(([127, 0, 0, 1], port))))
        .or_else(|_| text.parse())
        .map_err(|_| anyhow!("write IP:PORT, such as 127.0.0.1:18000, or a port alone"))
}

impl std::str::FromStr for Address {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let prefixed = text.strip_prefix("unix://").or(text.strip_prefix("unix:"));
        let Some(path) = prefixed.or(text.starts_with(['/', '.']).then_some(text)) else {
            return socket_address(text)
                .map(Self::Tcp)
                .map_err(|fix| anyhow!("{fix}, or unix:PATH"));
        };
        ensure!(
            (1..=MAX_SOCKET_PATH).contains(&path.len()),
            "a socket's path must be 1 to {MAX_SOCKET_PATH} bytes long"
        );
        Ok(Self::Unix(path.into()))
    }
}

impl std::fmt::Display for Address {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Tcp(address) => address.fmt(f),
            Self::Unix(path) => write!(f, "unix:{}", path.display()),
        }
    }
}
